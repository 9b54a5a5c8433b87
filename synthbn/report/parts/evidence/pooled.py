"""The summary of findings, and a forest plot of each contrast that several studies share."""

from collections.abc import Iterator, Mapping, Sequence

from synthbn.model.evidence import Evidence
from synthbn.model.pooled import Pooled
from synthbn.model.problems import Log
from synthbn.model.variable import Variable
from synthbn.report import tables
from synthbn.report.forest import forest_plot, pooled_without_asking, result
from synthbn.report.forest_figure import forest_figure
from synthbn.report.parts.evidence.grade import DOMAINS, Facts, grade_facts
from synthbn.report.parts.evidence.trail import share_of_rows
from synthbn.report.pooling import name_cells, summary_row
from synthbn.report.section import Section
from synthbn.report.tables import Rows
from synthbn.report.wording import derivation

_MOST_PLOTS = 30


def sections(evidence: Evidence, factors: Sequence[Variable]) -> Iterator[Section]:
    variables, log = {factor.name: factor for factor in factors}, Log()
    order = {name: i for i, name in enumerate(variables)}
    pooling = pooled_without_asking([f for f in evidence.findings if f.variable in variables], variables, log)
    contrasts = sorted(pooling.contrasts, key=lambda one: order[one.variable])
    fitted = {name: _fitted(evidence, name) for name in variables}
    facts = {name: grade_facts(evidence, name, _commonest(contrasts, name)) for name in variables}
    summary = _summary_rows(evidence, facts, contrasts)
    values = {"rows": summary, "fitted": fitted, "facts": facts, "domains": DOMAINS}
    yield Section("summary-of-findings", "Summary of findings", values, tables={"summary_of_findings": summary})
    shared = [one for one in contrasts if len(one.members) > 1]
    shown = sorted(sorted(shared, key=lambda one: -len(one.members))[:_MOST_PLOTS], key=lambda one: order[one.variable])
    plots = [forest_plot(one, share_of_rows(len(shown))) for one in shown]
    drawn = {
        "forests": plots,
        "shared": len(shared),
        "single": len(contrasts) - len(shared),
        "unpooled": len(pooling.left_out),
        "warnings": [problem.message for problem in log.problems if problem.level == "warning"],
    }
    behind = {
        "pooled": [summary_row(one) for one in contrasts],
        "pooled_studies": _member_rows(shared),
        "not_pooled": tables.left_out_rows(pooling.left_out),
    }
    if contrasts:
        yield Section(
            "forests", "Forest plots", drawn, {"forest": forest_figure(shown, len(shared))} if shown else {}, behind
        )


def _member_rows(contrasts: Sequence[Pooled]) -> Rows:
    return [
        name_cells(one)
        | {"study": m.study, "row": m.place.row, "estimate": m.estimate, "lower": m.lower, "upper": m.upper}
        | {"weight_percent": m.weight, "derived": derivation(m) or None}
        for one in contrasts
        for m in one.members
    ]


def _fitted(evidence: Evidence, name: str) -> list[str]:
    effects = evidence.fit.effects if evidence.fit else ()
    backed = [effect for effect in effects if effect.variable == name and effect.basis != "no evidence"]
    return [
        f"{effect.state} vs {effect.reference}: {effect.measure} {result(effect)}"
        + ", indirect" * (effect.basis == "indirect")
        for effect in backed
    ]


def _commonest(contrasts: Sequence[Pooled], name: str) -> Pooled | None:
    """Of several contrasts with one study each, none can speak for the factor."""
    own = [one for one in contrasts if one.variable == name]
    candidates = [one for one in own if len(one.members) > 1 or len(own) == 1]
    return max(candidates, key=lambda one: len(one.members), default=None)


def _summary_rows(evidence: Evidence, facts: Mapping[str, Facts], contrasts: Sequence[Pooled]) -> Rows:
    """A row for each factor, with the contrast that most studies share. GRADE is a judgement, so it stays empty."""
    weights = {weight.variable: weight for weight in evidence.ranking.weights} if evidence.ranking else {}
    low = evidence.appraisal.low_risk if evidence.appraisal else None
    rows = []
    for name in facts:
        weight = weights.get(name)
        own = [one for one in contrasts if one.variable == name]
        main = _commonest(contrasts, name)
        counted = [vote.study for vote in weight.votes if vote.is_counted] if weight else []
        rows.append(
            {
                "variable": name,
                "tested": len(counted),
                "significant": weight.significant if weight else 0,
                "patients": weight.patients if weight else None,
                "direction_disputed": "yes" if weight and weight.disagree else "no",
                "at_low_risk_of_bias": None if low is None else sum(study in low for study in counted),
                "comparison": main and main.comparison,
                "ratio_95_ci": main and f"{main.measure} {result(main.summary)}".strip(),
                "studies_pooled": main and len(main.members),
                "i2": main and main.summary.i2,
                "other_contrasts": len(own) - bool(main),
                "joint_fit": "; ".join(_fitted(evidence, name)) or None,
                **{key: " ".join(its) for key, its in facts[name].items()},
                "certainty_grade": None,
                "reasons_for_grade": None,
            }
        )
    return rows
