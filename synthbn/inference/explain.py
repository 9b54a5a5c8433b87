"""What each unknown factor could tell of the outcome: how far it can move the risk, and its information."""

from dataclasses import dataclass, replace

import numpy as np

from synthbn.inference.cases import from_profiles
from synthbn.inference.risk import risks
from synthbn.inference.score import posterior
from synthbn.model.arrays import Floats
from synthbn.model.network import Network
from synthbn.model.patients import Patients
from synthbn.model.text import fold
from synthbn.model.variable import UNKNOWN

NOBODY = Patients(1, {})
"""A patient of whom nothing is known."""

_MOST_KNOWN_IN_AN_EXAMPLE = 6
_DECIMALS = 12  # beyond these is rounding error, which must not order the factors


@dataclass(frozen=True)
class Driver:
    """What learning one factor could do. `information` is in bits, and its share is of the outcome's entropy."""

    factor: str
    information: float
    information_share: float
    lowest_state: str
    lowest_risk: float
    highest_state: str
    highest_risk: float

    @property
    def swing(self) -> float:
        return round(self.highest_risk - self.lowest_risk, _DECIMALS)


def without_intervals(network: Network) -> Network:
    """The same risks, sooner."""
    return replace(network, equation=replace(network.equation, covariance=None)) if network.equation else network


def known_states(network: Network, patient: Patients) -> dict[str, str]:
    codes = ((factor, patient.codes_of(factor.name)[0]) for factor in network.factors)
    return {factor.name: factor.states[code] for factor, code in codes if code != UNKNOWN}


def drivers(network: Network, patient: Patients = NOBODY) -> list[Driver]:
    """Each factor that is unknown in this one patient, most informative first.

    I(Y; X | e) = H(Y | e) − Σ P(x | e) H(Y | x, e) (Shannon, Bell Syst Tech J 1948;27:379).
    """
    network, known = without_intervals(network), known_states(network, patient)
    # A root's state of prevalence 0 still has a risk, unless a known factor further down could rule it out.
    roots_are_free = not any(network[name].parents for name in known)
    unknown = []
    for factor in network.factors:
        if factor.name in known:
            continue
        chances = posterior(network, patient, factor.name)[0]
        codes = np.flatnonzero((chances > 0) | (roots_are_free and not network[factor.name].parents))
        copies = patient.take(np.zeros(len(codes), dtype=np.intp))
        outcome = risks(network, replace(copies, codes=copies.codes | {factor.name: codes.astype(np.int16)}))
        before = float(entropy(chances[codes] @ outcome.probabilities))
        gain = before - float(chances[codes] @ entropy(outcome.probabilities))
        gain = gain if gain > 10.0**-_DECIMALS else 0.0
        order = np.argsort(outcome.risk.round(_DECIMALS), kind="stable")
        (low, lowest), (high, highest) = ((factor.states[codes[i]], float(outcome.risk[i])) for i in order[[0, -1]])
        unknown.append(Driver(factor.name, gain, gain / before if gain else 0.0, low, lowest, high, highest))
    return sorted(unknown, key=lambda driver: (-round(driver.information, _DECIMALS), fold(driver.factor)))


def example_patient(network: Network, overall: list[Driver]) -> Patients:
    """A hypothetical patient. The most informative factors are in turn at their worst and best; the rest unknown."""
    profile: dict[str, int] = {}
    for place, driver in enumerate(overall[: min(_MOST_KNOWN_IN_AN_EXAMPLE, max(1, 2 * len(overall) // 3))]):
        chances = posterior(network, from_profiles([profile]), driver.factor)[0]
        wanted = network[driver.factor].states.index(driver.lowest_state if place % 2 else driver.highest_state)
        profile[driver.factor] = wanted if chances[wanted] else int(chances.argmax())
    return from_profiles([profile])


def entropy(probabilities: Floats) -> Floats:
    return np.asarray(-(probabilities * np.log2(np.where(probabilities > 0, probabilities, 1))).sum(axis=-1))
