"""New workbooks, which have the same bytes on every run, and in which text stays text."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from math import isfinite
from typing import Any, BinaryIO

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

EXCEL_ROWS, EXCEL_LETTERS = 1_048_576, 32_767


class _Unrounded(float):
    """The library would round to 16 digits, and a risk would then differ from the CSV's."""

    def __format__(self, _: str) -> str:
        return repr(self).removesuffix(".0")


@contextmanager
def new_workbook(file: BinaryIO, **options: object) -> Iterator[Any]:
    """An XlsxWriter workbook, which is written to `file` at the end of the block."""
    try:
        with Workbook(file, options) as book:
            book.set_properties({"created": datetime(2000, 1, 1)})
            yield book
    except FileCreateError as error:
        raise error.args[0] from None  # the OSError, such as a full disk


def fits_a_cell(value: object) -> bool:
    """Excel counts an emoji as two letters."""
    return not isinstance(value, str) or len(value.encode("utf-16-le", "replace")) // 2 <= EXCEL_LETTERS


def write_row(sheet: Any, row: int, values: Iterable[object], style: Any = None) -> None:
    """The library's own `write_row` would take some text for a formula or a link."""
    for column, value in enumerate(values):
        if isinstance(value, int):  # or a bool
            sheet.write(row, column, value, style)
        elif isinstance(value, float) and isfinite(value):
            sheet.write_number(row, column, _Unrounded(value), style)
        elif value is not None and value != "":
            # A file name in another encoding reaches Python as lone surrogates.
            sheet.write_string(row, column, str(value).encode(errors="replace").decode(), style)
