"""A file's cells before their layout is known, and how the table is found among them."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from synthbn.files.headers import key, unit_splits
from synthbn.model.units import is_unit

Cells = NDArray[np.object_]
Indices = NDArray[np.intp]
Widths = NDArray[np.intc]

HEADER_WITHIN = 50
"""How many rows are searched for the header."""

_NOTE = re.compile(r"[*†‡§]|# |(foot)?notes?\b|(source|abbreviations?|key|legend) ?:", re.IGNORECASE)
_TOTAL = re.compile(r"(grand )?totals?:?", re.IGNORECASE)
_SUMMARY = re.compile(r"sum|mean|average", re.IGNORECASE)
"""These end a table of numbered patients, but could be the name of a scenario."""


@dataclass(frozen=True)
class SetAside:
    """What a sheet's author may have meant to leave out. Rows are numbered as in the file."""

    hidden_rows: frozenset[int] = frozenset()
    """Hidden by hand or by a filter."""
    struck_rows: frozenset[int] = frozenset()
    """Those whose every filled cell is struck through."""
    struck_cells: frozenset[tuple[int, str]] = frozenset()
    """The row and column letter of each cell that is struck through, wholly or in part."""


@dataclass(frozen=True, eq=False)
class Grid:
    """Some rows of a file, as text cells by column."""

    columns: list[Cells]
    numbers: Indices = field(default_factory=lambda: np.arange(0))
    """Each row's number in the file."""
    sheet: str = ""
    delimiter: str = ""
    widths: Widths | None = None
    """How many cells each line of a text file has."""
    uncomputed: Collection[tuple[int, int]] = field(default_factory=frozenset)
    """The row and column of each formula that was saved with no value."""
    set_aside: SetAside = field(default_factory=SetAside)

    def row(self, i: int) -> list[str]:
        return [column[i].strip() for column in self.columns]

    def __len__(self) -> int:
        return len(self.numbers)

    def take(self, rows: Indices | slice) -> "Grid":
        widths = None if self.widths is None else self.widths[rows]
        columns = [column[rows] for column in self.columns]
        return replace(self, columns=columns, numbers=self.numbers[rows], widths=widths)

    def without(self, rows: Indices) -> "Grid":
        return self.take(np.delete(np.arange(len(self)), rows)) if len(rows) else self

    def filled(self) -> "Grid":
        empty = np.arange(len(self))
        for column in self.columns:
            empty = _holding_only(None, column, empty)
        return self.without(empty)

    def rules(self) -> Indices:
        """The rows that are only a line drawn with `---` or `===`."""
        rows = np.arange(len(self))
        for column in self.columns:
            rows = _holding_only("-–—=_ ", column, rows)
        # A row of single dashes may be a patient whose every test was negative.
        return rows[np.array([any(len(cell) > 1 for cell in self.row(i)) for i in rows.tolist()], dtype=np.bool_)]


def _holding_only(signs: str | None, column: Cells, rows: Indices) -> Indices:
    """Those of the `rows` whose cell has nothing but these signs, or spaces for None."""
    rest = list(map(str.strip, column[rows].tolist(), repeat(signs)))
    return rows[:0] if all(rest) else rows[np.array(rest, dtype=object) == ""]


def joined(grids: Sequence[Grid]) -> Grid:
    """Pieces of one file, each under the last."""
    if len(grids) < 2:
        return grids[0] if grids else Grid([])
    columns = [np.concatenate(pieces) for pieces in zip(*(grid.columns for grid in grids), strict=True)]
    widths = [grid.widths for grid in grids if grid.widths is not None]
    numbers = np.concatenate([grid.numbers for grid in grids])
    return replace(grids[0], columns=columns, numbers=numbers, widths=np.concatenate(widths) if widths else None)


def letter(column: int) -> str:
    """A column's letter in a spreadsheet: 0 is A, 26 is AA."""
    return (letter(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def matches(row: Sequence[str], expect: Collection[str]) -> int:
    names = [name for cell in row for name, unit, bracketed in unit_splits(cell) if bracketed or is_unit(unit)]
    return len({key(cell) for cell in (*row, *names)} & {key(name) for name in expect})


def find_header(rows: Sequence[Sequence[str]], expect: Collection[str]) -> int:
    """The row with most expected names. Failing that, the first that is wider than a title."""
    filled = [sum(map(bool, row)) for row in rows]
    widest = max(filled)
    return max(range(len(rows)), key=lambda i: (matches(rows[i], expect), filled[i] * 2 > widest))


def count_footnotes(grid: Grid) -> int:
    """How many of the last rows under the header are remarks or totals. A lone patient number is still a patient.

    Only the first and the last HEADER_WITHIN rows matter.
    """
    first = next((j for j, column in enumerate(grid.columns) if any(column[:HEADER_WITHIN])), 0)
    count = 0
    for at in range(len(grid) - 1, max(0, len(grid) - HEADER_WITHIN), -1):
        text, *others = grid.row(at)[first:]
        is_alone = bool(others) and not any(others)
        is_set_off = grid.numbers[at] - grid.numbers[at - 1] > 1
        is_total = _TOTAL.fullmatch(text) or (_SUMMARY.fullmatch(text) and grid.columns[first][0].strip().isdigit())
        # An unquoted comma splits a note into several cells, but it seldom fills the row.
        if is_total or (_NOTE.match(text) and " " in text and (is_set_off or not all(others))):
            count = len(grid) - at
        elif not is_alone:
            break
        elif _is_remark(text, grid.columns[first][: min(at, HEADER_WITHIN)], is_set_off):
            count = len(grid) - at
    return count


def _is_remark(text: str, above: Cells, is_set_off: bool) -> bool:
    """Whether a cell that is alone in its row reads as prose beside the cells above it."""
    words, usual = len(text.split()), int(np.median([len(cell.split()) for cell in above]))
    is_sentence = text.endswith(".") or ":" in text or "=" in text
    is_rule = not any(map(str.isalnum, text))
    return is_rule or (words > 1 and is_sentence) or words > usual + (0 if is_set_off else 3)
