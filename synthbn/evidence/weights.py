"""The two-stage weights of Zhao and Weng (2011), as adapted by Bradley et al. (PLoS One 2019;14:e0222270).

original weight = significant studies / studies that tested the variable
weight          = original weight x patients in those studies / patients in all studies
"""

from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from synthbn.evidence.direction import Leaning, in_words, leanings
from synthbn.evidence.selection import adjusted_only, left_out
from synthbn.evidence.speakers.choice import Speakers, has_estimate
from synthbn.evidence.speakers.cohorts import Cohorts, Sample, is_everybody, with_speakers
from synthbn.evidence.speakers.subgroups import parts_of
from synthbn.model.answers import Option
from synthbn.model.evidence import Evidence, LeftOut, Ranking, Vote, Weight
from synthbn.model.finding import Finding
from synthbn.model.problems import NOWHERE, Log, Place, quoted
from synthbn.model.text import fold, plural
from synthbn.model.variable import Variable


@dataclass(frozen=True)
class _Report:
    """A paper's account of one cohort."""

    study: str
    cohort: str
    sample: Sample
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


def weigh(
    findings: Sequence[Finding],
    variables: Mapping[str, Variable],
    alpha: float | None,
    log: Log,
    needed: Container[str] | None = None,
) -> Evidence:
    """Rank every variable of the sheet. `variables` only lends states, to tell which way a finding points.

    `needed` names the variables worth a question, if not all are.
    """
    voting, dropped = voting_rows(findings, variables, alpha, log, needed)
    cohorts = Cohorts(findings)
    reports = _reports(voting, findings, cohorts)
    rows: dict[str, dict[_Report, list[Finding]]] = defaultdict(lambda: defaultdict(list))
    for finding in voting:
        report = reports[finding.study, cohorts.of(finding)]
        rows[finding.variable][report].append(finding)
        if not report.n:
            dropped.append(left_out(finding, "no-n"))
    if unsized := [cohorts.name(report.study, report.cohort) for report in reports.values() if not report.n]:
        message = f"{plural(len(unsized), 'study', 'studies')} with no n cannot be weighted: {quoted(unsized)}."
        log.warn("no-size", message, fix="fill in the column n.")
    speakers = _independent([report for report in reports.values() if report.n])
    if not speakers:
        fix = "give at least one adjusted row an n, and a verdict, p value or interval."
        message = "No study can be weighted."
        log.error("no-findings", message, Place(findings[0].place.file) if findings else Place(), fix)
        log.stop_on_errors()
    total = sum(report.n for report in speakers)
    weights = [_weight(name, by_report, variables.get(name), alpha, total) for name, by_report in rows.items()]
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


def voting_rows(
    findings: Sequence[Finding],
    variables: Mapping[str, Variable],
    alpha: float | None,
    log: Log,
    needed: Container[str] | None = None,
) -> tuple[list[Finding], list[LeftOut]]:
    """The rows that speak for their study and have a verdict, and the others."""
    adjusted, dropped = adjusted_only(findings, log)
    speakers = Speakers(findings, variables, log, vote=lambda f: verdict(f, alpha), needed=needed)
    voting = speakers.choose(_with_verdicts(adjusted, alpha, dropped, log))
    return voting, [*dropped, *speakers.left_out]


def _with_verdicts(findings: Sequence[Finding], alpha: float | None, dropped: list[LeftOut], log: Log) -> list[Finding]:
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


def _reports(
    voting: Sequence[Finding], findings: Sequence[Finding], cohorts: Cohorts
) -> dict[tuple[str, Sample], _Report]:
    sizes: dict[tuple[str, Sample], tuple[bool, int]] = defaultdict(lambda: (False, 0))
    years: dict[str, int] = defaultdict(int)
    for f in (*findings, *voting):  # joined subgroups are larger than any row
        years[f.study] = max(years[f.study], f.year or 0)
        if f.n:  # a univariable row's n is used only where the study has no other
            key = f.study, cohorts.of(f)
            sizes[key] = max(sizes[key], (f.adjusted, f.n))
    labels = {(f.study, cohorts.of(f)): f.cohort for f in voting}
    return {
        (study, sample): _Report(study, label, sample, sizes[study, sample][1], years[study])
        for (study, sample), label in labels.items()
    }


def _independent(reports: Sequence[_Report]) -> list[_Report]:
    """Reports that hold each patient once. One on several cohorts stands in only if their own have fewer patients."""
    largest = sorted(reports, key=lambda report: report.precedence)
    orders = sorted(largest, key=lambda report: len(report.sample)), largest
    choices = (
        [report for report, speaker in with_speakers(order, lambda report: report.sample) if speaker is report]
        for order in orders
    )
    return max(choices, key=lambda chosen: sum(report.n for report in chosen))


def _overruled(rows: Mapping[_Report, list[Finding]], alpha: float | None) -> set[_Report]:
    """The reports with a bare verdict that another's estimate on the same patients contradicts."""
    votes = {report: any(verdict(f, alpha) for f in own) for report, own in rows.items()}
    estimated = {report for report, own in rows.items() if any(map(has_estimate, own))}
    shown = {(cohort, votes[report]) for report in estimated for cohort in report.sample}
    bare = rows.keys() - estimated
    return {report for report in bare if any((cohort, not votes[report]) in shown for cohort in report.sample)}


def _weight(
    name: str, rows: Mapping[_Report, list[Finding]], variable: Variable | None, alpha: float | None, total: int
) -> Weight:
    overruled = _overruled(rows, alpha)
    sized = sorted(
        (report for report in rows if report.n),
        key=lambda report: (not any(f.preferred for f in rows[report]), report in overruled, report.precedence),
    )
    speakers = dict(with_speakers(sized, lambda report: report.sample))
    votes = []
    leaners: dict[Leaning, set[_Report]] = defaultdict(set)
    for report, findings in rows.items():
        significant = [f for f in findings if verdict(f, alpha)]
        leaning = leanings(significant, variable)
        for way in leaning:
            leaners[way].add(report)
        speaker = speakers.get(report, report)
        vote = Vote(
            study=report.study,
            cohort=report.cohort,
            n=report.n or None,
            significant=bool(significant),
            direction=in_words(leaning, variable),
            rows=tuple(part.place for f in findings for part in parts_of(f)),
            same_cohort_as="" if speaker is report else speaker.study,
            subgroup=" + ".join(dict.fromkeys(f.subgroup for f in findings if not is_everybody(f.subgroup))),
        )
        votes.append(vote)
    counted = [vote for vote in votes if vote.is_counted]
    tested, agreed, patients = len(counted), sum(v.significant for v in counted), sum(v.n or 0 for v in counted)
    disagree = any(
        len(up | leaners[scale, -1]) > 1 for (scale, sign), up in leaners.items() if sign > 0 and (scale, -1) in leaners
    )
    share = agreed / tested if tested else 0.0
    return Weight(0, name, tested, agreed, patients, share, share * patients / total, disagree, tuple(votes))
