"""Each kind of printed term. The truth is a known model, and statsmodels fits each study to patients drawn from it."""

from dataclasses import replace
from math import exp, log

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit
from support import write

import synthbn

COLUMNS = "study,n,variable,comparison,measure,estimate,lower,upper,sd"
RNG = np.random.default_rng(5)
PATIENTS, STUDIES = 60_000, 4
AGE = RNG.normal(60, 10, PATIENTS).round(1)
MARKER = np.exp(RNG.normal(1, 0.8, PATIENTS)).round(2)
STAGE = RNG.choice(4, PATIENTS, p=[0.3, 0.3, 0.25, 0.15])
CHANCE = RNG.random(PATIENTS)
BANDS = {
    "age": (AGE, [50, 60, 70], 'states = ["<50", "50 to <60", "60 to <70", ">=70"]\nunit = "years"'),
    "marker": (MARKER, [1.5, 3, 6], 'states = ["<1.5", "1.5 to <3", "3 to <6", ">=6"]\nunit = "mg/dL"'),
    "stage": (STAGE, [1, 2, 3], 'states = ["I", "II", "III", "IV"]'),
}
BY_AGE, BY_MARKER, BY_STAGE = 0.05 * (AGE - 60), 0.7 * (np.log(MARKER) - 1), 0.5 * (STAGE - 1)
QUARTILE = pd.qcut(MARKER, 4, labels=False)


def iqr(numbers):
    return np.subtract(*np.quantile(numbers, [0.75, 0.25]))


def row(study, variable, comparison, beta, se, measure="OR", sd="", n=15_000):
    ends = f"{exp(beta - 1.96 * se)},{exp(beta + 1.96 * se)}"
    return f"Example {study},{n},{variable},{comparison},{measure},{exp(beta)},{ends},{sd}"


def project(folder, rows, variables, top="", risk=0.25):
    write(folder / "s.csv", "\n".join([COLUMNS, *rows]))
    outcome = f'[outcome]\nname = "y"\nmethod = "effects"\nrisk = {risk}\n'
    return write(folder / "m.toml", f'evidence = "s.csv"\n{top}\n{variables}\n{outcome}')


def risks(model, name):
    network = synthbn.load(model)
    states = next(node.states for node in network.nodes if node.name == name)
    return [synthbn.scenario(network, given={name: state}).value[0].risk for state in states]


def review(name, predictor, terms, sd=""):
    """The studies' rows, and each patient's true risk."""
    truth, rows = expit(predictor - 1.2), []
    design = sm.add_constant(np.column_stack(list(terms.values())).astype(float))
    for study in range(STUDIES):
        fitted = sm.Logit((truth > CHANCE)[study::STUDIES], design[study::STUDIES]).fit(disp=0)
        printed = zip(terms, fitted.params[1:], fitted.bse[1:], strict=True)
        rows += [row(study, name, comparison, beta, se, sd=sd) for comparison, beta, se in printed]
    return rows, truth


def by_state(values, numbers, cuts):
    return pd.Series(values).groupby(np.digitize(numbers, cuts)).mean().tolist()


TERMS = [
    ("age", BY_AGE, {"per SD": AGE / AGE.std()}),
    ("age", BY_AGE, {"per IQR": AGE / iqr(AGE)}),
    ("age", BY_AGE, {"per SD (20 years)": AGE / 20}),
    ("age", BY_AGE, {"per 5 years decrease": -AGE / 5}),
    ("age", BY_AGE, {"per 12 months": AGE}),
    ("age", BY_AGE, {"above vs below median": np.median(AGE) < AGE}),
    ("age", BY_AGE, {"per tertile": pd.qcut(AGE, 3, labels=False)}),
    (
        "age",
        0.06 * np.abs(AGE - 60) - 0.5,
        {"per 10 above 60": (AGE - 60).clip(0) / 10, "per 10 below 60": (60 - AGE).clip(0) / 10},
    ),
    ("marker", BY_MARKER, {"per doubling": np.log2(MARKER)}),
    ("marker", BY_MARKER, {"per ln": np.log(MARKER)}),
    ("marker", BY_MARKER, {"per 10-fold": np.log10(MARKER)}),
    ("marker", BY_MARKER, {"per SD of the log": np.log(MARKER) / np.log(MARKER).std()}),
    ("marker", BY_MARKER, {f"quartile {q + 1} vs quartile 1": q == QUARTILE for q in (1, 2, 3)}),
    ("marker", 0.15 * (MARKER - 3), {"per 10 µmol/L": MARKER * 17.1 / 10}),
    ("stage", BY_STAGE, {"per stage": STAGE}),
    ("stage", BY_STAGE, {"per 1": STAGE}),
]


@pytest.mark.parametrize("has_reference", [True, False])
@pytest.mark.parametrize(("name", "predictor", "terms"), TERMS, ids=[next(iter(terms)) for *_, terms in TERMS])
def test_each_kind_of_term_recovers_the_true_risks(tmp_path, name, predictor, terms, has_reference):
    numbers, cuts, keys = BANDS[name]
    rows, truth = review(name, predictor, terms)
    keys += '\nconvert = { "µmol/L" = 0.05848 }' * (name == "marker")
    if has_reference:
        values = np.array(["I", "II", "III", "IV"])[numbers] if name == "stage" else numbers
        pd.DataFrame({name: values[:2000]}).to_csv(tmp_path / "r.csv", index=False)
    else:
        keys += f"\nprevalence = {(np.bincount(np.digitize(numbers, cuts)) / PATIENTS).tolist()}"
        keys += f"\ntypical = {by_state(numbers, numbers, cuts)}" * (name != "stage")
    top = 'reference = "r.csv"' * has_reference
    model = project(tmp_path, rows, f"[variables.{name}]\n{keys}", top, truth.mean())
    assert risks(model, name) == pytest.approx(by_state(truth, numbers, cuts), abs=0.025)
    assert [f.used_as for f in synthbn.load(model).evidence.fit.findings] == ["estimate"] * len(rows)


