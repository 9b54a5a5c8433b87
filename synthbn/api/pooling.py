"""pool: a meta-analysis of each contrast."""

from collections.abc import Sequence
from dataclasses import replace
from typing import get_args

from synthbn.api.evidence import read_studies
from synthbn.api.loading import ModelSource
from synthbn.api.result import Result
from synthbn.evidence.breakdown import Breakdown, column_named
from synthbn.evidence.doubts import ask_of_doubts
from synthbn.evidence.logarithms import with_plain_names
from synthbn.evidence.one_contrast import with_one_contrast
from synthbn.evidence.outcomes import ask_of_blanks, outcomes_of
from synthbn.evidence.pooling import pool_findings
from synthbn.files.headers import field_name
from synthbn.files.sheet.options import Columns, SheetOptions
from synthbn.model.answers import Option
from synthbn.model.finding import Finding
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
    one_contrast: bool = False,
    leave_one_out: bool = False,
    by: str | None = None,
    unadjusted: bool = False,
    sheet: str | None = None,
    columns: Columns | None = None,
    skip_rows: SkipRows | None = None,
) -> Result[Pooling]:
    """Pool each contrast of a sheet, or of a model's sheet.

    A sheet's outcomes are kept apart, unless `mix_outcomes` joins them. Those that a model chose are joined.
    With `one_contrast`, the rows of a variable that has no comparison at all are one contrast.
    With `leave_one_out`, the rows are each pooled value without each of its studies in turn.
    `by` names a column: each of its groups is pooled apart, or a number gives a meta-regression.
    With `unadjusted`, the univariable results are pooled in place of the adjusted ones.
    """
    if method not in get_args(Method) or (hartung_knapp and method == "fixed"):
        raise ValueError('method must be "reml", "dl" or "fixed", and hartung_knapp needs random effects')
    log = Log()
    adjusted = (True, False) if by and field_name(by) == "adjusted" else (not unadjusted,)
    options = SheetOptions(sheet, columns or {}, skip_rows, with_univariable=False in adjusted)
    studies = read_studies(source, options, log)
    ask_of_doubts(_might_pool(studies.findings, adjusted), "pooling", log, has_model=studies.is_of_model)
    findings = studies.findings if studies.is_of_model else with_plain_names(studies.findings)
    studies = replace(studies, findings=with_one_contrast(findings, one_contrast, log))
    column = column_named(by, field_name(by), studies.findings, log) if by is not None else ""
    log.stop_on_errors()
    estimates = [f for f in studies.findings if f.standard_error and (f.adjusted != unadjusted or column == "adjusted")]
    if mix_outcomes and not studies.is_of_model:
        _ask_of_good_events(estimates, log)
    elif not studies.is_of_model:
        _ask_of_blank_outcomes(estimates, log)
    pooling = pool_findings(
        studies.findings,
        studies.variables,
        log,
        method=method,
        hartung_knapp=hartung_knapp,
        mix_measures=mix_measures,
        mix_outcomes=mix_outcomes or studies.is_of_model,
        unadjusted=unadjusted,
        by=Breakdown(column, studies.findings) if column else None,
    )
    if not pooling.contrasts and all(f.adjusted == unadjusted for f in studies.findings):
        message = f"No row is {'univariable (adjusted = no)' if unadjusted else 'adjusted'}, so none can be pooled."
        answers = [] if unadjusted else [Option("unadjusted", True, "to pool the univariable results")]
        log.error(
            "nothing-to-pool", message, Place(studies.findings[0].place.file), 'check the column "adjusted".', *answers
        )
    elif not pooling.contrasts:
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


def _might_pool(findings: Sequence[Finding], adjusted: Sequence[bool]) -> list[Finding]:
    """The rows that are pooled, or that an answer would bring in."""
    rows = []
    for f in findings:
        codes = {doubt.code for doubt in f.doubts}
        has_size = f.log_ratio is not None or "partial-counts" in codes
        if has_size and (f.adjusted in adjusted or "which-analysis" in codes):
            rows.append(f)
    return rows


def _ask_of_blank_outcomes(estimates: Sequence[Finding], log: Log) -> None:
    """A blank matters only in an estimate that might be pooled with one whose outcome is named."""
    named = {f.variable for f in estimates if f.outcome}
    blank = [f for f in estimates if not f.outcome and f.variable in named]
    ask_of_blanks(blank, log, Option("mix_outcomes", True, "if every row is on one outcome"))


def _ask_of_good_events(findings: Sequence[Finding], log: Log) -> None:
    """A ratio above 1 is benefit for remission and harm for death, so their mean is neither."""
    outcomes = outcomes_of(f for f in findings if f.outcome)
    harms = {f.variable for one in outcomes if not one.is_good_event for f in one.findings}
    if good := [one for one in outcomes if one.is_good_event and any(f.variable in harms for f in one.findings)]:
        message = f"Ratios for {quoted(one.label for one in good)} run the other way from those for a bad event."
        fix = "pool a model file that lists it under opposite, or keep the outcomes apart."
        log.error("opposite-outcome", message, good[0].findings[0].place, fix)
