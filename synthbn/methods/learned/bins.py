"""Bands for a measurement. The outer two are open, so every number has one."""

from collections.abc import Sequence
from itertools import pairwise
from math import floor, log10

import numpy as np

from synthbn.model.arrays import Floats
from synthbn.model.variable import Variable


def quantile_cuts(numbers: Floats, bins: int) -> list[float]:
    """Rounded to about a hundredth of the spread. Cuts that coincide, or would leave a band empty, are merged.

    A number on a cut goes to the higher band. There is no cut only if the known numbers are all alike.
    """
    known = np.sort(numbers[~np.isnan(numbers)])
    if not len(known) or known[0] == known[-1]:
        return []
    spread = float(np.ptp(np.quantile(known, [0.25, 0.75])) or np.ptp(known))
    cuts = np.round(np.quantile(known, np.arange(1, bins) / bins), 2 - floor(log10(spread)))
    # Where many share the lowest value, as with a count of 0, they get a band to themselves.
    cuts = np.where(cuts <= known[0], known[known > known[0]][0], np.minimum(cuts, known[-1]))
    _, firsts = np.unique(np.searchsorted(known, cuts), return_index=True)
    return [float(cut) for cut in cuts[firsts]]


def banded(name: str, cuts: Sequence[float]) -> Variable:
    edges = [np.format_float_positional(cut + 0.0, trim="-") for cut in sorted(set(cuts))]
    return Variable(name, (f"<{edges[0]}", *(f"{low} to <{high}" for low, high in pairwise(edges)), f">={edges[-1]}"))
