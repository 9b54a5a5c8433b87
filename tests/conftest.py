import gc
import json
import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the tests already run in parallel

import pytest
from click.testing import CliRunner

from synthbn.api import reporting
from synthbn.cli import main
from synthbn.report import page

pytest_plugins = ["browsing"]
gc.set_threshold(20_000)  # with so many libraries loaded, each full collection is slow


@pytest.fixture(scope="session", autouse=True)
def _no_bitmaps():
    """A PNG repeats the SVG, and takes a third of a report's time. A test that needs one puts `figures.png` back."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reporting, "png", lambda _: b"picture")
        yield


@pytest.fixture
def no_drawings(monkeypatch):
    """For tests that write whole reports, but are about something else."""
    monkeypatch.setattr(page, "svg", lambda _: "<svg/>")


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a command in an empty folder, and checks its exit code. A traceback fails the test."""
    monkeypatch.chdir(tmp_path)

    def run(*words, code=0):
        result = CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return run


@pytest.fixture
def run_json(run):
    return lambda *words: json.loads(run(*words, "--format", "json").stdout)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share costly fixtures run in one process: those of a file, and all those of the workbench."""
    for item in items:
        is_of_workbench = item.path.parent.name == "workbench" or "firefox" in item.fixturenames
        item.add_marker(pytest.mark.xdist_group("workbench" if is_of_workbench else item.path.stem))
