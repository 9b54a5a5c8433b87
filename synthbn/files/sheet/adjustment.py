"""Columns of codes, such as U and M, that say whether a row's result is adjusted."""

import re
from collections.abc import Iterable

from synthbn.files.cells import ANALYSES, YES_NO, is_missing
from synthbn.model.text import fold

_LETTERS = {"m": True, "u": False, "ma": True, "ua": False}
_INITIALS = {"a": True, "c": False}
"""Adjusted and crude, unless other letters show them to be labels."""
_OF_ADJUSTMENT = {"adjustment", "adjustments", "adjust", "adjusted", "adj"}
_OF_ANALYSIS = {"analysis", "analyses", "model", "regression", "method"}
_FILLERS = {"type", "of", "or", "vs", "is", "status", "code", "flag", "statistical", "estimate", "y", "n", "yes", "no"}
_HEADER_WORDS = {*ANALYSES, *_LETTERS, *_OF_ADJUSTMENT, *_OF_ANALYSIS, *_FILLERS}
_LIST = re.compile(r"[,;+]| and ")
_NOT_SAID = ("unclear", "full", "fully", "partial", "partly", "partially", "minimal")


def adjustment_codes(header: str, cells: Iterable[str]) -> dict[str, bool | None]:
    """Whether each cell of a column says adjusted, with None for a code that cannot be told. Other cells are absent."""
    words = set(re.findall(r"[a-z]+", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header))))
    named = {(ANALYSES | _LETTERS)[word] for word in words & {*ANALYSES, *_LETTERS}}
    codes = {text: _code(text) for text in set(cells) if not is_missing(text)}
    used = set(codes.values())
    if not words <= _HEADER_WORDS or words <= {*_FILLERS, "m", "u"} - ({"m", "u"} if len(named) == 2 else set()):
        # Under any other header, only both codes together are telling: M may be male, and UV an exposure.
        telling = ANALYSES | (_LETTERS if words & {*_OF_ADJUSTMENT, *_OF_ANALYSIS, "source", "cox", "type"} else {})
        is_coded = used <= telling.keys() and len({telling[code] for code in used}) == 2
        return {text: telling[code] for text, code in codes.items()} if is_coded else {}
    is_of_adjustment = bool(named or words & _OF_ADJUSTMENT)
    known: dict[str, bool] = ANALYSES | _LETTERS
    if is_of_adjustment:
        known |= dict.fromkeys(_NOT_SAID, True) | {"none": False}
    if is_of_adjustment and len(named) < 2 and not used & set("23456789"):
        known |= {code: says_yes != (named == {False}) for code, says_yes in YES_NO.items()}
    if used & YES_NO.keys():
        del known["u"]  # beside Y and N it may mean unclear
    if used <= {*known, *_INITIALS} and (is_of_adjustment or used >= _INITIALS.keys()) and words != {"model"}:
        known |= _INITIALS
    has_lists = any(_LIST.search(code) for code in used)
    # Models and methods are numbered for many reasons.
    must_be_known = is_of_adjustment or bool(words & {"analysis", "analyses"} and ("type" in words or "0" in used))
    must_be_known |= bool(used & known.keys()) and words != {"model"}
    longest_code = 12 if is_of_adjustment and not has_lists and used & known.keys() else 2
    return {
        text: known.get(code)
        for text, code in codes.items()
        if code in known or (must_be_known and len(code) <= longest_code and " " not in code)
    }


def _code(text: str) -> str:
    return re.sub(r"(?: analys[ie]s| model| cox| regression)*[.*]*$", "", fold(text[:200]))
