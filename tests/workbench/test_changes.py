"""Each choice is an edit to the project's files, which can be undone and never replaces another's."""

import json

import pytest
from browsing import die, sleep_for
from support import BARRETTS, write

from synthbn import InputError
from synthbn.workbench.worker import Busy, Worker

SHEET = (BARRETTS / "studies.csv").read_bytes()


def answer(client, section, keys, status=303, **fields):
    sent = json.dumps({"section": section, "keys": keys})
    return client.post("/model/version2/answer", status, answer=sent, label="a test", **fields)


@pytest.fixture
def model(client, folder):
    client.post("/start/example", name="barretts")
    return folder / "version2.toml"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_a_dropped_sheet_is_copied_beside_one_of_the_same_name(client, folder):
    own = write(folder / "studies.csv", "my own work")
    assert client.post("/start/drop", file=(SHEET, "..\\elsewhere/studies.csv")) == "/model/model/studies"
    assert own.read_text() == "my own work"
    assert (folder / "studies (2).csv").read_bytes() == SHEET
    client.post("/undo")
    assert list(folder.iterdir()) == [own]


@pytest.mark.parametrize("file", [(b"PK\x03\x04 cut short", "a.xlsx"), (b"", "a.csv"), (b"%PDF", "a.pdf")])
def test_a_bad_file_is_named_and_not_kept(client, folder, file):
    assert file[1] in client.post("/start/drop", 422, file=file)
    assert not list(folder.iterdir())


def test_an_oversized_file_is_refused(client, folder):
    client.http.application.config["MAX_CONTENT_LENGTH"] = 100
    assert "200 MB" in client.post("/start/drop", 413, file=(SHEET, "a.csv"))
    assert not list(folder.iterdir())


def test_an_example_replaces_nothing(client, folder):
    write(folder / "studies.csv", "my own work")
    assert "studies.csv" in client.post("/start/example", 422, name="barretts")
    assert contents(folder) == {"studies.csv": b"my own work"}


def test_an_answer_keeps_comments_and_is_undone_to_the_byte(client, model):
    before = write(model, f"# my own note\n{model.read_text()}").read_bytes()
    answer(client, ["outcome"], {"variance": "FILL IN"}, blank="0,05")
    assert "variance = 0.05" in model.read_text()
    assert "# my own note" in model.read_text()
    client.post("/undo")
    assert model.read_bytes() == before


@pytest.mark.parametrize("keys", [{"variance": -1}, {"states": ["A", "a"]}, {"colour": "red"}])
def test_an_edit_that_would_spoil_the_model_is_refused(client, folder, model, keys):
    before = contents(folder)
    answer(client, ["outcome"], keys, 422)
    assert contents(folder) == before


def test_an_edit_made_elsewhere_is_lost_neither_to_a_stale_page_nor_to_undo(client, model):
    answer(client, ["outcome"], {"variance": 0.05})
    seen = client.get("/revision")
    elsewhere = write(model, f"{model.read_text()}\n# typed in an editor\n").read_bytes()
    answer(client, ["outcome"], {"variance": 0.2}, 409, revision=seen)
    client.post("/undo", 409)
    assert model.read_bytes() == elsewhere


def test_a_change_shows_what_it_did_to_the_risks_and_the_ranking(client, model):
    assert "→" not in client.get("/model/version2/standing")
    answer(client, ["filter"], {"year": ">=2012"})
    assert "Ranking:" in client.get("/model/version2/standing")
    answer(client, ["outcome"], {"variance": 0.2})
    bar = client.get("/model/version2/standing")
    assert 'class="was"' in bar
    assert "Ranking:" not in bar


def test_a_deleted_version_is_only_put_aside(client, folder, model):
    before = model.read_bytes()
    client.post("/model/version2/network/delete", version="version2")
    assert not model.exists()
    assert (folder / "deleted" / model.name).read_bytes() == before


def test_a_version_that_has_lost_its_outcome_stays_in_view(client, model):
    write(model, model.read_text().replace("[outcome]", "[Outcome]"))
    assert "/model/version2/" in client.get("/")
    assert 'data-code="no-outcome"' in client.get("/model/version2/network", 422)


def test_long_work_can_be_cancelled_and_a_worker_that_dies_says_so():
    worker = Worker()
    with pytest.raises(Busy):
        worker("Sleeping", sleep_for, 600)
    worker.cancel()
    with pytest.raises(InputError, match="Dying was cut short"):
        worker("Dying", die, waits=True)
    assert worker("Sleeping", sleep_for, 0, waits=True).value == 0
    worker.close()
