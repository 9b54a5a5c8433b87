"""The meta-analysis of one contrast. Ratios are ratios, intervals are 95%, and what is undefined is None."""

from dataclasses import dataclass
from typing import Literal

from synthbn.model.evidence import LeftOut
from synthbn.model.problems import Place

Method = Literal["reml", "dl", "fixed"]
Derivation = Literal["joined", "counts", "means", "se", "p", "midpoint", "log", "level", "opposite", "corrected"]


@dataclass(frozen=True)
class Summary:
    """`se` and `tau2` are on the log scale, and `i2` is in percent."""

    estimate: float
    lower: float
    upper: float
    se: float
    p: float
    tau2: float | None = None
    i2: float | None = None
    q: float | None = None
    q_p: float | None = None
    prediction_lower: float | None = None
    prediction_upper: float | None = None


@dataclass(frozen=True)
class Egger:
    """The classical regression test for small-study effects."""

    intercept: float
    se: float
    t: float
    df: int
    p: float


@dataclass(frozen=True)
class Difference:
    """The test that the ratio does not differ with a trait of the studies."""

    q: float
    df: int
    p: float


@dataclass(frozen=True)
class Slope:
    """A meta-regression of the log ratio on a number. `ratio` is what each unit multiplies the ratio by."""

    studies: int
    intercept: float
    slope: float
    se: float
    lower: float
    upper: float
    ratio: float
    tau2: float
    test: Difference


@dataclass(frozen=True)
class Member:
    """One line of a forest plot, in the direction and step of the pooled contrast. `weight` is in percent.

    The interval is the sheet's own, if it has one, and so need not be symmetric about the estimate.
    """

    study: str
    place: Place
    typed: str
    measure: str
    estimate: float
    lower: float
    upper: float
    weight: float
    inverted: bool
    rescaled: bool
    without: Summary | None
    """The pooled result with this study left out."""
    subgroup: str = ""
    """The study's only subgroup, or those that were joined. Empty for all its patients."""
    rows: tuple[int | None, ...] = ()
    derived: tuple[Derivation, ...] = ()
    """Why its numbers are not those in the sheet's row, besides being `inverted` or `rescaled`."""


@dataclass(frozen=True)
class Pooled:
    """`measure` is empty if the rows state none, and such as `HR+OR` where measures were mixed on request."""

    variable: str
    comparison: str
    measure: str
    summary: Summary
    egger: Egger | None
    members: tuple[Member, ...]
    outcome: str = ""
    """Such as `OS + PFS` where outcomes were joined."""
    adjusted: bool = True
    group: str = ""
    """Its studies' value in the column that the pooling is by."""
    difference: Difference | None = None
    """Between this group and the others of its contrast, each with its own tau2."""
    common_difference: Difference | None = None
    """The same, with one tau2 for all."""
    slope: Slope | None = None


@dataclass(frozen=True)
class Pooling:
    contrasts: tuple[Pooled, ...]
    left_out: tuple[LeftOut, ...]
    method: Method
    hartung_knapp: bool
    by: str = ""
