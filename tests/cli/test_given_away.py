"""Every file that is made to be shared, from a simulated cohort with planted rare patients."""

import base64
import html
import json
import re
import tomllib
import zipfile
from itertools import combinations
from pathlib import Path

import docx
import numpy as np
import pandas as pd
import pytest
from support import DATA, ROOT, write

import synthbn
from synthbn.api import reporting
from synthbn.report.page import make_report

SIZE = 300
SECRETS = ("Exampleitis", "Exampleton", "987", "7.7123")
"""One patient's diagnosis, hospital, marker and follow-up."""
COUNTS = {"patients", "n", "all", "no_event", "no_event_seen", "censored", "at_risk", "events", "missing"}
MODEL = """reference = "simulated.csv"
    variables.marker.states = ["0 to <50", "50 to 1000"]
    variables.smoker.states = ["No", "Yes"]
    variables.stage.states = ["I", "II", "III"]
    [outcome]
    name = "died"
    method = "cox"
    time_unit = "years"
    times = [5]
    survival = [0.9]
    baseline = "reference"
    coefficients = { marker = 0.02, smoker = { Yes = %s }, stage = { II = 0.5, III = 1.0 } }
"""
FOLLOWED = {"outcome": "died", "follow_up": "years", "horizon": "5 years"}


def planted():
    """Two patients have stage III, one has no value for smoking, and two have no outcome."""
    rng = np.random.default_rng(1)
    marker, smoker, stage = rng.uniform(10, 90, SIZE).round(2), rng.integers(2, size=SIZE), rng.integers(2, size=SIZE)
    death, leaving = rng.exponential(45 / np.exp(0.02 * marker + 0.6 * smoker + 0.5 * stage)), rng.uniform(2, 7, SIZE)
    columns = {
        "marker": marker,
        "smoker": np.array(["No", "Yes"])[smoker],
        "stage": np.array(["I", "II"])[stage],
        "diagnosis": rng.choice(["common", "usual"], SIZE),
        "hospital": rng.choice(["North", "South"], SIZE),
        "years": np.minimum(death, leaving).round(4),
        "died": 1 * (death < leaving),
    }
    patients = pd.DataFrame(columns, dtype=object)
    patients.loc[0, ["diagnosis", "hospital", "marker", "years"]] = SECRETS
    patients.loc[[1, 2], "stage"], patients.loc[3, "smoker"], patients.loc[[4, 5], "died"] = "III", None, None
    return patients


@pytest.fixture(scope="module")
def shared_files(tmp_path_factory):
    """The folder of each command's results. The pictures are read in their SVG form."""
    home = tmp_path_factory.mktemp("given_away")
    cohort, out = home / "simulated.csv", home / "out"
    planted().to_csv(cohort, index=False)
    first, second = (write(home / f"{name}.toml", MODEL % effect) for name, effect in (("a", 0.6), ("b", 0.3)))
    synthbn.build(first, out / "build")
    synthbn.validate([first, second], cohort, out=out / "two", subgroup=["hospital", "smoker"], **FOLLOWED)
    synthbn.validate(first, cohort, out=out / "one", **FOLLOWED)
    synthbn.update(first, cohort, out / "update", **FOLLOWED)
    synthbn.learn(cohort, out / "learn", outcomes=["died"], bootstrap=5)
    factors = ["marker", "smoker", "diagnosis"]
    synthbn.cox(cohort, out / "cox.toml", outcome="died", follow_up="years", time_unit="years", factors=factors)
    return out


def text_of(path):
    if path.suffix in (".xlsx", ".docx"):
        with zipfile.ZipFile(path) as parts:
            return "".join(parts.read(name).decode() for name in parts.namelist())
    text = path.read_text(encoding="utf-8")
    pictures = re.compile(r"base64,([\w+/=]+)")
    return pictures.sub(lambda match: base64.b64decode(match[1]).decode(errors="replace"), text)


def is_few(counts):
    counts = np.round(np.asarray(counts, dtype=float), 6)
    return (counts > 0) & (counts < 5)


def table(folder, name):
    return pd.read_csv(folder / "tables" / f"{name}.csv")


def test_no_file_names_a_rare_value_or_counts_a_few_patients(shared_files):
    paths = [path for path in shared_files.rglob("*") if path.is_file()]
    assert {".csv", ".json", ".xlsx", ".docx", ".svg", ".html", ".bif", ".toml"} <= {path.suffix for path in paths}
    for path in paths:
        text = text_of(path)
        words = html.unescape(re.sub(r"<[^>]*>", " ", text))
        assert not [secret for secret in SECRETS if re.search(rf"(?<![\w.]){secret}(?!\w)", words)], path
        assert not re.findall(r"(?<![\d.,])[1-4] (?:analysed |reference )?patients?\b|; [1-4] were left", words), path
        if path.suffix == ".csv":
            rows = pd.read_csv(path)
            # Elsewhere, "event" is the name of a state.
            for column in (COUNTS | {"event"} if path.stem == "characteristics" else COUNTS).intersection(rows):
                assert not is_few(pd.to_numeric(rows[column], errors="coerce")).any(), (path, column)


