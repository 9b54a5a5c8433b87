"""Copies and names of versions. Each is a model file in the project's folder."""

from pathlib import Path

from synthbn.api.project.changes import Contents
from synthbn.api.project.folder import DELETED, free_path
from synthbn.model.problems import refusal


def version_path(folder: Path, name: str) -> Path:
    """The file of a new version, under exactly this name."""
    if not name:
        raise refusal("bad-name", "The version needs a name.", fix="type one.")
    if f"{name}.toml".casefold() in (path.name.casefold() for path in folder.glob("*")):
        raise refusal("name-taken", f'The folder already has a file called "{name}".', fix="type another name.")
    path = free_path(folder, f"{name}.toml")
    if path.stem != name:
        fix = "use up to 80 letters, digits, spaces and hyphens."
        raise refusal("bad-name", f'"{name}" cannot name a file.', fix=fix)
    return path


def copied(model: Path, name: str) -> tuple[Path, Contents]:
    path = version_path(model.parent, name)
    return path, {path: model.read_bytes()}


def renamed(model: Path, name: str) -> tuple[Path, Contents]:
    if name == model.stem:
        return model, {}
    path, copy = copied(model, name)
    return path, {**copy, model: None}


def deleted(model: Path) -> Contents:
    """It is only put aside, since nothing can be undone once the workbench has stopped."""
    return {free_path(model.parent / DELETED, model.name): model.read_bytes(), model: None}
