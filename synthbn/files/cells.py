"""Cells as papers print them and people type them. A parser gives None for "not reported", or raises CellError."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from math import isfinite, sqrt
from typing import Literal, TypeVar

from synthbn.model.answers import Answer
from synthbn.model.finding import NORMAL, Z95, Measure, PValue
from synthbn.model.text import fold

DecimalMark = Literal[".", ",", ""]
"""The decimal mark of a file, or "" where the file does not show it."""
T = TypeVar("T")

_MISSING = re.compile(
    r"|-+|\.+|…|\?+|n[./]?[ar]\.?|<na>|#n/a|nan|null|unk|unknown|missing"
    r"|not (reported|stated|given|available|applicable|known|recorded)"
)
_EXCEL_ERROR = re.compile(r"#(REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!|SPILL!|CALC!|#{2,})")
_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*\.?"
_DATE = re.compile(
    rf"\d{{4}}[-/]\d\d?[-/]\d\d?(?:[ t][\d:.]+)?|\d\d?([-/.])\d\d?\1(?:\d\d|\d{{4}})(?: [\d:]+)?"
    rf"|\d\d?[-. ]+{_MONTH}(?:[- ]\d+)?|{_MONTH}[- ]\d+"
)
_PLAIN = re.compile(r"[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]+)?")
_COMMA = re.compile(r"[-+]?[0-9]*,[0-9]+(?:[eE][-+]?[0-9]+)?")
_EITHER = re.compile(r"[-+]?[1-9][0-9]{0,2}([.,])[0-9]{3}")
_GROUPED = re.compile(r"([-+]?[1-9][0-9]{0,2}([., '])[0-9]{3}(?:\2[0-9]{3})*)(?:(?!\2)[.,]([0-9]+))?")
_FOOTNOTE_MARK = re.compile(r"[*†‡§¶ᵃᵇᶜᵈᵉᶠ]+|(?<![x×]10)(?<![x×] 10)(?<![⁻⁰¹²³⁴-⁹])[⁰¹²³⁴-⁹]+")
_REFERENCE = re.compile(r"(?:1(?:[.,]0+)?)? ?[(\[]?ref(?:erence|erent)?\.?(?: group| category)?[)\]]?")
_NOT_SIGNIFICANT = re.compile(r"n\.? ?s\.?|no[nt][- ]?sig(?:nificant|\.)?")
_LEVEL = re.compile(r"(?:([5-9]\d(?:\.\d{1,3})?) ?% ?(?:ci|c\.i\.|confidence interval)?|\bci\b) ?[=:,]? ?")
_NAMED_MEASURE = re.compile(r"([a-z][a-z .-]*?) ?[=:,]? ?(?=-?\.?\d)")
_TRAILING_P = re.compile(r"[,; (]+(p ?[=<>][^()]*)\)?$")
_WITH_INTERVAL = re.compile(r"(-?\d*\.\d+|-?\d+(?>,\d+)?+)[ ;,(\[]+(.+?)[ )\]]*")
_BETWEEN = re.compile(r"(?<=\d) ?(?:-|to|;|~|, ) ?")
_COEFFICIENT = re.compile(
    r"te|yi|b|(?:beta|β|regression)?[ _]?(?:coef\.?|coeff\.?|coefficient)|beta|β"
    r"|(?:log|ln)[ _.]?(?:ratio|effect|estimate)"
)
_LONGEST = 200

_MEASURES: dict[str, Measure] = {
    **dict.fromkeys(("or", "odds ratio"), "OR"),
    **dict.fromkeys(("hr", "hazard ratio", "cshr", "cause-specific hr", "cause-specific hazard ratio"), "HR"),
    **dict.fromkeys(("rr", "risk ratio", "relative risk"), "RR"),
}
_SUBDISTRIBUTION = re.compile(
    r"(?:sd?-?hr|hr[ _-]?sd|(?:sub[ -]?(?:distribution(?:al)?)?[ -]?)(?:hr|hazards?(?: ratio)?)"
    r"|fine(?:[ -]| and | ?& ?)gr[ae]y(?: (?:s?hr|hazard ratio|model))?)(?: \((?:sd?hr|fine-gray)\))?"
    r"|(?:hr|hazard ratio) \((?:fine(?:[ -]| and | ?& ?)gr[ae]y|sub-?distribution)\)"
)
_RATE_RATIOS = ("idr", "irr", "rate ratio", "incidence rate ratio", "incidence density ratio")
_ADJUSTED_PREFIX = re.compile(r"^(?:adjusted |adj\.? ?|a(?=(?:or|hr|rr|irr|sd?hr)$))")
_YES, _NO = ("yes", "y", "1", "1.0", "true"), ("no", "n", "0", "0.0", "false")
_VERDICTS = dict.fromkeys((*_YES, "sig", "sig.", "significant"), True) | dict.fromkeys(_NO, False)
ANALYSES = {
    **dict.fromkeys(("adjusted", "adj", "multivariable", "multivariate", "multivar", "multi", "mv", "mva"), True),
    **dict.fromkeys(("unadjusted", "not adjusted", "non-adjusted", "unadj", "crude"), False),
    **dict.fromkeys(("univariable", "univariate", "univar", "uni", "uv", "uva", "bivariate", "bivariable"), False),
}
"""The words that say whether a result is adjusted."""
YES_NO = dict.fromkeys(_YES, True) | dict.fromkeys(_NO, False)
MARKS = ("x", "✓", "✔", "√", "*")
_ADJUSTED = YES_NO | ANALYSES | {"unclear": True}
_DIRECTIONS: dict[str, Literal[-1, 0, 1]] = {
    **dict.fromkeys(("+", "+1", "1", "worse"), 1),
    **dict.fromkeys(("-", "-1", "better"), -1),
    **dict.fromkeys(("0", "none", "unclear"), 0),
}


class CellError(ValueError):
    """A cell that cannot be read. The reader that knows its address reports it."""

    def __init__(self, message: str, fix: str, *answers: Answer) -> None:
        super().__init__(message)
        self.message, self.fix, self.answers = message, fix, answers


@dataclass(frozen=True)
class Estimate:
    """A ratio, with whatever else its cell held. `measure` is as typed."""

    value: float
    interval: tuple[float, float] | None = None
    measure: str = ""
    p: PValue | None = None


def shown(text: str) -> str:
    """A cell's text, quoted for a message."""
    text = re.sub(r"[\x00-\x1f\x7f-\x9f]", "?", " ".join(text.split()))
    return f'"{text}"' if len(text) <= 80 else f'"{text[:77]}..."'


