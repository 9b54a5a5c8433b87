"""Greedy search: add, remove or reverse the arc that gains most (Heckerman, Geiger and Chickering 1995)."""

from collections import deque
from collections.abc import Collection
from math import log, prod
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from synthbn.methods.learned.structure.graph import Graph, Rules, descends
from synthbn.model.arrays import Codes, Floats

ScoreName = Literal["k2", "bic"]
Counts = NDArray[np.intp]
MAX_FAMILY_CELLS = 20_000
_DIGITS = 7  # gains that agree this far are ties, which go to the earlier variables


class Scorer:
    """Scores on complete `codes`, variables by patients. For BIC, each patient may be in several imputed `copies`.

    K2 is the log marginal likelihood with one pseudo-count in each cell (Cooper and Herskovits, Mach Learn 1992;9:309).
    BIC is the log likelihood less half the parameters times ln n (Schwarz 1978), as bnlearn scales it.
    """

    def __init__(self, codes: Codes, sizes: tuple[int, ...], name: ScoreName, copies: int = 1) -> None:
        self.sizes = sizes
        self._codes, self._size_of = codes.astype(np.intp), np.array(sizes)
        self._starts, self._width = np.cumsum([0, *sizes[:-1]]), sum(sizes)
        self._columns = self._codes + self._starts[:, None]
        self._known: dict[tuple[int, tuple[int, ...]], float] = {}
        # Counts are whole numbers, so each function of one is looked up.
        whole = np.arange(codes.shape[1] + max(sizes) + 1)
        logs = np.log(np.maximum(whole, 1))
        self._of_cell: Floats = np.cumsum(logs) if name == "k2" else whole * logs / copies
        self._of_row = {
            k: self._of_cell[k - 1 :] - self._of_cell[k - 1] if name == "k2" else self._of_cell for k in set(sizes)
        }
        self._price = log(codes.shape[1] / copies) / 2 if name == "bic" else 0.0

    def cells(self, child: int, parents: tuple[int, ...]) -> int:
        return prod(self.sizes[node] for node in (child, *parents))

    def _index(self, child: int, parents: tuple[int, ...]) -> Counts:
        index: Counts = self._codes[child]
        for parent in parents:
            index = index * self.sizes[parent] + self._codes[parent]
        return index

    def family(self, child: int, parents: tuple[int, ...]) -> float:
        if (child, parents) not in self._known:
            size = self.sizes[child]
            counts = np.bincount(self._index(child, parents), minlength=self.cells(child, parents)).reshape(size, -1)
            fit = self._of_cell.take(counts).sum() - self._of_row[size].take(counts.sum(axis=0)).sum()
            self._known[child, parents] = float(fit) - self._price * (size - 1) * counts.shape[1]
        return self._known[child, parents]

    def with_each_other(self, child: int, parents: tuple[int, ...]) -> Floats:
        """The family's score with each variable as one more parent, from a single pass over the patients."""
        size, cells = self.sizes[child], self.cells(child, parents)
        keys = self._columns + self._index(child, parents) * self._width
        counts = np.bincount(keys.ravel(), minlength=cells * self._width).reshape(size, -1, self._width)
        by_state = self._of_cell.take(counts).sum(axis=0) - self._of_row[size].take(counts.sum(axis=0))
        fit = np.add.reduceat(by_state.sum(axis=0), self._starts)
        return np.asarray(fit - self._price * (size - 1) * (cells // size) * self._size_of)


def climb(scorer: Scorer, rules: Rules, start: Graph | None = None, patience: int = 0) -> Graph:
    """The best graph found. With `patience`, it takes that many steps that gain nothing, to get off a local peak."""
    search = _Search(scorer, rules, start or rules.least_graph)
    best, height, idle = tuple(search.parents), 0.0, 0
    recent: deque[frozenset[int]] = deque(maxlen=patience)
    while move := search.best_move(recent, uphill=idle >= patience):
        gain, parent, child, is_reversal = move
        search.toggle(parent, child)
        if is_reversal:
            search.toggle(child, parent)
        recent.append(frozenset((parent, child)))
        height, idle = height + gain, idle + 1
        if height > 1e-6:
            best, height, idle = tuple(search.parents), 0.0, 0
    return climb(scorer, rules, best) if patience else best


class _Search:
    """`gains[a, b]` is what adding the arc from a to b gains or, if it is there, what removing it does."""

    def __init__(self, scorer: Scorer, rules: Rules, start: Graph) -> None:
        self.scorer, self.rules, self.parents = scorer, rules, list(start)
        self._sizes, self._barred = np.array(scorer.sizes), np.where(rules.allowed, 0.0, -np.inf)
        self._moves = np.empty((2, *rules.allowed.shape))
        self.gains, self._absent = np.empty(rules.allowed.shape), np.empty(rules.allowed.shape)
        for child in range(len(start)):
            self._rescore(child)

    def _rescore(self, child: int) -> None:
        parents, scorer = self.parents[child], self.scorer
        now, gains = scorer.family(child, parents), self.gains[:, child]
        if len(parents) < self.rules.max_parents:
            gains[:] = scorer.with_each_other(child, parents) - now + self._barred[:, child]
            gains[self._sizes * scorer.cells(child, parents) > MAX_FAMILY_CELLS] = -np.inf
        else:
            gains[:] = -np.inf
        self._absent[:, child] = -np.inf
        for parent in parents:
            others = tuple(other for other in parents if other != parent)
            gains[parent] = -np.inf if (parent, child) in self.rules.required else scorer.family(child, others) - now
            self._absent[parent, child] = 0

    def toggle(self, parent: int, child: int) -> None:
        self.parents[child] = tuple(sorted({*self.parents[child]} ^ {parent}))
        self._rescore(child)

    def best_move(self, recent: Collection[frozenset[int]], *, uphill: bool) -> tuple[float, int, int, bool] | None:
        moves, count = self._moves, len(self.parents)
        moves[0], moves[1] = self.gains, self.gains + self.gains.T + self._absent
        flat = moves.round(_DIGITS).ravel()
        while flat[best := int(flat.argmax())] > (1e-6 if uphill else -np.inf):
            is_reversal, (parent, child) = best >= count * count, divmod(best % (count * count), count)
            if frozenset((parent, child)) not in recent and not self._closes_cycle(parent, child, is_reversal):
                return float(flat[best]), parent, child, is_reversal
            flat[best] = -np.inf
        return None

    def _closes_cycle(self, parent: int, child: int, is_reversal: bool) -> bool:
        if is_reversal:
            return descends(self.parents, (other for other in self.parents[child] if other != parent), parent)
        return parent not in self.parents[child] and descends(self.parents, [parent], child)
