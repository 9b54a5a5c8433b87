"""Ranked nodes, weighted by how often and in how many patients a factor was significant."""

from collections.abc import Sequence
from dataclasses import replace

from synthbn.evidence.appraisal import read_appraisal
from synthbn.evidence.low_risk import rerun_on_low_risk
from synthbn.evidence.weights import weigh
from synthbn.methods.account import Account, Citations
from synthbn.methods.protocol import FileMethod
from synthbn.methods.ranked.account import ranked_account
from synthbn.methods.ranked.keys import RankedKeys, check_keys
from synthbn.methods.ranked.mapping import mapping_learner, order_keeping_learner
from synthbn.methods.ranked.nodes import ranked_nodes
from synthbn.methods.updating.learner import Learner, robust_prior
from synthbn.model.finding import Finding
from synthbn.model.network import Network
from synthbn.model.patients import Patients
from synthbn.model.problems import Log
from synthbn.model.spec import Model


class Ranked(FileMethod):
    keys = RankedKeys

    def check(self, model: Model, log: Log) -> None:
        check_keys(model, log)

    def build(self, model: Model, findings: Sequence[Finding], reference: Patients | None, log: Log) -> Network:
        appraisal = read_appraisal(findings, log)
        evidence = weigh(findings, model.variables, model.spec.alpha, log, model.variables) if findings else None
        if evidence and appraisal:
            low_risk = rerun_on_low_risk(model, findings, appraisal, None)
            evidence = replace(evidence, appraisal=appraisal, low_risk=low_risk)
        nodes = ranked_nodes(model, evidence, reference, log)
        return Network("", "ranked", False, tuple(nodes), evidence=evidence)

    def learner(self, network: Network, time: float, log: Log) -> Learner:
        if not network.calibrated:
            return mapping_learner(network)
        equation = network.equation
        if not equation or equation.covariance is None:
            return super().learner(network, time, log)
        prior = robust_prior(equation.coefficients, equation.covariance)
        return order_keeping_learner(network, equation, prior)

    def account(self, network: Network, cite: Citations) -> Account:
        return ranked_account(network, cite)


METHOD = Ranked()
