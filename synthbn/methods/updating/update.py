"""A network after local patients: it is the prior, and they are the data."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from synthbn.files.cohort.observed import Cohort
from synthbn.files.cohort.origin import cohort_input, warn_if_simulated
from synthbn.inference.horizon import at_horizon
from synthbn.inference.risk import risks
from synthbn.methods.protocol import method_named
from synthbn.methods.updating.cross_validation import CrossValidation, cross_validate
from synthbn.methods.updating.learner import Learner
from synthbn.methods.validating import was_updated_on
from synthbn.model.answers import Option
from synthbn.model.arrays import Flags, Floats
from synthbn.model.disclosure import FEW, FEWEST_PATIENTS, too_few
from synthbn.model.network import Network
from synthbn.model.patients import Patients
from synthbn.model.problems import NOWHERE, Log, Place
from synthbn.model.provenance import Updated
from synthbn.model.text import percentage, plural
from synthbn.validation.rank_test import are_lower
from synthbn.validation.thresholds import overall_risk

LEAST_PATIENTS = 10


@dataclass(frozen=True, eq=False)
class Update:
    network: Network
    performance: CrossValidation


def update_on(network: Network, cohort: Cohort, seed: int, log: Log) -> Update:
    """The network remembers the cohort, and keeps what is said in `log`."""
    if was_updated_on(network, cohort):
        message = "The network has already been updated on these patients, who would count twice."
        fix = "give only new patients, or update the original model with all of them."
        log.error("counted-twice", message, Place(cohort.table.name), fix)
        log.stop_on_errors()
    warn_if_simulated(cohort.table, "a network updated on it says", log)
    patients, before = cohort.scored[0].patients, cohort.scored[0].risk
    observed, horizon, follow_up = cohort.outcomes.observed, cohort.outcomes.horizon, cohort.outcomes.follow_up
    time = horizon.in_unit(network.timeline.unit) if network.timeline and horizon else 0.0
    learner = method_named(network.method).learner(network, time, log)
    known = ~np.isnan(observed + (follow_up.time if follow_up else 0))
    if lost := int((~known).sum()):
        what = "outcome or follow-up" if follow_up else "outcome"
        leaves_out, why = f"The update on {cohort.name} leaves out", f"whose {what} is unknown"
        if too_few(lost):
            log.private.warn("patients-left-out", f"{leaves_out} {plural(lost, 'patient')} {why}.")
            log.note("patients-left-out", f"{leaves_out} {FEW} patients {why}.")
        else:
            log.warn("patients-left-out", f"{leaves_out} {plural(lost, 'patient')} {why}.")
    event, weight = observed == 1, known.astype(np.float64)
    if follow_up:
        follow_up = follow_up.take(known)
        follow_up.check(log)
        event[known], weight[known] = follow_up.case, follow_up.weight
        if censored := int(follow_up.lost.sum()):
            (log.private if too_few(censored) else log).note(
                "censored",
                f"In {cohort.name}, {plural(censored, 'patient')} censored before {horizon} count neither way: the "
                "others are weighted to stand for them.",
            )
    order, everyone = _canonical_order(patients, event, weight), patients.take(known)
    patients, event, weight, before = patients.take(order), event[order], weight[order], before[order]
    if cohort.options.positive is None:
        _check_way_round(event, before, cohort.options.outcome, log)
    _check_patients(event, lost, learner, log)
    performance = cross_validate(learner, patients, event, weight, before, calibrated=network.calibrated, seed=seed)
    source = Updated(cohort.name, len(event), int(event.sum()), prior=network.outcome.source)
    if follow_up:
        source, performance = replace(source, horizon=str(horizon)), replace(performance, horizon=str(horizon))
    if not network.calibrated:
        source = replace(source, score_state=network.outcome.states[-1])
    updated = learner.network(learner.fit(patients, event, weight), source)
    if follow_up and not updated.timeline:
        updated = replace(updated, period=str(horizon), horizon=horizon)
    was, now = (at_horizon(each, horizon, Log()) for each in (network, updated))
    _describe(was, now, everyone, source.who, log)
    _check_mix(now, everyone, log)
    _judge(learner, performance, cohort.name, log)
    notes = tuple(dict.fromkeys((*network.notes, *log.shareable)))
    inputs = (*network.inputs, cohort_input("update", cohort.table, cohort.paths, cohort.rows_hash))
    return Update(replace(updated, notes=notes, inputs=inputs), performance)


def _canonical_order(patients: Patients, event: Flags, weight: Floats) -> NDArray[np.intp]:
    """Those with an outcome, sorted by their values, so that the file's order changes no fold and no digit."""
    order = np.lexsort(np.vstack([*patients.numbers.values(), *patients.codes.values(), weight, event]))
    return order[weight[order] > 0]


