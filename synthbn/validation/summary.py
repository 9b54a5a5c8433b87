"""Several models' performance on one cohort."""

from collections.abc import Sequence
from dataclasses import asdict, astuple, dataclass, replace
from functools import partial
from itertools import combinations
from math import isfinite
from typing import Any

import numpy as np
from numpy.typing import NDArray

from synthbn.model.answers import Option
from synthbn.model.arrays import Flags, Floats
from synthbn.model.disclosure import too_few
from synthbn.model.problems import NOWHERE, Log, Place, quoted
from synthbn.model.text import percentage, plural
from synthbn.validation.calibration import Calibration, calibration
from synthbn.validation.censored import (
    OverTime,
    c_index_tests,
    censored_auc,
    censored_calibration,
    censored_paired_test,
    censored_two_by_two,
    over_time,
)
from synthbn.validation.characteristics import (
    Characteristic,
    Grouping,
    characteristics,
    shown_groups,
    without_rare_states,
)
from synthbn.validation.cut_points import Division, bands, cut_points
from synthbn.validation.estimate import Estimate
from synthbn.validation.exclusions import Exclusion, Unjudged, exclude
from synthbn.validation.follow_up import FollowUp
from synthbn.validation.patient_flow import PatientFlow, has_few_at_horizon, outcome_groups, patient_flow
from synthbn.validation.risk_curves import RiskCurve, exact_risk_curves, shared_risk_curves
from synthbn.validation.roc import Auc, PairedTest, RocCurve, SeMethod, auc, paired_test, roc_curve, tally
from synthbn.validation.subgroups import Subgroup, subgroup
from synthbn.validation.thresholds import (
    DecisionCurve,
    TwoByTwo,
    decision_curve,
    even_thresholds,
    is_positive,
    two_by_two,
)

