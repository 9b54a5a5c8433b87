"""States to which a network gives an ordinary risk, though nothing behind it was like that."""

from synthbn.model.network import Network
from synthbn.model.provenance import Prevalence

_NOBODY = 1e-8  # a table with a parent holds a prevalence of 0 as 1e-9


def unsupported_states(network: Network) -> dict[tuple[str, str], str]:
    """For each such factor and state, what to say beside the risk."""
    sentences: dict[tuple[str, str], list[str]] = {}
    for effect in network.evidence.fit.effects if network.evidence and network.evidence.fit else ():
        if effect.basis == "no evidence":
            sentence = f"No study gave a result for {effect.variable} = {effect.state}, so its effect is assumed."
            sentences[effect.variable, effect.state] = [sentence]
    for node in network.nodes:
        if isinstance(node.source, Prevalence):
            who = "No reference patient had" if node.source.origin == "reference" else "The model expects nobody with"
            for state, most in zip(node.states, node.table.reshape(-1, len(node.states)).max(axis=0), strict=True):
                if most < _NOBODY:
                    sentence = f"{who} {node.name} = {state}, so this risk is an extrapolation."
                    sentences.setdefault((node.name, state), []).append(sentence)
    return {key: " ".join(each) for key, each in sentences.items()}
