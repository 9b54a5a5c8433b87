"""Whether one group's numbers are plainly lower than another's."""

import numpy as np

from synthbn.model.arrays import Floats


def are_lower(own: Floats, others: Floats, least: float = 0.5) -> bool:
    """By the Mann-Whitney statistic: in over `least` of all pairs, and three standard errors over half."""
    if not len(own) or not len(others):
        return False
    own = np.sort(own)
    below = np.searchsorted(own, others, "left") + np.searchsorted(own, others, "right")
    share = below.mean() / 2 / len(own)
    error = np.sqrt((len(own) + len(others) + 1) / (12 * len(own) * len(others)))
    return bool(share > max(least, 0.5 + 3 * error))
