"""How a network was learned from a cohort, and what it showed. Only counts and estimates: never a patient's row."""

from dataclasses import dataclass, field
from typing import Literal

from synthbn.model.arrays import StoredFloats

Verdict = Literal["agrees", "stronger here", "weaker here", "opposite here", "too few to tell"]


@dataclass(frozen=True, eq=False)
class OutcomeCounts:
    """The patients in each row of an outcome's table, with the last parent changing fastest.

    `recorded` counts those with no value of the table missing, unless that would tell of a few. `used` also counts
    those whom imputation put there, and the few of any thin row beside it. It is 0 in the `borrowed` rows, which have
    the probabilities of a coarser combination.
    """

    outcome: str
    used: StoredFloats
    recorded: StoredFloats | None
    borrowed: tuple[int, ...] = ()


@dataclass(frozen=True)
class Chance:
    """A probability, with its 95% percentile bootstrap interval if there were enough bootstraps."""

    outcome: str
    state: str
    probability: float
    lower: float | None = None
    upper: float | None = None


@dataclass(frozen=True)
class Profile:
    """A hypothetical patient, of whom only the states in `given` are known."""

    name: str
    given: dict[str, str]
    chances: tuple[Chance, ...]


@dataclass(frozen=True)
class Sweep:
    """One profile for each state of `variable`, named after the state."""

    variable: str
    given: dict[str, str]
    steps: tuple[Profile, ...]


@dataclass(frozen=True)
class LayerGain:
    """What is known of an outcome from this layer and all before it, in bits and as a share of its entropy."""

    outcome: str
    layer: str
    bits: float
    gain: float
    share: float


@dataclass(frozen=True)
class Ratio:
    """An odds ratio with its 95% interval, or else the reason why there is none. The counts may be held back."""

    patients: int | None
    events: int | None
    value: float | None = None
    lower: float | None = None
    upper: float | None = None
    reason: str = ""


@dataclass(frozen=True)
class OddsRatio:
    """The odds of an outcome's last state against its first, in `state` against `reference`."""

    outcome: str
    variable: str
    state: str
    reference: str
    unadjusted: Ratio
    adjusted: Ratio | None = None


@dataclass(frozen=True)
class Index:
    outcome: str
    variable: str
    value: float


@dataclass(frozen=True)
class Modifier:
    """The median and quartiles of a variable's scaled divergences."""

    variable: str
    median: float
    lower_quartile: float
    upper_quartile: float


@dataclass(frozen=True)
class Agreement:
    """One state's local odds ratio beside the literature's. A ranked network has only a `direction`."""

    variable: str
    state: str
    reference: str
    local: Ratio
    published: float | None
    direction: int
    verdict: Verdict


@dataclass(frozen=True)
class LiteratureCheck:
    """`weight` is the patients that the literature's probabilities counted for: 0 if it lent only its arcs."""

    title: str
    period: str
    weight: float
    adjusted: bool
    """Whether the shared variables were fitted together, and not each alone."""
    unmatched: tuple[str, ...]
    rows: tuple[Agreement, ...]


@dataclass(frozen=True, eq=False)
class Analyses:
    """`bootstraps` is the number of networks behind each interval, and `modified` the pair that `modifiers` act on."""

    counts: tuple[OutcomeCounts, ...] = ()
    bootstraps: int = 0
    profiles: tuple[Profile, ...] = ()
    sweep: Sweep | None = None
    gains: tuple[LayerGain, ...] = ()
    adjusted_for: tuple[str, ...] = ()
    odds_ratios: tuple[OddsRatio, ...] = ()
    indices: tuple[Index, ...] = ()
    modified: tuple[str, ...] = ()
    modifiers: tuple[Modifier, ...] = ()
    literature: LiteratureCheck | None = None


@dataclass(frozen=True)
class Layer:
    name: str
    variables: tuple[str, ...]


@dataclass(frozen=True)
class SeenArc:
    """`frequency` is the share of the finished runs that had the arc in this direction."""

    parent: str
    child: str
    frequency: float


@dataclass(frozen=True)
class Performance:
    """One outcome's risk in patients held out of the learning. `brier_rate_only` gives everyone the event rate.

    The 95% intervals allow for the sampling of the held-out patients, and take each fold's network as given.
    """

    outcome: str
    event: str
    patients: int
    events: int
    folds: int
    auc: float | None
    auc_lower: float | None
    auc_upper: float | None
    brier: float | None
    brier_lower: float | None
    brier_upper: float | None
    brier_rate_only: float | None


@dataclass(frozen=True, eq=False)
class Learned:
    """`runs` are bootstraps for the layered method, and random starts for EM. They include the `failed_runs`."""

    method: Literal["layered", "em"]
    score: Literal["k2", "bic"]
    seed: int
    patients: int
    runs: int
    failed_runs: int
    layers: tuple[Layer, ...]
    """Earliest first. There are none if the plan gave none."""
    arcs: tuple[SeenArc, ...]
    """Every arc of any run, commonest first. The network's own arcs are its nodes' parents."""
    left_out: dict[str, str] = field(default_factory=dict)
    """Each column that was not used, with the reason as a phrase: "an identifier"."""
    missing: dict[str, int | None] = field(default_factory=dict)
    """For each variable, the patients with no value: None if they are too few to show."""
    outcomes: tuple[str, ...] = ()
    """In the plan's order."""
    equivalent_size: float | None = None
    """Of the Dirichlet prior; None for one pseudo-count in each cell."""
    max_parents: int = 4
    performance: tuple[Performance, ...] = ()
    cohort: str = ""
    rows_hash: str = ""
    analyses: Analyses | None = None
    fewest_patients: int = 0
    """The fewest that a state or a table's column was let rest on."""
    imputation: Literal["", "draws", "mode"] = ""
    """How the layered method filled any gaps. Older files do not say."""

    @property
    def has_gaps(self) -> bool:
        return any(count != 0 for count in self.missing.values())
