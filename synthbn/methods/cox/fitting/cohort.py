"""The patients of a Cox fit: their follow-up, and their factors."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from synthbn.files.cohort.column import Column
from synthbn.files.cohort.column_states import LONGEST_LABEL
from synthbn.files.cohort.follow_up import (
    check_both_are_timed,
    check_event_ends_follow_up,
    read_endings,
    read_follow_up,
)
from synthbn.files.cohort.ids import check_ids
from synthbn.files.cohort.reader import read_patients
from synthbn.files.headers import key
from synthbn.files.table.reader import Table
from synthbn.methods.cox.fitting.factors import factor_of
from synthbn.methods.cox.options import OWN_STATES, FitOptions
from synthbn.methods.shared.rare_states import merged
from synthbn.model import units
from synthbn.model.answers import Option
from synthbn.model.arrays import Flags, Floats
from synthbn.model.disclosure import FEW, FEWEST_PATIENTS
from synthbn.model.patients import Patients
from synthbn.model.problems import Log, Place, quoted, refusal
from synthbn.model.spec import VariableSpec, variable_of
from synthbn.model.text import plural
from synthbn.model.variable import UNKNOWN, Variable
from synthbn.validation.exclusions import Exclusion, exclude

_MOST_ROWS = 200
_MOST_FACTORS = 200


@dataclass(frozen=True, eq=False)
class Cohort:
    """The patients who have every value. `per_unit` names the variables with one slope, whose states are only bands."""

    specs: dict[str, VariableSpec]
    variables: list[Variable]
    per_unit: set[str]
    patients: Patients
    time: Floats
    event: Flags
    left_out: tuple[Exclusion, ...]

    def counts(self, variable: Variable) -> NDArray[np.intp]:
        """The patients in each state."""
        return np.bincount(self.patients.codes[variable.name], minlength=len(variable.states))


def read_cohort(table: Table, listed: dict[str, VariableSpec], options: FitOptions, log: Log) -> Cohort:
    """`listed` are the factors in a file of variables."""
    reserved = [*options.columns.names, options.outcome]
    check_ids(table, options.ids, log)
    time = _read_times(table, options, log)
    positive = None if options.positive is None else str(options.positive)
    event, _ = read_endings(table, options.outcome, positive, options.competing, options.censored, log, compete=False)
    specs, per_unit = _factors(table, listed, options, reserved, log)
    if not specs:
        log.stop_on_errors()
    variables = [variable_of(name, spec) for name, spec in specs.items()]
    patients = read_patients(table, variables, log, reserved=reserved)
    for variable in variables:
        if variable.name in per_unit and not _has_closed_bands(variable):
            message = f'A per-unit term needs closed ranges as the states of "{variable.name}".'
            fix = 'write them as in ["30 to <50", "50 to 75"].'
            log.error("open-band", message, Place(str(options.variables)), fix)
    log.stop_on_errors()
    check_both_are_timed(table, options.columns, time, event, log)
    if options.positive is None and not options.censored:
        check_event_ends_follow_up(table, options.outcome, time, event, log)
    log.stop_on_errors()

    reasons = {"no follow-up time": np.isnan(time), "no outcome": np.isnan(event)}
    reasons |= {f'no value of "{name}"': patients.codes[name] == UNKNOWN for name in specs}
    reasons |= {f'a range and no number for "{name}"': np.isnan(patients.numbers[name]) for name in sorted(per_unit)}
    kept, left_out = exclude(reasons, table.rows)
    for lost in left_out:
        rows = ", ".join(map(str, lost.rows[:_MOST_ROWS])) + (" and more" if lost.count > _MOST_ROWS else "")
        message = f"Left out {plural(lost.count, 'patient')} with {lost.reason}: row{'s' * (lost.count > 1)} {rows}."
        log.warn("patients-left-out", message, table.place())
    if not kept.any():
        fix = "leave out the factors that are mostly missing."
        log.error("no-patients", "No patient has every value.", table.place(), fix)
    log.stop_on_errors()
    cohort = Cohort(specs, variables, per_unit, patients.take(kept), time[kept], event[kept] == 1, left_out)
    return _without_rare_states(cohort, {*listed, *per_unit}, table.place(), log)


def _without_rare_states(cohort: Cohort, fixed: set[str], place: Place, log: Log) -> Cohort:
    """The `fixed` variables keep their states, which are the user's own or mere bands."""
    specs, codes = dict(cohort.specs), dict(cohort.patients.codes)
    for variable in cohort.variables:
        name = variable.name
        if name in fixed or cohort.counts(variable).min() >= FEWEST_PATIENTS:
            continue
        if (merging := merged(variable, codes[name])) is None:
            message = (
                f'All but a few patients are in one state of "{name}". A coefficient that rests on {FEW} would show '
                "what happened to them."
            )
            log.private.error("rare-state", message, place, "leave this factor out.")
            continue
        new, codes[name] = merging
        specs[name] = VariableSpec(states=new.states, values=new.values, merged=new.merged, unit=new.unit)
        rare = compress(variable.states, cohort.counts(variable) < FEWEST_PATIENTS)
        message = f'In "{name}", {FEW} patients have {quoted(rare)}, so the states are {quoted(new.states)}.'
        log.private.warn("rare-states", message, place, "to merge them otherwise, give the states.", OWN_STATES)
    log.stop_on_errors()
    variables = [variable_of(name, spec) for name, spec in specs.items()]
    return replace(cohort, specs=specs, variables=variables, patients=replace(cohort.patients, codes=codes))


