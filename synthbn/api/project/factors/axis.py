"""One axis for a number's own cut points, those of its studies, and its patients."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor, log10

import numpy as np

from synthbn.evidence.drafting.cut_points import Bands
from synthbn.model.arrays import Floats

_BARS = 40
_TAIL = 0.01
"""Of the patients, the share at each end that may lie off the axis, lest a stray value squash the rest."""
_MARGIN = 0.08
_LOG_FROM = 20
"""An axis whose ends are this many times apart is logarithmic."""
_ROOM_FOR_A_LABEL = 7.5
_MOST_MARKS = 30
_MOST_TICKS = 10


@dataclass(frozen=True)
class Mark:
    """A number at `x`, in percent of the axis. Marks that would overlap are in different `lane`s."""

    number: float
    x: float
    studies: int = 0
    lane: int = 0


@dataclass(frozen=True)
class Axis:
    cuts: tuple[Mark, ...]
    of_studies: tuple[Mark, ...]
    ticks: tuple[Mark, ...]
    heights: tuple[float, ...]
    """Of the patients' histogram, as shares of its tallest bar."""
    patients: int
    is_log: bool
    studies_unit: str


def axis_of(cuts: Sequence[float], bands: Bands | None, numbers: Floats) -> Axis | None:
    used = sorted(sorted(bands.used if bands else (), key=lambda cut: -cut[1])[:_MOST_MARKS])
    reach = [
        *cuts,
        *(number for number, _ in used),
        *(np.quantile(numbers, [_TAIL, 1 - _TAIL]) if len(numbers) else ()),
    ]
    if not reach:
        return None
    is_log = min(reach) > 0 and max(reach) / min(reach) >= _LOG_FROM
    scale, unscale = (np.log, np.exp) if is_log else (np.positive, np.positive)
    first, last = scale([min(reach), max(reach)])
    margin = _MARGIN * (last - first) or abs(first) / 2 or 1
    low, high = first - margin, last + margin

    def x(number: float) -> float:
        return round(float(100 * (scale(number) - low) / (high - low)), 2)

    ticks = _log_ticks(unscale(low), unscale(high)) if is_log else _even_ticks(low, high)
    counts, _ = np.histogram(scale(numbers[numbers > 0] if is_log else numbers), _bins(numbers), (low, high))
    return Axis(
        cuts=tuple(Mark(number, x(number)) for number in cuts),
        of_studies=_in_lanes([(number, x(number), studies) for number, studies in used]),
        ticks=tuple(Mark(tick, x(tick)) for tick in ticks if 1 < x(tick) < 99),
        heights=tuple((counts / counts.max()).tolist()) if counts.any() else (),
        patients=len(numbers),
        is_log=bool(is_log),
        studies_unit=bands.unit if bands else "",
    )


def _log_ticks(low: float, high: float) -> list[float]:
    """1, 2, 5, 10 and so on, or over many powers of ten, those alone."""
    powers = range(floor(log10(low)), ceil(log10(high)) + 1)
    return [float(f"{digit}e{power}") for power in powers for digit in ((1, 2, 5) if len(powers) < 7 else (1,))]


def _even_ticks(low: float, high: float) -> list[float]:
    least = (high - low) / _MOST_TICKS
    step = next(step for step in _log_ticks(least, 10 * least) if step >= least)
    return [round(count * step, 12) for count in range(ceil(low / step), floor(high / step) + 1)]


def _bins(numbers: Floats) -> int:
    """Rice's rule."""
    return int(np.clip(2 * len(numbers) ** (1 / 3), 10, _BARS))


def _in_lanes(marks: Sequence[tuple[float, float, int]]) -> tuple[Mark, ...]:
    placed: list[Mark] = []
    for number, x, studies in marks:
        taken = {mark.lane for mark in placed if x - mark.x < _ROOM_FOR_A_LABEL}
        placed.append(Mark(number, x, studies, min(set(range(len(taken) + 1)) - taken)))
    return tuple(placed)
