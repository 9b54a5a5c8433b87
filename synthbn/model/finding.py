"""One row of an extraction sheet: what one study reported about one variable."""

from dataclasses import dataclass, field, replace
from math import log, sqrt
from statistics import NormalDist
from typing import Literal

from synthbn.model.comparison import Comparison
from synthbn.model.problems import NOWHERE, Place
from synthbn.model.quantiles import quantile_contrast
from synthbn.model.wording import log_base, of_logarithm, parse_comparison, unlogged

Measure = Literal["OR", "HR", "RR", "SHR", ""]
"""SHR is a subdistribution hazard ratio (Fine and Gray)."""
NORMAL = NormalDist()
Z95 = NORMAL.inv_cdf(0.975)


@dataclass(frozen=True)
class PValue:
    """A p value as printed: exact, or a bound such as `<0.001`."""

    value: float
    relation: Literal["=", "<", ">"] = "="

    def is_below(self, alpha: float) -> bool | None:
        """Whether p < alpha, or None where a bound cannot tell."""
        if self.relation == "<":
            return True if self.value <= alpha else None
        if self.relation == ">":
            return False if self.value >= alpha else None
        return self.value < alpha

    def __str__(self) -> str:
        return f"{'' if self.relation == '=' else self.relation}{self.value:g}"


@dataclass(frozen=True)
class Counts:
    """A 2x2 table: events and patients on each side of the comparison."""

    exposed_events: int
    exposed_n: int
    reference_events: int
    reference_n: int

    @property
    def is_informative(self) -> bool:
        """If nobody or everybody had the event, any ratio would come from the correction for empty cells alone."""
        return 0 < self.exposed_events + self.reference_events < self.exposed_n + self.reference_n

    def log_ratio(self, measure: Measure) -> tuple[float, float]:
        """The log risk or odds ratio and its SE, with 1/2 added to each cell if one is empty (as metafor's escalc)."""
        a, c = self.exposed_events, self.reference_events
        cells = (a, self.exposed_n - a, c, self.reference_n - c)
        a1, b1, c1, d1 = (cell + (0.5 if 0 in cells else 0.0) for cell in cells)
        if measure == "RR":
            return log(a1 / (a1 + b1) / (c1 / (c1 + d1))), sqrt(1 / a1 - 1 / (a1 + b1) + 1 / c1 - 1 / (c1 + d1))
        return log(a1 * d1 / (b1 * c1)), sqrt(1 / a1 + 1 / b1 + 1 / c1 + 1 / d1)


@dataclass(frozen=True)
class Means:
    """A number's mean and SD in the patients who had the event, and in the others."""

    event_mean: float
    event_sd: float
    no_event_mean: float
    no_event_sd: float

    def log_ratio(self, events: int, n: int) -> tuple[float, float]:
        """The log odds ratio per SD of all the patients, and its SE, by the discriminant function.

        See Cornfield, Fed Proc 1962;21:58. The SE is by the delta method, and allows the two SDs to differ.
        """
        share = events / n
        within = sqrt(share * self.event_sd**2 + (1 - share) * self.no_event_sd**2)
        gap = (self.event_mean - self.no_event_mean) / within
        variance = (self.event_sd**2 / events + self.no_event_sd**2 / (n - events)) / within**2 + gap**2 / (2 * n)
        between = share * (1 - share) * gap**2
        return gap * sqrt(1 + between), sqrt(variance) * (1 + 2 * between) / sqrt(1 + between)


@dataclass(frozen=True)
class Corrected:
    """A cell that a correction in the model file changed."""

    column: str
    was: str
    now: str


@dataclass(frozen=True)
class DraftedFrom:
    """The table of an article from which a row was drafted, and the row as that table has it."""

    file: str
    table: str
    page: str
    printed: str


@dataclass(frozen=True)
class Doubt:
    """Something in a row that only the user can settle. A command asks about it if it would use the row."""

    code: str
    column: str = ""
    cell: str = ""
    """Rows with the same `column` and `cell` are asked about together."""


