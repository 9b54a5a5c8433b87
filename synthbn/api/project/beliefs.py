"""What a version's network believes of each node, given what is known of a patient."""

from dataclasses import dataclass
from pathlib import Path

from synthbn.api.project.version import built
from synthbn.inference.cases import from_profiles, scored
from synthbn.inference.horizon import at_horizon
from synthbn.inference.score import posterior
from synthbn.model.effects import Effect
from synthbn.model.network import Network, RankedRule
from synthbn.model.problems import InputError, Log
from synthbn.model.scenario import Scenario
from synthbn.model.timeline import Duration


@dataclass(frozen=True)
class Beliefs:
    bars: dict[str, dict[str, float | None]]
    """The probability of each state of each node that is shown. None if the network gives none."""
    patient: Scenario | None
    given: dict[str, str]
    calibrated: bool
    simulated: bool
    evenly_spread: tuple[str, ...]
    """The factors that are not given, and have no prevalence."""
    meaning: str
    period: str
    times: dict[float, str]
    time: float | None
    rules: dict[str, RankedRule]
    weights: dict[str, dict[str, float]]
    """Of each ranked node's parents."""
    links: tuple[tuple[str, str], ...]
    """Each factor that another depends on, with that other."""
    effects: tuple[Effect, ...]


def beliefs(model: Path, given: dict[str, str], time: float | None, log: Log) -> Beliefs:
    """A state or a time that the network no longer has is passed over, and the result says what was used."""
    whole = built(model, log).network
    times = {each: whole.timeline.label(each) for each in whole.timeline.shown} if whole.timeline else {}
    time = time if time in times else max(times, default=None)
    network = at_horizon(whole, Duration(time) if time else None, log)
    factors = {factor.name: factor.states for factor in network.factors}
    given = {name: state for name, state in given.items() if state in factors.get(name, ())}
    patients = from_profiles([{name: factors[name].index(state) for name, state in given.items()}])
    shown = [node for node in network.nodes if node.role not in ("helper", "time")]
    bars: dict[str, dict[str, float | None]] = {node.name: dict.fromkeys(node.states) for node in shown}
    try:
        (patient,) = scored(network, ["patient"], patients)
    except InputError:
        patient = None
    for node in shown if patient else ():
        if patient and node is network.outcome:
            bars[node.name] |= patient.probabilities
        elif node.name in given:
            bars[node.name] = {state: float(state == given[node.name]) for state in node.states}
        elif node.name not in network.must_be_entered:
            bars[node.name] = dict(zip(node.states, posterior(network, patients, node.name)[0].tolist(), strict=True))
    averaged = [name for name in factors if name not in given and name not in network.must_be_entered]
    return Beliefs(
        bars=bars,
        patient=patient,
        given=given,
        calibrated=network.calibrated,
        simulated=network.simulated,
        evenly_spread=tuple(name for name in averaged if network[name].lacks_prevalence),
        meaning=network.risk_meaning,
        period=network.period,
        times=times,
        time=time,
        rules={node.name: node.rule for node in shown if node.rule},
        weights=parent_weights(network),
        links=tuple((parent, name) for name in factors for parent in network[name].parents if parent in factors),
        effects=network.current_effects,
    )


def parent_weights(network: Network) -> dict[str, dict[str, float]]:
    return {
        node.name: dict(zip(node.parents, node.rule.weights, strict=True))
        for node in network.nodes
        if node.rule and node.rule.function != "mix"
    }
