"""validate and update: models set against a cohort whose outcomes are known."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from synthbn.api.loading import ModelSource, open_model, open_models, short_names
from synthbn.api.result import File, Result
from synthbn.api.writing import check_folder, folder_claim, for_network, write_results
from synthbn.files.cohort.observed import read_cohort
from synthbn.files.cohort.options import VALIDATION_ONLY, CohortOptions
from synthbn.files.cohort.origin import CohortSource, warn_if_simulated
from synthbn.files.exchange.target import about_column
from synthbn.inference.horizon import at_horizon
from synthbn.methods.validating import judge
from synthbn.model.network import Network
from synthbn.model.problems import Log
from synthbn.report.tables import change_rows
from synthbn.validation.summary import Assessment


def validate(
    models: ModelSource | Sequence[ModelSource],
    cohort: CohortSource,
    *,
    out: File | None = None,
    target: str | None = None,
    force: bool = False,
    **keywords: Any,
) -> Result[Assessment]:
    """Judge one model, or several on the same patients. The folder `out` gets report.html, plots and tables.

    The other keywords are the fields of `CohortOptions`. Only `outcome` must be given.
    """
    options = CohortOptions.from_keywords(keywords)
    log = Log()
    loaded = open_models(models, log, target)
    networks = [each.network if target else about_column(each.network, options.outcome) for each in loaded]
    read = read_cohort(cohort, networks, options, log)
    claim = folder_claim("validate", out, force)
    if out is not None and not force:
        from synthbn.api.reporting import check_network_beside

        check_network_beside(loaded[0].network, Path(out))
    check_folder(claim, loaded, read.paths)
    assessment = judge(read, short_names(loaded), log)
    files = {}
    if out is not None:
        from synthbn.api.reporting import validation_files

        files = validation_files([each.network for each in loaded], read, assessment, log.shareable, Path(out))
    written = write_results(files, claim, loaded, read.paths)
    warn_if_simulated(read.table, "these figures say", log)
    details = assessment.details() | ({"Subgroups": assessment.subgroup_rows()} if options.subgroup else {})
    return Result(assessment, assessment.summary_rows(), log.problems, written, details)


def update(
    model: ModelSource,
    cohort: CohortSource,
    out: File | None = None,
    *,
    seed: int = 0,
    target: str | None = None,
    force: bool = False,
    **keywords: Any,
) -> Result[Network]:
    """Update a model with a cohort. The rows are cross-validated performance; `out` gets a folder as from `build`.

    The other keywords are as for `validate`, less those that only a validation has.
    """
    from synthbn.api.building import network_files
    from synthbn.methods.updating.update import update_on

    if misplaced := keywords.keys() & VALIDATION_ONLY:
        raise TypeError(f"update() got an unexpected keyword argument {min(misplaced)!r}")
    options = CohortOptions.from_keywords(keywords)
    log = Log()
    loaded = open_model(model, log, target)
    read = read_cohort(cohort, [loaded.network], options, log)
    sources = [loaded.paths[0] if loaded.paths else model, cohort]
    defaults = vars(CohortOptions(outcome=""))
    choices = {name: value for name, value in vars(options).items() if value != defaults[name]}
    claim = folder_claim("update", out, force, sources, seed=seed, target=target, **choices)
    check_folder(claim, [loaded], read.paths)
    result = update_on(loaded.network, read, seed, log)
    updated = result.network
    files = network_files(updated, Path(out), log, result.performance) if out is not None else {}
    written = write_results(files, for_network(claim, updated), [loaded], read.paths)
    log.note("risk-meaning", at_horizon(updated, read.outcomes.horizon, Log()).risk_meaning)
    return Result(updated, change_rows(result.performance), log.problems, written)
