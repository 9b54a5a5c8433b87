"""Each finding as a statement about one coefficient of its study's regression."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf

from synthbn.evidence.direction import along_states
from synthbn.evidence.selection import left_out
from synthbn.methods.effects.spread import Spread
from synthbn.methods.effects.terms import Lacks, Step, Term, term_of
from synthbn.model.comparison import Side, orientation
from synthbn.model.evidence import LeftOut
from synthbn.model.finding import NORMAL, Z95, Finding
from synthbn.model.text import fold
from synthbn.model.variable import Variable

# A z score read from a p value is a little loose, since its standard error is ours and not the study's.
_Z_SLACK = 0.3


@dataclass(frozen=True, eq=False)
class Observation:
    """The contrast is between `sides`, or a `step` along a scale, or with neither, the trend over the states.

    It is a printed `estimate` of the log ratio, or else a verdict: |z| lies within `z`, on the side `sign` if known.
    """

    finding: Finding
    sides: tuple[Side, Side] | None = None
    step: Step | None = None
    estimate: float | None = None
    z: tuple[float, float] = (0.0, inf)
    sign: int = 0

    @cached_property
    def variable(self) -> str:
        return self.finding.variable

    @property
    def is_trend(self) -> bool:
        return self.sides is None and self.step is None

    @property
    def is_unsigned(self) -> bool:
        """Whether it says only that the effect is not small."""
        return self.estimate is None and self.z[0] > 0 and not self.sign


def observe(
    findings: Sequence[Finding], spreads: Mapping[str, Spread]
) -> tuple[list[Observation], list[LeftOut], dict[tuple[str, Lacks], list[Finding]]]:
    """Last come the printed estimates that cannot be used until the user says more, by variable and cause."""
    observations, dropped = [], []
    lacking: dict[tuple[str, Lacks], list[Finding]] = defaultdict(list)
    trends: dict[tuple[str, str, str, bool], list[Observation]] = defaultdict(list)
    for finding in findings:
        term = term_of(finding, spreads[finding.variable])
        if isinstance(term, Lacks) and finding.log_ratio is not None:
            lacking[finding.variable, term].append(finding)
            continue
        observed = _observe(finding, spreads[finding.variable].variable, term)
        if isinstance(observed, str):
            dropped.append(left_out(finding, observed))
        elif observed.is_trend:
            trends[finding.study, finding.cohort, finding.variable, finding.adjusted].append(observed)
        else:
            observations.append(observed)
    for rows in trends.values():
        first, *others = sorted(
            rows, key=lambda row: (not row.finding.verdict, -row.z[0], row.z[1], row.sign, fold(row.finding.comparison))
        )
        signs = {row.sign for row in rows if row.finding.verdict} - {0}
        if others and first.finding.verdict:
            first = replace(first, sign=signs.pop() if len(signs) == 1 else 0)
        observations.append(first)
        dropped += [left_out(row.finding, "same-verdict", first.finding) for row in others]
    return observations, dropped, lacking


def _observe(finding: Finding, variable: Variable, term: Term | Lacks | None) -> Observation | str:
    """Or else the code for why the row is left out."""
    if term is Lacks.STATES:
        return "outside-states"
    contrast = finding.contrast
    both, size = term if isinstance(term, tuple) else None, term if isinstance(term, Step) else None
    if finding.counts and finding.log_ratio is None:
        return "empty-margin"
    ratio, sign = finding.log_ratio, along_states(finding, variable)
    if ratio and sign and len(variable.states) == 2 and not variable.is_numeric and contrast.kind == "blank":
        both, ratio = (Side(frozenset({1})), Side(frozenset({0}))), abs(ratio) * sign  # nothing else could be compared
    if ratio is not None and (both or size):
        return Observation(finding, both, size, ratio, _z_range(finding, 0) or (0.0, inf))
    if both or size:
        sign *= size.orientation(variable) if size else orientation(contrast, variable)
    elif not variable.ordered and len(variable.states) > 2:
        return "unordered-states"
    if z := _z_range(finding, sign):
        return Observation(finding, both, size, None, z, sign)
    return "no-result" if ratio is None else "uncertain-and-no-verdict"


def _z_range(finding: Finding, sign: int) -> tuple[float, float] | None:
    """The range of |z| that the p value allows, if it agrees with the verdict; else that of the verdict at 0.05."""
    verdict, p = (
        finding.verdict,
        finding.p if finding.p and finding.p.relation == "=" else finding.implied_p or finding.p,
    )
    if verdict is None:
        return None
    if p is None or not 0 < p.value < 1 or p.is_below(0.05) != verdict:
        return (Z95, inf) if verdict else (0.0, Z95)
    z = -NORMAL.inv_cdf(p.value / 2)
    if p.relation == "=":
        return (max(z - _Z_SLACK, 0.0) if verdict or sign else 0.0), z + _Z_SLACK
    return (z, inf) if p.relation == "<" else (0.0, z)
