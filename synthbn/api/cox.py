"""cox: a Cox model's file, drafted from a paper's table or fitted on a cohort."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from synthbn.api.result import File, Result
from synthbn.api.writing import write_results
from synthbn.files.claim import Claim
from synthbn.files.cohort.dates import Order
from synthbn.files.cohort.follow_up import TimeColumns
from synthbn.files.cohort.origin import CohortSource, open_cohort, paths_of, warn_if_simulated
from synthbn.files.cohort.set_aside import without_set_aside
from synthbn.files.model_file import read_variables
from synthbn.files.model_text import check_model_name
from synthbn.methods.cox.fitting.cohort import read_cohort
from synthbn.methods.cox.fitting.model import fit_model
from synthbn.methods.cox.fitting.results import detail_rows, fitted_text, ratio_rows
from synthbn.methods.cox.options import DraftOptions, FitOptions, check_options
from synthbn.methods.cox.printed.draft import draft_terms
from synthbn.methods.cox.printed.table import HEADERS, read_printed
from synthbn.methods.cox.printed.text import drafted_text
from synthbn.model.problems import Log
from synthbn.model.spec import SkipRows


def cox(
    table: CohortSource,
    out: File | None = None,
    *,
    outcome: str | None = None,
    time_unit: str | None = None,
    sheet: str | None = None,
    skip_rows: SkipRows | None = None,
    times: Sequence[float] = (),
    survival: Sequence[float] = (),
    baseline: Literal["reference", "centre", "overall"] | None = None,
    centre: float | None = None,
    coefficients: str | None = None,
    hazard_ratios: str | None = None,
    follow_up: str | None = None,
    start: str | None = None,
    end: str | None = None,
    dates: Order | None = None,
    ids: Sequence[str] = (),
    positive: str | None = None,
    competing: Literal["censor", "event"] | None = None,
    censored: Sequence[str] = (),
    factors: Sequence[str] = (),
    per_unit: Sequence[str] = (),
    variables: File | None = None,
    force: bool = False,
) -> Result[str]:
    """Given follow-up, fit a model on the cohort `table`; else draft one from it. The value is the file's text."""
    log, columns = Log(), TimeColumns(follow_up, start, end, dates)
    outcome, time_unit = outcome or "", time_unit or ""
    listing = None if variables is None else Path(variables)
    fit = FitOptions(columns, outcome, time_unit, positive, competing, censored, ids, factors, per_unit, listing)
    times, survival = list(map(float, times)), list(map(float, survival))
    draft = DraftOptions(times, survival, baseline, centre, coefficients, hazard_ratios)
    check_options(fit, draft, log)
    if out is not None:
        check_model_name(Path(out))
    if columns.names:
        result = _fitted(table, sheet, skip_rows, fit, log)
    else:
        result = _drafted(table, sheet, skip_rows, draft, outcome or "event", time_unit, log)
    inputs = [*paths_of(table), *filter(None, [listing])]
    written = write_results({} if out is None else {Path(out): result.value}, Claim("cox", force), [], inputs)
    return replace(result, notes=log.problems, files=written)


def _fitted(
    source: CohortSource, sheet: str | None, skip_rows: SkipRows | None, options: FitOptions, log: Log
) -> Result[str]:
    listed = read_variables(options.variables, log) if options.variables else {}
    expected = [*options.columns.names, options.outcome, *options.factors, *options.per_unit]
    expected += [spec.column or name for name, spec in listed.items()]
    table, _ = open_cohort(source, [], log, sheet, expected)
    table = without_set_aside(table, skip_rows, log)
    cohort = read_cohort(table, listed, options, log)
    model = fit_model(cohort, table.place(), log)
    warn_if_simulated(table, "a model fitted on it says", log)
    text = fitted_text(model, cohort, options, table, log)
    return Result(text, ratio_rows(model), details=detail_rows(model, cohort))


def _drafted(
    source: CohortSource,
    sheet: str | None,
    skip_rows: SkipRows | None,
    options: DraftOptions,
    outcome: str,
    time_unit: str,
    log: Log,
) -> Result[str]:
    table, _ = open_cohort(source, [], log, sheet, HEADERS, is_ragged=True)
    table = without_set_aside(table, skip_rows, log)
    log.stop_on_errors()
    draft = draft_terms(read_printed(table, options, log), table.place(), log)
    return Result(drafted_text(draft, options, outcome, time_unit, table.place(), log), draft.rows)
