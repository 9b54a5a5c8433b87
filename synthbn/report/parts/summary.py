"""What a reader must know first, in plain words."""

from collections.abc import Iterator

from synthbn.methods.account import Account, Citations
from synthbn.methods.protocol import method_named
from synthbn.model.network import Network
from synthbn.model.text import plural
from synthbn.report.section import Section
from synthbn.report.subject import Subject
from synthbn.report.wording import decimal, in_a_list, share
from synthbn.validation.summary import ENOUGH_EVENTS, Validation

_MOST_NAMED = 12
_EARLIER_USES = {
    "learned": "These same patients, with their outcomes, had trained {}, which the validation therefore flatters.",
    "updated": "These same patients had updated {}, which the validation therefore flatters.",
    "reference": "These same patients gave the mix of factors for {}, so the test is not wholly independent.",
}


def sections(subject: Subject) -> Iterator[Section]:
    account = method_named(subject.network.method).account(subject.network, Citations())
    values = {
        "warning": subject.simulated,
        "not_for_sharing": subject.not_for_sharing,
        "predicts": _predicts(subject),
        "evidence": list(_evidence(subject.network, account)),
        "performance": list(_performance(subject)),
        "limits": limits(subject),
        "warnings": sum(note.level == "warning" for note in subject.notes),
    }
    yield Section("overview", "", values)


def limits(subject: Subject) -> list[str]:
    account = method_named(subject.network.method).account(subject.network, Citations())
    return [*_model_limits(subject.network, account), *_validation_limits(subject)]


def _predicts(subject: Subject) -> str:
    network, names = subject.network, [factor.name for factor in subject.network.factors]
    listed = ", ".join(names[:_MOST_NAMED]) + f" and {len(names) - _MOST_NAMED} more" * (len(names) > _MOST_NAMED)
    gives = "estimates a patient’s risk of" if network.calibrated else "ranks patients from low to high on"
    outcome = "the event" if network.outcome.name == "event" else f"“{network.outcome.name}”"
    text = f"It {gives} {outcome}, from {plural(len(names), 'factor')}: {listed}."
    if (timeline := network.timeline) and len(timeline.times) > 1:
        text += f" It gives risks over time, up to {timeline.label(float(timeline.times[-1]))}."
    if others := [f"“{node.name}”" for node in network.outcomes[1:]]:
        text += f" The network also predicts {', '.join(others)}."
    return text


def _evidence(network: Network, account: Account) -> Iterator[str]:
    yield from account.rests_on
    if updates := len(network.updates):
        yield f"It was then updated with local patients, from {plural(updates, 'cohort')}."


def _performance(subject: Subject) -> Iterator[str]:
    if validated := subject.validated:
        first, *others = validated.assessment.models
        timed = first.over_time
        events = f"{timed.events_by_horizon:,} had the event by {timed.horizon}" if timed else ""
        who = plural(first.n, "simulated patient" if validated.simulated else "patient")
        own = "its own training data, " * validated.is_on_training_data
        yield (
            f"It was tested on {own}{who} ({validated.cohort.name}), of whom "
            f"{events or f'{first.events:,} had the event'}. {_discrimination(first)}"
        )
        if sentence := _calibration(first):
            yield sentence
        if others:
            areas = "; ".join(f"{share(model.auc.estimate, 2)} for “{model.name}”" for model in others)
            yield f"This page describes “{first.name}”. On the same patients, the other AUCs were: {areas}."
    for check in subject.network.learned.performance if subject.network.learned else ():
        yield (
            f"In cross-validation on its own {plural(check.patients, 'patient')}, the AUC for “{check.outcome}” was "
            f"{share(check.auc, 2)} and the Brier score {share(check.brier)}. That is only an internal check."
        )
    if update := subject.update:
        after = {change.measure: change.after for change in update.changes}
        yield (
            f"In cross-validation on the update’s own {plural(update.patients, 'patient')}, the AUC was "
            f"{share(after['auc'], 2)} and the Brier score {share(after['brier'])}. That is only an internal check."
        )


def _discrimination(model: Validation) -> str:
    area = model.auc
    span = "" if area.lower is None else f", 95% interval {share(area.lower, 2)} to {share(area.upper, 2)}"
    text = (
        f"Of two patients, one with the event and one without, it put the right one higher {100 * area.estimate:.0f} "
        f"times in 100, counting a tie as half (AUC {share(area.estimate, 2)}{span}). A coin would manage 50."
    )
    if area.upper is not None and area.upper < 0.5:
        return f"{text} It did worse than chance."
    if area.lower is None or area.lower <= 0.5:
        return f"{text} These patients do not show that it does better than chance."
    return text


def _calibration(model: Validation) -> str:
    ratio = model.calibration.observed_expected if model.calibration else None
    if ratio is None or ratio.estimate is None or ratio.lower is None or ratio.upper is None:
        return ""
    estimate, lower, upper = (decimal(100 * end, 0) for end in (ratio.estimate, ratio.lower, ratio.upper))
    if ratio.lower <= 1 <= ratio.upper:
        verdict = "Chance could explain any difference."
    else:
        # An end that rounds to 100 would seem to contradict a plain verdict.
        doubt = ", though chance could very nearly explain it" * ("100" in (lower, upper))
        verdict = f"On average its risks were too {'low' if ratio.estimate > 1 else 'high'}{doubt}."
    return f"For every 100 events that it predicted, there were {estimate} (95% interval {lower} to {upper}). {verdict}"


def _model_limits(network: Network, account: Account) -> Iterator[str]:
    yield "It shows associations. Changing a factor in a patient need not change that patient’s risk."
    yield from account.limits
    if needed := len(network.must_be_entered):
        yield f"No prevalence was given for {plural(needed, 'factor')}. While one is unknown, it gives only a range."
    elif guessed := sum(node.lacks_prevalence for node in network.nodes):
        yield f"No prevalence was given for {plural(guessed, 'factor')}, so an unknown value is only a rough guess."


def _validation_limits(subject: Subject) -> Iterator[str]:
    if not (validated := subject.validated):
        return
    first = validated.assessment.models[0]
    timed = first.over_time
    events = timed.events_by_horizon if timed else first.events
    others = first.n - events - validated.assessment.flow.outcomes.get("censored", 0)
    for use, sentence in _EARLIER_USES.items():
        if names := [f"“{name}”" for name, its in validated.uses.items() if its == use]:
            yield sentence.format(in_a_list(names) if len(subject.networks) > 1 else "the model")
    if min(events, others) < ENOUGH_EVENTS:
        few = f"{plural(min(events, others), 'patient')} {'with' if events <= others else 'without'} the event"
        yield f"The cohort has only {few}, where {ENOUGH_EVENTS} are advised, so its figures are loose."
    yield "It was tested here on one cohort, and may do differently elsewhere."
