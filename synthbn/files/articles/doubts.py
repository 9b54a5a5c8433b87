"""Why a drafted row may be wrong."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import log

from synthbn.files.articles import headers
from synthbn.files.articles.drafted import DraftedRow
from synthbn.files.articles.labels import are_opposites
from synthbn.files.articles.levels import Term
from synthbn.files.articles.numbers import Numbers, is_one, says_reference, value_of
from synthbn.files.articles.parts import Part, names_numbers
from synthbn.files.cells import level_in, parse_p
from synthbn.model.finding import NORMAL, Z95
from synthbn.model.levels import rank_of
from synthbn.model.ranges import parse_ranges
from synthbn.model.rounding import before_rounding
from synthbn.model.text import fold

TRANSPOSED = "The table is transposed, so its rows are not factors."
WITHIN_SUBGROUPS = "This may be the effect of a treatment or exposure within a subgroup."
OF_OUTCOMES = "The rows may be outcomes, and not factors."
OF_TWO_GROUPS = "The table compares groups, so its rows may be outcomes or subgroups, and not factors."
NOT_OF_FACTORS = "Nothing in the table says that its rows are factors."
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
RATE_RATIO = "A rate ratio is printed, and was taken as a hazard ratio."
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
_FACTORS = re.compile(r"predict|factors|(uni|multi|bi|co)-? ?varia|regression|associat|prognos|determinant")
_OF_A_MODEL = re.compile(r"variable|parameter|characteristic|marker|score|model|\bcox\b|logistic|risk|mortality")
_COMPARISON = re.compile(
    r"\b(arms?|groups|randomi[sz]\w+|intent\w*.to.treat|per.protocol|(effects?|impact) of|compar\w+|versus|vs)\b"
)
_OF_AN_EFFECT = re.compile(
    r"^(?!.*(predict|factors|prognos))(?=.*\b(effects?|impact|compar\w+)\b).*\b(outcome( variable)?|end ?-?point)s"
)
"""A caption of one exposure's effects on several outcomes, though it may speak of regression or covariates."""
_BY_OUTCOME = re.compile(r"\b(\w*survivors?|survived|died|dead|expired|deceased|alive|cases|without)\b")
"""Groups that are set by what happened to the patients, so that the rows are factors."""
_EVERYONE = re.compile(r"(all|overall|total|entire|whole)( (patients|participants|subjects|children|cohort|sample))?")
_PERIOD = r"(?:day|week|month|year|visit|cycle)s?"
_TIME = re.compile(rf"(at |by )?({_PERIOD}[- ]?\d+|(\d+|one|two|three|six|twelve)[- ]{_PERIOD})( ?\(.*)?")


def of_table(caption: str, part: Part, label_columns: list[int], terms: Sequence[Term]) -> str:
    """Why the rows may not be factors. `terms` are those with a result."""
    caption, head, stub = fold(caption), fold(" ".join(map(str, part.head))), fold(part.header(label_columns[0]))
    is_of_factors = bool(_FACTORS.search(caption))
    if any(_is_reference_column(part, column) for column in range(label_columns[-1] + 1, part.width)):
        return TRANSPOSED
    has_i_squared = any((cell.text, cell.marks) == ("I", ("2",)) for row in part.head for cell in row.cells)
    if has_i_squared or _REVIEW.search(f"{caption} {head}"):
        return OF_OTHER_STUDIES
    is_by_outcome = re.search(r"\b(\w*survivors?|alive)\b", head)
    has_age = any(re.match(r"age\b", fold(term.variable)) for term in terms)
    is_of_effect = _OF_AN_EFFECT.search(caption) and not any(term.reference for term in terms)
    mentions_outcomes = _OUTCOMES.search(f"{caption} {stub}") and (is_of_effect or not is_of_factors)
    is_stub_of_outcomes = _OUTCOMES.fullmatch(stub) or re.fullmatch(r"(\w+ )?outcomes( \(.*)?", stub)
    names_outcomes = is_stub_of_outcomes or (mentions_outcomes and not is_by_outcome and not has_age)
    if names_outcomes or 3 * sum(map(_is_outcome, terms)) > len(terms):
        return OF_OUTCOMES
    if _SUBGROUPS.search(f"{caption} {head}") or _are_subgroups(caption, stub, terms):
        return WITHIN_SUBGROUPS
    if is_of_factors:
        return OF_TWO_GROUPS if _has_column_for_each_arm(part) and not any(term.reference for term in terms) else ""
    if _ARMS.search(head) or _compares_groups(caption, part, terms):
        return OF_TWO_GROUPS
    return "" if not caption or _hints_at_factors(f"{caption} {head}", terms) else NOT_OF_FACTORS


