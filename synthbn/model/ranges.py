"""Range labels (`<60`, `3-5`, `60 to <70`), and which band owns a shared edge."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from math import inf

import numpy as np
from numpy.typing import NDArray

from synthbn.model import units
from synthbn.model.text import fold

_NUMBER = r"(-?(?:\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:[.,]\d+)?|\.\d+))"
_WORD = r"[^\W\d_]+\^?\d?"
_POWER = r"[x×*] ?10[\^e*]?\d{1,2} ?|10\^\d{1,2}"
UNIT = rf"(?:%|[x×*] ?[ul]ln|mm hg|(?:{_POWER}|{_WORD}|(?=/{_WORD}))(?:/(?:1\.73 ?)?{_WORD}){{0,2}})"
"""As folded: `%`, `x uln`, `mg/dl`, `x10^9/l`, `/mm3`, `ml/min/1.73 m2`."""
_UNIT = rf" ?((?!to\b){UNIT})?"
_ONE_END = re.compile(rf"(<=|>=|=<|=>|<|>) ?{_NUMBER}{_UNIT}")
_TWO_ENDS = re.compile(rf"(>=|>)? ?{_NUMBER}{_UNIT} ?(?:-|to) ?(<=|<)? ?{_NUMBER}{_UNIT}")
_BRACKETS = re.compile(rf"([(\[]) ?(-?\d+(?:\.\d+)?|-inf) ?[,;] ?(-?\d+(?:\.\d+)?|inf) ?([)\]]){_UNIT}")
_POINT = re.compile(rf"{_NUMBER}(\+)?{_UNIT}")
_OR = re.compile(r" ?/ ?(?=[<>\d(\[-])| or ")
_RAISED = re.compile(r"\d[⁰¹²³⁴-⁹]")
"""A power or a footnote mark, which folding would make one more digit."""
_POWER_UNIT = re.compile(r"[x×*] ?10[⁰¹²³⁴-⁹]+ ?/")
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")


@dataclass(frozen=True)
class Range:
    """An interval of numbers. An end typed with no sign (`3-5`) is `plain`, and may be given up to a neighbour."""

    low: float
    high: float
    has_low: bool = True
    has_high: bool = True
    unit: str = ""
    plain_low: bool = False
    plain_high: bool = False

    @property
    def is_point(self) -> bool:
        return self.low == self.high

    def holds(self, x: NDArray[np.float64]) -> NDArray[np.bool_]:
        above = x >= self.low if self.has_low else x > self.low
        return above & (x <= self.high if self.has_high else x < self.high)

    def overlaps(self, other: "Range") -> bool:
        return not (self.is_below(other) or other.is_below(self))

    def is_below(self, other: "Range") -> bool:
        return self.high < other.low or (self.high == other.low and not (self.has_high and other.has_low))

    def covers(self, other: "Range") -> bool:
        starts_first = (self.low, not self.has_low) <= (other.low, not other.has_low)
        return starts_first and (self.high, self.has_high) >= (other.high, other.has_high)

    def in_unit(self, unit: str, convert: Mapping[str, float] | None = None) -> "Range | None":
        factor = units.factor(self.unit, unit, convert)
        return None if factor is None else replace(self.times(factor), unit=unit or self.unit)

    def times(self, factor: float) -> "Range":
        return replace(self, low=round(self.low * factor, 9), high=round(self.high * factor, 9))

    def __str__(self) -> str:
        low, high = f"{self.low:.10g}", f"{self.high:.10g}"
        if self.is_point:
            return low
        if self.low == -inf:
            return ("<=" if self.has_high else "<") + high
        if self.high == inf:
            return (">=" if self.has_low else ">") + low
        if self.has_low and self.has_high and self.low >= 0:
            return f"{low}-{high}"
        return f"{'' if self.has_low else '>'}{low} to {'' if self.has_high else '<'}{high}"


def printed_number(text: str) -> float:
    return float(text.replace(",", "" if _THOUSANDS.fullmatch(text) else "."))


def _parse_one(text: str) -> Range | None:
    if match := _ONE_END.fullmatch(text):
        sign, edge, unit = match[1], printed_number(match[2]), match[3] or ""
        if "<" in sign:
            return Range(-inf, edge, False, "=" in sign, unit)
        return Range(edge, inf, "=" in sign, False, unit)
    if match := _TWO_ENDS.fullmatch(text):
        above, low, first_unit, below, high, unit = match.groups("")
        ends = printed_number(low), printed_number(high)
        span = Range(*ends, above != ">", below != "<", unit or first_unit, plain_low=not above, plain_high=not below)
        same_unit = not first_unit or (units.is_unit(first_unit) and units.factor(first_unit, unit) == 1)
        return span if span.low < span.high and same_unit else None
    if match := _BRACKETS.fullmatch(text):
        span = Range(float(match[2]), float(match[3]), match[1] == "[", match[4] == "]", match[5] or "")
        return span if span.low < span.high else None
    if match := _POINT.fullmatch(text):
        edge, unit = printed_number(match[1]), match[3] or ""
        if match[2]:
            return Range(edge, inf, True, False, unit)
        # Stage "1a" is a name, not one of something.
        return Range(edge, edge, unit=unit) if not unit or (units.is_unit(unit) and unit not in "dgm") else None
    return None


@lru_cache(maxsize=4096)
def parse_ranges(label: str) -> tuple[Range, ...]:
    """The ranges that a label stands for (`>30/<18` has two), or none if it is a name."""
    if _RAISED.search(_POWER_UNIT.sub("", label)):
        return ()
    text = fold(label)
    parts = [_parse_one(part) for part in _OR.split(text)] if len(text) <= 100 else [None]
    return tuple(part for part in parts if part) if all(parts) else ()


def settle_edges(ranges: Sequence[Range]) -> list[Range]:
    """Give each shared edge to one band: as the set's signed ends go, and otherwise to the higher band."""
    bounded = [r for r in ranges if not r.is_point]
    goes_down = {r.has_high for r in bounded if r.high < inf and not r.plain_high}
    goes_down |= {not r.has_low for r in bounded if r.low > -inf and not r.plain_low}
    settled = list(ranges)
    for i, lower in enumerate(ranges):
        for j, upper in enumerate(ranges):
            if i == j or lower.high != upper.low or not (lower.has_high and upper.has_low):
                continue
            if lower.is_point and upper.is_point:
                continue
            # An end that the user signed, or a single number, keeps its edge against a plain one.
            down = goes_down == {True} if lower.plain_high == upper.plain_low else upper.plain_low
            if lower.is_point or (down and not upper.is_point):
                settled[j] = replace(settled[j], has_low=False)
            else:
                settled[i] = replace(settled[i], has_high=False)
    return settled
