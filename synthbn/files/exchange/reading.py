"""Another program's file, or one of our exports, as a network."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import get_args
from urllib.parse import unquote

import numpy as np

from synthbn.files.exchange.extras import About, digest, unpacked
from synthbn.files.exchange.parsed import MEND, Declared
from synthbn.files.exchange.read_words import parse_bif, parse_net
from synthbn.files.exchange.read_xml import parse_xml
from synthbn.files.exchange.tables import checked_nodes
from synthbn.files.exchange.target import aimed, with_event_last
from synthbn.files.source import file_input, read_source
from synthbn.model.answers import Option
from synthbn.model.network import Network, Node, Role
from synthbn.model.problems import Log, Place, quoted, refusal
from synthbn.model.provenance import UNNAMED_OUTCOME, Imported, Prevalence
from synthbn.model.text import fold
from synthbn.model.variable import Variable

MAX_BYTES = 100_000_000
READERS = {".bif": parse_bif, ".net": parse_net} | dict.fromkeys((".xdsl", ".xmlbif", ".bifxml", ".xml"), parse_xml)

_NO_TITLES = ("", "unknown", "unnamed", "unnamedbn", "synthbn")


def import_network(path: Path, target: str | None = None) -> Network:
    """`target` names the outcome, and counts only if the file does not."""
    log, place, content = Log(), Place(str(path)), read_source(path, MAX_BYTES)
    parsed = READERS[path.suffix.lower()](content, str(path))
    checked = checked_nodes(parsed, place, log)
    extras = {each.name: unpacked(each.properties, each.place) for each, _, _ in checked}
    other_names = _other_names(parsed.nodes)
    variables = {
        each.name: _variable(each, other_names[each.name], extras[each.name].variable) for each, _, _ in checked
    }
    _check_labels(list(variables.values()), place, log)
    nodes = tuple(
        Node(
            variables[each.name],
            next((role for role in get_args(Role) if role == each.properties.get("role")), "factor"),
            tuple(variables[parent].name for parent in parents),
            # Unless the even shares that stood in for a prevalence have since been replaced.
            Prevalence("uniform") if extras[each.name].must_be_entered and np.ptp(table) == 0 else Imported(path.name),
            table,
        )
        for each, parents, table in checked
    )
    about = next((each.about for each in extras.values() if each.about), None)
    if not any(node.role == "outcome" for node in nodes):
        if target is None:
            message = "The file does not say which variable is the outcome."
            fix = f"name one of {quoted(node.name for node in nodes)}."
            raise refusal("no-outcome", message, place, fix, Option("target"))
        nodes = aimed(nodes, target)
    title = path.stem if fold(parsed.title) in _NO_TITLES else parsed.title
    origin = file_input("imported", path, simulated=any(each.simulated for each in extras.values()))
    network = Network(title, "imported", True, nodes, inputs=(origin,))
    if about:
        network = _restored(network, about, log)
    if any(each.stands_in for each in extras.values()):
        log.warn(UNNAMED_OUTCOME, "The network was learned with no outcome named.")
    _check_time(network, place, log)
    return replace(network, notes=log.problems)


def _other_names(nodes: Sequence[Declared]) -> dict[str, list[str]]:
    """Each node's label and caption, unless another node could be meant by it. Our own exports need no caption."""
    offered = {node.name: [_label(node), *([] if "role" in node.properties else [node.caption])] for node in nodes}
    uses = Counter(text for name, others in offered.items() for text in set(map(fold, [name, *others])))
    ours = {node.name for node in nodes if "role" in node.properties}
    return {
        name: [other for other in others if other.strip() and (name in ours or uses[fold(other)] == 1)]
        for name, others in offered.items()
    }


def _label(declared: Declared) -> str:
    label = declared.properties.get("label", "")
    return unquote(label if "role" in declared.properties else label.strip('"'))


def _variable(declared: Declared, other_names: list[str], carried: Variable | None) -> Variable:
    """With its original labels. Spellings and typical values hold only while the states are the same."""
    name = _label(declared) if _label(declared) in other_names else declared.name
    states = tuple(unquote(declared.properties.get(f"label_{state}", "")) or state for state in declared.states)
    if carried and (carried.name, carried.states) == (name, states):
        return carried
    spellings = [] if "role" in declared.properties else [declared.name, *other_names]
    aliases = {fold(spelling): spelling for spelling in spellings if fold(spelling) != fold(name)}
    return Variable(name, states, aliases=tuple(aliases.values()))


def _check_labels(variables: Sequence[Variable], place: Place, log: Log) -> None:
    """A cohort's headers and cells are matched in any letter case."""
    for labels in ([variable.name for variable in variables], *(variable.states for variable in variables)):
        first: dict[str, int] = {}
        for code, label in enumerate(labels):
            if (other := first.setdefault(fold(label), code)) != code:
                message = f'"{labels[other]}" and "{label}" differ only in letter case or spacing.'
                log.error("name-taken", message, place, MEND)
    log.stop_on_errors()


def _restored(network: Network, about: About, log: Log) -> Network:
    network = replace(network, title=about.title, calibrated=about.calibrated, period=about.period)
    if about.timeline and about.digest == digest(network.nodes, about):
        return replace(network, equation=about.equation, timeline=about.timeline)
    outcome = network.outcome
    if about.event not in outcome.states:
        message = f'The event was "{about.event}" when the network was exported, and is now "{outcome.states[-1]}".'
        log.warn("other-event", message)
        return network
    return replace(network, nodes=with_event_last(network.nodes, outcome, outcome.states.index(about.event)))


def _check_time(network: Network, place: Place, log: Log) -> None:
    for node in network.nodes:
        if node.role == "time" and not network.timeline:
            message = (
                f'The network has the time node "{node.name}", and has been changed since it was exported, so its '
                "risk at a horizon is not known."
            )
            fix = "make the change in the model file, or export a model that has one time."
            raise refusal("time-node", message, place, fix)
        if node.role == "factor" and not node.parents and fold(node.name) == "time":
            message = (
                f'"{node.name}" is read as a factor. If it is the time at which the outcome is asked, a risk that '
                "leaves it unknown means nothing."
            )
            log.warn("time-node", message, fix="give it for every patient.")
