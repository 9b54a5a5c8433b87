"""Reads a table of named hypothetical patients."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from synthbn.files.cells import is_missing
from synthbn.files.cohort.header import find_column
from synthbn.files.cohort.origin import open_cohort, warn_if_simulated
from synthbn.files.cohort.reader import read_patients
from synthbn.files.table.reader import Table
from synthbn.model.patients import Patients
from synthbn.model.problems import Log, Place, nearest, quoted
from synthbn.model.text import plural
from synthbn.model.variable import Variable

_NAME_COLUMNS = ("name", "scenario", "patient", "case", "id")


@dataclass(frozen=True)
class ScenarioTable:
    table: Table
    name_column: str | None
    columns: dict[str, Variable]
    """The factor that each column holds."""

    @property
    def names(self) -> list[str]:
        typed = self.table.frame[self.name_column].tolist() if self.name_column else [""] * len(self.table)
        return [name.strip() or f"row {row}" for name, row in zip(typed, self.table.rows, strict=True)]


def read_scenarios(path: Path, factors: Sequence[Variable], log: Log) -> tuple[list[str], Patients]:
    scenarios = open_scenarios(path, factors, log)
    return scenarios.names, read_patients(scenarios.table, list(scenarios.columns.values()), log.private)


def open_scenarios(path: Path, factors: Sequence[Variable], log: Log) -> ScenarioTable:
    """A factor with no column is unknown, unless another column looks like a misspelling of it."""
    log = log.private
    table, _ = open_cohort(path, [], log, None, also=[*_NAME_COLUMNS, *(v.name for v in factors)])
    # A scenario may use the factor's own name, whatever the cohort's column is called.
    factors = [replace(v, column="", aliases=(v.column, *v.aliases)) if v.column else v for v in factors]
    columns = {v.name: find_column(table, v) for v in factors}
    named = next(
        (column for column in map(table.find, _NAME_COLUMNS) if column and column not in columns.values()), None
    )
    absent = [name for name, column in columns.items() if not column]
    spare = [header for header in table.headers if header != named and header not in columns.values()]
    for header in spare:
        if guess := nearest(header, absent, cutoff=0.75):
            message = f'The column "{header}" is not a factor of this model.'
            log.error("not-a-factor", message, Place(table.name), f'did you mean "{guess}"?')
    if len(absent) == len(factors):
        message = "No column is a factor of this model."
        log.error("no-column", message, Place(table.name), f"head the columns {quoted(absent)}.")
    if spare:
        log.note("unused-columns", f"Not factors of this model, so not used: {quoted(spare)}.", Place(table.name))
    if absent:
        message = f"Unknown for every patient, having no column: {quoted(absent)}."
        log.note("unknown-factors", message, Place(table.name))
    warn_if_simulated(table, "its risks say", log)
    present = {column: v for v in factors if (column := columns[v.name])}
    return ScenarioTable(_without_empty(table, named, present, log), named, present)


def _without_empty(table: Table, named: str | None, factors: dict[str, Variable], log: Log) -> Table:
    """A row with no name and nothing known is nobody."""
    empty = np.ones(len(table), dtype=np.bool_)
    if named:
        empty &= np.array([not any(map(str.isalnum, name)) for name in table.cells(named)], dtype=np.bool_)
    for column, variable in factors.items():
        cells = table.cells(column)[empty]
        empty[empty] = [is_missing(cell.strip("=_*")) and variable.named(cell) is None for cell in cells]
    if len(rows := np.flatnonzero(empty)):
        message = f"Skipped {plural(len(rows), 'row')} with no name and nothing known."
        log.note(
            "blank-scenario", f"{message} To score such a patient, give the row a name.", table.place(int(rows[0]))
        )
    return table.without(rows)
