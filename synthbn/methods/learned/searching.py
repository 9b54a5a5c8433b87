"""One numbered run of a search, as something that can be sent to any worker. It carries codes, and no names."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from synthbn.methods.learned.structure.graph import Graph, Rules
from synthbn.methods.learned.structure.runs import resample, search_complete, structural_em
from synthbn.methods.learned.structure.scores import ScoreName
from synthbn.methods.learned.structure.tables import Prior
from synthbn.model.arrays import Codes

Run = Callable[[int], Graph]
Runner = Callable[[str, Run, int], list[Graph | None]]
"""Does that many runs, under a heading for the progress. A run that failed gives None."""

RUNS, TABLES, FOLDS, GAPS = range(4)


def stream(seed: int, purpose: int, number: int = 0) -> np.random.Generator:
    """Random numbers that depend on nothing that was drawn before, and so not on the order of the work."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(purpose, number)))


@dataclass(frozen=True, eq=False)
class Search:
    """`codes` are complete for a bootstrap, and as observed for EM."""

    codes: Codes
    sizes: tuple[int, ...]
    rules: Rules
    score: ScoreName
    prior: Prior
    start: Graph | None
    seed: int

    def resample(self, number: int) -> Codes:
        return resample(self.codes, stream(self.seed, RUNS, number))

    def bootstrap(self, number: int) -> Graph:
        return search_complete(self.resample(number), self.sizes, self.rules, self.score, start=self.start)

    def em(self, number: int) -> Graph:
        rng = stream(self.seed, RUNS, number)
        return structural_em(self.codes, self.sizes, self.rules, self.prior, rng, start=self.start)
