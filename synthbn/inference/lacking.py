"""A published equation says nothing of how common its factors are. With no prevalence, one cannot be averaged over."""

from collections.abc import Sequence
from math import nextafter, prod

import numpy as np

from synthbn.inference.equation import MAX_COMPLETIONS
from synthbn.inference.terms import capped_risk, design, every_profile, modifiers, variables_of
from synthbn.model.answers import FILL_IN, Edit
from synthbn.model.arrays import Flags, Floats
from synthbn.model.network import Network
from synthbn.model.patients import Patients
from synthbn.model.problems import NOWHERE, InputError, Place, quoted, refusal
from synthbn.model.variable import UNKNOWN

NO_PREVALENCE = "needs-prevalence"
REFERENCE = Edit((), {"reference": FILL_IN}, "a table of patients like yours; only its factors are read")


def lacking(network: Network, patients: Patients) -> dict[str, Flags]:
    """For each factor that must be entered, who lacks it. `network` is at one time.

    A factor is not missed where the known ones switch off all its terms, as being a woman does `sex[Male] * age`.
    """
    flags = {name: np.zeros(patients.size, dtype=np.bool_) for name in network.must_be_entered}
    for term in network.equation.terms if network.equation else ():
        if names := flags.keys() & variables_of(term):
            counts = np.ones(patients.size, dtype=np.bool_)
            for part in (part for part in term if part.state is not None):
                codes = patients.codes_of(part.variable)
                counts &= (codes == part.state) | (codes == UNKNOWN)
            for name in names:
                flags[name] |= counts & (patients.codes_of(name) == UNKNOWN)
    return {name: who for name, who in flags.items() if who.any()}


def risk_range(network: Network, patient: Patients) -> tuple[float, float]:
    """One patient's least and greatest risk, over every state of all their unknown factors.

    Once the modifiers are filled in, the other factors' effects add up, so each can go to its own extreme.
    """
    equation, variables = network.equation, {factor.name: factor for factor in network.factors}
    assert equation
    unknown = [name for name in variables if patient.codes_of(name)[0] == UNKNOWN]
    listed = [variables[name] for name in modifiers(equation.terms) if name in unknown]
    if prod(len(factor.states) for factor in listed) > MAX_COMPLETIONS:
        message = "The factors interact in too many ways for a range to be computed with so many values unknown."
        raise refusal("past-limit", message, fix="give more of the patient's values.")
    fills = every_profile(listed)
    copies = patient.take(np.zeros(fills.size, dtype=np.intp))
    free = {name: np.zeros(fills.size, dtype=np.int16) for name in unknown if name not in fills.codes}

    def predictor(changed: dict[str, int]) -> Floats:
        codes = copies.codes | fills.codes | free | {name: free[name] + code for name, code in changed.items()}
        filled = Patients(fills.size, codes, copies.numbers)
        return np.asarray(design(equation.terms, variables, filled) @ equation.coefficients)

    least = greatest = first = predictor({})
    for name in free:
        changes = np.array([predictor({name: code}) - first for code in range(len(variables[name].states))])
        least, greatest = least + changes.min(axis=0), greatest + changes.max(axis=0)
    low, high = capped_risk(equation.link, np.array([least.min(), greatest.max()]))[0].tolist()
    return low, min(high, nextafter(1, 0))  # 1 is only rounding, and would be shown as a certainty


def needs_prevalence(names: Sequence[str], consequence: str, place: Place = NOWHERE, otherwise: str = "") -> InputError:
    """`consequence` is a sentence. `otherwise` is a fix that leaves the model as it is."""
    message = f"The model does not say how common the states of {quoted(names)} are. {consequence}"
    fix = f"{otherwise}name reference patients in the model file, or type each prevalence there."
    return refusal(NO_PREVALENCE, message, place, fix, REFERENCE)
