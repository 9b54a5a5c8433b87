"""What a finding compared, and what that is in terms of a variable's states."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from math import e, inf
from typing import Literal

from synthbn.model import units
from synthbn.model.levels import amount_of, bare, other_numeral, presence, rank_of, way_of
from synthbn.model.ranges import Range, parse_ranges, settle_edges
from synthbn.model.text import fold
from synthbn.model.variable import Variable

Kind = Literal["levels", "per", "sd", "iqr", "log", "quantiles", "per-quantile", "per-state", "rising", "text", "blank"]
STEPS = ("per", "sd", "iqr", "log", "per-quantile", "per-state")
QUANTILES = {2: "half", 3: "tertile", 4: "quartile", 5: "quintile", 6: "sextile", 8: "octile", 10: "decile"}
_NO_REFERENCE = re.compile(r" ?[(,;] ?ref(?:erence)?(?: group)? (?:not (?:stated|reported|given)|unknown|unclear)\)?$")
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

    @property
    def lacks_reference(self) -> bool:
        """Whether it is a level of which the sheet says that the paper gives no reference."""
        return self.kind == "text" and bool(_NO_REFERENCE.search(fold(self.exposed)))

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


def _state(text: str, variable: Variable) -> int | None:
    """The state that a level names, also as `stage 3` for `III`, or in everyday words such as `ever` and `never`."""
    plain = bare(text, variable.name)
    for spelling in (text, plain, other_numeral(plain)):
        if (code := variable.named(spelling)) is not None:
            return code
    bared = [other_numeral(bare(state, variable.name)) for state in variable.states]
    for spelling in (plain, other_numeral(plain)):
        if bared.count(spelling) == 1:
            return bared.index(spelling)
    present = _presences(variable)
    said = {"1": 1, "0": -1}.get(plain, 0) if not variable.number_codes else 0
    said = said if presence("yes", variable.name) else 0
    said = said or presence(text, variable.name)
    return present.index(said) if said and sorted(present) == [-1, 1] else None


def _presences(variable: Variable) -> list[int]:
    if sorted(variable.states) == ["0", "1"]:
        return [1 if state == "1" else -1 for state in variable.states]
    return [presence(state, variable.name) for state in variable.states]


def _named_states(text: str, variable: Variable) -> frozenset[int] | None:
    if (code := _state(text, variable)) is not None:
        return frozenset({code})
    plain = bare(text, variable.name)
    ends = [_state(end, variable) for end in re.split(r"-| to ", plain)]
    if len(ends) == 2 and ends[0] is not None and ends[1] is not None:
        return frozenset(range(min(ends[0], ends[1]), max(ends[0], ends[1]) + 1))
    listed = [_state(part, variable) for part in _LISTED.split(plain)]
    return None if None in listed else frozenset(code for code in listed if code is not None)


def is_state(level: str, variable: Variable) -> bool:
    """Whether a level has a place among the variable's states."""
    return _side(level, variable) is not None


def _spans(comparison: Comparison, variable: Variable) -> list[tuple[Range, ...]]:
    """The ranges on each side. In `<3 vs >=3 cm` the unit is typed once for both."""
    both = [parse_ranges(bare(text, variable.name)) for text in (comparison.exposed, comparison.reference)]
    both = [
        parse_ranges(text) or spans
        for text, spans in zip((comparison.exposed, comparison.reference), both, strict=True)
    ]
    shared = next((span.unit for spans in both for span in spans if span.unit), "")
    return [tuple(replace(span, unit=span.unit or shared) for span in spans) for spans in both]


def foreign_units(comparison: Comparison, variable: Variable) -> list[str]:
    """Its units that do not convert to the variable's own."""
    if comparison.kind == "per":
        return [] if unit_factor(comparison.unit, variable) else [comparison.unit]
    if comparison.kind != "levels" or sides(comparison, variable):
        return []
    typed = dict.fromkeys(span.unit for spans in _spans(comparison, variable) for span in spans)
    return [unit for unit in typed if not unit_factor(unit, variable)]


def _side(text: str, variable: Variable, spans: tuple[Range, ...] | None = None) -> Side | None:
    spans = parse_ranges(text) if spans is None else spans
    factors = [unit_factor(span.unit, variable) for span in spans]
    ranges = tuple(
        replace(span.times(factor), unit=variable.band_unit or span.unit)
        for span, factor in zip(spans, factors, strict=True)
        if factor
    )
    is_code = len(ranges) == 1 and ranges[0].is_point and ranges[0].low in variable.number_codes
    is_label = variable.named(text) is not None and (set(factors) <= {1} or spans == parse_ranges(text))
    if variable.bands and ranges and len(ranges) == len(spans) and not is_code and not is_label:
        return Side(frozenset(), ranges)
    states = _named_states(text, variable)
    return Side(states) if states else None