def _check_way_round(event: Flags, risk: Floats, column: str, log: Log) -> None:
    if are_lower(risk[event], risk[~event]):
        message = f'The patients with 1 or Yes in "{column}" are those to whom the model gives the lower risks.'
        answers = Option("positive", "0", "if 1 or Yes means no event"), Option("positive", "1", "if it is the event")
        log.private.error("which-event", message, NOWHERE, "say which value is the event.", *answers)


def _check_patients(event: Flags, left_out: int, learner: Learner, log: Log) -> None:
    if len(event) < LEAST_PATIENTS:
        message = f"The cohort has {plural(len(event), 'patient')} with a known outcome, too few to cross-validate."
        log.error("few-patients", message, fix=f"give at least {LEAST_PATIENTS}.")
    elif event.all() or not event.any():
        message = f"{'Every' if event.any() else 'No'} patient had the event."
        if event.any() or learner.rising is not None:
            log.error("no-events", message, NOWHERE, "give patients both with and without the event.")
        elif left_out >= FEWEST_PATIENTS:
            fix = "the events may be among the patients left out. Fill in their outcomes, or delete their rows."
            log.error("no-events", message, NOWHERE, fix)
        else:
            # A clinic may well see no event, and that says something of the overall risk.
            log.warn("no-events", f"{message} The update lowers every risk, and learns little about the factors.")
    log.stop_on_errors()


def _describe(network: Network, updated: Network, patients: Patients, who: str, log: Log) -> None:
    what = "their mean risk" if network.must_be_entered else "the overall risk"
    mix = patients if network.must_be_entered else Patients(1, {})
    before, now = (percentage(float(risks(each, mix).risk.mean())) for each in (network, updated))
    if network.calibrated:
        log.note(
            "updated",
            f"Updated on {who}: {what} went from {before} to {now}. Earlier notes describe the network before this.",
        )
        return
    log.note(
        "updated",
        f"The ranked score was mapped to the risk of the event in {who}: the overall risk is {now}. "
        f"It covers {updated.period or 'whatever period those patients were followed for'}.",
    )
    if not updated.equation:
        log.note(
            "straight-line",
            "With groups, or a function other than the mean, the risk is a straight line in the score. "
            "It has no interval, and cannot be updated again.",
        )


def _check_mix(updated: Network, patients: Patients, log: Log) -> None:
    if updated.must_be_entered:
        return
    overall, local = overall_risk(updated), float(risks(updated, patients).risk.mean())
    if abs(overall - local) > 0.15 * local:
        log.note(
            "other-mix",
            f"The mean risk of these patients is {percentage(local)}, not {percentage(overall)}: the overall risk is "
            "at the model's own prevalences, which an update does not change.",
            fix="if these patients are typical, name them as the model's reference, or type the prevalences.",
        )


def _judge(learner: Learner, performance: CrossValidation, cohort: str, log: Log) -> None:
    changes = {change.measure: change for change in performance.changes}
    if (area := changes["auc"].before) is not None and area < 0.5:
        kept = " The order is kept all the same, so risks differ less." if learner.rising is not None else ""
        log.warn(
            "reversed-order",
            f"The patients of {cohort} contradict the model's order: its AUC on them is {area:.3f}, under 0.5.{kept}",
            NOWHERE,
            "check which value is the event, and the order of each variable's states.",
            Option("positive"),
        )
    brier = changes["brier"]
    if brier.change.lower is not None and brier.change.lower > 0:
        log.warn(
            "worse-update",
            f"In cross-validation, the update on {cohort} worsened the Brier score, "
            f"from {brier.before:.4f} to {brier.after:.4f}.",
        )
