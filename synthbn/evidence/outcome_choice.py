"""Which of a sheet's outcomes a model is about. Where the model file does not say, the user is asked."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from synthbn.evidence.corrections import correction
from synthbn.evidence.outcomes import (
    Studied,
    ask_of_blanks,
    check_labels,
    counted,
    is_near,
    keep_outcomes,
    outcome_groups,
    outcomes_of,
)
from synthbn.model.answers import Edit
from synthbn.model.comparison import orientation
from synthbn.model.evidence import LeftOut
from synthbn.model.finding import Counts, Finding, Means
from synthbn.model.outcome_names import is_bad_event, is_good_event, outcome_key
from synthbn.model.problems import Log, quoted
from synthbn.model.spec import Model, Outcome
from synthbn.model.text import fold, plural

_MOST_ANSWERS = 6
_TURNED: dict[int, Literal[-1, 0, 1]] = {1: -1, 0: 0, -1: 1}
_SAYS_NOTHING = ("outcome", "predicted outcome", "event", "y")
"""Names that do not tell whether the event is good or bad."""


def is_of_other_outcome(finding: Finding, model: Model) -> bool:
    """Whether the model file's own list rules the row out."""
    outcome = model.spec.outcome
    return bool(outcome.studied_as and finding.outcome) and outcome_key(finding.outcome) not in outcome.relations


def check_outcome_labels(model: Model, sheet: Sequence[Finding], log: Log) -> None:
    keys: dict[str, str] = {}
    for key, labels in model.spec.outcome.labels.items():
        check_labels(labels, sheet, model.at("outcome", key), log)
        for label in labels:
            if (earlier := keys.setdefault(outcome_key(label), key)) != key:
                message = f'"{label}" is under both {earlier} and {key}.'
                log.error("given-twice", message, model.at("outcome", key), "keep it in one of them.")


def choose_outcome(
    model: Model, findings: Sequence[Finding], log: Log, *, is_filtered: bool, uses_univariable: bool
) -> tuple[tuple[Finding, ...], tuple[LeftOut, ...]]:
    """The rows of the model's outcome, each turned to be about its event, and the rows left out.

    `is_filtered` says that a [filter] on the outcome has made the choice.
    """
    outcome = model.spec.outcome
    of_variables = [f for f in findings if f.variable in model.variables] or findings
    used = [f for f in of_variables if f.adjusted or uses_univariable] or of_variables
    if not any(f.outcome for f in findings):
        return tuple(findings), ()
    own = _own_labels(model, findings if is_filtered else used, log, is_filtered)
    listed = [*own, *(label for labels in outcome.labels.values() for label in labels)]
    if not listed:
        listed = [""]
    elif not is_filtered:
        _ask_of_blanks([f for f in used if not f.outcome], listed[0], log)
    # While the question is open, a note on which outcomes were used would be untrue.
    remarks = Log() if any(problem.code == "which-outcome" for problem in log.problems) else log
    kept, others = keep_outcomes(findings, listed, remarks)
    if not kept:
        fix = "choose another outcome, or loosen the filter."
        log.error("no-findings", f"No row on {quoted(listed)} is left.", model.at("outcome"), fix)
        log.stop_on_errors()
    if others or len(outcomes_of(kept)) > 1:
        remarks.note("outcomes", f"The outcomes used are {counted(outcomes_of(kept))}.")
    chosen = tuple(_as_listed(f, outcome) for f in kept)
    if not outcome.opposite_plus:
        _ask_of_directions(model, [f for f in chosen if f.is_inverted and f.direction], log)
    return chosen, others


def _own_labels(model: Model, used: Sequence[Finding], log: Log, is_filtered: bool) -> list[str]:
    """The sheet's names for the model's own event. While a question is open, they are those of its first answer."""
    outcome = model.spec.outcome
    unlisted = [f for f in used if f.outcome and outcome_key(f.outcome) not in outcome.relations]
    labels = [one.label for one in outcomes_of(unlisted)]
    namesakes = [label for label in labels if outcome_key(label) == outcome_key(outcome.name)]
    if "studied_as" in outcome.model_fields_set:
        if namesakes:
            message = f'The rows on "{namesakes[0]}" are left out, as studied_as does not list it.'
            add = Edit(("outcome",), {"studied_as": [*namesakes, *outcome.studied_as]})
            log.warn("own-outcome-left-out", message, model.at("outcome", "studied_as"), "to use them, list it.", add)
        return list(outcome.studied_as)
    if is_filtered or not labels or (len(labels) == 1 and (namesakes or not outcome.relations)):
        _ask_if_opposite(model, outcomes_of(unlisted), log)
        return labels
    groups = outcome_groups(unlisted, outcome.name)
    _ask_which(model, groups, namesakes, log)
    if not is_near(outcome.name, groups[0]):
        log.stop_on_errors()  # any further question might be about rows that will not be used
    return [one.label for one in groups[0]]


def _opposites(outcomes: Sequence[Studied], name: str) -> list[str]:
    """Under a name that says nothing, good events are opposite only beside others."""
    is_namesake = any(one.is_good_event and outcome_key(one.label) == outcome_key(name) for one in outcomes)
    if is_good_event(name) or is_namesake:
        return [one.label for one in outcomes if is_bad_event(one.label)]
    good = [one.label for one in outcomes if one.is_good_event]
    return [] if fold(name) in _SAYS_NOTHING and len(good) == len(outcomes) else good


