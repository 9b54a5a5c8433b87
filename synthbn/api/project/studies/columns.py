"""What each column of a sheet is read as, and the edit that has it read as something else."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath

from synthbn.files.cells import log_measure, parse_measure
from synthbn.files.field_names import FIELD_NAMES
from synthbn.files.headers import field_name, key, measure_in
from synthbn.files.sheet.columns import find_columns
from synthbn.files.sheet.layouts.asking import Asker
from synthbn.files.sheet.layouts.recognise import Opened, by_headers
from synthbn.files.sheet.options import NO_COLUMN
from synthbn.files.sheet.qualifiers import find_qualifiers
from synthbn.files.table.reader import Table
from synthbn.model.answers import Edit
from synthbn.model.problems import Log, refusal
from synthbn.model.spec import Model

BY_LAYOUT, QUALIFIER = "by-layout", "qualifier"
"""Readings that follow from the sheet itself, and cannot be chosen."""
_SHOWN_ROWS = 8


@dataclass(frozen=True)
class SheetColumn:
    header: str
    letter: str
    read_as: str
    """Empty for one that is only carried along."""
    cells: list[str]
    is_empty: bool
    is_fixed: bool = False
    """Whether it is one of a draft's own, which nothing in [columns] bears on."""

    @property
    def is_extra(self) -> bool:
        return not (self.read_as or self.is_empty or self.is_fixed)


@dataclass(frozen=True)
class Preview:
    file: str
    sheet: str
    size: int
    row_numbers: list[int]
    columns: list[SheetColumn]


def previews_of(opened: Sequence[Opened], tables: Sequence[Table] | None, model: Model) -> list[Preview]:
    """`tables` are the same files in the long layout, if they could be brought to it."""
    ask = Asker(model.spec.columns, model, Log())
    tables = tables or [by_headers(table, ask.about(sheets[0])) for table, sheets in opened]
    return [
        _preview(sheet, _readings(table, model), ask)
        for (_, sheets), table in zip(opened, tables, strict=True)
        for sheet in sheets
    ]


def _preview(sheet: Table, readings: Mapping[tuple[str, str], str], ask: Asker) -> Preview:
    matched = {key(header): field for field, headers in ask.about(sheet).headers.items() for header in headers}
    fixed = ask.fixed_columns(sheet)
    columns = []
    for header in sheet.headers:
        letter = sheet.letters.get(header, header)
        chosen = matched.get(key(header), "")
        read_as = readings.get((sheet.sheet, letter), "") if chosen in ("", "estimate") else chosen
        read_as = read_as or chosen
        if read_as and read_as not in (*FIELD_NAMES, QUALIFIER):
            read_as = field_name(read_as) or BY_LAYOUT
        cells = sheet.cells(header)
        columns.append(
            SheetColumn(header, letter, read_as, cells[:_SHOWN_ROWS].tolist(), not any(cells), header in fixed)
        )
    return Preview(PurePath(sheet.name).name, sheet.sheet, len(sheet), sheet.rows[:_SHOWN_ROWS].tolist(), columns)


def _readings(table: Table, model: Model) -> dict[tuple[str, str], str]:
    """By worksheet and letter. Each field is traced back to the cells in which it was typed."""
    fields = find_columns(table, Log())
    qualifiers = find_qualifiers(table, fields, [*model.spec.filter, *model.spec.exclude])
    qualifying = [*qualifiers.columns.values(), *qualifiers.codes, *filter(None, [table.find("reported")])]
    readings = {spot: QUALIFIER for column in qualifying for spot in _typed_in(table, column)}
    held: dict[tuple[str, str], list[str]] = defaultdict(list)
    for field, column in fields.items():
        spots = _typed_in(table, column)
        for spot in spots:
            held[spot].append(BY_LAYOUT if len(spots) > 1 else _of_estimate(column) if field == "estimate" else field)
    for spot, names in held.items():
        readings[spot] = BY_LAYOUT if "variable" in names and len(names) > 1 else names[0]
    return readings


def _typed_in(table: Table, column: str) -> set[tuple[str, str]]:
    if column in table.origins:
        return {(place.sheet, place.column) for place in table.origins[column] if place}
    return {(table.sheet, table.letters.get(column, column))}


def _of_estimate(header: str) -> str:
    """A header may also say the measure, and that it is logged."""
    logged = log_measure(header)
    name = f"{'' if logged is None else 'log'}{parse_measure(logged or measure_in(header)) or ''}"
    return name if name in FIELD_NAMES else "estimate" if logged is None else "coefficient"


def matching(
    given: Mapping[str, Sequence[str]], previews: Sequence[Preview], file: str, column: SheetColumn, field: str
) -> Edit:
    """With no `field`, the column is only carried along. What was matched for the other files stays."""
    elsewhere = [other for preview in previews if preview.file != file for other in preview.columns]
    elsewhere = [other for other in elsewhere if not other.is_fixed]
    of_others = {key(other.header) for other in elsewhere}
    matches: dict[str, list[str]] = {}
    for name, headers in given.items():
        is_rival = bool(field) and field_name(name) == field_name(field)
        kept = [header for header in headers if key(header) != key(column.header)]
        matches[name] = [header for header in kept if not is_rival or key(header) in of_others]
    if field:
        matches[field] = [*matches.get(field, ()), column.header]
    elif column.read_as in FIELD_NAMES:
        declined = field_name(column.read_as)
        if not any(field_name(other.read_as) == declined for other in elsewhere):
            matches[declined] = [NO_COLUMN]
        elif field_name(column.header):
            message = f'Another sheet also has a column for "{FIELD_NAMES[declined]}", and would lose it too.'
            raise refusal("given-twice", message, fix=f'rename "{column.header}" in Excel.')
    changed = {name: headers for name, headers in matches.items() if headers != list(given.get(name, ()))}
    return Edit(("columns",), {name: names[0] if len(names) == 1 else names or None for name, names in changed.items()})
