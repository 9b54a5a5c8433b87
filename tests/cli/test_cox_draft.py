import shlex
import tomllib
from math import exp
from pathlib import Path

import pytest
from support import write

from synthbn.files.model_text import comment, section

BASELINE = ("--times", 1, "--survival", 0.9698, "--time-unit", "years", "--baseline", "reference")

# Kraisangka and Druzdzel, JMLR Workshop and Conference Proceedings 2016;52:252, Table 2. The first three are faulty.
REVEAL = """Risk factor|β|HR
connective tissue disease|0.7737|1.59
familial disease|1.2801|3.60
portal hypertension|0.4624|2.17
man over 60|0.7779|2.18
renal insufficiency|0.6422|1.90
functional class I|−0.8740|0.42
functional class III|0.3454|1.41
functional class IV|1.1402|3.13
systolic < 110 mmHg|0.5128|1.67
heart rate > 92|0.3322|1.39
walk in 6 min ≥ 440 m|−0.5455|0.58
walk in 6 min < 165 m|0.5210|1.68
BNP < 50 pg/mL|−0.6922|0.50
BNP > 180 pg/mL|0.6791|1.97
pericardial effusion|0.3014|1.35
DLCO ≥ 80%|−0.5317|0.59
DLCO ≤ 32%|0.3756|1.46
mean right atrial pressure > 20 mmHg|0.5816|1.79
pulmonary resistance > 32 Wood units|1.4062|4.08"""


@pytest.fixture
def draft(run):
    def draft(table, *words, code=0):
        write(Path("table.tsv"), table.replace("|", "\t"))
        said = run("cox", "table.tsv", *words, "-o", "m.toml", code=code).stderr
        assert Path("m.toml").exists() == (code == 0)
        return said

    return draft


def model():
    return tomllib.loads(Path("m.toml").read_text(encoding="utf-8"))


def test_reveal_as_printed_is_refused_at_its_two_contradictions(draft):
    errors = [line for line in draft(REVEAL, code=1).splitlines() if line.startswith("Error")]
    assert len(errors) == 2
    assert 'row 2: "connective tissue disease" contradicts' in errors[0]
    assert 'row 4: "portal hypertension" contradicts' in errors[1]


def test_reveal_corrected_builds_and_its_exclusive_indicators_are_named(draft, run_json):
    said = draft(REVEAL.replace("0.7737|1.59", "0.4624|1.59").replace("0.4624|2.17", "0.7737|2.17"), *BASELINE)
    assert said.count("look like levels of one variable") == 4
    present = ("connective tissue disease", "functional class III", "BNP > 180 pg/mL")
    names = list(model()["variables"])
    write(Path("p.csv"), ",".join(names) + "\n" + ",".join("Yes" if name in present else "No" for name in names))
    risk = run_json("scenario", "m.toml", "p.csv")[0]["risk"]
    assert risk == pytest.approx(1 - 0.9698 ** exp(0.4624 + 0.3454 + 0.6791))


@pytest.mark.parametrize(
    "table",
    [
        "Variable|HR (95% CI)|P\nSex||\n  Female|Ref|\n  Male|1.5 (1.1–2.0)*|0.01\nStage†||\n  I|1.00|\n"
        "  II|2.0 (1.5–2.7)|<0.001\n  III|3.0 (2.0–4.5)|<0.001\nDiabetes|1.2 (1.0–1.4)|0.04\n* Adjusted for all.",
        "Table 2. Model\nFactor|Level|Hazard ratio\nSex|Female|1 (ref)\n|Male|1.5\n"
        "Stage|I|—\n|II|2\n|III|3\nDiabetes||1.2",
        "Predictor|aHR\nSex|\nFemale|Reference\nMale|1,50\nStage|\nI (ref)|\nII|2,00\nIII|3,00\nDiabetes|1,20",
        "Covariate|exp(coef)\nMale vs Female|1.5\nStage II vs I|2\nStage III vs. stage I|3\nDiabetes (yes/no)|1.2",
        "Variable|Comparison|HR\nSex|Male vs Female|1.5\nStage|II vs I|2\nStage|III vs I|3\nDiabetes|Yes|1.2",
        "|Univariable HR|Multivariable HR\nSex (Male vs Female)|9|1.5\nStage (ref: I)||\n  II|9|2\n  III|9|3\n"
        "History||\n  Diabetes, Yes vs No|9|1.2",
    ],
)
def test_each_layout_gives_the_same_model(draft, run_json, table):
    draft(table, *BASELINE)
    states = {"Sex": ["Female", "Male"], "Stage": ["I", "II", "III"], "Diabetes": ["No", "Yes"]}
    assert {name: keys["states"] for name, keys in model()["variables"].items()} == states
    (patient,) = run_json("scenario", "m.toml", "--set", "Sex=Male", "--set", "Stage=III", "--set", "Diabetes=Yes")
    assert patient["risk"] == pytest.approx(1 - 0.9698 ** (1.5 * 3 * 1.2))


