"""Lines for a model file that let a state take more values. A number is given as a range, so that it stays a number.

A bare number in `values` is a code: it names its state, and an equation would use the state's typical value for it.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from math import ceil, floor, isfinite

import numpy as np

from synthbn.model.answers import Answer, Edit
from synthbn.model.ranges import Range
from synthbn.model.variable import Variable

UNDECIDED = "STATE"


def with_values(variable: Variable, added: Mapping[str, Sequence[str]], meaning: str = "") -> Edit:
    """The line keeps the variable's present `values`, since a model file can have only one."""
    values = {state: [*variable.values.get(state, ()), *added.get(state, ())] for state in {**variable.values, **added}}
    return Edit(("variables", variable.name), {"values": values}, meaning)


def is_undecided(answer: Answer) -> bool:
    """Whether it is a line that the user must finish in a text editor."""
    values = answer.keys.get("values") if isinstance(answer, Edit) else None
    return isinstance(values, Mapping) and UNDECIDED in values


def is_off_the_bands(number: float, variable: Variable) -> bool:
    """For a number that found no state: whether it is a measurement, and not a code or a grade."""
    return isfinite(number) and variable.is_continuous


def widened(variable: Variable, numbers: Collection[float]) -> Edit:
    """The end bands reach out to the numbers. Who gets a gap between two bands is for the user to say."""
    (lowest, low_code), (highest, high_code) = variable.bands[0], variable.bands[-1]
    added: dict[str, list[str]] = {}
    if (least := min(numbers)) <= lowest.low:
        below = Range(floor(least) - (least == lowest.low), lowest.low, has_high=not lowest.has_low)
        added.setdefault(variable.states[low_code], []).append(_label(below))
    if (most := max(numbers)) >= highest.high:
        above = Range(highest.high, ceil(most) + (most == highest.high), has_low=not highest.has_high)
        added.setdefault(variable.states[high_code], []).append(_label(above))
    for (lower, _), (upper, _) in pairwise(variable.bands):
        gap = Range(lower.high, upper.low, not lower.has_high, not upper.has_low)
        if gap.holds(np.array(list(numbers))).any():
            added.setdefault(UNDECIDED, []).append(_label(gap))
    return _with_ranges(variable, added, f"move each range from {UNDECIDED} to its state" * (UNDECIDED in added))


def vouched_for(variable: Variable, state: str, number: float) -> Edit:
    """For a number such as 999 that is true. A range that ends on it shows that the bands reach so far."""
    band = next(band for band, _ in variable.bands if band.holds(np.array(number)))
    span = Range(number - 1, number) if number - 1 > band.low else Range(number, min(number + 0.5, band.high))
    return _with_ranges(variable, {state: [_label(span)]}, "if it is true")


def _with_ranges(variable: Variable, added: Mapping[str, Sequence[str]], meaning: str) -> Edit:
    """A state of two ranges has no midpoint, so the midpoints that stand for the states now are written out."""
    edit = with_values(variable, added, meaning)
    midpoints = {(band.low + band.high) / 2 for band, _ in variable.bands}
    if set(variable.typical) == midpoints:
        return replace(edit, keys=edit.keys | {"typical": list(variable.typical)})
    return edit


def _label(span: Range) -> str:
    low, high = (np.format_float_positional(float(end), trim="-") for end in (span.low, span.high))
    return low if span.is_point else f"{'' if span.has_low else '>'}{low} to {'' if span.has_high else '<'}{high}"
