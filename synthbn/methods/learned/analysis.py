"""Every analysis of a learned network, to be stored with it."""

from collections.abc import Iterable

import numpy as np

from synthbn.inference.explain import drivers
from synthbn.methods.learned.analyses.agreement import against_literature
from synthbn.methods.learned.analyses.information import indices, layer_gains, modifiers
from synthbn.methods.learned.analyses.odds import odds_ratios
from synthbn.methods.learned.analyses.profiles import Named, example_profiles, profiles
from synthbn.methods.learned.reading.cohort import Study
from synthbn.methods.learned.sample import Sample
from synthbn.methods.learned.structure.tables import cell_counts
from synthbn.model.arrays import Codes
from synthbn.model.learned_analyses import Analyses, OddsRatio, OutcomeCounts, Sweep
from synthbn.model.network import Network, Node
from synthbn.model.problems import Log
from synthbn.model.variable import UNKNOWN


def analyse(network: Network, study: Study, completed: Codes, resampled: Iterable[Network], log: Log) -> Analyses:
    """Where the plan names no patients, sweep or pair, the network's most informative factors and outcomes stand in.

    `completed` are the sample's codes with their gaps filled, and `resampled` are the bootstraps' networks.
    """
    asked, literature, patients = study.questions, study.literature, study.sample.patients
    telling = [driver for driver in drivers(network) if driver.information]
    named = asked.patients or example_profiles(network, telling)
    swept = asked.swept or (telling[0].factor if telling else "")
    states = network[swept].states if swept else ()
    steps: list[Named] = [(state, asked.given | {swept: code}) for code, state in enumerate(states)]
    chances, bootstraps = profiles(network, resampled, [*named, *steps], log)
    given = {name: network[name].states[code] for name, code in asked.given.items()}
    pair = asked.modified or tuple(node.name for node in network.outcomes[:2] if len(network.outcomes) > 1)
    ratios: list[OddsRatio] = []
    if study.plan.adjust_for is not None:
        for outcome in network.outcomes:
            ratios += odds_ratios(patients, outcome.variable, network.factors, asked.adjust_for)
    check = against_literature(literature, patients, network[literature.outcome].variable) if literature else None
    return Analyses(
        counts=tuple(_outcome_counts(outcome, study.sample, completed) for outcome in network.outcomes),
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


def _outcome_counts(outcome: Node, sample: Sample, completed: Codes) -> OutcomeCounts:
    family = [sample.names.index(name) for name in (*outcome.parents, outcome.name)]
    recorded = sample.observed[:, (sample.observed[family] != UNKNOWN).all(axis=0)]
    used, seen = (cell_counts(codes, sample.sizes, family).sum(axis=-1) for codes in (completed, recorded))
    return OutcomeCounts(outcome.name, np.ravel(used), np.ravel(seen))
