"""A methods section that names only what was run."""

import re
from collections.abc import Iterator

from synthbn.model.network import Network
from synthbn.model.text import plural
from synthbn.model.version import __version__
from synthbn.report.parts.manuscript.learning import learning_methods
from synthbn.report.subject import Subject, Validated
from synthbn.validation.characteristics import SMALLEST_CELL
from synthbn.validation.exclusions import Unjudged
from synthbn.validation.roc import SE_NAMES

_REFERENCES = {
    "blanche": "Blanche P, Dartigues JF, Jacqmin-Gadda H. Stat Med 2013;32:5381-97.",
    "bradley": "Bradley et al. PLoS One 2019;14:e0222270.",
    "cooper": "Cooper GF, Herskovits E. Mach Learn 1992;9:309-47.",
    "delong": "DeLong ER, DeLong DM, Clarke-Pearson DL. Biometrics 1988;44:837-45.",
    "fenton": "Fenton NE, Neil M, Caballero JG. IEEE Trans Knowl Data Eng 2007;19:1420-32.",
    "firth": "Firth D. Biometrika 1993;80:27-38.",
    "friedman": "Friedman N. Proceedings of the 14th International Conference on Machine Learning 1997:125-33.",
    "hanley": "Hanley JA, McNeil BJ. Radiology 1982;143:29-36.",
    "harrell": "Harrell FE, Califf RM, Pryor DB, Lee KL, Rosati RA. JAMA 1982;247:2543-6.",
    "kraisangka": "Kraisangka, Druzdzel. JMLR Workshop and Conference Proceedings 2016;52:252-63.",
    "kundu": "Kundu, Tang, Chatterjee. Biometrika 2019;106:567.",
    "schwarz": "Schwarz G. Ann Stat 1978;6:461-4.",
    "vickers": "Vickers AJ, Elkin EB. Med Decis Making 2006;26:565-74.",
}
_CITATION = re.compile("\ue000(" + "|".join(_REFERENCES) + ")")
_FUNCTIONS = {"mean": "weighted mean", "min": "weighted minimum", "max": "weighted maximum", "mix": "min-max mixture"}
_EXCLUDED: dict[str, str] = {
    Unjudged.OUTCOME: "the outcome was unknown",
    Unjudged.RISK: "no risk could be computed",
    Unjudged.TIME: "the follow-up time was unknown",
    Unjudged.FACTOR: "a factor was unknown",
}
_COMPETING = {
    "compete": "Competing events were taken to rule out the event (Aalen-Johansen).",
    "censor": "Competing events were censored.",
    "event": "Competing events were counted as events.",
}


def _cite(key: str) -> str:
    """A mark that no user's text holds, numbered once the order of citation is known."""
    return f"\ue000{key}"


def methods(subject: Subject) -> tuple[list[str], list[str]]:
    """The paragraphs, and the references that they number."""
    parts = [[*_model(subject.network), *_scoring(subject.network)], list(_update(subject))]
    if subject.validated:
        parts.append(list(_validation(subject.validated)))
    if subject.validated_on_reference:
        parts[-1].append("These patients’ factors, but not their outcomes, had also served as the reference patients.")
    parts.append([*subject.simulations, f"Analyses used synthbn {__version__}."])
    if subject.bif_check:
        parts[-1].append(str(subject.bif_check))
    paragraphs = [" ".join(sentences) for sentences in parts if sentences]
    cited = list(dict.fromkeys(_CITATION.findall(" ".join(paragraphs))))
    numbered = [_CITATION.sub(lambda found: f"[{cited.index(found[1]) + 1}]", text) for text in paragraphs]
    return numbered, [_REFERENCES[key] for key in cited]


def _model(network: Network) -> Iterator[str]:
    verb = {"imported": "imported", "learned": "learned from patients’ records"}.get(network.method, "built")
    yield f"A Bayesian network for “{network.outcome.name}”, with {plural(len(network.factors), 'factor')}, was {verb}."
    if network.method == "ranked":
        yield from _ranked(network)
    elif network.learned:
        yield from learning_methods(network.learned, _cite)
    elif network.evidence and (fit := network.evidence.fit):
        studies = plural(len({finding.study for finding in fit.findings}), "study", "studies")
        verdicts = sum(finding.used_as == "verdict" for finding in fit.findings)
        yield (
            f"One {'proportional hazards' if network.timeline else 'logistic'} model was fitted jointly to "
            f"{plural(len(fit.findings), 'finding')} from {studies}. Each study’s coefficients were treated as the "
            f"full model’s projection on that study’s own terms {_cite('kundu')}, computed on {fit.population}."
        )
        if verdicts:
            yield f"Of the findings, {verdicts:,} entered as verdicts of significance, which bound an effect."
        yield (
            "Effects were shrunk towards none, with a between-study variance estimated from the findings (SD "
            f"{fit.between_study_sd:.2f} on the log scale), and the posterior was found by expectation propagation. "
            f"The {'baseline survival' if network.timeline else 'overall risk'} was specified, not estimated."
        )
    elif network.method == "cox":
        yield "Its coefficients and baseline survival were those of a Cox model [cite its source]."
    if network.timeline:
        yield f"The outcome’s probabilities at each time followed from the baseline survival {_cite('kraisangka')}."


