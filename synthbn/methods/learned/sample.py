"""The patients to learn from: their bands, and the single imputation of their gaps."""

from dataclasses import dataclass, replace

import numpy as np

from synthbn.methods.learned.bins import banded, quantile_cuts
from synthbn.model.arrays import Codes, Flags, Floats
from synthbn.model.patients import Patients
from synthbn.model.variable import UNKNOWN, Variable

_ROUNDS = 10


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


def imputed_by_mode(sample: Sample) -> Codes:
    """A category gets its commonest state. A number is regressed on the factors, in turn and ten times over
    (van Buuren and Groothuis-Oudshoorn, J Stat Softw 2011;45(3)). No outcome is imputed, or used to impute.
    """
    codes, measured, blocks = sample.observed, {}, []
    for row, variable in zip(codes, sample.variables, strict=True):
        if variable.name in sample.outcomes:
            continue
        numbers = sample.patients.numbers.get(variable.name)
        if numbers is not None and not np.isnan(numbers).all():
            measured[variable.name] = numbers
            continue
        row[row == UNKNOWN] = np.bincount(row[row != UNKNOWN], minlength=1).argmax()
        if variable.name not in sample.later:
            blocks += [row == state for state in range(1, len(variable.states))]
    if any(np.isnan(numbers).any() for numbers in measured.values()):
        usable = np.array([name not in sample.later for name in measured] + [True] * len(blocks))
        filled = _regressed(np.column_stack([*measured.values(), *blocks]), usable)
        for name, numbers in zip(measured, filled.T, strict=False):
            at = sample.names.index(name)
            codes[at] = np.where(codes[at] == UNKNOWN, sample.variables[at].locate(numbers), codes[at])
    return codes


def _regressed(values: Floats, usable: Flags) -> Floats:
    """Patients by columns, each gap filled by ridge regression on the other `usable` columns."""
    gaps, centre, scale = np.isnan(values), np.nanmean(values, axis=0), np.nanstd(values, axis=0)
    scale[scale == 0] = 1
    scores = np.column_stack([np.where(gaps, 0, (values - centre) / scale), np.ones(len(values))])
    products = scores.T @ scores
    for _ in range(_ROUNDS):
        for column in np.flatnonzero(gaps.any(axis=0)):
            terms = np.flatnonzero(np.append(usable, True) & (np.arange(len(products)) != column))
            lacking = scores[gaps[:, column]]
            known = products - lacking.T @ lacking
            slopes = np.linalg.solve(known[np.ix_(terms, terms)] + np.eye(len(terms)), known[terms, column])
            scores[gaps[:, column], column] = lacking[:, terms] @ slopes
            products[column] = products[:, column] = scores[:, column] @ scores
    return np.asarray(scores[:, :-1] * scale + centre)
