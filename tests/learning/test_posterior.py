"""Expected values are the conjugate Normal's, and scipy's densities and moments."""

import numpy as np
import pytest
from scipy import stats

from synthbn.methods.updating.posterior import Normal, collapsed, kept_positive, posterior_mixture


def normal(mean, variance):
    return Normal(np.atleast_1d(mean).astype(float), np.atleast_2d(variance).astype(float))


def measured(value):
    """The first coefficient, seen once with variance 1."""

    def likelihood(beta):
        first = np.eye(len(beta))[0]
        return -((value - beta[0]) ** 2) / 2, (value - beta[0]) * first, np.outer(first, first)

    return likelihood


def test_a_mixture_is_reweighted_by_each_components_marginal_likelihood():
    found = posterior_mixture([(0.9, normal(0, 0)), (0.1, normal(0, 3))], measured(4))
    odds = 0.1 * stats.norm.pdf(4, scale=2) / (0.9 * stats.norm.pdf(4))
    wide = odds / (1 + odds)
    assert found[1][0] == pytest.approx(wide)
    whole = collapsed(found)
    assert whole.mean[0] == pytest.approx(3 * wide)
    assert whole.covariance[0, 0] == pytest.approx(wide * (0.75 + 9) - (3 * wide) ** 2)


def test_coefficients_tied_by_a_singular_prior_move_together():
    ((_, found),) = posterior_mixture([(1.0, normal([0, 0], [[1, 2], [2, 4]]))], measured(3))
    assert found.mean == pytest.approx([1.5, 3])
    assert found.covariance == pytest.approx(np.array([[0.5, 1], [1, 2]]))


@pytest.mark.parametrize("mean", [-12, -1, 0.5, 9])
def test_a_slope_kept_positive_has_the_truncated_normals_moments(mean):
    found, peer = kept_positive(normal(mean, 4), np.ones(1)), stats.truncnorm(-mean / 2, np.inf, mean, 2)
    assert (found.mean[0], found.covariance[0, 0]) == pytest.approx((peer.mean(), peer.var()))
