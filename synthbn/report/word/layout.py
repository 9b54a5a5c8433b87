"""The sizes of tables and figures on an A4 page. Lengths are in twentieths of a point, as Word has them."""

from dataclasses import dataclass

from matplotlib.figure import Figure

from synthbn.report.word.from_html import Table

PORTRAIT, LANDSCAPE = 9026, 14570
"""The width of the text."""
_LETTER, _PADDING = 92, 230
"""Generous, for a table's 9 pt type."""
_LONGEST_WORD, _LONGEST_LINE, _FULLEST_CELL = 24, 36, 120
_MOST_INCHES = 6.26, 7.9
_EMU = 914_400


@dataclass(frozen=True)
class Columns:
    widths: list[int]
    is_landscape: bool


def columns_of(table: Table) -> Columns:
    """As a browser does it: room for each column's longest word, and the rest by how much text it holds."""
    count = len(table.rows[0])
    words, lines, letters = [1] * count, [1] * count, [0] * count
    for number, row in enumerate(table.rows):
        column = 0
        for cell in row:
            for text in ("".join(run.text for run in line) for line in cell.lines if cell.span == 1):
                whole = [text] if cell.is_number and number else text.split(" ")
                words[column] = max(words[column], min(max(map(len, whole)) + 1, _LONGEST_WORD))
                lines[column] = max(lines[column], min(len(text) if number else len(text) // 2, _LONGEST_LINE))
                letters[column] += len(text)
            column += cell.span
    least = [_LETTER * word + _PADDING for word in words]
    usual = [max(line, min(total / len(table.rows), _FULLEST_CELL)) for line, total in zip(lines, letters, strict=True)]
    wanted = [max(_LETTER * length + _PADDING - floor, 0) for length, floor in zip(usual, least, strict=True)]
    is_landscape = sum(least) + sum(wanted) / 3 > PORTRAIT
    room = LANDSCAPE if is_landscape else PORTRAIT
    given = min(1, max(room - sum(least), 0) / max(sum(wanted), 1))
    widths = [floor + given * more for floor, more in zip(least, wanted, strict=True)]
    return Columns([int(width * room / sum(widths)) for width in widths], is_landscape)


def extent_of(figure: Figure) -> tuple[int, int]:
    """In Word's units for pictures. A figure is never enlarged."""
    width, height = map(float, figure.get_size_inches())
    scale = _EMU * min(1, _MOST_INCHES[0] / width, _MOST_INCHES[1] / height)
    return round(width * scale), round(height * scale)
