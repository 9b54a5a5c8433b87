"""The table of a ranked node (Fenton, Neil and Caballero 2007), as AgenaRisk computes it.

State j of k is the interval [j/k, (j+1)/k]. Each combination of five points in the parents' intervals gives a mean,
and with it a Normal truncated to [0, 1]. A row of the table is the average of these over the node's own intervals.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import ndtr

from synthbn.model.arrays import Floats
from synthbn.model.network import MAX_TABLE_CELLS, RankedRule

MAX_POINTS = 12_000_000
"""The most combinations of points for min, max and mix: six parents of three states, or seven of two."""
MAX_INTEGRALS = 500_000_000
"""The most Normal integrals for one table."""

_POINTS = np.linspace(0, 1, 5)
_CHUNK = 1 << 16
_FLAT_VARIANCE = 1e8  # uniform to 1e-8 from here on, and larger values would only add rounding error


class TooLarge(ValueError):
    """The table is past a limit of size. The message is a sentence for the user."""


def ranked_table(rule: RankedRule, parent_sizes: Sequence[int], size: int) -> Floats:
    """The table, with one axis for each parent, in order, and last the node's own states."""
    cells = math.prod(parent_sizes) * size
    if cells > MAX_TABLE_CELLS:
        raise TooLarge(
            f"A ranked node with these {len(parent_sizes)} parents needs a table of {cells:,} numbers, "
            f"and the limit is {MAX_TABLE_CELLS:,}."
        )
    if not (rule.variance > 0 and min(rule.weights) >= 0 and 0 < sum(rule.weights) < math.inf):
        raise ValueError("A ranked node needs a variance above 0, no negative weight, and some weight above 0.")
    sd = math.sqrt(min(rule.variance, _FLAT_VARIANCE))
    rows = (_mean_rows if rule.function == "mean" else _enumerated_rows)(rule, parent_sizes, size, sd)
    # Near 1, the small remainder is what is known precisely, and so what keeps the risks in order.
    rest = rows[:, :-1].sum(axis=1)
    rows[:, -1] = np.where(rest < 0.5, 1 - rest, rows[:, -1])
    return rows.reshape(*parent_sizes, size)


def _mean_rows(rule: RankedRule, parent_sizes: Sequence[int], size: int, sd: float) -> Floats:
    """A weighted mean is that of the intervals' lower ends, plus an offset with one distribution for all rows."""
    steps = [weight / sum(rule.weights) / k for weight, k in zip(rule.weights, parent_sizes, strict=True)]
    lows = np.zeros(1)
    for step, k in zip(steps, parent_sizes, strict=True):
        lows = np.add.outer(lows, step * np.arange(k)).ravel()
    # Rounding makes rows that are equal in theory equal in fact.
    lows, row_of = np.unique(lows.round(14), return_inverse=True)

    steps = [step for step in steps if step]
    bins = _bin_count(sum(steps) / sd, sd, len(lows) * size)
    points = min(2 * bins, len(_POINTS) ** len(steps))
    if len(lows) * points * size > MAX_INTEGRALS or points > MAX_POINTS // 100:
        raise TooLarge(
            f"A ranked node with these {len(parent_sizes)} parents would take too long to compute "
            f"at a variance as small as {rule.variance:g}."
        )
    offsets, shares = np.zeros(1), np.ones(1)
    for step in steps:
        offsets = np.add.outer(offsets, step * _POINTS).ravel()
        shares = np.repeat(shares / len(_POINTS), len(_POINTS))
        offsets, shares = _condensed(offsets, shares, 8 * bins)
    offsets, shares = _condensed(offsets, shares, bins)
    return _averaged(lambda rows: lows[rows, None] + offsets, len(lows), shares, size, sd)[row_of]


def _bin_count(span_in_sds: float, sd: float, cells: int) -> int:
    """Bins of 0.2 SD keep each probability within 1e-6. Finer ones, where they are cheap, serve the far tails."""
    farthest_sds = min(1 / sd, 38)  # a tail beyond 38 SD is 0 in double precision
    for_tails = min(4 * span_in_sds * farthest_sds, 8_000_000 / cells, 20_000)
    return math.ceil(max(span_in_sds / 0.2, for_tails, 8))


def _condensed(points: Floats, shares: Floats, bins: int) -> tuple[Floats, Floats]:
    """Two points for each bin, with its mass, mean, variance and skewness: the two-point Gauss rule.

    Shares stay positive and points stay in their bin, so nothing cancels and the rows keep their order.
    """
    if len(points) <= 2 * bins:
        return points, shares
    _, bin_of = np.unique((points * (bins / points.max())).astype(np.intp), return_inverse=True)
    mass = np.bincount(bin_of, shares)
    within = shares / mass[bin_of]
    mean = np.bincount(bin_of, within * points)
    gaps = points - mean[bin_of]
    sd = np.sqrt(np.bincount(bin_of, within * gaps**2))
    skewness = np.bincount(bin_of, within * (gaps / np.where(sd > 0, sd, 1)[bin_of]) ** 3)
    reach = np.exp(np.arcsinh(skewness / 2))
    upper = mass / (1 + reach**2)
    return np.concatenate([mean - sd / reach, mean + sd * reach]), np.concatenate([upper * reach**2, upper])


def _enumerated_rows(rule: RankedRule, parent_sizes: Sequence[int], size: int, sd: float) -> Floats:
    count, each = math.prod(parent_sizes), len(_POINTS) ** len(parent_sizes)
    if count * each > MAX_POINTS or count * each * size > MAX_INTEGRALS:
        raise TooLarge(
            f'The function "{rule.function}" would take too long with these {len(parent_sizes)} parents: '
            "it can take about six parents of three states, or seven of two."
        )
    states = np.indices(parent_sizes).reshape(len(parent_sizes), -1)
    within = _POINTS[np.indices([len(_POINTS)] * len(parent_sizes)).reshape(len(parent_sizes), -1)]
    sizes = np.array(parent_sizes)[:, None, None]

    def means(rows: slice) -> Floats:
        return _combined(rule, (states[:, rows, None] + within[:, None, :]) / sizes)

    return _averaged(means, count, np.full(each, 1 / each), size, sd)


def _combined(rule: RankedRule, values: Floats) -> Floats:
    """The weighted min, max or mix over the first axis, which is the parents'."""
    if rule.function == "mix":
        low, high = rule.weights
        return np.asarray((low * values.min(axis=0) + high * values.max(axis=0)) / (low + high))
    extra = np.reshape(rule.weights, (len(values), 1, 1)) - 1
    leaning = (values.sum(axis=0) + extra * values) / (extra + len(values))
    return np.asarray(leaning.min(axis=0) if rule.function == "min" else leaning.max(axis=0))


def _averaged(means: Callable[[slice], Floats], count: int, shares: Floats, size: int, sd: float) -> Floats:
    """For each of `count` rows, the truncated Normal's masses, averaged over the row's means with their `shares`."""
    table = np.empty((count, size))
    edges = np.linspace(0, 1, size + 1)[:, None, None]
    step = max(1, _CHUNK // (len(shares) * size))
    for start in range(0, count, step):
        rows = slice(start, start + step)
        z = (edges - means(rows)) / sd
        # The distribution function is a unit step plus a signed tail. Differencing them apart keeps tiny tails exact.
        above = ~np.signbit(z)
        tails = np.copysign(ndtr(-np.abs(z)), -z)
        masses = np.maximum(np.diff(tails, axis=0) + np.diff(above, axis=0), 0)
        table[rows] = (masses * (shares / masses.sum(axis=0))).sum(axis=2).T
    return table
