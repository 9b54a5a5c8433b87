"""explain: what drives the outcome, and how firm that is."""

from collections.abc import Mapping

from synthbn.api.loading import ModelSource, open_model
from synthbn.api.result import Result, Rows
from synthbn.api.scenarios import with_given
from synthbn.evidence.stability import RESAMPLES
from synthbn.inference.explain import NOBODY, drivers
from synthbn.inference.explain_patient import MOST_EXACT, ORDERS
from synthbn.inference.horizon import for_scoring
from synthbn.inference.score import ImpossibleEvidence
from synthbn.model.network import Network
from synthbn.model.problems import Log, Place, refusal, suggest
from synthbn.model.timeline import Horizon
from synthbn.report.explanation import Explanation, explanation

_NEEDS = {
    "factors": "a model with factors",
    "contributions": "a patient, given with --set",
    "measure_next": "a factor that is left unknown",
    "ranks": "a sheet that ranks two or more variables from two or more cohorts",
    "alpha": "a sheet whose studies can be weighted",
    "variance": "a ranked model that has not been updated",
}


def explain(
    model: ModelSource,
    *,
    given: Mapping[str, object] | None = None,
    horizon: Horizon = None,
    table: str | None = None,
    target: str | None = None,
) -> Result[Explanation]:
    """What each factor tells of the outcome and how firm the model is; with `given`, why that patient has their risk.

    `table` makes one of `value.tables()` the result's only table.
    """
    log = Log()
    network = for_scoring(open_model(model, log, target).network, horizon, log)
    patient = with_given(NOBODY, given or {}, network, log)
    if table is not None and table not in _NEEDS:
        log.error("not-a-choice", f'There is no table "{table}".', Place(key="--table"), suggest(table, _NEEDS))
    log.stop_on_errors()
    try:
        found = explanation(network, patient, drivers(network))
    except ImpossibleEvidence as error:
        message = "The network gives no chance to this patient's states, or to some of them without the others."
        raise refusal("impossible-patient", message, Place(key="--set"), "leave one of the factors unknown.") from error
    tables, of_patient = found.tables(), bool(found.breakdown.contributions)
    if table and not tables[table]:
        message = f'The table "{table}" needs {_NEEDS[table]}.'
        raise refusal("no-such-table", message, Place(key="--table"), "choose another table.")
    _add_notes(network, found, log, alpha=table == "alpha" or not (table or of_patient))
    if table:
        return Result(found, tables[table], log.problems)
    if of_patient:
        details = {"What to measure next (information in bits)": tables["measure_next"]}
        return Result(found, _from_overall_to_patient(found), log.problems, details=details)
    details = {
        f"Ranks over {RESAMPLES:,} resamples of the cohorts (middle 95%), and with one left out": tables["ranks"],
        "Ranks at each alpha": _ranks_by_alpha(found),
        "Scores at each variance": [row | {"variance": _plain(row["variance"])} for row in tables["variance"]],
    }
    return Result(found, tables["factors"], log.problems, details=details)


def _plain(variance: float | None) -> str:
    """Three decimals would print 0.0005 as 0.001."""
    return "several" if variance is None else f"{variance:g}"


def _from_overall_to_patient(found: Explanation) -> Rows:
    blank = {"value": None, "contribution": None, "se": None}
    return [
        {"factor": "(nothing known)", **blank, "risk": found.breakdown.overall_risk},
        *(vars(it) | {"risk": None} for it in found.breakdown.contributions),
        {"factor": "(this patient)", **blank, "risk": found.breakdown.risk},
    ]


def _ranks_by_alpha(found: Explanation) -> Rows:
    rows: dict[str, dict[str, object]] = (
        {it.variable: {} for it in found.stability.variables} if found.stability else {}
    )
    for at in found.alphas:
        for weight in at.weights:
            rows.setdefault(weight.variable, {})[f"{at.alpha:g}"] = weight.rank
    return [{"variable": name} | ranks for name, ranks in rows.items()]


def _add_notes(network: Network, found: Explanation, log: Log, *, alpha: bool) -> None:
    log.note("risk-meaning", network.risk_meaning)
    if not network.calibrated:
        message = "Every figure here is about that score, and follows from the model's weights and not from patients."
        log.note("score-only", message)
    log.note("associations", "These are associations: they do not say what changing a factor would do.")
    if len(found.breakdown.contributions) > MOST_EXACT:
        message = f"With over {MOST_EXACT} known factors, contributions are estimated from {ORDERS} seeded orders."
        log.note("sampled-orders", message)
    if alpha and (kept := [f"{at.undecided} of {at.rows} at {at.alpha:g}" for at in found.alphas if at.undecided]):
        log.note("own-verdict", f"Rows that no p value can decide keep the study's own verdict: {', '.join(kept)}.")
