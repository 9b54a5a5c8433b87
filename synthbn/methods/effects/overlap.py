"""How far a ratio may lie from its imitation, because the factors overlap otherwise than in our population.

A ratio borrows the effects of the omitted factors that go with its own, and a crude one omits them all. Any error in
those correlations is the same for every study, so more studies do not average it away. It is an unknown of the fit,
which the gap between crude and adjusted ratios informs. Where there is no such gap to see, it discounts the crude ones.
"""

from collections import defaultdict
from collections.abc import Sequence
from math import sqrt

import numpy as np
from scipy.linalg import block_diag

from synthbn.methods.effects.analyses import Analysis
from synthbn.model.arrays import Floats
from synthbn.model.variable import Variable

_ELSEWHERE = 0.05
"""The SD of the difference between a correlation in the studies and in the reference patients' population."""
_UNSEEN = 0.25
"""That of a correlation which no patients show."""
_EXCESS, _HIGHEST_GUESS = 1.5, 0.3
"""Risk factors tend to go together. At a guess, that raises the variance of many factors' predictor by this share.

No two are guessed to correlate more highly than the second number.
"""
_MOST_PAIRED = 30  # with more factors than this, their pairs are too many to learn one by one
_FEWEST_GAPS = 3  # it takes so many cohorts with both kinds of ratio before adjusted ones are corrected too
_LEAST_EIGENVALUE = 0.1


class Overlap:
    """Its unknowns are the error in each factor's correlation with the rest of the predictor.

    With no reference patients, that of each two factors' trends follows.
    """

    def __init__(
        self,
        variables: Sequence[Variable],
        shapes: Sequence[Floats],
        analyses: Sequence[Analysis],
        weights: Floats,
        sampled: int | None,
    ) -> None:
        """`sampled` is the number of reference patients, or None if the factors are taken to be independent."""
        names = [variable.name for variable in variables]
        spreads = [np.atleast_2d(np.cov(columns.T, aweights=weights, ddof=0)) for columns in shapes]
        self._spreads, self._ends = spreads, np.cumsum([len(spread) for spread in spreads])
        self._firsts = np.r_[0, self._ends[:-1]]
        rows = [o for analysis in analyses for o in analysis.observations]
        self._variable = np.array([names.index(o.variable) for o in rows])
        self._is_crude = np.array([not o.finding.adjusted for o in rows])
        # A variable's trend is its first shape. States with no order have none, and each may borrow by itself.
        has_trend = np.array([v.ordered or v.is_continuous or len(v.states) == 2 for v in variables])
        counts = np.where(has_trend, 1, self._ends - self._firsts)
        self._owner = np.repeat(np.arange(len(names)), counts)
        self._borrowing = np.concatenate([first + np.arange(n) for first, n in zip(self._firsts, counts, strict=True)])
        self._trend_sds = np.array([sqrt(spread[0, 0]) for spread in spreads])
        self._per_sd = block_diag(*(spread[:1] for spread in spreads)) * (has_trend / self._trend_sds)[:, None]
        is_paired = has_trend & (sampled is None and len(names) <= _MOST_PAIRED)
        self._pairs = np.nonzero(np.triu(np.outer(is_paired, is_paired), 1))
        self._omitting = {} if sampled else _rows_by_terms(analyses, names)
        unpaired = sqrt(1 / sampled + _ELSEWHERE**2) if sampled else _UNSEEN
        self.prior = np.r_[np.where(is_paired, _ELSEWHERE, unpaired)[self._owner], [_UNSEEN] * len(self._pairs[0])] ** 2

    def shift(
        self, value: Floats, jacobian: Floats, coefficients: Floats, unknowns: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """The rows' values, with their derivatives by the coefficients and by the unknowns."""
        with_the_rest, of_pairs = np.split(unknowns, [len(self._owner)])
        effects = np.split(coefficients, self._ends[:-1])
        variances = np.array([own @ spread @ own for own, spread in zip(effects, self._spreads, strict=True)])
        omitted = np.sqrt(np.maximum(variances.sum() - variances[self._variable], 0)) * self._is_crude
        # A trend has an SD of 1/2, so a correlation r with a predictor of SD s adds 2 r s to its coefficient.
        by_rest = jacobian[:, self._borrowing] * (self._owner == self._variable[:, None]) * 2 * omitted[:, None]
        bias, by_effects, by_pairs = self._omitted_variable_bias(self._per_sd @ coefficients, of_pairs)
        response = jacobian[np.arange(len(value)), self._firsts[self._variable]] / self._trend_sds[self._variable]
        return (
            value + by_rest @ with_the_rest + response * bias,
            jacobian + response[:, None] * by_effects @ self._per_sd,
            np.c_[by_rest, response[:, None] * by_pairs],
        )

    def _omitted_variable_bias(self, effects: Floats, of_pairs: Floats) -> tuple[Floats, Floats, Floats]:
        """Cochran's formula (J R Stat Soc Suppl 1938;5:171) in effects per SD, and its two derivatives."""
        first, second = self._pairs
        direction = effects / (np.linalg.norm(effects) or 1.0)
        guess = np.clip(_EXCESS * np.outer(direction, direction), -_HIGHEST_GUESS, _HIGHEST_GUESS)
        guess[first, second] += of_pairs
        guess[second, first] += of_pairs
        np.fill_diagonal(guess, 1.0)
        sizes, axes = np.linalg.eigh(guess)
        correlation = axes * sizes.clip(_LEAST_EIGENVALUE) @ axes.T
        count = len(self._variable)
        bias, by_effects, by_pairs = np.zeros(count), np.zeros((count, len(effects))), np.zeros((count, len(first)))
        for terms, rows in self._omitting.items():
            inverse = np.zeros_like(correlation)
            inverse[np.ix_(terms, terms)] = np.linalg.inv(correlation[np.ix_(terms, terms)])
            borrowed = inverse[terms, :] @ correlation
            borrowed[:, terms] = 0
            missed = effects.copy()
            missed[list(terms)] = -borrowed @ effects
            own = self._variable[rows]
            bias[rows], by_effects[rows] = -missed[own], borrowed[np.searchsorted(terms, own)]
            by_pairs[rows] = inverse[np.ix_(own, first)] * missed[second] + inverse[np.ix_(own, second)] * missed[first]
        return bias + by_pairs @ (guess - correlation)[first, second], by_effects, by_pairs


def _rows_by_terms(analyses: Sequence[Analysis], names: Sequence[str]) -> dict[tuple[int, ...], list[int]]:
    """The rows that are corrected, by the variables of their regression."""
    crude, adjusted = ({one.patients for one in analyses if one.is_crude == kind} for kind in (True, False))
    has_gaps = len(crude & adjusted) >= _FEWEST_GAPS
    rows: dict[tuple[int, ...], list[int]] = defaultdict(list)
    end = 0
    for analysis in analyses:
        own = range(end, end := end + len(analysis.observations))
        if analysis.is_crude or has_gaps:
            rows[tuple(sorted(map(names.index, analysis.terms)))] += own
    return rows
