"""The blank workbook that a review starts from."""

import io
import tomllib
from typing import Any

from synthbn.files.bundled import TEMPLATES
from synthbn.files.new_workbook import EXCEL_ROWS, new_workbook


def blank_workbook() -> bytes:
    words = tomllib.loads((TEMPLATES / "starter" / "workbook.toml").read_text(encoding="utf-8"))
    file = io.BytesIO()
    with new_workbook(file, in_memory=True) as book:
        _add_instructions(book, words)
        _add_findings(book, words["columns"])
        for sheet in book.worksheets():
            sheet.set_landscape()
            sheet.fit_to_pages(1, 0)
    return file.getvalue()


def _add_instructions(book: Any, words: dict[str, Any]) -> None:
    sheet = book.add_worksheet("instructions")
    sheet.hide_gridlines(2)  # on the screen too
    sheet.set_column("A:A", 15, book.add_format({"bold": True, "align": "right", "valign": "top", "indent": 1}))
    sheet.set_column("B:B", 110, book.add_format({"valign": "top", "text_wrap": True}))
    heading = book.add_format({"bold": True, "font_size": 14})
    steps = [(f"{number}.", step) for number, step in enumerate(words["steps"], 1)]
    columns = [(name, column["help"]) for name, column in words["columns"].items()]
    lines = [("", words["title"]), ("", ""), *steps, ("", ""), ("", "The columns"), *columns]
    for row, (label, text) in enumerate(lines):
        sheet.write_row(row, 0, [label, text], None if label else heading)
        if len(text) > 120:  # not every program fits a row to its wrapped text
            sheet.set_row(row, 32)


def _add_findings(book: Any, columns: dict[str, Any]) -> None:
    sheet = book.add_worksheet("findings")
    sheet.freeze_panes("B2")
    header = book.add_format({"bold": True, "font_color": "white", "bg_color": "#1F4E79"})
    for index, (name, column) in enumerate(columns.items()):
        style = book.add_format({} if column.get("number") else {"num_format": "@"})
        sheet.set_column(index, index, column["width"], style)
        sheet.write_string(0, index, name, header)
        sheet.write_comment(0, index, column["help"], {"author": "synthbn", "height": 120, "width": 320})
        if choices := column.get("choices"):
            rule = {"validate": "list", "source": choices, "error_type": "warning", "error_message": column["help"]}
            sheet.data_validation(1, index, EXCEL_ROWS - 1, index, rule)
