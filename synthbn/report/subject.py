"""What a report is about."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from synthbn.files.cohort.options import CohortOptions
from synthbn.inference.horizon import at_last_time
from synthbn.methods.updating.cross_validation import CrossValidation
from synthbn.model.bif_check import BifCheck
from synthbn.model.network import Network
from synthbn.model.problems import Place, Problem
from synthbn.model.provenance import EarlierUse, Input, named_simulated
from synthbn.model.scenario import Scenario
from synthbn.report.wording import SIMULATED
from synthbn.validation.summary import NOT_FOR_SHARING, Assessment
from synthbn.validation.top_variables import TopVariables


@dataclass(frozen=True, eq=False)
class Validated:
    """A validation. `networks` are as they were scored, at the horizon."""

    assessment: Assessment
    networks: tuple[Network, ...]
    cohort: Input
    outcome: str
    notes: tuple[Problem, ...]
    top_variables: TopVariables | None = None
    options: CohortOptions = field(default=CohortOptions(outcome=""), kw_only=True)
    uses: Mapping[str, EarlierUse] = field(default_factory=dict, kw_only=True)
    """What these same patients had already given a model, by its name."""

    @property
    def is_on_training_data(self) -> bool:
        """Of the first model."""
        return self.uses.get(self.assessment.models[0].name) in ("learned", "updated")

    @property
    def simulated(self) -> str:
        return SIMULATED if self.cohort.simulated else ""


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
    def simulations(self) -> list[str]:
        """A sentence for each use of simulated data."""
        sentences = []
        if self.validated and self.validated.simulated:
            sentences.append(f"The validation cohort, {self.validated.cohort.name}, is simulated.")
        for network in self.networks:
            whose = f"“{network.title}”" if len(self.networks) > 1 else "The model"
            sentences += [f"{whose} {use}." for use in _simulated_uses(network)]
        return sentences

    @property
    def not_for_sharing(self) -> list[str]:
        """The warning that exact curves carry, if there are any."""
        return [NOT_FOR_SHARING] if self.validated and self.validated.assessment.exact_curves else []

    @property
    def simulated(self) -> str:
        """The warning, if any data are."""
        if self.validated and self.validated.simulated:
            return SIMULATED
        return "Simulated data were used." if self.simulations else ""

    @property
    def alerts(self) -> list[str]:
        return [*self.not_for_sharing, *filter(None, [self.simulated])]

    @property
    def notes(self) -> tuple[Problem, ...]:
        """Beside other models, a validation repeats the network's own notes under its name."""
        passed_on = self.validated.notes if self.validated else ()
        name = self.validated.assessment.models[0].name if self.validated else ""
        own = (note for note in self.network.notes if replace(note, place=Place(name)) not in passed_on)
        return tuple(dict.fromkeys((*own, *passed_on)))


def _simulated_uses(network: Network) -> list[str]:
    uses = []
    for each in network.inputs:
        if not each.simulated:
            continue
        if each.role == "update":
            uses.append("was updated on simulated patients")
        elif each.role == "reference":
            uses.append(f"takes its mix of patients from simulated reference patients ({each.name})")
        else:
            uses.append(f"was built from simulated data ({each.name})")
    if named_simulated(network.title) and not any(each.simulated and each.role != "update" for each in network.inputs):
        uses.insert(0, "rests on simulated data, by its title")
    return list(dict.fromkeys(uses))
