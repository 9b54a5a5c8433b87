"""An equation's image as tables, for programs that read only those."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from synthbn.inference.equation import average_risk
from synthbn.inference.terms import capped_risk, design, every_profile, modifiers, variables_of
from synthbn.methods.shared.chain import Effect, TooLarge, plan_chain, split
from synthbn.model.arrays import Floats
from synthbn.model.equation import Equation, to_predictor, to_risk
from synthbn.model.network import Node
from synthbn.model.patients import Patients
from synthbn.model.provenance import Scaffold, Source
from synthbn.model.text import fold
from synthbn.model.timeline import Timeline
from synthbn.model.variable import Variable


def outcome_nodes(
    equation: Equation,
    factors: Sequence[Node],
    outcome: Variable,
    source: Source,
    offsets: tuple[Sequence[Node], Floats] | None = None,
) -> list[Node]:
    """The helpers that a large model needs, and last the outcome. Each state stands at its typical value.

    Where tables would be too large, the outcome gets no parents, and its table means nothing: see `has_tables`.

    `offsets` holds more parents of the outcome, which may be factors too, and what each combination of their states
    adds to the predictor. Minus infinity gives a risk of 0.
    """
    parents, values = offsets or ((), np.zeros(()))
    if values.shape != tuple(len(node.states) for node in parents):
        raise ValueError("the offsets do not fit their parents")
    sizes = {node.name: len(node.states) for node in (*factors, *parents)}
    steps, constant = _steps(equation, factors)
    last = Effect(tuple(node.name for node in parents), values + constant)
    try:
        grids, effects = plan_chain(equation.link, [*steps, [last]], sizes)
    except TooLarge:
        return [Node(outcome, "outcome", (), source, np.full(2, 0.5))]

    nodes: list[Node] = []
    names = _helper_names([*sizes, outcome.name], len(grids))
    before: tuple[str, ...] = ()
    sums = effects[0].values
    for name, grid, effect, following in zip(names, grids, effects, effects[1:], strict=False):
        variable = Variable(name, tuple(f"s{code}" for code in range(len(grid))), typical=tuple(grid.tolist()))
        nodes.append(Node(variable, "helper", (*before, *effect.names), Scaffold("partial sum"), split(sums, grid)))
        before, sums = (name,), np.add.outer(grid, following.values)
    risk = np.where(np.isneginf(sums), 0, capped_risk(equation.link, sums)[0])
    return [*nodes, Node(outcome, "outcome", (*before, *effects[-1].names), source, np.stack([1 - risk, risk], -1))]


def timed_nodes(
    equation: Equation, timeline: Timeline, factors: Sequence[Node], outcome: Variable, source: Source
) -> list[Node]:
    """As `outcome_nodes`, with a time node first if there are several times."""
    by_name = {node.name: node for node in factors}
    parents = [by_name[name] for name in timeline.strata]
    with np.errstate(divide="ignore"):
        offsets = np.log(timeline.shown_hazards())
    if len(timeline.shown) == 1:
        return outcome_nodes(equation, factors, outcome, source, (parents, offsets[..., 0]))
    name, taken = "time", {fold(name) for name in (*by_name, outcome.name)}
    while name in taken:
        name += " point"
    states = tuple(map(timeline.label, timeline.shown))
    time = Node(Variable(name, states), "time", (), Scaffold("time"), np.full(len(states), 1 / len(states)))
    return [time, *outcome_nodes(equation, factors, outcome, source, ([*parents, time], offsets))]


def offsets_for(equation: Equation, factors: Sequence[Node], risks: Floats) -> Floats:
    """What to add to the predictor so that the population's mean risk is each of `risks`, by Newton's method."""
    link, nobody = equation.link, Patients(len(risks), {})
    offsets, target = np.zeros(len(risks)), to_predictor(link, risks)
    for _ in range(100):
        mean, gradient = average_risk(equation, factors, nobody, offset=offsets, gradient=True)
        assert gradient is not None
        at = to_predictor(link, mean)
        step = np.clip((target - at) * (to_risk(link, at)[1] + 1e-300) / (gradient[:, 0] + 1e-300), -2, 2)
        offsets = offsets + step
        if np.abs(step).max() < 1e-10:
            break
    return offsets


def _steps(equation: Equation, factors: Sequence[Node]) -> tuple[list[list[Effect]], float]:
    """The predictor as effects, under the last of their factors in the chain's order, and a constant.

    Each effect's mean over that factor moves to an earlier step. Otherwise large terms that cancel, such as
    ln age x ln cholesterol and ln age, would spread the partial sums wide.
    """
    variables = {node.name: node.variable for node in factors}
    order = list(dict.fromkeys([*modifiers(equation.terms), *_depth_first(factors, ())]))
    steps: dict[str, list[Effect]] = {name: [] for name in order}
    constant = 0.0
    for term, coefficient in zip(equation.terms, equation.coefficients, strict=True):
        names = tuple(sorted(variables_of(term), key=order.index))
        values = coefficient * design([term], variables, every_profile([variables[name] for name in names]))
        values = values.reshape([len(variables[name].states) for name in names])
        while names:
            mean = values.mean(axis=-1)
            steps[names[-1]].append(Effect(names, values - mean[..., None]))
            names, values = names[:-1], mean
        constant += float(values)
    return [step for step in steps.values() if step], constant


def _depth_first(factors: Sequence[Node], parent: tuple[str, ...]) -> Iterator[str]:
    """In this order few arcs between factors cross any link of the chain, which keeps exact inference cheap."""
    for node in factors:
        if node.parents[-1:] == parent:
            yield node.name
            yield from _depth_first(factors, (node.name,))


def _helper_names(taken: Iterable[str], count: int) -> list[str]:
    stem, folded = "partial_sum", [fold(name) for name in taken]
    while any(name.startswith(fold(stem)) for name in folded):
        stem += "x"
    return [f"{stem}_{number}" for number in range(1, count + 1)]
