"""Factors that go together: a forest learned from reference patients, and draws from it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from synthbn.inference.score import ImpossibleEvidence
from synthbn.methods.shared.factors import independent_factors, state_order
from synthbn.model.arrays import Codes, Floats
from synthbn.model.disclosure import FEWEST_PATIENTS, too_few
from synthbn.model.network import Node
from synthbn.model.patients import Patients
from synthbn.model.problems import Log
from synthbn.model.provenance import Dependence, Prevalence
from synthbn.model.spec import Model
from synthbn.model.variable import UNKNOWN, Variable

MIN_PATIENTS = 100
"""No arc is learned from fewer patients with both values."""

_LEAST_PREVALENCE = 1e-9


@dataclass(frozen=True, eq=False)
class _Arc:
    """`counts` has a cell for each pair of states, shared by those that were pooled. Only its odds ratios matter."""

    counts: Floats
    patients: int
    gain: float


def dependent_factors(
    model: Model, names: Sequence[str], reference: Patients | None, log: Log, *, ranges: bool = False
) -> list[Node]:
    """A node for each variable, parents first, with the prevalences of `independent_factors`.

    The forest is that of Chow and Liu (IEEE Trans Inf Theory 1968;14:462), with only the arcs that raise the BIC.
    """
    alone = {node.name: node for node in independent_factors(model, names, reference, log, ranges=ranges)}
    if reference is None:
        return list(alone.values())
    if reference.size < MIN_PATIENTS and len(names) > 1:
        message = (
            f"The network treats the factors as independent: {reference.size} reference patients are too few to show "
            "how they go together."
        )
        log.note("independent", message, fix=f"name at least {MIN_PATIENTS} reference patients.")
    arcs: dict[str, dict[str, _Arc]] = {name: {} for name in names}
    for first, second in combinations(names, 2):
        if arc := _arc_between(alone[first].variable, alone[second].variable, reference):
            arc = replace(arc, patients=_shown_size(arc.patients, reference, alone[first], alone[second]))
            arcs[first][second], arcs[second][first] = arc, replace(arc, counts=arc.counts.T)
    return [
        _child(alone[name], alone[parent], arcs[parent][name]) if parent else alone[name]
        for name, parent in _spanning_forest(arcs).items()
    ]


def _shown_size(patients: int, reference: Patients, *nodes: Node) -> int:
    """The patients with both values. A total that the network shows stands for a number just short of it."""
    totals = [reference.size, *(node.source.patients for node in nodes if isinstance(node.source, Prevalence))]
    return max((total for total in totals if too_few(total - patients)), default=patients)


def _arc_between(first: Variable, second: Variable, patients: Patients) -> _Arc | None:
    """States are pooled in an order that their totals give, so the arc is the same however the pair was listed."""
    counts = _counts(first, second, patients)
    row_totals, column_totals = counts.sum(axis=1).tolist(), counts.sum(axis=0).tolist()
    if sorted(row_totals) > sorted(column_totals):
        arc = _arc_between(second, first, patients)
        return arc and replace(arc, counts=arc.counts.T)
    rows, columns = state_order(first, row_totals), state_order(second, column_totals)
    arc = _arc(counts[np.ix_(rows, columns)])
    return arc and replace(arc, counts=arc.counts[np.ix_(np.argsort(rows), np.argsort(columns))])


def _counts(first: Variable, second: Variable, patients: Patients) -> Floats:
    a, b, shape = patients.codes_of(first.name), patients.codes_of(second.name), (len(first.states), len(second.states))
    both = (a != UNKNOWN) & (b != UNKNOWN)
    cells = np.bincount(np.ravel_multi_index((a[both], b[both]), shape), minlength=math.prod(shape))
    return cells.reshape(shape).astype(np.float64)


def _arc(counts: Floats) -> _Arc | None:
    """The pair's association, from cells of FEWEST_PATIENTS patients or more, if the BIC supports it."""
    if (total := int(counts.sum())) < MIN_PATIENTS:
        return None
    counts, groups = _pooled(counts)
    if min(counts.shape) < 2:
        return None
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / total
    row, column = divmod(int(counts.argmin()), counts.shape[1])
    if (lacking := FEWEST_PATIENTS - counts[row, column]) > 0:
        if expected[row, column] <= FEWEST_PATIENTS:
            return None
        # Two by two. With this cell at FEWEST_PATIENTS, the other three follow from the totals alone.
        counts = counts + lacking * (-1) ** (row + column) * np.array([[1, -1], [-1, 1]])
    freedom = (counts.shape[0] - 1) * (counts.shape[1] - 1)
    gain = float((counts * np.log(counts / expected)).sum()) - freedom * math.log(total) / 2
    return _Arc((counts + 0.5)[np.ix_(*groups)], total, gain) if gain > 0 else None


