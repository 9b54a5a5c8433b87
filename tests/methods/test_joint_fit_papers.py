"""Univariable results and silences. statsmodels fits each study to simulated patients, whose true effects are known."""

import re
from math import exp, log, sqrt

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit
from scipy.stats import norm, truncnorm
from support import ROOT, write

import synthbn
from synthbn.model.answers import Edit
from synthbn.model.finding import Means

YES_NO = 'states = ["No", "Yes"]\nprevalence = [0.5, 0.5]\n'
ONE = f"[variables.a]\n{YES_NO}"
TWO = f"{ONE}[variables.b]\n{YES_NO}"
NUMBER = '[variables.a]\nstates = ["<1", "1 to <3", ">=3"]\n'
REFERENCE = 'reference = "patients.csv"'


@pytest.fixture
def model(tmp_path):
    def model(rows, variables=TWO, top="", outcome="risk = 0.3"):
        pd.DataFrame(rows, dtype=object).to_csv(tmp_path / "s.csv", index=False)
        text = f'evidence = "s.csv"\n{top}\n{variables}\n[outcome]\nname = "y"\nmethod = "effects"\n{outcome}'
        return write(tmp_path / "m.toml", text)

    return model


def row(study, variable, log_ratio, se, **more):
    ends = {"lower": exp(log_ratio - 1.96 * se), "upper": exp(log_ratio + 1.96 * se)}
    cells = {"study": f"Example {study}", "n": round(19 / se**2), "variable": variable, "comparison": "Yes vs No"}
    return cells | {"measure": "OR", "estimate": exp(log_ratio)} | ends | more


def effect(path, variable="a"):
    """The log ratio of the last state, and its SE."""
    last = [e for e in synthbn.load(path).evidence.fit.effects if e.variable == variable][-1]
    return log(last.estimate), log(last.upper / last.lower) / 3.92


def codes(path):
    with pytest.raises(synthbn.InputError) as asked:
        synthbn.load(path)
    return {problem.code for problem in asked.value.problems if problem.level == "error"}


def overlapping(rng, size):
    """`b` is the same as `a` in three patients of four. Each has a log odds ratio of 0.8."""
    a = rng.random(size) < 0.5
    factors = pd.DataFrame({"a": a, "b": a ^ (rng.random(size) < 0.25)}).astype(float)
    return factors, rng.random(size) < expit(0.8 * factors.sum(axis=1) - 1.75)


def paper(study, rng, terms, adjusted):
    factors, event = overlapping(rng, 4000)
    fitted = [sm.Logit(event, sm.add_constant(factors[list(names)])).fit(disp=0) for names in terms]
    return [
        row(study, name, one.params[name], one.bse[name], adjusted=adjusted if len(names) > 1 else "no", n=4000)
        for one, names in zip(fitted, terms, strict=True)
        for name in names
    ]


def with_patients(folder, rng):
    overlapping(rng, 3000)[0].replace({0.0: "No", 1.0: "Yes"}).to_csv(folder / "patients.csv", index=False)


def test_crude_ratios_are_not_added_up_as_if_they_were_adjusted(model, tmp_path):
    rng = np.random.default_rng(1)
    with_patients(tmp_path, rng)
    rows = [one for study in range(10) for one in paper(study, rng, ["a", "b"], "no")]
    crude = np.mean([log(one["estimate"]) for one in rows])
    assert crude > 1.1
    assert effect(model(rows, top=REFERENCE))[0] == pytest.approx(0.8, abs=0.08)
    discounted, se = effect(model(rows))
    assert discounted < crude - 0.2
    assert abs(discounted - 0.8) < 1.96 * se


def test_with_no_patients_the_gap_in_some_papers_corrects_the_crude_ratios_of_the_others(model):
    rng = np.random.default_rng(2)
    rows = [one for study in range(14) for one in paper(study, rng, ["a", "b", "ab"][: 2 + (study < 3)], "yes")]
    assert effect(model(rows))[0] == pytest.approx(0.8, abs=0.1)


def test_a_papers_crude_rows_are_no_second_study(model, tmp_path):
    rng = np.random.default_rng(3)
    with_patients(tmp_path, rng)
    rows = [one for study in range(2) for one in paper(study, rng, ["a", "b", "ab"], "yes")]
    alone = effect(model([one for one in rows if one["adjusted"] == "yes"], top=REFERENCE))[1]
    assert effect(model(rows, top=REFERENCE))[1] > 0.85 * alone  # twice the studies would give 0.71


def test_a_crude_row_does_not_dilute_its_adjusted_twin_in_a_model_of_one_factor(model):
    adjusted = [row(study, "a", 0.5, 0.1, adjusted="yes") for study in range(4)]
    crude = [row(study, "a", 1.0, 0.1, adjusted="no") for study in range(4)]
    assert effect(model(adjusted + crude, ONE)) == pytest.approx(effect(model(adjusted, ONE)))
    assert effect(model(crude, ONE))[0] == pytest.approx(1.0, abs=0.02)


