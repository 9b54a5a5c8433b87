import numpy as np
import pytest

from synthbn.methods.learned.imputation import imputed_by_draws, imputed_by_mode
from synthbn.methods.learned.performance import auc_within_folds
from synthbn.methods.learned.sample import Sample, banded, quantile_cuts
from synthbn.model.patients import Patients
from synthbn.model.variable import Variable


def test_cuts_are_quartiles_and_ties_merge_them():
    assert quantile_cuts(np.arange(101.0), 4) == [25, 50, 75]
    assert quantile_cuts(np.array([0.0] * 90 + [*range(1, 11)]), 4) == [1]
    assert quantile_cuts(np.array([*range(20, 30)] + [30.0] * 90), 4) == [30]


@pytest.mark.parametrize("seed", range(20))
def test_bands_are_never_empty_and_hold_every_number(seed):
    rng = np.random.default_rng(seed)
    numbers = (rng.normal(size=50) ** 3).round(seed % 3) * 10.0 ** rng.integers(-5, 7)
    cuts = quantile_cuts(numbers, 2 + seed % 7)
    variable, anywhere = banded("x", cuts), np.array([-1e300, 1e300, *cuts, *numbers])
    assert set(variable.locate(numbers)) == set(range(len(variable.states)))
    assert (variable.locate(anywhere) == np.searchsorted(cuts, anywhere, side="right")).all()


def test_a_number_is_imputed_from_its_neighbour_and_a_category_by_its_mode():
    x = np.arange(100.0)
    numbers = {"a": x, "b": np.where(np.isin(x, (10, 90)), np.nan, 2 * x)}
    variables = (banded("a", [50]), banded("b", [100]), Variable("c", ("p", "q")), Variable("y", ("0", "1")))
    codes = {v.name: v.locate(numbers[v.name]) for v in variables[:2]}
    codes |= {name: np.array([-1, 0, *[1] * 98], dtype=np.int16) for name in "cy"}
    filled = imputed_by_mode(Sample(variables, Patients(100, codes, numbers), ("y",), frozenset(), {}))
    assert (filled[1, 10], filled[1, 90], filled[2, 0], filled[3, 0]) == (0, 1, 1, -1)


def test_draws_keep_a_factors_distribution_and_its_link_to_the_outcome():
    """Expected values are those of the same simulated patients before 40% of the factor was blanked."""
    rng = np.random.default_rng(0)
    x = rng.choice(3, 4000, p=[0.5, 0.3, 0.2])
    y = rng.random(4000) < 0.1 + 0.3 * x
    codes = {"x": np.where(rng.random(4000) < 0.4, -1, x).astype(np.int16), "y": y.astype(np.int16)}
    variables = (Variable("x", ("a", "b", "c")), Variable("y", ("0", "1")))
    sample = Sample(variables, Patients(4000, codes), ("y",), frozenset(), {})
    filled = imputed_by_draws(sample, rng)[0]
    for state in range(3):
        assert (filled == state).mean() == pytest.approx((x == state).mean(), abs=0.025)
        assert y[filled == state].mean() == pytest.approx(y[x == state].mean(), abs=0.04)


def test_the_interval_of_the_auc_covers_the_binormal_truth():
    """Two unit normals one SD apart have an AUC of Phi(1 / sqrt 2) = 0.7602."""
    rng, folds = np.random.default_rng(0), np.arange(200) % 5
    events = rng.random((300, 200)) < 0.3
    found = [auc_within_folds(1 / (1 + np.exp(-rng.normal(event))), event, folds) for event in events]
    assert 0.92 <= np.mean([it.lower <= 0.7602 <= it.upper for it in found]) <= 0.98
