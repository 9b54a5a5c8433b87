"""The one reader of tables: studies, cohorts and scenarios. Cells stay as typed, and keep their addresses."""

import io
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from synthbn.files import limits
from synthbn.files.cells import DecimalMark, decimal_mark, shown
from synthbn.files.headers import key
from synthbn.files.source import Dropped, note_if_open, opened
from synthbn.files.table.grid import Cells, Grid, Indices, SetAside, letter
from synthbn.files.table.layout import Layout
from synthbn.files.table.typed import Labels, read_typed, typed_format
from synthbn.model.problems import Log, Place, suggest
from synthbn.model.text import plural

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
START = 16
"""How many of a file's first bytes show its format."""


@dataclass(frozen=True, eq=False)
class Table:
    """Text cells under unique column names. `rows` holds each row's number in the file."""

    name: str
    frame: pd.DataFrame
    rows: Indices
    headers: dict[str, str]
    """Each column's header as typed, which may be blank or repeated."""
    letters: dict[str, str] = field(default_factory=dict)
    sheet: str = ""
    delimiter: str = ""
    """Empty unless the table came from a text file."""
    uncomputed: dict[str, list[int]] = field(default_factory=dict)
    """By column, the positions of formulas that were saved with no value. Their cells hold the formula."""
    origins: Mapping[str, Sequence[Place | None]] = field(default_factory=dict)
    """In a reshaped table, by column, where each cell was typed. A cell with None has only its row's address."""
    codes: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """In a file with value labels the cells hold the labels. This has, by column, the code behind each."""
    above: Mapping[str, str] = field(default_factory=dict)
    """By letter, the last filled row above the header, which may name groups of columns."""
    set_aside: SetAside = field(default_factory=SetAside)
    """A sheet's hidden rows and struck cells, by the numbers in `rows` and the `letters`."""
    linked: Mapping[str, SetAside] = field(default_factory=dict)
    """The same for each sheet that was joined to make this table."""
    carried: frozenset[str] = frozenset()
    """In a sheet of studies, the columns that stand for no field, whatever their names."""
    sample: "Table | None" = None
    """If this is one part of a file, rows from all over the file, which show its decimal marks."""
    dropped_sha256: str = ""
    """The fingerprint of a cohort's file that is on no disk."""

    def __len__(self) -> int:
        return len(self.rows)

    def cells(self, column: str) -> Cells:
        return self.frame[column].to_numpy() if self.frame[column].dtype == object else as_text(self.frame[column])

    def numbers(self, column: str) -> "pd.Series[Any] | None":
        """A column that was kept as numbers: see `table_from_frame`."""
        return None if self.frame[column].dtype == object else self.frame[column]

    def text(self) -> pd.DataFrame:
        return _frame({column: self.cells(column) for column in self.headers}, len(self))

    def without(self, positions: Indices) -> "Table":
        """The table less some rows. The others keep their addresses."""
        return self._take(np.delete(np.arange(len(self)), positions))

    def _take(self, rows: Indices) -> "Table":
        moved = {column: np.flatnonzero(np.isin(rows, at)).tolist() for column, at in self.uncomputed.items()}
        origins = {column: [places[i] for i in rows.tolist()] for column, places in self.origins.items()}
        frame = self.frame.iloc[rows].reset_index(drop=True)
        return replace(self, frame=frame, rows=self.rows[rows], uncomputed=moved, origins=origins)

    def renamed(self, names: Mapping[str, str]) -> "Table":
        """With other names for some columns. They keep their addresses, and are still found by their headers."""
        by_column = ("headers", "letters", "uncomputed", "origins", "codes")
        moved: dict[str, Any] = {
            each: {names.get(column, column): entry for column, entry in getattr(self, each).items()}
            for each in by_column
        }
        return replace(self, frame=self.frame.rename(columns=names), **moved)

    def reshaped(
        self,
        cells: Mapping[str, Sequence[str]],
        rows: Sequence[int] | Indices,
        origins: Mapping[str, Sequence[Place | None]],
    ) -> "Table":
        """The same file in another layout. `rows` are positions in this table, one for each new row.

        A column that is not in `origins` keeps the letter of this table's column of that name, if there is one.
        """
        taken = self._take(np.asarray(rows, dtype=np.intp))
        frame = _frame({column: np.array(texts, dtype=object) for column, texts in cells.items()}, len(taken))
        letters = {column: self.letters.get(column, "") for column in cells} if self.letters else {}
        carried = cells.keys() - origins.keys()
        uncomputed = {column: at for column, at in taken.uncomputed.items() if column in carried}
        headers = {column: self.headers.get(column, column) for column in cells}
        return replace(
            taken, frame=frame, headers=headers, letters=letters, uncomputed=uncomputed, origins=origins, codes={}
        )

    def place(self, i: int | None = None, column: str = "") -> Place:
        """The address of a cell; of a row or a column if only that is given; else of the table."""
        if i is not None and column in self.origins:
            return self.origins[column][i] or self.place(i)
        row = None if i is None else int(self.rows[i])
        if column and row and not self.letters:
            return Place(f'{self.name}, column "{column}"', row=row)
        return Place(self.name, self.sheet, row, self.letters.get(column, column))

    def find(self, name: str) -> str | None:
        """The column of this name, whatever its case, spaces and underscores."""
        return name if name in self.headers else next(iter(self._by_key.get(key(name), ())), None)

    def claim(self, name: str, log: Log) -> str | None:
        """As `find`, for a column whose values will be used: it is an error if another could be meant."""
        column = self.find(name)
        if column is None:
            return None
        twins = self._by_key.get(key(name), [])
        for twin in [twin for twin in twins if self.headers[twin] == name] or twins:
            if twin != column and not np.array_equal(self.cells(twin), self.cells(column)):
                message = f"Two columns are called {shown(self.headers[twin])}, and their values differ."
                fix = "rename or delete the one that is not to be used."
                log.error("same-header", message, self.place(column=twin), fix)
        for i in self.uncomputed.get(column, [])[:1]:
            count = plural(len(self.uncomputed[column]), "such cell")
            message = f"The formula {shown(self.cells(column)[i])} was saved with no value ({count} in this column)."
            fix = "open the workbook in your spreadsheet program and save it."
            log.error("no-value", message, self.place(i, column), fix)
        return column

    def require(self, name: str, log: Log) -> str | None:
        """As `claim`, and it is an error if there is no such column."""
        if (column := self.claim(name, log)) is None:
            log.error("no-column", f'There is no column "{name}".', self.place(), suggest(name, self.headers))
        return column

    @cached_property
    def _by_key(self) -> dict[str, list[str]]:
        columns: dict[str, list[str]] = {}
        for column, header in self.headers.items():
            columns.setdefault(key(header), []).append(column)
        return columns

    @cached_property
    def decimal(self) -> DecimalMark:
        """The decimal mark that the file's numbers show, or "" if they show neither or both."""
        marks = set(self._marks.values()) - {""}
        return marks.pop() if len(marks) == 1 else ""

    def decimal_in(self, column: str) -> DecimalMark:
        """The mark that a column's own numbers show, else that of a text file as a whole."""
        return self._marks[column] or (self.decimal if self.delimiter else "")

    @cached_property
    def _marks(self) -> dict[str, DecimalMark]:
        if self.sample is not None:
            return self.sample._marks
        rows = self.frame.iloc[:: sample_step(len(self))]
        marks = {}
        for column in self.headers:
            texts = rows[column].tolist() if self.numbers(column) is None else []
            marks[column] = decimal_mark(set(texts))
        # A workbook's real numbers are always given a point, which says nothing of what its text means.
        return marks if self.delimiter else {column: "," if mark == "," else "" for column, mark in marks.items()}


