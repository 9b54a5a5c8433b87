"""What a report says of a ranked network."""

from collections.abc import Iterator

from synthbn.inference.support import unstudied_states
from synthbn.methods.account import Account, Citations
from synthbn.model.evidence import Evidence, Ranking
from synthbn.model.network import Network
from synthbn.model.text import plural

_BRADLEY = (
    "Bradley A, Van der Meer R, McKay CJ. A prognostic Bayesian network that makes personalized predictions of poor "
    "prognostic outcome post resection of pancreatic ductal adenocarcinoma. PLoS One 2019;14:e0222270."
)
_FENTON = (
    "Fenton NE, Neil M, Caballero JG. Using ranked nodes to model qualitative judgments in Bayesian networks. IEEE "
    "Trans Knowl Data Eng 2007;19:1420-32."
)
_FUNCTIONS = {"mean": "weighted mean", "min": "weighted minimum", "max": "weighted maximum", "mix": "min-max mixture"}


def ranked_account(network: Network, cite: Citations) -> Account:
    cohorts = plural(len(network.updates), "local cohort")
    curve = "a logistic curve in the weighted mean of the ranks" if network.equation else "a rising straight line"
    return Account(
        rests_on=list(_rests_on(network)),
        limits=list(_limits(network)),
        methods=list(_methods(network, cite)),
        update=f"The score was mapped to the risk of the event by {curve}, fitted on {cohorts}.",
        verb="built from a ranking of the evidence" if network.evidence and network.evidence.ranking else "built",
        to_add="Say why these factors, states and groups were chosen.",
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
    if unstudied := [f"{name} = {state}" for name, state in unstudied_states(network)]:
        yield f"No study gives the effect of {'; '.join(unstudied)}."
    if not network.calibrated:
        yield "Do not quote the score to a patient as a chance."


def _votes(evidence: Evidence, ranking: Ranking) -> Iterator[str]:
    votes = [(weight.variable, vote) for weight in ranking.weights for vote in weight.votes]
    counted = [{(row, name) for row in vote.rows} for name, vote in votes if vote.is_counted]
    unclear = {(f.place, f.variable) for f in evidence.findings if f.is_adjustment_unclear}
    yield "A study had one vote on a variable, and results marked as univariable did not vote."
    if doubtful := sum(bool(rows & unclear) for rows in counted):
        yield (
            f"For {doubtful:,} of the {plural(len(counted), 'vote')} it was unclear whether the analysis was adjusted, "
            "and they were counted."
        )
    if ranking.alpha:
        yield f"Significance was judged at p < {ranking.alpha:g} where a p value allowed it, and else by the study."
    else:
        yield "Significance was the study’s own verdict, or else p < 0.05, or else a 95% interval that excluded 1."
    if repeats := sum(bool(vote.same_cohort_as) for _, vote in votes):
        yield (
            "Of reports that shared a cohort, the largest to test a variable voted on it, unless another was marked "
            f"as preferred or contradicted its bare verdict with an estimate. This set aside {plural(repeats, 'vote')}."
        )
    else:
        yield "No two votes on a variable were marked as sharing a cohort."
    if unsized := sum(not vote.n for _, vote in votes):
        yield f"We left out {plural(unsized, 'vote')} from studies of unknown size."


def _methods(network: Network, cite: Citations) -> Iterator[str]:
    if network.evidence and (ranking := network.evidence.ranking):
        studies = plural(ranking.studies, "independent study", "independent studies")
        yield (
            f"Variables from {studies} ({plural(ranking.patients, 'patient')}) were ranked by two-stage weights "
            f"{cite(_BRADLEY)}: the share of the studies testing a variable that found it significant, "
            "times the share of all patients who were in the studies testing it."
        )
        yield from _votes(network.evidence, ranking)
    if rules := [node.rule for node in network.nodes if node.rule]:
        functions = " or ".join(dict.fromkeys(_FUNCTIONS[rule.function] for rule in rules))
        variances = " or ".join(dict.fromkeys(f"{rule.variance:g}" for rule in rules))
        yield (
            f"Factors were combined by ranked nodes {cite(_FENTON)}, each a truncated Normal with variance "
            f"{variances} about the {functions} of its parents."
        )
    if typed := [f"“{node.name}”" for node in network.nodes if node.has_typed_weights]:
        yield f"The weights in {', '.join(typed)} were set by the authors."
