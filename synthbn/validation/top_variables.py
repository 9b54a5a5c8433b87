"""The AUC when only a model's top variables are known: Bradley et al.'s question of ten against four."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from synthbn.inference.explain import drivers, without_intervals
from synthbn.inference.risk import risks
from synthbn.inference.score import ImpossibleEvidence
from synthbn.model.arrays import Floats
from synthbn.model.network import Network
from synthbn.model.patients import Patients
from synthbn.model.problems import InputError
from synthbn.validation.censored import censored_auc, censored_paired_test
from synthbn.validation.follow_up import FollowUp
from synthbn.validation.roc import SeMethod, auc, paired_test, tally
from synthbn.validation.summary import Validation

MOST_PATIENTS = 50_000
MOST_PATIENTS_OF_A_LARGE_MODEL = 4_000
SEED = 1

_LARGE_MODEL = 12  # factors. Past this, few patients are alike, and each is averaged over many unknown values.
_COUNTS = (*range(1, 11), 15, 20, 30, 50)

Order = Literal["weight", "information"]


@dataclass(frozen=True)
class Step:
    """The AUC with this many variables, and its paired difference from that with all. `added` are the new ones."""

    variables: int
    added: str
    auc: float
    lower: float | None
    upper: float | None
    difference: float
    difference_lower: float | None
    difference_upper: float | None


@dataclass(frozen=True)
class TopVariables:
    """Figures only. `events` are those by the horizon; a large cohort is `sampled`."""

    order: Order
    n: int
    events: int
    sampled: bool
    steps: tuple[Step, ...]


def top_variables(
    network: Network,
    patients: Patients,
    observed: Floats,
    follow_up: FollowUp | None,
    rows: NDArray[np.integer],
    judged: Validation,
    se: SeMethod = "delong",
) -> TopVariables | None:
    """On the patients that `judged` kept. The other variables are unknown for everyone, and nothing is fitted again.

    None for a single factor, or where the model cannot be computed with so much unknown.
    """
    if len(network.factors) < 2 or network.must_be_entered:
        return None
    kept = np.flatnonzero(~np.isin(rows, [row for exclusion in judged.exclusions for row in exclusion.rows]))
    most = MOST_PATIENTS if len(network.factors) <= _LARGE_MODEL else MOST_PATIENTS_OF_A_LARGE_MODEL
    chosen = kept if len(kept) <= most else _sample(kept, None if follow_up else observed, most)
    follow_up = follow_up.take(chosen) if follow_up else None
    event = follow_up.case if follow_up else observed[chosen] == 1
    if not event.any() or (event | (follow_up.lost if follow_up else False)).all():
        return None
    network, patients = without_intervals(network), patients.take(chosen)
    try:
        order, names = _best_first(network)
        counts = [*(count for count in _COUNTS if count < len(names)), len(names)]
        scores = [risks(network, _only(patients, names[:count])).risk for count in counts]
    except (InputError, ImpossibleEvidence):
        return None
    steps, whole, pair = [], tally(scores[-1], event), ("top", "all")
    for before, count, risk in zip([0, *counts], counts, scores, strict=False):
        if follow_up:
            area, test = censored_auc(risk, follow_up), censored_paired_test(pair, risk, scores[-1], follow_up)
        else:
            own = tally(risk, event)
            area, test = auc(own, se), paired_test(pair, own, whole)
        added = "; ".join(names[before:count])
        steps.append(Step(count, added, area.estimate, area.lower, area.upper, test.difference, test.lower, test.upper))
    return TopVariables(order, len(chosen), int(event.sum()), len(chosen) < len(kept), tuple(steps))


def _sample(kept: NDArray[np.intp], observed: Floats | None, size: int) -> NDArray[np.intp]:
    """An AUC does not depend on the event rate, so the rarer outcome gets up to half of the places.

    Censoring weights do depend on it, so with follow-up `observed` is None and the sample is a simple one.
    """
    shuffled = np.random.default_rng(SEED).permutation(kept)
    if observed is None:
        return shuffled[:size]
    rarer, commoner = sorted((shuffled[observed[shuffled] == value] for value in (0, 1)), key=len)
    return np.concatenate([rarer[: size // 2], commoner])[:size]


def _only(patients: Patients, names: list[str]) -> Patients:
    numbers = {name: patients.numbers[name] for name in names if name in patients.numbers}
    return Patients(patients.size, {name: patients.codes_of(name) for name in names}, numbers)


def _best_first(network: Network) -> tuple[Order, list[str]]:
    """By a ranked model's weights, multiplied through its groups; else by information. The cohort has no say."""
    shares: dict[str, float] = {}
    for node in reversed(network.nodes):
        if node.rule and node.rule.function == "mean":
            for parent, weight in zip(node.parents, node.rule.weights, strict=True):
                shares[parent] = shares.get(node.name, 1) * weight / sum(node.rule.weights)
    names = [factor.name for factor in network.factors]
    if not shares.keys() >= set(names) or any(node.rule and node.rule.function != "mean" for node in network.nodes):
        return "information", [driver.factor for driver in drivers(network)]
    ranking = network.evidence.ranking if network.evidence else None
    ranks = {weight.variable: weight.rank for weight in ranking.weights} if ranking else {}
    return "weight", sorted(names, key=lambda name: (-round(shares[name], 12), ranks.get(name, len(ranks) + 1)))
