"""The project's versions: copying, renaming, deleting and comparing them."""

from pathlib import Path

from flask import abort, g, render_template, request, url_for
from werkzeug import Response

from synthbn.api.project import keeping
from synthbn.api.project.folder import DELETED
from synthbn.api.project.scenarios import saved_sets
from synthbn.api.project.side_by_side import side_by_side
from synthbn.api.project.starting import outline
from synthbn.workbench import forms
from synthbn.workbench.bench import bench
from synthbn.workbench.pages import change, command, model


def versions() -> str:
    other = g.versions.get(request.args.get("with"))
    files = saved_sets(bench().folder)
    saved, pair = files.get(request.args.get("patients", "")), [model(), other]
    return render_template(
        "network/versions.html",
        outlines=[outline(path) for path in g.versions.values()],
        attempt=bench().workers.build("Building both networks", side_by_side, pair, saved) if other else None,
        files=files,
        commands=[command("scenario", model=each, file=saved) for each in pair] if other and saved else [],
    )


def _named() -> Path:
    path: Path = g.versions.get(request.form["version"]) or abort(404)
    return path


def copy() -> Response:
    path, contents = keeping.copied(model(), forms.text("name") or "")
    return change(f"Copied {model().stem} as {path.stem}", contents, url_for(".page", version=path.stem))


def rename() -> Response:
    old = _named()
    path, contents = keeping.renamed(old, forms.text("name") or "")
    shown = path if old == model() else model()
    return change(f"Renamed {old.stem} to {path.stem}", contents, url_for(".versions", version=shown.stem))


def delete() -> Response:
    gone = _named()
    shown = next((path for path in (model(), *g.versions.values()) if path != gone), None)
    then = url_for(".versions", version=shown.stem) if shown else url_for("start.page")
    return change(f"Moved {gone.stem} to the folder “{DELETED}”", keeping.deleted(gone), then)


ACTIONS = (copy, rename, delete)
