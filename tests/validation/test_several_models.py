"""The paired test of C, and the common threshold."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from support import DATA

from synthbn.model.problems import Log
from synthbn.model.timeline import Duration
from synthbn.validation.concordance import paired_c_tests
from synthbn.validation.follow_up import FollowUp
from synthbn.validation.summary import Prediction, assess

R = json.loads((DATA / "concordance_pairs.json").read_text())
RISK = (np.arange(100) + 0.5) / 100
EVENT = np.arange(100) % 2 * 1.0


def model(name, risk=RISK, default=0.5, calibrated=True):
    return Prediction(name, risk, calibrated, default, risk > 1)


def run(models, observed=EVENT, threshold=None, **options):
    log = Log()
    return assess(models, observed, np.arange(len(observed)), log, threshold=threshold, **options), log


def codes(problems):
    return {problem.code for problem in problems}


def rossi():
    cohort = pd.read_csv(DATA / "rossi.csv")
    event = cohort.arrest.to_numpy() == 1
    return cohort, FollowUp(cohort.week.to_numpy(float), event, np.zeros_like(event), Duration(40))


def pbc():
    cohort = pd.read_csv(DATA / "pbc.csv")
    status = cohort.status.to_numpy()
    return cohort, FollowUp(cohort.time.to_numpy(float), status == 2, status == 1, Duration(2000))


@pytest.mark.parametrize(("case", "read"), [("rossi", rossi), ("pbc_compete", pbc)])
def test_the_paired_test_of_c_reproduces_r(case, read):
    cohort, follow_up = read()
    predictors = [sum(cohort[column] * beta for column, beta in fit.items()) for fit in R[case]["coef"]]
    models = [model(name, expit(x - x.mean()).to_numpy()) for name, x in zip("ABC", predictors, strict=True)]
    assessment, _ = run(models, 1.0 * follow_up.event, follow_up=follow_up)
    assert [each.over_time.c_index.estimate for each in assessment.models] == pytest.approx(R[case]["c"], abs=1e-8)
    for pair, names, expected in zip(assessment.c_index_pairs, ["AB", "AC", "BC"], R[case]["pairs"], strict=True):
        assert vars(pair) == pytest.approx({"first": names[0], "second": names[1], **expected}, abs=1e-8)
    in_json = [comparison["c_index"]["se"] for comparison in assessment.to_json()[2]["comparisons"]]
    assert in_json == pytest.approx([pair["se"] for pair in R[case]["pairs"][1:]], abs=1e-8)


@pytest.mark.parametrize("seed", range(5))
def test_the_standard_error_equals_that_from_a_table_of_every_pair(seed):
    rng = np.random.default_rng(seed)
    risks, time, event = rng.random((2, 60)).round(1), rng.integers(1, 9, 60) * 1.0, rng.random(60) < 0.6
    is_first = event[:, None] & ((time[:, None] < time) | (time[:, None] == time) & ~event)
    signs = np.sign(risks[:, :, None] - risks[:, None, :])
    gain = (signs[0] - signs[1]) / 2
    difference = gain[is_first].mean()
    residual = is_first * (gain - difference) / is_first.sum()
    [test] = paired_c_tests("AB", risks, time, event)
    assert (test.difference, test.se) == pytest.approx((difference, np.linalg.norm((residual + residual.T).sum(0))))


def test_models_that_order_the_patients_alike_have_the_same_c():
    [test] = paired_c_tests("AB", [RISK, RISK**2], np.arange(100) % 7 + 1.0, EVENT == 1)
    assert (test.difference, test.lower, test.upper, test.p) == (0, 0, 0, 1)


def test_without_follow_up_there_is_no_test_of_c():
    assessment, _ = run([model("A"), model("B", RISK**2)])
    assert assessment.c_index_pairs == ()
    assert "c_index" not in assessment.to_json()[0]["comparisons"][0]


@pytest.mark.parametrize(
    ("chosen", "thresholds", "sources", "positives"),
    [(None, [0.5, 0.2, 0.2], [None, "A", "A"], [50, 80, 60]), (0.3, [0.3] * 3, [None] * 3, [70, 70, 40])],
)
def test_models_that_give_risks_share_one_threshold(chosen, thresholds, sources, positives):
    """The risks are spread evenly from 0 to 1, or for B to one half, so the positives are plain arithmetic."""
    models = [model("ranked", calibrated=False), model("A", default=0.2), model("B", RISK / 2, default=0.1)]
    assessment, log = run(models, threshold=chosen)
    results = assessment.to_json()
    assert [result["threshold"] for result in results] == thresholds
    assert [result["threshold_from"] for result in results] == sources
    assert [result["table"]["tp"] + result["table"]["fp"] for result in results] == positives
    assert all(each.threshold in each.cuts for each in assessment.models)
    assert "score-threshold" in codes(log.shareable)
    assert ("common-threshold" in codes(log.shareable)) == (chosen is None)


@pytest.mark.parametrize(("calibrated", "default"), [(True, 0.2), (False, 0.5)])
def test_one_model_keeps_its_own_threshold_and_gets_no_note(calibrated, default):
    assessment, log = run([model("A", default=default, calibrated=calibrated)])
    assert assessment.to_json()["threshold"] == default
    assert not codes(log.problems) & {"common-threshold", "score-threshold"}


@pytest.mark.parametrize(("apart", "is_warned"), [(0, False), (1, True), (4, True), (5, False)])
def test_two_tables_that_differ_by_a_few_patients_are_warned_of_in_private(apart, is_warned):
    _, log = run([model("A", RISK / 2, default=0.2), model("B", RISK / 2 + apart / 200)])
    assert ("few-between-models" in codes(log.problems)) == is_warned
    assert "few-between-models" not in codes(log.shareable)
