"""What follows from a fitted Cox model: its baseline, and a check of proportional hazards."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from synthbn.model.arrays import Floats
from synthbn.validation.cox_regression import RiskSets

MOST_STEPS = 20_000


@dataclass(frozen=True)
class ChiSquare:
    statistic: float
    df: int
    p: float


def baseline_hazard(sets: RiskSets, coefficients: Floats) -> tuple[Floats, Floats]:
    """Each event time and the last follow-up time, with the cumulative hazard of a patient at the means.

    Ties are treated as in Efron's likelihood, which is the default of R's survfit.coxph.
    """
    steps = np.add.reduceat(1 / sets.at_risk(np.exp(sets.x @ (coefficients * sets.ranges))), sets.starts)
    times, hazard = sets.time[sets.events[sets.starts]][::-1], np.cumsum(steps[::-1])
    if times[-1] < sets.time[0]:
        return np.append(times, sets.time[0]), np.append(hazard, hazard[-1])
    return times, hazard


def thinned(times: Floats, hazard: Floats) -> tuple[Floats, Floats]:
    """At most about MOST_STEPS steps. The hazard is nowhere lower by more than 1/MOST_STEPS of its last value."""
    if len(times) <= MOST_STEPS:
        return times, hazard
    kept = np.diff(np.floor(hazard / hazard[-1] * MOST_STEPS), prepend=-1) > 0
    kept[-1] = True
    return times[kept], hazard[kept]


def proportional_hazards(
    sets: RiskSets, coefficients: Floats, groups: Sequence[Sequence[int]]
) -> list[ChiSquare | None]:
    """For each group of columns, the score test that its coefficients change with time. None where it is undefined.

    Grambsch and Therneau, Biometrika 1994;81:515, with time on the Kaplan-Meier scale, as in R's cox.zph.
    """
    beta, time = coefficients * sets.ranges, _kaplan_meier_time(sets)
    time -= time.mean()
    _, information = sets.derivatives(beta)
    score, mixed = sets.derivatives(beta, time)
    whole = sets.derivatives(beta, time**2)[1]
    variance = whole - mixed @ np.linalg.solve(information, mixed)
    tests: list[ChiSquare | None] = []
    for columns in map(list, groups):
        part = variance[np.ix_(columns, columns)]
        if np.linalg.eigvalsh(part)[0] <= 1e-10 * np.diag(information)[columns].min():
            tests.append(None)
        else:
            statistic = float(score[columns] @ np.linalg.solve(part, score[columns]))
            tests.append(ChiSquare(statistic, len(columns), float(chdtrc(len(columns), statistic))))
    return tests


def _kaplan_meier_time(sets: RiskSets) -> Floats:
    """1 - Kaplan-Meier survival just before each event."""
    surviving = (1 - np.bincount(sets.tie) / (sets.last[sets.starts] + 1))[::-1]
    before: Floats = np.cumprod(np.append(1.0, surviving[:-1]))[::-1]
    return 1 - before[sets.tie]
