"""How soon the workbench shows an edit's result, and its pages for a simulated sheet of 5,000 findings.

An edit is timed from sending it until the page and the bar at its foot have both arrived. The browser's drawing is not
counted. The peer is the command that gives the same risks, with Python's start.
"""

import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import median

from sheets import simulated_sheet
from timing import command, timed

import synthbn
from synthbn.workbench.app import make_app
from synthbn.workbench.bench import Bench, Workers
from synthbn.workbench.pages import STEPS

TARGET_SECONDS = {"ranked": 1, "effects": 3}
REVIEWS = (
    ("barretts", "version1", "ranked"),
    ("barretts", "effects", "effects"),
    ("breast", "ranked", "ranked"),
    ("breast", "effects", "effects"),
    ("breast", "over_time", "effects"),
)


@contextmanager
def project(workers):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        yield folder, make_app(Bench(folder, workers, lambda *_: "")).test_client()


def show(client, version, step="network"):
    for page in (step, "standing"):
        while (response := client.get(f"/model/{version}/{page}")).status_code == 202:
            pass
        assert response.status_code == 200, page
    assert "<dl>" in response.text, "the model gives no risks"


def edit(client, version, method, turn):
    """Each turn makes a model file that has not been built before."""
    if method == "ranked":
        action, fields = "numbers", {"node": "", "variance": 0.02 + turn / 100}
    else:
        action, fields = "names", {"outcome": f"outcome {turn}"}
    seen = {"X-Revision": client.get("/revision").text}
    assert client.post(f"/model/{version}/network/{action}", data=fields, headers=seen).status_code == 303
    show(client, version)


def worker_seconds(_log):
    return time.process_time()


def cost(workers, job, *arguments):
    """The seconds that a job took by the clock, and in the CPU of the server and its workers."""

    def used():
        theirs = (each("", worker_seconds, once=True, waits=True).value for each in (workers.read, workers.build))
        return time.process_time() + sum(theirs)

    before = used()
    return timed(job, *arguments)[0], used() - before


def spelt(clock, cpu):
    return f"{clock:.2f} s ({cpu:.2f} s of CPU)"


def report_edits(name, workers, folder, client, version, method, repeats):
    costs = [cost(workers, edit, client, version, method, turn) for turn in range(repeats)]
    clock, cpu = map(median, zip(*costs, strict=True))
    peer = command("scenario", f"{version}.toml", *(["--horizon", 5] if version == "over_time" else []), cwd=folder)
    print(f"{name}: an edit shows in {spelt(clock, cpu)}, {clock / peer:.2f} times the command", flush=True)


def simulated_model(method):
    factors = "".join(f'[variables."factor {i}"]\nstates = ["no", "yes"]\n' for i in range(10))
    level = "risk = 0.1\n" if method == "effects" else ""
    return f'evidence = "simulated.csv"\n{factors}[outcome]\nname = "event"\nmethod = "{method}"\n{level}'


def measure(scale=1.0):
    repeats, size = max(1, round(5 * scale)), max(200, int(5_000 * scale))
    with closing(Workers()) as workers:
        for example, version, method in REVIEWS:
            with project(workers) as (folder, client):
                synthbn.init(folder, example=example)
                show(client, version)
                name = f"{example}, {version} (target {TARGET_SECONDS[method]} s)"
                report_edits(name, workers, folder, client, version, method, repeats)
        with project(workers) as (folder, client):
            (folder / "simulated.csv").write_text(simulated_sheet("plain", size))
            for method in TARGET_SECONDS:
                (folder / f"{method}.toml").write_text(simulated_model(method))
                name = f"{size:,} findings, {method}"
                for step in ("network", *(step for step in STEPS if step != "network")):
                    first, again = (spelt(*cost(workers, show, client, method, step)) for _ in range(2))
                    print(f"{name}: {step} opens in {first}, and again in {again}", flush=True)
                click = spelt(*cost(workers, show, client, method, "network?is.factor+1=yes"))
                print(f"{name}: a click on a state shows in {click}", flush=True)
                report_edits(name, workers, folder, client, method, method, min(repeats, 3))
