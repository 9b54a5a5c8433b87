import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pyagrum
import pytest
from peers import BIFReader, ask_pgmpy
from sklearn.metrics import roc_auc_score
from support import BARRETTS, DATA, ROOT, write

import synthbn

VERSION1, VERSION2, COHORT = BARRETTS / "version1.toml", BARRETTS / "version2.toml", BARRETTS / "simulated_cohort.csv"
ASAH = """
[variables.wfns]
states = ["1", "2", "3", "4", "5"]
{more}
[outcome]
name = "outcome"
method = "ranked"
weights = {{ wfns = 2{weight} }}
"""


def test_the_demo_runs_the_real_sheet_and_says_where_the_reports_are(run):
    printed = run("demo").stdout
    reports = [Path(line.removeprefix("Report: ")) for line in printed.splitlines() if line.startswith("Report: ")]
    assert len(reports) >= 2
    assert all("Barrett" in path.read_text(encoding="utf-8") for path in reports)
    assert "SIMULATED" in printed
    assert Path("synthbn-demo/studies.csv").read_bytes() == (BARRETTS / "studies.csv").read_bytes()


def test_a_ranked_model_validates_on_a_real_cohort(run, run_json):
    write(Path("wfns.toml"), ASAH.format(more="", weight=""))
    write(Path("both.toml"), ASAH.format(more='[variables.s100b]\nstates = ["<0.2", ">=0.2"]', weight=", s100b = 1"))
    cohort = DATA / "asah.csv"
    alone, both = run_json(
        "validate", "wfns.toml", "both.toml", cohort, "--outcome", "outcome", "--positive", "Poor", "-o", "v"
    )
    from_r = json.loads((DATA / "roc_asah.json").read_text())["markers"]["wfns"]  # the score rises with the grade
    assert (alone["n"], alone["events"], alone["excluded"]) == (113, 41, 0)
    assert [alone["auc"][key] for key in ("estimate", "se", "lower", "upper")] == pytest.approx(
        [from_r["auc"], from_r["delong_se"], *from_r["delong_ci95"]], abs=1e-8
    )
    run("predict", "both.toml", cohort, "-o", "risks.csv")
    risks = pd.read_csv("risks.csv")
    assert both["auc"]["estimate"] == pytest.approx(roc_auc_score(risks.outcome == "Poor", risks.risk.round(12)))
    assert {"report.html", "roc.csv", "roc.png", "roc.svg"} <= {path.name for path in Path("v").rglob("*")}


def test_a_build_is_the_same_wherever_it_runs_and_reloads_whole(run):
    shutil.copytree(BARRETTS, "elsewhere")
    run("build", VERSION1, "-o", "a")
    run("build", "elsewhere/version1.toml", "-o", "b")
    run("build", "a/network.json", "-o", "c")
    for name in ("network.json", "network.bif", "report.html", "tables/votes.csv"):
        assert Path("a", name).read_bytes() == Path("b", name).read_bytes() == Path("c", name).read_bytes()
    assert all(node["source"] for node in json.loads(Path("a/network.json").read_text(encoding="utf-8"))["nodes"])


def test_the_default_cases_are_the_papers_three_patients(run_json):
    default = run_json("scenario", VERSION1)
    papers = run_json("scenario", VERSION1, ROOT / "scenarios" / "barretts" / "three_patients.csv")
    assert [case["name"] for case in default] == ["best", "middle", "worst"]
    assert [case["given"] for case in default] == [case["given"] for case in reversed(papers)]
    assert default[0]["risk"] < default[1]["risk"] < default[2]["risk"] == default[2]["probabilities"]["High"]


def test_set_splits_at_the_first_equals_sign(run_json):
    (case,) = run_json("scenario", VERSION2, "--set", "segment length=>=8", "--set", "Gender=f")
    assert case["given"] == {"sex": "Female", "segment length": ">5"}


