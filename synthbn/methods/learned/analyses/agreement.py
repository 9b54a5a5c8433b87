"""Where the local patients agree with the literature network, and where they do not."""

from dataclasses import replace
from math import exp

import numpy as np

from synthbn.methods.learned.analyses.odds import ALIKE, complete_cases, design_of, with_interval
from synthbn.methods.learned.literature import Literature
from synthbn.model.learned_analyses import Agreement, LiteratureCheck, Ratio, Verdict
from synthbn.model.patients import Patients
from synthbn.model.variable import Variable
from synthbn.validation.logistic_regression import fit_logistic

LEAST_EVENTS = 5
"""With fewer patients who had the event, or fewer who did not, no odds ratio is given. With fewer than that
for each coefficient, each variable is fitted alone (Vittinghoff and McCulloch, Am J Epidemiol 2007;165:710)."""
_NARROW = 4.0
"""An interval whose ends are within this factor confirms the literature even if it includes 1."""


def against_literature(literature: Literature, patients: Patients, outcome: Variable) -> LiteratureCheck:
    """Each regression on the shared variables is fitted twice: to the events, and to the literature's risks.

    So both odds ratios are adjusted alike, in the same patients, whatever the literature's own measure or cut points.
    """
    factors = [literature.variable(column) for column in literature.names if column in patients.codes]
    names = tuple(factor.name for factor in factors)
    cases, event = complete_cases(patients, outcome, names)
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
    cases, event = complete_cases(patients, outcome, [factor.name for factor in factors])
    columns = [cases.codes_of(factor.name) for factor in factors]
    design, terms = design_of(columns)
    enough = min(event.sum(), (~event).sum()) >= LEAST_EVENTS
    local = fit_logistic(design, event, firth=True) if enough else None
    expected = None
    if local and literature.network.calibrated:
        expected = fit_logistic(design, literature.chances(literature.outcome, cases)[:, -1].clip(1e-6, 1 - 1e-6))
    none = Ratio(len(event), int(event.sum()), reason=ALIKE if enough else "too few complete cases")
    rows = []
    for place, factor in enumerate(factors):
        reference = int(min(columns[place], default=0))
        each = Patients(len(factor.states), {factor.name: np.arange(len(factor.states), dtype=np.int16)})
        alone = literature.chances(literature.outcome, each)[:, -1]
        for code, state in enumerate(factor.states):
            if code == reference:
                continue
            ratio, published, direction = none, None, int(np.sign(round(alone[code] - alone[reference], 12)))
            if local and (place, code) in terms:
                term = terms.index((place, code))
                ratio = with_interval(event, local, term)
                if expected:
                    published = exp(expected.coefficients[term])
                    direction = int(np.sign(round(expected.coefficients[term], 6)))
            elif local:
                ratio = replace(none, reason=f'no complete case has "{state}"')
            said = verdict(ratio, published, direction)
            rows.append(Agreement(factor.name, state, factor.states[reference], ratio, published, direction, said))
    return rows


def verdict(local: Ratio, published: float | None, direction: int) -> Verdict:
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