@dataclass(frozen=True)
class Finding:
    """The cells of a row as the study printed them, as a ratio with a 95% interval.

    `se` is of the log ratio; `extra` holds the other columns.
    """

    study: str
    variable: str
    place: Place = NOWHERE
    year: int | None = None
    n: int | None = None
    events: int | None = None
    cohort: str = ""
    comparison: str = ""
    significant: bool | None = None
    p: PValue | None = None
    direction: Literal[-1, 0, 1] = 0
    measure: Measure = ""
    estimate: float | None = None
    lower: float | None = None
    upper: float | None = None
    se: float | None = None
    counts: Counts | None = None
    adjusted: bool = True
    adjusted_for: tuple[str, ...] = ()
    extra: dict[str, str] = field(default_factory=dict)
    outcome: str = ""
    subgroup: str = ""
    model: str = ""
    """The paper's name for the regression, where it prints several."""
    preferred: bool = False
    sd: float | None = None
    """Of the variable in the study's patients, for a ratio per SD."""
    check: str = ""
    """Why the row may be wrong."""
    top_q: int = 0
    """The highest Q in its study's rows on the variable, which tells quartiles from quintiles."""
    log_base: float | None = None
    """The model file's, for a comparison that says only `log`."""
    logged_as: str = ""
    """The sheet's name, such as `log bilirubin`, where that is the logarithm of the model's variable."""
    doubts: tuple[Doubt, ...] = ()
    corrections: tuple[Corrected, ...] = ()
    is_left_out: bool = False
    """Such a row is not checked, and goes no further than the list of rows left out."""
    left_out_as: str = "corrected"
    is_inverted: bool = False
    """Whether `outcome` is the opposite of the model's, so that the ratio, counts and direction were turned round."""
    is_related: bool = False
    """Whether `outcome` is only related to the model's."""
    means: Means | None = None
    """Only in a row with no estimate, which is then an odds ratio per SD."""
    is_significant_only: bool | None = None
    """Whether its report prints only significant results, if the sheet says."""
    left_out_beside: tuple[str, ...] = ()
    """The variables of its study's rows that were filtered or struck out. The study is not silent on them."""
    is_adjustment_unclear: bool = field(default=False, compare=False)
    """The sheet says "unclear". It counts as adjusted."""
    typed_level: float = field(default=95, compare=False)
    """The confidence level of its interval in the sheet."""
    is_typed_as_log: bool = field(default=False, compare=False)

    @property
    def drafted_from(self) -> DraftedFrom | None:
        """By the columns that a draft has."""
        if "table" not in self.extra or not self.extra.get("printed"):
            return None
        return DraftedFrom(*(self.extra.get(column, "") for column in ("file", "table", "page", "printed")))

    @property
    def is_crude(self) -> bool:
        """A 2x2 table is adjusted for nothing, whatever its row says."""
        return not self.adjusted or (self.counts is not None and self.estimate is None)

    @property
    def _worked_out(self) -> tuple[float, float] | None:
        """The log ratio and its SE, from a 2x2 table or from means."""
        if self.counts and self.counts.is_informative:
            return self.counts.log_ratio(self.measure)
        if self.means and self.events and self.n and self.events < self.n:
            return self.means.log_ratio(self.events, self.n)
        return None

    @property
    def is_inexact_inverse(self) -> bool:
        """Only an odds ratio inverts exactly. Any other keeps its direction and its verdict, but not its size."""
        return self.is_inverted and self.measure not in ("OR", "") and bool(self.estimate or self.lower)

    @property
    def contrast(self) -> Comparison:
        contrast = parse_comparison(self.comparison)
        if self.top_q:
            return quantile_contrast(contrast.exposed, contrast.reference, self.top_q) or contrast
        if self.logged_as:
            contrast = of_logarithm(contrast, self.logged_as)
        elif contrast.kind == "log" and unlogged(self.variable):  # the variable's own numbers are logarithms
            is_its_unit = contrast.base != 2 or log_base(self.variable.casefold()) == 2
            return Comparison("per" if is_its_unit else "rising", self.comparison, amount=contrast.amount)
        if contrast.kind == "log" and contrast.base is None:
            return replace(contrast, base=self.log_base)
        if contrast.kind == "sd" and self.sd and not contrast.size:
            return replace(contrast, size=self.sd)
        return contrast

    @property
    def ratio_measure(self) -> Measure:
        """What `log_ratio` is of. A 2x2 table holds no hazard ratio."""
        if self.counts and self.estimate is None:
            return "RR" if self.measure == "RR" else "OR"
        return self.measure

    @property
    def log_ratio(self) -> float | None:
        if self.estimate is not None:
            return log(self.estimate)
        if worked_out := self._worked_out:
            return worked_out[0]
        return (log(self.lower) + log(self.upper)) / 2 if self.lower and self.upper else None

    @property
    def standard_error(self) -> float | None:
        """Of the log ratio: from the interval, as given, from counts or means, or from p (Altman and Bland 2011)."""
        if self.lower and self.upper and self.upper > self.lower:
            return log(self.upper / self.lower) / (2 * Z95)
        if self.se is not None:
            return self.se
        if worked_out := self._worked_out:
            return worked_out[1]
        if self.log_ratio and self.p and self.p.relation == "=" and 0 < self.p.value < 1:
            return abs(self.log_ratio / NORMAL.inv_cdf(self.p.value / 2))
        return None

    @property
    def implied_p(self) -> PValue | None:
        if self.log_ratio is None or not self.standard_error:
            return None
        return PValue(2 * NORMAL.cdf(-abs(self.log_ratio) / self.standard_error))

    def verdict_at(self, alpha: float) -> bool | None:
        """Whether the stated or implied p is below alpha, or None if neither can tell."""
        answers = (p.is_below(alpha) for p in (self.p, self.implied_p) if p)
        return next((answer for answer in answers if answer is not None), None)

    @property
    def verdict(self) -> bool | None:
        """The stated verdict, else p < 0.05, else an interval that excludes 1. None is no vote."""
        if self.significant is not None:
            return self.significant
        if self.p and (below := self.p.is_below(0.05)) is not None:
            return below
        if self.lower is not None and self.upper is not None:
            return self.lower > 1 or self.upper < 1
        return self.verdict_at(0.05)
