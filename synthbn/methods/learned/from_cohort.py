"""From a sample of patients to a network, by layered bootstraps or by structural EM."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from graphlib import TopologicalSorter
from math import prod

from synthbn.methods.learned.analysis import LEAST_BOOTSTRAPS, analyse
from synthbn.methods.learned.imputation import imputed_by_draws, imputed_by_mode
from synthbn.methods.learned.literature import Literature
from synthbn.methods.learned.performance import held_out_performance
from synthbn.methods.learned.plan import Plan
from synthbn.methods.learned.reading.cohort import Study
from synthbn.methods.learned.sample import Sample
from synthbn.methods.learned.structure.borrowing import Columns, family_columns
from synthbn.methods.learned.structure.graph import Graph, Rules, averaged, frequencies
from synthbn.methods.learned.structure.runs import (
    FOLDS,
    GAPS,
    PATIENCE,
    TABLES,
    Runner,
    Search,
    search_complete,
    stream,
)
from synthbn.methods.learned.structure.search import MAX_FAMILY_CELLS
from synthbn.methods.learned.structure.tables import Imputer, Prior, expected_counts, family_counts, settled
from synthbn.model.arrays import Codes, Floats
from synthbn.model.disclosure import FEWEST_PATIENTS, too_few
from synthbn.model.learned import Layer, Learned, SeenArc
from synthbn.model.network import Network, Node
from synthbn.model.problems import Log, refusal
from synthbn.model.progress import Progress
from synthbn.model.provenance import Counted

_STARTS_IN_A_FOLD = 3
_SWEEPS_IN_A_BOOTSTRAP = 3


def layers_of(plan: Plan, names: Sequence[str]) -> tuple[Layer, ...]:
    """Outcomes that the plan's layers do not place come after them all."""
    placed = {name for members in plan.layers.values() for name in members}
    groups = [*plan.layers.items(), ("Outcomes", [name for name in names if name not in placed])] if placed else []
    layers = (Layer(layer, tuple(name for name in names if name in members)) for layer, members in groups)
    return tuple(layer for layer in layers if layer.variables)


def _rules(study: Study) -> Rules:
    plan, sample, names = study.plan, study.sample, study.sample.names
    number = {name: k for k, layer in enumerate(layers_of(plan, names)) for name in layer.variables}
    forbidden, required = (
        [(names.index(a), names.index(b)) for a, b in arcs if a in names and b in names]
        for arcs in (plan.forbidden, plan.required)
    )
    rules = Rules.from_layers([number.get(name, 0) for name in names], forbidden, required, plan.max_parents)
    for child, parents in enumerate(rules.least_graph):
        if (cells := prod(sample.sizes[node] for node in (child, *parents))) > MAX_FAMILY_CELLS:
            message = f'The required arcs give "{names[child]}" a table of {cells:,} cells.'
            fix = f"require fewer, or use fewer bins: at most {MAX_FAMILY_CELLS:,}."
            raise refusal("past-limit", message, study.at("required"), fix)
    return study.literature.directed(names, rules) if study.literature else rules


