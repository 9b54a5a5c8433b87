"""Expected values are R's (tests/data/cox_rossi.json and equations.json), or arithmetic shown in the test."""

import json
import re
from math import exp, log
from pathlib import Path

import numpy as np
import pandas as pd
import pyagrum
import pytest
from support import DATA, ROOT, write

import synthbn
from synthbn.inference.score import posterior
from synthbn.model.patients import Patients

ROSSI = json.loads((DATA / "cox_rossi.json").read_text())
EQUATIONS = json.loads((DATA / "equations.json").read_text())
SEX = '[variables.sex]\nstates = ["Female", "Male"]\nprevalence = [0.3, 0.7]\n'
AGE = '[variables.age]\nstates = ["40 to <60", "60-80"]\n'
BASE = 'time_unit = "years"\ntimes = [1, 5]\nsurvival = [0.98, 0.9]\nbaseline = "reference"\n'
MALE = "[outcome.hazard_ratios]\nsex = { Male = 2 }\n"


def example(name):
    return ROOT / "literature" / name / "model.toml"


def risk(model, horizon=None, **given):
    return synthbn.scenario(model, given=given, horizon=horizon).value[0].risk


@pytest.fixture
def cox(tmp_path):
    def cox(terms=MALE, base=BASE, variables=SEX):
        return synthbn.load(
            write(tmp_path / "m.toml", f'{variables}[outcome]\nname = "y"\nmethod = "cox"\n{base}{terms}')
        )

    return cox


@pytest.fixture
def changed(tmp_path):
    def changed(name, old, new):
        text = example(name).read_text(encoding="utf-8")
        assert old in text
        return synthbn.load(write(tmp_path / "m.toml", text.replace(old, new)))

    return changed


def test_rossis_profiles_equal_rs_at_every_time_and_so_does_the_bif(changed, tmp_path):
    (tmp_path / "rossi.csv").write_bytes((DATA / "rossi.csv").read_bytes())
    network = changed("rossi", "between =", f"network_times = {ROSSI['times']}\nbetween =")
    profiles = pd.DataFrame(ROSSI["models"]["binary_efron"]["profiles"])
    profiles["prio"] = profiles.prio_gt5 * 6
    synthbn.export(network, tmp_path / "rossi.bif")
    loaded = pyagrum.loadBN(str(tmp_path / "rossi.bif"))
    engine = pyagrum.LazyPropagation(loaded)
    for k, time in enumerate(ROSSI["times"]):
        expected = [survival[k] for survival in profiles.survival]
        found = synthbn.predict(network, profiles.drop(columns="survival"), horizon=time).value.risk
        assert 1 - found.to_numpy() == pytest.approx(expected, abs=1e-8)
        for row, survival in zip(profiles.itertuples(), expected, strict=True):
            given = {
                "financial_aid": row.fin,
                "black": row.race,
                "work_experience": row.wexp,
                "convictions": row.prio_gt5,
            }
            engine.setEvidence(given | {"time": k})
            assert engine.posterior("arrested").toarray()[0] == pytest.approx(survival, abs=1e-6)  # single precision


def test_framingham_equals_r():
    network = synthbn.load(example("framingham"))
    for case in EQUATIONS["framingham"]:
        given = {
            "sex": case["sex"],
            "age": case["age"],
            "cholesterol": case["tc"],
            "HDL": case["hdl"],
            "systolic": case["sbp"],
        }
        given |= {name: ["No", "Yes"][case[name]] for name in ("treated", "smoker", "diabetes")}
        assert risk(network, **given) == pytest.approx(case["risk"], abs=1e-10)


def test_trap_9_score2_with_its_regional_recalibration_equals_r():
    network = synthbn.load(example("score2"))
    for case in EQUATIONS["score2"]:
        given = {
            "sex": case["sex"],
            "age": 50,
            "smoker": "Yes",
            "systolic": 140,
            "cholesterol": case["tc"],
            "HDL": case["hdl"],
        }
        for region in ("low", "moderate", "high", "very high"):
            assert risk(network, region=region, **given) == pytest.approx(case[region.replace(" ", "_")], abs=1e-10)


