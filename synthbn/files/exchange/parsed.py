"""A network as another program's file states it, before it is checked."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from synthbn.model.arrays import Floats
from synthbn.model.problems import InputError, Place, refusal

MEND = "mend it in the program that made the file, and save it again."


@dataclass(frozen=True)
class Declared:
    """A node. `caption` is the name that the other program shows."""

    name: str
    states: tuple[str, ...]
    place: Place
    caption: str = ""
    properties: dict[str, str] = field(default_factory=dict)


@dataclass
class Stated:
    """A node's table, in any of the ways in which a file can give one."""

    child: str
    parents: tuple[str, ...]
    place: Place
    numbers: Floats | None = None
    """The whole table. The last parent changes fastest, and the child's state faster still unless `child_first`."""
    child_first: bool = False
    rows: list[tuple[tuple[str, ...], Floats]] = field(default_factory=list)
    """Each row, after its parents' states."""
    default: Floats | None = None
    results: Sequence[str] | None = None
    """A deterministic node's state in each row."""


@dataclass
class Parsed:
    title: str = ""
    nodes: list[Declared] = field(default_factory=list)
    tables: list[Stated] = field(default_factory=list)
    takes_weights: bool = False
    """Whether the format's own program scales any row to 1, as Hugin does."""


def _number(word: str, place: Place) -> float:
    try:
        value = float(word)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        message = f'"{word[:40]}" stands where a probability should.'
        raise refusal("damaged", message, place, "write a number such as 0.25.")
    return value


def numbers(words: Iterable[str], place: Place) -> Floats:
    return np.array([_number(word, place) for word in words], dtype=np.float64)


def unsupported(kind: str, name: str, place: Place) -> InputError:
    message = f'"{name}" is of the type "{kind}", and only discrete chance nodes with tables can be read.'
    fix = "in the program that made the file, remove the node or convert it to a chance node with a full table."
    return refusal("unsupported", message, place, fix)
