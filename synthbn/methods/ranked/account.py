"""What a report says of a ranked network."""

from collections.abc import Iterator

from synthbn.methods.account import Account, Citations
from synthbn.model.network import Network
from synthbn.model.text import plural

_BRADLEY = "Bradley et al. PLoS One 2019;14:e0222270."
_FENTON = "Fenton NE, Neil M, Caballero JG. IEEE Trans Knowl Data Eng 2007;19:1420-32."
_FUNCTIONS = {"mean": "weighted mean", "min": "weighted minimum", "max": "weighted maximum", "mix": "min-max mixture"}


def ranked_account(network: Network, cite: Citations) -> Account:
    cohorts = plural(len(network.updates), "local cohort")
    return Account(
        rests_on=list(_rests_on(network)),
        limits=list(_limits(network)),
        methods=list(_methods(network, cite)),
        update=f"The score was mapped to the risk of the event by a rising curve, fitted on {cohorts}.",
    )


def _rests_on(network: Network) -> Iterator[str]:
    evidence = network.evidence
    if not evidence or not (ranking := evidence.ranking):
        yield "The weights were set in the model file, not by studies."
        return
    studies = plural(ranking.studies, "independent study", "independent studies")
    yield f"A review of {studies}, with {plural(ranking.patients, 'patient')}, ranked the factors."
    if (listed := len({finding.study for finding in evidence.findings})) > ranking.studies:
        yield f"Its sheet lists {listed:,}: a shared cohort counts once, and a study needs a vote and an n."
    yield "A factor ranks high if it was often significant, and was tested in many patients."
    if any(node.has_typed_weights for node in network.nodes):
        yield "Some weights were set in the model file, not by studies."


def _limits(network: Network) -> Iterator[str]:
    if network.evidence and network.evidence.ranking:
        yield "A weight from the review says how much evidence there is, not how large the effect is."
    if not network.calibrated:
        yield "Do not quote the score to a patient as a chance."


def _methods(network: Network, cite: Citations) -> Iterator[str]:
    if network.evidence and (ranking := network.evidence.ranking):
        studies = plural(ranking.studies, "independent study", "independent studies")
        yield (
            f"Variables from {studies} ({plural(ranking.patients, 'patient')}) were ranked by two-stage weights "
            f"{cite(_BRADLEY)}: the share of the studies testing a variable that found it significant in adjusted "
            "analysis, times the share of all patients who were in the studies testing it."
        )
        if ranking.alpha:
            yield f"Significance was judged at p < {ranking.alpha:g} where a p value allowed it."
        yield "Reports marked as sharing a cohort counted once."
    if rules := [node.rule for node in network.nodes if node.rule]:
        functions = " or ".join(dict.fromkeys(_FUNCTIONS[rule.function] for rule in rules))
        variances = " or ".join(dict.fromkeys(f"{rule.variance:g}" for rule in rules))
        yield (
            f"Factors were combined by ranked nodes {cite(_FENTON)}, each a truncated Normal with variance "
            f"{variances} about the {functions} of its parents."
        )
    if typed := [f"“{node.name}”" for node in network.nodes if node.has_typed_weights]:
        yield f"The weights in {', '.join(typed)} were set by the authors."