def test_reveals_tables_are_small_and_within_the_bound_of_its_equation(tmp_path):
    network = synthbn.export(example("reveal"), tmp_path / "reveal.bif").value
    assert (tmp_path / "reveal.bif").stat().st_size < 5_000_000
    rng = np.random.default_rng(4)
    codes = {v.name: rng.integers(len(v.states), size=10_000).astype(np.int16) for v in network.factors}
    betas = {
        "aetiology": [0, 0.4624, 0.7737, 1.2801],
        "renal insufficiency": [0, 0.6422],
        "functional class": [-0.8740, 0, 0.3454, 1.1402],
        "systolic": [0, 0.5128],
        "heart rate": [0, 0.3322],
        "walk": [-0.5455, 0, 0.5210],
        "BNP": [-0.6922, 0, 0.6791],
        "pericardial effusion": [0, 0.3014],
        "DLCO": [-0.5317, 0, 0.3756],
        "right atrial pressure": [0, 0.5816],
        "pulmonary resistance": [0, 1.4062],
    }
    total = sum(np.take(beta, codes[name]) for name, beta in betas.items()) + 0.7779 * codes["sex"] * codes["age"]
    assert posterior(network, Patients(10_000, codes), "death")[:, 0] == pytest.approx(
        0.9698 ** np.exp(total), abs=0.001
    )


@pytest.mark.usefixtures("no_drawings")
def test_a_stored_network_gives_the_same_risks(tmp_path):
    synthbn.build(example("score2"), tmp_path)
    assert risk(tmp_path / "network.json", age=63, region="high") == risk(example("score2"), age=63, region="high")


def test_a_single_time_has_no_time_node_and_several_need_a_horizon(cox):
    single = cox(base=BASE.replace("1, 5", "5").replace("0.98, ", ""))
    assert [node.role for node in single.nodes] == ["factor", "outcome"]
    assert risk(single, sex="Male") == pytest.approx(1 - 0.9**2)
    with pytest.raises(synthbn.InputError, match="horizon="):
        risk(cox(), sex="Male")


def test_trap_1_the_user_must_say_where_the_baseline_sits(cox):
    with pytest.raises(synthbn.InputError, match='"baseline" is missing'):
        cox(base=BASE.replace('baseline = "reference"\n', ""))
    with pytest.raises(synthbn.InputError, match="A centre goes with"):
        cox(base=BASE.replace("reference", "centre"))
    centred = cox(base=BASE.replace("reference", "centre") + f"centre = {0.7 * log(2)}\n")
    assert risk(centred, 5, sex="Female") == pytest.approx(1 - 0.9 ** (2**-0.7))


def test_trap_1_an_overall_curve_is_the_populations_mean_and_nobodys_own(cox):
    network = cox(base=BASE.replace("reference", "overall").replace("0.9]", "0.95]"))
    women, men = risk(network, 5, sex="Female"), risk(network, 5, sex="Male")
    assert (round(women, 4), round(men, 4)) == (0.0298, 0.0587)  # 0.3 S + 0.7 S^2 = 0.95


def test_trap_1_a_centred_baseline_called_the_reference_is_refused(changed):
    with pytest.raises(synthbn.InputError, match="Nearly every patient gets a risk of 1"):
        text = re.sub(r"centre = .*\n", "", example("framingham").read_text(encoding="utf-8"))
        changed(
            "framingham", example("framingham").read_text(encoding="utf-8"), text.replace('"centre"', '"reference"')
        )


def test_traps_2_and_5_large_terms_cancel_exactly_and_a_square_is_of_the_logarithm(cox):
    bands = {"age": "40 to <60", "tc": "130 to <200", "hdl": "20 to <50", "sbp": "90 to <140"}
    variables = "".join(f'[variables.{v}]\nstates = ["{b}", "{b.split("<")[1]}-320"]\n' for v, b in bands.items())
    terms = """centre = -29.18
        [outcome.coefficients]
        "ln(age)" = -29.799
        "ln(age)^2" = 4.884
        "ln(tc)" = 13.540
        "ln(age) * ln(tc)" = -3.114
        "ln(hdl)" = -13.578
        "ln(age) × ln(hdl)" = 3.149
        "ln sbp" = 1.957"""
    network = cox(terms, 'time_unit = "years"\ntimes = 10\nsurvival = 0.9665\nbaseline = "centre"\n', variables)
    assert risk(network, age=55, tc=213, hdl=50, sbp=120) == pytest.approx(EQUATIONS["pce"][0]["risk"], abs=1e-10)


