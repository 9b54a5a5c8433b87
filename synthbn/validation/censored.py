"""The measures at a horizon. Patients whose outcome is known by then are weighted to stand for those censored."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt

import numpy as np
from scipy.special import expit

from synthbn.model.arrays import Floats
from synthbn.model.equation import to_predictor
from synthbn.validation.calibration import Calibration, RiskGroup, calibration_line, risk_groups
from synthbn.validation.concordance import Concordance, harrell_c, paired_c_tests
from synthbn.validation.cox_regression import NoFit, fit_cox
from synthbn.validation.estimate import UNDEFINED, Estimate, wald, wald_interval, wald_ratio
from synthbn.validation.follow_up import FollowUp, observed_risk
from synthbn.validation.roc import Auc, PairedTest, area_under, difference_test, placements, tally, two_sided
from synthbn.validation.thresholds import TwoByTwo, is_positive
from synthbn.validation.ties import DECIMALS, settled


@dataclass(frozen=True, eq=False)
class OverTime:
    """What only follow-up can show. The four counts are of the patients' states at the horizon, and add up."""

    horizon: str
    unit: str
    events_by_horizon: int
    competing_by_horizon: int
    followed_to_horizon: int
    censored_before_horizon: int
    competing: bool
    observed_risk: Estimate
    c_index: Concordance


def over_time(risk: Floats, follow_up: FollowUp) -> OverTime:
    cases, lost = int(follow_up.case.sum()), int(follow_up.lost.sum())
    competed = int((follow_up.competing & (follow_up.time <= follow_up.horizon.amount)).sum())
    return OverTime(
        horizon=str(follow_up.horizon),
        unit=follow_up.horizon.unit,
        events_by_horizon=cases,
        competing_by_horizon=competed,
        followed_to_horizon=len(risk) - cases - competed - lost,
        censored_before_horizon=lost,
        competing=bool(follow_up.competing.any()),
        observed_risk=_at_horizon(follow_up),
        c_index=harrell_c(risk, _time_for_c(follow_up), follow_up.event),
    )


def c_index_tests(names: Sequence[str], risks: Sequence[Floats], follow_up: FollowUp) -> list[PairedTest]:
    return paired_c_tests(names, risks, _time_for_c(follow_up), follow_up.event)


def _time_for_c(follow_up: FollowUp) -> Floats:
    """After a competing event a patient never has the event (Wolbers et al., Epidemiology 2009;20:555)."""
    return np.where(follow_up.competing, np.inf, follow_up.time)


def _at_horizon(follow_up: FollowUp) -> Estimate:
    return observed_risk(follow_up, np.array([follow_up.horizon.amount]))[0]


def _area(risk: Floats, follow_up: FollowUp) -> tuple[float, Floats]:
    """The cumulative/dynamic AUC (Uno et al., JASA 2007;102:527), and each patient's influence on it."""
    case = follow_up.case
    counts = tally(risk, case, follow_up.weight)
    area, (n1, n0), (of_cases, of_controls) = area_under(counts), counts.sizes, placements(counts)
    values = np.empty(len(risk))
    values[case], values[~case] = (of_cases / n0 - area) / n1, (of_controls / n1 - area) / n0
    return area, follow_up.influence(values)


def _se(influence: Floats, follow_up: FollowUp) -> float | None:
    fewest = min(follow_up.case.sum(), (~follow_up.case & ~follow_up.lost).sum())
    return round(float(np.linalg.norm(influence)), DECIMALS) if fewest > 1 else None


def censored_auc(risk: Floats, follow_up: FollowUp) -> Auc:
    area, influence = _area(risk, follow_up)
    se = _se(influence, follow_up)
    return Auc(area, *wald_interval(area, se, 0.0, 1.0), se, "ipcw", two_sided((area - 0.5) / se) if se else None)


def censored_paired_test(names: tuple[str, str], first: Floats, second: Floats, follow_up: FollowUp) -> PairedTest:
    (one, of_one), (other, of_other) = _area(first, follow_up), _area(second, follow_up)
    return difference_test(names, one - other, _se(of_one - of_other, follow_up))


def censored_two_by_two(risk: Floats, follow_up: FollowUp, threshold: float) -> tuple[TwoByTwo, dict[str, Estimate]]:
    """The estimated table, and its measures."""
    called, case = is_positive(risk, threshold), follow_up.case
    cells = (called & case, ~called & case, called & ~case, ~called & ~case)
    table = TwoByTwo(*(float(follow_up.weight[cell].sum()) for cell in cells))
    return table, {
        "sensitivity": follow_up.share(called, among=case),
        "specificity": follow_up.share(~called, among=~case),
        "ppv": follow_up.share(case, among=called),
        "npv": follow_up.share(~case, among=~called),
    }


def censored_calibration(risk: Floats, follow_up: FollowUp, cuts: Floats | None = None) -> Calibration:
    groups = tuple(
        RiskGroup(int(who.sum()), float(risk[who].mean()), _at_horizon(follow_up.take(who)))
        for who in risk_groups(risk, cuts)
    )
    brier, se = follow_up.mean((risk - follow_up.case) ** 2)
    slope = (
        UNDEFINED
        if not np.ptp(settled(risk))
        else (_slope_at_horizon if follow_up.competing.any() else _cox_slope)(risk, follow_up)
    )
    ratio = censored_observed_expected(risk, follow_up)
    return Calibration(wald(brier, se, 0.0, 1.0), slope, ratio, groups)


def censored_observed_expected(risk: Floats, follow_up: FollowUp) -> Estimate:
    """Observed over mean predicted risk, with SE(ln O/E) = SE(O) / O (Debray et al., BMJ 2017;356:i6460)."""
    (observed, se), expected = follow_up.mean(follow_up.case), float(settled(risk).mean())
    return wald_ratio(observed / expected, se / observed) if expected else UNDEFINED


def _cox_slope(risk: Floats, follow_up: FollowUp) -> Estimate:
    """The Cox coefficient of ln(−ln(1 − risk)), over all follow-up.

    Royston and Altman, BMC Med Res Methodol 2013;13:33.
    """
    x = to_predictor("cloglog", risk.clip(10.0**-DECIMALS, 1 - 10.0**-DECIMALS))
    try:
        fit = fit_cox(x[:, None], follow_up.time, follow_up.event)
    except NoFit:
        return UNDEFINED
    return wald(float(fit.coefficients[0]), sqrt(fit.covariance[0, 0]))


def _slope_at_horizon(risk: Floats, follow_up: FollowUp) -> Estimate:
    """A weighted logistic regression's, with a sandwich SE: a Cox slope would censor the competing events."""
    if (fit := calibration_line(risk, follow_up.case, follow_up.weight)) is None:
        return UNDEFINED
    design, beta, covariance = fit
    se = float(np.linalg.norm(follow_up.influence(design @ covariance[1] * (follow_up.case - expit(design @ beta)))))
    return wald(float(beta[1]), se)
