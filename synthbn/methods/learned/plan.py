"""The plan file's keys and their types. Every key is optional."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from synthbn.methods.learned.structure.search import ScoreName
from synthbn.model.spec import AnyCase, Label, Labels, Number, Positive, Section, States

MOST_RUNS = 10_000


def _answer(value: object) -> object:
    return str(value).lower() if isinstance(value, bool) else value


def _pair(value: object) -> object:
    """Two names, or an arc typed as "a -> b"."""
    pair = value.split("->") if isinstance(value, str) else value
    if not isinstance(pair, list | tuple) or len(pair) != 2:
        raise ValueError('give each arc as ["from", "to"] or "from -> to", within a list')
    return pair


Value = Annotated[Label, BeforeValidator(_answer)]
Arcs = tuple[Annotated[tuple[Label, Label], BeforeValidator(_pair)], ...]
Bins = Annotated[int, Field(strict=True, ge=2, le=20)]


class ColumnPlan(Section):
    """At most one of `bins`, `cuts`, `labels` (code to state) and `states`."""

    name: Label | None = None
    """What to call it, in place of its column's header."""
    unit: Label | None = None
    bins: Bins | None = None
    cuts: Annotated[tuple[Number, ...], Field(min_length=1, max_length=19)] | None = None
    labels: Annotated[dict[Label, Label], Field(min_length=2, max_length=100)] | None = None
    states: States | None = None
    evidence: Annotated[bool, Field(strict=True)] | None = None
    """Whether it is known when a prediction is made."""


class OutcomePlan(Section):
    event: Value | None = None
    dropout: Label | None = None
    """The state of the patients whose outcome is blank."""


class Sweep(Section):
    variable: Label
    given: dict[Label, Value] = Field(default_factory=dict)


class Plan(Section):
    title: str = ""
    period: str = ""
    """What the outcomes cover, in the user's own words."""
    method: Annotated[Literal["layered", "em"], AnyCase] | None = None
    score: Annotated[ScoreName, AnyCase] | None = None
    imputation: Annotated[Literal["draw", "mode"], AnyCase] = "draw"
    equivalent_size: Annotated[Number, Field(ge=0.001, le=1e6)] | None = None
    max_parents: Annotated[int, Field(strict=True, ge=1, le=8)] = 4
    max_missing: Annotated[Number, Field(ge=0, lt=1)] | None = None
    bootstrap: Annotated[int, Field(strict=True, ge=1, le=MOST_RUNS)] = 200
    starts: Annotated[int, Field(strict=True, ge=1, le=MOST_RUNS)] = 20
    bins: Bins = 4
    columns: Labels = ()
    leave_out: Labels = ()
    required: Arcs = ()
    forbidden: Arcs = ()
    layers: dict[Label, Annotated[Labels, Field(min_length=1)]] = Field(default_factory=dict)
    """Earliest first."""
    variables: dict[Label, ColumnPlan] = Field(default_factory=dict)
    outcomes: dict[Label, OutcomePlan] = Field(default_factory=dict)

    patients: dict[Label, dict[Label, Value]] = Field(default_factory=dict)
    """Named profiles, each with the values that are known."""
    sweep: Sweep | None = None
    adjust_for: Labels | None = None
    """With it, even if empty, logistic models are fitted for comparison."""
    modification: Annotated[Labels, Field(min_length=2, max_length=2)] | None = None
    literature: str = ""
    """A model file or network.json, relative to the plan."""
    literature_weight: Annotated[Positive, Field(le=1e9)] = 50
    """How many patients the literature counts as."""
