# mypy: allow-untyped-calls
"""All use of pyAgrum. Its variables, tables and posteriors crash Python if they outlive their owner."""

import math
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pyagrum as gum

from synthbn.inference.score import MAX_CELLS
from synthbn.model.arrays import Floats
from synthbn.model.network import Network

VERSION = version("pyagrum")
AgrumError = gum.GumException


def to_pyagrum(network: Network) -> gum.BayesNet:
    """The same nodes, states and tables as a pyAgrum network, in full precision. Give it evidence as labels: it
    takes an integer as an index.
    """
    net = gum.BayesNet(network.title)
    ids = {}
    for node in network.nodes:
        ids[node.name] = net.add(gum.LabelizedVariable(node.name, node.name, list(node.states)))
        # pyAgrum's axes are the node and then its parents as added, all reversed.
        for parent in reversed(node.parents):
            net.addArc(ids[parent], ids[node.name])
        net.cpt(ids[node.name]).fillWith(np.array(node.table, dtype=np.float64, order="C"))
    return net


class OpenedBif:
    """A BIF file as pyAgrum reads it, in single precision. Only copies of its numbers leave this class."""

    def __init__(self, path: Path) -> None:
        self._net = gum.loadBN(str(path))

    def family(self, name: str) -> dict[str, Sequence[str]]:
        """The states of a node's parents and of the node, in the order of the axes of its table."""
        members = reversed(self._net.cpt(name).names)
        return {member: list(self._net.variable(member).labels()) for member in members}

    def table(self, name: str) -> Floats:
        return np.array(self._net.cpt(name).toarray(), dtype=np.float64)

    def posterior(self, target: str, evidence: Mapping[str, str]) -> Floats | None:
        """The evidence is labels, as an integer would be an index. None if the answer would take too much memory."""
        engine = gum.LazyPropagation(self._net)
        engine.setNumberOfThreads(1)  # the last digits would depend on the machine
        engine.addTarget(target)
        engine.setEvidence(dict(evidence))
        tree = engine.junctionTree()
        for clique in tree.nodes():
            if math.prod(self._net.variable(node).domainSize() for node in tree.clique(clique)) > MAX_CELLS:
                return None
        return np.array(engine.posterior(target).toarray(), dtype=np.float64)
