"""The one time at which a cohort's outcomes and the models' risks are set against each other."""

from collections.abc import Sequence
from math import isclose

import numpy as np

from synthbn.inference.horizon import at_horizon
from synthbn.model.answers import Option
from synthbn.model.arrays import Floats
from synthbn.model.network import Network
from synthbn.model.problems import NOWHERE, InputError, Log, refusal
from synthbn.model.timeline import HORIZON, Duration, Horizon, parse_horizon
from synthbn.model.units import TIME_UNITS, time_unit
from synthbn.validation.ties import TIME_NOISE

_LIFETIME = Duration(125, "years")
_UNITS_APART = 7  # days read as weeks
_SAME_PERIOD = 0.05
_LONGEST_STUDY_YEARS = 50


def common_horizon(typed: Horizon, networks: Sequence[Network], follow_up_unit: str, log: Log) -> Duration:
    """The time asked for, or else the models' own. Stops if a model's risk covers another."""
    horizon = parse_horizon(typed)
    for network in networks:
        covered = _covered(network)
        if horizon and covered and not covered.unit and horizon.amount != covered.amount:
            message = f'The risk of "{network.title}" covers a follow-up of {network.period}, not {typed}.'
            fix = "use the model's time, with follow-up in the same unit."
            raise refusal("other-period", message, HORIZON, fix, Option("horizon", network.period))
    horizon = _with_unit(horizon, networks, follow_up_unit) if horizon else _own_time(networks)
    for network in networks:
        period = _period(network)
        if period and not (horizon.unit and _is_about(horizon, period)):
            message = (
                f'The risk of "{network.title}" covers {period}, so it cannot be set against outcomes at {horizon}.'
            )
            fix = "use the model's time, or give the model the risk and period of the time that you want."
            log.error("other-period", message, HORIZON, fix, Option("horizon", str(period)))
    log.stop_on_errors()
    return horizon


def _covered(network: Network) -> Duration | None:
    """The time that a model's risk covers: that of its update, or else what the user typed, if it is plain."""
    try:
        return network.horizon or Duration.parse(network.period.replace("-", " "))
    except ValueError:
        return None


def _period(network: Network) -> Duration | None:
    """The same for a timeless model, if it has a unit."""
    covered = _covered(network)
    return covered if covered and covered.unit and not network.timeline else None


def _is_about(horizon: Duration, period: Duration) -> bool:
    return isclose(horizon.in_unit(period.unit), period.amount, rel_tol=_SAME_PERIOD)


def _last_times(networks: Sequence[Network]) -> list[Duration]:
    timelines = (network.timeline for network in networks)
    return [Duration(float(timeline.times[-1]), timeline.unit) for timeline in timelines if timeline]


def _own_time(networks: Sequence[Network]) -> Duration:
    for network in networks:
        at_horizon(network, None, Log())  # refuses one with several times
    times = [*_last_times(networks), *filter(None, map(_period, networks))]
    if not times or not all(_is_about(times[0], other) for other in times):
        message = "With follow-up times, the outcome is judged at one time."
        raise refusal("no-horizon", message, NOWHERE, 'give that time, such as "5 years".', Option("horizon"))
    return times[0]


def _with_unit(horizon: Duration, networks: Sequence[Network], follow_up_unit: str) -> Duration:
    """A bare number is in the unit of a time-indexed model; else of the follow-up; else the one that fits a period."""
    if horizon.unit:
        return Duration(horizon.amount, time_unit(horizon.unit) or horizon.unit)
    ends = _last_times(networks)
    if len({time_unit(end.unit) or end.unit for end in ends}) > 1:
        message = "The models count time in different units."
        raise refusal("horizon-unit", message, HORIZON, 'give it a unit, as in "5 years".')
    # 1826 on follow-up in days cannot mean 1826 years.
    if ends and not (follow_up_unit and horizon.amount > _UNITS_APART * ends[0].amount):
        return Duration(horizon.amount, ends[0].unit)
    period = next(filter(None, map(_period, networks)), None)
    fitting = (unit for unit in TIME_UNITS if period and _is_about(Duration(horizon.amount, unit), period))
    return Duration(horizon.amount, follow_up_unit or next(fitting, ""))


def in_unit_of(
    horizon: Duration, times: Floats, unit: str, column: str, networks: Sequence[Network], log: Log
) -> Floats:
    """The follow-up `times` of `column` in the horizon's unit. Their own `unit` is "" where nothing states it."""
    ends = _last_times(networks)
    span = max([horizon.amount, *(end.in_unit(horizon.unit) for end in ends)])
    taken = unit or (ends[0].unit if ends else horizon.unit)
    longest = float(np.nanmax(times, initial=0))
    if not unit and Duration(longest, taken).in_unit(horizon.unit) >= _UNITS_APART * span > longest:
        taken = horizon.unit  # the model's unit cannot be right, and the one just typed can
    if time_unit(taken) and time_unit(horizon.unit):
        possible = [each for each in TIME_UNITS if Duration(longest, each).in_unit("years") <= _LIFETIME.amount]
        if time_unit(taken) not in possible:
            message = f'Read in {taken}, the follow-up in "{column}" is longer than a lifetime.'
            raise _unit_question(message, possible)
        if not unit and [each for each in TIME_UNITS if _is_likely(longest, each, horizon, span)] != [time_unit(taken)]:
            raise _unit_question(f'Nothing says what unit the follow-up in "{column}" is in.', possible)
    if not unit:
        read_in = f"{taken}, the only unit that fits the horizon" if taken else "the same unit as the horizon"
        log.note("assumed-unit", f'The follow-up in "{column}" was read in {read_in}.')
    times = times * Duration(1, taken).in_unit(horizon.unit)
    # A converted time must not fall a rounding error short of the horizon.
    return np.where(np.isclose(times, horizon.amount, rtol=TIME_NOISE, atol=0), horizon.amount, times)


def _is_likely(longest: float, unit: str, horizon: Duration, span: float) -> bool:
    """Whether a cohort that was followed for so long might be set against this horizon, even if it falls short."""
    followed = Duration(longest, unit)
    is_near = horizon.amount / _UNITS_APART < followed.in_unit(horizon.unit) < _UNITS_APART * span
    return is_near and followed.in_unit("years") < _LONGEST_STUDY_YEARS


def _unit_question(message: str, units: Sequence[str]) -> InputError:
    answers = [Option("follow_up_unit", unit) for unit in units]
    return refusal("follow-up-unit", message, NOWHERE, "give its unit.", *answers)
