"""A fitted baseline that is fit to share: near the exact one, with no step on only a few patients' events."""

from dataclasses import dataclass
from math import ceil, floor, log10
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linprog
from scipy.sparse import block_array, csr_array, diags_array, eye_array

from synthbn.model.arrays import Flags, Floats
from synthbn.model.disclosure import FEWEST_PATIENTS
from synthbn.validation.risk_curves import round_step

Form = Literal["step", "interpolate"]

TOLERANCE = 0.01
"""The change in a risk that passes without a warning."""

_AIM = 0.9 * TOLERANCE
_EVEN_TIMES = 200
_DECADES = 4
_MOST_CHECKED = 500
_MOST_AHEAD = 40


@dataclass(frozen=True, eq=False)
class Baseline:
    """The cumulative hazard at each time. `error` is the most by which it changes any fitted patient's risk."""

    times: Floats
    hazard: Floats
    between: Form
    error: float
    worst_time: float


@dataclass(frozen=True, eq=False)
class ExactBaseline:
    """Each event's time in order, the cumulative hazard after it, and every patient's hazard ratio against that."""

    event_times: Floats
    hazard: Floats
    ratios: Floats

    def events_by(self, times: Floats) -> NDArray[np.intp]:
        return np.searchsorted(self.event_times, times * (1 + 1e-9), side="right")

    def hazard_at(self, times: Floats) -> Floats:
        return np.append(0.0, self.hazard)[self.events_by(times)]

    def leverage(self, hazard: Floats) -> Floats:
        """The most that a risk moves with the hazard. The slope of 1 - exp(-rH) is greatest at the ratio r = 1 / H."""
        ratio = np.clip(1 / np.maximum(hazard, 1e-300), self.ratios.min(), self.ratios.max())
        return np.asarray(ratio * np.exp(-ratio * hazard))


