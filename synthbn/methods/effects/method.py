"""One equation, fitted jointly to the effects that the studies print."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from synthbn.evidence.appraisal import read_appraisal
from synthbn.evidence.comparison_questions import ask_about_comparisons
from synthbn.evidence.low_risk import rerun_on_low_risk
from synthbn.evidence.outcome_choice import ask_of_inexact_inverses
from synthbn.evidence.selection import best_ranked, earned_weights
from synthbn.evidence.weights import can_weigh, weigh
from synthbn.methods.account import Account, Citations
from synthbn.methods.effects.account import effects_account
from synthbn.methods.effects.build import Fitted, fit_effects
from synthbn.methods.effects.keys import EffectsKeys, EffectsOutcome, check_keys
from synthbn.methods.protocol import FileMethod
from synthbn.methods.shared.baseline import timed_network
from synthbn.methods.shared.dependencies import dependent_factors
from synthbn.methods.shared.equation_nodes import outcome_nodes
from synthbn.methods.updating.learner import Learner, equation_learner, robust_prior
from synthbn.model.equation import Equation, Link
from synthbn.model.evidence import Evidence
from synthbn.model.finding import Finding
from synthbn.model.network import Network, Node
from synthbn.model.patients import Patients
from synthbn.model.problems import Log
from synthbn.model.provenance import Coefficients
from synthbn.model.spec import Model
from synthbn.model.variable import Variable


class Effects(FileMethod):
    keys = EffectsKeys
    fits_estimates = True

    def check(self, model: Model, log: Log) -> None:
        check_keys(model, log)

    def build(self, model: Model, findings: Sequence[Finding], reference: Patients | None, log: Log) -> Network:
        outcome = model.spec_as(EffectsKeys).outcome
        ask_of_inexact_inverses([f for f in findings if f.variable in model.variables], log)
        appraisal = read_appraisal(findings, log)
        # The ranking serves `top` and the report. Its remarks are about votes, and would mislead here.
        ranking = weigh(findings, model.variables, model.spec.alpha, Log()).ranking if can_weigh(findings) else None
        factors = dependent_factors(model, best_ranked(model, earned_weights(model, ranking), log), reference, log)
        ask_about_comparisons(model, [node.name for node in factors], findings, log, uses_sizes=True)
        risk = outcome.risk or 1 - outcome.survival[-1]

        def fit(rows: Sequence[Finding], log: Log) -> Fitted:
            link: Link = "cloglog" if outcome.times else "logit"
            return fit_effects(model, outcome, factors, rows, reference, log, link=link, risk=risk)

        fitted = fit(findings, log)
        low_risk = (
            rerun_on_low_risk(model, findings, appraisal, lambda rows: fit(rows, Log()).fit) if appraisal else None
        )
        evidence = Evidence(tuple(findings), ranking, tuple(fitted.left_out), fitted.fit, appraisal, low_risk)
        if outcome.times:
            equation = _against_baseline(fitted.equation, factors, outcome)
            survival = np.array(outcome.survival)
            network = timed_network(model, outcome, equation, factors, Coefficients("joint fit"), log, (), survival)
            return replace(network, evidence=evidence)
        event = Variable(outcome.name, outcome.states or ("No", "Yes"))
        nodes = (*factors, *outcome_nodes(fitted.equation, factors, event, Coefficients("joint fit", risk)))
        return Network("", "effects", True, nodes, period=outcome.period, equation=fitted.equation, evidence=evidence)

    def learner(self, network: Network, time: float, log: Log) -> Learner:
        equation = network.equation
        if not equation or equation.covariance is None:
            return super().learner(network, time, log)
        return equation_learner(network, equation, robust_prior(equation.coefficients, equation.covariance), time)

    def account(self, network: Network, cite: Citations) -> Account:
        return effects_account(network, cite)


def _against_baseline(equation: Equation, factors: Sequence[Node], outcome: EffectsOutcome) -> Equation:
    """The baseline takes over, for a patient in each factor's first state.

    If it is that reference patient's own curve, it leaves their risk no uncertainty either.
    """
    assert equation.covariance is not None
    centring = np.eye(len(equation.terms))
    centring[0] = -sum(equation.at_state(node.name, 0) for node in factors)
    is_reference = outcome.baseline == "reference"
    covariance = centring @ equation.covariance @ centring.T if is_reference else equation.covariance
    return replace(equation, coefficients=centring @ equation.coefficients, covariance=covariance)


METHOD = Effects()
