"""Rows that a workbook hides or strikes through."""

from dataclasses import replace

from synthbn.files.sheet.qualifiers import with_doubt
from synthbn.files.sheet.row import Row
from synthbn.model.finding import Finding
from synthbn.model.spec import SkipRows


def how_set_aside(row: Row) -> set[str]:
    """Whether the row is "hidden", "struck", both or neither. One struck cell that is read is enough."""
    table, ways = row.table, set()
    sheets = {table.sheet: table.set_aside, **table.linked}
    if not any(marks.hidden_rows or marks.struck_cells for marks in sheets.values()):
        return set()
    for field in filter(row.text, row.columns):
        place = row.place(field)
        if marks := sheets.get(place.sheet):
            ways |= {"hidden"} if place.row in marks.hidden_rows else set()
            ways |= {"struck"} if (place.row, place.column) in marks.struck_cells else set()
    return ways


def is_skipped(ways: set[str], skip_rows: SkipRows | None) -> bool:
    return bool(ways) and skip_rows in (*ways, "both")


def as_answered(finding: Finding, ways: set[str], skip_rows: SkipRows | None) -> Finding:
    if is_skipped(ways, skip_rows):
        return replace(finding, is_left_out=True, left_out_as="set-aside")
    return with_doubt(finding, "set-aside", cell=max(ways)) if ways and skip_rows is None else finding
