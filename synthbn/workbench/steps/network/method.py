"""The method, the names, and the level of the risks."""

from itertools import zip_longest
from typing import Any

from flask import abort, render_template, request, url_for
from werkzeug import Response

from synthbn.api.project import method as choosing
from synthbn.api.project.changes import with_edits
from synthbn.api.project.folder import free_path
from synthbn.files.model_file import read_toml
from synthbn.model.answers import FILL_IN, Edit
from synthbn.model.problems import InputError, refusal
from synthbn.model.spec import listed
from synthbn.model.text import from_percent
from synthbn.workbench import forms
from synthbn.workbench.pages import change, edit, model

_FROM_A_SHEET = {"ranked": "a ranked score", "effects": "risk from effects"}


def method() -> str:
    try:
        keys = read_toml(model()).content
    except InputError as error:
        return render_template("network/method.html", keys=None, problems=error.problems)
    outcome = {key: value for key, value in keys["outcome"].items() if value not in (FILL_IN, [FILL_IN])}
    curve: list[Any] = [listed(outcome.get(key, [])) for key in ("times", "survival")]
    return render_template(
        "network/method.html",
        keys=keys,
        outcome=outcome,
        points=list(zip_longest(*curve, fillvalue="")),
        given_up={name: choosing.given_up(keys, name) for name in _FROM_A_SHEET},
    )


def names() -> Response:
    if "title" in request.form:
        return edit("Changed the model’s title", Edit((), {"title": forms.text("title")}))
    if not (name := forms.text("outcome")):
        raise refusal("bad-name", "The outcome needs a name.", fix="type one.")
    return edit(f"Named the outcome {name}", Edit(("outcome",), {"name": name}))


def choose_method() -> Response:
    chosen, keys = request.form["method"], read_toml(model()).content
    words = _FROM_A_SHEET.get(chosen) or abort(400)
    edits = choosing.with_method(keys, chosen)
    if chosen == "effects":
        risk = from_percent(forms.as_typed(request.form["risk"]))
        edits.append(choosing.overall_risk(risk, forms.text("period") or ""))
    content = with_edits(model(), edits)[model()]
    if "as_copy" in request.form:
        copy = free_path(model().parent, f"{model().stem} {chosen}.toml")
        return change(f"Made {copy.stem}, with {words}", {copy: content}, url_for(".page", version=copy.stem))
    label = "Set the overall risk" if keys["outcome"].get("method") == chosen == "effects" else f"Chose {words}"
    return change(label, {model(): content}, url_for(".page"))


def sent_curve() -> Edit:
    rows = zip(request.form.getlist("time"), request.form.getlist("survival"), strict=False)
    points = [(forms.typed_number(time), forms.typed_number(alive)) for time, alive in rows if (time + alive).strip()]
    return choosing.survival_curve(points, request.form["unit"], request.form["baseline"], forms.number("centre"))


def curve() -> Response:
    return edit("Set the baseline survival", sent_curve(), then=url_for(".page"))


ACTIONS = (names, choose_method, curve)
