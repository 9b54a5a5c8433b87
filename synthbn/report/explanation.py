"""How firm a model is, as results and as flat rows: the same for `explain` and for the report."""

from dataclasses import asdict, dataclass

import numpy as np

from synthbn.evidence.stability import RESAMPLES, AtAlpha, RankStability, alpha_sensitivity, rank_stability
from synthbn.inference.cases import extreme_cases, from_profiles
from synthbn.inference.explain import MOST_EXACT, ORDERS, Breakdown, Driver, break_down, drivers
from synthbn.methods.ranked.variance import AtVariance, variance_sensitivity
from synthbn.model.answers import Option
from synthbn.model.network import Network
from synthbn.model.patients import Patients
from synthbn.model.problems import Log, Place, refusal, suggest
from synthbn.report.tables import Rows

_TABLE = Place(option="table")
_NEEDS = {
    "factors": "a model with factors, and their prevalences",
    "contributions": "a patient",
    "measure_next": "a factor that is left unknown",
    "ranks": "a sheet that ranks two or more variables from two or more cohorts",
    "alpha": "a sheet whose studies can be weighted",
    "variance": "a ranked model that has not been updated",
}


@dataclass(frozen=True, eq=False)
class Explanation:
    """`factors` are for a patient of whom nothing is known; `breakdown` and `measure_next` for the one explained.

    The risks in `variances` are those of the best case, nothing known, the worst case and that patient.
    """

    factors: list[Driver]
    breakdown: Breakdown
    measure_next: list[Driver]
    stability: RankStability | None
    alphas: list[AtAlpha]
    variances: list[AtVariance]

    def tables(self) -> dict[str, Rows]:
        """One that does not apply is empty."""
        stability = self.stability
        cases = ("best", "overall", "worst", "patient")[: 4 if self.breakdown.contributions else 3]
        return {
            "factors": [asdict(driver) for driver in self.factors],
            "contributions": [asdict(share) for share in self.breakdown.contributions],
            "measure_next": [asdict(driver) for driver in self.measure_next],
            "ranks": [asdict(rank) | {"top": stability.top} for rank in stability.variables] if stability else [],
            "alpha": [{"alpha": at.alpha} | asdict(weight) for at in self.alphas for weight in at.weights],
            "variance": [
                {"variance": at.variance, "as_built": at.as_built}
                | {case: at.risks[i] if at.risks else None for i, case in enumerate(cases)}
                for at in self.variances
            ],
        }


def explanation(network: Network, patient: Patients, factors: list[Driver]) -> Explanation:
    """`network` is at one time, and `factors` are its `drivers`."""
    breakdown, evidence = break_down(network, patient), network.evidence
    return Explanation(
        factors,
        breakdown,
        drivers(network, patient) if breakdown.contributions else factors,
        rank_stability(evidence) if evidence else None,
        alpha_sensitivity(evidence) if evidence else [],
        variance_sensitivity(network, _cases(network, patient)) if network.outcome.rule else [],
    )


def _cases(network: Network, patient: Patients) -> Patients:
    best, worst = extreme_cases(network)
    cases = from_profiles([best, {}, worst])
    return Patients(4, {name: np.append(codes, patient.codes_of(name)) for name, codes in cases.codes.items()})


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
        further = {"What to measure next (information in bits)": tables["measure_next"]}
        return _patient_rows(explained.breakdown), further
    return tables["factors"], {
        f"Ranks over {RESAMPLES:,} resamples of the cohorts (middle 95%), and with one left out": tables["ranks"],
        "Ranks at each alpha": _ranks_by_alpha(explained),
        "Scores at each variance": [row | {"variance": _plain(row["variance"])} for row in tables["variance"]],
    }


def _plain(variance: float | None) -> str:
    """Three decimals would print 0.0005 as 0.001."""
    return "several" if variance is None else f"{variance:g}"


def _patient_rows(breakdown: Breakdown) -> Rows:
    start = "(best case)" if breakdown.is_from_best_case else "(nothing known)"
    blank = {"value": None, "contribution": None, "se": None}
    return [
        {"factor": start, **blank, "risk": breakdown.start_risk},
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
    if explained.breakdown.is_from_best_case:
        message = (
            "The model does not say how common its factors' states are, so it has no overall risk. Each contribution "
            "is measured from the best case instead, whose states synthbn scenario lists."
        )
        log.note("from-best-case", message)
    if len(contributions) > MOST_EXACT:
        message = f"With over {MOST_EXACT} known factors, contributions are estimated from {ORDERS} seeded orders."
        log.note("sampled-orders", message)
    shows_alphas = table == "alpha" or not (table or contributions)
    undecided = ", ".join(f"{at.undecided} of {at.rows} at {at.alpha:g}" for at in explained.alphas if at.undecided)
    if shows_alphas and undecided:
        log.note("own-verdict", f"Rows that no p value can decide keep the study's own verdict: {undecided}.")
