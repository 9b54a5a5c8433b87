"""What may not move a risk (names and orders), and what may bend a curve."""

from math import exp, log

import numpy as np
import pandas as pd
import pytest
from support import ROOT, shared, write

import synthbn
from synthbn.model.toml_text import toml_value

COLUMNS = ["study", "n", "variable", "comparison", "significant", "direction", "measure", "estimate", "lower", "upper"]
STATES = {
    "age": ["<50", "50 to <65", ">=65"],
    "nodes": ["0", "1-3", ">=4"],  # no reference patient has none
    "look": ["calm", "restless", "wild", "frantic"],
    "site": ["arm", "leg", "trunk", "head"],
    "sex": ["Female", "Male"],
    "drug": ["off", "on"],
}
RATIOS = {
    "age": [("per 10", 1.5), (">=70 vs <70", 2.0), ("<30 vs >=30", 0.5)],
    "nodes": [("1-3 vs 0", 2.0), ("per 1", 1.2)],
    "look": [("{3} vs {0}", 3.0), ("{1} vs {0}", 1.4), ("", 2.0)],
    "site": [("{1} vs {0}", 0.6), ("{3} vs {2}", 2.0)],
    "sex": [("{1} vs {0}", 2.0), ("", 2.0)],
    "drug": [("{0} vs {1}", 1.8), ("", 0.6)],
}


def printed(study, variable, comparison, ratio, se=0.1):
    return [study, 800, variable, comparison, "", "", "OR", ratio, ratio * exp(-1.96 * se), ratio * exp(1.96 * se)]


def project(folder, rows, variables, top=""):
    write(folder / "s.csv", pd.DataFrame(rows, columns=COLUMNS).to_csv(index=False))
    outcome = '[outcome]\nname = "y"\nmethod = "effects"\nrisk = 0.3\n'
    return write(folder / "m.toml", f'evidence = "s.csv"\n{top}\n{variables}\n{outcome}')


def simulated_patients(rng, size=300):
    frailty = rng.normal(size=size)

    def related(cuts):
        return np.digitize(frailty + rng.normal(size=size), cuts)

    patients = pd.DataFrame(
        {
            "age": (60 + 6 * frailty + rng.normal(0, 6, size)).round(),
            "nodes": 1 + rng.poisson(np.exp(0.5 + frailty / 2)),
            "look": related([-0.5, 1.2, 2.6]),
            "site": related([-2.5, 0, 1]),
            "sex": related([0.3]),
            "drug": related([-0.8]),
        }
    )
    return patients.mask(rng.random(patients.shape) < 0.15)


def risks_when_disguised(folder, seed, disguise, has_reference):
    """One review for each `seed`. `disguise` draws its names and orders."""
    rng, mask = np.random.default_rng(seed), np.random.default_rng(disguise)

    def alias():
        return "".join(mask.choice(list("bcdfghjklpqrstvwxz"), 8))

    names = {name: alias() for name in STATES}
    labels = {
        name: states if name in ("age", "nodes") else [alias() for _ in states] for name, states in STATES.items()
    }
    rows = []
    for _ in range(10):
        study = f"Example {alias()}"
        for name in rng.choice(list(STATES), 3, replace=False):
            comparison, ratio = RATIOS[name][rng.integers(len(RATIOS[name]))]
            estimate = printed(study, names[name], comparison.format(*labels[name]), ratio * rng.lognormal(0, 0.05))
            rows.append(estimate if comparison else [*estimate[:4], "yes", "+-"[ratio < 1], "", "", "", ""])
    patients = simulated_patients(rng)
    for name in ("look", "site", "sex", "drug"):
        patients[name] = patients[name].map(dict(enumerate(labels[name])))
    patients = patients.rename(columns=names)
    variables = ""
    for name in mask.permutation(list(STATES)):
        states = labels[name][:: mask.choice([1, -1])]
        variables += f"[variables.{names[name]}]\n"
        if name == "site":
            variables += f"states = {toml_value(mask.permutation(states).tolist())}\nordered = false\n"
        else:
            variables += f'states = {toml_value(states)}\nplus = "{labels[name][-1]}"\n'
    rows = [rows[i] for i in mask.permutation(len(rows))]
    model = project(folder, rows, variables, 'reference = "r.csv"' * has_reference)
    patients.iloc[mask.permutation(len(patients))].to_csv(folder / "r.csv", index=False)
    patients.to_csv(folder / "p.csv", index=False)
    return synthbn.predict(model, folder / "p.csv").value.risk.to_numpy()


@pytest.mark.parametrize("has_reference", [True, False])
@pytest.mark.parametrize("seed", range(2))
def test_names_and_orders_move_no_risk(tmp_path, seed, has_reference):
    first, *others = (risks_when_disguised(tmp_path / str(i), seed, i, has_reference) for i in range(3))
    assert np.ptp(first) > 0.3
    assert np.abs(others - first).max() < 2e-4


def test_renaming_and_reversing_a_variable_of_a_real_review_moves_no_risk(tmp_path):
    synthbn.init(tmp_path, example="breast")
    model, patients = tmp_path / "effects.toml", ROOT / "literature" / "breast" / "gbsg.csv"
    before = synthbn.predict(model, patients).value.risk.to_numpy()
    text, grade = model.read_text(encoding="utf-8"), '[variables.grade]\nstates = ["1", "2", "3"]'
    assert grade in text
    renamed = '[variables.aaa]\nstates = ["3", "2", "1"]\nplus = "3"\naliases = ["grade"]\ncolumn = "grade"'
    write(model, text.replace(grade, renamed))
    assert synthbn.predict(model, patients).value.risk.to_numpy() == pytest.approx(before, abs=2e-4)


AGE = '[variables.age]\nstates = ["<45", "45 to <55", "55 to <65", ">=65"]\nprevalence = [0.3, 0.35, 0.25, 0.1]\n'
GRADE = '[variables.grade]\nstates = ["1", "2", "3"]\n'


def log_ratios(model):
    return [0, *(log(effect.estimate) for effect in synthbn.load(model).evidence.fit.effects)]


def test_studies_that_all_rise_but_disagree_give_a_curve_that_rises(tmp_path):
    rows = [
        printed("Example A", "age", "per 1", 1.05, se=0.005),
        printed("Example B", "age", "per 1", 1.06, se=0.017),
        printed("Example C", "age", ">=65 vs <65", 1.1),
    ]
    assert np.diff(log_ratios(project(tmp_path, rows, AGE))).min() > 0
    assert np.diff(log_ratios(project(tmp_path, rows, AGE + 'shape = "free"')))[-1] < 0


def test_three_real_studies_of_age_give_a_risk_that_rises():
    assert np.diff(log_ratios(shared("cases/studies/falls_with_age.toml"))).min() > 0


def test_a_bend_needs_one_study_to_show_it_or_the_model_file_to_allow_it(tmp_path):
    def rows(first, second):
        terms = [(first, "2 vs 1", 3), (second, "3 vs 1", 1.5)]
        return [printed(f"Example {study}{i}", "grade", *term) for study, *term in terms for i in range(3)]

    bent = pytest.approx([0, log(3), log(1.5)], abs=0.1)
    assert log_ratios(project(tmp_path, rows("A", "A"), GRADE)) == bent
    assert log_ratios(project(tmp_path, rows("A", "B"), GRADE + 'shape = "free"')) == bent
    apart = project(tmp_path, rows("A", "B"), GRADE)
    assert np.diff(log_ratios(apart)).min() > 0
    assert "held-monotone" in [problem.code for problem in synthbn.build(apart, tmp_path / "out").notes]
