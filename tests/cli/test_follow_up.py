"""Expected values are R's, in tests/data/cox_rotterdam_gbsg.json, unless a test says otherwise."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from support import DATA, ROOT, write

import synthbn
from synthbn.cli import main
from synthbn.model.problems import InputError

R = json.loads((DATA / "cox_rotterdam_gbsg.json").read_text())
BREAST = ROOT / "literature" / "breast"
GBSG = pd.read_csv(BREAST / "gbsg.csv")
MODEL = """
title = "Rotterdam"
[variables]
age = {{ states = ["<=40", "41-60", ">60"] }}
size = {{ states = ["<=20", "21-50", ">50"] }}
nodes = {{ states = ["1-3", "4-9", ">=10"] }}
grade = {{ states = ["1-2", "3"] }}
pgr = {{ states = [">=20", "<20"] }}
hormon = {{ states = ["0", "1"] }}
[outcome]
name = "relapse"
method = "cox"
time_unit = "days"
times = {days}
survival = {survival}
baseline = "reference"
[outcome.coefficients]
age = {{ "<=40" = {age_bandle40}, ">60" = {age_bandgt60} }}
size = {{ "21-50" = {size_band21to50}, ">50" = {size_bandgt50} }}
nodes = {{ "4-9" = {nodes_band4to9}, ">=10" = {nodes_bandge10} }}
grade = {{ "3" = {grade3} }}
pgr = {{ "<20" = {pgr_low} }}
hormon = {{ "1" = {hormon} }}
""".format(**R["model"]["coef"], **R["model"]["baseline_all_absent"])
ASKED = {"outcome": "status", "follow_up": "rfstime", "horizon": "5 years"}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return write(tmp_path_factory.mktemp("cox") / "rotterdam.toml", MODEL)


@pytest.fixture(scope="module")
def network(model):
    return synthbn.load(model)


@pytest.fixture(scope="module")
def effects():
    return synthbn.load(BREAST / "effects.toml")


def judged(network, cohort=GBSG, **choices):
    return synthbn.validate(network, cohort, **ASKED | choices).value.to_json()


def test_rotterdam_on_gbsg_reproduces_r_through_the_command(model, tmp_path):
    call = ["validate", model, BREAST / "gbsg.csv", "--outcome", "status", "--follow-up", "rfstime"]
    result = CliRunner().invoke(main, [*map(str, call), "--horizon", "1826.25", "--format", "json", "-o", tmp_path])
    found, r = json.loads(result.stdout), R["validation"]
    for name in ("n", "events", "events_by_horizon", "censored_before_horizon"):
        assert found[name] == r[name]
    assert found["c_index"]["estimate"] == pytest.approx(r["harrell_c"]["c"], abs=1e-8)
    assert found["c_index"]["se"] == pytest.approx(r["harrell_c"]["se"], abs=1e-8)
    assert found["auc"]["estimate"] == pytest.approx(r["auc_ipcw"]["auc"], abs=1e-8)
    assert found["brier"]["estimate"] == pytest.approx(r["brier_ipcw"]["brier"], abs=1e-8)
    ratio, reach = r["oe_risk"]["ratio"], 1.959963984540 * r["oe_risk"]["se_greenwood"] / r["oe_risk"]["observed"]
    assert list(found["observed_expected"].values()) == pytest.approx(ratio * np.exp([0, -reach, reach]), abs=1e-8)
    assert found["calibration_slope"]["estimate"] == pytest.approx(r["calibration_slope"]["slope"], abs=1e-4)
    curves = pd.read_csv(tmp_path / "tables" / "kaplan_meier.csv")
    assert {0, 800, 1826.25} < set(curves.time) <= {*range(0, 1800, 100), 1826.25}
    assert curves[curves.time == 800].at_risk.sum() == (GBSG.rfstime >= 800).sum()
    assert "Risk groups over time" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("name", "days", "unit"), [("t (months)", 30.4375, None), ("Years to relapse", 365.25, None), ("t", 7, "wk")]
)
def test_the_follow_up_may_be_in_any_stated_unit(network, name, days, unit):
    found = judged(network, GBSG.assign(**{name: GBSG.rfstime / days}), follow_up=name, follow_up_unit=unit)
    assert found["brier"]["estimate"] == pytest.approx(R["validation"]["brier_ipcw"]["brier"], abs=1e-8)


THIRD = GBSG.assign(status=np.where(GBSG.status == 1, 2, GBSG.pid % 5 == 0))


@pytest.mark.parametrize(
    ("cohort", "choices", "message"),
    [
        (GBSG, {"horizon": None}, "several times"),
        (GBSG, {"follow_up_unit": "years"}, "longer than a lifetime"),
        (GBSG, {"follow_up_unit": "fortnights"}, "not a unit of time"),
        (GBSG, {"follow_up": None, "competing": "censor"}, "needs each patient's follow-up"),
        (GBSG, {"follow_up": None}, "follow_up='rfstime'"),
        (GBSG, {"se": "hanley-mcneil"}, "does not allow for censoring"),
        (GBSG.assign(rfstime=GBSG.rfstime / 365.25), {"follow_up_unit": "days"}, "Nobody was followed to the horizon"),
        (GBSG.assign(rfstime=GBSG.rfstime - 10), {}, '"-2" is no follow-up time'),
        (GBSG.assign(fu_days=1), {"follow_up": "fu_days", "follow_up_unit": "months"}, "in days by its header"),
        (THIRD, {"positive": "2"}, "competing='compete'"),
        (THIRD.assign(status=THIRD.status + 1), {"positive": "3"}, "censored=..."),
    ],
)
def test_what_would_give_a_wrong_number_is_refused(network, cohort, choices, message):
    with pytest.raises(InputError, match=message):
        judged(network, cohort, **choices)


def test_a_timeless_model_is_judged_only_at_its_own_period(effects):
    assert judged(effects, horizon=1826.25)["c_index"] == judged(effects, follow_up_unit="days")["c_index"]
    with pytest.raises(InputError, match="covers 5 years"):
        judged(effects, horizon="2 years", follow_up_unit="days")
    with pytest.raises(InputError, match="longer than a lifetime"):
        judged(effects, horizon=5)


def test_each_treatment_of_a_competing_event(network):
    found = {way: judged(network, THIRD, positive="2", competing=way) for way in ("censor", "compete", "event")}
    assert found["censor"] == judged(network) == judged(network, THIRD, positive="2", censored=["1"])
    assert found["event"] == judged(network, THIRD.assign(status=THIRD.status.clip(0, 1)))
    assert found["compete"]["observed_risk"]["estimate"] < found["censor"]["observed_risk"]["estimate"]


def test_a_competing_risk_model_is_not_silently_judged_against_kaplan_meier(tmp_path):
    model = write(tmp_path / "m.toml", MODEL.replace("baseline =", "competing = true\nbaseline ="))
    with pytest.raises(InputError, match="cumulative incidence"):
        judged(model)
    assert judged(model, THIRD, positive="2", competing="compete")["competing_by_horizon"] > 0


def test_lost_patients_are_censored_and_those_with_no_time_excluded(network):
    words = np.where(GBSG.status == 1, "Relapsed", np.where(GBSG.pid % 2, "Lost to follow-up", "alive"))
    found = judged(network, GBSG.assign(status=words, rfstime=GBSG.rfstime.where(GBSG.index > 2)), positive="Relapsed")
    assert (found["excluded"], found["auc"]) == (3, judged(network, GBSG[3:])["auc"])


def test_an_outcome_without_follow_up_is_said_to_be_taken_at_the_horizon(network):
    result = synthbn.validate(network, GBSG.drop(columns="rfstime"), outcome="status", horizon="5 years")
    assert any("taken as the outcome at 5 years" in problem.message for problem in result.notes)


def test_an_updated_cox_model_stays_time_indexed_and_finds_the_true_level_and_slope(network, tmp_path):
    """Simulated times: the true log hazard is 0.6 of the model's, less 0.5, and most patients are censored."""
    rng, cohort = (
        np.random.default_rng(0),
        GBSG.drop(columns="pid").sample(6000, replace=True, random_state=0).reset_index(drop=True),
    )

    def hazard(model):
        return -np.log1p(-synthbn.predict(model, cohort, horizon="5 years").value.risk.to_numpy(float))

    true = hazard(network) ** 0.6 * np.exp(-0.5)
    event, censoring = rng.exponential(1826.25 / true), rng.uniform(1, 3500, len(true))
    cohort = cohort.assign(rfstime=np.minimum(event, censoring), status=(event < censoring).astype(int))
    updated = synthbn.update(network, cohort, tmp_path, **ASKED).value
    assert updated.timeline.shown == network.timeline.shown
    assert hazard(tmp_path / "network.json") == pytest.approx(true, rel=0.15)
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert all(text in report for text in ("nodes[4-9]", "Hazard ratio", "Baseline S"))


