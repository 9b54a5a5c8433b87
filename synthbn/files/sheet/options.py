"""What the user says about how a sheet is to be read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import get_args

from synthbn.model.spec import Model, SkipRows

Columns = Mapping[str, str | Sequence[str]]
NO_COLUMN = "none"
"""In place of a header: no column holds this field."""


@dataclass(frozen=True)
class SheetOptions:
    """A bare sheet has these from the command's options, and a model's sheet from the model file."""

    sheet: str | None = None
    columns: Columns = field(default_factory=dict)
    """By field, the header of its column."""
    skip_rows: SkipRows | None = None
    with_univariable: bool = False
    """Whether a univariable result beside an adjusted one, in one row, is a finding too."""

    def __post_init__(self) -> None:
        if self.skip_rows not in (None, *get_args(SkipRows)):
            raise ValueError(f"skip_rows must be one of {get_args(SkipRows)}")

    @classmethod
    def of(cls, model: Model, with_univariable: bool = False) -> "SheetOptions":
        return cls(model.spec.sheet or None, model.spec.columns, model.spec.skip_rows, with_univariable)


AS_IT_IS = SheetOptions()
