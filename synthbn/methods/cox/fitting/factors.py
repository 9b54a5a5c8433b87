"""The factors of a Cox fit that come from a cohort's own columns."""

from itertools import pairwise
from math import floor, log10

import numpy as np

from synthbn.files.cells import as_number
from synthbn.files.cohort.column import Column
from synthbn.files.cohort.column_states import (
    LONGEST_LABEL,
    MOST_STATES,
    distinct_labels,
    is_measured,
    ordered_states,
    refuse_codes,
)
from synthbn.files.cohort.reader import read_numbers
from synthbn.methods.cox.options import OWN_STATES
from synthbn.model.answers import Option
from synthbn.model.arrays import Floats
from synthbn.model.disclosure import FEWEST_PATIENTS
from synthbn.model.problems import Log
from synthbn.model.spec import VariableSpec
from synthbn.model.text import plural
from synthbn.model.variable import Variable

_MOST_BANDS = 8


def factor_of(column: Column, log: Log, *, per_unit: bool) -> tuple[VariableSpec, bool] | None:
    """A column's states, and whether they are only the bands of a per-unit term. None follows an error."""
    name, place = column.name, column.table.place(column=column.name)
    typed = column.parse(as_number)
    if per_unit or is_measured(typed):
        numbers = read_numbers(column.table, name, log)
        numbers = numbers[~np.isnan(numbers)]
        if_true = "give this factor's bands, with both of these."
        refuse_codes(column, typed, log, if_true, OWN_STATES, Option("per_unit", name), measured=True)
        if len(np.unique(_without_extremes(numbers).round(6))) > 1:
            bands, typical = closed_bands(numbers)
            return VariableSpec(states=bands, typical=typical), True
    else:
        labels = distinct_labels(column, typed)
        if len(labels) > MOST_STATES or any(len(label) > LONGEST_LABEL for label in labels):
            message = f'"{name}" is free text or has too many values to be states: {plural(len(labels), "value")}.'
            log.error("too-many-states", message, place, "group them into states, or leave it out.", OWN_STATES)
            return None
        if len(states := ordered_states(labels)) > 1:
            if fault := next(Variable(name, states).faults(), None):
                log.private.error("bad-states", f'In "{name}", {fault}', place, "give its states.", OWN_STATES)
                return None
            return VariableSpec(states=states), False
    message = f'"{name}" does not vary between patients, or only in a few, so its effect cannot be estimated.'
    log.error("constant", message, place, "leave it out.")
    return None


def closed_bands(numbers: Floats) -> tuple[tuple[str, ...], tuple[float, ...]]:
    """Bands with round edges that cover the numbers, and each band's mean, cut to a hundredth of the round step.

    A band of very few patients joins its neighbour, and the few at either end set no edge, so that no edge or mean is
    one patient's value. The other numbers must differ.
    """
    least, most = _without_extremes(numbers)[[0, -1]].tolist()
    step = _round_step((most - least) / _MOST_BANDS)
    grid = np.round(np.arange(floor(round(least / step, 9)), floor(round(most / step, 9)) + 2) * step, 9) + 0.0
    first = _outer_edge(grid[0], -step, numbers.min())
    kept, last = [max(first, 0.0) if numbers.min() >= 0 else first], _outer_edge(grid[-1], step, numbers.max())
    for edge in grid[1:-1].tolist():
        if min(np.sum((numbers >= kept[-1]) & (numbers < edge)), np.sum(numbers >= edge)) >= FEWEST_PATIENTS:
            kept.append(edge)
    band = np.searchsorted(kept, numbers, side="right") - 1
    means = np.bincount(band, numbers) / np.bincount(band)
    typical = np.maximum(np.round(np.floor(means / step * 100) * step / 100, 9), kept)
    return _labels([*kept, last]), tuple(typical.tolist())


def _without_extremes(numbers: Floats) -> Floats:
    """In order, less as many at each end as would be too few to show."""
    return np.sort(numbers)[FEWEST_PATIENTS - 1 : 1 - FEWEST_PATIENTS]


def _outer_edge(edge: float, step: float, extreme: float) -> float:
    """The edge, moved out by 0, 1, 4, 16... steps until it is past the extreme number, which it so tells little of."""
    steps = 0
    while (round(edge + steps * step, 9) - extreme) * step <= 0:
        steps = 4 * steps or 1
    return float(round(edge + steps * step, 9)) + 0.0


def _round_step(least: float) -> float:
    power = 10.0 ** floor(log10(least))
    return next(digit * power for digit in (1, 2, 5, 10) if digit * power >= least)


def _labels(edges: list[float]) -> tuple[str, ...]:
    *inner, (low, high) = pairwise(np.format_float_positional(edge, trim="-") for edge in edges)
    return (*(f"{start} to <{end}" for start, end in inner), f"{low} to {high}")
