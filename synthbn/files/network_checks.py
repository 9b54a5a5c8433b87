"""Whether the parts of a stored network fit each other. A built one always does; an edited one may not."""

from collections.abc import Iterator
from math import inf, isfinite
from typing import Any

import numpy as np

from synthbn.model.equation import Equation, Part
from synthbn.model.network import Network, Node
from synthbn.model.provenance import Coefficients, Imported
from synthbn.model.text import fold
from synthbn.model.timeline import Timeline
from synthbn.model.variable import Variable

Faults = Iterator[tuple[str, str]]
"""Each fault's key in the file, and what is wrong there."""

# These have defaults, which would change a risk in silence if the key were deleted.
_NETWORK_KEYS = ("equation", "timeline")
_VARIABLE_KEYS = ("values", "unit", "typical", "convert")
_PART_KEYS = ("state", "log", "centre", "scale")
_TIMELINE_KEYS = ("between", "strata", "competing")


def faults(network: Network, stored: dict[str, Any]) -> Faults:
    factors = {variable.name: variable for variable in network.factors}
    yield from _missing(stored, _NETWORK_KEYS, "")
    for i, node in enumerate(network.nodes):
        yield from _missing(stored["nodes"][i]["variable"], _VARIABLE_KEYS, f"nodes.{i}.variable")
        yield from ((f"nodes.{i}", fault) for fault in _node_faults(node, network))
        yield from ((f"nodes.{i}.variable", fault) for fault in _variable_faults(node.variable))
    if network.equation:
        yield from _equation_faults(network.equation, factors, stored["equation"])
    elif network.timeline or isinstance(network.outcome.source, Coefficients):
        yield "equation", "its risks come from an equation, and it has none"
    if network.timeline:
        yield from _missing(stored["timeline"], _TIMELINE_KEYS, "timeline")
        yield from (("timeline", fault) for fault in _timeline_faults(network.timeline, network, factors))
    elif _depends_on_time(network):
        yield "timeline", "its risks depend on time, and it has no baseline survival"


def _depends_on_time(network: Network) -> bool:
    has_hazards = network.equation is not None and network.equation.link == "cloglog"
    return has_hazards or any(node.role == "time" for node in network.nodes)


def _missing(stored: dict[str, Any], keys: tuple[str, ...], where: str) -> Faults:
    return ((where, f'the key "{key}" is missing') for key in keys if key not in stored)


def _node_faults(node: Node, network: Network) -> Iterator[str]:
    if node.role == "outcome" and len(node.states) < 2:
        yield f'the outcome "{node.name}" needs two states or more'
    # Another program's states are taken as they are.
    if node.role == "factor" and not isinstance(node.source, Imported):
        yield from (fault.removesuffix(".") for fault in node.variable.faults())
    if network.equation and node.role == "factor" and any(network[name].role != "factor" for name in node.parents):
        yield f'with an equation, each parent of the factor "{node.name}" must be a factor'
    if (rule := node.rule) and len(rule.weights) != (2 if rule.function == "mix" else len(node.parents)):
        yield f'the weights of "{node.name}" do not fit its parents'


def _variable_faults(variable: Variable) -> Iterator[str]:
    name, states = variable.name, variable.states
    if not name.strip():
        yield "a node has no name"
    if len(set(map(fold, states))) < len(states):
        yield f'"{name}" has the same state twice'
    for state in (*variable.values, *filter(None, [variable.plus])):
        if state not in states:
            yield f'"{state}" is not a state of "{name}"'
    if variable.typical and (len(variable.typical) != len(states) or not all(map(isfinite, variable.typical))):
        yield f'"{name}" needs one typical number for each state'
    if not all(isfinite(factor) and factor > 0 for factor in variable.convert.values()):
        yield f'each unit of "{name}" must convert by a number above 0'


def _equation_faults(equation: Equation, factors: dict[str, Variable], stored: dict[str, Any]) -> Faults:
    # A file from before there were curves has this key nowhere.
    knows_curves = any("stretch" in part for term in stored["terms"] for part in term)
    keys = (*_PART_KEYS, "stretch") if knows_curves else _PART_KEYS
    for i, term in enumerate(equation.terms):
        where = f"equation.terms.{i}"
        if i and not term:
            yield where, "only the first term may be an intercept"
        for part, typed in zip(term, stored["terms"][i], strict=True):
            yield from _missing(typed, keys, where)
            if fault := _part_fault(part, factors.get(part.variable)):
                yield where, fault
    if (covariance := equation.covariance) is not None:
        dust = 1e-6 * np.abs(covariance).max()
        if np.abs(covariance - covariance.T).max() > dust or np.linalg.eigvalsh(covariance)[0] < -dust:
            yield "equation.covariance", "these numbers cannot be the covariance of any coefficients"


def _part_fault(part: Part, variable: Variable | None) -> str:
    if variable is None:
        return f'a term names "{part.variable}", which is not a factor'
    if part.state is not None:
        fits = 0 <= part.state < len(variable.states)
        return "" if fits else f'"{variable.name}" has no state number {part.state}, counting from 0'
    if stretch := part.stretch:
        is_whole = len(stretch.by_state) == len(variable.states) and all(0 <= mean <= 1 for mean in stretch.by_state)
        fits = is_whole and bool(variable.bands) and -inf < stretch.low < stretch.high < inf
        return "" if fits else f'a stretch of "{variable.name}" needs ends in order, and a share for each band'
    if not variable.typical or not variable.bands:
        return f'a term takes "{variable.name}" as a number, and it has no bands with typical numbers'
    if part.log and min(variable.typical) <= 0:
        return f'a term takes the logarithm of "{variable.name}", whose typical numbers are not all above 0'
    fits = isfinite(part.centre) and isfinite(part.scale) and part.scale != 0
    return "" if fits else f'a term of "{variable.name}" needs a finite centre, and a scale that is not 0'


def _timeline_faults(timeline: Timeline, network: Network, factors: dict[str, Variable]) -> Iterator[str]:
    if network.equation and network.equation.link != "cloglog":
        yield f'a baseline survival needs the link "cloglog", and the equation has "{network.equation.link}"'
    sizes = tuple(len(factors[name].states) for name in dict.fromkeys(timeline.strata) if name in factors)
    if len(sizes) < len(timeline.strata) or timeline.survival.shape[:-1] != sizes:
        yield "each stratum must be a factor, with a baseline survival for each of its states"
    if not timeline.times.size or not timeline.shown or not all(map(timeline.covers, timeline.shown)):
        yield "the times that are shown must be times that the baseline survival covers"
