"""A copy of a sheet with its problems marked on the cells."""

import io
import warnings
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from openpyxl import Workbook, load_workbook
from openpyxl.cell.cell import MergedCell
from openpyxl.comments import Comment
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import quote_sheetname
from openpyxl.worksheet.hyperlink import Hyperlink

from synthbn.files import limits
from synthbn.files.table.grid import Grid
from synthbn.files.table.reader import sheet_names
from synthbn.files.table.text import read_text
from synthbn.files.table.workbook import read_workbook
from synthbn.files.workbook_bytes import is_untouched, storable, workbook_bytes
from synthbn.model.problems import Log, Place, Problem, refusal

_LIST = "synthbn problems"
_SIGN = "synthbn:\n"
_COLOURS = {"error": "FFB3B3", "warning": "FFE699", "note": "DDEBF7"}
_EXCEL_ROWS = 1_048_576


def check_copy_name(path: Path) -> None:
    if path.suffix.lower() != ".xlsx":
        message = "A marked copy's name ends in .xlsx."
        raise refusal("wrong-extension", message, Place(str(path)), "give such a name with --mark.")
    if path.exists() and not is_untouched(path):
        message = "This file exists, and may hold work that is nowhere else."
        fix = "choose another name with --mark, or delete it first."
        raise refusal("would-replace", message, Place(str(path)), fix)


def marked_copy(source: Path, problems: Sequence[Problem]) -> bytes:
    with warnings.catch_warnings(action="ignore"):  # of extensions that the copy will lack, and long sheet names
        book = _copy(source)
    _unmark(book)
    listing = book.create_sheet(_LIST)
    _put(listing, 1, ("level", "sheet", "cell", "problem", "fix"))
    marks: dict[Any, list[Problem]] = defaultdict(list)
    worst_first = sorted(problems, key=lambda problem: (list(_COLOURS).index(problem.level), problem.place.row or 0))
    for row, problem in enumerate(worst_first, 2):
        cell = _cell_at(book, problem.place)
        where = (cell.parent.title, cell.coordinate) if cell else (problem.place.sheet, "")
        _put(listing, row, (problem.level, *where, problem.message, problem.fix))
        listing.cell(row, 1).fill = PatternFill("solid", _COLOURS[problem.level])
        if cell:
            marks[cell].append(problem)
            link = listing.cell(row, 3)
            link.hyperlink = Hyperlink(link.coordinate, location=f"{quote_sheetname(where[0])}!{where[1]}")
            link.font = Font(name="Calibri", underline="single", color="0563C1")
    for cell, found in marks.items():
        _mark(cell, found)
    _lay_out(listing)
    return workbook_bytes(book)


def _copy(source: Path) -> Any:
    """Any file but an .xlsx workbook is copied as the text that it was read as, each cell at its own address."""
    place = Place(str(source))
    names = sheet_names(source)  # refuses what is missing, damaged or past the limits
    limits.check(source.stat().st_size, limits.WORKBOOK_BYTES, "bytes", place)
    data = source.read_bytes()
    if not names:
        return _from_grids([read_text(io.BytesIO(data), place)])
    grids = [read_workbook(data, place, Log(), name, ()) for name in names]
    if data.startswith(b"PK") and "xl/workbook.xml" in ZipFile(io.BytesIO(data)).namelist():
        return _with_values(data)
    return _from_grids(grids)


def _with_values(data: bytes) -> Any:
    """The workbook with each formula's last value in its place: openpyxl can save one or the other."""
    # As plain text, 120 with a raised footnote 1 would become 1201.
    book, typed = (
        load_workbook(io.BytesIO(data), data_only=values, keep_links=False, rich_text=True) for values in (True, False)
    )
    for sheet in typed.worksheets:
        for spot, cell in sheet._cells.items():  # iter_rows would fill every gap
            kept = book[sheet.title].cell(*spot)
            if cell.data_type == "f" and kept.value is None and kept.data_type == "n":
                kept.value = cell.value  # never computed, and so still to be reported
    return book


def _from_grids(grids: Iterable[Grid]) -> Any:
    book = Workbook()
    book.remove(book.worksheets[0])
    for grid in grids:
        sheet = book.create_sheet(grid.sheet or "findings")
        if grid.columns and len(grid.columns[0]) > _EXCEL_ROWS:
            raise refusal("past-limit", "The sheet has too many rows for a workbook.", fix="leave out --mark.")
        for row, cells in enumerate(zip(*grid.columns, strict=True), 1):
            _put(sheet, row, cells)
        for column in sheet.iter_cols(max_row=200):
            longest = max(len(cell.value or "") for cell in column)
            sheet.column_dimensions[column[0].column_letter].width = min(max(longest + 2, 9), 40)
    return book


def _put(sheet: Any, row: int, texts: Iterable[str]) -> None:
    """Write text that stays text, now and when it is edited."""
    for column, text in enumerate(texts, 1):
        cell = sheet.cell(row, column)
        cell.number_format = "@"
        if text:
            cell.value = storable(text)
            cell.data_type = "s"


def _unmark(book: Any) -> None:
    """Clear the marks of an earlier run, and keep the user's own comments."""
    if _LIST not in book:
        return
    book.remove(book[_LIST])
    book.active = min(book._active_sheet_index, len(book.sheetnames) - 1)
    for sheet in book.worksheets:
        for cell in sheet._cells.values():
            if cell.comment and _SIGN in cell.comment.text:
                own = cell.comment.text.partition(_SIGN)[0].strip()
                cell.comment, cell.fill = Comment(own, cell.comment.author) if own else None, PatternFill()


def _cell_at(book: Any, place: Place) -> Any:
    """The cell that shows a problem: for a whole row, its first. A column or a file has none."""
    if not place.row or (place.sheet and place.sheet not in book):
        return None
    sheet = book[place.sheet] if place.sheet else book.worksheets[0]
    cell = sheet[f"{place.column or 'A'}{place.row}"]
    if isinstance(cell, MergedCell):
        return next(span.start_cell for span in sheet.merged_cells.ranges if cell.coordinate in span)
    return cell


def _mark(cell: Any, problems: Sequence[Problem]) -> None:
    lines = [f"{p.level.capitalize()}: {p.message}" + (f" Fix: {p.fix}" if p.fix else "") for p in problems[:10]]
    own = f"{cell.comment.text}\n\n" if cell.comment else ""
    text = storable(own + _SIGN + "\n".join(lines))
    cell.comment = Comment(text, cell.comment.author if cell.comment else "synthbn", height=160, width=380)
    cell.fill = PatternFill("solid", _COLOURS[problems[0].level])


def _lay_out(listing: Any) -> None:
    if listing.max_row == 1:
        _put(listing, 2, ("", "", "", "No problem was found."))
    listing.freeze_panes, listing.sheet_properties.pageSetUpPr.fitToPage = "A2", True
    listing.page_setup.orientation, listing.page_setup.fitToHeight = "landscape", 0
    for header, width in zip(listing[1], (9, 16, 8, 70, 50), strict=True):
        header.font = Font(name="Calibri", bold=True)
        listing.column_dimensions[header.column_letter].width = width
    for row in listing.iter_rows():
        for cell in row:
            cell.alignment = Alignment(vertical="top", wrap_text=True)
