"""A methods section that names only what was run."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from synthbn.methods.account import Account, Citations
from synthbn.methods.protocol import method_named
from synthbn.model.disclosure import FEW, FEWEST_PATIENTS
from synthbn.model.network import Network
from synthbn.model.provenance import Prevalence
from synthbn.model.text import plural
from synthbn.model.version import __version__
from synthbn.report.draft import Passage, Sentence, passage
from synthbn.report.parts.manuscript import review_methods
from synthbn.report.section import Section
from synthbn.report.subject import Subject, Validated
from synthbn.report.wording import cut_point, in_a_list, noun
from synthbn.validation.exclusions import Unjudged
from synthbn.validation.roc import SE_NAMES
from synthbn.validation.summary import Validation

_BLANCHE = (
    "Blanche P, Dartigues JF, Jacqmin-Gadda H. Estimating and comparing time-dependent areas under receiver operating"
    " characteristic curves for censored event times with competing risks. Stat Med 2013;32:5381-97."
)
_DELONG = (
    "DeLong ER, DeLong DM, Clarke-Pearson DL. Comparing the areas under two or more correlated receiver operating "
    "characteristic curves: a nonparametric approach. Biometrics 1988;44:837-45."
)
_HANLEY = (
    "Hanley JA, McNeil BJ. The meaning and use of the area under a receiver operating characteristic (ROC) curve. "
    "Radiology 1982;143:29-36."
)
_HARRELL = (
    "Harrell FE, Califf RM, Pryor DB, Lee KL, Rosati RA. Evaluating the yield of medical tests. JAMA 1982;247:2543-6."
)
_VICKERS = (
    "Vickers AJ, Elkin EB. Decision curve analysis: a novel method for evaluating prediction models. Med Decis Making"
    " 2006;26:565-74."
)
_COLLINS = (
    "Collins GS, Moons KGM, Dhiman P, et al. TRIPOD+AI statement: updated guidance for reporting clinical prediction "
    "models that use regression or machine learning methods. BMJ 2024;385:e078378."
)
_EXCLUDED: dict[str, str] = {
    Unjudged.OUTCOME: "the outcome was unknown",
    Unjudged.RISK: "no risk could be computed",
    Unjudged.TIME: "the follow-up time was unknown",
    Unjudged.FACTOR: "a factor was unknown",
}
_EARLIER_USES = {
    "learned": "These same patients, with their outcomes, had trained {}, so its performance here is optimistic.",
    "updated": "These same patients, with their outcomes, had updated {}, so its performance here is optimistic.",
    "reference": "These patients’ factors, but not their outcomes, had also served as the reference patients of {}.",
}
_PREVALENCES = {
    "typed": "The prevalences of {} were given in the model file.",
    "reference": "The prevalences of {} were those of the reference patients.",
    "uniform": "No prevalences were given for {}.",
}
_PATIENTS = "Describe the patients’ setting, dates, eligibility and treatment, and how the outcome was assessed."
_COMPETING = {
    "compete": "Competing events were taken to rule out the event (Aalen-Johansen).",
    "censor": "Competing events were censored.",
    "event": "Competing events were counted as events.",
}


def methods(subject: Subject, sections: Mapping[str, Section], cite: Citations) -> list[Passage]:
    """`sections` are the report's, by name."""
    network, evidence = subject.network, subject.network.evidence
    passages = []
    if evidence and evidence.findings:
        chosen = review_methods.selection(evidence, {factor.name for factor in network.factors}, cite)
        passages += [
            passage("The review", chosen, "Describe the search, the eligibility criteria and the extraction."),
            passage("Meta-analysis", review_methods.pooling(evidence, sections, cite)),
        ]
    account = method_named(network.method).account(network, cite)
    passages += [
        passage("The model", _model(network, account), account.to_add),
        passage("Predictions", _scoring(subject.scored, sections)),
        passage("Updating", _update(subject, account), _PATIENTS),
    ]
    if validated := subject.validated:
        passages.append(passage("Validation", _validation(validated, cite), f"{_PATIENTS} Justify their number."))
    simulations = [Sentence(each.removesuffix("."), is_in_abstract=True) for each in subject.simulations]
    software = [f"Analyses used synthbn {__version__}.", *([str(subject.bif_check)] if subject.bif_check else [])]
    passages += [
        passage("Simulated data", simulations),
        passage("Software and reporting", [*software, f"The TRIPOD+AI checklist {cite(_COLLINS)} is attached."]),
    ]
    return [each for each in passages if each.sentences]


