"""Every variable of a version's sheet and model, with its weight and what a draft would propose for it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from pydantic import ValidationError

from synthbn.api.project.folder import named_files, read_version, stamp
from synthbn.api.project.version import fits_estimates, open_review, ranking_of, without_blanks
from synthbn.evidence.drafting.from_patients import PatientColumn
from synthbn.evidence.drafting.proposal import (
    PLACEHOLDER_STATES,
    Proposal,
    by_variable,
    may_be_one,
    nearest_twin,
    propose,
)
from synthbn.evidence.logarithms import with_plain_names
from synthbn.evidence.weights import can_weigh
from synthbn.files.cohort.describing import describe_column, describe_columns
from synthbn.files.cohort.header import find_column
from synthbn.files.cohort.origin import is_simulated, open_cohort
from synthbn.files.cohort.set_aside import without_set_aside
from synthbn.files.model_file import TomlFile, beside, read_toml
from synthbn.files.review import Review
from synthbn.files.table.reader import Table
from synthbn.model.answers import FILL_IN, Edit
from synthbn.model.evidence import Weight
from synthbn.model.problems import InputError, Log, Problem
from synthbn.model.spec import VariableSpec, variable_of
from synthbn.model.variable import Variable

_MOST_TWINS = 3


@dataclass(frozen=True)
class Entry:
    """A variable. `spec` is None unless the model has it, in a section that can be read."""

    name: str
    is_in_model: bool
    spec: VariableSpec | None
    weight: Weight | None
    proposal: Proposal | None
    studies: int
    column: str
    """Its column among the reference patients."""
    twins: tuple[str, ...]
    has_directions: bool
    """Whether any of its rows has a + or a -, or may have while the sheet is unread."""

    @property
    def lacks_states(self) -> bool:
        states = self.spec.states if self.spec else self.proposal.variable.states if self.proposal else ()
        return set(states) == set(PLACEHOLDER_STATES)

    @property
    def lacks_unit(self) -> bool:
        """Whether the proposal waits for the unit of the patients' numbers."""
        return self.proposal is not None and self.proposal.variable.unit == FILL_IN

    @property
    def has_other_proposal(self) -> bool:
        """Whether the proposal gives it other states, or a column or a code that it lacks."""
        if not self.spec or not self.proposal or set(self.proposal.variable.states) == set(PLACEHOLDER_STATES):
            return False
        own, proposed = variable_of(self.name, self.spec), self.proposal.variable
        lacks_code = any(own.match(code) is None for codes in proposed.values.values() for code in codes)
        return own.states != proposed.states or lacks_code or bool(proposed.column and not self.column)


@dataclass(frozen=True)
class Survey:
    """`entries` are in the order of the ranking. Without `is_read`, they are only the model's own."""

    entries: dict[str, Entry] = field(default_factory=dict)
    method: str = ""
    has_sheet: bool = False
    is_read: bool = False
    sheets: tuple[str, ...] = ()
    reference: str = ""
    patients: int = 0
    is_simulated: bool = False
    headers: tuple[str, ...] = ()
    patient_problems: tuple[Problem, ...] = ()

    @property
    def chosen(self) -> list[Entry]:
        return [entry for entry in self.entries.values() if entry.is_in_model]

    @property
    def proposed(self) -> list[Entry]:
        """Those that a draft would use, and the model does not have yet."""
        waiting = (entry for entry in self.entries.values() if not entry.is_in_model)
        return [entry for entry in waiting if entry.proposal and not entry.proposal.left_out]


@dataclass(frozen=True)
class Sources:
    """A survey, with what it was made from."""

    survey: Survey
    problems: tuple[Problem, ...]
    review: Review | None = None
    table: Table | None = None
    columns: Mapping[str, PatientColumn] = field(default_factory=dict)


def survey(model: Path, log: Log) -> Survey:
    sources = sources_of(model, stamp(model))
    log.extend(sources.problems)
    return sources.survey


def specs_of(file: TomlFile) -> dict[str, VariableSpec | None]:
    """Each of the model's variables, whatever is wrong with the others."""
    sections = file.content.get("variables")
    specs: dict[str, VariableSpec | None] = {}
    for name, keys in sections.items() if isinstance(sections, dict) else ():
        specs[name] = None
        with suppress(ValidationError):
            specs[name] = VariableSpec.model_validate(without_blanks(keys) if isinstance(keys, dict) else keys)
    return specs


