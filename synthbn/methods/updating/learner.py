"""What local patients can teach a network: its coefficients, the prior on them, and the likelihood."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from synthbn.inference.equation import average_risk
from synthbn.inference.horizon import equation_at
from synthbn.methods.shared.equation_nodes import outcome_nodes, timed_nodes
from synthbn.methods.updating.posterior import (
    Likelihood,
    Mixture,
    Normal,
    collapsed,
    given,
    kept_positive,
    posterior_mixture,
)
from synthbn.model.arrays import Flags, Floats
from synthbn.model.equation import Equation
from synthbn.model.network import Network
from synthbn.model.patients import Patients
from synthbn.model.provenance import Updated

# The overall risk holds locally, is a little off, or is far off: each with its prior chance, and SD in the intercept.
DOUBTS = ((0.78, 0.0), (0.2, 0.25), (0.02, 1.5))
LEAST_RISK = 1e-12


@dataclass(frozen=True, eq=False)
class Learner:
    prior: Mixture
    risk: Callable[[Floats, Patients], tuple[Floats, Floats]]
    """At given coefficients, each patient's risk and its gradient."""
    network: Callable[[Normal, Updated], Network]
    """The network for a belief about the coefficients, given the record of the update."""
    rising: Floats | None = None
    """If given, the coefficients must point this way, so that the order of patients is kept."""

    def fit(self, patients: Patients, event: Flags, weight: Floats) -> Normal:
        likelihood = self._likelihood(patients, event, effective(weight))
        belief = collapsed(posterior_mixture(self.prior, likelihood))
        if self.rising is None:
            return belief
        # Where the data point the other way, the slope moves far, and the intercept must be fitted to it afresh.
        belief = kept_positive(belief, self.rising)
        pinned = [(share, given(part, self.rising, float(self.rising @ belief.mean))) for share, part in self.prior]
        return Normal(collapsed(posterior_mixture(pinned, likelihood)).mean, belief.covariance)

    def _likelihood(self, patients: Patients, event: Flags, weight: Floats) -> Likelihood:
        """Bernoulli, at the risk averaged over what is unknown of each patient."""

        def at(coefficients: Floats) -> tuple[float, Floats, Floats]:
            risk, gradient = self.risk(coefficients, patients)
            risk = risk.clip(LEAST_RISK, 1 - LEAST_RISK)
            scaled = gradient * (weight / (risk * (1 - risk)))[:, None]
            return -float(weight @ log_loss(risk, event)), scaled.T @ (event - risk), scaled.T @ gradient

        return at


def effective(weight: Floats) -> Floats:
    """Scaled to add up to Kish's effective number of patients, so that those who stand for others add no certainty."""
    return np.asarray(weight * weight.sum() / (weight @ weight))


def log_loss(risk: Floats, event: Flags) -> Floats:
    return np.asarray(-np.log(np.where(event, risk, 1 - risk).clip(LEAST_RISK)))


def equation_learner(network: Network, equation: Equation, prior: Mixture, time: float = 0.0) -> Learner:
    """Refits the equation, and with it the outcome's tables. The factors' own tables stay as they are.

    A time-indexed network learns from its risks at `time`, and keeps its baseline.
    """
    timeline = network.timeline
    factors = [node for node in network.nodes if node.role == "factor"]

    def risk(coefficients: Floats, patients: Patients) -> tuple[Floats, Floats]:
        tried = replace(equation, coefficients=coefficients)
        tried = equation_at(tried, timeline, time) if timeline else tried
        average, gradient = average_risk(tried, factors, patients, gradient=True)
        assert gradient is not None
        return average, gradient[:, : len(coefficients)]

    def rebuilt(belief: Normal, source: Updated) -> Network:
        fitted = replace(equation, coefficients=belief.mean, covariance=belief.covariance)
        outcome = network.outcome.variable
        nodes = (
            timed_nodes(fitted, timeline, factors, outcome, source)
            if timeline
            else outcome_nodes(fitted, factors, outcome, source)
        )
        return replace(network, nodes=(*factors, *nodes), equation=fitted)

    return Learner(prior, risk, rebuilt)


def robust_prior(coefficients: Floats, covariance: Floats) -> Mixture:
    """The network as it stands, or the same effects at another overall risk."""
    level = np.diag(np.eye(len(coefficients))[0])
    return [(chance, Normal(coefficients, covariance + sd**2 * level)) for chance, sd in DOUBTS]
