"""What the user typed of a hypothetical patient."""

from collections.abc import Mapping

import numpy as np

from synthbn.files.cells import CellError, as_number, is_missing
from synthbn.files.cohort.states import say_merged
from synthbn.model.network import Network
from synthbn.model.patients import Patients
from synthbn.model.problems import Log, Place, suggest
from synthbn.model.text import fold
from synthbn.model.variable import UNKNOWN

GIVEN = Place(option="given")


def with_given(patients: Patients, given: Mapping[str, object], network: Network, log: Log) -> Patients:
    """The patients, each with these values in place of their own."""
    log = log.private
    known = {fold(name): v for v in network.factors for name in (v.column, *v.aliases, v.name) if name}
    codes, numbers = {}, {}
    for name, value in given.items():
        text = "" if value is None else str(value).strip()
        if (variable := known.get(fold(name))) is None:
            fix = suggest(name, (factor.name for factor in network.factors))
            log.error("not-a-factor", f'"{name}" is not a factor of this model.', GIVEN, fix)
            continue
        try:
            as_number(text, "." if "," not in text else "")
        except CellError as error:
            log.error("bad-cell", f'For "{variable.name}", {error.message}', GIVEN, error.fix)
        code = variable.match(text)
        if code is None and not is_missing(text) and (code := variable.merged_into(text)) is not None:
            say_merged(variable, [text], variable.states[code], log)
        if code is None and not is_missing(text):
            message = f'"{text}" is in no state of "{variable.name}".'
            log.error("not-a-state", message, GIVEN, suggest(text, variable.states))
        if variable.name in codes:
            log.error("given-twice", f'"{variable.name}" is set twice.', GIVEN, "give it one value.")
        codes[variable.name] = np.full(patients.size, UNKNOWN if code is None else code, dtype=np.int16)
        numbers[variable.name] = np.full(patients.size, variable.measurement(text))
    return Patients(patients.size, {**patients.codes, **codes}, {**patients.numbers, **numbers})
