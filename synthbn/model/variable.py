"""A variable, its states, and how a typed value finds its state."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations, pairwise
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from synthbn.model.levels import position_of
from synthbn.model.ranges import Range, parse_ranges, settle_edges
from synthbn.model.text import fold

UNKNOWN = -1
"""The code of a value that is missing."""

Shape = Literal["monotone", "free"]

_SYNONYMS = (
    ("yes", "y", "true", "present", "use", "user", "users"),
    ("no", "n", "false", "absent", "no use", "non-use", "non-user", "non-users", "not", "none"),
    ("male", "m", "man", "men"),
    ("female", "f", "woman", "women"),
)


@dataclass(frozen=True)
class Variable:
    """A discrete variable. `values` holds other spellings, codes or ranges of each state."""

    name: str
    states: tuple[str, ...]
    values: dict[str, tuple[str, ...]] = field(default_factory=dict)
    aliases: tuple[str, ...] = ()
    column: str = ""
    unit: str = ""
    plus: str = ""
    """The state that did worse where a sheet's `direction` is `+`; the last one if empty."""
    typical: tuple[float, ...] = ()
    """The number that stands for each state in an equation, where a patient's own is not known."""
    ordered: bool = True
    """False where the states are mere kinds, so that one's effect says nothing of the next's."""
    convert: dict[str, float] = field(default_factory=dict)
    """What one of each other unit is in the variable's own."""
    shape: Shape = "monotone"
    """`free` lets an effects model's risk rise and then fall over the states, though no one study shows that."""
    merged: dict[str, tuple[str, str]] = field(default_factory=dict)
    """Each state that also holds values too rare to name, with the two levels that those lie between. An empty level
    is no limit, so a state with two takes any other value."""

    def __hash__(self) -> int:
        return hash((self.name, self.states))

    def _labels(self) -> Iterator[tuple[str, int]]:
        for code, state in enumerate(self.states):
            for label in (state, *self.values.get(state, ())):
                yield label, code

    @cached_property
    def _typed_ranges(self) -> list[tuple[Range, int, str]]:
        # Several labels such as "1+" and "2+" are grades, not "1 or more".
        graded = sum(label.endswith("+") for label, _ in self._labels()) > 1
        labels = [(label, code) for label, code in self._labels() if not (graded and label.endswith("+"))]
        return [(span, code, label) for label, code in labels for span in parse_ranges(label)]

    @cached_property
    def band_unit(self) -> str:
        """The unit of this variable's numbers: the declared one, else the first that a label shows."""
        return self.unit or next((span.unit for span, _, _ in self._typed_ranges if span.unit), "")

    @cached_property
    def _scale(self) -> tuple[list[tuple[Range, int]], dict[float, int]]:
        """The bands on the variable's own scale, and the numbers that are only codes."""
        spans, codes = [], {}
        typed = [
            (span.in_unit(self.band_unit, self.convert) or span, code, label)
            for span, code, label in self._typed_ranges
        ]
        for span, code, label in typed:
            if span.is_point and label not in self.states:
                codes[span.low] = code
            else:
                spans.append((span, code))
        bands = zip(settle_edges([span for span, _ in spans]), (code for _, code in spans), strict=True)
        return sorted(bands, key=lambda band: (band[0].low, band[0].high)), codes

    @property
    def bands(self) -> list[tuple[Range, int]]:
        """Each range of numbers with the code of its state, from low numbers to high."""
        return self._scale[0]

    @property
    def number_codes(self) -> dict[float, int]:
        """Numbers that `values` gives as codes of states. They name a state, and measure nothing."""
        return self._scale[1]

    @cached_property
    def is_numeric(self) -> bool:
        """Whether every state is a range of numbers."""
        return len({code for _, code in self.bands}) == len(self.states)

    @cached_property
    def is_continuous(self) -> bool:
        """Whether the states are bands of a measurement, and not just numbered grades."""
        return self.is_numeric and not all(band.is_point for band, _ in self.bands)

    @cached_property
    def trend(self) -> int:
        """1 if the states rise with the number, -1 if they fall, 0 if neither."""
        steps = {(b > a) - (b < a) for (_, a), (_, b) in pairwise(self.bands)} - {0}
        return steps.pop() if len(steps) == 1 else 0

    @cached_property
    def _spellings(self) -> dict[str, int]:
        whole = {fold(label): code for label, code in self._labels()}
        parts: dict[str, set[int]] = {}
        for label, code in whole.items():
            if not parse_ranges(label):
                for part in label.split("/"):
                    parts.setdefault(part.strip(), set()).add(code)
        known = {part: min(codes) for part, codes in parts.items() if len(codes) == 1 and part} | whole
        for words in _SYNONYMS:
            meant = {known[word] for word in words if word in known}
            if len(meant) == 1 and words[0] in known:
                known = dict.fromkeys(words, meant.pop()) | known
        return known

    def named(self, text: str) -> int | None:
        """The state that `text` names, as its label or one of its spellings."""
        return self._spellings.get(fold(text))

    def match(self, text: str) -> int | None:
        """The state of a typed value: a label, a spelling, a code, a number, or a range within one state."""
        if (code := self.named(text)) is not None:
            return code
        codes = {self._state_around(span) for span in parse_ranges(text)}
        return codes.pop() if len(codes) == 1 else None

    def merged_into(self, text: str) -> int | None:
        """The state that takes a value which no state names, if there is one."""
        if self.is_numeric:
            return self._merged_around(text)
        position = position_of(text)
        for state, (low, high) in self.merged.items():
            lowest, highest = position_of(low), position_of(high)
            is_above = not lowest or (position and position > lowest)
            is_below = not highest or (position and position < highest)
            if is_above and is_below and state in self.states:
                return self.states.index(state)
        return None

    def _merged_around(self, text: str) -> int | None:
        """A rare label such as `20-50` may share an edge with the next state."""
        spans = [span for span in parse_ranges(text) if not span.is_point]
        codes = {self._state_around(replace(span, has_low=False, has_high=False)) for span in spans}
        code = codes.pop() if len(codes) == 1 else None
        return code if code is not None and self.states[code] in self.merged else None

    def measurement(self, text: str) -> float:
        """The number in a value such as `35 mm`, in this variable's unit. A label or a code has none: NaN."""
        spans = [span.in_unit(self.band_unit, self.convert) for span in parse_ranges(text)]
        number = spans[0].low if len(spans) == 1 and spans[0] and spans[0].is_point else np.nan
        is_code = number in self.number_codes and not any(span.unit for span in parse_ranges(text))
        return number if self.bands and not is_code else np.nan

    def _state_around(self, typed: Range) -> int | None:
        if typed.is_point and not typed.unit and typed.low in self.number_codes:
            return self.number_codes[typed.low]
        span = typed.in_unit(self.band_unit, self.convert)
        if span is None:
            return None
        same = (
            code
            for other, code, _ in self._typed_ranges
            if str(other.in_unit(self.band_unit, self.convert)) == str(span)
        )
        around = (code for band, code in self.bands if band.covers(span))
        return next(around, None if span.is_point else next(same, None))

    def locate(self, numbers: NDArray[np.float64]) -> NDArray[np.int16]:
        """The state of each number, or UNKNOWN where it has none."""
        codes = np.full(numbers.shape, UNKNOWN, dtype=np.int16)
        for band, code in self.bands:
            codes[band.holds(numbers)] = code
        for number, code in self.number_codes.items():
            codes[numbers == number] = code
        return codes

    def faults(self) -> Iterator[str]:
        """Why a value could be in two states at once."""
        owners: dict[str, int] = {}
        for label, code in self._labels():
            points = [str(span) for span in parse_ranges(label) if span.is_point]
            for key in points or [fold(label)]:
                if owners.setdefault(key, code) != code:
                    yield f'"{label}" stands for both "{self.states[owners[key]]}" and "{self.states[code]}".'
        for span, _, label in self._typed_ranges:
            if span.in_unit(self.band_unit, self.convert) is None:
                yield f'"{label}" is in {span.unit}, which does not convert to {self.band_unit}.'
        for (first, a), (second, b) in combinations(self.bands, 2):
            if a != b and first.overlaps(second) and not (first.is_point and second.is_point):
                yield f'"{self.states[a]}" and "{self.states[b]}" overlap.'