def test_trap_3_a_coefficient_and_a_ratio_that_contradict_are_caught(changed):
    corrected = '"connective tissue disease" = 0.4624, familial = 0.7737, "portal hypertension" = 1.2801'
    with pytest.raises(
        synthbn.InputError, match=r'"connective tissue disease" is 0.7737, a hazard ratio of 2.17, not 1.59'
    ):
        changed(
            "reveal",
            corrected,
            '"connective tissue disease" = 0.7737, familial = 0.7737, "portal hypertension" = 1.2801',
        )


def test_trap_3_a_unit_is_part_of_the_term(cox):
    network = cox('[outcome.hazard_ratios]\n"(age - 60) per 10" = 1.5', variables=AGE)
    assert risk(network, 5, age=80) == pytest.approx(1 - 0.9 ** (1.5**2))


def test_trap_4_a_flipped_reference_is_right_with_its_own_baseline(cox):
    flipped = cox("[outcome.hazard_ratios]\nsex = { Female = 0.5 }", BASE.replace("0.98, 0.9", "0.9604, 0.81"))
    assert risk(flipped, 5, sex="Female") == pytest.approx(risk(cox(), 5, sex="Female"))
    assert any("none is the reference" in n.message for n in cox(MALE.replace("{", "{ Female = 0.5,")).notes)


def test_trap_5_a_number_in_another_unit_is_converted_or_refused():
    network = synthbn.load(example("framingham"))
    assert risk(network, cholesterol="5 mmol/L") == pytest.approx(risk(network, cholesterol=5 * 38.67))
    with pytest.raises(synthbn.InputError, match=r'"4.65" is in no state of "cholesterol"'):
        risk(network, cholesterol=4.65)


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ('"ln(age^2)" = 1', "is not a term"),
        ('"age - 60/5" = 1', "is not a term"),
        ('"log(age)" = 1', "which logarithm"),
        ("agee = 1", 'did you mean "age"'),
        ("sex = 1", "a value for each state"),
        ("sex = { Mael = 1 }", 'did you mean "Male"'),
        ('"age * sex[Male]" = 0.01\n"sex * age" = { "60-80" = 1 }', "a value for each state"),
        ('"age * sex[Male]" = 0.01\n"age * sex" = { Male = 1 }', "the same term"),
    ],
)
def test_a_term_that_is_not_certain_is_refused(cox, term, expected):
    with pytest.raises(synthbn.InputError, match=expected):
        cox(f"[outcome.coefficients]\n{term}", variables=SEX + AGE)


def test_trap_6_treated_and_untreated_pressure_are_alternatives():
    network = synthbn.load(example("framingham"))
    man = {"sex": "Male", "age": 55, "cholesterol": 213, "HDL": 50, "systolic": 140, "smoker": "No", "diabetes": "No"}
    untreated, treated = (log(1 - risk(network, treated=answer, **man)) for answer in ("No", "Yes"))
    assert treated / untreated == pytest.approx(140 ** (1.99881 - 1.93303))


def test_trap_7_a_ratio_too_rounded_for_its_range_gets_a_warning(cox):
    notes = cox('[outcome.hazard_ratios]\n"age - 60" = 1.04', variables=AGE).notes
    assert any("unsure by 47%" in note.message for note in notes)  # 5.82 / 3.96, over 40 years


def test_trap_8_a_worked_example_catches_a_copying_error_and_untested_terms_are_named(changed):
    with pytest.raises(synthbn.InputError, match=r"example 2 .*and the example 15.60%"):
        changed("framingham", "1.99881", "2.09881")
    assert any("sex[Male] * smoker[Yes]" in note.message for note in synthbn.load(example("framingham")).notes)


def test_trap_9_shrinkage_multiplies_the_sum(cox):
    assert risk(cox(base=BASE + "shrinkage = 0.5\n"), 5, sex="Male") == pytest.approx(1 - 0.9 ** (2**0.5))


def test_traps_11_and_12_only_times_that_the_baseline_covers_are_answered(cox):
    assert risk(cox(), "60 months", sex="Female") == pytest.approx(0.1)
    with pytest.raises(synthbn.InputError, match="no baseline survival at 3 years"):
        risk(cox(), 3)
    step, smooth = (cox(base=f'{BASE}between = "{between}"\n') for between in ("step", "interpolate"))
    assert risk(step, 4.99, sex="Female") == pytest.approx(0.02)
    interpolated = synthbn.scenario(smooth, given={"sex": "Female"}, horizon=3)
    assert interpolated.value[0].risk == pytest.approx(1 - (0.98 * 0.9) ** 0.5)
    assert any("interpolated" in note.message for note in interpolated.notes)
    for network in (step, smooth):
        with pytest.raises(synthbn.InputError, match="ends at 5 years"):
            risk(network, 5.1)
    with pytest.raises(synthbn.InputError, match="survival rises"):
        cox(base=BASE.replace("0.98, 0.9", "0.02, 0.1"))


