from itertools import product

import numpy as np
import pytest
from networks import network_of, node, random_network
from oracle import query
from scipy.special import expit

from synthbn.inference import cases
from synthbn.inference.cases import extreme_cases, standard_cases
from synthbn.inference.risk import risks


@pytest.fixture(params=["enumeration", "ascent"])
def each_search(request, monkeypatch):
    if request.param == "ascent":
        monkeypatch.setattr(cases, "MAX_PROFILES", 0)


def outcome(risks, parents):
    risks = np.asarray(risks)
    return node("y", np.stack([1 - risks, risks], -1), parents, "outcome")


@pytest.mark.parametrize("seed", range(3))
def test_the_extremes_are_those_of_pyagrum_over_all_profiles(seed):
    network = random_network(seed, factors=3)
    states = product(*(range(len(factor.states)) for factor in network.factors))
    risks = [query(network, dict(zip(("x0", "x1", "x2"), codes, strict=True)), "y")[-1] for codes in states]
    found = [query(network, case, "y")[-1] for case in extreme_cases(network)]
    assert found == pytest.approx([min(risks), max(risks)], abs=1e-12)


@pytest.mark.parametrize("intercept", [0, -80])
def test_an_additive_model_has_each_factor_at_its_own_extreme_and_ties_go_outwards(each_search, intercept):
    effects = {"a": [0, 2, -1], "b": [1, 0], "c": [0, 0, 0], "d": [0, 0, 1, 1]}
    factors = [node(name, np.full(len(each), 1 / len(each))) for name, each in effects.items()]
    network = network_of(*factors, outcome(expit(intercept + sum(np.ix_(*effects.values()))), effects))
    assert extreme_cases(network) == ({"a": 2, "b": 1, "c": 0, "d": 0}, {"a": 1, "b": 0, "c": 2, "d": 3})


def test_impossible_profiles_are_skipped(each_search):
    factors = node("a", [0.6, 0.4]), node("b", [[0.5, 0.5], [1, 0]], ["a"])
    network = network_of(*factors, outcome([[0.1, 0.3], [0.4, 0.9]], "ab"))
    assert extreme_cases(network) == ({"a": 0, "b": 0}, {"a": 1, "b": 0})


def test_the_middle_case_leaves_unknown_what_the_other_factors_rule_out():
    outcome = node("y", [[0.9, 0.1], [0.5, 0.5], [0.1, 0.9]], ["copy"], "outcome")
    network = network_of(node("x", np.full(3, 1 / 3)), node("copy", np.eye(3), ["x"]), outcome)
    assert risks(network, standard_cases(network)[1]).risk == pytest.approx([0.1, 0.5, 0.9])


def test_a_factor_that_the_others_screen_off_is_unknown_in_the_standard_cases():
    table = [[0.8, 0.2], [0.3, 0.7]]
    network = network_of(node("far", [0.5, 0.5]), node("near", table, ["far"]), node("y", table, ["near"], "outcome"))
    patients = standard_cases(network)[1]
    assert (patients.codes_of("far").tolist(), patients.codes_of("near").tolist()) == ([-1, -1, -1], [0, -1, 1])
