"""The formatting of an .ods sheet, by odfdo."""

import io
import re
from typing import Any

from odfdo import Document

from synthbn.files.table.sheet import Formatting, Values, cell_text, raised

_ABOVE_THE_LINE = re.compile(r"super|0*[1-9]")
"""A style:text-position that raises the text (OpenDocument 1.3, part 3)."""


def ods_formatting(data: bytes, name: str, values: Values) -> Formatting:
    book: Any = Document(io.BytesIO(data))
    superscripts = {style.name for style in book.get_styles("text") if _is_raised(style)}
    formatting = Formatting()
    for row in book.body.get_table(name=name).iter_rows(end=len(values) - 1):
        if row.get_attribute("table:visibility") in ("collapse", "filter"):
            formatting.hidden_rows.add(row.y)
        for cell in row.iter_cells(end=len(values[0]) - 1):
            spot, value = (row.y, cell.x), values[row.y][cell.x]
            if rows := cell.span_area()[1]:
                formatting.merged_rows[spot] = rows
            if value is None and cell.formula and not cell.children:
                formatting.uncomputed[spot] = cell.formula.removeprefix("of:")
            elif text := _shown(cell, value, superscripts):
                formatting.texts[spot] = text
    return formatting


def _is_raised(style: Any) -> bool:
    properties = style.get_properties("text") or {}
    return bool(_ABOVE_THE_LINE.match(properties.get("style:text-position", "")))


def _shown(cell: Any, value: object, superscripts: set[str]) -> str:
    """A cell's text, or "" if it says no more than its value."""
    raised_spans = [span for span in cell.spans if span.style in superscripts] if superscripts else []
    for span in raised_spans:
        span.text = raised(span.text)
    shown: str = "\n".join(paragraph.inner_text.rstrip("\n") for paragraph in cell.paragraphs)
    if shown.startswith("Err:") and cell.formula:
        return "#VALUE!"
    # Some programs give an error cell the value 0. "###" is only a column that is too narrow.
    is_error = shown.startswith("#") and bool(shown.strip("#"))
    is_code = shown.startswith("0") and shown.isdecimal() and int(shown) == value
    if raised_spans or is_error or is_code or shown in ("TRUE", "FALSE"):
        return shown
    return cell_text(value, "%") if cell.type == "percentage" else ""
