"""What the model report shows of a time-indexed network."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import exp

import numpy as np

from synthbn.inference.cases import from_profiles
from synthbn.inference.horizon import at_horizon
from synthbn.inference.risk import risks
from synthbn.inference.terms import term_name
from synthbn.model.network import Network
from synthbn.model.problems import Log
from synthbn.model.scenario import Scenario
from synthbn.model.timeline import Duration
from synthbn.validation.risk_curves import round_ticks


@dataclass(frozen=True)
class TermRow:
    """`ratio` is None where the term's size alone compares no patients."""

    label: str
    coefficient: float
    ratio: float | None


@dataclass(frozen=True)
class SurvivalView:
    """`baselines` and `curves` hold survival at each of the timeline's shown times, by stratum and by scenario."""

    constant: float
    terms: list[TermRow]
    baselines: dict[str, list[float]]
    curves: dict[str, list[float]]
    ticks: list[float]


def survival_view(network: Network, scenarios: Sequence[Scenario]) -> SurvivalView | None:
    timeline, equation = network.timeline, network.equation
    if timeline is None or equation is None:
        return None
    rows, variables = [], {node.name: node.variable for node in network.nodes}
    for k, term in enumerate(equation.terms[1:], 1):
        names, beta = {part.variable for part in term}, float(equation.coefficients[k])
        alone = len(term) == 1 and not any(len(t) > 1 and names & {p.variable for p in t} for t in equation.terms)
        rows.append(TermRow(term_name(term, variables), beta, exp(min(beta, 700)) if alone else None))
    survival = np.exp(-timeline.shown_hazards())
    baselines = {}
    for codes in np.ndindex(survival.shape[:-1]):
        states = (f"{name} = {network[name].states[code]}" for name, code in zip(timeline.strata, codes, strict=True))
        baselines[", ".join(states)] = survival[codes].tolist()
    scenarios = [case for case in scenarios if case.risk is not None]
    patients = from_profiles([{n: network[n].states.index(s) for n, s in case.given.items()} for case in scenarios])
    free = np.array([1 - risks(at_horizon(network, Duration(t), Log()), patients).risk for t in timeline.shown])
    curves = {scenario.name: curve for scenario, curve in zip(scenarios, free.T.tolist(), strict=True)}
    return SurvivalView(float(equation.coefficients[0]), rows, baselines, curves, round_ticks(timeline.shown[-1]))
