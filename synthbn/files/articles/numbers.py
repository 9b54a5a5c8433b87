"""The numbers in a printed table's cells. Unlike a sheet's, they are read even if they cannot be right."""

import re
from dataclasses import dataclass
from functools import lru_cache

from synthbn.files.cells import is_missing, is_not_significant, is_reference
from synthbn.model.text import fold

_NUMBER = r"(?:[<>] ?)?(?:\d*\.)*\d+(?:e[-+]?\d+)?"
_ENDS = rf"(-?{_NUMBER}) ?(?:-+|to|[,;:~∼/e\ufffd]|\s) ?(-?{_NUMBER}|∞|inf\w*)"
_NAMES = re.compile(r"\b(?:a?(?:or|hr|rr)|(?:odds|hazard|risk) ratio|(?:95 ?% ?)?ci)\b ?[:=,]? ?")
_WHOLE = re.compile(
    rf"(-?{_NUMBER})[a-f]?(?: ?[,;]? ?[(\[{{] ?|[,;]? ){_ENDS} ?[)\]}}]?[a-h]{{0,2}}"
    rf"(?:[ ,;(]+(?:p ?=? ?)?({_NUMBER}|ns)\)?)?"
)
_P_FIRST = re.compile(rf"(?:p ?=? ?)?({_NUMBER}) (.+[(\[].+)")
_INTERVAL = re.compile(rf"[(\[]? ?{_ENDS} ?[)\]]?[a-f]?")
_LONE = re.compile(rf"[(\[]?(-?{_NUMBER})[,;)\]]?[a-f]?")
_NULL = re.compile(r"1(?:\.0+)?(?: ?[(\[][- ,]*[)\]])?")
_REFERENCE = re.compile(r"(?:1(?:\.0+)? ?)?\(?(?:ref|referen[ct]e?)\b.{0,12}|ref\w* \(1(?:\.0+)?\)")
_LONGEST = 80


@dataclass(frozen=True)
class Numbers:
    """As printed, but with a decimal point."""

    estimate: str = ""
    lower: str = ""
    upper: str = ""
    p: str = ""


def tidied(text: str) -> str:
    text = re.sub(r"(?<=\d)(?: \.|\. )(?=\d)", ".", fold(text))
    if "." not in text:
        return re.sub(r"(\d+),(\d+)", r"\1.\2", text)
    text = re.sub(r"^(\d+),(\d\d?)(?= ?[(\[])", r"\1.\2", text)  # a stray comma, as in `1,58 (1.29-1.94)`
    return re.sub(r"(?<![\d.])(\d{1,3}),(\d{3}\.\d)", r"\1\2", text)


@lru_cache(maxsize=8192)
def numbers_in(text: str) -> Numbers | None:
    """An estimate, an interval or both, if the cell holds nothing else."""
    if len(text) > _LONGEST:
        return None
    text = _NAMES.sub("", tidied(re.sub(r"^\([a-z]\) ?", "", text)))
    if lone := _LONE.fullmatch(text):
        return Numbers(lone[1])
    if interval := _INTERVAL.fullmatch(text):
        return Numbers("", interval[1], interval[2])
    if whole := _WHOLE.fullmatch(text):
        return Numbers(*whole.groups(""))
    if (parts := _P_FIRST.fullmatch(text)) and (whole := _WHOLE.fullmatch(parts[2])):
        return Numbers(whole[1], whole[2], whole[3], parts[1])
    return None


def p_in(text: str) -> str:
    """A p value as printed, or "" if the cell holds none."""
    p = re.sub(r"^p ?=? ?| |[a-f]$", "", tidied(text))
    if is_not_significant(p):
        return "NS"
    return p if re.fullmatch(r"(?:[<>]=?)?(?:0?\.\d+|1(?:\.0+)?|\d(?:\.\d+)?e-\d{1,2})", p) else ""


def value_of(number: str) -> float | None:
    return float(number) if re.fullmatch(r"-?\d*\.?\d+(e[-+]?\d{1,2})?", number) else None


def says_reference(text: str) -> bool:
    return is_reference(text) or bool(_REFERENCE.fullmatch(tidied(text)))


def is_one(text: str) -> bool:
    return bool(_NULL.fullmatch(tidied(text)))


def is_value(text: str) -> bool:
    """Whether a cell is of a table's body by its look: numbers, or what stands in for them."""
    if says_reference(text) or is_not_significant(text) or (text and is_missing(text) and not text.isalpha()):
        return True
    if re.match(r"[pP] ?[<=>]", text):
        return bool(p_in(text))
    is_numeric = re.fullmatch(r"[\W\d]*\d[\W\d]*", re.sub(r"(?<=\d) ?(?:to|vs\.?|e)(?= ?-?\d)", " ", fold(text)))
    return bool(is_numeric or numbers_in(text)) and not re.fullmatch(r"\(?9[059](\.0)? ?%\)?|(2|97)\.50? ?%", text)
