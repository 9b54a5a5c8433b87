"""What a table of patients holds for each variable of a sheet, for a draft of the model file."""

from collections.abc import Iterable

import numpy as np

from synthbn.evidence.drafting.from_patients import PatientColumn
from synthbn.files.cells import as_number
from synthbn.files.cohort.codes import missing_codes
from synthbn.files.cohort.column import Column
from synthbn.files.cohort.column_states import LONGEST_LABEL, MOST_STATES, distinct_labels, is_measured, ordered_states
from synthbn.files.cohort.header import find_column, short_forms, unit_in_header
from synthbn.files.cohort.time_columns import is_follow_up
from synthbn.files.table.reader import Table
from synthbn.model.variable import Variable

_ANY_BANDS = ("<0", ">=0")
"""A header is searched for a unit only if its variable has bands."""


def describe_columns(table: Table, names: Iterable[str]) -> dict[str, PatientColumn]:
    """By variable. A header that abbreviates a name counts only if it is the one such, and fits no other name."""
    variables = [Variable(name, _ANY_BANDS) for name in names]
    alike = {variable.name: column for variable in variables if (column := find_column(table, variable))}
    spare = [column for column in table.headers if column not in alike.values() and not is_follow_up(column)]
    likely = {v.name: short_forms(v.name, spare) for v in variables if v.name not in alike}
    claimed = [column for columns in likely.values() for column in columns]
    sole = {name: columns[0] for name, columns in likely.items() if sum(map(claimed.count, columns)) == 1}
    return {name: describe_column(table, column, name in alike) for name, column in (alike | sole).items()}


def describe_column(table: Table, header: str, is_named_alike: bool) -> PatientColumn:
    column = Column(table, header)
    typed = column.parse(lambda text, decimal: np.nan if (number := as_number(text, decimal)) is None else number)
    if is_measured(typed):
        typed[missing_codes(typed, Variable(header, ()), 1.0)] = np.nan
        numbers = typed[column.index]
        return PatientColumn(header, is_named_alike, unit_in_header(header), numbers[~np.isnan(numbers)])
    labels = distinct_labels(column, typed)
    are_states = len(labels) <= MOST_STATES and all(len(label) <= LONGEST_LABEL for label in labels)
    return PatientColumn(header, is_named_alike, labels=ordered_states(labels) if are_states else ())
