"""What a model file's keys must have in common with each other."""

import re
from collections.abc import Iterable

import numpy as np

from synthbn.model.answers import Edit
from synthbn.model.problems import Log, quoted, suggest
from synthbn.model.spec import Model
from synthbn.model.text import fold
from synthbn.model.variable import Variable

_MOST = re.compile(r"(very )?high( risk)?|yes|worst|poor|dead|died")
_LEAST = re.compile(r"(very )?low( risk)?|no|best|good|alive|survived")


Key = tuple[str, ...]


def check_shared_keys(model: Model, log: Log) -> None:
    _check_prisma(model, log)
    _check_columns(model, log)
    for name in model.variables:
        _check_variable(model, name, log)


def check_needs_sheet(model: Model, log: Log) -> None:
    if not model.spec.evidence:
        fix = 'add a line such as evidence = "studies.xlsx" at the top.'
        log.error("no-sheet", "The model names no sheet of studies.", model.at("evidence"), fix)


def check_known(model: Model, names: Iterable[str], known: Iterable[str], what: str, key: Key, log: Log) -> None:
    known = list(known)
    for name in names:
        if name not in known:
            log.error("unknown-name", f'"{name}" is not {what}.', model.at(*key), suggest(name, known))


def _check_prisma(model: Model, log: Log) -> None:
    spec = model.spec
    if spec.prisma is None:
        return
    if not spec.evidence:
        message = "Only a model that is built from a sheet of studies has a PRISMA diagram."
        log.error("stray-key", message, model.at("prisma"), "remove the section.")
    for key, fault in spec.prisma.faults():
        hint = " If a study has several reports, add their number as reports." * (key == "studies")
        message = f"The PRISMA counts do not add up: {fault}"
        log.error("prisma-sum", message, model.at("prisma", key), f"correct one of them.{hint}")


def check_names(model: Model, log: Log, others: Iterable[tuple[str, Key]] = ()) -> None:
    """No two nodes have one name. `others` are those that a method adds, each with its key."""
    spec = model.spec
    names: list[tuple[str, Key]] = [(name, ("variables", name)) for name in spec.variables]
    names += others
    names.append((spec.outcome.name, ("outcome", "name")))
    names += [(alias, ("variables", name, "aliases")) for name, v in spec.variables.items() for alias in v.aliases]
    owners: dict[str, Key] = {}
    for name, key in names:
        owner = owners.setdefault(fold(name), key)
        if owner[:2] != key[:2]:
            message = f'The name "{name}" is already used by {".".join(owner)}.'
            log.error("name-taken", message, model.at(*key), "rename one of them.")


def _check_columns(model: Model, log: Log) -> None:
    spec = model.spec
    readers = {fold(name): name for name, variable in spec.variables.items() if not variable.column}
    for name, variable in spec.variables.items():
        if variable.column and (other := readers.setdefault(fold(variable.column), name)) != name:
            message = f'The column "{variable.column}" is already that of "{other}", and would count twice.'
            fix = "give each variable a column of its own."
            log.error("counted-twice", message, model.at("variables", name, "column"), fix)


def _check_states(model: Model, states: tuple[str, ...], key: Key, log: Log) -> bool:
    folded = [fold(state) for state in states]
    twice = {state for state in states if folded.count(fold(state)) > 1}
    if twice:
        message = f"{quoted(sorted(twice))} is listed twice."
        log.error("given-twice", message, model.at(*key, "states"), "list each state once.")
    return not twice


def check_risk_states(model: Model, states: tuple[str, ...], key: Key, log: Log) -> None:
    _check_states(model, states, key, log)
    if _MOST.fullmatch(fold(states[0])) or _LEAST.fullmatch(fold(states[-1])):
        message = f'The states run from "{states[0]}" to "{states[-1]}", so risk would be the chance of "{states[-1]}".'
        fix = "list them from lowest risk to highest."
        log.error("state-order", message, model.at(*key, "states"), fix, Edit(key, {"states": states[::-1]}))


def _check_variable(model: Model, name: str, log: Log) -> None:
    variable, prevalence, key = model.variables[name], model.spec.variables[name].prevalence, ("variables", name)
    if _check_states(model, variable.states, key, log):
        for fault in variable.faults():
            fix = 'give each value one state, as in "<60", "60 to <70", ">=70".'
            log.error("bad-states", fault, model.at(*key, "states"), fix)
    check_known(model, variable.values, variable.states, f'a state of "{name}"', (*key, "values"), log)
    if variable.plus:
        ends = (variable.states[0], variable.states[-1])
        check_known(model, [variable.plus], ends, f'the first or last state of "{name}"', (*key, "plus"), log)
    _check_typical(model, variable, log)
    if prevalence is None:
        return
    if len(prevalence) != len(variable.states):
        message = f"There are {len(prevalence)} prevalences for {len(variable.states)} states."
        fix = f"give one for each of {quoted(variable.states)}."
        log.error("wrong-length", message, model.at(*key, "prevalence"), fix)
    elif abs(sum(prevalence) - 1) > 0.0051 * len(prevalence):  # what rounding to whole percentages can explain
        message = f"The prevalences sum to {sum(prevalence):g}."
        fix = "give fractions that sum to 1, such as [0.85, 0.15]."
        log.error("bad-sum", message, model.at(*key, "prevalence"), fix)


def _check_typical(model: Model, variable: Variable, log: Log) -> None:
    codes = variable.locate(np.array(variable.typical, dtype=np.float64)).tolist()
    if model.spec.variables[variable.name].typical and codes != list(range(len(variable.states))):
        message = f"The typical values {list(variable.typical)} do not lie one in each state."
        fix = f"give a number within each of {quoted(variable.states)}."
        log.error("bad-typical", message, model.at("variables", variable.name, "typical"), fix)
