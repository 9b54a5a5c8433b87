"""A model's performance within each group of patients."""

from dataclasses import astuple, dataclass

import numpy as np

from synthbn.model.arrays import Flags, Floats
from synthbn.model.disclosure import FEWEST_PATIENTS
from synthbn.validation.calibration import observed_expected
from synthbn.validation.censored import censored_auc, censored_observed_expected
from synthbn.validation.characteristics import Characteristic
from synthbn.validation.estimate import UNDEFINED, Estimate
from synthbn.validation.follow_up import FollowUp
from synthbn.validation.roc import SeMethod, auc, tally


@dataclass(frozen=True)
class Subgroup:
    """With follow-up, `events` are those by the horizon. None stands for what is withheld or undefined."""

    variable: str
    group: str
    n: int | None
    events: int | None
    auc: Estimate
    observed_expected: Estimate


def subgroup(
    row: Characteristic,
    who: Flags,
    risk: Floats,
    event: Flags,
    follow_up: FollowUp | None,
    *,
    calibrated: bool,
    se: SeMethod,
) -> Subgroup:
    """The group is judged as a cohort of its own, with its own censoring weights."""
    rows = np.flatnonzero(who)
    risk, event, follow_up = risk[rows], event[rows], follow_up.take(rows) if follow_up else None
    area = ratio = UNDEFINED
    if _is_enough(event, follow_up):
        exact = censored_auc(risk, follow_up) if follow_up else auc(tally(risk, event), se)
        area = Estimate(exact.estimate, exact.lower, exact.upper)
        if row.patients is None:
            # In full, an AUC is a fraction that gives away the withheld counts. So does O/E's interval.
            area = Estimate(*(None if figure is None else round(figure, 2) for figure in astuple(area)))
        elif calibrated:
            ratio = censored_observed_expected(risk, follow_up) if follow_up else observed_expected(risk, event)
    return Subgroup(row.variable, row.state, row.patients, row.counts["event"], area, ratio)


def _is_enough(event: Flags, follow_up: FollowUp | None) -> bool:
    if follow_up and follow_up.lost.any() and follow_up.time.max() < follow_up.horizon.amount:
        return False  # nobody is left to stand for the censored
    known = follow_up.case[~follow_up.lost] if follow_up else event
    return bool(min(known.sum(), (~known).sum()) >= FEWEST_PATIENTS)
