"""How a network was learned from a cohort, and what it shows."""

from collections.abc import Iterator
from dataclasses import asdict

from synthbn.methods.learned.analyses.information import blanket
from synthbn.model.learned import Analyses, Learned
from synthbn.model.network import Network
from synthbn.report.parts.learning import rows
from synthbn.report.parts.learning.plots import index_figure, sweep_figure
from synthbn.report.section import Section
from synthbn.report.subject import Subject


def sections(subject: Subject) -> Iterator[Section]:
    network = subject.network
    if not (learned := network.learned):
        return
    variables, arcs = rows.variables(network, learned), rows.arcs(network, learned)
    left_out = [{"column": column, "reason": reason} for column, reason in learned.left_out.items()]
    tables = {"learned_variables": variables, "columns_left_out": left_out}
    yield Section("learned-from", "The cohort", {"learned": learned, "variables": variables}, tables=tables)
    if learned.performance:
        tables = {"cross_validation": list(map(asdict, learned.performance))}
        yield Section("held-out", "Cross-validation", {"learned": learned}, tables=tables)
    if learned.analyses and (check := learned.analyses.literature):
        tables = {"against_literature": rows.agreement(check)}
        yield Section("literature", "Against the literature", {"check": check}, tables=tables)
    yield Section("arcs", "Arcs", {"learned": learned, "arcs": arcs}, tables={"arc_frequencies": arcs})
    if learned.analyses:
        yield from _probabilities(network, learned, learned.analyses)
        yield from _associations(network, learned.analyses)


def _probabilities(network: Network, learned: Learned, analyses: Analyses) -> Iterator[Section]:
    lines = {counts.outcome: rows.table_lines(network, counts) for counts in analyses.counts}
    tables = {"outcome_tables": rows.outcome_tables(network, lines)}
    yield Section("outcome-tables", "Outcome tables", {"learned": learned, "lines": lines}, tables=tables)
    values = {"learned": learned, "analyses": analyses}
    yield Section("profiles", "Hypothetical patients", values, tables={"patients": rows.chances(analyses.profiles)})
    if sweep := analyses.sweep:
        figures = {"sweep": sweep_figure(network, sweep)}
        yield Section("sweep", "One variable, state by state", values, figures, {"sweep": rows.chances(sweep.steps)})


def _associations(network: Network, analyses: Analyses) -> Iterator[Section]:
    values = {"analyses": analyses, "blankets": {node.name: blanket(network, node.name) for node in network.outcomes}}
    tables = {
        "predictive_index": list(map(asdict, analyses.indices)),
        "markov_blankets": rows.blankets(network),
    }
    indices = analyses.indices
    figures = {"predictive_index": index_figure(indices)} if any(index.value for index in indices) else {}
    yield Section("predictors", "What predicts each outcome", values, figures, tables)
    if analyses.gains:
        yield Section("layers", "Layer by layer", values, tables={"layer_gains": list(map(asdict, analyses.gains))})
    if analyses.modifiers:
        tables = {"effect_modification": list(map(asdict, analyses.modifiers))}
        yield Section("modification", "Effect modification", values, tables=tables)
    if analyses.odds_ratios:
        yield Section("odds-ratios", "Odds ratios", values, tables={"odds_ratios": rows.odds_ratios(analyses)})
