"""A report's tables as one workbook."""

import io
from collections.abc import Iterable, Mapping
from typing import Any

from synthbn.files.new_workbook import fits_a_cell, new_workbook, write_row
from synthbn.report.tables import Rows

MOST_CELLS = 40_000
"""In the whole workbook. More would slow every run, for tables that nobody reads by eye."""
_NAME_LETTERS = 31


def tables_workbook(tables: Mapping[str, Rows], notices: Iterable[str] = ()) -> bytes:
    """A sheet for each table that fits, after one that says where every table is. Their names must be plain."""
    file, fitting = io.BytesIO(), _fitting(tables)
    with new_workbook(file, in_memory=True) as book:
        bold = book.add_format({"bold": True})
        contents = book.add_worksheet("contents")
        listed = []
        for number, (name, rows) in enumerate(tables.items(), 1):
            where = f"too long for this workbook: see tables/{name}.csv"
            if name in fitting:
                title = name if len(name) <= _NAME_LETTERS else f"{name[: _NAME_LETTERS - 4]}_{number}"
                _fill(book.add_worksheet(title), rows, bold)
                where = f"the sheet {title}"
            listed.append({"table": name, "rows": len(rows), "where": where})
        _fill(contents, listed, bold)
        for number, notice in enumerate(notices, 1):
            write_row(contents, len(listed) + 2 * number, [notice])
    return file.getvalue()


def _fitting(tables: Mapping[str, Rows]) -> set[str]:
    """The smallest tables, as many as there is room for."""
    fitting, room = set(), MOST_CELLS
    for cells, name in sorted((sum(map(len, rows)), name) for name, rows in tables.items()):
        if cells <= room and all(fits_a_cell(value) for row in tables[name] for value in row.values()):
            fitting.add(name)
            room -= cells
    return fitting


def _fill(sheet: Any, rows: Rows, bold: Any) -> None:
    columns = list(dict.fromkeys(column for row in rows for column in row))
    write_row(sheet, 0, columns, bold)
    for number, row in enumerate(rows, 1):
        write_row(sheet, number, map(row.get, columns))
    sheet.freeze_panes("A2")
    sheet.autofit(max_width=420)  # pixels
