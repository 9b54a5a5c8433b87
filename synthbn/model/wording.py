"""Reads a comparison in the words that papers use."""

import re
from dataclasses import replace
from functools import lru_cache
from math import e, inf

from synthbn.model import units
from synthbn.model.comparison import Comparison
from synthbn.model.quantiles import GROUPS, quantile_contrast
from synthbn.model.ranges import UNIT, parse_ranges, printed_number
from synthbn.model.text import fold

_LONGEST = 200
_VERSUS = re.compile(r"\s+(?:vs\.?|versus|compared (?:to|with))\s+", re.IGNORECASE)
_V = re.compile(r" v\.? ", re.IGNORECASE)
"""Tried second, as V is also a stage."""
_MARKED_REFERENCE = re.compile(r" ?[(\[]ref(?:erence|erent)?\.?(?: group| category)?[)\]]$", re.IGNORECASE)
_NUMBER = r"(?:\d{1,3}(?:,\d{3}){2}|\d{0,9}[.,]?\d{1,9})"
_COUNTS = {"one": "1", "two": "2", "three": "3", "five": "5", "ten": "10", "hundred": "100"}
_COUNT = re.compile(rf"\b({'|'.join(_COUNTS)})(?=\b|fold)")
_PER = re.compile(
    r"^(?:(?:continuous|linear|trend|hr|or|rr)[,:;]? \(?)?(?:(?:per|for each|for every|each|every)\b[ -]?|/(?=\d))+"
)
_NAMED_STEP = re.compile(r"^(?!per |each |for |log|ln)[^\W\d][\w -]*(?: \(|, )(per [^()]*)\)?$")
"""`age (per 10 years)`."""
_QUARTILE_POINTS = re.compile(r"(75|25)(?:th)?(?: (?:per)?centile)? vs (?!\1)(?:75|25)(?:th)? (?:per)?centiles?")
_UP = re.compile(
    r"\b(?:increas(?:e|es|ed|ing)|increments?|rise|higher|older|longer|larger|greater|more|additional|change)\b"
)
_DOWN = re.compile(
    r"\b(?:decreas\w*|decrements?|declin\w+|reduc\w+|drop|fall|loss|lower|less|fewer|younger|shorter|smaller)\b"
)
_HINGE = re.compile(rf"\(?(\b(?:above|over|beyond|after|below|under)|[<>]=?) ?(?:age )?({_NUMBER}) ?({UNIT})?\)?$")
_SUBJECT = re.compile(r" (?:in|of) (?!(?:the )?(?:log|ln\b|natural)|\d).*")
"""The `in albumin` of `per 1 g/L decrease in albumin`."""
_AMOUNT = re.compile(rf"([-+]?{_NUMBER})(?![\d.,^])[ -]?")
_FILLER = re.compile(r"(?<![\w/-])(?:units?|points?|an?|the|in(?= )|of|continuous)(?![\w/])|\(\s*\)")
_SPREAD = re.compile(
    r"(?:(?P<sd>s\.? ?d\b\.?|sds|std\.? ?dev\w*|standard[ -]deviations?|z[ -]?scores?|standardi[sz]ed)"
    r"|iqr|inter-?quartile(?: range)?)(?P<rest>.*)"
)
_SIZE = re.compile(rf"[(\[,=:]*? ?(?:(?:1 )?(?:sd|iqr) ?[=:]? ?)?({_NUMBER}) ?({UNIT})? ?[)\]]?")
_LOG = re.compile(
    r"(?<![a-z])(?:(?P<natural>ln|natural[ -]log(?:arithm)?|log[ _]?e|log\(e\))|log(?:arithm(?:ic)?)?)(?![a-z])"
)
_BASE = re.compile(r"(?<![a-z])log[ _(-]?(10|2)(?![\d.])|\bbase[ -](10|2|e)\b")
_FOLD = re.compile(rf"(?:({_NUMBER}|e)[ -]?(?:fold|times$|[x×]$)|(doubling|tripling|halving))")
_FOLDS = {"doubling": 2.0, "tripling": 3.0, "halving": 0.5, "e": e}
_STATE = re.compile(r"(?:stage|state|grade|categor(?:y|ie)|level|class(?:e)?)s?")
_RISING = re.compile(r"(?:increasing|increased?|higher|older|longer|larger)\b")
_LOG_NAME = r"(?:natural )?(?:log(?:[ _]?(?:10|2|e))?|ln)(?:[ -](?:transformed|scale))?"
_LOGGED = re.compile(rf"{_LOG_NAME}(?: of)?(?:[ _.-]+(?!rank|odds)(.+)| ?\((.+)\))|(.+?)[ ,_]+(?!ln$)\(?{_LOG_NAME}\)?")
_TREND = re.compile(r"(?:p[ -](?:value )?(?:for )?|test for )?(?:continuous|linear|trend)\b.*")
_ABSENT = re.compile(r"(no|not|non|none|never|absent|negative|without|false)\b.*")