def test_trap_13_a_number_is_exact_a_label_is_typical_and_the_bands_error_is_reported(cox):
    terms = '[outcome.coefficients]\n"age - 60" = 0.05'
    network = cox(terms, variables=AGE)
    assert risk(network, 5, age=77) == pytest.approx(1 - 0.9 ** exp(0.05 * 17))
    assert risk(network, 5, age="60-80") == pytest.approx(1 - 0.9 ** exp(0.05 * 10))
    gap = 0.9 ** exp(0.5) - 0.9 ** exp(1)
    assert any(f"by up to {100 * gap:.1f} percentage" in it.message for it in network.notes)
    with pytest.raises(synthbn.InputError, match="no midpoint"):
        cox(terms, variables=AGE.replace("60-80", ">=60"))


def test_trap_14_an_unknown_factor_averages_the_risks_and_not_the_predictors(cox):
    assert risk(cox(), 5) == pytest.approx(0.3 * 0.1 + 0.7 * 0.19)


def test_trap_15_separate_studies_go_through_the_joint_fit_and_never_borrow_a_centre(tmp_path):
    write(
        tmp_path / "s.csv",
        "study,variable,comparison,measure,estimate,se\n"
        + "".join(f"S{i},sex,Male vs Female,HR,2,0.02\n" for i in range(9)),
    )
    text = f'evidence = "s.csv"\n{SEX}[outcome]\nname = "y"\nmethod = "effects"\n{BASE}'
    assert risk(write(tmp_path / "m.toml", text), 5, sex="Male") == pytest.approx(0.19, abs=0.001)
    overall = synthbn.load(write(tmp_path / "m.toml", text.replace("reference", "overall")))
    assert (risk(overall, 1), risk(overall, 5)) == pytest.approx((0.02, 0.1))
    assert log(1 - risk(overall, 1, sex="Male")) / log(1 - risk(overall, 1, sex="Female")) == pytest.approx(
        2, rel=0.005
    )
    with pytest.raises(synthbn.InputError, match="belongs to the one study"):
        synthbn.load(write(tmp_path / "m.toml", text.replace("reference", "centre")))


def test_a_horizon_is_refused_by_a_model_with_no_time(run):
    model = Path(ROOT, "literature", "barretts", "version2.toml")
    assert "no time axis" in run("scenario", model, "--horizon", 5, code=1).stderr


@pytest.mark.parametrize("name", ["rossi", "framingham", "score2", "reveal"])
@pytest.mark.usefixtures("no_drawings")
def test_each_bundled_equation_runs_its_demo(run, name):
    assert "report.html" in run("demo", "--example", name).stdout


BY_SEX = """by = "sex"
    [outcome.hazard_ratios]
    age = { "60-80" = 2 }
    [outcome.equations.Female]
    [outcome.equations.Male]
    hazard_ratios = { age = { "60-80" = 3 } }
"""


def test_an_equations_own_term_takes_the_place_of_the_shared_one(cox):
    network = cox(BY_SEX, variables=SEX + AGE)
    assert [risk(network, 5, sex=sex, age=70) for sex in ("Female", "Male")] == pytest.approx([1 - 0.9**2, 1 - 0.9**3])


def test_one_sexs_mistyped_centre_is_refused(cox):
    with pytest.raises(synthbn.InputError, match='risk of 1, with sex "Male"'):
        cox(BY_SEX + "centre = -20", BASE.replace("reference", "centre") + "centre = 0\n", SEX + AGE)


def test_a_year_is_52_weeks_and_a_curve_may_start_at_time_0(cox):
    network = cox(base=BASE.replace("years", "weeks").replace("1, 5", "0, 26, 52").replace("[0.98", "[1, 0.98"))
    assert risk(network, "1 year", sex="Female") == pytest.approx(0.1)
    with pytest.raises(synthbn.InputError, match="not a unit of time"):
        cox(base=BASE.replace("years", "yrs."))
