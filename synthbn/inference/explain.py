"""What factors tell of a patient's risk: what each unknown one could do to it, and each known one's share in it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from math import comb

import numpy as np
from numpy.typing import NDArray

from synthbn.inference.cases import extreme_cases, from_profiles
from synthbn.inference.risk import Risks, risks
from synthbn.inference.score import posterior
from synthbn.model.arrays import Flags, Floats
from synthbn.model.network import Network
from synthbn.model.patients import Patients
from synthbn.model.text import fold
from synthbn.model.variable import UNKNOWN

NOBODY = Patients(1, {})
"""A patient of whom nothing is known."""

_MOST_KNOWN_IN_AN_EXAMPLE = 6
_DECIMALS = 12  # beyond these is rounding error, which must not order the factors
MOST_EXACT = 12
"""Up to this many known factors, every subset of them is scored."""
ORDERS = 200
SEED = 1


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
    """Each factor that is unknown in this one patient and has a prevalence, most informative first.

    I(Y; X | e) = H(Y | e) − Σ P(x | e) H(Y | x, e) (Shannon, Bell Syst Tech J 1948;27:379).
    """
    network, known = without_intervals(network), known_states(network, patient)
    # A root's state of prevalence 0 still has a risk, unless a known factor further down could rule it out.
    roots_are_free = not any(network[name].parents for name in known)
    passed_over = {*known, *network.must_be_entered}
    chances_of, codes_of = {}, {}
    for name in (v.name for v in network.factors if v.name not in passed_over):
        chances_of[name] = posterior(network, patient, name)[0]
        codes_of[name] = np.flatnonzero((chances_of[name] > 0) | (roots_are_free and not network[name].parents))
    unknown = []
    for name, probabilities in _on_learning(network, patient, codes_of).items():
        factor, chances, codes, outcome = network[name], chances_of[name], codes_of[name], Risks(probabilities)
        before = float(entropy(chances[codes] @ outcome.probabilities))
        gain = before - float(chances[codes] @ entropy(outcome.probabilities))
        gain = gain if gain > 10.0**-_DECIMALS else 0.0
        order = np.argsort(outcome.risk.round(_DECIMALS), kind="stable")
        (low, lowest), (high, highest) = ((factor.states[codes[i]], float(outcome.risk[i])) for i in order[[0, -1]])
        unknown.append(Driver(factor.name, gain, gain / before if gain else 0.0, low, lowest, high, highest))
    return sorted(unknown, key=lambda driver: (-round(driver.information, _DECIMALS), fold(driver.factor)))


def _on_learning(network: Network, patient: Patients, codes_of: Mapping[str, NDArray[np.intp]]) -> dict[str, Floats]:
    """For each factor, the outcome's probabilities once it alone is learnt to be in each of these states."""
    if not codes_of:
        return {}
    ends = np.cumsum([len(codes) for codes in codes_of.values()])
    rows = dict(zip(codes_of, np.split(np.arange(ends[-1]), ends[:-1]), strict=True))
    copies = patient.take(np.zeros(ends[-1], dtype=np.intp))
    for name, codes in codes_of.items():
        copies.codes[name] = copies.codes_of(name)
        copies.codes[name][rows[name]] = codes
    if not network.equation:  # tables are quickest with the same factors known for everyone
        return {name: risks(network, copies.take(own)).probabilities for name, own in rows.items()}
    probabilities = risks(network, copies).probabilities
    return {name: probabilities[own] for name, own in rows.items()}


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


@dataclass(frozen=True)
class Contribution:
    """`se` is the error from sampling orders, and None where the value is exact."""

    factor: str
    value: str
    contribution: float
    se: float | None


@dataclass(frozen=True)
class Breakdown:
    """`start_risk` plus the contributions, which come largest first, is `risk`.

    The start is the overall risk. A Cox model with no prevalences has none, so it starts from the best case.
    """

    start_risk: float
    risk: float
    contributions: tuple[Contribution, ...]
    is_from_best_case: bool = False

    @property
    def overall_risk(self) -> float | None:
        return None if self.is_from_best_case else self.start_risk


def break_down(network: Network, patient: Patients) -> Breakdown:
    """Shapley values: the change in risk on learning a factor, averaged over the orders in which all could be learnt.

    Štrumbelj and Kononenko, Knowl Inf Syst 2014;41:647. What is not yet learnt is averaged over, given what is.
    With no prevalences it is at its best state instead, so the patient must lack nothing that has to be entered.
    """
    network, states = without_intervals(network), known_states(network, patient)
    names = sorted(states)  # so that sampled orders do not depend on the model file's
    exact = len(names) <= MOST_EXACT
    start = NOBODY
    if network.must_be_entered:
        best = extreme_cases(network)[0]
        start = from_profiles([{name: best[name] for name in (*names, *network.must_be_entered)}])
    values, errors = (_exact if exact else _sampled)(partial(_knowing, network, start, patient, names), len(names))
    shares = []
    for name, value, se in zip(names, values.tolist(), errors.tolist(), strict=True):
        number = patient.numbers[name][0] if name in patient.numbers else np.nan
        shown = states[name] if np.isnan(number) or f"{number:g}" == states[name] else f"{number:g} ({states[name]})"
        shares.append(Contribution(name, shown, value if abs(value) > 1e-13 else 0.0, None if exact else se))
    start_risk, own = (float(risks(network, who).risk[0]) for who in (start, patient))
    shares.sort(key=lambda share: -round(abs(share.contribution), 12))
    return Breakdown(start_risk, own, tuple(shares), is_from_best_case=start is not NOBODY)


def _knowing(network: Network, start: Patients, patient: Patients, names: list[str], subsets: Flags) -> Floats:
    """The risk for each row of `subsets`, which flags the factors that are known. The others are as at the `start`."""
    flags = dict(zip(names, subsets.T, strict=True))
    codes = {name: np.where(flags[name], patient.codes[name], start.codes_of(name)) for name in names}
    numbers = {name: np.where(flags[name], patient.numbers[name], np.nan) for name in names if name in patient.numbers}
    codes = start.take(np.zeros(len(subsets), dtype=np.intp)).codes | codes
    return risks(network, Patients(len(subsets), codes, numbers)).risk


def _exact(knowing: Callable[[Flags], Floats], count: int) -> tuple[Floats, Floats]:
    subsets = (np.arange(1 << count)[:, None] >> np.arange(count) & 1).astype(np.bool_)
    risk, sizes = knowing(subsets), subsets.sum(axis=1)
    weights = np.array([1 / (count * comb(count - 1, size)) for size in range(count)])
    values = np.empty(count)
    for place in range(count):
        without = np.flatnonzero(~subsets[:, place])
        values[place] = weights[sizes[without]] @ (risk[without + (1 << place)] - risk[without])
    return values, np.zeros(count)


def _sampled(knowing: Callable[[Flags], Floats], count: int) -> tuple[Floats, Floats]:
    """Each order is paired with its reverse, which cancels most of the error. Every order's changes add up exactly."""
    pairs = ORDERS // 2
    turns = np.random.default_rng(SEED).permuted(np.tile(np.arange(count), (pairs, 1)), axis=1)
    turns = np.concatenate([turns, count - 1 - turns])
    subsets = turns[:, None, :] < np.arange(count + 1)[:, None]
    risk = knowing(subsets.reshape(-1, count)).reshape(ORDERS, count + 1)
    changes = np.take_along_axis(np.diff(risk), turns, axis=1).reshape(2, pairs, count).mean(axis=0)
    return changes.mean(axis=0), changes.std(axis=0, ddof=1) / np.sqrt(pairs)
