"""Merges the states that too few patients have, under labels that name none of them."""

from dataclasses import dataclass, replace
from itertools import groupby
from math import isinf

import numpy as np
from numpy.typing import NDArray

from synthbn.model.arrays import Codes, Flags
from synthbn.model.disclosure import FEWEST_PATIENTS, too_few
from synthbn.model.levels import position_of
from synthbn.model.ranges import parse_ranges
from synthbn.model.text import fold
from synthbn.model.variable import UNKNOWN, Variable


@dataclass(frozen=True)
class _Group:
    """The old states that make one new state. `between` is its entry in `Variable.merged`, if it needs one."""

    members: list[int]
    label: str
    spellings: tuple[str, ...] = ()
    between: tuple[str, str] | None = None


@dataclass(frozen=True)
class _End:
    """One end of a state on its scale. `edge` is empty where the end is open."""

    edge: str = ""
    is_included: bool = False

    @property
    def beyond(self) -> "_End":
        """The end of what lies next to it."""
        return _End(self.edge, not self.is_included)


def state_counts(variable: Variable, codes: Codes) -> NDArray[np.intp]:
    return np.bincount(codes[codes != UNKNOWN], minlength=len(variable.states))


def merged(variable: Variable, codes: Codes, *, is_outcome: bool = False) -> tuple[Variable, Codes] | None:
    """None if only one state would be left. An outcome's event, its last state, is never merged."""
    counts = state_counts(variable, codes)
    is_rare = too_few(counts) if is_outcome else counts < FEWEST_PATIENTS
    if not is_rare.any():
        return variable, codes
    event = len(counts) - 1
    groups = _with_neighbours(variable, counts, is_rare)
    if not groups or (is_outcome and [event] not in (group.members for group in groups)):
        groups = _with_other(variable, counts, is_rare, range(event if is_outcome else len(counts)))
    if len(groups) < 2:
        return None
    groups.sort(key=lambda group: min(group.members))
    new_code = np.full(len(counts) + 1, UNKNOWN, dtype=np.int16)
    for code, group in enumerate(groups):
        new_code[group.members] = code
    new = replace(
        variable,
        states=tuple(group.label for group in groups),
        values={group.label: group.spellings for group in groups if group.spellings},
        merged={group.label: group.between for group in groups if group.between},
        unit=variable.band_unit,
    )
    return new, new_code[codes]


def _alone(variable: Variable, code: int) -> _Group:
    state = variable.states[code]
    return _Group([code], state, variable.values.get(state, ()))


def _with_other(variable: Variable, counts: NDArray[np.intp], is_rare: Flags, may_host: range) -> list[_Group]:
    """Rare states that are too few even together join the commonest, which they change least."""
    members, label, spellings = np.flatnonzero(is_rare).tolist(), "Other", tuple[str, ...]()
    hosts = [code for code in may_host if not is_rare[code]]
    named_other = [code for code in hosts if fold(variable.states[code]) == "other"]
    if hosts and (named_other or counts[members].sum() < FEWEST_PATIENTS):
        host = _alone(variable, max(named_other or hosts, key=lambda code: counts[code]))
        members += host.members
        label = host.label if named_other else f"{host.label} or other"
        spellings = host.spellings if named_other else (host.label, *host.spellings)
    rest = (_alone(variable, code) for code in range(len(counts)) if code not in members)
    return [*rest, _Group(members, label, spellings, ("", ""))]


def _with_neighbours(variable: Variable, counts: NDArray[np.intp], is_rare: Flags) -> list[_Group]:
    """A run of rare states joins the state below it, unless it has enough patients. Empty if there is no order."""
    ends = _scale(variable)
    runs: list[list[int]] = []
    for are_rare, alike in groupby(ends, key=lambda code: is_rare[code]):
        codes = list(alike)
        if not are_rare:
            runs += [[code] for code in codes]
        elif runs and counts[codes].sum() < FEWEST_PATIENTS:
            runs[-1] += codes
        else:
            runs.append(codes)
    if len(runs) > 1 and is_rare[runs[0]].all() and counts[runs[0]].sum() < FEWEST_PATIENTS:
        runs[:2] = [runs[0] + runs[1]]
    groups = []
    for place, run in enumerate(runs):
        if not is_rare[run].any():
            groups.append(_alone(variable, run[0]))
            continue
        # A rare state lends no edge: the group reaches as far as its neighbour.
        below = ends[runs[place - 1][-1]][1].beyond if place else _End()
        above = ends[runs[place + 1][0]][0].beyond if place + 1 < len(runs) else _End()
        low = below if is_rare[run[0]] else ends[run[0]][0]
        high = above if is_rare[run[-1]] else ends[run[-1]][1]
        spellings = [spelling for code in run for spelling in variable.values.get(variable.states[code], ())]
        named = [variable.states[code] for code in run if not is_rare[code]]
        if variable.is_numeric:
            # The new range holds every number, but not always a label such as "20-50", whose edges are shared.
            named = [state for state in named if any(span.plain_low or span.plain_high for span in parse_ranges(state))]
        groups.append(_Group(run, _label(low, high), (*named, *spellings), (low.edge, high.edge)))
    return groups


def _scale(variable: Variable) -> dict[int, tuple[_End, _End]]:
    """Each state's two ends, from the lowest state to the highest. Empty if the labels show no order."""
    if variable.is_numeric:
        ends = {
            code: (_End(_number(band.low), band.has_low), _End(_number(band.high), band.has_high))
            for band, code in variable.bands
        }
        return ends if len(ends) == len(variable.bands) else {}
    positions = {code: position for code, state in enumerate(variable.states) if (position := position_of(state))}
    if len(positions) < len(variable.states):
        return {}
    points = {
        code: _End(variable.states[code], is_included=True) for code in sorted(positions, key=positions.__getitem__)
    }
    return {code: (point, point) for code, point in points.items()}


def _number(edge: float) -> str:
    return "" if isinf(edge) else np.format_float_positional(edge + 0.0, trim="-")


def _label(low: _End, high: _End) -> str:
    if not low.edge:
        return ("<=" if high.is_included else "<") + high.edge
    if not high.edge:
        return (">=" if low.is_included else ">") + low.edge
    return f"{'' if low.is_included else '>'}{low.edge} to {'' if high.is_included else '<'}{high.edge}"
