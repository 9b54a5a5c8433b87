"""Reads a plan, matches its names to a cohort's columns, and finds where it contradicts itself."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from synthbn.files.model_file import read_toml
from synthbn.files.table.reader import Table
from synthbn.methods.learned.plan import OutcomePlan, Plan
from synthbn.methods.learned.structure.graph import descends
from synthbn.model.problems import Log, Place, quoted, suggest
from synthbn.model.text import fold
from synthbn.model.variable import Variable

T = TypeVar("T")
At = Callable[..., Place]
Named = tuple[str, Mapping[str, int]]
"""A patient's name, and the code of each state that is known."""


def read_plan(path: Path | None, log: Log) -> tuple[Plan, At]:
    """With the place of each key."""
    if path is None:
        return Plan(), lambda *key: Place()
    file = read_toml(path)
    return file.checked(Plan, log), file.at


def named_columns(plan: Plan) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each column that the plan needs, with the key that names it."""
    yield from ((name, ("columns",)) for name in plan.columns)
    yield from ((name, ("layers", layer)) for layer, names in plan.layers.items() for name in names)
    yield from ((name, ("required",)) for arc in plan.required for name in arc)
    yield from ((name, ("variables", name)) for name in plan.variables)
    yield from ((name, ("outcomes", name)) for name in plan.outcomes)


@dataclass(frozen=True)
class _Names:
    table: Table
    at: At
    log: Log

    def one(self, name: str, *key: str) -> str:
        if (column := self.table.find(name)) is None:
            message = f'The cohort has no column "{name}".'
            self.log.error("no-column", message, self.at(*key), suggest(name, self.table.headers))
        return column or name

    def each(self, names: Iterable[str], *key: str) -> tuple[str, ...]:
        return tuple(self.one(name, *key) for name in names)

    def keys(self, entries: Mapping[str, T], *key: str) -> dict[str, T]:
        by_column: dict[str, T] = {}
        for name, entry in entries.items():
            if (column := self.one(name, *key, name)) in by_column:
                message = f'The column "{column}" is given twice.'
                self.log.error("given-twice", message, self.at(*key, name), "keep one of the two.")
            by_column[column] = entry
        return by_column


def with_names(table: Table, plan: Plan, at: At, log: Log) -> Table:
    """The table, with its columns called what the plan calls them."""
    names: dict[str, str] = {}
    for header, asked in plan.variables.items():
        if not asked.name or not (column := table.find(header)):
            continue
        if table.find(asked.name) not in (None, column) or fold(asked.name) in map(fold, names.values()):
            message = f'"{asked.name}" is already the name of another column.'
            log.error("name-taken", message, at("variables", header, "name"), "choose another name.")
        else:
            names[column] = asked.name
    return table.renamed(names)


def matched(plan: Plan, at: At, table: Table, log: Log) -> Plan:
    """The plan with each name spelt as its column's is."""
    names = _Names(table, at, log)
    spelt: dict[str, object] = {}
    for key in ("columns", "leave_out", "adjust_for", "modification"):
        if getattr(plan, key):
            spelt[key] = names.each(getattr(plan, key), key)
    spelt["required"] = tuple(names.each(arc, "required") for arc in plan.required)
    spelt["forbidden"] = tuple(names.each(arc, "forbidden") for arc in plan.forbidden)
    spelt["variables"] = names.keys(plan.variables, "variables")
    spelt["outcomes"] = names.keys(plan.outcomes, "outcomes")
    spelt["layers"] = {layer: names.each(members, "layers", layer) for layer, members in plan.layers.items()}
    spelt["patients"] = {who: names.keys(values, "patients", who) for who, values in plan.patients.items()}
    if plan.sweep:
        variable = names.one(plan.sweep.variable, "sweep", "variable")
        given = names.keys(plan.sweep.given, "sweep", "given")
        spelt["sweep"] = plan.sweep.model_copy(update={"variable": variable, "given": given})
    return plan.model_copy(update=spelt)


def with_options(
    plan: Plan, outcomes: Sequence[str], ids: Sequence[str], bootstrap: int | None, table: Table, log: Log
) -> Plan:
    """Each of `outcomes` is `COLUMN` or `COLUMN=EVENT`. They come before the plan's own."""
    names, first = _Names(table, lambda: Place(option="outcomes"), log), {}
    for text in outcomes:
        name, _, event = (text, "", "") if table.find(text) else text.partition("=")
        column = names.one(name)
        own = plan.outcomes.get(column, OutcomePlan())
        first[column] = own.model_copy(update={"event": event.strip() or own.event})
    changes = {
        "title": plan.title or f"Learned from {Path(table.name).name}",
        "outcomes": first | plan.outcomes | first,
        "leave_out": (*plan.leave_out, *filter(None, map(table.find, ids))),
    }
    return plan.model_copy(update=changes | ({"bootstrap": bootstrap} if bootstrap else {}))


