"""Results on their way to files."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import pandas as pd

from synthbn.api.loading import Loaded
from synthbn.api.result import Rows
from synthbn.files.output import WRITTEN_LIST, write_files
from synthbn.files.table.writing import table_writer

Content = str | bytes | Callable[[Path], None] | None
"""None stands for no file: one left there by an earlier run is removed."""


def table_files(tables: Mapping[Path, Rows]) -> dict[Path, Content]:
    """A table with no rows has no file."""
    return {
        path: table_writer(pd.DataFrame(rows, dtype=object), path) if rows else None for path, rows in tables.items()
    }


def write_results(
    files: Mapping[Path, Content], models: Iterable[Loaded], others: Iterable[Path] = ()
) -> tuple[Path, ...]:
    """Write over none of the files that the models came from, nor `others`."""
    models, written = list(models), {path: content for path, content in files.items() if content is not None}
    write_files(
        written,
        inputs=(*others, *(path for model in models for path in model.paths)),
        fingerprints=[each.sha256 for model in models for each in model.network.inputs],
        obsolete=files.keys() - written.keys(),
    )
    return tuple(path for path in written if path.name != WRITTEN_LIST)
