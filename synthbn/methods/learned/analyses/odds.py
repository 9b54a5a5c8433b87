"""Logistic odds ratios on complete cases, in the network's own states: alone, and beside the literature's."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import exp

import numpy as np

from synthbn.methods.learned.literature import Literature
from synthbn.model.arrays import Codes, Flags, Floats
from synthbn.model.disclosure import FEW, FEWEST_PATIENTS, too_few
from synthbn.model.finding import Z95
from synthbn.model.learned import Agreement, LiteratureCheck, OddsRatio, Ratio, Verdict
from synthbn.model.patients import Patients
from synthbn.model.variable import Variable
from synthbn.validation.logistic_regression import LogisticFit, fit_logistic

SEPARATED = "the variables separate those with the event from those without"
ALIKE = "the variables cannot be told apart in these patients"
LEAST_EVENTS = 5
"""With fewer patients who had the event, or fewer who did not, no odds ratio is given. With fewer than that
for each coefficient, each variable is fitted alone (Vittinghoff and McCulloch, Am J Epidemiol 2007;165:710)."""
_NARROW = 4.0
"""An interval whose ends are within this factor confirms the literature even if it includes 1."""


def _design(columns: Sequence[Codes], references: Sequence[int]) -> tuple[Floats, list[tuple[int, int]]]:
    """An intercept, and an indicator for each state that someone has but its column's reference.

    Each is named (column, state).
    """
    had = ((place, int(state)) for place, codes in enumerate(columns) for state in np.unique(codes))
    terms = [(place, state) for place, state in had if state != references[place]]
    indicators = [columns[place] == state for place, state in terms]
    return np.column_stack([np.ones(len(columns[0])), *indicators]), [(-1, 0), *terms]


def _complete_cases(patients: Patients, outcome: Variable, names: Sequence[str]) -> tuple[Patients, Flags]:
    """Those with every value, and the outcome's first or last state; and who among them had the last."""
    codes, last = patients.codes_of(outcome.name), len(outcome.states) - 1
    kept = ~patients.incomplete(names) & ((codes == 0) | (codes == last))
    return patients.take(kept), codes[kept] == last


class ShownCounts:
    """Holds back a regression's patients and events if they are few, or differ by a few from any already shown.

    The difference would be how the few patients who lack a value fared.
    """

    def __init__(self, patients: Patients, outcome: Variable) -> None:
        self._shown = {0, _complete_cases(patients, outcome, [])[0].size}

    def _checked(self, ratio: Ratio) -> Ratio:
        if ratio.patients is None or any(too_few(abs(ratio.patients - shown)) for shown in self._shown):
            return replace(ratio, patients=None, events=None)
        self._shown.add(ratio.patients)
        return ratio

    def in_odds_ratio(self, row: OddsRatio) -> OddsRatio:
        unadjusted = self._checked(row.unadjusted)
        return replace(row, unadjusted=unadjusted, adjusted=row.adjusted and self._checked(row.adjusted))

    def in_agreement(self, row: Agreement) -> Agreement:
        return replace(row, local=self._checked(row.local))


def _thin(factor: Variable, codes: Codes, *compared: int) -> str:
    """Why states cannot be compared, if too few of the complete cases, who have these `codes`, are in one."""
    thin = (factor.states[code] for code in compared if (codes == code).sum() < FEWEST_PATIENTS)
    return next((f'{FEW} complete cases have "{state}"' for state in thin), "")


def _with_interval(event: Flags, fit: LogisticFit, term: int) -> Ratio:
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
    cases, event = _complete_cases(patients, outcome, [factor.name, *others])
    columns = [cases.codes_of(name) for name in (factor.name, *others)]
    kept = _unseparated(columns, event)
    design, terms = _design([codes[kept] for codes in columns], [min(codes[kept], default=0) for codes in columns])
    fit = fit_logistic(design, event[kept]) if kept.any() else None
    failure = ALIKE if kept.any() and np.linalg.matrix_rank(design) < len(terms) else SEPARATED

    def ratio(state: int) -> Ratio:
        if thin := _thin(factor, columns[0], 0, state):
            return Ratio(len(event), int(event.sum()), reason=thin)
        reasons = [_one_sided(factor.states[code], event[columns[0] == code]) for code in (0, state)]
        if fit and (0, state) in terms and (columns[0][kept] == 0).any():
            return _with_interval(event, fit, terms.index((0, state)))
        return Ratio(len(event), int(event.sum()), reason=next(filter(None, reasons), failure))

    return [ratio(state) for state in range(1, len(factor.states))]


