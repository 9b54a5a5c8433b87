"""The factors' own tables: how common each state is."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from synthbn.model.arrays import Codes, Floats
from synthbn.model.disclosure import FEW, FEWEST_PATIENTS, too_few
from synthbn.model.network import Node
from synthbn.model.patients import Patients
from synthbn.model.problems import Log, quoted
from synthbn.model.provenance import Prevalence
from synthbn.model.spec import Model
from synthbn.model.variable import UNKNOWN, Variable


def independent_factors(
    model: Model, names: Sequence[str], reference: Patients | None, log: Log, *, ranges: bool = False
) -> list[Node]:
    """A node with no parents for each variable. With `ranges`, one with no prevalence will not be averaged over."""
    nodes, uniform, raised = [], [], []
    for name in names:
        variable, typed = model.variables[name], model.spec.variables[name].prevalence
        codes = reference.codes_of(name) if reference else np.empty(0, dtype=np.int16)
        exact = np.bincount(codes[codes != UNKNOWN], minlength=len(variable.states))
        counts: Floats
        if typed:
            counts, source = np.array(typed), Prevalence("typed")
        elif (shown := shown_counts(exact, unknown=int(np.sum(codes == UNKNOWN)))) is not None:
            counts, source = shown.astype(np.float64), Prevalence("reference", int(shown.sum()))
            if too_few(exact).any():
                raised.append(name)
        else:
            counts, source = np.ones(len(variable.states)), Prevalence("uniform")
            uniform.append(name)
        nodes.append(Node(variable, "factor", (), source, counts / counts.sum()))
    if uniform:
        effect = "leaves only a range of risks" if ranges else "is spread evenly (uniform)"
        message = f"No prevalence is known for {quoted(uniform)}, so an unknown value {effect}."
        patients = f"{FEWEST_PATIENTS} reference patients for each state" if reference else "reference patients"
        log.note("no-prevalence", message, fix=f"type a prevalence for each, or name {patients}.")
    if raised:
        message = (
            f"In {quoted(raised)}, a state that {FEW} reference patients have is given the prevalence of "
            f"{FEWEST_PATIENTS}, so that the network shows no small count."
        )
        log.note("rare-prevalence", message, fix="to use another figure, type the prevalence.")
    return nodes


def shown_counts(counts: NDArray[np.intp], unknown: int = 0) -> NDArray[np.intp] | None:
    """Each state's patients, as a prevalence may show them. None if there are too few patients for that.

    A few `unknown` values are shared out in proportion, since the total would give their number. A rare state is
    raised to the least that may be shown, at the cost of the commonest.
    """
    if counts.sum() < FEWEST_PATIENTS * max(1, int(np.count_nonzero(counts))):
        return None
    total = counts.sum() + (unknown if too_few(unknown) else 0)
    fair = counts * total / counts.sum()
    shown = np.where(too_few(counts), FEWEST_PATIENTS, np.floor(fair)).astype(np.intp)
    while shown.sum() > total:
        shown[shown.argmax()] -= 1
    while shown.sum() < total:
        shown[(fair - shown).argmax()] += 1
    return shown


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
