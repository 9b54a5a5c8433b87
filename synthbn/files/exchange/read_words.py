"""Reads BIF (Cozman's Interchange Format, 0.15) and Hugin's NET. pyAgrum's readers are single precision."""

import re
from collections.abc import Iterator

from synthbn.files.decoding import decode
from synthbn.files.exchange.parsed import MEND, Declared, Parsed, Stated, numbers, unsupported
from synthbn.model.problems import InputError, Place, refusal

_OTHER_NET_TYPES = ("continuous", "decision", "utility", "function", "instance", "temporal", "class")
PREFIX = "synthbn_"
"""Leads the names of our own attributes in NET."""


class Scanner:
    """`comment` is a pattern, and `signs` are the characters that are words by themselves. Commas count as spaces."""

    def __init__(self, content: bytes, file: str, comment: str, signs: str) -> None:
        self._text = decode(content, Place(file))
        signs = re.escape(signs)
        pattern = rf'{comment}|("(?>[^"\\]|\\.)*+"?|[{signs}]|(?>(?!{comment})[^\s,"{signs}])++)'
        self._words = (word for word in re.finditer(pattern, self._text, re.DOTALL) if word[1])
        self._next = next(self._words, None)
        self._file, self._start, self._counted, self._line = file, 0, 0, 1

    @property
    def ahead(self) -> str:
        """The next word as written, or nothing at the end of the file."""
        return self._next[1] if self._next else ""

    def place(self, key: str) -> Place:
        """The line of the last word taken."""
        self._line += self._text.count("\n", self._counted, self._start)
        self._counted = self._start
        return Place(self._file, row=self._line, key=key)

    def take(self) -> str:
        """The next word, without its quotes."""
        if self._next is None:
            message = "The file ends in the middle of the network."
            raise refusal("damaged", message, Place(self._file), "copy or save it again.")
        word, self._start = self._next[1], self._next.start()
        self._next = next(self._words, None)
        return re.sub(r'\\(["\\])', r"\1", word[1:-1]) if word[0] == '"' else word

    def name(self) -> tuple[str, Place]:
        """Take a node's name."""
        name = self.take()
        return name, self.place(name)

    def skip(self, word: str) -> bool:
        """Take the next word if it is this one."""
        is_next = self.ahead.lower() == word
        if is_next:
            self.take()
        return is_next

    def expect(self, word: str) -> None:
        if not self.skip(word):
            raise self.unexpected(f'"{word}"')

    def until(self, sign: str, ignoring: tuple[str, ...] = ()) -> Iterator[str]:
        while self.ahead != sign:
            if self.ahead in ignoring:
                self.take()
            else:
                yield self.take()
        self.take()

    def unexpected(self, wanted: str) -> InputError:
        word = self.take()[:40]
        return refusal("damaged", f"The file has {word!r} where {wanted} should be.", self.place("syntax"), MEND)


def parse_bif(content: bytes, file: str) -> Parsed:
    words, parsed = Scanner(content, file, r"//[^\r\n]*|/\*.*?(?:\*/|\Z)", "{}()[];|"), Parsed()
    while words.ahead:
        if words.skip("network"):
            parsed.title = " ".join(words.until("{"))
            list(words.until("}"))
        elif words.skip("variable"):
            parsed.nodes.append(_bif_variable(words))
        elif words.skip("probability"):
            parsed.tables.append(_bif_table(words))
        else:
            raise words.unexpected('"variable" or "probability"')
    return parsed


def _bif_variable(words: Scanner) -> Declared:
    name, place = words.name()
    properties = {}
    states: tuple[str, ...] = ()
    words.expect("{")
    while not words.skip("}"):
        if words.skip("property"):
            key, _, value = " ".join(words.until(";")).partition("=")
            properties[key.strip()] = value.strip()
            continue
        words.expect("type")
        if not words.skip("discrete"):
            raise unsupported(words.take(), name, place)
        count = "".join(words.until("{", ignoring=("[", "]")))
        states = tuple(words.until("}"))
        words.skip(";")
        if count != str(len(states)):
            fix = "correct the number, and put a state that holds a space or a comma in double quotes."
            message = f'"{name}" is said to have {count[:20]} states, and lists {len(states)}.'
            raise refusal("damaged", message, place, fix)
    return Declared(name, states, place, properties=properties)


def _bif_table(words: Scanner) -> Stated:
    words.expect("(")
    child, place = words.name()
    table = Stated(child, tuple(words.until(")", ignoring=("|",))), place, child_first=True)
    words.expect("{")
    while not words.skip("}"):
        if words.skip("("):
            table.rows.append((tuple(words.until(")")), numbers(words.until(";"), place)))
        elif words.skip("property"):
            list(words.until(";"))
        elif table.default is None and words.skip("default"):
            table.default = numbers(words.until(";"), place)
        elif table.numbers is None and words.skip("table"):
            table.numbers = numbers(words.until(";"), place)
        else:
            raise words.unexpected("a row of the table")
    if table.numbers is not None and table.rows:
        raise refusal("damaged", f'The table of "{child}" is given both whole and row by row.', place, MEND)
    return table


def parse_net(content: bytes, file: str) -> Parsed:
    words, parsed = Scanner(content, file, r"%[^\r\n]*", "{}();|="), Parsed(takes_weights=True)
    while words.ahead:
        words.skip("discrete")
        if words.skip("net"):
            parsed.title = " ".join(_net_attributes(words).get("name", ()))
        elif words.skip("node"):
            parsed.nodes.append(_net_node(words))
        elif words.skip("potential"):
            parsed.tables.append(_net_table(words))
        elif words.ahead.lower() in _OTHER_NET_TYPES:
            kind = words.take()
            words.skip("node")
            raise unsupported(kind, *words.name())
        else:
            raise words.unexpected('"node" or "potential"')
    return parsed


def _net_attributes(words: Scanner) -> dict[str, list[str]]:
    attributes = {}
    words.expect("{")
    while not words.skip("}"):
        name = words.take()
        words.expect("=")
        attributes[name] = list(words.until(";", ignoring=("(", ")")))
    return attributes


def _net_node(words: Scanner) -> Declared:
    name, place = words.name()
    attributes = _net_attributes(words)
    ours = {key.removeprefix(PREFIX): "".join(value) for key, value in attributes.items() if key.startswith(PREFIX)}
    return Declared(name, tuple(attributes.get("states", ())), place, "".join(attributes.get("label", ())), ours)


def _net_table(words: Scanner) -> Stated:
    words.expect("(")
    child, place = words.name()
    if not words.skip("|") and words.ahead != ")":
        raise words.unexpected('"|"')
    parents = tuple(words.until(")"))
    attributes = _net_attributes(words)
    if "data" not in attributes:
        fix = "have the program that made the file turn any expression into a table, and save it again."
        raise refusal("damaged", f'"{child}" has no table of numbers.', place, fix)
    return Stated(child, parents, place, numbers(attributes["data"], place))
