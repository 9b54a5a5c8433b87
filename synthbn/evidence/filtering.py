"""The model file's [filter] and [exclude]: which rows of the sheet a model uses."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from synthbn.evidence.columns import CORE, TRUTH, core_cell
from synthbn.evidence.outcomes import outcomes_of
from synthbn.evidence.selection import left_out
from synthbn.evidence.study_details import with_study_details
from synthbn.model.evidence import FailedCondition, LeftOut
from synthbn.model.finding import Finding
from synthbn.model.outcome_names import outcome_key
from synthbn.model.problems import Log, Place, nearest, quoted, suggest
from synthbn.model.ranges import Range, parse_ranges
from synthbn.model.spec import Model
from synthbn.model.text import fold, plural

SECTIONS: tuple[Literal["filter", "exclude"], ...] = ("filter", "exclude")
_THOUSANDS = re.compile(r"(?<=\d) (?=\d{3}\b)")


@dataclass(frozen=True)
class _Condition:
    section: Literal["filter", "exclude"]
    column: str
    wanted: tuple[bool | str, ...]
    place: Place

    def __str__(self) -> str:
        values = (str(value).lower() if isinstance(value, bool) else f'"{value}"' for value in self.wanted)
        return f"[{self.section}] {self.column} = {', '.join(values)}"


def filter_findings(
    model: Model, findings: Sequence[Finding], log: Log, field_name: Callable[[str], str] = fold
) -> tuple[tuple[Finding, ...], tuple[LeftOut, ...]]:
    """The rows that meet all of [filter] and none of [exclude], and the others.

    `field_name` gives the core column that a header such as "Publication year" stands for.
    """
    conditions = _conditions(model)
    if not conditions:
        return tuple(findings), ()
    if not findings:
        log.error("no-sheet", "There is no sheet of studies to filter.", conditions[0].place, 'add evidence = "FILE".')
        log.stop_on_errors()
    findings = with_study_details(findings, log)
    failed = failed_conditions(model, findings, log, field_name)
    log.stop_on_errors()
    if len(failed) == len(findings):
        message = f"No row of the sheet is left after {'; '.join(map(str, conditions))}."
        log.error("no-findings", message, conditions[0].place, "loosen or remove a condition.")
        log.stop_on_errors()
    log.note("filtered", f"The filter keeps {len(findings) - len(failed):,} of {plural(len(findings), 'row')}.")
    kept = tuple(finding for i, finding in enumerate(findings) if i not in failed)
    return kept, tuple(replace(left_out(findings[i], "filtered"), failed=tuple(failed[i])) for i in sorted(failed))


def _conditions(model: Model) -> list[_Condition]:
    return [
        _Condition(section, column, wanted, model.at(section, column))
        for section in SECTIONS
        for column, wanted in getattr(model.spec, section).items()
    ]


def failed_conditions(
    model: Model, findings: Sequence[Finding], log: Log, field_name: Callable[[str], str]
) -> dict[int, list[FailedCondition]]:
    """By the position of each row that is left out. The findings already have their studies' details."""
    failed: dict[int, list[FailedCondition]] = {}
    for condition in _conditions(model):
        if (cells := _column(condition, findings, field_name, log)) is not None:
            for i in _failing(_with_aliases(condition, model, findings, field_name), cells, log):
                failed.setdefault(i, []).append(FailedCondition(condition.section, condition.column, cells[i][0]))
    return failed


def _with_aliases(
    condition: _Condition, model: Model, findings: Sequence[Finding], field_name: Callable[[str], str]
) -> _Condition:
    """The findings already carry the model's names, but the user may type the sheet's. An outcome has any spelling."""
    if field_name(condition.column) == "outcome":
        spellings = {outcome_key(one.label): [f.outcome for f in one.findings] for one in outcomes_of(findings)}
        wanted = (label for value in condition.wanted for label in spellings.get(outcome_key(str(value)), [value]))
        return replace(condition, wanted=tuple(dict.fromkeys(wanted)))
    if field_name(condition.column) != "variable":
        return condition
    names = {fold(alias): name for name, variable in model.variables.items() for alias in variable.aliases}
    return replace(condition, wanted=tuple(names.get(fold(str(value)), value) for value in condition.wanted))


def _squeezed(text: str) -> str:
    return re.sub(r"[ _]", "", fold(text))


def _column(
    condition: _Condition, findings: Sequence[Finding], field_name: Callable[[str], str], log: Log
) -> list[tuple[str, ...]] | None:
    """Each row's values in the condition's column: one, but for the list in `adjusted_for`."""
    extras = {_squeezed(name): name for finding in findings for name in finding.extra}
    if extra := extras.get(_squeezed(condition.column)):
        return [(finding.extra.get(extra, ""),) for finding in findings]
    if (name := field_name(condition.column)) in CORE:
        cells = [core_cell(finding, name) for finding in findings]
        if any(cell != ("",) for cell in cells):
            return cells
    filled = [name for name in CORE if any(core_cell(f, name) != ("",) for f in findings)]
    fix = suggest(condition.column, [*extras.values(), *filled])
    log.error("no-column", f'The sheet has no column "{condition.column}" with values in it.', condition.place, fix)
    return None


def _numbers(text: str) -> tuple[Range, ...]:
    return parse_ranges(_THOUSANDS.sub("", fold(text)))


def _matches(wanted: bool | str, cell: str) -> bool:
    if isinstance(wanted, bool):
        return fold(cell) in TRUTH[wanted]
    if _squeezed(wanted) == _squeezed(cell):
        return True
    spans, held = _numbers(wanted), _numbers(cell)
    return bool(held) and all(
        any((same := part.in_unit(span.unit)) and span.covers(same) for span in spans) for part in held
    )


def _failing(condition: _Condition, cells: Sequence[tuple[str, ...]], log: Log) -> list[int]:
    """The rows that a condition leaves out."""
    values = list(dict.fromkeys(value for cell in cells for value in cell))
    hits = {wanted: {value for value in values if _matches(wanted, value)} for wanted in condition.wanted}
    matched = set().union(*hits.values())
    others = [value for value in values if value and value not in matched]
    for wanted in condition.wanted:
        if not hits[wanted]:
            _report_unmatched(wanted, others, condition, log)
    spans = [span for wanted in condition.wanted if isinstance(wanted, str) for span in _numbers(wanted)]
    if any(not span.is_point for span in spans) and (words := [value for value in others if not _numbers(value)]):
        message = f"In {condition.column}, {quoted(words, most=5)} is no number, so it is in no range."
        log.warn("not-a-number", message, condition.place, "type a plain number in each cell.")
    failing = [i for i, cell in enumerate(cells) if matched.isdisjoint(cell) == (condition.section == "filter")]
    blank = sum(cells[i] == ("",) for i in failing)
    message = f"{condition} leaves out {plural(len(failing), 'row')}{f', {blank:,} of them blank' if blank else ''}."
    log.note("filtered", message)
    return failing


def _report_unmatched(wanted: bool | str, others: Sequence[str], condition: _Condition, log: Log) -> None:
    if isinstance(wanted, str) and _numbers(wanted):
        return  # a range or year that no study falls in is no slip, and the count shows it
    text = fold(str(wanted))
    longer = (value for value in others if text and re.search(rf"(?<!\w){re.escape(text)}(?!\w)", fold(value)))
    message = f'No row has "{wanted}" in the column "{condition.column}".'
    if guess := nearest(text, others, cutoff=0.7) or next(longer, None):
        log.error("no-match", message, condition.place, f'did you mean "{guess}"?')
    else:
        log.warn("no-match", message, condition.place, f"its other values are {quoted(others)}." if others else "")
