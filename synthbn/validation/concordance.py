"""Harrell's C, in n log n."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from synthbn.model.arrays import Flags, Floats
from synthbn.validation.estimate import Estimate, wald_interval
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
    level = np.unique(settled(risk), return_inverse=True)[1]
    turn = 2 * np.unique(time, return_inverse=True)[1] + ~event
    everyone, events = np.bincount(turn), np.bincount(turn, event)
    pairs = event * (len(turn) - everyone.cumsum())[turn] + (events.cumsum() - events)[turn]
    if not (total := float(pairs.sum())):
        return Concordance(None, None, None, None)
    # Each patient's concordant pairs less their discordant ones. Every pair is counted at both its ends.
    net = event * _net_above(-turn, level, np.ones_like(event)) - _net_above(turn, level, event)
    somers = float(net.sum()) / total
    c, se = (1 + somers) / 2, float(np.linalg.norm(net - somers * pairs)) / total
    return Concordance(c, *wald_interval(c, se, 0.0, 1.0), se)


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
