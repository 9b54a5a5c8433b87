"""An order of the variables and of their states that comes from what is known of them.

The population is drawn in this order. So no name, and no order in a file, has a say in who is drawn.
"""

from collections.abc import Sequence

import numpy as np

from synthbn.methods.effects.observations import Observation
from synthbn.methods.shared.factors import state_order
from synthbn.model.arrays import Codes
from synthbn.model.network import Node
from synthbn.model.variable import Variable

_DIGITS = 6  # so that rounding errors break no tie


def drawing_order(factors: Sequence[Node], observations: Sequence[Observation]) -> dict[str, Codes]:
    """Each variable in turn, with its states' codes in turn. `factors` have no parents."""
    orders, marks = {}, {}
    for node in factors:
        rows = [o for o in observations if o.variable == node.name]
        prevalence = node.table.round(_DIGITS).tolist()
        states = list(zip(prevalence, _harm(rows, node.variable), strict=True))
        orders[node.name] = state_order(node.variable, states)
        reports = sorted((o.finding.n or 0, round(abs(o.estimate or 0), _DIGITS), o.z) for o in rows)
        edges = [band.low for band, _ in node.variable.bands] if node.variable.is_continuous else []
        marks[node.name] = [states[code] for code in orders[node.name]], reports, edges
    return {name: orders[name] for name in sorted(marks, key=lambda name: marks[name])}


def _harm(rows: Sequence[Observation], variable: Variable) -> list[float]:
    """A rough tally of what the rows say against each state, which tells apart states that are equally common."""
    size = len(variable.states)
    harm = np.zeros(size)
    for o in rows:
        if o.sides:
            harm[list(o.sides[0].states)] += o.estimate or o.sign
            harm[list(o.sides[1].states)] -= o.estimate or o.sign
        else:
            way = o.step.orientation(variable) if o.step else 1
            harm += (o.estimate or o.sign) * way * (np.arange(size) - (size - 1) / 2)
    return [round(float(tally), _DIGITS) for tally in harm]
