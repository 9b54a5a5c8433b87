"""Where shared curves may divide the patients by risk. Every curve and risk group of a model uses the same cuts."""

from bisect import bisect_left, insort
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from synthbn.model.arrays import Floats
from synthbn.model.disclosure import FEWEST_PATIENTS, too_few
from synthbn.validation.ties import settled

Division = NDArray[np.integer]
"""Each patient's group, in some table that shows the groups' outcomes."""

_ROUND_STEPS = (0.1, 0.05, 0.01, 0.005, 0.001, 1e-4, 1e-5, 1e-6)
_FINE_STEP = 0.005
_MOST_FINE_CUTS = 200
_MOST_RISKS_TRIED = 2000


def cut_points(risk: Floats, threshold: float, shown: Sequence[Division] = ()) -> Floats:
    """From low to high: 0, the threshold, and the roundest numbers that leave enough patients between any two.

    No cut but the threshold gives a few patients by subtraction from the groups that are `shown` elsewhere.
    """
    order = np.argsort(settled(risk), kind="stable")
    ranked = settled(risk)[order]
    is_telling = np.zeros(len(risk) + 1, dtype=np.bool_)
    for division in shown:
        is_telling |= too_few(_strays(division[order]))
    cuts = {0.0, float(settled(threshold))}
    taken = sorted({0, int(np.searchsorted(ranked, settled(threshold))), len(risk)})
    tried = ranked[:: len(risk) // _MOST_RISKS_TRIED + 1]
    for step in _ROUND_STEPS:
        # A registry's curve is smooth long before its cuts are five patients apart.
        apart = max(FEWEST_PATIENTS, len(risk) // _MOST_FINE_CUTS if step <= _FINE_STEP else 0)
        candidates = np.unique(settled(np.floor(tried / step) * step))
        for cut, below in zip(candidates.tolist(), np.searchsorted(ranked, candidates).tolist(), strict=True):
            place = bisect_left(taken, below)
            if place and min(below - taken[place - 1], taken[place] - below) >= apart and not is_telling[below]:
                insort(taken, below)
                cuts.add(cut)
    return np.array(sorted(cuts))


def bands(risk: Floats, cuts: Floats) -> Division:
    """The number of cuts that each patient reaches."""
    return np.searchsorted(cuts, settled(risk), side="right")


def _strays(groups: Division) -> NDArray[np.intp]:
    """For k from 0 to everyone: by how many patients the first k differ from the nearest set of whole groups."""
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    earlier = np.empty(len(group), dtype=np.intp)
    earlier[np.argsort(group, kind="stable")] = np.arange(len(group)) - np.repeat(sizes.cumsum() - sizes, sizes)
    size = sizes[group]
    change = np.minimum(earlier + 1, size - earlier - 1) - np.minimum(earlier, size - earlier)
    return np.append(0, change.cumsum())
