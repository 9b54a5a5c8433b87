"""A model file together with the files that it names."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from synthbn.evidence.doubts import Use, ask_of_doubts, is_unsettled
from synthbn.evidence.filtering import filter_findings
from synthbn.evidence.logarithms import with_logarithms
from synthbn.evidence.outcome_choice import check_outcome_labels, choose_outcome
from synthbn.evidence.selection import left_out, named_as_in
from synthbn.files.cohort.header import find_column, short_forms
from synthbn.files.cohort.ids import check_ids
from synthbn.files.cohort.open_bands import Expected
from synthbn.files.cohort.origin import SIMULATED_COLUMN, cohort_input, open_cohort, warn_if_simulated
from synthbn.files.cohort.reader import read_patients
from synthbn.files.cohort.set_aside import without_set_aside
from synthbn.files.headers import field_of, key
from synthbn.files.model_file import beside
from synthbn.files.sheet.options import SheetOptions
from synthbn.files.sheet.reader import read_findings
from synthbn.files.source import file_input
from synthbn.files.table.reader import Table
from synthbn.model.answers import FILL_IN, Edit
from synthbn.model.arrays import Floats
from synthbn.model.evidence import LEFT_OUT_REASONS, LeftOut
from synthbn.model.finding import Finding
from synthbn.model.outcome_names import outcome_key
from synthbn.model.patients import Patients
from synthbn.model.problems import Log, nearest, quoted
from synthbn.model.provenance import Input
from synthbn.model.spec import Model
from synthbn.model.text import plural


@dataclass(frozen=True, eq=False)
class Review:
    path: Path
    model: Model
    findings: tuple[Finding, ...]
    """The rows that the model's filter and outcome keep; `left_out` has the others."""
    left_out: tuple[LeftOut, ...] = ()
    every_row: tuple[Finding, ...] = ()

    @property
    def paths(self) -> tuple[Path, ...]:
        spec = self.model.spec
        return self.path, *(beside(self.path, name) for name in (*spec.evidence, spec.reference) if name)

    def settled(self, use: Use, log: Log) -> "Review":
        """Asks about the doubtful rows that a build would use. The others are kept out of its totals."""
        listed = self.model.variables
        used = [f for f in self.findings if f.variable in listed and (f.adjusted or use == "fitting")]
        ask_of_doubts(used, use, log, has_model=True)
        kept, unsettled = [], []
        for f in self.findings:
            if f.variable not in listed and is_unsettled(f):
                unsettled.append(left_out(f, "unsettled"))
            else:
                kept.append(f)
        if unsettled:
            log.note("rows-left-out", f"Left out: {plural(len(unsettled), 'row')} {LEFT_OUT_REASONS['unsettled']}.")
        return replace(self, findings=tuple(kept), left_out=(*self.left_out, *unsettled))

    def inputs(self) -> tuple[Input, ...]:
        """The model file and its sheets."""
        spec = self.model.spec
        model = file_input("model", self.path, simulated=spec.simulated)
        marked = {finding.place.file for finding in self.findings if SIMULATED_COLUMN in finding.extra}
        sheets = (beside(self.path, name) for name in spec.evidence)
        return model, *(file_input("sheet", sheet, simulated=sheet.name in marked) for sheet in sheets)

    def reference(self, log: Log) -> tuple[Patients | None, tuple[Input, ...]]:
        """The reference patients' factors, and their file. A variable with a typed prevalence needs no column."""
        spec, variables = self.model.spec, list(self.model.variables.values())
        if not spec.reference:
            return None, ()
        path = beside(self.path, spec.reference)
        table, _ = open_cohort(path, [], log, None, [v.column or v.name for v in variables])
        table = without_set_aside(table, spec.skip_rows, log, lambda value, why: Edit((), {"skip_rows": value}, why))
        _check_one_row_each(table, log)
        absent = [v.name for v in variables if not find_column(table, v)]
        spare = [column for column in table.headers if not any(column == find_column(table, v) for v in variables)]
        for name in absent:
            if not spec.variables[name].prevalence:
                self._ask_for_column(name, spare, log)
        patients = read_patients(table, [v for v in variables if v.name not in absent], log, expected=self._expected())
        log.stop_on_errors()
        warn_if_simulated(table, "a mix of patients taken from it says", log)
        return patients, (cohort_input("reference", table, [path]),)

    def _expected(self) -> Expected:
        spec = self.model.spec

        def shares(name: str) -> Floats | None:
            typed = spec.variables[name].prevalence
            return np.array(typed) / sum(typed) if typed else None

        def answer(name: str) -> Edit:
            return Edit((), {"as_typed": [*spec.as_typed, name]}, "if the numbers are right as they are")

        return Expected(shares, spec.as_typed, answer)

    def _ask_for_column(self, name: str, spare: list[str], log: Log) -> None:
        section = ("variables", name)
        likely = dict.fromkeys(filter(None, (nearest(name, spare), *short_forms(name, spare))))
        answers = [Edit(section, {"column": column}, "if this is its column") for column in likely]
        answers.append(Edit(section, {"prevalence": FILL_IN}, "to type how common each state is"))
        answers.append(Edit(("variables",), {name: None}, "to do without it"))
        message = f'The reference patients have no column for "{name}". Those not yet used are {quoted(spare)}.'
        log.error("no-column", message, self.model.at("reference"), "add the column, or choose:", *answers)


