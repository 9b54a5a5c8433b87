"""A Cox equation, with the coefficients and baseline survival that its model file gives."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from synthbn.inference.lacking import needs_prevalence
from synthbn.methods.account import Account, Citations
from synthbn.methods.cox.checks import check_level, report_banding
from synthbn.methods.cox.equation import cox_equation
from synthbn.methods.cox.keys import CoxKeys, check_keys
from synthbn.methods.protocol import FileMethod
from synthbn.methods.shared.baseline import timed_network, timeline_methods
from synthbn.methods.shared.dependencies import dependent_factors
from synthbn.methods.updating.learner import Learner, equation_learner, robust_prior
from synthbn.model.arrays import Floats
from synthbn.model.equation import Equation
from synthbn.model.finding import Finding
from synthbn.model.network import Network
from synthbn.model.patients import Patients
from synthbn.model.problems import Log
from synthbn.model.provenance import Coefficients, Input
from synthbn.model.spec import Model
from synthbn.model.text import plural

# The prior SD of the log hazard, and of the factor on all the coefficients.
LEVEL_SD = 0.3
SLOPE_SD = 0.25


class Cox(FileMethod):
    keys = CoxKeys

    def check(self, model: Model, log: Log) -> None:
        check_keys(model, log)

    def build(self, model: Model, findings: Sequence[Finding], reference: Patients | None, log: Log) -> Network:
        outcome = model.spec_as(CoxKeys).outcome
        equation, strata, survival = cox_equation(model, outcome, log)
        factors = dependent_factors(model, list(model.variables), reference, log, ranges=True)
        network = timed_network(model, outcome, equation, factors, Coefficients("typed"), log, strata, survival)
        if outcome.baseline == "overall" and network.must_be_entered:
            consequence = "Without that, the whole population's survival does not give any one patient's."
            raise needs_prevalence(network.must_be_entered, consequence, model.at("outcome", "baseline"))
        check_level(model, network, log)
        report_banding(network, log)
        if cohort := outcome.fitted_on:
            return replace(network, inputs=(Input("cohort", cohort.file, rows_sha256=cohort.rows_sha256),))
        return network

    def learner(self, network: Network, time: float, log: Log) -> Learner:
        """Local patients can teach a published equation its level and its slope."""
        if not (equation := network.equation):
            return super().learner(network, time, log)
        covariance = equation.covariance  # from an earlier update
        if covariance is None:
            covariance = _level_and_slope(network, equation, time)
            log.note(
                "recalibrated",
                "The model does not say how sure its coefficients are, so the update recalibrates only its level and "
                f"slope: the prior SD is {LEVEL_SD} for the log hazard, and {SLOPE_SD} for one factor on all the "
                "coefficients. Its intervals cover those two alone.",
            )
        return equation_learner(network, equation, robust_prior(equation.coefficients, covariance), time)

    def account(self, network: Network, cite: Citations) -> Account:
        cohorts = plural(len(network.updates), "local cohort")
        fitted_on = next((each.name for each in network.inputs if each.role == "cohort"), "")
        origin = f"fitted on the patients of {fitted_on}" if fitted_on else "given in the model file"
        return Account(
            rests_on=[f"It is a Cox equation, with the coefficients and baseline survival {origin}."],
            limits=["It assumes proportional hazards, and patients like those on whom the equation was fitted."],
            methods=[
                f"Its coefficients and baseline survival were {origin if fitted_on else 'taken as given'}.",
                *timeline_methods(network, cite),
            ],
            verb="built from a Cox equation",
            to_add=f"Describe the patients on whom the equation was fitted, and {'how' if fitted_on else 'cite it'}.",
            update=f"The model’s level and slope were recalibrated on {cohorts}, by Bayesian updating.",
        )


METHOD = Cox()


def _level_and_slope(network: Network, equation: Equation, time: float) -> Floats:
    """A covariance that lets the predictor shift, and stretch about that of a typical patient of the population."""
    gradient = equation_learner(network, equation, [], time).risk(equation.coefficients, Patients(1, {}))[1][0]
    level, effects = np.eye(len(gradient))[0], equation.coefficients[1:]
    slope = np.append(-gradient[1:] @ effects / gradient[0], effects)
    return np.asarray(LEVEL_SD**2 * np.outer(level, level) + SLOPE_SD**2 * np.outer(slope, slope))
