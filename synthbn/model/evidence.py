"""The trail from a network back to the rows of its sheet."""

from dataclasses import dataclass
from typing import Literal

from synthbn.model.appraisal import Appraisal
from synthbn.model.effects import Effect, JointFit
from synthbn.model.finding import Finding
from synthbn.model.prisma import Prisma
from synthbn.model.problems import Place


@dataclass(frozen=True)
class Vote:
    """One study's vote on one variable. `direction` says in words which way its significant findings point."""

    study: str
    cohort: str
    n: int | None
    significant: bool
    direction: str
    rows: tuple[Place, ...]
    same_cohort_as: str = ""
    """The study that speaks for these patients, if it is another."""
    subgroup: str = ""
    """The part of the study's patients that the vote rests on, if not all."""

    @property
    def is_counted(self) -> bool:
        return bool(self.n) and not self.same_cohort_as

    @property
    def not_counted(self) -> str:
        """Why the vote has no part in the weight, in words; empty if it has."""
        if self.same_cohort_as:
            return f"same cohort as {self.same_cohort_as}"
        return "" if self.n else "no n"


@dataclass(frozen=True)
class Weight:
    """A variable's two-stage weight, and the votes behind it."""

    rank: int
    variable: str
    tested: int
    significant: int
    patients: int
    original_weight: float
    weight: float
    disagree: bool
    """Whether significant studies disagree on direction."""
    votes: tuple[Vote, ...]


@dataclass(frozen=True)
class Ranking:
    weights: tuple[Weight, ...]
    studies: int
    patients: int
    """The total that weights are relative to, with shared cohorts counted once."""
    alpha: float | None = None


LEFT_OUT_REASONS = {
    "filtered": "the model’s filter",
    "corrected": "a correction in the model file",
    "set-aside": "hidden or struck through in the sheet",
    "marked-excluded": "marked as excluded in the sheet",
    "unreadable": "marked to be checked, with a cell that cannot be read",
    "unsettled": "in doubt, and of a variable that the model does not list",
    "other-outcome": "another outcome",
    "related-outcome": "an outcome that is only related",
    "inexact-inverse": "a ratio for the opposite outcome that is no odds ratio",
    "univariable": "a univariable result",
    "no-n": "the study has no n",
    "no-vote": "no verdict, and no p value or interval that decides",
    "no-estimate": "no estimate",
    "no-precision": "no interval, SE or exact p value",
    "no-precision-or-n": "no interval, and no study has an n",
    "no-result": "adjusted for, with no result printed",
    "empty-margin": "a 2x2 table in which nobody, or everybody, had the event",
    "uncertain-comparison": 'an uncertain comparison (not "A vs B" or "per N")',
    "uncertain-and-no-verdict": "its comparison is not certain, and it has no verdict",
    "other-variable": "its variable is not in the model",
    "outside-states": "it compares values outside the model's states",
    "unordered-states": "a verdict that names no states, on a variable whose states have no order",
    "same-study": "same study: row {kept_row} is at least as precise",
    "same-cohort": "same cohort as {kept_study}: row {kept_row} is at least as precise",
    "same-patients": "the same patients and variable as row {kept_row} ({kept_study})",
    "less-adjusted": "a less adjusted model than that of row {kept_row}",
    "not-preferred": "row {kept_row} is preferred",
    "subgroup": "a subgroup of the patients of row {kept_row}",
    "joined": "its subgroup counts together with that of row {kept_row}",
    "cohorts-apart": "several cohorts together, which each count on their own, as in row {kept_row}",
    "cohorts-together": "its cohort is part of row {kept_row}",
    "bare-verdict": "a bare verdict, where row {kept_row} has an estimate on the same patients",
    "multivariable": "an adjusted result",
    "same-verdict": "one verdict with row {kept_row}",
}


@dataclass(frozen=True)
class FailedCondition:
    """A row's cell, and the section of the model file that it does not pass."""

    section: Literal["filter", "exclude"]
    column: str
    cell: str

    def __str__(self) -> str:
        shown = f'"{self.cell}"' if self.cell else "blank"
        return f"{self.column} is {shown} ([{self.section}])"


@dataclass(frozen=True)
class LeftOut:
    """A row of the sheet that a model does not use. If it repeats another's evidence, that is the kept row."""

    place: Place
    study: str
    variable: str
    code: str
    kept_row: int | None = None
    kept_study: str = ""
    failed: tuple[FailedCondition, ...] = ()
    outcome: str = ""
    """Its outcome, where that is the reason."""

    def __post_init__(self) -> None:
        if self.code not in LEFT_OUT_REASONS:
            raise ValueError(f'"{self.code}" is no reason to leave a row out')

    @property
    def reason(self) -> str:
        if self.outcome:
            return f'{LEFT_OUT_REASONS[self.code]}: "{self.outcome}"'
        if self.failed:
            return "; ".join(map(str, self.failed))
        return LEFT_OUT_REASONS[self.code].format(kept_row=self.kept_row, kept_study=self.kept_study)


@dataclass(frozen=True)
class LowRisk:
    """The model's weights or its effects from the studies at low risk of bias alone, or why there are none."""

    ranking: Ranking | None = None
    effects: tuple[Effect, ...] = ()
    not_run: str = ""


@dataclass(frozen=True)
class Evidence:
    """The findings, with variables named as in the model, and what was made of them."""

    findings: tuple[Finding, ...]
    ranking: Ranking | None = None
    left_out: tuple[LeftOut, ...] = ()
    fit: JointFit | None = None
    appraisal: Appraisal | None = None
    low_risk: LowRisk | None = None
    prisma: Prisma | None = None
