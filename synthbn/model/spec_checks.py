"""What a model file's keys must have in common with each other."""

import re
from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter

import numpy as np

from synthbn.model.problems import Log, quoted, suggest
from synthbn.model.spec import CoxOutcome, EffectsOutcome, Model, RankedOutcome, RankedSpec
from synthbn.model.spec_checks_timed import check_cox, check_effects
from synthbn.model.text import fold
from synthbn.model.variable import Variable

_MOST = re.compile(r"(very )?high( risk)?|yes|worst|poor|dead|died")
_LEAST = re.compile(r"(very )?low( risk)?|no|best|good|alive|survived")


def check_model(model: Model, log: Log) -> None:
    _check_names(model, log)
    _check_prisma(model, log)
    for name in model.variables:
        _check_variable(model, name, log)
    outcome = model.spec.outcome
    if isinstance(outcome, RankedOutcome):
        _check_groups(model, log)
        _check_ranked(model, outcome, ("outcome",), [*model.variables, *model.spec.groups], log)
        needs_evidence = not outcome.weights and outcome.function != "mix"
    else:
        _check_states(model, outcome.states or ("No", "Yes"), ("outcome",), log)
        for name in model.spec.groups:
            log.error("stray-key", "Only a ranked model has groups.", model.at("groups", name), "remove the section.")
        needs_evidence = isinstance(outcome, EffectsOutcome)
    if isinstance(outcome, EffectsOutcome):
        check_effects(model, outcome, log)
        check_known(model, outcome.assume_adjusted, model.variables, "a variable", ("outcome", "assume_adjusted"), log)
    elif isinstance(outcome, CoxOutcome):
        check_cox(model, outcome, log)
    if needs_evidence and not model.spec.evidence:
        fix = 'add a line such as evidence = "studies.xlsx" at the top.'
        log.error("no-sheet", "The model names no sheet of studies.", model.at("evidence"), fix)


def check_known(
    model: Model, names: Iterable[str], known: Iterable[str], what: str, key: tuple[str, ...], log: Log
) -> None:
    known = list(known)
    for name in names:
        if name not in known:
            log.error("unknown-name", f'"{name}" is not {what}.', model.at(*key), suggest(name, known))


def _check_prisma(model: Model, log: Log) -> None:
    spec = model.spec
    if spec.prisma is None:
        return
    if not spec.evidence or isinstance(spec.outcome, CoxOutcome):
        message = "Only a model that is built from a sheet of studies has a PRISMA diagram."
        log.error("stray-key", message, model.at("prisma"), "remove the section.")
    for key, fault in spec.prisma.faults():
        hint = " If a study has several reports, add their number as reports." * (key == "studies")
        message = f"The PRISMA counts do not add up: {fault}"
        log.error("prisma-sum", message, model.at("prisma", key), f"correct one of them.{hint}")


def _check_names(model: Model, log: Log) -> None:
    spec = model.spec
    names: list[tuple[str, tuple[str, ...]]] = [(name, ("variables", name)) for name in spec.variables]
    names += [(name, ("groups", name)) for name in spec.groups]
    names.append((spec.outcome.name, ("outcome", "name")))
    names += [(alias, ("variables", name, "aliases")) for name, v in spec.variables.items() for alias in v.aliases]
    owners: dict[str, tuple[str, ...]] = {}
    for name, key in names:
        owner = owners.setdefault(fold(name), key)
        if owner[:2] != key[:2]:
            message = f'The name "{name}" is already used by {".".join(owner)}.'
            log.error("name-taken", message, model.at(*key), "rename one of them.")
    readers = {fold(name): name for name, variable in spec.variables.items() if not variable.column}
    for name, variable in spec.variables.items():
        if variable.column and (other := readers.setdefault(fold(variable.column), name)) != name:
            message = f'The column "{variable.column}" is already that of "{other}", and would count twice.'
            fix = "give each variable a column of its own."
            log.error("counted-twice", message, model.at("variables", name, "column"), fix)


