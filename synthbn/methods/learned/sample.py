"""The patients to learn from, and the bands of their measurements."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from math import floor, log10

import numpy as np

from synthbn.model.arrays import Codes, Flags, Floats
from synthbn.model.patients import Patients
from synthbn.model.variable import Variable


@dataclass(frozen=True, eq=False)
class Sample:
    """`variables` are in order of name, so that the order of a file's columns decides nothing."""

    variables: tuple[Variable, ...]
    patients: Patients
    outcomes: tuple[str, ...]
    later: frozenset[str]
    """Variables that are not known when a prediction is made."""
    quantiles: dict[str, int]
    """The number of bins asked for, where the cuts come from the patients."""

    @property
    def names(self) -> list[str]:
        return [variable.name for variable in self.variables]

    @property
    def factors(self) -> list[str]:
        return [name for name in self.names if name not in self.outcomes and name not in self.later]

    @property
    def sizes(self) -> tuple[int, ...]:
        return tuple(len(variable.states) for variable in self.variables)

    @property
    def observed(self) -> Codes:
        return np.stack([self.patients.codes[name] for name in self.names])

    def take(self, rows: Flags) -> "Sample":
        return replace(self, patients=self.patients.take(rows))

    def binned_on(self, rows: Flags) -> "Sample":
        """Everyone, with the quantiles of only some. An outcome keeps its bands, since they define the event."""
        variables, codes = dict(zip(self.names, self.variables, strict=True)), dict(self.patients.codes)
        for name, bins in self.quantiles.items():
            if name not in self.outcomes and (cuts := quantile_cuts(self.patients.numbers[name][rows], bins)):
                variables[name] = banded(name, cuts)
                codes[name] = variables[name].locate(self.patients.numbers[name])
        return replace(self, variables=tuple(variables.values()), patients=replace(self.patients, codes=codes))


def quantile_cuts(numbers: Floats, bins: int) -> list[float]:
    """Rounded to about a hundredth of the spread. Cuts that coincide, or would leave a band empty, are merged.

    A number on a cut goes to the higher band. There is no cut only if the known numbers are all alike.
    """
    known = np.sort(numbers[~np.isnan(numbers)])
    if not len(known) or known[0] == known[-1]:
        return []
    spread = float(np.ptp(np.quantile(known, [0.25, 0.75])) or np.ptp(known))
    cuts = np.round(np.quantile(known, np.arange(1, bins) / bins), 2 - floor(log10(spread)))
    # Where many share the lowest value, as with a count of 0, they get a band to themselves.
    cuts = np.where(cuts <= known[0], known[known > known[0]][0], np.minimum(cuts, known[-1]))
    _, firsts = np.unique(np.searchsorted(known, cuts), return_index=True)
    return [float(cut) for cut in cuts[firsts]]


def banded(name: str, cuts: Sequence[float]) -> Variable:
    """The outer two bands are open, so every number has one."""
    edges = [np.format_float_positional(cut + 0.0, trim="-") for cut in sorted(set(cuts))]
    return Variable(name, (f"<{edges[0]}", *(f"{low} to <{high}" for low, high in pairwise(edges)), f">={edges[-1]}"))
