"""A Cox model of a cohort's factors, with its baseline and a check of proportional hazards."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
from scipy.special import chdtrc

from synthbn.methods.cox.fitting.baseline import TOLERANCE, Baseline, ExactBaseline, shared_baseline
from synthbn.methods.cox.fitting.cohort import Cohort
from synthbn.methods.cox.options import OWN_STATES
from synthbn.model.arrays import Floats
from synthbn.model.disclosure import FEWEST_PATIENTS, too_few
from synthbn.model.patients import Patients
from synthbn.model.problems import Log, Place, quoted, refusal
from synthbn.model.text import plural
from synthbn.model.variable import Variable
from synthbn.validation.cox_regression import CoxFit, NoFit, RiskSets, fit_cox

_MOST_TERMS = 500
_EVENTS_PER_TERM = 10


@dataclass(frozen=True)
class FittedTerm:
    """A state against the variable's first or, with no state, one unit of its number."""

    variable: Variable
    state: int | None = None

    def __str__(self) -> str:
        return self.variable.name + ("" if self.state is None else f" = {self.variable.states[self.state]}")


@dataclass(frozen=True)
class ChiSquare:
    statistic: float
    df: int
    p: float


@dataclass(frozen=True, eq=False)
class FittedCox:
    """`survival` is that of a patient whose linear predictor is `centre`, or with no centre, at every reference."""

    terms: list[FittedTerm]
    fit: CoxFit
    baseline: Baseline
    survival: Floats
    centre: float | None
    checks: list[tuple[str, ChiSquare | None]]
    """Proportional hazards: each variable's test, then that of them all."""


def fit_model(cohort: Cohort, place: Place, log: Log) -> FittedCox:
    if not cohort.time.any():
        message = "No patient has a follow-up time above 0."
        raise refusal("no-follow-up", message, place, "check the column of follow-up times.")
    if too_few(events := int(cohort.event.sum())):
        message = f"A model fitted on {plural(events, 'event')} would show when those patients had it."
        raise refusal("few-events", message, place, f"give a cohort with at least {FEWEST_PATIENTS} events.")
    terms = _terms(cohort, place, log)
    design = np.column_stack([_column(term, cohort.patients) for term in terms])
    try:
        fit = fit_cox(design, cohort.time, cohort.event)
    except NoFit as error:
        if not error.columns:
            raise refusal("no-fit", str(error), place, "check the outcome.") from None
        message = f"{error} It concerns {quoted(str(terms[j]) for j in error.columns)}."
        raise refusal("no-fit", message, place, "leave the factor out, or merge its states.", OWN_STATES) from None
    if events < _EVENTS_PER_TERM * len(terms):
        size = f"{plural(events, 'event')} for {plural(len(terms), 'coefficient')}"
        message = f"With {size}, the model will do worse on new patients than on these."
        log.warn("few-events", message, place, "use fewer factors or states.")
    sets = RiskSets(design, cohort.time, cohort.event)
    baseline = shared_baseline(_exact_baseline(sets, fit.coefficients), cohort.time)
    if baseline.error > TOLERANCE:
        message = (
            f"No step of the baseline may rest on fewer than {FEWEST_PATIENTS} events, and here single events move it "
            f"far. So some risks differ from the exact fit's by more than {TOLERANCE}: at worst by "
            f"{baseline.error:.3f}, at time {baseline.worst_time:.4g}."
        )
        log.private.warn("coarse-baseline", message, place, "avoid horizons at which few patients were still followed.")
    centre = float(sets.means @ fit.coefficients)
    # Far from the patients, as at an age of 0, a survival rounds to 0 or 1.
    at_means = bool(cohort.per_unit) or abs(centre) > 3
    survival = np.exp(-baseline.hazard * (1.0 if at_means else np.exp(-centre))).clip(np.finfo(float).tiny)
    groups = [[j for j, term in enumerate(terms) if term.variable is variable] for variable in cohort.variables]
    tests = _proportional_hazards(sets, fit.coefficients, [*groups, range(len(terms))])
    checks = list(zip([*cohort.specs, "all together"], tests, strict=True))
    for name, test in checks[:-1]:
        if test and test.p < 0.05:
            message = f'The hazard ratio of "{name}" seems to change with time (p = {test.p:.2g}).'
            fix = "the model averages it, so validate at the horizon for which it will be used."
            log.warn("changing-hazard", message, fix=fix)
    return FittedCox(terms, fit, baseline, survival, centre if at_means else None, checks)


