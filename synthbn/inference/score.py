"""Exact posteriors for many patients at once."""

import math
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from synthbn.inference.elimination import ROWS, Axes, Plan, carry_out, cheapest_plan
from synthbn.model.arrays import Codes, Floats
from synthbn.model.network import Network, Node
from synthbn.model.patients import Patients
from synthbn.model.problems import refusal
from synthbn.model.text import plural
from synthbn.model.variable import UNKNOWN

MAX_CELLS = 1 << 24
"""The largest array that one patient's answer may need."""
MAX_LOOKUP_CELLS = 1 << 24
"""The largest array spent on answering every possible patient in advance."""
CHUNK_CELLS = 1 << 19

_PLANNING_COST = 100_000_000  # where one patient costs more than this, it pays to plan for smaller groups


class ImpossibleEvidence(ValueError):
    """Some patients' values have probability 0 together. `rows` holds their positions, from 0."""

    def __init__(self, rows: NDArray[np.intp]) -> None:
        super().__init__(rows)
        self.rows = rows

    def __str__(self) -> str:
        return f"The network holds the values of {plural(len(self.rows), 'patient')} to be impossible together."


def posterior(network: Network, patients: Patients, target: str) -> Floats:
    """P(target | what is known of each patient), as patients by states. See `joint`."""
    return joint(network, patients, [target])


def joint(network: Network, patients: Patients, targets: Sequence[str]) -> Floats:
    """The targets' joint distribution for each patient: one axis for the patients, then one for each target.

    A target's own value counts only if it is a factor. A root in a state of prevalence 0 gets the conditional that the
    tables define; any other evidence of probability 0 raises ImpossibleEvidence.
    """
    if not targets or len(set(targets)) < len(targets):
        raise ValueError("there must be at least one target, and each named once")
    evidence = {
        node.name: patients.codes[node.name]
        for node in network.nodes
        if node.name in patients.codes and (node.role == "factor" or node.name not in targets)
    }
    result = _solve(network, evidence, patients.size, targets)
    cells = math.prod(result.shape[1:])
    impossible = np.flatnonzero(result.reshape(-1, cells) @ np.ones(cells) == 0)
    if len(impossible):
        raise ImpossibleEvidence(impossible)
    return result


def _solve(network: Network, evidence: Mapping[str, Codes], count: int, targets: Sequence[str]) -> Floats:
    shape = [len(network[target].states) for target in targets]
    if not count:
        return np.empty((0, *shape))
    query = _Query(network, evidence, targets)
    chunk = min(count, 1024)
    by_row, lookup = query.plan_by_row(chunk), query.plan_lookup()
    if lookup and (not by_row or lookup.cost * chunk <= by_row.cost * count):
        return query.look_up(lookup, count)
    if by_row and (by_row.cost <= _PLANNING_COST * chunk or not query.partly_known):
        return query.row_by_row(by_row, count)
    if not query.partly_known:
        message = "The network is too densely connected to be computed exactly with so many values unknown."
        raise refusal("past-limit", message, fix="give more of each patient's values, or use a model with fewer arcs.")
    # A value known for everyone cuts the graph. The harder group goes first, so that a refusal comes early.
    unknown = evidence[query.partly_known[0]] == UNKNOWN
    result = np.empty((count, *shape))
    for rows in (unknown, ~unknown):
        group = {name: codes[rows] for name, codes in evidence.items()}
        result[rows] = _solve(network, group, int(rows.sum()), targets)
    return result


