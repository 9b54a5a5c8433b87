"""Which rows of a file are the table's data. The file may come in pieces, and what is left out is said once."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator

import numpy as np

from synthbn.files.cells import shown
from synthbn.files.table.grid import HEADER_WITHIN, Grid, Indices, count_footnotes, find_header, joined, letter
from synthbn.model.problems import Log, Place, refusal
from synthbn.model.text import plural

_MOST_LISTED = 20


class Layout:
    """One reading of a file: go through `data`, then `report`."""

    def __init__(self, name: str, expect: Collection[str]) -> None:
        self.name, self._expect, self._sheet, self._delimiter = name, expect, "", ""
        self.header: list[str] = []
        self.above: dict[str, str] = {}
        self.used: set[int] = set()
        """The columns that have a name or a value."""
        self._remarks = Log()
        self._width = self._previous = 0
        self._counts: Counter[str] = Counter()
        self._first: dict[str, Place] = {}
        self._long: list[tuple[int, int, str]] = []
        self._short_width = 0

    def data(self, grids: Iterable[Grid]) -> Iterator[Grid]:
        """The rows under the header that are not empty, footnotes, rules or the header again."""
        opening = None
        for rows, is_last in self._pieces(grids):
            if opening is None:
                rows = self._under_header(rows)
                opening = rows.take(np.arange(min(len(rows), HEADER_WITHIN)))
                ends = rows
            elif is_last:
                ends = joined([opening, rows.take(slice(-HEADER_WITHIN, None))])
            rows = self._without_filler(self._without_footnotes(rows, ends) if is_last else rows)
            self._check_widths(rows)
            columns = enumerate(rows.columns)
            self.used |= {j for j, cells in columns if j not in self.used and any(map(str.strip, cells))}
            yield rows

    def _pieces(self, grids: Iterable[Grid]) -> Iterator[tuple[Grid, bool]]:
        """The filled rows, in pieces long enough that the header and the footnotes each lie within one."""
        held: list[Grid] = []
        for grid in grids:
            self._sheet, self._delimiter = grid.sheet, grid.delimiter
            rows = grid.filled()
            if min(len(rows), sum(map(len, held))) > 2 * HEADER_WITHIN:
                yield joined(held), False
                held = []
            if len(rows):
                held.append(rows)
        if not held:
            fix = "give it a row of column names, then the data."
            raise refusal("empty-file", "The file is empty.", self._place(), fix)
        yield joined(held), True

    def _place(self, row: int | None = None) -> Place:
        return Place(self.name, self._sheet, row and int(row))

    def _under_header(self, rows: Grid) -> Grid:
        top = find_header([rows.row(i) for i in range(min(len(rows), HEADER_WITHIN))], self._expect)
        self.header = [column[top] for column in rows.columns]
        self.used = {j for j, text in enumerate(self.header) if text.strip()}
        self._width = 0 if rows.widths is None else int(rows.widths[top])
        if top:
            message = f"This row was read as the column names, and the {plural(top, 'row')} above it as a title."
            self._remarks.note("title-rows", message, self._place(rows.numbers[top]))
            self.above = {letter(j): text for j, text in enumerate(rows.row(top - 1))}
        return rows.take(slice(top + 1, None))

    def _without_footnotes(self, rows: Grid, ends: Grid) -> Grid:
        end = len(rows) - count_footnotes(ends)
        for i in range(end, len(rows)):
            message = f"{shown(' '.join(rows.row(i)))} was read as a note under the table, not as data."
            fix = "if it is data, move it above the table's last row."
            self._remarks.warn("footnote-row", message, self._place(rows.numbers[i]), fix)
        return rows.take(slice(end))

    def _without_filler(self, rows: Grid) -> Grid:
        if not len(rows):
            return rows
        self._counts["empty"] += int(rows.numbers[-1] - (self._previous or rows.numbers[0] - 1)) - len(rows)
        self._previous = int(rows.numbers[-1])
        repeats = np.arange(len(rows))
        for title, cells in zip(self.header, rows.columns, strict=True):
            repeats = repeats[cells[repeats] == title]
        rules = rows.rules()
        self._count("repeats", rows.numbers[repeats])
        self._count("rules", rows.numbers[rules])
        return rows.without(np.concatenate([repeats, rules]))

    def _count(self, kind: str, numbers: Indices) -> None:
        if len(numbers):
            self._counts[kind] += len(numbers)
            self._first.setdefault(kind, self._place(numbers[0]))

    @property
    def _named(self) -> int:
        return max(j + 1 for j, text in enumerate(self.header) if text.strip())

    def _check_widths(self, rows: Grid) -> None:
        """A line with too many or too few cells may have its values under the wrong names."""
        if (widths := rows.widths) is None:
            return
        self._counts["lines"] += len(rows)
        beyond = rows.columns[self._width :]
        long = [i for i in np.flatnonzero(widths > self._width) if any(cells[i].strip() for cells in beyond)]
        self._count("long", rows.numbers[long])
        for i in long[: _MOST_LISTED - len(self._long)]:
            self._long.append((int(rows.numbers[i]), int(widths[i]), rows.row(int(i))[widths[i] - 1]))
        if len(short := np.flatnonzero(widths < self._named)):
            self._count("short", rows.numbers[short])
            self._short_width = self._short_width or int(widths[short[0]])

    def report(self, log: Log) -> None:
        log.extend(self._remarks.problems)
        counts, first = self._counts, self._first
        if counts["empty"]:
            log.note("skipped-rows", f"Skipped {plural(counts['empty'], 'empty row')} within the table.", self._place())
        for kind, what in (("repeats", "that only repeated the column names"), ("rules", "of dashes")):
            if counts[kind]:
                log.note("skipped-rows", f"Skipped {plural(counts[kind], 'row')} {what}.", first[kind])
        for row, width, last in self._long:
            message = (
                f"This row has {width} cells for {plural(self._width, 'column name')}, ending in "
                f"{shown(last)} ({plural(counts['long'], 'row')} of this kind)."
            )
            fix = f'put quotation marks around a cell that holds "{self._delimiter}", or give the last column a name.'
            log.error("long-row", message, self._place(row), fix)
        if counts["short"]:
            message = (
                f"This row has {plural(self._short_width, 'cell')} for {self._named} column names "
                f"({plural(counts['short'], 'row')} of this kind), which leaves its last cells blank."
            )
            # Some programs leave off every row's last blanks. A row that stands out is more likely to have lost a cell.
            is_odd = counts["short"] < counts["lines"] / 10
            fix = "check that no cell is missing from the middle of the row."
            log.warn("odd-row" if is_odd else "short-row", message, first["short"], fix)
        if self._long:
            log.stop_on_errors()
