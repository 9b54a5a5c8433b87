"""What a sheet suggests for a model file: its variables, their states, and the order of those."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from synthbn.evidence.direction import along_states, sign_of
from synthbn.evidence.doubts import is_unsettled
from synthbn.evidence.drafting.cut_points import propose_bands
from synthbn.evidence.drafting.from_patients import PatientColumn, labelled, measured
from synthbn.evidence.drafting.named_levels import propose_levels
from synthbn.evidence.drafting.reason import Reason
from synthbn.model.comparison import orientation, sides, upwards
from synthbn.model.evidence import Weight
from synthbn.model.finding import Finding
from synthbn.model.problems import nearest, quoted
from synthbn.model.text import fold, plural
from synthbn.model.variable import Variable

MOST_VARIABLES = 10
_MOST_COMBINATIONS = 20_000
"""The outcome's table has a row for each combination of states; with more, a first build would be slow."""
_MOST_TWINS = 200
_ENDING = re.compile(r"(?<=\w{3})(ing|ers?|ity|ic|es?|s)$")
PLACEHOLDER_STATES = ("lower", "higher")


@dataclass(frozen=True)
class Proposal:
    """`reasons` explain the choices. `left_out` says why the variable is commented out, if it is."""

    variable: Variable
    weight: Weight | None
    reasons: tuple[Reason, ...]
    twin: str = ""
    left_out: str = ""
    is_column_guessed: bool = False
    """Whether the patients' column has only a similar name."""

    @property
    def is_placeholder(self) -> bool:
        return any(reason.mark == "PLACEHOLDER" for reason in self.reasons)

    @property
    def needs_check(self) -> bool:
        return any(reason.mark in ("CHECK", "CHECK the order") for reason in self.reasons)


def propose(
    findings: Sequence[Finding],
    sheet: Sequence[Finding],
    weights: Sequence[Weight],
    columns: Mapping[str, PatientColumn] | None,
    *,
    for_effects: bool,
) -> list[Proposal]:
    """A proposal for each variable of the `findings`, best-ranked first. Only effects have a use for univariable ones.

    Any row of the `sheet` may lend a cut point or a unit. `columns` are the reference patients', if there are any.
    """
    rows = by_variable(finding for finding in findings if finding.adjusted or for_effects)
    every_row = by_variable(sheet)
    ranked = {weight.variable: weight for weight in weights}
    # A variable that is significant only in doubtful rows stays, so that the build asks about them.
    in_doubt = {name for name, own in rows.items() if any(f.verdict and is_unsettled(f) for f in own)}
    wanted = rows.keys() if for_effects else in_doubt
    unranked = sorted(wanted - ranked.keys(), key=lambda name: (-len(rows[name]), name))
    proposals, kept, combinations = [], 0, 1
    for name in (*ranked, *unranked):
        weight, column = ranked.get(name), (columns or {}).get(name)
        variable, reasons = _variable(name, rows[name], every_row[name], column)
        for state, levels in ({} if for_effects else _kinds_of_exposure(variable, rows[name])).items():
            variable = replace(variable, values=variable.values | {state: (*variable.values.get(state, ()), *levels)})
            reasons.append(Reason(f'{quoted(levels)} is taken to be "{state}", for its direction.', "CHECK"))
        if weight and weight.disagree and not any(reason.mark == "CHECK the order" for reason in reasons):
            dispute = "significant studies disagree on it."
            reasons.append(Reason(dispute, "CHECK the order", "See the votes in the report."))
        has_effect = for_effects and any(f.log_ratio is not None or f.verdict for f in rows[name])
        if not (weight and weight.significant) and not has_effect and name not in in_doubt:
            left_out = "no study found it significant"
        elif columns is not None and not column:
            left_out = "the reference patients have no column of this name"
        elif kept == MOST_VARIABLES or (not for_effects and combinations * len(variable.states) > _MOST_COMBINATIONS):
            left_out = "the model is large enough"
        else:
            left_out, kept, combinations = "", kept + 1, combinations * len(variable.states)
        twin = "" if left_out else nearest_twin(name, list(rows)[:_MOST_TWINS])
        is_column_guessed = bool(column and not column.is_named_alike)
        proposals.append(Proposal(variable, weight, tuple(reasons), twin, left_out, is_column_guessed))
    return proposals


