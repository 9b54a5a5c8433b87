"""A literature network as the prior of a learned one. Nothing here depends on the patients, so one serves every fold.

1. `match_literature` once; 2. `variable(column)` in place of a column's own bins; 3. `directed` rules, and `start` as
the graph that each search climbs from; 4. `tables` in place of `prior.table` on each family's counts.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import prod

import numpy as np

from synthbn.inference.explain import drivers
from synthbn.inference.horizon import at_last_time
from synthbn.inference.risk import risks
from synthbn.inference.score import ImpossibleEvidence, posterior, with_ancestors
from synthbn.inference.terms import every_profile
from synthbn.methods.learned.structure.borrowing import Columns
from synthbn.methods.learned.structure.graph import Graph, Rules, descends
from synthbn.methods.learned.structure.search import MAX_FAMILY_CELLS
from synthbn.methods.learned.structure.tables import Prior
from synthbn.model.arrays import Floats
from synthbn.model.network import Network
from synthbn.model.patients import Patients
from synthbn.model.problems import Log, Place, quoted
from synthbn.model.text import fold
from synthbn.model.variable import UNKNOWN, Variable

_LEAST_CHANCE = 1e-6  # so that no table holds a patient to be impossible
_PLACE = Place(key="literature")


@dataclass(frozen=True, eq=False)
class Literature:
    """`names` leads from a column to its factor in `network`, and `outcome` is the column that its risk is about.

    `weight` is the patients that each lent table counts for: 0 if the network lends only its arcs.
    """

    network: Network
    names: dict[str, str]
    outcome: str
    weight: float
    _known: dict[tuple[str, ...], Floats] = field(default_factory=dict, repr=False)

    @property
    def unmatched(self) -> tuple[str, ...]:
        return tuple(factor.name for factor in self.network.factors if factor.name not in self.names.values())

    def variable(self, column: str) -> Variable:
        """The literature's states for this column, under the column's name."""
        return replace(self.network[self.names[column]].variable, name=column)

    @cached_property
    def arcs(self) -> list[tuple[str, str]]:
        """Between columns, through whatever the cohort lacks. Those from the most informative factors come first."""
        columns = {name: column for column, name in self.names.items()} | {self.network.outcome.name: self.outcome}
        above: dict[str, list[str]] = {}
        for node in self.network.nodes:
            through = ([parent] if parent in columns else above[parent] for parent in node.parents)
            above[node.name] = list(dict.fromkeys(name for names in through for name in names))
        rank = {driver.factor: place for place, driver in enumerate(drivers(self.network))}
        arcs = [(parent, child) for child in columns for parent in above[child]]
        arcs.sort(key=lambda arc: rank.get(arc[0], -1))
        return [(columns[parent], columns[child]) for parent, child in arcs]

    def directed(self, columns: Sequence[str], rules: Rules) -> Rules:
        """No arc of the literature may be turned round, unless the plan bars it or requires the reverse.

        Nor may the outcome be a parent of any of its ancestors there: only a parent gains from the literature's risks.
        """
        place, allowed = {name: number for number, name in enumerate(columns)}, rules.allowed.copy()
        above = {node.name for node in with_ancestors(self.network, [self.network.outcome.name])}
        causes = [(column, self.outcome) for column, name in self.names.items() if name in above]
        for a, b in ((place[a], place[b]) for a, b in (*self.arcs, *causes) if a in place and b in place):
            if rules.allowed[a, b] and (b, a) not in rules.required:
                allowed[b, a] = False
        return replace(rules, allowed=allowed)

    def start(self, variables: Sequence[Variable], rules: Rules) -> Graph:
        """The required arcs, and as many of the literature's as the rules allow."""
        place = {variable.name: number for number, variable in enumerate(variables)}
        parents = [list(each) for each in rules.least_graph]
        for a, b in ((place[a], place[b]) for a, b in self.arcs if a in place and b in place):
            cells = prod(len(variables[node].states) for node in (a, b, *parents[b]))
            has_room = len(parents[b]) < rules.max_parents and cells <= MAX_FAMILY_CELLS
            if rules.allowed[a, b] and has_room and a not in parents[b] and not descends(parents, [a], b):
                parents[b].append(a)
        return tuple(tuple(sorted(each)) for each in parents)

    def lends(self, column: str) -> bool:
        """Whether the column's table gets pseudo-counts. A prevalence describes other patients, and is never lent."""
        has_table = column == self.outcome or (column in self.names and self.network[self.names[column]].parents)
        return bool(self.weight and has_table)

    def tables(
        self, variables: Sequence[Variable], graph: Graph, columns: Sequence[Columns], prior: Prior
    ) -> list[Floats]:
        """Each variable's table."""
        return [
            self._table(variable.name, [variables[parent].name for parent in parents], seen, prior)
            for variable, parents, seen in zip(variables, graph, columns, strict=True)
        ]

    def _table(self, child: str, parents: list[str], columns: Columns, prior: Prior) -> Floats:
        """The Dirichlet posterior mean, with `weight` patients spread evenly over the rows in place of the flat prior.

        Where the outcome has further states, such as drop-out, the literature only divides the first from the last.
        A thin combination borrows that division from the literature alone.
        """
        table = prior.table(columns.counts)
        if not self.lends(child):
            return table
        counts = np.where(columns.is_borrowed[..., None], 0, columns.counts)
        chances = self._chances(child, tuple(parent for parent in parents if parent in self.names))
        states = list(range(counts.shape[-1]))
        if child == self.outcome:
            chances, states = np.stack([1 - chances[..., -1], chances[..., -1]], axis=-1), [0, -1]
        shape = [size if parent in self.names else 1 for parent, size in zip(parents, counts.shape, strict=False)]
        total = counts[..., states] + self.weight / prod(counts.shape[:-1]) * chances.reshape(*shape, -1)
        table[..., states] = table[..., states].sum(axis=-1, keepdims=True) * total / total.sum(axis=-1, keepdims=True)
        return table

    def _chances(self, child: str, parents: tuple[str, ...]) -> Floats:
        """The literature's P(child | parents), as rows by states."""
        if (child, *parents) not in self._known:
            chances = self.chances(child, every_profile([self.variable(parent) for parent in parents]))
            self._known[child, *parents] = chances.clip(_LEAST_CHANCE, 1 - _LEAST_CHANCE)
        return self._known[child, *parents]

    def chances(self, column: str, patients: Patients) -> Floats:
        """What the literature expects of a column. Values that it holds to be impossible together count as unknown."""
        codes = {name: patients.codes_of(each).copy() for each, name in self.names.items() if each != column}
        numbers = {name: patients.numbers[each] for each, name in self.names.items() if each in patients.numbers}

        def expected() -> Floats:
            seen = Patients(patients.size, codes, numbers)
            if column == self.outcome:
                return risks(self.network, seen).probabilities
            return posterior(self.network, seen, self.names[column])

        try:
            return expected()
        except ImpossibleEvidence as impossible:
            for each in codes.values():
                each[impossible.rows] = UNKNOWN
            return expected()


