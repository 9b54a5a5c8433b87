"""Reads rows again with the cells that the model file's [corrections] give them."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from math import exp
from typing import Any

from synthbn.evidence.columns import TRUTH
from synthbn.evidence.corrections import QUESTION, cell_of, is_about
from synthbn.files import cells
from synthbn.files.sheet.row import Row
from synthbn.model.finding import Corrected, Finding
from synthbn.model.problems import Log, Place, suggest
from synthbn.model.spec import Model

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
        values = _parsed(correction.read_as, place, log)
        about = [i for i, (_, finding) in enumerate(read) if is_about(correction, finding, model)]
        if not about:
            fix = "if the sheet has been mended, delete this correction. If not, make its where match the row."
            log.error("stale-correction", "No row of the sheet has these cells.", place, fix)
        for i in about:
            row, finding = read[i]
            asked = correction.where.get(QUESTION, ()) if QUESTION in values else ()
            settled = [*asked, *(code for code, columns in _SETTLED_BY.items() if columns & values.keys())]
            doubts = [doubt for doubt in finding.doubts if doubt.code not in settled]
            finding = replace(finding, doubts=tuple(doubts))
            read[i] = row, _with_values(finding, _as_cells(finding, values), correction.leave_out)
    return read


def _parsed(typed: Mapping[str, bool | str], place: Place, log: Log) -> dict[str, Any]:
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
    changes = [Corrected(column, cell_of(finding, column), cell_of(changed, column)) for column in values]
    return replace(changed, corrections=(*finding.corrections, *changes))
