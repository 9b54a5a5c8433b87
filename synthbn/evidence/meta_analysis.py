"""Inverse-variance meta-analysis of log ratios `y` with variances `v`, as in metafor (Viechtbauer, JSS 2010;36:3)."""

from collections.abc import Callable
from math import exp, sqrt

import numpy as np
from scipy.optimize import brentq
from scipy.special import chdtrc, ndtr, stdtr, stdtrit

from synthbn.model.arrays import Floats
from synthbn.model.finding import Z95
from synthbn.model.pooled import Egger, Method, Summary

_ROUNDING = 1e-12


def ratio(log_ratio: float) -> float:
    return exp(min(log_ratio, 700.0))  # the end of a useless interval must not overflow


def _squares(y: Floats, w: Floats) -> float:
    """Weighted squares about the weighted mean: Cochran's Q if w is 1/v."""
    return float(w @ (y - w @ y / w.sum()) ** 2)


def _typical_variance(v: Floats) -> float:
    """Higgins and Thompson, Stat Med 2002;21:1539, equation 9."""
    w = 1 / v
    return float((len(v) - 1) * w.sum() / (2 * w[1:] @ np.cumsum(w)[:-1]))


def _dersimonian_laird(y: Floats, v: Floats) -> float:
    """DerSimonian and Laird, Control Clin Trials 1986;7:177."""
    return max(0.0, _squares(y, 1 / v) / (len(y) - 1) - 1) * _typical_variance(v)


def _reml(y: Floats, v: Floats) -> float:
    def slope(tau2: Floats | float) -> Floats:
        w = 1 / np.add.outer(tau2, v)
        total = w.sum(-1, keepdims=True)
        residuals = y - (w * y).sum(-1, keepdims=True) / total
        return np.asarray((w * (w * (residuals**2 + 1 / total) - 1)).sum(-1))

    def deviance(tau2: float) -> float:
        w = 1 / (v + tau2)
        return float(np.log(w.sum()) - np.log(w).sum()) + _squares(y, w)

    return highest_peak(y, v, slope, deviance)


def highest_peak(
    y: Floats, v: Floats, slope: Callable[[Floats | float], Floats], deviance: Callable[[float], float]
) -> float:
    """The restricted likelihood can have several peaks in tau2. Each is bracketed on a grid, and the highest kept."""
    grid = np.append(0.0, np.geomspace(v.min() / 100, 2 * (np.ptp(y) ** 2 + v.max()), 60))
    rising = slope(grid) > 0
    brackets = np.flatnonzero(rising[:-1] & ~rising[1:])
    peaks = [float(brentq(lambda t: float(slope(t)), grid[i], grid[i + 1], xtol=1e-14)) for i in brackets]
    return min([0.0, *peaks], key=deviance)


def summarise(y: Floats, v: Floats, method: Method = "reml", hartung_knapp: bool = False) -> Summary:
    """The pooled ratio. `hartung_knapp` is the t interval of Knapp and Hartung (Stat Med 2003;22:2693).

    As in metafor, I² comes from tau2 under REML and from Q otherwise, and the prediction interval takes the same
    quantile as the pooled one.
    """
    df = len(y) - 1
    tau2 = 0.0 if method == "fixed" or not df else (_reml if method == "reml" else _dersimonian_laird)(y, v)
    w = 1 / (v + tau2)
    mean, se, reach = float(w @ y / w.sum()), sqrt(1 / w.sum()), Z95
    p = 2 * float(ndtr(-abs(mean) / se))
    if hartung_knapp and df:
        spread = _squares(y, w) / df
        se *= sqrt(spread) if spread > _ROUNDING else 1.0  # identical estimates would give an interval of no width
        reach, p = float(stdtrit(df, 0.975)), 2 * float(stdtr(df, -abs(mean) / se))
    pooled = ratio(mean), ratio(mean - reach * se), ratio(mean + reach * se), se, p
    if not df:
        return Summary(*pooled)
    q = _squares(y, 1 / v)
    i2 = tau2 / (tau2 + _typical_variance(v)) if method == "reml" else 1 - df / max(q, df)
    width = reach * sqrt(tau2 + se**2)
    prediction = (ratio(mean - width), ratio(mean + width)) if method != "fixed" and df > 1 else (None, None)
    return Summary(*pooled, tau2, 100 * i2, q, float(chdtrc(df, q)), *prediction)


def egger(y: Floats, v: Floats) -> Egger | None:
    """Least squares of y/SE on 1/SE, with a t test of the intercept (Egger et al., BMJ 1997;315:629)."""
    x = 1 / np.sqrt(v)
    z, centred, df = y * x, x - x.mean(), len(y) - 2
    if df < 1 or centred @ centred <= _ROUNDING * (x @ x):
        return None
    slope = centred @ z / (centred @ centred)
    intercept = float(z.mean() - slope * x.mean())
    variance = float(((z - intercept - slope * x) ** 2).sum() / df)
    if variance <= _ROUNDING:
        return None
    se = sqrt(variance * (1 / len(y) + x.mean() ** 2 / (centred @ centred)))
    return Egger(intercept, se, intercept / se, df, 2 * float(stdtr(df, -abs(intercept) / se)))
