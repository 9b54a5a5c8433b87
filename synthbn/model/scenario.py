"""A hypothetical patient's result."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Scenario:
    """`given` is the state of each known factor; `probabilities` are of the outcome's states.

    While there are factors `to_enter`, there is no `risk` and no probability, but only a `risk_range`.
    """

    name: str
    risk: float | None
    probabilities: dict[str, float]
    given: dict[str, str]
    risk_lower: float | None = None
    risk_upper: float | None = None
    numbers: dict[str, float] = field(default_factory=dict)
    """The given numbers that counted as they are, and not just by their state."""
    risk_range: tuple[float, float] | None = None
    """The least and greatest risk over the states of the unknown factors."""
    to_enter: tuple[str, ...] = ()
    """The unknown factors that cannot be averaged over, as the model has no prevalence for them."""
