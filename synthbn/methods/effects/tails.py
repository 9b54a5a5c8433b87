"""How far the evidence carries a curve into a long tail.

A ratio between groups tells how their typical patients differ, and nothing of the few who lie far beyond them. A ratio
per unit is a claim about every number.
"""

from collections.abc import Sequence
from math import inf, log

import numpy as np

from synthbn.methods.effects.knots import Axis
from synthbn.methods.effects.observations import Observation
from synthbn.methods.effects.population import Population
from synthbn.model.arrays import Flags, Floats
from synthbn.model.variable import Variable

_MOST_BEYOND = 2.0
"""Beyond its reach, a curve's ratio changes by this factor at most."""

Reach = tuple[float, float]


def reach_of(variable: Variable, axis: Axis, rows: Sequence[Observation], population: Population) -> Reach:
    """The medians of the outermost groups, the model's own states among them, on a side with a long tail.

    A tail is long if its last knot is past Tukey's fence (Exploratory Data Analysis, 1977), as a Normal's is not.
    """
    name, codes = variable.name, population.patients.codes[variable.name]

    def quantile(members: Flags, share: float) -> float:
        return float(
            np.quantile(axis.numbers[members], share, weights=population.weights[members], method="inverted_cdf")
        )

    groups = [codes == code for code in range(len(variable.states))]
    groups += [population.members(name, side) for side in {side for o in rows for side in o.sides or ()}]
    reached: list[float] = []
    for step in {o.step for o in rows if o.step and o.estimate is not None}:
        if step.scale == "quantile":
            places = step.column(name, population)
            groups += [places == places.min(), places == places.max()]
        elif step.scale != "state":
            reached += step.ends
    reached += [quantile(members, 0.5) for members in groups]
    lower, upper = (quantile(codes >= 0, share) for share in (0.25, 0.75))
    fence = 1.5 * (upper - lower)
    return (
        min(reached) if axis.knots[0] < lower - fence else -inf,
        max(reached) if axis.knots[-1] > upper + fence else inf,
    )


def flattened(rises: Floats, knots: Sequence[float], reach: Reach, stretches: Floats, weights: Floats) -> Floats:
    """The rise of each stretch, with the curve held beyond its reach. `stretches` has a row for each patient.

    That alone would leave the outermost group short of the ratio that the studies found. So the rest of the curve
    steepens to make up for it, by least squares.
    """
    centred = stretches - weights @ stretches / weights.sum()
    whole, held = centred @ rises, centred @ _held(rises, knots, reach)
    steeper = weights @ (held * whole) / (weights @ held**2) if held.any() else 1.0
    return _held(rises * steeper, knots, reach)


def _held(rises: Floats, knots: Sequence[float], reach: Reach) -> Floats:
    heights = np.r_[0, rises.cumsum()]
    vouched = np.interp(np.clip(knots, *reach), knots, heights)
    return np.asarray(np.diff(heights.clip(vouched - log(_MOST_BEYOND), vouched + log(_MOST_BEYOND))))
