"""What the user has said about a sheet's columns, and the answers that say more."""

from dataclasses import dataclass, replace

from synthbn.files.headers import SPELLINGS, field_name
from synthbn.files.sheet.layouts.reshaping import column_for
from synthbn.files.sheet.options import NO_COLUMN, Columns
from synthbn.files.table.reader import Table
from synthbn.model.answers import Answer, Edit, Option
from synthbn.model.problems import Log, Place, suggest
from synthbn.model.spec import Model
from synthbn.model.text import fold, listed

_LAYOUT_KEYS = ("variables", "minus", "blank")
_FIELDS = (*SPELLINGS, "tested", "id")
DRAFT_COLUMNS = (
    *("study", "year", "n", "variable", "comparison", "unit", "measure", "estimate", "lower", "upper", "p"),
    *("adjusted", "adjusted_for", "outcome", "subgroup", "model", "doi", "file", "page", "table", "printed", "check"),
)
_SIGNS_OF_A_DRAFT = {"study", "variable", "file", "table", "printed"}


@dataclass(frozen=True)
class Asker:
    """`given` is a model's [columns], or the same for a bare sheet."""

    given: Columns
    model: Model | None
    log: Log

    @property
    def headers(self) -> dict[str, tuple[str, ...]]:
        """By field, the headers that the user gave. An estimate's field may say its measure, as `logHR` does."""
        return {field: listed(names) for field, names in self.given.items() if field not in _LAYOUT_KEYS}

    @property
    def settled(self) -> set[str]:
        return {field_name(field) or field for field in self.headers}

    @property
    def has_several_sheets(self) -> bool:
        return bool(self.model and len(self.model.spec.evidence) > 1)

    def fixed_columns(self, table: Table) -> set[str]:
        """Beside another sheet, a draft's own columns keep their meaning, whatever was said of that sheet's."""
        is_draft = self.has_several_sheets and table.headers.keys() >= _SIGNS_OF_A_DRAFT
        return table.headers.keys() & DRAFT_COLUMNS if is_draft else set()

    def about(self, table: Table) -> "Asker":
        """Of a draft, only what was said of columns that the user added to it holds."""
        if not (fixed := self.fixed_columns(table)):
            return self
        added = {
            field: [name for name in names if table.find(name) not in (None, *fixed)]
            for field, names in self.headers.items()
        }
        return replace(self, given={field: names for field, names in added.items() if names})

    def place(self, field: str) -> Place:
        return self.model.at("columns", field) if self.model else Place(option="columns")

    def answer(self, columns: Columns, meaning: str) -> Answer:
        if self.model:
            # A second heading would spoil the file, so only the first question prints one.
            earlier = (answer for problem in self.log.problems for answer in problem.answers)
            has_heading = any(isinstance(answer, Edit) and answer.section == ("columns",) for answer in earlier)
            return Edit(("columns",), dict(columns), meaning, is_new=not (self.model.spec.columns or has_heading))
        return Option("columns", columns, meaning)

    def is_open(self, table: Table, field: str) -> bool:
        return field not in self.settled and not column_for(table, field)

    def choice(self, key: str, choices: tuple[str, ...]) -> str:
        """What the user has said that a mark means, or ""."""
        chosen = fold(listed(self.given.get(key, ""))[0])
        if chosen and chosen not in choices:
            self.log.error(
                "not-a-choice", f'"{chosen}" is no meaning of {key}.', self.place(key), suggest(chosen, choices)
            )
            self.log.stop_on_errors()
        return chosen

    def check(self, sheet_count: int) -> None:
        """Several sheets may each have their own header for a field."""
        purposes: dict[str, str] = {}
        for field, names in self.headers.items():
            if field not in _FIELDS and field_name(field) != "estimate":
                fix = suggest(field, (*_LAYOUT_KEYS, *_FIELDS))
                self.log.error("not-a-field", f'"{field}" is not a column that synthbn reads.', self.place(field), fix)
            elif not 0 < len(names) <= sheet_count:
                self.log.error("given-twice", f'"{field}" names several columns.', self.place(field), "name one.")
            if any(purposes.setdefault(fold(name), field) != field for name in names if name != NO_COLUMN):
                message = "One column is named for two purposes."
                self.log.error("given-twice", message, self.place(field), "name each column once.")
        self.log.stop_on_errors()
