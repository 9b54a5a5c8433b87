"""Seeded random equations, and their risks by plain arithmetic."""

import math
from dataclasses import replace
from itertools import product

import numpy as np
from networks import random_node

from synthbn.methods.shared.equation_nodes import outcome_nodes
from synthbn.model.equation import Equation, Part
from synthbn.model.network import Network
from synthbn.model.provenance import Described
from synthbn.model.variable import Variable

EVENT = Variable("y", ("no", "yes"))
RISK = {
    "logit": lambda x: 1 / (1 + np.exp(-x)),
    "cloglog": lambda x: 1 - np.exp(-np.exp(x)),
    "log": lambda x: np.minimum(np.exp(x), 1),
}


def random_factors(seed, sizes, linked=0.7):
    """A forest of factors `x0`..., whose states stand for 1, 2, 3..."""
    rng, nodes = np.random.default_rng(seed), []
    for place, size in enumerate(sizes):
        parents = [nodes[rng.integers(place)]] if place and rng.random() < linked else []
        node = random_node(rng, f"x{place}", size, parents)
        nodes.append(replace(node, variable=replace(node.variable, typical=tuple(np.arange(size) + 1.0))))
    return nodes


def random_equation(seed, factors, link="logit", more=(), spread=0.5):
    """A term for each state but the first, and `more`."""
    rng = np.random.default_rng(seed)
    terms = ((), *((Part(node.name, code),) for node in factors for code in range(1, len(node.states))), *more)
    root = rng.normal(0, 0.03, (len(terms), len(terms)))
    return Equation(link, terms, np.append(-1.5, rng.normal(0, spread, len(terms) - 1)), root @ root.T)


def equation_network(equation, factors):
    nodes = (*factors, *outcome_nodes(equation, factors, EVENT, Described("simulated")))
    return Network("Simulated", "effects", True, nodes, equation=equation)


def predictor(equation, factors, codes, numbers=None):
    """For one complete patient."""
    values = {node.name: node.variable.typical[codes[node.name]] for node in factors} | (numbers or {})

    def value(part):
        if part.state is not None:
            return codes[part.variable] == part.state
        return ((math.log if part.log else float)(values[part.variable]) - part.centre) / part.scale

    return sum(b * math.prod(map(value, term)) for b, term in zip(equation.coefficients, equation.terms, strict=True))


def brute_force(equation, factors, known, numbers=None, offset=0):
    """One patient's mean risk over every completion."""
    total = weights = 0
    for states in product(*([known[n.name]] if n.name in known else range(len(n.states)) for n in factors)):
        codes = dict(zip((node.name for node in factors), states, strict=True))
        weight = math.prod(node.table[tuple(codes[name] for name in (*node.parents, node.name))] for node in factors)
        total += weight * RISK[equation.link](predictor(equation, factors, codes, numbers) + offset)
        weights += weight
    return total / weights
