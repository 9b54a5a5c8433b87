"""Hypothetical patients: the best, middle and worst case of a network, and the risk of any."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from synthbn.inference.horizon import at_last_time
from synthbn.inference.lacking import lacking, risk_range
from synthbn.inference.risk import risks
from synthbn.inference.score import ImpossibleEvidence
from synthbn.model.arrays import Codes, Floats
from synthbn.model.network import Network
from synthbn.model.patients import Patients
from synthbn.model.problems import quoted, refusal
from synthbn.model.scenario import Scenario
from synthbn.model.variable import UNKNOWN

MAX_PROFILES = 250_000
"""Up to this many profiles, all are tried. Past it the search is exact if the factors' effects add up on some scale."""

_TIE = 1e-12  # relative, since the best case may lie far out in a tail
_MAX_ROUNDS = 200


def from_profiles(profiles: Sequence[Mapping[str, int]]) -> Patients:
    names = dict.fromkeys(name for profile in profiles for name in profile)
    codes = {name: np.array([profile.get(name, UNKNOWN) for profile in profiles], dtype=np.int16) for name in names}
    return Patients(len(profiles), codes)


def _bearing_only(
    network: Network, best: dict[str, int], worst: dict[str, int]
) -> tuple[dict[str, int], dict[str, int]]:
    """Without the factors that the others screen off. Their states are arbitrary, and would read as good or bad."""
    both = (best, worst)
    lacking_one = [{name: code for name, code in case.items() if name != gone} for gone in best for case in both]
    try:
        risk = risks(network, from_profiles([*both, *lacking_one])).risk.reshape(-1, 2)
    except ImpossibleEvidence:  # a case rests on a state of prevalence 0, which counts only while it is given
        return both
    idle = np.isclose(risk[1:], risk[0], rtol=1e-9, atol=0).all(axis=1)
    kept = [name for name, is_idle in zip(best, idle, strict=True) if not is_idle]
    fewer = {name: best[name] for name in kept}, {name: worst[name] for name in kept}
    # Two factors that copy each other are each idle alone, but not together.
    return fewer if np.allclose(risks(network, from_profiles(fewer)).risk, risk[0], rtol=1e-9, atol=0) else both