def test_a_2x2_table_is_the_crude_ratio_that_it_implies(model):
    table = {"exposed_events": 200, "exposed_n": 500, "reference_events": 100, "reference_n": 500}
    head = {"n": 1000, "events": 300, "comparison": "Yes vs No"}
    counted = [{"study": f"Example {k}", "variable": name} | head | table for k in range(3) for name in "ab"]
    se = sqrt(1 / 200 + 1 / 300 + 1 / 100 + 1 / 400)
    printed = [row(k, name, log(8 / 3), se, adjusted="no", **head) for k in range(3) for name in "ab"]
    assert effect(model(counted)) == pytest.approx(effect(model(printed)), abs=1e-3)


def described(study, numbers, event):
    cells = {"study": f"Example {study}", "n": len(event), "events": event.sum(), "variable": "a"}
    had, rest = numbers[event], numbers[~event]
    return cells | {
        "event_mean": had.mean(),
        "event_sd": had.std(),
        "no_event_mean": rest.mean(),
        "no_event_sd": rest.std(),
    }


def test_means_of_a_normal_number_give_the_logistic_ratio_and_its_error():
    rng = np.random.default_rng(4)
    event = rng.random(20_000) < 0.3
    numbers = rng.normal(size=20_000) + 0.8 * event
    logistic = sm.Logit(event, sm.add_constant(numbers / numbers.std())).fit(disp=0)
    cells = described(1, numbers, event)
    ratio, se = Means(*list(cells.values())[4:]).log_ratio(cells["events"], cells["n"])
    assert (ratio, se) == pytest.approx((logistic.params[1], logistic.bse[1]), rel=0.05)


def test_means_of_a_skewed_number_give_its_true_risks_in_any_unit_and_for_the_opposite_outcome(model, tmp_path):
    rng = np.random.default_rng(5)
    pd.DataFrame({"a": rng.exponential(2, 2000).round(2)}).to_csv(tmp_path / "patients.csv", index=False)
    numbers = rng.exponential(2, (6, 4000))
    truth = expit(0.35 * numbers - 1.6)
    events = rng.random(numbers.shape) < truth
    risk = f"risk = {truth.mean()}"

    def risks(rows, outcome=risk):
        return synthbn.predict(model(rows, NUMBER, REFERENCE, outcome), pd.DataFrame({"a": [1, 5]})).value.risk.tolist()

    expected = risks([described(k, numbers[k], events[k]) for k in range(6)])
    assert expected == pytest.approx(expit(0.35 * np.array([1, 5]) - 1.6), abs=0.06)  # means cannot show the shape
    opposite = [described(k, 17 * numbers[k], ~events[k]) | {"outcome": "cure"} for k in range(6)]
    assert risks(opposite, f'{risk}\nopposite = ["cure"]') == pytest.approx(expected, abs=1e-6)


MEANS = {"study": "Example", "n": 200, "events": 60, "variable": "a", "event_mean": 3, "event_sd": 2}
MEANS |= {"no_event_mean": 2, "no_event_sd": 2}


@pytest.mark.parametrize(
    ("cells", "code"),
    [
        ({"events": None}, "bad-count"),
        ({"events": 200}, "bad-count"),
        ({"event_sd": None}, "partial-means"),
        ({"event_sd": 0}, "bad-cell"),
        ({"event_sd": 0.2, "no_event_sd": 0.15}, "bad-means"),
        ({"adjusted": "yes"}, "contradiction"),
        ({"comparison": ">=3 vs <3"}, "contradiction"),
    ],
)
def test_means_that_cannot_be_used_are_refused(model, cells, code):
    assert codes(model([MEANS | cells], NUMBER)) == {code}


def test_the_tidy_table_keeps_means_as_means(model, tmp_path):
    model([MEANS])
    tidy = synthbn.ingest(tmp_path / "s.csv", tmp_path / "tidy.csv").value
    again = synthbn.ingest(tmp_path / "tidy.csv").value
    assert [(f.means, f.adjusted) for f in (*tidy, *again)] == [(Means(3, 2, 2, 2), False)] * 2


@pytest.mark.parametrize(
    ("cells", "code"),
    [
        ({"comparison": "Often vs Seldom"}, "unmatched-levels"),
        ({"measure": None}, "no-measure"),
        ({"outcome": "relapse"}, "which-outcome"),
        ({"reported": "not significant too"}, "bad-cell"),
    ],
)
def test_a_univariable_row_is_asked_about_like_any_other(model, cells, code):
    rows = [row(1, "a", 0.5, 0.1, outcome="death"), row(2, "a", 0.5, 0.1, adjusted="no", outcome="death") | cells]
    assert codes(model(rows, ONE)) == {code}


