"""Where each study's printed contrast lies along its variable's curve, for drawing."""

from collections.abc import Iterator, Mapping, Sequence
from math import exp, floor, log10

import numpy as np

from synthbn.methods.effects.knots import Axis
from synthbn.methods.effects.observations import Observation
from synthbn.methods.effects.population import Population
from synthbn.model.arrays import Flags
from synthbn.model.effects import Chord


def chords(observations: Sequence[Observation], axes: Mapping[str, Axis], population: Population) -> Iterator[Chord]:
    """Two groups stand at their medians. A ratio per step is scaled to run from the lower quartile to the upper."""
    spans: dict[object, tuple[float, float, float]] = {}  # many studies make the same comparison
    for o in sorted(observations, key=lambda o: o.finding.place.row or 0):
        if o.estimate is None or o.is_trend or not (axis := axes.get(o.variable)):
            continue
        if (term := (o.variable, o.sides, o.step)) not in spans:
            spans[term] = _span(o, axis, population)
        start, end, steps = spans[term]
        if start != end:
            f, ratio = o.finding, exp(np.clip(o.estimate * steps, -30, 30))
            yield Chord(f.study, f.variable, f.comparison, start, end, ratio, f.adjusted and not f.is_related)


def _span(o: Observation, axis: Axis, population: Population) -> tuple[float, float, float]:
    """Where a chord starts and ends, and how many times the printed contrast lies between."""
    if o.sides:
        end, start = (_quantile(axis, population, population.members(o.variable, side), 0.5) for side in o.sides)
        return start, end, 1.0
    assert o.step
    numbers = population.patients.numbers[o.variable]
    reached = (numbers >= o.step.ends[0]) & (numbers <= o.step.ends[1])
    start, end = (_quantile(axis, population, reached, share) for share in (0.25, 0.75))
    order = np.argsort(numbers)
    first, last = np.interp([start, end], numbers[order], o.step.column(o.variable, population)[order])
    return start, end, last - first


def _quantile(axis: Axis, population: Population, members: Flags, share: float) -> float:
    """Rounded, and held within the knots, so that it gives no patient's number away."""
    number = np.quantile(axis.numbers[members], share, weights=population.weights[members], method="inverted_cdf")
    digits = -floor(log10(np.diff(axis.knots).min() / 2))
    return float(np.clip(round(float(number), digits), axis.knots[0], axis.knots[-1]))
