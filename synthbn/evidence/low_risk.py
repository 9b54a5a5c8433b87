"""The analysis again, on the studies at low risk of bias alone."""

from collections.abc import Callable, Sequence

from synthbn.evidence.speakers.cohorts import Cohorts
from synthbn.evidence.weights import can_weigh, weigh
from synthbn.model.appraisal import Appraisal
from synthbn.model.effects import JointFit
from synthbn.model.evidence import LowRisk
from synthbn.model.finding import Finding
from synthbn.model.problems import InputError, Log
from synthbn.model.spec import Model

_TOO_FEW = "Fewer than two independent studies at low risk of bias have usable findings on the model's variables."


def rerun_on_low_risk(
    model: Model,
    findings: Sequence[Finding],
    appraisal: Appraisal,
    refit: Callable[[Sequence[Finding]], JointFit] | None,
) -> LowRisk:
    """The effects by `refit`, or else the weights. Its own remarks would only repeat those of the main analysis."""
    low, cohorts = appraisal.low_risk, Cohorts(findings)
    kept = [f for f in findings if f.study in low]
    if len(kept) == len(findings):
        return LowRisk(not_run="Every study is at low risk of bias, so the result would be the same.")
    if len({cohorts.of(f) for f in kept if (f.adjusted or refit) and f.variable in model.variables}) < 2:
        return LowRisk(not_run=_TOO_FEW)
    if refit is None:
        ranking = weigh(kept, model.variables, model.spec.alpha, Log()).ranking if can_weigh(kept) else None
        return LowRisk(ranking=ranking) if ranking and ranking.studies > 1 else LowRisk(not_run=_TOO_FEW)
    try:
        fit = refit(kept)
    except InputError as error:
        cause = next(problem.message for problem in error.problems if problem.level == "error")
        return LowRisk(not_run=f"The studies at low risk of bias could not be fitted alone. {cause}")
    fitted = {(row.study, row.place) for row in fit.findings}
    enough = len({cohorts.of(f) for f in kept if (f.study, f.place) in fitted}) > 1
    return LowRisk(effects=fit.effects) if enough else LowRisk(not_run=_TOO_FEW)