def significant_ones(true, se, count):
    """Evenly spaced quantiles of the estimates that would be significant."""
    return truncnorm.ppf((np.arange(count) + 0.5) / count, 1.96 - true / se, np.inf, true, se)


def abstracts(**more):
    """`b` is always significant. `a` has a log ratio of 0.3, is always measured, and is printed when significant."""
    power = norm.cdf(0.3 / 0.2 - 1.96)
    rows = [row(study, name, 1.0, 0.2, **more) for study in range(40) for name in "bc"]
    return rows + [
        row(study, "a", one, 0.2, **more) for study, one in enumerate(significant_ones(0.3, 0.2, round(40 * power)))
    ]


THREE = f"{TWO}[variables.c]\n{YES_NO}"


def test_silences_undo_the_overestimate_in_abstracts(model):
    at_face_value = effect(model(abstracts(reported="all"), THREE))[0]
    assert at_face_value > 0.5
    assert effect(model(abstracts(reported="Significant only"), THREE))[0] == pytest.approx(0.3, abs=0.07)
    assert effect(model(abstracts(), THREE))[0] < at_face_value - 0.04


def test_a_row_that_the_user_left_out_is_no_silence(model):
    rows = abstracts(reported="significant only")
    printed = {one["study"] for one in rows if one["variable"] == "a"}
    others = [row(k, "a", 0.6, 0.2, quality="poor") for k in range(40) if f"Example {k}" not in printed]
    assert effect(model(rows + others, f'{THREE}[exclude]\nquality = ["poor"]\n'))[0] > 0.5


def test_one_factor_is_conditioned_on_significance_only_where_the_sheet_says_so(model):
    estimates = significant_ones(0.4, 0.2, 40)
    rows = [row(study, "a", one, 0.2) for study, one in enumerate(estimates)]
    assert effect(model(rows, ONE))[0] == pytest.approx(estimates.mean(), abs=0.01)
    assert effect(model([one | {"reported": "significant only"} for one in rows], ONE))[0] == pytest.approx(
        0.4, abs=0.08
    )


def test_a_tidy_sheet_in_which_some_studies_found_everything_significant_is_not_harmed(model):
    rng = np.random.default_rng(6)
    rows = [
        row(k, name, rng.normal(0.4, 0.2), 0.2) for k in range(30) for name in rng.choice([*"abc"], 2, replace=False)
    ]
    vouched_for = effect(model([one | {"reported": "all"} for one in rows], THREE))[0]
    assert effect(model(rows, THREE))[0] == pytest.approx(vouched_for, abs=0.015)


def test_the_manuals_risk_equation_gives_back_its_own_hazard_ratios(model, tmp_path):
    rng = np.random.default_rng(7)
    patients = {"age": rng.normal(55, 10, 500).round(), "bilirubin": rng.lognormal(0.3, 0.8, 500).round(1)}
    patients["oedema"] = rng.choice(["No", "Yes"], 500)
    pd.DataFrame(patients).to_csv(tmp_path / "patients.csv", index=False)
    variables = (
        '[variables.age]\nstates = ["<50", ">=50"]\nunit = "years"\n[variables.oedema]\nstates = ["No", "Yes"]\n'
    )
    over_time = 'times = [5]\ntime_unit = "years"\nsurvival = [0.7]\nbaseline = "overall"'
    path = model([], f'{variables}[variables.bilirubin]\nstates = ["<1", "1 to <3", ">=3"]\n', REFERENCE, over_time)
    manual = (ROOT / "docs" / "effects.md").read_text(encoding="utf-8")
    write(tmp_path / "s.csv", re.findall(r"```csv\n(.*?)```", manual, re.DOTALL)[0])
    people = {"age": [48, 62, 48, 48], "bilirubin": [0.8, 0.8, 2.4, 0.8], "oedema": ["No", "No", "No", "Yes"]}
    hazards = -np.log1p(-synthbn.predict(path, pd.DataFrame(people)).value.risk.to_numpy())
    assert np.log(hazards[1:] / hazards[0]) == pytest.approx([0.04 * 14, 0.9 * log(3), 0.7], rel=0.2)


def test_a_sheet_of_univariable_results_alone_gets_a_draft_that_builds(model, tmp_path):
    model([row(study, name, 0.7, 0.2, adjusted="no") for study in range(3) for name in "ab"])
    synthbn.init(tmp_path / "draft", source=tmp_path / "s.csv")
    synthbn.answer(tmp_path / "draft" / "model.toml", Edit(("outcome",), {"risk": 0.3}))
    assert 0.3 < effect(tmp_path / "draft" / "model.toml")[0] < 0.7
