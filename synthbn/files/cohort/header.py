"""Which column holds a variable, and the unit that its header gives."""

import re
from collections.abc import Collection, Iterable

from synthbn.files.headers import key, letters, unit_splits
from synthbn.files.table.reader import Table
from synthbn.model import units
from synthbn.model.answers import FILL_IN, Edit
from synthbn.model.problems import Log
from synthbn.model.text import fold
from synthbn.model.variable import Variable

_ALSO_WORDS = ("d", "g", "h", "m", "y", "in", "min")
_PER = re.compile(r"[^/]*(?:g|mol|u|eq|l|\d|cells)/\S+")


def header_words(header: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header))))


def find_column(table: Table, variable: Variable, barred: Collection[str | None] = ()) -> str | None:
    """The variable's column: its `column` if set, else its name or an alias, with or without a unit after it."""
    return next(iter(candidates(table, variable, barred)), None)


def candidates(table: Table, variable: Variable, barred: Collection[str | None] = ()) -> list[str]:
    """The column with the very name; failing that, each one that adds a unit to the name."""
    for name in _names(variable):
        if (column := table.find(name)) and column not in barred:
            return [column]
    keys = set(map(key, _names(variable)))
    return [
        column
        for column, header in table.headers.items()
        if column not in barred and (split := _split(header, variable)) and key(split[0]) in keys
    ]


def short_forms(name: str, headers: Iterable[str]) -> list[str]:
    """The headers that may abbreviate a name, or it them: `bili` for bilirubin, `alk.phos` for ALP."""

    def abbreviates(short: str, long: str) -> bool:
        rest = iter(long)
        return len(short) >= 3 and short[:2] == long[:2] and all(letter in rest for letter in short)

    def fits(header: str) -> bool:
        bare = re.sub(r"[(\[].*", "", header)
        short, long = sorted((letters(name), letters(bare)), key=len)
        # "CD4" is not short for "CD45".
        return abbreviates(short, long) and re.findall(r"\d+", short) == re.findall(r"\d+", long)

    return list(filter(fits, headers))


def unit_in_header(header: str) -> str:
    split = _split(header, Variable("", ("<0", ">=0")))
    return split[1] if split else ""


def states_unit(header: str, variable: Variable) -> bool:
    return _split(header, variable) is not None


def _names(variable: Variable) -> tuple[str, ...]:
    return (variable.column,) if variable.column else (variable.name, *variable.aliases)


def _split(header: str, variable: Variable) -> tuple[str, str] | None:
    """A header's name and unit, if it ends in one."""
    own = {units.spelling(unit) for unit in (variable.band_unit, *variable.convert)}
    for name, unit, is_bracketed in unit_splits(header) if variable.bands else ():
        if unit in own or (is_bracketed and (units.is_unit(unit) or _PER.fullmatch(unit))):
            return name, unit
        converts = bool(variable.band_unit and units.factor(unit, variable.band_unit, variable.convert))
        # "vitamin D" is not in days, nor are "pack years" in years.
        is_word = unit in _ALSO_WORDS or any(
            re.split(r"[\W_]", fold(text))[-1] == unit for text in (variable.name, variable.band_unit)
        )
        if units.is_unit(unit) and (converts or not is_word):
            return name, unit
    return None


def header_scale(table: Table, column: str, variable: Variable, log: Log, given: str = "") -> float | None:
    """What turns the column's numbers into the variable's unit. None, with an error, if that is not known.

    `given` is the unit that the user says they are in.
    """
    header, place = table.headers[column], table.place(column=column)
    stated = split[1] if (split := _split(header, variable)) else ""
    if given and stated and units.factor(given, stated) != 1:
        message = f'The column "{header}" is in {stated} by its header, not in {given}.'
        log.error("unit-conflict", message, place, "leave the unit to the header, or correct that.")
        return None
    unit, own = given or stated, variable.band_unit
    if not unit:
        return 1.0
    if not own:
        if not given and (units.is_unrivalled(unit) or key(header) in map(key, _names(variable))):
            return 1.0
        message = f'The column "{header}" is in {unit}, but the model does not say what unit "{variable.name}" is in.'
        edit = Edit(("variables", variable.name), {"unit": unit}, f"if they are in {unit} too")
        log.error("no-unit", message, place, "give this variable the unit of its states.", edit)
        return None
    if (scale := units.factor(unit, own, variable.convert)) is None:
        message = f'The column "{header}" is in {unit}, which does not convert to the {own} of "{variable.name}".'
        convert = {"convert": variable.convert | {unit: FILL_IN}}
        edit = Edit(("variables", variable.name), convert, f"1 {unit} is this many {own}")
        log.error("unit-conflict", message, place, "correct the unit, or say how it converts.", edit)
    elif scale != 1:
        log.note("converted", f'The column "{header}" was converted to {own}: 1 {unit} is {scale:.6g} {own}.', place)
    return scale
