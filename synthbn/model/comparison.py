"""What a finding compared, and what that is in terms of a variable's states."""

import re
from dataclasses import dataclass
from math import e, inf
from typing import Literal

from synthbn.model import units
from synthbn.model.levels import rank_of
from synthbn.model.ranges import Range, parse_ranges, settle_edges
from synthbn.model.text import fold
from synthbn.model.variable import Variable

Kind = Literal["levels", "per", "sd", "iqr", "log", "quantiles", "per-quantile", "per-state", "rising", "text", "blank"]
STEPS = ("per", "sd", "iqr", "log", "per-quantile", "per-state")
QUANTILES = {2: "half", 3: "tertile", 4: "quartile", 5: "quintile", 6: "sextile", 8: "octile", 10: "decile"}
_LISTED = re.compile(r"\s*(?:/|,|&|\+|\bor\b|\band\b)\s*")


@dataclass(frozen=True)
class Comparison:
    """What a ratio is for, by `kind`:

    - `levels`: `exposed` against `reference`.
    - `per`: a step of `amount` in `unit`.
    - `sd`, `iqr`: a step of `amount` standard deviations or interquartile ranges.
    - `log`: a step of `amount` in the logarithm to `base`. A doubling is 1 to base 2.
    - `quantiles`: `exposed_groups` against `reference_groups`, of so many equal `groups`.
    - `per-quantile`: a step of `amount` such groups.
    - `per-state`: a step of `amount` stages, grades or categories.
    - `rising`: a step of unstated size, of which only the sign of `amount` is known.
    - `text`: anything else, such as a lone level. It and `rising` keep the words in `exposed`.
    """

    kind: Kind
    exposed: str = ""
    reference: str = ""
    amount: float = 1.0
    """Below 0 for a decrease."""
    unit: str = ""
    size: float | None = None
    """Of the SD or IQR, in `unit`, where the paper gives it."""
    of_log: bool = False
    """Whether the SD or IQR is that of the logarithm."""
    base: float | None = None
    """None for a bare `log`."""
    above: float | None = None
    """A hinge, in `unit`: the step counts only above this value. The term is max(x - above, 0)."""
    below: float | None = None
    """The term is min(x - below, 0), so that `per 10 below 60` has an `amount` of -10."""
    groups: int = 0
    exposed_groups: tuple[int, ...] = ()
    """Counted from 1, the lowest."""
    reference_groups: tuple[int, ...] = ()

    @property
    def way(self) -> int:
        """1 if it looks from less of the variable to more, -1 if back, 0 if that depends on named levels."""
        if self.kind == "quantiles":
            exposed, reference = self.exposed_groups, self.reference_groups
            return (min(exposed) > max(reference)) - (max(exposed) < min(reference))
        return (self.amount > 0) - (self.amount < 0) if self.kind in (*STEPS, "rising") else 0

    def __str__(self) -> str:
        if self.kind in ("levels", "quantiles"):
            return f"{self.exposed} vs {self.reference}"
        if self.kind not in STEPS:
            return self.exposed
        words = [f"per {abs(self.amount):g}", self._counted, "decrease" if self.amount < 0 else ""]
        words += [f"above {self.above:g}"] if self.above is not None else []
        words += [f"below {self.below:g}"] if self.below is not None else []
        return " ".join(filter(None, words))

    @property
    def _counted(self) -> str:
        if self.kind in ("sd", "iqr"):
            size = f"{self.size:g} {self.unit}".strip() if self.size else ""
            return self.kind.upper() + (" of the log" if self.of_log else "") + (f" ({size})" if size else "")
        if self.kind == "log":
            return "log" if self.base is None else "ln" if self.base == e else f"log{self.base:g}"
        return QUANTILES[self.groups] if self.kind == "per-quantile" else self.unit


@dataclass(frozen=True)
class Side:
    """One side of a comparison: the states it reaches into and, if it was typed as numbers, its own ranges."""

    states: frozenset[int]
    ranges: tuple[Range, ...] = ()


def _named_states(text: str, variable: Variable) -> frozenset[int] | None:
    if (code := variable.named(text)) is not None:
        return frozenset({code})
    ends = [variable.named(end) for end in re.split(r"-| to ", fold(text))]
    if len(ends) == 2 and ends[0] is not None and ends[1] is not None:
        return frozenset(range(min(ends[0], ends[1]), max(ends[0], ends[1]) + 1))
    listed = [variable.named(part) for part in _LISTED.split(fold(text))]
    return None if None in listed else frozenset(code for code in listed if code is not None)


