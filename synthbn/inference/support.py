"""States to which a network gives an ordinary risk, though nothing behind it was like that."""

from collections.abc import Iterator

from synthbn.model.comparison import STEPS, sides
from synthbn.model.network import Network
from synthbn.model.provenance import Prevalence

_NOBODY = 1e-8  # a table with a parent holds a prevalence of 0 as 1e-9


def unstudied_states(network: Network) -> Iterator[tuple[str, str]]:
    """With no joint fit, these are the states that a factor's findings pass over, though they name its others."""
    if not (evidence := network.evidence):
        return
    if evidence.fit:
        yield from ((effect.variable, effect.state) for effect in evidence.fit.effects if effect.basis == "no evidence")
        return
    for factor in network.factors:
        contrasts = [finding.contrast for finding in evidence.findings if finding.variable == factor.name]
        named = {code for contrast in contrasts for side in sides(contrast, factor) or () for code in side.states}
        # A slope bears on every state, and a verdict on a number is one on a slope.
        if named and not factor.is_numeric and not any(contrast.kind in STEPS for contrast in contrasts):
            yield from ((factor.name, state) for code, state in enumerate(factor.states) if code not in named)


def unsupported_states(network: Network) -> dict[tuple[str, str], str]:
    """For each such factor and state, what to say beside the risk."""
    sentences: dict[tuple[str, str], list[str]] = {}
    for name, state in unstudied_states(network):
        sentences[name, state] = [f"No study gave a result for {name} = {state}, so its effect is assumed."]
    for node in network.nodes:
        if isinstance(node.source, Prevalence):
            who = "No reference patient had" if node.source.origin == "reference" else "The model expects nobody with"
            for state, most in zip(node.states, node.table.reshape(-1, len(node.states)).max(axis=0), strict=True):
                if most < _NOBODY:
                    sentence = f"{who} {node.name} = {state}, so this risk is an extrapolation."
                    sentences.setdefault((node.name, state), []).append(sentence)
    return {key: " ".join(each) for key, each in sentences.items()}
