"""The patients to learn from, and the bands of their measurements."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count, pairwise
from math import floor, log10

import numpy as np

from synthbn.model.arrays import Codes, Flags, Floats
from synthbn.model.disclosure import FEWEST_PATIENTS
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
    """Rounded, so that none is one patient's value. Cuts that would leave a band with too few patients are dropped.

    A number on a cut goes to the higher band. There is no cut only if the known numbers are all alike.
    """
    known = np.sort(numbers[~np.isnan(numbers)])
    if not len(known) or known[0] == known[-1]:
        return []
    spread = float(np.ptp(np.quantile(known, [0.25, 0.75])) or np.ptp(known))
    cuts = []
    for quantile in np.quantile(known, np.arange(1, bins) / bins).tolist():
        cut = min(_rounded(quantile, known, floor(log10(spread)) - 2), float(known[-1]))
        # Where many share the lowest value, as with a count of 0, they get a band to themselves.
        cuts.append(cut if cut > known[0] else _just_above_lowest(known))
    kept, banded_so_far = [], 0
    for cut in sorted(cuts):
        below = int(np.searchsorted(known, cut))
        if min(below - banded_so_far, len(known) - below) >= FEWEST_PATIENTS:
            kept.append(cut)
            banded_so_far = below
    return kept or cuts[:1]


def _rounded(quantile: float, known: Floats, finest: int) -> float:
    """To the least step of 1 or 5 times a power of ten, from 10^`finest`, that has enough patients within it."""
    for power in count(finest):
        for step in (10.0**power, 5 * 10.0**power):
            cut = round(round(quantile / step) * step, -power)
            if (np.abs(known - cut) <= step * (1 + 1e-9)).sum() >= min(FEWEST_PATIENTS, len(known)):
                return cut
    raise AssertionError


def _just_above_lowest(known: Floats) -> float:
    """A round number that parts the lowest value from the next, and tells only the size of the gap between them."""
    lowest, following = float(known[0]), float(known[known > known[0]][0])
    power = floor(log10(following - lowest) + 1e-9)
    steps = floor(lowest / 10.0**power + 1e-9) + 1
    return min(round(steps * 10.0**power, -power), following)


def banded(name: str, cuts: Sequence[float]) -> Variable:
    """The outer two bands are open, so every number has one."""
    edges = [np.format_float_positional(cut + 0.0, trim="-") for cut in sorted(set(cuts))]
    return Variable(name, (f"<{edges[0]}", *(f"{low} to <{high}" for low, high in pairwise(edges)), f">={edges[-1]}"))
