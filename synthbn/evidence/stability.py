"""Whether the ranking would survive other studies, or another alpha."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from synthbn.evidence.speakers.cohorts import Cohorts, Sample
from synthbn.evidence.weights import verdict, voting_rows, weigh
from synthbn.model.arrays import Floats
from synthbn.model.evidence import Evidence, Ranking
from synthbn.model.finding import Finding
from synthbn.model.problems import Log
from synthbn.model.text import fold

RESAMPLES = 2000
SEED = 1
ALPHAS = (0.005, 0.01, 0.05, 0.1)

_TOP = 4  # the smaller of Bradley et al.'s two models
_BATCH = 100


@dataclass(frozen=True)
class RankSpread:
    """One variable's rank: its middle 95% over resamples, and its extremes with one cohort left out.

    `in_top` is a share of the resamples. `leans_on` is the cohort without which it falls furthest, if it falls.
    """

    variable: str
    rank: int
    rank_lower: int
    rank_upper: int
    in_top: float
    best_without_one: int
    worst_without_one: int
    leans_on: str | None


@dataclass(frozen=True)
class RankStability:
    cohorts: int
    top: int
    variables: tuple[RankSpread, ...]


@dataclass(frozen=True)
class WeightAt:
    variable: str
    rank: int
    weight: float
    significant: int
    tested: int


@dataclass(frozen=True)
class AtAlpha:
    """`undecided` of the `rows` that vote have no p that can decide, and keep the study's own verdict."""

    alpha: float
    weights: list[WeightAt]
    rows: int
    undecided: int


def rank_stability(evidence: Evidence) -> RankStability | None:
    """A bootstrap and a jackknife over cohorts, since reports on the same patients are not independent."""
    if not evidence.ranking or len(evidence.ranking.weights) < 2:
        return None
    weights = evidence.ranking.weights
    names, votes = _votes_by_cohort(evidence, evidence.ranking)
    if (count := len(names)) < 2:
        return None
    rng = np.random.default_rng(SEED)
    draws = (rng.multinomial(count, np.full(count, 1 / count), _BATCH) for _ in range(RESAMPLES // _BATCH))
    sums = np.concatenate([np.einsum("dc,kcv->kdv", draw.astype(np.float64), votes) for draw in draws], axis=1)
    resampled, without = (
        _ranks(totals, evidence.ranking) for totals in (sums, votes.sum(axis=1, keepdims=True) - votes)
    )
    top = _TOP if len(weights) > _TOP else 1
    in_top = ((resampled <= top) & (sums[1] > 0)).mean(axis=0)  # a weight of 0 earns no place, whatever the ties
    lower, upper = np.quantile(resampled, [0.025, 0.975], axis=0, method="inverted_cdf")
    # Of cohorts whose loss costs as many places, the one named is that with the most significant patients.
    leaned_on = np.lexsort((votes[1] * votes[2], without), axis=0)[-1]
    spreads = (
        RankSpread(
            weight.variable,
            weight.rank,
            int(lower[i]),
            int(upper[i]),
            float(in_top[i]),
            int(without[:, i].min()),
            int(without[:, i].max()),
            names[leaned_on[i]] if without[:, i].max() > weight.rank else None,
        )
        for i, weight in enumerate(weights)
    )
    return RankStability(count, top, tuple(spreads))


def _votes_by_cohort(evidence: Evidence, ranking: Ranking) -> tuple[list[str], Floats]:
    """Cohorts, named for their largest reports; and tested, significant and patients, as cohorts by variables."""
    cohorts = Cohorts(evidence.findings)
    counted = [(i, vote) for i, weight in enumerate(ranking.weights) for vote in weight.votes if vote.is_counted]
    studies: dict[Sample, set[tuple[int, str]]] = defaultdict(set)
    for _, vote in counted:
        studies[cohorts.sample(vote.study, vote.cohort)].add((vote.n or 0, cohorts.name(vote.study, vote.cohort)))
    names = {key: max(reports)[1] + "’s cohort" * (len(reports) > 1) for key, reports in studies.items()}
    # By name, so that the order of the sheet's rows does not change the draws.
    row_of = {key: row for row, key in enumerate(sorted(names, key=names.__getitem__))}
    votes = np.zeros((3, len(row_of), len(ranking.weights)))
    for column, vote in counted:
        votes[:, row_of[cohorts.sample(vote.study, vote.cohort)], column] = 1, vote.significant, vote.n or 0
    return [names[key] for key in row_of], votes


def _ranks(sums: Floats, ranking: Ranking) -> NDArray[np.intp]:
    """By weight, then patients, then name, as `weigh` ranks. A variable that nobody tested has the last rank."""
    tested, significant, patients = sums
    alphabet = np.argsort(np.argsort([fold(weight.variable) for weight in ranking.weights]))
    order = np.lexsort((np.broadcast_to(alphabet, tested.shape), -patients, -significant * patients / tested.clip(1)))
    return np.where(tested > 0, order.argsort(axis=1) + 1, len(alphabet))


def alpha_sensitivity(evidence: Evidence) -> list[AtAlpha]:
    if not (built := evidence.ranking):
        return []
    sized = {f.study for f in evidence.findings if f.n}
    rows = [f for f in evidence.findings if f.adjusted and f.study in sized]
    # Where reports share patients, an alpha can change which of them speaks.
    is_shared = any(vote.same_cohort_as for weight in built.weights for vote in weight.votes)
    own, voted = [f.verdict for f in rows], [verdict(f, built.alpha) is not None for f in rows]
    cohorts = Cohorts(evidence.findings)
    speaking, _ = voting_rows(evidence.findings, {}, built.alpha, Log())
    results = []
    for alpha in ALPHAS:
        decided = [f.verdict_at(alpha) for f in rows]
        verdicts = [stated if by_p is None else by_p for by_p, stated in zip(decided, own, strict=True)]
        if not any(voting := [decided is not None for decided in verdicts]):
            continue
        # A bound such as p < 0.1 votes at only some alphas, which can change who speaks for a cohort.
        ranking = (
            _recounted(built, [f for f in speaking if verdict(f, alpha)], cohorts)
            if voting == voted and not is_shared
            else weigh(evidence.findings, {}, alpha, Log()).ranking
        )
        assert ranking
        weights = [WeightAt(w.variable, w.rank, w.weight, w.significant, w.tested) for w in ranking.weights]
        results.append(AtAlpha(alpha, weights, sum(voting), decided.count(None) - verdicts.count(None)))
    return results


def _recounted(ranking: Ranking, rows: Sequence[Finding], cohorts: Cohorts) -> Ranking:
    """The same voters, with these as their significant rows. Far quicker than weighing afresh."""
    significant = {(f.study, cohorts.of(f), f.variable) for f in rows}
    weights = []
    for w in ranking.weights:
        voters = [(vote.study, cohorts.sample(vote.study, vote.cohort)) for vote in w.votes if vote.is_counted]
        count = sum((*voter, w.variable) in significant for voter in voters)
        weights.append(replace(w, significant=count, weight=count / w.tested * w.patients / ranking.patients))
    sums = np.array([(w.tested, w.significant, w.patients) for w in weights], dtype=np.float64).T[:, None]
    order = _ranks(sums, ranking)[0].argsort()
    return replace(ranking, weights=tuple(replace(weights[i], rank=rank) for rank, i in enumerate(order, 1)))
