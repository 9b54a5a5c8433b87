from types import SimpleNamespace

import numpy as np
import pytest
from equations import random_factors
from networks import network_of, node, patients_of
from oracle import query

from synthbn.methods.shared.factors import dependent_factors, sample_factors
from synthbn.model.patients import Patients
from synthbn.model.problems import Log
from synthbn.model.variable import Variable


def learn(sizes, reference, typed=None):
    variables = {name: Variable(name, tuple("pqrst"[:size])) for name, size in sizes.items()}
    specs = {name: SimpleNamespace(prevalence=(typed or {}).get(name)) for name in sizes}
    model = SimpleNamespace(variables=variables, spec=SimpleNamespace(variables=specs))
    return dependent_factors(model, list(sizes), reference, Log())


def from_counts(counts, typed=None):
    counts = np.array(counts)
    a, b = np.repeat(np.indices(counts.shape).reshape(2, -1), counts.ravel(), axis=1)
    return learn(dict(zip("ab", counts.shape, strict=True)), patients_of(a=a, b=b), typed)


def test_a_forest_is_recovered_from_incomplete_patients():
    copy = np.array([[0.8, 0.2], [0.3, 0.7]])
    truth = [node("a", [0.4, 0.6]), node("b", copy, "a"), node("c", copy, "b"), node("d", [0.5, 0.5])]
    rng = np.random.default_rng(0)
    reference = sample_factors(truth, Patients(20_000, {}), rng)
    for codes in reference.codes.values():
        codes[rng.random(20_000) < 0.2] = -1
    found = learn(dict.fromkeys("acdb", 2), reference)
    assert [(each.name, each.parents) for each in found] == [(each.name, each.parents) for each in truth]
    assert found[2].table == pytest.approx(copy, abs=0.02)
    assert found[2].source.dependence.parent == "b"


def test_typed_prevalences_hold_and_the_odds_ratio_is_kept():
    a, b = from_counts([[80, 20], [30, 70]], {"a": (0.9, 0.1), "b": (0.25, 0.75)})
    assert a.table == pytest.approx([0.9, 0.1])
    assert a.table @ b.table == pytest.approx([0.25, 0.75], abs=1e-12)
    assert b.table[0, 0] * b.table[1, 1] / b.table[0, 1] / b.table[1, 0] == pytest.approx(80.5 * 70.5 / 20.5 / 30.5)


def test_every_state_stays_possible_under_every_parent_state():
    a, b = from_counts([[100, 0, 0], [0, 100, 0], [0, 0, 0]])
    assert b.parents == ("a",)
    assert (b.table > 0).all()
    assert a.table @ b.table == pytest.approx([0.5, 0.5, 0], abs=1e-8)


def test_few_patients_or_none_give_no_arc():
    assert not from_counts([[44, 5], [5, 45]])[1].parents
    assert from_counts([[45, 5], [5, 45]])[1].parents
    assert not any(each.parents for each in learn({"a": 2, "b": 2}, None))


@pytest.mark.parametrize("turn", [np.array, np.transpose])
def test_a_state_held_by_one_patient_does_not_reveal_their_other_value(turn):
    # The same totals, with the one patient in the last state having either value.
    one = from_counts(turn([[90, 20], [19, 71], [1, 0]]))[1]
    other = from_counts(turn([[90, 20], [20, 70], [0, 1]]))[1]
    assert one.parents
    assert np.array_equal(one.table, other.table)


@pytest.mark.parametrize("counts", [[[60, 0], [40, 90]], [[60, 0, 30], [40, 90, 30], [20, 80, 70]]])
def test_a_cell_of_a_handful_of_patients_cannot_be_counted_from_the_table(counts):
    swap = np.pad([[-1, 1], [1, -1]], (0, len(counts) - 2))  # keeps the totals
    nodes = [from_counts(counts + few * swap)[1] for few in range(5)]
    assert nodes[0].parents
    assert all(np.array_equal(each.table, nodes[0].table) for each in nodes)


def test_draws_follow_pyagrums_posterior_and_keep_what_is_known():
    factors = random_factors(3, [3, 2, 3, 2, 3], linked=1)
    network = network_of(*factors, node("y", [0.5, 0.5], role="outcome"))
    drawn = sample_factors(factors, patients_of(x2=[1] * 20_000, x4=[0] * 20_000), np.random.default_rng(0))
    for each in factors:
        shares = np.bincount(drawn.codes[each.name], minlength=len(each.states)) / 20_000
        assert shares == pytest.approx(query(network, {"x2": 1, "x4": 0}, each.name), abs=0.015)


def test_a_known_root_is_kept_at_prevalence_zero():
    factors = [node("a", [1, 0]), node("b", np.eye(2), "a")]
    assert sample_factors(factors, patients_of(a=[1, -1]), np.random.default_rng(0)).codes["b"].tolist() == [1, 0]
