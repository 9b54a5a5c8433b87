"""What a report says of an effects network."""

from collections.abc import Iterator

from synthbn.methods.account import Account, Citations
from synthbn.methods.shared.baseline import timeline_methods
from synthbn.model.effects import JointFit
from synthbn.model.network import Network
from synthbn.model.text import plural

_KUNDU = (
    "Kundu P, Tang R, Chatterjee N. Generalized meta-analysis for multiple regression models across studies with "
    "disparate covariate information. Biometrika 2019;106:567-85."
)


def effects_account(network: Network, cite: Citations) -> Account:
    update = f"The model was the prior in a Bayesian update on {plural(len(network.updates), 'local cohort')}."
    if not network.evidence or not (fit := network.evidence.fit):
        return Account(["It was fitted to studies that this file does not list."], [], update=update)
    return Account(
        rests_on=[f"One model was fitted to {_findings(fit)}."],
        limits=list(_limits(network, fit)),
        methods=[*_methods(network, fit, cite), *timeline_methods(network, cite)],
        update=update,
        verb="built from the effects in published studies",
        to_add="Give the source of the overall level of risk, and of any prevalences or reference patients.",
    )


def _findings(fit: JointFit) -> str:
    studies = plural(len({finding.study for finding in fit.findings}), "study", "studies")
    return f"{plural(len(fit.findings), 'finding')} from {studies}"


def _limits(network: Network, fit: JointFit) -> Iterator[str]:
    yield "It cannot see results that no study printed, and it has no interactions between factors."
    if network.equation and network.equation.knots:
        yield "Studies say little of a curve’s exact shape, and a number beyond its ends counts as if at the end."
    if not network.updates:
        yield "The overall level of risk was given in the model file, and is taken to be right."
    if unbacked := [f"{effect.variable} = {effect.state}" for effect in fit.effects if effect.basis == "no evidence"]:
        yield f"No study gives the effect of {'; '.join(unbacked)}."
    if indirect := [f"{effect.variable} = {effect.state}" for effect in fit.effects if effect.basis == "indirect"]:
        yield f"Only studies of related outcomes give the effect of {'; '.join(indirect)}."


def _counting(network: Network, fit: JointFit) -> Iterator[str]:
    assert network.evidence
    unclear = {(f.place, f.variable) for f in network.evidence.findings if f.is_adjustment_unclear}
    if count := sum((f.place, f.variable) in unclear for f in fit.findings):
        yield f"For {count:,} of the findings it was unclear whether they were adjusted, and they were taken to be."
    if repeats := sum(row.code == "same-patients" for row in network.evidence.left_out):
        yield (
            "Of results on the same patients and variable one counted, a printed estimate before a verdict, which "
            f"set aside {plural(repeats, 'finding')}."
        )


def _methods(network: Network, fit: JointFit, cite: Citations) -> Iterator[str]:
    yield (
        f"One {'proportional hazards' if network.timeline else 'logistic'} model was fitted jointly to "
        f"{_findings(fit)}. Each study’s coefficients were treated as the full model’s projection on that study’s "
        f"own terms {cite(_KUNDU)}, computed on {fit.population}."
    )
    if network.equation and (curved := list(network.equation.knots)):
        yield (
            f"Measurements ({', '.join(curved)}) entered as piecewise linear curves, level beyond their outer knots. "
            "Where studies compared only groups, a long tail was flattened beyond the outermost group’s median. "
            "A patient known only by a band was given that band’s average."
        )
    yield from _counting(network, fit)
    yield "Unless it was declared free, no effect was allowed to run against the direction of all of its findings."
    if verdicts := sum(finding.used_as == "verdict" for finding in fit.findings):
        yield f"Of the findings, {verdicts:,} entered as verdicts of significance, which bound an effect."
    if crude := sum(finding.is_univariable for finding in fit.findings):
        yield (
            f"Univariable results ({crude:,}) were projections on one term, with errors correlated with those of other "
            "results on the same patients, and an allowance for error in the correlations between factors."
        )
    if fit.silences:
        yield (
            "Where a report printed only significant results, or may have, an omitted factor was modelled as either "
            f"not measured or not significant ({plural(fit.silences, 'omission')})."
        )
    if fit.related_sd is not None:
        yield (
            "A related outcome’s effects were taken to be the model’s plus a difference for each factor, whose spread "
            f"was estimated (SD {fit.related_sd:.2f} on the log scale)."
        )
    yield (
        "Effects were shrunk towards none, with a between-study variance estimated from the findings (SD "
        f"{fit.between_study_sd:.2f} on the log scale), and the posterior was found by expectation propagation. "
        f"The {'baseline survival' if network.timeline else 'overall risk'} was specified, not estimated."
    )
    if fit.has_predictions:
        yield "Prediction intervals, and those of patients’ risks, included the between-study variance."
