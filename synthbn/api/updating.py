"""update: a network after it has learned from local patients."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from synthbn.api.building import network_files
from synthbn.api.loading import ModelSource, open_model
from synthbn.api.result import File, Result
from synthbn.api.writing import write_results
from synthbn.files.cohort.dates import Order
from synthbn.files.cohort.follow_up import Competing, TimeColumns
from synthbn.files.cohort.ids import check_ids
from synthbn.files.cohort.opening import CohortSource, open_cohort, risks_of, rows_hash, unknown_factors
from synthbn.files.cohort.outcomes import OutcomeColumns, read_outcomes
from synthbn.files.cohort.reader import read_patients
from synthbn.files.source import fingerprint
from synthbn.inference.horizon import at_horizon
from synthbn.methods.updating.record import inputs_after, updated_on
from synthbn.methods.updating.update import update_network
from synthbn.model.network import Network
from synthbn.model.problems import Log, Place
from synthbn.model.timeline import Horizon
from synthbn.report.tables import change_rows
from synthbn.report.wording import is_simulated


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
) -> Result[Network]:
    """Update a model with a cohort. The rows are cross-validated performance; `out` gets a folder as from `build`."""
    log = Log()
    loaded = open_model(model, log)
    network = loaded.network
    asked = OutcomeColumns(
        outcome, positive, TimeColumns(follow_up, start, end, dates), follow_up_unit, horizon, competing, censored
    )
    table, paths = open_cohort(cohort, [network], log, sheet, also=asked.names)
    check_ids(table, ids, log, counted=True)
    hidden = unknown_factors(unknown, [network], log)
    patients = read_patients(table, network.factors, log, unknown=hidden, reserved=asked.names)
    name, digest = Path(table.name).name, rows_hash(table)
    if digest in updated_on(network):
        message = "The network has already been updated on these patients, who would count twice."
        fix = "give only new patients, or update the original model with all of them."
        log.error("counted-twice", message, Place(table.name), fix)
    # Remarks on the cohort's cells can quote them, so the network gets a log of its own.
    kept = Log()
    outcomes = read_outcomes(table, asked, [network], log, kept)
    if is_simulated(name):
        kept.warn("simulated", f"{name} is simulated: a network updated on it says nothing about real patients.")
    result = update_network(
        network,
        patients,
        outcomes.observed,
        risks_of(outcomes.networks[0], patients, table).risk,
        kept,
        cohort=name,
        seed=seed,
        horizon=outcomes.horizon,
        follow_up=outcomes.follow_up,
    )
    inputs = inputs_after(network, name, fingerprint(paths[0]) if paths else None, digest)
    updated = replace(result.network, inputs=inputs)
    files = network_files(updated, Path(out), log, result.performance) if out is not None else {}
    written = write_results(files, [loaded], paths)
    log.extend(kept.problems)
    log.note("risk-meaning", at_horizon(updated, outcomes.horizon, Log()).risk_meaning)
    return Result(updated, change_rows(result.performance), log.problems, written)
