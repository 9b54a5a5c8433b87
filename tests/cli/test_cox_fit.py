import json
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import DATA, write

import synthbn

ROSSI = json.loads((DATA / "cox_rossi.json").read_text())
CHECKS = json.loads((DATA / "cox_checks.json").read_text())
ARREST = ("--follow-up", "week", "--outcome", "arrest", "--time-unit", "weeks", "-o", "m.toml")
DEATH = (DATA / "pbc.csv", "--follow-up", "time", "--outcome", "status", "--positive", 2, "--time-unit", "days")


def factors(*names):
    return [word for name in names for word in ("--factor", name)]


def model():
    return tomllib.loads(Path("m.toml").read_text(encoding="utf-8"))


@pytest.fixture
def rossi(run):
    frame = pd.read_csv(DATA / "rossi.csv")
    frame["prio_gt5"] = (frame.prio > 5).astype(int)
    frame["age_band"] = pd.cut(frame.age, [0, 20, 25, 99], labels=["le20", "21to25", "gt25"])
    frame.to_csv("rossi.csv", index=False)
    return frame


@pytest.mark.parametrize("name", ["binary_efron", "categorical_efron"])
def test_rossis_profiles_are_near_rs_at_every_time(run, rossi, name):
    profiles = pd.DataFrame(ROSSI["models"][name]["profiles"])
    names = list(profiles.columns.difference(["n", "gamma", "survival"]))
    profiles[names].to_csv("profiles.csv", index=False)
    run("cox", "rossi.csv", *ARREST, *factors(*names))
    run("build", "m.toml", "-o", "built")
    for time, expected in zip(ROSSI["times"], np.array(profiles.survival.tolist()).T, strict=True):
        run("predict", "built", "profiles.csv", "--horizon", time, "-o", "risks.csv")
        assert 1 - pd.read_csv("risks.csv").risk.to_numpy() == pytest.approx(expected, abs=0.01)


def test_rotterdam_equals_rs_fit_and_baseline(run_json):
    frame = pd.read_csv(DATA / "rotterdam.csv").query("nodes > 0")
    frame = frame.assign(time=frame.rtime.where(frame.recur == 1, frame.dtime), status=frame.recur | frame.death)
    frame.to_csv("rotterdam.csv", index=False)
    write(
        Path("v.toml"),
        """[variables]
        age.states = ["41-60", "<=40", ">60"]
        size.states = ["<=20", "20-50", ">50"]
        nodes.states = ["1-3", "4-9", ">=10"]
        grade.states = ["1-2", "3"]
        receptor = { states = [">=20", "<20"], column = "pgr" }
        hormon = { states = ["No", "Yes"], values = { No = ["0"], Yes = ["1"] } }
        """,
    )
    words = ("--follow-up", "time", "--outcome", "status", "--time-unit", "days", "--variables", "v.toml")
    terms = run_json("cox", "rotterdam.csv", *words, "-o", "m.toml")["terms"]
    expected = json.loads((DATA / "cox_rotterdam_gbsg.json").read_text())["model"]
    assert [term["coefficient"] for term in terms] == pytest.approx(list(expected["coef"].values()), abs=1e-8)
    assert [term["se"] for term in terms] == pytest.approx(list(expected["se"].values()), abs=1e-8)
    baseline, outcome = pd.read_csv(DATA / "cox_rotterdam_baseline.csv"), model()["outcome"]
    ten_years = baseline[baseline.day <= 3652]
    written = np.interp(ten_years.day, [0, *outcome["times"]], [1, *outcome["survival"]])
    assert written == pytest.approx(ten_years.survival.tolist(), abs=0.003)
    assert outcome["times"][-1] == frame.time.max() // 100 * 100
    assert model()["variables"]["hormon"]["prevalence"][1] == pytest.approx(frame.hormon.mean())


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("rossi", (DATA / "rossi.csv", *ARREST)),
        ("pbc_censor", (*DEATH, "--competing", "censor", "-o", "m.toml")),
        ("pbc_event", (*DEATH, "--competing", "event", "-o", "m.toml")),
    ],
)
def test_per_unit_terms_and_the_check_of_proportional_hazards_equal_rs(run_json, name, words):
    expected = CHECKS[name]
    found = run_json("cox", *words, *factors(*expected["patient"]))
    assert [term["coefficient"] for term in found["terms"]] == pytest.approx(expected["coef"], abs=1e-8)
    for ours, theirs in (("chi2", "chisq"), ("df", "df"), ("p", "p")):
        assert [test[ours] for test in found["proportional_hazards"]] == pytest.approx(expected["zph"][theirs])
    given = [word for pair in expected["patient"].items() for word in ("--set", "{}={}".format(*pair))]
    for time, survival in zip(expected["times"], expected["survival"], strict=True):
        (patient,) = run_json("scenario", "m.toml", *given, "--horizon", time)
        assert patient["risk"] == pytest.approx(1 - survival, abs=0.01)


def test_a_competing_event_is_asked_about_and_missing_values_are_listed(run):
    asked = run("cox", *DEATH, *factors("protime"), "-o", "m.toml", code=1).stderr
    assert "--competing censor" in asked
    assert "--competing compete" not in asked
    said = run("cox", *DEATH, *factors("protime"), "--competing", "censor", "-o", "m.toml").stderr
    assert 'Left out 2 patients with no value of "protime": rows 360, 369.' in said
    assert "360" not in model()["description"]