def _ranked(network: Network) -> Iterator[str]:
    if network.evidence and (ranking := network.evidence.ranking):
        alpha = (
            f"Significance was judged at p < {ranking.alpha:g} where a p value allowed it. " if ranking.alpha else ""
        )
        yield (
            f"Variables from {plural(ranking.studies, 'independent study', 'independent studies')} "
            f"({plural(ranking.patients, 'patient')}) "
            f"were ranked by two-stage weights {_cite('bradley')}: the share of the studies testing a variable that "
            "found it significant in adjusted analysis, times the share of all patients who were in the studies "
            f"testing it. {alpha}Reports marked as sharing a cohort counted once."
        )
    ranked = [(node, node.rule) for node in network.nodes if node.rule]
    if ranked:
        functions = " or ".join(dict.fromkeys(_FUNCTIONS[rule.function] for _, rule in ranked))
        variances = " or ".join(dict.fromkeys(f"{rule.variance:g}" for _, rule in ranked))
        yield (
            f"Factors were combined by ranked nodes {_cite('fenton')}, each a truncated Normal with variance "
            f"{variances} about the {functions} of its parents."
        )
    if typed := [f"“{node.name}”" for node in network.nodes if node.has_typed_weights]:
        yield f"The weights in {', '.join(typed)} were set by the authors."


def _scoring(network: Network) -> Iterator[str]:
    if not network.calibrated:
        yield "The output is a score that orders patients, not a probability of the event."
    yield "Unknown factors were averaged over, given the known ones."
    if network.equation and network.equation.covariance is not None:
        yield "The 95% interval of a risk was found by the delta method."


def _update(subject: Subject) -> Iterator[str]:
    if not (updates := len(subject.network.updates)):
        return
    cohorts = plural(updates, "local cohort")
    if subject.network.method == "ranked":
        yield f"The score was mapped to the risk of the event by a rising curve, fitted on {cohorts}."
    elif subject.network.method == "cox":
        yield f"The model’s level and slope were recalibrated on {cohorts}, by Bayesian updating."
    else:
        yield f"The model was the prior in a Bayesian update on {cohorts}."
    if it := subject.update:
        by = f" by {it.horizon}, weighted for censoring" if it.horizon else ""
        yield (
            f"The {'last ' * (updates > 1)}update used {plural(it.patients, 'patient')} ({it.events:,} with the event"
            f"{by}), and was assessed by {it.folds}-fold cross-validation, drawn {plural(it.repeats, 'time')} from "
            f"seed {it.seed}."
        )


def _validation(validated: Validated) -> Iterator[str]:
    models, options = validated.assessment.models, validated.options
    first, timed = models[0], models[0].over_time
    events = f"{timed.events_by_horizon:,} events by {timed.horizon}" if timed else plural(first.events, "event")
    yield f"Performance was assessed in {plural(first.n, 'patient')} ({events})."
    if validated.seen:
        yield "The model had been updated on these same patients."
    for exclusion in first.exclusions:
        yield f"We excluded {plural(exclusion.count, 'patient')} for whom {_EXCLUDED[exclusion.reason]}."
    if unknown := ", ".join(options.unknown):
        yield f"These factors were treated as unknown for everyone: {unknown}."
    if timed:
        yield (
            f"Discrimination was measured by Harrell’s C {_cite('harrell')} and by the cumulative/dynamic AUC at "
            f"{timed.horizon}, weighted by the inverse probability of censoring {_cite('blanche')}."
        )
        if competing := _COMPETING.get(options.competing or ""):
            yield competing
    else:
        source = _cite("delong" if first.auc.method == "delong" else "hanley")
        yield f"Discrimination was measured by the AUC, with the {SE_NAMES[first.auc.method]} standard error {source}."
    why = (
        "" if options.threshold is not None else " (the model’s overall risk)" if first.calibrated else " (the default)"
    )
    yield (
        f"Sensitivity, specificity and predictive values were taken at a threshold of {first.threshold:.4g}{why}, with "
        "Wilson intervals."
    )
    if calibrated := [f"“{model.name}”" for model in models if model.calibrated]:
        which = f" of {', '.join(calibrated)}" * (len(calibrated) < len(models))
        yield (
            f"The risks{which} were judged by the Brier score, the calibration slope and plot, the ratio of observed "
            f"to expected events, and decision curve analysis {_cite('vickers')}."
        )
    if len(models) > 1:
        test = f"influence function test {_cite('blanche')}" if timed else f"DeLong test {_cite('delong')}"
        yield f"The AUCs of {len(models)} models were compared by the paired {test}, unadjusted for multiplicity."
    if first.subgroups:
        by = ", ".join(options.subgroup) or "each factor"
        yield f"Performance was also examined by {by}; counts under {SMALLEST_CELL} were withheld."
