"""Directed acyclic graphs over numbered variables, and the rules that a search must keep."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from synthbn.model.arrays import Flags

Graph = tuple[tuple[int, ...], ...]
"""Each variable's parents, in rising order."""
Arc = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Rules:
    """`allowed[a, b]` says whether an arc may run from a to b. The required arcs are allowed, and have no cycle."""

    allowed: Flags
    required: tuple[Arc, ...] = ()
    max_parents: int = 4

    @classmethod
    def from_layers(
        cls, layers: Sequence[int], forbidden: Iterable[Arc] = (), required: Iterable[Arc] = (), max_parents: int = 4
    ) -> "Rules":
        """`layers` has each variable's number. Arcs run within a layer or to a later one."""
        allowed = np.less_equal.outer(layers, layers) & ~np.eye(len(layers), dtype=np.bool_)
        for arc in forbidden:
            allowed[arc] = False
        return cls(allowed, tuple(required), max_parents)

    @property
    def least_graph(self) -> Graph:
        return graph_of(self.required, len(self.allowed))


def graph_of(arcs: Iterable[Arc], count: int) -> Graph:
    parents: list[set[int]] = [set() for _ in range(count)]
    for parent, child in arcs:
        parents[child].add(parent)
    return tuple(tuple(sorted(each)) for each in parents)


def arcs_of(graph: Graph) -> list[Arc]:
    return [(parent, child) for child, parents in enumerate(graph) for parent in parents]


def descends(parents: Sequence[Sequence[int]], start: Iterable[int], ancestor: int) -> bool:
    """Whether `ancestor` is one of `start`, or lies above one."""
    waiting = list(start)
    seen = set(waiting)
    while waiting:
        if (node := waiting.pop()) == ancestor:
            return True
        for parent in parents[node]:
            if parent not in seen:
                seen.add(parent)
                waiting.append(parent)
    return False


def random_graph(rules: Rules, rng: np.random.Generator, max_degree: int = 3) -> Graph:
    """Allowed arcs in random order, each kept unless it closes a cycle or gives a node too many arcs."""
    parents = [list(each) for each in rules.least_graph]
    degree = Counter(node for arc in rules.required for node in arc)
    for a, b in rng.permutation(np.argwhere(rules.allowed)).tolist():
        has_room = max(degree[a], degree[b]) < max_degree and len(parents[b]) < min(rules.max_parents, max_degree - 1)
        if has_room and a not in parents[b] and not descends(parents, [a], b):
            parents[b].append(a)
            degree.update((a, b))
    return tuple(tuple(sorted(each)) for each in parents)


def frequencies(graphs: Sequence[Graph]) -> dict[Arc, float]:
    """Each arc's share of the graphs, commonest first."""
    counts = Counter(arc for graph in graphs for arc in arcs_of(graph))
    return {arc: counts[arc] / len(graphs) for arc in sorted(counts, key=lambda arc: (-counts[arc], arc))}


def averaged(graphs: Sequence[Graph], rules: Rules, threshold: float = 0.5) -> Graph:
    """Joins two variables if at least `threshold` of the graphs do, in the commoner direction.

    Both directions count, since the data often cannot tell them apart. Firmer links go in first. One that would close a
    cycle or overfill a table is turned if some graph had it so, and is otherwise left out.
    """
    seen, parents = frequencies(graphs), [list(each) for each in rules.least_graph]
    linked = {(a, b): share + seen.get((b, a), 0) for (a, b), share in seen.items()}
    for a, b in sorted(seen, key=lambda arc: -round(linked[arc], 9)):
        is_open = a not in parents[b] and len(parents[b]) < rules.max_parents
        if linked[a, b] >= threshold - 1e-9 and is_open and not descends(parents, [a], b):
            parents[b].append(a)
    return tuple(tuple(sorted(each)) for each in parents)
