"""One reviewer's sheet in a double extraction, and the cell that each item came from."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from synthbn.evidence.columns import MEANS
from synthbn.evidence.doubts import ask_of_set_aside
from synthbn.files.headers import COUNTS, SPELLINGS
from synthbn.files.sheet.layouts.recognise import read_long
from synthbn.files.sheet.layouts.reshaping import column_for
from synthbn.files.sheet.options import SheetOptions
from synthbn.files.sheet.reader import findings_in
from synthbn.model.finding import Finding
from synthbn.model.problems import InputError, Log

_HELD_IN = {
    "lower": ("lower", "interval", "estimate"),
    "upper": ("upper", "interval", "estimate"),
    "significant": ("significant", "p", "lower", "interval", "estimate"),
    "p": ("p", "estimate"),
    "measure": ("measure", "estimate"),
    "counts": COUNTS,
    "means": MEANS,
}
"""The columns that an item may have come from, the likeliest first."""


class Extraction:
    """One reviewer's findings, and the cells that they came from."""

    def __init__(self, path: Path, options: SheetOptions, log: Log) -> None:
        self.path = path
        (self.table,) = read_long([path], log, options, None)
        self.findings = findings_in([self.table], log, skip_rows=options.skip_rows)
        ask_of_set_aside(self.findings, log, has_model=False)
        self._columns = {field: column for field in SPELLINGS if (column := column_for(self.table, field))}
        # Where a row holds several findings, only the variable's cell tells them apart.
        spots = self.table.origins.get(self._columns["variable"]) or [None] * len(self.table)
        self._positions = {
            (int(row), spot.column if spot else ""): i
            for i, (row, spot) in enumerate(zip(self.table.rows, spots, strict=True))
        }

    def cell(self, finding: Finding, item: str) -> str:
        """The item's own cell where it has one, else the finding's cell or row."""
        place, table = finding.place, self.table
        names = [self._columns[field] for field in _HELD_IN.get(item, (item,)) if field in self._columns]
        if names:
            i = self._positions[place.row or 0, place.column]
            name = next((name for name in names if table.cells(name)[i].strip()), names[0])
            if item in ("n", "year", "cohort"):
                i = self._typed_at(i, name)
            place = own if (own := table.place(i, name)).column else place
        return str(replace(place, file="", sheet="" if place.sheet == table.sheet else place.sheet))

    def _typed_at(self, i: int, column: str) -> int:
        """The row that a study's cell was filled down from."""
        studies = self.table.cells(self._columns["study"])
        while i and not self.table.cells(column)[i].strip() and not studies[i].strip():
            i -= 1
        return i


def read_both(paths: Sequence[str | PathLike[str]], options: Sequence[SheetOptions], log: Log) -> list[Extraction]:
    """Both sheets, or the problems of both."""
    read = []
    for path, own_options in zip(paths, options, strict=True):
        own = Log()  # an error in the first sheet must not stop the reading of the second
        try:
            read.append(Extraction(Path(path), own_options, own))
        except InputError as error:
            own.extend(error.problems)
        log.extend(own.problems)
    log.stop_on_errors()
    return read