def check_plan(plan: Plan, at: At, log: Log) -> None:
    _check_required(plan, _check_columns(plan, at, log), at, log)
    fix = 'delete this line, or set method = "layered".'
    if plan.method == "em" and plan.score == "k2":
        log.error("conflicting-keys", "Structural EM climbs on BIC, not K2.", at("score"), fix)
    if plan.method == "em" and "imputation" in plan.model_fields_set:
        log.error("conflicting-keys", "Structural EM fills its own gaps.", at("imputation"), fix)
    if "literature_weight" in plan.model_fields_set and not plan.literature:
        message = "There is no literature to weigh."
        log.error("conflicting-keys", message, at("literature_weight"), 'add literature = "model.toml".')
    for name, column in plan.variables.items():
        if len(given := [key for key in ("bins", "cuts", "labels", "states") if getattr(column, key)]) > 1:
            message = f'"{name}" has its states from each of {quoted(given)}.'
            log.error("conflicting-keys", message, at("variables", name), "keep one.")
        if column.evidence and name in plan.outcomes:
            message = f'"{name}" is an outcome, so it is never evidence.'
            log.error("outcome-as-factor", message, at("variables", name, "evidence"), "delete this line.")


def _check_columns(plan: Plan, at: At, log: Log) -> dict[str, int]:
    """Gives each column's layer."""
    layer_of: dict[str, int] = {}
    for number, (layer, names) in enumerate(plan.layers.items()):
        for name in names:
            if layer_of.setdefault(name, number) != number:
                message = f'"{name}" is in both "{list(plan.layers)[layer_of[name]]}" and "{layer}".'
                log.error("given-twice", message, at("layers", layer), "keep it in one layer.")
    for name, key in named_columns(plan):
        if name in plan.leave_out:
            message = f'"{name}" is used here, but is also in leave_out.'
            log.error("conflicting-keys", message, at(*key), "remove it from one of the two.")
        elif name in plan.outcomes:
            continue
        elif plan.columns and name not in plan.columns:
            message = f'"{name}" is used here, but is not in columns.'
            log.error("conflicting-keys", message, at(*key), "add it there, or remove it here.")
        elif plan.layers and name not in layer_of:
            fix = "add it to one of the [layers], or remove it here."
            log.error("no-layer", f'"{name}" is in no layer.', at(*key), fix)
    return layer_of


def _check_required(plan: Plan, layer_of: dict[str, int], at: At, log: Log) -> None:
    names = list(dict.fromkeys(name for arc in plan.required for name in arc))
    parents: list[list[int]] = [[] for _ in names]
    for parent, child in dict.fromkeys(plan.required):
        a, b, last = names.index(parent), names.index(child), len(plan.layers)
        if (parent, child) in plan.forbidden:
            fault, fix = "is also forbidden", "remove it from one of the two lists."
        elif layer_of.get(parent, last) > layer_of.get(child, last):
            fault, fix = "runs against the layers", "turn it round, or move one of the two to another layer."
        elif descends(parents, [a], b):
            fault, fix = "closes a cycle", "remove one arc of the cycle."
        elif len(parents[b]) >= plan.max_parents:
            fault, fix = f"is one more than max_parents = {plan.max_parents} allows", "raise max_parents."
        else:
            parents[b].append(a)
            continue
        log.error("bad-arc", f'The required arc from "{parent}" to "{child}" {fault}.', at("required"), fix)


@dataclass(frozen=True)
class Questions:
    """What the plan asks of the analyses. It can be checked before the long runs, as soon as the states are known."""

    patients: list[Named]
    swept: str | None
    given: dict[str, int]
    adjust_for: tuple[str, ...]
    modified: tuple[str, ...]


def read_questions(plan: Plan, variables: Sequence[Variable], at: At, log: Log) -> Questions:
    """Logs an error for each name or value that the network does not have. The plan's names are `matched`."""
    by_name = {variable.name: variable for variable in variables}

    def find(name: str, *key: str) -> Variable | None:
        if name not in by_name:
            log.error("not-a-factor", f'"{name}" is not a variable of the network.', at(*key), suggest(name, by_name))
        elif name in plan.outcomes and key != ("modification",):
            message = f'"{name}" is an outcome, so it cannot be taken as known.'
            log.error("outcome-as-factor", message, at(*key), "remove it here.")
        else:
            return by_name[name]
        return None

    def names(typed: Sequence[str] | None, *key: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(variable.name for name in typed or () if (variable := find(name, *key))))

    def codes(values: Mapping[str, str], *key: str) -> dict[str, int]:
        known = {}
        for name, value in values.items():
            if not (variable := find(name, *key, name)):
                continue
            if (code := variable.match(value)) is None and (code := variable.merged_into(value)) is None:
                message = f'"{value}" is not a value of "{name}".'
                log.error("not-a-state", message, at(*key, name), suggest(value, variable.states))
            else:
                known[variable.name] = code
        return known

    swept = next(iter(names([plan.sweep.variable], "sweep", "variable")), None) if plan.sweep else None
    given = codes(plan.sweep.given, "sweep", "given") if plan.sweep else {}
    if swept in given:
        message = f'"{swept}" is both swept and given.'
        log.error("given-twice", message, at("sweep", "given"), "remove it from the given values.")
    if plan.modification and len(set(plan.modification)) < 2:
        message = f'"{plan.modification[0]}" is named twice.'
        log.error("given-twice", message, at("modification"), "name two different variables.")
    patients: list[Named] = [(name, codes(values, "patients", name)) for name, values in plan.patients.items()]
    return Questions(
        patients, swept, given, names(plan.adjust_for, "adjust_for"), names(plan.modification, "modification")
    )
