"""The shapes that a variable's effect may take.

Each variable's effect is a sum of columns with independent standard Normal coefficients, times its own scale. So the
size of a column says how likely that shape is thought beforehand: mostly a trend, with some room to bend and to step.
Every prior is centred on no effect, and none depends on which end of the states is listed first.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from math import sqrt

import numpy as np

from synthbn.methods.effects.population import Population
from synthbn.methods.effects.terms import Step
from synthbn.model.arrays import Floats
from synthbn.model.variable import Variable

_BEND = {"monotone": 0.1, "free": 0.5}  # a user who frees a curve expects it to turn
_TAIL = 1.5  # a skewed number may act as itself, as its logarithm, or more steeply than either
_STEP = 0.2
_UNEVEN = 0.5
_LEAST_SPREAD = 0.45  # that of a state which one patient in twenty has
_WAVES = 4
_MOST_SHAPES, _FEWEST_SHAPES = 500, 3
"""For all curves together, and for each. The fit's time grows as the cube of their number."""


def shapes(variable: Variable, steps: Sequence[Step], population: Population, knots: Sequence[float] = ()) -> Floats:
    """Patients by columns, with the trend scaled to an SD of 1/2, as an even split has (Gelman, Stat Med 2008)."""
    codes, size = population.patients.codes[variable.name], len(variable.states)
    indicators: Floats = np.eye(size)[codes]
    if variable.is_continuous:
        columns = np.column_stack([_curves(variable, steps, population), _STEP * indicators])
        return _straightened(columns, population.patients.numbers[variable.name], knots) if knots else columns
    if size > 2 and not variable.ordered:
        return indicators * sqrt(0.5)
    jumps = indicators[:, ::-1].cumsum(axis=1)[:, :-1]
    spread = max(2 * _sd(codes.astype(np.float64), population.weights), _LEAST_SPREAD)
    return np.asarray(np.c_[codes, _UNEVEN * jumps] if size > 2 else jumps, dtype=np.float64) / spread


def simplified(curves: Mapping[str, Floats], weights: Floats) -> dict[str, Floats]:
    """Where the curves are many, each keeps its trend and the principal components of its other shapes."""
    each = max(_MOST_SHAPES // max(len(curves), 1), _FEWEST_SHAPES)
    kept = dict(curves)
    for name, columns in curves.items():
        if columns.shape[1] > each and sum(one.shape[1] for one in curves.values()) > _MOST_SHAPES:
            _, axes = np.linalg.eigh(np.cov(columns[:, 1:].T, aweights=weights))
            kept[name] = np.c_[columns[:, 0], columns[:, 1:] @ axes[:, 1 - each :]]
    return kept


def follows_the_number(variable: Variable) -> bool:
    """Whether each state is one stretch of numbers, unlike an "abnormal" that holds both the low and the high."""
    return len(list(groupby(code for _, code in variable.bands))) == len(variable.states)


def with_room(variable: Variable, population: Population) -> Floats:
    """The patients' weights, with some room on the scale for each state, however few patients are in it."""
    codes = population.patients.codes[variable.name]
    shares = np.bincount(codes, population.weights)[codes]
    return np.asarray(population.weights * (0.8 + 0.2 / len(variable.states) / shares))


def _straightened(columns: Floats, numbers: Floats, knots: Sequence[float]) -> Floats:
    """Each column as straight lines from knot to knot, and level beyond them. So a curve has no jumps."""
    distinct, patients = np.unique(numbers, return_index=True)
    heights = [np.interp(knots, distinct, column) for column in columns[patients].T]
    return np.column_stack([np.interp(numbers, knots, height) for height in heights])


def _curves(variable: Variable, steps: Sequence[Step], population: Population) -> Floats:
    """A trend, the gap between the number and its rank, and waves along the rank.

    The trend is straight in the number. A skewed one leans up to halfway to its rank, which tames a long tail.
    The number is taken on the scale that most of the studies' `steps` have: itself, or its logarithm.
    """
    codes, numbers = population.patients.codes[variable.name], population.patients.numbers[variable.name]
    logs = [step for step in steps if step.scale == "log"]
    if len(logs) > sum(step.scale == "number" for step in steps):
        numbers = replace(logs[0], size=1.0).column(variable.name, population)
    weights = with_room(variable, population)
    distinct, index = np.unique(numbers, return_inverse=True)
    mass = np.bincount(index, weights)
    ranks = np.cumsum(mass) - mass / 2
    low, high = np.interp([0.01, 0.99], ranks, distinct)
    rank, raw = _halved(ranks[index], weights), _halved(numbers.clip(low, high), weights)
    skew = min(1.0, abs(float(weights @ (2 * raw) ** 3)))
    trend = _halved(raw + skew * rank if follows_the_number(variable) else codes.astype(np.float64), weights)
    bend = _BEND[variable.shape]
    waves = np.arange(2, 2 + _WAVES)
    bends = bend * np.cos(np.pi * np.outer(ranks[index], waves)) * 2 / waves
    return np.asarray(np.c_[trend, _TAIL * (raw - rank), bends])


def _sd(values: Floats, weights: Floats) -> float:
    return float(np.sqrt(weights @ (values - weights @ values) ** 2))


def _halved(values: Floats, weights: Floats) -> Floats:
    return (values - float(weights @ values)) / (2 * _sd(values, weights) or 1.0)
