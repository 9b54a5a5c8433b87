"""The patients on whom each study's analysis is imitated."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from math import inf

import numpy as np
from scipy.special import betaincinv, ndtri

from synthbn.methods.shared.dependencies import sample_factors
from synthbn.methods.shared.factors import state_order
from synthbn.model.arrays import Codes, Flags, Floats
from synthbn.model.comparison import Side
from synthbn.model.finding import NORMAL
from synthbn.model.network import Node
from synthbn.model.patients import Patients
from synthbn.model.ranges import Range
from synthbn.model.variable import UNKNOWN, Variable

RARE = 0.005
"""A side of a comparison with less of the population than this lies outside it."""

_SEED = 0
_FEW_NUMBERS, _FEW_PATIENTS = 20, 50
_INDEPENDENT, _INDEPENDENT_WORTH = 150, 8
_PER_FACTOR = 15
_EVEN = 2000
_STAND_INS = 100
_STAND_IN_SHARE = 0.001


@dataclass(frozen=True, eq=False)
class Population:
    """Complete patients with weights that sum to 1. Each numeric variable has numbers."""

    patients: Patients
    weights: Floats
    _members: dict[tuple[str, Side], Flags] = field(default_factory=dict)

    @property
    def names(self) -> list[str]:
        """The variables, in the order in which they were drawn."""
        return list(self.patients.codes)

    def positions(self, variable: Variable) -> Floats:
        """Where each patient is along the variable: the number, or else the state's code."""
        if variable.is_continuous:
            return self.patients.numbers[variable.name]
        return self.patients.codes[variable.name].astype(np.float64)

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
    orders: Mapping[str, Codes],
    typed: Collection[str],
    reference: Patients | None,
    size: int,
    sides: Mapping[str, Sequence[Side]],
) -> Population:
    """The reference patients, or else independent factors, with stand-ins for any side or state that they lack.

    `typed` names the variables whose prevalence is that of their node, whatever the reference patients' is.
    Everything is drawn in the order of `factors`, and of the states in `orders`.
    """
    rng = np.random.default_rng(_SEED)
    variables = [node.variable for node in factors]
    nodes = {node.name: node for node in factors}
    # The more factors, the more patients it takes to tell them apart, and the more correlations are chance.
    independent = max(_INDEPENDENT if is_enough(reference) else size, _PER_FACTOR * len(nodes))
    worth = max(_INDEPENDENT_WORTH, len(nodes))
    population = _independent(nodes, orders, reference, independent)
    if reference and is_enough(reference):
        given = _thinned(reference, variables, orders, size)
        codes = sample_factors(factors, given, rng, orders).codes
        quantiles = {name: rng.random(given.size) for name in nodes}
        numbers = {v.name: _numbers(v, codes[v.name], quantiles[v.name], given) for v in variables if v.is_numeric}
        numbers |= {
            name: np.where(np.isnan(own), numbers[name], own) for name, own in given.numbers.items() if name in numbers
        }
        # A few independent patients keep apart two factors that always go together in the sample.
        real = Population(Patients(given.size, codes, numbers), np.full(given.size, 1 / given.size))
        population = _joined(real, population.patients, max(worth / reference.size, 0.01))
    count = population.patients.size
    for variable in variables:
        order = orders[variable.name].tolist()
        states = [Side(frozenset({code})) for code in order]
        for side in (*states, *sorted(sides.get(variable.name, ()), key=lambda side: _place(side, order))):
            if population.weights @ population.members(variable.name, side) < _STAND_IN_SHARE * 0.9:
                population = _with_stand_ins(population, count, variable, side, order)
    return _raked(population, {name: _marginal(nodes, name) for name in nodes if name in typed})


def _place(side: Side, order: list[int]) -> tuple[list[tuple[float, float, bool, bool]], list[int]]:
    ends = [(span.low, span.high, span.has_low, span.has_high) for span in side.ranges]
    return ends, sorted(order.index(code) for code in side.states)


def _independent(
    nodes: Mapping[str, Node], orders: Mapping[str, Codes], reference: Patients | None, size: int
) -> Population:
    codes, numbers = {}, {}
    for node, points in zip(nodes.values(), _even_points(size, len(nodes)), strict=True):
        variable, order = node.variable, orders[node.name]
        places, quantiles = _cut(points, _marginal(nodes, node.name)[order])
        codes[variable.name] = order[places]
        if variable.is_numeric:
            numbers[variable.name] = _numbers(variable, codes[variable.name], quantiles, reference)
    return Population(Patients(size, codes, numbers), np.full(size, 1 / size))


