"""Whether log ratios `y`, with variances `v`, differ with a trait of the studies. As metafor's `rma(mods = ...)`."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log, sqrt

import numpy as np
from scipy.special import chdtrc, fdtrc, stdtrit

from synthbn.evidence.meta_analysis import highest_peak, ratio
from synthbn.model.arrays import Floats
from synthbn.model.finding import Z95
from synthbn.model.pooled import Difference, Method, Slope, Summary

_ROUNDING = 1e-12


@dataclass(frozen=True)
class _Fit:
    coefficients: Floats
    covariance: Floats
    squares: float
    """The weighted squares of the residuals."""
    trace: float
    """Of P, in Viechtbauer, J Educ Behav Stat 2005;30:261."""
    score: float
    """Twice the slope of the restricted log likelihood in tau2."""
    deviance: float


def _least_squares(y: Floats, v: Floats, design: Floats) -> _Fit:
    w = 1 / v
    weighted = design * w[:, None]
    covariance = np.asarray(np.linalg.inv(design.T @ weighted), dtype=np.float64)
    coefficients = covariance @ weighted.T @ y
    residuals = y - design @ coefficients
    squares, trace = float(w @ residuals**2), float(w.sum() - np.sum(weighted @ covariance * weighted))
    deviance = float(np.log(v).sum() - np.linalg.slogdet(covariance)[1]) + squares
    return _Fit(coefficients, covariance, squares, trace, float(w**2 @ residuals**2) - trace, deviance)


def _residual_tau2(y: Floats, v: Floats, design: Floats, method: Method) -> float:
    df = len(y) - design.shape[1]
    if method == "fixed" or not df:
        return 0.0
    if method == "dl":
        fixed = _least_squares(y, v, design)
        return max(0.0, (fixed.squares - df) / fixed.trace)
    score = np.vectorize(lambda tau2: _least_squares(y, v + tau2, design).score)
    return highest_peak(y, v, score, lambda tau2: _least_squares(y, v + tau2, design).deviance)


def _regress(
    y: Floats, v: Floats, traits: Floats, method: Method, hartung_knapp: bool
) -> tuple[Floats, Floats, float, Difference]:
    """The coefficients after an intercept, their covariance, tau2, and the test that all but the intercept are 0."""
    design = np.column_stack([np.ones(len(y)), traits])
    tau2 = _residual_tau2(y, v, design, method)
    fit = _least_squares(y, v + tau2, design)
    df, residual_df = design.shape[1] - 1, len(y) - design.shape[1]
    is_adjusted = hartung_knapp and residual_df > 0
    covariance = fit.covariance * (fit.squares / residual_df if is_adjusted and fit.squares > _ROUNDING else 1.0)
    q = float(fit.coefficients[1:] @ np.linalg.solve(covariance[1:, 1:], fit.coefficients[1:]))
    p = fdtrc(df, residual_df, q / df) if is_adjusted else chdtrc(df, q)
    return fit.coefficients, covariance, tau2, Difference(q, df, float(p))


def meta_regression(y: Floats, v: Floats, x: Floats, method: Method, hartung_knapp: bool) -> Slope | None:
    """None with fewer than three studies, or if all have one value."""
    if len(y) < 3 or not np.ptp(x):
        return None
    centre, spread = float(x.mean()), float(x.std())
    coefficients, covariance, tau2, test = _regress(y, v, (x - centre) / spread, method, hartung_knapp)
    slope, se = float(coefficients[1]) / spread, sqrt(covariance[1, 1]) / spread
    reach = se * (float(stdtrit(len(y) - 2, 0.975)) if hartung_knapp else Z95)
    intercept = float(coefficients[0]) - slope * centre
    return Slope(len(y), intercept, slope, se, slope - reach, slope + reach, ratio(slope), tau2, test)


def between_groups(summaries: Sequence[Summary]) -> Difference:
    """Cochran's Q of the pooled values, each with its own tau2 (Borenstein and Higgins, Prev Sci 2013;14:134)."""
    y, v = np.array([(log(group.estimate), group.se**2) for group in summaries]).T
    q, df = _least_squares(y, v, np.ones((len(y), 1))).squares, len(y) - 1
    return Difference(q, df, float(chdtrc(df, q)))


def with_common_tau2(groups: Sequence[tuple[Floats, Floats]], method: Method, hartung_knapp: bool) -> Difference:
    """The same question, as a meta-regression on the group. Each group is its `y` and `v`."""
    y, v = (np.concatenate(columns) for columns in zip(*groups, strict=True))
    membership = np.repeat(np.eye(len(groups)), [len(own) for own, _ in groups], axis=0)
    return _regress(y, v, membership[:, 1:], method, hartung_knapp)[-1]