@lru_cache(maxsize=4096)
def parse_comparison(text: str) -> Comparison:
    text = " ".join(text.split())
    levels = _VERSUS.split(text)
    if len(levels := levels if len(levels) > 1 else _V.split(text)) == 2:
        levels = _reference_last(*levels)
        if points := _QUARTILE_POINTS.fullmatch(fold(" vs ".join(levels))):
            return Comparison("iqr", amount=1.0 if points[1] == "75" else -1.0)
        return quantile_contrast(levels[0], levels[1]) or Comparison("levels", levels[0], levels[1])
    if not text or len(text) > _LONGEST:
        return Comparison("text" if text else "blank", text)
    folded = _COUNT.sub(lambda count: _COUNTS[count[1]], fold(re.sub(r"(?<=10)(?=[⁰¹²³⁴-⁹])", "^", text)))
    words, says_per = _PER.subn("", _NAMED_STEP.sub(r"\1", folded))
    if step := _step(words, bool(says_per)):
        return step
    if says_per or _TREND.fullmatch(folded) or _RISING.match(folded) or folded.startswith("decreas"):
        return Comparison("rising", text, amount=-1.0 if _DOWN.search(folded) else 1.0)
    return Comparison("text", text)


def _reference_last(first: str, second: str) -> list[str]:
    """In `No (ref) vs Yes`, the mark overrules the order."""
    if _MARKED_REFERENCE.search(first) and not _MARKED_REFERENCE.search(second):
        first, second = second, first
    return [first, _MARKED_REFERENCE.sub("", second)]


def _step(words: str, says_per: bool) -> Comparison | None:
    """Without `per`, only what can be nothing else is a step: `1-SD increase` and `log10`, but not `10 years`."""
    says_up, says_down = bool(_UP.search(words)), bool(_DOWN.search(words))
    words = _DOWN.sub("", _UP.sub("", words))
    bend = _HINGE.search(words.strip())
    words = " ".join(_FILLER.sub("", _SUBJECT.sub("", _HINGE.sub("", words.strip()))).split()).strip(" ,")
    counted = _AMOUNT.match(words)
    amount = printed_number(counted[1]) if counted else 1.0
    rest = words[counted.end() :].strip() if counted else words
    rest = re.sub(r"^-?(?:units?|points?)\b ?", "", rest)
    if not amount:
        return None
    if times := _FOLD.match(words):
        base = _FOLDS.get(times[1] or times[2]) or printed_number(times[1])
        step = Comparison("log", amount=-1.0 if base < 1 else 1.0, base=max(base, 1 / base)) if base != 1 else None
    else:
        step = _scaled_step(amount, rest)
    if not step and (says_per or (counted and (says_up or says_down))):
        step = _plain_step(amount, rest)
    if not step or (bend and step.kind != "per"):
        return None
    if says_down:
        step = replace(step, amount=-abs(step.amount))
    return _hinged(step, bend, says_up) if bend else step


def _scaled_step(amount: float, words: str) -> Comparison | None:
    """A step in SDs, IQRs or the logarithm."""
    if spread := _SPREAD.search(words):
        of_log, size = bool(_LOG.search(words)), _SIZE.fullmatch(spread["rest"].strip())
        step = Comparison("sd" if spread["sd"] else "iqr", amount=amount, of_log=of_log)
        if spread.start() and not of_log:  # "per 12 years (1 SD)"
            return None
        ends = parse_ranges(spread["rest"].strip(" ()[]")) if step.kind == "iqr" else ()
        if len(ends) == 1 and 0 < (width := ends[0].high - ends[0].low) < inf:
            return replace(step, size=width, unit=ends[0].unit)
        return replace(step, size=printed_number(size[1]) or None, unit=size[2] or "") if size else step
    return Comparison("log", amount=amount, base=log_base(words)) if _LOG.search(words) else None


