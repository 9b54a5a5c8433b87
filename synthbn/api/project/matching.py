"""A cohort beside the model: how each factor and the outcome are read from it, and what is still to be settled."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from synthbn.api.loading import Loaded
from synthbn.api.project.cohorts import Choices, keywords_for
from synthbn.api.project.version import built
from synthbn.api.validating import validate
from synthbn.files.cells import as_number, is_date, is_excel_error
from synthbn.files.cohort.column import Column
from synthbn.files.cohort.column_states import LONGEST_LABEL, MOST_STATES, is_measured
from synthbn.files.cohort.header import find_column, states_unit
from synthbn.files.cohort.matching import UNKNOWN_VALUE, Matching, of_factor
from synthbn.files.cohort.open_bands import expected_by
from synthbn.files.cohort.origin import is_simulated, open_cohort
from synthbn.files.cohort.reader import read_patients
from synthbn.files.cohort.set_aside import without_set_aside
from synthbn.files.cohort.widening import is_undecided
from synthbn.files.source import Dropped
from synthbn.files.table.reader import Table
from synthbn.model.answers import Edit
from synthbn.model.arrays import Codes
from synthbn.model.network import Network
from synthbn.model.problems import InputError, Log, Problem
from synthbn.model.text import fold
from synthbn.model.units import rivals
from synthbn.model.variable import UNKNOWN, Variable

Source = Path | Dropped

_OF_COLUMNS = ("no-column", "which-column", "outcome-as-factor")


@dataclass(frozen=True)
class Value:
    """`state` is empty if it fits none. `offered` is what it may be read as."""

    text: str
    patients: int
    state: str
    offered: tuple[str, ...]
    is_chosen: bool

    @property
    def is_code(self) -> bool:
        return fold(self.text) != fold(self.state)


@dataclass(frozen=True)
class Factor:
    """`version` is named if it is not the first. With no `column`, it is unknown for everyone, or else unsettled."""

    name: str
    version: str
    column: str = ""
    is_settled: bool = True
    likely_columns: tuple[str, ...] = ()
    own_unit: str = ""
    unit: str = ""
    other_units: tuple[str, ...] = ()
    counts: tuple[tuple[str, int], ...] = ()
    values: tuple[Value, ...] = ()
    questions: tuple[Problem, ...] = ()


@dataclass(frozen=True)
class Match:
    patients: int
    is_simulated: bool
    columns: tuple[str, ...]
    factors: tuple[Factor, ...]
    outcome_values: dict[str, int]
    has_outcome: bool
    """Whether its column is chosen, and both dates if it has any."""
    times: tuple[str, ...]
    """Those at which a model gives risks, if any has a time axis."""
    time_unit: str
    questions: tuple[Problem, ...]
    """Those that are not a factor's."""
    keywords: dict[str, Choices]
    """By command."""

    @property
    def unsettled(self) -> list[str]:
        return list(dict.fromkeys(factor.name for factor in self.factors if not factor.is_settled))

    @property
    def is_ready(self) -> bool:
        return self.has_outcome and not self.unsettled and not self.questions


def built_versions(models: Sequence[Path], log: Log) -> list[Loaded]:
    """Their remarks belong to other steps, and only the first one's questions can be answered here."""
    loaded = [built(models[0], Log())]
    for other in models[1:]:
        try:
            loaded.append(built(other, Log()))
        except InputError:
            message = f'The version "{other.stem}" has questions of its own.'
            log.error("unfinished-version", message, fix="settle them there, or leave it out of the comparison.")
    log.stop_on_errors()
    return loaded


