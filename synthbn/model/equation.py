"""A risk equation: a linear predictor, its link, and how sure its coefficients are."""

from dataclasses import dataclass
from math import exp, sqrt
from typing import Literal

import numpy as np

from synthbn.model.arrays import Floats, StoredFloats
from synthbn.model.finding import Z95

Link = Literal["logit", "cloglog", "log"]
TOLERANCE = 0.001
"""No patient's risk in the tables is further than this from the equation's for a patient known by states alone."""


def to_risk(link: Link, predictor: Floats) -> tuple[Floats, Floats]:
    """The risk at a linear predictor, and its derivative. Their ratios are odds, hazard and risk ratios in turn."""
    ratio = np.exp(np.clip(predictor, -300, 300))
    if link == "logit":
        risk = ratio / (1 + ratio)
        return risk, risk / (1 + ratio)
    return (-np.expm1(-ratio), ratio * np.exp(-ratio)) if link == "cloglog" else (ratio, ratio)


def to_predictor(link: Link, risk: Floats) -> Floats:
    risk = np.clip(risk, 1e-300, 1 - 1e-16)
    return np.log(risk / (1 - risk) if link == "logit" else -np.log1p(-risk) if link == "cloglog" else risk)


@dataclass(frozen=True)
class Stretch:
    """One straight piece of a curve: 0 up to `low`, rising to 1 at `high`, and level from there on."""

    low: float
    high: float
    by_state: tuple[float, ...] = ()
    """Its average in each state, which stands for a patient whose own number is not known."""

    def at(self, numbers: Floats) -> Floats:
        return ((numbers - self.low) / (self.high - self.low)).clip(0, 1)


@dataclass(frozen=True)
class Part:
    """One factor's share in a term: 1 in `state` and else 0, or a `stretch`, or else (x or ln x - centre) / scale."""

    variable: str
    state: int | None = None
    log: bool = False
    centre: float = 0.0
    scale: float = 1.0
    stretch: Stretch | None = None


Term = tuple[Part, ...]
"""The product of its parts. With none it is the intercept, and with the same part twice, a square."""


@dataclass(frozen=True, eq=False)
class Equation:
    """risk = to_risk(link, sum of coefficient x term). The first term is always the intercept."""

    link: Link
    terms: tuple[Term, ...]
    coefficients: StoredFloats
    covariance: StoredFloats | None = None

    def __post_init__(self) -> None:
        size = len(self.terms)
        if not size or self.terms[0] or self.coefficients.shape != (size,):
            raise ValueError("an equation needs an intercept first, and a coefficient for each term")
        if any(part.stretch for term in self.terms if len(term) > 1 for part in term):
            raise ValueError("a stretch of a curve must be a term of its own")
        if self.covariance is not None and self.covariance.shape != (size, size):
            raise ValueError("the covariance does not fit the terms")

    @property
    def knots(self) -> dict[str, list[float]]:
        """For each factor that has a curve, the ends of its stretches in order."""
        ends: dict[str, set[float]] = {}
        for part in (part for term in self.terms for part in term):
            if part.stretch:
                ends.setdefault(part.variable, set()).update((part.stretch.low, part.stretch.high))
        return {name: sorted(numbers) for name, numbers in ends.items()}

    def at_number(self, name: str, number: float) -> Floats:
        """The value of each stretch of a factor's curve at a number, and 0 for the other terms."""
        values = np.zeros(len(self.terms))
        for place, (part,) in enumerate(self.terms[1:], 1):
            if part.variable == name and part.stretch:
                values[place] = part.stretch.at(np.array(number))
        return values

    def at_state(self, name: str, state: int) -> Floats:
        """The value of each of a factor's terms in one of its states, and 0 for the other terms.

        It is for equations such as the joint fit's, whose terms are single states and stretches.
        """
        values = np.zeros(len(self.terms))
        for place, (part,) in enumerate(self.terms[1:], 1):
            if part.variable == name:
                values[place] = part.stretch.by_state[state] if part.stretch else part.state == state
        return values

    def ratio(self, contrast: Floats) -> tuple[float, float, float]:
        """The ratio between two patients whose terms differ by `contrast`, and its 95% interval."""
        assert self.covariance is not None
        centre = contrast @ self.coefficients
        used = np.flatnonzero(contrast)
        margin = Z95 * sqrt(max(float(contrast[used] @ self.covariance[np.ix_(used, used)] @ contrast[used]), 0))
        return exp(centre), exp(centre - margin), exp(centre + margin)

    def state_ratio(self, name: str, state: int) -> tuple[float, float, float]:
        """Against the factor's first state."""
        return self.ratio(self.at_state(name, state) - self.at_state(name, 0))
