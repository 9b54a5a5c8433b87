"""What a finding compared: as typed, and in terms of a variable's states."""

import re
from dataclasses import dataclass
from functools import lru_cache
from math import inf
from typing import Literal

from synthbn.model import units
from synthbn.model.ranges import Range, parse_ranges, printed_number, settle_edges
from synthbn.model.text import fold
from synthbn.model.variable import Variable

_VERSUS = re.compile(r"\s+(?:vs\.?|versus|compared (?:to|with))\s+", re.IGNORECASE)
_V = re.compile(r" v\.? ", re.IGNORECASE)
"""Tried second, as V is also a stage."""
_PER = re.compile(
    r"(?:per|each|every)[ -](?:additional )?(\d{1,3}(?:,\d{3}){2}|\d{0,9}[.,]?\d{1,9}|one)?[ -]?((?![\d.,^-])[^\s()]+)?"
    r"(?: (?:increase|increment|older))?"
)
_NOT_A_UNIT = re.compile(r"s\.?d\.?|iqr|log.*|ln|doubling|.*(tile|fold)|category|level|grade|stage")
_FALLING = re.compile(r"decreas|\b(decrement|decline|reduction|drop|fall|lower|less|fewer|younger|shorter|smaller)\b")
_RISING = re.compile(r"(increasing|increase|higher|older|longer|larger|continuous|linear|trend)\b.*")
_ABSENT = re.compile(r"(no|not|non|none|never|absent|negative|without|false)\b.*")
_LISTED = re.compile(r"\s*(?:/|,|&|\bor\b|\band\b)\s*")


@dataclass(frozen=True)
class Comparison:
    """`levels` is `exposed vs reference`; `per` is a step of `amount`; `rising` is a step of unstated size."""

    kind: Literal["levels", "per", "rising", "text", "blank"]
    exposed: str = ""
    reference: str = ""
    amount: float = 1.0
    unit: str = ""

    def __str__(self) -> str:
        if self.kind == "levels":
            return f"{self.exposed} vs {self.reference}"
        return f"per {self.amount:g} {self.unit}".strip() if self.kind == "per" else self.exposed


@lru_cache(maxsize=4096)
def parse_comparison(text: str) -> Comparison:
    text = " ".join(text.split())
    levels = _VERSUS.split(text)
    if len(levels := levels if len(levels) > 1 else _V.split(text)) == 2:
        return Comparison("levels", levels[0], levels[1])
    folded = fold(text)
    if folded.startswith(("per", "each", "every")) and _FALLING.search(folded):
        return Comparison("text", text)
    if (found := _PER.fullmatch(folded)) and (found[1] or found[2]) and not _NOT_A_UNIT.fullmatch(found[2] or ""):
        amount = 1.0 if found[1] in (None, "one") else printed_number(found[1])
        unit = "" if found[2] in (None, "unit", "units", "point", "points", "increase") else found[2]
        if unit.startswith("decade"):
            amount, unit = amount * 10, "years"
        if amount > 0:
            return Comparison("per", amount=amount, unit=unit)
    if _RISING.fullmatch(folded) or folded.startswith("per "):
        return Comparison("rising", text)
    return Comparison("text" if text else "blank", text)


def polarity(comparison: Comparison) -> tuple[tuple[str, ...], int]:
    """With no states to go by: the scale that a comparison is on, and whether it looks up (1) or down (-1) that scale.

    The scale () is more of the variable, or its presence. Two named levels make a scale of their own.
    """
    exposed, reference = fold(comparison.exposed), fold(comparison.reference)
    if comparison.kind != "levels":
        is_less = _ABSENT.fullmatch(exposed) or exposed.startswith("<") or _FALLING.search(exposed)
        return (), -1 if is_less else 1
    first, second = parse_ranges(exposed), parse_ranges(reference)
    if len(first) == len(second) == 1:
        return (), 1 if (first[0].low, first[0].high) > (second[0].low, second[0].high) else -1
    if absent := bool(_ABSENT.fullmatch(reference)) - bool(_ABSENT.fullmatch(exposed)):
        return (), absent
    return tuple(sorted((exposed, reference))), 1 if exposed < reference else -1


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
    """The size of a per-unit comparison in the variable's own unit."""
    if comparison.kind != "per" or not variable.bands:
        return None
    # "per node" counts what the variable counts; only a real unit can be the wrong one.
    factor = units.factor(comparison.unit, variable.band_unit) if units.is_unit(comparison.unit) else 1.0
    return None if factor is None else comparison.amount * factor


def orientation(comparison: Comparison, variable: Variable) -> int:
    """1 if a comparison looks from earlier states to later ones, -1 if back, 0 if that is not certain."""
    if not variable.ordered and len(variable.states) > 2:
        return 0
    if comparison.kind in ("per", "rising"):
        return variable.trend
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
