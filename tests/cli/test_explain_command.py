"""Expected values come from arithmetic, or from running the other commands on the changed sheet or model."""

import csv
import io
from dataclasses import astuple, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from networks import flat_network, network_of, node, random_patients
from support import BARRETTS, ROOT, rotterdam_with_reference, write

import synthbn
from synthbn.api import reporting
from synthbn.evidence.speakers.cohorts import Cohorts
from synthbn.evidence.stability import alpha_sensitivity, rank_stability
from synthbn.evidence.weights import weigh
from synthbn.files.network_file import network_text
from synthbn.inference.risk import risks
from synthbn.model.finding import Finding, PValue
from synthbn.model.problems import Log
from synthbn.report.page import make_report
from synthbn.report.subject import Subject
from synthbn.validation import top_variables as top
from synthbn.validation.summary import Prediction, assess

SHEET = """study,n,cohort,variable,p
Study A,300,X,a,0.03
Study A,300,X,b,0.5
Study A2,100,X,a,0.6
Study B,100,,a,0.5
Study B,100,,b,0.001
"""
MODEL = """evidence = "s.csv"
[variables.a]
states = ["No", "Yes"]
[variables.b]
states = ["No", "Yes"]
[outcome]
name = "y"
method = "ranked"
variance = {}
"""


@pytest.fixture
def model(tmp_path):
    write(tmp_path / "s.csv", SHEET)
    return write(tmp_path / "m.toml", MODEL.format(0.01))


@pytest.fixture
def validated(monkeypatch, tmp_path):
    """The subject that validate hands to the report."""
    seen = []
    monkeypatch.setattr(reporting, "report_files", lambda subject, *_, **__: seen.append(subject) or {})

    def validated(*files, **options):
        synthbn.validate(*files, out=tmp_path / "out", **options)
        return seen[-1]

    return validated


def test_cohorts_and_not_reports_are_resampled(run_json, model):
    # Of the draws XX, XB, BX and BB, a leads in all but the last.
    a, b = run_json("explain", model)["ranks"]
    assert (a["variable"], a["in_top"], b["in_top"]) == (
        "a",
        pytest.approx(0.75, abs=0.03),
        pytest.approx(1 - a["in_top"]),
    )
    assert (a["worst_without_one"], a["leans_on"], b["best_without_one"], b["leans_on"]) == (2, "Study A", 1, None)


def test_leaving_one_out_equals_ranking_the_sheet_without_it():
    evidence = synthbn.load(BARRETTS / "version2.toml").evidence
    keys, found = {f.study: Cohorts(evidence.findings).of(f) for f in evidence.findings}, rank_stability(evidence)
    voters = {keys[v.study] for w in evidence.ranking.weights for v in w.votes if not v.not_counted}
    others = (weigh([f for f in evidence.findings if keys[f.study] != key], {}, None, Log()) for key in voters)
    ranks = [{w.variable: w.rank for w in other.ranking.weights} for other in others]
    for it in found.variables:
        each = [rank.get(it.variable, len(found.variables)) for rank in ranks]
        assert (it.best_without_one, it.worst_without_one) == (min(each), max(each))
    assert rank_stability(weigh(evidence.findings[::-1], {}, None, Log())) == found


def test_a_stricter_alpha_changes_the_leader(run_json, model):
    # At 0.05, a has 1/2 x 400/400. At 0.01 it has nothing, and b keeps 1/2.
    rows = run_json("explain", model, "--table", "alpha")
    first = {row["alpha"]: (row["variable"], row["weight"]) for row in rows if row["rank"] == 1}
    assert first == {0.005: ("b", 0.5), 0.01: ("b", 0.5), 0.05: ("a", 0.5), 0.1: ("a", 0.5)}


@pytest.mark.parametrize("more", [(), (Finding("Study Z", "age", n=90_000, p=PValue(0.1, "<")),)])
def test_each_alpha_equals_ranking_the_sheet_at_it(more):
    findings = (*synthbn.load(BARRETTS / "version2.toml").evidence.findings, *more)
    found = alpha_sensitivity(weigh(findings, {}, None, Log()))
    assert len(found) == 4
    for at in found:
        expected = weigh(findings, {}, at.alpha, Log()).ranking.weights
        assert [astuple(w) for w in at.weights] == [
            (w.variable, w.rank, w.weight, w.significant, w.tested) for w in expected
        ]


