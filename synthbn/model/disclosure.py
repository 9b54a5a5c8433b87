"""The rule for results that are made to be shared: nothing in them rests on only a few patients.

docs/privacy.md says what the rule covers. Summary measures and the user's own terminal are outside it.
"""

from typing import overload

import numpy as np
from numpy.typing import NDArray

FEWEST_PATIENTS = 5
"""The fewest patients that a row, label, table column or step may rest on, whatever their outcomes."""

FEW = f"fewer than {FEWEST_PATIENTS}"
"""What stands in a sentence or a cell for a count that is too small to show."""


@overload
def too_few(patients: float) -> bool: ...
@overload
def too_few(patients: NDArray[np.number]) -> NDArray[np.bool_]: ...
def too_few(patients: float | NDArray[np.number]) -> bool | NDArray[np.bool_]:
    """Whether a count of patients is too small to show. A count of nobody gives nobody away."""
    return (patients > 0) & (patients < FEWEST_PATIENTS)


def shown_count(patients: int) -> str:
    """A count as a shared result gives it. The caller sees to it that no total gives it back by subtraction."""
    return FEW if too_few(patients) else f"{patients:,}"
