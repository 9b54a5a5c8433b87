"""Turns what a command was given into a network."""

from dataclasses import dataclass, replace
from os import PathLike, fspath
from pathlib import Path

from synthbn.api.result import File
from synthbn.files.bundled import STARTER_MODEL
from synthbn.files.exchange.target import find_target, retargeted
from synthbn.inference.horizon import at_horizon
from synthbn.model.network import Network
from synthbn.model.problems import Log, Place, refusal
from synthbn.model.text import plural
from synthbn.model.timeline import Duration, Horizon

ModelSource = File | Network


@dataclass(frozen=True)
class Loaded:
    """A network, with the files it came from, which no output may replace."""

    network: Network
    paths: tuple[Path, ...]


@dataclass(frozen=True)
class Targeted(PathLike[str]):
    """A model's path with the `--target` that came with it.

    If the target is `shared` with other models, one that has its own outcome and no such node is left as it is.
    """

    path: File
    target: str
    shared: bool = False

    def __fspath__(self) -> str:
        return fspath(self.path)


def load(model: File, target: str | None = None) -> Network:
    """The network of a model file (built now), a `network.json`, or a BIF, XDSL, NET or XMLBIF file.

    `target` names the outcome, as `VARIABLE`, or as `VARIABLE=STATE` to name its event too.
    """
    return open_model(model if target is None else Targeted(model, target), Log()).network


def open_model(model: ModelSource, log: Log, *, every_note: bool = False) -> Loaded:
    target = model.target if isinstance(model, Targeted) else None
    loaded = Loaded(model, ()) if isinstance(model, Network) else _open(Path(model), target, log)
    if isinstance(model, Targeted) and (not model.shared or find_target(loaded.network.nodes, model.target)):
        loaded = replace(loaded, network=retargeted(loaded.network, model.target))
    _pass_on_notes(loaded.network, log, every_note)
    return loaded


def _open(path: Path, target: str | None, log: Log) -> Loaded:
    if path.is_dir() or path.suffix.lower() == ".json":
        from synthbn.files.network_file import read_network

        path = path / "network.json" if path.is_dir() else path
        return Loaded(read_network(path), (path,))
    if path.suffix.lower() == ".toml":
        return _build(path, log)
    from synthbn.files.exchange.reading import READERS, import_network

    if path.suffix.lower() not in READERS:
        fix = f"give a model file (.toml), a built network.json, or another program's network ({', '.join(READERS)})."
        fix += " To draft a model file from a sheet of studies, run synthbn init FOLDER --from SHEET."
        raise refusal("not-a-model", "This is not a model.", Place(str(path)), fix)
    return Loaded(import_network(path, target), (path,))


def about_column(model: ModelSource, network: Network, column: str) -> Network:
    """Of several outcomes, the one with the name of a cohort's outcome column is judged, unless a target is named."""
    found = None if isinstance(model, Targeted) else find_target(network.outcomes[1:], column)
    return retargeted(network, found[0].name) if found else network


def for_scoring(network: Network, horizon: Horizon, log: Log) -> Network:
    """The network at the time asked for. A time that the model cannot answer to is refused, not ignored."""
    if horizon is not None and not network.timeline:
        covers = f"its risk covers {network.period}" if network.period else "it has no baseline survival curve"
        message = f"This model has no time axis: {covers}."
        raise refusal("no-time-axis", message, Place(key="--horizon"), "leave out --horizon.")
    return at_horizon(network, None if horizon is None else Duration.parse(horizon), log)


def _build(path: Path, log: Log) -> Loaded:
    from synthbn.api.review import read_review
    from synthbn.methods.building import build_network

    own = Log()
    review = read_review(path, own)
    if path.read_bytes() == STARTER_MODEL.read_bytes():
        fix = "to have yours drafted, run in its folder: synthbn init . --from studies.xlsx"
        log.warn("starter-model", "This model file holds only the two example variables.", Place(path.name), fix)
    # Remarks on the reference patients can quote their cells, so they go to the user and not into the network.
    network = build_network(review.model, review.findings, review.left_out, review.reference(log), own)
    # With no folders in it, the network is the same wherever it is built.
    notes = tuple(replace(n, place=replace(n.place, file=Path(n.place.file).name)) for n in own.problems)
    return Loaded(replace(network, notes=notes, inputs=review.fingerprints()), review.paths)


def _pass_on_notes(network: Network, log: Log, every_note: bool) -> None:
    """Remarks on how the sheet was read would bury the result of a command that is about patients."""
    on_rows = {note for note in network.notes if note.place.row and not note.place.key and not every_note}
    on_sheet = [
        note
        for note in network.notes
        if network.evidence and not every_note and note.level == "note" and note.place.file and not note.place.key
    ]
    folded = on_rows.union(on_sheet)
    log.extend(note for note in network.notes if note not in folded)
    if on_sheet:
        message = f"synthbn build lists {plural(len(on_sheet), 'note')} on how {on_sheet[0].place.file} was read."
        log.note("sheet-notes", message)
    if warnings := [note for note in network.notes if note in on_rows and note.level == "warning"]:
        sheet = warnings[0].place.file
        message = f"{sheet} has {plural(len(warnings), 'doubtful cell')}."
        log.warn("doubtful-cells", message, fix="synthbn build lists each one.")
