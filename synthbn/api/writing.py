"""Results on their way to files."""

import json
import posixpath
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Any

import pandas as pd

from synthbn.api.loading import Loaded
from synthbn.api.result import File, Rows
from synthbn.files.claim import Claim
from synthbn.files.output import check_files, write_files
from synthbn.files.record import NETWORK, UNRECORDED, read_record
from synthbn.files.source import Dropped
from synthbn.files.table.writing import table_writer
from synthbn.model.network import Network

Content = str | bytes | Callable[[Path], None]

_REPORT = ("report.html", "manuscript.docx", "tables.xlsx", "tables/tripod_ai.csv")
_BUILT = (*_REPORT, "calculator.html", NETWORK, "network.bif")
ALWAYS_WRITTEN = {"validate": _REPORT, "build": _BUILT, "update": _BUILT, "learn": (*_BUILT, "arcs.csv")}


def table_files(tables: Mapping[Path, Rows]) -> dict[Path, Content]:
    return {path: table_writer(pd.DataFrame(rows, dtype=object), path) for path, rows in tables.items()}


def folder_claim(
    command: str, out: File | None, force: bool, sources: Iterable[object] = (), **options: object
) -> Claim:
    """A network's recipe is where its `sources` lie as seen from `out`, and the `options`: not what the files hold."""
    if out is None:
        return Claim(command)
    chosen = {name: value for name, value in options.items() if value not in (None, (), [])}
    call = [command, [_whereabouts(source, Path(out)) for source in sources], chosen]
    recipe = sha256(json.dumps(call, sort_keys=True, default=_plain).encode()).hexdigest()
    return Claim(command, force, Path(out), (recipe, UNRECORDED), recipe)


def _plain(option: object) -> object:
    return sorted(option) if isinstance(option, set | frozenset) else str(option)


def _whereabouts(source: Any, out: Path) -> str | None:
    """What has no file is known by its contents."""
    from synthbn.files.network_file import network_text

    if source is None:
        return None
    if isinstance(source, Dropped):
        return source.sha256
    if isinstance(source, Network):
        return network_text(source)
    if isinstance(source, pd.DataFrame):
        return sha256(pd.util.hash_pandas_object(source.astype(str), index=False).to_numpy().tobytes()).hexdigest()
    return posixpath.relpath(Path(source).resolve().as_posix(), out.resolve().as_posix())


def for_network(claim: Claim, network: Network) -> Claim:
    """The claim, once the network to be written is known. One that was only built is not kept from the next."""
    from synthbn.files.network_file import read_network

    written = read_record(claim.folder).get(NETWORK) if claim.folder else None
    if claim.folder and written and written.recipe == UNRECORDED and not claim.force:
        path = claim.folder / NETWORK
        if path.is_file() and _origin(read_network(path)) != _origin(network):
            claim = replace(claim, recipes=(claim.recipe,))
    return claim if network.updates or network.learned else replace(claim, recipe="")


def _origin(network: Network) -> tuple[object, ...]:
    """All that a network itself tells of the call that made it."""
    return {each.name for each in network.inputs}, [node.name for node in network.outcomes], len(network.updates)


def check_folder(claim: Claim, models: Iterable[Loaded] = (), others: Iterable[Path] = ()) -> None:
    """Before long work. What only the work will show is checked when the results are written."""
    if claim.folder:
        check_results(claim.foreseen(ALWAYS_WRITTEN[claim.command]), claim, models, others)


def check_results(paths: list[Path], claim: Claim, models: Iterable[Loaded], others: Iterable[Path]) -> None:
    check_files(paths, claim, **_inputs(list(models), others))


def write_results(
    files: Mapping[Path, Content], claim: Claim, models: Iterable[Loaded], others: Iterable[Path] = ()
) -> tuple[Path, ...]:
    """Write over none of the files that the models came from, nor `others`."""
    write_files(files, claim=claim, **_inputs(list(models), others))
    return tuple(files)


def _inputs(models: list[Loaded], others: Iterable[Path]) -> dict[str, Any]:
    return {
        "inputs": (*others, *(path for model in models for path in model.paths)),
        "fingerprints": {each.sha256 for model in models for each in model.network.inputs},
    }
