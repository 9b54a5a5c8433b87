"""From a file in any layout to a table with one row for each finding."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path

from synthbn.files.cells import log_measure
from synthbn.files.headers import SPELLINGS, field_name, key, level_in_header, measure_in
from synthbn.files.sheet.layouts.analyses import mark_univariable, one_analysis
from synthbn.files.sheet.layouts.asking import DRAFT_COLUMNS, Asker
from synthbn.files.sheet.layouts.covidence import REVIEWER, consensus_only
from synthbn.files.sheet.layouts.linked import join_sheets
from synthbn.files.sheet.layouts.lists import from_lists
from synthbn.files.sheet.layouts.naming import (
    ask_for_study,
    ask_of_authors,
    ask_of_unread,
    with_counts,
    with_labels,
    with_log_ratios,
    with_size,
    without_misfits,
)
from synthbn.files.sheet.layouts.one_factor import with_one_variable
from synthbn.files.sheet.layouts.reshaping import column_for, renamed
from synthbn.files.sheet.layouts.revman import NUMBERS, from_revman, is_revman
from synthbn.files.sheet.layouts.two_rows import join_header_rows
from synthbn.files.sheet.layouts.unread_analyses import ask_of_unread_analyses
from synthbn.files.sheet.layouts.wide import by_outcome, from_wide
from synthbn.files.sheet.options import NO_COLUMN, SheetOptions
from synthbn.files.table.reader import Table, read_table, sheet_names
from synthbn.files.table.sheet import loading_once
from synthbn.model.answers import Edit
from synthbn.model.problems import InputError, Log, suggest
from synthbn.model.spec import Model
from synthbn.model.text import fold

Opened = tuple[Table, list[Table]]
"""A file's table of findings, and the sheets that it came from, as typed."""
_LEAVE_ROWS_UNREAD = ("no-column", "likely-column", "which-scale")
_OF_STUDY = ("study", "year", "n", "outcome")
_OF_FINDING = ("variable", "comparison", "measure", "subgroup", "model", "preferred", "sd")


def read_long(paths: Sequence[Path], log: Log, options: SheetOptions, model: Model | None) -> list[Table]:
    """A table for each file, with a column for the study, the variable and some result."""
    ask = Asker(options.columns, model, log)
    ask.check(len(paths))
    return long_tables([open_sheet(path, options.sheet, ask) for path in paths], ask, options.with_univariable)


def long_tables(opened: Sequence[Opened], ask: Asker, with_univariable: bool) -> list[Table]:
    log = ask.log
    as_typed = [sheet for _, sheets in opened for sheet in sheets]
    for field, names in ask.headers.items():
        for name in names:
            if name != NO_COLUMN and not any(sheet.find(name) for sheet in as_typed):
                fix = suggest(name, [column for sheet in as_typed for column in sheet.headers])
                others = [other for other in names if other != name]
                forget = [Edit(("columns",), {field: others or None}, "to do without it")] if ask.model else []
                log.error("no-column", f'The sheet has no column "{name}".', ask.place(field), fix, *forget)
                log.stop_on_errors()
    tables = [with_size(_lengthened(table, ask.about(sheets[0]), with_univariable)) for table, sheets in opened]
    if any(problem.code in _LEAVE_ROWS_UNREAD for problem in log.problems):
        log.stop_on_errors()
    return tables


def _lengthened(table: Table, ask: Asker, with_univariable: bool) -> Table:
    log = ask.log
    if is_revman(table):
        return from_revman(table, ask)
    if not column_for(table, "variable"):
        table = join_header_rows(table, log)
    table = with_labels(without_misfits(table, ask), _OF_STUDY, ask)
    table = with_counts(consensus_only(table, log))
    if not column_for(table, "study"):
        ask_for_study(table, ask)
    ask_of_authors(table, ask)
    if not column_for(table, "variable") and (lists := from_lists(table, ask)) is not None:
        return mark_univariable(lists, log)
    table = by_outcome(table, log)
    if not column_for(table, "variable") and (wide := from_wide(table, ask)) is not None:
        return mark_univariable(wide, log)
    table = with_log_ratios(with_labels(one_analysis(table, log, with_univariable), _OF_FINDING, ask), ask)
    ask_of_unread(table, ask)
    if not column_for(table, "variable"):
        table = with_one_variable(table, ask)
    table = mark_univariable(table, log)
    ask_of_unread_analyses(table, ask)
    return table


