"""The formatting of an .xlsx sheet, by openpyxl."""

import io
import warnings
from collections.abc import Iterator
from typing import Any
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.cell.rich_text import CellRichText, TextBlock

from synthbn.files.limits import SHEET_ROWS
from synthbn.files.table.grid import HEADER_WITHIN
from synthbn.files.table.sheet import LOADED, Formatting, Values, cell_text, raised

_STRICT = b"http://purl.oclc.org/ooxml/"
_NAMESPACES = {
    _STRICT + b"spreadsheetml/main": b"http://schemas.openxmlformats.org/spreadsheetml/2006/main",
    _STRICT + b"officeDocument/relationships": b"http://schemas.openxmlformats.org/officeDocument/2006/relationships",
}


def xlsx_formatting(data: bytes, name: str, values: Values) -> Formatting:
    books = LOADED.get({})
    if data not in books:
        # openpyxl warns of styles and extensions that it would lose on saving, which is never done.
        with warnings.catch_warnings(action="ignore"):
            books[data] = load_workbook(_transitional(data), keep_links=False, rich_text=True)
    sheet = books[data][name]
    formatting = Formatting(
        merged_rows={(area.min_row - 1, area.min_col - 1): area.size["rows"] for area in sheet.merged_cells.ranges},
        hidden_rows={number - 1 for number, row in sheet.row_dimensions.items() if row.hidden},
    )
    for cell, value in _cells(sheet, values):
        spot = cell.row - 1, cell.column - 1
        if value is None and cell.data_type == "f":
            # An array formula is an object.
            formatting.uncomputed[spot] = (
                cell.value if isinstance(cell.value, str) else getattr(cell.value, "text", "=")
            )
        elif isinstance(cell.value, CellRichText) and any(map(_is_raised, cell.value)):
            formatting.texts[spot] = "".join(raised(str(run)) if _is_raised(run) else str(run) for run in cell.value)
        elif isinstance(value, int | float) and cell.has_style:
            formatting.texts[spot] = cell_text(value, cell.number_format)
        if _is_struck(cell):
            formatting.struck.add(spot)
    return formatting


def _transitional(data: bytes) -> io.BytesIO:
    """openpyxl sees no sheets in a Strict Open XML workbook, whose cells differ only in their namespaces."""
    source = ZipFile(io.BytesIO(data))
    if "_rels/.rels" not in source.namelist() or _STRICT not in source.read("_rels/.rels"):
        return io.BytesIO(data)
    renamed = io.BytesIO()
    with ZipFile(renamed, "w") as target:
        for member in source.namelist():
            part = source.read(member).replace(b' conformance="strict"', b"")
            for strict, usual in _NAMESPACES.items():
                part = part.replace(strict, usual)
            target.writestr(member, part)
    return renamed


def _cells(sheet: Any, values: Values) -> Iterator[tuple[Any, object]]:
    """Each filled cell with its saved value. Rows of formulas with no value may run on under the last value.

    openpyxl makes any cell that is asked for, so the gap before a stray cell is passed over.
    """
    columns = [j for j, column in enumerate(zip(*values, strict=True)) if column.count(None) < len(column)]
    no_values = [None] * len(values[0])
    i = last_filled = 0
    while i < max(len(values), min(last_filled + HEADER_WITHIN, SHEET_ROWS)):
        row = values[i] if i < len(values) else no_values
        if i < last_filled + HEADER_WITHIN or row != no_values:
            for j in columns:
                cell = sheet.cell(i + 1, j + 1)
                if cell.value is not None:
                    last_filled = i
                    yield cell, row[j]
        i += 1


def _is_raised(run: str | TextBlock) -> bool:
    return isinstance(run, TextBlock) and run.font.vertAlign == "superscript"


def _is_struck(cell: Any) -> bool:
    runs = cell.value if isinstance(cell.value, CellRichText) else []
    return (cell.has_style and cell.font.strike) or any(run.font.strike for run in runs if isinstance(run, TextBlock))
