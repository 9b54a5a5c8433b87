"""Which of a variable's comparisons are one contrast, typed in different ways."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

from synthbn.model import units
from synthbn.model.comparison import Comparison
from synthbn.model.ranges import Range, parse_ranges, settle_edges
from synthbn.model.text import fold
from synthbn.model.variable import Variable

_EVERYDAY = Variable("", ("yes", "no", "male", "female"))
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

    def read(self, comparison: Comparison) -> Reading | None:
        """None where it is not certain what was compared."""
        is_guess = not self.variable.band_unit and not _units(comparison)
        if comparison.kind == "per" and comparison.above is None and comparison.below is None:
            unit, factor = self._convert(comparison.unit)
            return Reading(unit, comparison.amount * factor, str(comparison), unit if is_guess else "")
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
            return None
        parts = [part.strip() for part in fold(self.variable.states[code]).split("/")]
        return None if len(parts) > 1 and fold(text) in parts else code

    def _level(self, text: str) -> Level:
        ranges, code = parse_ranges(text), self._state(text)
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
        everyday = _EVERYDAY.named(text)
        return fold(text).replace(" ", "") if everyday is None else _EVERYDAY.states[everyday]

    def _convert(self, typed: str) -> tuple[str, float]:
        """The commonest unit that `typed` converts to, and the factor."""
        if not typed:
            return self.usual, 1.0
        return next(((unit, factor) for unit in self.units if (factor := _factor(typed, unit))), (typed, 1.0))

    def _in_unit(self, span: Range, shared: str = "") -> Range:
        unit, factor = self._convert(span.unit or shared)
        return replace(span.times(factor), unit=unit)

    def _key(self, level: Level) -> tuple[str, ...]:
        if isinstance(level, frozenset):
            return tuple(sorted(level))
        return tuple(sorted(f"{span} {span.unit}" for span in map(self._in_unit, level)))


def _units(comparison: Comparison) -> set[str]:
    spans = (*parse_ranges(comparison.exposed), *parse_ranges(comparison.reference))
    return {comparison.unit, *(span.unit for span in spans)} - {""}


def _factor(source: str, target: str) -> float | None:
    is_plural = len(source) > 2 and source.removesuffix("s") == target.removesuffix("s")  # "per node", "per 5 nodes"
    return 1.0 if is_plural else units.factor(source, target)