def match(models: Sequence[Path], source: Source, choices: Choices, log: Log) -> Match:
    loaded = built_versions(models, log)
    networks = [each.network for each in loaded]
    names = [factor.name for network in networks for factor in network.factors]
    timelines = [network.timeline for network in networks if network.timeline]
    keywords = {
        command: keywords_for(command, choices, names, is_timed=bool(timelines))
        for command in ("validate", "update", "predict")
    }
    reserved = [choices[key] for key in ("outcome", "follow_up", "start", "end") if choices.get(key)]
    table, _ = open_cohort(
        source, networks, log, choices.get("sheet"), [*reserved, *choices.get("columns", {}).values()]
    )
    table = without_set_aside(table, choices.get("skip_rows"), log)
    log.stop_on_errors()

    factors: list[Factor] = []
    of_factors = Log()
    for model, network in zip(models, networks, strict=True):
        reader = _Matcher(table, network, choices, reserved, "" if model == models[0] else model.stem)
        for factor in (reader.factor(variable, of_factors) for variable in network.factors):
            same = [earlier for earlier in factors if fold(earlier.name) == fold(factor.name)]
            if not same or (not factor.is_settled and all(earlier.is_settled for earlier in same)):
                factors.append(factor)

    has_outcome = "outcome" in choices and bool(choices.get("start", True) and choices.get("end", True))
    questions: list[Problem] = []
    if has_outcome:
        try:
            validate(loaded, source, **keywords["validate"])
        except InputError as error:
            known = [(each.code, each.place) for each in of_factors.problems]
            questions = [
                each for each in error.problems if each.level == "error" and (each.code, each.place) not in known
            ]
    outcome = table.find(choices.get("outcome", ""))
    return Match(
        len(table),
        is_simulated(table),
        tuple(table.headers),
        tuple(factors),
        _few_values(Column(table, outcome)) if outcome else {},
        has_outcome,
        tuple(dict.fromkeys(timeline.label(time) for timeline in timelines for time in timeline.shown)),
        timelines[0].unit if timelines else "",
        tuple(map(_without_edits, questions) if models[1:] else questions),
        keywords,
    )


def _few_values(column: Column) -> dict[str, int]:
    """How many patients have each value, unless there are too many values to choose among."""
    counts = sorted(zip(column.texts, np.bincount(column.index).tolist(), strict=True))
    listed = {text: count for text, count in counts if text.strip() and len(text) <= LONGEST_LABEL}
    return listed if len(listed) <= MOST_STATES else {}


def _without_edits(problem: Problem) -> Problem:
    """An edit would be made in the first version, whichever it is meant for."""
    return replace(problem, answers=tuple(answer for answer in problem.answers if not isinstance(answer, Edit)))


