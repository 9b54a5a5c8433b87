"""What a report is about."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from synthbn.files.cohort.options import CohortOptions
from synthbn.inference.horizon import at_last_time
from synthbn.methods.updating.cross_validation import CrossValidation
from synthbn.model.bif_check import BifCheck
from synthbn.model.network import Network
from synthbn.model.problems import Problem
from synthbn.model.scenario import Scenario
from synthbn.report.wording import SIMULATED, is_simulated
from synthbn.validation.summary import Assessment
from synthbn.validation.top_variables import TopVariables


@dataclass(frozen=True, eq=False)
class Validated:
    """A validation. `networks` are as they were scored, at the horizon; `cohort` is the file's name, with no folder."""

    assessment: Assessment
    networks: tuple[Network, ...]
    cohort: str
    outcome: str
    notes: tuple[Problem, ...]
    top_variables: TopVariables | None = None
    inputs: dict[str, str] = field(default_factory=dict, kw_only=True)
    """The cohort's name and SHA-256."""
    options: CohortOptions = field(default=CohortOptions(outcome=""), kw_only=True)
    seen: bool = field(default=False, kw_only=True)
    """Whether the first network was updated on these same patients."""

    @property
    def simulated(self) -> str:
        return SIMULATED if is_simulated(self.cohort) else ""


@dataclass(frozen=True, eq=False)
class Subject:
    """The report describes the first network. Any others are those that it was validated beside."""

    networks: tuple[Network, ...]
    scenarios: tuple[Scenario, ...] = ()
    """Scored on `scored`."""
    validated: Validated | None = None
    update: CrossValidation | None = None
    """The performance of the update that made the network."""
    bif_check: BifCheck | None = None

    @property
    def network(self) -> Network:
        return self.networks[0]

    @cached_property
    def scored(self) -> Network:
        """The network at one time: that of the validation, or else its last."""
        return self.validated.networks[0] if self.validated else at_last_time(self.network)

    @property
    def validated_on_reference(self) -> bool:
        """Whether the cohort's file also gave the model its mix of patients."""
        it = self.validated
        return bool(it and not it.seen and set(it.inputs.values()) & set(self.network.inputs.values()))

    @property
    def simulations(self) -> list[str]:
        """A sentence for each use of simulated data."""
        found = []
        if self.validated and self.validated.simulated:
            found.append(f"The validation cohort, {self.validated.cohort}, is simulated.")
        for network in self.networks:
            whose = f"“{network.title}”" if len(self.networks) > 1 else "The model"
            found += [f"{whose} {use}." for use in _simulated_uses(network)]
        return found

    @property
    def notes(self) -> tuple[Problem, ...]:
        return tuple(dict.fromkeys((*self.network.notes, *(self.validated.notes if self.validated else ()))))


def _simulated_uses(network: Network) -> list[str]:
    updates = [name for name in network.inputs if re.match(r"update \d+, ", name)]
    built = [name for name in network.inputs if name not in updates]
    # Of a model's files, the reference patients come last.
    reference = built[-1:] if any("reference patients" in node.source for node in network.nodes) else []
    uses = [
        f"takes its mix of patients from simulated reference patients ({name})"
        if name in reference
        else f"was built from simulated data ({name})"
        for name in filter(is_simulated, built)
    ]
    if not uses and "simulated" in network.title.casefold():
        uses.append("rests on simulated data, by its title")
    return uses + ["was updated on simulated patients"] * any(map(is_simulated, updates))
