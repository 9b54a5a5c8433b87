"""A printed comparison as a term of its study's regression, or what is lacking to make it one."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from math import e, inf, log
from typing import Literal

import numpy as np

from synthbn.evidence.direction import along_states, sign_of
from synthbn.methods.effects.population import Population
from synthbn.methods.effects.spread import Spread
from synthbn.model.arrays import Floats
from synthbn.model.comparison import STEPS, Comparison, Side, hinge, reach, sides, step, unit_factor, upwards
from synthbn.model.finding import Finding
from synthbn.model.levels import grade_of
from synthbn.model.ranges import Range
from synthbn.model.variable import Variable

_HIGHEST_GRADE = 6


class Lacks(Enum):
    """What keeps a comparison that is certain from being a term."""

    NUMBERS = auto()
    SCALE = auto()
    SIZE = auto()
    """Of the SD or IQR."""
    PREVALENCE = auto()
    DISTINCT_QUANTILES = auto()
    POSITIVE_NUMBERS = auto()
    STEPS = auto()
    """Which of the states are one stage apart, and which way they run."""
    STATES = auto()
    """For the values that it compares."""


@dataclass(frozen=True)
class Step:
    """A rise of `size` along a scale: the number between `ends`, its logarithm, its quantile group, or the state."""

    scale: Literal["number", "log", "quantile", "state"]
    size: float
    ends: tuple[float, float] = (-inf, inf)
    shift: float = 0.0
    """Added before the logarithm is taken."""
    marks: tuple[float, ...] = ()
    """The cuts between quantile groups, or the number of each state."""

    def column(self, name: str, population: Population) -> Floats:
        """Each patient's value, counted in these steps."""
        if self.scale == "state":
            return np.asarray(np.array(self.marks)[population.patients.codes[name]] / self.size)
        numbers = population.patients.numbers[name]
        if self.scale == "quantile":
            return np.asarray(np.searchsorted(self.marks, numbers) / self.size)
        if self.scale == "log":
            least = self.shift or numbers[numbers > 0].min()
            return np.asarray(np.log(np.maximum(numbers + self.shift, least)) / self.size)
        return np.asarray(numbers.clip(*self.ends) / self.size)

    def orientation(self, variable: Variable) -> int:
        """1 if it looks from earlier states to later ones, -1 if back, 0 if neither."""
        rise = self.marks[-1] - self.marks[0] if self.scale == "state" else variable.trend
        return int(np.sign(self.size * rise))

    def stretch(self, variable: Variable) -> tuple[Side, ...]:
        """The patients who must be there for a hinge to have a slope."""
        return () if self.ends == (-inf, inf) else (reach((Range(*self.ends, False, False),), variable),)


Term = tuple[Side, Side] | Step


def term_of(finding: Finding, spread: Spread) -> Term | Lacks | None:
    """None where the paper does not say what it compared, or where its levels or unit have been asked about."""
    contrast, variable = finding.contrast, spread.variable
    if both := sides(contrast, variable):
        if not variable.is_numeric and any(side.ranges for side in both):
            return None
        return both if all(side.states for side in both) else Lacks.STATES
    if contrast.kind not in (*STEPS, "quantiles"):
        return None
    if contrast.kind == "per-state" or not variable.is_numeric:
        return _over_states(finding, variable)
    if contrast.kind in ("quantiles", "per-quantile"):
        return _in_quantiles(contrast, spread)
    if contrast.kind == "log" or contrast.of_log:
        return _in_logarithm(contrast, spread)
    return _in_number(finding, spread)


def _in_number(finding: Finding, spread: Spread) -> Step | Lacks | None:
    contrast, variable = finding.contrast, spread.variable
    if not (factor := unit_factor(contrast.unit, variable)):
        return None
    if not (size := step(contrast, variable)):
        if not (width := finding.sd * factor if finding.sd else spread.size(contrast.kind, of_log=False)):
            return Lacks.SIZE
        size = contrast.amount * width
    term = Step("number", size, hinge(contrast, variable))
    if not all(side.states for side in term.stretch(variable)):
        return Lacks.STATES
    return term if spread.has_scale else Lacks.SCALE


def _in_logarithm(contrast: Comparison, spread: Spread) -> Step | Lacks:
    if not spread.has_scale:
        return Lacks.SCALE
    if spread.numbers.min() < 0 or not spread.numbers.any():
        return Lacks.POSITIVE_NUMBERS
    # A printed SD of a logarithm seldom names its base. The patients' own needs none.
    width = spread.size(contrast.kind, of_log=True) if contrast.of_log else log(contrast.base or e)
    return Step("log", contrast.amount * width, shift=spread.log_shift) if width else Lacks.SCALE


def _in_quantiles(contrast: Comparison, spread: Spread) -> Term | Lacks:
    if not spread.has_prevalence:
        return Lacks.PREVALENCE
    if not (cuts := spread.cuts(contrast.groups)):
        return Lacks.DISTINCT_QUANTILES
    if contrast.kind == "per-quantile":
        return Step("quantile", contrast.amount, marks=cuts)
    ends = (-inf, *cuts, inf)

    def side(groups: Sequence[int]) -> Side:
        return reach(tuple(Range(ends[group - 1], ends[group], has_low=False) for group in groups), spread.variable)

    return side(contrast.exposed_groups), side(contrast.reference_groups)


def _over_states(finding: Finding, variable: Variable) -> Step | Lacks:
    """`per stage`, or a step that can only be one: `per 1` of numbered stages, `per tertile` of three groups."""
    contrast, count = finding.contrast, len(variable.states)
    grades = [grade for state in variable.states if (grade := grade_of(state)) is not None]
    is_numbered = len(grades) == count and len(set(grades)) > 1
    is_plain = contrast.kind == "per" and not contrast.unit and hinge(contrast, variable) == (-inf, inf)
    names_a_scale = contrast.kind == "per-state" and contrast.unit.startswith(("stage", "grade", "class"))
    if variable.is_numeric and names_a_scale and _counts_grades(variable):
        return Step("number", contrast.amount)
    if is_numbered and not variable.is_numeric and (is_plain or names_a_scale):
        return Step("state", contrast.amount, marks=tuple(grades))
    if contrast.kind != "per-state" and not (contrast.kind == "per-quantile" and contrast.groups == count):
        return Lacks.NUMBERS
    is_of_the_model = contrast.unit.startswith("state")
    if (variable.is_continuous and not is_of_the_model) or (not variable.ordered and count > 2):
        return Lacks.STEPS
    towards_plus = -1 if variable.plus == variable.states[0] else 1
    as_directed = along_states(finding, variable) * sign_of(finding) * contrast.way
    way = upwards(variable) or as_directed or towards_plus * is_of_the_model
    return Step("state", contrast.amount * way, marks=tuple(range(count))) if way else Lacks.STEPS


def _counts_grades(variable: Variable) -> bool:
    """`1`, `2`, `3-4` may be grades. Bands of millimetres are not, though a stage may be defined by them."""
    ends = [end for band, _ in variable.bands for end in (band.low, band.high) if abs(end) < inf]
    is_closed = all(band.high < inf and band.low > -inf for band, _ in variable.bands)
    is_whole = all(end in range(_HIGHEST_GRADE + 1) for end in ends)
    return not variable.is_continuous or (not variable.band_unit and is_closed and is_whole)
