"""A validation's patients, counted as a shared report may count them: no small count, and no total that gives one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from synthbn.model.arrays import Flags
from synthbn.model.disclosure import FEW, shown_count, too_few
from synthbn.validation.exclusions import Exclusion
from synthbn.validation.follow_up import FollowUp


@dataclass(frozen=True)
class Excluded:
    """Patients left out for any of the `reasons`. `count` is None if they are too few to show."""

    reasons: tuple[str, ...]
    count: int | None


@dataclass(frozen=True)
class PatientFlow:
    """None stands for a count that is withheld."""

    in_cohort: int | None
    excluded: tuple[Excluded, ...]
    outcomes: dict[str, int]
    """Those analysed, by the keys of `outcome_groups`."""
    competing: int | None
    """Those of "no_event" who had a competing event by the horizon, if anybody ever had one."""
    events_at_any_time: int | None


def patient_flow(event: Flags, follow_up: FollowUp | None, exclusions: Sequence[Exclusion]) -> PatientFlow:
    left_out = sum(exclusion.count for exclusion in exclusions)
    excluded = tuple(Excluded((exclusion.reason,), exclusion.count) for exclusion in exclusions)
    if any(too_few(exclusion.count) for exclusion in exclusions):
        reasons = tuple(exclusion.reason for exclusion in exclusions)
        excluded = (Excluded(reasons, None if too_few(left_out) else left_out),)
    outcomes = {name: int(who.sum()) for name, who in outcome_groups(event, follow_up, for_sharing=True).items()}
    competing = None
    if follow_up and follow_up.competing.any() and not has_few_at_horizon(follow_up):
        competing = _competing_by_horizon(follow_up)
    events = int(event.sum())
    return PatientFlow(
        in_cohort=None if too_few(left_out) else len(event) + left_out,
        excluded=excluded,
        outcomes=outcomes,
        competing=competing,
        events_at_any_time=None if too_few(events - outcomes["event"]) else events,
    )


def outcome_groups(event: Flags, follow_up: FollowUp | None, *, for_sharing: bool) -> dict[str, Flags]:
    """Who had the event, and who did not. "no_event_seen" joins the censored to those with no event."""
    if follow_up is None:
        return {"event": event, "no_event": ~event}
    if for_sharing and has_few_at_horizon(follow_up):
        return {"event": follow_up.case, "no_event_seen": ~follow_up.case}
    known = {"event": follow_up.case, "no_event": ~follow_up.case & ~follow_up.lost}
    return known | ({"censored": follow_up.lost} if follow_up.lost.any() else {})


def has_few_at_horizon(follow_up: FollowUp) -> bool:
    """Whether only a few patients were censored by the horizon, had a competing event, or reached it."""
    censored, competing = int(follow_up.lost.sum()), _competing_by_horizon(follow_up)
    followed = int((~follow_up.case).sum()) - censored - competing
    return any(too_few(count) for count in (censored, competing, followed))


def _competing_by_horizon(follow_up: FollowUp) -> int:
    return int((follow_up.competing & (follow_up.time <= follow_up.horizon.amount)).sum())


def count_beside(patients: int, shown: Iterable[int]) -> str:
    """A count in words, which is vague if it lies within a few patients of one that is `shown`."""
    if too_few(patients):
        return FEW
    return "some" if any(too_few(abs(patients - other)) for other in shown) else shown_count(patients)
