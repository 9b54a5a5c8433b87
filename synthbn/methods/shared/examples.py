"""Whether a network reproduces the worked examples in its model file."""

from collections.abc import Mapping

import numpy as np

from synthbn.inference.horizon import at_horizon
from synthbn.inference.risk import risks
from synthbn.inference.terms import design, term_name
from synthbn.model.network import Network
from synthbn.model.patients import Patients
from synthbn.model.problems import InputError, Log, Place, quoted, suggest
from synthbn.model.rounding import last_digit
from synthbn.model.spec import Example, Model
from synthbn.model.text import plural
from synthbn.model.timeline import Duration
from synthbn.model.variable import Variable


def check_examples(model: Model, network: Network, log: Log) -> None:
    variables = {variable.name: variable for variable in network.factors}
    patients = []
    for number, example in enumerate(model.spec.examples, 1):
        place = Place(model.at().file, key=f"example {number}" + (f" ({example.name})" if example.name else ""))
        if patient := _patient(example, variables, place, log):
            _check_example(example, patient, network, place, log)
            patients.append(patient)
    log.stop_on_errors()
    if patients:
        log.note("examples", f"The model reproduces its {plural(len(patients), 'worked example')}.")
    if patients and network.equation:
        terms = network.equation.terms
        complete = [patient for patient in patients if len(patient.codes) == len(variables)]
        tested = {terms[k] for patient in complete for k in np.flatnonzero(design(terms, variables, patient))}
        if untested := [term_name(term, variables) for term in terms if term and term not in tested]:
            message = f"No worked example tests {quoted(untested)}."
            log.note("untested-terms", message, fix="check those against the paper by eye.")


def _patient(example: Example, variables: Mapping[str, Variable], place: Place, log: Log) -> Patients | None:
    codes, numbers = {}, {}
    for name, text in example.given.items():
        if name not in variables:
            log.error("not-a-factor", f'"{name}" is not a factor of this model.', place, suggest(name, variables))
        elif (code := variables[name].match(text)) is None:
            message = f'"{text}" is in no state of "{name}".'
            log.error("not-a-state", message, place, suggest(text, variables[name].states))
        else:
            codes[name], numbers[name] = np.array([code], dtype=np.int16), np.array([variables[name].measurement(text)])
    return Patients(1, codes, numbers) if len(codes) == len(example.given) else None


def _check_example(example: Example, patient: Patients, network: Network, place: Place, log: Log) -> None:
    try:
        risk = risks(at_horizon(network, Duration(example.time) if example.time else None, Log()), patient).risk[0]
    except InputError as error:
        fix = "give the example a time that the baseline covers."
        log.error("unlisted-time", error.problems[0].message, place, fix)
        return
    printed, unit = example.risk.rstrip("% "), 0.01 if example.risk.endswith("%") else 1.0
    if abs(risk - float(printed) * unit) > (example.tolerance or last_digit(printed) * unit) + 1e-12:
        fix = "check the coefficients, units, centre and baseline against the paper."
        message = f"The model gives a risk of {risk:.2%}, and the example {float(printed) * unit:.2%}."
        log.error("example-differs", message, place, fix)
