"""What a command may replace."""

import errno
import os
import re
from pathlib import Path

import pandas as pd
import pytest
from support import BARRETTS, write

import synthbn
from synthbn.api import learning, predicting, reporting
from synthbn.report.page import make_report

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
ROWS = [f"{'Yes' if i % 3 else 'No'},{i % 2},{i // 2 % 2},{1 + i % 9}" for i in range(80)]
COHORT = "\n".join(["smoker,y,z,years", *ROWS, ""])
UPDATE = "update m.toml c.csv --outcome y --follow-up years -o U"
LEARN = "learn l.csv --outcome y --bootstrap 2 -o U"
PREDICT = "predict m.toml c.csv -o r.csv"
RECORD = ".synthbn-written"


@pytest.fixture(autouse=True)
def say(run, monkeypatch):
    """Runs a command line, and gives its messages. Reports are short."""
    monkeypatch.setattr(reporting, "make_report", lambda subject: make_report(subject, ["manuscript"]))
    write(Path("m.toml"), MODEL)
    write(Path("c.csv"), COHORT)
    write(Path("l.csv"), re.sub(r",\w+\n", "\n", COHORT))
    write(Path("s.csv"), "study,n,variable,significant\nExample 2001,50,age,yes\nExample 2002,60,age,no\n")
    return lambda line, code=0: run(*line.split(), code=code).stderr


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def refused(say, line):
    before = contents()
    errors = say(line, 1)
    assert contents() == before
    return errors


def edit_inputs():
    write(Path("m.toml"), MODEL.replace("0.7", "0.9"))
    for name, row in [("c.csv", "No,1,0,3"), ("l.csv", "No,1,0"), ("s.csv", "Example 2003,70,sex,yes")]:
        write(Path(name), f"{Path(name).read_text()}{row}\n")


@pytest.mark.parametrize(
    ("line", "name"),
    [
        (PREDICT, "r.csv"),
        ("predict m.toml c.csv -o Größe%.xlsx", "Größe%.xlsx"),
        ("export m.toml -o calculator.html", "calculator.html"),
        ("ingest s.csv -o t.csv", "t.csv"),
        ("ingest s.csv --mark t.xlsx", "t.xlsx"),
        ("compare s.csv s.csv -o d.csv", "d.csv"),
        ("cox c.csv --follow-up years --time-unit years --outcome y --factor smoker -o f.toml", "f.toml"),
        ("init P --from s.csv", "P/model.toml"),
        ("build m.toml -o U", "U/calculator.html"),
        ("validate m.toml c.csv --outcome y --follow-up years -o U", "U/report.html"),
        (UPDATE, "U/network.bif"),
        (LEARN, "U/arcs.csv"),
    ],
)
@pytest.mark.usefixtures("no_drawings")
def test_a_command_replaces_only_what_it_wrote_and_nobody_changed(say, line, name):
    path = write(Path(name), "mine")
    assert "--force" in refused(say, line)
    say(f"{line} --force")
    assert path.read_bytes() != b"mine"
    edit_inputs()
    say(line)
    path.write_bytes(b"edited")
    assert str(path) in refused(say, line)


def test_one_commands_results_are_not_anothers_to_replace_or_delete(say):
    say("build m.toml -o .")
    say(PREDICT)
    assert "another command" in refused(say, "ingest s.csv -o r.csv")
    say("build m.toml -o .")
    assert Path("r.csv").exists()
    assert not re.search(r"c\.csv|m\.toml|Yes|" + re.escape(Path.cwd().name), Path(RECORD).read_text())


def test_force_never_replaces_an_input(say):
    assert "replace the input" in refused(say, "predict m.toml c.csv -o c.csv --force")


def test_an_updated_network_is_replaced_only_by_its_own_command(say):
    say(UPDATE)
    write(Path("site/c.csv"), COHORT.replace("No,1", "No,0", 1))
    others = [UPDATE.replace("c.csv", "site/c.csv"), UPDATE.replace(" y ", " z "), LEARN, "build m.toml -o U"]
    for line in others:
        assert "updated or learned network" in refused(say, line)
    synthbn.update("m.toml", Path("c.csv").resolve(), "U/../U", outcome="y", follow_up="years")
    say("build m.toml -o U --force")
    assert not synthbn.load("U").updates
    say(UPDATE)


