"""Why a draft says what it does."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Reason:
    """A comment in the draft. Its `mark` says what, if anything, the user must settle."""

    text: str
    mark: Literal["", "PLACEHOLDER", "CHECK", "CHECK the order"] = ""
    in_a_file: str = ""
    """How to settle it, for one who edits the model file."""

    def __str__(self) -> str:
        text = f"{self.text} {self.in_a_file}".strip()
        return f"{self.mark}: {text}" if self.mark else text
