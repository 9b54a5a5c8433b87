"""The most that one table may hold. Each limit is well above real use, and past it the refusal is quick."""

from synthbn.model.problems import Place, refusal

FILE_BYTES = 1_000_000_000
WORKBOOK_BYTES = 200_000_000
UNPACKED_BYTES = 500_000_000
PARQUET_BYTES = 4_000_000_000
SHEET_ROWS = 1_048_576
SHEET_CELLS = 30_000_000
ROWS = 20_000_000
COLUMNS = 5_000
CELLS = 200_000_000
STREAMED_BYTES = 50_000_000_000
STREAMED_ROWS = 100_000_000
ARTICLE_BYTES = 50_000_000
ARTICLE_PAGES = 200
PAGE_LETTERS = 50_000
PRINTED_ROWS = 2_000
PASTED_LETTERS = 200_000


def check(amount: int, limit: int, what: str, place: Place, fix: str = "") -> None:
    if amount > limit:
        fix = fix or "keep only the rows and columns that are needed, or split the file."
        raise refusal("past-limit", f"The file has {amount:,} {what}, and the limit is {limit:,}.", place, fix)


def check_shape(rows: int, columns: int, place: Place, *, streamed: bool = False) -> None:
    check(rows, STREAMED_ROWS if streamed else ROWS, "rows", place)
    check(columns, COLUMNS, "columns", place)
    if not streamed:
        check(rows * columns, CELLS, "cells", place)
