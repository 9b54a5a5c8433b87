"""From each effect and weight to its rows and their sources, and the rows that were left out."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict

from synthbn.model.evidence import LEFT_OUT_REASONS, Evidence, LeftOut
from synthbn.model.finding import DraftedFrom, Finding
from synthbn.model.problems import Place
from synthbn.report import tables
from synthbn.report.section import Section

_SOURCE = re.compile(r"sources?|doi|pmid|pmcid|pubmed id|url|link|citation")
_ROWS_SHOWN = 600
"""In one section. The tables beside the report hold every row."""


def source_of(finding: Finding) -> str:
    return "; ".join(dict.fromkeys(cell for name, cell in finding.extra.items() if cell and _SOURCE.fullmatch(name)))


def share_of_rows(groups: int) -> int:
    return max(10, _ROWS_SHOWN // max(groups, 1))


def _sources(findings: Sequence[Finding]) -> dict[Place, str]:
    """A row with no source takes its study's, if the study has only one."""
    typed = [(f, source_of(f)) for f in findings]
    by_study: dict[str, set[str]] = defaultdict(set)
    for f, source in typed:
        by_study[f.study].update(filter(None, [source]))
    cited = {f.place: source or min(by_study[f.study]) for f, source in typed if source or len(by_study[f.study]) == 1}
    for f in findings:
        if f.drafted_from:
            cited[f.place] = "; ".join(filter(None, (cited.get(f.place), _drafted(f.drafted_from))))
    return cited


def _drafted(origin: DraftedFrom) -> str:
    where = (origin.file, origin.table or "a table", origin.page and f"page {origin.page}")
    return f"drafted from {', '.join(filter(None, where))}"


def sections(evidence: Evidence, factors: Sequence[str]) -> Iterator[Section]:
    sources = _sources(evidence.findings)

    def cite(places: Iterable[Place]) -> str:
        return "; ".join(dict.fromkeys(sources[place] for place in places if place in sources))

    values = {"fit": evidence.fit, "ranking": evidence.ranking, "sources": bool(sources), "cite": cite}
    if fit := evidence.fit:
        used = {name: [f for f in fit.findings if f.variable == name] for name in factors}
        rows = [row | {"source": cite([f.place])} for row, f in zip(tables.fitted_rows(fit), fit.findings, strict=True)]
        shown = {"used": used, "most": share_of_rows(len(factors))}
        yield Section("trail", "The rows behind each effect", values | shown, tables={"fitted_findings": rows})
        yield Section("disagreements", "Findings that disagree", values)
        adjustments = {"adjustments": tables.adjustment_rows(fit)}
        yield Section("adjustments", "What each study adjusted for", values, tables=adjustments)
    if ranking := evidence.ranking:
        most = share_of_rows(len(ranking.weights))
        votes = {w.variable: sorted(w.votes, key=lambda vote: -(vote.n or 0))[:most] for w in ranking.weights}
        every = (vote for weight in ranking.weights for vote in weight.votes)
        rows = [row | {"source": cite(v.rows)} for row, v in zip(tables.vote_rows(ranking.weights), every, strict=True)]
        yield Section("votes", "The votes behind each weight", values | {"votes": votes}, tables={"votes": rows})
    if changed := [finding for finding in evidence.findings if finding.corrections]:
        rows = [
            {"row": finding.place.row, "study": finding.study, "variable": finding.variable} | asdict(cell)
            for finding in changed
            for cell in finding.corrections
        ]
        places = [finding.place for finding in changed for _ in finding.corrections]
        shown = {"rows": rows, "places": places, "most": _ROWS_SHOWN}
        yield Section("corrections", "Corrections to the sheet", shown, tables={"corrections": rows})
    if evidence.left_out:
        yield _left_out(evidence.left_out)


def _left_out(left_out: Sequence[LeftOut]) -> Section:
    reasons: dict[str, list[LeftOut]] = defaultdict(list)
    for row in left_out:
        # A reason that names a row or quotes a cell would otherwise be a group of its own.
        heading = "the same evidence as another row" if row.kept_row else LEFT_OUT_REASONS[row.code]
        reasons["joined with its study’s other subgroups" if row.code == "joined" else heading].append(row)
    commonest = dict(sorted(reasons.items(), key=lambda item: -len(item[1])))
    values = {"left_out": left_out, "reasons": commonest, "most": share_of_rows(len(reasons))}
    values["has_joined"] = any(row.code == "joined" for row in left_out)
    return Section("left-out", "Rows left out", values, tables={"left_out": tables.left_out_rows(left_out)})
