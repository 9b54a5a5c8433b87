import json
import re
from itertools import product

import numpy as np
import pytest
from scipy.special import ndtr
from scipy.stats import truncnorm
from support import shared

from synthbn.methods.ranked.table import TooLarge, ranked_table
from synthbn.model.network import RankedRule


def enumerated_row(rule, sizes, states, size):
    """The published formulas, point by point, with scipy's truncated Normal."""
    x = np.array(list(product(*(np.linspace(j / k, (j + 1) / k, 5) for j, k in zip(states, sizes, strict=True)))))
    w, n, sd = np.array(rule.weights), len(sizes), rule.variance**0.5
    if rule.function == "mean":
        mean = x @ w / w.sum()
    elif rule.function == "mix":
        mean = (w[0] * x.min(1) + w[1] * x.max(1)) / w.sum()
    else:
        each = [(w[i] * x[:, i] + np.delete(x, i, 1).sum(1)) / (w[i] + n - 1) for i in range(n)]
        mean = getattr(np, rule.function)(each, axis=0)
    return np.diff(truncnorm.cdf(np.linspace(0, 1, size + 1)[:, None], -mean / sd, (1 - mean) / sd, mean, sd).mean(1))


def test_tables_equal_agenarisks():
    tables = json.loads(shared("reference/agenarisk_tables.json").read_text())["tables"]
    assert len(tables) == 25
    for table in tables:
        formula, parents = table["mean"], table["parents"]
        typed = {name: float(weight) for weight, name in re.findall(r"(\d+\.\d+)[,*](\w+)", formula)}
        function = formula[1:4] if formula.startswith(("wmin", "wmax")) else "mean"
        rule = RankedRule(function, tuple(typed.get(parent, 1) for parent in parents), table["variance"])
        expected = np.array(table["probabilities"]).T
        found = ranked_table(rule, table["parent_states"], expected.shape[1])
        np.testing.assert_allclose(found.reshape(expected.shape), expected, rtol=0, atol=1e-6)


@pytest.mark.parametrize("variance", [1e-5, 0.01, 5])
@pytest.mark.parametrize(
    ("function", "weights"), [("mean", (0.7, 0, 2.2)), ("min", (1, 4, 2.5)), ("max", (3, 1, 1.5)), ("mix", (1, 3))]
)
def test_each_function_equals_enumeration(function, weights, variance):
    rule, sizes = RankedRule(function, weights, variance), (2, 3, 2)
    table = ranked_table(rule, sizes, 4)
    for states in np.ndindex(sizes):
        np.testing.assert_allclose(table[states], enumerated_row(rule, sizes, states, 4), rtol=0, atol=1e-7)


@pytest.mark.parametrize("variance", [1e-5, 0.0005, 0.01])
def test_a_mean_of_ten_parents_is_accurate_and_in_order_even_in_the_tails(variance):
    sizes, weights = (3, 2, 2, 3, 2, 2, 3, 2, 3, 2), np.random.default_rng(1).random(10)
    weights[[2, 5, 6]] = 0  # leaves few enough points to enumerate
    table = ranked_table(RankedRule("mean", tuple(weights), variance), sizes, 3)
    assert table.min() >= 0
    np.testing.assert_allclose(table.sum(-1), 1, rtol=0, atol=1e-13)
    assert all((np.diff(table[..., -1], axis=axis) >= 0).all() for axis in range(10))

    steps = weights / weights.sum() / sizes
    offsets = sum(np.ix_(*(step * np.linspace(0, 1, 5) for step in steps if step))).ravel()
    for states in [(0,) * 10, *np.random.default_rng(2).integers(sizes, size=(12, 10))]:
        upper = ndtr((steps @ states + offsets - np.linspace(0, 1, 4)[:, None]) / variance**0.5)
        expected = (-np.diff(upper, axis=0) / (upper[0] - upper[-1])).mean(1)
        np.testing.assert_allclose(table[tuple(states)], expected, rtol=0, atol=1e-6)
        assert table[tuple(states)][-1] == pytest.approx(expected[-1], rel=1e-3, abs=1e-300)


def test_a_vast_variance_gives_a_uniform_table():
    np.testing.assert_allclose(ranked_table(RankedRule("mean", (1, 2), 1e40), (2, 3), 4), 0.25, atol=1e-8)


@pytest.mark.parametrize(
    ("function", "parents", "variance", "words"),
    [("mean", 30, 0.01, "5,000,000"), ("min", 7, 0.01, '"min"'), ("mean", 10, 1e-14, "1e-14")],
)
def test_a_table_past_a_limit_is_refused(function, parents, variance, words):
    with pytest.raises(TooLarge, match=words):
        ranked_table(RankedRule(function, (1,) * parents, variance), (3,) * parents, 3)


@pytest.mark.parametrize(("weights", "variance"), [((0, 0), 0.01), ((2, -1), 0.01), ((1, 1), 0)])
def test_a_rule_that_defines_no_table_is_refused(weights, variance):
    with pytest.raises(ValueError, match="variance above 0"):
        ranked_table(RankedRule("mean", weights, variance), (2, 2), 3)
