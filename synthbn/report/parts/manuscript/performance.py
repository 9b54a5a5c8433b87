"""The results on patients: a validation, or the cross-validation of a learning or an update."""

from collections.abc import Callable, Iterator

from synthbn.methods.updating.cross_validation import CrossValidation
from synthbn.model.disclosure import FEW
from synthbn.model.learned import Learned
from synthbn.model.text import plural
from synthbn.report.draft import Exhibit, Sentence
from synthbn.report.subject import Validated
from synthbn.report.wording import cut_point, decimal, in_a_list, noun, p_value, percent, share
from synthbn.validation.estimate import Estimate
from synthbn.validation.summary import Assessment, Validation

_MEASURES = {
    "sensitivity": "sensitivity",
    "specificity": "specificity",
    "ppv": "the positive predictive value",
    "npv": "the negative predictive value",
}


def _with_interval(measure: Estimate, spell: Callable[[float | None], str] = share) -> str:
    if measure.estimate is None:
        return "undefined"
    if measure.lower is None:
        return spell(measure.estimate)
    return f"{spell(measure.estimate)} (95% CI {spell(measure.lower)} to {spell(measure.upper)})"


def held_out(learned: Learned) -> Iterator[Sentence]:
    table = Exhibit("held-out", "Cross-validated performance of the learned network.")
    for check in learned.performance:
        area = _with_interval(Estimate(check.auc, check.auc_lower, check.auc_upper), lambda value: share(value, 2))
        brier = _with_interval(Estimate(check.brier, check.brier_lower, check.brier_upper))
        yield Sentence(
            f"In cross-validation on {plural(check.patients, 'patient')} ({plural(check.events, 'event')}), the AUC "
            f"for “{check.outcome} = {check.event}” was {area} and the Brier score {brier}, against "
            f"{share(check.brier_rate_only)} for the event rate alone",
            [table],
            is_in_abstract=True,
        )


def of_update(update: CrossValidation) -> Iterator[Sentence]:
    changes = {change.measure: change for change in update.changes}
    brier, area = changes["brier"], changes["auc"]
    text = f"In cross-validation on {plural(update.patients, 'patient')}, the updated model had a Brier score of "
    text += decimal(brier.after, 4)
    if brier.before is None:
        text += f", against {decimal(brier.rate_only, 4)} for the event rate alone"
    else:
        change = _with_interval(brier.change, lambda value: decimal(value, 4))
        text += f", against {decimal(brier.before, 4)} before: a change of {change}"
    table = Exhibit("update", "Cross-validated performance, before and after the update.")
    yield Sentence(text, [table], is_in_abstract=True)
    if area.after is not None:
        text = f"The AUC was {share(area.before)} before the update, and {share(area.after)} after it"
        yield Sentence(text, is_in_abstract=True)


def patients(validated: Validated) -> Iterator[Sentence]:
    """Only the counts that the flow may show."""
    flow, first = validated.assessment.flow, validated.assessment.models[0]
    timed, kind = first.over_time, "simulated patient" if validated.simulated else "patient"
    if flow.excluded:
        lost = in_a_list(f"{each.count or FEW} because {', or '.join(each.reasons)}" for each in flow.excluded)
        among = f"Of {plural(flow.in_cohort, kind)}, we" if flow.in_cohort else "We"
        yield Sentence(f"{among} excluded {lost}")
    by = f" by {timed.horizon}" if timed else ""
    table = Exhibit("characteristics", "The patients in the validation, by outcome.")
    text = f"The validation had {plural(first.n, kind)}, of whom {flow.outcomes['event']:,} had the event{by}"
    yield Sentence(text, [table], is_in_abstract=True)
    if timed and (censored := flow.outcomes.get("censored")) and timed.observed_risk.estimate is not None:
        risk = percent(timed.observed_risk.estimate)
        yield Sentence(f"Allowing for the {censored:,} who were censored before then, the observed risk was {risk}")
    if validated.is_on_training_data:
        text = "The model had been trained on these same patients, so its results are optimistic"
        yield Sentence(text, is_in_abstract=True)


