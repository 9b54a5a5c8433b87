"""The keys of a ranked model, and what they must have in common."""

from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter
from typing import Annotated

from pydantic import Field

from synthbn.model.problems import Log, quoted
from synthbn.model.provenance import RankedFunction
from synthbn.model.spec import AnyCase, Label, Labels, Model, ModelSpec, NotNegative, Number, Outcome, Section, States
from synthbn.model.spec_checks import check_known, check_names, check_needs_sheet, check_risk_states
from synthbn.model.variable import Variable


class RankedSpec(Section):
    """What a group and a ranked outcome have in common."""

    states: States = ("Low", "Medium", "High")
    variance: Annotated[Number, Field(ge=1e-6, le=10)] = 0.01
    function: Annotated[RankedFunction, AnyCase] = "mean"
    weights: dict[Label, NotNegative] = {}
    min_weight: NotNegative | None = None
    max_weight: NotNegative | None = None


class GroupSpec(RankedSpec):
    parents: Annotated[Labels, Field(min_length=1)]


class RankedOutcome(Outcome, RankedSpec):
    pass


class RankedKeys(ModelSpec):
    groups: dict[Label, GroupSpec] = {}
    outcome: RankedOutcome


def check_keys(model: Model, log: Log) -> None:
    spec = model.spec_as(RankedKeys)
    check_names(model, log, [(name, ("groups", name)) for name in spec.groups])
    for variable in model.variables.values():
        _check_ordered(model, variable, log)
    _check_groups(model, log)
    _check_ranked(model, spec.outcome, ("outcome",), [*model.variables, *spec.groups], log)
    if not spec.outcome.weights and spec.outcome.function != "mix":
        check_needs_sheet(model, log)


def _check_ordered(model: Model, variable: Variable, log: Log) -> None:
    key = ("variables", variable.name)
    if variable.is_numeric and not variable.trend and len(variable.bands) == len(variable.states):
        message = f"The ranges {quoted(variable.states)} are not in numerical order, and are read as rising risk."
        log.warn("state-order", message, model.at(*key, "states"), "put them in order, unless the risk is U-shaped.")
    if not variable.ordered:
        message = "A ranked model needs ordered states."
        log.error("state-order", message, model.at(*key, "ordered"), "list them lowest risk first.")


def _check_groups(model: Model, log: Log) -> None:
    groups = model.spec_as(RankedKeys).groups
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
    check_risk_states(model, node.states, key, log)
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
