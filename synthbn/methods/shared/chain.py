"""Adding up a linear predictor through a chain of small nodes, within a proven error.

A node holds a partial sum on a grid, and a sum between two points is split between them so that its mean is kept.
Whatever the rest r of the predictor is, that replaces risk(sum + r) by its chord, which is off by at most
width^2 / 8 times the greatest |risk''| in reach. Taking the nodes in turn, with all later sums exact, these errors add
up. So each grid is given a share of TOLERANCE, and is as coarse as that share allows.
"""

import math
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from synthbn.model.arrays import Floats
from synthbn.model.equation import TOLERANCE, Link, to_risk

MAX_ROWS = 10_000
"""Up to this many rows, one table is used. Past it, a table is used only where a chain would be larger still."""
MAX_CHAIN_CELLS = 20_000_000

_FEW_SUMS = 32  # this many are always kept exactly
_MAX_STEP_ROWS = 1 << 20
_ROW_CELLS = 30  # in a file, a row's labels and its two long numbers take as much room as this many zeros
_STEEPEST_BEND = {"logit": math.log(2 + math.sqrt(3)), "cloglog": math.log((3 + math.sqrt(5)) / 2)}


class TooLarge(Exception):
    """No tables of a bearable size are within TOLERANCE of the equation."""


@dataclass(frozen=True, eq=False)
class Effect:
    """What some variables add to the predictor: one axis for each, in order."""

    names: tuple[str, ...]
    values: Floats


def combined(effects: Sequence[Effect], order: Sequence[str]) -> Effect:
    """Their sum, with its axes in `order`."""
    names = tuple(name for name in order if any(name in effect.names for effect in effects))
    total = np.zeros([1] * len(names))
    for effect in effects:
        values = effect.values.transpose([effect.names.index(name) for name in names if name in effect.names])
        total = total + np.expand_dims(values, [axis for axis, name in enumerate(names) if name not in effect.names])
    return Effect(names, total)


def split(sums: Floats, grid: Floats) -> Floats:
    """Each sum as probabilities of its two nearest grid points, on a new last axis."""
    places = np.interp(sums.round(12), grid, np.arange(len(grid)))
    distances: Floats = np.abs(places[..., None] - np.arange(len(grid)))
    return np.maximum(1 - distances, 0)


def plan_chain(
    link: Link, steps: Sequence[Sequence[Effect]], sizes: Mapping[str, int]
) -> tuple[list[Floats], list[Effect]]:
    """The helpers' grids, and what each helper adds, followed by what the outcome adds. The last step is its own."""
    order = list(sizes)
    scopes = [{name for effect in step for name in effect.names} for step in steps]
    if _rows(scopes, sizes) <= MAX_ROWS or len(steps) == 1:
        return [], [combined([effect for step in steps for effect in step], order)]
    _check(max(_rows([scope], sizes) for scope in scopes), _MAX_STEP_ROWS)
    singles = [combined(step, order) for step in steps]
    widths = [1, *map(len, _grids(link, singles, np.ones(len(steps) - 1))), 2]
    cuts, cells = _cheapest_cuts(scopes, sizes, widths, 0)
    # Each helper takes a share of the tolerance, and so makes the others larger by about its own size.
    cuts, _ = _cheapest_cuts(scopes, sizes, widths, cells / (len(cuts) - 1))
    effects = [combined(singles[start:end], order) for start, end in pairwise(cuts)]
    # A table grows as width^2 / share, so their total is least with shares in proportion to the widths.
    grids = _grids(link, effects, np.array([widths[cut] for cut in cuts[1:-1]], dtype=np.float64))
    ends = pairwise([1, *map(len, grids), 2])
    _check(sum(a * effect.values.size * b for effect, (a, b) in zip(effects, ends, strict=True)), MAX_CHAIN_CELLS)
    return grids, effects


def _check(cells: float, limit: int) -> None:
    if cells > limit:
        raise TooLarge


def _rows(scopes: Sequence[set[str]], sizes: Mapping[str, int]) -> int:
    return math.prod(sizes[name] for name in set[str]().union(*scopes))


def _cheapest_cuts(
    scopes: Sequence[set[str]], sizes: Mapping[str, int], widths: Sequence[int], charge: float
) -> tuple[list[int], float]:
    """Where to end each node's run of steps for the smallest file, with `charge` more for each node."""
    best = [([0], 0.0)]
    for end in range(1, len(scopes) + 1):
        options = []
        for start in reversed(range(end)):
            if (rows := _rows(scopes[start:end], sizes)) > _MAX_STEP_ROWS:
                break
            cuts, cells = best[start]
            options.append(([*cuts, end], cells + widths[start] * rows * (widths[end] + _ROW_CELLS) + charge))
        best.append(min(options, key=lambda option: option[1]))
    return best[-1]


def _grids(link: Link, effects: Sequence[Effect], shares: Floats) -> list[Floats]:
    """The grid after each effect but the last. What one leaves of its share goes to the later ones."""
    finite = [effect.values[np.isfinite(effect.values)] for effect in effects]
    ranges = np.array([(values.min(), values.max()) if values.size else (0, 0) for values in finite])
    grids, left = [np.zeros(1)], TOLERANCE * (1 - 1e-6)  # the rest is for rounding
    for place, effect in enumerate(effects[:-1]):
        values = np.unique(effect.values)
        _check(len(grids[-1]) * max(len(values), len(grids[-1])), MAX_CHAIN_CELLS)
        sums = np.unique(np.add.outer(grids[-1], values).round(12))
        low, high = ranges[place + 1 :].sum(axis=0)
        grid, error = _thinned(link, sums, low, high, left * shares[place] / shares[place:].sum())
        grids.append(grid)
        left -= error
    return grids[1:]


def _thinned(link: Link, sums: Floats, low: float, high: float, allowed: float) -> tuple[Floats, float]:
    """The fewest sums that stand for all, when `low` to `high` is still to be added; and the error that costs."""
    if len(sums) <= _FEW_SUMS:
        return sums, 0.0
    bend_below, bend_above = np.exp(np.minimum(sums + high, 0)), _bend_above(link, sums + low)

    def error(start: int, end: int) -> float:
        if end == start + 1:
            return 0.0
        width = sums[end] - sums[start]
        corner = link == "log" and sums[start] + low < 0 < sums[end] + high  # where the risk stops at 1
        return float(width**2 / 8 * min(bend_below[end], bend_above[start]) + corner * width / 4)

    kept = [0]
    while kept[-1] < len(sums) - 1:
        kept.append(bisect_right(range(len(sums)), allowed, kept[-1] + 1, key=lambda end: error(kept[-1], end)) - 1)
    return sums[kept], max(error(start, end) for start, end in pairwise(kept))


def _bend_above(link: Link, predictor: Floats) -> Floats:
    """The greatest |risk''| at or above each predictor. At or below it, that is under exp(predictor) for any link."""
    if link == "log":
        return (predictor < 0).astype(np.float64)
    predictor = np.clip(predictor, _STEEPEST_BEND[link], 300)
    risk, slope = to_risk(link, predictor)
    return slope * (2 * risk - 1 if link == "logit" else np.expm1(predictor))
