"""Patients are scored on the fit's curves. Expected values are by arithmetic, from the ratios in each sheet."""

import re
from math import exp, hypot, log

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from support import write

import synthbn
from synthbn.files.exchange.caveats import caveats
from synthbn.files.network_file import network_text, read_network
from synthbn.inference.cases import from_profiles
from synthbn.inference.risk import risks
from synthbn.inference.score import posterior
from synthbn.model.patients import Patients
from synthbn.model.problems import InputError
from synthbn.report.parts.evidence.curves import sections

AGE = '[variables.age]\nstates = ["<55", "55 to <65", ">=65"]\nunit = "years"\n'
SEX = '[variables.sex]\nstates = ["Female", "Male"]\nprevalence = [0.5, 0.5]\n'
AGES = np.random.default_rng(1).normal(60, 10, 400).round(3)


@pytest.fixture
def fit(tmp_path):
    """Six studies in which the odds double with every ten years, and which differ on sex."""

    def fit(ages=AGES, variables=AGE + SEX, outcome="risk = 0.15", comparison="per 10"):
        rows = ["study,n,variable,comparison,measure,estimate,se"]
        for study in range(6):
            rows.append(f"Example {study},5000,age,{comparison},OR,2,0.03")
            rows.append(f"Example {study},5000,sex,Male vs Female,OR,{exp(0.15 * study)},0.08")
        write(tmp_path / "s.csv", "\n".join(rows))
        top = 'evidence = "s.csv"\n'
        if ages is not None:
            pd.DataFrame({"age": ages}).to_csv(tmp_path / "r.csv", index=False)
            top += 'reference = "r.csv"\n'
        text = f'{top}{variables}[outcome]\nname = "y"\nmethod = "effects"\n{outcome}'
        return synthbn.load(write(tmp_path / "m.toml", text))

    return fit


def risk(network, horizon=None, **given):
    return synthbn.scenario(network, given=given, horizon=horizon).value[0].risk


def at_ages(network, ages):
    return risks(network, Patients(len(ages), {"age": network["age"].variable.locate(ages)}, {"age": ages})).risk


def test_a_curve_has_the_studies_slope_and_no_jump_and_levels_off(fit):
    network = fit()
    slope, _ = np.polyfit(AGES, logit(at_ages(network, AGES)), 1)
    assert slope == pytest.approx(log(2) / 10, rel=0.05)
    assert synthbn.scenario(network, given={"age": 72, "sex": "Male"}).rows[0]["numbers"] == "age = 72"
    rises = np.diff(logit(at_ages(network, np.arange(10, 120, 0.1))))
    assert -1e-12 < rises.min() <= rises.max() < 0.02
    assert risk(network, age=95) == pytest.approx(risk(network, age=119), abs=1e-12)


def test_a_state_alone_gets_the_mean_risk_of_its_patients_and_everyone_together_the_stated_risk(fit):
    network = fit()
    own, codes = at_ages(network, AGES), network["age"].variable.locate(AGES)
    for code, state in enumerate(network["age"].states):
        assert risk(network, age=state) == pytest.approx(own[codes == code].mean(), abs=0.002)
    assert own.mean() == pytest.approx(0.15, abs=0.002)
    assert risk(network) == pytest.approx(0.15, abs=1e-9)


def test_the_tables_are_the_equation_at_the_states_and_an_export_says_so(fit):
    network = fit()
    patients = from_profiles([{"age": age, "sex": sex} for age in range(3) for sex in range(2)])
    assert posterior(network, patients, "y")[:, 1] == pytest.approx(risks(network, patients).risk, abs=1e-9)
    assert "approximate" in [problem.code for problem in caveats(network)]


def test_a_stored_curve_keeps_its_risks_and_a_damaged_one_is_refused(fit, tmp_path):
    network = fit()
    text = network_text(network)
    assert at_ages(read_network(write(tmp_path / "n.json", text)), AGES).tolist() == at_ages(network, AGES).tolist()
    with pytest.raises(InputError):
        read_network(write(tmp_path / "n.json", text.replace('"by_state": [', '"by_state": [0.5, ', 1)))
    with pytest.raises(InputError, match='"stretch" is missing'):
        read_network(write(tmp_path / "n.json", re.sub(r', "stretch": \{.*?\}', "", text, count=1)))


def test_a_reference_baseline_is_that_of_a_patient_in_the_first_states(fit):
    network = fit(outcome='times = [5]\nsurvival = [0.9]\ntime_unit = "years"\nbaseline = "reference"')
    (case,) = synthbn.scenario(network, given={"age": "<55", "sex": "Female"}).value
    assert (case.risk_lower, case.risk, case.risk_upper) == pytest.approx((0.1, 0.1, 0.1), abs=1e-6)
    assert risk(network, age=42, sex="Female") < 0.1 < risk(network, age=54, sex="Female")


def test_with_nothing_to_tell_how_numbers_spread_the_states_serve(fit):
    network = fit(None, '[variables.age]\nstates = ["<60", ">=60"]\n' + SEX, comparison=">=60 vs <60")
    assert risk(network, age=61) == risk(network, age=85) == risk(network, age=">=60")


def test_no_knot_moves_with_the_four_most_extreme_patients_or_those_of_a_rare_state(fit):
    ages = np.sort(AGES[AGES < 65])[::3]
    first = fit(np.r_[ages, 66.123, 70.456, 71.789])
    second = fit(np.r_[ages[:4] - 9, ages[4:], 88.321, 90.654, 97.987])
    assert first.equation.knots == second.equation.knots
    assert first.equation.knots["age"][0] >= np.floor(ages[4])


def test_a_patients_interval_is_wider_than_the_averages_by_the_spread_between_studies(fit):
    network = fit()
    male = next(effect for effect in network.evidence.fit.effects if effect.state == "Male")
    average, local = log(male.upper / male.estimate), log(male.prediction_upper / male.estimate)
    assert local == pytest.approx(hypot(average, 1.96 * male.between_study_sd), rel=0.01)
    assert network.equation.state_ratio("sex", 1)[2] == pytest.approx(male.prediction_upper)


def test_an_update_learns_a_local_slope_from_the_numbers_within_one_band(fit, tmp_path):
    network, rng = fit(), np.random.default_rng(2)
    ages = rng.uniform(65, 78, 1500).round(1)
    event = rng.random(len(ages)) < expit(-1 + 0.2 * (ages - 71))
    pd.DataFrame({"age": ages, "sex": "Male", "y": event.astype(int)}).to_csv(tmp_path / "c.csv", index=False)
    updated = synthbn.update(network, tmp_path / "c.csv", outcome="y", as_typed="age").value
    before, after = (np.diff(logit(at_ages(each, np.array([66.0, 77])))).item() for each in (network, updated))
    assert abs(after - 2.2) < abs(before - 2.2) / 2


def test_the_report_draws_each_studys_contrast_at_its_printed_slope(fit):
    network = fit()
    (section,) = sections(network, network.evidence.fit, "OR")
    (plot,) = section.values["curves"]
    assert len(plot.chords) == 6
    for chord, _ in plot.chords:
        assert (chord.start, chord.end) == pytest.approx(np.quantile(AGES, [0.25, 0.75]), abs=1)
        assert chord.ratio == pytest.approx(2 ** ((chord.end - chord.start) / 10))
    ends = section.tables["curves"][-1]
    last, reference = (logit(risk(network, age=ends[key], sex="Male")) for key in ("number", "reference"))
    assert ends["estimate"] == pytest.approx(exp(last - reference))
