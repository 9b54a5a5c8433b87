"""The keys of a model file that every method has, and their types."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from math import isfinite
from typing import Annotated, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainValidator, StringConstraints, field_validator

from synthbn.model.answers import FILL_IN
from synthbn.model.outcome_names import outcome_key
from synthbn.model.prisma import Prisma
from synthbn.model.problems import Place
from synthbn.model.text import fold
from synthbn.model.variable import Shape, Variable


def listed(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def _cell(value: object) -> bool | str:
    if value == FILL_IN or not isinstance(value, str | int | float):
        raise ValueError('give a value, a list of values, or a range such as ">=2010"')
    return value if isinstance(value, bool) else str(value)


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


Label = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Labels = Annotated[tuple[Label, ...], BeforeValidator(listed)]
States = Annotated[tuple[Label, ...], Field(min_length=2, max_length=100)]
Number = Annotated[float, Field(strict=True)]
Positive = Annotated[Number, Field(gt=0)]
NotNegative = Annotated[Number, Field(ge=0, le=1e12)]
Probability = Annotated[Number, Field(gt=0, lt=1)]
Wanted = Annotated[
    tuple[Annotated[bool | str, PlainValidator(_cell)], ...], BeforeValidator(listed), Field(min_length=1)
]
AnyCase = BeforeValidator(_lower)
SkipRows = Literal["both", "hidden", "struck", "none"]
"""Which of a workbook's hidden and struck-through rows are left out."""


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)

    @field_validator("*", mode="before")
    @classmethod
    def _is_filled_in(cls, value: object) -> object:
        if value == FILL_IN:
            raise ValueError("a draft's placeholder")
        return value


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
    shape: Annotated[Shape, AnyCase] = "monotone"
    merged: dict[Label, tuple[str, str]] = {}


class Outcome(Section):
    """Each method adds keys of its own."""

    name: Label
    method: Annotated[str, AnyCase]
    studied_as: Labels = ()
    opposite: Labels = ()
    opposite_plus: Literal["worse", "more"] | None = None
    """What the direction + means in a row on an opposite outcome: that the last state did worse, or had more of it."""

    @property
    def labels(self) -> dict[str, tuple[str, ...]]:
        """The sheet's outcomes that each key lists."""
        return {"studied_as": self.studied_as, "opposite": self.opposite}

    @property
    def relations(self) -> dict[str, str]:
        """The key that lists each outcome, by its `outcome_key`."""
        return {outcome_key(label): key for key, labels in self.labels.items() for label in labels}


class Example(Section):
    """A paper's worked example. `risk` is as printed, such as 0.135 or "13.5%"."""

    name: str = ""
    given: dict[Label, Label]
    time: Positive | None = None
    risk: Annotated[str, StringConstraints(pattern=r"^\d+(\.\d+)? ?%?$")]
    tolerance: Positive | None = None


class Correction(Section):
    """The rows that have the cells of `where` are read as if they had those of `read_as`, or are left out."""

    where: Annotated[dict[Label, Wanted], Field(min_length=1)]
    read_as: dict[Label, Annotated[bool | str, PlainValidator(_cell)]] = {}
    leave_out: Annotated[bool, Field(strict=True)] = False


class ModelSpec(Section):
    title: str = ""
    description: str = ""
    simulated: bool = False
    evidence: Annotated[tuple[str, ...], BeforeValidator(lambda names: listed(names) if names != "" else ())] = ()
    sheet: str = ""
    skip_rows: Annotated[SkipRows, AnyCase] | None = None
    columns: dict[Label, Annotated[Labels, Field(min_length=1)]] = {}
    reference: str = ""
    as_typed: Labels = ()
    top: Annotated[int, Field(ge=1, strict=True)] | None = None
    alpha: Probability | None = None
    log_base: Annotated[Literal["e", "2", "10"] | None, BeforeValidator(str)] = None
    variables: Annotated[dict[Label, VariableSpec], Field(min_length=1, max_length=200)]
    filter: dict[Label, Wanted] = {}
    exclude: dict[Label, Wanted] = {}
    corrections: dict[Label, Correction] = {}
    outcome: Outcome
    examples: tuple[Example, ...] = ()
    prisma: Prisma | None = None


Keys = TypeVar("Keys", bound=ModelSpec)


@dataclass(frozen=True, eq=False)
class Model:
    """A model file that has been read. `at("outcome", "weights")` is the place of a key in it."""

    spec: ModelSpec
    at: Callable[..., Place]

    def spec_as(self, keys: type[Keys]) -> Keys:
        """The same keys, with the type that their method gives them."""
        assert isinstance(self.spec, keys)
        return self.spec

    @cached_property
    def names(self) -> dict[str, str]:
        """Each variable's name, by any of its folded names and aliases."""
        return {fold(alias): name for name, spec in self.spec.variables.items() for alias in (name, *spec.aliases)}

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
