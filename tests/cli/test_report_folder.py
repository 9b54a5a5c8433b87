import hashlib
import io
from pathlib import Path

import pytest
from openpyxl import load_workbook
from support import write

from synthbn.api import reporting
from synthbn.report.page import make_report
from synthbn.report.workbook import MOST_CELLS, tables_workbook

MODEL = """[variables.smoker]
states = ["No", "Yes"]
[outcome]
name = "event"
method = "cox"
time_unit = "years"
times = [5]
survival = [0.8]
baseline = "reference"
coefficients = { smoker = { Yes = 0.7 } }
"""
VALIDATE = ("validate", "m.toml", "c.csv", "--outcome", "y")


@pytest.fixture(autouse=True)
def files(run, monkeypatch):
    """Only the parts under test are made."""
    monkeypatch.setattr(reporting, "make_report", lambda it: make_report(it, ["validation", "manuscript", "appendix"]))
    write(Path("m.toml"), MODEL)
    sites = ["North"] * 30 + ["north "] * 10 + ["=South"] * 40 + ["Lonely Isle"] * 2
    rows = [f"{'Yes' if i % 3 else 'No'},{site},{i % 2}" for i, site in enumerate(sites)]
    write(Path("c.csv"), "\n".join(["smoker,site,y", *rows]))


def test_subgroups_go_by_each_factor_or_by_a_column_whose_rare_values_stay_unnamed(run, run_json):
    assert [(it["group"], it["n"]) for it in run_json(*VALIDATE)["subgroups"]] == [("No", 28), ("Yes", 54)]
    found = run_json(*VALIDATE, "--subgroup", "SITE")["subgroups"]
    assert [(it["group"], it["n"]) for it in found] == [("=South", None), ("North", 40), ("(rarer values)", None)]
    assert 'no column "sit"' in run(*VALIDATE, "--subgroup", "sit", code=1).stderr


def test_a_rerun_clears_its_own_earlier_files_and_keeps_the_users(run):
    run("build", "m.toml", "-o", "out")
    built = {path: path.read_bytes() for path in Path("out").rglob("*") if path.is_file()}
    run(*VALIDATE, "--subgroup", "site", "-o", "out")
    page = Path("out/report.html").read_text(encoding="utf-8")
    assert hashlib.sha256(Path("c.csv").read_bytes()).hexdigest() in page
    assert "roc.svg" in page
    assert "opened in pyAgrum" in page
    assert "Lonely" not in page
    assert Path("out/network.json").read_bytes() == built[Path("out/network.json")]
    mine = {write(Path("out/figures/mine.svg"), "mine"): b"mine", write(Path("out/tables/roc.csv"), "edit"): b"edit"}
    run("build", "m.toml", "-o", "out")
    assert {path: path.read_bytes() for path in Path("out").rglob("*") if path.is_file()} == built | mine


def test_a_file_that_is_not_as_synthbn_wrote_it_is_never_replaced(run):
    theirs = write(Path("out/tables.xlsx"), "mine")
    assert "not one that synthbn wrote" in run("build", "m.toml", "-o", "out", code=1).stderr
    assert list(Path("out").iterdir()) == [theirs]
    theirs.unlink()
    run("build", "m.toml", "-o", "out")
    edited = write(Path("out/tables/tripod_ai.csv"), "filled in")
    assert "has been changed" in run("build", "m.toml", "-o", "out", code=1).stderr
    assert edited.read_text() == "filled in"


def test_a_validation_does_not_go_beside_another_network_or_over_an_updates_report(run):
    run("update", "m.toml", "c.csv", "--outcome", "y", "-o", "out")
    assert "another network" in run(*VALIDATE, "-o", "out", code=1).stderr
    assert "cross-validation" in run("validate", "out", *VALIDATE[2:], "-o", "out", code=1).stderr


def test_the_workbook_keeps_text_and_numbers_and_refers_a_long_table_to_its_csv():
    tables = {"short": [{"=a": "=1+1", "b": 0.1 + 0.2, "c": "007", "d": "#N/A"}], "long": [{"a": 1}] * MOST_CELLS}
    book = load_workbook(io.BytesIO(tables_workbook(tables)))
    assert book.sheetnames == ["contents", "short"]
    assert [(it.value, it.data_type) for it in book["short"][2]] == [
        ("=1+1", "s"),
        (0.1 + 0.2, "n"),
        ("007", "s"),
        ("#N/A", "s"),
    ]
    assert "tables/long.csv" in book["contents"]["C3"].value
