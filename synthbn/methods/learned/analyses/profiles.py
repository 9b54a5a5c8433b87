"""Hypothetical patients' probabilities, with percentile bootstrap intervals."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from synthbn.inference.cases import from_profiles
from synthbn.inference.explain import Driver
from synthbn.inference.score import posterior
from synthbn.model.arrays import Floats
from synthbn.model.learned_analyses import Chance, Profile
from synthbn.model.network import Network
from synthbn.model.problems import InputError, Log

Named = tuple[str, Mapping[str, int]]
"""A patient's name, and the code of each state that is known."""

LEAST_BOOTSTRAPS = 40
"""With fewer, not one of them lies beyond the 2.5th percentile."""
_MOST_KNOWN = 3


def example_profiles(network: Network, drivers: Sequence[Driver]) -> list[Named]:
    """Nothing known, and the most informative factors at their best and at their worst."""
    best, worst = {}, {}
    for driver in drivers[:_MOST_KNOWN]:
        states = network[driver.factor].states
        best[driver.factor] = states.index(driver.lowest_state)
        worst[driver.factor] = states.index(driver.highest_state)
    return [("Nothing known", {}), *([("Lower risk", best), ("Higher risk", worst)] if drivers else [])]


def profiles(
    network: Network, resampled: Iterable[Network], named: Sequence[Named], log: Log
) -> tuple[list[Profile], int]:
    """Each patient's probability of every state of every outcome, and the number of bootstraps behind the intervals."""
    patients = from_profiles([given for _, given in named])

    def chances(each: Network) -> Floats:
        return np.hstack([posterior(each, patients, outcome.name) for outcome in network.outcomes])

    try:
        draws = [chances(each) for each in resampled]
    except InputError:
        # Leaving out only the densest would bias the percentiles.
        message = "A bootstrap's network is too densely connected to compute, so the probabilities have no intervals."
        log.warn("past-limit", message, fix='set score = "bic" or a lower max_parents in the plan.')
        draws = []
    ends: list[Floats] = list(np.percentile(draws, [2.5, 97.5], axis=0)) if len(draws) >= LEAST_BOOTSTRAPS else []
    numbers = np.stack([chances(network), *ends], axis=-1).tolist()
    states = [(outcome.name, state) for outcome in network.outcomes for state in outcome.states]
    estimated = [
        Profile(
            name,
            {factor: network[factor].states[code] for factor, code in given.items()},
            tuple(Chance(outcome, state, *values) for (outcome, state), values in zip(states, row, strict=True)),
        )
        for (name, given), row in zip(named, numbers, strict=True)
    ]
    return estimated, len(draws) if len(ends) else 0
