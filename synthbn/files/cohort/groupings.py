"""The ways in which a validation divides its patients."""

from collections.abc import Sequence

import numpy as np

from synthbn.files.cells import is_missing
from synthbn.files.cohort.column import Column
from synthbn.files.cohort.header import find_column
from synthbn.files.cohort.matching import Matching
from synthbn.files.table.reader import Table
from synthbn.model.disclosure import FEWEST_PATIENTS
from synthbn.model.network import Network
from synthbn.model.patients import Patients
from synthbn.model.problems import Log, Place, suggest
from synthbn.model.text import fold
from synthbn.model.variable import UNKNOWN
from synthbn.validation.characteristics import Grouping

_MOST_GROUPS = 100


def factor_groupings(network: Network, patients: Patients) -> list[Grouping]:
    return [Grouping(v.name, v.states, patients.codes_of(v.name)) for v in network.factors]


def named_groupings(
    names: Sequence[str], table: Table, network: Network, patients: Patients, matching: Matching, log: Log
) -> list[Grouping]:
    """A factor goes by its states, so that its groups are those of the table of characteristics."""
    groupings, log = {}, log.private
    factors = list(zip(matching.placed(network.factors), factor_groupings(network, patients), strict=True))
    for name in names:
        column = table.claim(name, log)
        same = (
            grouping
            for v, grouping in factors
            if v.name in patients.codes and (fold(v.name) == fold(name) or (column and column == find_column(table, v)))
        )
        if grouping := next(same, None) or (_by_value(Column(table, column), log) if column else None):
            groupings[grouping.name] = grouping
        elif not column:
            message = f'There is no column "{name}".'
            log.error("no-column", message, Place(option="subgroup"), suggest(name, table.headers))
    return list(groupings.values())


def _by_value(column: Column, log: Log) -> Grouping | None:
    """Rare values are pooled, since a value that few patients have could point to them."""
    keys = [None if is_missing(text) else fold(text) for text in column.texts]
    if (count := len(set(keys) - {None})) > _MOST_GROUPS:
        message = f'"{column.name}" has {count:,} different values, and subgroups can have at most {_MOST_GROUPS}.'
        fix = "add a column that puts its values in a few bands, and make that the subgroup."
        log.error("past-limit", message, column.table.place(column=column.name), fix)
        return None
    sizes: dict[str, int] = {}
    labels: dict[str, str] = {}
    for text, key, size in sorted(zip(column.texts, keys, np.bincount(column.index).tolist(), strict=True)):
        if key is not None:
            sizes[key] = sizes.get(key, 0) + size
            labels.setdefault(key, text.strip())
    common = sorted(key for key, size in sizes.items() if size >= FEWEST_PATIENTS)
    codes = [UNKNOWN if key is None else common.index(key) if key in common else len(common) for key in keys]
    names = (*(labels[key] for key in common), "(rarer values)")
    return Grouping(column.name, names, np.array(codes, dtype=np.int16)[column.index])
