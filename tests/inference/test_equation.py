from dataclasses import replace

import numpy as np
import pytest
from equations import RISK, brute_force, equation_network, predictor, random_equation, random_factors
from networks import known, node, patients_of, random_network, random_patients
from oracle import query
from scipy.stats import binom

from synthbn.inference import equation as scoring
from synthbn.inference.cases import standard_cases
from synthbn.inference.equation import average_risk
from synthbn.inference.risk import risks
from synthbn.inference.score import ImpossibleEvidence
from synthbn.inference.terms import design
from synthbn.model.equation import Equation, Part
from synthbn.model.patients import Patients
from synthbn.model.problems import InputError

AGE, SEX = Part("x0", log=True, centre=0.5, scale=2), Part("x1", 1)
MORE = ((AGE,), (AGE, AGE), (AGE, SEX), (SEX, Part("x2"), AGE), (Part("x3", 2), Part("x4")))


@pytest.fixture(params=["listing", "series"])
def each_method(request, monkeypatch):
    monkeypatch.setattr(scoring, "_PER_SERIES_STATE", 0 if request.param == "series" else 1e9)


def case(link, seed=0):
    factors = random_factors(seed, [3, 2, 4, 3, 2])
    equation = random_equation(seed, factors, link, MORE)
    patients = random_patients(equation_network(equation, factors), 25, seed, missing=0.45)
    rng = np.random.default_rng(seed)
    ages = np.where(rng.random(25) < 0.5, rng.uniform(1, 3, 25), np.nan)
    return equation, factors, replace(patients, numbers={"x0": ages}), rng.normal(size=25)


def test_a_number_part_takes_the_patients_number_or_else_the_typical_one():
    variables = {each.name: each.variable for each in random_factors(0, [3, 2])}
    patients = replace(patients_of(x0=[2, 2], x1=[1, 0]), numbers={"x0": np.array([np.e, np.nan])})
    typical = (np.log(3) - 0.5) / 2
    expected = [[1, 0.25, 0.0625, 0.25], [1, typical, typical**2, 0]]
    assert design([(), *MORE[:3]], variables, patients) == pytest.approx(np.array(expected))


@pytest.mark.parametrize("link", RISK)
@pytest.mark.parametrize("seed", range(2))
def test_risks_are_those_of_brute_force(each_method, link, seed):
    equation, factors, patients, offsets = case(link, seed)
    numbers = [{} if np.isnan(age) else {"x0": age} for age in patients.numbers["x0"]]
    expected = [brute_force(equation, factors, known(patients, row), numbers[row], offsets[row]) for row in range(25)]
    assert average_risk(equation, factors, patients, offset=offsets)[0] == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("link", RISK)
def test_the_gradient_is_that_of_finite_differences(each_method, link):
    equation, factors, patients, offsets = case(link)

    def risk(step):
        moved = replace(equation, coefficients=equation.coefficients + step)
        return average_risk(moved, factors, patients, offset=offsets)[0]

    expected = np.stack([(risk(step) - risk(-step)) / 2e-6 for step in 1e-6 * np.eye(len(equation.terms))], axis=1)
    found = average_risk(equation, factors, patients, offset=offsets, gradient=True)[1]
    assert found == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize(("link", "error"), [("logit", 1e-12), ("cloglog", 1e-12), ("log", 1e-3)])
def test_sixty_unknown_factors_give_the_binomial_mean(link, error):
    factors = [node(f"x{place}", [0.7, 0.3]) for place in range(60)]
    equation = Equation(link, ((), *((Part(each.name, 1),) for each in factors)), np.array([-9, *[0.5] * 60]))
    expected = binom.pmf(np.arange(61), 60, 0.3) @ RISK[link](-9 + 0.5 * np.arange(61))
    assert average_risk(equation, factors, Patients(1, {}))[0] == pytest.approx([expected], abs=error)


def test_a_known_root_counts_at_prevalence_zero_and_impossible_values_are_named(each_method):
    factors = [node("a", [1, 0]), node("b", [[1, 0], [0.25, 0.75]], ["a"])]
    equation = Equation("logit", ((), (Part("a", 1),), (Part("b", 1),)), np.array([-1, 1, np.log(3)]))
    assert average_risk(equation, factors, patients_of(a=[1]))[0] == pytest.approx([0.25 * 0.5 + 0.75 * 0.75])
    with pytest.raises(ImpossibleEvidence) as caught:
        average_risk(equation, factors, patients_of(a=[0, 1, -1], b=[1, 1, 1]))
    assert caught.value.rows.tolist() == [0, 2]


def test_infinite_offsets_give_certainty_and_nobody_gives_nothing(each_method):
    equation, factors, patients, _ = case("cloglog")
    risk, gradient = average_risk(equation, factors, patients, offset=-np.inf, gradient=True)
    assert not risk.any()
    assert not gradient.any()
    assert average_risk(equation, factors, patients, offset=np.inf)[0] == pytest.approx(1, abs=1e-12)
    assert average_risk(equation, factors, Patients(0, {}), gradient=True)[1].shape == (0, len(equation.terms))


def test_an_intercept_alone_gives_everyone_its_risk():
    found = average_risk(Equation("logit", ((),), np.zeros(1)), random_factors(0, [2, 2], 0), Patients(2, {}))[0]
    assert found.tolist() == [0.5, 0.5]


def test_too_many_unknown_interactions_are_refused():
    factors = random_factors(0, [3] * 24)
    equation = random_equation(0, factors, more=[(Part(f"x{n}"), Part(f"x{n + 12}")) for n in range(12)])
    with pytest.raises(InputError, match="interact in too many ways"):
        average_risk(equation, factors, Patients(1, {}))


@pytest.mark.parametrize("link", ["logit", "cloglog"])
def test_a_complete_patients_interval_is_walds(link):
    factors = random_factors(0, [2, 3])
    equation = random_equation(0, factors, link)
    found = risks(equation_network(equation, factors), patients_of(x0=[1], x1=[2]))
    x = np.array([1, 1, 0, 1])
    ends = x @ equation.coefficients + np.array([-1, 0, 1]) * 1.959963985 * np.sqrt(x @ equation.covariance @ x)
    assert np.concatenate([found.lower, found.risk, found.upper]) == pytest.approx(RISK[link](ends))


@pytest.mark.parametrize(("intercept", "risk"), [(-60, 0), (60, 1)])
def test_a_risk_at_zero_or_one_has_a_narrow_interval(each_method, intercept, risk):
    equation, factors, patients, _ = case("cloglog")
    equation.coefficients[0] = intercept
    found = risks(equation_network(equation, factors), patients)
    assert np.concatenate([found.lower, found.upper]) == pytest.approx(risk, abs=1e-9)


def test_a_network_with_no_equation_is_scored_from_its_tables():
    network = random_network(0)
    found = risks(network, patients_of(x0=[1]))
    assert found.probabilities[0] == pytest.approx(query(network, {"x0": 1}, "y"))
    assert found.lower is None


def test_the_standard_cases_of_a_large_model_have_each_factor_at_its_least_middle_and_greatest_effect():
    factors = random_factors(0, [3] * 30)
    equation = random_equation(0, factors, spread=0.2)
    _, cases = standard_cases(equation_network(equation, factors))
    effects = np.sort(np.column_stack([np.zeros(30), equation.coefficients[1:].reshape(30, 2)]))
    found = [predictor(equation, factors, known(cases, row)) for row in range(3)]
    assert found == pytest.approx(equation.coefficients[0] + effects.sum(axis=0))
