"""The outcomes that a sheet's rows are about."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from synthbn.evidence.row_numbers import rows_of
from synthbn.evidence.selection import left_out
from synthbn.evidence.study_details import with_study_details
from synthbn.model.answers import Answer
from synthbn.model.evidence import LeftOut
from synthbn.model.finding import Finding
from synthbn.model.outcome_names import GOOD_EVENT, is_bare_survival, is_good_event, outcome_key, topics
from synthbn.model.problems import Log, Place, quoted, suggest
from synthbn.model.text import fold, plural


@dataclass(frozen=True)
class Studied:
    """One outcome, under its commonest spelling. The label is empty for rows that name none."""

    label: str
    findings: tuple[Finding, ...]

    @property
    def is_good_event(self) -> bool:
        """A hazard ratio for survival is that of death, but an odds or risk ratio is likely that of living."""
        measures = {finding.ratio_measure for finding in self.findings} - {""}
        return is_good_event(self.label) or (is_bare_survival(self.label) and bool(measures & {"OR", "RR"}))

    @property
    def topics(self) -> frozenset[str]:
        return GOOD_EVENT if self.is_good_event else topics(self.label)


def outcomes_of(findings: Iterable[Finding]) -> list[Studied]:
    """The outcome with the most rows comes first."""
    by_key: dict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        by_key[outcome_key(finding.outcome)].append(finding)
    outcomes = [Studied(Counter(f.outcome for f in rows).most_common(1)[0][0], tuple(rows)) for rows in by_key.values()]
    return sorted(outcomes, key=lambda outcome: -len(outcome.findings))


def outcome_groups(findings: Iterable[Finding], name: str = "") -> list[list[Studied]]:
    """The named outcomes, with near ones together. First comes the group likeliest to be the outcome called `name`."""
    groups: list[list[Studied]] = []
    for outcome in outcomes_of(f for f in findings if f.outcome):
        near = [group for group in groups if any(outcome.topics & other.topics for other in group)]
        groups = [group for group in groups if group not in near]
        groups.append([*(other for group in near for other in group), outcome])

    def unlikeliness(group: list[Studied]) -> tuple[bool, bool, int]:
        return not is_near(name, group), group[0].is_good_event, -sum(len(one.findings) for one in group)

    return sorted(groups, key=unlikeliness)


def is_near(label: str, group: Iterable[Studied]) -> bool:
    return any(topics(label) & outcome.topics for outcome in group)


def counted(outcomes: Iterable[Studied]) -> str:
    labelled = ((f'"{one.label}"' if one.label else "none named", len(one.findings)) for one in outcomes)
    return ", ".join(f"{label} ({plural(rows, 'row')})" for label, rows in labelled)


def with_outcomes_filled(findings: Sequence[Finding]) -> list[Finding]:
    """An outcome typed once, above the rows that it is for, is given to them. Other blanks stay blank."""
    filled = list(findings)
    studies: dict[str, list[int]] = defaultdict(list)
    is_for_whole_sheet = not any(f.outcome for f in findings[1:])
    for i, finding in enumerate(findings):
        studies["" if is_for_whole_sheet else finding.study].append(i)
    for rows in studies.values():
        if _is_typed_once([findings[i] for i in rows]):
            for above, i in pairwise(rows):
                filled[i] = replace(filled[i], outcome=filled[i].outcome or filled[above].outcome)
    return filled


def _is_typed_once(rows: Sequence[Finding]) -> bool:
    """Whether each label heads a block of blanks, and no block has a second result for one contrast."""
    if not rows[0].outcome or any(above.outcome and below.outcome for above, below in pairwise(rows)):
        return False
    contrasts: set[object] = set()
    for f in rows:
        contrast = f.study, f.variable, fold(f.comparison), f.cohort, f.subgroup, f.model, f.adjusted, f.adjusted_for
        if f.outcome:
            contrasts.clear()
        elif f.comparison and contrast in contrasts:
            return False
        contrasts.add(contrast)
    return True


def ask_of_blanks(blank: Sequence[Finding], log: Log, *answers: Answer) -> None:
    """`blank` are rows with no outcome, in a sheet where others have one."""
    if blank:
        studies = quoted(dict.fromkeys(f.study for f in blank))
        message = f"The outcome is blank in {rows_of(blank)}, of {studies}, though others name one."
        log.error("blank-outcome", message, blank[0].place, "type the outcome in each of these rows.", *answers)


def check_labels(labels: Iterable[str], findings: Sequence[Finding], place: Place, log: Log) -> None:
    known = {outcome_key(one.label): one.label for one in outcomes_of(findings) if one.label}
    for label in labels:
        if outcome_key(label) not in known:
            fix = suggest(label, known.values()) if known else 'the sheet names none: fill its column "outcome".'
            log.error("unknown-outcome", f'No row has the outcome "{label}".', place, fix)


def keep_outcomes(
    findings: Sequence[Finding], labels: Iterable[str], log: Log
) -> tuple[tuple[Finding, ...], tuple[LeftOut, ...]]:
    """The rows of these outcomes, and the others."""
    keys = set(map(outcome_key, labels))
    others = [f for f in findings if outcome_key(f.outcome) not in keys]
    if others:
        findings = with_study_details(findings, log)
        message = f"Left out: {plural(len(others), 'row')} of other outcomes: {counted(outcomes_of(others))}."
        log.note("other-outcomes", message)
    kept = tuple(f for f in findings if outcome_key(f.outcome) in keys)
    return kept, tuple(replace(left_out(f, "other-outcome"), outcome=f.outcome) for f in others)
