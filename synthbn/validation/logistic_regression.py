"""Logistic regression, by Newton's method."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from synthbn.model.arrays import Flags, Floats
from synthbn.model.equation import Link, to_risk

_MOST_STEPS = 300


@dataclass(frozen=True, eq=False)
class LogisticFit:
    """`step` is the most that a coefficient was last asked to move. The other arrays are from just before that."""

    coefficients: Floats
    fitted: Floats
    information: Floats
    covariance: Floats
    step: float


def fit_logistic(
    design: Floats, event: Flags | Floats, weights: Floats | float = 1.0, *, firth: bool = False, longest: float = 2.0
) -> LogisticFit | None:
    """None if the likelihood has no single maximum. `event` may be a probability."""
    fits = newton_steps(design, event, weights, np.zeros(design.shape[1]), firth=firth, longest=longest)
    return next((fit for fit in islice(fits, _MOST_STEPS) if fit.step < 1e-8), None)


def newton_steps(
    design: Floats,
    event: Flags | Floats,
    weights: Floats | float,
    coefficients: Floats,
    *,
    longest: float,
    link: Link = "logit",
    firth: bool = False,
    ridge: bool = False,
) -> Iterator[LogisticFit]:
    """Ever closer solutions of X'W(event - fitted) = 0. No coefficient moves by more than `longest` at once.

    They end if the patients cannot tell two terms apart, unless a slight `ridge` is to decide between them.
    Firth's penalty (Biometrika 1993;80:27) keeps the coefficients finite, and less biased, in a small cohort.
    """
    while True:
        fitted, derivative = to_risk(link, design @ coefficients)
        weighted = design * (weights * derivative)[:, None]
        information = design.T @ weighted
        if not ridge and _is_singular(information):
            return
        covariance = np.linalg.inv(information + ridge * np.diag(1e-7 * information.diagonal() + 1e-14))
        score = design.T @ (weights * (event - fitted))
        if firth:
            leverage = (design @ covariance * weighted).sum(axis=1)
            score += design.T @ (leverage * (0.5 - fitted))
            # The penalty curves the likelihood too: without this, a state of one patient swings for ever.
            step = np.linalg.solve(information + design.T @ (weighted * leverage[:, None]), score)
        else:
            step = covariance @ score
        size = float(np.abs(step).max())
        coefficients = coefficients + step / max(1.0, size / longest)
        yield LogisticFit(coefficients, fitted, information, np.asarray(covariance, dtype=np.float64), size)


def _is_singular(information: Floats) -> bool:
    eigenvalues = np.linalg.eigvalsh(information)
    return bool(eigenvalues[0] <= 1e-11 * max(eigenvalues[-1], 1.0))
