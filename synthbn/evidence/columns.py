"""A finding's cells as text, by the name of their column."""

from dataclasses import astuple, fields
from decimal import Decimal

from synthbn.model.finding import Counts, Finding, Means

_COUNTS = tuple(field.name for field in fields(Counts))
MEANS = tuple(field.name for field in fields(Means))
_NOT_CELLS = (
    "place",
    "counts",
    "extra",
    "doubts",
    "left_out_as",
    "corrections",
    "is_left_out",
    "is_inverted",
    "is_related",
    "means",
    "is_significant_only",
    "left_out_beside",
)
CORE = (*(field.name for field in fields(Finding) if field.name not in _NOT_CELLS), *_COUNTS, *MEANS)
TRUTH = {True: ("yes", "y", "true", "1"), False: ("no", "n", "false", "0")}


def core_cell(finding: Finding, name: str) -> tuple[str, ...]:
    """One value, but for the list in `adjusted_for`."""
    if name in _COUNTS:
        return (str(astuple(finding.counts)[_COUNTS.index(name)]) if finding.counts else "",)
    if name in MEANS:
        return (_plain(getattr(finding.means, name)) if finding.means else "",)
    if name == "direction":
        return ({1: "+", -1: "-", 0: ""}[finding.direction],)
    if name == "adjusted_for":
        return finding.adjusted_for or ("",)
    value = finding.verdict if name == "significant" else getattr(finding, name)
    if isinstance(value, bool):
        return (TRUTH[value][0],)
    return ("" if value is None else _plain(value),)


def _plain(value: object) -> str:
    return format(Decimal(repr(value)), "f") if isinstance(value, float) else str(value)  # never 1e-05
