"""A cohort as a sample to learn from: which columns, which outcomes, and which method fits its gaps."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median_low

import numpy as np

from synthbn.files.cohort.column import Column
from synthbn.files.cohort.header import unit_in_header
from synthbn.files.cohort.open_bands import Expected, expected_by
from synthbn.files.cohort.origin import SIMULATED_COLUMN, rows_hash, warn_if_simulated
from synthbn.files.cohort.time_columns import NO_FOLLOW_UP, behaves_as_follow_up, is_headed_as_follow_up, speaks_of_time
from synthbn.files.table.reader import Table
from synthbn.methods.learned.literature import Literature, match_literature
from synthbn.methods.learned.plan import ColumnPlan, OutcomePlan, Plan
from synthbn.methods.learned.reading.columns import (
    ALL_ALIKE,
    FOLLOW_UP,
    Reading,
    as_outcome,
    is_outcome_header,
    read_column,
    read_states,
    unusable,
    unwanted,
)
from synthbn.methods.learned.reading.plan import At, Questions, named_columns, read_questions
from synthbn.methods.learned.reading.rare_states import without_rare_states
from synthbn.methods.learned.sample import Sample
from synthbn.methods.shared.rare_states import state_counts
from synthbn.model import units
from synthbn.model.answers import Option
from synthbn.model.arrays import Codes
from synthbn.model.disclosure import FEWEST_PATIENTS, too_few
from synthbn.model.network import Network
from synthbn.model.patients import Patients
from synthbn.model.problems import NOWHERE, Log, quoted, refusal
from synthbn.model.provenance import UNNAMED_OUTCOME
from synthbn.model.text import fold, plural
from synthbn.model.variable import UNKNOWN

LEAST_PATIENTS = 20
MOST_VARIABLES = 200
_FEW_GAPS = 0.05
_MOST_MISSING = {"em": 0.2, "layered": 0.5}
_IMPUTATIONS = {
    "draw": "each drawn at random given the patient's other values and outcomes",
    "mode": "a number by regression on the other factors and a category as its commonest state, which overstates it",
}


@dataclass(frozen=True, eq=False)
class Study:
    """In the `plan`, each name is a variable's own, and the method, score and outcomes are settled."""

    sample: Sample
    plan: Plan
    at: At
    questions: Questions
    literature: Literature | None
    left_out: dict[str, str]
    cohort: str
    rows_hash: str


def read_study(
    table: Table,
    plan: Plan,
    at: At,
    published: Network | None,
    log: Log,
    follow_up: Sequence[str] = (),
    as_typed: Sequence[str] = (),
) -> Study:
    """All that can be checked before the long runs. `published` is the plan's literature network."""
    literature = _literature(published, table, plan, at, log) if published else None
    _check_size(len(table), 2, table, log)
    readings, left_out = _read_columns(table, plan, at, literature, as_typed, log)
    _check_size(len(table), len(readings), table, log, left_out)
    is_guess = False
    if not plan.outcomes:
        outcome, is_guess = _guess_outcome([n for n in readings if n not in map(table.find, follow_up)], plan, log)
        plan = plan.model_copy(update={"outcomes": {outcome: OutcomePlan()}})
    for name, asked in plan.outcomes.items():
        readings[name] = as_outcome(readings[name], asked, at, log, is_guess=is_guess)
    times = _follow_up_columns(table, readings, plan, follow_up, log, is_guess=is_guess)
    for name in times - dict(named_columns(plan)).keys():
        left_out[name] = FOLLOW_UP
        del readings[name]
    gaps = {name: float((reading.codes == UNKNOWN).mean()) for name, reading in readings.items()}
    plan = _with_method(plan, gaps, is_guess, log)
    left_out |= _too_incomplete(gaps, plan, at, log)
    names = sorted(readings.keys() - left_out.keys(), key=lambda name: (fold(name), name))
    codes = {name: readings[name].codes for name in names}
    numbers = {name: measured for name in names if (measured := readings[name].numbers) is not None}
    sample = Sample(
        tuple(readings[name].variable for name in names),
        Patients(len(table), codes, numbers),
        tuple(plan.outcomes),
        _known_later(codes, times, plan, log),
        {name: bins for name in names if (bins := readings[name].bins)},
    )
    sample = _with_outcomes(sample, plan, log) if plan.method == "layered" else sample
    _check_size(sample.patients.size, 2, table, log)
    _check_events(sample, table, log)
    sample = without_rare_states(sample, list(literature.names) if literature else [], log)
    left_out |= _all_alike([name for name in names if name not in sample.names], plan, at, log)
    if plan.method == "layered":
        _note_imputation(sample, plan, log)
    _check_size(sample.patients.size, len(sample.factors) + 1, table, log, left_out)
    left_out = dict(sorted(left_out.items()))
    for reason in dict.fromkeys(left_out.values()):
        message = f"Left out ({reason}): {quoted(name for name in left_out if left_out[name] == reason)}."
        log.note("unused-columns", message)
    questions = read_questions(plan, sample.variables, at, log)
    log.stop_on_errors()
    if literature:
        used = {column: name for column, name in literature.names.items() if column in sample.names}
        literature = replace(literature, names=used)
    warn_if_simulated(table, "a network learned from it says", log)
    return Study(sample, plan, at, questions, literature, left_out, Path(table.name).name, rows_hash(table))


