"""Studies: how the sheet is read, row by row, and which of its rows the model uses."""

from collections import Counter
from collections.abc import Sequence
from math import ceil
from pathlib import PurePath
from typing import Any

from flask import abort, render_template, request, url_for
from werkzeug import Response

from synthbn.api.project.studies import columns, filters, outcomes, rows, sheets
from synthbn.api.project.studies.reading import Reading, read_studies
from synthbn.evidence.filtering import SECTIONS
from synthbn.files.field_names import FIELD_NAMES, FIELDS
from synthbn.model.answers import Edit
from synthbn.model.problems import Problem
from synthbn.model.spec import ModelSpec
from synthbn.workbench import forms
from synthbn.workbench.bench import bench
from synthbn.workbench.pages import change, command, dropped_table, edit, model, step_pages

pages = step_pages("studies")

_TABS = ("columns", "outcomes", "rows", "filter")
"""In the order in which their questions are best settled."""
_ROWS_ON_A_PAGE = 50
_SHOWN_OTHERWISE = ("filtered", "other-outcomes", "outcomes", "unlisted-variables", "which-outcome", "rows-left-out")
"""The tabs' own tables say the same."""

_SECTION_OF_ANSWER: dict[str, tuple[str, ...]] = {
    "skip_rows": (),
    "opposite_plus": ("outcome",),
    **dict.fromkeys(("variables", "minus", "blank"), ("columns",)),
}
_OF_OUTCOMES = (
    *("which-outcome", "opposite-outcome", "unknown-outcome", "own-outcome-left-out"),
    *("blank-outcome", "opposite-direction"),
)
_OF_COLUMNS = (
    *("no-column", "which-column", "likely-column", "which-scale", "similar-header", "same-header", "which-variables"),
    *("column-read", "layout", "which-sheet", "no-such-sheet", "unread-sheets"),
)


def _tab_for(problem: Problem) -> str:
    """The tab that has the controls for it, if that is not the rows'."""
    section = problem.place.key.partition(".")[0]
    if section in ("filter", "exclude"):
        return "filter"
    if problem.code in _OF_OUTCOMES:
        return "outcomes"
    is_of_sheet = not section and not problem.place.row
    return "columns" if section == "columns" or (is_of_sheet and problem.code in _OF_COLUMNS) else ""


def _read() -> tuple[Reading, Sequence[Problem]]:
    attempt = bench().workers.read("Reading the sheet", read_studies, model())
    assert attempt.value
    return attempt.value, attempt.problems


def _readable() -> tuple[Reading, ModelSpec]:
    reading, _ = _read()
    return reading, reading.spec or abort(404)


def _tab(name: str, **query: Any) -> str:
    return url_for(".page", tab=name, **query)


@pages.get("")
def page() -> str:
    reading, problems = _read()
    on_rows = {mark.problem for row in reading.rows for mark in row.marks}
    in_tab: dict[str, list[Problem]] = {name: [] for name in _TABS}
    to_settle = dict.fromkeys(_TABS, 0)
    for problem in problems:
        name = _tab_for(problem) or ("rows" if reading.rows else "columns")
        to_settle[name] += problem.level == "error" and not reading.is_blank
        if problem not in on_rows and problem.code not in _SHOWN_OTHERWISE:
            in_tab[name].append(problem)
    needed = next((name for name in _TABS if to_settle[name]), "")
    tab = request.args.get("tab", needed or "rows")
    if tab not in _TABS:
        abort(404)
    return render_template(
        "studies/page.html",
        reading=reading,
        tab=tab,
        needed=needed,
        to_settle=to_settle,
        problems=in_tab[tab],
        all_problems=problems,
        faulty_cells=sum(problem.level == "error" for problem in on_rows if problem),
        sizes=Counter(name for row in reading.rows for name in row.corrected_by),
        correctable=rows.CORRECTABLE,
        field_groups=FIELDS,
        field_names=FIELD_NAMES,
        roles=outcomes.ROLES,
        lines=filters.lines_of(reading.spec, reading.rows) if reading.spec else [],
        commands=[command("rank", source=model())] if reading.rows and reading.spec and reading.spec.variables else [],
        **_page_of_rows(reading),
    )


