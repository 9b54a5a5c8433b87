"""The outcomes that a sheet's rows are about."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from synthbn.model.finding import Finding
from synthbn.model.outcome_names import outcome_key


@dataclass(frozen=True)
class Studied:
    """One outcome, under its commonest spelling. The label is empty for rows that name none."""

    label: str
    findings: tuple[Finding, ...]


def outcomes_of(findings: Iterable[Finding]) -> list[Studied]:
    """The outcome with the most rows comes first."""
    by_key: dict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        by_key[outcome_key(finding.outcome)].append(finding)
    outcomes = [Studied(Counter(f.outcome for f in rows).most_common(1)[0][0], tuple(rows)) for rows in by_key.values()]
    return sorted(outcomes, key=lambda outcome: -len(outcome.findings))