# The least that Collins, Ogundimu and Altman advise for an external validation (Stat Med 2016;35:214).
ENOUGH_EVENTS = 100
NOT_FOR_SHARING = "Not fit for sharing: exact curves show single patients' outcomes."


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
    threshold_from: str | None
    """The model whose overall risk the threshold is. None if the user chose it, or if it is a score's default."""
    table: TwoByTwo
    auc: Auc
    at_threshold: dict[str, Estimate]
    roc: RocCurve
    """Exact. Files show `shown_roc`."""
    shown_roc: RocCurve
    cuts: Floats
    """The thresholds of the report's slider and of the decision curve."""
    calibration: Calibration | None
    decision: DecisionCurve | None
    """These two are None unless the model is calibrated."""
    over_time: OverTime | None
    curves: tuple[RiskCurve, ...]
    """The risk groups over time, if there is follow-up."""
    subgroups: tuple[Subgroup, ...]
    shared_subgroups: tuple[Subgroup, ...]
    """As files show them, with rare states merged."""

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
    """Of the AUCs."""
    c_index_pairs: tuple[PairedTest, ...]
    """Of Harrell's C, in the same order. Empty without follow-up."""
    characteristics: tuple[Characteristic, ...]
    flow: PatientFlow
    exact_curves: bool
    """If so, the curves show single patients and are not fit for sharing."""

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
            **({"threshold_from": model.threshold_from} if self.pairs else {}),
            "table": asdict(model.table),
            **{name: asdict(measure) for name, measure in model.measures.items()},
            "exclusions": [{**vars(exclusion), "rows": list(exclusion.rows)} for exclusion in model.exclusions],
            "comparisons": self._comparisons(model),
            "subgroups": [asdict(group) for group in model.subgroups],
        }

    def _comparisons(self, model: Validation) -> list[dict[str, Any]]:
        comparisons = {(pair.first, pair.second): asdict(pair) for pair in self.pairs}
        for pair in self.c_index_pairs:
            comparisons[pair.first, pair.second]["c_index"] = asdict(pair)
        return [comparison for names, comparison in comparisons.items() if model.name in names]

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
            "Difference in Harrell's C (paired test)": [vars(pair) for pair in self.c_index_pairs],
        }

    def subgroup_rows(self, *, for_sharing: bool = False) -> list[dict[str, Any]]:
        return [
            {"model": model.name, "variable": row.variable, "group": row.group, "n": row.n, "events": row.events}
            | _figures(row.auc, "auc", prefix="auc_")
            | _figures(row.observed_expected, "o_e", prefix="o_e_")
            for model in self.models
            for row in (model.shared_subgroups if for_sharing else model.subgroups)
        ]

    def roc_rows(self) -> list[dict[str, Any]]:
        """The first point of each curve, which nobody reaches, has no threshold."""
        return [
            {"model": model.name, "threshold": cut if isfinite(cut) else None, "sensitivity": sens, "specificity": spec}
            for model in self.models
            for cut, sens, spec in np.column_stack(astuple(model.shown_roc)).tolist()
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
            for number, curve in enumerate(model.curves, 1)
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
    exact_curves: bool = False,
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
    is_known = ~follow_up.lost if follow_up else np.ones(len(event), dtype=np.bool_)
    counts_log = log.private if follow_up and has_few_at_horizon(follow_up) else log
    _check_patients(follow_up.case[is_known] if follow_up else event, exclusions, counts_log)
    log.stop_on_errors()

    groupings = {by.name: replace(by, codes=by.codes[kept]) for by in (*factors, *subgroups)}
    merged = {name: without_rare_states(grouping) for name, grouping in groupings.items()}
    own_counts = _counted(groupings, event, follow_up, for_sharing=False)
    counted = _counted(merged, event, follow_up, for_sharing=True)
    own_groups = [(row, groupings[by.name].codes) for by in subgroups or factors for row in own_counts[by.name]]
    shared_groups = [(row, merged[by.name].codes) for by in subgroups or factors for row in counted[by.name]]

    risks = [prediction.risk[kept] for prediction in predictions]
    thresholds, threshold_from = _thresholds(predictions, threshold)
    # The censored have no part in a step of the ROC curve, so they do not count towards its patients.
    tabled = [shown_groups(merged[name], its_rows)[is_known] for name, its_rows in counted.items()]
    shared_cuts = _shared_cuts([risk[is_known] for risk in risks], thresholds, tabled)
    curves: list[tuple[RiskCurve, ...]] = [()] * len(risks)
    if follow_up and exact_curves:
        curves = [exact_risk_curves(risk, follow_up) for risk in risks]
    elif follow_up:
        curves = shared_risk_curves(risks, shared_cuts, follow_up)

    models = []
    for prediction, risk, cut, cuts, its_curves in zip(
        predictions, risks, thresholds, shared_cuts, curves, strict=True
    ):
        group_cuts = None if exact_curves else cuts
        if follow_up:
            counts, area = tally(risk, follow_up.case, follow_up.weight), censored_auc(risk, follow_up)
            table, shares = censored_two_by_two(risk, follow_up, cut)
            of_size = censored_calibration(risk, follow_up, group_cuts) if prediction.calibrated else None
        else:
            counts, table = tally(risk, event), two_by_two(risk, event, cut)
            area, shares = auc(counts, se), table.measures()
            of_size = calibration(risk, event, group_cuts) if prediction.calibrated else None
        roc, rate = roc_curve(counts), counts.sizes[0] / sum(counts.sizes)
        shown_cuts = even_thresholds(rate) if exact_curves else cuts
        judge = partial(subgroup, risk=risk, event=event, follow_up=follow_up, calibrated=prediction.calibrated, se=se)
        own_subgroups = shared_subgroups = tuple(judge(row, codes == row.code) for row, codes in own_groups)
        if [row for row, _ in shared_groups] != [row for row, _ in own_groups]:
            shared_subgroups = tuple(judge(row, codes == row.code) for row, codes in shared_groups)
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
            threshold_from=threshold_from if prediction.calibrated else None,
            table=table,
            auc=area,
            at_threshold=shares,
            roc=roc,
            shown_roc=roc.thinned() if exact_curves else roc.at(cuts),
            cuts=shown_cuts,
            calibration=of_size,
            decision=decision_curve(roc, rate, shown_cuts) if prediction.calibrated else None,
            over_time=over_time(risk, follow_up) if follow_up else None,
            curves=its_curves,
            subgroups=own_subgroups,
            shared_subgroups=shared_subgroups,
        )
        _check_order(model, log)
        _check_threshold(model, log)
        _check_few_beyond(model, is_positive(risk[is_known], cut), log)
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
    c_index_pairs = []
    if len(models) > 1:
        _note_common_threshold(models, log)
        _check_few_apart(models, [risk[is_known] for risk in risks], log)
        if follow_up:
            c_index_pairs = c_index_tests([model.name for model in models], risks, follow_up)
    if exact_curves:
        log.warn("exact-curves", NOT_FOR_SHARING, fix="to share the results, write them again without exact curves.")
    described = tuple(row for each in counted.values() for row in each)
    flow = patient_flow(event, follow_up, exclusions)
    return Assessment(tuple(models), tuple(pairs), tuple(c_index_pairs), described, flow, exact_curves)


