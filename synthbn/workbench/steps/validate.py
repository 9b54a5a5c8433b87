"""Validate: match a cohort, judge the model on it, update the model with it, and score it."""

from collections.abc import Callable
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import Any

from flask import abort, g, redirect, render_template, request, send_file, url_for
from werkzeug import Response

from synthbn.api.project import cohorts, validating
from synthbn.api.project.cohorts import Choices
from synthbn.api.project.folder import free_path
from synthbn.api.project.matching import Match, Source, match
from synthbn.api.project.starting import kept
from synthbn.model.problems import InputError, refusal
from synthbn.model.timeline import Duration
from synthbn.model.units import TIME_UNITS
from synthbn.validation.roc import SE_NAMES
from synthbn.workbench import forms
from synthbn.workbench.bench import bench
from synthbn.workbench.cards import sent_answer
from synthbn.workbench.pages import change, command, dropped_table, model, step_pages
from synthbn.workbench.worker import Attempt

pages = step_pages("validate")

TABS = {"match": "Match", "results": "Results", "update": "Update", "score": "Score"}
_CHOICE_NAMES = {
    "outcome": "outcome’s column",
    "positive": "value that is the event",
    "censored": "values that mean no event",
    "competing": "way that a competing event counts",
    "horizon": "horizon",
    "threshold": "threshold",
    **dict.fromkeys(("follow_up", "follow_up_unit", "start", "end"), "follow-up"),
}


def _name() -> str:
    """The only cohort that the project knows needs no choosing."""
    if "cohort" in request.args:
        return request.args["cohort"]
    known = cohorts.known_cohorts(bench().folder)
    return known[0] if len(known) == 1 else ""


def _source() -> Source | None:
    return bench().held.get(_name()) or cohorts.tables_of_patients(bench().folder).get(_name())


def _tab() -> str:
    return request.args["tab"] if request.args.get("tab") in TABS else "match"


def _compared() -> list[str]:
    return [name for name in g.versions if name in request.args.getlist("against") and name != model().stem]


def _models() -> list[Path]:
    return [model(), *(g.versions[name] for name in _compared() if _tab() in ("match", "results"))]


def _choices() -> Choices:
    return cohorts.choices_for(bench().folder, _name())


def here(endpoint: str = "page", **changed: Any) -> str:
    """An address that keeps the cohort, the tab and the versions compared."""
    query: dict[str, Any] = {"cohort": _name(), "tab": _tab(), "against": _compared()}
    return url_for(f".{endpoint}", **query | changed)


def _match(source: Source) -> Attempt[Match]:
    return bench().workers.build(f"Reading {source.name}", match, _models(), source, _choices())


@pages.get("")
def page() -> str:
    state, name = bench(), ""
    try:
        known, name = cohorts.known_cohorts(state.folder), _name()
        choices = _choices()
    except InputError as error:
        return render_template("validate/broken.html", problems=error.problems, cohort=name)
    if (source := _source()) is None:
        tables = cohorts.tables_of_patients(state.folder)
        absent = [each for each in known if each not in tables and each not in state.held]
        return render_template("validate/choose.html", tables=tables, absent=absent)
    matched = _match(source)
    return render_template(
        f"validate/{_tab()}.html" if matched.value else "validate/cohort.html",
        **_shown(source, matched.value) if matched.value else {},
        cohort=name,
        tab=_tab(),
        tabs=TABS,
        here=here,
        compared=_compared(),
        choices=choices,
        matched=matched,
        has_follow_up=cohorts.has_follow_up(choices),
        horizon=Duration.parse(choices["horizon"]) if "horizon" in choices else None,
        time_units=TIME_UNITS,
        se_names=SE_NAMES,
    )


def _shown(source: Source, matched: Match) -> dict[str, Any]:
    """The tab's own work, once the cohort is matched far enough for it."""
    work, tab, models, cohort = bench().workers.build, _tab(), _models(), source.name
    if matched.unsettled or not (matched.has_outcome or tab == "score"):
        return {"attempt": None}
    if tab == "score":
        keywords = matched.keywords["predict"]
        line = command("predict", model=model(), cohort=cohort, **keywords, out=_scored_name(source))
        return {"attempt": work("Scoring", validating.risk_summary, models, source, keywords), "commands": [line]}
    if tab == "update":
        keywords = matched.keywords["update"]
        update = work("Updating the model", validating.updated, models, source, keywords)
        line = command("update", model=model(), cohort=cohort, **keywords, out=validating.update_folder(model()))
        written = update.value and validating.update_written(model(), update.value)
        return {"attempt": update, "written": written, "commands": [line]}
    keywords = matched.keywords["validate"]
    line = command("validate", models=models, cohort=cohort, **keywords, out=validating.validation_folder(model()))
    if tab == "match" or matched.questions:
        return {"attempt": None, "commands": [line]}
    validation = work("Validating", validating.validated, models, source, keywords, matched.is_simulated)
    report = validation.value and validating.validation_written(model(), validation.value)
    return {"attempt": validation, "written": report, "commands": [line]}


