"""validate: how well models do on a cohort whose outcomes are known."""

from collections.abc import Collection, Sequence
from pathlib import Path

from synthbn.api.loading import ModelSource, open_models, short_names
from synthbn.api.result import File, Result
from synthbn.api.writing import write_results
from synthbn.files.cohort.dates import Order
from synthbn.files.cohort.follow_up import Competing
from synthbn.files.cohort.observed import read_cohort
from synthbn.files.cohort.opening import CohortSource
from synthbn.files.cohort.options import CohortOptions
from synthbn.files.cohort.origin import warn_if_simulated
from synthbn.files.exchange.target import about_column
from synthbn.methods.validating import judge
from synthbn.model.problems import Log
from synthbn.model.text import listed
from synthbn.model.timeline import Horizon
from synthbn.validation.roc import SeMethod
from synthbn.validation.summary import Assessment


def validate(
    models: ModelSource | Sequence[ModelSource],
    cohort: CohortSource,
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
    threshold: float | None = None,
    se: SeMethod = "delong",
    complete_only: bool = False,
    subgroup: str | Sequence[str] = (),
    unknown: Collection[str] = (),
    ids: Sequence[str] = (),
    sheet: str | None = None,
    out: File | None = None,
    target: str | None = None,
) -> Result[Assessment]:
    """Judge one model, or several on the same patients. The folder `out` gets report.html, plots and tables."""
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
        threshold=threshold,
        se=se,
        complete_only=complete_only,
        subgroup=listed(subgroup),
    )
    log = Log()
    loaded = open_models(models, log, target)
    networks = [each.network if target else about_column(each.network, outcome) for each in loaded]
    read = read_cohort(cohort, networks, options, log)
    assessment = judge(read, short_names(loaded), log)
    files = {}
    if out is not None:
        from synthbn.api.reporting import validation_files

        files = validation_files([each.network for each in loaded], read, assessment, log.shareable, Path(out))
    written = write_results(files, loaded, read.paths)
    warn_if_simulated(read.table, "these figures say", log)
    details = assessment.details() | ({"Subgroups": assessment.subgroup_rows()} if options.subgroup else {})
    return Result(assessment, assessment.summary_rows(), log.problems, written, details)
