"""update: a network after it has learned from local patients."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from synthbn.api.building import network_files
from synthbn.api.loading import ModelSource, open_model
from synthbn.api.result import File, Result
from synthbn.api.writing import write_results
from synthbn.files.cohort.dates import Order
from synthbn.files.cohort.follow_up import Competing
from synthbn.files.cohort.observed import read_cohort
from synthbn.files.cohort.opening import CohortSource
from synthbn.files.cohort.options import CohortOptions
from synthbn.files.cohort.origin import cohort_input, warn_if_simulated
from synthbn.inference.horizon import at_horizon
from synthbn.methods.updating.update import update_network
from synthbn.methods.validating import was_updated_on
from synthbn.model.network import Network
from synthbn.model.problems import Log, Place
from synthbn.model.text import listed
from synthbn.model.timeline import Horizon
from synthbn.report.tables import change_rows


def update(
    model: ModelSource,
    cohort: CohortSource,
    out: File | None = None,
    *,
    outcome: str,
    positive: str | None = None,
    follow_up: str | None = None,
    follow_up_unit: str | None = None,
    start: str | None = None,
    end: str | None = None,
    dates: Order | None = None,
    horizon: Horizon = None,
    competing: Competing | None = None,
    censored: Collection[str] = (),
    unknown: Collection[str] = (),
    ids: Sequence[str] = (),
    sheet: str | None = None,
    seed: int = 0,
    target: str | None = None,
) -> Result[Network]:
    """Update a model with a cohort. The rows are cross-validated performance; `out` gets a folder as from `build`."""
    options = CohortOptions(
        outcome=outcome,
        positive=None if positive is None else str(positive),
        follow_up=follow_up,
        follow_up_unit=follow_up_unit,
        start=start,
        end=end,
        dates=dates,
        horizon=horizon,
        competing=competing,
        censored=listed(censored),
        unknown=listed(unknown),
        ids=listed(ids),
        sheet=sheet,
    )
    log = Log()
    loaded = open_model(model, log, target)
    network = loaded.network
    read = read_cohort(cohort, [network], options, log)
    if was_updated_on(network, read):
        message = "The network has already been updated on these patients, who would count twice."
        fix = "give only new patients, or update the original model with all of them."
        log.error("counted-twice", message, Place(read.table.name), fix)
        log.stop_on_errors()
    warn_if_simulated(read.table, "a network updated on it says", log)
    (before,), outcomes = read.scored, read.outcomes
    result = update_network(
        network,
        before.patients,
        outcomes.observed,
        before.risk,
        log,
        cohort=read.name,
        seed=seed,
        horizon=outcomes.horizon,
        follow_up=outcomes.follow_up,
    )
    inputs = (*network.inputs, cohort_input("update", read.table, read.paths, read.rows_hash))
    updated = replace(result.network, inputs=inputs)
    files = network_files(updated, Path(out), log, result.performance) if out is not None else {}
    written = write_results(files, [loaded], read.paths)
    log.note("risk-meaning", at_horizon(updated, outcomes.horizon, Log()).risk_meaning)
    return Result(updated, change_rows(result.performance), log.problems, written)
