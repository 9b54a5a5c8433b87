"""pyAgrum is the judge. Single precision rounds a probability by at most 6e-8 (IEEE 754)."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyagrum
import pytest
from networks import chain_network, network_of, node, random_network
from support import DATA, write

import synthbn
from synthbn.api import building
from synthbn.files.exchange import checking
from synthbn.files.exchange.checking import check_bif
from synthbn.files.exchange.formats import WRITERS
from synthbn.files.network_file import network_text
from synthbn.inference import agrum
from synthbn.model.problems import InputError, Log
from synthbn.report.parts import manuscript
from synthbn.report.subject import Subject

SMOKER = node("smoker", [0.75, 0.25], states=["No", "Yes"])
SMALL = network_of(SMOKER, node("y", [[0.875, 0.125], [0.625, 0.375]], ["smoker"], "outcome"))


def checked(network):
    log = Log()
    return check_bif(network, WRITERS[".bif"](network), log), [problem.code for problem in log.problems]


@pytest.mark.parametrize("model", ["ranked", "effects", "effects_over_time", "cox"])
def test_pyagrum_agrees_on_each_kind_of_model(model):
    check, codes = checked(synthbn.load(DATA / "stored" / "1" / f"{model}.toml"))
    assert (check.version, check.scenarios, codes) == (pyagrum.__version__, 3, ["bif-checked"])
    assert 0 < check.largest_difference < 1e-6


@pytest.mark.parametrize("network", [*map(random_network, range(8)), chain_network(0, factors=8)])
def test_pyagrum_agrees_on_random_graphs_and_a_chain_of_helpers(network):
    assert checked(network)[0].largest_difference < 1e-6


@pytest.mark.parametrize("command", [("build", "-o", "out"), ("export", "-o", "out.bif")])
@pytest.mark.parametrize(
    ("right", "spoilt"),
    [("0.625, 0.375", "0.375, 0.625"), ("0.75, 0.25", "0.7501, 0.2499"), ("{ No, Yes }", "{ Yes, No }"), ("(No)", "(")],
)
def test_a_spoilt_bif_is_an_error_and_leaves_no_file(run, monkeypatch, command, right, spoilt):
    write(Path("n.json"), network_text(SMALL))
    monkeypatch.setattr(tempfile, "tempdir", str(Path.cwd()))
    monkeypatch.setattr(building, "export_text", lambda network, _: WRITERS[".bif"](network).replace(right, spoilt))
    assert "does not agree" in run(command[0], "n.json", *command[1:], code=1).stderr
    assert list(Path().iterdir()) == [Path("n.json")]


def test_a_wrong_answer_from_our_own_engine_is_an_error(monkeypatch):
    monkeypatch.setattr(checking, "posterior", lambda *_: np.array([[0.87501, 0.12499]]))
    with pytest.raises(InputError, match=r"best case .* differ by 1\.0e-05"):
        checked(SMALL)


def test_what_pyagrum_cannot_judge_is_said_to_be_unchecked(monkeypatch):
    assert checked(network_of(node("site", [1.0]), *SMALL.nodes)) == (None, ["bif-unchecked"])
    assert checked(network_of(node("é" * 3000, [0.5, 0.5]), *SMALL.nodes)) == (None, ["bif-unchecked"])
    monkeypatch.setattr(checking, "MOST_CELLS", 5)
    assert checked(SMALL) == (None, ["bif-unchecked"])


def test_long_properties_go_in_pieces_that_pyagrum_reads_and_that_are_joined_again(tmp_path):
    network = replace(SMALL, period="a long time " * 9000)
    notes = synthbn.export(network, tmp_path / "n.bif").notes
    assert [note.code for note in notes] == ["simulated", "bif-checked"]
    assert synthbn.load(tmp_path / "n.bif").period == network.period


def test_a_case_that_rests_on_a_state_of_prevalence_0_is_compared():
    rare, sign = node("rare", [1, 0]), node("sign", [[1, 0], [0.5, 0.5]], ["rare"])
    network = network_of(rare, sign, node("y", [[0.9, 0.1], [0.2, 0.8]], ["sign"], "outcome"))
    assert checked(network)[0].scenarios == 3


def test_a_scenario_that_needs_too_much_memory_is_left_out(monkeypatch):
    monkeypatch.setattr(agrum, "MAX_CELLS", 100)
    assert checked(chain_network(0, factors=3)) == (None, ["bif-unchecked"])


def test_evidence_too_rare_for_single_precision_is_no_disagreement():
    sign = node("sign", [[1, 1e-60], [1, 1e-50]], ["y"])
    check, _ = checked(network_of(node("y", [0.5, 0.5], role="outcome"), sign))
    assert check.scenarios == 1  # the middle case, in which the sign is unknown


def test_the_report_names_pyagrum_only_if_it_was_used(tmp_path):
    synthbn.build(SMALL, tmp_path)
    assert f"opened in pyAgrum {pyagrum.__version__}" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert f"pyAgrum,{pyagrum.__version__}" in (tmp_path / "tables" / "run.csv").read_text(encoding="utf-8")
    assert "agrum" not in repr(list(manuscript.sections(Subject((SMALL,))))).lower()
