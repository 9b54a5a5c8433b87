"""Which column of a sheet holds which field."""

import re

from synthbn.evidence.columns import MEANS
from synthbn.files.headers import COUNTS, SPELLINGS, field_of
from synthbn.files.sheet.layouts.asking import Asker
from synthbn.files.sheet.layouts.contents import holds_names
from synthbn.files.sheet.row import RESULTS
from synthbn.files.table.reader import Table
from synthbn.model.problems import Log, nearest, quoted
from synthbn.model.spec import Model
from synthbn.model.text import fold

_INTERVAL = re.compile(r"(?<![a-z])(?:ci|confidence (?:interval|limit)s?)(?![a-z])")


def find_columns(table: Table, log: Log, model: Model | None = None) -> dict[str, str]:
    """The column of each field that the sheet has."""
    ask = Asker({}, model, log)
    ranked = sorted(
        (fit[1], fit[0], column)
        for column in table.headers
        if column not in table.carried and (fit := field_of(column))
    )
    columns: dict[str, str] = {}
    for _, field, column in ranked:
        if field not in columns:
            columns[field] = table.claim(column, log) or column
        elif field_of(column) == field_of(first := columns[field]) and any(table.cells(column) != table.cells(first)):
            message = f'Both "{first}" and "{column}" look like the column "{field}".'
            fix = "put their values in one column, or rename one."
            answers = [ask.answer({field: name}, "to use this one") for name in (first, column)]
            log.error("which-column", message, table.place(column=column), fix, *answers)
    spare = [column for column in table.headers if column not in {*columns.values(), *table.carried}]
    _check_unused_intervals(table, columns, spare, log)
    # "Reference" is a citation or a level, not a slip for "reference_n".
    spare = [column for column in spare if fold(column) not in ("reference", "references")]
    needed = [field for group in (COUNTS, MEANS) if columns.keys() & set(group) for field in group]
    for field in SPELLINGS:
        if field in needed and field not in columns:
            guess = nearest(field, spare)
            fix = f"add it, or name its column. The columns are {quoted(table.headers)}."
            fix = f'rename "{guess}" to "{field}".' if guess else fix
            answers = [ask.answer({field: guess}, "")] if guess else []
            log.error("no-column", f'There is no column "{field}".', table.place(), fix, *answers)
        elif field == "event_sd":
            continue  # alone, "event_id" is no slip for it
        elif field not in columns and (guess := nearest(field, spare, cutoff=0.85)):
            if field == "events" and holds_names(table, guess):
                continue  # "Event" names the outcome
            message = f'The column "{guess}" is nearly "{field}", and would not be used.'
            fix = f'rename it to "{field}", or to something plainly different.'
            log.error(
                "similar-header", message, table.place(column=guess), fix, ask.answer({field: guess}, "to use it")
            )
    if not columns.keys() & set(RESULTS):
        fix = 'add a column "significant", "p" or "estimate", or name the column that is one.'
        log.error("no-column", "No column holds a result.", table.place(), fix)
    return columns


def _check_unused_intervals(table: Table, columns: dict[str, str], spare: list[str], log: Log) -> None:
    """Without its interval, an estimate would lose its vote or take its precision from a rounded p."""
    if "estimate" not in columns or columns.keys() & {"interval", "lower", "upper", "se"}:
        return
    if _INTERVAL.search(fold(columns["estimate"])):
        return
    for column in spare:
        if _INTERVAL.search(fold(column)) and any(text.strip(" ([")[:1].isdigit() for text in table.cells(column)):
            fix = 'if it is the 95% interval, name it "95% CI", "lower" or "upper". If not, leave "CI" out of its name.'
            message = f'"{column}" looks like an interval, and would not be used.'
            log.error("similar-header", message, table.place(column=column), fix)
