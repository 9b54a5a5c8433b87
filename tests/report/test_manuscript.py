import csv
import re
from dataclasses import replace
from html import unescape

import numpy as np
import pytest
from networks import random_network
from support import ROOT

import synthbn
from synthbn.model.problems import Log
from synthbn.model.provenance import Input
from synthbn.report.page import make_report
from synthbn.report.subject import Subject, Validated
from synthbn.validation.summary import Prediction, assess


def read(subject):
    report = make_report(subject, parts=["summary", "manuscript"])
    text = " ".join(unescape(re.sub(r"<style>.*?</style>|<[^>]*>", " ", report.html, flags=re.DOTALL)).split())
    return text, {row["item"]: row["answer"] for row in report.tables["tripod_ai"]}


def validated(network, se="delong", **more):
    """Each event outranks 3 of every 4 non-events, and 40 events stand against 24 expected."""
    risk = np.tile([0.4, 0.4, 0.4, 0.4, 0.1, 0.1, 0.1, 0.5], 10)
    observed = np.tile([1.0, 1, 1, 1, 0, 0, 0, 0], 10)
    found = assess([Prediction("A", risk, True, 0.3, risk > 1)], observed, np.arange(80), Log(), threshold=None, se=se)
    return Subject(
        (network,), validated=Validated(found, (network,), Input("cohort", "clinic.csv", "cd" * 32), "y", (), **more)
    )


@pytest.mark.parametrize(("method", "origin"), [("imported", "It was imported"), ("learned", "It was learned")])
def test_an_unvalidated_model_says_so_and_claims_no_method_that_was_not_run(method, origin):
    text, answers = read(Subject((replace(random_network(1), method=method, title="Plain"),)))
    assert origin in text
    assert "It has not been validated here." in text
    assert not re.search("AUC|DeLong|two-stage|Cox|imulated", text)
    assert len(answers) == 52  # the entries of table 2 in Collins et al.
    assert [bool(answers[item]) for item in ("8a", "17", "20a", "23a")] == [True, False, False, False]


def test_a_validation_is_put_in_words_and_cites_the_standard_error_that_was_used():
    text, answers = read(validated(random_network(1), "hanley-mcneil", uses={"A": "updated"}))
    for expected in ("75 times in 100", "there were 167", "too low", "Radiology 1982", "cd" * 32, "flatters"):
        assert expected in text
    assert "only 40 patients with the event" in text
    assert "DeLong" not in text
    assert answers["21"] == "Validation: 80 patients, 40 events."


def test_the_summary_reconciles_its_count_of_studies_with_the_sheets():
    """The sheet's own column `study` has the larger count."""
    folder = ROOT / "literature" / "barretts"
    with (folder / "studies.csv").open(encoding="utf-8") as sheet:
        listed = len({row["study"] for row in csv.DictReader(sheet)})
    text, _ = read(Subject((synthbn.load(folder / "version1.toml"),)))
    assert int(re.search(r"A review of (\d+) independent studies", text)[1]) < listed
    assert f"Its sheet lists {listed}:" in text


def test_simulated_reference_patients_come_first():
    network = synthbn.load(ROOT / "literature" / "barretts" / "effects.toml")
    text, _ = read(Subject((network,)))
    assert text.index("simulated reference patients (simulated_cohort.csv)") < text.index("What it predicts")
    assert re.search(r"own terms \[1\].* Kundu", text)
