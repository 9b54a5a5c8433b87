"""A copy of a sheet with its problems marked on the cells."""

import io
import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from openpyxl import Workbook, load_workbook
from openpyxl.cell.cell import MergedCell
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.comments import Comment
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import quote_sheetname
from openpyxl.worksheet.hyperlink import Hyperlink

from synthbn.files import limits
from synthbn.files.new_workbook import EXCEL_ROWS
from synthbn.files.table.grid import Grid
from synthbn.files.table.reader import sheet_names
from synthbn.files.table.sheet import loading_once
from synthbn.files.table.text import read_text
from synthbn.files.table.workbook import read_workbook
from synthbn.model.answers import Option
from synthbn.model.problems import Log, Place, Problem, refusal

_LIST = "synthbn problems"
_SIGN = "synthbn:\n"
_COLOURS = {"error": "FFB3B3", "warning": "FFE699", "note": "DDEBF7"}
_SEAL = b"As written by synthbn"
"""The archive's comment. A spreadsheet program drops it on saving."""
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def check_copy_name(path: Path) -> None:
    if path.suffix.lower() != ".xlsx":
        message = "A marked copy's name ends in .xlsx."
        raise refusal("wrong-extension", message, Place(str(path)), "give such a name.", Option("mark"))


def is_untouched(path: Path) -> bool:
    try:
        with ZipFile(path) as archive:
            return archive.comment == _SEAL
    except (OSError, BadZipFile):
        return False


def marked_copy(source: Path, problems: Sequence[Problem]) -> bytes:
    with warnings.catch_warnings(action="ignore"):  # of extensions that the copy will lack, and long sheet names
        book = _copy(source)
    if _LIST in book:
        book.remove(book[_LIST])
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
    for cell, cell_problems in marks.items():
        _mark(cell, cell_problems)
    _lay_out(listing)
    file = io.BytesIO()
    book.save(file)
    with ZipFile(file, "a") as archive:
        archive.comment = _SEAL
    return file.getvalue()


def _copy(source: Path) -> Any:
    """Any file but an .xlsx workbook is copied as the text that it was read as, each cell at its own address."""
    place = Place(str(source))
    names = sheet_names(source)  # refuses what is missing, damaged or past the limits
    limits.check(source.stat().st_size, limits.WORKBOOK_BYTES, "bytes", place)
    data = source.read_bytes()
    if not names:
        return _from_grids([read_text(io.BytesIO(data), place)])
    with loading_once():
        grids = [read_workbook(data, place, Log(), name, ()) for name in names]
    if data.startswith(b"PK") and "xl/workbook.xml" in ZipFile(io.BytesIO(data)).namelist():
        return _with_values(data)
    return _from_grids(grids)


def _with_values(data: bytes) -> Any:
    """The workbook with each formula's last value in its place: openpyxl can save one or the other."""
    # As plain text, 120 with a raised footnote 1 would become 1201.
    book = load_workbook(io.BytesIO(data), data_only=True, keep_links=False, rich_text=True)
    # Read-only, as the cells of an ordinary sheet cannot be walked without filling every gap between them.
    for sheet in load_workbook(io.BytesIO(data), read_only=True, keep_links=False).worksheets:
        sheet.reset_dimensions()
        for typed in (cell for row in sheet.iter_rows() for cell in row if isinstance(cell, ReadOnlyCell)):
            kept = book[sheet.title][typed.coordinate]
            if isinstance(kept, MergedCell):
                continue
            if typed.data_type == "f" and kept.value is None and kept.data_type == "n":
                kept.value = typed.value  # never computed, and so still to be reported
            _unmark(kept)
    return book


def _from_grids(grids: Iterable[Grid]) -> Any:
    book = Workbook()
    book.remove(book.worksheets[0])
    for grid in grids:
        sheet = book.create_sheet(grid.sheet or "findings")
        if len(grid) > EXCEL_ROWS:
            message = "The sheet has too many rows for a workbook."
            raise refusal("past-limit", message, Place(option="mark"), "leave it out.")
        for row, cells in enumerate(zip(*grid.columns, strict=True), 1):
            _put(sheet, row, cells)
        for column in sheet.iter_cols(max_row=200):
            longest = max(len(cell.value or "") for cell in column)
            sheet.column_dimensions[column[0].column_letter].width = min(max(longest + 2, 9), 40)
    return book


def _storable(text: str) -> str:
    """Readers take _x0041_ for "A" (ECMA-376, ST_Xstring), and openpyxl does not escape it."""
    return re.sub(r"_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", _NOT_XML.sub(" ", text))


def _put(sheet: Any, row: int, texts: Iterable[str]) -> None:
    """Write text that stays text, now and when it is edited."""
    for column, text in enumerate(texts, 1):
        cell = sheet.cell(row, column)
        cell.number_format = "@"
        if text:
            cell.value = _storable(text)
            cell.data_type = "s"


def _unmark(cell: Any) -> None:
    """Clear the mark of an earlier run, and keep the user's own comment."""
    if cell.comment and _SIGN in cell.comment.text:
        own = cell.comment.text.partition(_SIGN)[0].strip()
        cell.comment = Comment(own, cell.comment.author) if own else None
        cell.fill = PatternFill()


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
    text = _storable(own + _SIGN + "\n".join(lines))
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
