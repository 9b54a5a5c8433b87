"""SPSS, Stata and Parquet files, whose columns have types and may have value labels."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any, BinaryIO

import pandas as pd

from synthbn.files import limits
from synthbn.files.source import unless_damaged
from synthbn.model.problems import Place, refusal

Labels = dict[str, dict[Any, str]]
"""By column, the label of each code."""

_SAVE_AGAIN = "save it again, or save it as CSV."
_MARKS = {b"$FL2": "SPSS", b"$FL3": "SPSS", b"<stata_dta>": "Stata", b"PAR1": "Parquet"}


def typed_format(start: bytes) -> str:
    """The format that a file's first bytes show, or ""."""
    is_old_stata = len(start) > 3 and 102 <= start[0] <= 115 and start[1] in (1, 2) and start[2] == 1
    return next((name for mark, name in _MARKS.items() if start.startswith(mark)), "Stata" if is_old_stata else "")


def optional(module: str, kind: str, place: Place) -> Any:
    """A library of the extra "formats"."""
    try:
        return import_module(module)
    except ImportError:
        fix = 'in synthbn\'s own folder, run pip install ".[formats]"; or use a CSV file.'
        raise refusal("not-installed", f'{kind} files need the optional extra "formats".', place, fix) from None


def read_typed(source: BinaryIO, kind: str, place: Place) -> tuple[pd.DataFrame, Labels]:
    """Values that the file declares as missing come as missing."""
    if kind == "Parquet":
        with open_parquet(source, place) as file:
            return arrow_frame(file.read()), {}
    library = optional("pyreadstat", kind, place)
    read = library.read_sav if kind == "SPSS" else library.read_dta
    with unless_damaged(f"The {kind} file is damaged.", place, _SAVE_AGAIN):
        source.seek(0)
        _, about = read(source, metadataonly=True)
        limits.check_shape(about.number_rows or 0, about.number_columns, place)
        source.seek(0)
        frame, about = read(source)
    # Stata's usual float has 7 digits: as a double, 0.1 would be above a band that ends at 0.1.
    single = {column: "float32" for column, kind in about.readstat_variable_types.items() if kind == "float"}
    return frame.astype(single), about.variable_value_labels


@contextmanager
def open_parquet(source: BinaryIO, place: Place, *, streamed: bool = False) -> Iterator[Any]:
    library = optional("pyarrow.parquet", "Parquet", place)
    with unless_damaged("The Parquet file is damaged.", place, _SAVE_AGAIN):
        # Without a buffer, a whole row group is read at once, and it may be the whole file.
        file = library.ParquetFile(source, buffer_size=1 << 16, pre_buffer=False)
        about = file.metadata
        limits.check_shape(about.num_rows, about.num_columns, place, streamed=streamed)
        unpacked = sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups))
        limit = limits.STREAMED_BYTES if streamed else limits.PARQUET_BYTES
        limits.check(unpacked, limit, "bytes when unpacked", place)
        yield file


def arrow_frame(table: Any) -> pd.DataFrame:
    from pyarrow import types

    def whole(kind: Any) -> Any:
        if not types.is_integer(kind):
            return None
        return pd.Int64Dtype() if types.is_signed_integer(kind) else pd.UInt64Dtype()

    # Left to itself, pandas would round a long id to a float, and hide a column that was once its index.
    frame: pd.DataFrame = table.to_pandas(types_mapper=whole, ignore_metadata=True)
    for j, column in enumerate(table.schema):
        if column.type.num_fields:
            frame.isetitem(j, frame.iloc[:, j].map(str, na_action="ignore").to_numpy())
    return frame
