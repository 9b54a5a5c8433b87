"""A search that is stopped from outside."""

import signal
import subprocess
import sys

import pytest

psutil = pytest.importorskip("psutil")

SEARCH = """
import time
from synthbn.methods.learned.workers import workers

def run(number):
    print("working", flush=True)
    time.sleep(100)

with workers(2, None, print) as run_all:
    run_all("Example", run, 2)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such signals")
@pytest.mark.parametrize("name", ["SIGHUP", "SIGKILL"])
def test_no_worker_outlives_its_parent(name):
    with subprocess.Popen([sys.executable, "-c", SEARCH], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as parent:
        assert parent.stdout.readline().startswith(b"working")
        children = psutil.Process(parent.pid).children(recursive=True)
        parent.send_signal(getattr(signal, name))
        try:
            parent.communicate(timeout=30)  # The pipe closes when the last process that shares it has gone.
        except subprocess.TimeoutExpired:
            for child in psutil.wait_procs(children, timeout=0)[1]:
                child.kill()
            raise
        assert parent.returncode != 0