def _pooled(counts: Floats) -> tuple[Floats, list[NDArray[np.intp]]]:
    """The counts with neighbouring states pooled, and the pool of each row's state and of each column's."""
    groups = [np.arange(size) for size in counts.shape]
    while min(counts.shape) > 1 and (found := _to_pool(counts)):
        axis, place = found
        totals = np.pad(counts.sum(axis=1 - axis), 1, constant_values=np.inf)
        later = place if totals[place] <= totals[place + 2] else place + 1  # joins its smaller neighbour
        counts = np.add.reduceat(counts, np.delete(np.arange(counts.shape[axis]), later), axis=axis)
        groups[axis] -= groups[axis] >= later
    return counts, groups


def _to_pool(counts: Floats) -> tuple[int, int] | None:
    """An axis and a place on it. A rare state goes first, so that its patients' other values have no say in how."""
    totals = counts.sum(axis=1), counts.sum(axis=0)
    for axis in (0, 1):
        if totals[axis].min() < 2 * FEWEST_PATIENTS:
            return axis, int(totals[axis].argmin())
    small = [np.flatnonzero((counts < FEWEST_PATIENTS).any(axis=1 - axis)) for axis in (0, 1)]
    options = [(totals[axis][at], axis, int(at)) for axis in (0, 1) if counts.shape[axis] > 2 for at in small[axis]]
    return min(options)[1:] if options else None


def _spanning_forest(arcs: Mapping[str, Mapping[str, _Arc]]) -> dict[str, str | None]:
    """Each variable's parent, by Prim's algorithm."""
    parents: dict[str, str | None] = {}
    offers: dict[str, tuple[float, str | None]] = dict.fromkeys(arcs, (0.0, None))
    while offers:
        name = max(offers, key=lambda each: offers[each][0])
        parents[name] = offers.pop(name)[1]
        for other, arc in arcs[name].items():
            if other in offers and arc.gain > offers[other][0]:
                offers[other] = arc.gain, name
    return parents


def _child(node: Node, parent: Node, arc: _Arc) -> Node:
    """The table with the arc's odds ratios and both prevalences (Deming and Stephan, Ann Math Stat 1940;11:427)."""
    wanted = np.maximum(node.table, _LEAST_PREVALENCE)
    wanted /= wanted.sum()
    table = arc.counts / arc.counts.sum(axis=1, keepdims=True)
    for _ in range(10_000):
        if np.abs((ratio := wanted / (parent.table @ table)) - 1).max() < 1e-13:
            break
        table *= ratio
        table /= table.sum(axis=1, keepdims=True)
    assert isinstance(node.source, Prevalence)
    source = replace(node.source, dependence=Dependence(parent.name, arc.patients))
    return replace(node, parents=(parent.name,), source=source, table=table)


def sample_factors(
    nodes: Sequence[Node], patients: Patients, rng: np.random.Generator, orders: Mapping[str, Codes] | None = None
) -> Patients:
    """The patients with each unknown factor drawn, given their known ones. Each node has at most one parent.

    `orders` lines up each variable's states for the draw, where that is not to depend on how they were listed.
    """
    support = {}  # patients by states: how likely what is known at and below the node is
    for node in nodes:
        support[node.name] = np.vstack([np.eye(len(node.states)), np.ones(len(node.states))])[
            patients.codes_of(node.name)
        ]
    for node in reversed(nodes):
        if node.parents:
            (parent,) = node.parents
            support[parent] *= support[node.name] @ node.table.T
            support[parent] /= np.maximum(support[parent].max(axis=1, keepdims=True), 1e-300)
    codes = dict(patients.codes)
    for node in nodes:
        known = patients.codes_of(node.name)[:, None] != UNKNOWN
        prior = node.table[codes[node.parents[0]]] if node.parents else np.where(known, 1, node.table)
        order = orders[node.name] if orders else np.arange(len(node.states), dtype=np.int16)
        bounds = np.cumsum((prior * support[node.name])[:, order], axis=1)
        if not bounds[:, -1].all():
            raise ImpossibleEvidence(np.flatnonzero(bounds[:, -1] == 0))
        codes[node.name] = order[(bounds <= rng.random((patients.size, 1)) * bounds[:, -1:]).sum(axis=1)]
    return replace(patients, codes=codes)
