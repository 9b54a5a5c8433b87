"""An article in JATS XML, as PubMed Central and most publishers give it."""

import html
import re
from collections.abc import Iterator
from typing import Any

from lxml import etree

from synthbn.files.articles.citation import cited
from synthbn.files.articles.drafted import Citation
from synthbn.files.articles.printed import LOWERED, RAISED, PrintedTable, Row, plain, row_of
from synthbn.files.source import unless_damaged
from synthbn.model.problems import Place, refusal

Element = Any
_WIDEST = 100
_RESULT = re.compile(r"\d.*\d[)\]]|^\s*\d+\.\d+ ?[–-] ?\d+\.\d+\s*$|^\W*(?i:ref|1(\.0+)?$)")
"""A line of a cell that ends in an interval, or marks a reference."""
_BLOCKS = ("p", "break", "title", "list-item", "fn")


def read_jats(content: bytes, place: Place) -> tuple[Citation, list[PrintedTable]]:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    with unless_damaged("The file is neither a PDF nor whole XML.", place, "download the article again."):
        root = etree.fromstring(content, parser)
    fronts, wraps = root.findall(".//{*}article-meta"), root.findall(".//{*}table-wrap")
    if not fronts and not wraps:
        message = "The file is a web page or other XML, and not an article in PDF or JATS."
        raise refusal("wrong-format", message, place, "download the article's PDF.")
    if len(root.findall(".//{*}article")) > 1:
        raise refusal("wrong-format", "This file holds several articles.", place, "give each a file of its own.")
    return _citation(fronts[0]) if fronts else Citation(), [_table(wrap) for wrap in wraps]


def _citation(front: Element) -> Citation:
    def first(*paths: str) -> str:
        return next((plain(_text(found)) for path in paths for found in front.iterfind(path)), "")

    year = first("{*}pub-date[@pub-type='ppub']/{*}year", "{*}pub-date/{*}year")
    surname, doi = first(".//{*}contrib//{*}surname"), first("{*}article-id[@pub-id-type='doi']")
    return cited(surname, int(year) if re.fullmatch(r"\d{4}", year) else None, doi, first("{*}abstract"))


def _text(element: Element | None) -> str:
    if element is None:
        return ""
    if element.tag is etree.Entity:  # Only the names that HTML has for single letters are known.
        return html.unescape(element.text)
    name = etree.QName(element).localname
    if name == "tex-math":
        return ""
    parts = [element.text or "", *(_text(child) + (child.tail or "") for child in element)]
    text = re.sub(r"[ \t]*\n[ \t\n]*", "\n", "".join(parts))  # as a file's own layout is no indent
    is_footnote = name == "label" and etree.QName(element.getparent()).localname == "fn"
    if name == "sup" or is_footnote or (name == "xref" and element.get("ref-type") in ("table-fn", "fn")):
        return RAISED + text.replace(RAISED, "").replace(LOWERED, "") + LOWERED
    return f"{text}\n" if name in _BLOCKS else text


def _table(wrap: Element) -> PrintedTable:
    label, caption, notes = (_text(wrap.find(f"{{*}}{name}")) for name in ("label", "caption", "table-wrap-foot"))
    notes = re.sub(f"{LOWERED}\n", LOWERED, notes)
    return PrintedTable(plain(label).rstrip(".:"), plain(caption), tuple(_rows(wrap)), notes)


def _span(element: Element, name: str) -> int:
    span = element.get(name, "")
    return min(max(int(span), 1), _WIDEST) if re.fullmatch(r"\d{1,4}", span) else 1


def _rows(wrap: Element) -> Iterator[Row]:
    """A cell that spans rows stands in the first of them."""
    taken_until: dict[int, int] = {}
    for number, line in enumerate(wrap.iter("{*}tr")):
        placed: list[tuple[str, range]] = []
        column = 0
        for element in line.iterchildren("{*}td", "{*}th"):
            while taken_until.get(column, 0) > number:
                column += 1
            if column >= _WIDEST:
                break
            columns = range(column, column + _span(element, "colspan"))
            taken_until |= dict.fromkeys(columns, number + _span(element, "rowspan"))
            is_padded = re.search(r"(padding-left|text-indent|margin-left): ?0?\.?[1-9]", element.get("style", ""))
            placed.append((" " * bool(is_padded) + _text(element).strip("\n"), columns))
            column = columns.stop
        yield from _unstacked(placed)


def _unstacked(placed: list[tuple[str, range]]) -> Iterator[Row]:
    """Some publishers put a variable and all its levels in one row, with a line of each cell for each."""
    stacks = [([line for line in text.split("\n") if line.strip()], columns) for text, columns in placed]
    labels = stacks[0][0] if stacks else []
    depth = max((sum(bool(_RESULT.search(line)) for line in lines) for lines, _ in stacks[1:]), default=0)
    if depth < 2 or len(labels) - depth not in (0, 1) or any(line.lstrip()[0] in "([" for line in labels):
        yield row_of(placed)
        return
    has_heading = len(labels) > depth or labels[1][0].isspace()
    of_variable = [(" ".join(lines), columns) for lines, columns in stacks if has_heading and len(lines) < depth]
    for at in range(-len(labels), 0):
        cells = [(lines[at], columns) for lines, columns in stacks if len(lines) >= max(depth, -at)]
        yield row_of(sorted(cells + of_variable * (at == -len(labels)), key=lambda cell: cell[1].start))
