"""The keys of a baseline survival curve, and what they must have in common."""

from itertools import pairwise
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, model_validator

from synthbn.model import units
from synthbn.model.answers import Edit
from synthbn.model.problems import Log, suggest
from synthbn.model.spec import AnyCase, Label, Model, Number, Outcome, Positive, listed
from synthbn.model.timeline import Between

Survival = Annotated[tuple[Annotated[Number, Field(gt=0, le=1)], ...], BeforeValidator(listed)]

_NEEDED = {
    "time_unit": 'add, for example, time_unit = "years".',
    "times": "list the times at which the paper gives a baseline survival, such as times = [1, 5].",
}
_BASELINES = (
    Edit(("outcome",), {"baseline": "reference"}, "a patient with no factor present"),
    Edit(("outcome",), {"baseline": "centre"}, "one at the means (add centre, the linear predictor there)"),
    Edit(("outcome",), {"baseline": "overall"}, "the whole population"),
)


class TimedOutcome(Outcome):
    """An event, with the keys of a baseline survival curve."""

    states: Annotated[tuple[Label, ...], Field(min_length=2, max_length=2)] | None = None
    time_unit: Label = ""
    times: Annotated[tuple[Positive, ...], BeforeValidator(listed)] = ()
    survival: Survival = ()
    baseline: Annotated[Literal["reference", "centre", "overall"], AnyCase] | None = None
    between: Annotated[Between, AnyCase] = "refuse"
    network_times: Annotated[tuple[Positive, ...], BeforeValidator(listed), Field(max_length=100)] = ()
    competing: Annotated[bool, Field(strict=True)] = False

    @model_validator(mode="before")
    @classmethod
    def _without_the_start(cls, keys: Any) -> Any:
        """A curve copied from a table often begins with everyone event-free at time 0."""
        curve = [keys.get(key) for key in ("times", "survival")] if isinstance(keys, dict) else []
        if [column[:1] for column in curve if isinstance(column, list)] == [[0], [1]]:
            return keys | {key: keys[key][1:] for key in ("times", "survival")}
        return keys


def check_times(model: Model, outcome: TimedOutcome, log: Log) -> None:
    for key, fix in _NEEDED.items():
        if not getattr(outcome, key):
            log.error("missing-key", f'"{key}" is missing.', model.at("outcome", key), fix)
    if not outcome.baseline:
        place = model.at("outcome", "baseline")
        log.error("missing-key", '"baseline" is missing.', place, "say whose survival it is.", *_BASELINES)
    if outcome.time_unit and not units.factor(outcome.time_unit, "days"):
        fix = suggest(outcome.time_unit, ["hours", "days", "weeks", "months", "years"])
        log.error("not-a-unit", f'"{outcome.time_unit}" is not a unit of time.', model.at("outcome", "time_unit"), fix)
    if late := next((b for a, b in pairwise(outcome.times) if b <= a), None):
        message = f"The times do not rise, at {late:g}."
        log.error("bad-baseline", message, model.at("outcome", "times"), "list each once, in order.")


def check_survival(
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
