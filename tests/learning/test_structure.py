"""Expected values are bnlearn's (tests/data/learning.json), or the network that simulated the patients."""

import json
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from simulated_networks import simulate, skeleton_f1, with_gaps
from support import DATA

from synthbn.methods.learned.analyses.information import blanket
from synthbn.methods.learned.structure.graph import (
    Rules,
    arcs_of,
    averaged,
    descends,
    frequencies,
    graph_of,
    random_graph,
)
from synthbn.methods.learned.structure.runs import resample, search_complete, structural_em
from synthbn.methods.learned.structure.search import Scorer
from synthbn.methods.learned.structure.tables import Prior, expected_counts, family_counts

FROM_R = json.loads((DATA / "learning.json").read_text())
NAMES, SIZES = ["age", "arrest", "fin", "mar", "wexp"], (3, 2, 2, 2, 2)
ROSSI = (
    pd.read_csv(DATA / "rossi.csv")
    .assign(age=lambda d: np.digitize(d.age, [20, 25], right=True))[NAMES]
    .to_numpy(np.int16)
    .T
)
DAG = ((), (2, 4), (), (0, 4), (0,))


def firm(graphs):
    return [arc for arc, share in frequencies(graphs).items() if share >= 0.5]


def is_acyclic(graph):
    return not any(descends(graph, parents, node) for node, parents in enumerate(graph))


@pytest.mark.parametrize("name", ["k2", "bic"])
def test_scores_equal_bnlearns(name):
    scorer = Scorer(ROSSI, SIZES, name)
    assert [scorer.family(child, parents) for child, parents in enumerate(DAG)] == pytest.approx(FROM_R[name], abs=1e-8)
    assert scorer.with_each_other(3, (0,))[4] == pytest.approx(FROM_R[name][3], abs=1e-8)


def test_copies_of_the_patients_add_no_evidence():
    assert Scorer(np.tile(ROSSI, 3), SIZES, "bic", copies=3).family(3, (0, 4)) == pytest.approx(FROM_R["bic"][3])


def test_the_search_climbs_as_high_as_bnlearns():
    found, scorer = search_complete(ROSSI, SIZES, Rules.from_layers([0] * 5), "bic"), Scorer(ROSSI, SIZES, "bic")
    assert sum(scorer.family(*family) for family in enumerate(found)) == pytest.approx(FROM_R["climbed_bic"], abs=1e-8)


def test_tables_and_blankets_equal_bnlearns():
    table = Prior(1).table(family_counts(ROSSI, SIZES, DAG)[3])
    nodes = [SimpleNamespace(name=name, parents=[NAMES[k] for k in DAG[i]]) for i, name in enumerate(NAMES)]
    assert table == pytest.approx(np.array(FROM_R["mar_given_age_wexp_iss_1"]), abs=1e-10)
    assert set(blanket(SimpleNamespace(nodes=nodes), "wexp")) == set(FROM_R["blanket_of_wexp"])
    assert Prior().table(np.array([7.0, 9, 6])) == pytest.approx([8 / 25, 10 / 25, 7 / 25])


def test_bootstraps_and_structural_em_recover_a_known_network():
    rng = np.random.default_rng(11)
    codes, sizes, true, layers = simulate(20, 5000, rng)
    rules, gapped = Rules.from_layers(layers), with_gaps(codes, rng)
    graphs = [search_complete(resample(codes, rng), sizes, rules, "k2") for _ in range(20)]
    runs = [structural_em(gapped, sizes, rules, Prior(1), rng) for _ in range(6)]
    complete_rows = search_complete(gapped[:, (gapped >= 0).all(axis=0)], sizes, rules, "bic")
    assert (
        min(skeleton_f1(firm(graphs), true), skeleton_f1(firm(runs), true))
        >= 0.9
        > skeleton_f1(arcs_of(complete_rows), true)
    )
    assert all(layers[a] <= layers[b] for a, b in frequencies(graphs + runs))


def test_every_graph_is_acyclic_and_keeps_the_rules():
    rng = np.random.default_rng(2)
    for _ in range(15):
        codes, sizes, _, layers = simulate(9, 300, rng)
        first, second, third = np.argsort(layers)[[0, 3, 8]].tolist()
        rules = Rules.from_layers(layers, [(second, third)], [(first, third)], max_parents=2)
        graphs = [
            search_complete(resample(codes, rng), sizes, rules, "k2", 5),
            *(random_graph(rules, rng) for _ in range(3)),
        ]
        for graph in (*graphs, averaged(graphs, rules, 0.25)):
            assert is_acyclic(graph)
            assert first in graph[third]
            assert all(rules.allowed[arc] for arc in arcs_of(graph))
            assert max(map(len, graph)) <= 2


def test_a_link_whose_direction_is_split_survives_averaging():
    graphs = [graph_of(arcs, 2) for arcs in ([(0, 1)], [(1, 0)], [(1, 0)], [], [])]
    assert arcs_of(averaged(graphs, Rules.from_layers([0, 0]))) == [(1, 0)]


def test_tables_are_right_where_missingness_depends_on_another_value():
    rng = np.random.default_rng(3)
    a = rng.random(20_000) < 0.5
    b = rng.random(20_000) < np.where(a, 0.9, 0.2)
    codes = np.array([np.where(b & (rng.random(20_000) < 0.5), -1, a), b], dtype=np.int16)
    counts = expected_counts(codes, (2, 2), ((), (0,)), Prior(1), rng)
    assert Prior(1).table(counts[1])[:, 1] == pytest.approx([0.2, 0.9], abs=0.015)  # complete rows give 0.11 and 0.82
