"""What each step's pages are made with."""

from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from flask import Blueprint, g, redirect, request, url_for
from werkzeug import Response

from synthbn.api.project.changes import Contents, with_edits
from synthbn.api.project.starting import check_table
from synthbn.files.source import Dropped
from synthbn.model.answers import Edit
from synthbn.model.problems import refusal
from synthbn.workbench.bench import bench

STEPS = {
    "studies": "Studies",
    "factors": "Factors",
    "network": "Network",
    "scenarios": "Scenarios",
    "validate": "Validate",
    "share": "Share",
}
"""Each is a module of `steps/`, whose `pages` have one called `page`."""


def step_pages(step: str) -> Blueprint:
    return Blueprint(step, __name__, url_prefix=f"/model/<version>/{step}")


def model() -> Path:
    """The model file of the version whose page is asked for."""
    path: Path = g.model
    return path


def seen() -> str:
    """The project's revision, as the page that sent the request showed it."""
    return request.headers.get("X-Revision", "")


def back() -> Response:
    """To the page that sent the request."""
    origin = urlsplit(request.referrer or "")
    is_own = origin.path.startswith(f"{request.script_root}/")
    return redirect(f"{origin.path}?{origin.query}" if is_own else url_for("start.page"), 303)


def change(label: str, contents: Contents, then: str = "") -> Response:
    """`label` says what was done, as in "Added age". `then` is the page to go to, if it is another."""
    bench().change(label, contents, seen())
    return redirect(then, 303) if then else back()


def edit(label: str, *edits: Edit, then: str = "") -> Response:
    return change(label, with_edits(model(), edits), then)


def dropped_files() -> list[Dropped]:
    files = [Dropped(file.filename, file.read()) for file in request.files.getlist("file") if file.filename]
    if not files:
        raise refusal("no-file", "No file was chosen.", fix="choose one, or drop it on the page.")
    return files


def dropped_table() -> Dropped:
    table, *others = dropped_files()
    if others:
        raise refusal("several-files", "Several files were dropped at once.", fix="drop one at a time.")
    bench().workers.read(f"Reading {table.name}", check_table, table).required()
    return table


def command(name: str, **keywords: Any) -> str:
    """The command that gives the same result, in the project's folder."""
    return bench().command_line(name, {keyword: _as_typed(value) for keyword, value in keywords.items()})


def _as_typed(value: object) -> object:
    if isinstance(value, list | tuple):
        return [_as_typed(item) for item in value]
    return value.relative_to(bench().folder).as_posix() if isinstance(value, Path) else value
