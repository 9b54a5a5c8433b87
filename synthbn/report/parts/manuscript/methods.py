"""A methods section that names only what was run."""

from collections.abc import Iterator, Sequence

from synthbn.evidence.outcomes import counted, outcomes_of
from synthbn.methods.account import Account, Citations
from synthbn.methods.protocol import method_named
from synthbn.model.disclosure import FEW, FEWEST_PATIENTS
from synthbn.model.network import Network
from synthbn.model.text import plural
from synthbn.model.version import __version__
from synthbn.report.subject import Subject, Validated
from synthbn.validation.exclusions import Unjudged
from synthbn.validation.roc import SE_NAMES
from synthbn.validation.summary import Validation

_BLANCHE = "Blanche P, Dartigues JF, Jacqmin-Gadda H. Stat Med 2013;32:5381-97."
_DELONG = "DeLong ER, DeLong DM, Clarke-Pearson DL. Biometrics 1988;44:837-45."
_HANLEY = "Hanley JA, McNeil BJ. Radiology 1982;143:29-36."
_HARRELL = "Harrell FE, Califf RM, Pryor DB, Lee KL, Rosati RA. JAMA 1982;247:2543-6."
_VICKERS = "Vickers AJ, Elkin EB. Med Decis Making 2006;26:565-74."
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
_COMPETING = {
    "compete": "Competing events were taken to rule out the event (Aalen-Johansen).",
    "censor": "Competing events were censored.",
    "event": "Competing events were counted as events.",
}


def methods(subject: Subject) -> tuple[list[str], list[str]]:
    """The paragraphs, and the references that they number."""
    network, cite = subject.network, Citations()
    account = method_named(network.method).account(network, cite)
    parts = [list(_model(network, account)), list(_update(subject, account))]
    if subject.validated:
        parts.append(list(_validation(subject.validated, cite)))
    parts.append([*subject.simulations, f"Analyses used synthbn {__version__}."])
    if subject.bif_check:
        parts[-1].append(str(subject.bif_check))
    paragraphs = [" ".join(sentences) for sentences in parts if sentences]
    return paragraphs, cite.references


def _model(network: Network, account: Account) -> Iterator[str]:
    factors = plural(len(network.factors), "factor")
    yield f"A Bayesian network for “{network.outcome.name}”, with {factors}, was {account.verb}."
    yield from _outcomes(network)
    yield from account.methods


def _outcomes(network: Network) -> Iterator[str]:
    if not (evidence := network.evidence):
        return
    factors = {factor.name for factor in network.factors}
    named = [f for f in evidence.findings if f.outcome and f.variable in factors]
    if own := outcomes_of(f for f in named if not f.is_inverted and not f.is_related):
        yield f"Findings were taken for {plural(len(own), 'outcome')}: {counted(own)}."
    if opposite := outcomes_of(f for f in named if f.is_inverted):
        yield f"Findings on the opposite outcome were inverted: {counted(opposite)}."
    if related := outcomes_of(f for f in named if f.is_related):
        yield f"Findings on related outcomes were indirect evidence: {counted(related)}."
    if others := sum(row.code == "other-outcome" for row in evidence.left_out):
        yield f"We left out {plural(others, 'finding')} on other outcomes."
    if drafted := [f for f in evidence.findings if f.drafted_from and f.variable in factors]:
        studies = plural(len({f.study for f in drafted}), "study", "studies")
        yield f"Software drafted {plural(len(drafted), 'finding')} from the tables of {studies}, by fixed rules."
    if corrected := sum(bool(f.corrections) for f in evidence.findings if f.variable in factors):
        yield f"The reading of {plural(corrected, 'finding')} was corrected after extraction."


def _scoring(network: Network) -> Iterator[str]:
    if not network.calibrated:
        yield "The output is a score that orders patients, not a probability of the event."
    yield "Unknown factors were averaged over, given the known ones."
    if network.equation and network.equation.covariance is not None:
        yield "The 95% interval of a risk was found by the delta method."


def _update(subject: Subject, account: Account) -> Iterator[str]:
    if not (updates := len(subject.network.updates)):
        return
    yield account.update
    if update := subject.update:
        by = f" by {update.horizon}, weighted for censoring" if update.horizon else ""
        patients = f"{plural(update.patients, 'patient')} ({update.events:,} with the event{by})"
        yield (
            f"The {'last ' * (updates > 1)}update used {patients}, and was assessed by {update.folds}-fold "
            f"cross-validation, drawn {plural(update.repeats, 'time')} from seed {update.seed}."
        )


def _validation(validated: Validated, cite: Citations) -> Iterator[str]:
    models, options = validated.assessment.models, validated.options
    first, timed = models[0], models[0].over_time
    events = f"{timed.events_by_horizon:,} events by {timed.horizon}" if timed else plural(first.events, "event")
    yield f"Performance was assessed in {plural(first.n, 'patient')} ({events})."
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
    yield from _threshold(models, is_chosen=options.threshold is not None)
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
        by = ", ".join(options.subgroup) or "each factor"
        yield f"Performance was also examined by {by}; counts under {FEWEST_PATIENTS} were withheld."


def _threshold(models: Sequence[Validation], *, is_chosen: bool) -> Iterator[str]:
    of_risks = [model for model in models if model.calibrated]
    of_scores = [model for model in models if not model.calibrated]
    leading, several = (of_risks or of_scores)[0], len(models) > 1
    why = "" if is_chosen else " (the default)"
    if leading.threshold_from:
        why = f" (the overall risk of “{leading.threshold_from}”)" if several else " (the model’s overall risk)"
    which = f" of {_names(of_risks)}" if of_risks and of_scores else ""
    common = "common " if len(of_risks or of_scores) > 1 else ""
    yield (
        f"Sensitivity, specificity and predictive values{which} were taken at a {common}threshold of "
        f"{leading.threshold:.4g}{why}, with Wilson intervals."
    )
    if of_risks and of_scores:
        yield f"Those of {_names(of_scores)} were taken at a score of {of_scores[0].threshold:.4g}."
    if several and of_scores:
        yield "A ranked score has a scale of its own, so its values are not directly comparable with another model’s."


def _names(models: Sequence[Validation]) -> str:
    return ", ".join(f"“{model.name}”" for model in models)
