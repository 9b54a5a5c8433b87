"""update: a network after it has learned from local patients."""

from pathlib import Path
from typing import Any

from synthbn.api.building import network_files
from synthbn.api.loading import ModelSource, open_model
from synthbn.api.result import File, Result
from synthbn.api.writing import write_results
from synthbn.files.cohort.observed import read_cohort
from synthbn.files.cohort.opening import CohortSource
from synthbn.files.cohort.options import VALIDATION_ONLY, CohortOptions
from synthbn.inference.horizon import at_horizon
from synthbn.methods.updating.update import update_on
from synthbn.model.network import Network
from synthbn.model.problems import Log
from synthbn.report.tables import change_rows


def update(
    model: ModelSource,
    cohort: CohortSource,
    out: File | None = None,
    *,
    seed: int = 0,
    target: str | None = None,
    **keywords: Any,
) -> Result[Network]:
    """Update a model with a cohort. The rows are cross-validated performance; `out` gets a folder as from `build`.

    The other keywords are as for `validate`, less those that only a validation has.
    """
    if misplaced := keywords.keys() & VALIDATION_ONLY:
        raise TypeError(f"update() got an unexpected keyword argument {min(misplaced)!r}")
    options = CohortOptions.from_keywords(keywords)
    log = Log()
    loaded = open_model(model, log, target)
    read = read_cohort(cohort, [loaded.network], options, log)
    result = update_on(loaded.network, read, seed, log)
    updated = result.network
    files = network_files(updated, Path(out), log, result.performance) if out is not None else {}
    written = write_results(files, [loaded], read.paths)
    log.note("risk-meaning", at_horizon(updated, read.outcomes.horizon, Log()).risk_meaning)
    return Result(updated, change_rows(result.performance), log.problems, written)
