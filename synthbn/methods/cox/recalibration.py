"""What local patients can teach a published equation: its level and its slope."""

import numpy as np

from synthbn.methods.updating.learner import Learner, equation_learner, robust_prior
from synthbn.model.arrays import Floats
from synthbn.model.equation import Equation
from synthbn.model.network import Network
from synthbn.model.patients import Patients
from synthbn.model.problems import Log

# The prior SD of the log hazard, and of the factor on all the coefficients.
LEVEL_SD = 0.3
SLOPE_SD = 0.25


def recalibrating_learner(network: Network, equation: Equation, time: float, log: Log) -> Learner:
    covariance = equation.covariance  # from an earlier update
    if covariance is None:
        covariance = level_and_slope(network, equation, time)
        log.note(
            "recalibrated",
            "The model does not say how sure its coefficients are, so the update recalibrates only its level and "
            f"slope: the prior SD is {LEVEL_SD} for the log hazard, and {SLOPE_SD} for one factor on all the "
            "coefficients. Its intervals cover those two alone.",
        )
    return equation_learner(network, equation, robust_prior(equation.coefficients, covariance), time)


def level_and_slope(network: Network, equation: Equation, time: float) -> Floats:
    """A covariance that lets the predictor shift, and stretch about that of a typical patient of the population."""
    gradient = equation_learner(network, equation, [], time).risk(equation.coefficients, Patients(1, {}))[1][0]
    level, effects = np.eye(len(gradient))[0], equation.coefficients[1:]
    slope = np.append(-gradient[1:] @ effects / gradient[0], effects)
    return np.asarray(LEVEL_SD**2 * np.outer(level, level) + SLOPE_SD**2 * np.outer(slope, slope))
