"""The cohorts are simulated from a known equation."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyagrum
import pytest
from networks import node
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from support import write

import synthbn
from synthbn.files.network_file import network_text
from synthbn.methods.shared.equation_nodes import outcome_nodes
from synthbn.model.effects import Effect, FittedFinding, JointFit
from synthbn.model.equation import Equation, Part
from synthbn.model.evidence import Evidence
from synthbn.model.network import Network
from synthbn.model.problems import Place
from synthbn.model.provenance import Described
from synthbn.model.variable import Variable

NO_YES = ("No", "Yes")
TRUTH = np.array([-2.0, 1.0, 0.7])
RANKED = """
[variables.a]
states = ["No", "Yes"]
[variables.b]
states = ["No", "Yes"]
{group}
[outcome]
name = "event"
method = "ranked"
weights = {{ a = 2, b = 1 }}
"""
GROUPS = ["", '[groups.g]\nparents = ["a"]']


def model(coefficients=TRUTH, variances=(0.01, 0.04, 0.04)):
    factors = [node(name, [0.5, 0.5], states=NO_YES) for name in "ab"]
    equation = Equation("logit", ((), (Part("a", 1),), (Part("b", 1),)), np.array(coefficients), np.diag(variances))
    nodes = (*factors, *outcome_nodes(equation, factors, Variable("event", NO_YES), Described("Simulated.")))
    effects = tuple(
        Effect(name, "Yes", "No", "OR", *np.exp([beta, beta - 0.4, beta + 0.4]).tolist(), studies, basis, 0.1)
        for name, beta, studies, basis in zip("ab", coefficients[1:], (2, 0), ("estimates", "no evidence"), strict=True)
    )
    wild = FittedFinding(Place(row=7), "Study A", "a", "Yes vs No", "estimate", "OR 0.1", 2.7, 0.02)
    evidence = Evidence((), fit=JointFit(effects, (wild,), {"Study A": ("a", "b")}, 0.1, 0.8, "simulated ones"))
    return Network("Simulated", "effects", True, nodes, period="5 years", equation=equation, evidence=evidence)


def cohort(size=200, seed=0, truth=TRUTH, missing=0.0):
    rng = np.random.default_rng(seed)
    x = rng.integers(2, size=(size, 2))
    frame = pd.DataFrame(np.where(rng.random(x.shape) < missing, "", np.array(NO_YES)[x]), columns=["a", "b"])
    return frame.assign(y=(rng.random(size) < expit(truth[0] + x @ truth[1:])).astype(int))


def update(network, frame, **options):
    return synthbn.update(network, frame, outcome="y", **options)


def said(result):
    return " ".join(note.message for note in result.notes)


def test_under_a_flat_prior_the_update_is_scikit_learns_logistic_regression():
    frame = cohort(1000)
    found = update(model(np.zeros(3), [1e6] * 3), frame).value.equation
    peer = LogisticRegression(C=1e12, tol=1e-10).fit(frame[["a", "b"]] == "Yes", frame.y)
    assert found.coefficients == pytest.approx([*peer.intercept_, *peer.coef_[0]], abs=1e-3)


def test_patients_with_an_unknown_factor_count():
    frame = cohort(1000, missing=0.4)
    prior = model(np.zeros(3), [4] * 3)
    everyone, complete = (update(prior, it).value.equation for it in (frame, frame[(frame != "").all(axis=1)]))
    errors = np.sqrt(everyone.covariance.diagonal())
    assert (errors < 0.9 * np.sqrt(complete.covariance.diagonal())).all()
    assert (abs(everyone.coefficients - TRUTH) < 3 * errors).all()


def test_a_confident_but_wrong_overall_risk_gives_way_and_the_effects_stay():
    result = update(model(TRUTH + np.array([2, 0, 0]), [1e-6, 0.01, 0.01]), cohort())
    assert result.value.equation.coefficients == pytest.approx(TRUTH, abs=0.4)
    assert result.rows[0]["change_upper"] < 0


def test_cross_validation_does_not_credit_the_fit_to_the_same_patients():
    frame = cohort(40, truth=np.zeros(3))
    rows = update(model(np.zeros(3), [100, 1e-9, 1e-9]), frame).rows
    assert rows[0]["after"] > frame.y.var(ddof=0) + 0.002  # the Brier score of the cohort's own rate


def test_row_order_changes_nothing():
    frame = cohort(60, missing=0.2)
    first, second = update(model(), frame), update(model(), frame.sample(frac=1, random_state=1))
    assert (first.rows, network_text(first.value)) == (second.rows, network_text(second.value))


def test_two_updates_come_close_to_one_on_all_the_patients():
    frame = cohort(600)
    twice, once = update(update(model(), frame[:300]).value, frame[300:]).value, update(model(), frame).value
    assert twice.equation.coefficients == pytest.approx(once.equation.coefficients, abs=0.03)
    assert twice.equation.covariance == pytest.approx(once.equation.covariance, abs=0.004)


def test_the_folder_shows_the_updated_effects_and_no_patient(run, run_json):
    write(Path("network.json"), network_text(model()))
    frame = cohort(80, truth=np.array([-2, 3, 0])).assign(name="Patient Zed")
    frame.to_csv("local.csv", index=False)
    frame[::-1].to_excel("resaved.xlsx", index=False)
    assert "over 5 years" in run("update", "network.json", "local.csv", "--outcome", "y", "-o", "new").stderr
    ratio = np.exp(synthbn.load("new").equation.coefficients[1])
    assert pd.read_csv("new/tables/effects.csv").estimate[0] == pytest.approx(ratio)
    assert run_json("build", "new", "-o", "again")[0]["estimate"] == pytest.approx(ratio)
    page = Path("new/report.html").read_text(encoding="utf-8")
    assert re.search(r"95% interval [\d.]+% to [\d.]+%", page)
    for expected in (f"<b>{ratio:.2f}</b>", "cross-validated", "no evidence", "OR 0.1", "a, b"):
        assert expected in page
    assert not any(b"Patient Zed" in path.read_bytes() for path in Path("new").rglob("*.*"))
    for copy in ("local.csv", "resaved.xlsx"):
        assert "count twice" in run("update", "new", copy, "--outcome", "y", "-o", "twice", code=1).stderr
    assert "flatter" in run("validate", "new", "local.csv", "--outcome", "y", "-o", "checked").stderr
    plots = {f"{name}.{kind}" for name in ("calibration", "decision_curve") for kind in ("svg", "png", "csv")}
    assert plots < {path.name for path in Path("checked").rglob("*")}


def test_a_calibrated_model_has_intervals_and_the_overall_risk_as_its_threshold():
    first = synthbn.predict(model(), cohort().assign(a="No", b="No")).value.iloc[0]
    (case,) = synthbn.scenario(model(), given={"a": "No", "b": "No"}).value
    expected = pytest.approx(expit([-2 - 0.1959964, -2 + 0.1959964]))
    assert [first.risk_lower, first.risk_upper] == expected
    assert [case.risk_lower, case.risk_upper] == expected
    found = synthbn.validate(model(), cohort(), outcome="y").value.to_json()
    assert found["threshold"] == pytest.approx(expit([-2, -1, -1.3, -0.3]).mean())


def test_a_number_that_is_set_reaches_the_equation():
    age = replace(node("age", [0.5, 0.5]), variable=Variable("age", ("<60", ">=60"), typical=(50.0, 70.0)))
    equation = Equation("logit", ((), (Part("age"),)), np.array([-3, 0.05]))
    nodes = (age, *outcome_nodes(equation, [age], Variable("event", NO_YES), Described("Simulated.")))
    network = Network("Simulated", "effects", True, nodes, equation=equation)
    found = [synthbn.scenario(network, given={"age": value}).value[0].risk for value in (57, "<60")]
    assert found == pytest.approx(expit([-3 + 0.05 * 57, -3 + 0.05 * 50]))


@pytest.mark.parametrize("group", GROUPS)
@pytest.mark.parametrize("backwards", [False, True])
def test_a_mapped_ranked_model_keeps_its_order_and_exports(tmp_path, group, backwards):
    ranked = write(tmp_path / "ranked.toml", RANKED.format(group=group))
    frame = cohort(300, truth=-TRUTH if backwards else TRUTH)
    result = update(ranked, frame, positive="1" if backwards else None)
    assert ("contradict" in said(result)) == backwards
    score, risk = (synthbn.predict(it, frame).value.risk for it in (ranked, result.value))
    assert risk.rank().equals(score.rank())
    assert risk.mean() == pytest.approx(frame.y.mean(), abs=0.02)
    assert result.value.calibrated
    assert (result.rows[0]["before"], result.rows[2]["change"]) == (None, 0)
    synthbn.export(result.value, tmp_path / "mapped.bif")
    peer = pyagrum.getPosterior(
        pyagrum.loadBN(str(tmp_path / "mapped.bif")), target="event", evs=frame.iloc[0, :2].to_dict()
    )
    assert peer[1] == pytest.approx(risk[0], abs=1e-6)


@pytest.mark.parametrize(
    ("network", "frame", "message"),
    [
        (model(), cohort(9), "too few"),
        (model(), cohort().assign(y=1), "Every patient had the event"),
        (replace(model(), equation=None), cohort(), "how sure"),
    ],
)
def test_what_cannot_be_updated_is_refused(network, frame, message):
    with pytest.raises(synthbn.InputError, match=message):
        update(network, frame)


def test_a_cohort_of_another_mix_is_told_what_the_overall_risk_means():
    frame = cohort()
    assert "own prevalences" in said(update(model(), frame[frame.a == "No"]))
    assert "own prevalences" not in said(update(model(), frame))


def test_a_cohort_with_no_event_lowers_the_risk_and_has_no_auc():
    result = update(model(), cohort(60).assign(y=[""] + [0] * 59))
    assert result.value.equation.coefficients[0] < -3
    assert result.rows[2]["after"] is None
    assert "leaves out 1 patient" in said(result)
