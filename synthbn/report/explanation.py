"""How firm a model is, as results and as flat rows: the same for `explain` and for the report."""

from dataclasses import asdict, dataclass

import numpy as np

from synthbn.evidence.stability import (
    AtAlpha,
    RankStability,
    alpha_sensitivity,
    rank_stability,
)
from synthbn.inference.cases import from_profiles
from synthbn.inference.explain import Driver, drivers
from synthbn.inference.explain_patient import Breakdown, break_down
from synthbn.inference.extremes import extreme_cases
from synthbn.methods.ranked.variance import AtVariance, variance_sensitivity
from synthbn.model.network import Network
from synthbn.model.patients import Patients
from synthbn.report.tables import Rows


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
        cases = ("best", "overall", "worst", "patient")[: 4 if self.breakdown.contributions else 3]
        return {
            "factors": [asdict(factor) for factor in self.factors],
            "contributions": [asdict(factor) for factor in self.breakdown.contributions],
            "measure_next": [asdict(factor) for factor in self.measure_next],
            "ranks": [asdict(factor) | {"top": self.stability.top} for factor in self.stability.variables]
            if self.stability
            else [],
            "alpha": [{"alpha": at.alpha} | asdict(factor) for at in self.alphas for factor in at.weights],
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
