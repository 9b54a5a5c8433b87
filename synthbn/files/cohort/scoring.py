"""A cohort's rows with their risks, part by part."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from synthbn.files.cohort.ids import IdCheck
from synthbn.files.cohort.origin import Lacking, impossible
from synthbn.files.cohort.reader import PatientReader
from synthbn.files.output import Writer
from synthbn.files.table.parts import Part, Parts, part_rows
from synthbn.files.table.reader import Table
from synthbn.files.table.writing import extended, parts_writer, write_parquet
from synthbn.inference.risk import risks
from synthbn.inference.score import ImpossibleEvidence
from synthbn.model.arrays import Floats
from synthbn.model.network import Network
from synthbn.model.patients import Patients
from synthbn.model.problems import Log


class Scoring:
    """Each part with its new columns. Errors are raised after the last, so that all are found."""

    def __init__(
        self,
        network: Network,
        parts: Parts,
        reader: PatientReader,
        ids: Sequence[str],
        log: Log,
        progress: Callable[[int, int], None],
    ) -> None:
        self._network, self._parts, self._reader = network, parts, reader
        self._log, self._progress = log, progress
        self._ids = IdCheck(parts.like, parts.size, ids, log)
        self._impossible: list[int] = []
        self._lacking = Lacking(network)
        self.incomplete = 0

    def __iter__(self) -> Iterator[tuple[Part, dict[str, Floats]]]:
        done, renamed = 0, {}
        for part in self._parts.read():
            self._ids.add(part.table)
            patients = self._reader.read(part.table)
            self.incomplete += int(patients.incomplete(v.name for v in self._network.factors).sum())
            self._lacking.add(patients, part.table)
            has_failed = self._reader.has_failed or self._lacking.count
            if not has_failed and (added := self._risks(patients, part.table)):
                renamed = _new_names(part.table.headers, added)
                yield part, added
            done += patients.size
            self._progress(done, self._parts.size)
        self._ids.report(self._parts.tables, counted=False)
        self._reader.report(self._log)
        self._log.stop_on_errors()
        self._lacking.refuse(self._parts.like)
        if self._impossible:
            raise impossible(self._impossible, self._parts.like)
        for column, kept in renamed.items():
            self._log.warn("column-renamed", f'The cohort has its own column "{column}", which is kept as "{kept}".')

    def _risks(self, patients: Patients, table: Table) -> dict[str, Floats]:
        """In the same batches however the table came: a risk's last digit can depend on who else is in its batch."""
        batches = []
        step = part_rows(len(table.headers))
        for start in range(0, max(patients.size, 1), step):
            try:
                batches.append(risks(self._network, patients.take(slice(start, start + step))))
            except ImpossibleEvidence as error:
                self._impossible += table.rows[start + error.rows[:20]].tolist()
        if self._impossible:
            return {}
        columns = {
            "risk": [batch.risk for batch in batches],
            "risk_lower": [batch.lower for batch in batches if batch.lower is not None],
            "risk_upper": [batch.upper for batch in batches if batch.upper is not None],
        }
        return {name: np.concatenate(pieces) for name, pieces in columns.items() if pieces}

    def added_to(self, frame: pd.DataFrame) -> pd.DataFrame:
        """For the data frame that is the cohort's one part."""
        ((_, added),) = self
        return _with_columns(frame, added)

    def frames(self) -> Iterator[pd.DataFrame]:
        return (_with_columns(part.table.text(), added) for part, added in self)

    def writer(self, path: Path) -> Writer:
        parts = self._parts
        if parts.is_parquet and path.suffix.lower() == ".parquet":
            tables = (extended(part.arrow, _new_names(part.table.headers, added), added) for part, added in self)
            return partial(write_parquet, tables)
        return parts_writer(
            self.frames(), parts.size, path, like=parts.like, preview=lambda: map(Table.text, parts.tables())
        )


def _with_columns(frame: pd.DataFrame, added: dict[str, Floats]) -> pd.DataFrame:
    return frame.rename(columns=_new_names(frame.columns, added)).assign(**added)


def _new_names(columns: Iterable[str], added: Iterable[str]) -> dict[str, str]:
    """For the cohort's own columns that are called as the added ones are."""
    renamed, taken = {}, set(columns)
    for column in added:
        kept = column
        while kept in taken:
            renamed[column] = kept = f"{kept}_input"
    return renamed
