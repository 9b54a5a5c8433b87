"""One run of each method. A run depends on nothing but its arguments, so any worker gives the same graph."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from synthbn.methods.learned.structure.graph import Graph, Rules, random_graph
from synthbn.methods.learned.structure.search import ScoreName, Scorer, climb
from synthbn.methods.learned.structure.tables import Imputer, Prior
from synthbn.model.arrays import Codes

PATIENCE = 10
_MOST_ROUNDS, _SWEEPS = 8, 3
_ENOUGH_ROWS, _MOST_COPIES = 5_000, 10
Run = Callable[[int], Graph]
Runner = Callable[[str, Run, int], list[Graph | None]]
"""Does that many runs, under a heading for the progress. A run that failed gives None."""

RUNS, TABLES, FOLDS, GAPS = range(4)


def resample(codes: Codes, rng: np.random.Generator) -> Codes:
    """A bootstrap sample of `codes`, variables by patients."""
    return np.ascontiguousarray(codes[:, rng.integers(codes.shape[1], size=codes.shape[1])])


def search_complete(
    codes: Codes, sizes: tuple[int, ...], rules: Rules, score: ScoreName, patience: int = 0, start: Graph | None = None
) -> Graph:
    return climb(Scorer(codes, sizes, score), rules, start, patience)


def structural_em(
    codes: Codes,
    sizes: tuple[int, ...],
    rules: Rules,
    prior: Prior,
    rng: np.random.Generator,
    start: Graph | None = None,
) -> Graph:
    """Friedman's structural EM (ICML 1997) from `start` or a random graph, taking the expectation by Gibbs sampling.

    It climbs on BIC, and stops once a round changes no arc. A small cohort is imputed several times over, so that
    chance draws do not pass for arcs.
    """
    copies = int(np.clip(-(-_ENOUGH_ROWS // codes.shape[1]), 1, _MOST_COPIES))
    imputer, graph = Imputer(np.tile(codes, copies), sizes, rng), start or random_graph(rules, rng)
    for _ in range(_MOST_ROUNDS if imputer.has_gaps else 1):
        for _ in range(_SWEEPS):
            imputer.sweep(graph, prior)
        before, graph = graph, climb(Scorer(imputer.codes, sizes, "bic", copies), rules, graph, PATIENCE)
        if graph == before:
            break
    return graph


def stream(seed: int, purpose: int, number: int = 0) -> np.random.Generator:
    """Random numbers that depend on nothing that was drawn before, and so not on the order of the work."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(purpose, number)))


@dataclass(frozen=True, eq=False)
class Search:
    """What a worker is sent: codes, and no names. They are complete for a bootstrap, and as observed for EM."""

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