@lru_cache(maxsize=8192)
def sides(comparison: Comparison, variable: Variable) -> tuple[Side, Side] | None:
    """The exposed and reference sides of a comparison, where both are certain."""
    if comparison.kind == "text" and len(variable.states) == 2:
        code = _state(comparison.exposed, variable)
        return None if code is None else (Side(frozenset({code})), Side(frozenset({1 - code})))
    texts = comparison.exposed, comparison.reference
    is_named = comparison.kind == "quantiles" and None not in map(variable.named, texts)
    if comparison.kind != "levels" and not is_named:
        return None
    exposed, reference = (
        _side(text, variable, spans) for text, spans in zip(texts, _spans(comparison, variable), strict=True)
    )
    if not exposed or not reference:
        return None
    spans = [side.ranges or tuple(b for b, c in variable.bands if c in side.states) for side in (exposed, reference)]
    if not exposed.ranges and not reference.ranges:
        return None if exposed.states & reference.states else (exposed, reference)
    settled = settle_edges([*spans[0], *spans[1]])
    first, second = tuple(settled[: len(spans[0])]), tuple(settled[len(spans[0]) :])
    if not first or not second or any(a.overlaps(b) for a in first for b in second):
        return None
    return reach(first, variable), reach(second, variable)


def reach(ranges: tuple[Range, ...], variable: Variable) -> Side:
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
    # "per node" counts what the variable counts, unless that is measured in something else.
    counted = unit.removesuffix("s")
    is_own = counted == fold(variable.band_unit).removesuffix("s") or counted in fold(variable.name)
    is_count = not units.measures(unit) and (is_own or not variable.band_unit)
    return factor or (1.0 if is_count else None)


def upwards(variable: Variable) -> int:
    """1 if the states run from less of the variable to more, -1 if from more to less, 0 if their names do not tell."""
    if variable.bands and (variable.trend or variable.is_numeric):
        return variable.trend
    present = _presences(variable)
    if present.count(-1) == 1 and -1 in (present[0], present[-1]):
        return 1 if present[0] == -1 else -1
    ranks = [rank_of(state) for state in variable.states]
    known = [rank for rank in ranks if rank is not None]
    if len(known) < len(ranks):
        return 0
    return (known == sorted(known)) - (known == sorted(known, reverse=True))


def orientation(comparison: Comparison, variable: Variable) -> int:
    """1 if a comparison looks from earlier states to later ones, -1 if back, 0 if that is not certain."""
    if not variable.ordered and len(variable.states) > 2:
        return 0
    if (both := sides(comparison, variable)) is None:
        return _towards_end(comparison, variable) or _way(comparison, variable) * upwards(variable)
    exposed, reference = both
    if variable.trend and len(exposed.ranges) == len(reference.ranges) == 1:
        return variable.trend * (1 if reference.ranges[0].is_below(exposed.ranges[0]) else -1)
    if not exposed.states or not reference.states:
        return 0
    return (min(exposed.states) >= max(reference.states)) - (max(exposed.states) <= min(reference.states))


def _alone(comparison: Comparison) -> str:
    """A lone level, without what is said of it."""
    return _NO_REFERENCE.sub("", fold(comparison.exposed)) if comparison.kind == "text" else ""


def _towards_end(comparison: Comparison, variable: Variable) -> int:
    """Whatever the last state was compared with lay before it."""
    code = _state(_alone(comparison), variable) if comparison.kind == "text" else None
    return (code == len(variable.states) - 1) - (code == 0)


def _way(comparison: Comparison, variable: Variable) -> int:
    """As `Comparison.way`, and also for levels that are no states but plainly more and less: `high vs low`."""
    if comparison.kind == "text":
        level = _alone(comparison).partition(" (")[0]
        spans = parse_ranges(bare(level, variable.name))
        return (spans[0].high == inf) - (spans[0].low == -inf) if len(spans) == 1 else way_of(level)
    if comparison.kind != "levels":
        return comparison.way
    first, second = _spans(comparison, variable)
    if len(first) == len(second) == 1 and first[0].unit == second[0].unit and variable.bands:
        exposed, reference = settle_edges([*first, *second])
        return reference.is_below(exposed) - exposed.is_below(reference)
    texts = [bare(text, variable.name) for text in (comparison.exposed, comparison.reference)]
    more, less = map(rank_of if all(text.startswith("q") for text in texts) else amount_of, texts)
    return 0 if more is None or less is None else (more > less) - (more < less)
