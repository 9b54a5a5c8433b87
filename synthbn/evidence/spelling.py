"""Which of a variable's comparisons are one contrast, typed in different ways."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from math import e, log

from synthbn.model import units
from synthbn.model.comparison import STEPS, Comparison, sides
from synthbn.model.levels import bare, presence
from synthbn.model.ranges import Range, parse_ranges, settle_edges
from synthbn.model.text import fold
from synthbn.model.variable import Variable

_EVERYDAY = Variable("", ("yes", "no", "male", "female"))
_EVER = re.compile(r"\bn?ever\b")
_OR = re.compile(r"/| or ")
Level = tuple[Range, ...] | frozenset[str]


@dataclass(frozen=True)
class Reading:
    """Comparisons with one `key` are one contrast. A log ratio divided by `size` is on the contrast's own scale."""

    key: Hashable
    size: float
    label: str
    assumed_unit: str = ""


class Spellings:
    """Reads the comparisons of one variable, with the model's states and unit where there is a model."""

    def __init__(self, comparisons: Sequence[Comparison], variable: Variable | None) -> None:
        self.variable = variable or Variable("", ())
        typed = Counter(unit for comparison in comparisons for unit in _units(comparison))
        declared = self.variable.band_unit
        self.units = [*([declared] if declared else []), *sorted(typed, key=lambda unit: (-typed[unit], unit))]
        agreed = bool(typed) and all(_factor(unit, self.units[0]) == 1 for unit in typed)
        self.usual = self.units[0] if declared or agreed else ""
        kinds = {comparison.kind for comparison in comparisons}
        unsized = {comparison.kind for comparison in comparisons if not comparison.size}
        self.sized = {"sd", "iqr"} - unsized if "per" in kinds else set()
        self.read = cache(self._read)

    def _read(self, comparison: Comparison) -> Reading | None:
        """None where it is not certain what was compared."""
        is_guess = not self.variable.band_unit and not _units(comparison)
        if comparison.kind == "per" or self._goes_by_its_size(comparison):
            unit, factor = self._convert(comparison.unit)
            bends = [None if edge is None else round(edge * factor, 9) for edge in (comparison.above, comparison.below)]
            size = comparison.amount * (comparison.size or 1) * factor
            return Reading((unit, *bends), size, str(comparison), unit if is_guess else "")
        if comparison.kind in (*STEPS, "quantiles"):
            return _unitless(comparison)
        if (named := self._both_sides(comparison)) is None:
            return None
        first, second = (self._level(text) for text in named)
        assumed = self.usual if is_guess and isinstance(first, tuple) else ""
        if isinstance(first, tuple) and isinstance(second, tuple):
            # In "<3 vs >=3 cm" the unit is typed once for both sides.
            shared = next((span.unit for span in (*first, *second) if span.unit), "")
            spans = settle_edges([self._in_unit(span, shared) for span in (*first, *second)])
            first, second = tuple(spans[: len(first)]), tuple(spans[len(first) :])
        exposed, reference = self._key(first), self._key(second)
        if exposed == reference:
            return None
        key = frozenset({exposed, reference})
        return Reading(key, 1.0 if exposed < reference else -1.0, " vs ".join(named), assumed)

    def _goes_by_its_size(self, comparison: Comparison) -> bool:
        """A step of a known SD joins the steps in units, if there are any and no other SD would be left apart."""
        return comparison.kind in self.sized and not comparison.of_log

    def _both_sides(self, comparison: Comparison) -> tuple[str, str] | None:
        if comparison.kind == "levels":
            return comparison.exposed, comparison.reference
        states = self.variable.states
        if comparison.kind == "text" and len(states) == 2 and (code := self._state(comparison.exposed)) is not None:
            return states[code], states[1 - code]
        return None

    def _state(self, text: str) -> int | None:
        """The state that `text` spells. Part of a state (`current`, of `Ex/Current`) is a narrower level."""
        code = self.variable.named(text)
        if code is None:
            return self._everyday_state(text)
        parts = [part.strip() for part in fold(self.variable.states[code]).split("/")]
        return None if len(parts) > 1 and fold(text) in parts else code

    def _everyday_state(self, text: str) -> int | None:
        both = sides(Comparison("text", text), self.variable) if presence(text, self.variable.name) else None
        return min(both[0].states) if both else None

    def _level(self, text: str) -> Level:
        ranges, code = parse_ranges(text) or parse_ranges(bare(text, self.variable.name)), self._state(text)
        is_code = len(ranges) == 1 and ranges[0].is_point and ranges[0].low in self.variable.number_codes
        if ranges and not (is_code and code is not None):
            return ranges
        if code is None:
            return frozenset(self._word(part) for part in _OR.split(fold(text)))
        bands = tuple(band for band, owner in self.variable.bands if owner == code)
        return bands or frozenset(self._word(part) for part in _OR.split(fold(self.variable.states[code])))

    def _word(self, text: str) -> str:
        if (code := self._state(text)) is not None:
            text = self.variable.states[code]
        # With no states to go by, "ever" may be more people than "yes".
        if (said := presence(text)) and not _EVER.search(fold(text)):
            return "yes" if said > 0 else "no"
        everyday = _EVERYDAY.named(text)
        return fold(text).replace(" ", "") if everyday is None else _EVERYDAY.states[everyday]

    def _convert(self, typed: str) -> tuple[str, float]:
        """The commonest unit that `typed` converts to, and the factor."""
        if not typed:
            return self.usual, 1.0
        return next(((unit, factor) for unit in self.units if (factor := self._factor(typed, unit))), (typed, 1.0))

    def _factor(self, source: str, target: str) -> float | None:
        is_own = target == self.variable.band_unit
        return _factor(source, target) or (units.factor(source, target, self.variable.convert) if is_own else None)

    def _in_unit(self, span: Range, shared: str = "") -> Range:
        unit, factor = self._convert(span.unit or shared)
        return replace(span.times(factor), unit=unit)

    def _key(self, level: Level) -> tuple[str, ...]:
        if isinstance(level, frozenset):
            return tuple(sorted(level))
        return tuple(sorted(f"{span} {span.unit}" for span in map(self._in_unit, level)))


def _unitless(comparison: Comparison) -> Reading:
    """A contrast that is the same in any unit. Logarithms to known bases differ only by a factor."""
    if comparison.kind == "quantiles":
        exposed, reference = comparison.exposed_groups, comparison.reference_groups
        groups = comparison.groups, frozenset({exposed, reference})
        return Reading(groups, 1.0 if exposed > reference else -1.0, str(comparison))
    key = comparison.kind, comparison.of_log, comparison.groups, comparison.base is None
    return Reading(key, comparison.amount * log(comparison.base or e), str(replace(comparison, size=None)))


def _units(comparison: Comparison) -> set[str]:
    spans = (*parse_ranges(comparison.exposed), *parse_ranges(comparison.reference))
    return {"" if comparison.kind == "per-state" else comparison.unit, *(span.unit for span in spans)} - {""}


def _factor(source: str, target: str) -> float | None:
    is_plural = len(source) > 2 and source.removesuffix("s") == target.removesuffix("s")  # "per node", "per 5 nodes"
    return 1.0 if is_plural else units.factor(source, target)
