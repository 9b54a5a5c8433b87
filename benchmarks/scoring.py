"""Scoring simulated patients with 20% of cells missing, beside pyAgrum and pgmpy asked row by row."""

import os
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pyagrum
from timing import timed

import synthbn
from synthbn.inference.risk import risks
from synthbn.model.network import Network, Node
from synthbn.model.patients import Patients
from synthbn.model.provenance import Described
from synthbn.model.variable import Variable

SIZES = (3, 2, 3, 3, 2, 2, 3, 2, 2, 2)  # as the Barrett's network has
PEER_ROWS = {"pyAgrum": 5000, "pgmpy": 200}


def simulated_network(rng, most_parents):
    """Ten factors, each with up to `most_parents` earlier ones as parents, and all of them parents of the outcome."""
    nodes = []
    for i, size in enumerate((*SIZES, 3)):
        is_outcome = i == len(SIZES)
        parents = range(i) if is_outcome else sorted(rng.choice(i, min(i, most_parents), replace=False)) if i else []
        table = rng.dirichlet(np.ones(size), [SIZES[j] for j in parents])
        variable = Variable(f"x{i}", tuple("abc"[:size]))
        nodes.append(
            Node(variable, "outcome" if is_outcome else "factor", tuple(f"x{j}" for j in parents), Described(), table)
        )
    return Network("Simulated", "learned", True, tuple(nodes))


def by_pyagrum(network, rows):
    net = synthbn.to_pyagrum(network)
    engine, target = pyagrum.LazyPropagation(net), network.outcome.name
    engine.addTarget(target)

    def ask(row):
        engine.setEvidence(row)
        return engine.posterior(target).toarray()[-1]

    return timed(lambda: [ask(row) for row in rows])


def by_pgmpy(network, rows):
    os.environ["HF_HUB_OFFLINE"] = "1"  # it can fetch example models
    with warnings.catch_warnings(action="ignore"), tempfile.TemporaryDirectory() as folder:
        from pgmpy.inference import VariableElimination
        from pgmpy.readwrite import BIFReader

        (path,) = synthbn.export(network, Path(folder, "network.bif")).files
        engine = VariableElimination(BIFReader(path).get_model())
        return timed(
            lambda: [engine.query([network.outcome.name], row, show_progress=False).values[-1] for row in rows]
        )


def measure(scale=1.0):
    rng, size = np.random.default_rng(1), int(1_000_000 * scale)
    codes = {
        f"x{i}": np.where(rng.random(size) < 0.2, -1, rng.integers(k, size=size)).astype(np.int16)
        for i, k in enumerate(SIZES)
    }
    for kind, most_parents in (("independent", 0), ("dependent", 2)):
        network = simulated_network(rng, most_parents)
        seconds, found = timed(risks, network, Patients(size, codes))
        print(f"Scoring {size:,} patients on 10 {kind} factors: {seconds:.2f} s")
        for (peer, count), ask in zip(PEER_ROWS.items(), (by_pyagrum, by_pgmpy), strict=True):
            rows = [
                {name: "abc"[column[i]] for name, column in codes.items() if column[i] >= 0}
                for i in range(min(count, size))
            ]
            peer_seconds, expected = ask(network, rows)
            ratio, gap = peer_seconds / len(rows) / (seconds / size), np.abs(found.risk[: len(rows)] - expected).max()
            print(f"  {ratio:,.0f} times {peer} ({len(rows) / peer_seconds:,.0f} rows a second), and within {gap:.0e}")
