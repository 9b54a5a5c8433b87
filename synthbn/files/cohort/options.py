"""What the user said of a cohort. Each field is named as its keyword in the API."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self, get_args

from synthbn.files.cohort.dates import Order
from synthbn.files.cohort.follow_up import Competing, TimeColumns
from synthbn.files.cohort.matching import Matching
from synthbn.files.cohort.time_columns import NO_FOLLOW_UP
from synthbn.model.problems import Log, Place
from synthbn.model.spec import SkipRows
from synthbn.model.text import fold, listed
from synthbn.model.timeline import Horizon
from synthbn.validation.roc import SeMethod

VALIDATION_ONLY = ("threshold", "se", "complete_only", "subgroup", "exact_curves")


@dataclass(frozen=True, kw_only=True)
class CohortOptions:
    outcome: str
    positive: str | None = None
    follow_up: str | None = None
    follow_up_unit: str | None = None
    start: str | None = None
    end: str | None = None
    dates: Order | None = None
    horizon: Horizon = None
    competing: Competing | None = None
    censored: tuple[str, ...] = ()
    columns: Mapping[str, str] | None = None
    values: Mapping[str, Mapping[str, str]] | None = None
    units: Mapping[str, str] | None = None
    unknown: tuple[str, ...] = ()
    as_typed: tuple[str, ...] = ()
    ids: tuple[str, ...] = ()
    sheet: str | None = None
    skip_rows: SkipRows | None = None
    threshold: float | None = None
    se: SeMethod = "delong"
    complete_only: bool = False
    subgroup: tuple[str, ...] = ()
    exact_curves: bool = False

    @classmethod
    def from_keywords(cls, keywords: Mapping[str, Any]) -> Self:
        """A caller may give one name in place of several, and a number as the event."""
        options = cls(**keywords)
        return replace(
            options,
            positive=None if options.positive is None else str(options.positive),
            censored=listed(options.censored),
            unknown=listed(options.unknown),
            as_typed=listed(options.as_typed),
            ids=listed(options.ids),
            subgroup=listed(options.subgroup),
        )

    @property
    def times(self) -> TimeColumns:
        follow_up = None if fold(self.follow_up or "") == NO_FOLLOW_UP else self.follow_up
        return TimeColumns(follow_up, self.start, self.end, self.dates)

    @property
    def matching(self) -> Matching:
        return Matching(self.columns or {}, self.values or {}, self.units or {})

    @property
    def outcome_columns(self) -> list[str]:
        return [self.outcome, *self.times.names]

    def given(self) -> dict[str, str]:
        """Each option that is not at its default, as text."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        changed = {field.name: values[field.name] for field in fields(self) if values[field.name] != field.default}
        if self.values:  # a value may be one patient's
            changed["values"] = f"some of those of {', '.join(self.values)} were read as others"
        return {name: _as_text(value) for name, value in changed.items()}

    def check(self, log: Log) -> None:
        if self.times.names and self.se != "delong":
            message = f'The standard error "{self.se}" does not allow for censoring.'
            log.error("needless-option", message, Place(option="se"), "leave the option out.")
        if self.competing not in (None, *get_args(Competing)):
            message = f'"{self.competing}" is no way to treat a competing event.'
            log.error("not-a-choice", message, Place(option="competing"), "use censor, compete or event.")
            log.stop_on_errors()


def _as_text(value: object) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{name}: {each}" for name, each in value.items())
    return ", ".join(value) if isinstance(value, tuple) else str(value)
