"""Expected values are counted by arithmetic from the few patients in each test."""

import json
from itertools import permutations

import numpy as np
import pytest

from synthbn.model.problems import InputError, Log
from synthbn.validation.summary import Prediction, assess

NAN = float("nan")


def model(risk, name="A", incomplete=(), calibrated=False):
    return Prediction(name, np.array(risk, dtype=float), calibrated, 0.5, np.isin(np.arange(len(risk)), incomplete))


def run(predictions, observed, threshold=None, **options):
    log, rows = Log(), np.arange(len(observed)) + 2
    found = assess(predictions, np.array(observed, dtype=float), rows, log, threshold=threshold, **options)
    return found, " ".join(problem.message for problem in log.problems)


def test_a_backwards_model_gets_an_auc_of_zero_and_a_warning():
    found, said = run([model([0.9, 0.8, 0.2, 0.1])], [0, 0, 1, 1])
    assert found.models[0].auc.estimate == 0
    assert "never flipped" in said
    assert "few events" in said


def test_tied_risks_give_one_auc_in_any_row_order():
    for order in permutations([(0, 0.1), (0, 0.1), (0, 0.4), (1, 0.4), (1, 0.9)]):
        observed, risk = zip(*order, strict=True)
        assert run([model(risk)], observed)[0].models[0].auc.estimate == 5.5 / 6


def test_all_models_are_judged_on_the_same_patients_and_each_exclusion_counts_once():
    models = [model([0.1, 0.9, 0.2, 0.7, 0.3, 0.6], "A", [0, 5]), model([0.1, 0.9, NAN, 0.7, 0.3, 0.6], "B")]
    observed = [NAN, 1, 0, 1, 0, 0]
    first, second = run(models, observed, complete_only=True)[0].to_json()
    assert [(it["n"], it["events"], it["excluded"]) for it in (first, second)] == [(3, 2, 3)] * 2
    assert second["exclusions"] == [
        {"reason": "the outcome is unknown", "count": 1, "rows": [2]},
        {"reason": "no risk could be computed", "count": 1, "rows": [4]},
        {"reason": "a factor is unknown", "count": 1, "rows": [7]},
    ]
    assert [(pair["first"], pair["second"]) for pair in first["comparisons"]] == [("A", "B")]
    assert [(it.n, it.incomplete) for it in run(models, observed)[0].models] == [(4, 1), (4, 0)]


@pytest.mark.parametrize("se", ["delong", "hanley-mcneil", "hanley-mcneil-exponential"])
def test_what_is_undefined_is_null_and_never_nan(se):
    found, said = run([model([0.2, 0.2, 0.2]), model([0.1, 0.2, 0.3], "B")], [0, 0, 1], se=se)
    json.dumps([found.to_json(), found.summary_rows(), found.roc_rows()], allow_nan=False)
    assert found.to_json()[0]["ppv"] == {"estimate": None, "lower": None, "upper": None}
    assert found.pairs[0].p is None
    assert '"A" gives every patient the same risk' in said
    assert "No patient reaches the threshold of 0.5" in said


def test_one_model_is_an_object_and_a_threshold_of_zero_is_respected():
    found, said = run([model([0.1, 0.6, 0.4, 0.9])], [0, 0, 1, 1], threshold=0, exact_curves=True)
    assert found.to_json()["table"] == {"tp": 2, "fn": 0, "fp": 2, "tn": 0}
    assert [row["estimate"] for row in found.summary_rows()] == [0.75, 1, 0, 0.5, None]
    assert [row["threshold"] for row in found.roc_rows()] == [None, 0.9, 0.6, 0.4, 0.1]
    assert "Every patient reaches" in said


def test_a_large_sound_cohort_gets_no_warning():
    assert run([model(np.linspace(0, 1, 200), calibrated=True)], [0, 1] * 100)[1] == ""


@pytest.mark.parametrize(
    ("observed", "threshold", "message"),
    [
        ([0, 0], None, "No patient had the event"),
        ([1, NAN], None, "Every patient had the event"),
        ([NAN, NAN], None, "No patient is left.*unknown for 2 patients"),
        ([], None, "no rows"),
        ([0, 1], 50, "threshold 50"),
        ([0, 1], NAN, "threshold nan"),
    ],
)
def test_a_cohort_or_threshold_that_cannot_judge_a_model_is_refused(observed, threshold, message):
    with pytest.raises(InputError, match=message):
        run([model([0.3] * len(observed))], observed, threshold)