def _literature(published: Network, table: Table, plan: Plan, at: At, log: Log) -> Literature:
    if not plan.outcomes:
        message = "With a literature network, the outcome that its risk is about must be named."
        fix = "name it, or add an [outcomes.COLUMN] section to the plan."
        raise refusal("no-outcome", message, at("literature"), fix, Option("outcomes"))
    columns = [name for name in sorted(table.headers) if _is_in_plan(name, plan) and name not in plan.outcomes]
    literature = match_literature(published, columns, next(iter(plan.outcomes)), plan.literature_weight, log)
    log.stop_on_errors()
    return literature


def _check_size(patients: int, variables: int, table: Table, log: Log, left_out: dict[str, str] | None = None) -> None:
    if patients < LEAST_PATIENTS:
        message = f"The cohort has {plural(patients, 'patient')} to learn from, which is too few."
        fix = f"give at least {LEAST_PATIENTS}; a firm network needs hundreds."
        log.error("few-patients", message, table.place(), fix)
    log.stop_on_errors()
    if variables < 2:
        why = "".join(f' "{name}" is {reason}.' for name, reason in list((left_out or {}).items())[:20])
        message = f"A network needs an outcome, and a column that is known before it.{why}"
        log.error("no-outcome", message, table.place(), "check the sheet, or list the columns in a plan.")
    if variables > MOST_VARIABLES:
        message = f"The cohort has {variables:,} usable columns, and a network may have {MOST_VARIABLES}."
        log.error("past-limit", message, table.place(), "list the columns to use in a plan.")
    log.stop_on_errors()


def _check_events(sample: Sample, table: Table, log: Log) -> None:
    for variable in (variable for variable in sample.variables if variable.name in sample.outcomes):
        *others, events = state_counts(variable, sample.patients.codes[variable.name]).tolist()
        if min(events, sum(others)) < FEWEST_PATIENTS:
            message = (
                f'"{variable.name}" is "{variable.states[-1]}" for {plural(events, "patient")}, and known to be '
                f"otherwise for {sum(others):,}. A network learned from so few would show who they are."
            )
            fix = f"give at least {FEWEST_PATIENTS} patients with the event and as many without, or another outcome."
            log.private.error("few-patients", message, table.place(column=variable.name), fix)
    log.stop_on_errors()


def _all_alike(names: list[str], plan: Plan, at: At, log: Log) -> dict[str, str]:
    for name in names:
        if any(name in arc for arc in plan.required):
            message = f'"{name}" has a required arc, but is left out: it is {ALL_ALIKE}.'
            log.error("unusable-column", message, at("required"), "remove the arc.")
    return dict.fromkeys(names, ALL_ALIKE)


def _is_in_plan(name: str, plan: Plan) -> bool:
    """A plan that lists columns or layers uses no others."""
    return name not in plan.leave_out and (not (plan.columns or plan.layers) or name in dict(named_columns(plan)))


