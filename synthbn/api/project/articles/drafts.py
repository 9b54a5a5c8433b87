"""An article's draft, and how far its review has got. Each is a file of its own, so that a change is small."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from synthbn.api.project.changes import Contents
from synthbn.api.project.folder import ARTICLES, DRAFTS, files_in, is_within
from synthbn.files.articles.printed import Box
from synthbn.model.problems import Place, refusal


class Cells(BaseModel):
    """What the reviewer can correct, under the sheet's names and in its order."""

    study: str = ""
    year: str = ""
    n: str = ""
    variable: str = ""
    comparison: str = ""
    unit: str = ""
    measure: str = ""
    estimate: str = ""
    lower: str = ""
    upper: str = ""
    p: str = ""
    adjusted: str = ""
    adjusted_for: str = ""
    outcome: str = ""
    subgroup: str = ""
    model: str = ""


class Row(Cells):
    printed: str
    printed_name: str
    """Its `variable`, as it was drafted."""
    check: str = ""
    page: int | None = None
    box: Box | None = None
    line: int | None = None
    """Its place among its table's `lines`."""
    is_left_out: bool = False
    sheet: str = ""
    """The sheet that it went to. From then on, that sheet has the last word."""

    @property
    def is_open(self) -> bool:
        return not (self.sheet or self.is_left_out)

    @property
    def analysis(self) -> tuple[str, ...]:
        return self.adjusted, self.outcome, self.model, self.subgroup

    @property
    def cells(self) -> dict[str, str]:
        return {name: getattr(self, name) for name in Cells.model_fields}


class Line(BaseModel):
    """A row as it was printed. Each cell has its text, its first column and its width in columns."""

    cells: list[tuple[str, int, int]]
    is_indented: bool = False
    page: int | None = None
    box: Box | None = None


class Table(BaseModel):
    label: str
    caption: str = ""
    notes: str = ""
    page: int | None = None
    why_empty: str = ""
    is_skipped: bool = False
    rows: list[Row] = []
    lines: list[Line] = []

    @property
    def waiting(self) -> list[Row]:
        return [] if self.is_skipped else [row for row in self.rows if row.is_open]

    @property
    def ready(self) -> list[Row]:
        return [row for row in self.waiting if not row.check]

    @property
    def analyses(self) -> list[tuple[int, list[Row]]]:
        """Each run of rows from one regression, with the position of its first."""
        runs = [list(run) for _, run in groupby(enumerate(self.rows), key=lambda entry: entry[1].analysis)]
        return [(run[0][0], [row for _, row in run]) for run in runs]

    @property
    def added(self) -> list[Row]:
        return [row for row in self.rows if row.sheet]


class Draft(BaseModel):
    format: Literal[1] = 1
    file: str = Field(default="", exclude=True)
    """The article's name in the folder, which the draft's own name gives."""
    sha256: str = ""
    doi: str = ""
    why_empty: str = ""
    tables: list[Table] = []

    @property
    def rows(self) -> list[Row]:
        return [row for table in self.tables for row in table.rows]

    @property
    def title(self) -> str:
        return next((row.study for row in self.rows if row.study), self.file)


def articles_folder(folder: Path) -> Path:
    if not (is_within(folder, folder / ARTICLES) and is_within(folder, folder / DRAFTS)):
        message = "This leads out of the project's folder."
        raise refusal("outside-folder", message, Place(ARTICLES), "make it an ordinary folder.")
    return folder / ARTICLES


def read_drafts(folder: Path) -> list[Draft]:
    articles_folder(folder)
    return sorted(map(_read_draft, files_in(folder / DRAFTS, ".json")), key=lambda draft: draft.file.casefold())


def _read_draft(path: Path) -> Draft:
    try:
        draft = Draft.model_validate_json(path.read_bytes())
    except (ValidationError, OSError):
        draft = Draft(why_empty=f"Its draft, {DRAFTS}/{path.name}, is damaged or is from a later release.")
    draft.file = path.stem
    return draft


def saved(folder: Path, draft: Draft) -> Contents:
    return {folder / DRAFTS / f"{draft.file}.json": draft.model_dump_json(indent=1).encode()}


def tables_of(drafts: list[Draft]) -> Iterator[tuple[Draft, int, Table]]:
    """Those that gave rows, each with its place in its article."""
    return ((draft, number, table) for draft in drafts for number, table in enumerate(draft.tables) if table.rows)


def next_waiting(drafts: list[Draft], after: Table | None = None) -> tuple[Draft, int, Table] | None:
    """The next other table with rows to review, going round to the first."""
    tables = list(tables_of(drafts))
    start = next((position + 1 for position, (_, _, table) in enumerate(tables) if table is after), 0)
    others = (entry for entry in tables[start:] + tables[:start] if entry[2] is not after)
    return next((entry for entry in others if entry[2].waiting), None)
