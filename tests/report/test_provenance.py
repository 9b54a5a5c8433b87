"""What a network discloses does not depend on what its variables and files are called."""

import shutil

import numpy as np
import pandas as pd
import pytest
from support import DATA, write

import synthbn
from synthbn.report.page import calculator_page, make_report
from synthbn.report.subject import Subject

STORED = DATA / "stored" / "1"
MODEL = """
[variables."{name}"]
states = ["Female", "Male"]
column = "{column}"
[outcome]
name = "event"
method = "ranked"
weights = {{ "{name}" = 1 }}
"""


def account(network):
    return make_report(Subject((network,)), parts=["summary", "manuscript"]).html


def is_announced(result):
    return any(note.code == "simulated" for note in result.notes)


@pytest.fixture
def model(tmp_path):
    return write(tmp_path / "model.toml", MODEL.format(name="sex", column="sex"))


@pytest.fixture(params=[True, False], ids=["marked", "plain"])
def marked(request):
    return request.param


@pytest.fixture
def clinic(tmp_path, marked):
    """Simulated patients under a name that does not say so. The mark varies, so that it could pass for a factor."""
    patients = pd.read_csv(STORED / "simulated_cohort.csv")
    patients["years"] = np.random.default_rng(0).uniform(1, 9, len(patients)).round(1)
    if marked:
        patients["Simulated"] = np.where(patients.event, "seed 1", "seed 2")
    patients.to_csv(tmp_path / "clinic.csv", index=False)
    return tmp_path / "clinic.csv"


@pytest.mark.parametrize("name", ["two-stage resection", "equally likely", "reference patients"])
def test_a_variables_name_changes_no_disclosure(tmp_path, name):
    text = account(synthbn.load(write(tmp_path / "model.toml", MODEL.format(name=name, column="sex"))))
    assert "The weights in “event” were set by the authors." in text
    assert "No prevalence was given for 1 factor" in text


def test_scoring_announces_a_marked_cohort(model, clinic, marked):
    assert is_announced(synthbn.predict(model, clinic)) == marked
    assert is_announced(synthbn.predict(model, pd.read_csv(clinic))) == marked
    assert is_announced(synthbn.validate(model, clinic, outcome="event")) == marked


def test_an_update_keeps_its_disclosures_and_passes_the_mark_to_an_export(tmp_path, model, clinic, marked):
    network = synthbn.update(model, clinic, outcome="event").value
    assert ("was updated on simulated patients" in account(network)) == marked
    assert "were set by the authors" in account(network)
    synthbn.export(network, tmp_path / "copy.bif")
    assert is_announced(synthbn.scenario(tmp_path / "copy.bif")) == marked


def test_marked_reference_patients_are_announced(model, clinic, marked):
    built = synthbn.build(write(model, 'reference = "clinic.csv"\n' + model.read_text()))
    assert is_announced(built) == marked
    assert ("simulated reference patients (clinic.csv)" in account(built.value)) == marked
    assert ("made with simulated data" in calculator_page(built.value)) == marked


def test_learning_announces_the_mark_and_does_not_learn_from_it(clinic, marked):
    learned = synthbn.learn(clinic, outcomes="event", bootstrap=2)
    assert is_announced(learned) == learned.value.simulated == marked
    assert {factor.name for factor in learned.value.factors} == {"age", "sex", "stage"}


def test_a_cox_model_fitted_on_a_marked_cohort_says_so_in_its_file(tmp_path, clinic, marked):
    fit = {"outcome": "event", "follow_up": "years", "time_unit": "years", "factors": ["sex"]}
    assert is_announced(synthbn.cox(clinic, tmp_path / "cox.toml", **fit)) == marked
    assert is_announced(synthbn.build(tmp_path / "cox.toml")) == marked


def test_the_mark_cannot_be_a_factor(tmp_path):
    model = write(tmp_path / "model.toml", MODEL.format(name="sex", column="simulated"))
    with pytest.raises(synthbn.InputError, match="marks the patients as simulated"):
        synthbn.predict(model, pd.DataFrame({"simulated": ["Male"]}))


def test_a_name_alone_still_announces_a_cohort(tmp_path, model):
    assert is_announced(synthbn.predict(model, shutil.copy(STORED / "simulated_cohort.csv", tmp_path)))
