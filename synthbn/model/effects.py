"""What the joint fit made of the findings."""

from dataclasses import dataclass
from typing import Literal

from synthbn.model.finding import Measure
from synthbn.model.problems import Place

Basis = Literal["estimates", "verdicts", "indirect", "no evidence"]


@dataclass(frozen=True)
class Effect:
    """A state's ratio against its variable's first state, with the other factors held fixed."""

    variable: str
    state: str
    reference: str
    measure: Measure
    estimate: float
    lower: float
    upper: float
    studies: int
    basis: Basis
    """With no evidence, the ratio only continues the trend of the other states, if there is one.

    An indirect one is known only from related outcomes.
    """
    between_study_sd: float
    """Of the variable's log ratio."""
    prediction_lower: float | None = None
    prediction_upper: float | None = None
    """The 95% interval for the ratio in one new setting. `lower` and `upper` are for the average over settings."""


@dataclass(frozen=True)
class Chord:
    """A study's printed contrast along a curve: its ratio for the number `end` against `start`."""

    study: str
    variable: str
    comparison: str
    start: float
    end: float
    ratio: float
    is_direct: bool
    """False if it is unadjusted, or of a related outcome, and so need not lie on the curve."""


@dataclass(frozen=True)
class FittedFinding:
    """A finding beside what the rest of the sheet leads the fit to expect of it."""

    place: Place
    study: str
    variable: str
    comparison: str
    used_as: Literal["estimate", "verdict"]
    reported: str
    expected: float
    """The ratio for this study's own comparison and adjustment."""
    trust: float
    """The probability that the row is neither wild nor mistyped. It counts in the fit by this much."""
    is_univariable: bool = False

    @property
    def disagrees(self) -> bool:
        return self.trust < 0.5


@dataclass(frozen=True)
class JointFit:
    effects: tuple[Effect, ...]
    findings: tuple[FittedFinding, ...]
    adjustments: dict[str, tuple[str, ...]]
    """The model's variables that each study is taken to have had in its analysis."""
    between_study_sd: float
    effect_sd: float
    """The spread of log ratios across variables, towards which each is shrunk."""
    population: str
    """In words, the patients on whom each study's analysis was imitated."""
    related_sd: float | None = None
    """The spread of the differences between a related outcome's log ratios and ours."""
    silences: int = 0
    """How often a factor was omitted by a report that prints only significant results, or may do."""
    chords: tuple[Chord, ...] = ()

    @property
    def has_predictions(self) -> bool:
        """Whether it has prediction intervals, and so patients' intervals include the spread between studies."""
        return any(effect.prediction_lower is not None for effect in self.effects)