def match_literature(network: Network, columns: Sequence[str], outcome: str, weight: float, log: Log) -> Literature:
    """A factor's column has its `column`, its name or one of its aliases. A timed network is at its last time."""
    network = at_last_time(network)
    free, names = {fold(column): column for column in columns if column != outcome}, {}
    for factor in network.factors:
        spellings = (fold(name) for name in (factor.column, factor.name, *factor.aliases))
        if header := next((name for name in spellings if name in free), None):
            names[free.pop(header)] = factor.name
    literature = Literature(network, names, outcome, weight if network.calibrated else 0.0)
    if not names:
        message = f'No column has the name of a variable of the literature network "{network.title}".'
        fix = f"name the columns after its variables: {quoted(literature.unmatched)}."
        log.error("no-column", message, _PLACE, fix)
        return literature
    if literature.unmatched:
        log.note("unmatched", f"The cohort has no column for the literature's {quoted(literature.unmatched)}.", _PLACE)
    if not network.calibrated:
        message = "The literature network gives a score, not a probability, so it lends only its states and arcs."
        log.note("literature", message, _PLACE)
    elif weight:
        over = f" over {network.period}" if network.period else ""
        message = (
            f'The literature\'s risk of "{network.outcome.name}"{over} counts for {weight:g} patients in the table of '
            f'"{outcome}". The two must be the same event, over the same time.'
        )
        log.note("literature", message, _PLACE)
    return literature
