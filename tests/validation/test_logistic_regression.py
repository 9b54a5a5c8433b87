from math import exp

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit

from synthbn.validation.logistic_regression import fit_logistic


@pytest.mark.parametrize("is_probability", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_a_weighted_fit_equals_statsmodels(seed, is_probability):
    rng = np.random.default_rng(seed)
    design = np.column_stack([np.ones(300), rng.normal(60, 10, 300), rng.random((300, 2)) < 0.3])
    risk = expit(design @ [-4, 0.05, 1, -1] + rng.normal(size=300))
    event = risk if is_probability else rng.random(300) < risk
    weights = rng.uniform(0.5, 3, 300)
    expected = sm.GLM(event.astype(float), design, sm.families.Binomial(), var_weights=weights).fit(tol=1e-13)
    fit = fit_logistic(design, event, weights)
    assert fit.coefficients == pytest.approx(expected.params, rel=1e-8)
    assert fit.covariance == pytest.approx(expected.cov_params(), rel=1e-5)


@pytest.mark.parametrize(
    ("columns", "event"),
    [
        ([[0, 0, 1, 1]], [0, 0, 1, 1]),
        ([[0, 0, 1, 1]], [0, 1, 1, 1]),
        ([[0, 0, 1, 1]], [1, 1, 1, 1]),
        ([[0, 0, 1, 1], [1, 1, 0, 0]], [0, 1, 0, 1]),
    ],
)
def test_separated_patients_or_terms_that_repeat_have_no_fit(columns, event):
    assert fit_logistic(np.column_stack([np.ones(4), *columns]), np.array(event)) is None


@pytest.mark.parametrize("exposed", [1, 5])
def test_firths_fit_of_a_two_by_two_table_adds_a_half_to_each_cell(exposed):
    x, y = [0] * 10 + [1] * exposed, [1] * 3 + [0] * 7 + [1] * exposed
    fit = fit_logistic(np.column_stack([np.ones(len(x)), x]), np.array(y, dtype=float), firth=True)
    assert exp(fit.coefficients[1]) == pytest.approx((exposed + 0.5) / 0.5 / (3.5 / 7.5))