def _plain_step(amount: float, words: str) -> Comparison | None:
    if groups := GROUPS.get(words.removesuffix("s")):
        return Comparison("per-quantile", amount=amount, groups=groups)
    if _STATE.fullmatch(words):
        return Comparison("per-state", amount=amount, unit=words)
    unit = re.sub(r" ?\((?:1 )?(?:sd|iqr)\)$", "", words).strip("() ")
    if unit.startswith("decade"):
        return Comparison("per", amount=amount * 10, unit="years")
    is_unit = not unit or re.fullmatch(rf"{UNIT}|[^\W\d_]+(?:[ -][^\W\d_]+)?", unit)
    return Comparison("per", amount=amount, unit=unit) if is_unit and not unit.endswith("quantile") else None


def _hinged(step: Comparison, bend: re.Match[str], says_up: bool) -> Comparison | None:
    side, number, unit = bend.groups("")
    factor = units.factor(unit, step.unit)
    if factor is None:
        return None
    step, edge = replace(step, unit=step.unit or unit), printed_number(number) * factor
    if side in ("below", "under", "<", "<="):
        return replace(step, below=edge, amount=step.amount if says_up else -abs(step.amount))
    return replace(step, above=edge)


def log_base(words: str) -> float | None:
    """The base of the logarithm that folded words speak of, if they say."""
    if base := _BASE.search(words):
        return _FOLDS.get(base[1] or base[2]) or float(base[1] or base[2])
    return e if any(log["natural"] for log in _LOG.finditer(words)) else None


def _spaced(name: str) -> str:
    """Folded, with `logCRP` as two words."""
    return fold(re.sub(r"^([Ll](?:og|n)\d*)(?=[A-Z])", r"\1 ", name))


def unlogged(name: str) -> str:
    """The folded `bilirubin` of `log bilirubin` or `ln(bilirubin)`, or "" if the name is not of a logarithm."""
    # In capitals, LN is more often a lymph node.
    logged = _LOGGED.fullmatch(_spaced(name)) if not re.search(r"\bLN\b(?!\()", name) else None
    return next(filter(None, logged.groups())).strip("() ") if logged else ""


def of_logarithm(comparison: Comparison, name: str) -> Comparison:
    """A comparison of the variable `name`, such as `log bilirubin`, as one of bilirubin itself."""
    base = log_base(_spaced(name))
    if comparison.kind == "log":
        return replace(comparison, base=comparison.base or base)
    if comparison.kind == "per" and comparison.above is None and comparison.below is None:
        return Comparison("log", amount=comparison.amount, base=base)
    if comparison.kind in ("sd", "iqr"):
        return replace(comparison, of_log=True)
    if comparison.kind == "per" or (comparison.kind == "levels" and parse_ranges(comparison.exposed)):
        return Comparison("text", f"{comparison} of {name}")  # its numbers are not the variable's own
    return comparison


def polarity(comparison: Comparison) -> tuple[tuple[str, ...], int]:
    """With no states to go by: the scale that a comparison is on, and whether it looks up (1) or down (-1) that scale.

    The scale () is more of the variable, or its presence. Two named levels make a scale of their own.
    """
    if comparison.way:
        return (), comparison.way
    exposed, reference = fold(comparison.exposed), fold(comparison.reference)
    if not reference:
        is_less = _ABSENT.fullmatch(exposed) or exposed.startswith("<") or _DOWN.search(exposed)
        return (), -1 if is_less else 1
    first, second = parse_ranges(exposed), parse_ranges(reference)
    if len(first) == len(second) == 1:
        return (), 1 if (first[0].low, first[0].high) > (second[0].low, second[0].high) else -1
    if absent := bool(_ABSENT.fullmatch(reference)) - bool(_ABSENT.fullmatch(exposed)):
        return (), absent
    return tuple(sorted((exposed, reference))), 1 if exposed < reference else -1
