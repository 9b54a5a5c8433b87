"""From a ranked model's score to the risk of the event, by a rising curve with two coefficients."""

from dataclasses import replace
from math import sqrt

import numpy as np
from scipy.special import expit

from synthbn.inference.risk import risks
from synthbn.methods.updating.learner import Learner, equation_learner
from synthbn.methods.updating.posterior import Mixture, Normal
from synthbn.model.arrays import Floats
from synthbn.model.equation import Equation, Part, Term
from synthbn.model.network import Network, Node
from synthbn.model.patients import Patients
from synthbn.model.provenance import Described, Updated
from synthbn.model.text import fold
from synthbn.model.variable import Variable

# Weak priors: the log odds of a typical patient, and their rise for one SD of the mean rank, or from score 0 to 1.
_LEVEL, _LEVEL_SD = -1.0, 2.0
_PER_SD = 0.7
_OVER_ALL = 2.0


def mapping_learner(network: Network) -> Learner:
    outcome = network.outcome
    event = Variable(outcome.name, ("No", "Yes"))
    flat = all(network[parent].role == "factor" and not network[parent].parents for parent in outcome.parents)
    if flat and outcome.rule and outcome.rule.function == "mean":
        return _by_mean_rank(network, outcome.rule.weights, event)
    return _by_score(network, event)


def order_keeping_learner(network: Network, equation: Equation, prior: Mixture) -> Learner:
    """A ranked model's coefficients are all one slope times its weights, and that slope stays above 0."""
    return replace(equation_learner(network, equation, prior), rising=np.append(0.0, equation.coefficients[1:]))


def _prior(rise: float) -> Normal:
    return Normal(np.array([_LEVEL, rise]), np.diag([_LEVEL_SD**2, rise**2]))


def _by_mean_rank(network: Network, weights: tuple[float, ...], event: Variable) -> Learner:
    """logit(risk) = a + b × the weighted mean of the ranks, of which the score is a rising function."""
    terms: list[Term] = [()]
    steps: list[float] = []
    centre = variance = 0.0
    for name, weight in zip(network.outcome.parents, weights, strict=True):
        node = network[name]
        rank = weight * np.arange(len(node.states)) / len(node.states)
        terms += [(Part(name, state),) for state in range(1, len(rank))]
        steps += rank[1:].tolist()
        centre += float(node.table @ rank)
        variance += float(node.table @ (rank - node.table @ rank) ** 2)
    # Where nearly everyone has the same states the SD is nearly 0, and the prior would expect huge effects.
    spread = max(sqrt(variance), sum(weights) / 20)
    basis = np.column_stack([np.eye(len(terms))[0], np.array([-centre, *steps]) / spread])
    weak = _prior(_PER_SD)
    prior = Normal(basis @ weak.mean, basis @ weak.covariance @ basis.T)
    factors = tuple(node for node in network.nodes if node.role == "factor")
    unfitted = replace(
        network, calibrated=True, nodes=(*factors, Node(event, "outcome", (), Described(), np.full(2, 0.5)))
    )
    return order_keeping_learner(unfitted, Equation("logit", tuple(terms), prior.mean), [(1.0, prior)])


def _by_score(network: Network, event: Variable) -> Learner:
    """risk = low + (high − low) × score: the event is a child of the ranked outcome, and takes over its name.

    A table that also told the lower states apart would not keep the order of the score.
    """

    def ends(coefficients: Floats) -> Floats:
        return np.asarray(expit(coefficients.cumsum()))

    def risk(coefficients: Floats, patients: Patients) -> tuple[Floats, Floats]:
        score = risks(network, patients).risk
        low, high = ends(coefficients)
        of_high = score * high * (1 - high)
        return low + (high - low) * score, np.column_stack([(1 - score) * low * (1 - low) + of_high, of_high])

    def rebuilt(belief: Normal, source: Updated) -> Network:
        ranked = network.outcome
        chance = np.repeat(ends(belief.mean), [len(ranked.states) - 1, 1])
        name = f"{ranked.name} score"
        while any(fold(node.name) == fold(name) for node in network.nodes):
            name = f"ranked {name}"
        score = replace(ranked, role="group", variable=replace(ranked.variable, name=name))
        nodes = [score if node is ranked else node for node in network.nodes]
        source = replace(source, prior=None)  # the ranked node stays, with its own source
        last = Node(event, "outcome", (name,), source, np.column_stack([1 - chance, chance]))
        return replace(network, calibrated=True, nodes=(*nodes, last))

    return Learner([(1.0, _prior(_OVER_ALL))], risk, rebuilt, rising=np.array([0.0, 1.0]))