@pytest.mark.parametrize(
    ("column", "words"),
    [
        (lambda d: 1 - d.fin, '"fin = 1", "x = 1"'),
        (lambda d: (d.arrest == 0) & (d.age > 30), "runs to infinity"),
        (lambda d: "same", "does not vary"),
        (lambda d: np.where(d.index < 3, "Yes", "No"), "All but a few patients"),
        (lambda d: [f"Patient {i}" for i in d.index], "too many values"),
        (lambda d: d.age.mask(d.index == 3, 999), "code for a missing value"),
        (lambda d: d.age.astype(str).mask(d.index == 3, "2o"), '"2o" cannot be read'),
    ],
)
def test_a_factor_that_cannot_be_fitted_is_explained(run, rossi, column, words):
    rossi.assign(x=column).to_csv("rossi.csv", index=False)
    assert words in run("cox", "rossi.csv", *ARREST, *factors("fin", "x"), code=1).stderr
    assert not Path("m.toml").exists()


@pytest.mark.parametrize(
    ("labels", "states"),
    [
        (["I", "II", "IV"], ["I", ">=II"]),
        (["0", "1", "7"], ["0", ">=1"]),
        (["b", "town", "Isle"], ["b", "town or other"]),
    ],
)
def test_a_rare_state_is_merged_unnamed_and_its_patients_still_get_a_risk(run, rossi, labels, states):
    rossi.assign(x=np.array(labels)[np.where(rossi.index < 2, 2, rossi.wexp)]).to_csv("rossi.csv", index=False)
    assert f'"{labels[2]}"' in run("cox", "rossi.csv", *ARREST, *factors("x")).stderr
    assert model()["variables"]["x"]["states"] == states
    assert f'"{labels[2]}"' not in Path("m.toml").read_text(encoding="utf-8")
    run("predict", "m.toml", "rossi.csv", "--horizon", 52, "-o", "risks.csv")
    risks = pd.read_csv("risks.csv").risk
    assert set(risks[:2]) == set(risks[2:][rossi.wexp == 1])


def test_spellings_are_one_state_and_odd_names_survive(run, run_json, rossi):
    aid = np.where(rossi.fin == 1, np.where(rossi.index % 2, "Y", "yes "), "No")
    odd = {'aid "given"': aid, "age (years)": rossi.age, "prio*2": rossi.prio, "time": rossi.wexp}
    rossi.assign(**odd).to_csv("rossi.csv", index=False)
    terms = run_json("cox", "rossi.csv", *ARREST, *factors(*odd))["terms"]
    assert sorted(term["coefficient"] for term in terms) == pytest.approx(sorted(CHECKS["rossi"]["coef"]))
    assert len(run_json("scenario", "m.toml", "--horizon", 52)) == 3


def test_events_at_time_zero_stay_in_the_baseline(run, run_json, rossi):
    rossi.assign(week=rossi.week - 1).to_csv("rossi.csv", index=False)
    names = ("fin", "race", "wexp", "prio_gt5")
    run("cox", "rossi.csv", *ARREST, *factors(*names))
    (patient,) = run_json("scenario", "m.toml", *(f"--set={name}=0" for name in names), "--horizon", 51)
    assert 1 - patient["risk"] == pytest.approx(
        ROSSI["models"]["binary_efron"]["baseline_all_absent_weeks_1_to_52"][-1]
    )


def test_a_listed_variable_may_be_per_unit_and_its_faults_have_a_line(run, run_json, rossi):
    words = ("cox", "rossi.csv", *ARREST, "--variables", "v.toml", "--per-unit", "age", *factors("fin", "wexp", "prio"))
    write(Path("v.toml"), '[variables.age]\nstate = ["<30", ">=30"]')
    assert 'line 2, variables.age.state: "state" is not a key' in run(*words, code=1).stderr
    write(Path("v.toml"), '[variables.age]\nstates = ["<30", ">=30"]')
    assert "needs closed ranges" in run(*words, code=1).stderr
    write(Path("v.toml"), '[variables.age]\nstates = ["15 to <30", "30 to 50"]')
    assert run_json(*words)["terms"][0]["coefficient"] == pytest.approx(CHECKS["rossi"]["coef"][1])


def test_the_outcome_is_no_factor_and_the_unit_must_be_the_headers(run, rossi):
    said = run("cox", "rossi.csv", *ARREST, "--time-unit", "years", *factors("arrest", "fim"), code=1).stderr
    assert "what is being predicted" in said
    assert "is in weeks by its header" in said
    assert 'did you mean "fin"' in said


def test_python_gets_every_wrong_option_at_once_and_by_its_keyword():
    with pytest.raises(synthbn.InputError) as raised:
        synthbn.cox(DATA / "rossi.csv", follow_up="week", centre=0, competing="compete", factors=["age"])
    problems = raised.value.problems
    assert {problem.place.option for problem in problems} == {"centre", "competing", ""}
    assert {answer.name for problem in problems for answer in problem.answers} == {"outcome", "time_unit"}