def shared_baseline(exact: ExactBaseline, follow_up: Floats) -> Baseline:
    """As steps or as straight lines, whichever is nearer. It needs FEWEST_PATIENTS events."""
    end = _last_time(follow_up, float(exact.event_times[FEWEST_PATIENTS - 1]))
    is_whole = bool((follow_up == follow_up.round()).all())
    candidates = _round_times(exact.event_times, end, is_whole=is_whole)
    # The exact curve is furthest from a smooth one at an event, and just before it.
    events = np.unique(exact.event_times[:: len(exact.event_times) // _MOST_CHECKED + 1])
    just_before = events - 1 if is_whole else events * (1 - 1e-6)
    checked = np.unique(np.concatenate([candidates, events, just_before]))
    checked = checked[(checked > 0) & (checked <= end)]
    forms: tuple[Form, ...] = ("step", "interpolate")
    baselines = [_fitted(exact, _knots(exact, candidates, checked, form), checked, form) for form in forms]
    return min(baselines, key=lambda baseline: round(baseline.error, 6))


def _last_time(follow_up: Floats, earliest: float) -> float:
    """The end of follow-up, rounded unless enough patients share it. It is not before `earliest`."""
    longest, shared = np.sort(follow_up)[[-1, -FEWEST_PATIENTS]].tolist()
    if shared == longest:
        return float(longest)
    rounded_down = floor(longest / _last_digit(longest, 2)) * _last_digit(longest, 2)
    rounded_up = ceil(round(max(shared, earliest) / _last_digit(longest, 3), 6)) * _last_digit(longest, 3)
    return round(max(rounded_down, rounded_up), 12)


def _last_digit(number: float, figures: int) -> float:
    return float(10.0 ** (floor(log10(number)) - figures + 1))


def _round_times(event_times: Floats, end: float, *, is_whole: bool) -> Floats:
    """Even times, those of two figures for the early days, and any at which enough events fell together."""
    even = np.arange(0, end, round_step(6 * end / _EVEN_TIMES))
    early = np.outer(_last_digit(end, 2) / 10.0 ** np.arange(_DECADES), np.arange(10, 100)).ravel()
    distinct, sizes = np.unique(event_times, return_counts=True)
    largest = np.argsort(-sizes, kind="stable")[:_EVEN_TIMES]
    tied = distinct[largest[sizes[largest] >= FEWEST_PATIENTS]]
    times = np.concatenate([even, early]).round(12)
    times = np.union1d(times[times == times.round()] if is_whole else times, tied)
    if np.sum(event_times == 0) >= FEWEST_PATIENTS:
        times = np.union1d(times, [_last_digit(end, _DECADES + 2)])  # a baseline starts at 1, so just after 0
    return np.append(times[(times > 0) & (times < end)], end)


def _knots(exact: ExactBaseline, candidates: Floats, checked: Floats, form: Form) -> Floats:
    """The times, enough events apart, with the least sum of the errors' fourth powers, by dynamic programming."""
    times = np.append(0.0, candidates)
    events, hazard = np.append(0, exact.events_by(candidates)), np.append(0.0, exact.hazard_at(candidates))
    wanted = exact.hazard_at(checked)
    leverage, last = exact.leverage(wanted), len(times) - 1
    cost, previous = np.append(0.0, np.full(last, np.inf)), np.zeros(len(times), dtype=np.intp)
    for start in range(last):
        if np.isinf(cost[start]):
            continue
        to_come = events[last] - events
        may_end: Flags = (to_come >= FEWEST_PATIENTS) | ((to_come == 0) & (form == "step"))
        ends = np.flatnonzero((events - events[start] >= FEWEST_PATIENTS) & may_end)[:_MOST_AHEAD]
        ends = np.union1d(ends, [last])[:, None]
        inside = checked > times[start]
        elapsed = (checked[inside] - times[start]) / (times[ends] - times[start])
        rise = (hazard[ends] - hazard[start]) * (elapsed >= 1 if form == "step" else elapsed)
        squares = np.square((hazard[start] + rise - wanted[inside]) * leverage[inside] * (elapsed <= 1))
        total, ends = cost[start] + np.square(squares).sum(axis=1), ends[:, 0]
        is_better = total < cost[ends]
        cost[ends[is_better]], previous[ends[is_better]] = total[is_better], start
    chosen = [last]
    while previous[chosen[-1]]:
        chosen.append(int(previous[chosen[-1]]))
    return times[chosen[::-1]]


def _fitted(exact: ExactBaseline, times: Floats, checked: Floats, form: Form) -> Baseline:
    """The exact hazard at each time, unless some risk would then be out by more than TOLERANCE."""
    shares, wanted = _shares(times, checked, form), exact.hazard_at(checked)
    ratios = np.quantile(exact.ratios, np.linspace(0, 1, 41))[:, None]

    def with_error(hazard: Floats) -> Baseline:
        errors = np.abs(np.exp(-ratios * (shares @ hazard)) - np.exp(-ratios * wanted)).max(axis=0)
        return Baseline(times, hazard, form, float(errors.max()), float(checked[errors.argmax()]))

    plain = with_error(exact.hazard_at(times))
    if plain.error <= TOLERANCE or form == "step":
        return plain
    return with_error(_balanced(plain.hazard, shares, wanted, exact.leverage(wanted)))


def _shares(times: Floats, checked: Floats, form: Form) -> Floats:
    """How much the hazard at each of `times` counts towards that at each checked time."""
    if form == "step":
        return np.eye(len(times) + 1)[np.searchsorted(times, checked, side="right"), 1:]
    return np.column_stack([np.interp(checked, np.append(0, times), unit) for unit in np.eye(len(times) + 1)[1:]])


def _balanced(hazard: Floats, shares: Floats, wanted: Floats, leverage: Floats) -> Floats:
    """Rising hazards, moved as little as will bring the errors well within TOLERANCE: a linear programme.

    Its unknowns are each hazard's move up, its move down, and the excess error at each checked time.
    """
    size, error = len(hazard), (shares @ hazard - wanted) * leverage
    effect, excess = csr_array(shares * leverage[:, None]), eye_array(len(error))
    falls = diags_array([1.0, -1.0], offsets=[-1, 0], shape=(size, size))
    constraints: Any = block_array([[effect, -effect, -excess], [-effect, effect, -excess], [falls, -falls, None]])
    limits = np.concatenate([_AIM - error, _AIM + error, np.diff(hazard, prepend=0) / 2])
    prices = np.append(np.full(2 * size, 0.01 * leverage.min()), np.ones(len(error)))
    moves = np.asarray(linprog(prices, constraints, limits).x)
    return np.asarray(hazard + moves[:size] - moves[size : 2 * size])