@lru_cache(maxsize=4096)
def is_missing(text: str) -> bool:
    return bool(_MISSING.fullmatch(fold(text)))


def is_excel_error(text: str) -> bool:
    return bool(_EXCEL_ERROR.fullmatch(text.strip()))


def refuse_excel_error(text: str) -> None:
    if text == "#N/A" or is_excel_error(text):
        raise CellError(f"{shown(text)} is a spreadsheet error.", "mend the formula, or type the value.")


def is_date(text: str) -> bool:
    return bool(_DATE.fullmatch(fold(text)))


@lru_cache(maxsize=4096)
def is_reference(text: str) -> bool:
    return bool(_REFERENCE.fullmatch(_bare(text)))


@lru_cache(maxsize=4096)
def is_not_significant(text: str) -> bool:
    return bool(_NOT_SIGNIFICANT.fullmatch(_bare(text)))


@lru_cache(maxsize=4096)
def _bare(text: str) -> str:
    # Marks go first, as folding would turn a superscript 2 into one more digit.
    return fold(text if text.isascii() and "*" not in text else _FOOTNOTE_MARK.sub("", text))


def _unreadable(text: str, what: str, example: str) -> CellError:
    if is_date(text):
        return CellError(f"{shown(text)} is a date, not {what}.", f"format the cell as text and type it as {example}.")
    return CellError(f"{shown(text)} cannot be read as {what}.", f"type it as {example}, or leave the cell blank.")


