"""Which way a finding points."""

from collections.abc import Iterable, Mapping, Sequence

from synthbn.model.comparison import orientation, upwards
from synthbn.model.finding import Finding
from synthbn.model.variable import Variable
from synthbn.model.wording import polarity

Leaning = tuple[tuple[str, ...], int]
"""A scale, as `polarity` gives it, and a direction on it."""
_STATES = ("the model's states",)


def sign_of(finding: Finding) -> int:
    ratio = finding.log_ratio or 0.0
    return (ratio > 0) - (ratio < 0)


def along_states(finding: Finding, variable: Variable | None) -> int:
    """1 if the finding has later states doing worse, -1 if better, 0 if that is not certain."""
    if variable and (sign := sign_of(finding) * orientation(finding.contrast, variable)):
        return sign
    return -finding.direction if variable and variable.plus == variable.states[0] else finding.direction


def needs_plus(findings: Sequence[Finding], variables: Mapping[str, Variable], name: str) -> list[Finding]:
    """The rows whose `direction` could be read either way: `+` is more of the variable, but its last state is less."""
    variable = variables[name]
    if variable.plus or upwards(variable) >= 0 or _is_listed_by_risk(findings, variables):
        return []
    signed = (f for f in findings if f.variable == name and f.direction)
    return [f for f in signed if not sign_of(f) * orientation(f.contrast, variable)]


def _is_listed_by_risk(findings: Sequence[Finding], variables: Mapping[str, Variable]) -> bool:
    """Whether sheet and model together show that `+` is the last state.

    They do where some numbers are listed upwards and several downwards, and the sheet says `+` of both sorts.
    """
    trends = {name: v.trend for name, v in variables.items() if v.is_numeric and not v.plus}
    leaning = [sum(f.direction for f in findings if trends.get(f.variable) == trend) for trend in (1, -1)]
    return list(trends.values()).count(-1) > 1 and min(leaning) > 0


def leanings(findings: Iterable[Finding], variable: Variable | None) -> set[Leaning]:
    """Each scale on which the findings have a direction, with that direction."""
    directions = set()
    for finding in findings:
        scale, way = polarity(finding.contrast)
        directions |= {(scale, way * sign_of(finding)), (_STATES, along_states(finding, variable))}
    return {(scale, sign) for scale, sign in directions if sign}


def in_words(leaning: set[Leaning], variable: Variable | None) -> str:
    surest = {(scale, sign) for scale, sign in leaning if scale == _STATES and variable} or leaning
    words = []
    for scale, sign in sorted(surest):
        if scale == _STATES:
            words.append(f"worse towards {variable.states[-1 if sign > 0 else 0]}" if variable else "+-"[sign < 0])
        elif scale:
            words.append(f"worse with {scale[sign < 0]}")
        else:
            words.append("worse with more" if sign > 0 else "better with more")
    return "; ".join(words)
