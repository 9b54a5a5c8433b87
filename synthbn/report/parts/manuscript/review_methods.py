"""The methods of the review: which findings were used, and how they were pooled."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping

from synthbn.evidence.outcomes import outcomes_of
from synthbn.methods.account import Citations
from synthbn.model.appraisal import OVERALL
from synthbn.model.evidence import Evidence, LeftOut
from synthbn.model.finding import Finding
from synthbn.model.text import plural
from synthbn.report.section import Section
from synthbn.report.wording import in_a_list

_HAYDEN = (
    "Hayden JA, van der Windt DA, Cartwright JL, Côté P, Bombardier C. Assessing bias in studies of prognostic "
    "factors. Ann Intern Med 2013;158:280-6."
)
_HIGGINS = "Higgins JPT, Thompson SG. Quantifying heterogeneity in a meta-analysis. Stat Med 2002;21:1539-58."
_EGGER = (
    "Egger M, Davey Smith G, Schneider M, Minder C. Bias in meta-analysis detected by a simple, graphical test. "
    "BMJ 1997;315:629-34."
)
_WITHIN_A_REPORT = ("less-adjusted", "not-preferred", "subgroup", "joined", "bare-verdict", "same-study")


def selection(evidence: Evidence, factors: Container[str], cite: Citations) -> Iterator[str]:
    findings = [f for f in evidence.findings if f.variable in factors]
    yield from _outcomes([f for f in findings if f.outcome])
    if others := sum(row.code == "other-outcome" for row in evidence.left_out):
        yield f"We left out {plural(others, 'finding')} on other outcomes."
    yield from _filters(evidence.left_out)
    if drafted := [f for f in findings if f.drafted_from]:
        studies = plural(len({f.study for f in drafted}), "study", "studies")
        yield f"Software drafted {plural(len(drafted), 'finding')} from the tables of {studies}, by fixed rules."
    if corrected := sum(bool(f.corrections) for f in findings):
        yield f"The reading of {plural(corrected, 'finding')} was corrected after extraction."
    if any(row.code in _WITHIN_A_REPORT for row in evidence.left_out):
        yield (
            "Of a report’s several results on one variable, we took any that was marked as preferred; otherwise the "
            "whole cohort before its subgroups, an estimate before a bare verdict, and the most adjusted model."
        )
    if any(row.code == "joined" for row in evidence.left_out):
        yield "A study’s disjoint subgroups were joined by a fixed effect."
    if appraisal := evidence.appraisal:
        how = "overall" if appraisal.columns == (OVERALL,) else f"by the domains of QUIPS {cite(_HAYDEN)}"
        yield f"Risk of bias was judged {how}, and did not change any study’s weight."
        if evidence.low_risk and not evidence.low_risk.not_run:
            yield "The analysis was repeated on the studies at low risk alone."


def _outcomes(named: list[Finding]) -> Iterator[str]:
    def counted(findings: Iterable[Finding]) -> str:
        return in_a_list(f"“{one.label}” ({len(one.findings):,})" for one in outcomes_of(findings))

    if own := [f for f in named if not f.is_inverted and not f.is_related]:
        yield f"These outcomes counted as the model’s (with the number of findings on its factors): {counted(own)}."
    if opposite := [f for f in named if f.is_inverted]:
        yield f"Findings on the opposite outcome were inverted: {counted(opposite)}."
    if related := [f for f in named if f.is_related]:
        yield f"Findings on related outcomes were indirect evidence: {counted(related)}."


def _filters(left_out: Iterable[LeftOut]) -> Iterator[str]:
    """A row that fails several conditions counts under the first."""
    cells: dict[str, list[str]] = defaultdict(list)
    marked = 0
    for row in left_out:
        if row.failed:
            cells[row.failed[0].column].append(row.failed[0].cell)
        else:
            marked += row.code in ("filtered", "corrected", "set-aside", "marked-excluded")
    for column, its in cells.items():
        values = in_a_list((f"“{cell}”" if cell else "blank" for cell in dict.fromkeys(its)), "or")
        yield f"We left out {plural(len(its), 'finding')} whose {column} was {values}."
    if marked:
        yield f"We left out {plural(marked, 'finding')} that had been marked for exclusion."
    if not cells and not marked:
        yield "No finding was removed by a filter."


def pooling(evidence: Evidence, sections: Mapping[str, Section], cite: Citations) -> Iterator[str]:
    if "forests" not in sections or not sections["forests"].figures:
        return
    pooled = sections["forests"].tables["pooled"]
    yield (
        "Where two or more independent studies gave the same contrast and measure, their log ratios were pooled by "
        "random effects (restricted maximum likelihood), with Wald intervals. Results marked as univariable were "
        "left out, and of results on a shared cohort the preferred or else the most precise was taken."
    )
    if len(outcomes_of(f for f in evidence.findings if not f.is_related)) > 1:
        yield "The outcomes that counted as the model’s were pooled together."
    yield f"Heterogeneity was described by I² {cite(_HIGGINS)}."
    if any(row["studies"] >= 10 for row in pooled):
        yield f"With ten or more studies, small-study effects were examined by Egger’s test {cite(_EGGER)}."
    yield "The pooled ratios describe the evidence, and did not enter the network."