@pytest.mark.parametrize(
    ("rows", "terms"),
    [
        ("Age (per 10 years)|0.3", {"Age per 10": 0.3}),
        ("Age, per 5-year increase|− 0.3 (0.1)†", {"Age per 5": -0.3}),
        ("Age, 10-year increase|0.3\nWeight (5 kg decrease)|0.2", {"Age per 10": 0.3, "Weight per 5": -0.2}),
        ("LDH, each 100 U/L|0.3\nSBP/10|0.2", {"LDH per 100": 0.3, "SBP per 10": 0.2}),
        ("10-year increase in age|0.3\nSBP|\n  10 mmHg increase|0.2", {"age per 10": 0.3, "SBP per 10": 0.2}),
        ("ER (ref = negative)|0.3\nMale (ref: female)|0.2", {"ER": {"Positive": 0.3}, "Sex": {"Male": 0.2}}),
        ("Stage II (ref: I)|0.2\nStage III (ref: I)|0.3", {"Stage": {"II": 0.2, "III": 0.3}}),
        ("Age per decade|0.3", {"Age per 10": 0.3}),
        ("Age|\n  per 10 years|0.3", {"Age per 10": 0.3}),
        ("eGFR (per 10 mL/min/1.73 m² decrease)|0.3", {"eGFR per 10": -0.3}),
        ("BMI (kg/m²)|0.3\nAge|0.1\nAge²|0.2", {"BMI": 0.3, "Age": 0.1, "Age^2": 0.2}),
        ("Anaemia²|0.3\nLymphoedema¹|0.2", {"Anaemia": {"Yes": 0.3}, "Lymphoedema": {"Yes": 0.2}}),
        ("Age ≥65 vs <65|0.3", {"Age": {"≥65": 0.3}}),
        ("Age (years)|\n  <65|Ref\n  ≥65|0.3", {"Age": {"≥65": 0.3}}),
        (
            "ln age|1\n(ln age)²|2\nln age × smoker|3\nsmoker|4",
            {"ln(age)": 1, "ln(age)^2": 2, "ln(age) * smoker[Yes]": 3, "smoker": {"Yes": 4}},
        ),
    ],
)
def test_a_label_becomes_its_term(draft, rows, terms):
    draft(f"Variable|Coefficient\n{rows}")
    assert model()["outcome"]["coefficients"] == terms


def test_framinghams_draft_says_what_it_lacks_and_then_gives_cvrisks_figure(draft, run, run_json):
    draft(
        "Term|beta\nln age (years)|3.06117\nln cholesterol (mg/dL)|1.12370\nln HDL (mg/dL)|-0.93263\n"
        "ln SBP (mmHg), if untreated|1.93303\nln SBP, if treated|1.99881\nsmoker|0.65451\ndiabetes|0.57367",
        *("--times", 10, "--survival", 0.88936, "--time-unit", "years", "--centre", 23.9802),
    )
    assert run("build", "m.toml", "-o", "built", code=1).stderr.count("states: This line of the draft") == 4
    text = Path("m.toml").read_text(encoding="utf-8")
    write(Path("m.toml"), text.replace('states = "FILL IN"', 'states = ["30 to <100", "100 to 300"]'))
    given = ("age=55", "cholesterol=213", "HDL=50", "SBP=140", "treated=No", "smoker=No", "diabetes=No")
    assert round(run_json("scenario", "m.toml", *(f"--set={pair}" for pair in given))[0]["risk"], 4) == 0.1353


