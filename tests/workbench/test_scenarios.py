"""Patients described in the workbench are a table that `scenario` scores alike."""

import re
from math import exp

import pytest
from support import DATA, write

import synthbn

PAGE = "/model/model/scenarios"


@pytest.fixture
def people(client, folder):
    client.post("/start/example", name="framingham")
    return folder / "scenarios" / "people.csv"


def test_a_described_patient_is_saved_and_gets_the_papers_risk(client, folder, people):
    people.unlink()
    client.post(f"{PAGE}/add")
    woman = {"sex": "Female", "age": 61, "cholesterol": 180, "HDL": 47, "systolic": 124}
    woman |= {"treated": "No", "smoker": "Yes", "diabetes": "No"}
    page = client.post(f"{PAGE}/2", name="=<b>Ann", **{f"factor:{name}": value for name, value in woman.items()})
    shown = client.get(page)
    assert ">10.5%<" in shown  # D'Agostino et al. 2008, appendix: 10.48%
    assert "<b>Ann" not in shown
    (scored,) = synthbn.scenario(folder / "model.toml", folder / "scenarios" / "patients.csv").value
    assert scored.risk == pytest.approx(0.1048, abs=1e-4)


def test_patients_are_copied_compared_and_removed(client, people):
    original = people.read_text().splitlines()
    client.post(f"{PAGE}/2/copy")
    assert "The same as the first" in client.get(PAGE)
    client.post(f"{PAGE}/4", name="gave up", **{"factor:smoker": "No"})
    assert "points below the first" in client.get(PAGE)
    client.post(f"{PAGE}/4/remove")
    client.post(f"{PAGE}/4/remove", 409)
    assert people.read_text().splitlines() == original


def test_a_value_in_no_state_is_refused(client, people):
    before = people.read_bytes()
    assert "sixty" in client.post(f"{PAGE}/2", 422, name="a", **{"factor:age": "sixty"})
    assert people.read_bytes() == before


def test_a_table_with_more_than_patients_in_it_is_copied_and_not_rewritten(client, people):
    before = write(people, f"Our own title\n\n{people.read_text()}").read_bytes()
    page = client.post(f"{PAGE}/add", case="worst")
    assert people.read_bytes() == before
    assert client.get(page).count('class="figure"') == 3


def test_a_cox_model_with_no_prevalences_shows_a_range_on_every_page(client, folder):
    (folder / "model.toml").write_bytes((DATA / "stored" / "1" / "cox.toml").read_bytes())
    client.post("/model/model/scenarios/add", case="middle")
    span = " to ".join(f"{1 - baseline ** exp(0.3 * 0.5 + 0.4):.1%}" for baseline in (0.9, 0.85))  # by hand
    for page in ("scenarios", "network?is.age=60+to+<70&is.stage=II"):
        html = client.get(f"/model/model/{page}")
        assert span in html and "enter sex" in html


def test_a_state_that_nobody_has_is_said_beside_its_risk(client, folder):
    stages = 'states = ["I", "II", "III"]'
    model = (DATA / "stored" / "1" / "cox.toml").read_text().replace(stages, f"{stages}\nprevalence = [0.5, 0.5, 0]")
    write(folder / "model.toml", model)
    assert "expects nobody" not in client.get(client.post(f"{PAGE}/add", case="best"))
    assert "expects nobody with stage = III" in client.get(client.post(f"{PAGE}/add", case="worst"))


def test_a_value_that_no_longer_fits_is_marked_and_the_others_are_still_scored(client, people):
    risks = re.findall(r'class="figure">(.*?)<', client.get(PAGE))
    write(people, people.read_text().replace("Female", "Other"))
    page = client.get(PAGE)
    assert re.findall(r'class="figure">(.*?)<', page) == risks[1:]
    assert re.findall(r'name="factor:(\w+)"[^>]*aria-invalid', page) == ["sex"]
    assert "STATE" not in page
