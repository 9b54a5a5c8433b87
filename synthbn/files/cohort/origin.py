"""Which cohort this is, and whether its patients are made up."""

from collections.abc import Sequence
from pathlib import Path

from synthbn.files.source import fingerprint
from synthbn.files.table.reader import Table
from synthbn.model.problems import Log
from synthbn.model.provenance import Input, InputRole, named_simulated

SIMULATED_COLUMN = "simulated"


def is_simulated(table: Table) -> bool:
    return table.find(SIMULATED_COLUMN) is not None or named_simulated(Path(table.name).name)


def warn_if_simulated(table: Table, consequence: str, log: Log) -> None:
    """`consequence` is the subject and verb of "... nothing about real patients"."""
    if is_simulated(table):
        log.warn("simulated", f"{Path(table.name).name} is simulated: {consequence} nothing about real patients.")


def cohort_input(role: InputRole, table: Table, paths: Sequence[Path], rows_sha256: str = "") -> Input:
    """`paths` holds the table's file, and is empty for a data frame."""
    sha256 = fingerprint(paths[0]) if paths else ""
    return Input(role, Path(table.name).name, sha256, rows_sha256, is_simulated(table))
