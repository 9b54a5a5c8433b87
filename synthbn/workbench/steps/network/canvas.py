"""The drawn network, and the panel beside it. What is known of the patient is kept in the address."""

from collections.abc import Mapping
from typing import get_args
from urllib.parse import parse_qsl, urlencode, urlsplit

from flask import abort, render_template, request, url_for
from werkzeug import Response

from synthbn.api.project import structure as shaping
from synthbn.api.project.beliefs import Beliefs, beliefs
from synthbn.api.project.structure import OUTCOME, Structure, read_structure
from synthbn.methods.ranked.keys import RankedSpec
from synthbn.model.answers import Edit
from synthbn.model.problems import quoted, refusal
from synthbn.model.provenance import RankedFunction
from synthbn.report.forest import forest
from synthbn.workbench import forms
from synthbn.workbench.bench import bench
from synthbn.workbench.pages import command, edit, model
from synthbn.workbench.steps.network.layout import Layout, lay_out

_GIVEN = "is."


def page() -> str:
    given = {key.removeprefix(_GIVEN): state for key, state in request.args.items() if key.startswith(_GIVEN)}
    time = request.args.get("time", type=float)
    attempt = bench().workers.build("Building the network", beliefs, model(), given, time)
    structure, known = read_structure(model()), attempt.value
    bars = _bars(structure, known) if structure and structure.factors else {}
    chosen = request.args.get("node", OUTCOME)
    asked = {"given": known.given or None, "horizon": known.time if len(known.times) > 1 else None} if known else {}
    return render_template(
        "network/page.html",
        problems=attempt.problems,
        structure=structure,
        known=known,
        bars=bars,
        layout=_layout(structure, bars, known) if structure and bars else None,
        chosen=chosen if chosen in bars and structure and chosen in structure.junctions else OUTCOME,
        scale=forest(known.effects) if known else None,
        address=_address,
        given_prefix=_GIVEN,
        commands=[command("scenario", model=model(), **{key: value for key, value in asked.items() if value})],
    )


def _bars(structure: Structure, known: Beliefs | None) -> dict[str, dict[str, float | None]]:
    """Until the network builds, its nodes are drawn with empty bars."""
    if known:
        return {OUTCOME if name == structure.outcome.strip() else name: bars for name, bars in known.bars.items()}
    usual = RankedSpec().states if structure.method == "ranked" else ()
    states = structure.factors | {name: junction.states or usual for name, junction in structure.junctions.items()}
    return {name: dict.fromkeys(each) for name, each in states.items()}


def _layout(structure: Structure, bars: Mapping[str, Mapping[str, object]], known: Beliefs | None) -> Layout:
    parents = {
        name: [parent for parent in junction.parents if parent in bars]
        for name, junction in structure.junctions.items()
        if name in bars
    }
    return lay_out(parents, {name: len(states) for name, states in bars.items()}, OUTCOME, known.links if known else ())


def _address(changes: Mapping[str, object], kept: Mapping[str, str] | None = None) -> str:
    """Of the drawing, with these changes to its query. None removes a key."""
    query = {**(request.args.to_dict() if kept is None else kept), **changes}
    return f"{url_for('.page')}?{urlencode({key: value for key, value in query.items() if value is not None})}"


def _showing(name: str) -> str:
    """The drawing that sent the request, with this node's panel open."""
    return _address({"node": name or None}, dict(parse_qsl(urlsplit(request.referrer or "").query)))


def _structure() -> Structure:
    return read_structure(model()) or abort(404)


def _junction(structure: Structure) -> tuple[str, str]:
    """The one that the form names, and what the user calls it."""
    name = request.form["node"]
    return (name, name or structure.outcome) if name in structure.junctions else abort(404)


def _members(structure: Structure) -> list[str]:
    members = [name for name in (*structure.factors, *structure.groups) if name in request.form.getlist("member")]
    if not members:
        raise refusal("no-members", "No node is ticked.", fix="tick some on the drawing.")
    return members


def group() -> Response:
    structure, name = _structure(), forms.text("name") or ""
    members = _members(structure)
    edits = shaping.grouped(structure, name, members)
    return edit(f"Grouped {quoted(members, 3)} as {name}", *edits, then=_showing(name))


def move() -> Response:
    structure = _structure()
    (target, called), members = _junction(structure), _members(structure)
    edits = shaping.moved(structure, members, target)
    return edit(f"Moved {quoted(members, 3)} to {called}", *edits, then=_showing(target))


def ungroup() -> Response:
    structure = _structure()
    name = _junction(structure)[0] or abort(404)
    return edit(f"Ungrouped {name}", *shaping.ungrouped(structure, name), then=_showing(structure.home(name)))


def rename_group() -> Response:
    structure, new = _structure(), forms.text("name") or ""
    old = _junction(structure)[0] or abort(404)
    return edit(f"Renamed {old} to {new}", *shaping.renamed_group(structure, old, new), then=_showing(new))


def weights() -> Response:
    structure = _structure()
    name, called = _junction(structure)
    fields = zip(request.form.getlist("parent"), request.form.getlist("weight"), strict=False)
    typed = {parent: forms.typed_number(weight) for parent, weight in fields if weight.strip()}
    label = f"Typed the weights in {called}" if typed else f"Took the weights in {called} from the sheet"
    return edit(label, *shaping.weighted(structure, name, typed))


def function() -> Response:
    structure, chosen = _structure(), request.form["function"]
    name, called = _junction(structure)
    if chosen not in get_args(RankedFunction):
        abort(400)
    return edit(f"Set the function of {called} to {chosen}", *shaping.with_function(structure, name, chosen))


def numbers() -> Response:
    name, called = _junction(_structure())
    keys = {key: forms.number(key) for key in ("variance", "min_weight", "max_weight") if key in request.form}
    label = f"Changed the {'variance' if 'variance' in keys else 'mix'} of {called}"
    return edit(label, Edit(shaping.section_of(name), keys))


def adjusted() -> Response:
    names = request.form.getlist("factor")
    label = f"Took every study as adjusted for {quoted(names, 3)}" if names else "Took adjustment only from the sheet"
    return edit(label, Edit(("outcome",), {"assume_adjusted": names or None}))


ACTIONS = (group, move, ungroup, rename_group, weights, function, numbers, adjusted)
