"""The tables and notes that `explain` shows."""

from synthbn.evidence.stability import RESAMPLES
from synthbn.inference.explain_patient import MOST_EXACT, ORDERS, Breakdown
from synthbn.model.answers import Option
from synthbn.model.network import Network
from synthbn.model.problems import Log, Place, refusal, suggest
from synthbn.report.explanation import Explanation
from synthbn.report.tables import Rows

_TABLE = Place(option="table")
_NEEDS = {
    "factors": "a model with factors",
    "contributions": "a patient",
    "measure_next": "a factor that is left unknown",
    "ranks": "a sheet that ranks two or more variables from two or more cohorts",
    "alpha": "a sheet whose studies can be weighted",
    "variance": "a ranked model that has not been updated",
}


def check_table(table: str | None, log: Log) -> None:
    if table is not None and table not in _NEEDS:
        log.error("not-a-choice", f'There is no table "{table}".', _TABLE, suggest(table, _NEEDS))


def explain_tables(explained: Explanation, table: str | None) -> tuple[Rows, dict[str, Rows]]:
    """The main table, and further ones by heading: `table` alone, or else the patient's, or else the model's."""
    tables = explained.tables()
    if table and not tables[table]:
        answers = [Option("given", meaning="or give the patient")] if table == "contributions" else []
        message = f'The table "{table}" needs {_NEEDS[table]}.'
        raise refusal("no-such-table", message, _TABLE, "choose another table.", *answers)
    if table:
        return tables[table], {}
    if explained.breakdown.contributions:
        return _patient_rows(explained.breakdown), {
            "What to measure next (information in bits)": tables["measure_next"]
        }
    return tables["factors"], {
        f"Ranks over {RESAMPLES:,} resamples of the cohorts (middle 95%), and with one left out": tables["ranks"],
        "Ranks at each alpha": _ranks_by_alpha(explained),
        "Scores at each variance": [row | {"variance": _plain(row["variance"])} for row in tables["variance"]],
    }


def _plain(variance: float | None) -> str:
    """Three decimals would print 0.0005 as 0.001."""
    return "several" if variance is None else f"{variance:g}"


def _patient_rows(breakdown: Breakdown) -> Rows:
    blank = {"value": None, "contribution": None, "se": None}
    return [
        {"factor": "(nothing known)", **blank, "risk": breakdown.overall_risk},
        *(vars(contribution) | {"risk": None} for contribution in breakdown.contributions),
        {"factor": "(this patient)", **blank, "risk": breakdown.risk},
    ]


def _ranks_by_alpha(explained: Explanation) -> Rows:
    ranked = explained.stability.variables if explained.stability else ()
    rows: dict[str, dict[str, object]] = {each.variable: {} for each in ranked}
    for at in explained.alphas:
        for weight in at.weights:
            rows.setdefault(weight.variable, {})[f"{at.alpha:g}"] = weight.rank
    return [{"variable": name} | ranks for name, ranks in rows.items()]


def note_meaning(network: Network, explained: Explanation, table: str | None, log: Log) -> None:
    contributions = explained.breakdown.contributions
    log.note("risk-meaning", network.risk_meaning)
    if not network.calibrated:
        message = "Every figure here is about that score, and follows from the model's weights and not from patients."
        log.note("score-only", message)
    log.note("associations", "These are associations: they do not say what changing a factor would do.")
    if len(contributions) > MOST_EXACT:
        message = f"With over {MOST_EXACT} known factors, contributions are estimated from {ORDERS} seeded orders."
        log.note("sampled-orders", message)
    shows_alphas = table == "alpha" or not (table or contributions)
    undecided = ", ".join(f"{at.undecided} of {at.rows} at {at.alpha:g}" for at in explained.alphas if at.undecided)
    if shows_alphas and undecided:
        log.note("own-verdict", f"Rows that no p value can decide keep the study's own verdict: {undecided}.")
