"""Why a drafted row may be wrong."""

import re
from collections.abc import Iterator
from math import log

from synthbn.files.articles.numbers import Numbers, value_of
from synthbn.files.cells import CellError, parse_p
from synthbn.model.finding import NORMAL, Z95
from synthbn.model.levels import rank_of
from synthbn.model.ranges import parse_ranges
from synthbn.model.rounding import before_rounding
from synthbn.model.text import fold

TRANSPOSED = "The table is transposed, so its rows are not factors."
WITHIN_SUBGROUPS = "This may be the effect of a treatment within a subgroup, and not that of a factor."
OF_OUTCOMES = "The rows may be outcomes of a treatment or exposure, and not factors."
UNINDENTED = "With no indent to go by, this may be a factor of its own, and not a level."
UNORDERED = "The label does not say which level is the reference."
BACKWARDS = "The lower level is named first, so the comparison may be printed backwards."
NAMELESS = "The table does not name the factor."
REPEATED = "Another row of the table has the same factor, level and model."
UNREADABLE = "Its numbers could not be read."
UNKNOWN_SIGN = "The PDF does not say what one of its signs is."
NO_MEASURE = "The table does not say which kind of ratio this is."

_SKEW = 0.3
"""How far off-centre an interval may be, as a share of its width. Exact intervals of small counts come near this."""
_SUBGROUPS = re.compile(r"sub-?groups?\b|for interaction|interaction p|p.?interaction|treatment (arms?|effects?)")
_ARMS = re.compile(r"\b(placebo|(control|intervention|treatment) (group|arm)|intervention|usual care)\b")
_OUTCOMES = re.compile(r"\b(outcomes?|end ?-?points?|adverse events?)\b")


def of_table(caption: str, headers: str, stub: str) -> str:
    """`stub` is the header of the labels."""
    caption, headers, stub = fold(caption), fold(headers), fold(stub)
    is_of_factors = re.search(r"predict|factors|varia|regression", caption)
    if _OUTCOMES.search(stub) or (_OUTCOMES.search(caption) and not is_of_factors and _ARMS.search(headers)):
        return OF_OUTCOMES
    if _SUBGROUPS.search(headers) or (_SUBGROUPS.search(caption) and not is_of_factors):
        return WITHIN_SUBGROUPS
    return WITHIN_SUBGROUPS if _ARMS.search(headers) and not is_of_factors else ""


def of_numbers(numbers: Numbers) -> Iterator[str]:
    printed = [number for number in (numbers.estimate, numbers.lower, numbers.upper) if number]
    values = [value for number in printed if (value := value_of(number)) is not None and value > 0]
    if len(values) < len(printed):
        yield "One of its numbers cannot be a ratio."
    elif len(values) == 3:
        yield from _of_interval(numbers, *values)


def _of_interval(numbers: Numbers, estimate: float, lower: float, upper: float) -> Iterator[str]:
    if not lower <= estimate <= upper:
        yield "The estimate is outside its own interval."
        return
    (e0, e1), (l0, l1), (u0, u1) = (map(log, before_rounding(n)) for n in (numbers.estimate, numbers.lower, numbers.upper))
    if max((l0 + u0) / 2 - e1, e0 - (l1 + u1) / 2) > _SKEW / 2 * (u1 - l0):
        yield "The interval is far off-centre, so one of the numbers may be a misprint."
        return
    try:
        p = parse_p(numbers.p)
    except CellError:
        return
    least = 2 * NORMAL.cdf(-2 * Z95 * max(abs(e0), abs(e1)) / max(u0 - l1, 1e-9))
    most = 2 * NORMAL.cdf(-2 * Z95 * min(abs(e0), abs(e1)) / (u1 - l0))
    if p and ((p.is_below(0.05) and l1 < 0 < u0 and least > 0.1) or (p.is_below(0.1) is False and most < 0.04)):
        yield "The p value and the interval disagree."


def may_be_backwards(level: str, reference: str) -> bool:
    """In `low vs high`, many papers mean the first as the reference."""
    if fold(level) == "no":
        return True
    first, second = parse_ranges(level), parse_ranges(reference)
    if first and second:
        return first[0].low < second[0].low
    ranks = [rank_of(re.split(r"[, ]", side)[0]) for side in (level, reference)]
    return ranks[0] is not None and ranks[1] is not None and ranks[0] < ranks[1]
