"""A published Cox model, from its table to a new version. How the table is to be read is kept in the address."""

from typing import Any

from flask import Blueprint, abort, redirect, render_template, request, url_for
from werkzeug import Response

from synthbn.api.project import cox_table
from synthbn.api.project.folder import free_path
from synthbn.api.project.keeping import version_path
from synthbn.api.project.method import bands
from synthbn.api.project.pasting import in_columns
from synthbn.files.source import Dropped
from synthbn.model.answers import Edit
from synthbn.model.problems import refusal
from synthbn.workbench import forms
from synthbn.workbench.bench import bench
from synthbn.workbench.cards import sent_answer
from synthbn.workbench.pages import change, dropped_files
from synthbn.workbench.steps.network.method import sent_curve
from synthbn.workbench.worker import Attempt

pages = Blueprint("cox", __name__, url_prefix="/cox")

_PASTED = "the pasted table.txt"


def _options() -> dict[str, Any]:
    return {key: value for key, value in request.args.items() if key in cox_table.OPTIONS}


def _attempt(table: Dropped) -> Attempt[cox_table.CoxDraft]:
    return bench().workers.read("Reading the table", cox_table.cox_draft, table, _options())


@pages.get("")
def page() -> str:
    table = bench().cox_table
    return render_template(
        "cox/page.html",
        table=table,
        pasted=table.content.decode(errors="replace") if table and table.name == _PASTED else "",
        attempt=_attempt(table) if table else None,
        options=_options(),
        name=free_path(bench().folder, "Cox model.toml").stem,
    )


@pages.post("/table")
def table() -> Response:
    if "pasted" in request.form:
        bench().cox_table = Dropped(_PASTED, in_columns(request.form["pasted"], _PASTED).encode())
    else:
        bench().cox_table, *_ = dropped_files()
    return redirect(url_for(".page"), 303)


@pages.post("/answer")
def answer() -> Response:
    options = sent_answer()
    return redirect(url_for(".page", **_options() | options), 303) if isinstance(options, dict) else abort(400)


@pages.post("/make")
def make() -> Response:
    held = bench().cox_table
    if not held or held.sha256 != request.form["table"]:
        raise refusal("changed-elsewhere", "Another table has been read since.", fix="look at it, and try again.")
    draft = _attempt(held).required()
    edits = [edit for number, name in enumerate(draft.unbanded) for edit in _of_factor(draft, number, name)]
    model = version_path(bench().folder, forms.text("name") or "")
    contents = cox_table.finished(draft, model, forms.text("outcome") or "", [*edits, sent_curve()])
    response = change(f"Entered {model.stem}", contents, url_for("network.page", version=model.stem))
    bench().cox_table = None
    return response


def _of_factor(draft: cox_table.CoxDraft, number: int, name: str) -> list[Edit]:
    if name in draft.undecided and request.form[f"kind-{number}"] == "yes/no":
        return cox_table.yes_or_no(draft, name)
    states = bands(name, forms.numbers(f"edges-{number}"))
    return [states, *cox_table.per_unit(draft, name)] if name in draft.undecided else [states]
