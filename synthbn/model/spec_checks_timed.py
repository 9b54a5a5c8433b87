"""What the keys of a baseline survival, and of a Cox model's equations, must have in common."""

from collections.abc import KeysView
from itertools import pairwise

from synthbn.model import units
from synthbn.model.problems import Log, quoted, suggest
from synthbn.model.spec import CoxEquation, CoxOutcome, EffectsOutcome, Model, TimedOutcome

_NEEDED = {
    "time_unit": 'add, for example, time_unit = "years".',
    "times": "list the times at which the paper gives a baseline survival, such as times = [1, 5].",
    "baseline": 'say whose survival it is: baseline = "reference" (a patient with no factor present), "centre" (one at '
    'the means, with centre = the linear predictor there) or "overall" (the whole population).',
}


def check_effects(model: Model, outcome: EffectsOutcome, log: Log) -> None:
    if not outcome.model_fields_set & (TimedOutcome.model_fields.keys() - {"name", "states"}):
        if outcome.risk is None:
            fix = "add the overall risk, such as risk = 0.12."
            log.error("missing-key", '"risk" is missing.', model.at("outcome", "risk"), fix)
        return
    _check_times(model, outcome, log)
    _check_survival(model, outcome, outcome.survival, ("outcome",), log)
    for key in outcome.model_fields_set & {"risk", "period"}:
        message = f'The survival curve takes the place of "{key}".'
        log.error("stray-key", message, model.at("outcome", key), "remove one of them.")
    if outcome.baseline == "centre":
        message = "A centre belongs to the one study whose coefficients it was computed from."
        log.error("stray-key", message, model.at("outcome", "baseline"), 'give an "overall" or a "reference" curve.')


def check_cox(model: Model, outcome: CoxOutcome, log: Log) -> None:
    _check_times(model, outcome, log)
    for name in sorted(model.spec.model_fields_set & {"evidence", "top", "alpha", "filter", "exclude"}):
        fix = 'remove it, or use method = "effects" with the survival curve.'
        log.error("stray-key", f'A Cox model has typed coefficients, so "{name}" has no effect.', model.at(name), fix)
    if outcome.by or outcome.equations:
        _check_each_state(model, outcome.by, outcome.equations.keys(), ("outcome", "by"), log)
    equations: dict[tuple[str, ...], CoxEquation] = {
        ("outcome", "equations", s): e for s, e in outcome.equations.items()
    }
    regions = set()
    for key, own in (equations or {("outcome",): outcome}).items():
        _check_survival(model, outcome, own.survival or outcome.survival, key, log)
        if outcome.baseline and (own.centre is None and outcome.centre is None) == (outcome.baseline == "centre"):
            message = 'A centre goes with baseline = "centre", and only with that.'
            fix = "add centre = the sum of coefficient x mean, or remove it."
            log.error("stray-key", message, model.at(*key, "centre"), fix)
        recalibration = own.recalibration or outcome.recalibration
        regions.add(tuple(recalibration))
        for name, pairs in recalibration.items():
            _check_each_state(model, name, pairs.keys(), (*key, "recalibration"), log)
    if len(regions) > 1 or len(region := regions.pop()) > 1 or outcome.by in region:
        fix = "give each equation a pair for every state of one and the same other variable."
        log.error("recalibration", "The recalibrations do not match.", model.at("outcome", "recalibration"), fix)
    elif outcome.baseline == "overall" and (region or any(own.survival for own in equations.values())):
        fix = "give one curve under [outcome], with no recalibration."
        message = "An overall curve is that of the whole population."
        log.error("conflicting-keys", message, model.at("outcome", "baseline"), fix)


def _check_each_state(model: Model, name: str, given: KeysView[str], key: tuple[str, ...], log: Log) -> None:
    if name not in model.variables:
        message = f'"{name}" is not a variable of this model.'
        log.error("not-a-factor", message, model.at(*key), suggest(name, model.variables))
    elif given != set(states := model.variables[name].states):
        message = (
            f'Each state of "{name}" needs an entry of its own, but there are entries for {quoted(given) or "none"}.'
        )
        log.error("missing-key", message, model.at(*key), f"give one for each of {quoted(states)}.")


def _check_times(model: Model, outcome: TimedOutcome, log: Log) -> None:
    for key, fix in _NEEDED.items():
        if not getattr(outcome, key):
            log.error("missing-key", f'"{key}" is missing.', model.at("outcome", key), fix)
    if outcome.time_unit and not units.factor(outcome.time_unit, "days"):
        fix = suggest(outcome.time_unit, ["hours", "days", "weeks", "months", "years"])
        log.error("not-a-unit", f'"{outcome.time_unit}" is not a unit of time.', model.at("outcome", "time_unit"), fix)
    if late := next((b for a, b in pairwise(outcome.times) if b <= a), None):
        message = f"The times do not rise, at {late:g}."
        log.error("bad-baseline", message, model.at("outcome", "times"), "list each once, in order.")


def _check_survival(
    model: Model, outcome: TimedOutcome, survival: tuple[float, ...], key: tuple[str, ...], log: Log
) -> None:
    place = model.at(*key, "survival")
    if not survival:
        fix = "give the baseline survival at each time, such as survival = [0.97, 0.88]."
        log.error("missing-key", '"survival" is missing.', place, fix)
    elif outcome.times and len(survival) != len(outcome.times):
        message = f"There are {len(survival)} survivals for {len(outcome.times)} times."
        log.error("wrong-length", message, place, "give one for each.")
    elif risen := next((b for a, b in pairwise(survival) if b > a), None):
        fix = (
            "give the chance of being event-free from the start to each time: not a risk, nor one interval's survival."
        )
        log.error("bad-baseline", f"The survival rises, to {risen:g}.", place, fix)
    elif survival[-1] == 1:
        log.error("bad-baseline", "The survival is 1 throughout, so nobody has a risk.", place, "give more digits.")
