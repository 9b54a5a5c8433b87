"""A hypothetical patient's result."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Scenario:
    """`given` is the state of each known factor; `probabilities` are of the outcome's states."""

    name: str
    risk: float
    probabilities: dict[str, float]
    given: dict[str, str]
    risk_lower: float | None = None
    risk_upper: float | None = None
    numbers: dict[str, float] = field(default_factory=dict)
    """The given numbers that counted as they are, and not just by their state."""
