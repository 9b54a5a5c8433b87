"""The text of a manuscript. The report shows it, and the Word file sets it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Exhibit:
    """The figure with this name, or else the `nth` table of a section of the report."""

    section: str
    caption: str
    figure: str = ""
    nth: int = 0


@dataclass(frozen=True)
class Sentence:
    """It has no full stop, since the exhibits that it rests on are named first."""

    text: str
    exhibits: Sequence[Exhibit] = ()
    is_in_abstract: bool = False


@dataclass(frozen=True)
class Passage:
    """`to_add` says what only the authors can write."""

    heading: str
    sentences: Sequence[Sentence]
    to_add: str = ""


@dataclass(frozen=True)
class Draft:
    methods: Sequence[Passage]
    results: Sequence[Passage]
    references: Sequence[str]


def passage(heading: str, sentences: Iterable[str | Sentence], to_add: str = "") -> Passage:
    whole = [Sentence(each.removesuffix(".")) if isinstance(each, str) else each for each in sentences]
    return Passage(heading, whole, to_add)
