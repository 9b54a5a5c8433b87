"""A header of two rows: each variable's name above its HR, interval and p."""

import numpy as np

from synthbn.files.headers import field_name
from synthbn.files.sheet.layouts.reshaping import renamed
from synthbn.files.sheet.layouts.wide import part_of
from synthbn.files.table.reader import Table
from synthbn.model.problems import Log


def join_header_rows(table: Table, log: Log) -> Table:
    """The table with names such as `Age HR`. The reader may have taken either row for the header."""
    if not len(table) or not table.letters:
        return table
    headers = [header.strip() for header in table.headers.values()]
    first = [table.cells(column)[0].strip() for column in table.headers]
    if _is_lower_row(first):
        top, bottom, table = headers, first, table.without(np.array([0]))
    elif _is_lower_row(headers) and table.above:
        top, bottom = [table.above.get(table.letters[column], "") for column in table.headers], headers
    else:
        return table
    names: dict[str, str] = {}
    group = ""
    for column, upper, lower in zip(table.headers, top, bottom, strict=True):
        group = upper or group
        is_study_size = field_name(lower) in ("n", "events") and not any(
            part_of(name.removeprefix(f"{group} ")) for name in names.values() if name.startswith(f"{group} ")
        )
        is_part = group and part_of(lower) and lower != upper and not is_study_size
        name = f"{group} {lower}" if is_part else lower or upper or column
        names[column] = f"{name} ({table.letters[column]})" if name in names.values() else name
    log.note("layout", "The header has two rows: each variable's name stands above its columns.", table.place())
    return renamed(table, names)


def _is_lower_row(cells: list[str]) -> bool:
    # "N" and "sig" are also verdicts, so they show nothing.
    parts = [part for cell in cells if (part := part_of(cell)) in ("estimate", "p", "interval", "lower")]
    named = [cell for cell in cells if cell.casefold() == "significant"]
    return len(parts) > len(set(parts)) or (len(named) > 1 and "comparison" in map(part_of, cells))
