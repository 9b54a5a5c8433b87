"""What a row's numbers leave in doubt."""

from collections.abc import Sequence
from math import log as ln

from synthbn.files.cells import is_missing
from synthbn.files.headers import COUNTS, is_se_of_ratio
from synthbn.files.sheet.qualifiers import with_doubt
from synthbn.files.sheet.row import Row, log_flag
from synthbn.files.sheet.slips import allowed_z, z_of
from synthbn.model.finding import Finding, PValue
from synthbn.model.problems import Log
from synthbn.model.rounding import before_rounding

_CLOSE = 1.1
"""Two standard errors, or two values of z, within this factor after rounding are the same."""


def with_doubts(read: Sequence[tuple[Row, Finding]], log: Log) -> list[Finding]:
    is_column_of_ratios = False
    for row, f in read:
        if f.se and f.lower and f.upper and f.lower < f.upper and not _fits_interval(f, 1):
            is_column_of_ratios |= _fits_interval(f, f.estimate or 1)
            message = "Where an SE does not fit the interval beside it, the interval was used."
            log.note("se-conflict", message, row.table.place(column=row.columns["se"]))
    return [_with_se_doubt(row, _with_gaps(row, f, log), is_column_of_ratios) for row, f in read]


def _with_gaps(row: Row, f: Finding, log: Log) -> Finding:
    if f.estimate is not None and not f.measure:
        f = with_doubt(f, "no-measure")
    if f.estimate is not None and not row.is_logged and (flag := log_flag(row)):
        f = f if f.contrast.kind == "log" else with_doubt(f, "maybe-log", row.columns[flag], row.text(flag))
    blank = [field for field in COUNTS if is_missing(row.text(field))] if COUNTS[0] in row.columns else []
    if 0 < len(blank) < len(COUNTS) and f.estimate is None:
        f = with_doubt(f, "partial-counts", blank[0])
    elif 0 < len(blank) < len(COUNTS):
        message = f'The 2x2 table lacks "{blank[0]}". The estimate beside it was used.'
        log.warn("partial-counts", message, row.place(blank[0]), "give all four.")
    return f


def _fits_interval(f: Finding, scale: float) -> bool:
    assert f.se and f.standard_error
    least, most = before_rounding(f.se)
    return least / _CLOSE <= f.standard_error * scale <= most * _CLOSE


def _with_se_doubt(row: Row, f: Finding, is_column_of_ratios: bool) -> Finding:
    """Stata prints the SE of a ratio, which is the ratio times the SE of its log. It matters only with no interval."""
    if not f.se or not f.estimate or (f.lower and f.upper):
        return f
    p = f.p or (None if f.significant is None else PValue(0.05, "<" if f.significant else ">"))
    fits_log = p is not None and _fits(p, _z_range(f, 1))
    fits_ratio = not row.is_logged and (p is None or _fits(p, _z_range(f, f.estimate)))
    is_suspect = is_column_of_ratios or is_se_of_ratio(row.columns["se"]) or (p is not None and not fits_log)
    if fits_ratio and is_suspect and abs(ln(f.estimate)) > 0.01:
        return with_doubt(f, "se-of-ratio")
    if f.p:
        (least, most), (low, high) = allowed_z(f.p), _z_range(f, 1)
        return with_doubt(f, "se-against-p") if high < least or low > most else f
    return f


def _z_range(f: Finding, scale: float) -> tuple[float, float]:
    """The least and greatest |z|, allowing for rounding, if the SE is `scale` times that of the log ratio."""
    assert f.se and f.estimate
    logs = [ln(max(end, 1e-300)) for end in before_rounding(f.estimate)]
    zs = [log_ratio * scale / max(se, 1e-300) for log_ratio in logs for se in before_rounding(f.se)]
    return 0.0 if min(zs) < 0 < max(zs) else min(map(abs, zs)), max(map(abs, zs))


def _fits(p: PValue, z_range: tuple[float, float]) -> bool:
    smallest, largest = before_rounding(p.value) if p.relation == "=" else (p.value, p.value)
    least = 0 if p.relation == ">" else z_of(largest)
    # Programs and papers print 0.001 for anything smaller.
    most = 1e300 if p.relation == "<" or p.value <= 0.001 else z_of(smallest)
    return z_range[1] * _CLOSE >= least and z_range[0] <= most * _CLOSE
