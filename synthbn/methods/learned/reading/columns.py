"""One column as a variable to learn from: whether it can be one, its states, and each patient's."""

import re
from dataclasses import dataclass, replace

import numpy as np

from synthbn.files.cells import as_number, is_date, is_missing
from synthbn.files.cohort.codes import says_no_outcome
from synthbn.files.cohort.column import Column
from synthbn.files.cohort.column_states import (
    LONGEST_LABEL,
    MOST_STATES,
    distinct_labels,
    is_measured,
    ordered_states,
    refuse_codes,
)
from synthbn.files.cohort.events import plain_event
from synthbn.files.cohort.header import header_words
from synthbn.files.cohort.ids import is_id_header
from synthbn.files.cohort.open_bands import Expected
from synthbn.files.cohort.reader import read_numbers, read_patients
from synthbn.files.cohort.time_columns import ENDPOINT, is_headed_as_follow_up
from synthbn.methods.learned.plan import ColumnPlan, OutcomePlan
from synthbn.methods.learned.reading.plan import At
from synthbn.methods.learned.sample import banded, quantile_cuts
from synthbn.model.answers import Option
from synthbn.model.arrays import Codes, Floats
from synthbn.model.disclosure import too_few
from synthbn.model.problems import NOWHERE, Log, quoted, suggest
from synthbn.model.text import fold, plural
from synthbn.model.variable import UNKNOWN, Variable

_PERSONAL = re.compile(
    r"(.* )?(id|identifier|mrn|uuid|surname|initials|e ?mail|phone|telephone|address|post ?code|zip( code)?)"
    r"|((patient|first|last|full|family|given) ?)?name|id .*|row ?(names?|number)?|index|unnamed \d+"
)
_DATED = re.compile(r"(.* )?(date|dob)( .*)?")
_OUTCOME = re.compile(
    r"(.* )?(outcome|endpoint|event|death|dead|died|deceased|mortality|relapsed?|recur|recurred|recurrence|progressed"
    rf"|progression|survived|alive|censored|mace)( .*)?|((vital|{ENDPOINT}) ?)?status|{ENDPOINT}|target|cens|censor"
    r"|cnsr"
)
_EARLIER = re.compile(r"\b(prior|previous|past|history|family|baseline)\b")
FOLLOW_UP = "a follow-up time, which is not known in advance"
ALL_ALIKE = "the same for everyone, or nearly"
"""One reason for both, which would otherwise tell that a few patients differ."""
_IF_TRUE = "give this column's cuts or labels in a plan."


def is_outcome_header(header: str) -> bool:
    return bool(_OUTCOME.fullmatch(words := header_words(header))) and not _EARLIER.search(words)


def unwanted(column: Column) -> str | None:
    """Why a column is better left out, unless a plan asks for it."""
    header, typed = column.table.headers[column.name], column.parse(as_number)
    numbers = typed[column.index]
    counts_rows = len(np.unique(numbers)) == len(numbers) and (numbers % 1 == 0).all()
    if not header.strip():
        return "a column with no header"
    if header != column.name and header in column.table.headers:
        return f'a second column called "{header}"'
    if is_id_header(header) or _PERSONAL.fullmatch(header_words(header)):
        return "an identifier"
    if counts_rows and (np.ptp(numbers) < 1.2 * len(numbers) or (np.diff(numbers) > 0).all()):
        return "an identifier"
    if _DATED.fullmatch(header_words(header)):
        return "a date"
    return FOLLOW_UP if is_headed_as_follow_up(column) else None


def unusable(column: Column) -> str | None:
    """Why a column's values cannot be states as they are."""
    typed = column.parse(as_number)
    words = {fold(text) for text, number in zip(column.texts, typed, strict=True) if np.isnan(number)}
    words = {text for text in words if not is_missing(text)}
    count = len(words) + len(np.unique(typed[~np.isnan(typed)]))
    filled = int(np.array([not is_missing(text) for text in column.texts])[column.index].sum())
    if count < 2:
        return ALL_ALIKE if count else "empty"
    if sum(map(is_date, words)) > count / 2:
        return "a date"
    if is_measured(typed) and len(words) < count / 2:
        return None
    is_free = count > min(MOST_STATES, filled / 2) or any(len(text) > LONGEST_LABEL for text in words)
    return "free text, or too many values to be states" if words and is_free else None


@dataclass(frozen=True, eq=False)
class Reading:
    """`numbers` are those behind bands. With `bins`, the bands are quantiles."""

    variable: Variable
    codes: Codes
    numbers: Floats | None = None
    bins: int | None = None


