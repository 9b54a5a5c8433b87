"""learn: a network from a cohort's patients."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path

from synthbn.api.building import network_files
from synthbn.api.loading import Loaded, open_model
from synthbn.api.result import File, Result, Rows
from synthbn.api.workers import Progress, workers
from synthbn.api.writing import Content, table_files, write_results
from synthbn.files.cohort.ids import check_ids
from synthbn.files.cohort.opening import CohortSource, open_cohort, rows_hash
from synthbn.files.cohort.origin import cohort_input, warn_if_simulated
from synthbn.files.model_file import beside
from synthbn.files.source import file_input
from synthbn.files.table.reader import Table
from synthbn.methods.learned.analyses.profiles import LEAST_BOOTSTRAPS
from synthbn.methods.learned.analyses.questions import read_questions
from synthbn.methods.learned.analysis import analyse
from synthbn.methods.learned.fitted import Fit
from synthbn.methods.learned.from_cohort import fit_network
from synthbn.methods.learned.literature import Literature, match_literature
from synthbn.methods.learned.plan import MOST_RUNS, OutcomePlan, Plan
from synthbn.methods.learned.reading.cohort import is_in_plan, read_sample
from synthbn.methods.learned.reading.plan import At, check_plan, matched, named_columns, read_plan
from synthbn.model.learned import Learned
from synthbn.model.network import Network
from synthbn.model.problems import Log, Place, refusal, suggest
from synthbn.model.provenance import Input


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
    sheet: str | None = None,
    progress: Progress | None = None,
) -> Result[Network]:
    """Learn a network. The rows are its arcs; `out` gets a folder as from `build`, with `arcs.csv`.

    Each of `outcomes` is `COLUMN` or `COLUMN=EVENT`. They come before the plan's own.
    """
    if bootstrap is not None and not 1 <= bootstrap <= MOST_RUNS:
        raise ValueError(f"bootstrap must be from 1 to {MOST_RUNS}")
    # Remarks on the cohort's cells can quote them, so the network gets a log of its own.
    log, kept, path = Log(), Log(), None if plan is None else Path(plan)
    asked, at = read_plan(path, log)
    outcomes = [outcomes] if isinstance(outcomes, str) else outcomes
    table, paths = open_cohort(cohort, [], log, sheet, also=[*outcomes, *dict(named_columns(asked))])
    name = Path(table.name).name
    asked = _with_outcomes(matched(asked, at, table, log), outcomes, table, log)
    id_columns = [found for each in ([ids] if isinstance(ids, str) else ids) if (found := table.find(each))]
    has_bootstrap = bool(bootstrap) or "bootstrap" in asked.model_fields_set
    given = {"title": asked.title or f"Learned from {name}", "bootstrap": bootstrap or asked.bootstrap}
    asked = asked.model_copy(update=given | {"leave_out": (*asked.leave_out, *id_columns)})
    check_plan(asked, at, log)
    check_ids(table, ids, log, counted=True)
    log.stop_on_errors()
    sources = [open_model(beside(path, asked.literature), Log())] if path and asked.literature else []
    literature = _literature(sources[0], asked, at, table, kept) if sources else None
    sample, asked, left_out = read_sample(table, asked, at, literature, log, kept)
    read_questions(asked, sample.variables, at, log)  # so that a slip is found before the search
    log.stop_on_errors()
    if literature:
        literature = replace(literature, names={k: v for k, v in literature.names.items() if k in sample.names})
    warn_if_simulated(table, "a network learned from it says", kept)
    if bootstrap and asked.method == "em":
        message = f"With EM, arc frequencies come from the {asked.starts} starts; bootstraps serve only the intervals."
        kept.note("em-bootstraps", message)

    with workers(jobs, dask, progress) as run_all:
        fit = fit_network(sample, asked, at, literature, seed, run_all, kept)
    # Intervals for hypothetical patients cost as much as the search, so they wait to be asked for.
    is_asked = asked.patients or asked.sweep or (has_bootstrap and asked.method == "em")
    if not is_asked or asked.bootstrap < LEAST_BOOTSTRAPS:
        fit = replace(fit, resampled=lambda: iter(()))
    analyses = analyse(_telling(fit, progress) if progress else fit, kept, literature)
    assert fit.network.learned
    learned = replace(fit.network.learned, left_out=left_out, cohort=name, rows_hash=rows_hash(table))
    learned = replace(learned, analyses=analyses)
    read = [*paths, *([path] if path else []), *(each for source in sources for each in source.paths)]
    inputs = [cohort_input("cohort", table, paths), *([file_input("plan", path)] if path else [])]
    inputs += [each for source in sources for each in _literature_inputs(source)]
    network = replace(fit.network, learned=learned, notes=kept.problems, inputs=tuple(inputs))
    files = {}
    if out is not None:
        files = network_files(network, Path(out), log) | _arcs_file(learned, Path(out, "arcs.csv"))
    written = write_results(files, sources, read)
    log.extend(kept.problems)
    log.note("risk-meaning", network.risk_meaning)
    details = {"Cross-validated performance": [asdict(each) for each in learned.performance]}
    return Result(network, _arc_rows(network, learned), log.problems, written, details)


def _telling(fit: Fit, progress: Progress) -> Fit:
    def resampled() -> Iterator[Network]:
        for done, network in enumerate(fit.resampled(), 1):
            yield network
            progress("Intervals", done, fit.plan.bootstrap)

    return replace(fit, resampled=resampled)


def _with_outcomes(plan: Plan, typed: Sequence[str], table: Table, log: Log) -> Plan:
    first = {}
    for text in typed:
        name, _, event = (text, "", "") if table.find(text) else text.partition("=")
        if (column := table.find(name)) is None:
            message = f'The cohort has no column "{name}".'
            log.error("no-column", message, Place(key="--outcome"), suggest(name, table.headers))
            continue
        own = plan.outcomes.get(column, OutcomePlan())
        first[column] = own.model_copy(update={"event": event.strip() or own.event})
    return plan.model_copy(update={"outcomes": first | plan.outcomes | first})


def _literature(source: Loaded, plan: Plan, at: At, table: Table, log: Log) -> Literature:
    if not plan.outcomes:
        message = "With a literature network, the outcome that its risk is about must be named."
        raise refusal("no-outcome", message, at("literature"), "add --outcome COLUMN, or an [outcomes.COLUMN] section.")
    columns = [name for name in sorted(table.headers) if is_in_plan(name, plan) and name not in plan.outcomes]
    literature = match_literature(source.network, columns, next(iter(plan.outcomes)), plan.literature_weight, log)
    log.stop_on_errors()
    return literature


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
    arcs = sorted(((a, node.name) for node in network.nodes for a in node.parents), key=lambda a: (-seen.get(a, 0), a))
    return [
        {"from": a, "to": b, "frequency": seen.get((a, b), 0.0), "reversed": seen.get((b, a), 0.0)} for a, b in arcs
    ]
