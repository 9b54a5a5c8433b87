"""From an outcome's baseline keys to a timeline, and the nodes that carry it."""

from collections.abc import Sequence

import numpy as np

from synthbn.methods.account import Citations
from synthbn.methods.shared.equation_nodes import offsets_for, timed_nodes
from synthbn.methods.shared.timed_keys import TimedOutcome
from synthbn.model.arrays import Floats
from synthbn.model.equation import Equation
from synthbn.model.network import Network, Node
from synthbn.model.problems import Log
from synthbn.model.provenance import Coefficients
from synthbn.model.spec import Model
from synthbn.model.timeline import Timeline
from synthbn.model.variable import Variable

_ALL_SHOWN, _OTHERWISE_SHOWN = 60, 10
_KRAISANGKA = (
    "Kraisangka J, Druzdzel MJ. Making large Cox’s proportional hazard models tractable in Bayesian networks. JMLR "
    "Workshop and Conference Proceedings 2016;52:252-63."
)


def timed_network(
    model: Model,
    outcome: TimedOutcome,
    equation: Equation,
    factors: Sequence[Node],
    source: Coefficients,
    log: Log,
    strata: tuple[str, ...],
    survival: Floats,
) -> Network:
    if outcome.baseline == "overall":
        survival = _under_overall(equation, factors, survival)
    if not survival.min() > 0:
        fix = 'centre each number, as in "(age - 60)", and check the recalibration.'
        log.error("bad-baseline", "The baseline survival comes out as 0.", model.at("outcome", "survival"), fix)
        log.stop_on_errors()
    times, shown = np.array(outcome.times), _shown_times(outcome)
    timeline = Timeline(outcome.time_unit, times, survival, shown, outcome.between, strata, outcome.competing)
    for time in (time for time in shown if not timeline.covers(time)):
        fix = 'list only the baseline\'s times, or set between = "step" or "interpolate".'
        message = f"The baseline does not cover {timeline.label(time)}."
        log.error("unlisted-time", message, model.at("outcome", "network_times"), fix)
    log.stop_on_errors()
    variable = Variable(outcome.name, outcome.states or ("survived", "event"))
    nodes = (*factors, *timed_nodes(equation, timeline, factors, variable, source))
    return Network("", outcome.method, True, nodes, equation=equation, timeline=timeline)


def timeline_methods(network: Network, cite: Citations) -> list[str]:
    if not network.timeline:
        return []
    return [f"The outcome’s probabilities at each time followed from the baseline survival {cite(_KRAISANGKA)}."]


def _shown_times(outcome: TimedOutcome) -> tuple[float, ...]:
    times = outcome.times
    if outcome.network_times:
        return tuple(sorted(set(outcome.network_times)))
    if len(times) <= _ALL_SHOWN:
        return times
    evenly_spaced = np.linspace(0, times[-1], _OTHERWISE_SHOWN + 1)[1:]
    return tuple(times[i] for i in np.unique(np.searchsorted(times, evenly_spaced)))


def _under_overall(equation: Equation, factors: Sequence[Node], overall: Floats) -> Floats:
    """The baseline at which the population's mean survival is `overall`. That is not the survival of a mean patient."""
    fallen = overall < 1
    hazard = np.zeros(len(overall))
    hazard[fallen] = np.exp(offsets_for(equation, factors, 1 - overall[fallen]))
    return np.minimum.accumulate(np.exp(-hazard))
