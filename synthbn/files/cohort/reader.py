"""A cohort's columns as states, outcomes and numbers. Problems are logged, and the caller decides when to stop."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from synthbn.files.cells import CellError, is_excel_error, is_missing, shown
from synthbn.files.cohort.codes import says_no_outcome, stray_levels
from synthbn.files.cohort.column import Column
from synthbn.files.cohort.events import is_other_kind, may_mark_no_event, misspells, plain_event, says_relapse, shuffles
from synthbn.files.cohort.header import candidates, find_column, header_scale, short_forms, states_unit
from synthbn.files.cohort.matching import AS_THE_MODEL, Matching, of_factor
from synthbn.files.cohort.open_bands import Expected
from synthbn.files.cohort.origin import SIMULATED_COLUMN
from synthbn.files.cohort.states import StateReader
from synthbn.files.table.reader import Table
from synthbn.model.answers import Edit, Option
from synthbn.model.arrays import Floats
from synthbn.model.patients import Patients
from synthbn.model.problems import Log, nearest, quoted, suggest
from synthbn.model.text import fold, plural
from synthbn.model.variable import Variable

_BINARY = {"0": 0.0, "no": 0.0, "n": 0.0, "false": 0.0, "1": 1.0, "yes": 1.0, "y": 1.0, "true": 1.0}


def read_patients(
    table: Table,
    variables: Sequence[Variable],
    log: Log,
    *,
    unknown: Collection[str] = (),
    reserved: Collection[str] = (),
    advice: str = "",
    expected: Expected | None = None,
    matching: Matching = AS_THE_MODEL,
) -> Patients:
    """Each patient's states. Variables in `unknown` are unknown for all; `reserved` columns are never evidence."""
    reader = PatientReader(
        variables, unknown=unknown, reserved=reserved, advice=advice, expected=expected, matching=matching
    )
    patients = reader.read(table)
    reader.report(log)
    return patients


class PatientReader:
    """`read_patients` for a table in parts: `read` each, then `report` once."""

    def __init__(
        self,
        variables: Sequence[Variable],
        *,
        unknown: Collection[str] = (),
        reserved: Collection[str] = (),
        may_be_empty: bool = False,
        advice: str = "",
        expected: Expected | None = None,
        matching: Matching = AS_THE_MODEL,
    ) -> None:
        self._expected, self._matching = expected, matching
        self._may_be_empty, self._advice = may_be_empty, advice
        self._variables, self._reserved, self._log = matching.placed(variables), reserved, Log()
        self._unknown = unknown
        self._logs = {v.name: Log() for v in variables}
        self._readers: dict[str, StateReader] = {}

    def read(self, table: Table) -> Patients:
        if not len(table) and not self._may_be_empty:
            fix = "add a row for each patient under the column names."
            self._log.error("no-patients", "The table has no patients.", table.place(), fix)
        barred = {table.find(name) for name in self._reserved} - {None}
        taken = {find_column(table, v) for v in self._variables}
        spare = [column for column in table.headers if column not in taken and column not in barred]
        codes, numbers, readers_of = {}, {}, dict[str, str]()
        for variable in self._variables:
            name, log = variable.name, self._logs[variable.name]
            if name not in self._unknown and (column := _column_of(variable, table, barred, spare, log)):
                other = readers_of.setdefault(column, name)
                if other != name and self._matching.columns:
                    message = f'The column "{column}" is already that of "{other}", and would count twice.'
                    log.error("given-twice", message, table.place(column=column), "give each factor its own.")
                unit = of_factor(self._matching.units, variable) or ""
                if (scale := header_scale(table, column, variable, log, unit)) is None:
                    continue
                expected = None if unit or states_unit(table.headers[column], variable) else self._expected
                reader = self._readers.setdefault(name, StateReader(variable, scale, self._advice, expected))
                cells = Column(table, column)
                cells.read_as(of_factor(self._matching.values, variable) or {})
                codes[name], measured = reader.read(cells, log)
                if measured is not None:
                    numbers[name] = measured
        return Patients(len(table), codes, numbers)

    @property
    def has_failed(self) -> bool:
        """Whether the report is already sure to hold an error."""
        problems = (problem for log in (self._log, *self._logs.values()) for problem in log.problems)
        has_error = any(problem.level == "error" for problem in problems)
        return has_error or any(reader.has_failed for reader in self._readers.values())

    def report(self, log: Log) -> None:
        log = log.private
        log.extend(self._log.problems)
        for name, own in self._logs.items():
            log.extend(own.problems)
            if name in self._readers:
                self._readers[name].report(log)