@lru_cache(2)
def sources_of(model: Path, _stamp: str) -> Sources:
    try:
        file = read_version(model)
    except InputError as error:
        return Sources(_outside(model), error.problems)
    specs, log, patient_log = specs_of(file), Log(), Log()
    review = _review(model, log)
    findings = with_plain_names(review.findings) if review else ()
    rows, weights = by_variable(findings), {w.variable: w for w in (ranking_of(review) if review else ())}
    names = list(dict.fromkeys([*weights, *sorted(rows, key=lambda name: (-len(rows[name]), name)), *specs]))
    variables = {name: variable_of(name, spec) for name, spec in specs.items() if spec}
    table = _reference(model, file, [*names, *(v.column for v in variables.values() if v.column)], patient_log)
    columns = _columns(table, names, variables) if table else {}
    proposals = _proposals(review, tuple(weights.values()), columns if table else None) if review else {}
    entries = {}
    for name in names:
        proposal, column = proposals.get(name), columns.get(name)
        is_wanted = name in specs or (proposal and not proposal.left_out)
        entries[name] = Entry(
            name,
            is_in_model=name in specs,
            spec=specs.get(name),
            weight=weights.get(name),
            proposal=proposal,
            studies=len({finding.study for finding in rows.get(name, ())}),
            column=column.header if column and column.is_named_alike else "",
            twins=_twins(name, list(rows)) if is_wanted else (),
            has_directions=not review or any(finding.direction for finding in rows.get(name, ())),
        )
    sheets = tuple(named_files(file, "evidence"))
    overview = Survey(
        entries,
        method=str(file.content["outcome"].get("method", "")).strip().lower(),
        has_sheet=bool(sheets),
        is_read=review is not None,
        sheets=sheets,
        reference="".join(named_files(file, "reference")),
        patients=len(table) if table else 0,
        is_simulated=bool(table and is_simulated(table)),
        headers=tuple(table.headers) if table else (),
        patient_problems=patient_log.problems,
    )
    return Sources(overview, log.problems, review, table, columns)


def _outside(model: Path) -> Survey:
    """Of a file that is broken, or reads outside its folder. In the second case, its patients can still be changed."""
    try:
        return Survey(reference="".join(named_files(read_toml(model), "reference")))
    except InputError:
        return Survey()


def _review(model: Path, log: Log) -> Review | None:
    """None while it is open which rows count, as a ranking would then be of a guess."""
    try:
        review = open_review(model, log)
    except InputError as error:
        log.extend(error.problems)
        return None
    return None if any(problem.code == "which-outcome" for problem in log.problems) else review


def _reference(model: Path, file: TomlFile, expected: Sequence[str], log: Log) -> Table | None:
    for name in named_files(file, "reference"):
        try:
            table, _ = open_cohort(beside(model, name), [], log, None, expected)
            skipped = file.content.get("skip_rows")
            return without_set_aside(table, skipped, log, lambda value, why: Edit((), {"skip_rows": value}, why))
        except InputError as error:
            log.extend(error.problems)
    return None


def _columns(table: Table, names: Sequence[str], variables: Mapping[str, Variable]) -> dict[str, PatientColumn]:
    """The columns that the model reads come first, and are offered to no other variable."""
    read = {name: header for name, variable in variables.items() if (header := find_column(table, variable))}
    likely = describe_columns(table, names)
    spare = {name: column for name, column in likely.items() if column.header not in read.values()}
    return spare | {name: describe_column(table, header, is_named_alike=True) for name, header in read.items()}


def _proposals(
    review: Review, weights: Sequence[Weight], columns: Mapping[str, PatientColumn] | None
) -> dict[str, Proposal]:
    """A draft's, and after them those that only a model of effects could use, since the method may yet change."""
    findings, every_row = with_plain_names(review.findings), with_plain_names(review.every_row)
    if findings != review.findings:
        weights = ranking_of(replace(review, findings=findings))
    for_effects = fits_estimates(review.model) or not can_weigh(findings)
    drafted = {p.variable.name: p for p in propose(findings, every_row, weights, columns, for_effects=for_effects)}
    others = propose([f for f in findings if f.variable not in drafted], every_row, (), columns, for_effects=True)
    return drafted | {p.variable.name: replace(p, left_out="it has no adjusted vote") for p in others}


def _twins(name: str, names: Sequence[str]) -> tuple[str, ...]:
    alike = [nearest_twin(name, names), *(other for other in names if other != name and may_be_one(name, other))]
    return tuple(dict.fromkeys(filter(None, alike)))[:_MOST_TWINS]
