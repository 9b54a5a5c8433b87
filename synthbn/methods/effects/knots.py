"""Where a number's curve may bend, and where it levels off. Nothing here rests on only a few reference patients."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import floor, log10

import numpy as np

from synthbn.methods.effects.population import Population, even_numbers
from synthbn.methods.effects.shapes import follows_the_number, with_room
from synthbn.methods.effects.spread import Spread
from synthbn.model.arrays import Codes, Floats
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
    known = [measured[variable.locate(measured) == code] for code in range(len(variable.states))]

    def spread_over(code: int, order: Floats) -> Floats:
        in_state = made_up[variable.locate(made_up) == code]
        return np.asarray(np.quantile(in_state, _mid_ranks(order, weights[codes == code])))

    for code, own in enumerate(known):
        members = codes == code
        if len(own) >= 2 * FEWEST_PATIENTS:
            trimmed[members] = numbers[members].clip(own[FEWEST_PATIENTS - 1], own[-FEWEST_PATIENTS])
        elif len(own):
            numbers[members] = spread_over(code, numbers[members])
            trimmed[members] = spread_over(code, np.arange(float(members.sum())))
    knots = _round_knots(variable, trimmed, codes, weights)
    for code, own in enumerate(known):
        if len(own) >= 2 * FEWEST_PATIENTS:
            knots = _without_thin_stretches(knots, own, variable)
            if _thin_stretch(knots, own):  # the state's last knot has to stay, so its patients' numbers go
                numbers[codes == code] = spread_over(code, numbers[codes == code])
    return Axis(tuple(knots), numbers)


def _round_knots(variable: Variable, numbers: Floats, codes: Codes, weights: Floats) -> list[float]:
    knots = set(np.quantile(numbers, _QUANTILES, weights=weights, method="inverted_cdf").tolist())
    for code in set(range(len(variable.states))) - set(variable.locate(np.array(list(knots))).tolist()):
        members = codes == code
        knots.add(float(np.quantile(numbers[members], 0.5, weights=weights[members], method="inverted_cdf")))
    return sorted({_rounded(knot, min(abs(knot - other) for other in knots - {knot}), variable) for knot in knots})


def _thin_stretch(knots: Sequence[float], known: Floats) -> tuple[float, float] | None:
    """The first that holds some of one state's `known` numbers, but too few for their average to be stored."""
    for low, high in pairwise(knots):
        inside = np.count_nonzero((low < known) & (known < high))
        if 0 < (inside or np.count_nonzero(known == high)) < FEWEST_PATIENTS:
            return low, high
    return None


def _without_thin_stretches(knots: Sequence[float], known: Floats, variable: Variable) -> list[float]:
    """Each is joined to its neighbour in the state of the `known` numbers. The curve's ends are the last to go."""
    kept, (code,) = list(knots), variable.locate(known[:1])
    while ends := _thin_stretch(kept, known):
        own = np.array(kept)[variable.locate(np.array(kept)) == code].tolist()
        if len(own) == 1:
            break
        kept.remove(min((end for end in ends[::-1] if end in own), key=lambda end: end in (kept[0], kept[-1])))
    return kept


def _mid_ranks(numbers: Floats, weights: Floats) -> Floats:
    mass = np.bincount(index := np.unique(numbers, return_inverse=True)[1], weights) / weights.sum()
    return np.asarray((np.cumsum(mass) - mass / 2)[index])


def _rounded(knot: float, gap: float, variable: Variable) -> float:
    """As round as it can be while it keeps its state, and its distance from the nearest knot."""
    fewest = -floor(log10(gap / 2))
    tries = np.array([*(round(knot, digits) for digits in range(fewest, fewest + 6)), knot])
    states = variable.locate(tries)
    return float(tries[states == states[-1]][0]) + 0.0  # never -0
