"""What the everyday names of levels mean."""

import re

from synthbn.model.text import fold

_AMOUNTS = (
    ("no", "none", "absent", "never"),
    ("very low", "lowest"),
    ("low", "lower", "mild", "small", "light", "young", "younger", "short", "early"),
    ("normal", "medium", "moderate", "middle", "mid", "intermediate"),
    ("high", "higher", "severe", "large", "heavy", "old", "older", "long", "late", "advanced", "elevated", "raised"),
    ("very high", "highest"),
)
_ROMAN = ("0", "i", "ii", "iii", "iv", "v", "vi")
_GRADE = re.compile(r"(?:stage|grade|class|type|level|[cpy]{0,2}[tngfqm])? ?(\d|iv|vi?|i{1,3}|[a-e])[a-c]?(?:[-/+].*)?")


def rank_of(level: str) -> int | None:
    """Where a level stands among others of its kind (`low`, `high`; `I`, `II`; `T1`, `T2`), if its name tells."""
    name = fold(level)
    for rank, words in enumerate(_AMOUNTS):
        if name in words:
            return rank
    if not (graded := _GRADE.fullmatch(name)):
        return None
    grade = graded[1]
    return int(grade) if grade.isdigit() else _ROMAN.index(grade) if grade in _ROMAN else "abcde".index(grade) + 1
