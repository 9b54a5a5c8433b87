"""CSV and TSV files, in whatever encoding and dialect they were saved."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO, TextIO

import chardet
import numpy as np
import pandas as pd

from synthbn.files import limits
from synthbn.files.table.grid import HEADER_WITHIN, Grid, Indices, joined
from synthbn.model.problems import InputError, Place, refusal

BLOCK = 2_000_000
"""About how many letters are parsed at once."""

_SAMPLE = 20_000
_LONGEST_ROW = 50_000_000
# What spreadsheet programs save. In a short file, a rare code page would often fit by chance.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "mac-roman", "gb18030", "big5hkscs"),
    *(f"cp{number}" for number in (*range(1250, 1258), 874, 932, 949)),
)
_SAVE_AS = 'save it from your spreadsheet program as .xlsx or as "CSV UTF-8".'


def check_size(start: bytes, rest: BinaryIO, place: Place, *, streamed: bool = False) -> None:
    """Refuse a table that is past the limits before it is in memory."""
    sample = start.replace(b"\0", b"").decode("latin-1")
    end = b"\n" if b"\n" in start else b"\r"
    lines, delimiter = start.count(end), _delimiter(sample)
    # Quoted text may hold the delimiter, and a title has fewer cells than the table.
    widths = [line.count(delimiter) + 1 for line in re.sub(r'"[^"]*(?:"|$)', "", sample).split(end.decode())]
    while piece := rest.read(1 << 20):
        lines += int(np.count_nonzero(np.frombuffer(piece, dtype=np.uint8) == ord(end)))
    limits.check_shape(lines, max(widths[:HEADER_WITHIN]), place, streamed=streamed)


def read_text(data: bytes, place: Place) -> Grid:
    return joined(list(text_grids(io.BytesIO(data), place)))


def text_grids(file: BinaryIO, place: Place, *, streamed: bool = False) -> Iterator[Grid]:
    """Every row of a file, in pieces. The file is closed at the end."""
    done = width = 0
    with io.TextIOWrapper(file, _encoding(file, place), newline="") as stream:
        try:
            delimiter, padded = _dialect(stream)
            for block in _blocks(stream, delimiter, padded):
                if "\0" in block:
                    raise _not_text(place)
                grid = _grid(block, delimiter, padded, place, done)
                done, width = done + grid.size, max(width, len(grid.columns))
                limits.check_shape(done, width, place, streamed=streamed)
                yield grid
        except UnicodeError:
            message = "The file mixes encodings, so some of its letters cannot be read."
            raise refusal("encoding", message, place, _SAVE_AS) from None


def _dialect(stream: TextIO) -> tuple[str, bool]:
    """The delimiter, and whether spaces follow it. Leaves the stream at the first row."""
    start = stream.read(2 * _SAMPLE)
    text = start.lstrip("\ufeff")
    if declared := re.match(r'"?sep=(.)"?[,;\t]*(?:\r\n?|\n)', text, re.IGNORECASE):
        # Excel hides this line, so rows are numbered without it.
        text, delimiter = text[declared.end() :], declared[1]
    else:
        delimiter = _delimiter(text)
    stream.seek(0)
    stream.read(len(start) - len(text))
    return delimiter, f'{delimiter} "' in text[:_SAMPLE]


def _blocks(stream: TextIO, delimiter: str, padded: bool) -> Iterator[str]:
    """The text, cut only where a row ends. A quotation mark counts only at the start of a cell, as in `5" nail`."""
    opening, ends = ' *"' if padded else '"', re.escape(delimiter) + r"\r\n"
    cells = re.compile(rf'(?>(?:{opening}(?>[^"]++|"")*+"|(?!{opening}))[^{ends}]*+[{ends}])*+')

    def unclosed(text: str) -> str:
        found = cells.match(text) if '"' in text and not _pairs_up(text, delimiter) else None
        return text[found.end() :] if found else ""

    ahead = stream.read(BLOCK)
    while ahead:
        lines = [ahead + stream.readline(_LONGEST_ROW)]
        cell = unclosed(lines[0])
        # Past the csv module's limit, the cell is refused when its block is measured.
        while cell and len(cell) < 4 * csv.field_size_limit() and (line := stream.readline(_LONGEST_ROW)):
            lines.append(line)
            cell = unclosed(cell + line) if '"' in line else cell + line
        block, ahead = "".join(lines), stream.read(BLOCK)
        if block := block if ahead else block.rstrip("\r\n\x1a"):
            yield block


def _pairs_up(text: str, delimiter: str) -> bool:
    """A quick proof that every quotation is closed: the marks come in pairs, each opening a cell or doubling a mark."""
    data = np.frombuffer(f"\n{text}".encode(), dtype=np.uint8)
    marks = np.flatnonzero(data == ord('"'))
    before = list(f'{delimiter}\r\n"'.encode("ascii", "ignore"))
    return len(marks) % 2 == 0 and bool(np.isin(data[marks[::2] - 1], before).all())


def _grid(text: str, delimiter: str, padded: bool, place: Place, done: int) -> Grid:
    """`done` rows came before these."""
    lines = (text.count("\n") or text.count("\r")) + (text[-1] not in "\r\n")
    # Nearly every file is a plain rectangle, which needs no pass in Python to measure its lines.
    width = re.split(r"[\r\n]", text[:_SAMPLE], maxsplit=1)[0].count(delimiter) + 1
    if len(text) < _LONGEST_ROW and width <= limits.COLUMNS and text.count(delimiter) == (width - 1) * lines:
        with suppress(pd.errors.ParserError, pd.errors.EmptyDataError):
            frame = _parse(text, delimiter, padded, None)
            if frame.shape == (lines, width) and not _quotes(frame, text, delimiter):
                return Grid([frame[j].to_numpy() for j in frame], delimiter=delimiter, widths=np.full(lines, width))
    widths = _measure(text, delimiter, padded, place, done)
    if not widths.any():
        return Grid([np.full(len(widths), "", dtype=object)], delimiter=delimiter, widths=widths)
    limits.check_shape(len(widths), int(widths.max()), place)
    try:
        frame = _parse(text, delimiter, padded, list(range(widths.max())))
    except pd.errors.ParserError:
        raise _open_quote(place.file, done + len(widths)) from None
    return Grid([frame[j].to_numpy() for j in frame], delimiter=delimiter, widths=widths)


def _quotes(frame: pd.DataFrame, text: str, delimiter: str) -> bool:
    """Whether a cell holds the delimiter, which would hide a short row from a count of them."""
    return '"' in text and any(delimiter in "".join(frame[j].tolist()) for j in frame)


def _delimiter(text: str) -> str:
    sample = "\n".join([line for line in text[:_SAMPLE].splitlines() if line.strip()][:100])
    # A separator stands between column names, so a comma that is only ever between digits is a decimal one.
    possible = [mark for mark in ",;\t|" if mark in re.sub(r"(?<=\d),(?=\d)", "", sample)]
    dialect = None
    if len(possible) > 1:
        from clevercsv.detect import Detector  # slow to load

        dialect = Detector().detect(sample, delimiters=possible)
    is_one_column = "," in sample and "," not in sample.partition("\n")[0]
    return (dialect and dialect.delimiter) or next(iter(possible), ";" if is_one_column else ",")


def _encoding(file: BinaryIO, place: Place) -> str:
    # Plain ASCII says nothing of the encoding, so the sample starts near the first byte that does.
    file.seek(0)
    while (piece := file.read(1 << 20)) and piece.isascii():
        pass
    first = file.tell() - len(piece) + int(np.argmax(np.frombuffer(piece, dtype=np.uint8) > 127)) if piece else 0
    file.seek(max(0, first - 1000) // 4 * 4)
    encoding = chardet.detect(file.read(5 * _SAMPLE), include_encodings=_ENCODINGS)["encoding"]
    file.seek(0)
    if not encoding:
        raise _not_text(place)
    return encoding


def _not_text(place: Place) -> InputError:
    return refusal("not-a-table", "The file is neither text nor a workbook.", place, _SAVE_AS)


def _parse(text: str, delimiter: str, padded: bool, names: list[int] | None) -> pd.DataFrame:
    return pd.read_csv(
        io.BytesIO(text.encode("utf-8-sig")),  # pandas drops one mark, which must not be a cell's own
        sep=delimiter,
        header=None,
        names=names,
        dtype=object,
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=padded,
        low_memory=False,
    )


def _measure(text: str, delimiter: str, padded: bool, place: Place, before: int) -> Indices:
    """The number of cells in each row. Refuses a stray quote, which would swallow the rows after it."""
    lines = io.StringIO(text, newline="").readlines()
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=padded)
    widths: list[int] = []
    done = 0
    try:
        for row in reader:
            if reader.line_num > done + 1:
                next(csv.reader(lines[done : reader.line_num], reader.dialect, strict=True))
            done = reader.line_num
            widths.append(len(row))
    except csv.Error:
        raise _open_quote(place.file, before + len(widths) + 1) from None
    return np.array(widths, dtype=np.intp)


def _open_quote(file: str, row: int) -> InputError:
    message = 'A cell in this row has no end: its quotation mark (") is not closed, or it is far too long.'
    return refusal("open-quote", message, Place(file, row=row), "remove the quotation mark, or close it.")