def _one_sided(state: str, event: Flags) -> str:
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


def against_literature(literature: Literature, patients: Patients, outcome: Variable) -> LiteratureCheck:
    """Each regression on the shared variables is fitted twice: to the events, and to the literature's risks.

    So both odds ratios are adjusted alike, in the same patients, whatever the literature's own measure or cut points.
    """
    factors = [literature.variable(column) for column in literature.names if column in patients.codes]
    names = tuple(factor.name for factor in factors)
    cases, event = _complete_cases(patients, outcome, names)
    coefficients = sum(len(np.unique(cases.codes_of(name))) - 1 for name in names)
    together = bool(factors and min(event.sum(), (~event).sum()) >= LEAST_EVENTS * max(1, coefficients))
    groups = [factors] if together else [[factor] for factor in factors]
    rows = [row for group in groups for row in _rows(literature, group, patients, outcome)]
    unused = tuple(name for column, name in literature.names.items() if column not in names)
    network = literature.network
    return LiteratureCheck(
        network.title, network.period, literature.weight, together, literature.unmatched + unused, tuple(rows)
    )


def _rows(literature: Literature, factors: list[Variable], patients: Patients, outcome: Variable) -> list[Agreement]:
    cases, event = _complete_cases(patients, outcome, [factor.name for factor in factors])
    columns = [cases.codes_of(factor.name) for factor in factors]
    references = [_first_common(codes) for codes in columns]
    design, terms = _design(columns, references)
    enough = min(event.sum(), (~event).sum()) >= LEAST_EVENTS
    local = fit_logistic(design, event, firth=True) if enough else None
    expected = None
    if local and literature.network.calibrated:
        expected = fit_logistic(design, literature.chances(literature.outcome, cases)[:, -1].clip(1e-6, 1 - 1e-6))
    none = Ratio(len(event), int(event.sum()), reason=ALIKE if enough else "too few complete cases")
    rows = []
    for place, factor in enumerate(factors):
        reference = references[place]
        each = Patients(len(factor.states), {factor.name: np.arange(len(factor.states), dtype=np.int16)})
        alone = literature.chances(literature.outcome, each)[:, -1]
        for code, state in enumerate(factor.states):
            if code == reference:
                continue
            ratio, published, direction = none, None, int(np.sign(round(alone[code] - alone[reference], 12)))
            if local and (thin := _thin(factor, columns[place], reference, code)):
                ratio = replace(none, reason=thin)
            elif local:
                term = terms.index((place, code))
                ratio = _with_interval(event, local, term)
                if expected:
                    published = exp(expected.coefficients[term])
                    direction = int(np.sign(round(expected.coefficients[term], 6)))
            said = _verdict(ratio, published, direction)
            rows.append(Agreement(factor.name, state, factor.states[reference], ratio, published, direction, said))
    return rows


def _first_common(codes: Codes) -> int:
    common = np.flatnonzero(np.bincount(codes) >= FEWEST_PATIENTS)
    return int(min(common, default=min(codes, default=0)))


def _verdict(local: Ratio, published: float | None, direction: int) -> Verdict:
    """A wide interval that holds the literature's value is no agreement, and one that holds 1 is no reversal."""
    if local.lower is None or local.upper is None:
        return "too few to tell"
    side = (local.lower > 1) - (local.upper < 1)
    if side * direction < 0:
        return "opposite here"
    if published is None:
        return "too few to tell" if not side else "agrees" if direction else "stronger here"
    if local.lower <= published <= local.upper:
        return "agrees" if side or local.upper / local.lower <= _NARROW else "too few to tell"
    return "stronger here" if side and (local.lower > published) == (side > 0) else "weaker here"
