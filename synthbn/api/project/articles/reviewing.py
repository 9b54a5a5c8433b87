"""What the reviewer does to a draft's rows. Each function changes the draft that it is given, and no file."""

import re
from collections.abc import Iterable, Mapping, Sequence

import pandas as pd

from synthbn.api.project.articles.drafts import Cells, Row
from synthbn.files import cells
from synthbn.files.sheet.reader import rows_in
from synthbn.files.table.reader import table_from_frame
from synthbn.model.problems import InputError, Log, refusal
from synthbn.model.text import fold

NUMBERS = {"year": int, "n": int, "estimate": float, "lower": float, "upper": float}
_LABEL = ("variable", "comparison", "unit")
_NAMES = {"study", "year", "outcome", "subgroup", "model"}
"""Cells that cannot contradict the rest of their row."""
_LONGEST_CELL = 2_000
_PART_OF_A_CONTRAST = re.compile(
    r"\b(?:low(?:er)?|decreas\w+|reduc\w+|younger|no|non|not|never|absen\w+|without|negative|normal"
    r"|(?:fe)?male|(?:wo)?men|log\d*|ln)\b|\bhypo|[<>≤≥]"
)
"""Words without which a name's ratio may mean the opposite, or be on another scale."""


def number_text(number: float) -> str:
    return repr(number).removesuffix(".0")


def correct(row: Row, typed: Mapping[str, str]) -> None:
    if not row.is_open:
        raise refusal("not-open", "This row is in the sheet, or is left out.", fix="take it back first.")
    changed = {name: typed[name] for name in Cells.model_fields if name in typed and typed[name] != getattr(row, name)}
    old_name = row.variable
    for name, text in changed.items():
        setattr(row, name, _cell(name, text))
    if _contrast_words(old_name) - _contrast_words(f"{row.variable} {row.comparison}"):
        row.check = f'{row.check} The name was "{old_name}". See that the comparison still says what it said.'.strip()
    if changed.keys() - _NAMES:
        doubt_faulty([row])


def correct_with_twins(rows: Iterable[Row], row: Row, typed: Mapping[str, str]) -> None:
    """The results on one printed line, such as the unadjusted and the adjusted, share a change to its label."""

    def label(each: Row) -> tuple[str, ...]:
        return tuple(getattr(each, name) for name in _LABEL)

    on_line = [other for other in rows if other is not row and row.line is not None and other.line == row.line]
    for twin in [other for other in on_line if other.is_open and label(other) == label(row)]:
        correct(twin, {name: typed[name] for name in _LABEL if name in typed})
    correct(row, typed)


def correct_all(rows: Iterable[Row], field: str, old: str, new: str) -> None:
    """In each open row that has `old`. A factor's new name also goes where a row was adjusted for it."""
    for row in (row for row in rows if row.is_open):
        if getattr(row, field) == old:
            correct(row, {field: new})
        names = cells.parse_list(row.adjusted_for) or ()
        if field == "variable" and fold(old) in map(fold, names):
            row.adjusted_for = "; ".join(_cell(field, new) if fold(name) == fold(old) else name for name in names)


def settle(row: Row) -> None:
    if fault := _faults([row]).get(0):
        raise refusal("bad-row", fault, fix="correct the row, or leave it out.")
    row.check = ""


def doubt_faulty(rows: Sequence[Row]) -> None:
    """So that no row goes to the sheet which would stop it from being read."""
    for position, fault in _faults(rows).items():
        rows[position].check = rows[position].check or fault


def _contrast_words(text: str) -> set[str]:
    return set(_PART_OF_A_CONTRAST.findall(text.casefold()))


def _cell(name: str, typed: str) -> str:
    text = " ".join(typed.split())
    if len(text) > _LONGEST_CELL:
        raise refusal("past-limit", f"A cell may have {_LONGEST_CELL:,} letters.", fix="shorten it.")
    if name not in NUMBERS or not text:
        return text
    try:
        parse = {"year": cells.parse_year, "n": cells.parse_count}.get(name, cells.parse_positive)
        number = parse(text)
    except cells.CellError as error:
        raise refusal("bad-cell", error.message, fix=error.fix) from error
    if name not in ("year", "n") and re.fullmatch(r"[0-9]+\.[0-9]+", text) and float(text) == number:
        return text
    return "" if number is None else number_text(number)


def _faults(rows: Sequence[Row]) -> dict[int, str]:
    """By position, what the reader of sheets would stop at. Each row is read as a study of its own."""
    log = Log()
    frame = pd.DataFrame([row.cells | {"study": f"study {number}"} for number, row in enumerate(rows)])
    try:
        rows_in([table_from_frame(frame, "")], log, None, None)
    except InputError as error:
        log.extend(error.problems)
    errors = [problem for problem in reversed(log.problems) if problem.level == "error"]
    return {error.place.row - 1: error.message for error in errors if error.place.row}
