"""One factor in full: its studies, its levels, and how the reference patients spread over it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from synthbn.api.project.factors.axis import Axis, axis_of
from synthbn.api.project.factors.states import cuts_of
from synthbn.api.project.factors.survey import Entry, sources_of
from synthbn.api.project.folder import stamp
from synthbn.evidence.doubts import is_unsettled
from synthbn.evidence.drafting.cut_points import Cut, propose_bands
from synthbn.evidence.drafting.from_patients import PatientColumn
from synthbn.evidence.logarithms import with_plain_names
from synthbn.evidence.spelling import Spellings
from synthbn.files.cohort.reader import read_patients
from synthbn.files.table.reader import Table
from synthbn.methods.shared.factors import shown_counts
from synthbn.model import units
from synthbn.model.answers import Edit
from synthbn.model.comparison import sides
from synthbn.model.finding import Finding
from synthbn.model.problems import InputError, Log, Place, Problem
from synthbn.model.ranges import parse_ranges
from synthbn.model.spec import variable_of
from synthbn.model.text import fold
from synthbn.model.toml_text import toml_key
from synthbn.model.variable import UNKNOWN, Variable
from synthbn.report.forest import forest, forest_plot, pooled_without_asking

_MOST_LINES = 60


@dataclass(frozen=True)
class Level:
    """A word of the sheet, or a code of the patients, with the states that it is read as."""

    text: str
    states: tuple[str, ...]
    is_of_patients: bool


@dataclass(frozen=True)
class Detail:
    """`variable` is the model's, or else the proposed one. `cuts` are empty unless its states are a number's bands."""

    variable: Variable
    cuts: tuple[Cut, ...]
    axis: Axis | None
    levels: tuple[Level, ...]
    other_units: tuple[str, ...]
    """Those of the sheet and of the patients' header, and those that the model converts."""
    unconverted: tuple[str, ...]
    shares: tuple[float, ...]
    """The prevalence that the reference patients give."""
    findings: tuple[Finding, ...]
    column: Place | None
    """Where the reference patients have it."""
    pooled: tuple[Any, ...]
    """The forest plots of adjusted results, and then of univariable ones."""
    single: dict[str, Any]
    """The results that no other study shares, and their axis."""
    unplotted: int
    """How many of its rows are in no plot."""


def detail(model: Path, name: str, log: Log) -> Detail | None:
    """What is wrong with the patients' values of this factor is left in `log`."""
    sources = sources_of(model, stamp(model))
    entry = sources.survey.entries[name]
    if not (variable := _variable(entry)):
        return None
    review, column = sources.review, sources.columns.get(name)
    findings = [f for f in with_plain_names(review.findings if review else ()) if f.variable == name]
    every_row = [f for f in with_plain_names(review.every_row if review else ()) if f.variable == name]
    if entry.is_in_model and not entry.column:
        column = None
    typed = [*Spellings([f.contrast for f in every_row], None).units, *([column.unit] if column else [])]
    other = {units.spelling(unit): unit for unit in (*filter(units.measures, typed), *variable.convert)}
    other.pop(units.spelling(variable.band_unit), None)
    pooled, single = _forests([f for f in findings if not is_unsettled(f)], variable, log)
    return Detail(
        variable,
        cuts=cuts_of(variable),
        axis=_axis(variable, every_row, column) if cuts_of(variable) or entry.lacks_states else None,
        levels=_levels(variable, findings, column),
        other_units=tuple(other.values()),
        unconverted=tuple(u for u in other.values() if not units.factor(u, variable.band_unit, variable.convert)),
        shares=_shares(sources.table, variable, log) if sources.table and entry.spec and entry.column else (),
        findings=tuple(findings),
        column=sources.table.place(column=entry.column) if sources.table and entry.column else None,
        pooled=pooled,
        single=single,
        unplotted=len(findings) - single["total"] - sum(len(plot["one"].members) for plot in pooled),
    )


def _variable(entry: Entry) -> Variable | None:
    if entry.is_in_model:
        return variable_of(entry.name, entry.spec) if entry.spec else None
    if not entry.proposal:
        return None
    return replace(entry.proposal.variable, unit="") if entry.lacks_unit else entry.proposal.variable