@pytest.mark.parametrize("name", ["build", "one", "two", "update", "learn"])
def test_each_manuscript_says_that_its_patients_are_simulated_and_tables_no_few(shared_files, name):
    document = docx.Document(shared_files / name / "manuscript.docx")
    assert "Simulated data" in document.sections[0].header.paragraphs[0].text
    text = " ".join(paragraph.text for paragraph in document.paragraphs)
    assert not re.search(rf"(excluded|of whom|for the) [1-4]\b|Of {SIZE} simulated patients", text)
    assert ("We excluded fewer than 5 because" in text) == (name in ("one", "two"))
    for grid in document.tables:
        for column in grid.columns:
            heading, *cells = (cell.text for cell in column.cells)
            if re.match("All|Event|No event|Censored|Patients$|Missing", heading):
                assert not [cell for cell in cells if re.match(r"[1-4]( \(|$)", cell)], heading


def test_a_learned_network_validated_on_its_own_cohort_says_that_they_trained_it(shared_files, tmp_path, monkeypatch):
    monkeypatch.setattr(reporting, "make_report", lambda subject: make_report(subject, ["summary", "manuscript"]))
    synthbn.validate(shared_files / "learn", shared_files.parent / "simulated.csv", outcome="died", out=tmp_path)
    summary, methods = text_of(tmp_path / "report.html").split('<section id="methods">')
    assert "It was tested on its own training data" in summary
    for text in (summary, methods, text_of(tmp_path / "manuscript.docx")):
        assert "These same patients, with their outcomes, had trained the model" in text
        assert "not their outcomes" not in text


@pytest.mark.parametrize("name", ["one", "two"])
def test_no_total_gives_a_few_patients_back(shared_files, name):
    flow = table(shared_files / name, "patient_flow").set_index("step").patients
    assert (flow["in the cohort"], flow["analysed"]) == ("withheld", str(SIZE - 2))
    described = table(shared_files / name, "characteristics")
    assert not {"III", "(unknown)"} & set(described.state)
    shown = pd.to_numeric(described["all"], errors="coerce").groupby(described.variable).sum()
    assert not is_few(SIZE - 2 - shown).any()
    for _, curve in table(shared_files / name, "kaplan_meier").groupby(["model", "group"]):
        assert not is_few(-curve.at_risk.dropna().diff()).any()


def test_no_two_cuts_of_any_models_differ_by_a_few_patients(shared_files):
    patients = planted().dropna(subset="died")
    patients = patients[(patients.died == 1) | (patients.years.astype(float) >= 5)]
    called = []
    for name, curve in table(shared_files / "two", "roc").dropna().groupby("model"):
        risk = synthbn.predict(shared_files.parent / f"{Path(name).stem}.toml", patients).value.risk.to_numpy()
        called += [risk >= threshold for threshold in curve.threshold]
        assert len(curve) > 10
    assert not is_few([(one != other).sum() for one, other in combinations(called, 2)]).any()


def test_no_prevalence_or_step_of_a_model_rests_on_a_few_patients(shared_files):
    for folder in ("build", "update"):
        network = synthbn.build(shared_files / folder / "network.json").value
        for name in ("smoker", "stage"):
            assert network[name].source.patients == SIZE
            assert not is_few(network[name].table * SIZE).any()
    fitted, patients = tomllib.loads(text_of(shared_files / "cox.toml")), planted().dropna()
    for variable in fitted["variables"].values():
        assert not is_few(np.array(variable["prevalence"]) * len(patients)).any()
    deaths = np.sort(patients.years[patients.died == 1].astype(float))
    assert not is_few(np.diff(np.searchsorted(deaths, fitted["outcome"]["times"], side="right"), prepend=0)).any()


@pytest.fixture
def score2(run):
    published = (ROOT / "literature" / "score2" / "model.toml").read_text(encoding="utf-8")
    smoker, cohort = "[variables.smoker]\n", DATA / "cases" / "simulated_score2.csv"
    model = write(Path("model.toml"), published.replace(smoker, f"{smoker}prevalence = [0.5, 0.5]\n"))  # one is blank
    return lambda *words: run("validate", model, cohort, "--outcome", "cvd", "-o", "out", "--format", "json", *words)


def test_the_curves_share_their_cuts_and_the_terminal_stays_exact(score2):
    said, out = json.loads(score2().stdout), Path("out")
    roc, events = table(out, "roc"), said["events"]
    called = (roc.sensitivity * events + (1 - roc.specificity) * (200 - events)).round()
    assert called.diff().min() >= 5
    cuts = sorted(roc.threshold.dropna())
    assert cuts == table(out, "thresholds").threshold.tolist() == table(out, "decision_curve").threshold.tolist()
    assert called[np.isclose(roc.threshold, said["threshold"])].tolist() == [said["table"]["tp"] + said["table"]["fp"]]
    assert set(200 - table(out, "calibration").patients.cumsum()) <= set(called)
    (slider,) = re.findall(r"data-grid='(.*?)'", text_of(out / "report.html"))
    assert [float(row[0].removesuffix("%")) / 100 for row in json.loads(slider)] == pytest.approx(cuts, rel=1e-5)
    assert table(out, "characteristics").query("variable == 'smoker'").state.size == 2
    assert [group["n"] for group in said["subgroups"] if group["group"] == "(unknown)"] == [1]


def test_exact_curves_are_marked_wherever_they_show(score2):
    score2("--exact-curves")
    assert len(table(Path("out"), "roc")) > 190
    for name in (
        "report.html",
        "manuscript.docx",
        "tables.xlsx",
        "tables/roc.csv",
        "tables/thresholds.csv",
        "figures/roc.svg",
    ):
        assert "Not fit for sharing" in text_of(Path("out", name)), name
