"""Closed bands for a measurement, which a network needs as its states."""

from itertools import pairwise
from math import ceil, floor, log10

import numpy as np

from synthbn.model.arrays import Floats

_MOST_BANDS = 8
_FEWEST_PATIENTS = 5


def closed_bands(numbers: Floats) -> tuple[tuple[str, ...], tuple[float, ...]]:
    """Labels with round edges that cover the numbers, and each band's mean, cut to a hundredth of the round step.

    A band of very few patients joins its neighbour, so that no mean is one patient's value. The numbers must differ.
    """
    step = _round_step(float(np.ptp(numbers)) / _MOST_BANDS)
    grid = np.round(np.arange(floor(numbers.min() / step) - 1, ceil(numbers.max() / step) + 2) * step, 9) + 0.0
    edges = grid[(grid >= grid[grid <= numbers.min()].max()) & (grid <= grid[grid >= numbers.max()].min())].tolist()
    kept = edges[:1]
    for edge in edges[1:-1]:
        if min(np.sum((numbers >= kept[-1]) & (numbers < edge)), np.sum(numbers >= edge)) >= _FEWEST_PATIENTS:
            kept.append(edge)
    if len(kept) == 1:
        return _labels([edges[0], edges[len(edges) // 2], edges[-1]]), ()
    band = np.searchsorted(kept, numbers, side="right") - 1
    means = np.bincount(band, numbers) / np.bincount(band)
    typical = np.maximum(np.round(np.floor(means / step * 100) * step / 100, 9), kept)
    return _labels([*kept, edges[-1]]), tuple(typical.tolist())


def _round_step(least: float) -> float:
    power = 10.0 ** floor(log10(least))
    return next(digit * power for digit in (1, 2, 5, 10) if digit * power >= least)


def _labels(edges: list[float]) -> tuple[str, ...]:
    *inner, (low, high) = pairwise(np.format_float_positional(edge, trim="-") for edge in edges)
    return (*(f"{start} to <{end}" for start, end in inner), f"{low} to {high}")
