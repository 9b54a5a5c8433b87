"""Two versions side by side: their factors, what each counts for, and their risks for the same patients."""

from dataclasses import dataclass
from pathlib import Path

from synthbn.api.project.beliefs import parent_weights
from synthbn.api.project.version import built
from synthbn.files.cohort.given import with_given
from synthbn.files.cohort.scenarios import read_scenarios
from synthbn.inference.cases import scored, standard_scenarios
from synthbn.inference.horizon import at_last_time
from synthbn.model.effects import Effect
from synthbn.model.network import Network
from synthbn.model.patients import Patients
from synthbn.model.problems import InputError, Log
from synthbn.model.scenario import Scenario
from synthbn.model.text import fold


@dataclass(frozen=True)
class Factor:
    name: str
    states: tuple[str, ...]
    group: str
    share: float | None
    """Of the outcome's weight, where only weighted means lie between the two."""
    effects: tuple[Effect, ...]


@dataclass(frozen=True)
class Side:
    name: str
    method: str
    calibrated: bool
    simulated: bool
    meaning: str
    factors: dict[str, Factor]
    """By folded name."""


@dataclass(frozen=True)
class Patient:
    """A score is None where that version has no state for one of the patient's values."""

    name: str
    given: dict[str, str]
    scores: tuple[Scenario | None, ...]


@dataclass(frozen=True)
class Comparison:
    sides: tuple[Side, ...]
    factors: dict[str, str]
    """The name of each factor of either, by its folded name."""
    patients: tuple[Patient, ...]


def side_by_side(models: list[Path], scenarios: Path | None, log: Log) -> Comparison:
    """With no file of `scenarios`, the patients are the first version's standard cases, filled in from the other's."""
    networks = [_network(model, log) for model in models]
    log.stop_on_errors()
    both = [network for network in networks if network]
    sides = tuple(_side(model.stem, network) for model, network in zip(models, both, strict=True))
    factors = {key: factor.name for side in sides for key, factor in side.factors.items()}
    return Comparison(sides, factors, _saved(both, scenarios, log) if scenarios else _standard(both))


def _network(model: Path, log: Log) -> Network | None:
    try:
        return at_last_time(built(model, Log()).network)
    except InputError:
        log.error("unfinished", f'"{model.stem}" has no risks yet.', fix="open it, and settle its questions.")
        return None


def _side(name: str, network: Network) -> Side:
    shares, weights = {network.outcome.name: 1.0}, parent_weights(network)
    for node in reversed(network.nodes):
        if node.name in shares and node.rule and node.rule.function == "mean":
            scale = shares[node.name] / sum(node.rule.weights)
            shares |= {parent: scale * weight for parent, weight in weights[node.name].items()}
    groups = {parent: node.name for node in network.nodes if node.role == "group" for parent in node.parents}
    factors = {}
    for factor in network.factors:
        effects = tuple(effect for effect in network.current_effects if effect.variable == factor.name)
        group, share = groups.get(factor.name, ""), shares.get(factor.name)
        factors[fold(factor.name)] = Factor(factor.name, factor.states, group, share, effects)
    return Side(name, network.method, network.calibrated, network.simulated, network.risk_meaning, factors)


def _standard(networks: list[Network]) -> tuple[Patient, ...]:
    first, second = networks
    of_the_first = {fold(factor.name) for factor in first.factors}
    patients = []
    for ours, theirs in zip(standard_scenarios(first), standard_scenarios(second), strict=True):
        given = ours.given | {name: state for name, state in theirs.given.items() if fold(name) not in of_the_first}
        scores = tuple(_score(network, given, first) for network in networks)
        patients.append(Patient(f"{ours.name.capitalize()} case", given, scores))
    return tuple(patients)


def _score(network: Network, given: dict[str, str], origin: Network) -> Scenario | None:
    log, units = Log(), {fold(factor.name): factor.band_unit for factor in network.factors}
    own = {name: state for name, state in given.items() if fold(name) in units}
    if any(factor.name in own and factor.band_unit != units[fold(factor.name)] for factor in origin.factors):
        return None
    patient = with_given(Patients(1, {}), own, network, log)
    try:
        log.stop_on_errors()
        return scored(network, [""], patient)[0]
    except InputError:
        return None


def _saved(networks: list[Network], scenarios: Path, log: Log) -> tuple[Patient, ...]:
    readings = [read_scenarios(scenarios, network.factors, log) for network in networks]
    if readings[0][0] != readings[1][0]:
        message = "Some of these patients have no name, and nothing that one of the versions knows."
        log.error("blank-scenario", message, fix="give each patient a name.")
    log.stop_on_errors()
    first, second = (scored(network, *reading) for network, reading in zip(networks, readings, strict=True))
    return tuple(Patient(a.name, b.given | a.given, (a, b)) for a, b in zip(first, second, strict=True))
