"""Joins a model file's equations, centres and recalibrations into one equation and its baselines."""

from collections import defaultdict

import numpy as np

from synthbn.methods.cox.keys import CoxOutcome
from synthbn.methods.cox.terms import coefficients_of
from synthbn.model.arrays import Floats
from synthbn.model.equation import Equation, Part, Term
from synthbn.model.problems import Log, quoted
from synthbn.model.spec import Model


def cox_equation(model: Model, outcome: CoxOutcome, log: Log) -> tuple[Equation, tuple[str, ...], Floats]:
    """The centred log hazard ratio, the factors that have baselines of their own, and survival by those and time.

    A recalibrated model is still of Cox form: k2 x beta, on the baseline exp(-exp(k1) x (-ln S0)^k2).
    """
    shared = coefficients_of(model, outcome, ("outcome",), log)
    by = model.variables[outcome.by].states if outcome.by else ("",)
    total: dict[Term, float] = defaultdict(float, {(): 0.0})
    baselines, regions = [], set()
    for code, state in enumerate(by):
        own = outcome.equations[state] if state else outcome
        centre = own.centre if own.centre is not None else outcome.centre
        coefficients = shared | coefficients_of(model, own, ("outcome", "equations", state), log) if state else shared
        terms = [*coefficients.items(), ((), -(centre or 0.0))]
        hazard = -np.log(own.survival or outcome.survival)
        within = (Part(outcome.by, code),) if state else ()
        pairs: list[tuple[Term, float, float]] = [(within, 0.0, 1.0)]
        for region, table in (own.recalibration or outcome.recalibration).items():
            regions.add(region)
            pairs = [
                ((*within, Part(region, i)), *table[name]) for i, name in enumerate(model.variables[region].states)
            ]
        for prefix, k1, k2 in pairs:
            baselines.append(np.exp(-np.exp(k1) * hazard**k2))
            for term, coefficient in terms:
                total[(*prefix, *term)] += k2 * outcome.shrinkage * coefficient
    log.stop_on_errors()
    strata = (*filter(None, [outcome.by]), *regions)
    _check_use(model, total, strata, log)
    survival = np.reshape(baselines, [*(len(model.variables[name].states) for name in strata), -1])
    kept = {term: coefficient for term, coefficient in total.items() if coefficient or not term}
    return Equation("cloglog", tuple(kept), np.array(list(kept.values()))), strata, survival


def _check_use(model: Model, terms: dict[Term, float], strata: tuple[str, ...], log: Log) -> None:
    used = {part.variable for term in terms for part in term} | set(strata)
    if not used:
        fix = "add [outcome.coefficients] or hazard_ratios."
        log.error("missing-key", "The model has no coefficient.", model.at("outcome"), fix)
        log.stop_on_errors()
    if idle := [name for name in model.variables if name not in used]:
        message = f"No term uses {quoted(idle)}, so it does not move the risk."
        log.warn("idle-factor", message, model.at("variables", idle[0]))
