"""Whether a ranked model's scores would survive another variance."""

from dataclasses import dataclass, replace

from synthbn.inference.risk import risks
from synthbn.methods.ranked.table import TooLarge, ranked_table
from synthbn.model.network import Network, Node
from synthbn.model.patients import Patients

VARIANCES = (0.0005, 0.01, 0.1)


@dataclass(frozen=True)
class AtVariance:
    """`variance` is None where the model's own nodes differ in it, and `risks` where a table would take too long."""

    variance: float | None
    as_built: bool
    risks: list[float] | None


def variance_sensitivity(network: Network, patients: Patients) -> list[AtVariance]:
    """The patients' scores as built, and with every ranked node's table made again at each other variance.

    A model that was updated on patients has none: its risks were fitted to the scores as built.
    """
    if network.calibrated or not network.outcome.rule:
        return []
    own = {node.rule.variance for node in network.nodes if node.rule}
    found = [AtVariance(min(own) if len(own) == 1 else None, True, risks(network, patients).risk.tolist())]
    for variance in VARIANCES:
        if own != {variance}:
            try:
                nodes = tuple(_at_variance(node, variance) for node in network.nodes)
            except TooLarge:
                found.append(AtVariance(variance, False, None))
            else:
                found.append(AtVariance(variance, False, risks(replace(network, nodes=nodes), patients).risk.tolist()))
    return sorted(found, key=lambda it: it.variance or 0)


def _at_variance(node: Node, variance: float) -> Node:
    if not node.rule:
        return node
    rule = replace(node.rule, variance=variance)
    return replace(node, rule=rule, table=ranked_table(rule, node.table.shape[:-1], len(node.states)))