def test_predict_keeps_the_rows_as_typed_and_agrees_with_scenario(run, run_json):
    typed = [
        ["id", "dysplasia", "sex", "age", "segment length"],
        ["007", "None", "M", "70.0", "3-5"],
        ["008", "", "f", "71", ""],
    ]
    write(Path("clinic.csv"), "".join(",".join(row) + "\n" for row in typed))
    run("predict", VERSION2, "clinic.csv", "-o", "risks.csv")
    rows = list(csv.reader(Path("risks.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [row[:-1] for row in rows] == typed
    (second,) = run_json("scenario", VERSION2, "--set", "sex=Female", "--set", "age=>70")
    assert float(rows[2][-1]) == pytest.approx(second["risk"], abs=1e-15)


def test_the_tidy_table_is_a_sheet_with_the_same_ranking(run, run_json):
    run("ingest", BARRETTS / "studies.csv", "-o", "tidy.xlsx")
    assert run_json("rank", "tidy.xlsx") == run_json("rank", BARRETTS / "studies.csv")


def test_rank_prints_the_same_figures_in_each_format(run, run_json):
    best = run_json("rank", VERSION1, "--top", "3")
    printed = list(csv.DictReader(run("rank", VERSION1, "--top", "3", "--format", "csv").stdout.splitlines()))
    assert [float(row["weight"]) for row in printed] == [row["weight"] for row in best]
    assert len(best) == 3


def test_the_api_takes_and_gives_data_frames():
    cohort = pd.read_csv(COHORT, keep_default_na=False, na_values=[""]).set_index("id")
    network = synthbn.load(VERSION1)
    scored = synthbn.predict(network, cohort).value
    assert scored.drop(columns="risk").equals(cohort)
    auc = synthbn.validate(network, cohort, outcome="progressed").value.models[0].auc.estimate
    assert auc == pytest.approx(roc_auc_score(cohort.progressed, scored.risk.round(12)))


def test_the_simulated_cohort_is_what_its_generator_writes():
    written = subprocess.run(
        [sys.executable, BARRETTS / "simulate_cohort.py"], capture_output=True, check=True, text=True
    )
    assert written.stdout == COHORT.read_text()


@pytest.mark.usefixtures("no_drawings")
def test_the_bif_of_version_1_gives_the_same_answers_in_pyagrum_and_pgmpy(run):
    run("export", VERSION1, "-o", "v1.bif")
    given = {"age": ("<60", "lt60"), "BMI": (">30/<18", "gt30_or_lt18"), "dysplasia": ("LGD", "LGD")}
    evidence = {name: state for name, (_, state) in given.items()}
    (case,) = synthbn.scenario(VERSION1, given={name: label for name, (label, _) in given.items()}).value
    loaded = pyagrum.loadBN("v1.bif")
    engine = pyagrum.LazyPropagation(loaded)
    engine.setEvidence(evidence)
    expected = list(case.probabilities.values())
    assert engine.posterior("progression").toarray() == pytest.approx(expected, abs=1e-6)  # it reads single precision
    assert ask_pgmpy(BIFReader("v1.bif"), "progression", evidence) == pytest.approx(expected, abs=1e-12)


@pytest.mark.usefixtures("no_drawings")
def test_the_breast_review_is_validated_on_real_patients_as_the_manual_says(tmp_path):
    *_, step = synthbn.demo(tmp_path, example="breast").value.values()
    manual = (ROOT / "docs" / "effects.md").read_text(encoding="utf-8")
    found = step.value.to_json()
    for model in found:
        c, auc = model["c_index"], model["auc"]["estimate"]
        assert f"| {c['estimate']:.3f} ({c['lower']:.3f} to {c['upper']:.3f}) | {auc:.3f} |" in manual
    from_r = json.loads((DATA / "cox_rotterdam_gbsg.json").read_text())["validation"]
    assert found[-1]["brier"]["estimate"] == pytest.approx(from_r["brier_ipcw"]["brier"], abs=1e-8)


@pytest.mark.parametrize("times", [("--horizon", "1826.25 days"), ("--horizon", "1826.25", "--follow-up-unit", "days")])
def test_a_model_in_years_takes_a_horizon_in_the_follow_ups_days(run_json, times):
    breast = ROOT / "literature" / "breast"
    found = run_json(
        "validate",
        breast / "rotterdam.toml",
        breast / "gbsg.csv",
        "--outcome",
        "status",
        "--follow-up",
        "rfstime",
        *times,
    )
    assert found["auc"]["estimate"] == pytest.approx(0.7315, abs=5e-5)  # R, in cox_rotterdam_gbsg.json


@pytest.mark.usefixtures("no_drawings")
def test_an_update_remembers_a_horizon_that_had_no_unit(run):
    breast = ROOT / "literature" / "breast"
    judged = (breast / "gbsg.csv", "--outcome", "status", "--follow-up", "rfstime", "--horizon")
    run("update", breast / "ranked.toml", *judged, 1826, "-o", "u")
    assert "covers a follow-up of 1826, not 365" in run("validate", "u/network.json", *judged, 365, code=1).stderr
