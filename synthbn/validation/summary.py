"""Several models' performance on one cohort."""

from collections.abc import Sequence
from dataclasses import asdict, astuple, dataclass, replace
from itertools import combinations
from math import isfinite
from typing import Any

import numpy as np
from numpy.typing import NDArray

from synthbn.model.answers import Option
from synthbn.model.arrays import Flags, Floats
from synthbn.model.problems import NOWHERE, Log, Place, quoted
from synthbn.model.text import plural
from synthbn.validation.calibration import Calibration, calibration
from synthbn.validation.censored import (
    OverTime,
    censored_auc,
    censored_calibration,
    censored_paired_test,
    censored_two_by_two,
    over_time,
)
from synthbn.validation.characteristics import Characteristic, Grouping, characteristics
from synthbn.validation.estimate import Estimate
from synthbn.validation.exclusions import Exclusion, Unjudged, exclude
from synthbn.validation.follow_up import FollowUp
from synthbn.validation.roc import Auc, PairedTest, RocCurve, SeMethod, auc, paired_test, roc_curve, tally
from synthbn.validation.subgroups import Subgroup, subgroup
from synthbn.validation.thresholds import DecisionCurve, TwoByTwo, decision_curve, two_by_two

# The least that Collins, Ogundimu and Altman advise for an external validation (Stat Med 2016;35:214).
ENOUGH_EVENTS = 100


@dataclass(frozen=True, eq=False)
class Prediction:
    """One model's risk for each patient. `incomplete` marks those with an unknown factor that was averaged over."""

    name: str
    risk: Floats
    calibrated: bool
    default_threshold: float
    incomplete: Flags


@dataclass(frozen=True, eq=False)
class Validation:
    """One model's performance. `n`, `events` and `incomplete` count the patients who were kept.

    With follow-up, `events` are those at any time, and `rate` is the estimated share with the event by the horizon.
    """

    name: str
    calibrated: bool
    n: int
    events: int
    rate: float
    excluded: int
    exclusions: tuple[Exclusion, ...]
    incomplete: int
    threshold: float
    table: TwoByTwo
    auc: Auc
    at_threshold: dict[str, Estimate]
    roc: RocCurve
    calibration: Calibration | None
    decision: DecisionCurve | None
    """These two are None unless the model is calibrated."""
    over_time: OverTime | None
    subgroups: tuple[Subgroup, ...]

    @property
    def measures(self) -> dict[str, Estimate]:
        measures = {"auc": self.auc, **self.at_threshold}
        measures = ({"c_index": self.over_time.c_index} if self.over_time else {}) | measures
        of_size = ("brier", "calibration_slope", "observed_expected") if self.calibration else ()
        return measures | {name: getattr(self.calibration, name) for name in of_size}


