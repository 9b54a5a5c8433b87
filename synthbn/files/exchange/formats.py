"""Other tools' formats, chosen by a file's extension."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from urllib.parse import quote

from synthbn.files.bundled import templates
from synthbn.files.exchange.caveats import NO_TABLES, caveats
from synthbn.files.exchange.cmpx import cmpx_text
from synthbn.files.exchange.identifiers import identifiers
from synthbn.files.exchange.read_words import PREFIX
from synthbn.files.exchange.spelling import Speller, Spelt, as_typed, spelt_nodes
from synthbn.model.network import Network
from synthbn.model.problems import Place, quoted, refusal

_HARMLESS = " <>()[],+:'?!&#@"
_NET_KEYWORDS = {"net", "node", "potential", "data", "states", "label", "position", "class", "instance", "temporal"}
_NET_KEYWORDS |= {"decision", "utility", "function", "continuous"}


def _printable(text: str) -> str:
    return "".join(char if char.isprintable() else " " for char in text)


def _net_names(labels: Sequence[str], kind: str) -> list[str]:
    """pgmpy takes "node " for the start of a node, even at the end of a name."""
    return identifiers([re.sub(r"node(\W*)$", r"Node\1", label) for label in labels], kind, _NET_KEYWORDS)


def _net_caption(spelt: Spelt) -> str:
    """NET has no escapes that its readers agree on."""
    label = spelt.node.name
    return (label if re.fullmatch(r"[\w <>+.-]+", label, re.ASCII) else spelt.name).replace("node ", "node-")


def _nested_rows(spelt: Spelt) -> Iterator[str]:
    """NET has a pair of brackets for each parent, and one for the row."""
    sizes = spelt.node.table.shape[:-1]
    spans = [math.prod(sizes[axis:]) for axis in range(len(sizes) + 1)]
    for row, (_, numbers) in enumerate(spelt.rows()):
        opened, closed = (sum(edge % span == 0 for span in spans) for edge in (row, row + 1))
        yield "(" * opened + " ".join(numbers) + ")" * closed


def _render(extension: str, spell: Speller, network: Network) -> str:
    environment = templates("exports", autoescape=extension in ("xdsl", "xmlbif"))
    environment.filters |= {
        # Readers split on = and ; even between quotes, and take // and /* for comments.
        "quotable": partial(quote, safe=_HARMLESS),
        "one_line": partial(quote, safe=_HARMLESS + "="),
        "one_word": partial(quote, safe=""),
        "printable": _printable,
        "dot": lambda text: re.sub(r'(["\\])', r"\\\1", _printable(text)).replace("&", "&amp;"),
        "net_caption": _net_caption,
        "nested_rows": _nested_rows,
    }
    remarks = [network.risk_meaning, *(caveat.message.replace('"', "'") for caveat in caveats(network))]
    template = environment.get_template(f"network.{extension}.j2")
    return template.render(title=network.title, remarks=remarks, nodes=spelt_nodes(network, spell), prefix=PREFIX)


TABLES: dict[str, Callable[[Network], str]] = {
    ".bif": partial(_render, "bif", identifiers),
    ".xdsl": partial(_render, "xdsl", identifiers),
    ".net": partial(_render, "net", _net_names),
    ".cmpx": cmpx_text,
    **dict.fromkeys((".xmlbif", ".bifxml", ".xml"), partial(_render, "xmlbif", as_typed)),
}
"""The formats that another program computes with."""
WRITERS = TABLES | dict.fromkeys((".dot", ".gv"), partial(_render, "dot", identifiers))


def export_text(network: Network, path: Path) -> str:
    """The text that a file of this name should hold."""
    writer = WRITERS.get(path.suffix.lower())
    if writer is None:
        message = f'"{path.name}" does not end in the extension of a format that a network can be exported to.'
        fix = f'end the name in one of these: {quoted(WRITERS)}, or ".html" for a calculator.'
        raise refusal("wrong-extension", message, Place(str(path)), fix)
    if not network.has_tables:
        fix = "export the calculator, as .html. For other programs, use fewer factors, states or interactions."
        raise refusal("past-limit", NO_TABLES, Place(str(path)), fix)
    return writer(network)
