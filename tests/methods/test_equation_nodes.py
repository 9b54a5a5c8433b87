from dataclasses import replace

import numpy as np
import pytest
from equations import EVENT, RISK, brute_force, equation_network, predictor, random_equation, random_factors
from networks import known, network_of, node, random_patients
from oracle import query

import synthbn
from synthbn.files.exchange.formats import WRITERS
from synthbn.inference.risk import risks
from synthbn.inference.score import posterior
from synthbn.inference.terms import every_profile
from synthbn.methods.shared.equation_nodes import outcome_nodes
from synthbn.model.equation import Equation, Part
from synthbn.model.problems import InputError
from synthbn.model.provenance import Described

# Kraisangka and Druzdzel, JMLR W&CP 2016;52:252, Table 2: each factor's coefficients after its reference state.
REVEAL = [[0.4624, 1.2801, 0.7737], [-0.8740, 0.3454, 1.1402], [-0.5455, 0.5210], [-0.6922, 0.6791], [-0.5317, 0.3756]]
REVEAL += [[beta] for beta in (0.7779, 0.6422, 0.5128, 0.3322, 0.3014, 0.5816, 1.4062)]


def largest_error(network, patients):
    return np.abs(posterior(network, patients, "y")[:, 1] - risks(network, patients).risk).max()


def test_a_small_model_is_one_exact_table():
    factors = random_factors(0, [3, 2, 4])
    equation = random_equation(0, factors, more=[(Part("x2", log=True), Part("x0"))])
    network = equation_network(equation, factors)
    assert network.outcome.parents == ("x0", "x1", "x2")
    assert query(network, {"x1": 1}, "y")[1] == pytest.approx(brute_force(equation, factors, {"x1": 1}), abs=1e-12)


def test_reveal_is_small_and_within_the_bound_for_every_patient():
    factors = random_factors(0, [len(betas) + 1 for betas in REVEAL], linked=0)
    coefficients = np.concatenate([[np.log(-np.log(0.9698))], *REVEAL])
    network = equation_network(replace(random_equation(0, factors, "cloglog"), coefficients=coefficients), factors)
    exact = 1 - 0.9698 ** np.exp(sum(np.ix_(*([0, *betas] for betas in REVEAL)))).ravel()
    assert np.abs(posterior(network, every_profile(network.factors), "y")[:, 1] - exact).max() < 0.001
    assert len(WRITERS[".bif"](network)) < 5e6


@pytest.mark.parametrize("link", RISK)
@pytest.mark.parametrize("seed", range(3))
def test_a_chain_with_interactions_is_within_the_bound_for_every_patient(link, seed):
    factors = random_factors(seed, [3] * 9 + [2, 2])
    by_sex = [(Part("x10", 1), Part(f"x{place}", log=True)) for place in range(9)]
    equation = random_equation(seed, factors, link, [*by_sex, (Part("x2", 1), Part("x5", 2))], spread=0.3)
    network = equation_network(equation, factors)
    assert link == "log" or any(each.role == "helper" for each in network.nodes)
    assert largest_error(network, every_profile(network.factors)) < 0.001


def test_pyagrum_reads_a_chain_over_dependent_factors():
    factors = random_factors(1, [3] * 16)
    network = equation_network(random_equation(1, factors), factors)
    patients = random_patients(network, 3, missing=0.6)
    found = [query(network, known(patients, row), "y")[1] for row in range(3)]
    assert found == pytest.approx(risks(network, patients).risk, abs=0.001)


def test_a_chain_is_exact_while_the_sums_are_few():
    factors = random_factors(0, [2] * 20)
    network = equation_network(replace(random_equation(0, factors), coefficients=np.array([-3, *[0.3] * 20])), factors)
    assert largest_error(network, random_patients(network, 100)) < 1e-10


@pytest.mark.parametrize("count", [3, 10])
def test_offsets_by_time_and_stratum_are_added_to_the_predictor(count):
    factors = random_factors(0, [3] * count)
    equation, time = random_equation(0, factors, "cloglog"), node("t", [0.25] * 4, role="time")
    offsets = np.array([[-np.inf] * 3, [-4, -3, -np.inf], [-1, 0, -2], [0.5, 1, 2]])
    network = network_of(
        *factors, time, *outcome_nodes(equation, factors, EVENT, Described(), ([time, factors[1]], offsets))
    )
    patients = random_patients(network, 200, missing=0)
    patients.codes["t"] = np.arange(200, dtype=np.int16) % 4
    sums = [predictor(equation, factors, known(patients, row)) for row in range(200)]
    found = posterior(network, patients, "y")[:, 1]
    assert found == pytest.approx(RISK["cloglog"](sums + offsets[patients.codes["t"], patients.codes["x1"]]), abs=0.001)
    assert not found[::4].any()


def test_helpers_keep_clear_of_the_users_names():
    factors = [node(f"Partial_Sum_{number}", [0.5, 0.5]) for number in range(16)]
    helpers = outcome_nodes(random_equation(0, factors), factors, EVENT, Described())[:-1]
    assert helpers
    assert not {each.name.lower() for each in helpers} & {each.name.lower() for each in factors}


def test_an_intercept_alone_is_a_table_with_no_parents():
    (outcome,) = outcome_nodes(Equation("logit", ((),), np.zeros(1)), [], EVENT, Described())
    assert outcome.table.tolist() == [0.5, 0.5]


def test_a_model_too_large_for_tables_scores_patients_and_is_not_exported(tmp_path):
    factors = random_factors(0, [5] * 60)
    equation = random_equation(0, factors, spread=3)
    network = equation_network(equation, factors)
    (case,) = synthbn.scenario(network, given={node.name: node.states[0] for node in factors}).value
    assert case.risk == pytest.approx(1 / (1 + np.exp(1.5)))  # the intercept alone
    with pytest.raises(InputError, match="too large"):
        synthbn.export(network, tmp_path / "n.bif")