def test_each_variance_gives_the_scores_of_a_model_built_with_it(run_json, model):
    write(Path("built/network.json"), network_text(synthbn.load(model)))
    rows = run_json("explain", "built/network.json", "--set", "a=Yes")["variance"]
    assert [(row["variance"], row["as_built"]) for row in rows] == [(0.0005, False), (0.01, True), (0.1, False)]
    for row in rows:
        other = write(Path("other.toml"), MODEL.format(row["variance"]))
        best, _, worst = (case["risk"] for case in run_json("scenario", other))
        patient = run_json("scenario", other, "--set", "a=Yes")[0]["risk"]
        assert (row["best"], row["worst"], row["patient"]) == pytest.approx((best, worst, patient), rel=1e-9)


def test_a_cox_patients_contributions_reach_the_risk_of_their_own_numbers(run_json, tmp_path):
    words = [rotterdam_with_reference(tmp_path), "--horizon", "5 years", "--set", "age=43", "--set", "nodes=7"]
    found, risk = run_json("explain", *words), run_json("scenario", *words)[0]["risk"]
    assert found["overall_risk"] + sum(it["contribution"] for it in found["contributions"]) == pytest.approx(risk)
    assert all(it["lowest_risk"] <= risk <= it["highest_risk"] for it in found["measure_next"])
    assert not found["ranks"]


def test_csv_runs_from_the_overall_score_to_the_patients(run, model):
    result = run("explain", model, "--set", "a=yes", "--format", "csv")
    start, a, end = csv.DictReader(io.StringIO(result.stdout))
    assert float(start["risk"]) + float(a["contribution"]) == pytest.approx(float(end["risk"]))
    assert "a score" in result.stderr


def test_a_wrong_factor_or_a_table_that_does_not_apply_is_refused(run, model):
    assert "not a factor" in run("explain", model, "--set", "c=1", code=1).stderr
    assert "--set" in run("explain", model, "--table", "contributions", code=1).stderr


def test_the_curve_follows_the_weights_and_ends_at_the_validations_auc(validated):
    cohort = pd.read_csv(BARRETTS / "simulated_cohort.csv", dtype=str, keep_default_na=False)
    cohort.loc[:9, "progressed"] = ""
    options = {"outcome": "progressed", "complete_only": True}
    subject = validated(BARRETTS / "version1.toml", cohort, **options)
    found, whole = subject.validated.top_variables, subject.validated.assessment.models[0]
    assert (found.n, found.steps[-1].auc, found.steps[-1].lower) == (whole.n, whole.auc.estimate, whole.auc.lower)
    assert {step.added for step in found.steps[:4]} == {"sex", "age", "PPI", "dysplasia"}
    assert "flatters" in make_report(subject, parts=["firmness"]).html


def test_under_censoring_each_step_is_validate_with_the_rest_unknown(validated, tmp_path):
    files = (rotterdam_with_reference(tmp_path), ROOT / "literature/breast/gbsg.csv")
    options = {"outcome": "status", "follow_up": "rfstime", "follow_up_unit": "days", "horizon": "5 years"}
    steps = validated(*files, **options).validated.top_variables.steps
    area = synthbn.validate(*files, unknown=[step.added for step in steps[2:]], **options).value.models[0].auc
    assert (steps[1].auc, steps[1].lower) == pytest.approx((area.estimate, area.lower))


def test_a_sample_keeps_the_rare_events_and_the_auc(monkeypatch):
    network = flat_network(1, [3, 2, 2])
    patients, rows = random_patients(network, 20_000, missing=0), np.arange(20_000)
    risk = risks(network, patients).risk
    observed = (np.random.default_rng(0).random(20_000) < risk / 20).astype(float)
    judged = assess([Prediction("m", risk, False, 0.5, rows < 0)], observed, rows, Log(), threshold=None).models[0]
    monkeypatch.setattr(top, "MOST_PATIENTS", 3000)
    found = top.top_variables(network, patients, observed, None, rows, judged)
    assert (found.sampled, found.n, found.events) == (True, 3000, observed.sum())
    assert found.steps[-1].auc == pytest.approx(judged.auc.estimate, abs=0.015)


def test_the_report_keeps_labels_as_text_and_calls_a_score_a_score(model):
    label = "<script>$x^$"
    y = node("y", [[0.9, 0.1], [0.2, 0.8]], [label], "outcome")
    network = replace(network_of(node(label, [0.5, 0.5], states=[label, "b"]), y), period=label)
    html = make_report(Subject((network,)), parts=["firmness"]).html
    assert "<script>" not in html
    assert "45.0%" in html
    assert "about a score" not in html
    assert "about a score" in make_report(Subject((synthbn.load(model),)), parts=["firmness"]).html
