"""A folder's record of the files that synthbn wrote in it. It holds fingerprints and those files' names, no more."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote

from synthbn.files.source import fingerprint
from synthbn.model.problems import InputError

RECORD = ".synthbn-written"
NETWORK = "network.json"
NETWORK_FILES = ("calculator.html", NETWORK, "network.bif", "arcs.csv")
UNRECORDED = "unrecorded"
"""The command or recipe of a file from version 0.1, which noted neither."""

_LINE = re.compile(r"^([0-9a-f]{64})  ((?:figures/|tables/|scenarios/)?[\w%.~-]+)(?:  ([\w-]+))?(?:  (\w+))?$", re.M)
_SAME_RUN_SECONDS = 0.1


@dataclass(frozen=True)
class Written:
    sha256: str
    command: str
    recipe: str = ""
    """Of an updated or learned network: a fingerprint of the call that made it."""


def read_record(folder: Path) -> dict[str, Written]:
    """By each file's name within the folder."""
    path = folder / RECORD
    lines = _LINE.findall(path.read_text("utf-8", "replace")) if path.is_file() else []
    record = {
        unquote(name, errors="surrogateescape"): Written(sha256, command or UNRECORDED, recipe)
        for sha256, name, command, recipe in lines
        if "%2f" not in name.lower() and "%5c" not in name.lower()  # which could lead out of the folder
    }
    if lines and not any(command for _, _, command, _ in lines):
        record |= _unlisted_network(folder)
    return record


def record_text(record: Mapping[str, Written]) -> str:
    lines = (
        f"{written.sha256}  {quote(name, errors='surrogateescape')}  {written.command}  {written.recipe}"
        for name, written in sorted(record.items())
    )
    return "".join(f"{line.rstrip()}\n" for line in lines)


def _unlisted_network(folder: Path) -> dict[str, Written]:
    """Version 0.1 listed only the report's files. Those of the network are untouched if they are no newer."""
    from synthbn.files.network_file import read_network

    try:
        network = read_network(folder / NETWORK)
    except InputError:
        return {}
    last_moment = min((folder / name).stat().st_mtime for name in (RECORD, NETWORK)) + _SAME_RUN_SECONDS
    recipe = UNRECORDED if network.updates or network.learned else ""
    paths = [folder / name for name in NETWORK_FILES if network.learned or name != "arcs.csv"]
    return {
        path.name: Written(fingerprint(path), UNRECORDED, recipe if path.name == NETWORK else "")
        for path in paths
        if path.is_file() and path.stat().st_mtime <= last_moment
    }
