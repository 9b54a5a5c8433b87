"""A learned network's results as flat rows."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from itertools import product
from typing import Any

from synthbn.methods.learned.analyses.information import blanket
from synthbn.model.disclosure import FEW
from synthbn.model.learned import Analyses, Learned, LiteratureCheck, OutcomeCounts, Profile, Ratio
from synthbn.model.network import Network
from synthbn.report.graph import link_frequencies
from synthbn.report.tables import Rows


@dataclass(frozen=True)
class Line:
    """One row of an outcome's table. One that borrows its probabilities has no counts."""

    given: dict[str, str]
    used: int | None
    recorded: int | None
    probabilities: list[float]


def variables(network: Network, learned: Learned) -> Rows:
    layers = {name: layer.name for layer in learned.layers for name in layer.variables}
    return [
        {
            "variable": name,
            "layer": layers.get(name),
            "states": "; ".join(network[name].states),
            "missing": FEW if (missing := learned.missing.get(name, 0)) is None else missing,
        }
        for name in dict.fromkeys([*layers, *(node.name for node in network.nodes)])
    ]


def arcs(network: Network, learned: Learned) -> Rows:
    """The network's own arcs, even one that no run had, and every other arc of any run. Firmest first."""
    own = {(parent, node.name): 0.0 for node in network.nodes for parent in node.parents}
    seen, linked = own | {(arc.parent, arc.child): arc.frequency for arc in learned.arcs}, link_frequencies(network)
    rows: Rows = [
        {
            "from": a,
            "to": b,
            "frequency": frequency,
            "either_direction": linked.get(frozenset((a, b)), 0.0),
            "in_network": "yes" if (a, b) in own else "reversed" if (b, a) in own else "no",
        }
        for (a, b), frequency in seen.items()
    ]
    return sorted(rows, key=lambda row: (-row["either_direction"], -row["frequency"]))


def table_lines(network: Network, counts: OutcomeCounts) -> list[Line]:
    node = network[counts.outcome]
    states = product(*(network[parent].states for parent in node.parents))
    borrowed = set(counts.borrowed)
    return [
        Line(
            dict(zip(node.parents, given, strict=True)),
            None if number in borrowed else int(counts.used[number]),
            None if counts.recorded is None else int(counts.recorded[number]),
            row.tolist(),
        )
        for number, (given, row) in enumerate(zip(states, node.table.reshape(-1, len(node.states)), strict=True))
    ]


def outcome_tables(network: Network, lines: Mapping[str, list[Line]]) -> Rows:
    return [
        {
            "outcome": outcome,
            "given": _given(line.given),
            "patients": line.used,
            "fully_recorded": line.recorded,
            "state": state,
            "probability": probability,
            "borrowed": "yes" if line.used is None else "no",
        }
        for outcome, each in lines.items()
        for line in each
        for state, probability in zip(network[outcome].states, line.probabilities, strict=True)
    ]


def chances(profiles: Iterable[Profile]) -> Rows:
    return [
        {"name": profile.name, "given": _given(profile.given), **asdict(chance)}
        for profile in profiles
        for chance in profile.chances
    ]


def blankets(network: Network) -> Rows:
    return [{"variable": node.name, "markov_blanket": "; ".join(blanket(network, node.name))} for node in network.nodes]


def odds_ratios(analyses: Analyses) -> Rows:
    return [
        {"outcome": row.outcome, "variable": row.variable, "state": row.state, "reference": row.reference}
        | {"model": model, **_ratio(ratio)}
        for row in analyses.odds_ratios
        for model, ratio in (("unadjusted", row.unadjusted), ("adjusted", row.adjusted))
        if ratio
    ]


def agreement(check: LiteratureCheck) -> Rows:
    return [
        {"variable": row.variable, "state": row.state, "reference": row.reference}
        | _ratio(row.local)
        | {
            "literature_odds_ratio": row.published,
            "literature_direction": ("no effect", "higher", "lower")[row.direction],
            "verdict": row.verdict,
        }
        for row in check.rows
    ]


def _ratio(ratio: Ratio) -> dict[str, Any]:
    names = {"value": "odds_ratio", "reason": "why_none"}
    return {names.get(name, name): value for name, value in asdict(ratio).items()}


def _given(states: Mapping[str, str]) -> str:
    return "; ".join(f"{name}: {state}" for name, state in states.items())