@dataclass(frozen=True, eq=False)
class Assessment:
    """Models judged on the same patients, and a test for each pair of them."""

    models: tuple[Validation, ...]
    pairs: tuple[PairedTest, ...]
    characteristics: tuple[Characteristic, ...]

    def to_json(self) -> dict[str, Any] | list[dict[str, Any]]:
        """An object for one model, a list for several."""
        objects = [self._as_object(model) for model in self.models]
        return objects[0] if len(objects) == 1 else objects

    def _as_object(self, model: Validation) -> dict[str, Any]:
        return {
            "model": model.name,
            "calibrated": model.calibrated,
            "n": model.n,
            "events": model.events,
            **_at_horizon(model.over_time),
            "excluded": model.excluded,
            "incomplete": model.incomplete,
            "threshold": model.threshold,
            "table": asdict(model.table),
            **{name: asdict(measure) for name, measure in model.measures.items()},
            "exclusions": [{**vars(exclusion), "rows": list(exclusion.rows)} for exclusion in model.exclusions],
            "comparisons": [asdict(pair) for pair in self.pairs if model.name in (pair.first, pair.second)],
            "subgroups": [asdict(group) for group in model.subgroups],
        }

    def summary_rows(self) -> list[dict[str, Any]]:
        return [
            {"model": model.name, "measure": name} | _figures(measure, "estimate")
            for model in self.models
            for name, measure in model.measures.items()
        ]

    def details(self) -> dict[str, list[dict[str, Any]]]:
        """The tables that follow the summary, by heading."""
        first = self.models[0]
        test = "paired test" if first.over_time else "DeLong's paired test"
        return {
            "Patients, the AUC's standard error, and the 2x2 table": [_counts_row(model) for model in self.models],
            "At the horizon (the 2x2 table is estimated from these)": _horizon_rows(first.over_time),
            "Excluded": [_exclusion_row(exclusion) for exclusion in first.exclusions],
            f"Difference in AUC ({test})": [vars(pair) for pair in self.pairs],
        }

    def subgroup_rows(self) -> list[dict[str, Any]]:
        return [
            {"model": model.name, "variable": row.variable, "group": row.group, "n": row.n, "events": row.events}
            | _figures(row.auc, "auc", prefix="auc_")
            | _figures(row.observed_expected, "o_e", prefix="o_e_")
            for model in self.models
            for row in model.subgroups
        ]

    def roc_rows(self) -> list[dict[str, Any]]:
        """The first point of each curve, which nobody reaches, has no threshold."""
        return [
            {"model": model.name, "threshold": cut if isfinite(cut) else None, "sensitivity": sens, "specificity": spec}
            for model in self.models
            for cut, sens, spec in np.column_stack(astuple(model.roc.thinned())).tolist()
        ]

    def calibration_rows(self) -> list[dict[str, Any]]:
        return [
            {"model": model.name, "group": number, "patients": group.patients, "predicted": group.predicted}
            | _figures(group.observed, "observed")
            for model in self.models
            if model.calibration
            for number, group in enumerate(model.calibration.groups, 1)
        ]

    def decision_rows(self) -> list[dict[str, Any]]:
        return [
            {"model": model.name, "threshold": cut, "net_benefit": benefit, "treat_all": everyone}
            for model in self.models
            if (curve := model.decision)
            for cut, benefit, everyone in np.c_[curve.thresholds, curve.net_benefit, curve.treat_all].tolist()
        ]

    def curve_rows(self) -> list[dict[str, Any]]:
        return [
            {"model": model.name, "group": number, "predicted": curve.predicted, "time": time, "at_risk": at_risk}
            | _figures(observed, "observed_risk")
            for model in self.models
            if model.over_time
            for number, curve in enumerate(model.over_time.curves, 1)
            for time, at_risk, observed in zip(curve.times.tolist(), curve.at_risk, curve.observed, strict=True)
        ]


def _figures(measure: Estimate, name: str, prefix: str = "") -> dict[str, float | None]:
    return {name: measure.estimate, f"{prefix}lower": measure.lower, f"{prefix}upper": measure.upper}


def _counts_row(model: Validation) -> dict[str, Any]:
    sizes = {"model": model.name, "n": model.n, "events": model.events}
    cells = {cell: round(count) for cell, count in vars(model.table).items()}
    return sizes | {"auc_se": model.auc.se, "threshold": model.threshold} | cells


def _exclusion_row(exclusion: Exclusion) -> dict[str, Any]:
    rows = ", ".join(map(str, exclusion.rows[:12])) + (", ..." if exclusion.count > 12 else "")
    return {"reason": exclusion.reason, "patients": exclusion.count, "rows": rows}


def _horizon_rows(timed: OverTime | None) -> list[dict[str, Any]]:
    if timed is None:
        return []
    row = {
        "horizon": timed.horizon,
        "event": timed.events_by_horizon,
        "competing": timed.competing_by_horizon,
        "event_free": timed.followed_to_horizon,
        "censored": timed.censored_before_horizon,
        "observed_risk": timed.observed_risk.estimate,
    }
    return [row]


