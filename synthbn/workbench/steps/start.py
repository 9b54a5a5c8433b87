"""Start: the project's versions, and the ways to begin one."""

from pathlib import Path

from flask import Blueprint, abort, g, render_template, request, url_for
from werkzeug import Response

from synthbn.api.project import starting
from synthbn.api.project.changes import Contents
from synthbn.api.project.folder import tables_in
from synthbn.workbench.bench import bench
from synthbn.workbench.pages import change, dropped_files, dropped_table
from synthbn.workbench.steps.articles import take_in

pages = Blueprint("start", __name__)


@pages.get("/")
def page() -> str:
    return render_template(
        "start/page.html",
        outlines=[starting.outline(path) for path in g.versions.values()],
        tables=tables_in(bench().folder).values(),
        examples=starting.examples(),
    )


def _started(label: str, model: Path, contents: Contents, step: str = "studies") -> Response:
    return change(label, contents, then=url_for(f"{step}.page", version=model.stem))


@pages.post("/start/drop")
def drop() -> Response:
    sheet = dropped_table()
    return _started(f"Added {sheet.name}", *starting.from_dropped(bench().folder, sheet))


@pages.post("/start/sheet")
def sheet() -> Response:
    tables = tables_in(bench().folder)
    chosen = tables.get(request.form["name"]) or abort(404)
    return _started(f"Started from {chosen.name}", *starting.from_sheet(chosen))


@pages.post("/start/blank")
def blank() -> Response:
    return _started("Made a blank workbook", *starting.from_blank(bench().folder))


@pages.post("/start/articles")
def articles() -> Response:
    model, started = starting.without_a_sheet(bench().folder)
    if request.files:
        return take_in(dropped_files(), model, started)
    return change("Started from articles", started, then=url_for("articles.page", version=model.stem, paste=1))


@pages.post("/start/example")
def example() -> Response:
    name = request.form["name"]
    title = starting.examples().get(name) or abort(404)
    return _started(f"Opened the example: {title}", *starting.from_example(bench().folder, name), "network")
