"""A time-indexed network at one time. Time is never averaged over."""

from dataclasses import replace

import numpy as np

from synthbn.model.answers import Edit, Option
from synthbn.model.equation import Equation, Part
from synthbn.model.network import Network
from synthbn.model.problems import NOWHERE, Log, refusal
from synthbn.model.timeline import HORIZON, Duration, Horizon, Timeline, parse_horizon

LEAST_HAZARD = 1e-30  # before the first event the hazard is 0, which has no logarithm
_SAME_TIME = 0.005  # a year and 52 weeks are this close


def at_horizon(network: Network, horizon: Duration | None, log: Log) -> Network:
    """The network for scoring patients: its equation gives the risk by that time. A timeless one is unchanged."""
    timeline = network.timeline
    if timeline is None or network.equation is None:
        return network
    listed = ", ".join(f"{time:g}" for time in timeline.shown)
    if horizon is None and len(timeline.times) > 1:
        message = f"The model gives risks at several times ({listed} {timeline.unit})."
        raise refusal("no-horizon", message, NOWHERE, "choose one.", Option("horizon"))
    time = horizon.in_unit(timeline.unit) if horizon else float(timeline.times[0])
    nearest = float(timeline.times[np.abs(timeline.times - time).argmin()])
    if not timeline.covers(time) and abs(time - nearest) < _SAME_TIME * nearest:
        log.note("nearest-time", f"The horizon was taken as the model's own time of {timeline.label(nearest)}.")
        time = nearest
    if time > timeline.times[-1] and not timeline.covers(time):
        message = f"The baseline survival ends at {timeline.label(timeline.times[-1])}, before {timeline.label(time)}."
        raise refusal("late-horizon", message, HORIZON, f"choose a time in {timeline.unit} up to that one.")
    if not timeline.covers(time):
        message = f"The model has no baseline survival at {timeline.label(time)}."
        edit = Edit(("outcome",), {"between": "interpolate"})
        raise refusal("unlisted-time", message, HORIZON, f"choose one of {listed}, or interpolate.", edit)
    if timeline.between == "interpolate" and not timeline.is_listed(time):
        assumption = "taking the hazard as constant between its times"
        log.note("interpolated", f"The baseline at {timeline.label(time)} is interpolated, {assumption}.")
    equation, covered = equation_at(network.equation, timeline, time), Duration(time, timeline.unit)
    return replace(network, equation=equation, period=str(covered), horizon=covered, timeline=None)


def for_scoring(network: Network, horizon: Horizon, log: Log) -> Network:
    """The network at the time asked for. A time that the model cannot answer to is refused, not ignored."""
    if horizon is not None and not network.timeline:
        covers = f"its risk covers {network.period}" if network.period else "it has no baseline survival curve"
        raise refusal("no-time-axis", f"This model has no time axis: {covers}.", HORIZON, "leave the option out.")
    return at_horizon(network, parse_horizon(horizon), log)


def at_last_time(network: Network) -> Network:
    """For what must show some one time without being asked."""
    return at_horizon(network, Duration(network.timeline.shown[-1]), Log()) if network.timeline else network


def equation_at(equation: Equation, timeline: Timeline, time: float) -> Equation:
    """With the baseline's log cumulative hazard in the intercept, and a further term for each stratum."""
    offsets = np.log(np.maximum(timeline.hazard(time), LEAST_HAZARD))
    coefficients = equation.coefficients.copy()
    coefficients[0] += offsets.mean()
    if not timeline.strata:
        return replace(equation, coefficients=coefficients)
    terms = tuple(tuple(map(Part, timeline.strata, states)) for states in np.ndindex(offsets.shape))
    covariance = None if equation.covariance is None else np.pad(equation.covariance, (0, len(terms)))
    by_stratum = (offsets - offsets.mean()).ravel()
    return Equation(equation.link, equation.terms + terms, np.r_[coefficients, by_stratum], covariance)