def _model(network: Network, account: Account) -> Iterator[str | Sentence]:
    factors = plural(len(network.factors), "factor")
    outcomes = in_a_list(f"“{node.name}”" for node in network.outcomes)
    yield Sentence(f"A Bayesian network for {outcomes}, with {factors}, was {account.verb}", is_in_abstract=True)
    yield from account.methods
    yield from _prevalences(network)


def _prevalences(network: Network) -> Iterator[str]:
    names: dict[str, list[str]] = defaultdict(list)
    for node in network.nodes:
        if isinstance(node.source, Prevalence):
            names[node.source.origin].append(node.name)
    for origin, its in names.items():
        yield _PREVALENCES[origin].format(in_a_list(its) if len(names) > 1 else "the factors")
        if origin == "uniform" and not network.must_be_entered:
            yield "Their states were taken to be equally common."
    if links := sum(isinstance(node.source, Prevalence) and bool(node.source.dependence) for node in network.nodes):
        yield (
            f"The reference patients also gave {plural(links, 'arc')} between factors, as a Chow-Liu forest with only "
            "the arcs that improved the BIC."
        )


def _scoring(scored: Network, sections: Mapping[str, Section]) -> Iterator[str]:
    outcome = scored.outcome
    event = f"“{outcome.name} = {outcome.states[-1]}”"
    if scored.calibrated:
        yield f"A patient’s risk was the probability of {event}{f' over {scored.period}' if scored.period else ''}."
    else:
        yield f"The probability of {event} served as a score. It orders patients, and is not the risk of the event."
    yield unknown_factors(scored)
    if scored.equation and scored.equation.covariance is not None:
        yield "The 95% interval of a risk was found by the delta method."
    if "tornado" in sections:
        yield f"Each factor alone was set to each state, to show how far it moved the {noun(scored.calibrated)}."


def unknown_factors(network: Network) -> str:
    if network.must_be_entered:
        return (
            "While a factor with no prevalence was unknown, the model gave no risk, but the range over the states of "
            "the unknown factors."
        ) + " Otherwise, an unknown factor was averaged over." * (len(network.must_be_entered) < len(network.factors))
    return "An unknown factor was averaged over, given the known ones."


def _update(subject: Subject, account: Account) -> Iterator[str | Sentence]:
    if not (updates := len(subject.network.updates)):
        return
    yield Sentence(account.update.removesuffix("."), is_in_abstract=True)
    if update := subject.update:
        by = f" by {update.horizon}, weighted for censoring" if update.horizon else ""
        patients = f"{plural(update.patients, 'patient')} ({update.events:,} with the event{by})"
        yield (
            f"The {'last ' * (updates > 1)}update used {patients}, and was assessed by {update.folds}-fold "
            f"cross-validation, drawn {plural(update.repeats, 'time')} from seed {update.seed}."
        )


