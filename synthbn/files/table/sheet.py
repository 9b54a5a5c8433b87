"""What all formats of workbook share: a sheet, its extent, and a value as the text that its cell shows."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time

import numpy as np

from synthbn.files import limits
from synthbn.files.table.grid import Grid, letter
from synthbn.model.problems import Place, refusal

Merge = tuple[int, int, int]
"""A merged area's first row, the row after its last, and its first column, from 0."""

_LITERAL = re.compile(r'"[^"]*"|[\\_*].')
_FOOTNOTE_OR_POWER = re.compile(r"[-−–0-9, ]+")
_RAISE = str.maketrans("0123456789-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁻")


@dataclass(frozen=True)
class Sheet:
    name: str
    is_visible: bool
    read: Callable[[], Grid]


def check_extent(rows: int, columns: int, sheet: str, place: Place) -> None:
    """One stray cell far from the table makes a small file span a vast area."""
    if columns > limits.COLUMNS or rows > limits.SHEET_ROWS or rows * columns > limits.SHEET_CELLS:
        message = (
            f"The sheet has values as far as row {rows:,} and column {letter(columns - 1)}, and the limit is "
            f"{limits.SHEET_ROWS:,} rows, {limits.COLUMNS:,} columns and {limits.SHEET_CELLS:,} cells."
        )
        fix = "delete any stray cell far from the table, or save the table as CSV."
        raise refusal("past-limit", message, replace(place, sheet=sheet), fix)


def changes_meaning(number_format: str) -> bool:
    """Whether a number under this format is more than its value: a percentage, or a code with leading zeros."""
    return "%" in number_format or number_format.startswith("00")


def raised(text: str) -> str:
    """Superscript text. As plain digits, a footnote mark would turn 120 patients into 1201."""
    return text.translate(_RAISE) if _FOOTNOTE_OR_POWER.fullmatch(text) else text


def cell_text(value: object, number_format: str = "") -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        if "%" in number_format:
            if "%" in _LITERAL.sub("", number_format):
                return f"{value * 100:.15g}%"
            # A quoted sign is shown, and scales nothing. After _ or * it is only padding.
            if "%" in re.sub(r"[_*].", "", number_format):
                return f"{value:.15g}%"
        if value % 1 == 0 and abs(value) < 1e18:
            return str(int(value)).zfill(len(number_format) if set(number_format) == {"0"} else 0)
        # Excel keeps 15 digits; any more are the dust of its arithmetic, and could tip a value over a band's edge.
        return f"{value:.15g}"
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return str(value)


def sheet_grid(
    name: str, rows: Sequence[Sequence[str]], merges: Iterable[Merge], formulas: dict[tuple[int, int], str]
) -> Grid:
    """`formulas` are those that were saved with no value, by row and column."""
    height = max([len(rows), *(i + 1 for i, _ in formulas)])
    width = max([0, *map(len, rows), *(j + 1 for _, j in formulas)])
    grid = np.full((height, width), "", dtype=object)
    for i, row in enumerate(rows):
        if row:
            grid[i, : len(row)] = row
    for spot, formula in formulas.items():
        grid[spot] = formula
    for top, bottom, left in merges:
        if top < height and left < width:
            # Down only: a title merged across the table is still one cell.
            grid[top:bottom, left] = grid[top, left]
    return Grid(list(grid.T), sheet=name, uncomputed=frozenset(formulas))