def _at_horizon(timed: OverTime | None) -> dict[str, Any]:
    if timed is None:
        return {}
    names = ("horizon", "events_by_horizon", "competing_by_horizon", "followed_to_horizon", "censored_before_horizon")
    return {name: getattr(timed, name) for name in names} | {"observed_risk": asdict(timed.observed_risk)}


def assess(
    predictions: Sequence[Prediction],
    observed: Floats,
    rows: NDArray[np.integer],
    log: Log,
    *,
    threshold: float | None,
    se: SeMethod = "delong",
    complete_only: bool = False,
    follow_up: FollowUp | None = None,
    factors: Sequence[Grouping] = (),
    subgroups: Sequence[Grouping] = (),
) -> Assessment:
    """`observed` is 1, 0 or NaN, and `rows` each patient's row in the user's file. Raises InputError on errors.

    The `factors` describe the patients, and are the subgroups too unless others are given.
    """
    if threshold is not None and not 0 <= threshold <= 1:
        message = f"The threshold {threshold:g} is not between 0 and 1."
        log.error("bad-threshold", message, Place(option="threshold"), "give a fraction, such as 0.2 for 20%.")
    kept, exclusions = exclude(_reasons(predictions, observed, follow_up, complete_only), rows)
    event = observed[kept] == 1
    if follow_up:
        follow_up = follow_up.take(kept)
        follow_up.check(log)
    _check_patients(follow_up.case[~follow_up.lost] if follow_up else event, exclusions, log)
    log.stop_on_errors()

    outcomes = _outcomes(event, follow_up)
    groupings = {by.name: replace(by, codes=by.codes[kept]) for by in (*factors, *subgroups)}
    counted = {name: characteristics(grouping, outcomes) for name, grouping in groupings.items()}
    groups = [(row, groupings[by.name].codes) for by in subgroups or factors for row in counted[by.name]]

    models = []
    for prediction in predictions:
        risk = prediction.risk[kept]
        cut = prediction.default_threshold if threshold is None else threshold
        if follow_up:
            counts, area = tally(risk, follow_up.case, follow_up.weight), censored_auc(risk, follow_up)
            table, shares = censored_two_by_two(risk, follow_up, cut)
            of_size = censored_calibration(risk, follow_up) if prediction.calibrated else None
        else:
            counts, table = tally(risk, event), two_by_two(risk, event, cut)
            area, shares = auc(counts, se), table.measures()
            of_size = calibration(risk, event) if prediction.calibrated else None
        roc, rate = roc_curve(counts), counts.sizes[0] / sum(counts.sizes)
        model = Validation(
            name=prediction.name,
            calibrated=prediction.calibrated,
            n=len(event),
            events=int(event.sum()),
            rate=rate,
            excluded=len(rows) - len(event),
            exclusions=exclusions,
            incomplete=int(prediction.incomplete[kept].sum()),
            threshold=float(cut),
            table=table,
            auc=area,
            at_threshold=shares,
            roc=roc,
            calibration=of_size,
            decision=decision_curve(roc, rate) if prediction.calibrated else None,
            over_time=over_time(risk, follow_up) if follow_up else None,
            subgroups=tuple(
                subgroup(row, codes == row.code, risk, event, follow_up, calibrated=prediction.calibrated, se=se)
                for row, codes in groups
            ),
        )
        _check_order(model, log)
        _check_threshold(model, log)
        models.append(model)
    if scores := [model.name for model in models if not model.calibrated]:
        log.note(
            "score-only",
            f"There is no Brier score, calibration or decision curve for {quoted(scores)}: these judge probabilities "
            "of the event, and a ranked score only orders patients. synthbn update maps such a score to a risk.",
        )
    pairs = (
        censored_paired_test((a.name, b.name), a.risk[kept], b.risk[kept], follow_up)
        if follow_up
        else paired_test((a.name, b.name), tally(a.risk[kept], event), tally(b.risk[kept], event))
        for a, b in combinations(predictions, 2)
    )
    return Assessment(tuple(models), tuple(pairs), tuple(row for each in counted.values() for row in each))