class _Matcher:
    """Reads one factor at a time, so that each problem is known to be that factor's."""

    def __init__(self, table: Table, network: Network, choices: Choices, reserved: list[str], version: str) -> None:
        self._table, self._reserved, self._version = table, reserved, version
        self._unknown = set(map(fold, choices.get("unknown", ())))
        self._matching = Matching(*(choices.get(key, {}) for key in ("columns", "values", "units")))
        self._expected = expected_by(network, choices.get("as_typed", ()))
        self._taken = {find_column(table, variable) for variable in self._matching.placed(network.factors)}

    def factor(self, variable: Variable, of_factors: Log) -> Factor:
        factor, table, log = Factor(variable.name, self._version), self._table, Log()
        if fold(variable.name) in self._unknown:
            return factor
        (variable,) = self._matching.placed([variable])
        patients = read_patients(
            table, [variable], log, reserved=self._reserved, expected=self._expected, matching=self._matching
        )
        errors = [problem for problem in log.problems if problem.level == "error"]
        of_factors.extend(errors)
        name = find_column(table, variable, [table.find(each) for each in self._reserved])
        if name is None or any(problem.code in _OF_COLUMNS for problem in errors):
            return self._without_column(factor, errors, name)
        column, codes = Column(table, name), patients.codes_of(variable.name)
        numbers = column.parse(lambda text, decimal: np.nan if (n := as_number(text, decimal)) is None else n)
        readings = of_factor(self._matching.values, variable) or {}
        may_be_codes = _is_recoded(readings) or any(problem.code == "one-band" for problem in errors)
        is_measurement = variable.is_continuous and (is_measured(numbers) or not may_be_codes)
        cells = dict(zip(table.rows.tolist(), table.cells(name), strict=True))
        unfit = {each: cells[each.place.row] for each in errors if each.code == "bad-cell" and each.place.row in cells}
        values: tuple[Value, ...] = ()
        if variable.name in patients.codes:
            values = self._values(variable, column, codes, set(unfit.values()), is_measurement)
        questions = [_question(each, unfit.get(each), variable) for each in errors]
        has_choice_of_unit = variable.is_continuous and not states_unit(table.headers[name], variable)
        units = dict.fromkeys([*rivals(variable.band_unit), *variable.convert]) if has_choice_of_unit else {}
        counts = np.bincount(
            np.where(codes == UNKNOWN, len(variable.states), codes), minlength=len(variable.states) + 1
        )
        return replace(
            factor,
            column=name,
            is_settled=not errors and all(value.state for value in values),
            own_unit=variable.band_unit,
            unit=of_factor(self._matching.units, variable) or "",
            other_units=tuple(units),
            counts=tuple(zip((*variable.states, UNKNOWN_VALUE), counts.tolist(), strict=True)),
            values=values,
            questions=tuple(_without_edits(each) if self._version else each for each in questions if each),
        )

    def _without_column(self, factor: Factor, errors: list[Problem], one_of_several: str | None) -> Factor:
        """The reader's answers would set `column` in the model file, which the reference patients are read by too."""
        likely = [answer.keys["column"] for each in errors for answer in each.answers if isinstance(answer, Edit)]
        spare = [column for column in likely if column == one_of_several or column not in self._taken]
        questions = [replace(each, fix="", answers=()) for each in errors if each.code != "no-column"]
        return replace(factor, is_settled=False, likely_columns=tuple(spare), questions=tuple(questions))

    def _values(
        self, variable: Variable, column: Column, codes: Codes, unfit: set[str], is_measurement: bool
    ) -> tuple[Value, ...]:
        """All of a column of few values, since a 1 may mean another state here than it does in the model."""
        readings = of_factor(self._matching.values, variable) or {}
        chosen = set(map(fold, readings))
        few = {} if is_measurement else _few_values(column)
        _, firsts, counts = np.unique(column.index, return_index=True, return_counts=True)
        values = []
        for text, code, count in zip(column.texts, codes[firsts].tolist(), counts.tolist(), strict=True):
            if text in few or text in unfit or fold(text) in chosen:
                state = "" if text in unfit else UNKNOWN_VALUE if code == UNKNOWN else variable.states[code]
                # Once one code is shown to differ from the model's, the rest cannot be taken on trust.
                if _is_recoded(readings) and fold(text) not in chosen and as_number(text, ".") is not None:
                    state = ""
                # A measurement that was read as a state would lose its number, on which its risk rests.
                keeps_number = _is_number(text, variable) and is_measurement
                states = () if keeps_number else variable.states
                offered = tuple(dict.fromkeys((*states, UNKNOWN_VALUE)))
                values.append(Value(text, count, state, offered, fold(text) in chosen))
        return tuple(sorted(values, key=lambda value: (len(value.text) if value.text.isdigit() else 99, value.text)))


def _is_recoded(readings: Mapping[str, str]) -> bool:
    return any(as_number(value, ".") is not None and state != UNKNOWN_VALUE for value, state in readings.items())


def _is_number(text: str, variable: Variable) -> bool:
    return variable.is_continuous and not np.isnan(variable.measurement(text))


def _question(problem: Problem, value: str | None, variable: Variable) -> Problem | None:
    """In words that fit a choice from a list. None if that choice is all there is to it."""
    if problem.code == "one-band":
        return replace(problem, fix="choose their unit, or if they are codes, what each stands for.")
    if value is None or is_date(value) or is_excel_error(value):
        return problem
    if not _is_number(value, variable):
        return None
    edits = [each for each in problem.answers if isinstance(each, Edit) and not is_undecided(each)]
    answers = tuple(replace(edit, meaning="It is true, and the model holds there") for edit in edits)
    return replace(problem, fix="check the unit, correct the file, or read it as unknown.", answers=answers)
