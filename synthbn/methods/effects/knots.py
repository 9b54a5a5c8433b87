"""Where a number's curve may bend, and where it levels off. Nothing here rests on only a few reference patients."""

from dataclasses import dataclass
from math import floor, log10

import numpy as np

from synthbn.methods.effects.population import Population, even_numbers
from synthbn.methods.effects.shapes import follows_the_number, with_room
from synthbn.methods.effects.spread import Spread
from synthbn.model.arrays import Floats
from synthbn.model.disclosure import FEWEST_PATIENTS
from synthbn.model.patients import Patients
from synthbn.model.variable import Variable

_QUANTILES = (0.01, 0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95, 0.99)


@dataclass(frozen=True, eq=False)
class Axis:
    """A curve's knots, and the population's `numbers` with made-up ones in any state that too few patients have."""

    knots: tuple[float, ...]
    numbers: Floats


def has_curve(spread: Spread) -> bool:
    """Where nothing tells how widely the numbers spread, nothing tells how steep a curve is, and the states serve."""
    return spread.variable.is_continuous and spread.has_scale and follows_the_number(spread.variable)


def axis_of(variable: Variable, population: Population, reference: Patients | None) -> Axis:
    """Knots at round numbers near fixed quantiles, with at least one in each state."""
    codes, weights = population.patients.codes[variable.name], with_room(variable, population)
    measured = np.sort(reference.numbers.get(variable.name, np.empty(0))) if reference else np.empty(0)
    made_up = even_numbers(variable, np.bincount(codes, weights).astype(np.float64))
    numbers = population.patients.numbers[variable.name].copy()
    trimmed = numbers.copy()
    for code in range(len(variable.states)):
        rows, known = codes == code, measured[variable.locate(measured) == code]
        if len(known) >= 2 * FEWEST_PATIENTS:
            trimmed[rows] = numbers[rows].clip(known[FEWEST_PATIENTS - 1], known[-FEWEST_PATIENTS])
        elif len(known):
            in_state = made_up[variable.locate(made_up) == code]
            numbers[rows] = np.quantile(in_state, _mid_ranks(numbers[rows], weights[rows]))
            trimmed[rows] = np.quantile(in_state, _mid_ranks(np.arange(float(rows.sum())), weights[rows]))
    knots = set(np.quantile(trimmed, _QUANTILES, weights=weights, method="inverted_cdf").tolist())
    for code in set(range(len(variable.states))) - set(variable.locate(np.array(list(knots))).tolist()):
        rows = codes == code
        knots.add(float(np.quantile(trimmed[rows], 0.5, weights=weights[rows], method="inverted_cdf")))
    rounded = {_rounded(knot, min(abs(knot - other) for other in knots - {knot}), variable) for knot in knots}
    return Axis(tuple(sorted(rounded)), numbers)


def _mid_ranks(numbers: Floats, weights: Floats) -> Floats:
    mass = np.bincount(index := np.unique(numbers, return_inverse=True)[1], weights) / weights.sum()
    return np.asarray((np.cumsum(mass) - mass / 2)[index])


def _rounded(knot: float, gap: float, variable: Variable) -> float:
    """As round as it can be while it keeps its state, and its distance from the nearest knot."""
    fewest = -floor(log10(gap / 2))
    tries = np.array([*(round(knot, digits) for digits in range(fewest, fewest + 6)), knot])
    states = variable.locate(tries)
    return float(tries[states == states[-1]][0]) + 0.0  # never -0
