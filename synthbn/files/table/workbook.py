"""A workbook of any format, and which of its sheets to read. Calamine gives the values, but no formatting."""

import io
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from synthbn.files import limits
from synthbn.files.headers import key
from synthbn.files.source import unless_damaged
from synthbn.files.table.grid import HEADER_WITHIN, Grid, matches
from synthbn.files.table.sheet import STRAY_CELL, Formatting, Values, cell_text, check_extent, sheet_grid
from synthbn.model.answers import Option
from synthbn.model.problems import InputError, Log, Place, quoted, refusal, suggest

CHOOSE_SHEET = "name one, or hide the others. If their rows belong together, put them on one sheet."


def read_workbook(data: bytes, place: Place, log: Log, sheet: str | None, expect: Collection[str]) -> Grid:
    with _opened(data, place) as book:
        chosen = _best(book, expect, place, log) if sheet is None else _named(book, sheet, place)
        values = chosen.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
        if not values:
            return Grid([], sheet=chosen.name)
        formatting = _formatting(data, chosen.name, values)
    return sheet_grid(chosen.name, values, formatting)


def visible_sheets(data: bytes, place: Place) -> list[str]:
    with _opened(data, place) as book:
        return _visible(book)


def _visible(book: CalamineWorkbook) -> list[str]:
    worksheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    return [sheet.name for sheet in worksheets if sheet.visible == SheetVisibleEnum.Visible]


@contextmanager
def _opened(data: bytes, place: Place) -> Iterator[CalamineWorkbook]:
    fix = "open it in your spreadsheet program and save it again as .xlsx, with no password."
    with unless_damaged("The file is damaged, has a password, or is not a workbook.", place, fix):
        if data.startswith(b"PK"):
            _check_unpacked(ZipFile(io.BytesIO(data)), place)
        yield _load(data, place)


def _is_ods(data: bytes) -> bool:
    return data.startswith(b"PK") and "content.xml" in ZipFile(io.BytesIO(data)).namelist()


def _load(data: bytes, place: Place) -> CalamineWorkbook:
    try:
        return CalamineWorkbook.from_filelike(io.BytesIO(data))
    except CalamineError:
        if not _is_ods(data):
            raise
        # Calamine reads every sheet of an .ods file at once, and does not say why it gave up.
        message = f"The file is damaged, has a password, or has a sheet past the limit of {limits.SHEET_CELLS:,} cells."
        raise refusal("damaged", message, place, f"remove any password, and {STRAY_CELL}") from None


def _sheet(book: CalamineWorkbook, name: str, place: Place) -> CalamineSheet:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    except CalamineError as error:
        # Calamine's own limit is above ours, and its error has no type of its own.
        if "limit exceeded" not in str(error):
            raise
        message = f"The sheet's values span too large an area, and the limit is {limits.SHEET_CELLS:,} cells."
        raise refusal("past-limit", message, replace(place, sheet=name), STRAY_CELL) from None
    last_row, last_column = sheet.end or (0, 0)
    check_extent(last_row + 1, last_column + 1, name, place)
    return sheet


def _formatting(data: bytes, name: str, values: Values) -> Formatting:
    # Each format loads its own library, which the others have no use for.
    if not data.startswith(b"PK"):
        from synthbn.files.table.xls import xls_formatting

        return xls_formatting(data, name)
    if _is_ods(data):
        from synthbn.files.table.ods import ods_formatting

        return ods_formatting(data, name, values)
    from synthbn.files.table.xlsx import xlsx_formatting

    return xlsx_formatting(data, name, values)


def _check_unpacked(archive: ZipFile, place: Place) -> None:
    members = archive.infolist()
    limits.check(sum(member.file_size for member in members), limits.UNPACKED_BYTES, "bytes when unpacked", place)
    for member in members:
        # Asking for one byte more shows whether the header tells the truth.
        longer = copy(member)
        longer.file_size += 1
        with archive.open(longer) as part:
            if sum(map(len, iter(lambda: part.read(1 << 20), b""))) != member.file_size:
                raise BadZipFile(member.filename)


def _named(book: CalamineWorkbook, wanted: str, place: Place) -> CalamineSheet:
    alike = [name for name in book.sheet_names if key(name) == key(wanted)]
    if not alike:
        raise refusal("no-such-sheet", f'There is no sheet "{wanted}".', place, suggest(wanted, book.sheet_names))
    return _sheet(book, wanted if wanted in alike else alike[0], place)


def _header_score(sheet: CalamineSheet, expect: Collection[str]) -> int:
    """The most expected names in any of the first rows, or -1 if those are empty."""
    rows = sheet.to_python(skip_empty_area=False, nrows=HEADER_WITHIN)
    texts = [[cell_text(value).strip() for value in row] for row in rows]
    return max((matches(row, expect) for row in texts if any(row)), default=-1)


def _best(book: CalamineWorkbook, expect: Collection[str], place: Place, log: Log) -> CalamineSheet:
    """The sheet whose header has most expected names."""
    best, scores = None, {}
    oversized: dict[str, InputError] = {}
    for name in _visible(book) or book.sheet_names:
        try:
            sheet = _sheet(book, name, place)
        except InputError as error:
            oversized[name] = error
            continue
        scores[name] = _header_score(sheet, expect)
        if best is None or scores[name] > scores[best.name]:
            best = sheet
    if best is None or (oversized and scores[best.name] < max(1, min(2, len(expect)))):
        raise next(iter(oversized.values()), ValueError("a workbook has no sheets"))
    if oversized:
        message = f'The sheet "{best.name}" was read, and not {quoted(oversized)}, which is past the size limit.'
        log.warn("unread-sheets", message, place, "to see why, name it.", *sheet_options(oversized))
    _report_rivals(best.name, scores, len(expect), place, log)
    return best


def _report_rivals(best: str, scores: dict[str, int], expected: int, place: Place, log: Log) -> None:
    equals = [name for name, score in scores.items() if score == scores[best]]
    # Instructions and code lists may name a column here and there, but have no header.
    least = min(2, scores[best] / 2) if scores[best] > 0 else 0
    others = [name for name, score in scores.items() if score >= least and name != best]
    if len(equals) > 1 and scores[best] >= (1 if expected == 1 else 2):
        message = f"The sheets {quoted(equals)} fit equally well."
        log.error("which-sheet", message, place, CHOOSE_SHEET, *sheet_options(equals))
    elif others:
        say = log.warn if len(equals) > 1 else log.note
        message = f'The sheet "{best}" was read, and not {quoted(others)}.'
        say("unread-sheets", message, place, "to read another, name it.", *sheet_options(others))


def sheet_options(names: Collection[str]) -> list[Option]:
    return [Option("sheet", name) for name in names]
