"""A problem as a card, with its answers as buttons; and the answer that a button sends back."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from flask import abort, request

from synthbn.api.project.folder import COHORTS
from synthbn.files.cohort.widening import is_undecided
from synthbn.files.field_names import FIELD_NAMES
from synthbn.model.answers import FILL_IN, Answer, Edit
from synthbn.model.problems import Problem, refusal
from synthbn.model.text import capitalised
from synthbn.workbench.controls import Control, control_of, key_path, placing_of_values
from synthbn.workbench.forms import typed_number

_KEYS_OF_TEXT = ("unit", "states", "values", "comparison", "column", "period", "name")
_OF_A_SPARE_KEY = ("stray-key", "bad-key", "cannot-place", "unlisted-time")
_FIXED_IN_AN_EDITOR = ("which-outcome", "own-outcome-left-out", "stale-correction", "likely-column", "which-sheet")
"""Their buttons say all that their `fix` does, and in plainer words."""
_PLAIN_NAMES = {
    "positive": "the event",
    "follow_up": "follow-up",
    "follow_up_unit": "unit of follow-up",
    "ids": "patient's identifier",
    "censored": "which value",
    "coefficients": "name of the coefficients' column",
    "hazard_ratios": "name of the hazard ratios' column",
    "aliases": "other names",
    "studied_as": "outcomes that count",
}
_CODED = (
    *("competing", "dates", "baseline", "opposite_plus", "log_base", "skip_rows", "shape", "force"),
    *("as_typed", "unknown", "plus"),
)
"""Their values are words for a file, and the answer's meaning says it all."""
_PLAIN_PLACES = {"evidence": "The sheet of studies", "reference": "The reference patients"}
_REPLIES = {"if so": "Yes", "if not": "No"}
_OF_THE_SHEET = ("sheet", "skip_rows")


@dataclass(frozen=True)
class Button:
    """`answer` is what it sends. `blanks` name the values that the user must type beside it."""

    label: str
    detail: str
    answer: str
    blanks: tuple[str, ...] = ()
    option: str = ""
    """The keyword that it sets, if it is no edit to the model file."""
    factor: str = ""
    """The one whose section it edits."""


@dataclass(frozen=True)
class Card:
    level: str
    code: str
    where: str
    message: str
    fix: str
    buttons: tuple[Button, ...]
    control: Control | None


def cards_of(problems: Iterable[Problem], *levels: str) -> list[Card]:
    return [_card(problem) for problem in problems if problem.level in levels]


def _card(problem: Problem) -> Card:
    answers = [answer for answer in problem.answers if isinstance(answer, Edit) or not answer.command]
    is_of_build = request.endpoint in ("network.page", "share.page")
    control = control_of(problem, is_of_build=is_of_build) if problem.level == "error" and not answers else None
    if undecided := [answer for answer in answers if isinstance(answer, Edit) and is_undecided(answer)]:
        answers, control = [], placing_of_values(undecided[0].section[-1])
    is_spare = problem.code in _OF_A_SPARE_KEY or problem.place.key.startswith("examples")
    is_in_model = problem.place.key and problem.place.file != COHORTS
    if is_spare and is_in_model and request.method == "GET" and not (answers or control):
        *section, key = key_path(problem.place)
        answers = [Edit(tuple(section), {key: None}, "remove it")]
    fix = capitalised(problem.fix.removesuffix(":") if control is None or control.fix is None else control.fix)
    fix = "" if answers and problem.code in _FIXED_IN_AN_EDITOR else fix
    buttons = tuple(map(_button, answers))
    return Card(problem.level, problem.code, _where(problem), problem.message, fix, buttons, control)


def _where(problem: Problem) -> str:
    """A model file's line means nothing to someone who never opens it, unless it can be mended only there."""
    place = problem.place
    if problem.code == "syntax":
        return f"In a text editor: {replace(place, file=Path(place.file).name)}"
    if place.key in _PLAIN_PLACES:
        return _PLAIN_PLACES[place.key]
    if place.key:
        return place.key.removeprefix("variables.").replace('"', "").replace(".", ": ").replace("_", " ")
    return str(replace(place, file=Path(place.file).name, option=""))


