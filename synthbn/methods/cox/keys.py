"""The keys of a Cox model, and what they must have in common."""

from collections.abc import KeysView
from math import isfinite
from typing import Annotated, Any

from pydantic import PlainValidator, StringConstraints

from synthbn.methods.shared.timed_keys import Survival, TimedOutcome, check_survival, check_times
from synthbn.model.problems import Log, quoted, suggest
from synthbn.model.spec import Label, Model, ModelSpec, Number, Positive, Section
from synthbn.model.spec_checks import check_names, check_risk_states


def _by_state(value: object) -> object:
    numbers: list[Any] = list(value.values()) if isinstance(value, dict) else [value]
    if not numbers or not all(type(number) in (int, float) and isfinite(number) for number in numbers):
        raise ValueError("give a number with no quotes, or one for each state, such as { Yes = 0.39 }")
    return value


class CoxEquation(Section):
    """An equation's own keys. With `by`, each state has these, on top of the outcome's."""

    survival: Survival = ()
    centre: Number | None = None
    coefficients: dict[Label, Annotated[float | dict[str, float], PlainValidator(_by_state)]] = {}
    hazard_ratios: dict[Label, Annotated[float | dict[str, float], PlainValidator(_by_state)]] = {}
    recalibration: dict[Label, dict[Label, tuple[Number, Positive]]] = {}


class FittedOn(Section):
    """The cohort that gave the coefficients, so that a validation on it is known for what it is."""

    file: Label
    rows_sha256: Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{64}$")]


class CoxOutcome(TimedOutcome, CoxEquation):
    fitted_on: FittedOn | None = None
    shrinkage: Positive = 1.0
    by: str = ""
    equations: dict[Label, CoxEquation] = {}


class CoxKeys(ModelSpec):
    outcome: CoxOutcome


def check_keys(model: Model, log: Log) -> None:
    outcome = model.spec_as(CoxKeys).outcome
    check_names(model, log)
    check_risk_states(model, outcome.states or ("No", "Yes"), ("outcome",), log)
    check_times(model, outcome, log)
    for name in sorted(model.spec.model_fields_set & {"evidence", "top", "alpha", "filter", "exclude"}):
        fix = 'remove it, or use method = "effects" with the survival curve.'
        log.error("stray-key", f'A Cox model has typed coefficients, so "{name}" has no effect.', model.at(name), fix)
    if outcome.by or outcome.equations:
        _check_each_state(model, outcome.by, outcome.equations.keys(), ("outcome", "by"), log)
    _check_equations(model, outcome, log)


def _check_equations(model: Model, outcome: CoxOutcome, log: Log) -> None:
    equations: dict[tuple[str, ...], CoxEquation] = {
        ("outcome", "equations", s): e for s, e in outcome.equations.items()
    }
    regions = set()
    for key, own in (equations or {("outcome",): outcome}).items():
        check_survival(model, outcome, own.survival or outcome.survival, key, log)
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
