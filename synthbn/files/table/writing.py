"""Tables as CSV, TSV, Parquet or a workbook, written part by part, with users' text kept as text."""

import io
import re
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import partial
from math import isfinite
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
from pydantic_core import to_json

from synthbn.files.output import Writer, safe_cell
from synthbn.files.table.reader import Table
from synthbn.files.table.typed import optional
from synthbn.model.problems import Place, refusal

_MAY_HOLD_FORMULA = re.compile(r"\0(?![-+][0-9]+[.,]?[0-9]*\0)\s*[-+=@]")
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,9})(?:\.[0-9]{0,14}[1-9])?")
_EXCEL_ROWS, _EXCEL_LETTERS = 1_048_576, 32_767
_LINES = 20_000


def table_writer(frame: pd.DataFrame, path: Path, *, like: Table | None = None) -> Writer:
    """A writer for `write_files`, in the format of the path's extension and the dialect of the table `like`."""
    return parts_writer([frame], len(frame), path, like=like, preview=lambda: [frame])


def parts_writer(
    frames: Iterable[pd.DataFrame],
    size: int,
    path: Path,
    *,
    like: Table | None,
    preview: Callable[[], Iterable[pd.DataFrame]],
) -> Writer:
    """`table_writer` for `size` rows in parts. `preview` gives the cells beforehand, to choose Parquet's types."""
    suffix, place = path.suffix.lower(), Place(str(path))
    if suffix == ".xlsx":
        if size >= _EXCEL_ROWS:
            raise refusal("past-limit", f"{size:,} rows do not fit in a workbook.", place, "write a .csv file.")
        return partial(_write_workbook, frames, like, place)
    if suffix == ".parquet":
        optional("pyarrow", "Parquet", place)
        return lambda draft: write_parquet(map(partial(_arrow_table, _number_types(preview())), frames), draft)
    if suffix not in (".csv", ".tsv"):
        message = f'A table cannot be written as "{path.name}".'
        raise refusal("wrong-extension", message, place, "end the name with .csv, .tsv, .xlsx or .parquet.")
    has_semicolons = like is not None and like.delimiter == ";"
    decimal = (like.decimal if like and like.delimiter else "") or ("," if has_semicolons else ".")
    delimiter = "\t" if suffix == ".tsv" else ";" if has_semicolons else ","
    return partial(_write_text, frames, like, delimiter, decimal)


def _headers(frame: pd.DataFrame, like: Table | None) -> list[str]:
    return [like.headers.get(name, name) if like else name for name in map(str, frame.columns)]


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """What `table_writer` puts in a .csv file."""
    file = io.BytesIO()
    _write_lines([frame], None, ",", ".", file)
    return file.getvalue()


def _write_text(frames: Iterable[pd.DataFrame], like: Table | None, delimiter: str, decimal: str, path: Path) -> None:
    with path.open("w+b") as file:
        _write_lines(frames, like, delimiter, decimal, file)


def _write_lines(
    frames: Iterable[pd.DataFrame], like: Table | None, delimiter: str, decimal: str, file: BinaryIO
) -> None:
    is_ascii = True

    def write(columns: list[list[str]]) -> None:
        nonlocal is_ascii
        if len(columns) == 1:  # a blank line would be no row
            columns = [[cell or '""' for cell in columns[0]]]
        text = "\n".join(map(delimiter.join, zip(*columns, strict=True))) + "\n"
        # Excel needs the byte-order mark to read UTF-8; other programs are better off without it.
        if is_ascii and not (is_ascii := text.isascii()):
            _prepend(file, "\ufeff".encode())
        file.write(text.encode())

    for i, frame in enumerate(frames):
        if not i:
            write([[header] for header in _escaped(_headers(frame, like), delimiter)])
        for start in range(0, len(frame), _LINES):
            rows = frame.iloc[start : start + _LINES]
            write([_cells(rows.iloc[:, j], delimiter, decimal) for j in range(rows.shape[1])])


def _prepend(file: BinaryIO, mark: bytes) -> None:
    """In place, as a copy would be one more file of patients."""
    file.seek(0)
    while piece := file.read(1 << 20):
        file.seek(-len(piece), 1)
        shifted = mark + piece
        file.write(shifted[: len(piece)])
        mark = shifted[len(piece) :]
    file.write(mark)


def _cells(values: "pd.Series[Any]", delimiter: str, decimal: str) -> list[str]:
    if values.dtype.kind == "f":
        return _decimals(values, delimiter, decimal)
    cells = values.tolist()
    try:
        return _escaped(cells, delimiter)
    except TypeError:  # not all are text
        pass
    if values.dtype.kind != "O":
        cells = values.astype(str).tolist()
    texts = ["" if gap else str(cell) for cell, gap in zip(cells, values.isna().tolist(), strict=True)]
    return _escaped(texts, delimiter)


