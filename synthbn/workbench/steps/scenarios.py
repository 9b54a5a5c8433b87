"""Scenarios: hypothetical patients, side by side."""

from collections.abc import Callable
from pathlib import Path

from flask import render_template, request, url_for
from werkzeug import Response

from synthbn.api.project import scenarios
from synthbn.api.project.changes import Contents
from synthbn.workbench import forms
from synthbn.workbench.bench import bench
from synthbn.workbench.pages import change, command, model, step_pages

pages = step_pages("scenarios")

_FACTOR = "factor:"


def _chosen_set() -> Path:
    sets = scenarios.scenario_sets(bench().folder)
    return sets.get(request.args.get("set", "")) or next(iter(sets.values()))


@pages.get("")
def page() -> str:
    file = _chosen_set()
    attempt = bench().workers.build("Scoring", scenarios.patients_in, model(), file, request.args.get("horizon"))
    horizon = attempt.value.horizon if attempt.value else None
    return render_template(
        "scenarios/page.html",
        attempt=attempt,
        sets=scenarios.scenario_sets(bench().folder),
        file=file,
        here={"set": file.name, "horizon": horizon},
        commands=[command("scenario", model=model(), file=file if file.is_file() else None, horizon=horizon)],
    )


def _save(label: str, work: Callable[..., tuple[Path, Contents]], file: Path, *arguments: object) -> Response:
    saved, contents = bench().workers.build("Saving", work, model(), file, *arguments, once=True).required()
    label += "" if saved == file else f", in a copy of {file.name}"
    return change(label, contents, then=url_for(".page", set=saved.name, horizon=request.args.get("horizon")))


@pages.post("/add")
def add() -> Response:
    return _save("Added a patient", scenarios.with_patient, _chosen_set(), forms.text("case"))


@pages.post("/new-set")
def new_set() -> Response:
    file = scenarios.new_set(bench().folder, request.form["name"])
    return _save(f"Started the set {file.stem}", scenarios.with_patient, file, None)


@pages.post("/<int:row>/copy")
def copy(row: int) -> Response:
    return _save("Copied a patient", scenarios.with_patient, _chosen_set(), row)


@pages.post("/<int:row>/remove")
def remove(row: int) -> Response:
    return _save("Removed a patient", scenarios.without_patient, _chosen_set(), row)


@pages.post("/<int:row>")
def describe(row: int) -> Response:
    name = request.form["name"].strip()
    cells = {key.removeprefix(_FACTOR): typed.strip() for key, typed in request.form.items() if key.startswith(_FACTOR)}
    return _save(f"Changed {name}", scenarios.with_values, _chosen_set(), row, name, cells)
