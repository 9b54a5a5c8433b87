"""A change to a project's files. It replaces nothing that was edited since it was planned, and can be undone."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from synthbn.files.model_file import TomlFile, parse_toml, read_toml
from synthbn.files.model_text import edited
from synthbn.files.output import write_files, writing
from synthbn.methods.reading import checked_model
from synthbn.model.answers import Edit
from synthbn.model.problems import InputError, Log, Place, Problem, refusal

Contents = Mapping[Path, bytes | None]
"""What each file is to hold. None is no file."""

_UNFINISHED = ("missing-key", "no-sheet")


@dataclass(frozen=True)
class Change:
    before: Contents
    after: Contents

    @classmethod
    def to(cls, contents: Contents) -> "Change":
        before = {path: _held(path) for path in contents}
        after = {path: content for path, content in contents.items() if content != before[path]}
        return cls({path: before[path] for path in after}, after)

    def undoing(self) -> "Change":
        return Change(self.after, self.before)

    def make(self) -> None:
        for path, content in self.before.items():
            if _held(path) != content:
                message = "This file has been changed elsewhere since, so it was left as it is."
                raise refusal("changed-elsewhere", message, Place(path.name))
        write_files({path: content for path, content in self.after.items() if content is not None}, inputs=())
        for path, content in self.after.items():
            if content is None:
                with writing(path):
                    path.unlink()


def _held(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def with_edits(model: Path, edits: Iterable[Edit]) -> Contents:
    """An edit may leave the model unfinished, but one that brings a new fault into it is refused."""
    before = read_toml(model)
    after = parse_toml(edited(before.text, edits), model)
    earlier_faults = _faults(before)
    known = {(fault.place.key, fault.message) for fault in earlier_faults}
    faults = [fault for fault in _faults(after) if (fault.place.key, fault.message) not in known]
    # A fault in a key's type hides those that only a whole model shows, so these may not be new.
    is_mending = any(fault.code == "bad-key" for fault in earlier_faults)
    if new := [fault for fault in faults if not fault.answers and (fault.code == "bad-key" or not is_mending)]:
        raise InputError(new)
    return {model: after.text.encode()}


def _faults(file: TomlFile) -> list[Problem]:
    try:
        checked_model(file, Log())
    except InputError as error:
        return [each for each in error.problems if each.level == "error" and each.code not in _UNFINISHED]
    return []