def even_numbers(variable: Variable, prevalence: Floats) -> Floats:
    """Numbers at evenly spaced quantiles, from the states' ranges, typical values and prevalences alone."""
    order = state_order(variable, [_main_band(variable, code).low for code in range(len(variable.states))])
    places, quantiles = _cut((np.arange(_EVEN) + 0.5) / _EVEN, prevalence[order])
    return _numbers(variable, order[places], quantiles, None)


def _joined(population: Population, more: Patients, share: float) -> Population:
    weights = np.r_[population.weights, np.full(more.size, share / more.size)]
    codes = {name: np.r_[column, more.codes[name]] for name, column in population.patients.codes.items()}
    numbers = {name: np.r_[column, more.numbers[name]] for name, column in population.patients.numbers.items()}
    return Population(Patients(len(weights), codes, numbers), weights / weights.sum())


def _thinned(reference: Patients, variables: Sequence[Variable], orders: Mapping[str, Codes], size: int) -> Patients:
    """At most `size` patients, in an order that does not depend on the file's."""
    numbers = [reference.numbers[v.name] for v in variables if v.is_continuous and v.name in reference.numbers]
    places = [np.r_[np.argsort(orders[v.name]), UNKNOWN][reference.codes_of(v.name)] for v in variables]
    order = np.lexsort(np.array([*numbers, *places], dtype=np.float64))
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
        elif variable.typical:
            numbers[lacking] = _around_typical(variable, code, quantiles[lacking], float(lacking.mean()))
        else:
            numbers[lacking] = _within(variable, _main_band(variable, code), quantiles[lacking])
    return numbers


def _main_band(variable: Variable, code: int) -> Range:
    return [band for band, owner in variable.bands if owner == code][-1]


def _edges(variable: Variable) -> list[float]:
    return sorted({end for band, _ in variable.bands for end in (band.low, band.high) if abs(end) < inf})


def _around_typical(variable: Variable, code: int, quantiles: Floats, share: float) -> Floats:
    """Numbers in a state, whose mean is its typical value. An open band is the tail of a Normal, with that `share`."""
    typical, quantiles = variable.typical[code], quantiles.clip(0.001, 0.999)
    holding = (band for band, owner in variable.bands if owner == code and band.low <= typical <= band.high)
    band = next(holding, _main_band(variable, code))
    low, high = band.low, band.high
    if low == -inf or high == inf:
        edge, tail = low if high == inf else high, float(np.clip(share, 0.01, 0.9))
        z = float(ndtri(1 - tail))
        beyond = (ndtri(1 - tail * (1 - np.r_[quantiles, 0.999])) - z) / (NORMAL.pdf(z) / tail - z)
        numbers = edge + (typical - edge) * beyond
        # What is cut only at positive values is taken to be positive.
        if high == inf or numbers[-1] > 0 or typical <= 0 or _edges(variable)[0] < 0:
            return np.asarray(numbers[:-1])
        low = 0.0
    if low == high:
        return np.full(len(quantiles), low)
    mean = float(np.clip((typical - low) / (high - low), 0.02, 0.98))
    least = min(mean, 1 - mean)
    places = betaincinv(mean / least, (1 - mean) / least, quantiles)  # even, or thinning out towards the far end
    return np.asarray(low + (high - low) * places.clip(0.002, 0.998))


def _within(variable: Variable, band: Range, quantiles: Floats) -> Floats:
    """Numbers spread evenly over a closed band, and exponentially into an open one."""
    quantiles, edges = quantiles.clip(0.005, 0.995), _edges(variable)
    if band.low > -inf and band.high < inf:
        return band.low + quantiles * (band.high - band.low)
    edge, way = (band.low, 1) if band.high == inf else (band.high, -1)
    scale = 0.7 * (edges[-1] - edges[0]) / (len(edges) - 1) if len(edges) > 1 else 0.25 * abs(edge) or 1.0
    # What is cut only at positive values is taken to be positive.
    reach = -np.expm1(-edge / scale) if way < 0 and edge > 0 and edges[0] >= 0 and scale else 1.0
    return np.asarray(edge - way * scale * np.log1p(-reach * quantiles), dtype=np.float64)


def _with_stand_ins(population: Population, real: int, variable: Variable, side: Side, order: list[int]) -> Population:
    """Adds copies of some patients, moved to `side`, with too little weight to alter the population."""
    quantiles = (np.arange(_STAND_INS) + 0.5) / _STAND_INS
    shares = np.cumsum(population.weights[:real])
    copies = population.patients.take(np.searchsorted(shares, _even_points(_STAND_INS, 1)[0] * shares[-1]))
    codes = np.resize(np.array([code for code in order if code in side.states], dtype=np.int16), _STAND_INS)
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
        for name in prevalences:
            codes = population.patients.codes[name]
            weights = weights * (np.maximum(prevalences[name], _STAND_IN_SHARE) / np.bincount(codes, weights))[codes]
    return Population(population.patients, weights / weights.sum())
