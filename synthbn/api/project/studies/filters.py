"""The lines of a version's [filter] and [exclude], and the values that a new line can choose from."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from synthbn.api.project.studies.rows import ReadRow
from synthbn.evidence.columns import TRUTH, core_cell
from synthbn.evidence.filtering import SECTIONS
from synthbn.model.finding import Finding
from synthbn.model.problems import refusal
from synthbn.model.ranges import parse_ranges
from synthbn.model.spec import ModelSpec

_OFFERED = (
    *("year", "n", "events", "study", "cohort", "variable", "comparison"),
    *("subgroup", "model", "measure", "adjusted", "adjusted_for"),
)
"""No result is among them: to choose rows by their result would bias the review."""


@dataclass(frozen=True)
class Column:
    name: str
    counts: dict[str, int]
    """The rows that have each value, the commonest first."""
    span: tuple[float, float] | None
    """The least and the greatest, if most of its values are numbers."""


@dataclass(frozen=True)
class Line:
    section: str
    column: str
    values: list[str]
    rows_left_out: int


def columns_of(findings: Sequence[Finding]) -> list[Column]:
    counts = {name: Counter(value for f in findings for value in core_cell(f, name)) for name in _OFFERED}
    for name in dict.fromkeys(name for f in findings for name in f.extra):
        counts[name] = Counter(f.extra.get(name, "") for f in findings)
    return [Column(name, dict(values.most_common()), _span(values)) for name, values in counts.items() if any(values)]


def _span(values: Counter[str]) -> tuple[float, float] | None:
    filled = [value for value in values if value]
    numbers = [span.low for value in filled if len(value) < 20 for span in parse_ranges(value)[:1] if span.is_point]
    return (min(numbers), max(numbers)) if len(numbers) > max(2, len(filled) / 2) else None


def lines_of(spec: ModelSpec, rows: Sequence[ReadRow]) -> list[Line]:
    failures = Counter((failed.section, failed.column) for row in rows for failed in row.failed)
    return [
        Line(section, column, [TRUTH[v][0] if isinstance(v, bool) else v for v in wanted], failures[section, column])
        for section in SECTIONS
        for column, wanted in getattr(spec, section).items()
    ]


def wanted_of(values: Sequence[str], low: float | None, high: float | None) -> list[str]:
    """The values of a line. A range includes both its ends."""
    if low is not None and high is not None and low > high:
        raise refusal("bad-range", f"The range from {low:g} to {high:g} runs backwards.", fix="swap its ends.")
    start, end = (None if edge is None else format(Decimal(repr(edge)).normalize(), "f") for edge in (low, high))
    span = f"{start} to {end}" if start and end else f">={start}" if start else f"<={end}" if end else None
    if not values and not span:
        raise refusal("missing-key", "Nothing was chosen.", fix="tick some values, or give a range.")
    return [*values, span] if span else list(values)