def by_headers(table: Table, ask: Asker) -> Table:
    """As far as the columns' own names go, for a table whose layout is not yet known."""
    return with_labels(without_misfits(table, ask), (*_OF_STUDY, *_OF_FINDING), ask)


def _with_map(table: Table, mapped: dict[str, tuple[str, ...]]) -> Table:
    """Mapped columns take their field's name, and any column that would compete steps aside."""
    names = {column: field for field, headers in mapped.items() for column in map(table.find, headers) if column}
    declined = {field for field, headers in mapped.items() if headers == (NO_COLUMN,)}
    taken = declined | set(map(field_name, names.values())) - {""}
    rivals = {column for column in table.headers if column not in names and field_name(column) in taken}
    namesakes = {c: f"{c} (not used)" for c in table.headers if c not in names and key(c) in map(key, names.values())}
    # "HR (95% CI)" and "logHR" keep their names, which say the measure and the scale.
    for column in [column for column, name in names.items() if name == "estimate"]:
        if measure_in(column) or log_measure(column) is not None:
            del names[column]
    # Another confidence level must outlive the header that named it.
    templates = {"estimate": "estimate {}% CI", "interval": "{}% CI", "lower": "lower {}%", "upper": "upper {}%"}
    for column, name in names.items():
        if name in templates and (level := level_in_header(column)) not in (None, 95):
            names[column] = templates[name].format(f"{level:g}")
    return replace(renamed(table, names | namesakes), carried=frozenset(rivals - namesakes.keys()))


def _as_draft(path: Path, sheet: str | None, ask: Asker) -> Table | None:
    """The worksheet that a model names is one of the user's own workbook, and a draft beside that has no such."""
    if sheet is None or not ask.has_several_sheets or fold(sheet) in map(fold, sheet_names(path)):
        return None
    said = Log()
    with suppress(InputError):
        if ask.fixed_columns(table := read_table(path, said, expect=DRAFT_COLUMNS)):
            ask.log.extend(said.problems)
            return table
    return None


@loading_once()
def open_sheet(path: Path, sheet: str | None, ask: Asker) -> Opened:
    log, mapped = ask.log, ask.headers
    expect = [name for field, others in SPELLINGS.items() for name in (field, *others)]
    expect += [*chain(*mapped.values()), *REVIEWER, *NUMBERS, "variables tested", "significant variables"]
    if draft := _as_draft(path, sheet, ask):
        return _with_map(draft, ask.about(draft).headers), [draft]
    said = Log()
    first = read_table(path, said, sheet=sheet, expect=expect)
    mapped = ask.about(first).headers
    tables, logs = {first.sheet: first}, {first.sheet: said}
    for name in sheet_names(path) if first.sheet else ():
        if name not in tables:
            try:
                tables[name] = read_table(path, logs.setdefault(name, Log()), sheet=name, expect=expect)
            except InputError:
                continue  # An empty sheet, or one of remarks, is no sheet of studies.
    joining = Log()
    joined = join_sheets([_with_map(table, mapped) for table in tables.values()], sheet is not None, joining)
    if joined is None:
        log.extend(said.problems)
        return _with_map(first, mapped), [first]
    table, names = joined
    table = replace(table, linked={name: tables[name].set_aside for name in names})
    # The reader's word that it read one sheet and not the others is no longer true.
    log.extend(problem for name in names for problem in logs[name].problems if problem.place.sheet)
    log.extend(joining.problems)
    return table, [tables[name] for name in names]
