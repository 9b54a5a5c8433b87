"""CSV and TSV files, in whatever encoding and dialect they were saved."""

import csv
import io
import re
from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import BinaryIO, TextIO

import numpy as np
import pandas as pd

from synthbn.files import limits
from synthbn.files.decoding import encoding_of
from synthbn.files.table.grid import HEADER_WITHIN, Grid, Widths, joined
from synthbn.model.problems import InputError, Place, refusal

BLOCK_CELLS = 400_000
"""How many cells are parsed at once."""

_SAMPLE = 20_000
_LONGEST_LINE = 50_000_000
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
_SAVE_AS = 'save it from your spreadsheet program as .xlsx or as "CSV UTF-8".'


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    is_padded: bool
    """Whether spaces stand between the delimiter and a quoted cell."""
    preamble: int
    """How many letters come before the first row."""


@dataclass(frozen=True, eq=False)
class TextFormat:
    """How a file was saved, and how many cells each row has. Pandas fills a short row without a word."""

    encoding: str
    dialect: Dialect
    widths: Widths


def read_text(file: BinaryIO, place: Place) -> Grid:
    return joined(list(text_grids(file, text_format(file, place))))


def text_format(file: BinaryIO, place: Place, *, streamed: bool = False) -> TextFormat:
    """Refuses a file that cannot be read as rows of cells, or is past the limits."""
    sample, line_count = _look_over(file)
    if not (encoding := encoding_of(sample)):
        raise _not_text(place)
    try:
        with _as_text(file, encoding) as stream:
            dialect = _dialect(next(_blocks(stream, place), "")[:_SAMPLE])
            widths = _widths(stream, dialect, line_count, place, streamed)
    except UnicodeError:
        message = "The file mixes encodings, so some of its letters cannot be read."
        raise refusal("encoding", message, place, _SAVE_AS) from None
    return TextFormat(encoding, dialect, widths)


def text_grids(file: BinaryIO, saved: TextFormat) -> Iterator[Grid]:
    """Every row of a file, in pieces."""
    if not (width := int(saved.widths.max(initial=0))):
        return
    with _as_text(file, saved.encoding) as stream:
        stream.read(saved.dialect.preamble)
        frames = pd.read_csv(
            stream,
            sep=saved.dialect.delimiter,
            skipinitialspace=saved.dialect.is_padded,
            names=range(width),
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            low_memory=False,
            nrows=len(saved.widths),
            chunksize=BLOCK_CELLS // width,
        )
        for frame in frames:
            columns = [frame[j].to_numpy() for j in frame]
            at = frame.index.to_numpy()
            yield Grid(columns, at + 1, delimiter=saved.dialect.delimiter, widths=saved.widths[at])


@contextmanager
def _as_text(file: BinaryIO, encoding: str) -> Iterator[TextIO]:
    """From the start of the file, which stays open."""
    file.seek(0)
    stream = io.TextIOWrapper(file, encoding, newline="")
    try:
        yield stream
    finally:
        if not file.closed:
            stream.detach()


def _look_over(file: BinaryIO) -> tuple[bytes, int]:
    """A piece of the file that shows its encoding, which plain ASCII does not, and about how many lines it has."""
    file.seek(0)
    sample = piece = file.read(1 << 20)
    line_end = ord("\n" if b"\n" in sample else "\r")
    line_count = 0
    while piece:
        line_count += int(np.count_nonzero(np.frombuffer(piece, dtype=np.uint8) == line_end))
        if sample.isascii() and not piece.isascii():
            sample = piece
        piece = file.read(1 << 20)
    return sample, line_count


def _blocks(stream: TextIO, place: Place) -> Iterator[str]:
    """Whole lines, many at a time."""
    while block := stream.read(_SAMPLE) + stream.readline(_LONGEST_LINE):
        if "\0" in block:
            raise _not_text(place)
        yield block.rstrip("\x1a")  # Old programs end a file with Ctrl-Z.


def _widths(stream: TextIO, dialect: Dialect, line_count: int, place: Place, streamed: bool) -> Widths:
    # A stray quotation mark swallows the rows after it. If a row spans lines, a strict reading shows whether one did.
    for strict in (False, True):
        stream.seek(0)
        stream.read(dialect.preamble)
        # An empty last line lets a mark in the last row show too.
        blocks = chain(_blocks(stream, place), ["\n"])
        lines = chain.from_iterable(io.StringIO(block, newline="") for block in blocks)
        rows = csv.reader(lines, delimiter=dialect.delimiter, skipinitialspace=dialect.is_padded, strict=strict)
        widths = array("i")
        try:
            # The first rows show most tables that are too large, and the refusal is then quick.
            for part in (islice(rows, HEADER_WITHIN), rows):
                widths.extend(map(len, part))
                limits.check_shape(line_count, int(np.max(widths, initial=0)), place, streamed=streamed)
        except csv.Error:
            message = 'A cell in this row opens a quotation (") and does not end with one, or is far too long.'
            fix = "remove the quotation mark, or put its pair at the very end of the cell."
            raise refusal("open-quote", message, replace(place, row=len(widths) + 1), fix) from None
        if rows.line_num == len(widths):
            break
    return np.asarray(widths[:-1])


def _dialect(start: str) -> Dialect:
    text = start.lstrip("\ufeff")
    if declared := _DECLARED.match(text):
        # Excel hides this line, so rows are numbered without it.
        text, delimiter = text[declared.end() :], declared[1]
    else:
        delimiter = _delimiter(text)
    return Dialect(delimiter, is_padded=f'{delimiter} "' in text, preamble=len(start) - len(text))


def _delimiter(start: str) -> str:
    """The mark that gives the most regular table (van den Burg, Nazábal and Sutton 2019)."""
    sample = "\n".join([line for line in start.splitlines() if line.strip()][:100])
    # A separator stands between column names, so a comma that is only ever between digits is a decimal one.
    without_decimals = re.sub(r"(?<=\d),(?=\d)", "", sample)
    marks = [mark for mark in ",;\t|" if mark in without_decimals]
    if not marks:
        is_one_column = "," in sample and "," not in sample.partition("\n")[0]
        return ";" if is_one_column else ","
    if len(marks) == 1:
        return marks[0]
    from clevercsv.consistency import ConsistencyDetector  # slow to load
    from clevercsv.dialect import SimpleDialect

    # The quotation mark is given, as the sample may end inside a quoted cell.
    dialects = [SimpleDialect(mark, '"', "") for mark in marks]
    scores = ConsistencyDetector().compute_consistency_scores(sample, dialects)
    return str(max(dialects, key=lambda dialect: scores[dialect].Q or 0).delimiter)


def _not_text(place: Place) -> InputError:
    return refusal("not-a-table", "The file is neither text nor a workbook.", place, _SAVE_AS)
