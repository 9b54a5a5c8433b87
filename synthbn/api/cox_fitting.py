"""cox, on a cohort: from its columns to a fitted model's file and tables."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

from synthbn.api.result import File, Result, Rows
from synthbn.files.cohort.follow_up import TimeColumns, read_endings, read_follow_up
from synthbn.files.cohort.ids import check_ids
from synthbn.files.cohort.opening import CohortSource, open_cohort
from synthbn.files.cohort.origin import warn_if_simulated
from synthbn.files.cohort.reader import read_patients
from synthbn.files.headers import key
from synthbn.files.model_file import read_variables
from synthbn.files.model_text import render
from synthbn.files.table.reader import Table
from synthbn.methods.cox.fitting.factors import factor_of
from synthbn.methods.cox.fitting.model import FittedCox, fit_model
from synthbn.model import units
from synthbn.model.arrays import Flags, Floats
from synthbn.model.finding import Z95
from synthbn.model.problems import Log, Place, refusal
from synthbn.model.spec import CoxOutcome, Model, ModelSpec, VariableSpec
from synthbn.model.text import fold, plural
from synthbn.model.variable import UNKNOWN, Variable
from synthbn.validation.exclusions import exclude
from synthbn.validation.roc import two_sided

_MOST_ROWS = 200
_COMPETING = (
    "add --competing censor for the risk if it could not happen, or --competing event to count it as the event. "
    "If it only means that follow-up ended, add --censored VALUE."
)


@dataclass(frozen=True)
class Endpoint:
    """The columns that say how each patient's follow-up ended, and how to read them."""

    times: TimeColumns
    time_unit: str
    outcome: str
    positive: str | None
    competing: Literal["censor", "event"] | None
    censored: Sequence[str]
    ids: Sequence[str]


def fitted(
    cohort: CohortSource,
    log: Log,
    endpoint: Endpoint,
    factors: Sequence[str],
    per_unit: Sequence[str],
    variables_file: File | None,
    sheet: str | None,
) -> Result[str]:
    outcome, reserved = endpoint.outcome, [*endpoint.times.names, endpoint.outcome]
    specs = {} if variables_file is None else dict(read_variables(Path(variables_file), log))
    expected = [*reserved, *factors, *per_unit, *(spec.column or name for name, spec in specs.items())]
    table, _ = open_cohort(cohort, [], log, sheet, expected)
    check_ids(table, endpoint.ids, log, counted=True)
    time, event = _read_endpoint(table, endpoint, log)
    continuous = _add_factors(specs, table, factors, per_unit, reserved, log)
    if not specs:
        log.stop_on_errors()
    name = outcome if fold(outcome) not in map(fold, specs) else f"{outcome} event"
    spec = ModelSpec(variables=specs, outcome=CoxOutcome(name=name, method="cox"))
    variables = list(Model(spec, lambda *_: Place()).variables.values())
    patients = read_patients(table, variables, log, reserved=reserved)
    for variable in (variable for variable in variables if variable.name in continuous):
        if not variable.is_numeric or not (variable.typical or _is_closed(variable)):
            message = f'A per-unit term needs closed ranges as the states of "{variable.name}".'
            log.error("open-band", message, Place(str(variables_file)), 'write them as in ["30 to <50", "50 to 75"].')
    log.stop_on_errors()

    reasons = {"no follow-up time": np.isnan(time), "no outcome": np.isnan(event)}
    reasons |= {f'no value of "{v.name}"': patients.codes[v.name] == UNKNOWN for v in variables}
    reasons |= {f'a range and no number for "{name}"': np.isnan(patients.numbers[name]) for name in sorted(continuous)}
    kept, left_out = _complete(reasons, table, log)
    model = fit_model(variables, continuous, patients.take(kept), time[kept], event[kept] == 1, table.place(), log)
    source = Path(table.name).name
    size = f"{plural(int(kept.sum()), 'patient')} with {plural(int(event[kept].sum()), 'event')}"
    about = f"Fitted with Efron ties on {size} in {source}; {int((~kept).sum()):,} were left out for missing values."
    if endpoint.competing == "censor":
        about += " Competing events were censored, so each risk overstates the real chance of the event."
    log.note("fitted", about)
    warn_if_simulated(table, "a model fitted on it says", log)
    title = f"Cox model of {name} in {source}"
    text = _text(model, specs, name=name, title=title, about=about, time_unit=endpoint.time_unit)
    details = {"Proportional hazards (Grambsch and Therneau)": _check_rows(model, log), "Left out": left_out}
    return Result(text, _ratio_rows(model), details=details)


