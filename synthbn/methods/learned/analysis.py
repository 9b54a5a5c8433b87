"""Every analysis of a learned network, to be stored with it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from synthbn.inference.cases import from_profiles
from synthbn.inference.explain import Driver, drivers
from synthbn.inference.score import posterior
from synthbn.methods.learned.analyses.information import indices, layer_gains, modifiers
from synthbn.methods.learned.analyses.odds import ShownCounts, against_literature, odds_ratios
from synthbn.methods.learned.reading.cohort import Study
from synthbn.methods.learned.reading.plan import Named
from synthbn.methods.learned.sample import Sample
from synthbn.methods.learned.structure.borrowing import Columns
from synthbn.methods.learned.structure.tables import cell_counts
from synthbn.model.arrays import Floats
from synthbn.model.disclosure import too_few
from synthbn.model.learned import Analyses, Chance, OddsRatio, OutcomeCounts, Profile, Sweep
from synthbn.model.network import Network, Node
from synthbn.model.problems import InputError, Log
from synthbn.model.variable import UNKNOWN

LEAST_BOOTSTRAPS = 40
"""With fewer, not one of them lies beyond the 2.5th percentile."""
_MOST_KNOWN = 3


def analyse(
    network: Network, study: Study, columns: Sequence[Columns], resampled: Iterable[Network], log: Log
) -> Analyses:
    """Where the plan names no patients, sweep or pair, the network's most informative factors and outcomes stand in.

    `columns` are behind the table of each of the sample's variables, and `resampled` are the bootstraps' networks.
    """
    asked, literature, patients = study.questions, study.literature, study.sample.patients
    telling = [driver for driver in drivers(network) if driver.information]
    named = asked.patients or _example_profiles(network, telling)
    swept = asked.swept or (telling[0].factor if telling else "")
    states = network[swept].states if swept else ()
    steps: list[Named] = [(state, asked.given | {swept: code}) for code, state in enumerate(states)]
    chances, bootstraps = _profiles(network, resampled, [*named, *steps], log)
    given = {name: network[name].states[code] for name, code in asked.given.items()}
    pair = asked.modified or tuple(node.name for node in network.outcomes[:2] if len(network.outcomes) > 1)
    ratios: list[OddsRatio] = []
    shown = {outcome.name: ShownCounts(patients, outcome.variable) for outcome in network.outcomes}
    if study.plan.adjust_for is not None:
        for outcome in network.outcomes:
            rows = odds_ratios(patients, outcome.variable, network.factors, asked.adjust_for)
            ratios += map(shown[outcome.name].in_odds_ratio, rows)
    check = None
    if literature:
        check = against_literature(literature, patients, network[literature.outcome].variable)
        check = replace(check, rows=tuple(map(shown[literature.outcome].in_agreement, check.rows)))
    return Analyses(
        counts=tuple(_outcome_counts(outcome, study.sample, columns) for outcome in network.outcomes),
        bootstraps=bootstraps,
        profiles=tuple(chances[: len(named)]),
        sweep=Sweep(swept, given, tuple(chances[len(named) :])) if swept else None,
        gains=tuple(layer_gains(network, network.learned.layers if network.learned else (), log)),
        adjusted_for=asked.adjust_for,
        odds_ratios=tuple(ratios),
        indices=tuple(indices(network)),
        modified=pair,
        modifiers=tuple(modifiers(network, pair)) if pair else (),
        literature=check,
    )


def _outcome_counts(outcome: Node, sample: Sample, columns: Sequence[Columns]) -> OutcomeCounts:
    own = columns[sample.names.index(outcome.name)]
    used = np.where(own.is_borrowed, 0, own.counts.sum(axis=-1).round()).ravel()
    family = [sample.names.index(name) for name in (*outcome.parents, outcome.name)]
    complete = sample.observed[:, (sample.observed[family] != UNKNOWN).all(axis=0)]
    recorded = cell_counts(complete, sample.sizes, family).sum(axis=-1).ravel()
    borrowed = np.flatnonzero(own.is_borrowed)
    tells_of_few = too_few(recorded).any() or too_few(used - recorded).any()
    return OutcomeCounts(
        outcome.name, used, None if tells_of_few or len(borrowed) else recorded, tuple(borrowed.tolist())
    )


def _example_profiles(network: Network, drivers: Sequence[Driver]) -> list[Named]:
    """Nothing known, and the most informative factors at their best and at their worst."""
    best, worst = {}, {}
    for driver in drivers[:_MOST_KNOWN]:
        states = network[driver.factor].states
        best[driver.factor] = states.index(driver.lowest_state)
        worst[driver.factor] = states.index(driver.highest_state)
    return [("Nothing known", {}), *([("Lower risk", best), ("Higher risk", worst)] if drivers else [])]


def _profiles(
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
