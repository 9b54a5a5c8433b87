"""A cohort is matched by choosing, stays in memory, and gives the numbers that the command line does."""

import json
import re
import shlex
import tomllib
from dataclasses import fields
from html import unescape
from urllib.parse import urlencode

import pandas as pd
import pytest
from browsing import Client
from support import write

import synthbn
from synthbn.api.project.cohorts import _Chosen
from synthbn.files.cohort.options import CohortOptions

MODEL = """reference = "simulated_reference.csv"
[variables.size]
states = ["<20", ">=20"]
unit = "mm"
typical = [10, 30]
[variables.menopause]
states = ["Pre", "Post"]
column = "meno"
values = { Pre = ["0"], Post = ["1"] }
[outcome]
name = "relapse"
method = "ranked"
weights = { size = 2, menopause = 1 }
"""
SIZE = [11, 13, 15, 17, 25, 31, 35, 42] * 5
MENO = [0, 1, 1, 0, 1] * 8
EVENT = [0, 0, 1, 0, 1, 0, 1, 1] * 4 + [0, 1, 0, 0, 0, 1, 1, 1]
AS_THE_MODEL = pd.DataFrame({"size": SIZE, "meno": MENO, "relapsed": EVENT})
NAME = "simulated clinic.csv"
COHORT = (
    pd.DataFrame(
        {
            "name": [f"Made-up patient {number}" for number in range(40)],
            "<b>tumour</b>": [size / 10 for size in SIZE],
            "status": [code + 1 for code in MENO],
            "ending": [["well", "relapse"][event] for event in EVENT],
        }
    )
    .to_csv(index=False)
    .encode()
)


def url(action="", **query):
    return f"/model/model/validate{action}?{urlencode({'cohort': NAME} | query)}"


def choose(client, key, value, status=303, **others):
    return client.post(url("/choose"), status, key=key, value=value, **others)


def match_factors(client):
    client.post(url("/factor"), factor="size", column="column <b>tumour</b>")
    client.post(url("/factor"), factor="size", unit="cm")
    client.post(url("/factor"), factor="menopause", column="column status")
    client.post(url("/factor"), factor="menopause", value="2", state="Post")
    client.post(url("/factor"), factor="menopause", value="1", state="Pre")


def shown_command(page):
    return shlex.split(unescape(page.split("<pre>")[1].split("</pre>")[0]))[1:]


def everything_in(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


@pytest.fixture
def model(client, folder):
    AS_THE_MODEL.to_csv(folder / "simulated_reference.csv", index=False)
    model = write(folder / "model.toml", MODEL)
    client.post(url("/drop"), file=(COHORT, NAME))
    return model


@pytest.fixture
def matched(client, model):
    match_factors(client)
    choose(client, "outcome", "ending")
    client.post(url("/answer"), answer=json.dumps({"options": {"positive": "relapse"}}), label="a test")
    return model


def test_matching_gives_what_a_cohort_in_the_models_own_terms_does(client, matched, folder, run_json, monkeypatch):
    choose(client, "threshold", "0,4")
    page = client.get(url(tab="results"))
    expected = synthbn.validate(matched, AS_THE_MODEL, outcome="relapsed", threshold=0.4).value.to_json()
    assert f"{expected['auc']['estimate']:.3f}" in page
    assert "This cohort is simulated" in page
    assert matched.read_text() == MODEL
    client.post(url("/keep"))
    monkeypatch.chdir(folder)
    words = shown_command(page)
    assert run_json(*words[: words.index("-o")]) == json.loads(json.dumps(expected))


def test_a_code_that_differs_from_the_models_puts_the_others_in_doubt(client, model):
    match_factors(client)
    assert "Download their rows" in client.get(url(tab="score"))
    client.post("/undo")  # 1 would now be the model's Post, as 2 is
    assert "Still to settle: menopause" in client.get(url(tab="score"))


def test_a_measurement_is_never_offered_a_state(client, model):
    client.post(url("/drop"), file=(AS_THE_MODEL.replace({"size": {42: 999}}).to_csv(index=False).encode(), NAME))
    choices = client.get(url()).split('aria-label="999 in size is"')[1].split("</select>")[0]
    assert re.findall("<option>(.*?)<", choices) == ["unknown"]


def test_scoring_needs_no_outcome_and_writes_no_row(client, model, folder, run, tmp_path):
    match_factors(client)
    assert "<b>tumour</b>" not in client.get(url())
    scored, words = client.get(url("/risks")), shown_command(client.get(url(tab="score")))
    assert b"Made-up patient" not in everything_in(folder)
    (tmp_path / NAME).write_bytes(COHORT)
    run(words[0], model, *words[2:])
    assert (tmp_path / words[-1]).read_text() == scored


def test_a_dropped_cohort_is_asked_for_again_and_can_be_forgotten(client, matched, folder, workers):
    restarted = Client(folder, workers)
    assert f"Drop <b>{NAME}</b> again" in restarted.get("/model/model/validate")
    restarted.post(url("/drop"), file=(COHORT, NAME))
    assert "See the results" in restarted.get(url())
    restarted.post(url("/forget"))
    assert not restarted.bench.held
    assert not (folder / NAME).exists()


@pytest.mark.parametrize(
    ("tab", "action", "out"), [("results", "/report", "validation"), ("update", "/update", "updated")]
)
def test_files_are_linked_only_while_they_are_current(client, matched, folder, tab, action, out):
    link = f"/results/model/{out}/report.html"
    client.post(url(action, tab=tab))
    assert link in client.get(url(tab=tab))
    assert b"Made-up patient" not in everything_in(folder)
    client.post(url("/factor"), factor="menopause", column="unknown")
    page = client.get(url(tab=tab))
    assert "out of date" in page
    assert link not in page


def test_versions_share_the_choices_that_fit_them(client, matched, folder):
    only_size = MODEL.replace(MODEL[MODEL.index("[variables.meno") : MODEL.index("[outcome]")], "")
    write(folder / "small.toml", only_size.replace(", menopause = 1", ""))
    assert "See the results" in client.get(url().replace("model/model", "model/small"))
    assert "paired test" in client.get(url(tab="results", against="small"))


def test_the_choices_are_checked_and_keep_their_comments(client, matched, folder):
    path = folder / "cohorts.toml"
    write(path, f"{path.read_text()}# my own note\n")
    choose(client, "threshold", "150", 422, percent="yes")
    choose(client, "outcome", "status")
    assert "# my own note" in path.read_text()
    assert "positive" not in tomllib.loads(path.read_text())[NAME]
    write(path, f"{path.read_text()}folow_up = 'days'\n")
    page = client.get(url())
    assert "did you mean" in page.lower()
    assert "/model/model/answer" not in page  # which would edit the model file
    write(path, "[broken")
    assert "cohorts</a>" not in client.get(url())
    client.post(url("/clear"), name="")
    assert "Choose its column" in client.get(url())


def test_each_keyword_of_validate_can_be_saved():
    assert set(_Chosen.model_fields) == {field.name for field in fields(CohortOptions)}


@pytest.mark.parametrize(
    ("keywords", "code"),
    [
        ({"columns": {"size": "meno"}}, "given-twice"),
        ({"units": {"size": "kg"}}, "unit-conflict"),
        ({"values": {"sise": {"1": "Pre"}}}, "not-a-factor"),
    ],
)
def test_a_matching_that_cannot_be_meant_is_refused(model, keywords, code):
    with pytest.raises(synthbn.InputError) as error:
        synthbn.predict(model, AS_THE_MODEL, **keywords)
    assert code in [problem.code for problem in error.value.problems]
