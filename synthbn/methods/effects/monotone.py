"""A curve rises or falls throughout, unless a study shows the bend within itself.

Two studies with different cut points can always be reconciled by some bend. That is no evidence of one.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import sqrt

import numpy as np
from scipy.optimize import nnls

from synthbn.methods.effects.analyses import Analysis
from synthbn.methods.effects.observations import Observation
from synthbn.methods.effects.population import Population
from synthbn.methods.effects.shapes import follows_the_number
from synthbn.model.arrays import Floats
from synthbn.model.finding import Z95
from synthbn.model.variable import Variable

_LEAST_SLOPE = 0.1
"""No stretch of a curve is flatter than this share of its overall slope."""
_KNOTS = 16
_MOST_SWEEPS, _SETTLED = 50, 1e-6

Span = tuple[float, float]
"""The lowest and highest position of a group of patients."""


@dataclass(frozen=True, eq=False)
class Rises:
    """Linear in the coefficients: a curve's overall `slope`, and `steps`, all of which must have one sign.

    That is `way`, or where it is 0, the slope's own.
    """

    slope: Floats
    steps: Floats
    way: int


def is_monotone(variable: Variable, analyses: Sequence[Analysis], population: Population) -> bool:
    has_scale = follows_the_number(variable) if variable.is_continuous else len(variable.states) > 2
    if not has_scale or not variable.ordered or variable.shape == "free":
        return False
    studies = {}  # a cohort speaks once, by its adjusted rows if it has any
    for analysis in sorted(analyses, key=lambda analysis: not analysis.is_crude):
        if rows := [o for o in analysis.observations if o.variable == variable.name]:
            studies[analysis.patients] = rows
    return not _shows_a_bend(list(studies.values()), population.positions(variable), population)


def _shows_a_bend(studies: Sequence[Sequence[Observation]], positions: Floats, population: Population) -> bool:
    """Whether one study has both a significant rise and a significant fall.

    Studies that make the same several comparisons may also show it together (Stouffer's sum of z scores).
    """
    climbs = [dict(_climbs(rows, positions, population)) for rows in studies]
    alike: dict[frozenset[object], list[dict[object, float]]] = defaultdict(list)
    for study in climbs:
        alike[frozenset(study)].append(study)
    together = [
        {stretch: sum(study[stretch] for study in same) / sqrt(len(same)) for stretch in stretches}
        for stretches, same in alike.items()
    ]
    return any(min(z.values()) <= -Z95 and max(z.values()) >= Z95 for z in (*climbs, *together) if z)


def _climbs(rows: Sequence[Observation], positions: Floats, population: Population) -> Iterator[tuple[object, float]]:
    """Each stretch that a study compares, with the z score of the rise in risk along it."""

    def spans(o: Observation) -> list[Span]:
        groups = [positions[population.members(o.variable, side)] for side in o.sides or ()]
        return [(group.min(), group.max()) for group in groups]

    for o in rows:
        if o.step and o.step.scale == "number":
            yield o.step.ends, _z_score(o) * float(np.sign(o.step.size))
    grouped = [o for o in rows if o.sides]
    for o in grouped:
        exposed, reference = spans(o)
        yield from _climb(reference, exposed, _z_score(o))
    for first, second in combinations(grouped, 2):
        (start, reference), (end, other_reference) = spans(first), spans(second)
        a, b = first.finding.standard_error, second.finding.standard_error
        if reference == other_reference and first.estimate is not None and second.estimate is not None and a and b:
            # Ratios against one reference group correlate by about 1/2.
            yield from _climb(start, end, (second.estimate - first.estimate) / sqrt(a**2 + b**2 - a * b))


def _climb(start: Span, end: Span, z: float) -> Iterator[tuple[object, float]]:
    """A group that lies on both sides of the other gives a climb each way."""
    if end[1] > start[1]:
        yield (start[1], end[1], "above"), z
    if end[0] < start[0]:
        yield (end[0], start[0], "below"), -z
    if start[1] > end[1]:
        yield (end[1], start[1], "above"), -z
    if start[0] < end[0]:
        yield (start[0], end[0], "below"), z


def _z_score(o: Observation) -> float:
    if o.estimate is None:
        return o.sign * max(o.z[0], Z95 if o.finding.verdict else 0)
    if se := o.finding.standard_error:
        return o.estimate / se
    return float(np.sign(o.estimate)) * o.z[0]


def rises(variable: Variable, shapes: Floats, population: Population, way: int) -> Rises:
    """The curve is held at both ends of each state, and at evenly spaced ranks. Its first shape is its trend."""
    _, patients = np.unique(population.positions(variable), return_index=True)
    codes = population.patients.codes[variable.name][patients]
    edges = np.flatnonzero(np.diff(codes))
    evenly = np.linspace(0, len(patients) - 1, _KNOTS).round().astype(np.intp)
    steps = np.diff(shapes[patients[np.unique(np.r_[evenly, edges, edges + 1])]], axis=0)
    trend = shapes[:, 0] - population.weights @ shapes[:, 0]
    slope = (population.weights * trend) @ shapes / (population.weights @ trend**2)
    return Rises(slope, steps - _LEAST_SLOPE * np.outer(steps[:, 0], slope), way)


def nearest_monotone(mean: Floats, covariance: Floats, curves: Sequence[Rises]) -> Floats:
    """The mode of a Normal posterior among curves that keep to the way they run overall.

    Each curve in turn is mended given the others (Dykstra, JASA 1983;78:837), by a non-negative least squares.
    """
    parts = []
    for curve in curves:
        own = np.flatnonzero(curve.steps.any(axis=0))
        steps = curve.steps[:, own] * (curve.way or np.sign(curve.slope @ mean))
        root = np.linalg.cholesky(covariance[np.ix_(own, own)])
        parts.append((own, (steps @ root).T, np.linalg.inv(root), covariance[:, own] @ steps.T))
    moves, held = np.zeros((len(curves), len(mean))), mean
    for _ in range(_MOST_SWEEPS):
        before = held
        for move, (own, design, whiten, response) in zip(moves, parts, strict=True):
            free = held - move
            pushes, _ = nnls(design, -whiten @ free[own], maxiter=100 * design.shape[1])
            move[:] = response @ pushes
            held = free + move
        if np.abs(held - before).max() < _SETTLED:
            break
    return held
