"""How well a way of learning predicts the outcomes of patients whom it has not seen."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from synthbn.inference.score import posterior
from synthbn.methods.learned.sample import Sample
from synthbn.methods.updating.cross_validation import FOLDS
from synthbn.model.arrays import Codes, Flags, Floats
from synthbn.model.learned import Performance
from synthbn.model.network import Network
from synthbn.model.patients import Patients
from synthbn.model.variable import UNKNOWN
from synthbn.validation.estimate import UNDEFINED, Estimate, mean, share_with_se
from synthbn.validation.roc import placements, tally


def held_out_performance(
    sample: Sample, learn: Callable[[Sample], Network], rng: np.random.Generator
) -> tuple[Performance, ...]:
    """Bins, imputation, arcs and tables come from the other folds. A held-out patient is scored as `predict` would."""
    folds = (rng.permutation(sample.patients.size) % FOLDS).astype(np.int16)
    risks = {name: np.empty(len(folds)) for name in sample.outcomes}
    for test in (folds == fold for fold in range(FOLDS)):
        binned = sample.binned_on(~test)
        network = learn(binned.take(~test))
        known = Patients(int(test.sum()), {name: binned.patients.codes[name][test] for name in sample.factors})
        for name, risk in risks.items():
            risk[test] = posterior(network, known, name)[:, -1]
    return tuple(_measured(sample, name, risk, folds) for name, risk in risks.items())


def _measured(sample: Sample, name: str, risk: Floats, folds: Codes) -> Performance:
    states, codes = sample.variables[sample.names.index(name)].states, sample.patients.codes[name]
    known = codes != UNKNOWN
    event, risk, folds = codes[known] == len(states) - 1, risk[known], folds[known]
    rate = np.empty(len(event))
    for test in (folds == fold for fold in range(FOLDS)):
        rate[test] = (event[~test].sum() + 0.5) / ((~test).sum() + 1)
    auc, rate_only = auc_within_folds(risk, event, folds), float(np.mean((rate - event) ** 2))
    brier = mean((risk - event) ** 2, 0, 1) if len(event) > 1 else UNDEFINED
    counts = len(event), int(event.sum()), FOLDS
    return Performance(
        name,
        states[-1],
        *counts,
        auc.estimate,
        auc.lower,
        auc.upper,
        brier.estimate,
        brier.lower,
        brier.upper,
        rate_only,
    )


def auc_within_folds(risk: Floats, event: Flags, folds: Codes) -> Estimate:
    """Risks from different folds are never compared, which would bias the AUC (Airola et al., 2011).

    The variance sums each patient's squared influence (LeDell et al., Electron J Stat 2015;9:1583).
    """
    won, pairs = np.zeros((2, len(event)))
    for test in (folds == fold for fold in range(FOLDS)):
        cases, others = test & event, test & ~event
        if cases.any() and others.any():
            won[cases], won[others] = placements(tally(risk[test], event[test]))
            pairs[cases], pairs[others] = others.sum(), cases.sum()
    if not (total := pairs[event].sum()):
        return UNDEFINED
    area, fewer = float(won[event].sum() / total), int(min(event.sum(), (~event).sum()))
    if fewer < 2:
        return Estimate(area, None, None)
    return replace(share_with_se(area, float(np.linalg.norm(won - area * pairs) / total), fewer), estimate=area)