def _read_columns(
    table: Table, plan: Plan, at: At, literature: Literature | None, as_typed: Sequence[str], log: Log
) -> tuple[dict[str, Reading], dict[str, str]]:
    asked, readings, left_out = dict(named_columns(plan)), {}, {}
    for name in table.headers:
        if name == table.find(SIMULATED_COLUMN) and name not in asked:
            left_out[name] = "the mark of simulated patients"
            continue
        if not _is_in_plan(name, plan):
            left_out[name] = "not in the plan"
            continue
        column, own = Column(table, name), plan.variables.get(name, ColumnPlan())
        has_states = own.cuts or own.labels or own.states
        if literature and name in literature.names:
            if has_states or own.bins:
                message = f'"{name}" has its states from the literature network.'
                log.error("conflicting-keys", message, at("variables", name), "remove its states from the plan.")
            readings[name] = read_states(
                column, literature.variable(name), log, expected=_expected(literature, as_typed)
            )
            continue
        reason = (None if name in asked else unwanted(column)) or (None if has_states else unusable(column))
        if reason and name in asked:
            fix = f'leave it out, or give its states under [variables."{name}"] in a plan.'
            log.error("unusable-column", f'"{name}" cannot be used: it is {reason}.', at(*asked[name]), fix)
        elif reason:
            left_out[name] = reason
        elif reading := read_column(column, own, plan.bins, at, log):
            readings[name] = reading
    for name in plan.variables.keys() & readings.keys():
        readings[name] = _described(readings[name], table.headers[name], plan.variables[name], at, log)
    return readings, left_out


def _described(reading: Reading, header: str, asked: ColumnPlan, at: At, log: Log) -> Reading:
    """With the plan's unit. A variable that the plan names is still found by its header, in another cohort."""
    variable = reading.variable
    own_unit = variable.band_unit or unit_in_header(header)
    if asked.unit and own_unit and units.factor(own_unit, asked.unit) != 1:
        message = f'The numbers of "{header}" are in {own_unit}, not {asked.unit}.'
        log.error("unit-conflict", message, at("variables", variable.name, "unit"), "give the column's own unit.")
    aliases = (*variable.aliases, header) if asked.name else variable.aliases
    return replace(reading, variable=replace(variable, aliases=aliases, unit=asked.unit or variable.unit))


def _expected(literature: Literature, as_typed: Sequence[str]) -> Expected:
    """Its factors go by their columns' names here."""
    own = expected_by(literature.network, as_typed)
    return replace(own, shares=lambda column: own.shares(literature.names[column]))


def _follow_up_columns(
    table: Table, readings: dict[str, Reading], plan: Plan, follow_up: Sequence[str], log: Log, *, is_guess: bool
) -> set[str]:
    """Those that are named or headed so, or behave so. It asks about one whose header does not speak of time."""
    named = [table.require(name, log) for name in follow_up if fold(name) != NO_FOLLOW_UP]
    columns = [Column(table, name) for name in readings if name not in plan.outcomes]
    times = {column.name for column in columns if column.name in named or is_headed_as_follow_up(column)}
    if is_guess or any(problem.code == "which-event" for problem in log.problems):
        return times
    outcomes = [readings[name] for name in plan.outcomes]
    observed = [np.where(o.codes == UNKNOWN, np.nan, o.codes == len(o.variable.states) - 1) for o in outcomes]
    for column in columns:
        name = column.name
        is_settled = name in times or plan.variables.get(name, ColumnPlan()).evidence is not None
        if is_settled or not any(behaves_as_follow_up(column, each) for each in observed):
            continue
        if speaks_of_time(name):
            times.add(name)
        elif NO_FOLLOW_UP not in map(fold, follow_up):
            message = f'"{name}" behaves as a follow-up time does: it is cut short in the patients with the event.'
            fix = "say whether it is one. A network that predicts from it would look better than it is."
            answers = (
                Option("follow_up", name, "if it is"),
                Option("follow_up", NO_FOLLOW_UP, "if it is known in advance"),
            )
            log.error("which-follow-up", message, column.table.place(column=name), fix, *answers)
    return times


def _guess_outcome(names: Collection[str], plan: Plan, log: Log) -> tuple[str, bool]:
    """A column, and whether nothing but its position speaks for it."""
    among = [*plan.layers.values()][-1] if plan.layers else list(names)
    evident = sorted((name for name in among if is_outcome_header(name)), key=lambda n: ("outcome" not in fold(n), n))
    outcome = evident[0] if evident else among[-1]
    plainest = [name for name in evident if "outcome" in fold(name)] or evident
    if len(plainest) == 1 or len(among) == 1:
        log.note("outcome-by-header", f'No outcome was named, and "{outcome}" is the only column that fits.')
    else:
        message = f'No outcome was named. "{outcome}" stands in for one, and must be confirmed before a risk is given.'
        log.warn(UNNAMED_OUTCOME, message, NOWHERE, "name the outcome.", Option("outcomes"))
    return outcome, not evident and len(among) > 1


