"""Patients whom a workbook hides or strikes through."""

from collections.abc import Callable
from functools import partial
from typing import get_args

import numpy as np

from synthbn.files.table.grid import Indices
from synthbn.files.table.reader import Table
from synthbn.model.answers import Answer, Option
from synthbn.model.problems import Log
from synthbn.model.spec import SkipRows
from synthbn.model.text import plural

_MOST_ROWS = 10
_BY_OPTION = partial(Option, "skip_rows")


def without_set_aside(
    table: Table, skip_rows: SkipRows | None, log: Log, answer: Callable[[str, str], Answer] = _BY_OPTION
) -> Table:
    """Asks unless `skip_rows` says what to do. `answer` is given a value for it, and that value's meaning."""
    if skip_rows not in (None, *get_args(SkipRows)):
        raise ValueError(f"skip_rows must be one of {get_args(SkipRows)}")
    hidden = np.flatnonzero(np.isin(table.rows, list(table.set_aside.hidden_rows)))
    struck = np.flatnonzero(np.isin(table.rows, [row for row, _ in table.set_aside.struck_cells]))
    both = np.union1d(hidden, struck)
    if not len(both) or skip_rows == "none":
        return table
    if skip_rows:
        skipped = {"hidden": hidden, "struck": struck, "both": both}[skip_rows]
        message = f"Left out, as asked: {plural(len(skipped), 'hidden or struck-through row')}."
        log.private.note("set-aside", message, table.place())
        return table.without(skipped)
    choices = {"both": "to leave them out", "none": "to count them"}
    if len(hidden) and len(struck):
        choices |= {"struck": "to leave out only struck rows", "hidden": "to leave out only hidden rows"}
    kinds = {"Hidden": hidden, "Struck through, wholly or in part": struck}
    listing = " ".join(f"{kind}: {_listed(table.rows[at])}." for kind, at in kinds.items() if len(at))
    message = f"Do the sheet's hidden or struck-through rows count? {listing}"
    answers = [answer(value, meaning) for value, meaning in choices.items()]
    log.private.error("set-aside", message, table.place(int(both[0])), "say which to leave out.", *answers)
    return table


def _listed(rows: Indices) -> str:
    more = f" and {len(rows) - _MOST_ROWS:,} more" if len(rows) > _MOST_ROWS else ""
    return f"row{'s' * (len(rows) > 1)} {', '.join(map(str, rows[:_MOST_ROWS]))}{more}"
