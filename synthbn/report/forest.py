"""A forest plot: what it pools, and its axis."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil, floor, log, log10
from typing import Any, Protocol

from synthbn.evidence.pooling import pool_findings
from synthbn.model.effects import Effect
from synthbn.model.finding import Finding
from synthbn.model.pooled import Member, Pooled, Pooling, Summary
from synthbn.model.problems import Log, quoted
from synthbn.model.variable import Variable
from synthbn.report.wording import ratio

_MOST_STEPS = 4
_WIDEST = 1e12


@dataclass(frozen=True)
class Forest:
    """A log scale from the first tick to the last."""

    ticks: tuple[float, ...]

    def clip(self, ratio: float) -> float:
        return min(max(ratio, self.ticks[0]), self.ticks[-1])

    def x(self, ratio: float) -> str:
        return f"{100 * log(self.clip(ratio) / self.ticks[0]) / log(self.ticks[-1] / self.ticks[0]):.2f}%"

    @staticmethod
    def label(tick: float) -> str:
        return f"{float(f'{tick:.4g}'):g}" if tick > 1 else f"{tick:.3g}"


class Interval(Protocol):
    @property
    def lower(self) -> float: ...
    @property
    def upper(self) -> float: ...


def forest(lines: Sequence[Interval]) -> Forest:
    """Holds 1, and every interval that means anything whole. Ratios per unit lie close to 1, and get a finer scale."""
    low = max(min([0.8, *(line.lower for line in lines)]), 1 / _WIDEST)
    high = min(max([1.25, *(line.upper for line in lines)]), _WIDEST)
    if (low, high) == (0.8, 1.25):
        return Forest((low, 1.0, high))
    decades = log10(high / low) / _MOST_STEPS
    step = next((s for s in (2, 5) if decades <= log10(s)), 10 ** ceil(decades))
    return Forest(tuple(float(step) ** k for k in range(floor(log(low, step)), ceil(log(high, step)) + 1)))


def title(one: Pooled) -> str:
    return f"{one.variable}, {one.comparison}" + (f" ({one.measure})" if one.measure else "")


def result(line: Effect | Member | Summary) -> str:
    return f"{ratio(line.estimate)} ({ratio(line.lower)} to {ratio(line.upper)})"


def pooled_without_asking(
    findings: Sequence[Finding], variables: Mapping[str, Variable], log: Log, *, unadjusted: bool = False
) -> Pooling:
    """A report cannot ask. Rows that vote alike may still leave open which estimate is the study's, so it stays out."""
    attempt = Log()
    pooling = pool_findings(findings, variables, attempt, mix_outcomes=True, leave_one_out=False, unadjusted=unadjusted)
    asked = {problem.place for problem in attempt.problems if problem.level == "error"}
    unsettled = {f.study for f in findings if f.place in asked}
    if not unsettled:
        log.extend(attempt.problems)
        return pooling
    message = f"Not pooled, as the sheet does not show which of their results counts: {quoted(sorted(unsettled))}."
    log.warn("not-pooled", message)
    return pooled_without_asking(
        [f for f in findings if f.study not in unsettled], variables, log, unadjusted=unadjusted
    )


def forest_plot(one: Pooled, most_studies: int) -> dict[str, Any]:
    """What the macro `forest` draws."""
    members = sorted(one.members, key=lambda member: -member.weight)[:most_studies]
    return {"one": one, "title": title(one), "members": members, "axis": forest([*members, one.summary])}
