"""Pooling by a column of the sheet: in groups, or against a number."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from synthbn.evidence.columns import CORE
from synthbn.evidence.corrections import cell_of
from synthbn.evidence.meta_regression import between_groups, meta_regression, with_common_tau2
from synthbn.evidence.speakers.choice import grouped
from synthbn.evidence.speakers.cohorts import Cohorts, Sample, is_everybody
from synthbn.evidence.speakers.subgroups import splits, words_of
from synthbn.model.arrays import Floats
from synthbn.model.finding import Finding
from synthbn.model.outcome_names import outcome_key
from synthbn.model.pooled import Method, Pooled
from synthbn.model.problems import Log, Place, quoted, suggest
from synthbn.model.ranges import parse_ranges
from synthbn.model.text import fold, plural

_OF_ANALYSES = ("subgroup", "outcome", "model", "adjusted", "adjusted_for", "measure")
"""Columns that tell one paper's analyses apart."""
_NAMES = (*_OF_ANALYSES, "study", "cohort", "variable", "comparison")
_NOT_STATED = re.compile(r"nr|n/?a|not (reported|stated|available)|unknown|\?|-*")


class Breakdown:
    """Each row's value in `column`. A value typed once for a study's cohort holds for its other rows."""

    def __init__(self, column: str, findings: Sequence[Finding]) -> None:
        self.column, self._cohorts = column, Cohorts(findings)
        typed = [f for f in findings if self._cell(f)]
        cells = {
            key: {self._key(self._cell(f)): self._cell(f) for f in rows}
            for key, rows in grouped(typed, self._study).items()
        }
        self._once = {key: min(own.values()) for key, own in cells.items() if len(own) == 1 and column not in _NAMES}
        self._labels = {self._key(self._cell(f)): self._cell(f) for f in reversed(typed)}
        numbers = [parse_ranges(label) for label in self._labels.values()]
        are_numbers = all(len(spans) == 1 and spans[0].is_point for spans in numbers)
        self.is_number = (
            are_numbers
            and column not in _NAMES
            and len(numbers) > 2
            and len({spans[0].unit for spans in numbers} - {""}) < 2
        )
        varies = any(len(own) > 1 for own in cells.values()) and not are_numbers
        self.parts_studies = column in _OF_ANALYSES or varies
        """Whether a study may count in several groups."""

    def _study(self, finding: Finding) -> tuple[str, Sample]:
        return finding.study, self._cohorts.of(finding)

    def _cell(self, finding: Finding) -> str:
        cell = cell_of(finding, self.column)
        is_blank = is_everybody(cell) if self.column == "subgroup" else _NOT_STATED.fullmatch(fold(cell))
        return "" if is_blank else cell

    def _key(self, cell: str) -> str:
        if self.column == "subgroup":
            return " ".join(words_of(cell))
        return outcome_key(cell) if self.column == "outcome" else fold(cell)

    def value(self, finding: Finding) -> str:
        """In the sheet's first spelling of it, and empty if there is none."""
        cell = self._cell(finding) or self._once.get(self._study(finding), "")
        return cell and self._labels.get(self._key(cell), cell)

    def group_name(self, value: str) -> str:
        return value or ("all patients" if self.column == "subgroup" else "not stated")


def column_named(header: str, field: str, findings: Sequence[Finding], log: Log) -> str:
    """The column that `header` means. `field` is the core column that it may stand for."""
    extras = {name.replace("_", " "): name for f in findings for name in f.extra}
    filled = [name for name in (*extras.values(), *CORE) if any(cell_of(f, name) for f in findings)]
    column = extras.get(fold(header).replace("_", " ")) or field or header
    if column not in filled:
        message = f'The sheet has no column "{header}" with values in it.'
        log.error("no-column", message, Place(option="by"), suggest(header, filled))
    return column


@dataclass(frozen=True, eq=False)
class Group:
    """A pooled contrast, with the log ratio, variance, patients and value of each member."""

    pooled: Pooled
    y: Floats
    v: Floats
    samples: list[Sample]
    values: list[str]


def against_number(group: Group, column: str, method: Method, hartung_knapp: bool, log: Log) -> Pooled:
    is_known = np.array([bool(value) for value in group.values])
    x = np.array([parse_ranges(value)[0].low for value in group.values if value])
    slope = meta_regression(group.y[is_known], group.v[is_known], x, method, hartung_knapp)
    if blank := [one.study for one, known in zip(group.pooled.members, is_known, strict=True) if not known]:
        log.note("no-value", f'With no "{column}", {quoted(blank)} had no part in the slope.')
    if not slope:
        log.note("no-slope", f'A slope needs three studies, and more than one value of "{column}".')
    elif slope.studies < 10:
        log.note("few-for-slope", "A meta-regression says little with fewer than 10 studies.")
    return replace(group.pooled, slope=slope)


def compared(groups: Sequence[Group], by: Breakdown, method: Method, hartung_knapp: bool, log: Log) -> list[Pooled]:
    """Each group, with the test of those that it can be compared with: a test needs each patient in one group."""
    named = {group.values[0]: group for group in groups if group.values[0]}
    patients = [frozenset().union(*group.samples) for group in named.values()]
    comparable = [list(named)]
    if any(first & second for first, second in combinations(patients, 2)):
        comparable = splits(list(named)) if by.column == "subgroup" else [[value] for value in named]
        if alone := [values[0] for values in comparable if len(values) == 1]:
            variable, count = groups[0].pooled.variable, plural(len(alone), "group")
            message = f'"{variable}" has no test for {count} that may share patients with another: {quoted(alone)}.'
            log.note("no-test", message)
    pooled = {group.values[0]: replace(group.pooled, group=by.group_name(group.values[0])) for group in groups}
    for values in comparable:
        if len(values) > 1:
            test = between_groups([pooled[value].summary for value in values])
            common = with_common_tau2([(named[value].y, named[value].v) for value in values], method, hartung_knapp)
            pooled |= {value: replace(pooled[value], difference=test, common_difference=common) for value in values}
    return [pooled[value] for values in (*comparable, [""]) for value in values if value in pooled]
