"""Patients' risks from an equation. An unknown factor is averaged over, on the risk scale, given the known ones."""

import math
from collections.abc import Callable, Iterator, Sequence, Set

import numpy as np
from numpy.typing import NDArray

from synthbn.inference.score import CHUNK_CELLS, ImpossibleEvidence, row_keys
from synthbn.inference.series import Sums, series_sums
from synthbn.inference.terms import capped_risk, design, every_profile, modifiers
from synthbn.model.arrays import Floats
from synthbn.model.equation import Equation, Term
from synthbn.model.network import Node
from synthbn.model.patients import Patients
from synthbn.model.problems import refusal
from synthbn.model.variable import UNKNOWN

MAX_COMPLETIONS = 65_536
"""The most ways to fill in one patient's unknown values that are listed one by one. Past it, a series is summed."""

_BATCH = 16_384
# Rough times in microseconds. They only choose between two methods that give the same answer.
_PER_TERM, _PER_TERM_VALUE, _PER_COMPLETION, _PER_SERIES_STATE = 20, 0.01, 0.03, 2

Rows = NDArray[np.intp]


def average_risk(
    equation: Equation,
    factors: Sequence[Node],
    patients: Patients,
    *,
    offset: float | Floats = 0.0,
    gradient: bool = False,
) -> tuple[Floats, Floats | None]:
    """Each patient's risk and, if asked for, its derivatives by the coefficients, as patients by terms.

    `offset` is added to the predictor. Impossible values are treated as `score.joint` treats them.
    """
    return _average(equation, factors, patients, offset, (lambda slopes: slopes) if gradient else None)


def risk_and_error(equation: Equation, factors: Sequence[Node], patients: Patients) -> tuple[Floats, Floats | None]:
    """Each patient's risk and, where the equation has a covariance, its standard error by the delta method."""
    if (covariance := equation.covariance) is None:
        return average_risk(equation, factors, patients)

    def error(slopes: Floats) -> Floats:
        variance: Floats = np.einsum("ij,ij->i", slopes @ covariance, slopes)
        return np.sqrt(np.maximum(variance, 0))

    return _average(equation, factors, patients, 0.0, error)


def _average(
    equation: Equation,
    factors: Sequence[Node],
    patients: Patients,
    offset: float | Floats,
    keep: Callable[[Floats], Floats] | None,
) -> tuple[Floats, Floats | None]:
    """`keep` turns a batch's gradients into what is wanted of them, so that all need not be held at once."""
    used = {part.variable for term in equation.terms for part in term}.union(*(node.parents for node in factors))
    factors = [node for node in factors if node.parents or node.name in used]
    distinct, offsets, copy_of = _distinct(equation, factors, patients, offset)
    risk, possible = np.empty(distinct.size), np.empty(distinct.size, dtype=np.bool_)
    kept = np.empty((distinct.size, *keep(np.empty((0, len(equation.terms)))).shape[1:])) if keep else None
    for rows, method in _batches(equation, factors, distinct):
        never = np.isneginf(offsets[rows])
        sums = method(equation, factors, distinct.take(rows), np.where(never, 0, offsets[rows]), keep is not None)
        possible[rows] = sums.weight > 0
        scale = ~never / np.where(sums.weight > 0, sums.weight, 1)
        risk[rows] = np.clip(sums.risk * scale, 0, 1)
        if keep and kept is not None and sums.gradient is not None:
            kept[rows] = keep(sums.gradient * scale[:, None])
    if not possible.all():
        raise ImpossibleEvidence(np.flatnonzero(~possible[copy_of]))
    return risk[copy_of], None if kept is None else kept[copy_of]


def _distinct(
    equation: Equation, factors: Sequence[Node], patients: Patients, offset: float | Floats
) -> tuple[Patients, Floats, Rows]:
    """The patients who differ in what matters, their offsets, and which of them each patient is."""
    measured = {part.variable for term in equation.terms for part in term if part.state is None}
    codes = {node.name: patients.codes_of(node.name) for node in factors}
    numbers = {name: column for name, column in patients.numbers.items() if name in measured}
    columns: list[tuple[NDArray[np.integer], int]] = []
    for node in factors:
        if codes[node.name].min(initial=0) < UNKNOWN or codes[node.name].max(initial=0) >= len(node.states):
            raise ValueError(f'a code of "{node.name}" is not one of its states')
        columns.append((codes[node.name], len(node.states) + 1))
    everyone, offsets = Patients(patients.size, codes, numbers), np.broadcast_to(offset, patients.size)
    if sum(not np.isnan(column).all() for column in numbers.values()) > 2:  # then too few are alike to repay the search
        return everyone, offsets, np.arange(patients.size)
    for column in (*numbers.values(), *([np.asarray(offset)] if np.ndim(offset) else [])):
        values, places = np.unique(column, return_inverse=True)
        columns.append((places, len(values)))
    keys, copy_of = np.unique(row_keys(columns, patients.size), return_inverse=True)
    rows = np.empty(len(keys), dtype=np.intp)
    rows[copy_of] = np.arange(patients.size)
    return everyone.take(rows), offsets[rows], copy_of


