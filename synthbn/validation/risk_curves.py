"""Kaplan-Meier curves by risk group. They are read off at a grid of times, so that no patient's own time shows."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import floor, log10

import numpy as np

from synthbn.model.arrays import Floats
from synthbn.model.disclosure import too_few
from synthbn.validation.calibration import risk_groups
from synthbn.validation.estimate import Estimate
from synthbn.validation.follow_up import FollowUp, observed_risk
from synthbn.validation.patient_flow import has_few_at_horizon

_MOST_GROUPS = 4
_POINTS_IN_A_STEP = 4


@dataclass(frozen=True, eq=False)
class RiskCurve:
    """One group's observed risk, and its number still followed, at each of `times`. `predicted` is its mean risk.

    None stands for a number that is withheld.
    """

    predicted: float
    times: Floats
    observed: list[Estimate]
    at_risk: list[int | None]


def round_step(span: float) -> float:
    """A round length that goes into the span at most six times."""
    size = 10.0 ** floor(log10(span / 6))
    return next(size * times for times in (1, 2, 4, 5, 10) if size * times * 6 >= span)


def round_ticks(end: float) -> list[float]:
    return [float(tick) for tick in np.arange(0, end * (1 + 1e-9), round_step(end))]


def axis_times(end: float) -> Floats:
    """Round times, and the horizon. That may fall too near a round time for both to be printed."""
    grid = _grid(end)
    return np.append(grid[:-2:_POINTS_IN_A_STEP], end)


def _grid(end: float) -> Floats:
    step = round_step(end) / _POINTS_IN_A_STEP
    return np.append(np.arange(0, end - step / 2, step).round(9), end)


def exact_risk_curves(risk: Floats, follow_up: FollowUp) -> tuple[RiskCurve, ...]:
    """From the lowest risk to the highest, up to the horizon."""
    times = _grid(follow_up.horizon.amount)
    curves = []
    for who in risk_groups(risk, None, _MOST_GROUPS):
        group = follow_up.take(who)
        curves.append(RiskCurve(float(risk[who].mean()), times, observed_risk(group, times), [*_at_risk(group, times)]))
    return tuple(curves)


def shared_risk_curves(
    risks: Sequence[Floats], cuts: Sequence[Floats], follow_up: FollowUp
) -> list[tuple[RiskCurve, ...]]:
    """Each model's curves, at only those times that leave no step on a few patients."""
    members = [risk_groups(risk, its, _MOST_GROUPS) for risk, its in zip(risks, cuts, strict=True)]
    groups = [follow_up.take(who) for each in members for who in each]
    # Each model's groups add up to the same cohort, so what one model shows would fill the gaps of another.
    common_times = _shared_times(groups) if len(risks) > 1 else None
    # The numbers at the horizon add up to one in the patient flow, so all of them go if one does.
    hides_last = has_few_at_horizon(follow_up) or any(map(_has_few_at_either_end, groups))

    def curve(risk: Floats, group: FollowUp) -> RiskCurve:
        times = _shared_times([group]) if common_times is None else common_times
        *at_risk, last = _at_risk(group, times)
        before_any_event = np.append(-1.0, times[1:])
        observed = observed_risk(group, before_any_event)
        return RiskCurve(float(risk.mean()), times, observed, [*at_risk, None if hides_last else last])

    return [
        tuple(curve(risk[who], follow_up.take(who)) for who in each) for risk, each in zip(risks, members, strict=True)
    ]


def _at_risk(group: FollowUp, times: Floats) -> list[int]:
    return [int((group.time >= time).sum()) for time in times]


def _has_few_at_either_end(group: FollowUp) -> bool:
    reached = int((group.time >= group.horizon.amount).sum())
    return too_few(reached) or too_few(len(group.time) - reached)


def _shared_times(groups: Sequence[FollowUp]) -> Floats:
    """Between any two, no group has a few events, or loses a few patients in all. The axis's times are tried first."""
    end = groups[0].horizon.amount
    grid = _grid(end)
    at_risk = np.array([_at_risk(group, grid) for group in groups])
    events = np.array([np.searchsorted(np.sort(group.time[group.event]), grid, side="right") for group in groups])
    events[:, 0] = 0  # those at time 0 fall in the first step
    running_counts = np.vstack([-at_risk, events])
    kept = [0, len(grid) - 1]
    for k in np.argsort(~np.isin(grid, axis_times(end)), kind="stable").tolist():
        tried = sorted({*kept, k})
        if not too_few(np.diff(running_counts[:, tried])).any() and not too_few(at_risk[:, k]).any():
            kept = tried
    return grid[kept]
