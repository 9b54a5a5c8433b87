"""The factors of a Cox fit that come from a cohort's own columns."""

from itertools import pairwise
from math import ceil, floor, log10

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
from synthbn.model.problems import Log
from synthbn.model.spec import VariableSpec
from synthbn.model.text import plural
from synthbn.model.variable import Variable

_MOST_BANDS = 8
_FEWEST_PATIENTS = 5


def factor_of(column: Column, log: Log, *, per_unit: bool) -> tuple[VariableSpec, bool] | None:
    """A column's states, and whether they are only the bands of a per-unit term. None follows an error."""
    name, place = column.name, column.table.place(column=column.name)
    typed = column.parse(as_number)
    if per_unit or is_measured(typed):
        numbers = read_numbers(column.table, name, log)
        numbers = numbers[~np.isnan(numbers)]
        if_true = "give this factor's bands, with both of these."
        refuse_codes(column, typed, log, if_true, OWN_STATES, Option("per_unit", name), measured=True)
        if len(np.unique(numbers.round(6))) > 1:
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
    message = f'"{name}" does not vary between patients, so its effect cannot be estimated.'
    log.error("constant", message, place, "leave it out.")
    return None


def closed_bands(numbers: Floats) -> tuple[tuple[str, ...], tuple[float, ...]]:
    """Bands with round edges that cover the numbers, and each band's mean, cut to a hundredth of the round step.

    A band of very few patients joins its neighbour, so that no mean is one patient's value. The numbers must differ.
    """
    step = _round_step(float(np.ptp(numbers)) / _MOST_BANDS)
    grid = np.round(np.arange(floor(numbers.min() / step) - 1, ceil(numbers.max() / step) + 2) * step, 9) + 0.0
    edges = grid[(grid >= grid[grid <= numbers.min()].max()) & (grid <= grid[grid >= numbers.max()].min())].tolist()
    kept = edges[:1]
    for edge in edges[1:-1]:
        if min(np.sum((numbers >= kept[-1]) & (numbers < edge)), np.sum(numbers >= edge)) >= _FEWEST_PATIENTS:
            kept.append(edge)
    if len(kept) == 1:
        return _labels([edges[0], edges[len(edges) // 2], edges[-1]]), ()
    band = np.searchsorted(kept, numbers, side="right") - 1
    means = np.bincount(band, numbers) / np.bincount(band)
    typical = np.maximum(np.round(np.floor(means / step * 100) * step / 100, 9), kept)
    return _labels([*kept, edges[-1]]), tuple(typical.tolist())


def _round_step(least: float) -> float:
    power = 10.0 ** floor(log10(least))
    return next(digit * power for digit in (1, 2, 5, 10) if digit * power >= least)


def _labels(edges: list[float]) -> tuple[str, ...]:
    *inner, (low, high) = pairwise(np.format_float_positional(edge, trim="-") for edge in edges)
    return (*(f"{start} to <{end}" for start, end in inner), f"{low} to {high}")
