"""The workbench answers only its own pages, on this computer, and serves only the project's results."""

import socket
import subprocess
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from support import write


def status(address, path=None, method="GET", **headers):
    parts = urlsplit(address)
    connection = HTTPConnection(parts.netloc)
    connection.request(method, parts.path if path is None else path.replace("/KEY/", parts.path), headers=headers)
    with connection.getresponse() as response:
        response.read()
        connection.close()
        return response.status


def test_it_needs_the_key_its_own_host_and_its_own_origin(serve):
    address = serve()
    own = urlsplit(address).netloc
    assert own.startswith("127.0.0.1:")
    assert status(address) == status(address, Origin=f"http://{own}") == 200
    for path in ("/", "/wrong/", "/style.css", "/static/main.js", "/%C3%A9/", f"{urlsplit(address).path[:-2]}/"):
        assert status(address, path) == 403
    assert status(address, Host="example.invalid") == status(address, Host="127.0.0.1:1") == 403
    assert status(address, Origin="http://example.invalid") == status(address, Origin="null") == 403


def test_a_plain_form_changes_nothing_even_with_the_key(serve, folder):
    assert status(serve(), "/KEY/start/blank", "POST") == 409
    assert not list(folder.iterdir())


def test_only_results_are_served(serve, folder):
    outside = write(folder.parent / "outside.txt", "private")
    write(folder / "cohort.csv", "private")
    write(folder / "results" / "model" / "report.html", "shared")
    (folder / "results" / "link.txt").symlink_to(outside)
    address = serve()
    assert status(address, "/KEY/results/model/report.html") == 200
    for name in ("../cohort.csv", "..%2F..%2Foutside.txt", "link.txt", "model", "a%00b"):
        assert status(address, f"/KEY/results/{name}") == 404


def test_a_model_reads_nothing_outside_the_folder(client, folder):
    write(folder.parent / "outside.csv", "study,variable,significant,n\nPrivate 2001,age,yes,10")
    write(folder / "m.toml", 'evidence = "../outside.csv"\n[variables.age]\nstates = ["a", "b"]\n[outcome]\nname = "x"')
    for step in ("studies", "factors", "network", "scenarios", "validate", "share"):
        page = client.get(f"/model/m/{step}")
        assert "Private" not in page
    assert 'data-code="outside-folder"' in page


@pytest.mark.parametrize(
    ("link", "page", "action"),
    [("results", "share", "write"), ("scenarios", "scenarios", "add"), ("cohorts.toml", "validate", "drop")],
)
def test_a_link_out_of_the_folder_is_not_followed(client, folder, link, page, action):
    outcome = '[outcome]\nname = "x"\nmethod = "ranked"\nweights = { age = 1 }'
    write(folder / "m.toml", f'[variables.age]\nstates = ["a", "b"]\n{outcome}')
    (folder / link).symlink_to(folder.parent / "outside")
    assert "outside-folder" in client.http.get(f"/model/m/{page}").text
    assert "outside-folder" in client.post(f"/model/m/{page}/{action}", 422, file=(b"age,x\na,1", "c.csv"))
    assert list(folder.parent.iterdir()) == [folder]


def test_the_command_prints_its_address_first_and_leaves_no_worker(tmp_path):
    words = [sys.executable, "-m", "synthbn", "open", tmp_path / "new", "--no-browser"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        address = process.stdout.readline().split()[-1]
        assert status(address) == 200
        process.terminate()
        _, said = process.communicate(timeout=20)  # the pipes close only when every worker has gone
    assert urlsplit(address).path not in said
    assert "Traceback" not in said
    assert not list((tmp_path / "new").iterdir())


@pytest.mark.parametrize("is_port_taken", [True, False])
def test_it_says_why_it_cannot_start(folder, workers, is_port_taken):
    from synthbn import InputError
    from synthbn.workbench.server import listening

    with socket.create_server(("127.0.0.1", 0)) as other, pytest.raises(InputError) as refused:
        place = (folder, other.getsockname()[1]) if is_port_taken else (write(folder / "a.csv", ""), 0)
        listening(*place, workers, str).__enter__()
    assert refused.value.problems[0].code == ("port-taken" if is_port_taken else "cannot-write")
