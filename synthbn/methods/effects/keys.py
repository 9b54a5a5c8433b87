"""The keys of an effects model, and what they must have in common."""

from synthbn.methods.shared.timed_keys import TimedOutcome, check_survival, check_times
from synthbn.model.problems import Log
from synthbn.model.spec import Labels, Model, ModelSpec, Outcome, Probability
from synthbn.model.spec_checks import check_known, check_names, check_needs_sheet, check_risk_states


class EffectsOutcome(TimedOutcome):
    risk: Probability | None = None
    period: str = ""
    assume_adjusted: Labels = ()
    related: Labels = ()

    @property
    def labels(self) -> dict[str, tuple[str, ...]]:
        return super().labels | {"related": self.related}


class EffectsKeys(ModelSpec):
    outcome: EffectsOutcome


def check_keys(model: Model, log: Log) -> None:
    outcome = model.spec_as(EffectsKeys).outcome
    check_names(model, log)
    check_risk_states(model, outcome.states or ("No", "Yes"), ("outcome",), log)
    _check_level(model, outcome, log)
    check_known(model, outcome.assume_adjusted, model.variables, "a variable", ("outcome", "assume_adjusted"), log)
    check_needs_sheet(model, log)


def _check_level(model: Model, outcome: EffectsOutcome, log: Log) -> None:
    if not outcome.model_fields_set & (TimedOutcome.model_fields.keys() - {*Outcome.model_fields, "states"}):
        if outcome.risk is None:
            fix = "add the overall risk, such as risk = 0.12."
            log.error("missing-key", '"risk" is missing.', model.at("outcome", "risk"), fix)
        return
    check_times(model, outcome, log)
    check_survival(model, outcome, outcome.survival, ("outcome",), log)
    for key in outcome.model_fields_set & {"risk", "period"}:
        message = f'The survival curve takes the place of "{key}".'
        log.error("stray-key", message, model.at("outcome", key), "remove one of them.")
    if outcome.baseline == "centre":
        message = "A centre belongs to the one study whose coefficients it was computed from."
        log.error("stray-key", message, model.at("outcome", "baseline"), 'give an "overall" or a "reference" curve.')