def read_column(column: Column, asked: ColumnPlan, bins: int, at: At, log: Log) -> Reading | None:
    """None follows an error."""
    name, table, typed = column.name, column.table, column.parse(as_number)
    if asked.cuts:
        variable = banded(name, asked.cuts)
    elif asked.labels:
        values: dict[str, tuple[str, ...]] = {}
        for code, state in asked.labels.items():
            values[state] = (*values.get(state, ()), code)
        variable = Variable(name, tuple(values), values)
    elif not asked.states and (asked.bins or is_measured(typed)):
        return _in_quantiles(column, typed, asked.bins or bins, log)
    else:
        variable = Variable(name, asked.states or ordered_states(distinct_labels(column, typed)))
        refuse_codes(column, typed, log, _IF_TRUE, measured=is_measured(typed))
    if fault := next(variable.faults(), None) or ("there is only one state." if len(variable.states) < 2 else None):
        place = at("variables", name) if asked != ColumnPlan() else table.place(column=name)
        fix = "correct the values, give its states in a plan, or leave it out."
        log.private.error("bad-states", f'In "{name}", {fault}', place, fix)
        return None
    return read_states(column, variable, log, advice="change [variables] in the plan.")


def read_states(
    column: Column, variable: Variable, log: Log, advice: str = "", expected: Expected | None = None
) -> Reading:
    patients = read_patients(column.table, [variable], log.private, advice=advice, expected=expected)
    has_bands = any(not band.is_point for band, _ in variable.bands)
    return Reading(variable, patients.codes_of(column.name), patients.numbers.get(column.name) if has_bands else None)


def _in_quantiles(column: Column, typed: Floats, bins: int, log: Log) -> Reading | None:
    numbers = read_numbers(column.table, column.name, log.private)
    refuse_codes(column, typed, log, _IF_TRUE, measured=is_measured(typed))
    if not (cuts := quantile_cuts(numbers, bins)):
        message = f'"{column.name}" has no two numbers to cut between.'
        log.error("constant", message, column.table.place(column=column.name), "remove its bins from the plan.")
        return None
    variable = banded(column.name, cuts)
    return Reading(variable, variable.locate(numbers), numbers, bins)


def as_outcome(reading: Reading, asked: OutcomePlan, at: At, log: Log, *, is_guess: bool) -> Reading:
    """With drop-out as a state if asked, and the event last. `is_guess` if only its position makes it the outcome."""
    variable, codes, name = reading.variable, reading.codes, reading.variable.name
    dropout = None
    if asked.dropout:
        if (dropout := variable.named(asked.dropout)) is None:
            dropout, variable = len(variable.states), replace(variable, states=(*variable.states, asked.dropout))
        codes = np.where(codes == UNKNOWN, dropout, codes).astype(np.int16)
        dropped = int((codes == dropout).sum())
        count = plural(dropped, "patient")
        (log.private if too_few(dropped) else log).note(
            "dropout-state",
            f'"{name}" has the state "{variable.states[dropout]}" for {count}. Its risk is the chance of staying in '
            "the study and having the event, which is less than that of the event.",
        )
    event = variable.match(asked.event) if asked.event else _usual_event(variable, dropout, is_guess, log)
    if event is None or event == dropout:
        states = [state for code, state in enumerate(variable.states) if code != dropout]
        message = f'"{asked.event}" is not a state that can be the event of "{name}".'
        log.error("not-a-state", message, at("outcomes", name, "event"), suggest(asked.event or "", states))
        return reading
    order = [*(code for code in range(len(variable.states)) if code != event), event]
    moved = np.append(np.argsort(order), UNKNOWN).astype(np.int16)
    variable = replace(variable, states=tuple(variable.states[code] for code in order))
    return Reading(variable, moved[codes], reading.numbers)


def _usual_event(variable: Variable, dropout: int | None, is_guess: bool, log: Log) -> int:
    name = variable.name
    known = [state for code, state in enumerate(variable.states) if code != dropout]
    if plain := plain_event(name, known):
        return variable.states.index(plain)
    known = [state for state in known if not says_no_outcome(fold(state))] or known
    # With nothing that looks like an outcome, the arcs are what is wanted, and they do not depend on the event.
    if is_guess and not any(map(is_outcome_header, known)):
        message = f'No event was named, so risks are the chance that "{name}" is "{known[-1]}".'
        log.private.note(
            "assumed-event", message, NOWHERE, "name the event.", Option("outcomes", f"{name}={known[-1]}")
        )
    else:
        message = f'It is not plain which of {quoted(known)} is the event of "{name}".'
        answers = [Option("outcomes", f"{name}={state}") for state in known]
        log.private.error("which-event", message, NOWHERE, "name it.", *answers)
    return variable.states.index(known[-1])
