"""Factors: the ranking, the choice of factors, each one's states, and the reference patients."""

from contextlib import suppress

from flask import abort, render_template, request, url_for
from werkzeug import Response

from synthbn.api.project.cohorts import tables_of_patients
from synthbn.api.project.factors import choosing, states
from synthbn.api.project.factors.detail import about, detail
from synthbn.api.project.factors.survey import Entry, Survey, survey
from synthbn.api.project.version import standing
from synthbn.model.answers import Edit
from synthbn.model.problems import Problem, refusal
from synthbn.model.spec import VariableSpec
from synthbn.model.text import fold, plural
from synthbn.workbench import forms
from synthbn.workbench.bench import bench
from synthbn.workbench.pages import change, command, dropped_table, edit, model, step_pages
from synthbn.workbench.worker import Busy

pages = step_pages("factors")

_ON_A_PAGE = 40
_SIDES = {"yes": True, "no": False}


def _surveyed() -> tuple[Survey, list[Problem]]:
    attempt = bench().workers.read("Ranking the factors", survey, model())
    return attempt.value or Survey(), attempt.errors


def _entry(name: str = "") -> Entry:
    return _surveyed()[0].entries.get(name or request.values["name"]) or abort(404)


def _factor() -> tuple[str, VariableSpec]:
    entry = _entry()
    return entry.name, entry.spec or abort(404)


def _tables(overview: Survey) -> list[str]:
    return [name for name in tables_of_patients(bench().folder) if name != overview.reference]


@pages.get("")
def page() -> str:
    overview, errors = _surveyed()
    sought = request.args.get("find", "")
    matching = [entry for entry in overview.entries.values() if fold(sought) in fold(entry.name)]
    start = max(0, min(request.args.get("from", 0, type=int), len(matching) - 1))
    return render_template(
        "factors/page.html",
        survey=overview,
        errors=errors,
        is_own_fault=any(error.place.key.startswith(("variables", "reference")) for error in errors),
        sought=sought,
        listed=matching[start : start + _ON_A_PAGE],
        paging={"start": start, "step": _ON_A_PAGE, "total": len(matching)},
        tables=_tables(overview),
        commands=[command("rank", source=model())] if overview.has_sheet and overview.chosen else [],
    )


@pages.get("/one")
def one() -> str:
    overview, errors = _surveyed()
    entry = _entry()
    attempt = bench().workers.read(f"Pooling {entry.name}", detail, model(), entry.name)
    if entry.is_in_model:
        with suppress(Busy):  # a long build is one that had no question; the bar at the foot waits for it
            errors += bench().workers.build("Building the network", standing, model()).required().questions
    return render_template(
        "factors/one.html",
        survey=overview,
        entry=entry,
        detail=attempt.value,
        problems=list(dict.fromkeys([*attempt.problems, *about(entry.name, attempt.value, errors)])),
        commands=[command("pool", source=model())] if entry.studies and entry.is_in_model else [],
    )


@pages.post("/add")
def add() -> Response:
    entries = [_entry(name) for name in request.form.getlist("name")]
    if not entries:
        raise refusal("no-factors", "No factor is ticked.", fix="tick those that you want.")
    edits = [choosing.as_proposed(entry, forms.text("unit") or "") for entry in entries]
    what = entries[0].name if len(entries) == 1 else plural(len(entries), "factor")
    return edit(f"{'Took the proposal for' if entries[0].is_in_model else 'Added'} {what}", *edits)


@pages.post("/remove")
def remove() -> Response:
    name = _entry().name
    return edit(f"Removed {name}", *choosing.removal(model(), name), then=url_for(".page"))


@pages.post("/merge")
def merge() -> Response:
    name, _ = _factor()
    other = _entry(request.form["other"]).name
    if other == name:
        abort(400)
    return edit(f"Merged {other} into {name}", *choosing.merger(model(), name, other))


@pages.post("/split")
def split() -> Response:
    name, spec = _factor()
    aliases = [alias for alias in spec.aliases if alias != request.form["other"]]
    return _set(f"Parted {request.form['other']} from {name}", name, aliases=aliases or None)


def _set(label: str, name: str, **keys: object) -> Response:
    return edit(label, Edit(("variables", name), keys))


