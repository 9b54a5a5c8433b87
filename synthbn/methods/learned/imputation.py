"""One draw for each gap, by chained equations (van Buuren and Groothuis-Oudshoorn, J Stat Softw 2011;45(3))."""

from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from synthbn.methods.learned.sample import Sample
from synthbn.methods.learned.structure.tables import Imputer
from synthbn.model.arrays import Codes, Floats
from synthbn.model.variable import UNKNOWN

_ROUNDS, _STEPS, _MOST_PREDICTORS = 5, 12, 12


def imputed_by_draws(sample: Sample, rng: np.random.Generator) -> Codes:
    """Each state or band is drawn from a multinomial logistic regression on the variables most related to it.

    The outcomes are always among them, or a factor's link to them would fade with its share of gaps (Moons et al.,
    J Clin Epidemiol 2006;59:1092). Nothing leaks, since a patient who is being predicted is never imputed.
    """
    observed, sizes = sample.observed, sample.sizes
    codes, gaps = Imputer(observed, sizes, rng).codes, observed == UNKNOWN
    outcomes = [sample.names.index(name) for name in sample.outcomes]
    lacking = [node for node in range(len(sizes)) if gaps[node].any() and not gaps[node].all()]
    predictors = {node: sorted({*outcomes, *_related(observed, sizes, node)} - {node}) for node in lacking}
    slopes: dict[int, Floats] = {}
    for node in lacking * _ROUNDS:
        known, columns = ~gaps[node], np.hstack([np.eye(sizes[other])[codes[other]] for other in predictors[node]])
        design = np.column_stack([np.ones(len(known)), columns - columns[known].mean(axis=0)])
        slopes[node] = _fitted(design[known], np.eye(sizes[node])[codes[node, known]], slopes.get(node))
        ends = softmax(design[~known] @ slopes[node], axis=1).cumsum(axis=1)
        codes[node, ~known] = (ends[:, :-1] < rng.random((len(ends), 1))).sum(axis=1)
    return codes


def _related(observed: Codes, sizes: Sequence[int], node: int) -> list[int]:
    """By Pearson's chi-squared on the patients who have both values, standardised by its degrees of freedom."""

    def strength(other: int) -> float:
        both = (observed[node] != UNKNOWN) & (observed[other] != UNKNOWN)
        cells = observed[node, both] * sizes[other] + observed[other, both]
        counts = np.bincount(cells, minlength=sizes[node] * sizes[other]).reshape(sizes[node], -1)
        expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / max(len(cells), 1)
        free = (sizes[node] - 1) * (sizes[other] - 1)
        return float((((counts - expected) ** 2 / expected.clip(1e-9)).sum() - free) / free**0.5)

    return sorted((other for other in range(len(sizes)) if other != node), key=strength)[-_MOST_PREDICTORS:]


def _fitted(design: Floats, states: Floats, start: Floats | None) -> Floats:
    """Under a unit Normal prior on the slopes, by Böhning's bound on the curvature (Ann Inst Stat Math 1992;44:197)."""
    slopes, ridge = np.zeros((design.shape[1], states.shape[1])), np.append(0.0, np.ones(design.shape[1] - 1))
    slopes[0] = np.log(states.sum(axis=0) + 0.01)
    slopes = slopes if start is None else start
    step = np.linalg.inv(design.T @ design / 2 + np.diag(ridge))
    for _ in range(_STEPS):
        slopes = slopes + step @ (design.T @ (states - softmax(design @ slopes, axis=1)) - ridge[:, None] * slopes)
    return slopes