def _batches(
    equation: Equation, factors: Sequence[Node], patients: Patients
) -> Iterator[tuple[Rows, Callable[[Equation, Sequence[Node], Patients, Floats, bool], Sums]]]:
    """Groups of patients, each with its quicker method. Those whose completions are listed lack the same values."""
    lacking = {node.name: patients.codes[node.name] == UNKNOWN for node in factors}
    unmeasured = [lacking[name] & np.isnan(numbers) for name, numbers in patients.numbers.items()]
    keys = row_keys(((flags.view(np.int8), 2) for flags in (*lacking.values(), *unmeasured)), patients.size)
    order = np.argsort(keys)
    starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    counts = np.diff(starts, append=patients.size)

    def completions(nodes: Sequence[Node]) -> Floats:
        sizes = (np.where(lacking[node.name][order[starts]], float(len(node.states)), 1) for node in nodes)
        return math.prod(sizes, start=np.ones(len(starts)))

    modifying = modifiers(equation.terms)
    ways, series_ways = completions(factors), completions([node for node in factors if node.name in modifying])
    forest = all(len(node.parents) < 2 for node in factors)
    if ((series_ways if forest else ways) > MAX_COMPLETIONS).any():
        message = "The factors interact in too many ways for a risk to be computed with so many values unknown."
        fix = "give more of each patient's values, or use a model with fewer interactions."
        raise refusal("past-limit", message, fix=fix)
    listing = len(equation.terms) * (_PER_TERM + _PER_TERM_VALUE * ways) + _PER_COMPLETION * ways * counts
    series = _PER_SERIES_STATE * sum(len(node.states) for node in factors) * series_ways * counts
    only_listing_is_exact = not forest or equation.link == "log"
    listed = (ways <= MAX_COMPLETIONS) & ((listing <= series) | (ways == 1) | only_listing_is_exact)
    for start, end in zip(starts[listed], (starts + counts)[listed], strict=True):
        for first in range(start, end, _BATCH):
            yield order[first : min(first + _BATCH, end)], _listed_sums
    others = order[np.repeat(~listed, counts)]
    for first in range(0, len(others), _BATCH):
        yield others[first : first + _BATCH], series_sums


def _listed_sums(
    equation: Equation, factors: Sequence[Node], patients: Patients, offset: Floats, gradient: bool
) -> Sums:
    """Sums over every completion of patients who lack the same values.

    A term is a patient's known parts times a completion's parts, so all predictors are one matrix product.
    """
    variables = {node.name: node.variable for node in factors}
    fills = every_profile([variable for name, variable in variables.items() if patients.codes[name][0] == UNKNOWN])
    measured = {name for name, numbers in patients.numbers.items() if not np.isnan(numbers[0])}

    known_terms, unknown_terms = _split(equation.terms, fills.codes.keys(), measured)
    own, filled = design(known_terms, variables, patients), design(unknown_terms, variables, fills)
    effects = (filled * equation.coefficients).T
    sums = Sums.zeros(patients.size, len(equation.terms), gradient)
    step = max(1, CHUNK_CELLS // 16 // fills.size)
    for start in range(0, patients.size, step):
        rows = slice(start, start + step)
        risk, slope = capped_risk(equation.link, own[rows] @ effects + offset[rows, None])
        weights = _weights(factors, patients, rows, fills)
        sums.weight[rows] = weights.sum(axis=1)
        sums.risk[rows] = np.einsum("ij,ij->i", risk, np.broadcast_to(weights, risk.shape))
        if sums.gradient is not None:
            sums.gradient[rows] = (slope * weights) @ filled * own[rows]
    return sums


def _split(terms: Sequence[Term], lacking: Set[str], measured: Set[str]) -> tuple[list[Term], list[Term]]:
    """Each term's known parts, and its unknown ones. A number may be known where its state is not."""
    known: list[Term] = [()] * len(terms)
    unknown: list[Term] = [()] * len(terms)
    for place, term in enumerate(terms):
        for part in term:
            is_unknown = part.variable in lacking and (part.state is not None or part.variable not in measured)
            (unknown if is_unknown else known)[place] += (part,)
    return known, unknown


def _weights(factors: Sequence[Node], patients: Patients, rows: slice, fills: Patients) -> Floats:
    """Patients by completions, in proportion to their probability; one row if it serves for all."""
    shape = [len(node.states) for node in factors if node.name in fills.codes]
    axes = dict(zip(fills.codes, np.indices([1, *shape], sparse=True)[1:], strict=True))
    weights = np.ones([1] * (1 + len(shape)))
    for node in factors:
        if node.parents or node.name in axes:  # a known root counts even at prevalence 0
            names = (*node.parents, node.name)
            place = (axes[n] if n in axes else patients.codes[n][rows].reshape(-1, *[1] * len(shape)) for n in names)
            chances = node.table[tuple(place)]
            weights = weights * (chances if axes.keys() & names else chances > 0)
    return weights.reshape(-1, fills.size)
