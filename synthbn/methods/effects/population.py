"""The patients on whom each study's analysis is imitated."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import inf

import numpy as np

from synthbn.methods.shared.factors import sample_factors
from synthbn.model.arrays import Codes, Flags, Floats
from synthbn.model.comparison import Side
from synthbn.model.network import Node
from synthbn.model.patients import Patients
from synthbn.model.ranges import Range
from synthbn.model.variable import UNKNOWN, Variable

RARE = 0.005
"""A side of a comparison with less of the population than this lies outside it."""

_SEED = 0
_FEW_NUMBERS, _FEW_PATIENTS = 20, 50
_INDEPENDENT, _INDEPENDENT_WORTH = 150, 8
_STAND_INS = 40
_STAND_IN_SHARE = 0.001


@dataclass(frozen=True, eq=False)
class Population:
    """Complete patients with weights that sum to 1. Each numeric variable has numbers."""

    patients: Patients
    weights: Floats
    _members: dict[tuple[str, Side], Flags] = field(default_factory=dict)

    def members(self, name: str, side: Side) -> Flags:
        if (name, side) not in self._members:
            if side.ranges:
                found = np.any([span.holds(self.patients.numbers[name]) for span in side.ranges], axis=0)
            else:
                found = np.isin(self.patients.codes[name], list(side.states))
            self._members[name, side] = found
        return self._members[name, side]


def is_enough(reference: Patients | None) -> bool:
    """Whether there are enough patients to show which factors go together."""
    return reference is not None and reference.size >= _FEW_PATIENTS


def is_measured(variable: Variable, reference: Patients | None) -> bool:
    numbers = reference.numbers.get(variable.name) if reference else None
    return numbers is not None and int(np.count_nonzero(~np.isnan(numbers))) >= _FEW_NUMBERS


def is_scaled(variable: Variable, reference: Patients | None) -> bool:
    """Whether anything tells how widely the variable's numbers spread. A single cut point does not."""
    return variable.is_numeric and (
        bool(variable.typical) or len(_edges(variable)) > 1 or is_measured(variable, reference)
    )


def make_population(
    factors: Sequence[Node],
    typed: Iterable[str],
    reference: Patients | None,
    size: int,
    sides: Mapping[str, Sequence[Side]],
) -> Population:
    """The reference patients, or else independent factors, with stand-ins for any side or state that they lack.

    `typed` names the variables whose prevalence is that of their node, whatever the reference patients' is.
    """
    rng = np.random.default_rng(_SEED)
    variables = sorted((node.variable for node in factors), key=lambda variable: variable.name)
    nodes = {node.name: node for node in factors}
    population = _independent(variables, nodes, reference, _INDEPENDENT if is_enough(reference) else size)
    if reference and is_enough(reference):
        given = _thinned(reference, variables, size)
        codes = sample_factors(factors, given, rng).codes
        numbers = {v.name: _numbers(v, codes[v.name], rng.random(given.size), given) for v in variables if v.is_numeric}
        numbers |= {
            name: np.where(np.isnan(own), numbers[name], own) for name, own in given.numbers.items() if name in numbers
        }
        # A few independent patients keep apart two factors that always go together in the sample.
        real = Population(Patients(given.size, codes, numbers), np.full(given.size, 1 / given.size))
        population = _joined(real, population.patients, max(_INDEPENDENT_WORTH / reference.size, 0.01))
    count = population.patients.size
    for variable in variables:
        states = [Side(frozenset({code})) for code in range(len(variable.states))]
        for side in (*states, *sides.get(variable.name, ())):
            if population.weights @ population.members(variable.name, side) < _STAND_IN_SHARE * 0.9:
                population = _with_stand_ins(population, count, variable, side, rng)
    return _raked(population, {name: _marginal(nodes, name) for name in typed})


def _independent(
    variables: Sequence[Variable], nodes: Mapping[str, Node], reference: Patients | None, size: int
) -> Population:
    codes, numbers = {}, {}
    for variable, points in zip(variables, _even_points(size, len(variables)), strict=True):
        codes[variable.name], quantiles = _cut(points, _marginal(nodes, variable.name))
        if variable.is_numeric:
            numbers[variable.name] = _numbers(variable, codes[variable.name], quantiles, reference)
    return Population(Patients(size, codes, numbers), np.full(size, 1 / size))


def _joined(population: Population, more: Patients, share: float) -> Population:
    weights = np.r_[population.weights, np.full(more.size, share / more.size)]
    codes = {name: np.r_[column, more.codes[name]] for name, column in population.patients.codes.items()}
    numbers = {name: np.r_[column, more.numbers[name]] for name, column in population.patients.numbers.items()}
    return Population(Patients(len(weights), codes, numbers), weights / weights.sum())


