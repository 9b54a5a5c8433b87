"""Seeded random networks and patients. Their tables are asymmetric, so that a swapped axis shows."""

import numpy as np

from synthbn.model.network import Network, Node
from synthbn.model.patients import Patients
from synthbn.model.provenance import Described
from synthbn.model.variable import UNKNOWN, Variable


def node(name, table, parents=(), role="factor", states=None):
    table = np.asarray(table, dtype=float)
    states = states or [f"s{code}" for code in range(table.shape[-1])]
    return Node(Variable(name, tuple(states)), role, tuple(parents), Described("simulated"), table)


def network_of(*nodes, title="Simulated"):
    return Network(title, "learned", True, nodes)


def random_node(rng, name, size, parents=(), role="factor", states=None):
    """`parents` are nodes."""
    table = rng.dirichlet(np.ones(size), [len(parent.states) for parent in parents])
    return node(name, table, [parent.name for parent in parents], role, states)


def random_network(seed, factors=6, max_parents=3):
    """Factors `x0`... that depend on each other, and an outcome `y` that some of them may follow."""
    rng = np.random.default_rng(seed)
    names = [f"x{place}" for place in range(factors)]
    names.insert(rng.integers(factors // 2, factors + 1), "y")
    nodes = []
    for name in names:
        count = min(len(nodes), max_parents if name == "y" else rng.integers(max_parents + 1))
        parents = [nodes[place] for place in rng.permutation(len(nodes))[:count]]
        nodes.append(random_node(rng, name, rng.integers(2, 5), parents, "outcome" if name == "y" else "factor"))
    return network_of(*nodes)


def flat_network(seed, sizes):
    """Independent factors, all of them parents of `y`."""
    rng = np.random.default_rng(seed)
    factors = [random_node(rng, f"x{place}", size) for place, size in enumerate(sizes)]
    return network_of(*factors, random_node(rng, "y", 3, factors, "outcome"))


def chain_network(seed, factors=30, helper_states=20):
    """Independent factors that reach `y` through a chain of helper nodes."""
    rng = np.random.default_rng(seed)
    roots = [random_node(rng, f"x{place}", 3) for place in range(factors)]
    helpers = []
    for root in roots:
        step = random_node(rng, f"sum {root.name}", helper_states, [*helpers[-1:], root], "helper")
        if helpers:  # mostly a shift, so that the first factors still matter at the end
            shifts = np.stack([np.roll(np.eye(helper_states), by, 1) for by in rng.permutation(3)], axis=1)
            step = node(step.name, 0.99 * shifts + 0.01 * step.table, step.parents, "helper")
        helpers.append(step)
    return network_of(*roots, *helpers, random_node(rng, "y", 2, helpers[-1:], "outcome"))


def random_patients(network, size, seed=0, missing=0.3):
    rng = np.random.default_rng(seed)
    codes = {factor.name: rng.integers(len(factor.states), size=size, dtype=np.int16) for factor in network.factors}
    for column in codes.values():
        column[rng.random(size) < missing] = UNKNOWN
    return Patients(size, codes)


def patients_of(**columns):
    codes = {name: np.array(column, dtype=np.int16) for name, column in columns.items()}
    return Patients(len(next(iter(codes.values()))), codes)


def known(patients, row):
    """One patient's known values."""
    return {name: int(codes[row]) for name, codes in patients.codes.items() if codes[row] != UNKNOWN}
