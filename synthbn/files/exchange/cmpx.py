"""A network as an AgenaRisk model, laid out as the examples of AgenaRisk/api-py are. Those have no `mixminmax`."""

import json
from functools import partial

import numpy as np

from synthbn.files.exchange.caveats import caveats
from synthbn.files.exchange.identifiers import identifiers
from synthbn.files.exchange.spelling import Spelt, as_typed, spelt_nodes
from synthbn.model.network import Network, RankedRule

# Five points in each state of a ranked parent, as in our own tables.
_SETTINGS = {
    "parameterLearningLogging": False,
    "discreteTails": False,
    "sampleSizeRanked": 5,
    "convergence": 0.01,
    "simulationLogging": False,
    "iterations": 50,
    "tolerance": 1,
}
_FUNCTIONS = {"mean": "wmean", "min": "wmin", "max": "wmax", "mix": "mixminmax"}
_IN_EXPRESSIONS = {*_FUNCTIONS, *_FUNCTIONS.values(), "tnormal", "normal", "sum", "avg", "if", "log", "exp", "e", "pi"}


def cmpx_text(network: Network) -> str:
    nodes = spelt_nodes(network, partial(identifiers, keywords=_IN_EXPRESSIONS))
    ranked = {member.name for each in nodes if each.node.rule for member in (each, *each.parents)}
    content = {
        "id": "synthbn",
        "name": network.title,
        "description": " ".join([network.risk_meaning, *(caveat.message for caveat in caveats(network))]),
        "nodes": [_node(each, each.name in ranked) for each in nodes],
        "links": [{"parent": parent.name, "child": each.name} for each in nodes for parent in each.parents],
    }
    cases = [{"id": "Case 1", "observations": [], "results": []}]
    return json.dumps({"model": {"settings": _SETTINGS, "dataSets": cases, "links": [], "networks": [content]}}) + "\n"


def _node(spelt: Spelt, ranked: bool) -> dict[str, object]:
    node = spelt.node
    table: dict[str, object] = {"type": "Manual"}
    if node.rule:
        expression = _expression(node.rule, [parent.name for parent in spelt.parents])
        table = {"type": "Expression", "expressions": [expression]}
    # A row for each state, and a column for each combination of the parents in the order of their links.
    table |= {"nptCompiled": True, "probabilities": node.table.reshape(-1, len(node.states)).T.tolist()}
    configuration = {"type": "Ranked" if ranked else "Labelled", "states": as_typed(node.states, "s"), "table": table}
    return {"id": spelt.name, "name": node.name, "description": str(node.source), "configuration": configuration}


def _expression(rule: RankedRule, parents: list[str]) -> str:
    weights = [_plain(weight) for weight in rule.weights]
    if rule.function == "mix":
        arguments = [*weights, *parents]
    else:
        arguments = [word for pair in zip(weights, parents, strict=True) for word in pair]
    mean = parents[0] if len(parents) == 1 else f"{_FUNCTIONS[rule.function]}({','.join(arguments)})"
    return f"TNormal({mean},{_plain(rule.variance)},0.0,1.0)"


def _plain(number: float) -> str:
    return np.format_float_positional(float(number), trim="0")
