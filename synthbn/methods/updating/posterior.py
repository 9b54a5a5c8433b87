"""From a belief about coefficients, and a likelihood, to the belief after it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import log, pi, sqrt

import numpy as np
from scipy.special import log_ndtr, softmax

from synthbn.model.arrays import Floats

Likelihood = Callable[[Floats], tuple[float, Floats, Floats]]
"""At given coefficients: the log likelihood, its gradient, and the Fisher information."""


@dataclass(frozen=True, eq=False)
class Normal:
    """The covariance may be singular: the coefficients then move in fewer directions than they number."""

    mean: Floats
    covariance: Floats


Mixture = Sequence[tuple[float, Normal]]
"""Weights that sum to 1, each with its component."""


def posterior_mixture(prior: Mixture, likelihood: Likelihood) -> Mixture:
    """Each component is updated, and reweighted by how well it foresaw the data.

    Schmidli et al., Biometrics 2014;70:1023.
    """
    fits = [_laplace(component, likelihood) for _, component in prior]
    weights = softmax([log(weight) + evidence for (weight, _), (_, evidence) in zip(prior, fits, strict=True)])
    return [(float(weight), component) for weight, (component, _) in zip(weights, fits, strict=True)]


def collapsed(mixture: Mixture) -> Normal:
    """The Normal with the mixture's mean and covariance, so that the result has intervals and can be updated again."""
    mean = np.sum([weight * part.mean for weight, part in mixture], axis=0)
    spreads = [weight * (part.covariance + np.outer(part.mean - mean, part.mean - mean)) for weight, part in mixture]
    return Normal(mean, np.sum(spreads, axis=0))


def kept_positive(belief: Normal, direction: Floats) -> Normal:
    """The mean and covariance given that direction · coefficients > 0: those of a truncated Normal."""
    sd = sqrt(direction @ belief.covariance @ direction)
    z, along = float(direction @ belief.mean) / sd, belief.covariance @ direction / sd
    mills = float(np.exp(-(z**2) / 2 - log(2 * pi) / 2 - log_ndtr(z)))
    return Normal(belief.mean + mills * along, belief.covariance - mills * (mills + z) * np.outer(along, along))


def given(belief: Normal, direction: Floats, value: float) -> Normal:
    """The Normal conditional on direction · coefficients = value."""
    shared = belief.covariance @ direction
    gain = shared / (direction @ shared)
    return Normal(belief.mean + gain * (value - direction @ belief.mean), belief.covariance - np.outer(gain, shared))


def _laplace(prior: Normal, likelihood: Likelihood) -> tuple[Normal, float]:
    """The Normal at the posterior's mode, and the log marginal likelihood (Tierney and Kadane, JASA 1986;81:82).

    The search is by Fisher scoring over z, which is standard Normal under the prior, so the prior needs no inverse.
    """
    variances, axes = np.linalg.eigh(prior.covariance)
    root = axes * np.sqrt(variances.clip(0))
    z = np.zeros(len(root))
    height, score, information = likelihood(prior.mean)
    for _ in range(200):
        curvature = np.eye(len(z)) + root.T @ information @ root
        uphill = root.T @ score - z
        step = np.linalg.solve(curvature, uphill)
        if step @ uphill < 1e-8:
            break
        # Far from the data, risks of nearly 0 or 1 flatten the likelihood, and a full step overshoots.
        step /= max(1.0, float(np.abs(root @ step).max()) / 2)
        for _ in range(30):
            value, score, information = likelihood(prior.mean + root @ (z + step))
            if (value := value - float((z + step) @ (z + step)) / 2) >= height:
                break
            step /= 2
        else:
            break
        z, height = z + step, value
    covariance = root @ np.linalg.solve(curvature, root.T)
    evidence = height - float(np.linalg.slogdet(curvature)[1]) / 2
    return Normal(prior.mean + root @ z, (covariance + covariance.T) / 2), evidence
