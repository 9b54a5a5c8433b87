"""A graph's tables, from patients whose values may be missing."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod

import numpy as np

from synthbn.methods.learned.structure.graph import Graph
from synthbn.model.arrays import Codes, Floats
from synthbn.model.variable import UNKNOWN

_SETTLING_SWEEPS, _COUNTED_SWEEPS = 10, 40


@dataclass(frozen=True)
class Prior:
    """One pseudo-count in each cell (K2), or `equivalent_size` patients spread evenly over each table (BDeu)."""

    equivalent_size: float | None = None

    def table(self, counts: Floats) -> Floats:
        """The posterior mean."""
        counts = counts + (1.0 if self.equivalent_size is None else self.equivalent_size / counts.size)
        return np.asarray(counts / counts.sum(axis=-1, keepdims=True))


def cell_counts(codes: Codes, sizes: Sequence[int], family: list[int]) -> Floats:
    """`codes` are variables by patients, and complete in the `family`. The array has an axis for each of these."""
    shape = [sizes[node] for node in family]
    cells = np.ravel_multi_index(tuple(codes[family]), shape)
    return np.bincount(cells, minlength=prod(shape)).reshape(shape).astype(np.float64)


def family_counts(codes: Codes, sizes: Sequence[int], graph: Graph) -> list[Floats]:
    return [cell_counts(codes, sizes, [*parents, child]) for child, parents in enumerate(graph)]


class Imputer:
    """Keeps a draw of each missing value in `codes`, and renews the draws by Gibbs sampling. Missing is at random."""

    def __init__(
        self, observed: Codes, sizes: Sequence[int], rng: np.random.Generator, draws: Codes | None = None
    ) -> None:
        """It goes on from earlier `draws`, or starts from each variable's known values."""
        self.codes, self._sizes, self._rng = (observed if draws is None else draws).copy(), sizes, rng
        self._counts: dict[Graph, list[Floats]] = {}
        self._gaps = {
            node: rows for node, column in enumerate(observed) if len(rows := np.flatnonzero(column == UNKNOWN))
        }
        for node, rows in self._gaps.items() if draws is None else ():
            known = observed[node][observed[node] != UNKNOWN]
            self.codes[node, rows] = rng.choice(known if len(known) else sizes[node], len(rows))

    @property
    def has_gaps(self) -> bool:
        return bool(self._gaps)

    def sweep(self, graph: Graph, prior: Prior) -> list[Floats]:
        """Fit the tables to the present draws, then draw each value given its Markov blanket, and count again."""
        before = self._counts.get(graph) or family_counts(self.codes, self._sizes, graph)
        tables = [prior.table(counts) for counts in before]
        for node, rows in self._gaps.items():
            chances = np.ones((len(rows), self._sizes[node]))
            for child, parents in enumerate(graph):
                if node in (family := (*parents, child)):
                    table = np.moveaxis(tables[child], family.index(node), -1)
                    chances *= table[tuple(self.codes[other, rows] for other in family if other != node)]
                    chances /= chances.max(axis=1, keepdims=True)
            ends = chances.cumsum(axis=1)
            self.codes[node, rows] = (ends[:, :-1] < self._rng.random((len(rows), 1)) * ends[:, -1:]).sum(axis=1)
        self._counts = {graph: family_counts(self.codes, self._sizes, graph)}
        return self._counts[graph]


def settled(observed: Codes, sizes: Sequence[int], graph: Graph, prior: Prior, rng: np.random.Generator) -> Imputer:
    """Its `codes` have one draw in each gap, given all else that is known of the patient."""
    imputer = Imputer(observed, sizes, rng)
    for _ in range(_SETTLING_SWEEPS if imputer.has_gaps else 0):
        imputer.sweep(graph, prior)
    return imputer


def expected_counts(
    observed: Codes, sizes: Sequence[int], graph: Graph, prior: Prior, rng: np.random.Generator
) -> list[Floats]:
    """Exact for complete patients. Otherwise stochastic EM: the mean over sweeps, once they have settled."""
    imputer = settled(observed, sizes, graph, prior, rng)
    sweeps = _COUNTED_SWEEPS if imputer.has_gaps else 1
    totals = imputer.sweep(graph, prior)
    for _ in range(sweeps - 1):
        totals = [total + counts for total, counts in zip(totals, imputer.sweep(graph, prior), strict=True)]
    return [total / sweeps for total in totals]
