"""A table that is read part by part, so that its size does not matter. One that is in memory is a single part.

A file is gone through once to find its layout and decimal marks, and again for its parts.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from os import stat_result
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from synthbn.files import limits
from synthbn.files.source import note_if_open, opened
from synthbn.files.table.grid import Grid, joined
from synthbn.files.table.layout import Layout
from synthbn.files.table.reader import (
    START,
    Table,
    is_workbook,
    read_table,
    sample_step,
    table_from_frame,
    table_from_grid,
    warn_of_no_sheet,
)
from synthbn.files.table.typed import arrow_frame, open_parquet, typed_format
from synthbn.model.problems import Log, Place, refusal

PART_CELLS = 3_000_000
HELD_PARTS = 4
"""A file of up to so many parts is held in memory, which saves reading it again."""


@dataclass(frozen=True, eq=False)
class Part:
    table: Table
    arrow: Any = None
    """The same rows with their own types, if the file is Parquet."""


@dataclass(frozen=True, eq=False)
class Parts:
    """`like` has the table's columns and dialect. Each `read` starts anew, and gives at least one part."""

    like: Table
    size: int
    read: Callable[[], Iterable[Part]]
    is_parquet: bool = False

    def tables(self) -> Iterator[Table]:
        return (part.table for part in self.read())


def part_rows(columns: int) -> int:
    """How many rows each part of a file has, but for the last."""
    return PART_CELLS // max(columns, 10)


def one_part(table: Table) -> Parts:
    return Parts(table, len(table), lambda: [Part(table)])


def read_parts(
    path: Path, log: Log, *, sheet: str | None, expect: Collection[str], progress: Callable[[int, int], None]
) -> Parts:
    """As `read_table`. `progress` is told how many of the file's bytes have been looked over, and of how many."""
    place = Place(str(path))
    # A pipe can be read only once.
    if path.is_file():
        limits.check(path.stat().st_size, limits.STREAMED_BYTES, "bytes", place)
        with opened(path) as file:
            start = file.read(START)
            if not is_workbook(start) and (kind := typed_format(start)) in ("", "Parquet"):
                note_if_open(path, log)
                warn_of_no_sheet(sheet, place, log)
                if kind:
                    return _parquet_parts(path, place)
                return _text_parts(path, place, expect, log, progress)
    return one_part(read_table(path, log, sheet=sheet, expect=expect))


def _text_parts(
    path: Path, place: Place, expect: Collection[str], log: Log, progress: Callable[[int, int], None]
) -> Parts:
    from synthbn.files.table.text import text_format, text_grids

    layout, size, before = Layout(place.file, expect), 0, path.stat()
    held: list[Grid] = []
    sampled = []
    with opened(path) as file:
        saved = text_format(file, place, streamed=True)
        for rows in layout.data(text_grids(file, saved)):
            step = sample_step(size + len(rows))
            at = np.arange(-size % step, len(rows), step)
            sampled.append((at + size, rows.take(at)))
            size += len(rows)
            held = [*held, rows] if size <= HELD_PARTS * part_rows(len(layout.used)) else []
            progress(file.tell(), before.st_size)
    layout.report(log)
    if held and size <= part_rows(len(layout.used)):
        return one_part(table_from_grid(joined(held), layout))
    thinned = [rows.take(np.flatnonzero(at % sample_step(size) == 0)) for at, rows in sampled]
    like = table_from_grid(joined(thinned), layout)

    def read() -> Iterator[Part]:
        # The rows' widths were measured once, and fit no other version of the file.
        _check_unchanged(path, before, place)
        with opened(path) as file:
            pieces = held or Layout(place.file, expect).data(text_grids(file, saved))
            for rows in _evenly(pieces, part_rows(len(layout.used))):
                yield Part(replace(table_from_grid(rows, layout), sample=like))
        _check_unchanged(path, before, place)

    return Parts(like, size, read)


def _check_unchanged(path: Path, before: stat_result, place: Place) -> None:
    now = path.stat()
    if (now.st_mtime_ns, now.st_size) != (before.st_mtime_ns, before.st_size):
        raise refusal("file-changed", "The file changed while it was being read.", place, "try again once it is saved.")


def _evenly(pieces: Iterable[Grid], size: int) -> Iterator[Grid]:
    held: list[Grid] = []
    for rows in pieces:
        while len(rows) > (room := size - sum(map(len, held))):
            held.append(rows.take(slice(room)))
            whole, held, rows = joined(held), [], rows.take(slice(room, None))
            yield whole
        held.append(rows)
    yield joined(held)


def _parquet_parts(path: Path, place: Place) -> Parts:
    with opened(path) as source, open_parquet(source, place, streamed=True) as file:
        size, frames, done = file.metadata.num_rows, [], 0
        for batch in _arrow_tables(file):
            frames.append(arrow_frame(batch).iloc[-done % sample_step(size) :: sample_step(size)].copy())
            done += len(batch)
    like = table_from_frame(pd.concat(frames), place.file, keep_numbers=True)

    def read() -> Iterator[Part]:
        done = 0
        with opened(path) as source, open_parquet(source, place, streamed=True) as file:
            for batch in _arrow_tables(file):
                table = table_from_frame(arrow_frame(batch), place.file, keep_numbers=True)
                yield Part(replace(table, rows=table.rows + done, sample=like), batch)
                done += len(batch)

    return Parts(like, size, read, is_parquet=True)


def _arrow_tables(file: Any) -> Iterator[Any]:
    """A batch may end early, where a row group does."""
    import pyarrow as pa

    held = file.schema_arrow.empty_table()
    size = part_rows(held.num_columns)
    for batch in file.iter_batches(size, use_threads=False):
        held = pa.concat_tables([held, pa.Table.from_batches([batch])])
        if len(held) > size:
            yield held.slice(0, size)
            held = held.slice(size)
    yield held
