"""predict: each patient's risk."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from synthbn.api.loading import ModelSource, open_model
from synthbn.api.result import File, Result
from synthbn.api.writing import write_results
from synthbn.files.cohort.ids import IdCheck
from synthbn.files.cohort.opening import CohortSource, factor_columns, impossible, unknown_factors
from synthbn.files.cohort.reader import PatientReader
from synthbn.files.output import Writer
from synthbn.files.table.parts import Part, Parts, one_part, part_rows, read_parts
from synthbn.files.table.reader import Table, table_from_frame
from synthbn.files.table.writing import extended, parts_writer, table_writer, write_parquet
from synthbn.inference.horizon import for_scoring
from synthbn.inference.risk import risks
from synthbn.inference.score import ImpossibleEvidence
from synthbn.model.arrays import Floats
from synthbn.model.network import Network
from synthbn.model.patients import Patients
from synthbn.model.problems import Log
from synthbn.model.text import listed, plural
from synthbn.model.timeline import Horizon

if TYPE_CHECKING:
    from synthbn.api.workers import Progress


def predict(
    model: ModelSource,
    cohort: CohortSource,
    out: File | None = None,
    *,
    horizon: Horizon = None,
    unknown: Collection[str] = (),
    ids: Sequence[str] = (),
    sheet: str | None = None,
    progress: "Progress | None" = None,
    target: str | None = None,
) -> Result[Any]:
    """The cohort's rows as typed, plus `risk` and, where known, its 95% interval `risk_lower` to `risk_upper`.

    The factors named in `unknown` are averaged over for everyone. The value is a data frame, or None if a file is
    scored to `out`: that is done part by part. `progress` is told of the bytes read, then the patients scored.
    """
    log, tell = Log(), progress or (lambda *_: None)
    loaded = open_model(model, log, target)
    network = for_scoring(loaded.network, horizon, log)
    given, paths = (cohort, []) if isinstance(cohort, pd.DataFrame) else (None, [Path(cohort)])
    if given is not None:
        parts = one_part(table_from_frame(given, "the data frame", keep_numbers=True))
    else:
        expect = factor_columns([network])
        parts = read_parts(paths[0], log.private, sheet=sheet, expect=expect, progress=partial(tell, "Reading"))
    skipped = unknown_factors(listed(unknown), [network], log)
    # A partition of a larger frame may well be empty.
    reader = PatientReader(network.factors, unknown=skipped, may_be_empty=given is not None)
    scoring, frame = _Scoring(network, parts, reader, ids, log, partial(tell, "Scoring")), None
    if given is not None:
        ((_, added),) = scoring
        frame = given.rename(columns=_new_names(given.columns, added)).assign(**added)
    elif out is None:
        frame = pd.concat(scoring.frames(), ignore_index=True)
    files = {}
    if out is not None:
        path = Path(out)
        files[path] = scoring.writer(path) if frame is None else table_writer(frame, path, like=parts.like)
    written = write_results(files, [loaded], paths)
    if incomplete := scoring.incomplete:
        message = f"An unknown factor was averaged over for {incomplete:,} of {plural(parts.size, 'patient')}."
        log.note("averaged-over", message)
    log.note("risk-meaning", network.risk_meaning)
    return Result(frame, [{"patients": parts.size, "incomplete": incomplete}], log.problems, written)


class _Scoring:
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
        self._network, self._parts, self._reader, self._log, self._progress = network, parts, reader, log, progress
        self._ids = IdCheck(parts.like, parts.size, ids, log)
        self._impossible: list[int] = []
        self.incomplete = 0

    def __iter__(self) -> Iterator[tuple[Part, dict[str, Floats]]]:
        done, renamed = 0, {}
        for part in self._parts.read():
            self._ids.add(part.table)
            patients = self._reader.read(part.table)
            self.incomplete += int(patients.incomplete(v.name for v in self._network.factors).sum())
            if not self._reader.has_failed and (added := self._risks(patients, part.table)):
                renamed = _new_names(part.table.headers, added)
                yield part, added
            done += patients.size
            self._progress(done, self._parts.size)
        self._ids.report(self._parts.tables, counted=False)
        self._reader.report(self._log)
        self._log.stop_on_errors()
        if self._impossible:
            raise impossible(self._impossible, self._parts.like)
        for column, kept in renamed.items():
            self._log.warn("column-renamed", f'The cohort has its own column "{column}", which is kept as "{kept}".')

    def _risks(self, patients: Patients, table: Table) -> dict[str, Floats]:
        """In the same batches however the table came: a risk's last digit can depend on who is scored with it."""
        found, step = [], part_rows(len(table.headers))
        for start in range(0, max(patients.size, 1), step):
            try:
                found.append(risks(self._network, patients.take(slice(start, start + step))))
            except ImpossibleEvidence as error:
                self._impossible += table.rows[start + error.rows[:20]].tolist()
        if self._impossible:
            return {}
        columns = {
            "risk": [it.risk for it in found],
            "risk_lower": [it.lower for it in found if it.lower is not None],
            "risk_upper": [it.upper for it in found if it.upper is not None],
        }
        return {name: np.concatenate(pieces) for name, pieces in columns.items() if pieces}

    def frames(self) -> Iterator[pd.DataFrame]:
        for part, added in self:
            yield part.table.text().rename(columns=_new_names(part.table.headers, added)).assign(**added)

    def writer(self, path: Path) -> Writer:
        parts = self._parts
        if parts.is_parquet and path.suffix.lower() == ".parquet":
            tables = (extended(part.arrow, _new_names(part.table.headers, added), added) for part, added in self)
            return partial(write_parquet, tables)
        return parts_writer(
            self.frames(), parts.size, path, like=parts.like, preview=lambda: map(Table.text, parts.tables())
        )


def _new_names(columns: Iterable[str], added: Iterable[str]) -> dict[str, str]:
    """For the cohort's own columns that are called as the added ones are."""
    renamed, taken = {}, set(columns)
    for column in added:
        kept = column
        while kept in taken:
            renamed[column] = kept = f"{kept}_input"
    return renamed
