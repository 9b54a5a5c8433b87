"""The factors' own tables: how common each state is."""

from collections.abc import Sequence

import numpy as np

from synthbn.model.arrays import Codes, Floats
from synthbn.model.network import Node
from synthbn.model.patients import Patients
from synthbn.model.problems import Log, quoted
from synthbn.model.provenance import Prevalence
from synthbn.model.spec import Model
from synthbn.model.variable import UNKNOWN, Variable


def independent_factors(model: Model, names: Sequence[str], reference: Patients | None, log: Log) -> list[Node]:
    """A node with no parents for each variable."""
    nodes, uniform = [], []
    for name in names:
        variable, typed = model.variables[name], model.spec.variables[name].prevalence
        codes = reference.codes_of(name) if reference else np.empty(0, dtype=np.int16)
        codes = codes[codes != UNKNOWN]
        counts: Floats
        if typed:
            counts, source = np.array(typed), Prevalence("typed")
        elif len(codes):
            counts = np.bincount(codes, minlength=len(variable.states)).astype(np.float64)
            source = Prevalence("reference", len(codes))
        else:
            counts, source = np.ones(len(variable.states)), Prevalence("uniform")
            uniform.append(name)
        nodes.append(Node(variable, "factor", (), source, counts / counts.sum()))
    if uniform:
        message = f"No prevalence is known for {quoted(uniform)}, so an unknown value is spread evenly (uniform)."
        log.note("no-prevalence", message, fix="type a prevalence for each, or name reference patients.")
    return nodes


def state_order(variable: Variable, marks: Sequence[float] | Sequence[tuple[float, ...]]) -> Codes:
    """The states' codes in an order that owes nothing to their names, nor to which was listed first.

    Bands run from low numbers to high. `marks`, one for each state, sorts mere kinds and picks the end of a scale.
    """
    codes = list(range(len(variable.states)))
    if variable.is_continuous:
        codes = list(dict.fromkeys(code for _, code in variable.bands))
    elif variable.ordered:
        codes = min(codes, codes[::-1], key=lambda order: [marks[code] for code in order])
    else:
        codes.sort(key=lambda code: marks[code])
    return np.array(codes, dtype=np.int16)
