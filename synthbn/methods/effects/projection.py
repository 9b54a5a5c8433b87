"""What a study would have found if the full model were true (Kundu, Tang and Chatterjee, Biometrika 2019;106:567)."""

from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from synthbn.model.arrays import Floats
from synthbn.model.equation import Link, to_predictor, to_risk
from synthbn.validation.logistic_regression import newton_steps


@dataclass(frozen=True, eq=False)
class Truth:
    """Each patient's risk under the full model, and `slope`, its derivative by the linear predictor."""

    risk: Floats
    slope: Floats
    shapes: Floats
    weights: Floats

    def leverage(self, influence: Floats) -> Floats:
        """Estimates by patients: how each estimate moves with each patient's predictor, at a fixed event rate."""
        movable = self.weights * self.slope
        return np.asarray((influence - movable @ influence / movable.sum()).T * movable)


@dataclass(frozen=True, eq=False)
class Projection:
    """A regression on the full model's risks. `inverse` is that of its information, for one patient."""

    truth: Truth
    design: Floats
    link: Link
    coefficients: Floats
    fitted: Floats
    inverse: Floats

    def influence(self, contrasts: Floats) -> Floats:
        """Patients by contrasts. An estimate's error is the mean of this times the patient's residual."""
        return np.asarray(self.design @ (self.inverse @ contrasts.T))

    @cached_property
    def jacobian(self) -> Floats:
        """The coefficients' derivatives by the full model's, from the implicit function theorem."""
        return np.asarray(self.inverse @ (self.truth.leverage(self.design) @ self.truth.shapes))

    @property
    def information(self) -> Floats:
        """Each patient's share in it."""
        return self.truth.weights * to_risk(self.link, self.design @ self.coefficients)[1]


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


def project(truth: Truth, design: Floats, link: Link, start: Floats | None) -> Projection:
    """Regress the full model's risks on a design whose first column is 1.

    It solves X'W(risk - fitted) = 0: maximum likelihood for the logit, and Zou's modified Poisson regression for the
    log.
    """
    risk, weights = truth.risk, truth.weights
    if start is None:
        start = np.r_[to_predictor(link, np.array(weights @ risk)), np.zeros(design.shape[1] - 1)]
    for fit in islice(newton_steps(design, risk, weights, start, longest=1.0, link=link, ridge=True), 50):
        if fit.step < 1e-2:  # the error left is about the square of this
            break
    return Projection(truth, design, link, fit.coefficients, fit.fitted, fit.covariance)


def error_growth(study: Projection, influence: Floats) -> Floats:
    """The influence of each patient on each contrast's log standard error.

    A larger effect empties some cells, so z grows more slowly than the effect does (Hauck and Donner, JASA 1977).
    """
    design, information = study.design, study.information
    shares = influence**2 * information[:, None]
    growth = shares / shares.sum(axis=0) * (1 - study.fitted * (2 if study.link == "logit" else 1)).clip(-1)[:, None]
    return study.influence(-0.5 * growth.T @ (design - information @ design / information.sum()))


def added_terms(study: Projection, columns: Floats) -> tuple[Floats, Floats]:
    """The coefficient and influence of each column, were it alone added to the regression (Rao's score test)."""
    information = study.information
    rest = columns - study.influence((columns.T * information) @ study.design)
    influence = rest / (information @ rest**2 + 1e-12)
    return (study.truth.weights * (study.truth.risk - study.fitted)) @ influence, influence


def discriminant(truth: Truth, column: Floats) -> tuple[float, Floats, Floats]:
    """What `Means.log_ratio` would give for a standardised column, with its influence and the fitted line.

    It is not the logistic coefficient unless the number is Normal, so it is imitated as it was worked out.
    """
    rate = float(truth.weights @ truth.risk)
    variance = rate * (1 - rate)
    gap = float((truth.weights * truth.risk) @ column / variance)
    between = variance * gap**2
    influence = column / variance * (1 + between) / (1 - between) ** 2
    return gap / (1 - between), influence, rate + variance * gap * column