def test_a_data_frame_is_known_by_its_rows():
    frame = pd.read_csv("c.csv")
    for _ in range(2):
        synthbn.update("m.toml", frame, "U", outcome="y", follow_up="years")
    with pytest.raises(synthbn.InputError, match="force=True"):
        synthbn.update("m.toml", frame[5:], "U", outcome="y", follow_up="years")


def test_every_file_at_stake_is_named_before_long_work(say, monkeypatch):
    say(LEARN)
    edited = [write(Path("U", name), "mine") for name in ("calculator.html", "tables/run.csv")]
    monkeypatch.setattr(learning, "learn_network", None)
    errors = refused(say, LEARN.replace(" y ", " z "))
    assert all(str(path) in errors for path in [*edited, Path("U/network.json")])
    monkeypatch.setattr(predicting, "_QUICK_BYTES", 0)
    monkeypatch.setattr(predicting, "open_parts", None)
    refused(say, "predict m.toml c.csv -o s.csv")


def as_first_release_left_it(folder):
    """It listed only the report's files, with no command. It wrote no manuscript."""
    (folder / "manuscript.docx").unlink()
    lines = [line.split("  ")[:2] for line in (folder / RECORD).read_text().splitlines()]
    write(folder / RECORD, "".join(f"{a}  {name}\n" for a, name in lines if re.match("report|tables|figures", name)))
    for path in folder.iterdir():
        os.utime(path, (1e9, 1e9))


def test_a_folder_of_the_first_release_is_known_too(say):
    say(UPDATE)
    as_first_release_left_it(Path("U"))
    write(Path("other.csv"), COHORT)
    refused(say, "build m.toml -o U")
    refused(say, UPDATE.replace("c.csv", "other.csv"))
    say("predict m.toml c.csv -o U/r.csv")
    edit_inputs()
    say(UPDATE)
    as_first_release_left_it(Path("U"))
    write(Path("U/calculator.html"), "mine")
    assert "calculator.html" in refused(say, UPDATE)


def test_a_demo_stops_before_its_first_step(say):
    write(Path("D/results/validation/report.html"), "mine")
    assert "report.html" in refused(say, "demo D")
    write(Path("E/studies.csv"), "mine")
    refused(say, "init E --example barretts")
    say("init E --example barretts --force")
    assert Path("E/studies.csv").read_bytes() == (BARRETTS / "studies.csv").read_bytes()


def test_a_file_with_excels_lock_beside_it_is_said_to_be_open(say):
    say("predict m.toml c.csv -o r.xlsx")
    write(Path("~$r.xlsx"), "Example")
    assert "open in Excel" in refused(say, "predict m.toml c.csv -o r.xlsx")
    assert "open in Excel" in say("predict m.toml r.xlsx -o again.csv")
    assert "lock file" in refused(say, "predict m.toml ~$r.xlsx -o again.csv")


@pytest.mark.parametrize("name", ["c.csv", "r.csv"])
def test_a_sharing_violation_is_put_down_to_excel(say, monkeypatch, name):
    say(PREDICT)
    real = Path.open

    def locked(path, *args, **keywords):
        if path.name == name:
            raise PermissionError(errno.EACCES, "Permission denied")
        return real(path, *args, **keywords)

    monkeypatch.setattr(Path, "open", locked)
    assert re.search(f"{name}: .*open in Excel", say(PREDICT, 1))


def test_a_build_says_that_its_sheet_is_open_and_keeps_no_word_of_it(say):
    say("init E --example barretts")
    write(Path("E/~$studies.csv"), "Example")
    result = synthbn.build("E/version1.toml")
    assert "open-in-excel" in {note.code for note in result.notes} - {note.code for note in result.value.notes}
