"""What a network knows beyond its tables. It rides in an export as properties, which other programs pass over."""

import hashlib
from base64 import b32decode, b32encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from pydantic import TypeAdapter

from synthbn.files.exchange.target import is_outcome_unnamed
from synthbn.model.equation import Equation
from synthbn.model.network import Network, Node
from synthbn.model.problems import Place, refusal
from synthbn.model.timeline import Timeline
from synthbn.model.variable import Variable


@dataclass(frozen=True)
class About:
    """The network as a whole. Its equation holds only while `digest` is still that of the tables."""

    title: str
    calibrated: bool
    period: str
    event: str
    equation: Equation | None = None
    timeline: Timeline | None = None
    digest: str = ""


@dataclass(frozen=True)
class Extras:
    """All but `variable` and `must_be_entered` are on the outcome."""

    variable: Variable | None = None
    about: About | None = None
    simulated: bool = False
    stands_in: bool = False
    must_be_entered: bool = False


_EXTRAS = TypeAdapter(Extras)
_PIECE = 8_000  # pyAgrum cannot read a property of over 16,000 letters


def packed(network: Network, node: Node) -> dict[str, str]:
    """Properties that hold JSON in base 32, since readers trip over signs and keywords even between quotes."""
    plain = node.role == "helper" or node.variable == Variable(node.name, node.states)
    extras = Extras(None if plain else node.variable, must_be_entered=node.name in network.must_be_entered)
    if node is network.outcome:
        extras = replace(
            extras, about=_about(network), simulated=network.simulated, stands_in=is_outcome_unnamed(network)
        )
    text = "" if extras == Extras() else b32encode(_EXTRAS.dump_json(extras)).decode().rstrip("=")
    starts = range(0, len(text), _PIECE)
    return {_piece_name(number): text[start : start + _PIECE] for number, start in enumerate(starts, 1)}


def unpacked(properties: Mapping[str, str], place: Place) -> Extras:
    text = "".join(properties.get(_piece_name(number), "") for number in range(1, len(properties) + 1))
    try:
        return _EXTRAS.validate_json(b32decode(text + "=" * (-len(text) % 8))) if text else Extras()
    except ValueError as error:
        raise refusal("damaged", 'The property "extras" is damaged.', place, "export the network again.") from error


def digest(nodes: Sequence[Node], about: About) -> str:
    """Of all that the equation stands for, in any order of the nodes. Digits past the ninth do not count."""
    # Only these keys, so that the digest in a file exported by an earlier release still holds.
    described = _EXTRAS.dump_json(Extras(about=replace(about, digest="")), include={"variable", "about"})
    hashed = hashlib.sha256(described.replace(b',"stretch":null', b""))
    for node in sorted(nodes, key=lambda node: node.name):
        hashed.update(repr((node.name, node.role, node.states, node.parents)).encode())
        hashed.update((node.table * 1e9).round().astype("<i8").tobytes())
    return hashed.hexdigest()


def _about(network: Network) -> About:
    about = About(network.title, network.calibrated, network.period, network.outcome.states[-1])
    if not (timeline := network.timeline):
        return about
    # A horizon works through the equation and the baseline, so a time-indexed network takes them along.
    period = timeline.label(timeline.shown[0]) if len(timeline.shown) == 1 else about.period
    about = replace(about, period=period, equation=network.equation, timeline=timeline)
    return replace(about, digest=digest(network.nodes, about))


def _piece_name(number: int) -> str:
    return "extras" if number == 1 else f"extras_{number}"
