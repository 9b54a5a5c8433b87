"""A baseline survival curve, and times as users type them."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np

from synthbn.model import units
from synthbn.model.arrays import Floats, StoredFloats
from synthbn.model.problems import Place, refusal
from synthbn.model.text import fold

Between = Literal["refuse", "step", "interpolate"]
HORIZON = Place(option="horizon")


@dataclass(frozen=True)
class Duration:
    """A time such as `5 years`. With no unit, it is in whichever unit it is used with."""

    amount: float
    unit: str = ""

    @classmethod
    def parse(cls, typed: "str | float | Duration") -> "Duration":
        if isinstance(typed, Duration):
            return typed
        match = re.fullmatch(r"(\d+(?:\.\d+)?|\.\d+) ?([a-z]*)", fold(str(typed)))
        if not match or not float(match[1]) or not units.factor(match[2], "days"):
            raise ValueError(f'"{typed}" is not a time. Give a number above 0, or one with a unit, such as "5 years".')
        return cls(float(match[1]), match[2])

    def in_unit(self, unit: str) -> float:
        factor = units.factor(self.unit, unit)
        if factor is None:
            message = f'{self} cannot be converted to "{unit}".'
            raise refusal("horizon-unit", message, HORIZON, "give a bare number.")
        return self.amount * factor

    def __str__(self) -> str:
        return f"{self.amount:.10g} {self.unit.removesuffix('s') if self.amount == 1 else self.unit}".strip()


@dataclass(frozen=True, eq=False)
class Timeline:
    """S(t) = `survival`(t) ^ exp(linear predictor). Its axes are the factors in `strata`, then `times`.

    `shown` are the states of the time node. If `competing`, 1 - S is a cumulative incidence: those who first die of
    something else count as never having the event.
    """

    unit: str
    times: StoredFloats
    survival: StoredFloats
    shown: tuple[float, ...]
    between: Between = "refuse"
    strata: tuple[str, ...] = ()
    competing: bool = False

    def __post_init__(self) -> None:
        if self.survival.shape[len(self.strata) :] != self.times.shape or (np.diff(self.times, prepend=0) <= 0).any():
            raise ValueError("a baseline needs rising times, and a survival for each")
        if (np.diff(self.survival, prepend=1) > 0).any() or (self.survival <= 0).any():
            raise ValueError("a baseline's survival must be above 0, at most 1, and never rise")

    def label(self, time: float) -> str:
        return str(Duration(time, self.unit))

    def is_listed(self, time: float) -> bool:
        return bool(np.isclose(self.times, time, rtol=1e-9, atol=0).any())

    def covers(self, time: float) -> bool:
        return self.is_listed(time) or (self.between != "refuse" and 0 < time < self.times[-1])

    def shown_hazards(self) -> Floats:
        """`hazard` at each of the `shown` times, which are the last axis."""
        return np.stack([self.hazard(time) for time in self.shown], axis=-1)

    def hazard(self, time: float) -> Floats:
        """The baseline's cumulative hazard in each stratum, at a time that it covers."""
        hazards, times = -np.log(np.insert(self.survival, 0, 1.0, axis=-1)), np.r_[0, self.times]
        before = int(np.searchsorted(times, time * (1 + 1e-9), side="right")) - 1
        if self.between == "step" or self.is_listed(time):
            return np.asarray(hazards[..., before])
        share = (time - times[before]) / (times[before + 1] - times[before])
        return np.asarray((1 - share) * hazards[..., before] + share * hazards[..., before + 1])


Horizon = Duration | str | float | None
"""A time as the user may give it."""


def parse_horizon(typed: Horizon) -> Duration | None:
    try:
        return None if typed is None else Duration.parse(typed)
    except ValueError as error:
        raise refusal("not-a-time", str(error), HORIZON) from error
