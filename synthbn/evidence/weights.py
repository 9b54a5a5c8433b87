"""The two-stage weights of Zhao and Weng (2011), as adapted by Bradley et al. (PLoS One 2019;14:e0222270).

original weight = significant studies / studies that tested the variable
weight          = original weight x patients in those studies / patients in all studies
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from synthbn.evidence.direction import Leaning, in_words, leanings
from synthbn.evidence.selection import adjusted_only, cohort_keys, left_out
from synthbn.model.answers import Option
from synthbn.model.evidence import Evidence, LeftOut, Ranking, Vote, Weight
from synthbn.model.finding import Finding
from synthbn.model.problems import NOWHERE, Log, Place, quoted
from synthbn.model.text import fold, plural
from synthbn.model.variable import Variable


@dataclass(frozen=True)
class _Report:
    study: str
    cohort: str
    n: int
    year: int

    @property
    def precedence(self) -> tuple[int, int, str]:
        """The largest report of a cohort speaks for it; of two as large, the later."""
        return -self.n, -self.year, fold(self.study)


def verdict(finding: Finding, alpha: float | None) -> bool | None:
    """A row's vote. With an alpha, its p decides where it can."""
    decided = None if alpha is None else finding.verdict_at(alpha)
    return finding.verdict if decided is None else decided


def weigh(findings: Sequence[Finding], variables: Mapping[str, Variable], alpha: float | None, log: Log) -> Evidence:
    """Rank every variable of the sheet. `variables` only lends states, to tell which way a finding points."""
    adjusted, dropped = adjusted_only(findings, log)
    voting = _voting(adjusted, alpha, dropped, log)
    reports = _reports(voting, findings)
    rows: dict[str, dict[str, list[Finding]]] = defaultdict(lambda: defaultdict(list))
    for finding in voting:
        rows[finding.variable][finding.study].append(finding)
        if not reports[finding.study].n:
            dropped.append(left_out(finding, "no-n"))
    if unsized := [report.study for report in reports.values() if not report.n]:
        message = f"{plural(len(unsized), 'study', 'studies')} with no n cannot be weighted: {quoted(unsized)}."
        log.warn("no-size", message, fix="fill in the column n.")
    speakers = _speakers(list(reports.values()))
    if not speakers:
        fix = "give at least one adjusted row an n, and a verdict, p value or interval."
        message = "No study can be weighted."
        log.error("no-findings", message, Place(findings[0].place.file) if findings else Place(), fix)
        log.stop_on_errors()
    total = sum(report.n for report in speakers.values())
    weights = [_weight(name, by_study, reports, variables.get(name), alpha, total) for name, by_study in rows.items()]
    ranked = sorted(
        (w for w in weights if w.tested),
        key=lambda w: (-Fraction(w.significant * w.patients, w.tested), -w.patients, fold(w.variable)),
    )
    ranking = Ranking(tuple(replace(w, rank=i) for i, w in enumerate(ranked, 1)), len(speakers), total, alpha)
    return Evidence(tuple(findings), ranking, tuple(sorted(dropped, key=lambda row: row.place.row or 0)))


def can_weigh(findings: Sequence[Finding]) -> bool:
    sized = {f.study for f in findings if f.n}
    return any(f.adjusted and f.verdict is not None and f.study in sized for f in findings)


def warn_of_disputes(weights: Sequence[Weight], log: Log) -> None:
    if disputed := [weight.variable for weight in weights if weight.disagree]:
        message = f"Significant studies disagree on the direction of {quoted(disputed)}."
        log.warn("disputed", message, NOWHERE, "look at each study's vote.", Option("votes", True, command="rank"))


def _voting(findings: Sequence[Finding], alpha: float | None, dropped: list[LeftOut], log: Log) -> list[Finding]:
    voting = [f for f in findings if verdict(f, alpha) is not None]
    silent = [left_out(f, "no-vote") for f in findings if verdict(f, alpha) is None]
    dropped += silent
    if silent:
        rows = plural(len(silent), "row")
        log.note("no-vote", f"No vote comes from {rows} with no verdict, and no p value or interval that decides.")
    if alpha is not None and (undecided := sum(f.verdict_at(alpha) is None for f in voting)):
        rows = plural(undecided, "row")
        log.note("own-verdict", f"At alpha {alpha:g}, {rows} kept the study's own verdict: no p value can decide.")
    return voting


def _reports(voting: Sequence[Finding], findings: Sequence[Finding]) -> dict[str, _Report]:
    cohorts = cohort_keys(findings)
    sizes: dict[str, tuple[bool, int]] = defaultdict(lambda: (False, 0))
    years: dict[str, int] = defaultdict(int)
    for f in findings:
        years[f.study] = max(years[f.study], f.year or 0)
        if f.n:  # a univariable row's n is used only where the study has no other
            sizes[f.study] = max(sizes[f.study], (f.adjusted, f.n))
    return {f.study: _Report(f.study, cohorts[f.study], sizes[f.study][1], years[f.study]) for f in voting}


def _speakers(reports: Sequence[_Report]) -> dict[str, _Report]:
    """The report that counts for each cohort."""
    return {r.cohort: r for r in sorted(reports, key=lambda r: r.precedence, reverse=True) if r.n}


def _weight(
    name: str,
    rows: Mapping[str, list[Finding]],
    reports: Mapping[str, _Report],
    variable: Variable | None,
    alpha: float | None,
    total: int,
) -> Weight:
    speakers = _speakers([reports[study] for study in rows])
    votes = []
    leaners: dict[Leaning, set[str]] = defaultdict(set)
    for study, findings in rows.items():
        report = reports[study]
        significant = [f for f in findings if verdict(f, alpha)]
        leaning = leanings(significant, variable)
        for way in leaning:
            leaners[way].add(study)
        speaker = speakers[report.cohort] if report.n else report
        same_cohort_as = "" if speaker is report else speaker.study
        cohort = next((f.cohort for f in findings if f.cohort), "")
        places = tuple(f.place for f in findings)
        direction = in_words(leaning, variable)
        votes.append(Vote(study, cohort, report.n or None, bool(significant), direction, places, same_cohort_as))
    counted = [vote for vote in votes if vote.is_counted]
    tested, agreed, patients = len(counted), sum(v.significant for v in counted), sum(v.n or 0 for v in counted)
    disagree = any(
        len(up | leaners[scale, -1]) > 1 for (scale, sign), up in leaners.items() if sign > 0 and (scale, -1) in leaners
    )
    share = agreed / tested if tested else 0.0
    return Weight(0, name, tested, agreed, patients, share, share * patients / total, disagree, tuple(votes))
