"""A section's tables and legends, taken from its HTML, so that the page and the manuscript cannot differ."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import lxml.html

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_OWN_LINE = ("small", "div", "p", "br")
_STYLES = {"small": "Detail", "sub": "Subscript"}
_SPACES = re.compile(r"[ \t\r\n]+")


@dataclass(frozen=True)
class Run:
    """`style` is one of the character styles of styles.xml, or empty."""

    text: str
    style: str


Line = list[Run]


@dataclass(frozen=True)
class Cell:
    lines: list[Line]
    span: int = 1
    is_number: bool = False
    is_heading: bool = False
    """Of a group of rows."""
    is_indented: bool = False


@dataclass(frozen=True)
class Table:
    """The first row is the header."""

    rows: list[list[Cell]]


def fit_for_xml(text: str) -> str:
    """Word refuses a whole file for one control character."""
    return _NOT_IN_XML.sub("\ufffd", text)


class SectionHtml:
    def __init__(self, html: str) -> None:
        self._root = lxml.html.fragment_fromstring(fit_for_xml(html), create_parent="div")

    def table(self, nth: int) -> Table | None:
        tables = self._root.findall(".//table")
        if nth >= len(tables):
            return None
        rows = [[_cell(cell) for cell in row if not _is_drawn(cell)] for row in tables[nth].iter("tr")]
        columns = len(rows[0])
        # A cell that spanned a drawing's column now ends with the row.
        return Table([[*row[:-1], replace(row[-1], span=columns - sum(c.span for c in row[:-1]))] for row in rows])

    def legends(self, kind: str) -> list[Line]:
        """What has the class `table-note` or `figure-note`."""
        return [line for note in self._root.find_class(f"{kind}-note") for line in _lines(note)]


def _classes(element: Any) -> list[str]:
    return str(element.get("class", "")).split()


def _is_drawn(element: Any) -> bool:
    is_hint = element.tag == "small" and "wide" in _classes(element)
    return is_hint or element.tag == "svg" or "plot" in _classes(element) or element.get("aria-hidden") == "true"


def _cell(cell: Any) -> Cell:
    span, earlier = int(cell.get("colspan", 1)), cell.getparent().getprevious()
    is_in_group = cell.tag == "th" and earlier is not None and cell.getparent().getparent()[0][0].get("colspan")
    return Cell(_lines(cell), span, "number" in _classes(cell), cell.tag == "th" and span > 1, bool(is_in_group))


def _lines(element: Any) -> list[Line]:
    """With white space as a browser shows it."""
    lines: list[Line] = [[]]
    for piece in _pieces(element, ""):
        if piece is None:
            lines.append([])
            continue
        text, style = _SPACES.sub(" ", piece[0]), piece[1]
        if text := text.lstrip(" ") if not lines[-1] or lines[-1][-1].text.endswith(" ") else text:
            lines[-1].append(Run(text, style))
    return [line for line in lines if line]


def _pieces(element: Any, style: str) -> Iterator[tuple[str, str] | None]:
    """Each text with its style. None starts a line."""
    yield element.text or "", style
    for child in element:
        if not _is_drawn(child):
            classes = _classes(child)
            is_to_fill = "to-fill" in classes or "to-grade" in classes
            inner = "ToFill" if is_to_fill else _STYLES.get(child.tag, style)
            breaks = [None] * (child.tag in _OWN_LINE or "pair" in classes)
            around_tag = ("“", "”") if element.tag == "p" else ("(", ")")
            opening, closing = ("[", "]") if is_to_fill else around_tag if "tag" in classes else ("", "")
            yield from (*breaks, (opening, inner), *_pieces(child, inner), (closing, inner), *breaks)
        yield child.tail or "", style
