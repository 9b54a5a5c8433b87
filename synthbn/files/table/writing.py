"""Tables as CSV, TSV, Parquet or a workbook, written part by part, with users' text kept as text."""

import io
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype
from pydantic_core import to_json

from synthbn.files.new_workbook import EXCEL_LETTERS, EXCEL_ROWS, fits_a_cell, new_workbook, write_row
from synthbn.files.output import Writer, safe_cell
from synthbn.files.table.reader import Table
from synthbn.files.table.typed import optional
from synthbn.model.problems import Place, refusal

_MAY_HOLD_FORMULA = re.compile(r"\0(?![-+][0-9]+[.,]?[0-9]*\0)\s*[-+=@]")
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,9})(?:\.[0-9]{0,14}[1-9])?")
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
        if size >= EXCEL_ROWS:
            raise refusal("past-limit", f"{size:,} rows do not fit in a workbook.", place, "write a .csv file.")
        return partial(_write_workbook, frames, like, place)
    if suffix == ".parquet":
        optional("pyarrow", "Parquet", place)
        return lambda draft: write_parquet(map(partial(_arrow_table, _number_types(preview())), frames), draft)
    if suffix not in (".csv", ".tsv"):
        message = f'A table cannot be written as "{path.name}".'
        raise refusal("wrong-extension", message, place, "end the name with .csv, .tsv, .xlsx or .parquet.")
    delimiter, decimal = _dialect(like)
    return partial(_write_text, frames, like, "\t" if suffix == ".tsv" else delimiter, decimal)


def _dialect(like: Table | None) -> tuple[str, str]:
    """The delimiter and the decimal mark."""
    has_semicolons = like is not None and like.delimiter == ";"
    decimal = (like.decimal if like and like.delimiter else "") or ("," if has_semicolons else ".")
    return ";" if has_semicolons else ",", decimal


def _headers(frame: pd.DataFrame, like: Table | None) -> list[str]:
    return [like.headers.get(name, name) if like else name for name in map(str, frame.columns)]


def csv_bytes(frame: pd.DataFrame, like: Table | None = None) -> bytes:
    """What `table_writer` puts in a .csv file."""
    file = io.BytesIO()
    _write_lines([frame], like, *_dialect(like), file)
    return file.getvalue()


def _write_text(frames: Iterable[pd.DataFrame], like: Table | None, delimiter: str, decimal: str, path: Path) -> None:
    with path.open("w+b") as file:
        _write_lines(frames, like, delimiter, decimal, file)


def _write_lines(
    frames: Iterable[pd.DataFrame], like: Table | None, delimiter: str, decimal: str, file: BinaryIO
) -> None:
    """Cells are joined here, since with the csv module or `to_csv`, `predict` takes over twice pandas' time."""
    is_ascii = True
    for columns in _batches(frames, like, decimal):
        columns = [_quoted(cells, delimiter) for cells in columns]
        lines = map(delimiter.join, zip(*columns, strict=True))
        text = "\n".join([line or '""' for line in lines]) + "\n"  # a blank line would be no row
        is_ascii = is_ascii and text.isascii()
        file.write(text.encode())
    if not is_ascii:  # Excel needs the byte-order mark to read UTF-8; other programs are better off without it.
        _prepend(file, BOM_UTF8)


def _batches(frames: Iterable[pd.DataFrame], like: Table | None, decimal: str) -> Iterator[list[list[str]]]:
    """The header and then the rows, as columns of text."""
    for number, frame in enumerate(frames):
        if number == 0:
            yield [[safe_cell(header)] for header in _headers(frame, like)]
        for start in range(0, len(frame), _LINES):
            yield [_cells(values, decimal) for _, values in frame.iloc[start : start + _LINES].items()]


def _quoted(cells: list[str], delimiter: str) -> list[str]:
    """As in RFC 4180."""
    signs, text = f'{delimiter}"\r\n', "".join(cells)
    if not any(sign in text for sign in signs):
        return cells
    needs_quotes = re.compile(f"[{signs}]").search
    return ['"' + cell.replace('"', '""') + '"' if needs_quotes(cell) else cell for cell in cells]


def _prepend(file: BinaryIO, mark: bytes) -> None:
    """In place, as a copy would be one more file of patients."""
    file.seek(0)
    while piece := file.read(1 << 20):
        file.seek(-len(piece), 1)
        shifted = mark + piece
        file.write(shifted[: len(piece)])
        mark = shifted[len(piece) :]
    file.write(mark)


def _cells(values: "pd.Series[Any]", decimal: str) -> list[str]:
    if values.dtype == np.float64 and np.isfinite(values).all():
        # The JSON writer finds the shortest text that reads back as each number several times faster than `repr`.
        return to_json(values.tolist()).decode()[1:-1].replace(",", " ").replace(".", decimal).split()
    if infer_dtype(values.to_numpy(), skipna=False) != "string":
        texts = values.astype(str).where(values.notna(), "")
        values = texts.str.replace(".", decimal) if values.dtype.kind == "f" else texts
    cells: list[str] = values.tolist()
    # Few columns hold a formula, which is found out for all the cells at once.
    text = "\0" + "\0".join(cells) + "\0"
    if any(sign in text for sign in "-+=@") and _MAY_HOLD_FORMULA.search(text):
        return list(map(safe_cell, cells))
    return cells


def _texts(values: "pd.Series[Any]") -> "pd.Series[str]":
    return values.astype("string").replace("", None)


def _is_plain_number(value: object) -> bool:
    """Text that loses nothing by becoming a number, as the zeros of 007 would be lost."""
    return isinstance(value, str) and len(value) <= 15 and bool(_PLAIN_NUMBER.fullmatch(value))


def _number_types(frames: Iterable[pd.DataFrame]) -> dict[int, str]:
    """By position, the type of each text column that is not empty."""
    kinds: dict[int, str] = {}
    for frame in frames:
        for j, dtype in enumerate(frame.dtypes):
            if dtype == np.object_ and kinds.get(j) != "string":
                distinct = _texts(frame.iloc[:, j]).dropna().unique().tolist()
                if not all(map(_is_plain_number, distinct)):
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
    frame = pd.concat(frames)
    rows = frame.astype(object).where(frame.notna(), None).to_numpy()
    if not all(map(fits_a_cell, rows.flat)):
        message = f"A cell has over {EXCEL_LETTERS:,} letters, too many for Excel."
        raise refusal("past-limit", message, place, "write a .csv file.")
    file = io.BytesIO()
    # The rows wait on disk until the workbook is closed, and patients must not go to the shared temporary folder.
    with (
        TemporaryDirectory(prefix=".synthbn-", dir=path.parent) as folder,
        new_workbook(file, constant_memory=True, tmpdir=folder, use_zip64=True) as book,
    ):
        sheet = book.add_worksheet("results")
        sheet.freeze_panes("A2")
        write_row(sheet, 0, _headers(frame, like))
        for number, row in enumerate(rows, 1):
            write_row(sheet, number, [float(value) if like and _is_plain_number(value) else value for value in row])
    path.write_bytes(file.getvalue())
