"""network.json: a built network, whole."""

import json
from pathlib import Path

from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from synthbn.files.network_checks import faults
from synthbn.files.network_migration import from_format_1
from synthbn.files.source import read_source
from synthbn.model.network import Network
from synthbn.model.problems import InputError, Place, Problem, refusal
from synthbn.model.version import __version__

FORMAT = "synthbn network"
FORMAT_VERSION = 2
MAX_BYTES = 300_000_000

_NETWORK = TypeAdapter(Network)
_HEAD = ("format", "format_version", "synthbn_version")
_REBUILD = "build it again from its model file, with synthbn build."


def network_text(network: Network) -> str:
    """The same network always gives the same text: a line for each key, and for each node."""
    content = _NETWORK.dump_python(network, mode="json")
    nodes = ",\n  ".join(json.dumps(node, ensure_ascii=False) for node in content.pop("nodes"))
    head = {"format": FORMAT, "format_version": FORMAT_VERSION, "synthbn_version": __version__} | content
    lines = [f" {json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}" for key, value in head.items()]
    return "{\n" + ",\n".join([*lines, f' "nodes": [\n  {nodes}\n ]']) + "\n}\n"


def read_network(path: Path) -> Network:
    place = Place(str(path))
    try:
        content = json.loads(read_source(path, MAX_BYTES))
    except (ValueError, RecursionError) as error:
        raise refusal("damaged", f"This is not a whole JSON file ({error}).", place, _REBUILD) from error
    version = content.get("format_version") if isinstance(content, dict) else None
    if not isinstance(version, int) or content.get("format") != FORMAT:
        message = "This is not a network that synthbn built."
        raise refusal("not-a-model", message, place, "give a model file, or its network.json.")
    if version > FORMAT_VERSION:
        message = f"The network has format version {version}, and this synthbn reads up to version {FORMAT_VERSION}."
        raise refusal("newer-format", message, place, "upgrade synthbn to a newer release.")
    stored = {key: value for key, value in content.items() if key not in _HEAD}
    if version == 1:
        try:
            stored = from_format_1(stored)
        except KeyError as error:
            raise _damaged(path, [("", f'the key "{error.args[0]}" is missing')]) from error
        except (TypeError, AttributeError, ValueError, RecursionError) as error:
            raise _damaged(path, [("", "its parts do not have the shape of format 1")]) from error
    try:
        network = _NETWORK.validate_python(stored, extra="forbid")
    except ValidationError as error:
        damage = [(".".join(map(str, detail["loc"])), _in_words(detail)) for detail in error.errors()]
        raise _damaged(path, damage) from error
    except OverflowError as error:
        raise _damaged(path, [("", "one of its numbers is too large")]) from error
    if damage := list(faults(network, stored)):
        raise _damaged(path, damage)
    return network


def _in_words(detail: ErrorDetails) -> str:
    if detail["type"] == "unexpected_keyword_argument":
        return f'"{detail["loc"][-1]}" is not a key that this synthbn knows'
    if detail["type"] == "missing":
        return f'the key "{detail["loc"][-1]}" is missing'
    return detail["msg"].removeprefix("Value error, ")


def _damaged(path: Path, damage: list[tuple[str, str]]) -> InputError:
    return InputError(
        Problem("error", "damaged", f"The network is damaged: {fault}.", Place(str(path), key=key), _REBUILD)
        for key, fault in damage[:20]
    )