def standard_cases(network: Network) -> tuple[list[str], Patients]:
    """In the middle case a factor has its state of middle risk; one with an even number of states is unknown."""
    best, worst = extreme_cases(network)
    if not network.equation and not any(node.rule for node in network.nodes):
        best, worst = _bearing_only(network, best, worst)
    middle = {}
    for factor in network.factors:
        if factor.name in best and (size := len(factor.states)) % 2:
            try:
                by_state = risks(network, from_profiles([best | {factor.name: code} for code in range(size)])).risk
            except ImpossibleEvidence:
                continue  # the other factors rule out one of its states, so it stays unknown
            # Ties are relative, since the best case may lie far out in a tail.
            middle[factor.name] = int(np.argsort(np.log(by_state + 1e-300).round(12), kind="stable")[size // 2])
    try:
        risks(network, from_profiles([middle]))
    except ImpossibleEvidence:
        middle = {}
    return ["best", "middle", "worst"], from_profiles([best, middle, worst])


def standard_scenarios(network: Network) -> list[Scenario]:
    network = at_last_time(network)
    return scored(network, *standard_cases(network))


def scored(network: Network, names: Sequence[str], patients: Patients) -> list[Scenario]:
    try:
        scores = risks(network, patients)
    except ImpossibleEvidence as error:
        message = f"The network gives no chance to the combination of states in {quoted(names[i] for i in error.rows)}."
        raise refusal("impossible-patient", message, fix="leave one of the factors unknown.") from error
    codes = [(v, patients.codes_of(v.name)) for v in network.factors]
    terms = network.equation.terms if network.equation else ()
    measured = {part.variable for term in terms for part in term if part.state is None}
    numbers = {name: column for name, column in patients.numbers.items() if name in measured}
    # An equation reaches 1 only by rounding, and a page would show that as a certainty.
    probabilities = np.minimum(scores.probabilities, math.nextafter(1, 0) if network.equation else np.inf)
    scenarios = [
        Scenario(
            name,
            float(probabilities[i, -1]),
            dict(zip(network.outcome.states, probabilities[i].tolist(), strict=True)),
            {v.name: v.states[column[i]] for v, column in codes if column[i] != UNKNOWN},
            None if scores.lower is None else float(min(scores.lower[i], probabilities[i, -1])),
            None if scores.upper is None else float(scores.upper[i]),
            {factor: float(column[i]) for factor, column in numbers.items() if not np.isnan(column[i])},
        )
        for i, name in enumerate(names)
    ]
    lacked = lacking(network, patients)
    for i, case in enumerate(scenarios):
        if to_enter := tuple(name for name, who in lacked.items() if who[i]):
            span = risk_range(network, patients.take(slice(i, i + 1)))
            no_risk = replace(case, risk=None, probabilities={}, risk_lower=None, risk_upper=None)
            scenarios[i] = replace(no_risk, risk_range=span, to_enter=to_enter)
    return scenarios


def extreme_cases(network: Network) -> tuple[dict[str, int], dict[str, int]]:
    """Each factor's state where the risk is least, and where it is greatest.

    Ties go to earlier states for the best case and later ones for the worst.
    """
    sizes = {factor.name: len(factor.states) for factor in network.factors}
    count = math.prod(sizes.values())
    if count <= MAX_PROFILES:
        profiles = np.indices(list(sizes.values()), dtype=np.int16).reshape(len(sizes), count).T
        scores = _score(network, profiles)
        best, worst = (profiles[_extreme(scores, worst)] for worst in (False, True))
    else:
        best, worst = _climb(network, worst=False), _climb(network, worst=True)
    return dict(zip(sizes, best.tolist(), strict=True)), dict(zip(sizes, worst.tolist(), strict=True))


def _extreme(scores: Floats, worst: bool) -> int:
    """The place of the last greatest risk, or of the first least one."""
    if worst:
        return int(np.flatnonzero(scores >= np.nanmax(scores) * (1 - _TIE))[-1])
    return int(np.flatnonzero(scores <= np.nanmin(scores) * (1 + _TIE))[0])


def _score(network: Network, profiles: Codes) -> Floats:
    """The risk of each row, and NaN for one that is impossible."""
    patients = Patients(len(profiles), {factor.name: profiles[:, i] for i, factor in enumerate(network.factors)})
    try:
        return risks(network, patients).risk
    except ImpossibleEvidence as impossible:
        if len(impossible.rows) == len(profiles):
            raise
        possible = np.delete(np.arange(len(profiles)), impossible.rows)
    scores = np.full(len(profiles), np.nan)
    scores[possible] = _score(network, profiles[possible])
    return scores


def _climb(network: Network, worst: bool) -> Codes:
    """Coordinate ascent. Each round finds every factor's best move, then makes as many in turn as is best."""
    profile = _likely_profile(network)
    sizes = [len(factor.states) for factor in network.factors]
    factor_of = np.repeat(np.arange(len(sizes)), sizes)
    for _ in range(_MAX_ROUNDS):
        neighbours = np.tile(profile, (len(factor_of), 1))
        neighbours[np.arange(len(factor_of)), factor_of] = np.concatenate([np.arange(size) for size in sizes])
        scores = _score(network, neighbours)
        wanted = np.array([_extreme(scores[factor_of == place], worst) for place in range(len(sizes))], np.int16)
        moves = np.flatnonzero(wanted != profile)
        if not len(moves):
            break
        # Ordered so that a tie goes to the profile with more of the moves.
        last_moves = moves if worst else moves[::-1]
        candidates = np.where(np.arange(len(sizes)) <= last_moves[:, None], wanted, profile)
        profile = candidates[_extreme(_score(network, candidates), worst)]
    return profile


def _likely_profile(network: Network) -> Codes:
    """A start that is possible: each node in its likeliest state, given its parents'."""
    states: dict[str, int] = {}
    for node in network.nodes:
        states[node.name] = int(node.table[tuple(states[parent] for parent in node.parents)].argmax())
    return np.array([states[factor.name] for factor in network.factors], dtype=np.int16)
