"""The ROC curve and the area under it. One sort of the risks serves every measure."""

from dataclasses import dataclass
from math import sqrt
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from synthbn.model.arrays import Flags, Floats
from synthbn.validation.estimate import Estimate, wald_interval
from synthbn.validation.ties import settled

SeMethod = Literal["delong", "hanley-mcneil", "hanley-mcneil-exponential"]
SE_NAMES = {
    "ipcw": "influence function",
    "delong": "DeLong",
    "hanley-mcneil": "Hanley-McNeil nonparametric",
    "hanley-mcneil-exponential": "Hanley-McNeil exponential",
}

_STEPS_ON_AN_AXIS = 1000


@dataclass(frozen=True, eq=False)
class Tally:
    """The distinct risks from low to high, with the events and non-events at each. `level` is each patient's index."""

    risks: Floats
    events: Floats
    non_events: Floats
    level: NDArray[np.intp]
    event: Flags

    @property
    def sizes(self) -> tuple[float, float]:
        return float(self.events.sum()), float(self.non_events.sum())

    @property
    def events_above(self) -> Floats:
        return np.asarray(self.events.sum() - self.events.cumsum())

    @property
    def non_events_below(self) -> Floats:
        return np.asarray(self.non_events.cumsum() - self.non_events)


@dataclass(frozen=True, eq=False)
class RocCurve:
    """A point for each distinct risk taken as threshold, highest first, after one (infinite) that nobody reaches."""

    thresholds: Floats
    sensitivity: Floats
    specificity: Floats

    def points_at(self, thresholds: Floats) -> NDArray[np.intp]:
        """The place of the point that each threshold gives."""
        return np.searchsorted(-self.thresholds, -thresholds, side="right") - 1

    def at(self, cuts: Floats) -> "RocCurve":
        """The curve with no points but those of these thresholds, which run from low to high."""
        thresholds = np.append(np.inf, cuts[::-1])
        points = self.points_at(thresholds)
        return RocCurve(thresholds, self.sensitivity[points], self.specificity[points])

    def thinned(self) -> "RocCurve":
        """The first and last point in each small step along the curve, so that a registry's is of ordinary size."""
        moved = np.diff(np.floor((1 - self.specificity + self.sensitivity) * _STEPS_ON_AN_AXIS)) > 0
        keep = np.append(True, moved) | np.append(moved, True)
        return RocCurve(self.thresholds[keep], self.sensitivity[keep], self.specificity[keep])


@dataclass(frozen=True)
class Auc(Estimate):
    """`p` is two-sided, against an area of one half."""

    estimate: float
    se: float | None
    method: SeMethod | Literal["ipcw"]
    p: float | None


@dataclass(frozen=True)
class PairedTest:
    """The first model's AUC, or its C index, less the second's, on the same patients."""

    first: str
    second: str
    difference: float
    lower: float | None
    upper: float | None
    se: float | None
    z: float | None
    p: float | None


def tally(risk: Floats, event: Flags, weight: Floats | float = 1.0) -> Tally:
    """The measures below need at least one event and one non-event. Only the curve and its area allow for weights."""
    risks, level = np.unique(settled(risk), return_inverse=True)
    events, non_events = (np.bincount(level, who * weight).astype(np.float64) for who in (event, ~event))
    return Tally(risks, events, non_events, level, event)


def roc_curve(counts: Tally) -> RocCurve:
    n1, n0 = counts.sizes
    return RocCurve(
        thresholds=np.append(np.inf, counts.risks[::-1]),
        sensitivity=np.append(0.0, counts.events[::-1].cumsum() / n1),
        specificity=np.append(1.0, counts.non_events_below[::-1] / n0),
    )


def auc(counts: Tally, method: SeMethod = "delong") -> Auc:
    """The area with its standard error and Wald interval. An area under one half is never flipped."""
    area = area_under(counts)
    if method == "delong":
        se = _delong_se(*placements(counts), scale=counts.sizes)
    else:
        se = _hanley_mcneil_se(counts, exponential=method == "hanley-mcneil-exponential")
    null_se = _null_se(counts, correct_ties=method == "delong")
    p = two_sided((area - 0.5) / null_se) if null_se else None
    return Auc(area, *wald_interval(area, se, 0.0, 1.0), se, method, p)


