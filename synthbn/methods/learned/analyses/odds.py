"""Logistic odds ratios on complete cases, with each variable in the network's own states."""

from collections.abc import Iterator, Sequence

import numpy as np

from synthbn.model.arrays import Codes, Flags, Floats
from synthbn.model.finding import Z95
from synthbn.model.learned_analyses import OddsRatio, Ratio
from synthbn.model.patients import Patients
from synthbn.model.variable import Variable
from synthbn.validation.logistic_regression import LogisticFit, fit_logistic

SEPARATED = "the variables separate those with the event from those without"
ALIKE = "the variables cannot be told apart in these patients"


def design_of(columns: Sequence[Codes]) -> tuple[Floats, list[tuple[int, int]]]:
    """An intercept, and an indicator for each state that someone has but the first. Each is named (column, state)."""
    terms = [(place, int(state)) for place, codes in enumerate(columns) for state in np.unique(codes)[1:]]
    indicators = [columns[place] == state for place, state in terms]
    return np.column_stack([np.ones(len(columns[0])), *indicators]), [(-1, 0), *terms]


def complete_cases(patients: Patients, outcome: Variable, names: Sequence[str]) -> tuple[Patients, Flags]:
    """Those with every value, and the outcome's first or last state; and who among them had the last."""
    codes, last = patients.codes_of(outcome.name), len(outcome.states) - 1
    kept = ~patients.incomplete(names) & ((codes == 0) | (codes == last))
    return patients.take(kept), codes[kept] == last


def with_interval(event: Flags, fit: LogisticFit, term: int) -> Ratio:
    beta, se = fit.coefficients[term], np.sqrt(fit.covariance[term, term])
    value, lower, upper = np.exp([beta, beta - Z95 * se, beta + Z95 * se]).tolist()
    return Ratio(len(event), int(event.sum()), value, lower, upper)


def odds_ratios(
    patients: Patients, outcome: Variable, factors: Sequence[Variable], adjust_for: Sequence[str]
) -> Iterator[OddsRatio]:
    for factor in factors:
        crude = _ratios(patients, outcome, factor, [])
        others = [name for name in adjust_for if name != factor.name]
        adjusted = _ratios(patients, outcome, factor, others) if adjust_for else [None] * len(crude)
        for state, alone, together in zip(factor.states[1:], crude, adjusted, strict=True):
            yield OddsRatio(outcome.name, factor.name, state, factor.states[0], alone, together)


def _ratios(patients: Patients, outcome: Variable, factor: Variable, others: Sequence[str]) -> list[Ratio]:
    """For each state but the first, against the first."""
    cases, event = complete_cases(patients, outcome, [factor.name, *others])
    columns = [cases.codes_of(name) for name in (factor.name, *others)]
    kept = _unseparated(columns, event)
    design, terms = design_of([codes[kept] for codes in columns])
    fit = fit_logistic(design, event[kept]) if kept.any() else None
    failure = ALIKE if kept.any() and np.linalg.matrix_rank(design) < len(terms) else SEPARATED

    def ratio(state: int) -> Ratio:
        reasons = [_one_sided(factor.states[code], event[columns[0] == code]) for code in (0, state)]
        if fit and (0, state) in terms and (columns[0][kept] == 0).any():
            return with_interval(event, fit, terms.index((0, state)))
        return Ratio(len(event), int(event.sum()), reason=next(filter(None, reasons), failure))

    return [ratio(state) for state in range(1, len(factor.states))]


def _one_sided(state: str, event: Flags) -> str:
    if not len(event):
        return f'no complete case has "{state}"'
    if event.all() or not event.any():
        return f'{"every" if event.all() else "no"} patient with "{state}" had the event'
    return ""


def _unseparated(columns: Sequence[Codes], event: Flags) -> Flags:
    """Without the states in which all patients fared alike. They say nothing of the other states' coefficients."""
    kept, count = np.ones(len(event), dtype=np.bool_), -1
    while count != (count := int(kept.sum())):
        for codes in columns:
            kept &= np.isin(codes, np.intersect1d(codes[kept & event], codes[kept & ~event]))
    return kept