class _Query:
    """The product to be summed: the tables that matter, and a likelihood for each observed node.

    A likelihood has a row for each state, and a last one for UNKNOWN (which is -1) if someone lacks the value.
    """

    def __init__(self, network: Network, evidence: Mapping[str, Codes], targets: Sequence[str]) -> None:
        self.evidence = {name: codes for name, codes in evidence.items() if codes.max() != UNKNOWN}
        nodes = with_ancestors(network, [*targets, *self.evidence])
        axis_of = {node.name: axis for axis, node in enumerate(nodes)}
        self.sizes = {axis: len(node.states) for axis, node in enumerate(nodes)}
        self.kept = tuple(axis_of[target] for target in targets)
        self.likelihoods = {name: _likelihood(network[name], codes) for name, codes in self.evidence.items()}
        complete = {name for name, rows in self.likelihoods.items() if len(rows) == len(network[name].states)}
        self.partly_known = sorted(
            (name for name in self.evidence if name not in complete and name not in targets),
            key=lambda name: -sum(name in node.parents for node in nodes),
        )
        cut = complete - set(targets)
        self.observed = [(name, axis_of[name]) for name in self.evidence if name not in cut]
        self.tables: list[tuple[Floats, Axes]] = []
        for node in nodes:
            if node.parents or node.name not in self.evidence:
                names = (*node.parents, node.name)
                axes = tuple(self._own_axis(name) if name in cut else axis_of[name] for name in names)
                self.tables.append((node.table, axes))
        # A known root that nothing here depends on has no part in the product.
        self.evidence = {name: self.evidence[name] for name, _ in self.observed}
        self.code_axis = {name: ROWS - 1 - place for place, name in enumerate(self.evidence)}
        self.sizes |= {axis: len(self.likelihoods[name]) for name, axis in self.code_axis.items()}

    def _own_axis(self, name: str) -> int:
        """A node known for everyone ties no tables together, so each table gets its own copy of it."""
        axis = len(self.sizes)
        self.sizes[axis] = len(self.likelihoods[name])
        self.observed.append((name, axis))
        return axis

    def plan_by_row(self, chunk: int) -> Plan | None:
        operands = [axes for _, axes in self.tables] + [(ROWS, axis) for _, axis in self.observed]
        return cheapest_plan(operands, self.sizes | {ROWS: chunk}, self.kept, MAX_CELLS)

    def plan_lookup(self) -> Plan | None:
        if math.prod(self.sizes[axis] for axis in (*self.code_axis.values(), *self.kept)) > MAX_LOOKUP_CELLS:
            return None
        operands = [axes for _, axes in self.tables] + [(self.code_axis[name], axis) for name, axis in self.observed]
        return cheapest_plan(operands, self.sizes, self.kept, MAX_LOOKUP_CELLS)

    def look_up(self, plan: Plan, count: int) -> Floats:
        """Answer every possible patient once, with "unknown" as one more state, and pick out the real ones."""
        arrays = [table for table, _ in self.tables] + [self.likelihoods[name] for name, _ in self.observed]
        answers = carry_out(plan, arrays, (*self.code_axis.values(), *self.kept))
        return answers.reshape(-1, *(self.sizes[axis] for axis in self.kept)).take(self._keys(count), axis=0)

    def row_by_row(self, plan: Plan, count: int) -> Floats:
        """Answer each distinct patient once, in chunks."""
        _, distinct, copy_of = np.unique(self._keys(count), return_index=True, return_inverse=True)
        answers = np.empty((len(distinct), *(self.sizes[axis] for axis in self.kept)))
        step = max(1, CHUNK_CELLS // max(plan.largest, sum(self.sizes[axis] for _, axis in self.observed)))
        for start in range(0, len(distinct), step):
            rows = distinct[start : start + step]
            seen = {name: self.likelihoods[name].take(codes[rows], axis=0) for name, codes in self.evidence.items()}
            arrays = [table for table, _ in self.tables] + [seen[name] for name, _ in self.observed]
            answers[start : start + step] = carry_out(plan, arrays, (ROWS, *self.kept) if seen else self.kept)
        return answers.take(copy_of, axis=0)

    def _keys(self, count: int) -> NDArray[np.int64]:
        """A number for each patient's values: their place in the lookup table, if there can be one."""
        return row_keys(((codes, len(self.likelihoods[name])) for name, codes in self.evidence.items()), count)


def _likelihood(node: Node, codes: Codes) -> Floats:
    """A root's prevalence is part of its row for UNKNOWN only, so a known state counts even at prevalence 0."""
    size, lowest = len(node.states), codes.min()
    if lowest < UNKNOWN or codes.max() >= size:
        raise ValueError(f'a code of "{node.name}" is not one of its states')
    if lowest != UNKNOWN:
        return np.eye(size)
    return np.vstack([np.eye(size), np.ones(size) if node.parents else node.table])


def with_ancestors(network: Network, names: Iterable[str]) -> list[Node]:
    """Every other node sums to 1, and can be left out."""
    needed = set(names)
    for node in reversed(network.nodes):
        if node.name in needed:
            needed.update(node.parents)
    return [node for node in network.nodes if node.name in needed]


def row_keys(columns: Iterable[tuple[NDArray[np.integer], int]], count: int) -> NDArray[np.int64]:
    """Equal numbers for equal rows. Each column comes with its size, and -1 stands for its last value.

    While the sizes' product fits 63 bits, the number is the row's place in a table of that shape.
    """
    keys, span = np.zeros(count, dtype=np.int64), 1
    for codes, size in columns:
        if span * size >= 1 << 63:
            keys, span = np.unique(keys, return_inverse=True)[1], count
        keys *= size
        keys += codes + (codes < 0) * codes.dtype.type(size)
        span *= size
    return keys
