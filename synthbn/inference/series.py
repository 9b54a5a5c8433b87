"""The mean risk over any number of unknown factors, as a short Fourier series.

A link is the distribution function of some X, so risk(x) = 1/2 + sum of Re(c exp(iwx)) over a few frequencies w
(Gil-Pelaez, Biometrika 1951;38:481, summed as in Davies, Biometrika 1973;60:415). Where effects add up, exp(iwx) is a
product over the factors, and its mean takes one pass along their forest. The error is under 1e-12. For a log link,
which has a corner at a risk of 1, it is under 0.001.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from synthbn.inference.score import CHUNK_CELLS
from synthbn.inference.terms import design, modifiers, variables_of
from synthbn.model.arrays import Floats
from synthbn.model.equation import Equation, Link, Term, to_risk
from synthbn.model.network import Node
from synthbn.model.patients import Patients
from synthbn.model.variable import UNKNOWN, Variable

Waves = NDArray[np.complex128]

_TAIL = 32  # P(|X| > 32) < 1e-13 for every link
_HIGHEST_FREQUENCY = {"logit": 11, "cloglog": 20, "log": 400}
_BATCH = 2048


@dataclass(frozen=True)
class Sums:
    """For each patient, sums over their completions: of the weights, and of the weighted risks and gradients."""

    weight: Floats
    risk: Floats
    gradient: Floats | None

    @classmethod
    def zeros(cls, patients: int, terms: int, gradient: bool) -> "Sums":
        return cls(np.zeros(patients), np.zeros(patients), np.zeros((patients, terms)) if gradient else None)


def series_sums(
    equation: Equation, factors: Sequence[Node], patients: Patients, offset: Floats, gradient: bool
) -> Sums:
    """Each factor has at most one parent. Unknown factors that modify others' effects are filled in one by one."""
    names = modifiers(equation.terms)
    modifying = [node for node in factors if node.name in names]
    sums = Sums.zeros(patients.size, len(equation.terms), gradient)
    for rows, filled in _completions(modifying, patients):
        weights = [_state_weights(node, filled, patients.codes[node.name][rows] == UNKNOWN) for node in factors]
        additive = _additive_sums(equation, factors, filled, weights, offset[rows], gradient)
        np.add.at(sums.weight, rows, additive.weight)
        np.add.at(sums.risk, rows, additive.risk)
        if sums.gradient is not None and additive.gradient is not None:
            np.add.at(sums.gradient, rows, additive.gradient)
    return sums


def _completions(nodes: Sequence[Node], patients: Patients) -> Iterator[tuple[NDArray[np.intp], Patients]]:
    """Batches of the patients with these factors filled in every way, and whose completion each is."""
    ways = [np.where(patients.codes[node.name] == UNKNOWN, len(node.states), 1) for node in nodes]
    ends = np.cumsum(math.prod(ways, start=np.ones(patients.size, dtype=np.intp)))
    for start in range(0, ends[-1], _BATCH):
        places = np.arange(start, min(start + _BATCH, ends[-1]))
        rows = np.searchsorted(ends, places, side="right")
        filled, digits = patients.take(rows), ends[rows] - 1 - places
        for node, sizes in zip(nodes, ways, strict=True):
            digits, codes = np.divmod(digits, sizes[rows])
            filled.codes[node.name] = np.maximum(filled.codes[node.name], codes.astype(np.int16))
        yield rows, filled


def _state_weights(node: Node, filled: Patients, was_unknown: NDArray[np.bool_]) -> Floats:
    """States by patients: 1 where the state is open, times a root's prevalence unless its value was given."""
    codes = filled.codes[node.name]
    weights = np.where((codes == np.arange(len(node.states))[:, None]) | (codes == UNKNOWN), 1.0, 0.0)
    return weights if node.parents else weights * np.where(was_unknown, node.table[:, None], 1)


