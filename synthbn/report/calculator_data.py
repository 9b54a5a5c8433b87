"""A network as the calculator's scripts read it. A node is named by its place in `nodes`."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from math import isfinite
from typing import Any

import numpy as np

from synthbn.inference.horizon import LEAST_HAZARD
from synthbn.inference.support import unsupported_states
from synthbn.inference.terms import modifiers, variables_of
from synthbn.model import units
from synthbn.model.disclosure import FEWEST_PATIENTS
from synthbn.model.equation import Equation
from synthbn.model.network import Network, Node
from synthbn.model.ranges import parse_ranges
from synthbn.model.scenario import Scenario
from synthbn.model.text import fold
from synthbn.model.variable import Variable

Data = dict[str, Any]


def node_places(network: Network) -> dict[str, int]:
    """An equation needs no helpers, whose tables can be far larger than the rest of the page."""
    kept = (node for node in network.nodes if node.role != "helper" or network.equation is None)
    return {node.name: place for place, node in enumerate(kept)}


def calculator_data(network: Network, scenarios: Sequence[Scenario]) -> Data:
    places, timeline = node_places(network), network.timeline
    labels = [timeline.label(time) for time in timeline.shown] if timeline else []
    periods = labels or [network.period]
    return {
        "calibrated": network.calibrated,
        "nodes": [_node(network[name], network.equation, places) for name in places],
        "equation": network.equation and _equation(network, network.equation, places),
        "outcomes": [_outcome(network, node, periods) | {"node": places[node.name]} for node in network.outcomes],
        "fewest_patients": FEWEST_PATIENTS,
        "times": list(timeline.shown) if timeline else [],
        "time_labels": labels,
        "periods": periods,
        "cautions": [
            {"node": places[name], "state": network[name].states.index(state), "text": text}
            for (name, state), text in unsupported_states(network).items()
        ],
        "starts": [
            {places[name]: network[name].states.index(state) for name, state in each.given.items() if name in places}
            for each in scenarios
        ],
    }


def _node(node: Node, equation: Equation | None, places: Mapping[str, int]) -> Data:
    data: Data = {"role": node.role, "size": len(node.states), "parents": [], "table": None, "bands": []}
    if equation is None or node.role == "factor":
        data["parents"] = [places[name] for name in node.parents]
        data["table"] = b64encode(node.table.astype("<f8").tobytes()).decode()
    if node.role == "helper":
        return data
    variable, terms = node.variable, equation.terms if equation else ()
    if parts := [part for term in terms for part in term if part.variable == node.name and part.state is None]:
        bands = [
            {"low": _end(band.low), "high": _end(band.high), "has_low": band.has_low, "has_high": band.has_high}
            | {"code": code}
            for band, code in variable.bands
        ]
        data |= {"bands": bands, "typical": variable.typical, "logged": any(part.log for part in parts)}
        data |= {"units": _units(variable), "other_units": list(variable.convert)}
    return data | {"name": node.name, "states": node.states, "unit": variable.band_unit}


def _units(variable: Variable) -> dict[str, float]:
    """Each unit that the engine would convert to the variable's own, by its `spelling`, and what one of it is."""
    sizes = {unit: units.factor(unit, variable.band_unit, variable.convert) for unit in units.SPELLINGS}
    return {unit: size for unit, size in sizes.items() if size and variable.band_unit and parse_ranges(f"1 {unit}")} | {
        units.spelling(unit): size for unit, size in (variable.convert | {variable.band_unit: 1.0}).items() if unit
    }


def _end(number: float) -> float | None:
    return number if isfinite(number) else None


def _equation(network: Network, equation: Equation, places: Mapping[str, int]) -> Data:
    """`offsets` is strata by times. Given the `modifiers`, the other factors' effects add up."""
    timeline = network.timeline
    strata = timeline.strata if timeline else ()
    hazards = timeline.shown_hazards().reshape(-1, len(timeline.shown)) if timeline else np.ones((1, 1))
    factors = [network[variable.name] for variable in network.factors]
    used = set(strata).union(*map(variables_of, equation.terms), *(node.parents for node in factors))
    return {
        "link": equation.link,
        "terms": [[asdict(part) | {"node": places[part.variable]} for part in term] for term in equation.terms],
        "coefficients": equation.coefficients.tolist(),
        "covariance": None if equation.covariance is None else equation.covariance.tolist(),
        "factors": [places[node.name] for node in factors if node.parents or node.name in used],
        "modifiers": [places[name] for name in dict.fromkeys([*strata, *modifiers(equation.terms)])],
        "must_be_entered": [places[name] for name in network.must_be_entered],
        "strata": [places[name] for name in strata],
        "offsets": np.log(np.maximum(hazards, LEAST_HAZARD)).tolist(),
    }


def _outcome(network: Network, outcome: Node, periods: Sequence[str]) -> Data:
    """What risk means at each time, in the words of a network that holds this outcome alone."""
    size, last = len(outcome.states), outcome.states[-1]
    alone = replace(outcome, parents=(), table=np.full(size, 1 / size))
    counts = network.learned.analyses.counts if network.learned and network.learned.analyses else ()
    return {
        "event": outcome.name if fold(last) in ("yes", "event") else f"{outcome.name}: {last}",
        "borrowed": [row for each in counts if each.outcome == outcome.name for row in each.borrowed],
        "meanings": [
            Network("", network.method, network.calibrated, (alone,), period=period).risk_meaning for period in periods
        ],
    }
