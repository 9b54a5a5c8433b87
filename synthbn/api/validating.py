"""validate: how well models do on a cohort whose outcomes are known."""

from collections.abc import Collection, Mapping, Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np

from synthbn.api.loading import Loaded, ModelSource, about_column, open_model
from synthbn.api.result import File, Result, Rows
from synthbn.api.writing import write_results
from synthbn.files.cohort.dates import Order
from synthbn.files.cohort.follow_up import Competing, TimeColumns
from synthbn.files.cohort.groupings import factor_groupings, named_groupings
from synthbn.files.cohort.ids import check_ids
from synthbn.files.cohort.opening import CohortSource, open_cohort, risks_of, rows_hash, unknown_factors
from synthbn.files.cohort.outcomes import OutcomeColumns, read_outcomes
from synthbn.files.cohort.reader import read_patients
from synthbn.files.source import fingerprint
from synthbn.inference.cases import standard_scenarios
from synthbn.methods.updating.record import OF_ROWS, updated_on
from synthbn.model.problems import Log
from synthbn.model.timeline import Horizon
from synthbn.report.wording import is_simulated
from synthbn.validation.roc import SeMethod
from synthbn.validation.summary import Assessment, Prediction, assess
from synthbn.validation.threshold import default_threshold
from synthbn.validation.top_variables import top_variables


def validate(
    models: ModelSource | Sequence[ModelSource],
    cohort: CohortSource,
    *,
    outcome: str,
    positive: str | None = None,
    follow_up: str | None = None,
    follow_up_unit: str | None = None,
    start: str | None = None,
    end: str | None = None,
    dates: Order | None = None,
    horizon: Horizon = None,
    competing: Competing | None = None,
    censored: Collection[str] = (),
    threshold: float | None = None,
    se: SeMethod = "delong",
    complete_only: bool = False,
    subgroup: str | Sequence[str] = (),
    unknown: Collection[str] = (),
    ids: Sequence[str] = (),
    sheet: str | None = None,
    out: File | None = None,
) -> Result[Assessment]:
    """Judge one model, or several on the same patients. The folder `out` gets report.html, plots and tables."""
    log = Log()
    if (follow_up or start) and se != "delong":
        log.error("wrong-call", f'The standard error "{se}" does not allow for censoring.', fix="leave out --se.")
    sources = models if isinstance(models, Sequence) and not isinstance(models, str) else [models]
    loaded = [open_model(source, log) for source in sources]
    networks = [about_column(source, each.network, outcome) for source, each in zip(sources, loaded, strict=True)]
    if out is not None:
        from synthbn.api.reporting import check_network_beside

        check_network_beside(loaded[0].network, Path(out))
    about_models = set(log.problems)
    asked = OutcomeColumns(
        outcome, positive, TimeColumns(follow_up, start, end, dates), follow_up_unit, horizon, competing, censored
    )
    table, paths = open_cohort(cohort, networks, log, sheet, also=asked.names)
    check_ids(table, ids, log, counted=True)
    hidden = unknown_factors(unknown, networks, log)
    cohorts = [read_patients(table, n.factors, log, unknown=hidden, reserved=asked.names) for n in networks]
    columns = [subgroup] if isinstance(subgroup, str) else subgroup
    subgroups = named_groupings(columns, table, networks[0], cohorts[0], log)
    judged = Log()
    outcomes = read_outcomes(table, asked, networks, log, judged)
    networks = outcomes.networks
    predictions = [
        Prediction(
            name,
            risks_of(n, patients, table).risk,
            n.calibrated,
            default_threshold(n),
            patients.incomplete(v.name for v in n.factors),
        )
        for name, n, patients in zip(_names(loaded), networks, cohorts, strict=True)
    ]
    digest = cache(partial(rows_hash, table))  # it sorts the whole cohort, and few runs need it
    seen = [bool(updated_on(network)) and digest() in updated_on(network) for network in networks]
    for prediction, network, is_seen in zip(predictions, networks, seen, strict=True):
        if network.learned and network.learned.rows_hash == digest():
            message = f'"{prediction.name}" was learned from these same patients, so these figures flatter it.'
            fix = "validate on other patients, or quote the cross-validated figures from synthbn learn."
            judged.warn("same-patients", message, fix=fix)
        if is_seen:
            message = f'"{prediction.name}" was updated on these same patients, so these figures flatter it.'
            fix = "validate on other patients, or quote the cross-validated figures from synthbn update."
            judged.warn("same-patients", message, fix=fix)
    assessment = assess(
        predictions,
        outcomes.observed,
        np.asarray(table.rows),
        judged,
        threshold=threshold,
        se=se,
        complete_only=complete_only,
        follow_up=outcomes.follow_up,
        factors=factor_groupings(networks[0], cohorts[0]),
        subgroups=subgroups,
    )
    if is_simulated(name := Path(table.name).name):
        log.warn("simulated", f"{name} is simulated: these figures say nothing about real patients.")
    log.extend(judged.problems)
    for prediction, network in zip(predictions, networks, strict=True):
        if network.period and not outcomes.horizon:
            message = f"{prediction.name}: {network.risk_meaning} The outcome must cover the same period."
            log.note("same-period", message)
    log.stop_on_errors()
    # Remarks on the cohort's cells can quote them, so they stay out of the report.
    notes = [*judged.problems, *(note for note in log.problems if note in about_models)]
    files = {}
    if out is not None:
        from synthbn.api.reporting import report_files
        from synthbn.report.subject import Subject, Validated

        top = top_variables(
            networks[0],
            cohorts[0],
            outcomes.observed,
            outcomes.follow_up,
            np.asarray(table.rows),
            assessment.models[0],
            se,
        )
        options = {"outcome": outcome, "positive": positive, "follow-up": follow_up, "follow-up-unit": follow_up_unit}
        options |= {"start": start, "end": end, "dates": dates, "competing": competing, "sheet": sheet}
        chosen = {"horizon": outcomes.horizon, "censored": censored, "threshold": threshold, "unknown": sorted(hidden)}
        chosen |= {"complete-only": complete_only, "subgroup": columns, "id": ids, "se": se != "delong" and se}
        hashes = {name: fingerprint(paths[0])} if paths else {name + OF_ROWS: digest()}
        validated = Validated(
            assessment,
            tuple(networks),
            name,
            outcome,
            tuple(notes),
            inputs=hashes,
            seen=seen[0],
            options=_spelt(options | chosen),
            top_variables=top,
        )
        subject = Subject(tuple(each.network for each in loaded), tuple(standard_scenarios(networks[0])), validated)
        files = report_files(subject, Path(out))
    written = write_results(files, loaded, paths)
    details = _details(assessment) | ({"Subgroups": assessment.subgroup_rows()} if subgroups else {})
    return Result(assessment, assessment.summary_rows(), log.problems, written, details)


