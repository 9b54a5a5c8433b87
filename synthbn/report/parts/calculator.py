"""The network, and what it says of a patient."""

from collections.abc import Iterator
from math import isclose

from synthbn.inference.support import unsupported_states
from synthbn.report import tables
from synthbn.report.calculator_data import calculator_data, node_places
from synthbn.report.graph import draw, shown_parents
from synthbn.report.section import Section
from synthbn.report.subject import Subject
from synthbn.validation.risk_curves import round_ticks

# In the order they need each other. `save` copies the page before `controls` writes on it.
_SCRIPTS = ("tables", "series", "equation", "patient", "show", "save", "controls")


def sections(subject: Subject) -> Iterator[Section]:
    network, scenarios = subject.network, subject.scenarios
    yield _what_if(subject)
    drawn = {"drawing": draw(network), "places": node_places(network), "parents": shown_parents(network)}
    yield Section("graph", "Network", drawn)
    if scenarios:
        values = {"scenarios": scenarios, "scored": subject.scored, "factors": [v.name for v in network.factors]}
        values["cautions"] = unsupported_states(network)
        yield Section("scenarios", "Scenarios", values, tables={"scenarios": tables.scenario_rows(scenarios)})
    warnings = [note for note in network.notes if note.level == "warning"]
    yield Section("before-use", "Before you use it", {"warnings": warnings})


def _what_if(subject: Subject) -> Section:
    """It opens at the time of the rest of the report, if that is one of the network's own."""
    data = calculator_data(subject.network, subject.scenarios)
    times, horizon = data["times"], subject.scored.horizon
    same = [i for i, time in enumerate(times) if horizon and isclose(time, horizon.amount)]
    values = {
        "data": data,
        "time": same[0] if same else len(data["periods"]) - 1,
        "ticks": round_ticks(max(times, default=1)),
        "simulated": subject.network.simulated,
    }
    return Section("what-if", "", values, scripts=tuple(f"calculator/{name}.js" for name in _SCRIPTS))