def _terms(cohort: Cohort, place: Place, log: Log) -> list[FittedTerm]:
    terms = []
    for variable in cohort.variables:
        if variable.name in cohort.per_unit:
            terms.append(FittedTerm(variable))
            continue
        terms += [FittedTerm(variable, state) for state in range(1, len(variable.states))]
        if empty := [state for state, count in zip(variable.states, cohort.counts(variable), strict=True) if not count]:
            message = f'None of the patients in the fit is in the state {quoted(empty)} of "{variable.name}".'
            log.private.error("empty-state", message, place, "remove that state, or merge it with another.", OWN_STATES)
        if rare := list(compress(variable.states, too_few(cohort.counts(variable)))):
            message = (
                f"Fewer than {FEWEST_PATIENTS} of the patients in the fit are in the state {quoted(rare)} of "
                f'"{variable.name}", so its coefficient would show what happened to them.'
            )
            fix = "merge that state with another, or leave the factor out."
            log.private.error("rare-state", message, place, fix, OWN_STATES)
    if len(terms) > _MOST_TERMS:
        message = f"The model has {len(terms)} coefficients, and the limit is {_MOST_TERMS}."
        log.error("past-limit", message, place, "use fewer.")
    log.stop_on_errors()
    return terms


def _column(term: FittedTerm, patients: Patients) -> Floats:
    name = term.variable.name
    return patients.numbers[name] if term.state is None else (patients.codes[name] == term.state).astype(np.float64)


def _exact_baseline(sets: RiskSets, coefficients: Floats) -> ExactBaseline:
    """That of a patient at the means. Ties are treated as in Efron's likelihood, the default of R's survfit.coxph."""
    ratios = np.exp(sets.x @ (coefficients * sets.ranges))
    return ExactBaseline(sets.time[sets.events][::-1], np.cumsum(1 / sets.at_risk(ratios)[::-1]), ratios)


def _proportional_hazards(
    sets: RiskSets, coefficients: Floats, groups: Sequence[Sequence[int]]
) -> list[ChiSquare | None]:
    """For each group of columns, the score test that its coefficients change with time. None where it is undefined.

    Grambsch and Therneau, Biometrika 1994;81:515, with time on the Kaplan-Meier scale, as in R's cox.zph.
    """
    beta, time = coefficients * sets.ranges, _kaplan_meier_time(sets)
    time -= time.mean()
    _, information = sets.derivatives(beta)
    score, mixed = sets.derivatives(beta, time)
    whole = sets.derivatives(beta, time**2)[1]
    variance = whole - mixed @ np.linalg.solve(information, mixed)
    tests: list[ChiSquare | None] = []
    for columns in map(list, groups):
        part = variance[np.ix_(columns, columns)]
        if np.linalg.eigvalsh(part)[0] <= 1e-10 * np.diag(information)[columns].min():
            tests.append(None)
        else:
            statistic = float(score[columns] @ np.linalg.solve(part, score[columns]))
            tests.append(ChiSquare(statistic, len(columns), float(chdtrc(len(columns), statistic))))
    return tests


def _kaplan_meier_time(sets: RiskSets) -> Floats:
    """1 - Kaplan-Meier survival just before each event."""
    surviving = (1 - np.bincount(sets.tie) / (sets.last[sets.starts] + 1))[::-1]
    before: Floats = np.cumprod(np.append(1.0, surviving[:-1]))[::-1]
    return 1 - before[sets.tie]
