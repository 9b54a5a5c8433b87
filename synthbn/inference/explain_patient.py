"""One patient's risk, shared out among their known factors."""

from dataclasses import dataclass
from math import comb

import numpy as np

from synthbn.inference.explain import NOBODY, known_states, without_intervals
from synthbn.inference.risk import risks
from synthbn.model.arrays import Flags, Floats
from synthbn.model.network import Network
from synthbn.model.patients import Patients
from synthbn.model.variable import UNKNOWN

MOST_EXACT = 12
"""Up to this many known factors, every subset of them is scored."""
ORDERS = 200
SEED = 1


@dataclass(frozen=True)
class Contribution:
    """`se` is the error from sampling orders, and None where the value is exact."""

    factor: str
    value: str
    contribution: float
    se: float | None


@dataclass(frozen=True)
class Breakdown:
    """`overall_risk` plus the contributions, which come largest first, is `risk`."""

    overall_risk: float
    risk: float
    contributions: tuple[Contribution, ...]


def break_down(network: Network, patient: Patients) -> Breakdown:
    """Shapley values: the change in risk on learning a factor, averaged over the orders in which all could be learnt.

    Štrumbelj and Kononenko, Knowl Inf Syst 2014;41:647. What is not yet learnt is averaged over, given what is.
    """
    network, states = without_intervals(network), known_states(network, patient)
    names = sorted(states)  # so that sampled orders do not depend on the model file's
    exact = len(names) <= MOST_EXACT
    values, errors = (_exact if exact else _sampled)(network, patient, names)
    shares = []
    for name, value, se in zip(names, values.tolist(), errors.tolist(), strict=True):
        number = patient.numbers[name][0] if name in patient.numbers else np.nan
        shown = states[name] if np.isnan(number) or f"{number:g}" == states[name] else f"{number:g} ({states[name]})"
        shares.append(Contribution(name, shown, value if abs(value) > 1e-13 else 0.0, None if exact else se))
    overall, own = (float(risks(network, who).risk[0]) for who in (NOBODY, patient))
    return Breakdown(overall, own, tuple(sorted(shares, key=lambda share: -round(abs(share.contribution), 12))))


def _knowing(network: Network, patient: Patients, names: list[str], subsets: Flags) -> Floats:
    """The risk for each row of `subsets`, which flags the factors that are known."""
    flags = dict(zip(names, subsets.T, strict=True))
    codes = {name: np.where(flags[name], patient.codes[name], UNKNOWN).astype(np.int16) for name in names}
    numbers = {name: np.where(flags[name], patient.numbers[name], np.nan) for name in names if name in patient.numbers}
    return risks(network, Patients(len(subsets), codes, numbers)).risk


def _exact(network: Network, patient: Patients, names: list[str]) -> tuple[Floats, Floats]:
    count = len(names)
    subsets = (np.arange(1 << count)[:, None] >> np.arange(count) & 1).astype(np.bool_)
    risk, sizes = _knowing(network, patient, names, subsets), subsets.sum(axis=1)
    weights = np.array([1 / (count * comb(count - 1, size)) for size in range(count)])
    values = np.empty(count)
    for place in range(count):
        without = np.flatnonzero(~subsets[:, place])
        values[place] = weights[sizes[without]] @ (risk[without + (1 << place)] - risk[without])
    return values, np.zeros(count)


def _sampled(network: Network, patient: Patients, names: list[str]) -> tuple[Floats, Floats]:
    """Each order is paired with its reverse, which cancels most of the error. Every order's changes add up exactly."""
    count, pairs = len(names), ORDERS // 2
    turns = np.random.default_rng(SEED).permuted(np.tile(np.arange(count), (pairs, 1)), axis=1)
    turns = np.concatenate([turns, count - 1 - turns])
    subsets = turns[:, None, :] < np.arange(count + 1)[:, None]
    risk = _knowing(network, patient, names, subsets.reshape(-1, count)).reshape(ORDERS, count + 1)
    changes = np.take_along_axis(np.diff(risk), turns, axis=1).reshape(2, pairs, count).mean(axis=0)
    return changes.mean(axis=0), changes.std(axis=0, ddof=1) / np.sqrt(pairs)
