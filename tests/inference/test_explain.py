"""Expected values come from arithmetic, from pyAgrum, and from Shapley's definition applied to pyAgrum's answers."""

from itertools import permutations
from math import log2

import numpy as np
import pyagrum as gum
import pytest
from networks import flat_network, known, network_of, node, patients_of, random_network, random_patients
from oracle import query

from synthbn.inference import explain
from synthbn.inference.agrum import to_pyagrum
from synthbn.inference.explain import break_down, drivers, example_patient
from synthbn.inference.risk import risks


def test_a_noisy_copy_of_a_fair_coin_has_one_bit_less_the_noise():
    y = node("y", [[0.9, 0.1], [0.1, 0.9]], ["x"], "outcome")
    x, idle = drivers(network_of(node("idle", [0.3, 0.7]), node("x", [0.5, 0.5]), y))
    assert x.information == x.information_share == pytest.approx(1 + 0.9 * log2(0.9) + 0.1 * log2(0.1))
    assert (x.lowest_state, x.lowest_risk, x.highest_state, x.highest_risk) == ("s0", 0.1, "s1", 0.9)
    assert (idle.information, idle.swing) == (0, 0)


@pytest.mark.parametrize("seed", range(5))
def test_information_and_ranges_equal_pyagrums(seed):
    network = random_network(seed)
    patient, net = random_patients(network, 1, seed, missing=0.7), to_pyagrum(network)
    given = known(patient, 0)
    found = drivers(network, patient)
    assert len(found) == len(network.factors) - len(given)
    for it in found:
        engine = gum.LazyPropagation(net)
        engine.setEvidence(given)
        engine.addJointTarget({"y", it.factor})
        both = np.array(engine.jointPosterior({"y", it.factor}).toarray())
        assert it.information == pytest.approx((both * np.log2(both / np.outer(both.sum(1), both.sum(0)))).sum())
        each = [query(network, given | {it.factor: k}, "y")[-1] for k in range(len(network[it.factor].states))]
        assert (it.lowest_risk, it.highest_risk) == pytest.approx((min(each), max(each)))


def test_a_state_that_nobody_has_keeps_its_risk_but_one_ruled_out_does_not():
    a, b = node("a", [0.5, 0.5, 0]), node("b", [[1, 0], [0.5, 0.5], [0, 1]], ["a"])
    network = network_of(a, b, node("y", [[0.9, 0.1], [0.8, 0.2], [0.1, 0.9]], ["a"], "outcome"))
    assert drivers(network)[0].highest_risk == pytest.approx(0.9)
    (only,) = drivers(network, patients_of(b=[1]))
    assert (only.lowest_state, only.highest_state, only.information) == ("s1", "s1", 0)
    assert np.isfinite(risks(network, example_patient(network, drivers(network))).risk).all()


@pytest.mark.parametrize("seed", range(3))
def test_contributions_are_the_mean_over_every_order(seed):
    network = random_network(seed, factors=4)
    patient = random_patients(network, 1, seed, missing=0)
    given = known(patient, 0)
    expected = dict.fromkeys(given, 0.0)
    for order in permutations(given):
        path = [query(network, {name: given[name] for name in order[:k]}, "y")[-1] for k in range(5)]
        for name, change in zip(order, np.diff(path), strict=True):
            expected[name] += change / 24
    found = break_down(network, patient)
    assert {it.factor: it.contribution for it in found.contributions} == pytest.approx(expected, abs=1e-12)
    assert (found.overall_risk, found.risk) == pytest.approx((path[0], path[-1]))


def test_sampled_contributions_add_up_repeat_and_lie_near_the_exact_ones(monkeypatch):
    network = flat_network(0, [2] * 7)
    patient = random_patients(network, 1, missing=0)
    exact = {it.factor: it.contribution for it in break_down(network, patient).contributions}
    monkeypatch.setattr(explain, "MOST_EXACT", 3)
    found = break_down(network, patient)
    assert found == break_down(network, patient)
    assert found.overall_risk + sum(it.contribution for it in found.contributions) == pytest.approx(found.risk)
    assert all(abs(it.contribution - exact[it.factor]) < 4 * it.se < 0.06 for it in found.contributions)
