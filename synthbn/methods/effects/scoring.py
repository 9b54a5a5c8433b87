"""From the full model to the equation that scores patients."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from synthbn.inference.equation import average_risk
from synthbn.inference.terms import design
from synthbn.methods.effects.fit import FullModel
from synthbn.methods.effects.knots import Axis
from synthbn.methods.effects.population import Population
from synthbn.methods.effects.tails import Reach, flattened
from synthbn.methods.shared.equation_nodes import offsets_for
from synthbn.model.arrays import Floats
from synthbn.model.equation import Equation, Link, Part, Stretch, to_risk
from synthbn.model.network import Node
from synthbn.model.patients import Patients
from synthbn.model.variable import Variable

_AVERAGING_ROUNDS = 5


def scoring_equations(
    full: FullModel,
    variables: Mapping[str, Variable],
    axes: Mapping[str, Axis],
    reaches: Mapping[str, Reach],
    factors: Sequence[Node],
    population: Population,
    link: Link,
    risk: float,
    sampled: int | None,
) -> tuple[Equation, Equation]:
    """The full model on `link`, with its mean risk held to `risk`. A variable with no axis counts by its states.

    The first has the covariance of the studies' average, and the second that of one new setting.
    """
    weights = population.weights
    terms = ((), *((part,) for variable in variables.values() for part in _parts(variable, axes.get(variable.name))))
    columns = design(terms, variables, population.patients)
    rough = full.project(columns, weights, link, risk)
    projection = full.project(columns, weights, link, risk, rough.coefficients)
    coefficients = projection.coefficients.copy()
    places = {name: [k for k, term in enumerate(terms) if term and term[0].variable == name] for name in variables}
    for name, variable in variables.items():
        own = places[name]
        if curve := full.monotone.get(name):
            coefficients[own] = _kept_to(curve.way, coefficients[own], variable, is_curve=name in axes)
    information = projection.information
    for name, axis in axes.items():
        own = places[name]
        coefficients[own] = flattened(coefficients[own], axis.knots, reaches[name], columns[:, own], information)
    numbers = {name: axis.numbers for name, axis in axes.items()}
    patients = Patients(len(weights), population.patients.codes, numbers)
    equation = _with_state_averages(Equation(link, terms, coefficients), variables, patients, weights)
    coefficients[0] += offsets_for(equation, factors, np.array([risk]))[0]
    equation = replace(equation, coefficients=coefficients)
    gradients = average_risk(equation, factors, Patients(1, {}), gradient=True)[1]
    assert gradients is not None
    gradient = gradients[0]
    jacobian = projection.jacobian
    jacobian[0] = -gradient[1:] @ jacobian[1:] / gradient[0]
    ours = slice(len(full.owner))
    average = jacobian @ full.posterior.covariance[ours, ours] @ jacobian.T
    if sampled:  # the intercept rests on a sample's mix of patients
        risks = to_risk(link, columns @ coefficients)[0]
        average[0, 0] += weights @ (risks - risk) ** 2 / sampled / gradient[0] ** 2
    local = average + jacobian * full.posterior.between.own[full.owner] @ jacobian.T
    return replace(equation, covariance=(average + average.T) / 2), replace(equation, covariance=(local + local.T) / 2)


def _parts(variable: Variable, axis: Axis | None) -> list[Part]:
    if axis:
        return [Part(variable.name, stretch=Stretch(low, high)) for low, high in pairwise(axis.knots)]
    return [Part(variable.name, code) for code in range(1, len(variable.states))]


def _kept_to(way: int, coefficients: Floats, variable: Variable, *, is_curve: bool) -> Floats:
    """A change of link can tip a nearly level stretch, or a state, the wrong way."""
    if is_curve:
        way = way or int(np.sign(coefficients.sum()))
    elif variable.is_continuous:
        way *= variable.trend
    return np.where(coefficients * way < 0, 0.0, coefficients)


def _with_state_averages(
    equation: Equation, variables: Mapping[str, Variable], patients: Patients, weights: Floats
) -> Equation:
    """With each stretch's average in each state, such that patients known by states alone keep their mean risk.

    A plain mean would keep their mean predictor instead. So each patient counts by the slope of the risk between the
    predictor at their numbers and that at their states, which is taken halfway.
    """
    exact = design(equation.terms, variables, patients) @ equation.coefficients
    banded = exact
    for _ in range(_AVERAGING_ROUNDS):
        counts = weights * (to_risk(equation.link, (exact + banded) / 2)[1] + 1e-12)
        terms = tuple(tuple(_averaged(part, patients, counts) for part in term) for term in equation.terms)
        banded = design(terms, variables, Patients(patients.size, patients.codes)) @ equation.coefficients
    return replace(equation, terms=terms)


def _averaged(part: Part, patients: Patients, weights: Floats) -> Part:
    if not part.stretch:
        return part
    codes, values = patients.codes[part.variable], part.stretch.at(patients.numbers[part.variable])
    means = np.bincount(codes, weights * values) / np.bincount(codes, weights)
    return replace(part, stretch=replace(part.stretch, by_state=tuple(means.round(6).tolist())))
