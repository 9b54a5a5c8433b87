"""A risk equation: a linear predictor, its link, and how sure its coefficients are."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from synthbn.model.arrays import Floats, StoredFloats

Link = Literal["logit", "cloglog", "log"]
TOLERANCE = 0.001
"""No patient's risk in the tables is further than this from the equation's at the states' typical values."""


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
class Part:
    """One factor's share in a term: 1 in `state` and else 0 or, with no state, (x or ln x - centre) / scale."""

    variable: str
    state: int | None = None
    log: bool = False
    centre: float = 0.0
    scale: float = 1.0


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
        if self.covariance is not None and self.covariance.shape != (size, size):
            raise ValueError("the covariance does not fit the terms")
