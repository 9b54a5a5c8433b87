"""A network's nodes as an export spells and places them."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from synthbn.files.exchange.extras import packed
from synthbn.files.exchange.identifiers import identifiers
from synthbn.model.network import Network, Node

Speller = Callable[[Sequence[str], str], list[str]]

_MARGIN, _COLUMN, _ROW = 40, 260, 100


@dataclass(frozen=True)
class Spelt:
    """`x` and `y` are its top left corner, in pixels."""

    node: Node
    name: str
    states: list[str]
    parents: list["Spelt"]
    properties: dict[str, str]
    x: int
    y: int

    def rows(self) -> Iterator[tuple[tuple[str, ...], list[str]]]:
        """The parents' states, of which the last changes fastest, with the row's numbers in full."""
        combinations = product(*(parent.states for parent in self.parents))
        for states, row in zip(combinations, self.node.table.reshape(-1, len(self.states)), strict=True):
            yield states, list(map(repr, row.tolist()))

    def numbers(self) -> str:
        return " ".join(map(repr, self.node.table.ravel().tolist()))


def spelt_nodes(network: Network, spell: Speller = identifiers) -> list[Spelt]:
    spelt: dict[str, Spelt] = {}
    corners = _corners(network)
    for node, name in zip(network.nodes, spell([node.name for node in network.nodes], "node"), strict=True):
        states = spell(node.states, "s")
        properties = {"label": node.name, "role": node.role}
        properties |= {f"label_{state}": was for state, was in zip(states, node.states, strict=True) if state != was}
        properties |= packed(network, node)
        parents = [spelt[parent] for parent in node.parents]
        spelt[node.name] = Spelt(node, name, states, parents, properties, *corners[node.name])
    return list(spelt.values())


def as_typed(labels: Sequence[str], kind: str) -> list[str]:
    """For a format that takes any text that can be printed."""
    fit = all(label and label.isprintable() and label == " ".join(label.split()) for label in labels)
    return list(labels) if fit else identifiers(labels, kind)


def _corners(network: Network) -> dict[str, tuple[int, int]]:
    """Arcs run from left to right, and each node stands one column before its nearest child."""
    steps: Counter[str] = Counter()
    for node in reversed(network.nodes):
        for parent in node.parents:
            steps[parent] = max(steps[parent], steps[node.name] + 1)
    heights = Counter(steps[node.name] for node in network.nodes)
    last, tallest, corners = max(heights), max(heights.values()), {}
    filled: Counter[int] = Counter()
    for node in network.nodes:
        step = steps[node.name]
        row = filled[step] + (tallest - heights[step]) / 2
        corners[node.name] = (_MARGIN + _COLUMN * (last - step), _MARGIN + int(_ROW * row))
        filled[step] += 1
    return corners
