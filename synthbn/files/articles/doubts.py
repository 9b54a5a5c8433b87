"""Why a drafted row may be wrong."""

import re
from collections.abc import Iterator, Sequence
from math import log

from synthbn.files.articles import headers
from synthbn.files.articles.drafted import DraftedRow
from synthbn.files.articles.levels import Term
from synthbn.files.articles.numbers import Numbers, is_one, says_reference, value_of
from synthbn.files.articles.parts import Part
from synthbn.files.cells import level_in, parse_p
from synthbn.model.finding import NORMAL, Z95
from synthbn.model.levels import rank_of
from synthbn.model.ranges import parse_ranges
from synthbn.model.rounding import before_rounding
from synthbn.model.text import fold

TRANSPOSED = "The table is transposed, so its rows are not factors."
WITHIN_SUBGROUPS = "This may be the effect of a treatment or exposure within a subgroup."
OF_OUTCOMES = "The rows may be outcomes, and not factors."
OF_OTHER_STUDIES = "These may be the results of other studies."
UNCAPTIONED = "No caption was found, so this may be a figure, and not a table."
UNINDENTED = "With no indent to go by, this may be a factor of its own, and not a level."
UNORDERED = "The label does not say which level is the reference."
BACKWARDS = "The lower level is named first, so the comparison may be printed backwards."
NAMELESS = "The table does not name the factor."
REPEATED = "Another row of the table has the same factor, level and model."
UNREADABLE = "Its numbers could not be read."
UNKNOWN_SIGN = "The PDF does not say what one of its signs is."
NO_MEASURE = "The table does not say which kind of ratio this is."
NO_RATIO = "One of its numbers cannot be a ratio."
OUTSIDE = "The estimate is outside its own interval."
OFF_CENTRE = "The interval is far off-centre, so one of the numbers may be a misprint."
AGAINST_P = "The p value and the interval disagree."

_SKEW = 0.15
"""How far off-centre an estimate may be, as a share of its interval. Exact intervals of few events come near this."""
_SUBGROUPS = re.compile(r"sub-?groups?\b|for interaction|interaction p|p.?interaction|treatment (arms?|effects?)")
_ARMS = re.compile(r"\b(placebo|(control|treatment) (group|arm)|intervention|usual care)\b")
_OUTCOMES = re.compile(r"\b(outcomes?|end ?-?points?|(adverse )?events|efficacy|safety)\b")
_REVIEW = re.compile(r"meta-?analys|^pooled|included studies|\bstudy id\b|\b(no\.?|number) of studies")
_FACTORS = re.compile(r"predict|factors|varia|regression|associat|prognos")


def of_table(caption: str, part: Part, labels: int, terms: Sequence[Term]) -> str:
    """`labels` is the last column of labels."""
    if any(_is_reference_column(part, column) for column in range(labels + 1, part.width)):
        return TRANSPOSED
    caption, head = fold(caption), fold(" ".join(map(str, part.head)))
    if _REVIEW.search(f"{caption} {head}"):
        return OF_OTHER_STUDIES
    is_of_factors = _FACTORS.search(caption)
    outcomes = sum(bool(headers.outcome_named(term.level or term.variable)) for term in terms)
    stub = fold(part.header(0))
    is_named = _OUTCOMES.fullmatch(stub) or (_OUTCOMES.search(f"{caption} {stub}") and not is_of_factors)
    if is_named or 3 * outcomes > len(terms):
        return OF_OUTCOMES
    is_within = _SUBGROUPS.search(f"{caption} {head}") or (_ARMS.search(head) and not is_of_factors)
    levels = [term.level for term in terms if term.level and fold(term.level) not in ("yes", "no")]
    is_stratified = "stratified" in caption and len(levels) > 2 * len(set(levels))
    return WITHIN_SUBGROUPS if is_within or is_stratified else ""


def _is_reference_column(part: Part, column: int) -> bool:
    """Whether the levels run across the table, with this one as their reference."""
    texts, header = part.texts(column), fold(part.header(column))
    if re.search(r"\b(df|p|points?|score)\b", header) or any(numbers.lower for numbers in part.numbers(column)):
        return False
    is_ratio_of_one = [says_reference(text) or is_one(text) for text in texts]
    return 2 * sum(is_ratio_of_one) > len(texts) and len(texts) * 3 > len(part.body) - len(texts)


def of_row(row: DraftedRow, header: str, term: Term, terms: Sequence[Term], *, is_labelled: bool) -> Iterator[str]:
    if row.estimate is not None and not row.measure:
        yield NO_MEASURE
    if any(_SUBGROUPS.search(fold(heading)) for heading in term.sections):
        yield WITHIN_SUBGROUPS
    if row.page and not is_labelled:
        yield UNCAPTIONED
    if (level := level_in(header)) not in (None, 95):
        yield f"The interval is at {level:g}%, not 95%."
    if not term.level and headers.names_model(term.variable) and len(term.variable) < 25:
        yield TRANSPOSED
    if term.reference and re.search(r"\b(vs|versus)\b", fold(row.printed)) and _is_lower_first(term):
        levels = {each.level for each in terms if (each.variable, each.reference) == (term.variable, term.reference)}
        yield BACKWARDS if len(levels) == 1 else ""  # Several levels show which is their reference.


def _is_lower_first(term: Term) -> bool:
    """In `low vs high`, many papers mean the first as the reference."""
    first, second = parse_ranges(term.level), parse_ranges(term.reference)
    if first and second:
        return first[0].low < second[0].low
    lower, upper = (rank_of(re.split(r"[, ]", side)[0]) for side in (term.level, term.reference))
    return fold(term.level) == "no" or (lower is not None and upper is not None and lower < upper)


def of_numbers(numbers: Numbers) -> Iterator[str]:
    printed = [number for number in (numbers.estimate, numbers.lower, numbers.upper) if number]
    values = [value for number in printed if (value := value_of(number)) is not None and value > 0]
    if len(values) < len(printed):
        yield NO_RATIO
    elif len(values) == 3 and not values[1] <= values[0] <= values[2]:
        yield OUTSIDE
    elif len(values) == 3:
        yield _of_interval(printed, numbers.p)


def _of_interval(printed: list[str], printed_p: str) -> str:
    """A Wald interval is symmetric on the log scale, and gives the p value. Both checks allow for rounding."""
    (e0, e1), (l0, l1), (u0, u1) = (map(log, before_rounding(number)) for number in printed)
    if max((l0 + u0) / 2 - e1, e0 - (l1 + u1) / 2) > _SKEW * (u1 - l0):
        return OFF_CENTRE
    if not (p := parse_p(printed_p)) or e0 < 0 < e1:
        return ""
    least = 2 * NORMAL.cdf(-2 * Z95 * max(abs(e0), abs(e1)) / max(u0 - l1, 1e-9))
    most = 2 * NORMAL.cdf(-2 * Z95 * min(abs(e0), abs(e1)) / (u1 - l0))
    return AGAINST_P if (p.is_below(0.05) and least > 0.1) or (p.is_below(0.1) is False and most < 0.04) else ""
