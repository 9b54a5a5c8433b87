"""Where another program, which has only the tables, will not answer as synthbn does."""

from synthbn.model.equation import TOLERANCE
from synthbn.model.network import Network
from synthbn.model.problems import Problem, quoted
from synthbn.model.provenance import SIMULATED_MODEL

NO_TABLES = f"The model is too large to be written as tables whose risks are within {TOLERANCE} of its equation."


def caveats(network: Network) -> list[Problem]:
    problems = [SIMULATED_MODEL] if network.simulated else []
    if equation := network.equation:
        if any(node.role == "helper" for node in network.nodes):
            message = (
                "The tables only approximate the model's equation: it is spread over helper nodes, which change a "
                f"risk by up to {TOLERANCE}. Set no evidence on them."
            )
            problems.append(Problem("warning", "approximate", message))
        if measured := dict.fromkeys(part.variable for term in equation.terms for part in term if part.state is None):
            message = (
                f"The tables only approximate the model's equation: each band of {quoted(measured)} stands at one "
                "typical or average value, where synthbn uses the patient's own number."
            )
            problems.append(Problem("warning", "approximate", message))
        if equation.covariance is not None:
            problems.append(Problem("note", "no-interval", "The tables give each risk without its interval."))
    if needed := network.must_be_entered:
        message = f"In another program, always set {quoted(needed)}: even shares stand in for their prevalences."
        problems.append(Problem("warning", "no-prevalence", message))
    for node in network.nodes:
        if node.role == "time":
            message = f'In another program, always set "{node.name}": an average over times means nothing.'
            problems.append(Problem("warning", "time-node", message))
    return problems