def _kinds_of_exposure(variable: Variable, findings: Sequence[Finding]) -> dict[str, tuple[str, ...]]:
    """Where no estimate fits `never` and `ever`, the levels such as `current` that were set against `never`."""
    estimates = [f.contrast for f in findings if f.log_ratio is not None and f.contrast.kind == "levels"]
    if len(variable.states) != 2 or variable.is_numeric or any(sides(each, variable) for each in estimates):
        return {}
    if not (way := upwards(variable)):
        return {}
    absent = 0 if way > 0 else 1
    levels = tuple(dict.fromkeys(each.exposed for each in estimates if variable.named(each.reference) == absent))
    return {variable.states[1 - absent]: levels} if levels else {}


def by_variable(findings: Iterable[Finding]) -> dict[str, list[Finding]]:
    rows: dict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        rows[finding.variable].append(finding)
    return rows


def nearest_twin(name: str, names: Sequence[str]) -> str:
    digits = [*filter(str.isdigit, name)]
    return nearest(name, [n for n in names if n != name and [*filter(str.isdigit, n)] == digits], cutoff=0.8) or ""


def may_be_one(first: str, second: str) -> bool:
    """Whether one name begins the other, but for its endings: smoker and smoking, diabetes and diabetes mellitus."""
    stems = [[_ENDING.sub("", word) for word in fold(name).split()] for name in (first, second)]
    return all(ours == theirs for ours, theirs in zip(*stems, strict=False))


def _states(
    name: str, used: Sequence[Finding], rows: Sequence[Finding], column: PatientColumn | None
) -> tuple[Variable, Reason]:
    """Any of the `rows` may lend a cut point, but named levels must fit those that are `used`."""
    bands, levels = propose_bands(rows), propose_levels(used) or propose_levels(rows)
    variable = None
    advice = "Put your own in the place of lower and higher."
    reason = Reason("the sheet gives no levels or cut points.", "PLACEHOLDER", advice)
    if bands and (not levels or bands.studies >= levels.studies):
        variable, reason = Variable(name, bands.states, unit=bands.unit), Reason(bands.reason)
    elif levels and not any(Variable(name, levels.states, levels.values).faults()):
        variable, reason = Variable(name, levels.states, levels.values), Reason(levels.reason)
    if column and column.numbers is not None and (not variable or variable.is_numeric):
        return measured(name, column, bands, rows)
    if column and (own := labelled(name, column, variable)):
        return own, Reason("States: the reference patients' values.")
    return variable or Variable(name, PLACEHOLDER_STATES), reason


def _variable(
    name: str, findings: Sequence[Finding], every_row: Sequence[Finding], column: PatientColumn | None
) -> tuple[Variable, list[Reason]]:
    variable, reason = _states(name, findings, every_row, column)
    # Whether the last state is plainly "more" of the variable, which is what + would mean.
    has_more = variable.is_numeric or variable.states == PLACEHOLDER_STATES
    if not has_more:
        variable = _plus_as_the_estimates(variable, findings)
    variable, order = _in_order(variable, findings)
    reasons = [reason, order]
    if column and not column.is_named_alike:
        variable = replace(variable, column=column.header)
        reasons.append(Reason(f'the patients\' column "{column.header}" is taken to be this variable.', "CHECK"))
    if any(f.direction for f in findings):
        meant = variable.plus or variable.states[-1]
        reasons.append(Reason(f'+ in the column direction is taken to mean that "{meant}" did worse.', "CHECK"))
    if not has_more and len(variable.states) > 2:
        advice = "If they are mere kinds, add ordered = false."
        reasons.append(Reason("these states are taken to be steps of a scale.", "CHECK", advice))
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