def _check_states(model: Model, states: tuple[str, ...], key: tuple[str, ...], log: Log) -> bool:
    folded = [fold(state) for state in states]
    twice = {state for state in states if folded.count(fold(state)) > 1}
    if twice:
        message = f"{quoted(sorted(twice))} is listed twice."
        log.error("given-twice", message, model.at(*key, "states"), "list each state once.")
    if key[0] != "variables" and (_MOST.fullmatch(folded[0]) or _LEAST.fullmatch(folded[-1])):
        message = f'The states run from "{states[0]}" to "{states[-1]}", so risk would be the chance of "{states[-1]}".'
        log.error("state-order", message, model.at(*key, "states"), "list them from lowest risk to highest.")
    return not twice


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
    if isinstance(model.spec.outcome, RankedOutcome) and _is_shuffled(variable):
        message = f"The ranges {quoted(variable.states)} are not in numerical order, and are read as rising risk."
        log.warn("state-order", message, model.at(*key, "states"), "put them in order, unless the risk is U-shaped.")
    if isinstance(model.spec.outcome, RankedOutcome) and not variable.ordered:
        message = "A ranked model needs ordered states."
        log.error("state-order", message, model.at(*key, "ordered"), "list them lowest risk first.")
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


def _is_shuffled(variable: Variable) -> bool:
    return variable.is_numeric and not variable.trend and len(variable.bands) == len(variable.states)


def _check_typical(model: Model, variable: Variable, log: Log) -> None:
    codes = variable.locate(np.array(variable.typical, dtype=np.float64)).tolist()
    if model.spec.variables[variable.name].typical and codes != list(range(len(variable.states))):
        message = f"The typical values {list(variable.typical)} do not lie one in each state."
        fix = f"give a number within each of {quoted(variable.states)}."
        log.error("bad-typical", message, model.at("variables", variable.name, "typical"), fix)


def _check_groups(model: Model, log: Log) -> None:
    groups = model.spec.groups
    homes: dict[str, str] = {}
    for name, group in groups.items():
        key = ("groups", name, "parents")
        check_known(model, group.parents, [*model.variables, *groups], "a variable or group of this model", key, log)
        _check_ranked(model, group, key[:2], group.parents, log)
        for parent in group.parents:
            if parent in homes:
                message = f'"{parent}" is already in the group "{homes[parent]}", and would count twice.'
                log.error("counted-twice", message, model.at(*key), "list it once.")
            homes[parent] = name
    try:
        TopologicalSorter({name: group.parents for name, group in groups.items()}).prepare()
    except CycleError as error:
        loop = error.args[1]
        message = f"The groups {quoted(loop[1:])} contain each other."
        log.error("cycle", message, model.at("groups", loop[0]), "break the loop.")


def _check_ranked(model: Model, node: RankedSpec, key: tuple[str, ...], parents: Iterable[str], log: Log) -> None:
    _check_states(model, node.states, key, log)
    check_known(model, node.weights, parents, "a parent of this node", (*key, "weights"), log)
    mixing = (node.min_weight, node.max_weight)
    if node.function == "mix" and (None in mixing or not any(mixing)):
        fix = "add, for example, min_weight = 1 and max_weight = 2."
        log.error("missing-key", '"mix" needs min_weight and max_weight, not both 0.', model.at(*key, "function"), fix)
    if node.function == "mix" and node.weights:
        log.error("stray-key", 'Weights have no effect with "mix".', model.at(*key, "weights"), "remove them.")
    if node.function != "mix" and mixing != (None, None):
        message = f'min_weight and max_weight have no effect with "{node.function}".'
        log.error("stray-key", message, model.at(*key, "function"), 'remove them, or set function = "mix".')
    if node.function in ("min", "max") and min(node.weights.values(), default=0) < 1:
        message = f'"{node.function}" needs typed weights, each at least 1.'
        fix = "add a line such as weights = { age = 2, sex = 1 }."
        log.error("missing-key", message, model.at(*key, "weights"), fix)