def _axis(variable: Variable, findings: Sequence[Finding], column: PatientColumn | None) -> Axis | None:
    """Numbers in a unit that does not convert to the variable's have no place on it."""
    bands = propose_bands(findings, variable.band_unit, variable.convert)
    numbers = np.empty(0)
    if column and column.numbers is not None:
        scale = units.factor(column.unit, variable.band_unit, variable.convert)
        numbers = column.numbers * scale if scale else numbers
    return axis_of([number for number, _ in cuts_of(variable)], bands, numbers)


def _levels(variable: Variable, findings: Sequence[Finding], column: PatientColumn | None) -> tuple[Level, ...]:
    """Without the states' own names, and without ranges of a number, which find their bands by themselves."""
    codes: dict[str, Iterable[int]] = {}
    for contrast in dict.fromkeys(f.contrast for f in findings if f.contrast.kind == "levels"):
        for text, side in zip(
            (contrast.exposed, contrast.reference), sides(contrast, variable) or (None, None), strict=True
        ):
            if not codes.get(text) and not (variable.is_continuous and parse_ranges(text)):
                codes[text] = sorted(side.states) if side else ()
    labels = column.labels if column else ()
    listed = [text for texts in variable.values.values() for text in texts]
    own, levels = set(map(fold, variable.states)), {}
    for text in (*listed, *codes, *labels):
        code = variable.match(text)
        read_as = [code] if code is not None else () if text in labels else codes.get(text, ())
        levels[fold(text)] = Level(text, tuple(variable.states[code] for code in read_as), text in labels)
    shown = [level for key, level in levels.items() if key not in own]
    return tuple(sorted(shown, key=lambda level: (not level.is_of_patients, fold(level.text))))[:_MOST_LINES]


def _shares(table: Table, variable: Variable, log: Log) -> tuple[float, ...]:
    reading = Log()
    try:
        codes = read_patients(table, [variable], reading).codes_of(variable.name)
        reading.stop_on_errors()
    except InputError as error:
        log.extend(problem for problem in error.problems if problem.level == "error")
        return ()
    known = codes[codes != UNKNOWN]
    counts = shown_counts(np.bincount(known, minlength=len(variable.states)), unknown=len(codes) - len(known))
    return () if counts is None else tuple((counts / counts.sum()).tolist())


def _forests(findings: Sequence[Finding], variable: Variable, log: Log) -> tuple[tuple[Any, ...], dict[str, Any]]:
    contrasts, pooling = [], Log()
    for adjusted in sorted({f.adjusted for f in findings}, reverse=True):
        pooled = pooled_without_asking(findings, {variable.name: variable}, pooling, unadjusted=not adjusted)
        contrasts += sorted(pooled.contrasts, key=lambda one: -len(one.members))
    log.extend(problem for problem in pooling.problems if problem.level == "warning")
    plots = tuple(forest_plot(one, _MOST_LINES) for one in contrasts if len(one.members) > 1)
    alone = [one for one in contrasts if len(one.members) == 1]
    shown = alone[:_MOST_LINES]
    return plots, {"contrasts": shown, "total": len(alone), "axis": forest([one.members[0] for one in shown])}


def about(name: str, own: Detail | None, problems: Iterable[Problem]) -> list[Problem]:
    """The problems that are in this factor's section, rows or column, or that an edit to its section would settle."""
    rows = {(f.place.file, f.place.sheet, f.place.row) for f in own.findings} if own else set()
    column = (own.column.file, own.column.column) if own and own.column else None
    keys = tuple(f"variables.{spelled}." for spelled in (name, toml_key(name)))

    def is_about(problem: Problem) -> bool:
        place, sections = problem.place, [each.section for each in problem.answers if isinstance(each, Edit)]
        is_in_cells = (place.file, place.sheet, place.row) in rows or (place.file, place.column) == column
        return is_in_cells or f"{place.key}.".startswith(keys) or ("variables", name) in sections

    return list(filter(is_about, dict.fromkeys(problems)))
