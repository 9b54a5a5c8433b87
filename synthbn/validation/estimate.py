"""A measure with its 95% interval."""

from dataclasses import dataclass
from math import exp, inf, sqrt

import numpy as np

from synthbn.model.arrays import Floats
from synthbn.model.finding import Z95


@dataclass(frozen=True)
class Estimate:
    """None stands for what is undefined."""

    estimate: float | None
    lower: float | None
    upper: float | None


UNDEFINED = Estimate(None, None, None)


def wald_interval(estimate: float, se: float | None, least: float, most: float) -> tuple[float | None, float | None]:
    """estimate ± 1.96 SE, cut to the values that the measure can take."""
    if se is None:
        return None, None
    return max(least, estimate - Z95 * se), min(most, estimate + Z95 * se)


def wald(estimate: float, se: float, least: float = -inf, most: float = inf) -> Estimate:
    return Estimate(estimate, *wald_interval(estimate, se, least, most))


def wald_ratio(ratio: float, se_of_log: float) -> Estimate:
    reach = exp(Z95 * se_of_log)
    return Estimate(ratio, ratio / reach, ratio * reach)


def mean(values: Floats, least: float, most: float) -> Estimate:
    """The mean of two or more patients' values, with SE = SD / √n."""
    centre, se = float(values.mean()), float(values.std(ddof=1)) / sqrt(len(values))
    return wald(centre, se, least, most)


def proportion(count: float, total: float) -> Estimate:
    """k/n with Wilson's score interval (JASA 1927;22:209): (k + z²/2 ± z √(k(n − k)/n + z²/4)) / (n + z²)."""
    if total == 0:
        return UNDEFINED
    centre = count + Z95**2 / 2
    reach = Z95 * sqrt(count * (total - count) / total + Z95**2 / 4)
    lower = 0.0 if count == 0 else (centre - reach) / (total + Z95**2)
    upper = 1.0 if count == total else (centre + reach) / (total + Z95**2)
    return Estimate(count / total, lower, upper)


def share_with_se(share: float, se: float, patients: int) -> Estimate:
    """Wilson's interval, at the size for which a plain proportion has this SE. At 0 or 1, at `patients`."""
    if min(share, 1 - share, se) < 1e-12:
        return proportion(round(share, 11) * patients, patients)
    size = share * (1 - share) / se**2
    return proportion(share * size, size)


def weighted_mean(values: Floats, weight: Floats) -> Estimate:
    """With the weights taken as fixed. Where they are equal, SE = SD / √n."""
    centre, n = float(np.average(values, weights=weight)), len(values)
    se = float(np.linalg.norm(weight * (values - centre)) / weight.sum()) * sqrt(n / (n - 1))
    return wald(centre, se)
