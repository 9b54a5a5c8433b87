"""Reads a version's sheets as a build does, but keeps whatever could be read when an error stops it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from synthbn.api.project.folder import named_files
from synthbn.api.project.studies.columns import Preview, previews_of
from synthbn.api.project.studies.filters import Column, columns_of
from synthbn.api.project.studies.outcomes import Outcomes, outcomes_in
from synthbn.api.project.studies.rows import ReadRow, read_rows
from synthbn.api.project.version import fits_estimates, unfinished_model
from synthbn.evidence.doubts import Use, ask_of_doubts
from synthbn.evidence.filtering import failed_conditions
from synthbn.evidence.outcome_choice import is_of_other_outcome
from synthbn.evidence.study_details import with_study_details
from synthbn.files.model_file import read_toml
from synthbn.files.review import column_field, review_from, sheets_of, under_own_names
from synthbn.files.sheet.correcting import Read
from synthbn.files.sheet.layouts.asking import Asker
from synthbn.files.sheet.layouts.recognise import long_tables, open_sheet
from synthbn.files.sheet.reader import rows_in
from synthbn.files.table.reader import sheet_names
from synthbn.model.finding import Finding
from synthbn.model.outcome_names import outcome_key
from synthbn.model.problems import InputError, Log
from synthbn.model.spec import Model, ModelSpec


@dataclass
class Reading:
    """Filled in as far as the reading gets."""

    files: list[str] = field(default_factory=list)
    spec: ModelSpec | None = None
    worksheets: list[str] = field(default_factory=list)
    """Of the workbooks that have several."""
    previews: list[Preview] = field(default_factory=list)
    rows: list[ReadRow] = field(default_factory=list)
    outcomes: Outcomes | None = None
    columns: list[Column] = field(default_factory=list)
    """Those that a filter can be on."""

    @property
    def is_blank(self) -> bool:
        return bool(self.previews) and not any(preview.size for preview in self.previews)

    @property
    def lacking(self) -> list[str]:
        """The fields that no row gives, though a result may well rest on them."""
        findings = [row.finding for row in self.rows]
        is_given = {
            "n": any(finding.n for finding in findings),
            "comparison": any(finding.comparison for finding in findings),
            "adjusted": any("adjusted" in row.typed or row.finding.is_crude for row in self.rows),
        }
        return [name for name in is_given if findings and not is_given[name]]

    @property
    def extra_columns(self) -> list[str]:
        """The headers of those that hold something, and were not read."""
        columns = (column for preview in self.previews for column in preview.columns)
        return list(dict.fromkeys(column.header for column in columns if column.is_extra))

    @property
    def used(self) -> list[ReadRow]:
        return [row for row in self.rows if not row.left_out]


def read_studies(path: Path, log: Log) -> Reading:
    reading = Reading()
    try:
        reading.files = named_files(read_toml(path), "evidence")
        model = unfinished_model(path, log)
        reading.spec = model.spec
        if sheets := sheets_of(path, model, log):
            _choose_rows(reading, path, model, _read_sheets(reading, sheets, model, log), log)
    except InputError as error:
        log.extend(error.problems)
    return reading


def _read_sheets(reading: Reading, sheets: Sequence[Path], model: Model, log: Log) -> Read:
    of_workbooks = [names for names in map(sheet_names, sheets) if len(names) > 1 or model.spec.sheet]
    reading.worksheets = list(dict.fromkeys(name for names in of_workbooks for name in names))
    ask = Asker(model.spec.columns, model, log)
    opened = [open_sheet(sheet, model.spec.sheet or None, ask) for sheet in sheets]
    tables = None
    try:
        ask.check(len(sheets))
        tables = long_tables(opened, ask, fits_estimates(model))
    finally:
        reading.previews = previews_of(opened, tables, model)
    return rows_in(tables, log, model, model.spec.skip_rows)


def _choose_rows(reading: Reading, path: Path, model: Model, read: Read, log: Log) -> None:
    if not read:
        return
    findings = under_own_names(model, [finding for _, finding in read], log)
    detailed = with_study_details(findings, Log())
    failed = failed_conditions(model, detailed, Log(), partial(column_field, model))
    standing = [f for i, f in enumerate(findings) if i not in failed and not f.is_left_out]
    chosen: Sequence[Finding] = [f for f in standing if not is_of_other_outcome(f, model)]
    choosing = Log()  # apart, so that a bad cell does not hide the questions that come after it
    with suppress(InputError):
        review = review_from(path, model, findings, choosing, with_univariable=fits_estimates(model))
        if not any(problem.code == "which-outcome" for problem in choosing.problems):
            chosen = review.findings
    log.extend(choosing.problems)
    _ask_of_doubts(chosen, model, log)
    kept_outcomes = {outcome_key(finding.outcome) for finding in chosen}
    reading.rows = read_rows(read, failed, kept_outcomes, {finding.place for finding in chosen}, log.problems)
    reading.outcomes = outcomes_in(model, findings, kept_outcomes, choosing.problems)
    reading.columns = columns_of(detailed)


def _ask_of_doubts(findings: Sequence[Finding], model: Model, log: Log) -> None:
    """A doubt about a factor that the model does without stops nothing, so it is only a warning."""
    use: Use = "fitting" if fits_estimates(model) else "votes"
    usable = [f for f in findings if f.adjusted or use == "fitting"]
    ask_of_doubts([f for f in usable if f.variable in model.variables or not model.variables], use, log, has_model=True)
    if model.variables:
        ask_of_doubts([f for f in usable if f.variable not in model.variables], use, idle := Log(), has_model=True)
        log.extend(replace(problem, level="warning") for problem in idle.problems)