def test_with_no_baseline_the_build_names_each_missing_line(draft, run):
    assert "still lacks time_unit, times, survival, baseline" in draft("Factor|HR\nDiabetes|1.2")
    said = run("build", "m.toml", "-o", "built", code=1).stderr
    assert all(f"outcome.{key}:" in said for key in ("time_unit", "times", "survival", "baseline"))


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ("Factor|Estimate\nDiabetes|1.2", "coefficients or hazard ratios"),
        ("Factor|OR (95% CI)\nDiabetes|1.2 (1.0-1.4)", "not hazard ratios"),
        ("Factor|Coefficient|Odds ratio\nDiabetes|0.18|1.2", "not hazard ratios"),
        ("Factor|HR\nDiabetes|RR 1.2", "not a hazard ratio"),
        ("Study|Factor|HR\nStudy A|Diabetes|1.2\nStudy B|Smoker|2", "several studies"),
        ("Factor|Crude HR\nDiabetes|1.2", "not one model"),
        ("Factor|HR|HR\nDiabetes|1.2|1.3", "different models"),
        ("Factor|HR|Factor|HR\nDiabetes|1.2|Smoker|1.3", "side by side"),
        ("Factor|beta\nIntercept|-3\nDiabetes|0.2", "another kind of model"),
        ("Factor|beta\nSex|\n  Female|1 (ref)\n  Male|1.5", "reference of a hazard ratio"),
        ("Factor|HR\nDiabetes|-0.2", "always above 0"),
        ("Factor|HR\nDiabetes|2.1 (1.0-1.4)", "outside its own interval"),
        ("Factor|HR\nAge per SD|1.2", "plain number of units"),
        ("Factor|HR\nPlatelets per 10⁹/L|1.2", "plain number of units"),
        ("Factor|HR\nAge per year|1.02\nAge per 10 years|1.22", "different steps"),
        ("Factor|HR\nSex|1.2", "compared with which"),
        ("Factor|HR\nRace (ref: White)|1.2", "not the level"),
        ("Factor|csHR|SHR\nSmoker|2|3", "different models"),
        ("Factor|HR\nlog age|1.2", "which logarithm"),
        ("Factor|beta\nln age|1\nln age²|2", "what is squared"),
        ("Factor|HR\nHistory|\n  Diabetes|1.2\n  Stroke|2", "compared with"),
        ("Factor|HR\nDiabetes|1.2\ndiabetes|1.3", "twice"),
        ("Factor HR\nDiabetes 1.2", "only one column"),
    ],
)
def test_a_doubtful_table_is_refused_with_its_cause(draft, table, words):
    assert words in draft(table, code=1)


@pytest.mark.parametrize(
    "row",
    [
        *("Karnofsky score|0.7", "NT-proBNP|1.4", "Positive nodes|1.3", "Marker A|1.001", "Marker A|1.15 (1.1-1.2)"),
        *("Age (10 years)|1.3", "Marker A, 10% increase|1.3", "Sex (male/female)|1.5", "Smoker (no/yes)|2"),
    ],
)
def test_a_row_with_two_readings_does_not_build(draft, run, row):
    assert "until you choose" in draft(f"Variable|HR\n{row}", *BASELINE)
    assert "This line of the draft" in run("build", "m.toml", "-o", "built", code=1).stderr


@pytest.mark.parametrize(
    ("row", "states", "term", "given", "ratio"),
    [
        ("Nodes|1.05", '["0 to <50", "50 to 100"]', "1.05", "Nodes=4", 1.05**4),
        ("Nodes|1.05", '["No", "Yes"]', "{ Yes = 1.05 }", "Nodes=Yes", 1.05),
        ("Sex (male/female)|1.5", "", "{ male = 1.5 }", "Sex=male", 1.5),
        ("Sex (male/female)|1.5", "", "{ female = 1.5 }", "Sex=male", 1),
    ],
)
def test_each_reading_on_offer_gives_its_risk(draft, run_json, row, states, term, given, ratio):
    draft(f"Variable|HR\n{row}", *BASELINE)
    text = Path("m.toml").read_text(encoding="utf-8")
    assert all(part in text.replace("\n# ", " ") for part in (states, term))
    write(Path("m.toml"), text.replace('states = "FILL IN"', f"states = {states}").replace('= "FILL IN"', f"= {term}"))
    assert run_json("scenario", "m.toml", "--set", given)[0]["risk"] == pytest.approx(1 - 0.9698**ratio)


