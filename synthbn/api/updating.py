"""update: a network after it has learned from local patients."""

from collections.abc import Collection, Sequence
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
from synthbn.inference.horizon import at_horizon
from synthbn.methods.updating.on_cohort import update_on
from synthbn.model.network import Network
from synthbn.model.problems import Log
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
    read = read_cohort(cohort, [loaded.network], options, log)
    result = update_on(loaded.network, read, seed, log)
    updated = result.network
    files = network_files(updated, Path(out), log, result.performance) if out is not None else {}
    written = write_results(files, [loaded], read.paths)
    log.note("risk-meaning", at_horizon(updated, read.outcomes.horizon, Log()).risk_meaning)
    return Result(updated, change_rows(result.performance), log.problems, written)
