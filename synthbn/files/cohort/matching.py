"""How one cohort names, codes and measures the factors, where that is not as the model does."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from synthbn.files.cohort.origin import named_factors
from synthbn.model.network import Network
from synthbn.model.problems import Log
from synthbn.model.text import fold
from synthbn.model.variable import Variable

T = TypeVar("T")
UNKNOWN_VALUE = "unknown"


@dataclass(frozen=True)
class Matching:
    """By factor: its column, what some of that column's values are read as, and the unit of its numbers."""

    columns: Mapping[str, str] = field(default_factory=dict)
    values: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)

    def check(self, networks: Sequence[Network], log: Log) -> None:
        for option, given in vars(self).items():
            named_factors(given, networks, option, log)

    def placed(self, factors: Iterable[Variable]) -> list[Variable]:
        return [replace(v, column=of_factor(self.columns, v) or v.column) for v in factors]


def of_factor(given: Mapping[str, T], factor: Variable) -> T | None:
    return next((each for name, each in given.items() if fold(name) == fold(factor.name)), None)


AS_THE_MODEL = Matching()
