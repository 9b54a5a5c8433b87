"""What the cox command was asked for: a fit on a cohort, or a draft from a paper's table."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import isfinite
from pathlib import Path
from typing import Literal

from synthbn.files.cohort.follow_up import TimeColumns
from synthbn.model.answers import Option
from synthbn.model.problems import NOWHERE, Log, Place

OWN_STATES = Option("variables", meaning="a file of [variables] sections, with states of your choice")


@dataclass(frozen=True)
class FitOptions:
    """Each field but `columns` has the name of its keyword. Those that were not given are empty."""

    columns: TimeColumns
    outcome: str
    time_unit: str
    positive: str | None
    competing: Literal["censor", "event"] | None
    censored: Sequence[str]
    ids: Sequence[str]
    factors: Sequence[str]
    per_unit: Sequence[str]
    variables: Path | None


@dataclass(frozen=True)
class DraftOptions:
    times: list[float]
    survival: list[float]
    baseline: Literal["reference", "centre", "overall"] | None
    centre: float | None
    coefficients: str | None
    hazard_ratios: str | None


def check_options(fit: FitOptions, draft: DraftOptions, log: Log) -> None:
    """What is wrong with the options, whatever the files hold."""
    if fit.columns.names:
        for keyword in _given(vars(draft)):
            message = "This is for a paper's table. A fit on a cohort finds its own numbers."
            log.error("wrong-call", message, Place(option=keyword), "leave it out.")
        _check_fit(fit, log)
    else:
        for keyword in _given(vars(fit)):
            if keyword not in ("columns", "outcome", "time_unit"):
                message = "This is for a fit on a cohort, which needs the follow-up too."
                log.error("wrong-call", message, Place(option=keyword), "name its column.", Option("follow_up"))
        _check_baseline(draft, log)
    log.stop_on_errors()


def _given(values: dict[str, object]) -> list[str]:
    return [keyword for keyword, value in values.items() if value or value == 0]


def _check_fit(fit: FitOptions, log: Log) -> None:
    if not fit.outcome:
        log.error("wrong-call", "A fit on a cohort needs the outcome's column.", NOWHERE, "", Option("outcome"))
    if not fit.time_unit:
        log.error("wrong-call", "A fit on a cohort needs the unit of its times.", NOWHERE, "", Option("time_unit"))
    if not (fit.factors or fit.per_unit or fit.variables):
        columns = Option("factors", meaning="each factor's column")
        log.error("wrong-call", "A fit on a cohort needs its factors.", NOWHERE, "", columns, OWN_STATES)
    if fit.competing not in (None, "censor", "event"):
        message = f'A Cox fit can censor a competing event or count it as the event, but not "{fit.competing}".'
        log.error("wrong-call", message, Place(option="competing"), 'give "censor" or "event".')


def _check_baseline(draft: DraftOptions, log: Log) -> None:
    times, survival = draft.times, draft.survival
    if not all(isfinite(later) and later > earlier for earlier, later in pairwise([0, *times])):
        log.error("wrong-call", "The times must be above 0, and rise.", Place(option="times"))
    if not all(0 < later <= earlier for earlier, later in pairwise([1, *survival])):
        message = "These must be fractions that never rise, such as 0.97,0.88: the chance of no event by each time."
        log.error("wrong-call", message, Place(option="survival"))
    elif times and survival and len(times) != len(survival):
        message = f"The count of times is {len(times)}, and that of survivals is {len(survival)}."
        log.error("wrong-call", message, Place(option="survival"), "give one survival for each time.")
    if draft.centre is not None and (draft.baseline not in (None, "centre") or not isfinite(draft.centre)):
        message = 'This takes a number, and goes only with the baseline "centre".'
        log.error("wrong-call", message, Place(option="centre"))