def decimal_mark(cells: Iterable[str]) -> DecimalMark:
    """The mark that the cells use, going only by numbers that can be read one way."""
    numbers = (part for text in cells for part in _numbers_in(text))
    certain = [text for text in numbers if not _EITHER.fullmatch(text)]
    certain += [text.replace(parts[2], "") for text in certain if (parts := _GROUPED.fullmatch(text)) and parts[3]]
    point = any("." in text and _PLAIN.fullmatch(text) for text in certain)
    comma = any(_COMMA.fullmatch(text) for text in certain)
    return "" if point == comma else "." if point else ","


def _numbers_in(text: str) -> list[str]:
    """The three parts of an estimate with its interval, or else the whole cell."""
    parts = re.split(r"[-–(); ]+", text.strip(") ")) if "(" in text else []
    return parts if len(parts) == 3 else [text.strip()]


def as_number(text: str, decimal: DecimalMark = "") -> float | None:
    """The number that is the whole of `text`, or None if it is anything else. `1,234` may raise CellError."""
    if decimal == "," or not _PLAIN.fullmatch(text):
        text = _with_point(text, decimal)
        if not _PLAIN.fullmatch(text):
            return None
    return number if isfinite(number := float(text)) else None


def _with_point(typed: str, decimal: DecimalMark) -> str:
    text = typed.strip() if typed.isascii() else _bare(typed)
    if either := _EITHER.fullmatch(text):
        if (either[1], decimal) in ((",", ""), (".", ",")):
            whole, part = text.replace(either[1], ""), text.replace(either[1], decimal or ".")
            raise CellError(
                f"{shown(typed)} is ambiguous: its mark may set off thousands or decimals.", f"type {whole} or {part}."
            )
        return text.replace(",", "." if decimal == "," else "")
    if grouped := _GROUPED.fullmatch(text):
        return f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}"
    return text.replace(",", ".") if _COMMA.fullmatch(text) else text


def parse_number(text: str, decimal: DecimalMark = "") -> float | None:
    number = as_number(text, decimal)
    if number is None and not is_missing(text):
        raise _unreadable(text, "a number", "12.5")
    return number


def _small_number(text: str, decimal: DecimalMark) -> float | None:
    # A ratio or p value is hardly ever in the thousands, so `1,234` is never taken for that unasked.
    return as_number(text, "," if decimal == "," and "." not in text else "")


def parse_positive(text: str, decimal: DecimalMark = "") -> float | None:
    """One end of an interval, or a standard error."""
    if is_missing(text):
        return None
    number = _small_number(_bare(text).strip("()[] "), decimal)
    if number is None:
        raise _unreadable(text, "a number", "1.25")
    return _above_zero(number, text)


def _above_zero(number: float, text: str) -> float:
    if number <= 0:
        raise CellError(
            f"{shown(text)} holds {number:g}, but a ratio, its limits and its standard error are always above 0.",
            "check the paper. Give a log ratio as the ratio itself, and leave out a limit that was rounded to 0.",
        )
    return number


def parse_count(text: str, decimal: DecimalMark = "") -> int | None:
    """A number of patients or events: `42 207`, `11,823`, `n=15 134`."""
    if is_missing(text):
        return None
    bare = re.sub(r"^n ?[=:] ?| (patients|participants|events|cases)$", "", _bare(text))
    either = _EITHER.fullmatch(bare)
    # A count has no fraction, so three digits after a mark are thousands, unless they are the file's own ".000".
    if either and not bare.endswith(f"{decimal or '.'}000"):
        bare = bare.replace(either[1], "")
    number = as_number(bare, decimal)
    if number is None and len(re.findall(r"\d+", bare)) > 1 and not is_date(text):
        raise CellError(f"{shown(text)} holds more than one number.", "type only the number that was in the analysis.")
    if number is None or number < 0 or not number.is_integer():
        raise _unreadable(text, "a count", "a whole number such as 713")
    return int(number)


def parse_year(text: str) -> int | None:
    if is_missing(text) or fold(text) in ("in press", "unpublished", "n.d."):
        return None
    if digits := re.fullmatch(r"\(?(1[89]|2[., ']?0)(\d\d)(?:[a-z]|[.,]0+|-\d\d-\d\d)?\)?", _bare(text)):
        return int(re.sub(r"\D", "", digits[1]) + digits[2])
    raise _unreadable(text, "a year", "2011")


