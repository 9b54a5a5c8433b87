"""States for a variable whose studies compared named levels."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from synthbn.model.comparison import Comparison, sides
from synthbn.model.finding import Finding
from synthbn.model.problems import quoted
from synthbn.model.ranges import parse_ranges
from synthbn.model.text import fold
from synthbn.model.variable import Variable

_EVERYDAY = Variable(
    "",
    ("No", "Yes", "Female", "Male"),
    {"No": ("negative", "neg", "-ve", "never"), "Yes": ("positive", "pos", "+ve", "ever")},
)
_PLAIN = Variable("", ("No", "Yes"))
_MOST_LEVELS, _LONGEST = 8, 200


@dataclass(frozen=True)
class Levels:
    """Two `states` have the usual reference first; more are in the order of their estimates."""

    states: tuple[str, ...]
    values: dict[str, tuple[str, ...]]
    studies: int
    reason: str


def propose_levels(findings: Sequence[Finding]) -> Levels | None:
    named = [f for f in findings if _is_named(f.contrast)]
    if not named:
        return None
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    by_study: dict[str, dict[str, None]] = defaultdict(dict)
    for f in named:
        for text in (f.contrast.reference, f.contrast.exposed):
            spellings[_key(text)][text] += 1
            by_study[f.study][_key(text)] = None
    pairs = Counter(pair for _, pair in dict.fromkeys((f.study, _pair(f)) for f in named))
    keys = list(max(pairs, key=lambda pair: (pairs[pair] + pairs[pair[::-1]], pairs[pair], "Yes" in pair)))
    labels = {key: typed.most_common(1)[0][0] for key, typed in spellings.items()}
    if set(keys) == {"No", "Yes"}:
        keys = ["No", "Yes"]
        if all(_PLAIN.named(labels[key]) is not None for key in keys):
            labels |= {"No": "No", "Yes": "Yes"}
    else:
        keys = _by_estimate(_widened(keys, list(by_study.values()), labels), named)
    states = tuple(labels[key] for key in keys)
    bare = Variable("", states)
    values = {labels[key]: tuple(text for text in spellings[key] if bare.named(text) is None) for key in keys}
    variable = Variable("", states, values)
    unplaced = list(dict.fromkeys(f.comparison for f in named if not sides(f.contrast, variable)))
    reason = "States: the levels most compared."
    if unplaced:
        reason += f" These fit no state until you add one, or give a level its state: {quoted(unplaced, most=6)}."
    return Levels(states, {state: typed for state, typed in values.items() if typed}, len(by_study), reason)


def _is_named(contrast: Comparison) -> bool:
    both = (contrast.exposed, contrast.reference)
    is_pair = contrast.kind == "levels" and _key(both[0]) != _key(both[1]) and max(map(len, both)) <= _LONGEST
    return is_pair and not all(map(parse_ranges, both))


def _key(text: str) -> str:
    code = _EVERYDAY.named(text)
    return re.sub(r" |(?<=[a-z])[-_](?=[a-z])", "", fold(text)) if code is None else _EVERYDAY.states[code]


def _pair(finding: Finding) -> tuple[str, str]:
    return _key(finding.contrast.reference), _key(finding.contrast.exposed)


def _widened(keys: list[str], studies: Sequence[dict[str, None]], labels: dict[str, str]) -> list[str]:
    """Add the levels that a study set beside two chosen ones: only then is it known that they exclude each other."""
    for levels in studies:
        if len(levels.keys() & keys) > 1:
            keys = list(dict.fromkeys([*keys, *levels]))[:_MOST_LEVELS]
    for key in keys[::-1]:
        others = [other for other in keys if other != key]
        rest = Variable("", tuple(labels[other] for other in others))
        # "II-III" is no level of its own beside "II" and "III".
        if len(others) > 1 and any(sides(Comparison("levels", labels[key], state), rest) for state in rest.states):
            keys = others
    return keys


def _by_estimate(keys: list[str], findings: Sequence[Finding]) -> list[str]:
    """The levels by their least-squares log ratios, if the estimates link them all."""
    rated = [f for f in findings if f.log_ratio is not None and set(_pair(f)) <= set(keys)]
    if len(keys) == 2 or not rated:
        return keys
    design = np.array([[(key == _pair(f)[1]) - (key == _pair(f)[0]) for key in keys] for f in rated], dtype=float)
    effects, _, rank, _ = np.linalg.lstsq(design, np.array([f.log_ratio for f in rated]))
    return [keys[i] for i in np.argsort(effects, kind="stable")] if rank == len(keys) - 1 else keys
