"""What all formats of workbook share: a sheet's extent and formatting, and a value as the text that its cell shows."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from datetime import datetime, time
from typing import Any

import numpy as np
from python_calamine import CellError

from synthbn.files import limits
from synthbn.files.table.grid import Cells, Grid, SetAside, letter
from synthbn.model.problems import Place, refusal

Values = Sequence[Sequence[object]]
"""A sheet's rows from A1, all of one length. None is an empty cell, which "" is not."""
Spot = tuple[int, int]
"""A row and a column, from 0."""

LOADED: ContextVar[dict[bytes, Any]] = ContextVar("loaded")
"""Within `loading_once`, openpyxl's workbook for each file's bytes."""


@contextmanager
def loading_once() -> Iterator[None]:
    """For reading several sheets of a workbook: openpyxl loads them all, whichever one is wanted."""
    token = LOADED.set({})
    try:
        yield
    finally:
        LOADED.reset(token)


STRAY_CELL = "delete any stray cell far from the table (Ctrl+End goes there), or save the table as CSV."

_LITERAL = re.compile(r'"[^"]*"|[\\_*].')
_FOOTNOTE_OR_POWER = re.compile(r"[-−–0-9, ]+")
_RAISE = str.maketrans("0123456789-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁻")


@dataclass
class Formatting:
    """What a sheet shows besides its values."""

    texts: dict[Spot, str] = field(default_factory=dict)
    """The cells that say more than their value, as 35% does."""
    uncomputed: dict[Spot, str] = field(default_factory=dict)
    """The formulas that were saved with no value."""
    merged_rows: dict[Spot, int] = field(default_factory=dict)
    """By its first cell, how many rows a merged area spans."""
    hidden_rows: set[int] = field(default_factory=set)
    struck: set[Spot] = field(default_factory=set)


def check_extent(rows: int, columns: int, sheet: str, place: Place) -> None:
    """One stray cell far from the table makes a small file span a vast area."""
    if columns > limits.COLUMNS or rows > limits.SHEET_ROWS or rows * columns > limits.SHEET_CELLS:
        message = (
            f"The sheet has values as far as row {rows:,} and column {letter(columns - 1)}, and the limit is "
            f"{limits.SHEET_ROWS:,} rows, {limits.COLUMNS:,} columns and {limits.SHEET_CELLS:,} cells."
        )
        raise refusal("past-limit", message, replace(place, sheet=sheet), STRAY_CELL)


def raised(text: str) -> str:
    """Superscript text. As plain digits, a footnote mark would turn 120 patients into 1201."""
    return text.translate(_RAISE) if _FOOTNOTE_OR_POWER.fullmatch(text) else text


def cell_text(value: object, number_format: str = "") -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        return value
    if isinstance(value, CellError):
        return value.value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number_text(value, number_format)
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return str(value)


def _number_text(number: float, number_format: str) -> str:
    if "%" in number_format:
        if "%" in _LITERAL.sub("", number_format):
            return f"{number * 100:.15g}%"
        # A quoted sign is shown, and scales nothing. After _ or * it is only padding.
        if "%" in re.sub(r"[_*].", "", number_format):
            return f"{number:.15g}%"
    if number % 1 == 0 and abs(number) < 1e18:
        digits = len(number_format) if set(number_format) == {"0"} else 0
        return str(int(number)).zfill(digits)
    # Excel keeps 15 digits; any more are the dust of its arithmetic, and could tip a value over a band's edge.
    return f"{number:.15g}"


def sheet_grid(name: str, values: Values, formatting: Formatting) -> Grid:
    shown = formatting.texts | formatting.uncomputed
    height = max([len(values), *(i + 1 for i, _ in shown)])
    cells = np.full((height, len(values[0])), "", dtype=object)
    for i, row in enumerate(values):
        cells[i] = list(map(cell_text, row))
    for spot, text in shown.items():
        cells[spot] = text
    set_aside = _set_aside(cells, formatting)
    for (top, left), rows in formatting.merged_rows.items():
        if top < height and left < cells.shape[1]:
            # Down only: a title merged across the table is still one cell.
            cells[top : top + rows, left] = cells[top, left]
    numbers = np.arange(1, height + 1)
    return Grid(list(cells.T), numbers, sheet=name, uncomputed=frozenset(formatting.uncomputed), set_aside=set_aside)


def _set_aside(cells: Cells, formatting: Formatting) -> SetAside:
    hidden = [i for i in formatting.hidden_rows if i < len(cells) and any(cells[i])]
    struck = {spot for spot in formatting.struck if cells[spot]}
    struck_in_row = Counter(i for i, _ in struck)
    wholly_struck = [i for i, count in struck_in_row.items() if count == np.count_nonzero(cells[i])]
    return SetAside(
        hidden_rows=frozenset(i + 1 for i in hidden),
        struck_rows=frozenset(i + 1 for i in wholly_struck),
        struck_cells=frozenset((i + 1, letter(j)) for i, j in struck),
    )