def _button(answer: Answer) -> Button:
    if isinstance(answer, Edit):
        keys, option, sent = answer.keys, "", {"section": answer.section, "keys": answer.keys}
    else:
        chain = [answer, *filter(None, [answer.along_with])]
        keys = {each.name: FILL_IN if each.value is None else each.value for each in chain}
        option, sent = answer.name, {"options": keys}
    section = answer.section if isinstance(answer, Edit) else ()
    if answer.meaning:
        label = _REPLIES.get(answer.meaning) or answer.meaning.removeprefix("to ").removeprefix("if ")
        telling = {key: value for key, value in keys.items() if key not in _CODED and value not in ("none", None)}
        detail = "" if section[:1] == ("corrections",) else _all_described(telling, section)  # its card names the rows
    else:
        label, detail = _all_described(keys, section), ""
    factor = section[-1] if section[:-1] == ("variables",) else ""
    return Button(capitalised(label), detail, json.dumps(sent), tuple(_blanks(keys, "")), option, factor)


def _all_described(keys: Mapping[str, object], section: tuple[str, ...] = ()) -> str:
    names = FIELD_NAMES if section == ("columns",) else {}
    return "; ".join(_described(names.get(key, key), value) for key, value in keys.items())


def _described(key: str, value: object) -> str:
    name = _PLAIN_NAMES.get(key) or key.replace("_", " ")
    if value is None:
        return f"without {name}"
    if value is True or value == FILL_IN:
        return name
    if isinstance(value, Mapping):
        return _all_described(value)
    items = value if isinstance(value, list | tuple) else [value]
    return f"{name}: {', '.join(map(str, items))}".replace(FILL_IN, "…")


def _blanks(value: object, name: str) -> Iterator[str]:
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from _blanks(item, _PLAIN_NAMES.get(key) or key.replace("_", " "))
    elif isinstance(value, list | tuple):
        for number, item in enumerate(value, 1):
            yield from _blanks(item, f"{name} {number}" if value.count(FILL_IN) > 1 else name)
    elif isinstance(value, str) and FILL_IN in value:
        yield name


def sent_answer() -> Edit | dict[str, Any]:
    """An edit, or else options by their keywords, with the blanks filled in as the user typed them."""
    try:
        answer = json.loads(request.form["answer"])
        typed = iter(request.form.getlist("blank"))
        if "options" in answer:
            return {key: _filled(value, typed, is_text=True) for key, value in answer["options"].items()}
        keys = {key: _filled(value, typed, is_text=key in _KEYS_OF_TEXT) for key, value in answer["keys"].items()}
        return Edit(tuple(answer["section"]), keys)
    except (ValueError, TypeError, AttributeError, KeyError):
        abort(400)


def _filled(value: Any, typed: Iterator[str], *, is_text: bool) -> Any:
    if isinstance(value, dict):
        return {key: _filled(item, typed, is_text=is_text or key in _KEYS_OF_TEXT) for key, item in value.items()}
    if isinstance(value, list):
        return [_filled(item, typed, is_text=is_text) for item in value]
    if not isinstance(value, str) or FILL_IN not in value:
        return value
    if not (text := next(typed, "").strip()):
        raise refusal("missing-key", "This answer needs a value.", fix="type it beside the button.")
    return value.replace(FILL_IN, text) if is_text or value != FILL_IN else typed_number(text)


def as_edits(answer: Edit | dict[str, Any]) -> list[Edit]:
    """The options of a bare sheet are keys of a model file too."""
    if isinstance(answer, Edit):
        return [answer]
    edits = [Edit((), {key: answer[key]}) for key in _OF_THE_SHEET if key in answer]
    return [*edits, Edit(("columns",), answer["columns"])] if "columns" in answer else edits
