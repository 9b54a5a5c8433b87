"""Where a network's inputs and tables came from. Test the fields; `str` makes the sentence."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Discriminator

from synthbn.model.equation import TOLERANCE
from synthbn.model.problems import Problem
from synthbn.model.text import plural

RankedFunction = Literal["mean", "min", "max", "mix"]
InputRole = Literal["model", "sheet", "reference", "cohort", "plan", "literature", "imported", "update"]
EarlierUse = Literal["learned", "updated", "reference"]
"""What a validation's own patients had already done for the model."""

SIMULATED_MODEL = Problem(
    "warning", "simulated", "The model was made with simulated data: it is not for real patients."
)


def named_simulated(name: str) -> bool:
    """Whether the user's own name for a file or a model says that its data are made up."""
    return "simulated" in name.casefold()


@dataclass(frozen=True)
class Input:
    """A file that was read, named with no folder. A data frame has no `sha256`, and is known by its rows."""

    role: InputRole
    name: str
    sha256: str = ""
    rows_sha256: str = ""
    """Of a cohort's rows, in any order and any file format."""
    simulated: bool = False


@dataclass(frozen=True)
class Dependence:
    """The factor that another goes with, and the reference patients who showed how."""

    parent: str
    patients: int


@dataclass(frozen=True)
class Prevalence:
    """A factor's table. `patients` counts the reference patients, if that is its `origin`."""

    origin: Literal["typed", "reference", "uniform"]
    patients: int = 0
    dependence: Dependence | None = None
    kind: Literal["prevalence"] = "prevalence"

    def __str__(self) -> str:
        sentence = {
            "typed": "Prevalence typed in the model file.",
            "reference": f"Prevalence among {self.patients:,} reference patients.",
            "uniform": "No prevalence was given: the states are equally likely.",
        }[self.origin]
        if arc := self.dependence:
            sentence += f' How it goes with "{arc.parent}" is from {arc.patients:,} reference patients, smoothed.'
        return sentence


@dataclass(frozen=True)
class Ranked:
    """A ranked node's table. `weights` has one for each parent, or for `mix` is (min, max)."""

    origin: Literal["sheet", "typed"]
    parents: tuple[str, ...]
    function: RankedFunction
    weights: tuple[float, ...]
    variance: float
    kind: Literal["ranked"] = "ranked"

    def __str__(self) -> str:
        if self.function == "mix":
            weights = " to ".join(f"{weight:g}" for weight in self.weights)
            centre = f"mix of the least and greatest parent, weighted {weights}"
        else:
            origin = "two-stage weights from the sheet" if self.origin == "sheet" else "typed weights"
            weights = ", ".join(
                f"{name} {weight:.4g}" for name, weight in zip(self.parents, self.weights, strict=False)
            )
            centre = f"weighted {self.function} of its parents, with {origin} ({weights})"
        return f"Ranked node: a truncated Normal with variance {self.variance:g} about the {centre}."


@dataclass(frozen=True)
class Coefficients:
    """An equation's outcome. It has an `overall_risk`, or else a baseline survival."""

    origin: Literal["joint fit", "typed"]
    overall_risk: float | None = None
    kind: Literal["coefficients"] = "coefficients"

    def __str__(self) -> str:
        if self.origin == "typed":
            return "S0(t)^gamma, from the coefficients and baseline survival typed in the model file."
        if self.overall_risk is None:
            return "S0(t)^gamma, with hazard ratios from the joint fit to the sheet."
        return f"Logistic equation from the joint fit to the sheet, with an overall risk of {self.overall_risk:g}."


@dataclass(frozen=True)
class Scaffold:
    """A node that only lets an equation be written as tables."""

    purpose: Literal["partial sum", "time"]
    kind: Literal["scaffold"] = "scaffold"

    def __str__(self) -> str:
        if self.purpose == "time":
            return "The time at which the outcome is asked. Always set it: an average over times means nothing."
        return f"A partial sum of the equation. Together these change no risk by more than {TOLERANCE}."


@dataclass(frozen=True)
class Counted:
    """A table learned from a cohort."""

    patients: int
    literature_prior: bool = False
    kind: Literal["counted"] = "counted"

    def __str__(self) -> str:
        prior = ", with the literature as prior" if self.literature_prior else ""
        return f"learned from {plural(self.patients, 'patient')}{prior}"


@dataclass(frozen=True)
class Imported:
    file: str
    kind: Literal["imported"] = "imported"

    def __str__(self) -> str:
        return f"Read from {self.file}."


@dataclass(frozen=True)
class Updated:
    """An outcome after local patients. `score_state` is set if the update turned a ranked score into a risk."""

    cohort: str
    patients: int
    events: int
    horizon: str = ""
    score_state: str = ""
    prior: "Source | None" = None
    """Of the table that this one replaced."""
    kind: Literal["updated"] = "updated"

    @property
    def who(self) -> str:
        by = f" by {self.horizon}" if self.horizon else ""
        return f"{plural(self.patients, 'patient')} of {self.cohort}, {self.events:,} with the event{by}"

    def __str__(self) -> str:
        if self.score_state:
            return f"The ranked score P({self.score_state}), mapped by a rising curve to the risk in {self.who}."
        return f"Bayesian update on {self.who}. The prior was the network before it: {self.prior}"


@dataclass(frozen=True)
class Described:
    """Someone's own words, from which nothing is concluded."""

    text: str = ""
    kind: Literal["described"] = "described"

    def __str__(self) -> str:
        return self.text


Source = Annotated[
    Prevalence | Ranked | Coefficients | Scaffold | Counted | Imported | Updated | Described, Discriminator("kind")
]


UNNAMED_OUTCOME = "unnamed-outcome"
"""The code of the warning on a network that was learned for its arcs, with a column standing in as its outcome."""
