"""Models judged on a cohort, whichever method made them."""

from collections.abc import Sequence

import numpy as np

from synthbn.files.cohort.groupings import factor_groupings
from synthbn.files.cohort.observed import Cohort, Scored
from synthbn.model.network import Network
from synthbn.model.problems import Log
from synthbn.model.provenance import EarlierUse
from synthbn.validation.summary import Assessment, Prediction, assess
from synthbn.validation.thresholds import default_threshold
from synthbn.validation.top_variables import TopVariables, top_variables


def judge(cohort: Cohort, names: Sequence[str], log: Log) -> Assessment:
    """The performance of each network that the cohort was read for. `names` are theirs, in order."""
    first, options = cohort.scored[0], cohort.options
    models = list(zip(names, cohort.scored, strict=True))
    for name, model in models:
        _warn_of_same_patients(name, model.network, cohort, log)
        if model.network.period and not cohort.outcomes.horizon:
            log.note("same-period", f"{name}: {model.network.risk_meaning} The outcome must cover the same period.")
    return assess(
        [_prediction(name, model) for name, model in models],
        cohort.outcomes.observed,
        np.asarray(cohort.table.rows),
        log,
        threshold=options.threshold,
        se=options.se,
        complete_only=options.complete_only,
        follow_up=cohort.outcomes.follow_up,
        factors=factor_groupings(first.network, first.patients),
        subgroups=cohort.subgroups,
        exact_curves=options.exact_curves,
    )


def judge_top_variables(cohort: Cohort, assessment: Assessment) -> TopVariables | None:
    """Of the first network."""
    first, outcomes, rows = cohort.scored[0], cohort.outcomes, np.asarray(cohort.table.rows)
    judged, se = assessment.models[0], cohort.options.se
    return top_variables(first.network, first.patients, outcomes.observed, outcomes.follow_up, rows, judged, se)


def was_updated_on(network: Network, cohort: Cohort) -> bool:
    return any(update.rows_sha256 == cohort.rows_hash for update in network.updates)


def earlier_use(network: Network, cohort: Cohort, sha256: str = "") -> EarlierUse | None:
    """`sha256` is that of the cohort's file, by which reference patients are known."""
    if network.learned and network.learned.rows_hash == cohort.rows_hash:
        return "learned"
    if any(each.role == "cohort" and each.rows_sha256 == cohort.rows_hash for each in network.inputs):
        return "learned"
    if was_updated_on(network, cohort):
        return "updated"
    is_reference = any(each.role == "reference" and each.sha256 == sha256 for each in network.inputs)
    return "reference" if sha256 and is_reference else None


def _prediction(name: str, model: Scored) -> Prediction:
    network = model.network
    incomplete = model.patients.incomplete(factor.name for factor in network.factors)
    # With no prevalences of its own, a model's overall risk is its mean in these patients.
    threshold = float(model.risk.mean()) if network.must_be_entered else default_threshold(network)
    return Prediction(name, model.risk, network.calibrated, threshold, incomplete)


def _warn_of_same_patients(name: str, network: Network, cohort: Cohort, log: Log) -> None:
    if not (use := earlier_use(network, cohort)):
        return
    how, command = ("learned from", "learn") if use == "learned" else ("updated on", "update")
    fix = f"validate on other patients, or quote the cross-validated figures from synthbn {command}."
    if use == "learned" and not network.learned:
        how, fix = "fitted on", "validate on other patients."
    message = f'"{name}" was {how} these same patients, so these figures flatter it.'
    log.warn("same-patients", message, fix=fix)