def _column_of(
    variable: Variable, table: Table, barred: Collection[str | None], spare: list[str], log: Log
) -> str | None:
    section = ("variables", variable.name)
    if usable := candidates(table, variable, barred):
        if len(usable) > 1:
            message = f'The columns {quoted(usable)} could each be "{variable.name}".'
            edits = [Edit(section, {"column": column}) for column in usable]
            log.error("which-column", message, table.place(), "name one, or delete the others.", *edits)
        if usable[0] == table.find(SIMULATED_COLUMN):
            message = f'The column "{usable[0]}" marks the patients as simulated, so it cannot be a factor.'
            log.error("not-a-factor", message, table.place(column=usable[0]), "if it means something else, rename it.")
            return None
        return table.claim(usable[0], log)
    unknown = Option("unknown", variable.name, "to treat it as unknown for every patient")
    if outcome := find_column(table, variable):
        message = (
            f'The column "{outcome}" is what is being predicted, so it cannot also give the factor "{variable.name}".'
        )
        fix = 'name the factor\'s own column with column = "..." in the model file.'
        log.error("outcome-as-factor", message, table.place(column=outcome), fix, unknown)
        return None
    wanted = variable.column or variable.name
    whose = f' for the variable "{variable.name}"' if variable.column else ""
    message = f'There is no column "{wanted}"{whose}.'
    words = set(re.findall(r"[^\W_]+", fold(wanted)))
    sharing = (column for column in spare if words & set(re.findall(r"[^\W_]{3,}", fold(column))))
    if guess := nearest(wanted, spare) or next(sharing, None) or next(iter(short_forms(wanted, spare)), None):
        edit = Edit(section, {"column": guess}, "if so")
        log.error("no-column", message, table.place(), f'did you mean "{guess}"?', edit, unknown)
    else:
        fix = f'add it, or name one of {quoted(table.headers)} with column = "..." in the model file.'
        log.error("no-column", message, table.place(), fix, unknown)
    return None


def _open(table: Table, name: str, log: Log) -> Column | None:
    return Column(table, column) if (column := table.require(name, log.private)) else None


def read_numbers(table: Table, column: str, log: Log) -> Floats:
    """A column of numbers, with NaN where one is missing."""
    if (cells := _open(table, column, log)) is None:
        return np.full(len(table), np.nan)
    numbers = cells.numbers()
    cells.report(log)
    return numbers[cells.index]


def read_outcome(
    table: Table, column: str, positive: str | None, log: Log, *, censored: Collection[str] | None = None
) -> Floats:
    """1 for the event, 0 for none, NaN where it is unknown. `positive` is the value that means the event.

    `censored` is given where there is follow-up, and the caller then settles what each other value means.
    """
    if (cells := _open(table, column, log)) is None:
        return np.full(len(table), np.nan)
    log = log.private
    positive = _labelled_event(cells, positive, log)
    event = None if positive is None else _outcome_label(positive)
    labels: dict[int, str] = {}
    for k, text in enumerate(cells.texts):
        if is_excel_error(text):
            cells.faults[k] = CellError(f"{shown(text)} is not an outcome.", "mend the formula, or leave it blank.")
        elif (label := _outcome_label(text)) and (label == event or not is_missing(text)):
            labels[k] = label
        else:
            cells.missing.append(k)
    # "-" beside "+" is an answer, not a gap.
    if event == "+":
        labels |= {k: "-" for k in cells.missing if fold(cells.texts[k]) == "-"}
        cells.missing = [k for k in cells.missing if k not in labels]
    values = np.full(len(cells.texts), np.nan)
    meanings = _meanings(cells, labels, positive, censored, log)
    for k, label in labels.items():
        values[k] = meanings.get(label, np.nan)
    cells.report(log)
    return values[cells.index]