def _choice(model: Model, outcomes: Sequence[Studied], meaning: str) -> Edit:
    outcome = model.spec.outcome
    opposite = _opposites(outcomes, outcome.name)
    keys = {"studied_as": [one.label for one in outcomes if one.label not in opposite]}
    return Edit(("outcome",), keys | ({"opposite": [*outcome.opposite, *opposite]} if opposite else {}), meaning)


def likely_choices(model: Model, groups: Sequence[Sequence[Studied]], namesakes: Sequence[str]) -> list[Edit]:
    answers = [
        _choice(model, group, f'for "{group[0].label}"{" and its like" * (len(group) > 1)}')
        for group in groups[:_MOST_ANSWERS]
    ]
    every = [one for group in groups for one in group]
    if len(groups[0]) > 1:
        alone = next((one for one in every if one.label in namesakes), groups[0][0])
        answers.insert(1, _choice(model, [alone], f'for "{alone.label}" alone'))
    if len(groups) > 1:
        answers.append(_choice(model, every, "to take them all as one"))
    return answers


def _ask_which(model: Model, groups: Sequence[Sequence[Studied]], namesakes: Sequence[str], log: Log) -> None:
    name, answers = model.spec.outcome.name, likely_choices(model, groups, namesakes)
    message = f'Which of the sheet\'s outcomes count as "{name}"? It has {"; ".join(map(counted, groups))}.'
    fix = "list those that do under studied_as, and any that mean not having the event under opposite."
    fix += " Under related, an outcome is indirect evidence." * ("related" in model.spec.outcome.labels)
    log.error("which-outcome", message, model.at("outcome"), fix, *answers)


def _ask_if_opposite(model: Model, outcomes: Sequence[Studied], log: Log) -> None:
    name, labels = model.spec.outcome.name, [one.label for one in outcomes]
    if opposite := _opposites(outcomes, name):
        log.error(
            "opposite-outcome",
            f'The model is of "{name}", but rows are on {quoted(opposite)}, which sounds like its opposite.',
            model.at("outcome"),
            "say which way their ratios run.",
            _choice(model, outcomes, f'if a ratio above 1 means less "{name}"'),
            Edit(("outcome",), {"studied_as": labels}, f'if a ratio above 1 means more "{name}"'),
        )


def _ask_of_blanks(blank: Sequence[Finding], label: str, log: Log) -> None:
    where = {"study": list(dict.fromkeys(f.study for f in blank)), "outcome": ""}
    same = correction(where, {"outcome": label}, f'if they are all on "{label}"')
    ask_of_blanks(blank, log, same, correction(where, None, "to leave them out"))


def _ask_of_directions(model: Model, inverted: Sequence[Finding], log: Log) -> None:
    """The sheet's help says that + is worse, but beside a ratio for remission it may well mean more remission."""
    bare = [
        f
        for f in inverted
        if f.variable in model.variables and not (f.log_ratio and orientation(f.contrast, model.variables[f.variable]))
    ]
    if bare:
        label = bare[0].outcome
        log.error(
            "opposite-direction",
            f'What does the direction + mean for "{label}"? It decides the effect in {plural(len(bare), "row")}.',
            bare[0].place,
            "say how it was typed.",
            Edit(("outcome",), {"opposite_plus": "worse"}, f'if + means doing worse, with less "{label}"'),
            Edit(("outcome",), {"opposite_plus": "more"}, f'if + means more "{label}"'),
        )


def _as_listed(finding: Finding, outcome: Outcome) -> Finding:
    key = outcome.relations.get(outcome_key(finding.outcome))
    if key == "opposite":
        return _inverted(finding, turns_direction=outcome.opposite_plus == "more")
    return replace(finding, is_related=True) if key == "related" else finding


def _inverted(f: Finding, *, turns_direction: bool) -> Finding:
    """A row on the opposite outcome, as it would be printed for the event itself."""
    counts = f.counts
    if counts:
        exposed, reference = counts.exposed_n, counts.reference_n
        counts = Counts(exposed - counts.exposed_events, exposed, reference - counts.reference_events, reference)
    return replace(
        f,
        is_inverted=True,
        estimate=f.estimate and 1 / f.estimate,
        lower=f.upper and 1 / f.upper,
        upper=f.lower and 1 / f.lower,
        counts=counts,
        means=f.means and Means(f.means.no_event_mean, f.means.no_event_sd, f.means.event_mean, f.means.event_sd),
        events=f.n - f.events if f.n and f.events is not None else None,
        direction=_TURNED[f.direction] if turns_direction else f.direction,
    )


def ask_of_inexact_inverses(findings: Sequence[Finding], log: Log) -> None:
    """For a method that uses the size of each ratio."""
    inexact = [f for f in findings if f.is_inexact_inverse]
    for label, measure in dict.fromkeys((one.label, f.measure) for one in outcomes_of(inexact) for f in one.findings):
        rows = [f for f in inexact if f.measure == measure and outcome_key(f.outcome) == outcome_key(label)]
        where = {"outcome": label, "measure": measure}
        log.error(
            "opposite-ratio",
            f'The {measure} for "{label}", in {plural(len(rows), "row")}, does not give the {measure} for the event '
            "itself. Only an odds ratio can be inverted.",
            rows[0].place,
            "type the 2x2 table in place of the ratio, or choose:",
            correction(where, {"measure": "OR"}, f'to take it for an odds ratio, which is close if "{label}" is rare'),
            correction(where, None, "to leave these rows out"),
        )
