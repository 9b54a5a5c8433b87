"""The table of the studies, and the map of what each found."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from synthbn.evidence.corrections import cell_of
from synthbn.model.evidence import Evidence
from synthbn.model.finding import Finding
from synthbn.report import tables
from synthbn.report.parts.evidence.trail import source_of
from synthbn.report.section import Section
from synthbn.report.tables import Rows

_DETAILS = ("country", "design", "study design", "setting", "population", "outcome", "follow-up", "follow up")
_MARKS = {
    "significant": "●",
    "not significant": "○",
    "significant, not counted": "(●)",
    "not significant, not counted": "(○)",
    "no vote": "–",
}
_MOST_STUDIES, _MOST_VARIABLES = 100, 30


def sections(evidence: Evidence, factors: Sequence[str]) -> Iterator[Section]:
    studies = _study_rows(evidence.findings)
    cells = _cells(evidence)
    ranked = [weight.variable for weight in evidence.ranking.weights] if evidence.ranking else []
    names = list(dict.fromkeys([*ranked, *(f.variable for f in evidence.findings), *factors]))
    names.sort(key=lambda name: name not in factors)
    largest = sorted(studies, key=lambda study: -(study["patients"] or 0))
    values = {
        "studies": largest[:_MOST_STUDIES],
        "all_studies": len(studies),
        "names": names[:_MOST_VARIABLES],
        "all_names": len(names),
        "factors": factors,
        "cells": cells,
        "marks": _MARKS,
    }
    # A variable may itself be named "study".
    key = "study" if "study" not in names else "study (name)"
    grid = [{key: s["study"]} | {name: cells[s["study"]].get(name) for name in names} for s in largest]
    yield Section("evidence-map", "Which study found what", values, tables={"evidence_map": grid})
    details = [name for name in _DETAILS if name in studies[0]]
    behind = {"studies": studies, "findings": tables.finding_rows(evidence.findings)}
    yield Section("studies", "The studies", values | {"details": details}, tables=behind)


def _joined(cells: Iterable[str]) -> str:
    return "; ".join(dict.fromkeys(filter(None, cells)))


def _study_rows(findings: Sequence[Finding]) -> Rows:
    by_study: dict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        by_study[finding.study].append(finding)
    details = [name for name in _DETAILS if any(cell_of(f, name) for f in findings)]
    rows = []
    for study, own in by_study.items():
        # As in the weights, the size is that of the largest adjusted analysis. The events go with it.
        main = max(own, key=lambda f: (bool(f.n), f.adjusted, f.n or 0, f.events is not None))
        year = max(f.year or 0 for f in own) or None
        rows.append(
            {"study": study, "year": year, "patients": main.n, "events": main.events}
            | {"cohort": _joined(f.cohort for f in own), "variables": len({f.variable for f in own})}
            | {name: _joined(cell_of(f, name) for f in own) for name in details}
            | {"source": _joined(map(source_of, own))}
        )
    return rows


def _cells(evidence: Evidence) -> dict[str, dict[str, str]]:
    cells: dict[str, dict[str, str]] = defaultdict(dict)
    for finding in evidence.findings:
        cells[finding.study][finding.variable] = "no vote"
    for weight in evidence.ranking.weights if evidence.ranking else ():
        # A paper with several cohorts shows as significant if any of them is.
        for vote in sorted(weight.votes, key=lambda vote: (vote.is_counted, vote.significant)):
            verdict = "significant" if vote.significant else "not significant"
            cells[vote.study][weight.variable] = verdict if vote.is_counted else f"{verdict}, not counted"
    return cells
