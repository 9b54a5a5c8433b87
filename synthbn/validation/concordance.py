"""Harrell's C and its paired test, in n log n."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from synthbn.model.arrays import Flags, Floats
from synthbn.validation.estimate import Estimate, wald_interval
from synthbn.validation.roc import PairedTest, difference_test
from synthbn.validation.ties import settled

Ranks = NDArray[np.intp]


@dataclass(frozen=True)
class Concordance(Estimate):
    se: float | None


def harrell_c(risk: Floats, time: Floats, event: Flags) -> Concordance:
    """Of the pairs in which one patient is known to have had the event first, the share where their risk is higher.

    Harrell et al., JAMA 1982;247:2543. Tied risks count one half, two events at one time are not compared, and an event
    comes before a censoring at the same time. The SE is the infinitesimal jackknife's, as in R's `concordance`.
    """
    turn, pairs = _comparable(time, event)
    if not pairs.any():
        return Concordance(None, None, None, None)
    c, influence = _with_influence(risk, event, turn, pairs)
    se = float(np.linalg.norm(influence))
    return Concordance(c, *wald_interval(c, se, 0.0, 1.0), se)


def paired_c_tests(names: Sequence[str], risks: Sequence[Floats], time: Floats, event: Flags) -> list[PairedTest]:
    """Each model's C less each later one's, on the same patients, of whom at least two must be comparable.

    SE² = V₁₁ + V₂₂ − 2V₁₂, with V the covariance of the influences, as in R's `concordance(fit1, fit2)`. That is the
    sum of each patient's squared difference in influence.
    """
    turn, pairs = _comparable(time, event)
    c, influence = zip(*(_with_influence(risk, event, turn, pairs) for risk in risks), strict=True)
    return [
        difference_test((names[a], names[b]), c[a] - c[b], float(np.linalg.norm(influence[a] - influence[b])))
        for a, b in combinations(range(len(names)), 2)
    ]


def _comparable(time: Floats, event: Flags) -> tuple[Ranks, Floats]:
    """Each patient's turn to leave follow-up, and the number of patients with whom they can be compared."""
    turn = 2 * np.unique(time, return_inverse=True)[1] + ~event
    everyone, events = np.bincount(turn), np.bincount(turn, event)
    return turn, event * (len(turn) - everyone.cumsum())[turn] + (events.cumsum() - events)[turn]


def _with_influence(risk: Floats, event: Flags, turn: Ranks, pairs: Floats) -> tuple[float, Floats]:
    """C, and each patient's influence on it."""
    level = np.unique(settled(risk), return_inverse=True)[1]
    # Each patient's concordant pairs less their discordant ones. Every pair is counted at both its ends.
    net = event * _net_above(-turn, level, np.ones_like(event)) - _net_above(turn, level, event)
    total = float(pairs.sum())
    somers = float(net.sum()) / total
    return (1 + somers) / 2, (net - somers * pairs) / total


def _net_above(turn: Ranks, level: Ranks, counted: Flags) -> Ranks:
    """Of the counted patients with an earlier turn, how many each patient's level is above, less how many it is below.

    Two levels are ordered by the first bit in which they differ. Each pass settles the pairs for one bit, and then
    splits the patients on it without changing their order.
    """
    order = np.lexsort((level, turn))
    turn, level, counted = turn[order], level[order], counted[order]
    new_turn = _changes(turn)
    net = _before(counted, new_turn | _changes(level)) - _before(counted, new_turn)  # one turn's patients are no pairs
    for bit in reversed(range(int(level.max()).bit_length())):
        high, starts = (level >> bit & 1).astype(np.bool_), _changes(level >> bit + 1)
        net += high * _before(counted, starts) - _before(counted & high, starts)
        split = np.argsort(high, kind="stable")
        order, level, counted, net = order[split], level[split], counted[split], net[split]
    as_given = np.empty_like(net)
    as_given[order] = net
    return as_given


def _changes(values: Ranks) -> Flags:
    return np.append(True, values[1:] != values[:-1])


def _before(counted: Flags, starts: Flags) -> Ranks:
    """How many are counted before each place, since the start of its run."""
    total = counted.cumsum() - counted
    return np.asarray(total - np.maximum.accumulate(total * starts))