def paired_test(names: tuple[str, str], first: Tally, second: Tally) -> PairedTest:
    """DeLong's test: z = (A₁ − A₂) / SE, with the SE from each patient's difference in placement."""
    (events1, others1), (events2, others2) = placements(first), placements(second)
    difference = area_under(first) - area_under(second)
    se = _delong_se(events1 - events2, others1 - others2, scale=first.sizes)
    return difference_test(names, difference, se)


def difference_test(names: tuple[str, str], difference: float, se: float | None) -> PairedTest:
    # Models that order the patients alike have no difference and no variance: z is 0, as in pROC.
    z = difference / se if se else 0.0 if se == 0 and difference == 0 else None
    p = None if z is None else two_sided(z)
    return PairedTest(*names, difference, *wald_interval(difference, se, -1.0, 1.0), se, z, p)


def area_under(counts: Tally) -> float:
    """P(an event's risk > a non-event's) + P(they tie) / 2 (Bamber, J Math Psychol 1975;12:387)."""
    n1, n0 = counts.sizes
    return float((counts.events * (counts.non_events_below + counts.non_events / 2)).sum()) / (n1 * n0)


def placements(counts: Tally) -> tuple[Floats, Floats]:
    """The non-events below each event, and the events above each non-event; a tie counts one half."""
    below = counts.non_events_below + counts.non_events / 2
    above = counts.events_above + counts.events / 2
    return below[counts.level[counts.event]], above[counts.level[~counts.event]]


def _delong_se(of_events: Floats, of_non_events: Floats, scale: tuple[float, float]) -> float | None:
    """SE² = var(V₁)/n₁ + var(V₀)/n₀, with V the placements as shares (DeLong et al., Biometrics 1988;44:837)."""
    n1, n0 = scale
    if min(n1, n0) < 2:
        return None
    return sqrt(of_events.var(ddof=1) / (n0**2 * n1) + of_non_events.var(ddof=1) / (n1**2 * n0))


def _hanley_mcneil_se(counts: Tally, exponential: bool) -> float:
    """SE² = [A(1 − A) + (n₁ − 1)(Q₁ − A²) + (n₀ − 1)(Q₂ − A²)] / (n₁n₀) (Hanley and McNeil, Radiology 1982;143:29).

    Q₁ is the chance that two events both outrank a non-event, and Q₂ that an event outranks two non-events. They are
    counted in the data, or under exponential distributions are A/(2 − A) and 2A²/(1 + A).
    """
    area, (n1, n0) = area_under(counts), counts.sizes
    if exponential:
        q1, q2 = area / (2 - area), 2 * area**2 / (1 + area)
    else:
        events, others, above, below = counts.events, counts.non_events, counts.events_above, counts.non_events_below
        q1 = float((others * (above**2 + above * events + events**2 / 3)).sum()) / (n0 * n1**2)
        q2 = float((events * (below**2 + below * others + others**2 / 3)).sum()) / (n0**2 * n1)
    return sqrt(max(0.0, area * (1 - area) + (n1 - 1) * (q1 - area**2) + (n0 - 1) * (q2 - area**2)) / (n1 * n0))


def _null_se(counts: Tally, correct_ties: bool) -> float:
    """SE² = [n + 1 − Σ(t³ − t)/(n(n − 1))] / (12 n₁n₀) for ties of size t (Mann and Whitney, Ann Math Stat 1947;18:50).

    PSPP leaves the term for ties out beside its Hanley-McNeil SE, and so do we.
    """
    if len(counts.risks) == 1:
        return 0.0
    n1, n0 = counts.sizes
    n, tied = n1 + n0, counts.events + counts.non_events
    ties = float((tied**3 - tied).sum()) / (n * (n - 1)) if correct_ties else 0.0
    return sqrt((n + 1 - ties) / (12 * n1 * n0))


def two_sided(z: float) -> float:
    return float(2 * ndtr(-abs(z)))
