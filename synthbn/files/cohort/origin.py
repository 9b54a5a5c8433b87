"""Where a cohort's rows come from, which cohort they are, and whether its patients are made up."""

import hashlib
import json
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from synthbn.files.source import Dropped, fingerprint
from synthbn.files.table.parts import Parts, one_part, read_parts
from synthbn.files.table.reader import Table, read_table, table_from_frame
from synthbn.inference.lacking import lacking, needs_prevalence
from synthbn.model.network import Network
from synthbn.model.patients import Patients
from synthbn.model.problems import InputError, Log, Place, refusal, suggest
from synthbn.model.provenance import Input, InputRole, named_simulated
from synthbn.model.text import fold, plural

_MOST_ROWS = 20

CohortSource = str | PathLike[str] | pd.DataFrame | Dropped
SIMULATED_COLUMN = "simulated"


def paths_of(cohort: CohortSource) -> tuple[Path, ...]:
    """Its file, unless it is in memory."""
    return () if isinstance(cohort, pd.DataFrame | Dropped) else (Path(cohort),)


def open_cohort(
    cohort: CohortSource,
    networks: Sequence[Network],
    log: Log,
    sheet: str | None,
    also: Iterable[str] = (),
    *,
    is_ragged: bool = False,
) -> tuple[Table, tuple[Path, ...]]:
    """`is_ragged` is for a paper's table, whose headings and reference rows are short by nature."""
    if isinstance(cohort, pd.DataFrame):
        return table_from_frame(cohort, "the data frame"), ()
    source, remarks = cohort if isinstance(cohort, Dropped) else Path(cohort), Log().private
    table = read_table(source, remarks, sheet=sheet, expect=[*also, *_factor_columns(networks)])
    _pass_on(remarks, log, is_ragged=is_ragged)
    if isinstance(cohort, Dropped):
        table = replace(table, dropped_sha256=cohort.sha256)
    return table, paths_of(cohort)


def open_parts(
    cohort: CohortSource,
    network: Network,
    log: Log,
    sheet: str | None,
    progress: Callable[[int, int], None],
    also: Iterable[str] = (),
) -> tuple[Parts, tuple[Path, ...]]:
    """`open_cohort` for one that may not fit in memory."""
    if isinstance(cohort, pd.DataFrame):
        return one_part(table_from_frame(cohort, "the data frame", keep_numbers=True)), ()
    if isinstance(cohort, Dropped):
        return one_part(open_cohort(cohort, [network], log, sheet, also)[0]), ()
    path, remarks = Path(cohort), Log().private
    parts = read_parts(path, remarks, sheet=sheet, expect=[*also, *_factor_columns([network])], progress=progress)
    _pass_on(remarks, log)
    return parts, (path,)


def _pass_on(remarks: Log, log: Log, *, is_ragged: bool = False) -> None:
    """A patient's row that lost a cell may have valid values under the wrong names, so it is an error."""
    fix = (
        "put back the cell that is missing. If the last cells are truly blank, end the row with a separator for each, "
        "or open the file in Excel, check that each value is in its column, and save it as a workbook."
    )
    refused = ("odd-row",) if is_ragged else ("odd-row", "shifted-row")
    log.extend(replace(each, level="error", fix=fix) if each.code in refused else each for each in remarks.problems)


def _factor_columns(networks: Sequence[Network]) -> list[str]:
    return [v.column or v.name for network in networks for v in network.factors]


def rows_hash(table: Table) -> str:
    """A SHA-256 that survives sorting the rows or saving them in another format, and tells worksheets apart."""
    return hashlib.sha256(json.dumps(sorted(table.frame.to_numpy().tolist())).encode()).hexdigest()


def named_factors(names: Collection[str], networks: Sequence[Network], option: str, log: Log) -> set[str]:
    """The factors that an option names, as the models spell them."""
    factors = {fold(v.name): v.name for network in networks for v in network.factors}
    for name in names:
        if fold(name) not in factors:
            message = f'"{name}" is not a factor of the model.'
            log.error("not-a-factor", message, Place(option=option), suggest(name, factors.values()))
    return {factors[fold(name)] for name in names if fold(name) in factors}


def impossible(rows: Sequence[int], table: Table) -> InputError:
    message = f"The network gives no chance to the combination of states in rows {', '.join(map(str, rows[:20]))}."
    fix = "check those rows, or leave one of their factors blank."
    return refusal("impossible-patient", message, Place(table.name), fix)


class Lacking:
    """Gathers, part by part, the patients who lack a factor that cannot be averaged over."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._names: dict[str, None] = {}
        self._first_rows: list[int] = []
        self.count = 0

    def add(self, patients: Patients, table: Table) -> None:
        if lacked := lacking(self._network, patients):
            rows = table.rows[np.any(list(lacked.values()), axis=0)]
            self._names |= dict.fromkeys(lacked)
            self._first_rows = [*self._first_rows, *rows[:_MOST_ROWS].tolist()][:_MOST_ROWS]
            self.count += len(rows)

    def refuse(self, table: Table) -> None:
        if self.count:
            rows = ", ".join(map(str, self._first_rows)) + " and more" * (self.count > _MOST_ROWS)
            consequence = (
                f'So "{self._network.title}" gives no risk for {plural(self.count, "patient")} with such a value '
                f"unknown: {'rows' if self.count > 1 else 'row'} {rows}."
            )
            raise needs_prevalence(list(self._names), consequence, Place(table.name), "fill in those values, or ")


def is_simulated(table: Table) -> bool:
    return table.find(SIMULATED_COLUMN) is not None or named_simulated(Path(table.name).name)


def warn_if_simulated(table: Table, consequence: str, log: Log) -> None:
    """`consequence` is the subject and verb of "... nothing about real patients"."""
    if is_simulated(table):
        log.warn("simulated", f"{Path(table.name).name} is simulated: {consequence} nothing about real patients.")


def cohort_input(role: InputRole, table: Table, paths: Sequence[Path], rows_sha256: str = "") -> Input:
    """`paths` holds the table's file, and is empty for what is in memory."""
    sha256 = fingerprint(paths[0]) if paths else table.dropped_sha256
    return Input(role, Path(table.name).name, sha256, rows_sha256, is_simulated(table))
