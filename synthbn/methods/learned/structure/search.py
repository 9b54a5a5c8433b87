"""Greedy search: add, remove or reverse the arc that gains most (Heckerman, Geiger and Chickering 1995)."""

from collections import deque
from collections.abc import Collection

import numpy as np

from synthbn.methods.learned.structure.graph import Graph, Rules, descends
from synthbn.methods.learned.structure.scores import Scorer

MAX_FAMILY_CELLS = 20_000
_DIGITS = 7  # gains that agree this far are ties, which go to the earlier variables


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
