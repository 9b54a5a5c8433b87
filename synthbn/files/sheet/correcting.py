"""Reads rows again with the cells that the model file's [corrections] give them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from math import exp
from typing import Any

from synthbn.evidence.columns import TRUTH
from synthbn.evidence.corrections import QUESTION, cell_of, is_about
from synthbn.files import cells
from synthbn.files.sheet.layouts.reshaping import DITTO
from synthbn.files.sheet.row import Row
from synthbn.model.answers import Edit
from synthbn.model.finding import Corrected, Finding
from synthbn.model.problems import Log, Place, Problem, suggest
from synthbn.model.spec import Model
from synthbn.model.text import fold

Read = list[tuple[Row, Finding]]
_SETTLED_BY = {
    "which-analysis": {"adjusted"},
    "maybe-inverted": {"ratio", "estimate", "comparison"},
    "maybe-log": {"ratio", "estimate", "comparison"},
    "se-of-ratio": {"se_of", "se", "lower"},
    "se-against-p": {"se_of", "se", "p", "lower"},
    "no-measure": {"measure"},
    "partial-counts": {"estimate"},
    "reference-conflict": {"comparison"},
    "step-conflict": {"comparison"},
    "no-level": {"comparison"},
    "study-years": {"study", "year"},
    "similar-studies": {"study", "cohort"},
}
"""The cells whose correction answers each doubt."""
RATIO = ("estimate", "lower", "upper")
"""One cell may hold all three, so one that cannot be read is mended only by giving them all."""
_LARGEST_LOG = 700


def _one_of(words: tuple[str, ...], text: str) -> str:
    if text not in words:
        raise cells.CellError(f"{cells.shown(text)} cannot stand here.", suggest(text, words))
    return text


_PARSERS: dict[str, Callable[[str], object]] = {
    **dict.fromkeys(("study", "variable", "comparison", "outcome", "cohort", "subgroup", "model", "check"), str.strip),
    **dict.fromkeys(("estimate", "lower", "upper", "se", "sd"), cells.parse_positive),
    **dict.fromkeys(("n", "events"), cells.parse_count),
    QUESTION: partial(_one_of, ("",)),
    "ratio": partial(_one_of, ("inverse", "log")),
    "se_of": partial(_one_of, ("ratio", "log")),
    "year": cells.parse_year,
    "p": cells.parse_p,
    "significant": cells.parse_verdict,
    "adjusted_for": cells.parse_list,
    "adjusted": lambda text: cells.parse_adjusted(text) is not False,
    "preferred": cells.parse_mark,
    "direction": lambda text: cells.parse_direction(text) or 0,
    "measure": lambda text: cells.parse_measure(text) or "",
}


def corrected(read: Read, model: Model, log: Log) -> Read:
    """In the model file's order, so that a later correction finds a row as the earlier ones left it."""
    read = list(read)
    for name, correction in model.spec.corrections.items():
        place = model.at("corrections", name)
        values = parsed_cells(correction.read_as, place, log)
        about = [i for i, (_, finding) in enumerate(read) if is_about(correction, finding, model)]
        if not about:
            fix = "if the sheet has been mended, delete this correction. If not, make its where match the row."
            delete = Edit(("corrections",), {name: None}, "to delete it")
            log.error("stale-correction", "No row of the sheet has these cells.", place, fix, delete)
        for i in about:
            row, finding = read[i]
            row.corrected_by += (name,)
            asked = correction.where.get(QUESTION, ()) if QUESTION in values else ()
            settled = [*asked, *(code for code, columns in _SETTLED_BY.items() if columns & values.keys())]
            doubts = [doubt for doubt in finding.doubts if doubt.code not in settled]
            finding = replace(finding, doubts=tuple(doubts))
            read[i] = row, _with_values(finding, _as_cells(finding, values), correction.leave_out)
    return read


def unmended(problems: Sequence[Problem], read: Read) -> list[Problem]:
    """Without the errors in cells that corrections have replaced, or left out, in every finding that rests on them."""
    if not any(row.corrected_by for row, _ in read) or all(problem.level != "error" for problem in problems):
        return list(problems)
    mended: set[Place] = set()
    in_use: set[Place] = set()
    named: Row | None = None
    for row, finding in read:
        is_dropped = finding.is_left_out and bool(row.corrected_by)
        replaced = {change.column for change in finding.corrections}
        (mended if is_dropped else in_use).add(row.place())
        is_continuing = fold(row.text("study")) in ("", *DITTO)
        named = named if is_continuing else row
        for field in row.columns:
            is_from_above = is_continuing and field in ("n", "year") and not row.text(field)
            place = (named if named and is_from_above else row).place(field)
            needed = RATIO if field in (*RATIO, "interval") else (field,)
            (mended if is_dropped or replaced.issuperset(needed) else in_use).add(place)
    mended -= in_use
    return [problem for problem in problems if problem.level != "error" or problem.place not in mended]


def parsed_cells(typed: Mapping[str, bool | str], place: Place, log: Log) -> dict[str, Any]:
    values = {}
    for column, cell in typed.items():
        if column not in _PARSERS:
            log.error("not-a-field", f'"{column}" cannot be corrected.', place, suggest(column, _PARSERS))
            continue
        try:
            values[column] = _PARSERS[column](TRUTH[cell][0] if isinstance(cell, bool) else cell)
        except cells.CellError as error:
            log.error("bad-cell", error.message, place, error.fix)
    return values


def _as_cells(f: Finding, values: Mapping[str, Any]) -> dict[str, Any]:
    """`ratio` and `se_of` say how to read a row's own numbers, so one correction serves many rows."""
    changes: dict[str, Any] = {}
    if values.get("se_of") == "ratio" and f.se and f.estimate:
        changes = {"se": f.se / f.estimate}  # the delta method
    if values.get("ratio") == "log":
        typed = {"estimate": f.estimate, "lower": f.lower, "upper": f.upper}
        changes |= {name: exp(min(number, _LARGEST_LOG)) for name, number in typed.items() if number}
    if values.get("ratio") == "inverse":
        typed = {"estimate": f.estimate, "lower": f.upper, "upper": f.lower}
        changes |= {name: 1 / number for name, number in typed.items() if number}
    return changes | {name: value for name, value in values.items() if name not in (QUESTION, "ratio", "se_of")}


def _with_values(finding: Finding, values: Mapping[str, Any], leave_out: bool) -> Finding:
    changed = replace(finding, **values, is_left_out=finding.is_left_out or leave_out)
    if "adjusted" in values:
        changed = replace(changed, is_adjustment_unclear=False)
    changes = [Corrected(column, cell_of(finding, column), cell_of(changed, column)) for column in values]
    return replace(changed, corrections=(*finding.corrections, *changes))
