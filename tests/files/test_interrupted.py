import errno
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from synthbn.files.output import write_files
from synthbn.model.problems import InputError


def full_disk():
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize("step", ["write_bytes", "replace"])
@pytest.mark.parametrize("has_links", [True, False])
@pytest.mark.parametrize(
    ("mishap", "raised"),
    [
        (full_disk, InputError),
        (lambda: signal.default_int_handler(signal.SIGINT, None), KeyboardInterrupt),
        (lambda: signal.raise_signal(signal.SIGTERM), SystemExit),
        (lambda: signal.raise_signal(getattr(signal, "SIGHUP", signal.SIGTERM)), SystemExit),
    ],
)
def test_a_mishap_at_the_last_file_leaves_the_folder_as_it_was(tmp_path, monkeypatch, step, has_links, mishap, raised):
    before = {tmp_path / "a": "old a", tmp_path / "c": "old c"}
    write_files(before, inputs=[])
    real, calls = getattr(Path, step), []

    def third_fails(*args):
        calls.append(args)
        return mishap() if len(calls) == 3 else real(*args)

    monkeypatch.setattr(Path, step, third_fails)
    if not has_links:
        monkeypatch.setattr(Path, "hardlink_to", lambda *_: full_disk())
    with pytest.raises(raised):
        write_files(dict.fromkeys([tmp_path / "a", tmp_path / "new" / "b", tmp_path / "c"], "new"), inputs=[])
    assert {path: path.read_text() for path in tmp_path.iterdir()} == before


def test_ctrl_c_gives_no_traceback(run, monkeypatch):
    monkeypatch.setattr("synthbn.api.predicting.open_model", lambda *_: signal.default_int_handler(signal.SIGINT, None))
    assert run("predict", "m.toml", "c.csv", "-o", "o.csv", code=1).stderr.strip() == "Aborted!"


def test_a_closed_pipe_gives_no_traceback():
    from support import BARRETTS

    read_end, write_end = os.pipe()
    os.close(read_end)
    command = [sys.executable, "-c", "from synthbn.cli import main; main()", "rank", BARRETTS / "studies.csv"]
    done = subprocess.run(command, stdout=write_end, stderr=subprocess.PIPE, text=True, check=False)
    os.close(write_end)
    assert done.returncode == 1
    assert "Traceback" not in done.stderr and "BrokenPipe" not in done.stderr
