import re
from pathlib import Path

import pytest
from support import BARRETTS, ROOT, write

import synthbn
from synthbn.cli import main

ROSSI = ROOT / "literature" / "rossi" / "model.toml"
THEIRS = """variable ill { type discrete [2] { yes, no }; } variable test { type discrete [2] { high, low }; }
probability (ill) { table 0.1, 0.9; } probability (test | ill) { (yes) 0.8, 0.2; (no) 0.3, 0.7; }"""


def risks(cases):
    return [case["risk"] for case in cases]


def test_every_command_that_takes_a_model_takes_a_target():
    for command in main.commands.values():
        names = {parameter.name for parameter in command.params}
        assert ("target" in names) == bool(names & {"model", "models"}), command.name


def test_anyones_network_is_queried_validated_and_exported(run, run_json):
    write(Path("theirs.bif"), THEIRS)
    write(Path("simulated.csv"), "test,ill\n" + "high,yes\nlow,no\nlow,no\nhigh,no\n" * 5)
    # Bayes' rule; and an AUC of 2/3 wins plus half of 1/3 ties
    found = run_json("scenario", "theirs.bif", "--target", "ill", "--set", "test=high")
    assert risks(found) == pytest.approx([0.08 / 0.35])
    found = run_json("validate", "theirs.bif", "simulated.csv", "--target", "ill=yes", "--outcome", "ill")
    assert found["auc"]["estimate"] == pytest.approx(5 / 6)
    run("export", "theirs.bif", "--target", "ill", "-o", "ours.xdsl")
    assert risks(run_json("scenario", "ours.xdsl", "--set", "test=high")) == pytest.approx([0.08 / 0.35])
    run("export", "theirs.bif", "--target", "ill", "-o", "theirs.bif", code=1)
    assert Path("theirs.bif").read_text() == THEIRS


def test_a_target_is_a_keyword_in_python(run):
    theirs = write(Path("theirs.bif"), THEIRS)
    (patient,) = synthbn.scenario(theirs, given={"test": "high"}, target="ill").value
    assert patient.risk == pytest.approx(0.08 / 0.35)  # Bayes' rule
    assert synthbn.build(theirs, target="ill=no").value.outcome.states == ("yes", "no")


def test_a_ranked_export_is_still_a_score(run, run_json):
    run("export", BARRETTS / "version2.toml", "-o", "a.net")
    assert risks(run_json("scenario", "a.net")) == risks(run_json("scenario", BARRETTS / "version2.toml"))
    assert "a score that orders patients" in run("scenario", "a.net").stderr


def test_time_is_never_averaged_over(run, run_json):
    assert "always set" in run("export", ROSSI, "-o", "a.bif").stderr
    assert "--horizon" in run("scenario", "a.bif", code=1).stderr
    assert run_json("scenario", "a.bif", "--horizon", 26) == run_json("scenario", ROSSI, "--horizon", 26)
    write(Path("edited.bif"), re.sub(r"\) (0\.\d+), (0\.\d+);", r") \2, \1;", Path("a.bif").read_text(), count=1))
    assert "has been changed" in run("scenario", "edited.bif", "--horizon", 26, code=1).stderr


def test_tables_that_approximate_an_equation_say_so(run):
    assert "only approximate" in run("export", ROOT / "literature" / "framingham" / "model.toml", "-o", "a.bif").stderr
    assert "only approximate" in Path("a.bif").read_text()


def test_html_is_the_calculator(run):
    run("export", BARRETTS / "version2.toml", "-o", "a.html")
    assert "<script" in Path("a.html").read_text(encoding="utf-8")
