"""Expected values are pROC's (tests/data/roc_asah.R) unless a test names another origin."""

import csv
import json

import numpy as np
import pytest
from support import DATA

from synthbn.validation.estimate import Estimate, proportion
from synthbn.validation.roc import auc, paired_test, roc_curve, tally
from synthbn.validation.thresholds import two_by_two

R = json.loads((DATA / "roc_asah.json").read_text())
ROWS = list(csv.DictReader((DATA / "asah.csv").read_text().splitlines()))
POOR = np.array([row["outcome"] == "Poor" for row in ROWS])
MARKERS = {name: np.array([float(row[name]) for row in ROWS]) for name in R["markers"]}
MEASURES = ("sensitivity", "specificity", "ppv", "npv")


def close(expected):
    return pytest.approx(expected, abs=1e-8, rel=0)


@pytest.mark.parametrize("name", MARKERS)
def test_the_auc_and_its_standard_errors_equal_r(name):
    counts, expected = tally(MARKERS[name], POOR), R["markers"][name]
    assert counts.sizes == (R["positives"], R["negatives"])
    assert len(counts.risks) == expected["distinct_values"]
    delong, hanley = auc(counts), auc(counts, "hanley-mcneil")
    assert (delong.estimate, delong.se) == close((expected["auc"], expected["delong_se"]))
    assert [delong.lower, delong.upper] == close(expected["delong_ci95"])
    assert delong.p == pytest.approx(expected["p_mann_whitney_tie_corrected"], rel=1e-8, abs=0)
    assert hanley.se == close(expected["hanley_mcneil_nonparametric"]["se"])
    assert [hanley.lower, hanley.upper] == close(expected["hanley_mcneil_nonparametric"]["ci95"])
    assert hanley.p == pytest.approx(expected["p_vs_half_null_se"], rel=1e-8, abs=0)
    assert auc(counts, "hanley-mcneil-exponential").se == close(expected["hanley_mcneil_exponential_se"])


@pytest.mark.parametrize("name", MARKERS)
def test_the_tables_at_thresholds_equal_r(name):
    expected = R["markers"][name]
    for point in expected["at_thresholds"] + expected["best_youden"]:
        table = two_by_two(MARKERS[name], POOR, point["threshold"])
        assert vars(table) == {cell: point[cell] for cell in ("tp", "fn", "fp", "tn")}
        assert [table.measures()[m].estimate for m in MEASURES] == close([point[m] for m in MEASURES])
    curve = roc_curve(tally(MARKERS[name], POOR))
    best = np.argmax(curve.sensitivity + curve.specificity)
    assert curve.thresholds[best : best + 2].mean() == close(expected["best_youden"][0]["threshold"])


def test_the_curve_equals_r():
    curve = roc_curve(tally(MARKERS["wfns"], POOR))
    assert curve.sensitivity[::-1] == close([point["sensitivity"] for point in R["wfns_full_curve"]])
    assert curve.specificity[::-1] == close([point["specificity"] for point in R["wfns_full_curve"]])


@pytest.mark.parametrize("expected", R["paired_delong"])
def test_the_paired_test_equals_r(expected):
    names = expected["first"], expected["second"]
    first, second = (tally(MARKERS[name], POOR) for name in names)
    test = paired_test(names, first, second)
    assert [test.difference, test.z, test.p] == close([expected[key] for key in ("difference", "z", "p")])
    assert [test.lower, test.upper] == close(expected["ci95"])
    assert (auc(first).se ** 2 + auc(second).se ** 2 - test.se**2) / 2 == close(expected["covariance"])


def test_models_that_order_patients_alike_do_not_differ():
    test = paired_test(("a", "b"), tally(MARKERS["wfns"], POOR), tally(MARKERS["wfns"] / 7, POOR))
    assert (test.difference, test.se, test.p) == (0, 0, 1)


def printed(tp, fn, fp, tn):
    cells = [tp, fn, fp, tn]
    table = two_by_two(np.repeat([0.5, 0.49, 0.5, 0.49], cells), np.repeat([True, True, False, False], cells), 0.5)
    return [round(table.measures()[measure].estimate, 2) for measure in MEASURES]


def test_the_barretts_papers_version_2_table_gives_its_printed_measures():
    assert printed(9, 2, 1, 50) == [0.82, 0.98, 0.90, 0.96]


def test_one_table_of_54_patients_gives_the_barretts_papers_version_1_measures():
    # A specificity of 1 in 54 patients means no false positive.
    tables = [(tp, fn, 0, 54 - tp - fn) for tp in range(1, 53) for fn in range(1, 54 - tp)]
    assert [table for table in tables if printed(*table) == [0.55, 1, 1, 0.90]] == [(6, 5, 0, 43)]


@pytest.mark.parametrize(("count", "total"), [(81, 263), (15, 148), (0, 20), (1, 29), (29, 29)])
def test_the_interval_of_a_proportion_equals_scipys_wilson_interval(count, total):
    from scipy.stats import binomtest

    found = proportion(count, total)
    assert (found.lower, found.upper) == close(tuple(binomtest(count, total).proportion_ci(method="wilson")))


def test_a_proportion_of_nobody_is_undefined():
    assert proportion(0, 0) == Estimate(None, None, None)


def test_risks_equal_to_twelve_decimals_tie_with_each_other_and_the_threshold():
    risk, event = np.array([0.1 + 0.2, 0.3]), np.array([True, False])
    assert auc(tally(risk, event)).estimate == 0.5
    assert vars(two_by_two(risk, event, 0.1 + 0.2)) == {"tp": 1, "fn": 0, "fp": 1, "tn": 0}


@pytest.mark.parametrize("seed", range(20))
def test_the_area_and_its_error_equal_a_count_over_all_pairs(seed):
    rng = np.random.default_rng(seed)
    event = rng.permutation(np.arange(40) < rng.integers(2, 38))
    risk = rng.integers(0, rng.integers(2, 30), 40) / 30
    wins = (np.sign(risk[event, None] - risk[~event]) + 1) / 2
    variance = wins.mean(1).var(ddof=1) / event.sum() + wins.mean(0).var(ddof=1) / (~event).sum()
    found, curve = auc(tally(risk, event)), roc_curve(tally(risk, event))
    assert (found.estimate, found.se**2) == close((wins.mean(), variance))
    assert np.trapezoid(curve.sensitivity, 1 - curve.specificity) == close(wins.mean())
