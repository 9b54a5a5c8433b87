"""What each of a sheet's outcomes counts as, and the edits that say so."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from synthbn.evidence.outcome_choice import likely_choices
from synthbn.evidence.outcomes import outcome_groups, outcomes_of
from synthbn.model.answers import Edit
from synthbn.model.finding import Finding
from synthbn.model.outcome_names import outcome_key
from synthbn.model.problems import Problem, refusal
from synthbn.model.spec import Model

ROLES = {"studied_as": "Counts as the outcome", "related": "Related", "opposite": "Opposite", "left_out": "Left out"}
"""All but the last are keys of [outcome]."""


@dataclass(frozen=True)
class Label:
    text: str
    rows: int
    studies: int
    role: str
    """Empty while the user has yet to say."""


@dataclass(frozen=True)
class Outcomes:
    labels: list[Label]
    unnamed_rows: int
    groups: list[dict[str, str]]
    """Ready-made choices: each gives a role to the labels that it keeps."""

    @property
    def is_open(self) -> bool:
        return any(not label.role for label in self.labels)


def outcomes_in(model: Model, findings: Sequence[Finding], kept: Collection[str], asked: Sequence[Problem]) -> Outcomes:
    outcome = model.spec.outcome
    is_open = any(problem.code in ("which-outcome", "opposite-outcome") for problem in asked)
    named = [f for f in findings if f.outcome]
    labels = {}
    for one in outcomes_of(named):
        key = outcome_key(one.label)
        unlisted = "" if is_open else "studied_as" if key in kept else "left_out"
        studies = len({f.study for f in one.findings})
        labels[key] = Label(one.label, len(one.findings), studies, outcome.relations.get(key, unlisted))
    groups = _groups(model, named) if len(labels) > 1 else []
    for role, texts in outcome.labels.items():
        for text in texts:
            labels.setdefault(outcome_key(text), Label(text, 0, 0, role))
    return Outcomes(list(labels.values()), len(findings) - len(named), groups)


def _groups(model: Model, findings: Sequence[Finding]) -> list[dict[str, str]]:
    """As they would be offered if nothing had been chosen yet."""
    outcome = model.spec.outcome.model_copy(update={"opposite": ()})
    fresh = replace(model, spec=model.spec.model_copy(update={"outcome": outcome}))
    namesakes = [f.outcome for f in findings if outcome_key(f.outcome) == outcome_key(outcome.name)]
    choices = likely_choices(fresh, outcome_groups(findings, outcome.name), namesakes)
    return [{label: role for role, labels in choice.keys.items() for label in labels} for choice in choices]


def with_role(outcomes: Outcomes, label: str, role: str) -> Edit:
    return choosing(outcomes, {each.text: each.role for each in outcomes.labels} | {label: role})


def choosing(outcomes: Outcomes, roles: Mapping[str, str]) -> Edit:
    """A label that is not in `roles` is left out."""
    lists = {key: [label for label, role in roles.items() if role == key] for key in ROLES if key != "left_out"}
    is_any_kept = bool(lists["studied_as"] or lists["opposite"])
    if not is_any_kept and all(label.rows for label in outcomes.labels):
        fix = "first choose the one that counts as the outcome."
        raise refusal("no-findings", "No outcome of the sheet would count.", fix=fix)
    keys: dict[str, list[str] | None] = {key: labels or None for key, labels in lists.items()}
    return Edit(("outcome",), keys | ({"studied_as": lists["studied_as"]} if is_any_kept else {}))
