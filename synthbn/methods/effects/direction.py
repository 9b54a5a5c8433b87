"""A factor is not turned against all of its own evidence.

Among factors that overlap, a result that is not significant can be met by making one of them protective. That is no
evidence that it is.
"""

from collections.abc import Sequence

import numpy as np

from synthbn.methods.effects.observations import Observation
from synthbn.methods.effects.population import Population
from synthbn.model.variable import Variable


def agreed_way(variable: Variable, rows: Sequence[Observation], population: Population) -> int:
    """1 if every row with a direction has risk rising along the variable's positions, -1 if falling, and else 0.

    Rows on a related outcome speak only where no other has a direction.
    """
    directed = [o for o in rows if o.estimate or o.sign]
    speaking = [o for o in directed if not o.finding.is_related] or directed
    positions = population.positions(variable)
    centred = population.weights * (positions - population.weights @ positions)
    ways = set()
    for o in speaking:
        if o.sides:
            sides = (population.members(o.variable, side) for side in o.sides)
            exposed, reference = (centred[members].sum() / population.weights[members].sum() for members in sides)
            rise = exposed - reference
        else:
            rise = centred @ (
                o.step.column(o.variable, population) if o.step else population.patients.codes[o.variable]
            )
        ways.add(int(np.sign(rise * (o.estimate or o.sign))))
        if len(ways) > 1:
            return 0
    return ways.pop() if ways else 0
