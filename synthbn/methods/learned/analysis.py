"""Every analysis of a learned network, to be stored with it."""

from collections.abc import Iterator
from math import prod

import numpy as np

from synthbn.inference.explain import drivers
from synthbn.methods.learned.analyses.agreement import against_literature
from synthbn.methods.learned.analyses.information import indices, layer_gains, modifiers
from synthbn.methods.learned.analyses.odds import odds_ratios
from synthbn.methods.learned.analyses.profiles import Named, example_profiles, profiles
from synthbn.methods.learned.analyses.questions import read_questions
from synthbn.methods.learned.fitted import Fit
from synthbn.methods.learned.literature import Literature
from synthbn.model.arrays import Codes, Floats
from synthbn.model.learned_analyses import Analyses, OutcomeCounts, Sweep
from synthbn.model.problems import Log
from synthbn.model.variable import UNKNOWN


def analyse(fit: Fit, log: Log, literature: Literature | None = None) -> Analyses:
    """Where the plan names no patients, sweep or pair, the network's most informative factors and outcomes stand in."""
    network, plan = fit.network, fit.plan
    asked = read_questions(plan, fit.variables, fit.at, log)
    log.stop_on_errors()
    telling = [it for it in drivers(network) if it.information]
    named = asked.patients or example_profiles(network, telling)
    swept = asked.swept or next((it.factor for it in telling), "")
    states = network[swept].states if swept else ()
    steps: list[Named] = [(state, asked.given | {swept: code}) for code, state in enumerate(states)]
    found, bootstraps = profiles(network, fit.resampled(), [*named, *steps], log)
    given = {name: network[name].states[code] for name, code in asked.given.items()}
    pair = asked.modified or tuple(node.name for node in network.outcomes[:2] if len(network.outcomes) > 1)
    regressed = () if plan.adjust_for is None else network.outcomes
    return Analyses(
        counts=tuple(_outcome_counts(fit)),
        bootstraps=bootstraps,
        profiles=tuple(found[: len(named)]),
        sweep=Sweep(swept, given, tuple(found[len(named) :])) if swept else None,
        gains=tuple(layer_gains(network, network.learned.layers if network.learned else (), log)),
        adjusted_for=asked.adjust_for,
        odds_ratios=tuple(
            row for it in regressed for row in odds_ratios(fit.patients, it.variable, network.factors, asked.adjust_for)
        ),
        indices=tuple(indices(network)),
        modified=pair,
        modifiers=tuple(modifiers(network, pair)) if pair else (),
        literature=against_literature(literature, fit.patients, network[literature.outcome].variable)
        if literature
        else None,
    )


def _outcome_counts(fit: Fit) -> Iterator[OutcomeCounts]:
    place = {variable.name: number for number, variable in enumerate(fit.variables)}
    for node in fit.network.outcomes:
        family = [place[name] for name in (*node.parents, node.name)]
        used, recorded = (_rows(codes[family], node.table.shape) for codes in (fit.completed, fit.observed))
        yield OutcomeCounts(node.name, used, recorded)


def _rows(family: Codes, shape: tuple[int, ...]) -> Floats:
    cells = np.ravel_multi_index(tuple(family[:, (family != UNKNOWN).all(axis=0)]), shape)
    return np.asarray(np.bincount(cells, minlength=prod(shape)).reshape(-1, shape[-1]).sum(axis=1), dtype=np.float64)