def _read_endpoint(table: Table, endpoint: Endpoint, log: Log) -> tuple[Floats, Floats]:
    time, stated = read_follow_up(table, endpoint.times, None, log)
    if endpoint.times.start:
        if (scale := units.factor(stated, endpoint.time_unit)) is None:
            message = f'"{endpoint.time_unit}" is not a unit of time.'
            log.error("not-a-unit", message, Place(key="--time-unit"), "use days or years.")
        time = time * (scale or 1)
    elif units.factor(stated, endpoint.time_unit) != 1:
        message = f'The column "{endpoint.times.follow_up}" is in {stated} by its header, not in {endpoint.time_unit}.'
        fix = "give the column's own unit, or correct the header."
        log.error("unit-conflict", message, Place(key="--time-unit"), fix)
    positive, read = None if endpoint.positive is None else str(endpoint.positive), Log()
    event, _ = read_endings(table, endpoint.outcome, positive, endpoint.competing, endpoint.censored, read)
    # A Cox fit has no way to let another event compete, as validation has.
    log.extend(replace(it, fix=_COMPETING) if "--competing" in it.fix else it for it in read.problems)
    return time, event


def _is_closed(variable: Variable) -> bool:
    return all(np.isfinite([band.low, band.high]).all() for band, _ in variable.bands)


def _add_factors(
    specs: dict[str, VariableSpec],
    table: Table,
    factors: Sequence[str],
    per_unit: Sequence[str],
    reserved: list[str],
    log: Log,
) -> set[str]:
    """Give `specs` each column that is named. Returns the variables with a per-unit term."""
    listed = {key(text): name for name, spec in specs.items() for text in (spec.column or name, name)}
    continuous = {listed[key(name)] for name in per_unit if key(name) in listed}
    for name in dict.fromkeys([*factors, *per_unit]):
        if key(name) in listed or (column := table.require(name, log)) is None:
            continue
        if column in map(table.find, reserved):
            message = f'The column "{column}" is what is being predicted, so it cannot also be a factor.'
            log.error("outcome-as-factor", message, table.place(column=column), "leave it out of the factors.")
        elif found := factor_of(table, column, log, per_unit=key(name) in map(key, per_unit)):
            label = " ".join(column.split())[:200]
            specs[label] = found[0]
            continuous |= {label} if found[1] else set()
    if len(specs) > 200:
        message = f"There are {len(specs)} factors, and the limit is 200."
        raise refusal("past-limit", message, table.place(), "use fewer.")
    return continuous


def _complete(reasons: dict[str, Flags], table: Table, log: Log) -> tuple[Flags, Rows]:
    kept, exclusions = exclude(reasons, table.rows)
    for lost in exclusions:
        rows = ", ".join(map(str, lost.rows[:_MOST_ROWS])) + (" and more" if lost.count > _MOST_ROWS else "")
        message = f"Left out {plural(lost.count, 'patient')} with {lost.reason}: row{'s' * (lost.count > 1)} {rows}."
        log.warn("patients-left-out", message, table.place())
    if not kept.any():
        fix = "leave out the factors that are mostly missing."
        log.error("no-patients", "No patient has every value.", table.place(), fix)
        log.stop_on_errors()
    return kept, [{"reason": lost.reason, "patients": lost.count} for lost in exclusions]


def _text(model: FittedCox, specs: dict[str, VariableSpec], **words: str) -> str:
    coefficients: dict[str, Any] = {}
    for term, beta in zip(model.terms, model.fit.coefficients.tolist(), strict=True):
        if term.state is None:
            coefficients[term.variable.name] = beta
        else:
            coefficients.setdefault(term.variable.name, {})[term.variable.states[term.state]] = beta
    return render(
        "cox_fit.toml.j2",
        variables={
            name: spec.model_dump(exclude_defaults=True) | {"prevalence": model.prevalences[name].tolist()}
            for name, spec in specs.items()
        },
        centre=model.centre,
        times=model.times.tolist(),
        survival=model.survival.tolist(),
        coefficients=coefficients,
        **words,
    )


def _ratio_rows(model: FittedCox) -> Rows:
    rows = []
    errors = np.sqrt(np.diag(model.fit.covariance)).tolist()
    for term, beta, se in zip(model.terms, model.fit.coefficients.tolist(), errors, strict=True):
        states = term.variable.states
        ratio, lower, upper = np.exp(np.clip([beta, beta - Z95 * se, beta + Z95 * se], -700, 700)).tolist()
        rows.append(
            {
                "variable": term.variable.name,
                "comparison": "per 1" if term.state is None else f"{states[term.state]} vs {states[0]}",
                "coefficient": beta,
                "se": se,
                "hazard_ratio": ratio,
                "lower": lower,
                "upper": upper,
                "p": two_sided(beta / se),
            }
        )
    return rows


def _check_rows(model: FittedCox, log: Log) -> Rows:
    for name, test in model.checks[:-1]:
        if test and test.p < 0.05:
            message = f'The hazard ratio of "{name}" seems to change with time (p = {test.p:.2g}).'
            fix = "the model averages it, so validate at the horizon for which it will be used."
            log.warn("changing-hazard", message, fix=fix)
    return [
        {"variable": name, "chi2": test and test.statistic, "df": test and test.df, "p": test and test.p}
        for name, test in model.checks
    ]
