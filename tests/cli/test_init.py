import subprocess
import sys
import tomllib
from dataclasses import replace
from pathlib import Path

import pytest
from openpyxl import load_workbook
from support import ROOT, shared, write

import synthbn
from synthbn.model.answers import Edit

HEADER = "study,n,variable,comparison,measure,estimate,significant,direction\n"


def drafted(run, rows):
    write(Path("s.csv"), HEADER + rows)
    run("init", ".", "--from", "s.csv")
    synthbn.load("model.toml")
    return tomllib.loads(Path("model.toml").read_text(encoding="utf-8"))["variables"]


def switch_to_effects(path):
    text = path.read_text(encoding="utf-8").replace('method = "ranked"', "").replace("# method", "method")
    write(path, text.replace('# risk = "FILL IN"', "risk = 0.2"))


def test_the_blank_workbook_keeps_labels_as_text_and_offers_choices(run):
    run("init", ".")
    sheet = load_workbook("studies.xlsx")["findings"]
    letters = {cell.value: cell.column_letter for cell in sheet[1] if cell.comment}
    assert sheet.column_dimensions[letters["comparison"]].number_format == "@"
    rules = {str(rule.sqref)[0]: rule.formula1 for rule in sheet.data_validations.dataValidation}
    assert rules[letters["measure"]] == '"OR,HR,RR,SHR"'
    assert sheet.freeze_panes == "B2"


def test_a_filled_workbook_is_read_and_drafted_from_but_never_replaced(run, run_json):
    run("init", ".")
    run("init", ".")
    book = load_workbook("studies.xlsx")
    book["findings"].append(["Study A", 2020, 100, None, None, "size", "3-5 vs <3", "HR", 2, 1.25, 3.2])
    book.save("studies.xlsx")
    filled = Path("studies.xlsx").read_bytes()
    assert run_json("ingest", "studies.xlsx")[0]["comparison"] == "3-5 vs <3"
    run("init", ".", code=1)
    run("init", ".", "--from", "studies.xlsx")
    assert Path("studies.xlsx").read_bytes() == filled
    edited = write(Path("model.toml"), "# mine\n")
    run("init", ".", "--from", "studies.xlsx", code=1)
    assert edited.read_text() == "# mine\n"


def test_bands_come_from_the_cuts_most_used_and_turn_with_the_evidence(run):
    rows = (
        "A,90,age,<40 vs >=40,HR,2,yes,\nB,90,age,>=40 years vs <40,HR,0.5,yes,\n"
        "C,90,age,>=65 vs <65,HR,0.9,no,\nD,90,age,,,,yes,-\n"
    )
    assert drafted(run, rows)["age"] == {"states": [">=40", "<40"], "unit": "years", "plus": ">=40"}


def test_spellings_are_merged_but_near_names_are_only_suggested(run):
    rows = "A,90,statin,Yes vs No,HR,0.5,yes,\nB,90,statin,Negative vs Positive,HR,2,yes,\nC,50,statins,,,,yes,\n"
    variables = drafted(run, rows)
    assert variables["statin"] == {"states": ["Yes", "No"], "values": {"Yes": ["Positive"], "No": ["Negative"]}}
    assert '# aliases = ["statins"]' in Path("model.toml").read_text()


def test_several_named_levels_follow_their_estimates(run):
    rows = "A,90,type,red vs green,HR,4,yes,\nA,90,type,blue vs green,HR,0.5,no,\n"
    assert drafted(run, rows)["type"]["states"] == ["blue", "green", "red"]


def test_votes_alone_give_placeholders_for_ten_variables(run):
    variables = drafted(run, "".join(f'S{i},{200 - i},"v""{i}",,,,yes,{"+-"[i % 2]}\n' for i in range(12)))
    assert list(variables) == [f'v"{i}' for i in range(10)]
    assert variables['v"1'] == {"states": ["higher", "lower"], "plus": "higher"}
    assert Path("model.toml").read_text().count("# PLACEHOLDER: the sheet") == 12


@pytest.mark.parametrize(
    ("name", "variable", "states"),
    [("barretts", "statin", ["Yes", "No"]), ("breast", "nodes", ["0", "1-3", "4-9", ">=10"])],
)
def test_the_real_sheets_give_drafts_that_build(tmp_path, name, variable, states):
    """Statins protect, and nodes are staged as pN0 to pN3."""
    synthbn.init(tmp_path, source=ROOT / "literature" / name / "studies.csv")
    if name == "breast":  # its + is for negative receptors, which the sheet itself does not say
        with pytest.raises(synthbn.InputError, match="could be read either way"):
            synthbn.load(tmp_path / "model.toml")
        synthbn.answer(tmp_path / "model.toml", Edit(("variables", "hormone receptor"), {"plus": "Negative"}))
    assert list(synthbn.load(tmp_path / "model.toml")[variable].states) == states


def test_a_draft_from_mixed_reporting_builds_as_effects_too(tmp_path):
    maker, population = shared("benchmark/make_review.py"), shared("benchmark/populations/wilms.csv")
    subprocess.run([sys.executable, maker, population, tmp_path, "--style", "mixed"], check=True)
    synthbn.init(tmp_path / "draft", source=tmp_path / "studies.csv")
    switch_to_effects(tmp_path / "draft" / "model.toml")
    with pytest.raises(synthbn.InputError, match="how widely its numbers spread") as asked:
        synthbn.load(tmp_path / "draft" / "model.toml")
    patients = next(p.answers[0] for p in asked.value.problems if p.code == "unknown-spread")
    synthbn.answer(tmp_path / "draft" / "model.toml", replace(patients, keys={"reference": "../reference.csv"}))
    best, _, worst = (row["risk"] for row in synthbn.scenario(tmp_path / "draft" / "model.toml").rows)
    assert best < 0.2 < worst