@pytest.mark.parametrize("name", ["ranked.toml", "effects.toml"])
def test_an_update_learns_the_kaplan_meier_risk_and_not_the_crude_rate(name):
    asked = ASKED | {"follow_up_unit": "days"}
    prior = synthbn.load(BREAST / name)
    if equation := prior.equation:  # only a gross error in the overall risk is corrected in full
        low = equation.coefficients - 2 * np.eye(len(equation.terms))[0]
        prior = replace(prior, equation=replace(equation, coefficients=low))
    updated = synthbn.update(prior, GBSG, **asked).value
    assert updated.period == "5 years"
    assert judged(updated, **asked)["observed_expected"]["estimate"] == pytest.approx(1, abs=0.04)  # crude: 1.22


@pytest.mark.usefixtures("no_drawings")
def test_several_models_get_a_test_of_c_and_one_threshold_wherever_results_are_shown(network, effects, tmp_path):
    ranked = synthbn.load(BREAST / "ranked.toml")
    alone = [judged(each, follow_up_unit="days") for each in (network, effects)]
    result = synthbn.validate([ranked, network, effects], GBSG, out=tmp_path, follow_up_unit="days", **ASKED)
    threshold, (score, first, second) = alone[0]["threshold"], result.value.models
    assert threshold != alone[1]["threshold"]
    assert [score.threshold, first.threshold, second.threshold] == [0.5, threshold, threshold]
    tests = pd.read_csv(tmp_path / "tables" / "c_index_comparisons.csv")
    assert tests.difference[2] == pytest.approx(alone[0]["c_index"]["estimate"] - alone[1]["c_index"]["estimate"], 1e-4)
    assert len(result.details["Difference in Harrell's C (paired test)"]) == 3
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    for expected in (
        "Difference in Harrell’s C",
        "Their C indices were compared",
        f"a common threshold of {100 * threshold:.4g}% (the mean risk that “{first.name}” gave these patients)",
        f"Those of “{score.name}” were taken at a score of 0.5.",
    ):
        assert expected in page
