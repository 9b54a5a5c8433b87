"""A Cox equation, with the coefficients and baseline survival that its model file gives."""

from collections.abc import Sequence

from synthbn.methods.account import Account, Citations
from synthbn.methods.cox.checks import check_level, report_banding
from synthbn.methods.cox.equation import cox_equation
from synthbn.methods.cox.keys import CoxKeys, check_keys
from synthbn.methods.cox.recalibration import recalibrating_learner
from synthbn.methods.protocol import FileMethod
from synthbn.methods.shared.baseline import timed_network, timeline_methods
from synthbn.methods.shared.dependencies import dependent_factors
from synthbn.methods.updating.learner import Learner
from synthbn.model.finding import Finding
from synthbn.model.network import Network
from synthbn.model.patients import Patients
from synthbn.model.problems import Log
from synthbn.model.provenance import Coefficients
from synthbn.model.spec import Model
from synthbn.model.text import plural


class Cox(FileMethod):
    keys = CoxKeys

    def check(self, model: Model, log: Log) -> None:
        check_keys(model, log)

    def build(self, model: Model, findings: Sequence[Finding], reference: Patients | None, log: Log) -> Network:
        outcome = model.spec_as(CoxKeys).outcome
        equation, strata, survival = cox_equation(model, outcome, log)
        factors = dependent_factors(model, list(model.variables), reference, log)
        network = timed_network(model, outcome, equation, factors, Coefficients("typed"), log, strata, survival)
        check_level(model, network, log)
        report_banding(network, log)
        return network

    def learner(self, network: Network, time: float, log: Log) -> Learner:
        if not network.equation:
            return super().learner(network, time, log)
        return recalibrating_learner(network, network.equation, time, log)

    def account(self, network: Network, cite: Citations) -> Account:
        cohorts = plural(len(network.updates), "local cohort")
        return Account(
            rests_on=["It is a Cox equation, with the coefficients and baseline survival given in the model file."],
            limits=["It assumes proportional hazards, and patients like those on whom the equation was fitted."],
            methods=[
                "Its coefficients and baseline survival were those of a Cox model [cite its source].",
                *timeline_methods(network, cite),
            ],
            update=f"The model’s level and slope were recalibrated on {cohorts}, by Bayesian updating.",
        )


METHOD = Cox()
