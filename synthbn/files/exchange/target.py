"""Which node is the outcome, and which of its states is the event."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from synthbn.files.cohort.events import may_mark_no_event
from synthbn.model.answers import Option
from synthbn.model.network import Network, Node
from synthbn.model.problems import Place, quoted, refusal, suggest
from synthbn.model.text import fold

_OPTION = Place(option="target")
_EVENTS = (
    *("yes/no", "y/n", "true/false", "t/f", "present/absent", "positive/negative", "1/0", "event/no event"),
    *("dead/alive", "died/alive", "deceased/alive", "died/survived", "death/survival", "poor/good", "bad/good"),
    *("malignant/benign", "abnormal/normal", "high/low", "high/medium/low", "high/moderate/low"),
    *("severe/moderate/mild", "severe/moderate/mild/none"),
)
"""Sets of states whose event is plain. It stands first."""
_MARKS = ("yes", "y", "true", "t", "present", "positive", "1", "high")
"""These are no event under a name such as `alive`."""


def find_target(nodes: Sequence[Node], target: str) -> tuple[Node, str | None] | None:
    """The node of `NODE` or `NODE=STATE`, and the state as typed. Either may hold an = of its own."""
    shown = [node for node in nodes if node.role not in ("helper", "time")]
    names = {fold(alias): node for node in shown for alias in node.variable.aliases}
    names |= {fold(node.name): node for node in shown}
    for end in (len(target), *(at for at, sign in enumerate(target) if sign == "=")):
        if node := names.get(fold(target[:end])):
            return node, target[end + 1 :] if end < len(target) else None
    return None


def aimed(nodes: Sequence[Node], target: str) -> tuple[Node, ...]:
    """The nodes with the target as the one outcome. A former outcome is computed still, and is never evidence."""
    if (match := find_target(nodes, target)) is None:
        name, shown = target.partition("=")[0], [node.name for node in nodes if node.role not in ("helper", "time")]
        message = f'"{name}" is not a variable that can be the outcome.'
        raise refusal("no-outcome", message, _OPTION, suggest(name, shown))
    outcome, typed = match
    if len(outcome.states) < 2:
        raise refusal("constant", f'"{outcome.name}" has only one state.', _OPTION, "name a variable with two or more.")
    event = _usual_event(outcome) if typed is None else outcome.variable.named(typed)
    if event is None:
        message = f'"{typed}" is not a state of "{outcome.name}".'
        raise refusal("not-a-state", message, _OPTION, suggest(typed or "", outcome.states))
    others = [replace(node, role="group") if node.role == "outcome" else node for node in nodes]
    return with_event_last(
        [replace(n, role="outcome") if n.name == outcome.name else n for n in others], outcome, event
    )


def with_event_last(nodes: Sequence[Node], outcome: Node, event: int) -> tuple[Node, ...]:
    order = [*(code for code in range(len(outcome.states)) if code != event), event]

    def turned(node: Node) -> Node:
        family = (*node.parents, node.name)
        if outcome.name not in family or order == sorted(order):
            return node
        node = replace(node, table=np.take(node.table, order, axis=family.index(outcome.name)), rule=None)
        if node.name != outcome.name:
            return node
        typical = node.variable.typical and tuple(node.variable.typical[code] for code in order)
        states = tuple(node.states[code] for code in order)
        return replace(node, variable=replace(node.variable, states=states, typical=typical))

    return tuple(map(turned, nodes))


def retargeted(network: Network, target: str) -> Network:
    """A network that has an outcome already, with this one instead."""
    nodes, before = aimed(network.nodes, target), network.outcome
    after = next(node for node in nodes if node.role == "outcome")
    if after.variable == before.variable:
        return network
    if network.equation:
        message = f'This model is an equation for {before.name} = {before.states[-1]}, and cannot give "{target}".'
        raise refusal("fixed-outcome", message, _OPTION, "leave it out.")
    network = replace(network, nodes=nodes)
    return network if after.name == before.name else replace(network, period="", horizon=None)


def about_column(network: Network, column: str) -> Network:
    """Of a network's several outcomes, the one that has the name of a cohort's outcome column."""
    named = find_target(network.outcomes[1:], column)
    return retargeted(network, named[0].name) if named else network


def _usual_event(node: Node) -> int:
    """Many networks list yes before no, and their last state would turn every risk round."""
    if node.role == "outcome":
        return len(node.states) - 1
    states = [fold(state) for state in node.states]
    for known in (names.split("/") for names in _EVENTS):
        if sorted(states) == sorted(known) and not (known[0] in _MARKS and may_mark_no_event(node.name)):
            return states.index(known[0])
    message = f'It is not plain which of {quoted(node.states)} is the event of "{node.name}".'
    answers = [Option("target", f"{node.name}={state}") for state in node.states[:20]]
    raise refusal("which-event", message, _OPTION, "name it.", *answers)
