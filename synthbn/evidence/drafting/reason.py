"""Why a draft says what it does."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Reason:
    """A comment in the draft. Its `mark` says what, if anything, the user must settle."""

    text: str
    mark: Literal["", "PLACEHOLDER", "CHECK", "CHECK the order"] = ""

    def __str__(self) -> str:
        return f"{self.mark}: {self.text}" if self.mark else self.text