def _hints_at_factors(words: str, terms: Sequence[Term]) -> bool:
    """By its caption and headers, or by a row with a reference or one of the usual covariates."""
    if _FACTORS.search(words) or _BY_OUTCOME.search(words) or _OF_A_MODEL.search(words):
        return True
    return any(term.reference or re.match(r"(age|sex|gender|(fe)?male)\b", fold(term.variable)) for term in terms)


def _has_column_for_each_arm(part: Part) -> bool:
    """Of counts. Where each arm has ratios of its own, the rows are factors."""
    columns = [part.header(column) for column in range(1, part.width)]
    return any(re.match(r"intervention|placebo|usual care", fold(each)) and not names_numbers(each) for each in columns)


def _is_outcome(term: Term) -> bool:
    """Or a time at which one was measured."""
    label = fold(term.label)
    is_headed_so = re.match(r"(primary|secondary|main) (outcome|end ?-?point)", fold(term.variable))
    is_summary = not term.reference and (_TIME.fullmatch(label) or re.match(r"median ?(\(|$)", label))
    return bool(headers.outcome_named(term.label) or is_headed_so or is_summary)


def _are_subgroups(caption: str, stub: str, terms: Sequence[Term]) -> bool:
    """A factor has one level with no ratio. Where `Male` and `Female` both have one, it is of something else."""
    levels = [term.level for term in terms if term.level and fold(term.level) not in ("yes", "no")]
    if "stratified" in caption and len(levels) > 2 * len(set(levels)):
        return True
    if any(term.reference for term in terms):
        return False
    is_split = any(
        term.variable == after.variable and are_opposites(term.level, after.level) for term, after in pairwise(terms)
    )
    is_by_stub = bool(stub) and re.search(rf"\bby {re.escape(stub.split()[-1])}", caption)
    has_everyone = any(_EVERYONE.fullmatch(fold(term.variable)) for term in terms if not term.level)
    return bool(is_split or is_by_stub or has_everyone)


def _compares_groups(caption: str, part: Part, terms: Sequence[Term]) -> bool:
    """As a trial's arms are compared, with a row for each outcome or subgroup."""
    texts = [fold(cell.text) for row in part.head for cell in row.cells if cell.columns.start]
    head = " ".join(texts)
    if _BY_OUTCOME.search(f"{caption} {head}") or 2 * sum(bool(term.reference) for term in terms) > len(terms):
        return False
    groups = sum(bool(re.search(r"\b(group|arm)\b", text)) for text in texts)
    has_counts = sum(bool(re.search(r"\bn ?[=/(]|%\)|^%|percent", text)) for text in texts) > 1
    is_compared = _COMPARISON.search(caption) and (has_counts or _ARMS.search(caption))
    return groups > 1 or bool(is_compared or re.search(r"\b(vs|versus|comparisons?)\b", head))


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
    if row.measure == "HR" and re.search(r"IRR|(?i:rate ratio)", header):
        yield RATE_RATIO
    if any(_SUBGROUPS.search(fold(heading)) or "stratified by" in fold(heading) for heading in term.sections):
        yield WITHIN_SUBGROUPS
    if row.page and not is_labelled:
        yield UNCAPTIONED
    if (level := level_in(header)) not in (None, 95):
        yield f"The interval is at {level:g}%, not 95%."
    if term.level and _TIME.fullmatch(fold(term.variable)):
        yield NAMELESS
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
