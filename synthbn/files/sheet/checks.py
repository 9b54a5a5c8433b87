"""Slips of extraction: values that are impossible, and ones that are only unlikely."""

from collections.abc import Sequence
from math import log as ln

from synthbn.files.sheet.row import Row
from synthbn.model.finding import Finding
from synthbn.model.problems import Log, nearest
from synthbn.model.rounding import before_rounding
from synthbn.model.text import fold

_CHECK = "check the paper."
_SKEW = 0.05
"""How far off-centre an interval may be, as a share of its width: exact and likelihood intervals are not symmetric."""
_MOST_PER_SD = 8
"""A log odds ratio per SD: that of means about four SDs apart."""
_MOST_NEIGHBOURS = 50
_CLOSELY_COMPARED = 500
"""Past this many names, only those a letter apart are compared, which keeps time linear."""


def check_finding(row: Row, finding: Finding, log: Log) -> None:
    if finding.n == 0:
        fix = "give its size, or leave the cell blank."
        log.error("bad-count", "A study cannot have 0 patients.", row.place("n"), fix)
    elif finding.n and finding.events and finding.events > finding.n:
        message = f"{finding.events:,} events among {finding.n:,} patients is impossible."
        log.error("bad-count", message, row.place("events"), _CHECK)
    elif finding.means:
        _check_means(row, finding, log)
    if finding.lower is not None and finding.upper is not None:
        _check_interval(row, finding.estimate, finding.lower, finding.upper, log)
    # A p printed as 0.05 may have been rounded from either side.
    below = finding.p.is_below(0.05) if finding.p and str(finding.p) != "0.05" else None
    if {below, finding.significant} == {True, False}:
        verdict = "significant" if finding.significant else "not significant"
        message = f'The verdict is "{verdict}", but p is {finding.p}. The verdict was used.'
        log.warn("verdict-conflict", message, row.place("significant"), _CHECK)


def _check_means(row: Row, finding: Finding, log: Log) -> None:
    if finding.log_ratio is None:
        message = "Means by outcome need the number of patients, and how many of them had the event."
        fix = 'give "n" and "events" in this row, with some patients in each group.'
        log.error("bad-count", message, row.place("events" if finding.n else "n"), fix)
    elif abs(finding.log_ratio) > _MOST_PER_SD:
        message = "The two means are so many SDs apart that the groups would hardly overlap."
        log.error("bad-means", message, row.place("event_sd"), "check that these are SDs, and not standard errors.")


def _check_interval(row: Row, estimate: float | None, lower: float, upper: float, log: Log) -> None:
    interval = f"{lower:g} to {upper:g}"
    if lower > upper:
        message = f"The interval {interval} runs backwards."
        log.error("bad-interval", message, row.place("lower", "interval", "estimate"), _CHECK)
    elif estimate is None:
        return
    elif not lower <= estimate <= upper:
        message = f"The estimate {estimate:g} is outside its interval, {interval}."
        log.error("bad-interval", message, row.place("estimate"), _CHECK)
    elif _is_off_centre(estimate, lower, upper):
        message = f"The interval {interval} is off-centre around {estimate:g} by more than rounding explains."
        log.warn("off-centre", message, row.place("estimate"), _CHECK)


def _is_off_centre(estimate: float, lower: float, upper: float) -> bool:
    """A Wald interval is symmetric about its estimate on the log scale."""
    if abs(ln(lower) + ln(upper) - 2 * ln(estimate)) <= 2 * _SKEW * (ln(upper) - ln(lower)):
        return False
    (e0, e1), (l0, l1), (u0, u1) = (map(ln, before_rounding(number)) for number in (estimate, lower, upper))
    return max((l0 + u0) / 2 - e1, e0 - (l1 + u1) / 2) > _SKEW * (ln(upper) - ln(lower))


def check_names(read: Sequence[tuple[Row, Finding]], log: Log) -> None:
    """Warn of variables that may be one, such as `Statin` and `Statins`. They are never merged unasked."""
    earlier: dict[tuple[str, str], list[str]] = {}
    seen: set[str] = set()
    shortened: dict[str, str] = {}
    for row, finding in read:
        if (name := finding.variable) in seen:
            continue
        seen.add(name)
        # Only names with the same digits are compared: "CD4" is no slip for "CD8".
        folded = fold(name)[:100]
        alike = earlier.setdefault((folded[:1], "".join(filter(str.isdigit, name))), [])
        cuts = [folded, *(folded[:k] + folded[k + 1 :] for k in range(1, len(folded)) if not folded[k].isdigit())]
        near = [other for cut in cuts if (other := shortened.setdefault(cut, name)) != name][:3]
        near += alike[-_MOST_NEIGHBOURS:] if len(seen) <= _CLOSELY_COMPARED else []
        if near and (twin := nearest(name, near, cutoff=0.85)):
            message = f'"{name}" is nearly "{twin}", and was kept as a separate variable.'
            fix = "if they are one, spell them alike or list one under the other's aliases in the model file."
            log.warn("similar-names", message, row.place("variable"), fix)
        alike.append(name)
