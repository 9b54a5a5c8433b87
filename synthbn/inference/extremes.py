"""The best and the worst case: the complete profiles of least and greatest risk."""

import math
from dataclasses import dataclass

import numpy as np

from synthbn.inference.risk import risks
from synthbn.inference.score import ImpossibleEvidence
from synthbn.model.arrays import Codes, Floats
from synthbn.model.network import Network
from synthbn.model.patients import Patients

MAX_PROFILES = 250_000
"""Up to this many profiles, all are tried. Past it the search is exact if the factors' effects add up on some scale."""

_TIE = 1e-12  # relative, since the best case may lie far out in a tail
_MAX_ROUNDS = 200


def extreme_cases(network: Network) -> tuple[dict[str, int], dict[str, int]]:
    """Each factor's state where the risk is least, and where it is greatest.

    Ties go to earlier states for the best case and later ones for the worst.
    """
    sizes = {factor.name: len(factor.states) for factor in network.factors}
    search = _Search(network, sizes)
    count = math.prod(sizes.values())
    if count <= MAX_PROFILES:
        profiles = np.indices(list(sizes.values()), dtype=np.int16).reshape(len(sizes), count).T
        scores = search.score(profiles)
        best, worst = (profiles[_extreme(scores, worst)] for worst in (False, True))
    else:
        best, worst = search.climb(worst=False), search.climb(worst=True)
    return dict(zip(sizes, best.tolist(), strict=True)), dict(zip(sizes, worst.tolist(), strict=True))


def _extreme(scores: Floats, worst: bool) -> int:
    """The place of the last greatest risk, or of the first least one."""
    if worst:
        return int(np.flatnonzero(scores >= np.nanmax(scores) * (1 - _TIE))[-1])
    return int(np.flatnonzero(scores <= np.nanmin(scores) * (1 + _TIE))[0])


@dataclass(frozen=True)
class _Search:
    network: Network
    sizes: dict[str, int]

    def score(self, profiles: Codes) -> Floats:
        """The risk of each row, and NaN for one that is impossible."""
        patients = Patients(len(profiles), dict(zip(self.sizes, profiles.T, strict=True)))
        try:
            return risks(self.network, patients).risk
        except ImpossibleEvidence as impossible:
            if len(impossible.rows) == len(profiles):
                raise
            possible = np.delete(np.arange(len(profiles)), impossible.rows)
        scores = np.full(len(profiles), np.nan)
        scores[possible] = self.score(profiles[possible])
        return scores

    def climb(self, worst: bool) -> Codes:
        """Coordinate ascent. Each round finds every factor's best move, then makes as many in turn as is best."""
        profile = self._likely_profile()
        sizes = list(self.sizes.values())
        factor_of = np.repeat(np.arange(len(sizes)), sizes)
        for _ in range(_MAX_ROUNDS):
            neighbours = np.tile(profile, (len(factor_of), 1))
            neighbours[np.arange(len(factor_of)), factor_of] = np.concatenate([np.arange(size) for size in sizes])
            scores = self.score(neighbours)
            wanted = np.array([_extreme(scores[factor_of == place], worst) for place in range(len(sizes))], np.int16)
            moves = np.flatnonzero(wanted != profile)
            if not len(moves):
                break
            # Ordered so that a tie goes to the profile with more of the moves.
            last_moves = moves if worst else moves[::-1]
            candidates = np.where(np.arange(len(sizes)) <= last_moves[:, None], wanted, profile)
            profile = candidates[_extreme(self.score(candidates), worst)]
        return profile

    def _likely_profile(self) -> Codes:
        """A start that is possible: each node in its likeliest state, given its parents'."""
        states: dict[str, int] = {}
        for node in self.network.nodes:
            states[node.name] = int(node.table[tuple(states[parent] for parent in node.parents)].argmax())
        return np.array([states[name] for name in self.sizes], dtype=np.int16)