def _page_of_rows(reading: Reading) -> dict[str, Any]:
    view = {name: request.args[name] for name in ("find", "only") if request.args.get(name)}
    matching = rows.rows_about(reading.rows, view.get("find", ""), view.get("only", ""))
    last = max(1, ceil(len(matching) / _ROWS_ON_A_PAGE))
    number = min(max(request.args.get("page", 1, type=int), 1), last)
    shown = matching[(number - 1) * _ROWS_ON_A_PAGE :][:_ROWS_ON_A_PAGE]
    return {"shown": shown, "matching": len(matching), "last_page": last, "view": view | {"page": number}}


@pages.post("/sheet")
def add_sheet() -> Response:
    sheet, old = dropped_table(), request.form.get("in_place_of", "")
    label = f"Read {sheet.name} in place of {PurePath(old).name}" if old else f"Added {sheet.name}"
    return change(label, sheets.with_sheet(model(), sheet, old), then=url_for(".page"))


@pages.post("/sheet/remove")
def remove_sheet() -> Response:
    (reading, _), name = _read(), request.form["name"]
    return change(f"Stopped reading {name}", sheets.without_sheet(model(), reading, name), then=url_for(".page"))


@pages.post("/worksheet")
def worksheet() -> Response:
    name = request.form["name"]
    return edit(
        f"Chose the worksheet {name or 'that fits best'}", Edit((), {"sheet": name or None}), then=_tab("columns")
    )


@pages.post("/ask-again")
def ask_again() -> Response:
    key = request.form["key"]
    if key not in _SECTION_OF_ANSWER:
        abort(400)
    return edit("Took back an answer", Edit(_SECTION_OF_ANSWER[key], {key: None}))


@pages.post("/column")
def match_column() -> Response:
    reading, spec = _readable()
    file, header, field = (request.form[name] for name in ("file", "header", "field"))
    in_file = (column for preview in reading.previews if preview.file == file for column in preview.columns)
    column = next((column for column in in_file if column.header == header), None) or abort(404)
    name = FIELD_NAMES.get(field) or abort(400) if field else "an extra column"
    matched = columns.matching(spec.columns, reading.previews, file, column, field)
    return edit(f"Read “{header}” as {name}", matched, then=_tab("columns"))


@pages.post("/row")
def correct_row() -> Response:
    reading, spec = _readable()
    row = next((row for row in reading.rows if row.key == request.form["row"]), None) or abort(404)
    which = f"row {row.finding.place.row} ({row.finding.study})"
    if "leave_out" in request.form:
        return edit(f"Left out {which}", rows.leaving_out(spec, reading.rows, row), then=_same_rows())
    return edit(f"Corrected {which}", *rows.correcting(spec, reading.rows, row, request.form), then=_same_rows())


@pages.post("/row/take-back")
def take_back() -> Response:
    return edit("Took back a correction", Edit(("corrections",), {request.form["name"]: None}), then=_same_rows())


def _same_rows() -> str:
    return _tab("rows", **{name: request.args.get(name) for name in ("find", "only", "page")})


@pages.post("/outcome")
def choose_outcome() -> Response:
    known = _read()[0].outcomes or abort(404)
    if "group" in request.form:
        group = dict(enumerate(known.groups)).get(request.form.get("group", -1, type=int)) or abort(404)
        return edit(f"Chose {', '.join(group)}", outcomes.choosing(known, group), then=_tab("outcomes"))
    label, role = request.form["label"], request.form["role"]
    meaning = outcomes.ROLES.get(role) or abort(400)
    return edit(f"Set “{label}”: {meaning.lower()}", outcomes.with_role(known, label, role), then=_tab("outcomes"))


@pages.post("/outcome/name")
def name_outcome() -> Response:
    name = forms.text("name") or "outcome"
    return edit(f"Named the outcome “{name}”", Edit(("outcome",), {"name": name}), then=_tab("outcomes"))


@pages.post("/filter")
def set_filter() -> Response:
    section, column = request.form["section"], request.form["column"]
    if section not in SECTIONS:
        abort(400)
    if "remove" in request.form:
        return edit(f"Removed the filter on {column}", Edit((section,), {column: None}), then=_tab("filter"))
    wanted = filters.wanted_of(request.form.getlist("value"), forms.number("low"), forms.number("high"))
    return edit(f"Filtered by {column}", Edit((section,), {column: wanted}), then=_tab("filter"))
