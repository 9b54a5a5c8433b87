"""Edits to one factor's states. Each carries along, or drops, whatever else in its section is given by state."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from math import inf, isclose
from typing import Any

from synthbn.evidence.drafting.cut_points import Cut
from synthbn.evidence.drafting.proposal import PLACEHOLDER_STATES
from synthbn.model import units
from synthbn.model.answers import Edit
from synthbn.model.problems import refusal
from synthbn.model.ranges import Range, parse_ranges
from synthbn.model.spec import VariableSpec, variable_of
from synthbn.model.text import fold, from_percent
from synthbn.model.variable import Variable

_ROUNDING = 0.51
"""In percent, for each state: what typing whole percentages can explain."""


def cuts_of(variable: Variable) -> tuple[Cut, ...]:
    """Empty unless the states are the bands of a number, in order."""
    is_banded = variable.is_continuous and variable.trend and all(len(parse_ranges(s)) == 1 for s in variable.states)
    if not is_banded or len(variable.bands) != len(variable.states):
        return ()
    return tuple((band.low, band.has_low) for band, _ in variable.bands[1:])


def _edit(name: str, spec: VariableSpec, keys: Mapping[str, Any]) -> Edit:
    """Only the keys that change, so that the others keep their spelling and comments."""
    changed = {key: value for key, value in keys.items() if (value or None) != (getattr(spec, key) or None)}
    return Edit(("variables", name), {key: value or None for key, value in changed.items()})


def restated(name: str, spec: VariableSpec, states: Sequence[str], origins: Sequence[int | None], plus: str) -> Edit:
    """`origins` holds, for each new state, the position of the old one that it is, if any."""
    if len(states) < 2 or not all(states):
        raise refusal("bad-states", "A factor needs two or more states, each with a name.", fix="give them.")
    renamed = {spec.states[old]: new for old, new in zip(origins, states, strict=True) if old is not None}
    kept = [old for old in origins if old is not None]
    are_the_same = len(kept) == len(states) == len(spec.states)

    def by_state(numbers: Sequence[float] | None) -> tuple[float, ...]:
        return tuple(numbers[old] for old in kept) if numbers and are_the_same and len(numbers) == len(kept) else ()

    keys = {
        "states": tuple(states),
        "values": {renamed[state]: texts for state, texts in spec.values.items() if state in renamed},
        "merged": {renamed[state]: limits for state, limits in spec.merged.items() if state in renamed},
        "prevalence": by_state(spec.prevalence),
        "typical": by_state(spec.typical),
        "plus": plus,
    }
    return _edit(name, spec, keys)


def reordered(name: str, spec: VariableSpec, order: Sequence[int], *, has_directions: bool) -> Edit:
    """Some or all of the states, in a new order. The sheet's + keeps its meaning while its state is at an end."""
    states = [spec.states[old] for old in order]
    plus = spec.plus or (spec.states[-1] if has_directions else "")
    needs_saying = plus in states[:1] or (spec.plus and plus in states[-1:])
    return restated(name, spec, states, order, plus if needs_saying else "")


def named(name: str, spec: VariableSpec, labels: Sequence[str]) -> Edit:
    """States with these names. One that the factor already has keeps its spellings."""
    origins = [spec.states.index(label) if label in spec.states else None for label in labels]
    edit = restated(name, spec, labels, origins, spec.plus if spec.plus in (*labels[:1], *labels[-1:]) else "")
    is_number = any(map(parse_ranges, labels))
    return edit if is_number else replace(edit, keys=edit.keys | {"unit": None, "convert": None})


def renamed(name: str, spec: VariableSpec, position: int, label: str) -> Edit:
    """The old name stays as a spelling, so that the sheet's rows and the patients still find the state."""
    old = spec.states[position]
    states = [label if code == position else state for code, state in enumerate(spec.states)]
    edit = restated(name, spec, states, range(len(states)), label if spec.plus == old else spec.plus)
    values = dict(edit.keys.get("values", spec.values) or {})
    spellings = {fold(text): text for text in (*values.get(label, ()), old)}
    values[label] = tuple(text for key, text in spellings.items() if key != fold(label))
    return replace(
        edit, keys=edit.keys | {"values": {state: texts for state, texts in values.items() if texts} or None}
    )


