"""scenario: hypothetical patients."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from synthbn.api.loading import ModelSource, open_model
from synthbn.api.result import File, Result
from synthbn.files.cells import CellError, as_number, is_missing
from synthbn.inference.cases import scored, standard_cases
from synthbn.inference.horizon import for_scoring
from synthbn.model.network import Network
from synthbn.model.patients import Patients
from synthbn.model.problems import Log, Place, suggest
from synthbn.model.scenario import Scenario
from synthbn.model.text import fold
from synthbn.model.timeline import Horizon
from synthbn.model.variable import UNKNOWN
from synthbn.report.tables import scenario_rows


def scenario(
    model: ModelSource,
    file: File | None = None,
    *,
    given: Mapping[str, object] | None = None,
    horizon: Horizon = None,
    target: str | None = None,
) -> Result[list[Scenario]]:
    """Score the patients of `file`, or one with the factors in `given`; with neither, the best, middle and worst case.

    With both, `given` changes each patient of the file. A factor with no value is unknown, and is averaged over.
    """
    log = Log()
    network = for_scoring(open_model(model, log, target).network, horizon, log)
    if file is not None:
        from synthbn.files.cohort.scenarios import read_scenarios

        names, patients = read_scenarios(Path(file), network.factors, log)
    elif given is not None:
        names, patients = ["patient"], Patients(1, {})
    else:
        names, patients = standard_cases(network)
    patients = with_given(patients, given or {}, network, log)
    log.stop_on_errors()
    scenarios = scored(network, names, patients)
    log.note("risk-meaning", network.risk_meaning)
    return Result(scenarios, scenario_rows(scenarios), log.problems)


def with_given(patients: Patients, given: Mapping[str, object], network: Network, log: Log) -> Patients:
    known = {fold(name): v for v in network.factors for name in (v.column, *v.aliases, v.name) if name}
    codes, numbers, seen = dict(patients.codes), dict(patients.numbers), set()
    for name, value in given.items():
        text = "" if value is None else str(value).strip()
        place = Place(key=f"--set {name}={text}")
        if (variable := known.get(fold(name))) is None:
            fix = suggest(name, (v.name for v in network.factors))
            log.error("not-a-factor", f'"{name}" is not a factor of this model.', place, fix)
            continue
        try:
            as_number(text, "." if "," not in text else "")
        except CellError as error:
            log.error("bad-cell", error.message, place, error.fix)
        code = variable.match(text)
        if code is None and not is_missing(text):
            message = f'"{text}" is in no state of "{variable.name}".'
            log.error("not-a-state", message, place, suggest(text, variable.states))
        if variable.name in seen:
            log.error("given-twice", f'"{variable.name}" is set twice.', place, "give it one value.")
        seen.add(variable.name)
        codes[variable.name] = np.full(patients.size, UNKNOWN if code is None else code, dtype=np.int16)
        numbers[variable.name] = np.full(patients.size, variable.measurement(text))
    return Patients(patients.size, codes, numbers)
