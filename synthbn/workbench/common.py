"""What belongs to no step: answers, undoing, cancelling, the bar at the foot of a page, and the project's files."""

from io import BytesIO

import click
from flask import Blueprint, abort, g, redirect, render_template, request, send_file, url_for
from werkzeug import Response

from synthbn.api.project.factors.choosing import with_whole_removals
from synthbn.api.project.folder import RESULTS, is_within, stamp, tables_in, versions
from synthbn.api.project.version import moved_in_rank, standing
from synthbn.files.bundled import TEMPLATES
from synthbn.workbench.bench import bench
from synthbn.workbench.cards import as_edits, sent_answer
from synthbn.workbench.pages import back, edit, model, seen

pages = Blueprint("common", __name__)

# A report's own script runs, but apart from the workbench: it cannot make a request in its name.
_APART = "sandbox allow-scripts allow-downloads allow-modals; connect-src 'none'; form-action 'none'"


@pages.get("/style.css")
def style() -> Response:
    report, own = TEMPLATES / "report", TEMPLATES / "workbench"
    folders = [report, report / "validation", own]
    sheets = [*(folder / "style.css" for folder in folders), *sorted(own.glob("*/style.css"))]
    return Response("".join(sheet.read_text(encoding="utf-8") for sheet in sheets), mimetype="text/css")


@pages.get("/revision")
def revision() -> Response:
    return Response(g.revision)


@pages.post("/model/<version>/answer")
def answer() -> Response:
    return edit(f"Answered: {request.form['label']}", *with_whole_removals(model(), as_edits(sent_answer())))


@pages.post("/undo")
def undo() -> Response:
    bench().undo(seen())
    is_version_gone = g.versions.keys() - versions(bench().folder).keys()
    return redirect(url_for("start.page"), 303) if is_version_gone else back()


@pages.post("/cancel")
def cancel() -> Response:
    bench().workers.read.cancel()
    bench().workers.build.cancel()
    return Response(status=204)


@pages.get("/model/<version>/standing")
def standing_bar() -> str:
    """The risks and the ranking, beside what they were before the last change."""
    state, stamped = bench(), stamp(model())
    now = state.standings[stamped] = state.workers.build("Building the network", standing, model()).required()
    latest = state.latest if state.latest and state.latest.revision == g.revision else None
    before = state.standings.get(latest.stamps.get(model(), "")) if latest else None
    moved = moved_in_rank(before, now) if before else []
    return render_template("standing.html", now=now, before=before, moved=moved)


@pages.get("/results/<path:name>")
def result(name: str) -> Response:
    results = bench().folder / RESULTS
    path = results / name
    if not (path.is_file() and is_within(results, path) and is_within(bench().folder, path)):
        abort(404)
    response = send_file(BytesIO(path.read_bytes()), download_name=path.name, as_attachment=path.suffix != ".html")
    response.headers["Content-Security-Policy"] = _APART
    return response


@pages.post("/launch")
def launch() -> Response:
    """Opens one of the project's tables in the user's own spreadsheet program."""
    tables = tables_in(bench().folder)
    click.launch(str(tables.get(request.form["name"]) or abort(404)))
    return back()