def test_each_row_that_was_taken_for_yes_no_is_named(draft):
    names = [f"Illness {letter}" for letter in "ABCDEFGHJKLN"]
    rows = "".join(f"\n{name}|1.05 (0.7-1.6)" for name in names)
    said = draft(f"Variable|HR\nBNP > 180|1.02\nStroke (yes/no)|1.02{rows}", *BASELINE)
    assert all(name in said for name in names)
    assert Path("m.toml").read_text(encoding="utf-8").count("# Read as yes/no") == len(names)


@pytest.mark.parametrize(
    ("header", "competing"),
    [
        *((header, True) for header in ("SHR", "aSHR", "sdHR (95% CI)", "Subdistribution HR (95% CI)", "log SHR")),
        *((header, True) for header in ("Sub-hazard ratio", "Fine-Gray HR", "Sub-distribution hazard ratio (sHR)")),
        *((header, False) for header in ("HR", "csHR", "aHR")),
    ],
)
def test_subdistribution_ratios_make_a_competing_risks_model(draft, run, header, competing):
    assert ("competing = true" in draft(f"Variable|{header}\nSmoker|2.3", *BASELINE)) == competing
    assert model()["outcome"].get("competing", False) == competing
    run("scenario", "m.toml", "--set", "Smoker=Yes")


def test_an_unclear_column_can_be_named(draft):
    draft("Factor|Estimate\nDiabetes|1.2", "--hazard-ratios", "estimate")
    assert model()["outcome"]["hazard_ratios"] == {"Diabetes": {"Yes": 1.2}}


@pytest.mark.parametrize(
    "words",
    ["--survival 97", "--times 1,2 --survival 0.9", "--times 5,1", "--factor age", "--follow-up t --outcome y"],
)
def test_a_wrong_call_exits_with_2(draft, words):
    assert "--" in draft("Factor|HR\nDiabetes|1.2", *words.split(), code=2)


def test_an_edited_model_file_is_not_written_over(draft, run):
    draft("Factor|HR\nDiabetes|1.2")
    write(Path("m.toml"), "edited")
    assert "has been changed" in run("cox", "table.tsv", "-o", "m.toml", code=1).stderr
    assert Path("m.toml").read_text() == "edited"


@pytest.mark.parametrize("text", ['a"b\\', "x\n[outcome]\r", "Größe ≥3 😀", "\x7f\x00", "1.5", "{{ x }}"])
def test_any_text_stays_text_in_a_model_file(text):
    keys = {"states": [text], "values": {text: [text]}, "numbers": [1e-300, 0.1 + 0.2, 1e22, 3.0] * 20}
    assert tomllib.loads(f"{comment(text)}\n{section(('variables', text), keys, text)}") == {"variables": {text: keys}}


def test_the_answer_to_an_unclear_column_can_be_pasted(draft):
    table = "Factor|Estimate\nDiabetes|1.5"
    draft(table, *shlex.split(draft(table, code=1).splitlines()[-1]))
    assert model()["outcome"]["hazard_ratios"] == {"Diabetes": {"Yes": 1.5}}


@pytest.mark.parametrize(
    ("table", "ratios"),
    [
        ("Variable|Sub-group of patients|Relative hazard\nSex|Female|Ref\n|Male|2.0", {"Sex": {"Male": 2.0}}),
        ("Variable|Definition|HR|HR p value\nMale|As recorded|2.0|0.01", {"Male": {"Yes": 2.0}}),
    ],
)
def test_columns_are_told_as_in_an_articles_table(draft, table, ratios):
    draft(table, *BASELINE)
    assert model()["outcome"]["hazard_ratios"] == ratios


def test_a_ratio_with_a_step_in_its_header_is_not_taken_as_it_is(draft):
    assert "None of the columns" in draft("Variable|HR per SD\nMale|2.0", *BASELINE, code=1)