def _scored_name(source: Source) -> str:
    return f"{Path(source.name).stem} with risks.csv"


@pages.post("/drop")
def drop() -> Response:
    dropped, state = dropped_table(), bench()
    path = free_path(state.folder, dropped.name, dropped.content)
    section = cohorts.with_choices(state.folder, path.name, {})
    response = change(f"Added {path.name}", section, url_for(".page", cohort=path.name))
    _let_go(path.name)
    if not path.exists():
        state.held[path.name] = replace(dropped, name=path.name)
    return response


def _let_go(name: str) -> None:
    if held := bench().held.pop(name, None):
        bench().workers.build.forget(held)


@pages.post("/keep")
def keep() -> Response:
    held = bench().held.get(_name()) or abort(404)
    path, contents = kept(bench().folder, held)
    if path.name != held.name:
        raise refusal("would-replace", f'The folder has another "{held.name}".', fix="drop the cohort again.")
    response = change(f"Kept {held.name} in the folder", contents, here())
    _let_go(held.name)
    return response


@pages.post("/forget")
def forget() -> Response:
    _let_go(_name())
    return redirect(url_for(".page", cohort=""), 303)


@pages.post("/clear")
def clear() -> Response:
    name = request.form["name"]
    return change(
        "Removed a cohort's choices", cohorts.without_choices(bench().folder, name), url_for(".page", cohort="")
    )


def _save(label: str, keys: Choices) -> Response:
    name = _name() or abort(404)
    return change(label, cohorts.with_choices(bench().folder, name, keys), here())


@pages.post("/answer")
def answer() -> Response:
    options = sent_answer()
    if not isinstance(options, dict):
        abort(400)
    return _save(f"Answered: {request.form['label']}", cohorts.answered(_choices(), options))


@pages.post("/choose")
def choose() -> Response:
    """A blank takes the choice back."""
    key, choices = request.form["key"], _choices()
    value: Any = request.form.get("value") or None
    if key == "censored":
        value = request.form.getlist("value") or None
    elif key == "threshold" and (number := forms.text("value")):
        is_percent = "percent" in request.form
        value = forms.typed_number(f"{number.removesuffix('%')}%" if is_percent else number)
        if not 0 <= value <= 1:
            raise refusal("not-a-share", f"The threshold is from 0 to {'100%' if is_percent else '1'}.")
    elif key == "horizon" and (amount := forms.number("value")) is not None:
        if amount <= 0:
            raise refusal("not-a-time", "The horizon is a time above 0.")
        value = str(Duration(amount, request.form["unit"]))
    keys = {key: value}
    if key == "follow_up":
        column = value and value.removeprefix("column ")
        keys = cohorts.with_follow_up(choices, column, is_between_dates=value == "dates")
    elif key in ("start", "end"):
        keys = {key: value or ""}
    return _save(f"Changed the {_CHOICE_NAMES.get(key, 'cohort’s choices')}", cohorts.chosen(choices, keys))


@pages.post("/factor")
def factor() -> Response:
    name, choices = request.form["factor"], _choices()
    if "column" in request.form:
        column = request.form["column"].removeprefix("column ") if request.form["column"] != "unknown" else None
        return _save(f"Matched {name}", cohorts.with_column(choices, name, column))
    if "unit" in request.form:
        return _save(f"Set the unit of {name}", cohorts.with_entry(choices, "units", name, forms.text("unit")))
    keys = cohorts.with_reading(choices, name, request.form["value"].strip(), forms.text("state"))
    return _save(f"Matched a value of {name}", keys)


def _write(label: str, function: Callable[..., None], api_name: str) -> Response:
    source = _source() or abort(404)
    keywords = _match(source).required().keywords[api_name]
    force = "answer" in request.form  # the only answer that writing can raise
    bench().workers.build(label, function, _models(), source, keywords, force, once=True).required()
    return redirect(here(), 303)


@pages.post("/report")
def report() -> Response:
    return _write("Writing the report", validating.write_validation, "validate")


@pages.post("/update")
def update() -> Response:
    return _write("Saving the updated model", validating.write_update, "update")


@pages.get("/risks")
def risks() -> Response:
    source, work = _source() or abort(404), bench().workers.build
    keywords = work("Reading", match, [model()], source, _choices(), waits=True).required().keywords["predict"]
    rows = work("Scoring", validating.scored_rows, [model()], source, keywords, once=True, waits=True).required()
    return send_file(BytesIO(rows), as_attachment=True, download_name=_scored_name(source))
