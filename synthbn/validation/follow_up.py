"""Patients followed for unequal times, and what is known of them at a horizon."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import sqrt

import numpy as np
from numpy.typing import NDArray

from synthbn.model.answers import Option
from synthbn.model.arrays import Flags, Floats
from synthbn.model.disclosure import too_few
from synthbn.model.problems import NOWHERE, Log
from synthbn.model.text import plural
from synthbn.model.timeline import Duration
from synthbn.validation.estimate import UNDEFINED, Estimate, share_with_se

_FEW = 10


@dataclass(frozen=True, eq=False)
class FollowUp:
    """`time` is in the horizon's unit. It ends in the `event`, in a `competing` one, or else in censoring."""

    time: Floats
    event: Flags
    competing: Flags
    horizon: Duration

    def take(self, rows: Flags | NDArray[np.intp]) -> "FollowUp":
        return replace(self, time=self.time[rows], event=self.event[rows], competing=self.competing[rows])

    def check(self, log: Log) -> None:
        """Stops unless the horizon can be judged."""
        if len(self.time) and self.time.max() < self.horizon.amount:
            longest = Duration(float(f"{self.time.max():.4g}"), self.horizon.unit)
            message = f"Nobody was followed to the horizon of {self.horizon}: the longest follow-up is {longest}."
            fix = "choose an earlier horizon, or give the follow-up's true unit."
            log.error("late-horizon", message, NOWHERE, fix, Option("horizon"), Option("follow_up_unit"))
        elif self.event.any() and not self.case.any() and self.time[self.event].min() > 3 * self.horizon.amount:
            fix = "check that the horizon and the follow-up are in the units that you mean."
            message = f"Every event came long after the horizon of {self.horizon}."
            log.error("early-horizon", message, NOWHERE, fix, Option("horizon"), Option("follow_up_unit"))
        elif 0 < (left := int((self.time >= self.horizon.amount).sum())) < _FEW and self.lost.sum() > left:
            message = (
                f"Only {plural(left, 'patient')} reached the horizon of {self.horizon}, standing for the "
                f"{self.lost.sum():,} censored before it, so the figures are unsteady."
            )
            say = log.private if too_few(left) or too_few(int(self.lost.sum())) else log
            say.warn("few-at-horizon", message, NOWHERE, "choose an earlier horizon.", Option("horizon"))
        log.stop_on_errors()

    @cached_property
    def case(self) -> Flags:
        """Who had the event by the horizon."""
        return self.event & (self.time <= self.horizon.amount)

    @cached_property
    def lost(self) -> Flags:
        """Who was censored before the horizon, and so is neither a case nor a control."""
        return ~self.event & ~self.competing & (self.time < self.horizon.amount)

    @cached_property
    def _censoring(self) -> tuple[NDArray[np.intp], Floats, Floats]:
        """Each patient's place among the distinct times; the number censored at each, and followed beyond it."""
        _, place, ending = np.unique(self.time, return_inverse=True, return_counts=True)
        censored = np.bincount(place, self.lost).astype(np.float64)
        return place, censored, np.maximum(len(place) - ending.cumsum(), 1.0)

    @cached_property
    def weight(self) -> Floats:
        """1 / G(t−), with G the Kaplan-Meier curve of censoring, and 0 for the lost.

        Graf et al., Stat Med 1999;18:2529. An event comes before a censoring at the same time.
        """
        place, censored, beyond = self._censoring
        inverse: Floats = np.r_[1.0, np.cumprod(1 + censored / beyond)]
        return np.where(self.lost, 0.0, inverse[place])

    def influence(self, values: Floats) -> Floats:
        """Each patient's pull on Σ weight × value, also through the weights (Blanche et al., Stat Med 2013;32:5381).

        Where that sum is 0, the squares of these add up to its variance.
        """
        place, censored, beyond = self._censoring
        own = self.weight * values
        later = (own.sum() - np.bincount(place, own).cumsum()) / beyond
        expected = later * censored / (beyond + censored)
        passed = (expected.cumsum() - expected)[place] + self.lost * expected[place]
        return np.asarray(own + self.lost * later[place] - passed)

    def mean(self, values: Floats | Flags, among: Flags | bool = True) -> tuple[float, float]:
        """The weighted mean and its standard error."""
        part = np.broadcast_to(among, self.time.shape) / (self.weight * among).sum()
        centre = float((self.weight * part * values).sum())
        return centre, float(np.linalg.norm(self.influence(part * (values - centre))))

    def share(self, flags: Flags, among: Flags) -> Estimate:
        known = among & ~self.lost
        return share_with_se(*self.mean(flags, among), int(known.sum())) if known.any() else UNDEFINED


def incidence(follow_up: FollowUp, times: Floats) -> list[tuple[float, float] | None]:
    """The risk by each time and its standard error, or None where follow-up has run out.

    Aalen and Johansen's estimator (Scand J Stat 1978;5:141), with the delta method's variance. With no competing event
    these are 1 − Kaplan-Meier and Greenwood's.
    """
    distinct, place, ending = np.unique(follow_up.time, return_inverse=True, return_counts=True)
    at_risk = ending[::-1].cumsum()[::-1].astype(np.float64)
    events, ended = np.bincount(place, follow_up.event), np.bincount(place, follow_up.event | follow_up.competing)
    free = np.r_[1.0, np.cumprod(1 - ended / at_risk)]
    steps = free[:-1] * events / at_risk
    risk = np.r_[0.0, steps.cumsum()]
    greenwood = ended / (at_risk * np.maximum(at_risk - ended, 1))
    own = steps * free[:-1] * (at_risk - events) / at_risk**2

    def by(time: float) -> tuple[float, float] | None:
        if time > distinct[-1] and free[-1] > 0:
            return None
        k = int(np.searchsorted(distinct, time, side="right"))
        rest = risk[k] - risk[1 : k + 1]
        variance = rest**2 @ greenwood[:k] + own[:k].sum() - 2 * rest @ (steps / at_risk)[:k]
        return min(1.0, float(risk[k])), sqrt(max(0.0, variance))

    return [by(time) for time in times.tolist()]


def observed_risk(follow_up: FollowUp, times: Floats) -> list[Estimate]:
    ended = follow_up.event | follow_up.competing
    return [
        share_with_se(*estimate, int((ended | (follow_up.time >= time)).sum())) if estimate else UNDEFINED
        for time, estimate in zip(times, incidence(follow_up, times), strict=True)
    ]
