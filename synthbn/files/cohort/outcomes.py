"""A cohort's outcomes and the models' risks, put at one and the same time."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from math import isclose

import numpy as np

from synthbn.files.cohort.follow_up import TIME_UNITS, Competing, TimeColumns, read_endings, read_follow_up, time_unit
from synthbn.files.cohort.header import is_follow_up
from synthbn.files.cohort.reader import read_outcome
from synthbn.files.table.reader import Table
from synthbn.inference.horizon import at_horizon
from synthbn.model.arrays import Floats
from synthbn.model.network import Network
from synthbn.model.problems import Log, Place, refusal
from synthbn.model.text import fold
from synthbn.model.timeline import Duration, Horizon
from synthbn.validation.follow_up import FollowUp

_HORIZON = Place(key="--horizon")
_LIFETIME = Duration(125, "years")
_UNITS_APART = 7  # days read as weeks
_SAME_PERIOD = 0.05


@dataclass(frozen=True)
class OutcomeColumns:
    """What the user said of the cohort's outcome."""

    outcome: str
    positive: str | None
    times: TimeColumns
    unit: str | None
    horizon: Horizon
    competing: Competing | None
    censored: Collection[str]

    def __post_init__(self) -> None:
        if self.times.fault:
            raise refusal("wrong-call", self.times.fault)

    @property
    def names(self) -> list[str]:
        return [self.outcome, *self.times.names]


@dataclass(frozen=True, eq=False)
class Outcomes:
    """`observed` is 1, 0 or NaN. `networks` are those given, ready to be scored at the horizon."""

    observed: Floats
    follow_up: FollowUp | None
    horizon: Duration | None
    networks: list[Network]


def read_outcomes(table: Table, asked: OutcomeColumns, networks: Sequence[Network], log: Log, kept: Log) -> Outcomes:
    """Stops on any error in `log`. `kept` gets what a reader of the results must know, and never a patient's value."""
    positive = None if asked.positive is None else str(asked.positive)
    if asked.competing not in (None, "censor", "compete", "event"):
        message = f'"{asked.competing}" is no way to treat a competing event.'
        log.error("not-a-choice", message, fix="use censor, compete or event.")
        log.stop_on_errors()
    if not asked.times.names:
        observed = read_outcome(table, asked.outcome, positive, log)
        _check_without_follow_up(table, asked, networks, log)
        log.stop_on_errors()
        horizon = _horizon(asked.horizon, networks, "") if any(n.timeline for n in networks) else None
        if horizon:
            _check_periods(horizon, networks, log)
            message = (
                f'With no follow-up times, "{asked.outcome}" is taken as the outcome at {horizon} for every patient. '
                "That is wrong if anyone was followed for less, or had the event later."
            )
            kept.warn("no-follow-up", message, fix="if follow-up differs between patients, add --follow-up COLUMN.")
        return Outcomes(observed, None, horizon, [at_horizon(n, horizon, kept) for n in networks])
    censored = [asked.censored] if isinstance(asked.censored, str) else list(map(str, asked.censored))
    observed, competing = read_endings(table, asked.outcome, positive, asked.competing, censored, log)
    times, unit = read_follow_up(table, asked.times, asked.unit, log)
    log.stop_on_errors()
    horizon = _horizon(asked.horizon, networks, "" if asked.times.start else unit)
    if asked.times.start and not time_unit(horizon.unit):
        message = "With follow-up from dates, the horizon needs a unit of time."
        raise refusal("horizon-unit", message, _HORIZON, 'write it as "5 years".')
    _check_periods(horizon, networks, log)
    _check_competing(asked.competing, networks, log, kept)
    times = _in_unit_of(horizon, times, unit, asked.times.names[-1], networks, kept)
    log.stop_on_errors()
    scored = [at_horizon(network, horizon, kept) for network in networks]
    return Outcomes(observed, FollowUp(times, observed == 1, competing, horizon), horizon, scored)


def _check_without_follow_up(table: Table, asked: OutcomeColumns, networks: Sequence[Network], log: Log) -> None:
    needing = {"--follow-up-unit": asked.unit, "--competing": asked.competing, "--censored": asked.censored}
    for option, value in (needing | {"--horizon": not any(n.timeline for n in networks) and asked.horizon}).items():
        if value:
            message = f"{option} needs each patient's follow-up time."
            log.error("needs-follow-up", message, fix="add --follow-up COLUMN, or leave it out.")
    variables = [node.variable for n in networks for node in n.nodes if node.role != "time"]
    factors = {fold(name) for variable in variables for name in (variable.name, *variable.aliases)}
    times = [name for name in table.frame.columns if is_follow_up(name) and fold(name) not in factors]
    if times and any(n.timeline for n in networks):
        message = (
            f'The cohort seems to have follow-up times, in "{times[0]}". Without them, a patient who left before the '
            "horizon would count as free of the event."
        )
        fix = f'add --follow-up "{times[0]}". If that column is something else, rename it.'
        log.error("unused-follow-up", message, table.place(column=times[0]), fix)


def _period(network: Network) -> Duration | None:
    """The time that a timeless model's risk covers, if it is plainly given."""
    try:
        period = Duration.parse(network.period.replace("-", " "))
    except ValueError:
        return None
    return period if period.unit and not network.timeline else None


def _is_about(horizon: Duration, period: Duration) -> bool:
    return isclose(horizon.in_unit(period.unit), period.amount, rel_tol=_SAME_PERIOD)


