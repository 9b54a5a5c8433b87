"""Which rows a correction in the model file is about, and the answers that add one."""

from collections.abc import Mapping, Sequence

from synthbn.evidence.columns import CORE, TRUTH, core_cell
from synthbn.model.answers import Edit
from synthbn.model.finding import Finding
from synthbn.model.outcome_names import outcome_key
from synthbn.model.spec import Correction, Model
from synthbn.model.text import fold
from synthbn.model.wording import unlogged

QUESTION = "question"
"""In `where`, the rows that raise the question of this code. Made blank by `read_as`, they are used as they stand."""
_TELL_ROWS_APART = ("study", "variable", "comparison", "outcome", "cohort", "subgroup", "model", "adjusted", "estimate")


def cell_of(finding: Finding, column: str) -> str:
    return "; ".join(core_cell(finding, column)) if column in CORE else finding.extra.get(fold(column), "")


def is_about(correction: Correction, finding: Finding, model: Model) -> bool:
    """By content, never by number, since rows move. A variable may go by any of its names."""
    for column, wanted in correction.where.items():
        texts = {fold(TRUTH[value][0] if isinstance(value, bool) else value) for value in wanted}
        cell = fold(cell_of(finding, column))
        if column == QUESTION:
            cell = next((doubt.code for doubt in finding.doubts if doubt.code in texts), cell)
        if column == "variable":
            texts, cell = {model.names.get(text, text) for text in texts}, model.names.get(cell, cell)
            if cell not in texts:  # a row of "log bilirubin" is a row of the model's "bilirubin"
                cell = model.names.get(unlogged(finding.variable), cell)
        if column == "outcome":
            texts, cell = set(map(outcome_key, texts)), outcome_key(cell)
        if cell not in texts:
            return False
    return True


def where_is(finding: Finding) -> dict[str, str]:
    """The cells that find this row again."""
    as_typed = (column for column in _TELL_ROWS_APART if not (column == "estimate" and finding.is_inverted))
    return {column: cell for column in as_typed if (cell := cell_of(finding, column))}


def correction(where: Mapping[str, str | Sequence[str]], read_as: Mapping[str, object] | None, meaning: str) -> Edit:
    """An answer about the rows that have the cells of `where`. With no `read_as`, they are left out."""
    cells = [cell if isinstance(cell, str) else " or ".join(cell) for cell in where.values()]
    name = f"{', '.join(filter(None, cells))[:150]}: {' and '.join(read_as) if read_as else 'left out'}"
    keys = {"read_as": read_as} if read_as else {"leave_out": True}
    return Edit(("corrections", name), {"where": where, **keys}, meaning, is_new=True)
