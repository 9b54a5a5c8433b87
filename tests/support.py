"""Paths and helpers that many tests use."""

import json
from functools import cache
from pathlib import Path

import pytest

import synthbn

ROOT = Path(__file__).resolve().parents[1]
DATA = ROOT / "tests" / "data"
BARRETTS = ROOT / "literature" / "barretts"


def shared(name):
    """A file that is other people's work, and so is kept beside the project. The test skips without it."""
    path = ROOT.parent / "shared" / name
    if not path.exists():
        pytest.skip(f"needs ../shared/{name}")
    return path


@cache
def built(name):
    """A bundled model, such as "barretts/version1". Networks are frozen, so tests can share one."""
    return synthbn.load(ROOT / "literature" / f"{name}.toml")


def rotterdam_with_reference(folder):
    """The Cox model of the breast example, with GBSG's mix of patients."""
    breast = ROOT / "literature" / "breast"
    reference = f"reference = {json.dumps(str(breast / 'gbsg.csv'))}\n"
    return write(folder / "rotterdam.toml", reference + (breast / "rotterdam.toml").read_text(encoding="utf-8"))


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path
