"""The facts that bear on each GRADE domain, for one factor. The judgement is the reviewer's."""

from collections.abc import Iterator, Sequence

from synthbn.evidence.outcomes import outcomes_of
from synthbn.model.effects import Effect
from synthbn.model.evidence import Evidence, Weight
from synthbn.model.finding import Finding
from synthbn.model.pooled import Pooled
from synthbn.model.text import plural
from synthbn.report.wording import p_value, ratio

DOMAINS = {
    "risk_of_bias": "Risk of bias",
    "inconsistency": "Inconsistency",
    "indirectness": "Indirectness",
    "imprecision": "Imprecision",
    "publication_bias": "Publication bias",
}
Facts = dict[str, list[str]]
"""Sentences, by the keys of `DOMAINS`."""

_FEWEST_FOR_EGGER = 10


def grade_facts(evidence: Evidence, name: str, main: Pooled | None) -> Facts:
    """`main` is the contrast that most studies share. The studies are those whose findings the model used."""
    unused = {row.place for row in evidence.left_out if row.variable == name and row.code != "joined"}
    used = [f for f in evidence.findings if f.variable == name and f.place not in unused]
    weight = next((w for w in evidence.ranking.weights if w.variable == name), None) if evidence.ranking else None
    if weight and not evidence.fit:
        voters = {row for vote in weight.votes if vote.is_counted for row in vote.rows}
        used = [f for f in used if f.place in voters]
    if not used and not main:
        return {key: ["No study."] for key in DOMAINS}
    effects = evidence.fit.effects if evidence.fit else ()
    fitted = [effect for effect in effects if effect.variable == name and effect.basis != "no evidence"]
    facts = (
        _risk_of_bias(evidence, used),
        _inconsistency(weight, main),
        _indirectness(used),
        _imprecision(weight, main, fitted),
        _publication_bias(used, main),
    )
    return dict(zip(DOMAINS, map(list, facts), strict=True))


def _of_studies(some: Sequence[Finding], used: Sequence[Finding]) -> str:
    return f"{len({f.study for f in some})} of {plural(len({f.study for f in used}), 'study', 'studies')}"


def _risk_of_bias(evidence: Evidence, used: Sequence[Finding]) -> Iterator[str]:
    if appraisal := evidence.appraisal:
        low_risk = appraisal.low_risk
        yield f"Low in {_of_studies([f for f in used if f.study in low_risk], used)}."
    else:
        yield "Not appraised."
    if unclear := [f for f in used if f.is_adjustment_unclear]:
        yield f"Adjustment unclear in {_of_studies(unclear, used)}."
    if crude := [f for f in used if f.is_crude]:
        yield f"Unadjusted results in {_of_studies(crude, used)}."


def _inconsistency(weight: Weight | None, main: Pooled | None) -> Iterator[str]:
    if weight:
        yield f"Significant in {weight.significant} of {plural(weight.tested, 'vote')}."
        if weight.disagree:
            yield "Significant studies disagree on direction."
    pooled = main.summary if main else None
    if pooled is None or pooled.i2 is None:
        yield "Too few estimates for I²."
        return
    yield f"I²\xa0{pooled.i2:.0f}%."
    if pooled.prediction_lower is not None and pooled.prediction_upper is not None:
        yield f"Prediction interval {ratio(pooled.prediction_lower)} to {ratio(pooled.prediction_upper)}."


def _indirectness(used: Sequence[Finding]) -> Iterator[str]:
    if outcomes := outcomes_of(f for f in used if f.outcome):
        others = f"; {plural(len(outcomes) - 1, 'other outcome')}" * (len(outcomes) > 1)
        yield f"“{outcomes[0].label}” in {_of_studies(outcomes[0].findings, used)}{others}."
    else:
        yield "No outcome named."
    if related := [f for f in used if f.is_related]:
        yield f"A related outcome in {_of_studies(related, used)}."


def _imprecision(weight: Weight | None, main: Pooled | None, fitted: Sequence[Effect]) -> Iterator[str]:
    if main:
        yield f"The contrast’s CI {'includes' if main.summary.lower <= 1 <= main.summary.upper else 'excludes'} 1."
    else:
        yield "No pooled interval."
    if fitted:
        clear = sum(effect.lower > 1 or effect.upper < 1 for effect in fitted)
        yield f"Joint fit: 1 is outside {clear} of {plural(len(fitted), 'interval')}."
    if weight:
        yield f"{plural(weight.patients, 'patient')} in the studies that voted."


def _publication_bias(used: Sequence[Finding], main: Pooled | None) -> Iterator[str]:
    if main and main.egger and len(main.members) >= _FEWEST_FOR_EGGER:
        yield f"Egger’s test: p {p_value(main.egger.p)}."
    else:
        yield f"Under {_FEWEST_FOR_EGGER} pooled: not tested."
    estimating = {f.study for f in used if f.log_ratio is not None}
    if silent := [f for f in used if f.study not in estimating]:
        yield f"No estimate in {_of_studies(silent, used)}."
    if selective := [f for f in used if f.is_significant_only]:
        yield f"Only significant results printed in {_of_studies(selective, used)}."
