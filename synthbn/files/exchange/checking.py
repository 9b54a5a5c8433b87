"""Opens a BIF in pyAgrum before it is handed out, as a check on both the export and our own engine."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from synthbn.files.exchange.formats import export_text
from synthbn.files.exchange.spelling import Spelt, spelt_nodes
from synthbn.inference.agrum import VERSION, AgrumError, OpenedBif
from synthbn.inference.cases import from_profiles, standard_scenarios
from synthbn.inference.score import ImpossibleEvidence, posterior
from synthbn.model.bif_check import BifCheck
from synthbn.model.network import Network
from synthbn.model.problems import InputError, Log, refusal
from synthbn.model.scenario import Scenario

MOST_CELLS = 1_000_000
"""pyAgrum takes about five seconds to read tables of this size."""
_LONG_WORD = re.compile(r'"[^"\n]{16000}|\b\w{16000}')
"""At such a word, pyAgrum's reader ends the whole process."""
_SINGLE = np.finfo(np.float32)


def check_bif(network: Network, bif: str, log: Log, scenarios: Sequence[Scenario] = ()) -> BifCheck | None:
    """Refuses a BIF that pyAgrum understands differently. Where it cannot judge, a note says why.

    `scenarios` are the standard ones, if they are at hand.
    """
    if sum(node.table.size for node in network.nodes) > MOST_CELLS:
        obstacle = f"its tables hold over {MOST_CELLS:,} numbers"
    elif any(len(node.states) == 1 for node in network.nodes):
        obstacle = "pyAgrum cannot open a variable that has only one state"
    elif _LONG_WORD.search(bif):
        obstacle = "a name in it is too long for pyAgrum"
    elif differences := _differences(network, bif, scenarios or _scenarios_if_any(network)):
        check = BifCheck(VERSION, len(differences), max(differences))
        log.note("bif-checked", str(check))
        return check
    else:
        obstacle = "no standard scenario could be computed from its tables in single precision and modest memory"
    log.note("bif-unchecked", f"The BIF file was not checked in pyAgrum: {obstacle}.")
    return None


def check_bif_again(network: Network, path: Path) -> BifCheck | None:
    """For a report that replaces a build's, if that build's BIF is still there as it was written."""
    if not path.is_file() or not network.has_tables:
        return None
    bif = export_text(network, path)
    return check_bif(network, bif, Log()) if path.read_bytes() == bif.encode() else None


def _scenarios_if_any(network: Network) -> list[Scenario]:
    """A network that is too dense to be scored may still be exported."""
    try:
        return standard_scenarios(network)
    except (ImpossibleEvidence, InputError):
        return []


def _differences(network: Network, bif: str, scenarios: Sequence[Scenario]) -> list[float]:
    """The largest difference in each scenario that both programs can answer."""
    nodes = {spelt.node.name: spelt for spelt in spelt_nodes(network)}
    try:
        with TemporaryDirectory() as folder:
            path = Path(folder, "network.bif")
            path.write_text(bif, encoding="utf-8")
            opened = OpenedBif(path)
        for spelt in nodes.values():
            _compare_table(opened, spelt)
        differences = [_difference(opened, network, nodes, scenario) for scenario in scenarios]
    except AgrumError as error:
        raise _disagreement("it cannot use the file") from error
    return [difference for difference in differences if difference is not None]


def _compare_table(opened: OpenedBif, spelt: Spelt) -> None:
    """A few scenarios touch few rows, and would miss most faults in a table."""
    ours = {member.name: member.states for member in (*spelt.parents, spelt)}
    theirs = opened.family(spelt.name)
    if theirs != ours:
        raise _disagreement(f'it reads other parents or states for "{spelt.node.name}"')
    table = opened.table(spelt.name).transpose([list(theirs).index(name) for name in ours])
    if not np.allclose(table, spelt.node.table, rtol=0, atol=_SINGLE.eps):
        raise _disagreement(f'it reads another table for "{spelt.node.name}"')


def _difference(opened: OpenedBif, network: Network, nodes: Mapping[str, Spelt], scenario: Scenario) -> float | None:
    """Both answer from the tables, which for a model with an equation only approximate the scenario's own risk."""
    codes = {name: network[name].states.index(state) for name, state in scenario.given.items()}
    codes |= {node.name: len(node.states) - 1 for node in network.nodes if node.role == "time"}
    if _may_underflow(network, codes):
        return None
    try:
        (ours,) = posterior(network, from_profiles([codes]), network.outcome.name)
    except (ImpossibleEvidence, InputError):
        return None
    evidence = {nodes[name].name: nodes[name].states[code] for name, code in codes.items()}
    theirs = opened.posterior(nodes[network.outcome.name].name, evidence)
    if theirs is None:
        return None
    difference = float(np.abs(theirs - ours).max())
    # An answer has one factor from each table, and each was rounded to single precision.
    if not difference <= len(nodes) * _SINGLE.eps:
        raise _disagreement(f"in the {scenario.name} case its probabilities differ by {difference:.1e}")
    return difference


def _may_underflow(network: Network, codes: Mapping[str, int]) -> bool:
    """Evidence below a root may hang on a probability that single precision takes for 0."""
    if not any(network[name].parents for name in codes):
        return False
    return any(node.table[node.table > 0].min() < _SINGLE.tiny for node in network.nodes if node.role == "factor")


def _disagreement(detail: str) -> InputError:
    message = f"pyAgrum {VERSION} does not agree with synthbn on the BIF file: {detail}. Nothing was written."
    return refusal("bif-disagrees", message, fix="report this fault to synthbn's maintainers, with the model's files.")