def level_in(text: str) -> float | None:
    """The confidence level, in percent, that a cell or header names."""
    stated = next((level for level in _LEVEL.findall(_bare(text)) if level), None)
    return float(stated) if stated else None


def parse_level(text: str) -> float | None:
    """A confidence level, in percent: `90`, `90% CI` or `0.9`."""
    if is_missing(text):
        return None
    level = level_in(text) or as_number(_bare(text).replace(",", ".")) or 0
    level *= 100 if level < 1 else 1
    if not 50 <= level < 100:
        raise _unreadable(text, "a confidence level", "90%")
    return round(level, 6)


def at_95(interval: tuple[float, float], level: float | None) -> tuple[float, float]:
    """The 95% Wald interval of a ratio that has this one at `level` (Cochrane Handbook 6.3.2)."""
    if level in (None, 95):
        return interval
    assert level
    lower, upper = interval
    centre, spread = sqrt(lower * upper), (upper / lower) ** (Z95 / NORMAL.inv_cdf(0.5 + level / 200) / 2)
    return centre / spread, centre * spread


def _pair(bare: str, text: str, decimal: DecimalMark) -> tuple[float, float] | None:
    ends = _BETWEEN.split(bare)
    if len(ends) == 1 and (decimal != "," or "." in bare):
        ends = bare.split(",")
    if len(ends) != 2:
        return None
    lower, upper = (_small_number(end.strip(), decimal) for end in ends)
    return None if lower is None or upper is None else (_above_zero(lower, text), _above_zero(upper, text))


def parse_interval(text: str, decimal: DecimalMark = "") -> tuple[float, float] | None:
    """An interval alone: `1.03- 1.29`, `(1.68 to 2.60)`, `1,1.0071`."""
    if is_missing(text):
        return None
    if pair := _pair(_LEVEL.sub("", _bare(text)).strip("()[] "), text, decimal):
        return at_95(pair, level_in(text))
    raise _unreadable(text, "an interval", "1.03 to 1.29")


def parse_estimate(text: str, decimal: DecimalMark = "") -> Estimate | None:
    """A ratio, perhaps with its measure, interval and p value: `HR = 3.54, 95% CI = 2.09 to 6.00`."""
    if is_missing(text):
        return None
    bare, measure, p = _bare(text), "", None
    if len(bare) <= _LONGEST and not is_date(text):
        if part := _TRAILING_P.search(bare):
            bare, p = bare[: part.start()], parse_p(part[1], decimal)
        bare = _LEVEL.sub("", bare)
        if (part := _NAMED_MEASURE.match(bare)) and is_measure(part[1]):
            bare, measure = bare[part.end() :], part[1]
        if (value := _small_number(bare, decimal)) is not None:
            return Estimate(_above_zero(value, text), None, measure, p)
        if part := _WITH_INTERVAL.fullmatch(bare):
            value, interval = _small_number(part[1], decimal), _pair(part[2], text, decimal)
            if value is not None and (interval or is_missing(part[2])):
                interval = at_95(interval, level_in(text)) if interval else None
                return Estimate(_above_zero(value, text), interval, measure, p)
    raise _unreadable(text, "an estimate", "2.36 or 2.36 (1.73 to 2.97)")


def parse_p(text: str, decimal: DecimalMark = "") -> PValue | None:
    """`NS` is p > 0.05, and a p printed as `0.000` is below what would have rounded up."""
    if is_missing(text):
        return None
    bare = re.sub(r"^(?:p(?:[- ]?value)?)? ?[=:]? ?", "", _bare(text))
    if is_not_significant(bare):
        return PValue(0.05, ">")
    digits = re.sub(r" ?[x×] ?10\^?-", "e-", bare.lstrip("<>= "))
    value = _small_number(digits, decimal)
    if value is None or bare.startswith(("<>", "><")):
        raise _unreadable(text, "a p value", "0.03, <0.001 or NS")
    if not 0 <= value <= 1:
        raise CellError(f"{shown(text)} is no p value, which lies between 0 and 1.", "check the paper.")
    if value == 0:
        places = len(digits.replace(",", ".").partition(".")[2])
        return PValue(float(f"5e-{min(places, 20) + 1}") if places > 1 else 0.001, "<")
    return PValue(value, "<" if "<" in bare else ">" if ">" in bare else "=")


