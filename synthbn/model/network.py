"""The one kind of network that every method ends in, and every command reads."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from synthbn.model.arrays import StoredFloats
from synthbn.model.effects import Effect
from synthbn.model.equation import Equation, Link
from synthbn.model.evidence import Evidence
from synthbn.model.finding import Measure
from synthbn.model.learned import Learned
from synthbn.model.problems import Problem, check_shareable
from synthbn.model.provenance import (
    Coefficients,
    Imported,
    Input,
    Prevalence,
    Ranked,
    RankedFunction,
    Source,
    Updated,
    named_simulated,
)
from synthbn.model.timeline import Duration, Timeline
from synthbn.model.variable import Variable

MAX_TABLE_CELLS = 5_000_000
_MEASURES: dict[Link, Measure] = {"logit": "OR", "cloglog": "HR", "log": "RR"}

Role = Literal["factor", "group", "helper", "time", "outcome"]


@dataclass(frozen=True)
class RankedRule:
    """How a ranked node follows its parents. `weights` has one for each parent, or for `mix` is (min, max)."""

    function: RankedFunction
    weights: tuple[float, ...]
    variance: float


@dataclass(frozen=True, eq=False)
class Node:
    """A variable with its table: one axis for each parent, in order, and last its own states.

    `source` records where the table came from. A `helper` only serves the arithmetic, and is never shown.
    """

    variable: Variable
    role: Role
    parents: tuple[str, ...]
    source: Source
    table: StoredFloats
    rule: RankedRule | None = None

    @property
    def name(self) -> str:
        return self.variable.name

    @property
    def states(self) -> tuple[str, ...]:
        return self.variable.states

    @property
    def first_source(self) -> Source | None:
        """Where its table came from before any update."""
        source: Source | None = self.source
        while isinstance(source, Updated):
            source = source.prior
        return source

    @property
    def has_typed_weights(self) -> bool:
        """Whether its parents were weighted in the model file, and not by studies. An update keeps their ratios."""
        source = self.first_source
        return isinstance(source, Ranked) and source.origin == "typed"

    @property
    def lacks_prevalence(self) -> bool:
        return isinstance(self.source, Prevalence) and self.source.origin == "uniform"


@dataclass(frozen=True, eq=False)
class Network:
    """Nodes with parents first. `risk` is the probability of an outcome's last state.

    That is the probability of the event only if the network is `calibrated`; otherwise it is a score.
    """

    title: str
    method: str
    calibrated: bool
    nodes: tuple[Node, ...]
    description: str = ""
    period: str = ""
    """What a calibrated risk covers, such as "5 years"."""
    equation: Equation | None = None
    """If there is one, patients are scored from it, and the outcome's tables are its image for other programs."""
    timeline: Timeline | None = None
    """If there is one, the equation is a log hazard ratio against it, and a risk needs a time."""
    evidence: Evidence | None = None
    notes: tuple[Problem, ...] = ()
    """What a reader of the results must know about how the network was built. Never a patient's values."""
    inputs: tuple[Input, ...] = ()
    """Each file that the network was built from, and then each cohort that it was updated on."""
    learned: Learned | None = None
    horizon: Duration | None = None
    """The time that `period` spells, unless that is in the user's own words."""
    averages_evenly: bool = False
    """A Cox network of format 1 took even shares for a missing prevalence, and keeps the risks that it gave."""

    def __post_init__(self) -> None:
        check_shareable(self.notes)
        sizes: dict[str, int] = {}
        for node in self.nodes:
            if node.name in sizes:
                raise ValueError(f'two nodes are named "{node.name}"')
            if not set(node.parents) <= sizes.keys() or len(set(node.parents)) < len(node.parents):
                raise ValueError(f'each parent of "{node.name}" must be an earlier node, named once')
            if node.table.shape != (*(sizes[parent] for parent in node.parents), len(node.states)):
                raise ValueError(f'the table of "{node.name}" does not fit its parents and states')
            if not (node.table >= 0).all() or not np.allclose(node.table.sum(axis=-1), 1, rtol=0, atol=1e-9):
                raise ValueError(f'each row in the table of "{node.name}" must be probabilities that sum to 1')
            sizes[node.name] = len(node.states)
        if not self.outcomes:
            raise ValueError("the network has no outcome")

    @cached_property
    def _by_name(self) -> dict[str, Node]:
        return {node.name: node for node in self.nodes}

    def __getitem__(self, name: str) -> Node:
        return self._by_name[name]

    @property
    def outcomes(self) -> tuple[Node, ...]:
        first = [self[name] for name in self.learned.outcomes if name in self._by_name] if self.learned else []
        return tuple(node for node in dict.fromkeys([*first, *self.nodes]) if node.role == "outcome")

    @property
    def outcome(self) -> Node:
        """The outcome that `risk` is about."""
        return self.outcomes[0]

    @property
    def factors(self) -> tuple[Variable, ...]:
        """What can be known of a patient."""
        return tuple(node.variable for node in self.nodes if node.role == "factor")

    @property
    def must_be_entered(self) -> tuple[str, ...]:
        """The factors of a ready-made equation that have no prevalence. Averaging over one would invent it."""
        source = self.outcome.first_source
        is_ready_made = source == Coefficients("typed") or isinstance(source, Imported)
        if not self.equation or not is_ready_made or self.averages_evenly:
            return ()
        used = {part.variable for term in self.equation.terms for part in term}
        used.update(self.timeline.strata if self.timeline else ())
        return tuple(node.name for node in self.nodes if node.lacks_prevalence and node.name in used)

    @property
    def has_tables(self) -> bool:
        """False for an equation too large to be written as tables. It scores patients, but only in synthbn."""
        return not self.equation or len(self.equation.terms) == 1 or bool(self.outcome.parents)

    @property
    def updates(self) -> tuple[Input, ...]:
        """The cohorts that it was updated on, earliest first."""
        return tuple(each for each in self.inputs if each.role == "update")

    @property
    def current_effects(self) -> tuple[Effect, ...]:
        """The effects that it uses. After an update, `evidence.fit.effects` are only where it started."""
        fit, equation = self.evidence.fit if self.evidence else None, self.equation
        if not fit or not self.updates:
            return fit.effects if fit else ()
        assert equation
        effects = []
        for effect in fit.effects:
            state = self[effect.variable].states.index(effect.state)
            estimate, lower, upper = equation.state_ratio(effect.variable, state)
            local = replace(effect, measure=_MEASURES[equation.link], estimate=estimate, lower=lower, upper=upper)
            effects.append(replace(local, prediction_lower=None, prediction_upper=None))
        return tuple(effects)

    @property
    def simulated(self) -> bool:
        """Whether it rests on any made-up data."""
        return named_simulated(self.title) or any(each.simulated for each in self.inputs)

    @property
    def risk_meaning(self) -> str:
        """One sentence to show wherever `risk` is."""
        name, state = self.outcome.name, self.outcome.states[-1]
        if not self.calibrated:
            caution = "a score that orders patients, not the probability that the event will happen"
            return f"Risk is P({name} = {state}): {caution}."
        event = name if state.casefold() in ("yes", "event") else f"{name} = {state}"
        return f'Risk is the probability of "{event}"{f" over {self.period}" if self.period else ""}.'
