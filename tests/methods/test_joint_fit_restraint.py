"""The fit claims no more than its evidence, and stores nothing of a few patients. All data here are made up."""

from itertools import pairwise
from math import log

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit
from support import write

import synthbn
from synthbn.inference.risk import risks
from synthbn.methods.effects.shapes import simplified
from synthbn.model.patients import Patients

RNG = np.random.default_rng(3)
MARKER = np.exp(RNG.normal(1, 0.9, 600)).round(2)
AGE = RNG.normal(60, 10, 600).round(1)
STATES = {"marker": '["<3", "3 to <7", ">=7"]', "age": '["<55", "55 to <65", ">=65"]'}


def project(folder, rows, variables, patients):
    columns = "study,n,variable,comparison,measure,estimate,se,significant,direction,adjusted"
    write(folder / "s.csv", "\n".join([columns, *rows]))
    pd.DataFrame(patients).to_csv(folder / "r.csv", index=False)
    outcome = '[outcome]\nname = "y"\nmethod = "effects"\nrisk = 0.3\n'
    return write(folder / "m.toml", f'evidence = "s.csv"\nreference = "r.csv"\n{variables}\n{outcome}')


def fitted(folder, name, numbers, ratios, states=None):
    rows = [f"Example {k},3000,{name},{what},OR,{ratio},0.05,,,yes" for k in range(4) for what, ratio in ratios.items()]
    variables = f"[variables.{name}]\nstates = {states or STATES[name]}"
    return synthbn.load(project(folder, rows, variables, {name: numbers}))


def log_ratio(network, name, start, end):
    numbers = np.array([start, end], dtype=float)
    patients = Patients(2, {name: network[name].variable.locate(numbers)}, {name: numbers})
    return np.diff(logit(risks(network, patients).risk)).item()


@pytest.mark.parametrize("way", [1, -1])
def test_bands_carry_a_long_tail_only_a_little_beyond_the_typical_patient_of_the_last(tmp_path, way):
    ratios = {"3 to <7 vs <3": 2.5, ">=7 vs <3": 10} if way > 0 else {"-7 to <-3 vs >=-3": 2.5, "<-7 vs >=-3": 10}
    states = None if way > 0 else '["<-7", "-7 to <-3", ">=-3"]'
    network = fitted(tmp_path, "marker", way * MARKER, ratios, states)
    lowest, highest = way * np.median(MARKER[MARKER < 3]), way * np.median(MARKER[MARKER >= 7])
    assert log_ratio(network, "marker", lowest, highest) == pytest.approx(log(10), abs=0.35)
    assert 0 <= log_ratio(network, "marker", highest, way * 100) < log(2.3)


def test_a_ratio_per_unit_carries_a_long_tail_on(tmp_path):
    network = fitted(tmp_path, "marker", MARKER, {"per 1": 1.25})
    assert log_ratio(network, "marker", np.median(MARKER[MARKER >= 7]), 100) > log(3)


def test_a_number_with_no_long_tail_runs_on_beyond_its_bands(tmp_path):
    network = fitted(tmp_path, "age", AGE, {">=60 vs <60": 8}, '["<60", ">=60"]')
    assert log_ratio(network, "age", 67, 82) > log(3)


@pytest.mark.parametrize("size", [20, 30, 45, 60, 120])
@pytest.mark.parametrize(("name", "numbers"), [("age", AGE), ("marker", MARKER), ("marker", MARKER.round())])
def test_no_stretch_holds_one_to_four_patients_of_a_state_whose_numbers_are_averaged(tmp_path, name, numbers, size):
    """If one does, the state's averages must not move with its patients."""
    numbers = numbers[:size]
    network = fitted(tmp_path, name, numbers, {"per 1": 1.05})
    codes, knots = network[name].variable.locate(numbers), network.equation.knots[name]
    assert set(network[name].variable.locate(np.array(knots))) == {0, 1, 2}
    for code in range(3):
        own = numbers[codes == code]
        inside = [np.count_nonzero((low < own) & (own < high)) for low, high in pairwise(knots)]
        if len(own) >= 10 and any(0 < count < 5 for count in inside):
            assert np.count_nonzero(network[name].variable.locate(np.array(knots)) == code) == 1
            assert len(own) < 15


def overlapping(folder, sign_row, shape=""):
    """A sign that nearly only very ill patients have. Alone it is harmful, and beside a weak marker not significant."""
    rng = np.random.default_rng(4)
    is_ill = rng.random(800) < 0.3
    has_sign = rng.random(800) < np.where(is_ill, 0.7, 0.03)
    rows = [f"Example {k},3000,ill,Yes vs No,OR,8,0.1,,,yes" for k in range(4)]
    rows += ["Example A,60,sign,,,,,yes,+,no", "Example B,400,sign,,,,,no,,yes", *sign_row]
    variables = f'[variables.ill]\nstates = ["No", "Yes"]\n[variables.sign]\nstates = ["No", "Yes"]\n{shape}'
    patients = {"ill": np.where(is_ill, "Yes", "No"), "sign": np.where(has_sign, "Yes", "No")}
    return project(folder, rows, variables, patients)


def ratio_of_sign(model):
    return next(effect for effect in synthbn.load(model).evidence.fit.effects if effect.variable == "sign")


def test_a_factor_that_no_study_found_protective_is_not_made_so(tmp_path):
    assert ratio_of_sign(overlapping(tmp_path, [], 'shape = "free"')).estimate < 0.9
    held = ratio_of_sign(model := overlapping(tmp_path, []))
    assert held.lower < 1 <= held.estimate < 1.05
    assert "held-direction" in [problem.code for problem in synthbn.scenario(model).notes]


def test_a_factor_may_reverse_where_a_study_shows_it(tmp_path):
    reversed_in_one = ["Example C,3000,sign,Yes vs No,OR,0.6,0.1,,,yes", "Example C,3000,ill,Yes vs No,OR,8,0.1,,,yes"]
    assert ratio_of_sign(overlapping(tmp_path, reversed_in_one)).estimate < 0.9


def test_many_curves_keep_their_trends_and_their_largest_shapes_and_a_few_keep_all():
    """The other eight shapes here are mixtures of two, so two hold all of their prior covariance."""
    rng, weights = np.random.default_rng(5), np.full(40, 1 / 40)
    columns = np.c_[rng.normal(size=40), rng.normal(size=(40, 2)) @ rng.normal(size=(2, 8))]
    assert simplified({f"x{k}": columns for k in range(50)}, weights)["x0"] is columns
    kept = simplified({f"x{k}": columns for k in range(200)}, weights)["x0"]
    assert kept.shape == (40, 3)
    assert kept[:, 0].tolist() == columns[:, 0].tolist()
    assert kept @ kept.T == pytest.approx(columns @ columns.T)