def _with_method(plan: Plan, gaps: dict[str, float], is_guess: bool, log: Log) -> Plan:
    method = plan.method or ("layered" if plan.score == "k2" or "imputation" in plan.model_fields_set else None)
    if method is None:
        # Imputation treats an outcome apart, and a mere guess at one must not change the arcs.
        suits = max(gaps.values()) <= _FEW_GAPS and not is_guess and not any(gaps[name] for name in plan.outcomes)
        method = "layered" if suits or not any(gaps.values()) else "em"
        if method == "em":
            message = "Values are missing, so the network is learned by structural EM."
            fix = 'for one imputation and bootstraps instead, set method = "layered" in a plan.'
            log.note("em-chosen", message, fix=fix)
    size = plan.equivalent_size or (1.0 if method == "em" else None)
    score = plan.score or ("bic" if method == "em" else "k2")
    return plan.model_copy(update={"method": method, "score": score, "equivalent_size": size})


def _too_incomplete(gaps: dict[str, float], plan: Plan, at: At, log: Log) -> dict[str, str]:
    """Where every column has about as many gaps as the usual limit, chance alone would pick those to drop."""
    usual = max(_MOST_MISSING[plan.method or "em"], min(1.5 * median_low(gaps.values()), 0.9))
    limit = usual if plan.max_missing is None else plan.max_missing
    over = [name for name, share in gaps.items() if share > limit and name not in plan.outcomes]
    for name in over:
        if any(name in arc for arc in plan.required):
            message = f'"{name}" has a required arc, but is left out: {gaps[name]:.0%} of it is missing.'
            log.error("unusable-column", message, at("required"), "remove the arc, or raise max_missing.")
    for name in plan.outcomes:
        if gaps[name] == 1:
            message = f'No patient has a value of "{name}".'
            log.error("unusable-column", message, at("outcomes", name), "choose another outcome.")
    return dict.fromkeys(over, f"more than {limit:.0%} missing")


def _restates(column: Codes, outcome: Codes) -> bool:
    """Whether the column gives the outcome without exception, as a score does of an outcome defined by it."""
    pairs = np.stack([column, outcome])[:, (column != UNKNOWN) & (outcome != UNKNOWN)]
    is_telling = pairs.shape[1] >= LEAST_PATIENTS and (np.bincount(pairs[1]) >= LEAST_PATIENTS / 2).sum() > 1
    return bool(is_telling) and np.unique(pairs, axis=1).shape[1] == len(np.unique(pairs[0]))


def _known_later(codes: dict[str, Codes], times: set[str], plan: Plan, log: Log) -> frozenset[str]:
    layer_of = {name: number for number, members in enumerate(plan.layers.values()) for name in members}
    first = min(layer_of.get(name, len(plan.layers)) for name in plan.outcomes)

    def is_later(name: str) -> bool:
        if (evidence := plan.variables.get(name, ColumnPlan()).evidence) is not None:
            return not evidence
        layer = layer_of.get(name, first)
        is_outcome = is_outcome_header(name) or any(_restates(codes[name], codes[each]) for each in plan.outcomes)
        return name in times or layer > first or (layer == first and is_outcome)

    if later := [name for name in codes if name not in plan.outcomes and is_later(name)]:
        message = (
            f"In the network, but never used to predict, as it seems to follow or restate an outcome: {quoted(later)}."
        )
        log.note("restates-outcome", message, fix="if one is known in advance, set evidence = true for it in a plan.")
    return frozenset(later)


def _with_outcomes(sample: Sample, plan: Plan, log: Log) -> Sample:
    lacking = sample.patients.incomplete(sample.outcomes)
    if lacking.any():
        message = f"Left out: {plural(int(lacking.sum()), 'patient')} with a blank outcome, which is never imputed."
        fix = 'to keep them, give the outcome a dropout state in a plan, or set method = "em".'
        (log.private if too_few(int(lacking.sum())) else log).warn("patients-left-out", message, fix=fix)
        sample = sample.take(~lacking)
        sample = sample.binned_on(np.ones(sample.patients.size, dtype=np.bool_))
    return sample


def _note_imputation(sample: Sample, plan: Plan, log: Log) -> None:
    gaps = (sample.observed == UNKNOWN).sum(axis=1)
    if imputed := int(gaps.sum()):
        how = _IMPUTATIONS[plan.imputation]
        message = f"Imputed once: {plural(imputed, 'missing value')}, {how}. The bootstraps treat them as known."
        # The total, less the counts that the report gives, would be those that it holds back.
        (log.private if too_few(gaps).any() else log).note("imputed", message)
