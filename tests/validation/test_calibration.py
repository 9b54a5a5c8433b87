import numpy as np
import pytest
from scipy import stats
from scipy.special import expit, logit
from sklearn.metrics import brier_score_loss
from statsmodels.discrete.discrete_model import Logit

from synthbn.model.problems import Log
from synthbn.validation.calibration import calibration, observed_expected, slope
from synthbn.validation.summary import Prediction, assess


def cohort(seed, size=500):
    rng = np.random.default_rng(seed)
    risk = rng.integers(1, 90, size) / 100
    return risk, rng.random(size) < expit(0.6 * logit(risk) - 0.5)


def judged(risk, event, calibrated=True):
    log, model = Log(), Prediction("A", risk, calibrated, 0.3, np.zeros(len(risk), dtype=bool))
    return assess([model], event.astype(float), np.arange(len(risk)), log, threshold=None), log.problems


@pytest.mark.parametrize("seed", range(3))
def test_brier_score_and_slope_agree_with_scikit_learn_scipy_and_statsmodels(seed):
    risk, event = cohort(seed)
    found = calibration(risk, event)
    assert found.brier.estimate == pytest.approx(brier_score_loss(event, risk))
    expected = stats.norm.interval(0.95, found.brier.estimate, stats.sem((risk - event) ** 2))
    assert (found.brier.lower, found.brier.upper) == pytest.approx(expected)
    peer = Logit(event, np.c_[np.ones(len(risk)), logit(risk)]).fit(disp=False)
    assert list(vars(found.calibration_slope).values()) == pytest.approx([peer.params[1], *peer.conf_int()[1]])


def test_the_slope_of_two_risks_is_their_log_odds_ratio_with_woolfs_interval():
    risk, event = np.repeat(expit([-1.0, 1.0]), 50), np.repeat([True, False, True, False], [10, 40, 30, 20])
    centre, reach = np.log(30 * 40 / (10 * 20)) / 2, 1.959964 * np.sqrt(1 / 10 + 1 / 40 + 1 / 30 + 1 / 20) / 2
    assert list(vars(slope(risk, event)).values()) == pytest.approx([centre, centre - reach, centre + reach])


@pytest.mark.parametrize("risk", [[0.3, 0.3, 0.3, 0.3], [0, 0.2, 0.3, 1], [0.1, 0.2, 0.2, 0.4]])
def test_the_slope_is_undefined_where_risks_do_not_overlap(risk):
    assert slope(np.array(risk), np.array([False, False, True, True])).estimate is None


def test_observed_over_expected_by_arithmetic():
    found, reach = observed_expected(np.full(100, 0.1), np.arange(100) < 20), np.exp(1.959964 * 0.2)
    assert list(vars(found).values()) == pytest.approx([2, 2 / reach, 2 * reach])


def test_groups_hold_everyone_whatever_the_row_order():
    risk, event = cohort(0)
    first, second = calibration(risk, event).groups, calibration(risk[::-1], event[::-1]).groups
    assert [group.observed for group in first] == [group.observed for group in second]
    assert (len(first), sum(group.patients for group in first)) == (10, 500)


def test_net_benefit_equals_a_count_at_each_threshold():
    risk, event = cohort(1)
    rows = judged(risk, event)[0].decision_rows()
    assert len(rows) > 40
    for row in rows:
        called, odds = risk >= row["threshold"], row["threshold"] / (1 - row["threshold"])
        assert row["net_benefit"] == pytest.approx((called & event).mean() - (called & ~event).mean() * odds)
        assert row["treat_all"] == pytest.approx(event.mean() - (~event).mean() * odds)


def test_a_score_gets_no_calibration_and_a_note_says_why():
    found, said = judged(*cohort(0), calibrated=False)
    assert not {"brier", "calibration_slope", "observed_expected"} & found.to_json().keys()
    assert found.calibration_rows() == found.decision_rows() == []
    assert "only orders patients" in said[-1].message
