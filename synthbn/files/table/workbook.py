"""A workbook of any format: which format it is, and which of its sheets to read."""

import io
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from copy import copy
from zipfile import BadZipFile, ZipFile

from synthbn.files import limits
from synthbn.files.headers import key
from synthbn.files.table.grid import HEADER_WITHIN, Grid, matches
from synthbn.files.table.sheet import Sheet
from synthbn.model.problems import InputError, Log, Place, quoted, refusal, suggest

CHOOSE_SHEET = "name one with --sheet, or hide the others. If their rows belong together, put them on one sheet."


def read_workbook(data: bytes, place: Place, log: Log, sheet: str | None, expect: Collection[str]) -> Grid:
    with _sheets(data, place) as sheets:
        if sheet is None:
            return _best([it for it in sheets if it.is_visible] or sheets, expect, place, log)
        named = [it for it in sheets if it.name == sheet] or [it for it in sheets if key(it.name) == key(sheet)]
        if not named:
            fix = suggest(sheet, [it.name for it in sheets])
            raise refusal("no-such-sheet", f'There is no sheet "{sheet}".', place, fix)
        return named[0].read()


def visible_sheets(data: bytes, place: Place) -> list[str]:
    with _sheets(data, place) as sheets:
        return [sheet.name for sheet in sheets if sheet.is_visible]


@contextmanager
def _sheets(data: bytes, place: Place) -> Iterator[list[Sheet]]:
    try:
        yield _open(data, place)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # A damaged workbook fails in zipfile, zlib, expat or a reader, each in its own way.
        fix = "open it in your spreadsheet program and save it again as .xlsx, with no password."
        raise refusal("damaged", "The file is damaged, has a password, or is not a workbook.", place, fix) from error


def _open(data: bytes, place: Place) -> list[Sheet]:
    # Each format loads its own libraries, which the others have no use for.
    if not data.startswith(b"PK"):
        from synthbn.files.table.xls import xls_sheets

        return xls_sheets(data)
    archive = ZipFile(io.BytesIO(data))
    _check_unpacked(archive, place)
    if "content.xml" in archive.namelist():
        from synthbn.files.table.ods import ods_sheets

        return ods_sheets(archive, place)
    from synthbn.files.table.xlsx import xlsx_sheets

    return xlsx_sheets(data, place)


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


def _best(sheets: list[Sheet], expect: Collection[str], place: Place, log: Log) -> Grid:
    """The sheet whose header has most expected names."""
    best, scores = None, {}
    oversized: dict[str, InputError] = {}
    for sheet in sheets:
        try:
            grid = sheet.read()
        except InputError as error:
            oversized[sheet.name] = error
            continue
        rows = map(grid.row, range(min(HEADER_WITHIN, grid.size)))
        scores[sheet.name] = max((matches(row, expect) for row in rows if any(row)), default=-1)
        if best is None or scores[sheet.name] > scores[best.sheet]:
            best = grid
    if oversized and (best is None or scores[best.sheet] < max(1, min(2, len(expect)))):
        raise next(iter(oversized.values()))
    if best is None:
        return Grid([])
    if oversized:
        message = f'The sheet "{best.sheet}" was read, and not {quoted(oversized)}, which is past the size limit.'
        log.warn("unread-sheets", message, place, "to see why, name it with --sheet.")
    # Instructions and code lists may name a column here and there, but have no header.
    least = min(2, scores[best.sheet] / 2) if scores[best.sheet] > 0 else 0
    if len(rivals := [name for name, score in scores.items() if score == scores[best.sheet] >= 2]) > 1:
        log.error("which-sheet", f"The sheets {quoted(rivals)} fit equally well.", place, CHOOSE_SHEET)
    elif others := [name for name, score in scores.items() if score >= least and name != best.sheet]:
        say = log.warn if any(scores[name] == scores[best.sheet] for name in others) else log.note
        message = f'The sheet "{best.sheet}" was read, and not {quoted(others)}.'
        say("unread-sheets", message, place, "to read another, name it with --sheet.")
    return best
