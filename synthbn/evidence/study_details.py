"""What a sheet says once of a whole study."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from synthbn.evidence.speakers.cohorts import Cohorts, is_everybody
from synthbn.model.finding import Finding
from synthbn.model.problems import Log, quoted


def with_study_details(findings: Sequence[Finding], log: Log) -> list[Finding]:
    """What is typed once holds for the whole study, and must outlive the row that it was typed on.

    That is a year, a cohort, a lone n, and any further column filled only on studies' first rows, such as risk of bias.
    """
    years = {f.study: f.year for f in findings if f.year}
    cohorts = Cohorts(findings)
    sized = Counter(f.study for f in findings if f.n)
    of_everybody = (f for f in findings if is_everybody(f.subgroup) and not cohorts.has_several(f.study))
    sizes = {f.study: f.n for f in of_everybody if f.n and sized[f.study] == 1}
    first = {f.study: f for f in reversed(findings)}
    later = [f for f in findings if f is not first[f.study]]
    once = {name for f in later for name, text in first[f.study].extra.items() if text}
    once -= {name for f in later for name, text in f.extra.items() if text}
    if once:
        message = f"Typed only on studies' first rows, so taken to hold for all their rows: {quoted(sorted(once))}."
        log.note("filled-down", message)
    return [
        replace(
            f,
            n=f.n or sizes.get(f.study),
            year=f.year or years.get(f.study),
            cohort=f.cohort or cohorts.label(f) or "",
            extra=f.extra | {name: first[f.study].extra.get(name, "") for name in sorted(once)},
        )
        for f in findings
    ]
