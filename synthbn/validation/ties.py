"""When two risks, or two times, are the same."""

import numpy as np
from numpy.typing import ArrayLike

from synthbn.model.arrays import Floats

DECIMALS = 12
TIME_NOISE = float(np.sqrt(np.finfo(np.float64).eps))


def settled(risk: ArrayLike) -> Floats:
    """Risks without the last digits, which depend on the order of a sum and must not order patients."""
    return np.asarray(risk, dtype=np.float64).round(DECIMALS)


def tied_times(times: Floats) -> Floats:
    """Times that differ by rounding noise, each as the lowest of its run. As aeqSurv in R's survival package."""
    distinct = np.unique(times[np.isfinite(times)])
    if not len(distinct):
        return times
    is_apart = np.diff(distinct) > TIME_NOISE * max(1.0, np.abs(distinct).mean())
    lowest = distinct[np.append(True, is_apart)]
    return np.where(np.isfinite(times), lowest[np.searchsorted(lowest, times, side="right") - 1], times)
