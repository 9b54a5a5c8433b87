"""A table as it was printed, whichever kind of file it came from."""

import re
from dataclasses import dataclass

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, as fractions of the page as it is displayed."""

TABLE_LABEL = re.compile(r"(?:Table|TABLE|T ?A ?B ?L ?E|Tab\.) ?([A-Z]?\d+[A-Za-z]?\b|[IVX]+\b)")
RAISED, LOWERED = "\ue000", "\ue001"
"""A source puts these around a superscript, and `cell` takes them out."""
_SUPERSCRIPT = re.compile(f"{RAISED}([^{LOWERED}]*){LOWERED}")
_POWER = re.compile(rf"(?:(?<![a-z])[cm]?m|(?<![\d.])10){RAISED}([-−–]?\d+){LOWERED}")
_AS_POWER = str.maketrans("0123456789-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁻")
_PLAIN = str.maketrans({"\u200b": "", "\xad": "", "‐": "-", "‑": "-", "⩽": "≤", "⩾": "≥", "≦": "≤", "≧": "≥"})
_LONGEST = 3000
"""The most letters that are read of a cell, a caption or the notes."""
_MARK = re.compile(r"[a-zA-Z]|\d{1,2}|[^\w\s+−-]+")
_SIGNS = re.compile(r"[†‡§¶‖]+|[*∗⁎#^]+(?=\s*(?:$|[(,]))|^\*+(?=\w)(?!\w+/[*-])")


@dataclass(frozen=True)
class Cell:
    text: str
    columns: range
    marks: tuple[str, ...] = ()
    """Those that point to footnotes."""


@dataclass(frozen=True)
class Row:
    """Its empty cells are left out. Only the order of indents has a meaning."""

    cells: tuple[Cell, ...]
    indent: int = 0
    page: int | None = None
    box: Box | None = None

    def at(self, column: int | None) -> str:
        """The text that starts in this column."""
        return " ".join(cell.text for cell in self.cells if cell.columns.start == column)

    def __str__(self) -> str:
        return " | ".join(cell.text for cell in self.cells)


@dataclass(frozen=True)
class PrintedTable:
    """`rows` begin with the headers. In `notes`, each footnote's mark is still raised."""

    label: str
    caption: str
    rows: tuple[Row, ...]
    notes: str = ""

    def footnote(self, mark: str) -> str:
        sign = f"{RAISED}\\s*{re.escape(mark)}\\s*{LOWERED}"
        if not mark.isalnum():
            sign += rf"|(?<![*†‡]){re.escape(mark)}(?![*†‡])"
        else:
            sign += rf"|(?:^|\n){mark}[).]? "
        note = re.search(f"(?:{sign})([^{RAISED}*†‡§¶\n]+)", self.notes)
        return note[1].strip(" :") if note else ""


def cell(text: str, columns: range) -> Cell:
    """A cell, with its footnote marks apart from its text."""
    marks: list[str] = []

    def lowered(superscript: re.Match[str]) -> str:
        parts = re.findall(r"[^,\s()]+", superscript[1])
        if not all(map(_MARK.fullmatch, parts)):
            return superscript[1]  # as in 7th, or Na+
        marks.extend(parts)
        return " " * superscript[1].endswith(" ")

    text = text[:_LONGEST]
    text = _POWER.sub(lambda power: power[0].partition(RAISED)[0] + power[1].translate(_AS_POWER), text)
    text = _SUPERSCRIPT.sub(lowered, text).replace(RAISED, "").replace(LOWERED, "")
    marks += _SIGNS.findall(text)
    return Cell(" ".join(_SIGNS.sub("", text).translate(_PLAIN).split()), columns, tuple(marks))


def plain(text: str) -> str:
    return cell(text, range(0)).text


def indent_of(text: str) -> tuple[int, str]:
    """How far a label is set in by spaces or a bullet, and the label."""
    lead = re.match(r"[\s•·▪◦]*(?:[-–—] ?(?=[^\W\d])|[-–—] +(?=\S))?", text)
    assert lead
    return lead.end(), text[lead.end() :]


def row_of(placed: list[tuple[str, range]]) -> Row:
    indent = 0
    cells: list[Cell] = []
    for text, columns in placed:
        if columns.start == 0:
            indent, text = indent_of(text)
        cells.append(cell(text, columns))
    return Row(tuple(each for each in cells if each.text), indent)


def pasted(text: str) -> PrintedTable:
    """Lines with tabs between their cells. Those with none, before and after the rest, are the caption and notes."""
    lines = [line for line in text.splitlines() if line.strip()]
    tabbed = [number for number, line in enumerate(lines) if "\t" in line] or [0]
    title, body, notes = lines[: tabbed[0]], lines[tabbed[0] : tabbed[-1] + 1], lines[tabbed[-1] + 1 :]
    rows = (row_of([(part, range(k, k + 1)) for k, part in enumerate(line.split("\t"))]) for line in body)
    return PrintedTable(*split_caption(" ".join(title)), tuple(rows), "\n".join(notes))


def split_caption(text: str) -> tuple[str, str]:
    """`Table 2`, and what follows it."""
    label = TABLE_LABEL.match(text)
    return (f"Table {label[1]}", plain(text[label.end() :]).lstrip(".:|]–—- ")) if label else ("", plain(text))
