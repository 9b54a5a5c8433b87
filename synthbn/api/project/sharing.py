"""A version's results, as files to hand on."""

from dataclasses import dataclass
from pathlib import Path

from synthbn.api.building import build, exported
from synthbn.api.project.folder import RESULTS, inside
from synthbn.api.project.version import built
from synthbn.files.network_file import network_text
from synthbn.files.record import NETWORK
from synthbn.model.problems import Log


@dataclass(frozen=True)
class Shareable:
    written: tuple[str, ...]
    """The files in its folder of results, if they are of the version as it is now."""
    is_out_of_date: bool
    has_tables: bool


def results_folder(model: Path) -> Path:
    return inside(model.parent, model.parent / RESULTS / model.stem)


def shareable(model: Path, stored: Path, log: Log) -> Shareable:
    """`stored` is the network among its results."""
    network = built(model, log).network
    is_current = stored.is_file() and stored.read_bytes() == network_text(network).encode(errors="replace")
    written = tuple(path.name for path in stored.parent.iterdir()) if is_current else ()
    return Shareable(written, stored.is_file() and not is_current, network.has_tables)


def stored_network(model: Path) -> Path:
    return results_folder(model) / NETWORK


def write_results(model: Path, force: bool, log: Log) -> None:
    log.extend(build(built(model, log), results_folder(model), force=force).notes)


def export_as(model: Path, ending: str, log: Log) -> bytes:
    return exported(built(model, log).network, model.with_suffix(ending), log).encode(errors="replace")
