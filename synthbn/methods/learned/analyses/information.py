"""What the network's variables tell of an outcome. All are exact, from the network's tables."""

from collections.abc import Collection, Iterator, Sequence
from itertools import permutations
from math import prod

import numpy as np
from scipy.special import rel_entr

from synthbn.inference.explain import NOBODY, entropy
from synthbn.inference.score import joint, with_ancestors
from synthbn.model.arrays import Floats
from synthbn.model.learned import Index, Layer, LayerGain, Modifier
from synthbn.model.network import Network
from synthbn.model.problems import Log

_MOST_CELLS = 1 << 21
_DECIMALS = 12  # beyond these is rounding error, which must not order the variables


def blanket(network: Network, name: str) -> list[str]:
    """The variables that, once known, leave the others nothing to tell of this one."""
    families = [{node.name, *node.parents} for node in network.nodes]
    related = set[str]().union(*(family for family in families if name in family))
    return [node.name for node in network.nodes if node.name in related - {name}]


def information(network: Network, known: Sequence[str], outcome: str) -> tuple[float, float]:
    """H(Y) − H(Y | X) in bits, and the predictive index 1 − H(Y | X) / H(Y)."""
    table = joint(network, NOBODY, [*known, outcome])[0].reshape(-1, len(network[outcome].states))
    whole = float(entropy(table.sum(axis=0)))
    bits = max(0.0, round(whole + float(entropy(table.sum(axis=1)) - entropy(table.ravel())), _DECIMALS))
    return bits, bits / whole if bits else 0.0


def indices(network: Network) -> Iterator[Index]:
    for outcome in network.outcomes:
        others = (node.name for node in network.nodes if node is not outcome)
        unsorted = (Index(outcome.name, name, information(network, [name], outcome.name)[1]) for name in others)
        yield from sorted(unsorted, key=lambda index: -index.value)


def layer_gains(network: Network, layers: Sequence[Layer], log: Log) -> Iterator[LayerGain]:
    """The factors of each layer in turn, as far as the outcome's own."""
    factors = {factor.name for factor in network.factors}
    for outcome in network.outcomes:
        known, before = set[str](), 0.0
        for layer in layers:
            if added := factors.intersection(layer.variables):
                known |= added
                telling = _telling(network, known, outcome.name)
                if prod(len(network[name].states) for name in telling) > _MOST_CELLS:
                    message = f'Too many variables bear on "{outcome.name}" to find the gain from "{layer.name}" on.'
                    log.note("past-limit", message)
                    break
                bits, share = information(network, telling, outcome.name)
                yield LayerGain(outcome.name, layer.name, bits, max(0.0, bits - before), share)
                before = bits
            if outcome.name in layer.variables:
                break


def _telling(network: Network, known: Collection[str], outcome: str) -> list[str]:
    """The known variables that the outcome reaches in the moral graph of the ancestors (Lauritzen et al. 1990)."""
    families = [{node.name, *node.parents} for node in with_ancestors(network, [*known, outcome])]
    reached, waiting = {outcome}, [outcome]
    while waiting:
        name = waiting.pop()
        new = set[str]().union(*(family for family in families if name in family)) - reached
        reached |= new
        waiting += new.difference(known)
    return sorted(reached.intersection(known))


def modifiers(network: Network, pair: Sequence[str]) -> list[Modifier]:
    """1 − exp(−KL), at the median and quartiles over ordered pairs of P(Y, Z | X = x). Strongest first."""
    unsorted = []
    for node in network.nodes:
        if node.name not in pair:
            divergences = _divergences(joint(network, NOBODY, [node.name, *pair])[0].reshape(len(node.states), -1))
            scaled = (1 - np.exp(-np.percentile(divergences or [0.0], [50, 25, 75]))).round(_DECIMALS).clip(0)
            unsorted.append(Modifier(node.name, *scaled.tolist()))
    return sorted(unsorted, key=lambda modifier: -modifier.median)


def _divergences(table: Floats) -> list[float]:
    rows = [row / row.sum() for row in table if row.any()]
    return [float(rel_entr(a, b).sum()) for a, b in permutations(rows, 2)]