def _validation(validated: Validated, cite: Citations) -> Iterator[str | Sentence]:
    models, options = validated.assessment.models, validated.options
    first, timed = models[0], models[0].over_time
    events = f"{timed.events_by_horizon:,} events by {timed.horizon}" if timed else plural(first.events, "event")
    who = plural(first.n, "simulated patient" if validated.simulated else "patient")
    yield Sentence(f"Performance was assessed in {who} ({events})", is_in_abstract=True)
    if len(models) > 1:
        others = zip(models[1:], validated.networks[1:], strict=True)
        beside = in_a_list(f"“{one.name}” ({its.method}, {plural(len(its.factors), 'factor')})" for one, its in others)
        yield f"The model, called “{first.name}” here, was compared on the same patients with {beside}."
    for use, sentence in _EARLIER_USES.items():
        if users := [model for model in models if validated.uses.get(model.name) == use]:
            yield sentence.format(_names(users) if len(models) > 1 else "the model")
    for lost in validated.assessment.flow.excluded:
        patients = plural(lost.count, "patient") if lost.count else f"{FEW} patients"
        yield f"We excluded {patients} for whom {' or '.join(_EXCLUDED[reason] for reason in lost.reasons)}."
    if unknown := ", ".join(options.unknown):
        yield f"These factors were treated as unknown for everyone: {unknown}."
    if timed:
        yield (
            f"Discrimination was measured by Harrell’s C {cite(_HARRELL)} and by the cumulative/dynamic AUC at "
            f"{timed.horizon}, weighted by the inverse probability of censoring {cite(_BLANCHE)}."
        )
        if competing := _COMPETING.get(options.competing or ""):
            yield competing
    else:
        source = cite(_DELONG if first.auc.method == "delong" else _HANLEY)
        yield f"Discrimination was measured by the AUC, with the {SE_NAMES[first.auc.method]} standard error {source}."
    no_overall = [one.name for one, its in zip(models, validated.networks, strict=True) if its.must_be_entered]
    yield from _threshold(models, no_overall, is_chosen=options.threshold is not None)
    if calibrated := [model for model in models if model.calibrated]:
        which = f" of {_names(calibrated)}" * (len(calibrated) < len(models))
        yield (
            f"The risks{which} were judged by the Brier score, the calibration slope and plot, the ratio of observed "
            f"to expected events, and decision curve analysis {cite(_VICKERS)}."
        )
    if len(models) > 1:
        test = f"influence function test {cite(_BLANCHE)}" if timed else f"DeLong test {cite(_DELONG)}"
        yield f"The AUCs of {len(models)} models were compared by the paired {test}, unadjusted for multiplicity."
    if validated.assessment.c_index_pairs:
        yield (
            "Their C indices were compared by a paired z test, with their covariance from the infinitesimal "
            "jackknife, also unadjusted."
        )
    if first.subgroups:
        by = in_a_list(options.subgroup) or "each factor"
        yield f"Performance was also examined by {by}; counts under {FEWEST_PATIENTS} were withheld."


def _threshold(models: Sequence[Validation], no_overall: Sequence[str], *, is_chosen: bool) -> Iterator[str]:
    """`no_overall` names the models that lack the prevalences for an overall risk of their own."""
    of_risks = [model for model in models if model.calibrated]
    of_scores = [model for model in models if not model.calibrated]
    leading, several = (of_risks or of_scores)[0], len(models) > 1
    why = "" if is_chosen else " (the default)"
    if leading.threshold_from in no_overall:
        why = f" (the mean risk that {f'“{leading.threshold_from}”' if several else 'the model'} gave these patients)"
    elif leading.threshold_from:
        why = f" (the overall risk of “{leading.threshold_from}”)" if several else " (the model’s overall risk)"
    which = f" of {_names(of_risks)}" if of_risks and of_scores else ""
    common = "common " if len(of_risks or of_scores) > 1 else ""
    yield (
        f"Sensitivity, specificity and predictive values{which} were taken at a {common}threshold of "
        f"{cut_point(leading.threshold, leading.calibrated)}{why}, with Wilson intervals."
    )
    if of_risks and of_scores:
        yield f"Those of {_names(of_scores)} were taken at a score of {of_scores[0].threshold:.4g}."
    if several and of_scores:
        yield "A ranked score has a scale of its own, so its values are not directly comparable with another model’s."


def _names(models: Sequence[Validation]) -> str:
    return in_a_list(f"“{model.name}”" for model in models)