def _decimals(values: "pd.Series[Any]", delimiter: str, decimal: str) -> list[str]:
    """The shortest text that reads back as each number. The JSON writer finds it several times faster than `repr`."""
    if values.dtype == np.float64 and np.isfinite(values).all():
        text = to_json(values.tolist()).decode()[1:-1].replace(",", "\0")
    else:
        text = "\0".join(values.astype(str).where(values.notna(), ""))
    cells = text.replace(".", decimal).split("\0")
    return [f'"{cell}"' if delimiter in cell else cell for cell in cells] if decimal == delimiter else cells


def _escaped(cells: list[str], delimiter: str) -> list[str]:
    """Few columns need anything done, which is found out for all the cells at once."""
    text = "\0" + "\0".join(cells) + "\0"
    if any(sign in text for sign in "-+=@") and _MAY_HOLD_FORMULA.search(text):
        cells = list(map(safe_cell, cells))
    if any(sign in text for sign in f'{delimiter}"\r\n'):
        needs_quotes = re.compile(f'[{delimiter}"\r\n]').search
        cells = ['"' + cell.replace('"', '""') + '"' if needs_quotes(cell) else cell for cell in cells]
    return cells


def _texts(values: "pd.Series[Any]") -> "pd.Series[str]":
    return values.astype("string").replace("", None)


def _number_types(frames: Iterable[pd.DataFrame]) -> dict[int, str]:
    """By position, the text columns that lose nothing by becoming numbers, as the zeros of 007 would be lost."""
    kinds: dict[int, str] = {}
    for frame in frames:
        for j, dtype in enumerate(frame.dtypes):
            if dtype == np.object_ and kinds.get(j) != "string":
                distinct = _texts(frame.iloc[:, j]).dropna().unique().tolist()
                if not all(len(text) <= 15 and _PLAIN_NUMBER.fullmatch(text) for text in distinct):
                    kinds[j] = "string"
                elif distinct and kinds.get(j) != "Float64":
                    kinds[j] = "Float64" if any("." in text for text in distinct) else "Int64"
    return kinds


def _arrow_table(kinds: dict[int, str], frame: pd.DataFrame) -> Any:
    import pyarrow as pa

    frame = frame.rename(columns=str)
    is_text = [dtype == np.object_ for dtype in frame.dtypes]
    table = pa.Table.from_pandas(frame.loc[:, np.logical_not(is_text)], preserve_index=False)
    columns = iter(table.columns)

    def column(j: int) -> Any:
        return pa.array(_texts(frame.iloc[:, j]), pa.string()).cast(kinds.get(j, "string").lower())

    arrays = [column(j) if text else next(columns) for j, text in enumerate(is_text)]
    # The metadata lets pandas read a long id with gaps as it was, and not as a float.
    return pa.table(arrays, names=list(frame.columns), metadata=table.schema.metadata)


def write_parquet(tables: Iterable[Any], path: Path) -> None:
    """Arrow tables with the same columns, as one file."""
    from pyarrow.parquet import ParquetWriter

    with ExitStack() as stack:
        writer = None
        for table in tables:
            writer = writer or stack.enter_context(ParquetWriter(stack.enter_context(path.open("wb")), table.schema))
            writer.write_table(table)


def extended(table: Any, renamed: dict[str, str], added: dict[str, Any]) -> Any:
    """An Arrow table with more columns. What it says of its own columns is kept while their names hold."""
    if renamed:
        table = table.rename_columns([renamed.get(name, name) for name in table.column_names])
        table = table.replace_schema_metadata()
    for name, values in added.items():
        table = table.append_column(name, [values])
    return table


def _write_workbook(frames: Iterable[pd.DataFrame], like: Table | None, place: Place, path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    from synthbn.files.workbook_bytes import storable

    frame = pd.concat(frames)
    rows = frame.astype(object).where(frame.notna(), None).to_numpy()
    if any(isinstance(value, str) and len(value) > _EXCEL_LETTERS for value in rows.flat):
        message = f"A cell has over {_EXCEL_LETTERS:,} letters, too many for Excel."
        raise refusal("past-limit", message, place, "write a .csv file.")
    book = Workbook(write_only=True)
    sheet = book.create_sheet("results")
    sheet.freeze_panes = "A2"

    def cell(value: object, may_be_number: bool) -> object:
        if value is None or value == "" or isinstance(value, bool):
            return None if value == "" else value
        # Set by hand, as openpyxl would take "=..." for a formula, and round a float to 16 digits.
        made = WriteOnlyCell(sheet, storable(str(value)))
        if isinstance(value, str):
            is_number = may_be_number and len(value) <= 15 and bool(_PLAIN_NUMBER.fullmatch(value))
        else:
            is_number = isinstance(value, int | float) and isfinite(value)
        made.data_type = "n" if is_number else "s"
        return made

    sheet.append([cell(header, False) for header in _headers(frame, like)])
    for row in rows:
        sheet.append([cell(value, like is not None) for value in row])
    book.save(path)