@dataclass(frozen=True, eq=False)
class _Method:
    """The same steps serve the whole cohort and each fold."""

    plan: Plan
    rules: Rules
    literature: Literature | None
    seed: int
    run_all: Runner

    @property
    def prior(self) -> Prior:
        return Prior(self.plan.equivalent_size)

    @property
    def is_em(self) -> bool:
        return self.plan.method == "em"

    def search(self, sample: Sample) -> Search:
        if self.is_em:
            codes = sample.observed
        elif self.plan.imputation == "mode":
            codes = imputed_by_mode(sample)
        else:
            codes = imputed_by_draws(sample, stream(self.seed, GAPS))
        start = self.literature.start(sample.variables, self.rules) if self.literature else None
        return Search(codes, sample.sizes, self.rules, self.plan.score or "k2", self.prior, start, self.seed)

    def runs(self, what: str, search: Search, count: int) -> dict[int, Graph]:
        """Those that finished, by number."""
        graphs = self.run_all(what, search.em if self.is_em else search.bootstrap, count)
        if all(graph is None for graph in graphs):
            raise refusal("search-failed", "Every run of the search failed.", fix="use fewer jobs, columns or bins.")
        return {number: graph for number, graph in enumerate(graphs) if graph is not None}

    def final_graph(self, search: Search, runs: dict[int, Graph]) -> Graph:
        if self.is_em:
            return averaged(list(runs.values()), self.rules)
        return search_complete(search.codes, search.sizes, self.rules, search.score, PATIENCE, search.start)

    def counts(self, search: Search, graph: Graph) -> list[Floats]:
        return expected_counts(search.codes, search.sizes, graph, self.prior, stream(self.seed, TABLES))

    def columns(self, sample: Sample, graph: Graph, counts: list[Floats]) -> list[Columns]:
        names, observed = sample.names, sample.observed
        outcomes = [names.index(name) for name in (*sample.outcomes, *sample.later) if name in names]
        fixed = self.literature.names if self.literature else {}
        return [
            family_columns(counts[child], observed, [*parents, child], sorted(outcomes), fixed=names[child] in fixed)
            for child, parents in enumerate(graph)
        ]

    def network(self, sample: Sample, graph: Graph, columns: list[Columns]) -> Network:
        names, literature, nodes = sample.names, self.literature, []
        tables = literature.tables(sample.variables, graph, columns, self.prior) if literature else None
        for k in TopologicalSorter(dict(enumerate(graph))).static_order():
            node = Node(
                sample.variables[k],
                "outcome" if names[k] in sample.outcomes else "group" if names[k] in sample.later else "factor",
                tuple(names[parent] for parent in graph[k]),
                Counted(sample.patients.size, literature_prior=bool(literature and literature.lends(names[k]))),
                tables[k] if tables else self.prior.table(columns[k].counts),
            )
            nodes.append(node)
        return Network(self.plan.title, "learned", True, tuple(nodes), period=self.plan.period)

    def in_a_fold(self, sample: Sample) -> Network:
        search, starts = self.search(sample), min(self.plan.starts, _STARTS_IN_A_FOLD)
        graph = self.final_graph(search, self.runs("Starts in a fold", search, starts) if self.is_em else {})
        return self.network(sample, graph, self.columns(sample, graph, self.counts(search, graph)))

    def resampled(
        self, search: Search, graph: Graph, completed: Codes, runs: dict[int, Graph]
    ) -> Iterator[tuple[Graph, list[Floats]]]:
        if not self.is_em:
            yield from ((own, family_counts(search.resample(k), search.sizes, own)) for k, own in runs.items())
            return
        for k in range(self.plan.bootstrap):
            # The same patients with their settled draws, so that a few sweeps are enough.
            draws = replace(search, codes=completed).resample(k)
            imputer = Imputer(search.resample(k), search.sizes, stream(self.seed, TABLES, k + 1), draws)
            yield graph, [imputer.sweep(graph, self.prior) for _ in range(_SWEEPS_IN_A_BOOTSTRAP)][-1]


def learn_network(study: Study, seed: int, run_all: Runner, progress: Progress, log: Log) -> Network:
    """The network, with the record of its search, its cross-validated performance and its analyses."""
    sample, plan, names = study.sample, study.plan, study.sample.names
    assert plan.method and plan.score
    method = _Method(plan, _rules(study), study.literature, seed, run_all)
    if method.is_em and "bootstrap" in plan.model_fields_set:
        message = f"With EM, arc frequencies come from the {plan.starts} starts; bootstraps serve only the intervals."
        log.note("em-bootstraps", message)
    what, count = ("Starts", plan.starts) if method.is_em else ("Bootstraps", plan.bootstrap)
    search = method.search(sample)
    runs = method.runs(what, search, count)
    if failed := count - len(runs):
        message = f"{failed} of {count} {what.lower()} failed. The arcs' frequencies are shares of the rest."
        log.warn("search-failed", message)
    graph = method.final_graph(search, runs)
    completed = settled(search.codes, search.sizes, graph, method.prior, stream(seed, TABLES)).codes
    missing = {name: int(sample.patients.incomplete([name]).sum()) for name in names}
    learned = Learned(
        method=plan.method,
        score=plan.score,
        seed=seed,
        patients=sample.patients.size,
        runs=count,
        failed_runs=failed,
        layers=layers_of(plan, names),
        arcs=tuple(SeenArc(names[a], names[b], share) for (a, b), share in frequencies(list(runs.values())).items()),
        left_out=study.left_out,
        cohort=study.cohort,
        rows_hash=study.rows_hash,
        missing={name: None if too_few(count) else count for name, count in missing.items()},
        outcomes=sample.outcomes,
        equivalent_size=plan.equivalent_size,
        max_parents=plan.max_parents,
        imputation="mode" if plan.imputation == "mode" else "draws",
        fewest_patients=FEWEST_PATIENTS,
        performance=held_out_performance(sample, method.in_a_fold, stream(seed, FOLDS)),
    )
    columns = method.columns(sample, graph, method.counts(search, graph))
    network = replace(method.network(sample, graph, columns), learned=learned)

    def resampled() -> Iterator[Network]:
        for done, (arcs, counts) in enumerate(method.resampled(search, graph, completed, runs), 1):
            yield method.network(sample, arcs, method.columns(sample, arcs, counts))
            progress("Intervals", done, plan.bootstrap)

    analyses = analyse(network, study, columns, resampled() if _wants_intervals(plan) else (), log)
    return replace(network, learned=replace(learned, analyses=analyses), notes=log.shareable)


def _wants_intervals(plan: Plan) -> bool:
    """Intervals for hypothetical patients cost as much as the search, so they wait to be asked for."""
    is_asked = plan.patients or plan.sweep or (plan.method == "em" and "bootstrap" in plan.model_fields_set)
    return bool(is_asked) and plan.bootstrap >= LEAST_BOOTSTRAPS
