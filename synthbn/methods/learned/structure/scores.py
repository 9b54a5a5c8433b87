"""How well a set of parents explains a variable.

K2 is the log marginal likelihood with one pseudo-count in each cell (Cooper and Herskovits, Mach Learn 1992;9:309).
BIC is the log likelihood less half the parameters times ln n (Schwarz 1978), as bnlearn scales it.
"""

from math import log, prod
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from synthbn.model.arrays import Codes, Floats

ScoreName = Literal["k2", "bic"]
Counts = NDArray[np.intp]


class Scorer:
    """Scores on complete `codes`, variables by patients. For BIC, each patient may be in several imputed `copies`."""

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
