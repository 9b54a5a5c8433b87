"""What the workbench holds while it runs. None of it is stored: the folder is the project."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from flask import current_app

from synthbn.api.project.changes import Change, Contents
from synthbn.api.project.folder import inside, revision, stamp, versions
from synthbn.api.project.version import Standing
from synthbn.files.source import Dropped
from synthbn.model.problems import refusal
from synthbn.workbench.worker import Worker

CommandLine = Callable[[str, Mapping[str, Any]], str]
"""Spells a call of the API, by its name and keywords, as a command."""

_MOST_UNDOS = 200
_WORTH_WAITING_SECONDS = 3


@dataclass(frozen=True)
class Workers:
    """Two, so that the sheet can be worked on while a long build goes on."""

    read: Worker = field(default_factory=lambda: Worker("synthbn.api.project.version"))
    build: Worker = field(default_factory=lambda: Worker("synthbn.methods.effects.method", "synthbn.report.page"))

    def close(self) -> None:
        self.read.close()
        self.build.close()


@dataclass(frozen=True)
class Step:
    """A change, as the user would name it. `stamps` are those of each version before it, and `revision` is after."""

    label: str
    change: Change
    stamps: dict[Path, str]
    revision: str


@dataclass
class Bench:
    folder: Path
    workers: Workers
    command_line: CommandLine
    history: list[Step] = field(default_factory=list)
    latest: Step | None = None
    """The last change or undoing."""
    standings: dict[str, Standing] = field(default_factory=dict)
    """By the stamp of its version."""
    held: dict[str, Dropped] = field(default_factory=dict)
    """By name, the dropped files that are not kept in the folder."""
    cox_table: Dropped | None = None
    """A paper's table that is not yet a version."""
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def check_seen(self, seen: str) -> None:
        if seen != revision(self.folder):
            message = "The project was changed elsewhere just now, so this change was not made."
            raise refusal("changed-elsewhere", message, fix="look at the page as it now is, and try again.")

    def change(self, label: str, contents: Contents, seen: str) -> None:
        """`seen` is the revision that the user's page showed."""
        with self._lock:
            change = Change.to({inside(self.folder, path): content for path, content in contents.items()})
            self.check_seen(seen)
            if change.after:
                self.history = [*self.history[-_MOST_UNDOS:], self._make(label, change)]

    def undo(self, seen: str) -> None:
        with self._lock:
            self.check_seen(seen)
            if self.history:
                self._make(f"Undone: {self.history[-1].label}", self.history[-1].change.undoing())
                self.history.pop()

    def _make(self, label: str, change: Change) -> Step:
        stamps = {model: stamp(model) for model in versions(self.folder).values()}
        change.make()
        self.latest = Step(label, change, stamps, revision(self.folder))
        self.workers.build.drop_stale_work(_WORTH_WAITING_SECONDS)
        return self.latest


def bench() -> Bench:
    """That of the request in hand."""
    current: Bench = current_app.extensions["bench"]
    return current
