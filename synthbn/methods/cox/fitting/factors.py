"""The factors of a Cox fit that come from a cohort's own columns."""

import numpy as np

from synthbn.files.cells import as_number
from synthbn.files.cohort.column import Column
from synthbn.files.cohort.reader import read_numbers
from synthbn.methods.cox.fitting.bands import closed_bands
from synthbn.methods.cox.options import OWN_STATES
from synthbn.methods.shared.column_states import (
    LONGEST_LABEL,
    MOST_STATES,
    distinct_labels,
    is_measured,
    ordered_states,
    refuse_codes,
)
from synthbn.model.answers import Option
from synthbn.model.problems import Log
from synthbn.model.spec import VariableSpec
from synthbn.model.text import plural
from synthbn.model.variable import Variable


def factor_of(column: Column, log: Log, *, per_unit: bool) -> tuple[VariableSpec, bool] | None:
    """A column's states, and whether they are only the bands of a per-unit term. None follows an error."""
    name, place = column.name, column.table.place(column=column.name)
    typed = column.parse(as_number)
    if per_unit or is_measured(typed):
        numbers = read_numbers(column.table, name, log)
        numbers = numbers[~np.isnan(numbers)]
        if_true = "give this factor's bands, with both of these."
        refuse_codes(column, typed, log, if_true, OWN_STATES, Option("per_unit", name), measured=True)
        if len(np.unique(numbers.round(6))) > 1:
            bands, typical = closed_bands(numbers)
            return VariableSpec(states=bands, typical=typical), True
    else:
        labels = distinct_labels(column, typed)
        if len(labels) > MOST_STATES or any(len(label) > LONGEST_LABEL for label in labels):
            message = f'"{name}" is free text or has too many values to be states: {plural(len(labels), "value")}.'
            log.error("too-many-states", message, place, "group them into states, or leave it out.", OWN_STATES)
            return None
        if len(states := ordered_states(labels)) > 1:
            if fault := next(Variable(name, states).faults(), None):
                log.private.error("bad-states", f'In "{name}", {fault}', place, "give its states.", OWN_STATES)
                return None
            return VariableSpec(states=states), False
    message = f'"{name}" does not vary between patients, so its effect cannot be estimated.'
    log.error("constant", message, place, "leave it out.")
    return None