def _thinned(reference: Patients, variables: Sequence[Variable], size: int) -> Patients:
    """At most `size` patients, in an order that does not depend on the file's."""
    numbers = [reference.numbers[name] for name in sorted(reference.numbers)]
    order = np.lexsort(np.array([*numbers, *(reference.codes_of(v.name) for v in variables)], dtype=np.float64))
    picked = np.linspace(0, reference.size - 1, min(size, reference.size)).round().astype(np.intp)
    # A small sample is repeated, so that its unknown values are filled in more than one way.
    return reference.take(np.tile(order[picked], -(-300 // len(picked))))


def _even_points(size: int, count: int) -> Floats:
    """Columns on [0, 1) that are far closer to independent than random ones (Richtmyer's sequence)."""
    primes = [n for n in range(2, 12 * count + 12) if all(n % d for d in range(2, int(n**0.5) + 1))][:count]
    return np.asarray((np.outer(np.sqrt(primes), np.arange(1, size + 1)) % 1), dtype=np.float64)


def _cut(points: Floats, prevalence: Floats) -> tuple[Codes, Floats]:
    """The state at each quantile, and the quantile within that state."""
    ends = np.cumsum(prevalence)
    codes = np.minimum(np.searchsorted(ends, points, side="right"), len(ends) - 1)
    return codes.astype(np.int16), 1 - (ends[codes] - points) / prevalence[codes]


def _numbers(variable: Variable, codes: Codes, quantiles: Floats, reference: Patients | None) -> Floats:
    """For each patient, one of the numbers measured in the same state, or else one spread over its band."""
    numbers = np.empty(len(codes))
    measured = reference.numbers.get(variable.name, numbers[:0]) if reference else numbers[:0]
    for code in range(len(variable.states)):
        lacking, known = codes == code, measured[variable.locate(measured) == code]
        if len(known) >= _FEW_NUMBERS:
            numbers[lacking] = np.quantile(known, quantiles[lacking].clip(0, 1), method="inverted_cdf")
        else:
            numbers[lacking] = _within(variable, _main_band(variable, code), quantiles[lacking], code)
    return numbers


def _main_band(variable: Variable, code: int) -> Range:
    return [band for band, owner in variable.bands if owner == code][-1]


def _edges(variable: Variable) -> list[float]:
    return sorted({end for band, _ in variable.bands for end in (band.low, band.high) if abs(end) < inf})


def _within(variable: Variable, band: Range, quantiles: Floats, code: int | None = None) -> Floats:
    """Numbers spread evenly over a closed band, and exponentially into an open one."""
    quantiles, edges = quantiles.clip(0.005, 0.995), _edges(variable)
    if band.low > -inf and band.high < inf:
        return band.low + quantiles * (band.high - band.low)
    edge, way = (band.low, 1) if band.high == inf else (band.high, -1)
    if code is not None and variable.typical:
        scale = abs(variable.typical[code] - edge)
    else:
        scale = 0.7 * (edges[-1] - edges[0]) / (len(edges) - 1) if len(edges) > 1 else 0.25 * abs(edge) or 1.0
    # What is cut only at positive values is taken to be positive.
    reach = -np.expm1(-edge / scale) if way < 0 and edge > 0 and edges[0] >= 0 and scale else 1.0
    return np.asarray(edge - way * scale * np.log1p(-reach * quantiles), dtype=np.float64)


def _with_stand_ins(
    population: Population, real: int, variable: Variable, side: Side, rng: np.random.Generator
) -> Population:
    """Adds copies of some patients, moved to `side`, with too little weight to alter the population."""
    copies = population.patients.take(rng.integers(real, size=_STAND_INS))
    quantiles = (np.arange(_STAND_INS) + 0.5) / _STAND_INS
    codes = np.resize(np.array(sorted(side.states), dtype=np.int16), _STAND_INS)
    if side.ranges:
        numbers = copies.numbers[variable.name] = _within(variable, side.ranges[-1], quantiles)
        codes = np.where((located := variable.locate(numbers)) == UNKNOWN, codes, located)
    elif variable.is_numeric:
        copies.numbers[variable.name] = _numbers(variable, codes, quantiles, None)
    copies.codes[variable.name] = codes
    return _joined(population, copies, _STAND_IN_SHARE)


def _marginal(nodes: Mapping[str, Node], name: str) -> Floats:
    """In a forest, where a node has one parent at most."""
    node = nodes[name]
    return _marginal(nodes, node.parents[0]) @ node.table if node.parents else node.table


def _raked(population: Population, prevalences: Mapping[str, Floats]) -> Population:
    """Reweighted to the given prevalences, by iterative proportional fitting."""
    weights = population.weights
    for _ in range(20):
        for name in sorted(prevalences):
            codes = population.patients.codes[name]
            weights = weights * (np.maximum(prevalences[name], _STAND_IN_SHARE) / np.bincount(codes, weights))[codes]
    return Population(population.patients, weights / weights.sum())