def of_models(assessment: Assessment) -> Iterator[Sentence]:
    for model in assessment.models:
        yield from _of_model(model, assessment)


def in_detail(assessment: Assessment) -> Iterator[Sentence]:
    first = assessment.models[0]
    whose = f" of “{first.name}”" * bool(assessment.pairs)
    if first.over_time:
        name = "kaplan_meier" + "_1" * bool(assessment.pairs)
        what = noun(first.calibrated)
        figure = Exhibit("curves", f"The outcome over time, in each {what} group{whose}.", name)
        yield Sentence(f"We followed {plural(len(first.curves), 'group')} over time, by the {what}{whose}", [figure])
    if any(model.decision for model in assessment.models):
        figure = Exhibit("decision", "Decision curve.", "decision_curve")
        yield Sentence("Net benefit was set against that of acting on everyone and on nobody", [figure])
    areas = [group.auc.estimate for group in first.shared_subgroups if group.auc.estimate is not None]
    if len(areas) > 1:
        table = Exhibit("subgroups", f"Performance{whose} in subgroups.")
        reach = f"from {share(min(areas), 2)} to {share(max(areas), 2)}"
        yield Sentence(f"In the {len(areas)} subgroups that could be judged, the AUC{whose} ran {reach}", [table])


def _of_model(model: Validation, assessment: Assessment) -> Iterator[Sentence]:
    timed, is_first = model.over_time, model is assessment.models[0]
    text = f"For “{model.name}”, the" if assessment.pairs else "The"
    text += f" AUC{f' at {timed.horizon}' if timed else ''} was {_with_interval(model.auc)}"
    if timed:
        text += f" and Harrell’s C {_with_interval(timed.c_index)}"
    exhibits = [
        Exhibit("performance", "Discrimination, and accuracy at the threshold."),
        Exhibit("roc", "Receiver operating characteristic (ROC) curve.", "roc"),
    ]
    yield Sentence(text, exhibits if is_first else (), is_in_abstract=is_first)
    if is_first:
        shares = in_a_list(f"{name} was {_with_interval(model.at_threshold[key])}" for key, name in _MEASURES.items())
        threshold = cut_point(model.threshold, model.calibrated)
        yield Sentence(f"At a {noun(model.calibrated)} of {threshold} or more, {shares}")
    if fit := model.calibration:
        is_leading = model is next(each for each in assessment.models if each.calibration)
        exhibits = [
            Exhibit("calibration", "Measures of calibration."),
            Exhibit("calibration", "Calibration plot.", "calibration"),
        ]
        yield Sentence(
            f"The calibration slope was {_with_interval(fit.calibration_slope, decimal)}, the ratio of observed to "
            f"expected events {_with_interval(fit.observed_expected, decimal)}, and the Brier score "
            f"{_with_interval(fit.brier)}",
            exhibits if is_leading else (),
            is_in_abstract=is_first,
        )


def side_by_side(assessment: Assessment) -> Iterator[Sentence]:
    first = assessment.models[0].name
    gaps = [
        f"{_with_interval(Estimate(pair.difference, pair.lower, pair.upper), decimal)} for “{pair.second}”"
        + f" (p {'= ' * (pair.p is not None and pair.p >= 0.001)}{p_value(pair.p)})" * (pair.p is not None)
        for pair in assessment.pairs
        if pair.first == first
    ]
    tables = [Exhibit("pairs", "Paired comparisons of the AUCs.", nth=1)]
    tables += [Exhibit("pairs", "Paired comparisons of Harrell’s C.", nth=2)] * bool(assessment.c_index_pairs)
    if gaps:
        yield Sentence(f"The AUC of “{first}”, less that of each other model, was {in_a_list(gaps)}", tables)
