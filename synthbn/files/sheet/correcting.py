"""Reads rows again with the cells that the model file's [corrections] give them."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from synthbn.evidence.columns import TRUTH
from synthbn.evidence.corrections import cell_of, is_about
from synthbn.files import cells
from synthbn.files.sheet.row import Row
from synthbn.model.finding import Corrected, Finding
from synthbn.model.problems import Log, Place, suggest
from synthbn.model.spec import Model

Read = list[tuple[Row, Finding]]
_PARSERS: dict[str, Callable[[str], object]] = {
    **dict.fromkeys(("study", "variable", "comparison", "outcome", "cohort", "subgroup", "model", "check"), str.strip),
    **dict.fromkeys(("estimate", "lower", "upper", "se", "sd"), cells.parse_positive),
    **dict.fromkeys(("n", "events"), cells.parse_count),
    "year": cells.parse_year,
    "p": cells.parse_p,
    "significant": cells.parse_verdict,
    "adjusted_for": cells.parse_list,
    "adjusted": lambda text: cells.parse_adjusted(text) is not False,
    "preferred": lambda text: cells.parse_yes_no(text) or False,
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
            read[i] = row, _with_values(finding, values, correction.leave_out)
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


def _with_values(finding: Finding, values: Mapping[str, Any], leave_out: bool) -> Finding:
    changed = replace(finding, **values, is_left_out=finding.is_left_out or leave_out)
    changes = [Corrected(column, cell_of(finding, column), cell_of(changed, column)) for column in values]
    return replace(changed, corrections=(*finding.corrections, *changes))
