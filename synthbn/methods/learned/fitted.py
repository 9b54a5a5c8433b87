"""A learned network with all that went into it, for the analyses that need the patients."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from synthbn.methods.learned.plan import Plan
from synthbn.methods.learned.structure.graph import Graph, Rules
from synthbn.methods.learned.structure.tables import Prior
from synthbn.model.arrays import Codes
from synthbn.model.network import Network
from synthbn.model.patients import Patients
from synthbn.model.problems import Place
from synthbn.model.variable import Variable


@dataclass(frozen=True, eq=False)
class Fit:
    """`variables` are in the order of `graph` and of the codes, which are variables by patients."""

    network: Network
    plan: Plan
    at: Callable[..., Place]
    """Where a key of the plan is, as in `at("sweep", "variable")`."""
    variables: tuple[Variable, ...]
    observed: Codes
    completed: Codes
    """The single imputation of the layered method; for EM, one draw given the network."""
    patients: Patients
    """As observed, outcomes included, with the numbers behind the bands."""
    graph: Graph
    rules: Rules
    prior: Prior
    resampled: Callable[[], Iterator[Network]]
    """Each bootstrap's network: with its own arcs for the layered method; for EM, the final arcs with new tables."""
