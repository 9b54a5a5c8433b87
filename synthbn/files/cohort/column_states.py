"""The states that a cohort's column suggests, where no file gives them."""

import numpy as np

from synthbn.files.cells import CellError, is_excel_error, is_missing, shown
from synthbn.files.cohort.codes import missing_codes
from synthbn.files.cohort.column import Column
from synthbn.model.answers import Answer
from synthbn.model.arrays import Floats
from synthbn.model.problems import Log
from synthbn.model.ranges import parse_ranges
from synthbn.model.text import fold
from synthbn.model.variable import Variable

MOST_STATES = 20
LONGEST_LABEL = 200
_FEW_NUMBERS = 6
_ABSENT = ("no", "n", "false", "absent", "none", "never", "negative", "normal")


def is_measured(typed: Floats) -> bool:
    """For a column's distinct values: whether it has too many numbers for each to be a state."""
    return len(np.unique(typed[~np.isnan(typed)])) > _FEW_NUMBERS


def refuse_codes(column: Column, typed: Floats, log: Log, if_true: str, *answers: Answer, measured: bool) -> None:
    """Numbers such as 999. Unless the column is `measured`, -1 may be one of a few levels."""
    for k in np.flatnonzero(missing_codes(typed, Variable(column.name, ()), 1.0)).tolist():
        if measured or abs(typed[k]) > 9:
            column.faults[k] = CellError(
                f'{shown(column.texts[k])} looks like a code for a missing value, not a value of "{column.name}".',
                f"leave the cell blank if it is unknown. If it is true, {if_true}",
                *answers,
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
