"""Reads BIF (Cozman's Interchange Format for Bayesian Networks, 0.15). pyAgrum's reader is single precision."""

from synthbn.files.exchange.parsed import MEND, Declared, Parsed, Stated, number, numbers, unsupported
from synthbn.files.exchange.scanner import Scanner
from synthbn.model.problems import refusal


def parse_bif(content: bytes, file: str) -> Parsed:
    words, parsed = Scanner(content, file, r"//[^\r\n]*|/\*.*?(?:\*/|\Z)", "{}()[];|"), Parsed()
    while words.ahead:
        if words.skip("network"):
            parsed.title = " ".join(words.until("{"))
            list(words.until("}"))
        elif words.skip("variable"):
            parsed.nodes.append(_variable(words))
        elif words.skip("probability"):
            parsed.tables.append(_probability(words))
        else:
            raise words.unexpected('"variable" or "probability"')
    return parsed


def _variable(words: Scanner) -> Declared:
    name, properties = words.take(), {}
    place = words.place(name)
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


def _probability(words: Scanner) -> Stated:
    words.expect("(")
    child = words.take()
    place = words.place(child)
    table = Stated(child, tuple(words.until(")", ignoring=("|",))), place, child_first=True)
    words.expect("{")
    while not words.skip("}"):
        if words.skip("("):
            table.rows.append((tuple(words.until(")")), [number(word, place) for word in words.until(";")]))
        elif words.skip("property"):
            list(words.until(";"))
        elif table.default is None and words.skip("default"):
            table.default = [number(word, place) for word in words.until(";")]
        elif table.numbers is None and words.skip("table"):
            table.numbers = numbers(list(words.until(";")), place)
        else:
            raise words.unexpected("a row of the table")
    if table.numbers is not None and table.rows:
        raise refusal("damaged", f'The table of "{child}" is given both whole and row by row.', place, MEND)
    return table