def _additive_sums(
    equation: Equation, factors: Sequence[Node], patients: Patients, weights: list[Floats], offset: Floats, slopes: bool
) -> Sums:
    """The sums for patients in whom no term has two unknown factors."""
    variables = {node.name: node.variable for node in factors}
    # Measured from each unknown factor's first state, so that a known factor adds nothing more.
    first = replace(patients, codes={name: np.maximum(codes, 0) for name, codes in patients.codes.items()})
    values = design(equation.terms, variables, first)
    places_of: dict[str, list[int]] = {name: [] for name in variables}
    for place, term in enumerate(equation.terms):
        for name in variables_of(term):
            places_of[name].append(place)
    changes = [
        (places, _changes([equation.terms[k] for k in places], variables, name, patients, first, values[:, places]))
        for name, places in places_of.items()
    ]
    effects = [change @ equation.coefficients[places] for places, change in changes]
    start = values @ equation.coefficients + offset
    low, high = sum(each.min(axis=0) for each in effects), sum(each.max(axis=0) for each in effects)
    start = np.clip(start, -_TAIL - high, _TAIL - low)  # further out, every completion's risk is 0 or 1 alike
    reach = max(np.max(start + high), -np.min(start + low))
    frequencies, amplitudes = _spectrum(equation.link, 8 * math.ceil((reach + _TAIL) / 8))

    sums = Sums.zeros(patients.size, len(equation.terms), slopes)
    step = max(1, CHUNK_CELLS // (len(frequencies) * sum(map(len, effects))))
    for begin in range(0, patients.size, step):
        rows = slice(begin, begin + step)
        waves = [_waves(e[:, rows], frequencies) * w[:, rows, None] for e, w in zip(effects, weights, strict=True)]
        forest = _Forest(factors, waves)
        series = amplitudes * _waves(start[rows], frequencies)
        sums.weight[rows] = forest.total[:, 0].real
        sums.risk[rows] = (forest.total * series).real.sum(axis=1)
        if sums.gradient is not None:
            series *= 1j * frequencies
            sums.gradient[rows] = (forest.total * series).real.sum(axis=1)[:, None] * values[rows]
            for (places, change), shares in zip(changes, forest.by_state(series), strict=True):
                sums.gradient[rows, places] += np.einsum("sp,spt->pt", shares, change[:, rows])
    return sums


def _changes(
    terms: Sequence[Term],
    variables: Mapping[str, Variable],
    name: str,
    patients: Patients,
    first: Patients,
    values: Floats,
) -> Floats:
    """How each fill of a factor changes its terms from `values`: states by patients by terms."""
    codes = patients.codes[name]
    fills = (np.where(codes == UNKNOWN, np.int16(state), codes) for state in range(len(variables[name].states)))
    filled = [design(terms, variables, replace(first, codes=first.codes | {name: fill})) for fill in fills]
    return np.asarray(np.stack(filled) - values)


@lru_cache(maxsize=64)
def _spectrum(link: Link, period: int) -> tuple[Floats, Waves]:
    """Frequencies, from 0, and amplitudes. The series is off by at most P(|X - predictor| > period)."""
    spacing = 2 * np.pi / period
    halves = np.arange(math.ceil(_HIGHEST_FREQUENCY[link] / spacing)) + 0.5
    frequencies = halves * spacing
    if link == "log":
        transform = 1 / (1 - 1j * frequencies)
    else:  # E exp(-iwX) by the trapezoid rule, which is exact to rounding for so smooth a density
        points = np.arange(-320, 321) / 8
        transform = np.exp(-1j * np.outer(frequencies, points)) @ to_risk(link, points)[1] / 8
    return np.append(0, frequencies), np.append(0.5, transform / (1j * np.pi * halves))


def _waves(effects: Floats, frequencies: Floats) -> Waves:
    values, places = np.unique(effects, return_inverse=True)
    waves: Waves = np.exp(1j * np.outer(values, frequencies))
    return waves[places.reshape(effects.shape)]


class _Forest:
    """Sum-product from the leaves to the roots, on arrays of states by patients by frequencies."""

    def __init__(self, factors: Sequence[Node], waves: Sequence[Waves]) -> None:
        self.factors = factors
        # Keyed as `parents` are, so that () is a parent with one state above all roots.
        self.below: dict[tuple[str, ...], Waves] = {(n.name,): wave for n, wave in zip(factors, waves, strict=True)}
        self.below[()] = np.ones_like(waves[0][:1])
        self.products: dict[str, tuple[Waves, Waves]] = {}
        for node in reversed(factors):
            below = self.below[(node.name,)]
            message = _times(node.table, below) if node.parents else below.sum(axis=0, keepdims=True)
            self.products[node.name] = self.below[node.parents], message
            self.below[node.parents] = self.below[node.parents] * message
        self.total = self.below[()][0]

    def by_state(self, series: Waves) -> Iterator[Floats]:
        """For each factor, each state's share in the sum of `total` times `series`, by undoing the products."""
        above: dict[tuple[str, ...], Waves] = {(): series[None]}
        for node in self.factors:
            before, message = self.products[node.name]
            others = above[node.parents] * before
            above[node.parents] = above[node.parents] * message
            above[(node.name,)] = _times(node.table.T, others) if node.parents else others
            yield (above[(node.name,)] * self.below[(node.name,)]).sum(axis=-1).real


def _times(table: Floats, waves: Waves) -> Waves:
    product: Floats = table @ waves.reshape(len(waves), -1).view(np.float64)
    return product.view(np.complex128).reshape(len(table), *waves.shape[1:])