def _thresholds(predictions: Sequence[Prediction], chosen: float | None) -> tuple[list[float], str | None]:
    """Each model's threshold, and the model whose default all those that give risks share. A score keeps its own."""
    if chosen is not None:
        return [chosen] * len(predictions), None
    first = next((prediction for prediction in predictions if prediction.calibrated), None)
    sources = [first if first and prediction.calibrated else prediction for prediction in predictions]
    return [source.default_threshold for source in sources], first.name if first else None


def _counted(
    groupings: dict[str, Grouping], event: Flags, follow_up: FollowUp | None, *, for_sharing: bool
) -> dict[str, list[Characteristic]]:
    outcomes = outcome_groups(event, follow_up, for_sharing=for_sharing)
    return {name: characteristics(by, outcomes, for_sharing=for_sharing) for name, by in groupings.items()}


def _shared_cuts(risks: Sequence[Floats], thresholds: Sequence[float], tabled: Sequence[Division]) -> list[Floats]:
    """Each model's cuts keep clear of the tables, of every 2x2 table, and of the cuts of the models before it."""
    shown = [*tabled, *(bands(risk, np.array([cut])) for risk, cut in zip(risks, thresholds, strict=True))]
    cuts = []
    for risk, threshold in zip(risks, thresholds, strict=True):
        cuts.append(cut_points(risk, threshold, shown))
        shown.append(bands(risk, cuts[-1]))
    return cuts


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


def _threshold(model: Validation) -> str:
    return percentage(model.threshold, 4) if model.calibrated else f"{model.threshold:.4g}"


def _check_threshold(model: Validation, log: Log) -> None:
    positives = model.table.tp + model.table.fp
    if not positives or not model.table.tn + model.table.fn:
        who, undefined = ("Every", "negative") if positives else ("No", "positive")
        message = (
            f'{who} patient reaches the threshold of {_threshold(model)} under "{model.name}", so its {undefined} '
            "predictive value is undefined. The AUC does not depend on the threshold."
        )
        fix = f"choose a {'higher' if positives else 'lower'} one."
        log.warn("idle-threshold", message, NOWHERE, fix, Option("threshold"))


def _note_common_threshold(models: Sequence[Validation], log: Log) -> None:
    of_risks = [model for model in models if model.calibrated]
    if len(of_risks) > 1 and of_risks[0].threshold_from:
        message = (
            f"Sensitivity, specificity and predictive values of {quoted([model.name for model in of_risks])} are at "
            f'one threshold: a risk of {_threshold(of_risks[0])}, the overall risk of "{of_risks[0].threshold_from}".'
        )
        fix = "to compare the models at the risk at which you would act, give that."
        log.note("common-threshold", message, NOWHERE, fix, Option("threshold"))
    if of_scores := [model for model in models if not model.calibrated]:
        log.note(
            "score-threshold",
            f"For {quoted([model.name for model in of_scores])} the threshold is a score of "
            f"{of_scores[0].threshold:.4g}. A ranked score has a scale of its own, so its sensitivity, specificity and "
            "predictive values are not like for like with another model's. Compare the AUCs instead.",
        )


def _check_few_apart(models: Sequence[Validation], risks: Sequence[Floats], log: Log) -> None:
    called = {model.name: is_positive(risk, model.threshold) for model, risk in zip(models, risks, strict=True)}
    for first, second in combinations(called, 2):
        if too_few(count := int((called[first] != called[second]).sum())):
            message = (
                f'At the threshold, "{first}" and "{second}" disagree on only {plural(count, "patient")}. The 2x2 '
                "tables are exact, so their difference can show those outcomes."
            )
            fix = "before you share the results, choose another threshold, or leave one model out."
            log.private.warn("few-between-models", message, NOWHERE, fix, Option("threshold"))


def _check_few_beyond(model: Validation, called: Flags, log: Log) -> None:
    for side, count in (("at or above", int(called.sum())), ("below", int((~called).sum()))):
        if too_few(count):
            message = (
                f'Under "{model.name}", the risk is {side} the threshold of {_threshold(model)} for only '
                f"{plural(count, 'patient')}. The 2x2 table is exact, so it shows their outcomes."
            )
            fix = "before you share the results, choose another threshold."
            log.private.warn("few-beyond-threshold", message, NOWHERE, fix, Option("threshold"))