def _check_one_row_each(table: Table, log: Log) -> None:
    """A model file has no key for the id, so its column's header is the only way to answer."""
    check_ids(table, (), checked := Log())
    fix = "keep one row for each patient. If these are different patients, delete or rename this column."
    log.private.extend(replace(problem, fix=fix, answers=()) for problem in checked.problems)


def review_of(path: Path, model: Model, log: Log, *, with_univariable: bool) -> Review:
    sheets = sheets_of(path, model, log)
    findings: tuple[Finding, ...] = ()
    if sheets:
        findings = read_findings(sheets, log, SheetOptions.of(model, with_univariable), model)
        findings = under_own_names(model, findings, log)
    return review_from(path, model, findings, log, with_univariable=with_univariable)


def under_own_names(model: Model, findings: Sequence[Finding], log: Log) -> tuple[Finding, ...]:
    return named_as_in(model, with_logarithms(model, findings), log)


def sheets_of(path: Path, model: Model, log: Log) -> list[Path]:
    """Stops if a file that the model names is missing."""
    for entry, name in (*(("evidence", name) for name in model.spec.evidence), ("reference", model.spec.reference)):
        if name and not beside(path, name).is_file():
            fix = "give its path from the model file's folder."
            log.error("no-file", f'There is no file "{name}".', model.at(entry), fix)
    sheets = [beside(path, name) for name in model.spec.evidence]
    if len({sheet.name for sheet in sheets}) < len(sheets):
        message = "Two sheets have one file name, so their rows could not be told apart."
        log.error("given-twice", message, model.at("evidence"), "list each once, under a name of its own.")
    log.stop_on_errors()
    return sheets


def review_from(path: Path, model: Model, findings: tuple[Finding, ...], log: Log, *, with_univariable: bool) -> Review:
    """Chooses among all the findings of the model's sheets."""
    check_outcome_labels(model, findings, log)
    if not model.spec.outcome.relations.keys() <= {outcome_key(finding.outcome) for finding in findings}:
        log.stop_on_errors()
    kept, filtered = filter_findings(model, findings, log, partial(column_field, model))
    struck = [left_out(finding, finding.left_out_as) for finding in kept if finding.is_left_out]
    is_filtered = any(column_field(model, column) == "outcome" for column in model.spec.filter)
    standing = [f for f in kept if not f.is_left_out]
    chosen, others = choose_outcome(model, standing, log, is_filtered=is_filtered, uses_univariable=with_univariable)
    return Review(
        path, model, _with_left_out(chosen, (*filtered, *struck)), (*filtered, *struck, *others), tuple(findings)
    )


def _with_left_out(findings: Sequence[Finding], rows: Sequence[LeftOut]) -> tuple[Finding, ...]:
    variables: dict[str, set[str]] = defaultdict(set)
    for row in rows:
        variables[row.study].add(row.variable)
    return tuple(
        replace(f, left_out_beside=tuple(sorted(variables[f.study]))) if f.study in variables else f for f in findings
    )


def column_field(model: Model, header: str) -> str:
    mapped = {key(header): name for name, headers in model.spec.columns.items() for header in headers}
    field = field_of(mapped.get(key(header), "")) or field_of(header)
    return field[0] if field else header