def _side(text: str, variable: Variable) -> Side | None:
    typed = [span.in_unit(variable.band_unit, variable.convert) for span in parse_ranges(text)]
    ranges = tuple(span for span in typed if span)
    is_code = len(ranges) == 1 and ranges[0].is_point and ranges[0].low in variable.number_codes
    if variable.bands and ranges and len(ranges) == len(typed) and not is_code and variable.named(text) is None:
        return Side(frozenset(), ranges)
    states = _named_states(text, variable)
    return Side(states) if states else None


def sides(comparison: Comparison, variable: Variable) -> tuple[Side, Side] | None:
    """The exposed and reference sides of a comparison, where both are certain."""
    if comparison.kind == "text" and len(variable.states) == 2:
        code = variable.named(comparison.exposed)
        return None if code is None else (Side(frozenset({code})), Side(frozenset({1 - code})))
    if comparison.kind != "levels":
        return None
    exposed, reference = _side(comparison.exposed, variable), _side(comparison.reference, variable)
    if not exposed or not reference:
        return None
    spans = [side.ranges or tuple(b for b, c in variable.bands if c in side.states) for side in (exposed, reference)]
    if not exposed.ranges and not reference.ranges:
        return None if exposed.states & reference.states else (exposed, reference)
    settled = settle_edges([*spans[0], *spans[1]])
    first, second = tuple(settled[: len(spans[0])]), tuple(settled[len(spans[0]) :])
    if not first or not second or any(a.overlaps(b) for a in first for b in second):
        return None
    return _reach(first, variable), _reach(second, variable)


def _reach(ranges: tuple[Range, ...], variable: Variable) -> Side:
    return Side(frozenset(code for band, code in variable.bands if any(band.overlaps(r) for r in ranges)), ranges)


def step(comparison: Comparison, variable: Variable) -> float | None:
    """A step of known size in the variable's own unit, below 0 for a decrease. It may have a `hinge`."""
    size = 1.0 if comparison.kind == "per" else None if comparison.of_log else comparison.size
    factor = unit_factor(comparison.unit, variable)
    return comparison.amount * size * factor if size and factor and variable.bands else None


def hinge(comparison: Comparison, variable: Variable) -> tuple[float, float]:
    """The numbers between which a step counts, in the variable's own unit. The term is the number clipped to them."""
    factor = unit_factor(comparison.unit, variable) or 1.0
    above, below = comparison.above, comparison.below
    return -inf if above is None else above * factor, inf if below is None else below * factor


def unit_factor(unit: str, variable: Variable) -> float | None:
    """What one of a step's units is in the variable's own, or None if that is not known."""
    factor = units.factor(unit, variable.band_unit, variable.convert)
    # "per node" counts what the variable counts; only a real unit can be the wrong one.
    return factor or (None if units.measures(unit) else 1.0)


def grading(variable: Variable) -> int:
    """1 if named states run up a scale of stages or amounts, -1 if down, 0 if their names do not tell."""
    ranks = [rank_of(state) for state in variable.states]
    known = [rank for rank in ranks if rank is not None]
    if len(known) < len(ranks) or len(set(known)) < 2:
        return 0
    return (known == sorted(known)) - (known == sorted(known, reverse=True))


def orientation(comparison: Comparison, variable: Variable) -> int:
    """1 if a comparison looks from earlier states to later ones, -1 if back, 0 if that is not certain."""
    if not variable.ordered and len(variable.states) > 2:
        return 0
    if comparison.way:
        return comparison.way * (variable.trend if variable.bands else grading(variable))
    if (both := sides(comparison, variable)) is None:
        # Whatever ">75 (reference not stated)" was compared with lay below it.
        alone = parse_ranges(comparison.exposed.partition("(")[0]) if comparison.kind == "text" else ()
        return variable.trend * ((alone[0].high == inf) - (alone[0].low == -inf)) if len(alone) == 1 else 0
    exposed, reference = both
    if variable.trend and len(exposed.ranges) == len(reference.ranges) == 1:
        return variable.trend * (1 if reference.ranges[0].is_below(exposed.ranges[0]) else -1)
    if not exposed.states or not reference.states:
        return 0
    return (min(exposed.states) >= max(reference.states)) - (max(exposed.states) <= min(reference.states))
