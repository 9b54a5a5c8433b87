"""Which rows are about the same patients."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from synthbn.model.finding import Finding
from synthbn.model.text import fold

Sample = frozenset[str]
"""Some patients, as the cohorts that they come from. Two samples overlap if they have a cohort in common."""
Report = TypeVar("Report")

_EVERYBODY = re.compile(
    r"(the )?(all|overall|total|entire|whole|full|both|combined|pooled|main|everyone)( (study|combined|pooled))?"
    r"( (patients|participants|subjects|cases|cohorts?|population|sample|study|groups?|sexes|ages"
    r"|stages|analysis|set))?"
    r"( (combined|pooled|together))?( ?\(.*\))?|men and women|women and men|none|n/?a|-*"
)
_ROLE = re.compile(
    r"((internal|external) )?(training|test|testing|validation|derivation|development|discovery|replication|primary"
    r"|internal|external|cohort)( (cohort|set|sample|group))?( ?\w)?"
)
_AND = re.compile(r" ?[+&/,;] ?| and ")


def is_everybody(label: str) -> bool:
    """Whether a cohort or subgroup is all of a paper's patients. A blank is."""
    return bool(_EVERYBODY.fullmatch(fold(label)))


class Cohorts:
    """One study's rows share patients unless their cohorts differ. Two studies do only through a shared cohort."""

    def __init__(self, findings: Iterable[Finding]) -> None:
        self._labels: dict[str, dict[str, str]] = defaultdict(dict)
        self._sizes: dict[tuple[str, str], set[int]] = defaultdict(set)
        for f in findings:
            labels = self._labels[fold(f.study)]
            if f.cohort and not is_everybody(f.cohort):
                labels.setdefault(fold(f.cohort), f.cohort)
                self._sizes[fold(f.study), fold(f.cohort)].update([f.n] if f.n else [])
        self._known = {name for labels in self._labels.values() for name in labels}
        self._own = {
            study: {part for name in labels for part in self._parts(name)} for study, labels in self._labels.items()
        }
        self._samples: dict[tuple[str, str, int | None], Sample] = {}
        self._merged: dict[str, str] = {}
        for study, names in self._own.items():
            if len(names) == 1:  # so that a cohort may also go by the name of a study that reports it
                self._merged[self._root(study)] = self._root(min(names))

    def _parts(self, name: str) -> list[str]:
        parts = _AND.split(name)
        return parts if self._known.issuperset(parts) else [name]

    def _root(self, key: str) -> str:
        while (above := self._merged.setdefault(key, key)) != key:
            self._merged[key] = self._merged[above]
            key = above
        return key

    def has_several(self, study: str) -> bool:
        return len(self._own.get(fold(study), ())) > 1

    def labels(self, study: str) -> list[str]:
        return [label for name, label in self._labels.get(fold(study), {}).items() if len(self._parts(name)) == 1]

    def sample(self, study: str, cohort: str) -> Sample:
        paper = fold(study)
        if not self.has_several(study):
            root = self._root(paper)
            return self.sample(root, "") if self.has_several(root) else frozenset({root})
        names = self._own[paper] if is_everybody(cohort) else self._parts(fold(cohort))
        # One paper's "validation cohort" is not another's.
        return frozenset(f"{paper}: {name}" if _ROLE.fullmatch(name) else self._root(name) for name in names)

    def of(self, finding: Finding) -> Sample:
        if (key := (finding.study, finding.cohort, finding.n)) not in self._samples:
            self._samples[key] = self.sample(finding.study, self.label(finding) or "")
        return self._samples[key]

    def label(self, finding: Finding) -> str | None:
        """The row's cohort. A blank among several is told by its n, or else is None."""
        if not self.has_several(finding.study):
            return next(iter(self.labels(finding.study)), "")
        if finding.cohort:
            return finding.cohort
        sizes = {label: self._sizes[fold(finding.study), fold(label)] for label in self.labels(finding.study)}
        as_large = [label for label, typed in sizes.items() if finding.n in typed]
        if len(as_large) == 1:
            return as_large[0]
        is_sum = all(sizes.values()) and finding.n == sum(map(max, sizes.values()))
        return "all" if is_sum else None

    def filled(self, finding: Finding) -> Finding:
        label = self.label(finding) or ""
        return finding if label == finding.cohort else replace(finding, cohort=label)

    def name(self, study: str, cohort: str) -> str:
        """Each of a paper's cohorts is a study of its own."""
        return f"{study} ({cohort or 'all'})" if self.has_several(study) else study


def with_speakers(reports: Sequence[Report], sample: Callable[[Report], Sample]) -> Iterator[tuple[Report, Report]]:
    """Each report, best first, with the one that speaks for its patients: itself, unless a better one has some."""
    speakers: dict[str, Report] = {}
    for report in reports:
        cohorts = sorted(sample(report))
        speaker = next((speakers[cohort] for cohort in cohorts if cohort in speakers), report)
        if speaker is report:
            speakers |= dict.fromkeys(cohorts, report)
        yield report, speaker
