"""From a file in any layout to a table with one row for each finding."""

from dataclasses import replace
from pathlib import Path

from synthbn.files.headers import SPELLINGS, field_name, key, measure_in
from synthbn.files.sheet.layouts.analyses import mark_univariable, one_analysis
from synthbn.files.sheet.layouts.covidence import REVIEWER, consensus_only
from synthbn.files.sheet.layouts.linked import join_sheets
from synthbn.files.sheet.layouts.lists import from_lists
from synthbn.files.sheet.layouts.reshaping import column_for, renamed
from synthbn.files.sheet.layouts.two_rows import join_header_rows
from synthbn.files.sheet.layouts.wide import from_wide
from synthbn.files.sheet.options import SheetOptions
from synthbn.files.table.reader import Table, read_table, sheet_names
from synthbn.model.problems import InputError, Log, suggest
from synthbn.model.spec import Model
from synthbn.model.text import listed

_WIDE_KEYS = ("variables", "minus")
_FIELDS = (*SPELLINGS, "tested", "id")


def read_long(path: Path, log: Log, options: SheetOptions, model: Model | None) -> Table:
    mapped = _column_map(model, log) if model else {field: listed(names)[0] for field, names in options.columns.items()}
    expect = [name for field, others in SPELLINGS.items() for name in (field, *others)]
    expect += [*mapped.values(), *REVIEWER, "variables tested", "significant variables"]
    table, joined = _read_sheets(path, log, options.sheet, expect, mapped)
    for field, name in mapped.items():
        if model and not any(t.find(name) for t in joined):
            message = f'The sheet has no column "{name}".'
            fix = suggest(name, [c for t in joined for c in t.headers])
            log.error("no-column", message, model.at("columns", field), fix)
            log.stop_on_errors()
    if not column_for(table, "variable"):
        table = join_header_rows(table, log)
    table = consensus_only(table, log)
    if column_for(table, "variable"):
        return mark_univariable(one_analysis(table, log), log)
    if not column_for(table, "study"):
        return table
    lists = from_lists(table, log)
    return mark_univariable(from_wide(table, model, log) if lists is None else lists, log)


def _column_map(model: Model, log: Log) -> dict[str, str]:
    for field, names in model.spec.columns.items():
        if field not in (*_FIELDS, *_WIDE_KEYS):
            fix = suggest(field, (*_WIDE_KEYS, *_FIELDS))
            log.error("not-a-field", f'"{field}" is not a column that synthbn reads.', model.at("columns", field), fix)
        elif len(names) > 1 and field != "variables":
            log.error("given-twice", f'"{field}" names several columns.', model.at("columns", field), "name one.")
    mapped = {field: names[0] for field, names in model.spec.columns.items() if field in _FIELDS}
    if len(set(map(key, mapped.values()))) < len(mapped):
        log.error("given-twice", "One column is named for two purposes.", model.at("columns"), "name each column once.")
    log.stop_on_errors()
    return mapped


def _with_map(table: Table, mapped: dict[str, str]) -> Table:
    """Mapped columns take their field's name, and any column that would compete steps aside."""
    names = {column: field for field, name in mapped.items() if (column := table.find(name))}
    for column in table.headers.keys() - names.keys():
        if key(column) in map(key, names.values()) or field_name(column) == "estimate" in names.values():
            names[column] = f"{column} (not used)"
    # "HR (95% CI)" keeps its name, which says the measure.
    return renamed(table, {c: name for c, name in names.items() if not (name == "estimate" and measure_in(c))})


def _read_sheets(
    path: Path, log: Log, sheet: str | None, expect: list[str], mapped: dict[str, str]
) -> tuple[Table, list[Table]]:
    """The table of findings, and the sheets that it came from, as typed."""
    said = Log()
    first = read_table(path, said, sheet=sheet, expect=expect)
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
