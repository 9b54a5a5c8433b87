"""A remark that quotes a patient's cell is shown to the user, and reaches no network or report."""

import zipfile
from pathlib import Path

import pandas as pd
import pytest
from support import ROOT, rotterdam_with_reference, write

import synthbn
from synthbn.model.problems import PatientRemark

BREAST = ROOT / "literature" / "breast"
SECRETS = ("Examplewort", "not recorded")


def cohort():
    """Each secret draws a remark: as a value of the outcome, and as a word for a missing value."""
    patients = pd.read_csv(BREAST / "gbsg.csv", dtype=str)
    ends = pd.Timestamp("2000-01-01") + pd.to_timedelta(patients.pop("rfstime").astype(int), unit="D")
    patients = patients.assign(first="2000-01-01", last=ends.dt.strftime("%Y-%m-%d"))
    patients["status"] = patients["status"].map({"0": "censored", "1": "relapse"})
    patients.loc[0, "status"], patients.loc[1, "age"] = SECRETS
    patients.to_csv("clinic.csv", index=False)
    return "clinic.csv"


def contents(path):
    if path.suffix != ".xlsx":
        return path.read_bytes()
    with zipfile.ZipFile(path) as workbook:
        return b"".join(map(workbook.read, workbook.namelist()))


@pytest.mark.parametrize("command", [synthbn.validate, synthbn.update])
def test_remarks_on_a_cohorts_cells_stay_on_the_screen(run, command):
    options = {"outcome": "status", "positive": "relapse", "start": "first", "end": "last", "horizon": "5 years"}
    result = command(rotterdam_with_reference(Path()), cohort(), out="out", competing="censor", **options)
    written = b"".join(map(contents, result.files)).decode(errors="replace")
    assert "Any competing event counts as censoring." in written
    for secret in SECRETS:
        assert {type(note) for note in result.notes if secret in str(note)} == {PatientRemark}
        assert secret not in written


def test_remarks_on_reference_patients_stay_out_of_the_network(run):
    write(Path("simulated.csv"), "size\n" + "10\n30\n" * 20 + "not recorded\n")
    model = """reference = "simulated.csv"
        variables.size.states = ["<=20", ">20"]
        [outcome]
        name = "relapse"
        method = "cox"
        time_unit = "years"
        times = [5]
        survival = [0.8]
        baseline = "reference"
        coefficients.size = { ">20" = 0.5 }
    """
    result = synthbn.build(write(Path("model.toml"), model))
    assert {type(note) for note in result.notes if "not recorded" in str(note)} == {PatientRemark}
    assert "not recorded" not in repr(result.value)