def signed_numbers(text: str, decimal: DecimalMark = "") -> tuple[float, ...]:
    """A log ratio, an interval of one, or both: `-0.4 (-0.7 to -0.1)`."""
    if is_missing(text):
        return ()
    bare = _LEVEL.sub("", _bare(text))
    if re.fullmatch(r"\(\d*[.,]?\d+\)|[\d.,]+ ?-", bare):
        raise CellError(f"{shown(text)} may be a negative number.", "type it plainly, with any minus in front.")
    # A dash straight after a number, or with a space after it, joins two ends. Any other is a minus.
    parts = re.split(r"(?<=\d)-|- |to|, |[ ;()\[\]]" + ("|," if "." in bare else ""), bare)
    numbers = [_small_number(part, decimal) for part in parts if part]
    if not 1 <= len(numbers) <= 3 or None in numbers or is_date(text):
        raise _unreadable(text, "a log ratio", "-0.41 or -0.41 (-0.7 to -0.12)")
    return tuple(number for number in numbers if number is not None)


@lru_cache(maxsize=4096)
def log_measure(text: str) -> str | None:
    """The ratio whose logarithm a header or cell names: "hr" for `ln(HR)`, "" for `beta`, else None."""
    name = _ADJUSTED_PREFIX.sub("", _LEVEL.sub("", _bare(text)).strip("()[], "))
    if _COEFFICIENT.fullmatch(name):
        return ""
    logged = re.fullmatch(r"(?:log|ln)[ _.(\[-]*(.+?)[)\]]?", name)
    if logged and logged[1] in ("odds", "hazard"):
        return f"{logged[1]} ratio"
    return logged[1] if logged and is_measure(logged[1]) else None


@lru_cache(maxsize=4096)
def _measure_name(text: str) -> str:
    return _ADJUSTED_PREFIX.sub("", _bare(text))


def is_rate_ratio(text: str) -> bool:
    return _measure_name(text) in _RATE_RATIOS


def is_measure(text: str) -> bool:
    return (
        _measure_name(text) in _MEASURES or is_rate_ratio(text) or bool(_SUBDISTRIBUTION.fullmatch(_measure_name(text)))
    )


def parse_measure(text: str) -> Measure | None:
    """A rate ratio estimates the hazard ratio, so it is read as one."""
    name = _measure_name(text)
    if _SUBDISTRIBUTION.fullmatch(name):
        return "SHR"
    return "HR" if is_rate_ratio(text) else _choose(text, name, _MEASURES, "a measure", "OR, HR, RR or SHR")


def _choose(text: str, word: str, choices: Mapping[str, T], what: str, example: str) -> T | None:
    if word not in choices and not is_missing(text):
        raise _unreadable(text, what, example)
    return choices.get(word)


def parse_verdict(text: str) -> bool | None:
    return False if is_not_significant(text) else _choose(text, _bare(text), _VERDICTS, "a verdict", "yes or no")


def parse_yes_no(text: str) -> bool | None:
    return _choose(text, _bare(text), YES_NO, "yes or no", "yes")


def parse_mark(text: str) -> bool:
    """Yes, or a tick or cross in its place."""
    return fold(text) in MARKS or bool(parse_yes_no(text))


def parse_adjusted(text: str) -> bool | None:
    return _choose(text, _bare(text), _ADJUSTED, "whether the result was adjusted", "yes, no or unclear")


def parse_direction(text: str) -> Literal[-1, 0, 1] | None:
    # Word turns a typed minus into an en dash, but an em dash is how tables print "nothing".
    word = "" if text.strip() == "—" else _bare(text).lstrip("'")
    return _choose(text, word, _DIRECTIONS, "a direction", "+ (more of the factor did worse) or - (better)")


def parse_list(text: str) -> tuple[str, ...]:
    names = (" ".join(name.split()) for name in re.split(r"[,;\n]", text))
    return tuple(name for name in names if not is_missing(name) and fold(name) != "none")
