"""The TRIPOD+AI checklist, numbered as in Collins et al. (BMJ 2024;385:e078378), with what a run can answer."""

from synthbn.model.disclosure import shown_count
from synthbn.model.text import plural
from synthbn.report.parts.manuscript.methods import unknown_factors
from synthbn.report.parts.validation import incomplete_patients
from synthbn.report.subject import Subject, Validated
from synthbn.report.tables import Rows
from synthbn.report.wording import cut_point, in_a_list, interval, share

_TOPICS = {
    "1": "Title", "2": "Abstract", "3a": "Clinical background", "3b": "Who and what it is for",
    "3c": "Known inequalities", "4": "Aims", "5a": "Where the data came from", "5b": "When they were collected",
    "6a": "Setting and centres", "6b": "Who was eligible", "6c": "Treatments", "7": "Cleaning the data",
    "8a": "Outcome and horizon", "8b": "Who judged the outcome", "8c": "Blinding of the outcome",
    "9a": "Choice of factors", "9b": "Definition of factors", "9c": "Who judged the factors", "10": "Why this size",
    "11": "Missing values", "12a": "Use and splitting of data", "12b": "Coding of factors",
    "12c": "How the model was built", "12d": "Handling of clusters", "12e": "Measures of performance",
    "12f": "How it was updated", "12g": "How risks were computed", "13": "Imbalanced outcomes", "14": "Fairness",
    "15": "Output and threshold", "16": "Development against evaluation data", "17": "Ethics", "18a": "Funding",
    "18b": "Competing interests", "18c": "Protocol", "18d": "Registration", "18e": "Access to data",
    "18f": "Access to code", "19": "Involving patients and the public", "20a": "Patient flow",
    "20b": "Patients’ characteristics", "20c": "Case mix against development data", "21": "Patients and events",
    "22": "The full model", "23a": "Performance", "23b": "Performance across clusters", "24": "Results of updating",
    "25": "What it means", "26": "Limitations", "27a": "Poor or missing inputs in use", "27b": "What users must do",
    "27c": "Next steps",
}  # fmt: skip


def tripod_rows(subject: Subject) -> Rows:
    answers = _of_model(subject) | (_of_validation(subject.validated) if subject.validated else {})
    if update := subject.update:
        answers["21"] = f"Update: {plural(update.patients, 'patient')}, {plural(update.events, 'event')}."
        answers["24"] = "See Results: The update."
    return [{"item": item, "topic": topic, "answer": answers.get(item, "")} for item, topic in _TOPICS.items()]


def _of_model(subject: Subject) -> dict[str, str]:
    network, period = subject.network, subject.scored.period
    answers = {
        "8a": f"“{network.outcome.name}”{f', over {period}' if period else ''}. Add how it was assessed.",
        "11": unknown_factors(network),
        "12b": "; ".join(f"{factor.name}: {', '.join(factor.states)}" for factor in network.factors) + ".",
        "12c": "See Methods: The model.",
        "12g": "By synthbn, " + ("from the model’s equation." if network.equation else "by exact inference."),
        "15": subject.scored.risk_meaning,
        "22": "network.json, as written by synthbn, holds the whole model. Say where readers can get it.",
        "27a": "Leave an unavailable factor unknown. A value that fits no state is refused.",
    }
    if network.equation and any(part.state is None for term in network.equation.terms for part in term):
        answers["12b"] = f"Measurements enter the equation as numbers where it has a term in them. {answers['12b']}"
    if network.evidence and network.evidence.findings:
        answers["9a"] = (
            "From the variables of the review: see Results: Evidence on each factor. Add why these were chosen."
        )
    if (learned := network.learned) and learned.performance:
        answers["12a"] = "All the patients served for learning, and for cross-validation."
        answers["21"] = f"Learning: {plural(learned.patients, 'patient')}."
        answers["23a"] = "See Results: Internal validation."
    if network.updates:
        answers["12f"] = "See Methods: Updating."
    return answers


def _of_validation(validated: Validated) -> dict[str, str]:
    first = validated.assessment.models[0]
    timed = first.over_time
    events = f"{timed.events_by_horizon:,} events by {timed.horizon}" if timed else plural(first.events, "event")
    simulated = f" {validated.simulated}".rstrip()
    models = validated.assessment.models
    thresholds = in_a_list(
        cut_point(one.threshold, one.calibrated) + f" for “{one.name}”" * (len(models) > 1) for one in models
    )
    return {
        "11": f"Excluded: {shown_count(first.excluded)} patients. An unknown factor was averaged over for "
        f"{incomplete_patients(first, validated.assessment)}.",
        "12e": "See Methods: Validation.",
        "15": f"{validated.networks[0].risk_meaning} The threshold was {thresholds}. Add why.",
        "20a": "See Results: Patients in the validation.",
        "20b": "See its table of patients. Add dates, treatments and any demographics that it lacks.",
        "21": f"Validation: {plural(first.n, 'patient')}, {events}.{simulated}",
        "23a": f"AUC {share(first.auc.estimate)} ({interval(first.auc)}). See Results: Performance.{simulated}",
    }
