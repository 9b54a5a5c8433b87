"""Edits to which factors a model has, what they are called, and whose patients they are counted in."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from synthbn.api.project.changes import Contents, with_edits
from synthbn.api.project.factors.survey import Entry, specs_of
from synthbn.api.project.starting import kept
from synthbn.files.cohort.origin import open_cohort
from synthbn.files.model_file import read_toml
from synthbn.files.source import Dropped
from synthbn.model.answers import Edit
from synthbn.model.problems import InputError, Log, refusal
from synthbn.model.spec import VariableSpec, listed

_PROPOSED_KEYS = ("states", "values", "unit", "plus", "column")


def proposed_keys(entry: Entry, unit: str = "") -> dict[str, Any]:
    """`unit` is that of the patients' numbers, where the proposal lacks it."""
    if not entry.proposal:
        raise refusal("no-findings", f'The sheet proposes nothing for "{entry.name}".')
    keys = {key: getattr(entry.proposal.variable, key) for key in _PROPOSED_KEYS}
    if entry.lacks_unit and not unit:
        raise refusal("no-unit", f'The patients\' numbers for "{entry.name}" need a unit.', fix="give it.")
    return {key: value for key, value in (keys | ({"unit": unit} if entry.lacks_unit else {})).items() if value}


def as_proposed(entry: Entry, unit: str = "") -> Edit:
    """Adds a factor, or puts the proposal in the place of its states and all that hangs on them."""
    if entry.proposal and entry.proposal.is_placeholder and not entry.lacks_unit:
        raise refusal("bad-states", f'The sheet gives no states for "{entry.name}".', fix="set your own.")
    keys = proposed_keys(entry, unit)
    if spec := entry.spec:
        stale = ["values", "plus", "merged"]
        if spec.states != keys["states"] or spec.unit != keys.get("unit", spec.unit):
            stale += ["prevalence", "typical"]
        if spec.unit != keys.get("unit", ""):
            stale += ["unit", "convert"]
        keys = dict.fromkeys(stale) | keys
    return Edit(("variables", entry.name), keys)


def starting_point(entry: Entry) -> tuple[VariableSpec, list[Edit]]:
    """The section on which the user's own states are set, and the edit that adds it if the model lacks it."""
    if entry.spec:
        return entry.spec, []
    keys = {key: value for key, value in proposed_keys(entry, "any").items() if key != "unit"}
    return VariableSpec(**keys), [Edit(("variables", entry.name), keys)]


def removal(model: Path, name: str) -> list[Edit]:
    """From the variables, and from wherever else the model names it. A group that this empties goes too."""
    content = read_toml(model).content
    groups, gone = content.get("groups", {}), {name}
    while emptied := {group for group in groups if set(_names(groups[group], "parents")) <= gone} - gone:
        gone |= emptied
    edits = [Edit(("variables",), {name: None})]
    for group, keys in groups.items():
        edits += [Edit(("groups",), {group: None})] if group in gone else _without(gone, keys, ("groups", group))
    edits += [*_without(gone, content["outcome"], ("outcome",)), *_without(gone, content, ())]
    examples = content.get("examples", [])
    # A worked example's risk is no longer to be expected once one of its factors has gone.
    standing = [example for example in examples if name not in example.get("given", {})]
    return [*edits, Edit((), {"examples": standing or None})] if standing != examples else edits


def with_whole_removals(model: Path, edits: Iterable[Edit]) -> Iterator[Edit]:
    """An answer that does without a factor names only its section."""
    for edit in edits:
        is_removal = edit.section == ("variables",) and list(edit.keys.values()) == [None]
        yield from removal(model, *edit.keys) if is_removal else [edit]


def _names(keys: Mapping[str, Any], key: str) -> Any:
    return listed(keys.get(key, []))


def _without(gone: set[str], keys: Mapping[str, Any], section: tuple[str, ...]) -> Iterator[Edit]:
    for key in ("parents", "assume_adjusted", "as_typed"):
        if gone.intersection(_names(keys, key)):
            yield Edit(section, {key: [name for name in _names(keys, key) if name not in gone] or None})
    if named := gone.intersection(weights := keys.get("weights", {})):
        is_emptied = len(named) == len(weights)
        yield Edit(section, {"weights": None}) if is_emptied else Edit((*section, "weights"), dict.fromkeys(named))


def merger(model: Path, name: str, other: str) -> list[Edit]:
    """The rows of `other` become this factor's. If it was a factor too, it goes, and its other names come along."""
    specs = specs_of(read_toml(model))
    own, theirs = specs.get(name), specs.get(other)
    aliases = [*(own.aliases if own else ()), other, *(theirs.aliases if theirs else ())]
    edit = Edit(("variables", name), {"aliases": list(dict.fromkeys(aliases))})
    return [*removal(model, other), edit] if other in specs else [edit]


def check_patients(dropped: Dropped, log: Log) -> None:
    """Before it is kept. A model file cannot name the worksheet of its patients, so no answer would help."""
    try:
        table, _ = open_cohort(dropped, [], log, None)
    except InputError as error:
        fix = "save the worksheet of patients as a file of its own, and drop that."
        raise InputError(
            replace(each, fix=fix, answers=()) if each.answers else each for each in error.problems
        ) from error
    if not len(table):
        log.error("no-patients", "The table has no patients.", table.place(), "add a row for each under the headers.")


def with_patients(model: Path, dropped: Dropped) -> Contents:
    path, copy = kept(model.parent, dropped)
    return {**copy, **with_edits(model, [using_patients(path.name)])}


def using_patients(name: str | None) -> Edit:
    """What was vouched for in one table says nothing of the next."""
    return Edit((), {"reference": name, "as_typed": None})
