"""Reads Hugin's NET language."""

from synthbn.files.exchange.parsed import Declared, Parsed, Stated, numbers, unsupported
from synthbn.files.exchange.scanner import Scanner
from synthbn.model.problems import refusal

_OTHER_TYPES = ("continuous", "decision", "utility", "function", "instance", "temporal", "class")
PREFIX = "synthbn_"
"""Leads the names of our own attributes."""


def parse_net(content: bytes, file: str) -> Parsed:
    words, parsed = Scanner(content, file, r"%[^\r\n]*", "{}();|="), Parsed()
    while words.ahead:
        words.skip("discrete")
        if words.skip("net"):
            parsed.title = " ".join(_attributes(words).get("name", ()))
        elif words.skip("node"):
            parsed.nodes.append(_node(words))
        elif words.skip("potential"):
            parsed.tables.append(_potential(words))
        elif words.ahead.lower() in _OTHER_TYPES:
            kind = words.take()
            words.skip("node")
            name = words.take()
            raise unsupported(kind, name, words.place(name))
        else:
            raise words.unexpected('"node" or "potential"')
    return parsed


def _attributes(words: Scanner) -> dict[str, list[str]]:
    attributes = {}
    words.expect("{")
    while not words.skip("}"):
        name = words.take()
        words.expect("=")
        attributes[name] = list(words.until(";", ignoring=("(", ")")))
    return attributes


def _node(words: Scanner) -> Declared:
    name = words.take()
    place = words.place(name)
    attributes = _attributes(words)
    ours = {key.removeprefix(PREFIX): "".join(value) for key, value in attributes.items() if key.startswith(PREFIX)}
    return Declared(name, tuple(attributes.get("states", ())), place, "".join(attributes.get("label", ())), ours)


def _potential(words: Scanner) -> Stated:
    words.expect("(")
    child = words.take()
    place = words.place(child)
    if not words.skip("|") and words.ahead != ")":
        raise words.unexpected('"|"')
    parents = tuple(words.until(")"))
    attributes = _attributes(words)
    if "data" not in attributes:
        fix = "have the program that made the file turn any expression into a table, and save it again."
        raise refusal("damaged", f'"{child}" has no table of numbers.', place, fix)
    return Stated(child, parents, place, numbers(attributes["data"], place))
