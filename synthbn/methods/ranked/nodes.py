"""The ranked network: factors, groups and an outcome, each a weighted function of its parents."""

from collections.abc import Mapping, Sequence
from graphlib import TopologicalSorter
from typing import Literal

from synthbn.evidence.comparison_questions import ask_about_comparisons
from synthbn.evidence.direction import along_states, needs_plus
from synthbn.evidence.selection import best_ranked, earned_weights
from synthbn.evidence.speakers.cohorts import Cohorts, Sample
from synthbn.evidence.weights import verdict, voting_rows
from synthbn.methods.ranked.keys import RankedKeys, RankedSpec
from synthbn.methods.ranked.table import TooLarge, ranked_table
from synthbn.methods.shared.factors import independent_factors
from synthbn.model.answers import Edit
from synthbn.model.evidence import Evidence
from synthbn.model.network import Node, RankedRule
from synthbn.model.patients import Patients
from synthbn.model.problems import Log, quoted
from synthbn.model.provenance import Ranked
from synthbn.model.spec import Model
from synthbn.model.variable import Variable


def ranked_nodes(model: Model, evidence: Evidence | None, reference: Patients | None, log: Log) -> list[Node]:
    keys = model.spec_as(RankedKeys)
    outcome, groups = keys.outcome, keys.groups
    earned = earned_weights(model, evidence.ranking if evidence else None)
    # Typed weights replace the evidence's altogether: the two are on different scales.
    weights = dict(outcome.weights) or earned
    kept = best_ranked(model, weights, log)
    if evidence:
        ask_about_comparisons(model, kept, evidence.findings, log, uses_sizes=False)
        check_order(model, kept, evidence, log)
    nodes = {node.name: node for node in independent_factors(model, kept, reference, log)}
    loose = list(kept)
    for name in TopologicalSorter({name: group.parents for name, group in groups.items()}).static_order():
        if name in groups and (members := [parent for parent in groups[name].parents if parent in loose]):
            if all(member in earned for member in members):
                earned[name] = sum(earned[member] for member in members)
            known = [weights[member] for member in members if member in weights]
            if name in outcome.weights or len(known) == len(members):
                weights[name] = outcome.weights.get(name, sum(known))
            within = groups[name].weights or (weights if known else earned)
            nodes[name] = _node(model, name, groups[name], [nodes[m] for m in members], within, within is earned, log)
            loose = [*(other for other in loose if other not in members), name]
    parents = [nodes[name] for name in loose]
    return [*nodes.values(), _node(model, outcome.name, outcome, parents, weights, weights is earned, log)]


def check_order(model: Model, names: Sequence[str], evidence: Evidence, log: Log) -> None:
    """Refuse states listed against the evidence: weights have no sign, so the network would be backwards."""
    cohorts = Cohorts(evidence.findings)
    leaning: dict[tuple[str, int], dict[Sample, str]] = {}
    voting, _ = voting_rows(evidence.findings, model.variables, model.spec.alpha, Log())
    adjusted = [f for f in evidence.findings if f.adjusted]
    for f in voting:
        if f.variable in names and verdict(f, model.spec.alpha):
            leaning.setdefault((f.variable, along_states(f, model.variables[f.variable])), {})[cohorts.of(f)] = f.study
    for name in names:
        against, states = leaning.get((name, -1), {}), model.variables[name].states
        if not against or (name, 1) in leaning or needs_plus(adjusted, model.variables, name):
            continue
        message = (
            f'A ranked model lists states from lowest risk to highest, but in {quoted(against.values())} "{name}" '
            f'was significantly worse towards "{states[0]}", and no study found the opposite.'
        )
        fix = "if the studies are right, list the states the other way round."
        log.error("state-order", message, model.at("variables", name, "states"), fix, _reversal(model, name, evidence))


def _reversal(model: Model, name: str, evidence: Evidence) -> Edit:
    """The states backwards, with the same meaning for each key that follows their order."""
    spec = model.spec.variables[name]
    keys: dict[str, object] = {
        key: values[::-1] for key in ("states", "prevalence", "typical") if (values := getattr(spec, key))
    }
    if not spec.plus and any(finding.variable == name and finding.direction for finding in evidence.findings):
        keys["plus"] = spec.states[-1]
    return Edit(("variables", name), keys, "reverse the states")


def _node(
    model: Model,
    name: str,
    spec: RankedSpec,
    parents: Sequence[Node],
    weights: Mapping[str, float],
    earned: bool,
    log: Log,
) -> Node:
    keys = model.spec_as(RankedKeys)
    role: Literal["group", "outcome"] = "group" if name in keys.groups else "outcome"
    key = ("groups", name) if role == "group" else ("outcome",)
    variance = spec.variance if "variance" in spec.model_fields_set else keys.outcome.variance
    names = tuple(parent.name for parent in parents)
    if spec.function == "mix":
        rule = RankedRule("mix", (spec.min_weight or 0.0, spec.max_weight or 0.0), variance)
    else:
        rule = RankedRule(spec.function, _parent_weights(model, key, names, weights, log), variance)
    log.stop_on_errors()
    try:
        table = ranked_table(rule, [len(parent.states) for parent in parents], len(spec.states))
    except TooLarge as error:
        fix = "put related variables in [groups], or keep fewer with top."
        log.error("past-limit", str(error), model.at(*key), fix)
        log.stop_on_errors()
    from_sheet = earned and spec.function != "mix"
    source = Ranked("sheet" if from_sheet else "typed", names, rule.function, rule.weights, variance)
    return Node(Variable(name, spec.states), role, names, source, table, rule)


def _parent_weights(
    model: Model, key: tuple[str, ...], names: Sequence[str], weights: Mapping[str, float], log: Log
) -> tuple[float, ...]:
    if missing := [name for name in names if name not in weights]:
        message = f"No weight is typed for {quoted(missing)}."
        log.error("missing-key", message, model.at(*key, "weights"), "give every parent a weight.")
        return (1.0,) * len(names)
    if not any(weights[name] for name in names):
        if key == ("outcome",):
            fix = "choose variables with significant findings, or type weights."
            message = "Every variable has weight 0, so nothing would move the risk."
            log.error("zero-weight", message, model.at(*key), fix)
        log.warn("zero-weight", f'Every member of the group "{key[-1]}" has weight 0, so they count equally within it.')
        return (1.0,) * len(names)
    if idle := [name for name in names if not weights[name]]:
        log.warn("zero-weight", f"Weight 0, so no effect on the risk: {quoted(idle)}.")
    return tuple(weights[name] for name in names)
