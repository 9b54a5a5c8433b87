"""What a study would have found if the full model were true (Kundu, Tang and Chatterjee, Biometrika 2019;106:567)."""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from synthbn.model.arrays import Floats
from synthbn.model.equation import Link, to_predictor, to_risk
from synthbn.validation.logistic_regression import newton_steps


@dataclass(frozen=True, eq=False)
class Projection:
    """A regression's coefficients, their derivatives by the full model's, and their covariance for one patient."""

    coefficients: Floats
    jacobian: Floats
    covariance: Floats


def intercept_for(link: Link, predictor: Floats, weights: Floats, rate: float) -> float:
    """The intercept at which the mean risk is `rate`."""
    target = to_predictor(link, np.array(rate))
    intercept = float(target - weights @ predictor)
    for _ in range(100):
        risk, slope = to_risk(link, intercept + predictor)
        step = float(np.clip((rate - weights @ risk) / (weights @ slope), -1, 1))
        intercept += step
        if abs(step) < 1e-12:
            break
    return intercept


def project(
    risk: Floats, slope: Floats, shapes: Floats, design: Floats, weights: Floats, link: Link, start: Floats | None
) -> Projection:
    """Regress the full model's risks on a design whose first column is 1. `slope` is d risk / d predictor.

    It solves X'W(risk - fitted) = 0: maximum likelihood for the logit, and Zou's modified Poisson regression for the
    log. The covariance is the sandwich, and the Jacobian follows from the implicit function theorem.
    """
    if start is None:
        start = np.r_[to_predictor(link, np.array(weights @ risk)), np.zeros(design.shape[1] - 1)]
    for fit in islice(newton_steps(design, risk, weights, start, longest=1.0, link=link, ridge=True), 50):
        if fit.step < 1e-2:  # the error left is about the square of this
            break
    noise = risk * (1 - risk) + (risk - fit.fitted) ** 2
    meat = fit.information if link == "logit" else design.T @ (design * (weights * noise)[:, None])
    response = (design * (weights * slope)[:, None]).T @ shapes
    response -= np.outer(design.T @ (weights * slope), response[0] / (weights @ slope))  # the event rate is held fixed
    return Projection(fit.coefficients, fit.covariance @ response, fit.covariance @ meat @ fit.covariance)


def error_growth(study: Projection, design: Floats, weights: Floats, link: Link, contrasts: Floats) -> Floats:
    """The derivative of each contrast's log standard error by the full model's coefficients, at a fixed event rate.

    A larger effect empties some cells, so z grows more slowly than the effect does (Hauck and Donner, JASA 1977).
    """
    fitted, derivative = to_risk(link, design @ study.coefficients)
    information = weights * derivative
    shares = (design @ (study.covariance @ contrasts.T)) ** 2 * information[:, None]
    growth = shares / shares.sum(axis=0) * (1 - fitted * (2 if link == "logit" else 1)).clip(-1)[:, None]
    return np.asarray(-0.5 * (growth.T @ (design - information @ design / information.sum())) @ study.jacobian)