def sample_step(rows: int) -> int:
    """A power of two, so that a sample can be thinned as more rows come."""
    return 1 << (rows // 4000).bit_length()


def is_workbook(start: bytes) -> bool:
    return start.startswith(_WORKBOOKS)


def warn_of_no_sheet(sheet: str | None, place: Place, log: Log) -> None:
    if sheet is not None:
        message = f'The file is not a workbook, so it has no sheet "{sheet}". All of it was read.'
        log.warn("no-such-sheet", message, place)


def read_table(source: Path | Dropped, log: Log, *, sheet: str | None = None, expect: Iterable[str] = ()) -> Table:
    """Read a file of any format. `expect` names columns that help to find the header, and the sheet."""
    expect = [name for name in expect if name]
    with _open(source) as (file, place, size):
        limits.check(size, limits.FILE_BYTES, "bytes", place)
        if isinstance(source, Path):
            note_if_open(source, log)
        start = file.read(START)
        # Each reader loads its own libraries, which the others have no use for.
        if is_workbook(start):
            from synthbn.files.table.workbook import read_workbook

            limits.check(size, limits.WORKBOOK_BYTES, "bytes", place)
            grid = read_workbook(start + file.read(), place, log, sheet, expect)
        elif kind := typed_format(start):
            warn_of_no_sheet(sheet, place, log)
            frame, labels = read_typed(file, kind, place)
            return _labelled(table_from_frame(frame, place.file), labels)
        else:
            from synthbn.files.table.text import read_text

            warn_of_no_sheet(sheet, place, log)
            grid = read_text(file if file.seekable() else io.BytesIO(start + file.read()), place)
    layout = Layout(place.file, expect)
    (rows,) = layout.data([grid])
    layout.report(log)
    return table_from_grid(rows, layout)


def sheet_names(source: Path | Dropped) -> list[str]:
    """A workbook's visible sheets. Any other file has none."""
    with _open(source) as (file, place, size):
        if not file.seekable() or not is_workbook(start := file.read(START)):
            return []
        from synthbn.files.table.workbook import visible_sheets

        limits.check(size, limits.WORKBOOK_BYTES, "bytes", place)
        return visible_sheets(start + file.read(), place)


@contextmanager
def _open(source: Path | Dropped) -> Iterator[tuple[BinaryIO, Place, int]]:
    """With its place and its size."""
    if isinstance(source, Dropped):
        yield io.BytesIO(source.content), Place(source.name), len(source.content)
    else:
        with opened(source) as file:
            yield file, Place(str(source)), source.stat().st_size


def _labelled(table: Table, labels: Labels) -> Table:
    frame, codes = table.frame.copy(deep=False), {}
    for column, pairs in labels.items():
        named = {str(code).removesuffix(".0"): label for code, label in pairs.items() if label.strip()}
        index, distinct = pd.factorize(table.cells(column))
        texts = np.array([named.get(code, code) for code in distinct], dtype=object)
        frame[column] = pd.Series(texts[index], dtype=object)
        uses = Counter(named.values())
        codes[column] = {label: code for code, label in named.items() if uses[label] == 1}
    return replace(table, frame=frame, codes=codes)


def table_from_frame(frame: pd.DataFrame, name: str, *, keep_numbers: bool = False) -> Table:
    """A DataFrame as a table. Every row is kept, and numbered from 1.

    With `keep_numbers`, a column of numbers stays one in `frame`, and becomes text only when its `cells` are asked for.
    """
    headers = _name_columns([str(header) for header in frame.columns], range(frame.shape[1]))
    columns = {}
    for j, column in enumerate(headers):
        values = frame.iloc[:, j].reset_index(drop=True)
        # A float32 is read by its digits, so that 0.1 does not become 0.10000000149.
        is_exact = values.dtype.kind in "iu" or str(values.dtype) in ("float64", "Float64", "double[pyarrow]")
        columns[column] = values if keep_numbers and is_exact else pd.Series(as_text(values), dtype=object, copy=False)
    kept = pd.DataFrame(columns, index=pd.RangeIndex(len(frame)), copy=False)
    return Table(name, kept, np.arange(1, len(frame) + 1), headers)


def as_text(values: "pd.Series[Any]") -> Cells:
    codes, distinct = pd.factorize(values)
    if distinct.dtype.kind == "f":
        floats = distinct.to_numpy()
        # tolist would make a double of a float32.
        texts = [str(v).removesuffix(".0") for v in (floats.tolist() if floats.dtype == np.float64 else floats)]
    else:
        texts = [str(v).removesuffix(".0") if isinstance(v, float | np.floating) else str(v) for v in distinct.tolist()]
    return np.array([*texts, ""], dtype=object)[codes]


def _frame(cells: dict[str, Cells], size: int) -> pd.DataFrame:
    return pd.DataFrame(cells, index=pd.RangeIndex(size), dtype=object, copy=False)


def table_from_grid(grid: Grid, layout: Layout) -> Table:
    used = sorted(layout.used)
    headers = _name_columns([layout.header[j] for j in used], used)
    names = dict(zip(used, headers, strict=True))
    uncomputed: dict[str, list[int]] = {}
    for row, j in sorted(grid.uncomputed):
        if (i := int(np.searchsorted(grid.numbers, row + 1))) < len(grid) and grid.numbers[i] == row + 1:
            uncomputed.setdefault(names[j], []).append(i)
    frame = _frame({column: grid.columns[j] for j, column in names.items()}, len(grid))
    letters = {column: letter(j) for j, column in names.items()}
    return Table(
        layout.name,
        frame,
        grid.numbers,
        headers,
        letters,
        grid.sheet,
        grid.delimiter,
        uncomputed,
        above=layout.above,
        set_aside=grid.set_aside,
    )


def _name_columns(headers: Sequence[str], positions: Iterable[int]) -> dict[str, str]:
    """A unique name for each column, with its header as typed."""
    names: dict[str, str] = {}
    for header, j in zip(headers, positions, strict=True):
        name = header if header.strip() else f"column {letter(j)}"
        while name in names:
            name = f"{name} ({letter(j)})"
        names[name] = header
    return names
