"""learn: a network from a cohort's patients."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

from synthbn.api.building import network_files
from synthbn.api.loading import Loaded, open_model
from synthbn.api.result import File, Result, Rows
from synthbn.api.writing import Content, check_folder, folder_claim, for_network, table_files, write_results
from synthbn.files.cohort.ids import check_ids
from synthbn.files.cohort.origin import CohortSource, cohort_input, open_cohort
from synthbn.files.cohort.set_aside import without_set_aside
from synthbn.files.model_file import beside
from synthbn.files.source import file_input
from synthbn.methods.learned.from_cohort import learn_network
from synthbn.methods.learned.plan import MOST_RUNS
from synthbn.methods.learned.reading.cohort import read_study
from synthbn.methods.learned.reading.plan import check_plan, matched, named_columns, read_plan, with_names, with_options
from synthbn.methods.learned.workers import workers
from synthbn.model.learned import Learned
from synthbn.model.network import Network
from synthbn.model.problems import Log
from synthbn.model.progress import Progress
from synthbn.model.provenance import Input
from synthbn.model.spec import SkipRows
from synthbn.model.text import listed


def learn(
    cohort: CohortSource,
    out: File | None = None,
    *,
    plan: File | None = None,
    outcomes: str | Sequence[str] = (),
    bootstrap: int | None = None,
    seed: int = 0,
    jobs: int = 1,
    dask: str | None = None,
    ids: Sequence[str] = (),
    follow_up: str | Sequence[str] = (),
    as_typed: Sequence[str] = (),
    sheet: str | None = None,
    skip_rows: SkipRows | None = None,
    progress: Progress | None = None,
    force: bool = False,
) -> Result[Network]:
    """Learn a network. The rows are its arcs; `out` gets a folder as from `build`, with `arcs.csv`.

    Each of `outcomes` is `COLUMN` or `COLUMN=EVENT`. They come before the plan's own. `follow_up` names the columns
    of follow-up times, which are left out. "none" says that any other that behaves like one is known in advance.
    """
    if bootstrap is not None and not 1 <= bootstrap <= MOST_RUNS:
        raise ValueError(f"bootstrap must be from 1 to {MOST_RUNS}")
    log, path = Log(), None if plan is None else Path(plan)
    outcomes = [outcomes] if isinstance(outcomes, str) else outcomes
    ids = [ids] if isinstance(ids, str) else ids
    asked, at = read_plan(path, log)
    table, paths = open_cohort(cohort, [], log, sheet, also=[*outcomes, *dict(named_columns(asked))])
    table = with_names(without_set_aside(table, skip_rows, log), asked, at, log)
    asked = with_options(matched(asked, at, table, log), outcomes, ids, bootstrap, table, log)
    check_plan(asked, at, log)
    check_ids(table, ids, log)
    log.stop_on_errors()
    # The literature's own notes are about its model file, and are for `build` to give.
    literature = open_model(beside(path, asked.literature), Log()) if path and asked.literature else None
    study = read_study(
        table, asked, at, literature.network if literature else None, log, listed(follow_up), listed(as_typed)
    )

    models, read = [literature] if literature else [], [*paths, path] if path else paths
    choices = {"outcomes": outcomes, "bootstrap": bootstrap, "seed": seed, "ids": ids, "sheet": sheet}
    choices |= {"follow_up": listed(follow_up), "as_typed": listed(as_typed), "skip_rows": skip_rows}
    claim = folder_claim("learn", out, force, [cohort, plan], **choices)
    check_folder(claim, models, read)

    progress = progress or (lambda *_: None)
    with workers(jobs, dask, progress) as run_all:
        network = learn_network(study, seed, run_all, progress, log)
    inputs = [cohort_input("cohort", table, paths)]
    inputs += [file_input("plan", path)] if path else []
    inputs += _literature_inputs(literature) if literature else []
    network = replace(network, inputs=tuple(inputs))
    assert network.learned

    files = {}
    if out is not None:
        files = network_files(network, Path(out), log) | _arcs_file(network.learned, Path(out, "arcs.csv"))
    written = write_results(files, for_network(claim, network), models, read)
    log.note("risk-meaning", network.risk_meaning)
    details = {"Cross-validated performance": [asdict(outcome) for outcome in network.learned.performance]}
    return Result(network, _arc_rows(network, network.learned), log.problems, written, details)


def _literature_inputs(source: Loaded) -> list[Input]:
    """Its first file, the model itself, stands for any simulated data in it."""
    model, *others = source.paths
    first = file_input("literature", model, simulated=source.network.simulated)
    return [first, *(file_input("literature", path) for path in others)]


def _arcs_file(learned: Learned, path: Path) -> dict[Path, Content]:
    rows: Rows = [{"from": arc.parent, "to": arc.child, "frequency": arc.frequency} for arc in learned.arcs]
    return table_files({path: rows}) if rows else {path: "from,to,frequency\n"}


def _arc_rows(network: Network, learned: Learned) -> Rows:
    seen = {(arc.parent, arc.child): arc.frequency for arc in learned.arcs}
    arcs = [(parent, node.name) for node in network.nodes for parent in node.parents]
    arcs.sort(key=lambda arc: (-seen.get(arc, 0), arc))
    return [
        {"from": a, "to": b, "frequency": seen.get((a, b), 0.0), "reversed": seen.get((b, a), 0.0)} for a, b in arcs
    ]