def _spelt(options: Mapping[str, object]) -> dict[str, str]:
    """The options that were given, as on the command line."""
    spelt = {
        f"--{name}": ", ".join(map(str, it)) if isinstance(it, Collection) and not isinstance(it, str) else str(it)
        for name, it in options.items()
        if it is not None and it is not False
    }
    return {name: text for name, text in spelt.items() if text}


def _details(assessment: Assessment) -> dict[str, Rows]:
    return {
        "Patients, the AUC's standard error, and the 2x2 table": [
            {"model": m.name, "n": m.n, "events": m.events, "auc_se": m.auc.se, "threshold": m.threshold}
            | {cell: round(count) for cell, count in vars(m.table).items()}
            for m in assessment.models
        ],
        "At the horizon (the 2x2 table is estimated from these)": [
            {"horizon": it.horizon, "event": it.events_by_horizon, "competing": it.competing_by_horizon}
            | {"event_free": it.followed_to_horizon, "censored": it.censored_before_horizon}
            | {"observed_risk": it.observed_risk.estimate}
            for it in filter(None, [assessment.models[0].over_time])
        ],
        "Excluded": [
            {
                "reason": e.reason,
                "patients": e.count,
                "rows": ", ".join(map(str, e.rows[:12])) + ", ..." * (e.count > 12),
            }
            for e in assessment.models[0].exclusions
        ],
        "Difference in AUC (paired test)"
        if assessment.models[0].over_time
        else "Difference in AUC (DeLong's paired test)": [vars(pair) for pair in assessment.pairs],
    }


def _names(loaded: Sequence[Loaded]) -> list[str]:
    """A short name for each model: its file's, or its folder's for a network.json."""
    paths = [each.paths[0].resolve() if each.paths else None for each in loaded]
    names = [
        (path.parent.name if path.stem == "network" else path.stem) if path else each.network.title
        for path, each in zip(paths, loaded, strict=True)
    ]
    return [f"{name} ({i})" if names.count(name) > 1 else name for i, name in enumerate(names, 1)]