def _horizon(typed: Horizon, networks: Sequence[Network], follow_up_unit: str) -> Duration:
    """A bare number is in the unit of a time-indexed model; else of the follow-up; else the one that fits a period."""
    timelines = [network.timeline for network in networks if network.timeline]
    periods = [period for period in map(_period, networks) if period]
    for network in networks:
        if (
            re.fullmatch(r"[\d.]+", network.period)
            and typed is not None
            and Duration.parse(typed).amount != float(network.period)
        ):
            message = f'The risk of "{network.title}" covers a follow-up of {network.period}, not {typed}.'
            fix = f"use --horizon {network.period}, with follow-up in the same unit."
            raise refusal("other-period", message, _HORIZON, fix)
    if typed is None:
        for network in networks:
            at_horizon(network, None, Log())  # refuses one with several times
        own = [*(Duration(float(timeline.times[0]), timeline.unit) for timeline in timelines), *periods]
        if not own or not all(_is_about(own[0], other) for other in own):
            message = "With --follow-up, the outcome is judged at one time."
            raise refusal("no-horizon", message, fix='add --horizon, such as "5 years".')
        return own[0]
    try:
        horizon = Duration.parse(typed)
    except ValueError as error:
        raise refusal("not-a-time", str(error), _HORIZON) from error
    if horizon.unit:
        return Duration(horizon.amount, time_unit(horizon.unit) or horizon.unit)
    if len({time_unit(timeline.unit) or timeline.unit for timeline in timelines}) > 1:
        message = "The models count time in different units."
        raise refusal("horizon-unit", message, _HORIZON, 'give it a unit, as in "5 years".')
    fitting = (unit for unit in TIME_UNITS if periods and _is_about(Duration(horizon.amount, unit), periods[0]))
    # 1826 on follow-up in days cannot mean 1826 years.
    if timelines and not (follow_up_unit and horizon.amount > _UNITS_APART * timelines[0].times[-1]):
        return Duration(horizon.amount, timelines[0].unit)
    return Duration(horizon.amount, follow_up_unit or next(fitting, ""))


def _check_periods(horizon: Duration, networks: Sequence[Network], log: Log) -> None:
    for network in networks:
        if (period := _period(network)) and not (horizon.unit and _is_about(horizon, period)):
            message = (
                f'The risk of "{network.title}" covers {period}, so it cannot be set against outcomes at {horizon}.'
            )
            fix = f'use --horizon "{period}", or give the model the risk and period of the time that you want.'
            log.error("other-period", message, _HORIZON, fix)
    log.stop_on_errors()


def _in_unit_of(
    horizon: Duration, times: Floats, unit: str, column: str, networks: Sequence[Network], kept: Log
) -> Floats:
    timelines = [network.timeline for network in networks if network.timeline]
    span = max([horizon.amount, *(Duration(float(t.times[-1]), t.unit).in_unit(horizon.unit) for t in timelines)])
    taken, longest = unit or (timelines[0].unit if timelines else horizon.unit), float(np.nanmax(times, initial=0))
    if not unit and Duration(longest, taken).in_unit(horizon.unit) >= _UNITS_APART * span > longest:
        taken = horizon.unit  # the model's unit cannot be right, and the one just typed can
    scale = Duration(1, taken).in_unit(horizon.unit)
    times, longest = times * scale, longest * scale
    impossible = bool(time_unit(horizon.unit)) and longest > _LIFETIME.in_unit(horizon.unit)
    if impossible or (taken and not unit and longest >= _UNITS_APART * span):
        message = (
            f'Read in {taken}, the follow-up in "{column}" runs to {longest:.0f} {horizon.unit}, against a horizon of '
            f"{horizon}. It seems to be in another unit."
        )
        raise refusal("follow-up-unit", message, fix=f"give its unit with --follow-up-unit: {', '.join(TIME_UNITS)}.")
    if not unit:
        message = f'The follow-up in "{column}" is taken to be in {taken or "the same unit as the horizon"}.'
        kept.note("assumed-unit", message, fix="if it is not, add --follow-up-unit.")
    # A converted time must not fall a rounding error short of the horizon.
    return np.where(np.isclose(times, horizon.amount, rtol=1e-9, atol=0), horizon.amount, times)


def _check_competing(choice: Competing | None, networks: Sequence[Network], log: Log, kept: Log) -> None:
    if choice in ("censor", "event"):
        kept.note("competing", f"Any competing event counts as {'censoring' if choice == 'censor' else 'the event'}.")
    for network in networks:
        if network.timeline is None:
            continue
        allows = f'"{network.title}" allows for a competing risk, so its risk is a cumulative incidence'
        if network.timeline.competing and choice is None:
            log.error(
                "no-competing",
                f"{allows}, but the outcome records no competing event. 1 - Kaplan-Meier would overstate the risk.",
                fix="give competing events a value of their own and add --competing compete, which also serves if "
                "there were none. To go on without knowing them, add --competing censor.",
            )
        elif network.timeline.competing and choice != "compete":
            message = f"{allows}. Against 1 - Kaplan-Meier it will look too low."
            kept.warn("competing", message, fix="use --competing compete.")
        elif not network.timeline.competing and choice == "compete":
            message = f'"{network.title}" does not allow for a competing risk, so expect its risks to be too high.'
            kept.note("competing", message)