def _read_times(table: Table, options: FitOptions, log: Log) -> Floats:
    time, stated = read_follow_up(table, options.columns, None, log)
    unit, place = options.time_unit, Place(option="time_unit")
    scale = units.factor(stated, unit)
    if options.columns.start and scale is None:
        log.error("not-a-unit", f'"{unit}" is not a unit of time.', place, "use days or years.")
    elif options.columns.follow_up and scale != 1:
        message = f'The column "{options.columns.follow_up}" is in {stated} by its header, not in {unit}.'
        fix = "correct the header, or give the column's own unit."
        log.error("unit-conflict", message, place, fix, Option("time_unit", stated))
    return time * (scale or 1)


def _has_closed_bands(variable: Variable) -> bool:
    is_closed = all(np.isfinite([band.low, band.high]).all() for band, _ in variable.bands)
    return variable.is_numeric and (bool(variable.typical) or is_closed)


def _factors(
    table: Table, listed: dict[str, VariableSpec], options: FitOptions, reserved: list[str], log: Log
) -> tuple[dict[str, VariableSpec], set[str]]:
    """Those that are listed, then each column that is named; and which of them have a per-unit term."""
    specs, asked_per_unit = dict(listed), set(map(key, options.per_unit))
    known_as = {key(text): name for name, spec in listed.items() for text in (spec.column or name, name)}
    per_unit = {name for spelling, name in known_as.items() if spelling in asked_per_unit}
    for name in dict.fromkeys([*options.factors, *options.per_unit]):
        if key(name) in known_as or (column := table.require(name, log)) is None:
            continue
        if column in map(table.find, reserved):
            message = f'The column "{column}" is what is being predicted, so it cannot also be a factor.'
            log.error("outcome-as-factor", message, table.place(column=column), "leave it out of the factors.")
        elif factor := factor_of(Column(table, column), log, per_unit=key(name) in asked_per_unit):
            label = " ".join(column.split())[:LONGEST_LABEL]
            specs[label], has_one_slope = factor
            if has_one_slope:
                per_unit.add(label)
    if len(specs) > _MOST_FACTORS:
        message = f"There are {len(specs)} factors, and the limit is {_MOST_FACTORS}."
        raise refusal("past-limit", message, table.place(), "use fewer.")
    return specs, per_unit