def _labelled_event(cells: Column, positive: str | None, log: Log) -> str | None:
    """In a file with value labels, the event may be given by its code, and 0/1 needs no more than elsewhere."""
    codes = cells.table.codes.get(cells.name, {})
    held = {codes.get(text, text): text for text in cells.texts if not is_missing(text)}
    labels = set(map(_outcome_label, held.values()))
    if not codes or (labels <= set(_BINARY) if positive is None else _outcome_label(positive) in labels):
        return positive
    if positive is None and set(held) == {"0", "1"} and plain_event(cells.name, list(held.values())) == held["1"]:
        message = f"The event is {shown(held['1'])}, which has the code 1."
        log.note("event-code", message, cells.table.place(column=cells.name))
        return held["1"]
    return held.get(_outcome_label(positive), positive) if positive else None


def _outcome_label(text: str) -> str:
    label = fold(text)
    return re.sub(r"[.,]0{1,2}$", "", label) if re.fullmatch(r"-?\d+[.,]0+", label) else label


def _meanings(
    cells: Column, labels: dict[int, str], positive: str | None, censored: Collection[str] | None, log: Log
) -> dict[str, float]:
    """Whether each label is the event."""
    spelt = {label: cells.texts[k].strip() for k, label in reversed(labels.items())}
    held, place = quoted(sorted(spelt.values()), most=8), cells.table.place(column=cells.name)
    if positive is None:
        if set(spelt) <= set(_BINARY):
            if spelt and may_mark_no_event(cells.table.headers[cells.name]):
                _ask_which_way(cells, spelt, log)
            return _BINARY
        stray = cells.first_place(next(k for k, label in labels.items() if label not in _BINARY))
        fix = "say which value is the event, or correct a value that is mistyped."
        message = f'The outcome "{cells.name}" holds {held}, so it is not clear which is the event.'
        choices = [Option("positive", text) for text in sorted(spelt.values())] if len(spelt) == 2 else []
        log.error("which-event", message, stray, fix, *(choices or [Option("positive")]))
        return {}
    event = _outcome_label(positive)
    events = {label for label in spelt if label == event or _BINARY.get(label, -1) == _BINARY.get(event, -2)}
    if not events:
        message = f'No patient has the value "{positive}" in the outcome "{cells.name}".'
        fix = suggest(positive, sorted(spelt.values())) if spelt else "fill in the column."
        log.error("no-events", message, place, fix)
        return {}
    rest = spelt.keys() - events
    slips = {label for label in rest if (len(spelt) > 2 and misspells(label, event)) or shuffles(label, event)}
    if censored is not None:
        named = set(map(_outcome_label, censored))
        slips = {label for label in slips - named if not is_other_kind(label, event)}
    elif says_relapse(event):
        slips |= set(filter(says_relapse, rest))
    strays = slips | _neither(rest, events, event)
    for k, label in labels.items():
        if label in slips:
            cells.faults[k] = CellError(
                f'{shown(cells.texts[k])} is nearly "{positive}", so it is not clear whether it is an event.',
                f'type "{positive}" if it is, and a plainly different value if it is not.',
            )
        elif label in strays:
            cells.faults[k] = CellError(
                f'{shown(cells.texts[k])} says neither that the event ("{positive}") happened nor that it did not.',
                "leave the cell blank if the outcome is unknown, or type it as for the other patients.",
            )
    others = sorted(spelt[label] for label in spelt.keys() - events - strays)
    if len(others) > 1 and censored is None:
        message = f'"{positive}" is the event, and {plural(len(others), "value")} count as none: {quoted(others)}.'
        log.warn("several-values", message, place)
    return {label: float(label in events) for label in spelt.keys() - strays}


def _ask_which_way(cells: Column, spelt: dict[str, str], log: Log) -> None:
    typed = {_BINARY[label]: text for label, text in spelt.items()}
    no, yes = typed.get(0.0, "0"), typed.get(1.0, "1")
    message = f'By its header, {shown(yes)} in "{cells.name}" may mark the patients who did not have the event.'
    answers = Option("positive", no, f"if {yes} means no event"), Option("positive", yes, f"if {yes} is the event")
    log.error("which-event", message, cells.table.place(column=cells.name), "say which value is the event.", *answers)


def _neither(rest: set[str], events: set[str], event: str) -> set[str]:
    """The labels that are not the event, and cannot be taken for its absence."""
    strays = {label for label in rest if says_no_outcome(label)}
    answers = {label for label in rest if label in _BINARY or label in ("+", "-")}
    if answers and not any(map(str.isdigit, events)) and (event in _BINARY or event in ("+", "-")):
        return strays | (rest - answers)
    return strays | (stray_levels(rest | events, min(events)) - events - answers)
