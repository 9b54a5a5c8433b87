"""What the everyday names of levels mean."""

import re

from synthbn.model.text import fold

_AMOUNTS = (
    ("no", "none", "absent", "never"),
    ("very low", "lowest"),
    ("low", "lower", "mild", "small", "light", "young", "younger", "short", "early", "reduced"),
    ("normal", "medium", "moderate", "middle", "mid", "intermediate"),
    ("high", "higher", "severe", "large", "heavy", "old", "older", "long", "late", "advanced", "elevated", "raised"),
    ("very high", "highest"),
)
_NORMAL = 3
_PRESENT = {
    *("yes", "y", "true", "present", "presence", "positive", "pos", "ever", "any", "with", "of", "history"),
    *("exposed", "exposure", "use", "user", "users", "used", "treated"),
}
_ABSENT = {
    *("no", "n", "false", "absent", "absence", "negative", "neg", "never", "none", "without"),
    *("non", "not", "unexposed", "untreated"),
}
_TIMED = {"current", "currently", "active", "former", "ex", "past", "recent", "heavy", "daily", "regular"}
_GENERAL = {"status", "therapy", "treatment", "mellitus"}
_NON = re.compile(r"\bnon(?=[a-z]{3})")
_ENDING = re.compile(r"(?:ers?|ing|ics?|ive|ion|ity|es|e|s)$")
_HEADING = re.compile(r"^(?:stages?|grades?|class|aged?) (?=.)")
_IN_WORDS = [
    (re.compile(words), sign)
    for words, sign in {
        r"(?:over|above|(?:more|greater|older|higher|longer) than) (\d.*)": ">",
        r"(?:under|below|(?:less|fewer|younger|lower|shorter) than) (\d.*)": "<",
        r"at least (\d.*)": ">=",
        r"(?:at most|up to) (\d.*)": "<=",
        r"(\d.*) (?:or|and) (?:more|over|above|older|higher|greater)": ">=",
        r"(\d.*) (?:or|and) (?:less|fewer|under|below|younger|lower)": "<=",
    }.items()
]
_ROMAN = ("0", "i", "ii", "iii", "iv", "v", "vi")
_GRADE = re.compile(r"(?:stage|grade|class|type|level|[cpy]{0,2}[tngfqm])? ?(\d|iv|vi?|i{1,3}|[a-e])[a-c]?(?:[-/+].*)?")


def rank_of(level: str) -> int | None:
    """Where a level stands among others of its kind (`low`, `high`; `I`, `II`; `T1`, `T2`), if its name tells."""
    name = fold(level)
    if not (graded := _GRADE.fullmatch(name)):
        return amount_of(name)
    grade = graded[1]
    return int(grade) if grade.isdigit() else _ROMAN.index(grade) if grade in _ROMAN else "abcde".index(grade) + 1


def position_of(level: str) -> tuple[int, str] | None:
    """A key that sorts levels of one kind, with `IIIa` before `IIIb`."""
    rank = rank_of(level)
    return None if rank is None else (rank, fold(level))


def grade_of(level: str) -> float | None:
    """The number of a numbered stage: 2 for `IIb`, and 3.5 for `III-IV`."""
    ranks = [rank_of(part) if _GRADE.fullmatch(part) else None for part in re.split(r" ?[-/] ?", fold(level))]
    grades = [rank for rank in ranks if rank is not None]
    return sum(grades) / len(grades) if len(grades) == len(ranks) else None


def amount_of(level: str) -> int | None:
    """As `rank_of`, but only for words of amount, which mean the same of any number."""
    return next((rank for rank, words in enumerate(_AMOUNTS) if fold(level) in words), None)


def way_of(level: str) -> int:
    """1 for a word such as `elevated`, -1 for one such as `low`, else 0."""
    rank = amount_of(level)
    return 0 if rank is None else (rank > _NORMAL) - (rank < _NORMAL)


def presence(level: str, name: str = "") -> int:
    """1 if a level says only that the variable `name` is there, -1 if only that it is not, else 0.

    `ever`, `with diabetes` and `non-smoker` do so, but `current`, `former` and `daily use` say more.
    """
    own = re.findall(r"[^\W_]+", fold(name))
    words = re.findall(r"[^\W_]+", _NON.sub("non ", fold(level)))
    others = [word for word in words if not any(_is_form_of(word, part) for part in own)]
    if not words or not set(others) <= _PRESENT | _ABSENT or _ABSENT & set(own):
        return 0
    if _TIMED & set(own) and {"ever", "never"} & set(words):
        return 0
    denials = sum(word in _ABSENT for word in others)
    names_a_part = not others and len(words) < len(set(own) - _PRESENT - _GENERAL)  # "heavy", of "heavy drinking"
    return 0 if denials > 1 or names_a_part else -1 if denials else 1


def _is_form_of(word: str, other: str) -> bool:
    """`smoker` and `smoking`, `diabetic` and `diabetes`."""
    stem = _ENDING.sub("", word)
    return word == other or (len(stem) > 3 and stem == _ENDING.sub("", other))


def other_numeral(level: str) -> str:
    """`III` for `3`, and `3` for `III`."""
    name = fold(level)
    swaps = {roman: str(number) for number, roman in enumerate(_ROMAN)}
    return (swaps | {number: roman for roman, number in swaps.items()}).get(name, name)


def bare(level: str, name: str) -> str:
    """A level without the variable's name, and with signs for words: `age 65 or older` is `>=65`."""
    text = fold(level).removeprefix(f"{fold(name)} ")
    text = _HEADING.sub("", text)
    for words, sign in _IN_WORDS:
        if said := words.fullmatch(text):
            return sign + said[1]
    return text
