"""Which patients the models are judged on."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from synthbn.model.arrays import Flags


class Unjudged(StrEnum):
    """Why a validation leaves a patient out."""

    OUTCOME = "the outcome is unknown"
    RISK = "no risk could be computed"
    TIME = "the follow-up time is unknown"
    FACTOR = "a factor is unknown"


@dataclass(frozen=True)
class Exclusion:
    """Patients left out for one reason, by their rows in the user's file."""

    reason: str
    count: int
    rows: tuple[int, ...]


def exclude(reasons: Mapping[str, Flags], rows: NDArray[np.integer]) -> tuple[Flags, tuple[Exclusion, ...]]:
    """Who is kept, and who is not. A patient counts under the first reason that applies, so the counts add up."""
    kept = np.ones(len(rows), dtype=np.bool_)
    exclusions = []
    for reason, applies in reasons.items():
        if lost := rows[kept & applies].tolist():
            exclusions.append(Exclusion(reason, len(lost), tuple(lost)))
        kept &= ~applies
    return kept, tuple(exclusions)
