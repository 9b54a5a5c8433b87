"""The model file's keys and their types."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from math import isfinite
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainValidator, StringConstraints, model_validator

from synthbn.model.prisma import Prisma
from synthbn.model.problems import Place
from synthbn.model.provenance import RankedFunction
from synthbn.model.timeline import Between
from synthbn.model.variable import Variable


def _listed(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def _cell(value: object) -> bool | str:
    if not isinstance(value, str | int | float):
        raise ValueError('give a value, a list of values, or a range such as ">=2010"')
    return value if isinstance(value, bool) else str(value)


def _by_state(value: object) -> object:
    numbers: list[Any] = list(value.values()) if isinstance(value, dict) else [value]
    if not numbers or not all(type(number) in (int, float) and isfinite(number) for number in numbers):
        raise ValueError("give a number with no quotes, or one for each state, such as { Yes = 0.39 }")
    return value


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


Label = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Labels = Annotated[tuple[Label, ...], BeforeValidator(_listed)]
States = Annotated[tuple[Label, ...], Field(min_length=2, max_length=100)]
Number = Annotated[float, Field(strict=True)]
Positive = Annotated[Number, Field(gt=0)]
NotNegative = Annotated[Number, Field(ge=0, le=1e12)]
Probability = Annotated[Number, Field(gt=0, lt=1)]
Wanted = Annotated[
    tuple[Annotated[bool | str, PlainValidator(_cell)], ...], BeforeValidator(_listed), Field(min_length=1)
]
Survival = Annotated[tuple[Annotated[Number, Field(gt=0, le=1)], ...], BeforeValidator(_listed)]
AnyCase = BeforeValidator(_lower)


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)


class VariableSpec(Section):
    states: States
    prevalence: tuple[NotNegative, ...] | None = None
    aliases: Labels = ()
    values: dict[Label, Labels] = {}
    column: str = ""
    unit: str = ""
    plus: str = ""
    typical: tuple[Number, ...] = ()
    convert: dict[Label, Positive] = {}
    ordered: Annotated[bool, Field(strict=True)] = True


class RankedSpec(Section):
    """What a group and a ranked outcome have in common."""

    states: States = ("Low", "Medium", "High")
    variance: Annotated[Number, Field(ge=1e-6, le=10)] = 0.01
    function: Annotated[RankedFunction, AnyCase] = "mean"
    weights: dict[Label, NotNegative] = {}
    min_weight: NotNegative | None = None
    max_weight: NotNegative | None = None


class GroupSpec(RankedSpec):
    parents: Annotated[Labels, Field(min_length=1)]


class RankedOutcome(RankedSpec):
    name: Label
    method: Literal["ranked"]


class TimedOutcome(Section):
    """An event, with the keys of a baseline survival curve."""

    name: Label
    states: Annotated[tuple[Label, ...], Field(min_length=2, max_length=2)] | None = None
    time_unit: Label = ""
    times: Annotated[tuple[Positive, ...], BeforeValidator(_listed)] = ()
    survival: Survival = ()
    baseline: Annotated[Literal["reference", "centre", "overall"], AnyCase] | None = None
    between: Annotated[Between, AnyCase] = "refuse"
    network_times: Annotated[tuple[Positive, ...], BeforeValidator(_listed), Field(max_length=100)] = ()
    competing: Annotated[bool, Field(strict=True)] = False

    @model_validator(mode="before")
    @classmethod
    def _without_the_start(cls, keys: Any) -> Any:
        """A curve copied from a table often begins with everyone event-free at time 0."""
        curve = [keys.get(key) for key in ("times", "survival")] if isinstance(keys, dict) else []
        if [column[:1] for column in curve if isinstance(column, list)] == [[0], [1]]:
            return keys | {key: keys[key][1:] for key in ("times", "survival")}
        return keys


class EffectsOutcome(TimedOutcome):
    method: Literal["effects"]
    risk: Probability | None = None
    period: str = ""
    assume_adjusted: Labels = ()


class CoxEquation(Section):
    """An equation's own keys. With `by`, each state has these, on top of the outcome's."""

    survival: Survival = ()
    centre: Number | None = None
    coefficients: dict[Label, Annotated[float | dict[str, float], PlainValidator(_by_state)]] = {}
    hazard_ratios: dict[Label, Annotated[float | dict[str, float], PlainValidator(_by_state)]] = {}
    recalibration: dict[Label, dict[Label, tuple[Number, Positive]]] = {}


class CoxOutcome(TimedOutcome, CoxEquation):
    method: Literal["cox"]
    shrinkage: Positive = 1.0
    by: str = ""
    equations: dict[Label, CoxEquation] = {}


class Example(Section):
    """A paper's worked example. `risk` is as printed, such as 0.135 or "13.5%"."""

    name: str = ""
    given: dict[Label, Label]
    time: Positive | None = None
    risk: Annotated[str, StringConstraints(pattern=r"^\d+(\.\d+)? ?%?$")]
    tolerance: Positive | None = None


Outcome = RankedOutcome | EffectsOutcome | CoxOutcome


def _method_in_any_case(outcome: object) -> object:
    return {k: _lower(v) if k == "method" else v for k, v in outcome.items()} if isinstance(outcome, dict) else outcome


class ModelSpec(Section):
    title: str = ""
    description: str = ""
    evidence: str = ""
    sheet: str = ""
    columns: dict[Label, Annotated[Labels, Field(min_length=1)]] = {}
    reference: str = ""
    top: Annotated[int, Field(ge=1, strict=True)] | None = None
    alpha: Probability | None = None
    variables: Annotated[dict[Label, VariableSpec], Field(min_length=1, max_length=200)]
    filter: dict[Label, Wanted] = {}
    exclude: dict[Label, Wanted] = {}
    groups: dict[Label, GroupSpec] = {}
    outcome: Annotated[Outcome, Field(discriminator="method"), BeforeValidator(_method_in_any_case)]
    examples: tuple[Example, ...] = ()
    prisma: Prisma | None = None


@dataclass(frozen=True, eq=False)
class Model:
    """A model file that has been read. `at("outcome", "weights")` is the place of a key in it."""

    spec: ModelSpec
    at: Callable[..., Place]

    @cached_property
    def variables(self) -> dict[str, Variable]:
        return {name: variable_of(name, spec) for name, spec in self.spec.variables.items()}


def variable_of(name: str, spec: VariableSpec) -> Variable:
    variable = Variable(name, **spec.model_dump(exclude={"prevalence"}))
    midpoints = {code: (band.low + band.high) / 2 for band, code in variable.bands}
    is_closed = len(midpoints) == len(variable.bands) == len(spec.states) and all(map(isfinite, midpoints.values()))
    return (
        replace(variable, typical=tuple(midpoints[code] for code in sorted(midpoints)))
        if is_closed and not spec.typical
        else variable
    )