def _restate(label: str, spec: VariableSpec, *edits: Edit) -> Response:
    is_cleared = spec.prevalence and any(each.keys.get("prevalence", True) is None for each in edits)
    return edit(label + ", and cleared its typed prevalence" * bool(is_cleared), *edits)


@pages.post("/cuts")
def cuts() -> Response:
    entry = _entry()
    spec, adding = choosing.starting_point(entry)
    edges, rises = (_SIDES.get(request.form.get(key, "")) for key in ("edges", "rises"))
    points = forms.numbers("cuts")
    cut = states.cut_at(entry.name, spec, points, edges=edges, rises=rises, has_directions=entry.has_directions)
    edits = [*adding, cut]
    if "unit" in request.form:
        edits.append(states.in_unit(entry.name, spec, forms.text("unit") or ""))
    return _restate(f"Added {entry.name}" if adding else f"Set the cut points of {entry.name}", spec, *edits)


@pages.post("/kinds")
def kinds() -> Response:
    entry = _entry()
    spec, adding = choosing.starting_point(entry)
    labels = [line.strip() for line in request.form["states"].splitlines() if line.strip()]
    named = states.named(entry.name, spec, labels)
    return _restate(f"Added {entry.name}" if adding else f"Named the states of {entry.name}", spec, *adding, named)


@pages.post("/order")
def order() -> Response:
    name, spec = _factor()
    positions = request.form.getlist("position", type=int)
    if not set(positions) <= set(range(len(spec.states))):
        abort(400)
    reordered = states.reordered(name, spec, positions, has_directions=_entry().has_directions)
    done = "Reordered the states" if len(positions) == len(spec.states) else "Removed a state"
    return _restate(f"{done} of {name}", spec, reordered)


@pages.post("/state")
def state() -> Response:
    name, spec = _factor()
    label, old = forms.text("label") or "", request.form.get("old")
    if old is None:
        return _restate(f"Added the state {label}", spec, states.extended(name, spec, label))
    position = spec.states.index(old) if old in spec.states else abort(404)
    return edit(f"Renamed {old} to {label}", states.renamed(name, spec, position, label))


@pages.post("/level")
def level() -> Response:
    text, state = request.form["level"], request.form["state"]
    return edit(f"Read {text} as {state}" if state else f"Unassigned {text}", states.assigned(*_factor(), text, state))


@pages.post("/unit")
def unit() -> Response:
    name, spec = _factor()
    return edit(f"Set the unit of {name}", states.in_unit(name, spec, forms.text("unit") or ""))


@pages.post("/convert")
def convert() -> Response:
    other = forms.text("unit") or ""
    return edit(f"Set the conversion of {other}", states.converted(*_factor(), other, forms.number("size")))


@pages.post("/prevalence")
def prevalence() -> Response:
    name, spec = _factor()
    percents = [forms.as_typed(text) for text in request.form.getlist("percent")]
    label = f"{'Set' if percents else 'Cleared'} the prevalence of {name}"
    return edit(label, states.with_prevalence(name, spec, percents))


@pages.post("/plus")
def plus() -> Response:
    return _set(f"Set what + means for {_entry().name}", _factor()[0], plus=request.form["plus"])


@pages.post("/ordered")
def ordered() -> Response:
    name, is_ordered = _factor()[0], "ordered" in request.form
    return _set(f"Made {name} {'a scale' if is_ordered else 'unordered'}", name, ordered=None if is_ordered else False)


@pages.post("/column")
def column() -> Response:
    name, _ = _factor()
    return _set(f"Set the column of {name}", name, column=request.form["column"] or None)


@pages.post("/patients/drop")
def drop_patients() -> Response:
    if "agreed" not in request.form:
        raise refusal("not-agreed", "The file was not kept.", fix="tick the box to agree that a copy is kept.")
    table = dropped_table()
    bench().workers.read(f"Reading {table.name}", choosing.check_patients, table).required()
    return change(f"Kept {table.name} as the reference patients", choosing.with_patients(model(), table))


@pages.post("/patients/use")
def use_patients() -> Response:
    name = request.form["file"]
    if name and name not in _tables(_surveyed()[0]):
        abort(404)
    label = f"Took {name} as the reference patients" if name else "Stopped using the reference patients"
    return edit(label, choosing.using_patients(name or None))
