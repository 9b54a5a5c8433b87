"""Whether a table holds probabilities, percentages or counts."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from synthbn.model.arrays import Floats
from synthbn.model.problems import Log, quoted

_MOST_COUNTED = 1e15


def sums_to(total: int, rows: Floats) -> NDArray[np.bool_]:
    """A row's shares may miss 1 by 0.001 or, with just two or three decimals, by what rounding to them explains."""
    shares = (rows.clip(0, 2 * total) / total).round(14)
    gaps, allowed = np.abs(shares.sum(axis=1) - 1), np.full(len(rows), 0.001)
    for decimals in (3, 2):
        allowed[(shares.round(decimals) == shares).all(axis=1)] = min(0.499 * rows.shape[1] / 10**decimals, 0.021)
    is_within = ((rows >= 0) & (rows <= 1.001 * total)).all(axis=1)
    return np.asarray(is_within & (gaps <= allowed.clip(0.001)))


def as_shares(tables: Mapping[str, Floats], log: Log, *, takes_weights: bool) -> dict[str, Floats]:
    """Whole tables of percentages or of counts, scaled. Any other is left to stand or fall as probabilities.

    Unless the format `takes_weights`, counts beside other nodes' probabilities are a slip. So is a table that misses
    100 in a file that is mostly percentages.
    """
    is_percentage = {name: sums_to(100, rows) for name, rows in tables.items()}
    is_mostly_percentages = 2 * sum(map(np.sum, is_percentage.values())) >= sum(map(len, tables.values()))
    may_hold_counts = not is_mostly_percentages and (takes_weights or all(map(_is_whole, tables.values())))
    percentages = [name for name in tables if is_percentage[name].all()]
    counts = [name for name, rows in tables.items() if may_hold_counts and _are_counts(rows)]
    if percentages:
        log.note("rescaled", f"The probabilities of {quoted(percentages)} are percentages, and were scaled to 1.")
    if counts:
        log.note("rescaled", f"The probabilities of {quoted(counts)} are whole numbers. Each row was scaled to 1.")
    scaled = {name: tables[name] / tables[name].sum(axis=1, keepdims=True) for name in (*percentages, *counts)}
    return dict(tables) | scaled


def _is_whole(rows: Floats) -> bool:
    return bool((rows == rows.round()).all())


def _are_counts(rows: Floats) -> bool:
    """Where half the rows or more sum to 1, or to 100, the rest are slips."""
    if not _is_whole(rows) or rows.min() < 0 or rows.max() > _MOST_COUNTED or not rows.any(axis=1).all():
        return False
    return all(sums_to(total, rows).mean() < 0.5 for total in (1, 100))
