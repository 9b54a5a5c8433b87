"""Turns what a command was given into a network."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from synthbn.api.result import File
from synthbn.files.exchange.target import find_target, is_outcome_unnamed, outcome_question, retargeted
from synthbn.model.answers import Option
from synthbn.model.network import Network
from synthbn.model.problems import Log, Place, refusal
from synthbn.model.provenance import SIMULATED_MODEL
from synthbn.report.notes import pass_on_briefly


@dataclass(frozen=True)
class Loaded:
    """A network, with the files it came from, which no output may replace."""

    network: Network
    paths: tuple[Path, ...]

    @property
    def name(self) -> str:
        """Its file's, or its folder's for a network.json."""
        if not self.paths:
            return self.network.title
        path = self.paths[0].resolve()
        return path.parent.name if path.stem == "network" else path.stem


ModelSource = File | Network | Loaded


def load(model: File, target: str | None = None) -> Network:
    """The network of a model file (built now), a `network.json`, or a BIF, XDSL, NET or XMLBIF file.

    `target` names the outcome, as `VARIABLE`, or as `VARIABLE=STATE` to name its event too.
    """
    return open_model(model, Log(), target).network


def open_model(model: ModelSource, log: Log, target: str | None = None, *, every_note: bool = False) -> Loaded:
    (loaded,) = open_models([model], log, target, every_note=every_note)
    return loaded


def open_models(
    models: ModelSource | Sequence[ModelSource], log: Log, target: str | None = None, *, every_note: bool = False
) -> list[Loaded]:
    """Of several models, one that has its own outcome and no node called `target` is left as it is."""
    sources = models if isinstance(models, Sequence) and not isinstance(models, str) else [models]
    opened = []
    for source in sources:
        before = len(log.problems)
        loaded = _open(source, target, log)
        if target is not None and (len(sources) == 1 or find_target(loaded.network.nodes, target)):
            loaded = replace(loaded, network=retargeted(loaded.network, target))
        whose = Place(loaded.name if len(sources) > 1 else "")
        if every_note:
            log.extend(loaded.network.notes)
        else:
            pass_on_briefly(loaded.network, log, whose)
        if loaded.network.simulated and not any(problem.code == "simulated" for problem in log.problems[before:]):
            log.extend([replace(SIMULATED_MODEL, place=whose)])
        if loaded.network.averages_evenly:
            message = "This stored network takes an unknown factor's states as equally common, which may be untrue."
            log.warn("even-shares", message, Place(loaded.name), "build it again from its model file.")
        opened.append(loaded)
    return opened


def for_risks(network: Network) -> Network:
    """Stops if nobody has said what its risk is about."""
    if is_outcome_unnamed(network):
        raise outcome_question(network)
    return network


def short_names(models: Sequence[Loaded]) -> list[str]:
    """Each model's `name`, numbered where two have the same."""
    names = [model.name for model in models]
    return [f"{name} ({number})" if names.count(name) > 1 else name for number, name in enumerate(names, 1)]


def _open(source: ModelSource, target: str | None, log: Log) -> Loaded:
    if isinstance(source, Loaded):
        return source
    if isinstance(source, Network):
        return Loaded(source, ())
    path = Path(source)
    if path.is_dir() or path.suffix.lower() == ".json":
        from synthbn.files.network_file import read_network

        path = path / "network.json" if path.is_dir() else path
        return Loaded(read_network(path), (path,))
    if path.suffix.lower() == ".toml":
        from synthbn.methods.building import build_file

        return Loaded(*build_file(path, log))
    from synthbn.files.exchange.reading import READERS, import_network

    if path.suffix.lower() not in READERS:
        fix = f"give a model file (.toml), a built network.json, or another program's network ({', '.join(READERS)})."
        draft = Option("source", str(path), "if it is a sheet of studies, to draft a model file", "init")
        raise refusal("not-a-model", "This is not a model.", Place(str(path)), fix, draft)
    return Loaded(import_network(path, target), (path,))
