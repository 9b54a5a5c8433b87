"""Which files a version's studies are read from. No sheet is ever written over or deleted."""

from pathlib import Path

from synthbn.api.project.changes import Contents, with_edits
from synthbn.api.project.folder import named_files
from synthbn.api.project.starting import kept
from synthbn.files.model_file import read_toml
from synthbn.files.source import Dropped
from synthbn.model.answers import Edit
from synthbn.model.problems import Place, refusal


def with_sheet(model: Path, dropped: Dropped, in_place_of: str = "") -> Contents:
    """The dropped file goes beside the others, and is read as well as them, or in place of one."""
    names = named_files(read_toml(model), "evidence")
    path, copy = kept(model.parent, dropped)
    if path.name in names and path.is_file():
        raise refusal("given-twice", "The model already reads this very file.", Place(path.name))
    names = [path.name if name == in_place_of else name for name in names]
    return {**copy, **_reading(model, names if path.name in names else [*names, path.name])}


def without_sheet(model: Path, name: str) -> Contents:
    others = [other for other in named_files(read_toml(model), "evidence") if other != name]
    if not others:
        raise refusal("no-sheet", "This is the model's only sheet.", fix="drop another in its place.")
    return _reading(model, others)


def _reading(model: Path, names: list[str]) -> Contents:
    return with_edits(model, [Edit((), {"evidence": names[0] if len(names) == 1 else names})])
