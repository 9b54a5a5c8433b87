"""How a user settles a problem: by an option, or by an edit to the model file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from synthbn.model.toml_text import toml_heading, toml_key, toml_value

FILL_IN = "FILL IN"
"""Stands where a draft or an answer lacks a value. A model file that still has one is refused, with the line."""


@dataclass(frozen=True)
class Option:
    """Run again with this keyword argument. With no `value`, the user supplies one.

    `meaning` tells one answer from the others. `command` is named only if it is not the one that was run.
    A mapping is added to what the argument already holds.
    """

    name: str
    value: bool | float | str | Mapping[str, str | Sequence[str]] | None = None
    meaning: str = ""
    command: str = ""
    along_with: "Option | None" = None
    """A second keyword, without which this one is no answer."""

    def __str__(self) -> str:
        argument = f"{self.name}={'...' if self.value is None else repr(self.value)}"
        argument += f", {self.along_with}" if self.along_with else ""
        return explained(f"synthbn.{self.command}(..., {argument})" if self.command else argument, self.meaning)


@dataclass(frozen=True)
class Edit:
    """Set these keys in a section of the model file, or with no section, at its top. None removes a key."""

    section: tuple[str, ...]
    keys: dict[str, Any]
    meaning: str = ""
    is_new: bool = False
    """Whether the file is known to lack the section. If not, no heading is printed: a second would spoil the file."""
    renamed: str = ""
    """The section's new name, once its keys are set."""

    def __str__(self) -> str:
        """The lines to paste."""
        where = f"under {toml_heading(self.section)}" if self.section else "at the top of the model file"
        where = f"at the end of the model file\n{toml_heading(self.section)}" if self.is_new else where
        lines = [
            f"# delete {toml_key(key)}" if value is None else f"{toml_key(key)} = {toml_value(value)}"
            for key, value in self.keys.items()
        ]
        return "\n".join([f"# {self.meaning}: {where}" if self.meaning else f"# {where}", *lines])


Answer = Option | Edit


def explained(line: str, meaning: str) -> str:
    return f"{line}   # {meaning}" if meaning else line