def _outcomes(event: Flags, follow_up: FollowUp | None) -> dict[str, Flags]:
    if follow_up is None:
        return {"event": event, "no_event": ~event}
    known = {"event": follow_up.case, "no_event": ~follow_up.case & ~follow_up.lost}
    return known | ({"censored": follow_up.lost} if follow_up.lost.any() else {})


def _reasons(
    predictions: Sequence[Prediction], observed: Floats, follow_up: FollowUp | None, complete_only: bool
) -> dict[str, Flags]:
    """A patient whom one model cannot judge is left out for all, so that the models stay comparable."""
    reasons: dict[str, Flags] = {
        Unjudged.OUTCOME: np.isnan(observed),
        Unjudged.RISK: np.any([np.isnan(prediction.risk) for prediction in predictions], axis=0),
    }
    if follow_up:
        reasons[Unjudged.TIME] = np.isnan(follow_up.time)
    if complete_only:
        reasons[Unjudged.FACTOR] = np.any([prediction.incomplete for prediction in predictions], axis=0)
    return reasons


def _check_patients(event: Flags, exclusions: Sequence[Exclusion], log: Log) -> None:
    n, events = len(event), int(event.sum())
    why = "; ".join(f"{exclusion.reason} for {plural(exclusion.count, 'patient')}" for exclusion in exclusions)
    if n == 0:
        message = f"No patient is left to validate on: {why or 'the cohort has no rows'}."
        log.error("no-patients", message, fix="Check the cohort's outcome and factor columns.")
    elif events in (0, n):
        log.error(
            "no-events",
            f"{'Every' if events else 'No'} patient had the event ({events:,} of {n:,}), so there is nothing to tell "
            "apart." + (f" Left out: {why}." if why else ""),
            fix="check the outcome, the value for its event and any horizon. Patients of both kinds are needed.",
        )
    elif min(events, n - events) < ENOUGH_EVENTS:
        log.warn(
            "few-events",
            f"The cohort has few {'events' if events <= n - events else 'patients without the event'}: "
            f"{plural(events, 'patient')} had the event and {n - events:,} did not. At least {ENOUGH_EVENTS} of each "
            "are advised for a validation, so read the intervals rather than the estimates.",
        )


def _check_order(model: Validation, log: Log) -> None:
    if len(model.roc.thresholds) == 2:
        message = f'"{model.name}" gives every patient the same risk, so its AUC is 0.5 by definition.'
        log.warn("constant", message, fix="check that the cohort's columns hold the model's factors.")
        return
    if model.auc.estimate < 0.5:
        log.warn(
            "reversed-order",
            f'The AUC of "{model.name}" is {model.auc.estimate:.3f}, under 0.5: patients with the event tend to get '
            "lower risks. It is reported as it is, never flipped.",
            NOWHERE,
            "check which value is the event, and that each variable's states run from low to high risk.",
            Option("positive"),
        )
    if model.auc.se == 0:
        log.warn(
            "separated",
            f'"{model.name}" separates these patients completely, so the standard error of its AUC is 0 and the '
            "interval understates the uncertainty.",
        )


def _check_threshold(model: Validation, log: Log) -> None:
    positives = model.table.tp + model.table.fp
    if not positives or not model.table.tn + model.table.fn:
        who, undefined = ("Every", "negative") if positives else ("No", "positive")
        message = (
            f'{who} patient reaches the threshold of {model.threshold:g} under "{model.name}", so its {undefined} '
            "predictive value is undefined. The AUC does not depend on the threshold."
        )
        fix = f"choose a {'higher' if positives else 'lower'} one."
        log.warn("idle-threshold", message, NOWHERE, fix, Option("threshold"))
