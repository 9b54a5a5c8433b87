"""pool: a meta-analysis of each contrast."""

from collections.abc import Sequence
from dataclasses import replace
from typing import get_args

from synthbn.api.evidence import read_studies
from synthbn.api.loading import ModelSource
from synthbn.api.result import Result
from synthbn.evidence.doubts import ask_of_doubts
from synthbn.evidence.outcomes import ask_of_blanks, outcomes_of
from synthbn.evidence.pooling import pool_findings
from synthbn.files.sheet.options import Columns, SheetOptions
from synthbn.model.answers import Option
from synthbn.model.finding import Finding
from synthbn.model.outcome_names import is_good_event
from synthbn.model.pooled import Method, Pooling
from synthbn.model.problems import Log, Place, quoted
from synthbn.model.spec import SkipRows
from synthbn.report.pooling import leave_one_out_rows, note_method, pooled_rows
from synthbn.report.tables import left_out_rows


def pool(
    source: ModelSource,
    *,
    method: Method = "reml",
    hartung_knapp: bool = False,
    mix_measures: bool = False,
    mix_outcomes: bool = False,
    leave_one_out: bool = False,
    sheet: str | None = None,
    columns: Columns | None = None,
    skip_rows: SkipRows | None = None,
) -> Result[Pooling]:
    """Pool each contrast of a sheet, or of a model's sheet.

    A sheet's outcomes are kept apart, unless `mix_outcomes` joins them. Those that a model chose are joined.
    With `leave_one_out`, the rows are each pooled value without each of its studies in turn.
    """
    if method not in get_args(Method) or (hartung_knapp and method == "fixed"):
        raise ValueError('method must be "reml", "dl" or "fixed", and hartung_knapp needs random effects')
    log = Log()
    studies = read_studies(source, SheetOptions(sheet, columns or {}, skip_rows), log)
    sized = [
        f for f in studies.findings if f.log_ratio is not None or any(d.code == "partial-counts" for d in f.doubts)
    ]
    ask_of_doubts([f for f in sized if f.adjusted], "pooling", log, has_model=studies.is_of_model)
    if mix_outcomes and not studies.is_of_model:
        _ask_of_good_events(studies.findings, log)
    elif not studies.is_of_model:
        _ask_of_blank_outcomes(studies.findings, log)
    pooling = pool_findings(
        studies.findings,
        studies.variables,
        log,
        method=method,
        hartung_knapp=hartung_knapp,
        mix_measures=mix_measures,
        mix_outcomes=mix_outcomes or studies.is_of_model,
    )
    if not pooling.contrasts:
        fix = 'give rows a comparison ("A vs B" or "per 10") and an estimate with its interval. For votes, use rank.'
        log.error("nothing-to-pool", "No row can be pooled.", Place(studies.findings[0].place.file), fix)
    log.stop_on_errors()
    dropped = sorted((*studies.left_out, *pooling.left_out), key=lambda row: row.place.row or 0)
    pooling = replace(pooling, left_out=tuple(dropped))
    note_method(pooling, log)
    rows = leave_one_out_rows(pooling) if leave_one_out else pooled_rows(pooling)
    if not rows:
        log.note("one-study", "No contrast has a second study, so none can be left out.")
    return Result(pooling, rows, log.problems, details={"Left out": left_out_rows(dropped)})


def _ask_of_blank_outcomes(findings: Sequence[Finding], log: Log) -> None:
    """A blank matters only in an estimate that might be pooled with one whose outcome is named."""
    estimates = [f for f in findings if f.adjusted and f.standard_error]
    named = {f.variable for f in estimates if f.outcome}
    blank = [f for f in estimates if not f.outcome and f.variable in named]
    ask_of_blanks(blank, log, Option("mix_outcomes", True, "if every row is on one outcome"))


def _ask_of_good_events(findings: Sequence[Finding], log: Log) -> None:
    """A ratio above 1 is benefit for remission and harm for death, so their mean is neither."""
    estimates = [f for f in findings if f.adjusted and f.standard_error and f.outcome]
    harms = {f.variable for f in estimates if not is_good_event(f.outcome)}
    if good := outcomes_of(f for f in estimates if is_good_event(f.outcome) and f.variable in harms):
        message = f"Ratios for {quoted(one.label for one in good)} run the other way from those for a bad event."
        fix = "pool a model file that lists it under opposite, or keep the outcomes apart."
        log.error("opposite-outcome", message, good[0].findings[0].place, fix)
