"""One value for each gap, by chained equations (van Buuren and Groothuis-Oudshoorn, J Stat Softw 2011;45(3))."""

from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from synthbn.methods.learned.sample import Sample
from synthbn.methods.learned.structure.tables import Imputer, cell_counts
from synthbn.model.arrays import Codes, Flags, Floats
from synthbn.model.variable import UNKNOWN

_ROUNDS, _STEPS, _MOST_PREDICTORS = 5, 12, 12
_REGRESSION_ROUNDS = 10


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
        counts = cell_counts(observed[[node, other]][:, both], (sizes[node], sizes[other]), [0, 1])
        expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / max(counts.sum(), 1)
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


def imputed_by_mode(sample: Sample) -> Codes:
    """A category gets its commonest state. A number is regressed on the factors, in turn and ten times over.

    No outcome is imputed, or used to impute.
    """
    codes, measured, blocks = sample.observed, {}, []
    for row, variable in zip(codes, sample.variables, strict=True):
        if variable.name in sample.outcomes:
            continue
        numbers = sample.patients.numbers.get(variable.name)
        if numbers is not None and not np.isnan(numbers).all():
            measured[variable.name] = numbers
            continue
        row[row == UNKNOWN] = np.bincount(row[row != UNKNOWN], minlength=1).argmax()
        if variable.name not in sample.later:
            blocks += [row == state for state in range(1, len(variable.states))]
    if any(np.isnan(numbers).any() for numbers in measured.values()):
        usable = np.array([name not in sample.later for name in measured] + [True] * len(blocks))
        filled = _regressed(np.column_stack([*measured.values(), *blocks]), usable)
        for name, numbers in zip(measured, filled.T, strict=False):
            at = sample.names.index(name)
            codes[at] = np.where(codes[at] == UNKNOWN, sample.variables[at].locate(numbers), codes[at])
    return codes


def _regressed(values: Floats, usable: Flags) -> Floats:
    """Patients by columns, each gap filled by ridge regression on the other `usable` columns."""
    gaps, centre, scale = np.isnan(values), np.nanmean(values, axis=0), np.nanstd(values, axis=0)
    scale[scale == 0] = 1
    scores = np.column_stack([np.where(gaps, 0, (values - centre) / scale), np.ones(len(values))])
    products = scores.T @ scores
    for _ in range(_REGRESSION_ROUNDS):
        for column in np.flatnonzero(gaps.any(axis=0)):
            terms = np.flatnonzero(np.append(usable, True) & (np.arange(len(products)) != column))
            lacking = scores[gaps[:, column]]
            known = products - lacking.T @ lacking
            slopes = np.linalg.solve(known[np.ix_(terms, terms)] + np.eye(len(terms)), known[terms, column])
            scores[gaps[:, column], column] = lacking[:, terms] @ slopes
            products[column] = products[:, column] = scores[:, column] @ scores
    return np.asarray(scores[:, :-1] * scale + centre)
