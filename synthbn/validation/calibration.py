"""Whether risks are the right size. Only a calibrated model's risks can be judged so."""

from dataclasses import dataclass
from math import sqrt

import numpy as np
from scipy.special import logit

from synthbn.model.arrays import Flags, Floats
from synthbn.model.disclosure import too_few
from synthbn.validation.cut_points import bands
from synthbn.validation.estimate import UNDEFINED, Estimate, mean, proportion, wald, wald_ratio
from synthbn.validation.logistic_regression import fit_logistic
from synthbn.validation.ties import DECIMALS, settled

_MOST_GROUPS = 10
_PATIENTS_IN_A_GROUP = 20


@dataclass(frozen=True)
class RiskGroup:
    patients: int
    predicted: float
    observed: Estimate


@dataclass(frozen=True)
class Calibration:
    brier: Estimate
    calibration_slope: Estimate
    observed_expected: Estimate
    groups: tuple[RiskGroup, ...]


def calibration(risk: Floats, event: Flags, cuts: Floats | None = None) -> Calibration:
    """The Brier score is the mean of (risk − outcome)² (Mon Weather Rev 1950;78:1)."""
    risk = settled(risk)
    groups = tuple(
        RiskGroup(int(who.sum()), float(risk[who].mean()), proportion(int(event[who].sum()), int(who.sum())))
        for who in risk_groups(risk, cuts)
    )
    return Calibration(mean((risk - event) ** 2, 0.0, 1.0), slope(risk, event), observed_expected(risk, event), groups)


def observed_expected(risk: Floats, event: Flags) -> Estimate:
    """O/E, with SE(ln O/E) = √((1 − O/n) / O) (Debray et al., BMJ 2017;356:i6460)."""
    observed, expected = int(event.sum()), float(risk.sum())
    if not observed or not expected:
        return UNDEFINED
    return wald_ratio(observed / expected, sqrt((1 - observed / len(event)) / observed))


def slope(risk: Floats, event: Flags) -> Estimate:
    """The coefficient of logit(risk) in a logistic regression of the outcome (Cox, Biometrika 1958;45:562).

    It is undefined unless the risks of events and non-events overlap.
    """
    if (fit := calibration_line(risk, event, np.ones(len(risk)))) is None:
        return UNDEFINED
    _, beta, covariance = fit
    return wald(float(beta[1]), sqrt(covariance[1, 1]))


def calibration_line(risk: Floats, event: Flags, weight: Floats) -> tuple[Floats, Floats, Floats] | None:
    """The design, coefficients and inverse information of the outcome's regression on logit(risk), if it has a fit."""
    x = logit(np.clip(risk, 10.0**-DECIMALS, 1 - 10.0**-DECIMALS))
    controls = ~event & (weight > 0)
    if x[event].min() >= x[controls].max() or x[event].max() <= x[controls].min():
        return None
    scale = np.array([1.0, x.std()])
    design = np.column_stack([np.ones(len(x)), x - x.mean()])
    # Risks that barely overlap have a slope in the hundreds, so the steps towards it are not limited.
    if (fit := fit_logistic(design / scale, event, weight, longest=np.inf)) is None:
        return None
    return design, fit.coefficients / scale, fit.covariance / np.outer(scale, scale)


def risk_groups(risk: Floats, cuts: Floats | None, most: int = _MOST_GROUPS) -> list[Flags]:
    """Groups of about equal size, from low risk to high. Equal risks stay together, so row order has no part.

    Given `cuts`, groups part only at those.
    """
    count = min(most, max(2, len(risk) // _PATIENTS_IN_A_GROUP))
    ranks = settled(risk) if cuts is None else bands(risk, cuts)
    _, level, sizes = np.unique(ranks, return_inverse=True, return_counts=True)
    group = ((sizes.cumsum() - sizes / 2) * count // len(risk))[level]
    if cuts is not None and count > 1 and too_few(np.bincount(group.astype(np.intp))).any():
        # The chosen threshold is a cut however few patients lie beyond it.
        return risk_groups(risk, cuts, count - 1)
    return [group == each for each in np.unique(group)]
