"""What the model rests on: its main result first, then the review behind it, then the trail to the sheet's rows."""

from collections.abc import Iterator

from synthbn.model.evidence import Evidence, Ranking
from synthbn.model.network import Network
from synthbn.report import tables
from synthbn.report.forest import forest
from synthbn.report.parts.evidence import bias, curves, pooled, prisma, studies, trail
from synthbn.report.section import Section
from synthbn.report.subject import Subject
from synthbn.report.survival import survival_view


def sections(subject: Subject) -> Iterator[Section]:
    network = subject.network
    evidence, factors = network.evidence or Evidence(()), [factor.name for factor in network.factors]
    survival = survival_view(network, subject.scenarios)
    values = {"survival": survival, "updated": bool(network.updates)}
    if evidence.fit:
        yield _effects(network, evidence, factors)
        yield from curves.sections(network, evidence.fit, network.current_effects[0].measure)
    elif survival:
        yield Section("equation", "Equation", values)
    elif evidence.ranking:
        yield _ranking(evidence, evidence.ranking, factors)
    if survival:
        yield Section("survival", "Survival", values)
    if evidence.findings:
        yield from pooled.sections(evidence, network.factors)
        yield from bias.sections(evidence, factors)
    if evidence.fit and evidence.ranking:
        yield _ranking(evidence, evidence.ranking, factors)
    if evidence.prisma:
        yield prisma.section(evidence.prisma)
    if evidence.findings:
        yield from studies.sections(evidence, factors)
    yield from trail.sections(evidence, factors)


def _effects(network: Network, evidence: Evidence, factors: list[str]) -> Section:
    effects, updated, fit = network.current_effects, bool(network.updates), evidence.fit
    values = {"fit": fit, "effects": effects, "forest": forest(effects), "updated": updated, "factors": factors}
    earlier = tables.effect_rows(fit.effects) if fit and updated else []
    behind = {"effects": tables.effect_rows(effects), "literature_effects": earlier}
    return Section("effects", "Effects", values, tables=behind)


def _ranking(evidence: Evidence, ranking: Ranking, factors: list[str]) -> Section:
    values = {"ranking": ranking, "fit": evidence.fit, "factors": factors}
    return Section("ranking", "Ranking", values, tables={"ranking": tables.weight_rows(ranking.weights)})