def extended(name: str, spec: VariableSpec, label: str) -> Edit:
    """A new last state. A spelling of another state that has this name becomes the new one."""
    origins = [*range(len(spec.states)), None]
    edit = restated(name, spec, [*spec.states, label], origins, label if spec.plus == spec.states[-1] else spec.plus)
    return replace(edit, keys=edit.keys | assigned(name, spec, label, "").keys)


def assigned(name: str, spec: VariableSpec, level: str, state: str) -> Edit:
    """With no `state`, the level is taken out of the spellings."""
    values = {each: tuple(text for text in texts if fold(text) != fold(level)) for each, texts in spec.values.items()}
    if state:
        values[state] = (*values.get(state, ()), level)
    return _edit(name, spec, {"values": {each: texts for each, texts in values.items() if texts}})


def cut_at(
    name: str,
    spec: VariableSpec,
    numbers: Sequence[float],
    *,
    edges: bool | None,
    rises: bool | None,
    has_directions: bool,
) -> Edit:
    """Bands between these numbers, within any outer limits that the old bands had.

    `edges` is whether a value on a cut point is in the band above, and `rises` whether higher is worse.
    None leaves either as it was.
    """
    if not numbers:
        raise refusal("bad-states", "A number needs at least one cut point.", fix="type or choose one.")
    old = variable_of(name, spec)
    earlier = dict(cuts_of(old))
    usual = 2 * sum(earlier.values()) >= len(earlier)
    cuts = [(number, earlier.get(number, usual) if edges is None else edges) for number in sorted(set(numbers))]
    is_scale = bool(earlier) or set(spec.states) == set(PLACEHOLDER_STATES)
    was_rising = old.trend > 0 if earlier else spec.states[0] != PLACEHOLDER_STATES[-1]
    if earlier and cuts == list(earlier.items()) and rises in (None, was_rising):
        return Edit(("variables", name), {})
    bottom, top = (-inf, False), (inf, True)
    if earlier and (lowest := old.bands[0][0]).low < cuts[0][0]:
        bottom = lowest.low, lowest.has_low
    if earlier and (highest := old.bands[-1][0]).high > cuts[-1][0]:
        top = highest.high, not highest.has_high
    bands = [Range(low, high, has_low, not up) for (low, has_low), (high, up) in pairwise([bottom, *cuts, top])]
    rises = was_rising if rises is None else rises
    states = [str(band) for band in (bands if rises else bands[::-1])]
    positions = {str(band): code for band, code in old.bands}
    # + stays with the same end of the scale.
    plus_is_high = (spec.plus != spec.states[0]) == was_rising
    plus = (
        str(bands[-1 if plus_is_high else 0])
        if is_scale and (spec.plus or (has_directions and rises != was_rising))
        else ""
    )
    edit = restated(name, spec, states, [positions.get(state) for state in states], plus)
    return replace(edit, keys=edit.keys | _edit(name, spec, {"unit": old.band_unit}).keys)


def in_unit(name: str, spec: VariableSpec, unit: str) -> Edit:
    """Conversions into the old unit would be wrong for the new one."""
    is_same = units.spelling(unit) == units.spelling(spec.unit) or not spec.unit
    return _edit(name, spec, {"unit": unit, "convert": spec.convert if is_same else {}})


def converted(name: str, spec: VariableSpec, unit: str, size: float | None) -> Edit:
    """One of `unit` is `size` of the factor's own."""
    if not unit or (size is not None and size <= 0):
        raise refusal("bad-key", "A conversion needs a unit, and a number above 0.", fix="type both.")
    others = {other: each for other, each in spec.convert.items() if units.spelling(other) != units.spelling(unit)}
    return _edit(name, spec, {"convert": others | ({unit: size} if size else {})})


def with_prevalence(name: str, spec: VariableSpec, percents: Sequence[float]) -> Edit:
    """With none, it is left to the reference patients."""
    if percents and min(percents) < 0:
        raise refusal("bad-sum", "A percentage cannot be below 0.", fix="correct it.")
    if percents and not isclose(sum(percents), 100, abs_tol=_ROUNDING * len(percents)):
        raise refusal("bad-sum", f"These add up to {sum(percents):g}%.", fix="give percentages that add up to 100.")
    return _edit(name, spec, {"prevalence": tuple(map(from_percent, percents))})
