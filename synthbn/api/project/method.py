"""A version's method, and the level of its risks: an overall risk, or a survival curve."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from synthbn.methods.cox.keys import CoxOutcome
from synthbn.methods.effects.keys import EffectsOutcome
from synthbn.methods.ranked.keys import RankedOutcome
from synthbn.model.answers import Edit
from synthbn.model.problems import Log, refusal
from synthbn.model.spec import Outcome

_OUTCOMES: dict[str, type[Outcome]] = {"ranked": RankedOutcome, "effects": EffectsOutcome, "cox": CoxOutcome}
_OF_A_CURVE = ("time_unit", "times", "survival", "baseline", "between", "network_times", "competing")


def given_up(keys: Mapping[str, Any], method: str) -> list[str]:
    """The file's keys that this method has no use for. The states of a score are not those of an event."""
    if str(keys["outcome"].get("method", "")).strip().lower() == method:
        own = set(_OUTCOMES[method].model_fields)
    else:
        own = _OUTCOMES[method].model_fields.keys() - {"states"}
    any_methods = {key for outcome in _OUTCOMES.values() for key in outcome.model_fields}
    groups = ["groups"] if "groups" in keys and method != "ranked" else []
    return groups + [key for key in keys["outcome"] if key in any_methods - own]


def with_method(keys: Mapping[str, Any], method: str) -> list[Edit]:
    unused = dict.fromkeys(given_up(keys, method))
    groups = [Edit((), {"groups": None})] if "groups" in unused else []
    return [*groups, Edit(("outcome",), {"method": method} | unused)]


def overall_risk(risk: float, period: str) -> Edit:
    if not 0 < risk < 1:
        message = f"The overall risk cannot be {100 * risk:g}%."
        raise refusal("bad-risk", message, fix="type a percentage above 0 and below 100.")
    return Edit(("outcome",), {"risk": risk, "period": period or None} | dict.fromkeys(_OF_A_CURVE))


def survival_curve(points: Sequence[tuple[float, float]], unit: str, baseline: str, centre: float | None) -> Edit:
    """`points` are each a time and the survival then."""
    log, points = Log(), sorted(point for point in points if point != (0, 1))
    if not points:
        log.error("missing-key", "The baseline needs a time, and the survival then.", fix="type them from the paper.")
    for time, survival in points:
        if time <= 0:
            log.error("bad-baseline", f"A time cannot be {time:g}.", fix="type one above 0.")
        if not 0 < survival <= 1:
            log.error("bad-baseline", f"A survival cannot be {survival:g}.", fix="type it as 0.95, or as 95%.")
    if baseline == "centre" and centre is None:
        fix = "type it from the paper. It is the sum of each coefficient times its factor's mean."
        log.error("missing-key", "The survival of a patient at the means needs that patient's sum.", fix=fix)
    if baseline != "centre" and centre is not None:
        message = "A sum at the means goes only with the survival of a patient at the means."
        log.error("stray-key", message, fix="clear it, or choose that patient.")
    log.stop_on_errors()
    times, survivals = zip(*points, strict=True)
    curve = {"time_unit": unit, "times": times, "survival": survivals, "baseline": baseline, "centre": centre}
    return Edit(("outcome",), curve | {"risk": None, "period": None})


def bands(name: str, edges: Sequence[float]) -> Edit:
    """`edges` are the lowest value for which the model holds, the cut points, and the highest."""
    if len(edges) < 3 or any(high <= low for low, high in pairwise(edges)):
        message = f'"{name}" needs three or more rising numbers: its lowest value, each cut point, and its highest.'
        raise refusal("bad-states", message, fix="type them with spaces between, as in 30 50 70 90.")
    states = [f"{low:.12g} to <{high:.12g}" for low, high in pairwise(edges)]
    return Edit(("variables", name), {"states": [*states[:-1], states[-1].replace("<", "")]})
