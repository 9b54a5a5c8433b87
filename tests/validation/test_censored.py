import numpy as np
import pandas as pd
import pytest
from support import DATA

from synthbn.model.timeline import Duration
from synthbn.validation.censored import censored_auc, censored_calibration, censored_paired_test, censored_two_by_two
from synthbn.validation.concordance import harrell_c
from synthbn.validation.follow_up import FollowUp, incidence
from synthbn.validation.roc import auc, tally
from synthbn.validation.thresholds import two_by_two


def simulated(seed, n=150, competing=0.0):
    """Whole-number times and rounded risks, so that every kind of tie occurs."""
    rng = np.random.default_rng(seed)
    risk = rng.uniform(0.1, 0.9, n).round(1)
    ends = np.ceil([rng.exponential(8 / -np.log1p(-risk)), rng.uniform(0, 20, n)])
    ended, other = ends[0] <= ends[1], rng.random(n) < competing
    return risk, FollowUp(ends.min(axis=0), ended & ~other, ended & other, Duration(8))


@pytest.mark.parametrize("seed", range(5))
def test_c_equals_a_count_of_every_pair(seed):
    risk, it = simulated(seed)
    first = it.event[:, None] & ((it.time[:, None] < it.time) | (it.time[:, None] == it.time) & ~it.event)
    wins = (risk[:, None] > risk) + (risk[:, None] == risk) / 2
    assert harrell_c(risk, it.time, it.event).estimate == pytest.approx(wins[first].mean(), abs=1e-12)


@pytest.mark.parametrize("competing", [0, 0.4])
def test_the_weights_give_the_aalen_johansen_risk_and_its_standard_error(competing):
    _, it = simulated(1, competing=competing)
    assert it.weight.sum() == pytest.approx(150)
    assert not it.weight[it.lost].any()
    assert it.mean(it.case) == pytest.approx(incidence(it, np.array([8.0]))[0], abs=1e-12)


def test_cumulative_incidence_on_pbc_equals_a_plain_sum():
    pbc = pd.read_csv(DATA / "pbc.csv")
    free, risk = 1.0, 0.0
    for time, ending in pbc[pbc.time <= 2000].groupby("time").status:
        at_risk = (pbc.time >= time).sum()
        risk, free = risk + free * (ending == 2).sum() / at_risk, free * (1 - (ending > 0).sum() / at_risk)
    it = FollowUp(pbc.time.to_numpy(float), pbc.status.to_numpy() == 2, pbc.status.to_numpy() == 1, Duration(2000))
    assert incidence(it, np.array([2000.0, 9000.0])) == [(pytest.approx(risk), pytest.approx(0.024, abs=2e-3)), None]


def test_without_censoring_the_measures_are_the_plain_ones():
    risk, it = simulated(2)
    it = FollowUp(np.where(it.event, it.time, 8), it.event, it.competing, it.horizon)
    plain, table = auc(tally(risk, it.case)), two_by_two(risk, it.case, 0.5)
    assert censored_auc(risk, it).estimate == pytest.approx(plain.estimate)
    assert censored_auc(risk, it).se == pytest.approx(plain.se, rel=0.02)  # DeLong divides by n - 1
    found, shares = censored_two_by_two(risk, it, 0.5)
    assert found == table
    for name, measure in table.measures().items():
        assert vars(shares[name]) == pytest.approx(vars(measure))


def test_standard_errors_agree_with_the_jackknife():
    risk, it = simulated(3, n=200, competing=0.3)
    other = (risk + np.random.default_rng(0).random(200)) / 2

    def measures(rows):
        part = it.take(rows)
        found, pair = censored_calibration(risk[rows], part), censored_paired_test("ab", risk[rows], other[rows], part)
        each = (censored_auc(risk[rows], part), found.brier, found.calibration_slope)
        return [(m.estimate, (m.upper - m.lower) / 3.92) for m in each] + [(pair.difference, pair.se)]

    left_out = np.array([measures(np.arange(200) != k) for k in range(200)])[..., 0]
    assert np.array(measures(np.arange(200)))[:, 1] == pytest.approx(left_out.std(axis=0) * 199**0.5, rel=0.07)
