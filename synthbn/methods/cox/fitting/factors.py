"""The factors of a Cox fit: from a cohort's own columns, or from a file of `[variables]` sections."""

import numpy as np

from synthbn.files.cells import CellError, as_number, is_excel_error, is_missing, shown
from synthbn.files.cohort.codes import missing_codes
from synthbn.files.cohort.column import Column
from synthbn.files.cohort.reader import read_numbers
from synthbn.files.table.reader import Table
from synthbn.methods.cox.fitting.bands import closed_bands
from synthbn.model.arrays import Floats
from synthbn.model.problems import Log
from synthbn.model.ranges import parse_ranges
from synthbn.model.spec import VariableSpec
from synthbn.model.text import fold, plural
from synthbn.model.variable import Variable

FEW_NUMBERS = 6
MOST_STATES = 20
LONGEST_LABEL = 200
_ABSENT = ("no", "n", "false", "absent", "none", "never", "negative", "normal")


def is_measured(typed: Floats) -> bool:
    """For a column's distinct values: whether it has too many numbers for each to be a state."""
    return len(np.unique(typed[~np.isnan(typed)])) > FEW_NUMBERS


def factor_of(table: Table, name: str, log: Log, *, per_unit: bool) -> tuple[VariableSpec, bool] | None:
    """A column's states, and whether they are only the bands of a per-unit term. None follows an error."""
    column = Column(table, name)
    typed = column.parse(as_number)
    if per_unit or is_measured(typed):
        numbers = read_numbers(table, name, log)
        _check_codes(column, typed, log)
        if len(np.unique(numbers[~np.isnan(numbers)].round(6))) > 1:
            states, typical = closed_bands(numbers[~np.isnan(numbers)])
            return VariableSpec(states=states, typical=typical), True
    elif len(labels := distinct_labels(column, typed)) > MOST_STATES or any(
        len(text) > LONGEST_LABEL for text in labels
    ):
        message = f'"{name}" is free text or has too many values to be states: {plural(len(labels), "value")}.'
        fix = "group them into states with --variables, or leave it out."
        log.error("too-many-states", message, table.place(column=name), fix)
        return None
    elif len(states := ordered_states(labels)) > 1:
        if fault := next(Variable(name, states).faults(), None):
            fix = "give its states with --variables."
            log.error("bad-states", f'In "{name}", {fault}', table.place(column=name), fix)
            return None
        return VariableSpec(states=states), False
    message = f'"{name}" does not vary between patients, so its effect cannot be estimated.'
    log.error("constant", message, table.place(column=name), "leave it out.")
    return None


def _check_codes(column: Column, typed: Floats, log: Log) -> None:
    for k in np.flatnonzero(missing_codes(typed, Variable(column.name, ()), 1.0)).tolist():
        column.faults[k] = CellError(
            f'{shown(column.texts[k])} looks like a code for a missing value, not a measurement of "{column.name}".',
            "leave the cell blank if it is unknown. If it is true, give the bands with --variables and --per-unit.",
        )
    column.report(log)


def distinct_labels(column: Column, typed: Floats) -> list[str]:
    """One spelling of each value: the commonest."""
    labels: dict[str, str] = {}
    for k in np.argsort(-np.bincount(column.index), kind="stable").tolist():
        text = " ".join(column.texts[k].split())
        if not np.isnan(typed[k]):
            text = np.format_float_positional(typed[k] + 0.0, trim="-")
        if not is_missing(text) and not is_excel_error(text):
            labels.setdefault(fold(text), text)
    return list(labels.values())


def ordered_states(labels: list[str]) -> tuple[str, ...]:
    """Without short forms such as `Y` beside `Yes`. The reference is first: an absence, or the lowest."""
    states = list(labels)
    for label in labels:
        others = tuple(other for other in states if other != label and "/" not in other)
        if Variable("", others).named(label) is not None:
            states.remove(label)
    return tuple(sorted(states, key=_position))


def _position(label: str) -> tuple[bool, bool, list[tuple[float, float]], str]:
    spans = [(span.low, span.high) for span in parse_ranges(label)]
    return fold(label) not in _ABSENT, not spans, spans, fold(label)