OLD = float(np.mean(AGE >= 65))
ONE_CUT = f'[variables.age]\nstates = ["<65", ">=65"]\nunit = "years"\nprevalence = {[1 - OLD, OLD]}'


def question(model):
    with pytest.raises(synthbn.InputError) as refusal:
        synthbn.load(model)
    (problem,) = [problem for problem in refusal.value.problems if problem.level == "error"]
    return problem


def paste(model, answer, **filled):
    synthbn.answer(model, replace(answer, keys=answer.keys | filled))


@pytest.mark.parametrize("comparison", ["per SD", "per 10 years"])
@pytest.mark.parametrize("chosen", range(3))
def test_an_unknown_spread_is_asked_for_and_each_answer_leads_to_the_true_risks(tmp_path, comparison, chosen):
    rows, truth = review("age", BY_AGE, {comparison: AGE / 10})
    model = project(tmp_path, rows, ONE_CUT, risk=truth.mean())
    pd.DataFrame({"age": AGE[:2000]}).to_csv(tmp_path / "r.csv", index=False)
    asked = question(model)
    assert asked.code == "unknown-spread"
    filled = [{"reference": "r.csv"}, {"typical": by_state(AGE, AGE, [65])}, {"read_as": {"sd": 10}}]
    paste(model, asked.answers[chosen], **filled[chosen])
    assert risks(model, "age") == pytest.approx(by_state(truth, AGE, [65]), abs=0.015)


def test_a_rows_own_sd_comes_before_the_reference_patients(tmp_path):
    rows, truth = review("age", BY_AGE, {"per SD": AGE / 5}, sd=5)
    pd.DataFrame({"age": AGE[:2000]}).to_csv(tmp_path / "r.csv", index=False)
    model = project(tmp_path, rows, ONE_CUT, 'reference = "r.csv"', truth.mean())
    assert risks(model, "age") == pytest.approx(by_state(truth, AGE, [65]), abs=0.015)


@pytest.mark.parametrize(
    ("keys", "comparison", "code"),
    [
        ('states = ["Low", "High"]', "per SD", "no-numbers"),
        ('states = ["Low", "High"]', "per 1", "no-numbers"),
        ('states = ["<5", ">=5"]', "per doubling", "unknown-spread"),
        ('states = ["<5", ">=5"]', "Q4 vs Q1", "unknown-quantiles"),
        ('states = ["0", "1", "2"]\nprevalence = [0.8, 0.1, 0.1]', "Q4 vs Q1", "tied-quantiles"),
        ('states = ["<-1", "-1 to <1", ">=1"]', "per ln", "no-logarithm"),
        ('states = ["<=20", "20-50", ">50"]', "per stage", "unknown-steps"),
        ('states = ["1", "2", "3"]', "4 vs 3", "outside-states"),
    ],
)
def test_an_estimate_that_cannot_be_a_term_is_asked_about_and_may_be_left_out(tmp_path, keys, comparison, code):
    rows = [*(row(i, "x", comparison, 0.5, 0.1) for i in range(3)), row(0, "sex", "Male vs Female", 0.5, 0.1)]
    model = project(tmp_path, rows, f'[variables.x]\n{keys}\n[variables.sex]\nstates = ["Female", "Male"]')
    asked = question(model)
    assert asked.code == code
    paste(model, asked.answers[-1])
    assert [f.variable for f in synthbn.load(model).evidence.fit.findings] == ["sex"]


def test_a_step_of_the_models_own_states_is_an_answer(tmp_path):
    rows = [row(i, "x", "per category", log(2), 0.03) for i in range(5)]
    model = project(tmp_path, rows, '[variables.x]\nstates = [">50", "20-50", "<=20"]\nplus = ">50"')
    paste(model, question(model).answers[0])
    odds = [risk / (1 - risk) for risk in risks(model, "x")]
    assert odds[0] / odds[2] == pytest.approx(4, rel=0.05)


def test_a_subdistribution_hazard_ratio_is_a_power_of_one_minus_the_risk(tmp_path):
    rows = [row(i, "sex", "Male vs Female", log(2), 0.02, measure="SHR") for i in range(5)]
    women, men = risks(project(tmp_path, rows, '[variables.sex]\nstates = ["Female", "Male"]', risk=0.45), "sex")
    assert log(1 - men) / log(1 - women) == pytest.approx(2, rel=0.01)


def test_an_estimate_with_no_precision_and_no_n_is_asked_about(tmp_path):
    rows = [row(0, "sex", "Male vs Female", log(2), 0.1), "Example B,,sex,Male vs Female,OR,2,,,"]
    model = project(tmp_path, rows, '[variables.sex]\nstates = ["Female", "Male"]')
    paste(model, question(model).answers[0], read_as={"n": 300})
    assert [f.used_as for f in synthbn.load(model).evidence.fit.findings] == ["estimate"] * 2


def test_states_with_no_unit_are_not_taken_to_be_in_the_sheets(tmp_path):
    rows = [row(i, "size", "per 10 mm", 0.3, 0.05) for i in range(3)]
    assert question(project(tmp_path, rows, '[variables.size]\nstates = ["<2", "2 to <5", ">=5"]')).code == "no-unit"
