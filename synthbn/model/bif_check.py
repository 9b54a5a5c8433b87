"""The record that a second program agreed with an exported network."""

from dataclasses import dataclass


@dataclass(frozen=True)
class BifCheck:
    """pyAgrum, of this `version`, read the same tables from the BIF, and answered this many `scenarios` from them.

    `largest_difference` is between its probabilities of the outcome and those that synthbn gets from the tables.
    """

    version: str
    scenarios: int
    largest_difference: float

    def __str__(self) -> str:
        return (
            f"The BIF file was opened in pyAgrum {self.version}, which read the same tables. In the standard scenarios "
            f"({self.scenarios} compared), its probabilities and those that synthbn computes from these tables "
            f"differed by at most {self.largest_difference:.1e}."
        )
