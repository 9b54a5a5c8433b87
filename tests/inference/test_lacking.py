"""A Cox model with no prevalences. Expected values are by hand, or the extremes of every complete patient's risk."""

from math import exp
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from networks import random_patients
from support import DATA, ROOT, built, write

import synthbn
from synthbn.inference.horizon import at_last_time
from synthbn.inference.lacking import risk_range
from synthbn.inference.risk import risks
from synthbn.inference.terms import every_profile
from synthbn.model.patients import Patients
from synthbn.report.page import make_report
from synthbn.report.subject import Subject

COX = DATA / "stored" / "1" / "cox.toml"
MAN = {"age": 74, "sex": "Male"}
RANGE = (1 - 0.85 ** exp(0.3 * 1.4), 1 - 0.85 ** exp(0.3 * 1.4 + 0.9))  # his stage is I, or III


@pytest.fixture(scope="module")
def cox():
    return synthbn.load(COX)


@pytest.fixture(scope="module")
def reveal():
    return built("reveal/model")


def cohort():
    patients = pd.DataFrame(
        {"age": [45, 65, 74, 80] * 15, "sex": ["Male", "Female"] * 30, "stage": ["I", "II", "III"] * 20}
    )
    return patients.assign(died=[0, 0, 1, 0, 1] * 12)


def test_scenario_gives_the_range_and_what_to_enter(run, run_json):
    words = ["scenario", COX, "--horizon", "5", "--set", "age=74", "--set", "sex=Male"]
    (case,) = run_json(*words)
    assert (case["risk"], case["probabilities"], case["to_enter"]) == (None, {}, ["stage"])
    assert case["risk_range"] == pytest.approx(RANGE)
    printed = run(*words)
    assert f"{RANGE[1]:.3f}" in printed.stdout and 'enter "stage"' in printed.stderr


@pytest.mark.parametrize("model", ["reveal", "score2", "framingham"])
def test_the_range_is_that_of_every_way_to_fill_in_the_patient(model):
    network = at_last_time(built(f"{model}/model"))
    patients = random_patients(network, 8, seed=3, missing=0.5)
    for row in range(patients.size):
        fills = every_profile([factor for factor in network.factors if patients.codes[factor.name][row] < 0])
        filled = risks(network, Patients(fills.size, patients.take(np.full(fills.size, row)).codes | fills.codes)).risk
        assert risk_range(network, patients.take(slice(row, row + 1))) == pytest.approx((filled.min(), filled.max()))


def test_the_worst_case_is_not_a_certainty(reveal):
    assert 0.9999 < synthbn.scenario(reveal).value[-1].risk < 1


def test_a_factor_that_cannot_move_this_patients_risk_is_not_asked_for(reveal):
    """In REVEAL, age counts only in men."""
    known = {factor.name: factor.states[0] for factor in reveal.factors if factor.name != "age"}
    woman, man = (synthbn.scenario(reveal, given=known | {"sex": sex}).value[0] for sex in ("Female", "Male"))
    assert (woman.to_enter, man.to_enter) == ((), ("age",))
    assert woman.risk == pytest.approx(man.risk_range[0])


@pytest.mark.parametrize("command", [synthbn.predict, synthbn.validate, synthbn.update])
def test_a_cohort_with_a_gap_is_asked_for_reference_patients(run, cox, command):
    patients, options = cohort(), {} if command is synthbn.predict else {"outcome": "died", "follow_up": "none"}
    patients.to_csv("whole.csv", index=False)
    patients.loc[[2, 7], "stage"] = ""
    patients.to_csv("gaps.csv", index=False)
    with pytest.raises(synthbn.InputError, match=r'(?s)"stage".*2 patients.*rows 4, 9.*reference = '):
        command(cox, "gaps.csv", horizon=5, **options)
    referenced = write(Path("model.toml"), 'reference = "whole.csv"\n' + COX.read_text())
    assert command(referenced, "gaps.csv", horizon=5, **options).rows


def test_a_validation_takes_its_threshold_from_the_patients(cox):
    (judged,) = synthbn.validate(cox, cohort(), outcome="died", follow_up="none", horizon=5).value.models
    assert judged.threshold == pytest.approx(synthbn.predict(cox, cohort(), horizon=5).value.risk.mean())


def test_explain_and_the_report_give_no_overall_risk(cox):
    with pytest.raises(synthbn.InputError, match=f'{RANGE[0]:.1%} to {RANGE[1]:.1%}, until you enter "stage"'):
        synthbn.explain(cox, given=MAN, horizon=5)
    cases = tuple(synthbn.scenario(cox, horizon=5).value)
    report = make_report(Subject((cox,), cases))
    assert [bool(row["to_enter"]) for row in report.tables["scenarios"]] == [False, True, False]
    assert "tornado" not in report.figures and "This model has no such risk" in report.html


def test_explain_measures_a_complete_patient_from_the_best_case(run_json):
    given = ["--set", "age=74", "--set", "sex=Male", "--set", "stage=III"]
    explained = run_json("explain", COX, "--horizon", "5", *given)
    best = run_json("scenario", COX, "--horizon", "5")[0]
    assert (explained["overall_risk"], explained["factors"]) == (None, [])
    assert (explained["best_case_risk"], explained["risk"]) == pytest.approx((best["risk"], RANGE[1]))
    shares = {row["factor"]: row["contribution"] for row in explained["contributions"]}
    assert sum(shares.values()) == pytest.approx(RANGE[1] - best["risk"])


def test_explain_does_not_need_a_factor_that_cannot_move_the_risk(reveal):
    woman = {factor.name: factor.states[-1] for factor in reveal.factors if factor.name != "age"} | {"sex": "Female"}
    explained = synthbn.explain(reveal, given=woman).value
    breakdown, (best, *_) = explained.breakdown, synthbn.scenario(reveal).value
    assert (breakdown.start_risk, explained.measure_next) == (pytest.approx(best.risk), [])
    assert best.risk + sum(each.contribution for each in breakdown.contributions) == pytest.approx(breakdown.risk)


def test_an_update_quotes_the_patients_mean_risk(cox):
    mean = synthbn.predict(cox, cohort(), horizon=5).value.risk.mean()
    updated = synthbn.update(cox, cohort(), outcome="died", follow_up="none", horizon=5)
    assert f"their mean risk went from {mean:.1%}" in str(updated.notes)


def test_an_export_warns_and_still_asks_when_it_is_read_back(cox, tmp_path):
    assert 'always set "sex", "age", "stage"' in "".join(map(str, synthbn.export(cox, tmp_path / "cox.bif").notes))
    assert synthbn.scenario(tmp_path / "cox.bif", given=MAN, horizon=5).value[0].risk_range == pytest.approx(RANGE)


def test_a_whole_populations_curve_needs_the_prevalences(tmp_path):
    text = (ROOT / "literature/reveal/model.toml").read_text().replace('baseline = "reference"', 'baseline = "overall"')
    with pytest.raises(synthbn.InputError, match="whole population"):
        synthbn.load(write(tmp_path / "model.toml", text))
