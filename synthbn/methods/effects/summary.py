"""The joint fit in a reviewer's terms, with a warning wherever its evidence is thin or at odds."""

from collections.abc import Iterator, Sequence
from math import exp, inf, sqrt
from typing import Literal

import numpy as np

from synthbn.evidence.speakers.subgroups import Joined
from synthbn.methods.effects.fit import FullModel
from synthbn.methods.effects.observations import Observation
from synthbn.model.answers import Edit
from synthbn.model.effects import Basis, Effect, FittedFinding, JointFit
from synthbn.model.equation import Equation
from synthbn.model.problems import NOWHERE, Log, quoted
from synthbn.model.variable import Variable

_SLIGHT = 0.05  # a log ratio too small to speak of


def summarise(
    full: FullModel,
    average: Equation,
    local: Equation,
    variables: Sequence[Variable],
    adjustments: dict[str, tuple[str, ...]],
    who: str,
    log: Log,
) -> JointFit:
    posterior = full.posterior
    effects = tuple(effect for variable in variables for effect in _effects(full, average, local, variable))
    rows = zip(full.observations, posterior.expected.tolist(), posterior.trust.tolist(), strict=True)
    findings = sorted((_fitted(o, expected, trust) for o, expected, trust in rows), key=lambda f: f.place.row or 0)
    if bare := [f"{effect.variable} = {effect.state}" for effect in effects if effect.basis == "no evidence"]:
        log.warn(
            "no-evidence",
            f"No study compares {quoted(bare)}. Such a state only continues its variable's trend, if there is one, "
            "with a wide interval.",
        )
    for row in findings:
        if row.disagrees:
            message = (
                f'The fit disagrees with {row.study} on "{row.variable}": {row.reported}, against {row.expected:.2f}.'
            )
            fix = "check the paper, and which side is the reference."
            log.warn("outlier", f"{message} It counts for little.", row.place, fix)
    turned = {name for name, curve in full.monotone.items() if curve.way * curve.slope @ posterior.mean < -_SLIGHT}
    _warn_of_turns(turned, log)
    _warn_of_bends(full, set(full.monotone) - turned, log)
    return JointFit(
        effects,
        tuple(findings),
        adjustments,
        sqrt(posterior.between.common),
        sqrt(posterior.effect.common),
        who,
        sqrt(posterior.difference.common) if posterior.difference else None,
        len(posterior.hidden),
    )


def _warn_of_turns(turned: set[str], log: Log) -> None:
    for name in sorted(turned):
        message = (
            f'Beside the other factors, the fit would have "{name}" work the other way from what its studies found. '
            "No study shows that, so it is held at about no effect."
        )
        free = Edit(("variables", name), {"shape": "free"}, "its effect may reverse")
        log.warn("held-direction", message, NOWHERE, "if it is known to reverse, say so.", free)


def _warn_of_bends(full: FullModel, held: set[str], log: Log) -> None:
    """Where holding a curve monotone moves the fit of some estimate by more than its standard error."""
    moves = np.abs(full.posterior.expected - full.posterior.expected_if_free)
    moved = {
        o.variable
        for o, move in zip(full.observations, moves, strict=True)
        if o.estimate is not None and move > (o.finding.standard_error or inf)
    }
    for name in sorted(moved & held):
        message = (
            f'The studies of "{name}" would agree better if its risk both rose and fell, but none shows that within '
            "itself. So it runs one way throughout, and the studies are taken to differ."
        )
        free = Edit(("variables", name), {"shape": "free"}, "its risk may rise and fall")
        log.warn("held-monotone", message, NOWHERE, "if it is known to bend, say so.", free)


def _effects(full: FullModel, average: Equation, local: Equation, variable: Variable) -> Iterator[Effect]:
    rows = [o for o in full.observations if o.variable == variable.name]
    between = sqrt(full.posterior.between.own[full.names.index(variable.name)])
    for code in range(1, len(variable.states)):
        bearing = _bearing_on(code, rows, variable)
        yield Effect(
            variable.name,
            variable.states[code],
            variable.states[0],
            "HR" if average.link == "cloglog" else "OR",
            *average.state_ratio(variable.name, code),
            len({(o.finding.study, o.finding.cohort) for o in bearing}),
            _basis(bearing),
            between,
            *local.state_ratio(variable.name, code)[1:],
        )


def _basis(bearing: Sequence[Observation]) -> Basis:
    if direct := [o for o in bearing if not o.finding.is_related]:
        return "estimates" if any(o.estimate is not None for o in direct) else "verdicts"
    return "indirect" if bearing else "no evidence"


def _bearing_on(code: int, rows: Sequence[Observation], variable: Variable) -> list[Observation]:
    """The rows that compare a state. A bare verdict counts for it unless others name the states, and never this one."""
    naming = [o for o in rows if o.step or (o.sides and any(code in side.states for side in o.sides))]
    is_overlooked = not naming and not variable.is_numeric and any(o.sides for o in rows)
    return [] if is_overlooked else naming + [o for o in rows if o.is_trend]


def _fitted(o: Observation, expected: float, trust: float) -> FittedFinding:
    f = o.finding
    if o.estimate is not None:
        reported = f"{f.measure or 'ratio'} {exp(o.estimate):.3g}"
    else:
        way = {1: ", above 1", -1: ", below 1", 0: ", with no direction"}[o.sign]
        reported = f"significant{way}" if f.verdict else "not significant"
    reported += f" (the fixed effect of {f.subgroup})" * isinstance(f, Joined)
    reported += f" (inverted from {f.outcome})" * f.is_inverted + f" (for {f.outcome})" * f.is_related
    comparison = "trend over the states" if o.is_trend else f.comparison
    used: Literal["estimate", "verdict"] = "verdict" if o.estimate is None else "estimate"
    return FittedFinding(f.place, f.study, f.variable, comparison, used, reported, exp(expected), trust, not f.adjusted)
