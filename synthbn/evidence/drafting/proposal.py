"""What a sheet suggests for a model file: its variables, their states, and the order of those."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from synthbn.evidence.direction import along_states, sign_of
from synthbn.evidence.drafting.cut_points import propose_bands
from synthbn.evidence.drafting.named_levels import propose_levels
from synthbn.model.comparison import orientation
from synthbn.model.evidence import Weight
from synthbn.model.finding import Finding
from synthbn.model.problems import nearest
from synthbn.model.text import plural
from synthbn.model.variable import Variable

MOST_VARIABLES = 10
_MOST_COMBINATIONS = 20_000
"""The outcome's table has a row for each combination of states; with more, a first build would be slow."""
_MOST_TWINS = 200
_PLACEHOLDER = ("lower", "higher")


@dataclass(frozen=True)
class Reason:
    """A comment in the draft. Its `mark` says what, if anything, the user must settle."""

    text: str
    mark: Literal["", "PLACEHOLDER", "CHECK", "CHECK the order"] = ""

    def __str__(self) -> str:
        return f"{self.mark}: {self.text}" if self.mark else self.text


@dataclass(frozen=True)
class Proposal:
    """`reasons` explain the choices. `left_out` says why the variable is commented out, if it is."""

    variable: Variable
    weight: Weight
    reasons: tuple[Reason, ...]
    twin: str = ""
    left_out: str = ""

    @property
    def is_placeholder(self) -> bool:
        return any(reason.mark == "PLACEHOLDER" for reason in self.reasons)

    @property
    def needs_check(self) -> bool:
        return any(reason.mark in ("CHECK", "CHECK the order") for reason in self.reasons)


def propose(findings: Sequence[Finding], weights: Sequence[Weight]) -> list[Proposal]:
    """A proposal for each ranked variable, best first."""
    rows: dict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        if finding.adjusted:
            rows[finding.variable].append(finding)
    proposals, kept, combinations = [], 0, 1
    for weight in weights:
        variable, reasons = _variable(weight.variable, rows[weight.variable])
        if weight.disagree and not any(reason.mark == "CHECK the order" for reason in reasons):
            reasons.append(
                Reason("significant studies disagree on it. See the votes in the report.", "CHECK the order")
            )
        if not weight.significant:
            left_out = "no study found it significant"
        elif kept == MOST_VARIABLES or combinations * len(variable.states) > _MOST_COMBINATIONS:
            left_out = "the model is large enough"
        else:
            left_out, kept, combinations = "", kept + 1, combinations * len(variable.states)
        twin = "" if left_out else _twin(variable.name, list(rows)[:_MOST_TWINS])
        proposals.append(Proposal(variable, weight, tuple(reasons), twin, left_out))
    return proposals


def _twin(name: str, names: Sequence[str]) -> str:
    digits = [*filter(str.isdigit, name)]
    return nearest(name, [n for n in names if n != name and [*filter(str.isdigit, n)] == digits], cutoff=0.8) or ""


def _variable(name: str, findings: Sequence[Finding]) -> tuple[Variable, list[Reason]]:
    bands, levels = propose_bands(findings), propose_levels(findings)
    has_more = True  # whether the last state is plainly "more" of the variable, which is what + would mean
    if bands and (not levels or bands.studies >= levels.studies):
        variable, reason = Variable(name, bands.states, unit=bands.unit), Reason(bands.reason)
    elif levels and not any(Variable(name, levels.states, levels.values).faults()):
        variable, reason, has_more = Variable(name, levels.states, levels.values), Reason(levels.reason), False
    else:
        variable = Variable(name, _PLACEHOLDER)
        advice = "the sheet gives no levels or cut points. Put your own in the place of lower and higher."
        reason = Reason(advice, "PLACEHOLDER")
    if not has_more:
        variable = _plus_as_the_estimates(variable, findings)
    variable, order = _in_order(variable, findings)
    reasons = [reason, order]
    if any(f.direction for f in findings):
        meant = variable.plus or variable.states[-1]
        reasons.append(Reason(f'+ in the column direction is taken to mean that "{meant}" did worse.', "CHECK"))
    if not has_more and len(variable.states) > 2:
        reasons.append(Reason("if these states are kinds, and not steps of a scale, add ordered = false.", "CHECK"))
    return variable, reasons


def _by_estimate(finding: Finding, variable: Variable) -> int:
    """As `along_states`, from the estimate alone."""
    return sign_of(finding) * orientation(finding.contrast, variable)


def _against_reference(finding: Finding, variable: Variable) -> int:
    """With `never` and `ever` as states, `current vs never` still shows which end does worse."""
    if len(variable.states) > 2 or (code := variable.named(finding.contrast.reference)) is None:
        return 0
    return sign_of(finding) * (-1 if code else 1)


def _plus_as_the_estimates(variable: Variable, findings: Sequence[Finding]) -> Variable:
    """A sheet does not say which of two names its + stands for, so take the one that agrees with the estimates."""
    significant = [f for f in findings if f.verdict]
    estimated, signed = sum(_by_estimate(f, variable) for f in significant), sum(f.direction for f in significant)
    return replace(variable, plus=variable.states[0]) if estimated * signed < 0 else variable


def _in_order(variable: Variable, findings: Sequence[Finding]) -> tuple[Variable, Reason]:
    """The states from lowest risk to highest, as most significant studies have them."""
    ways = [(f, _by_estimate(f, variable) or along_states(f, variable)) for f in findings]
    if not any(way and f.verdict for f, way in ways):
        ways = [(f, way or _against_reference(f, variable)) for f, way in ways]
    telling = [(f, way) for f, way in ways if way and f.verdict]
    up, down = (len({f.study for f, way in telling or ways if way == sign}) for sign in (1, -1))
    if down > up:
        plus = variable.plus or variable.states[-1]
        keeps = plus == variable.states[-1] and any(f.direction for f in findings)
        variable, up, down = replace(variable, states=variable.states[::-1], plus=plus if keeps else ""), down, up
    if not up:
        return variable, Reason("the sheet does not show which end does worse, so this order is arbitrary.", "CHECK")
    studies = plural(up, "study", "studies")
    worse = f'"{variable.states[-1]}" did {"significantly " if telling else ""}worse in {studies}'
    if not telling:
        return variable, Reason(f"no significant result shows it. {worse}, and better in {down}.", "CHECK the order")
    if down:
        return variable, Reason(f"{worse}, but better in {down}.", "CHECK the order")
    return variable, Reason(f"Order: {worse}.")
