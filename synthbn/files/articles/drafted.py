"""What is drafted from an article."""

from dataclasses import dataclass, field, replace

from synthbn.files.articles.printed import Box, PrintedTable


@dataclass(frozen=True)
class DraftedRow:
    """One result, in the columns of an extraction sheet. What the table does not settle is blank."""

    variable: str
    comparison: str = ""
    unit: str = ""
    measure: str = ""
    estimate: float | None = None
    lower: float | None = None
    upper: float | None = None
    p: str = ""
    adjusted: str = "unclear"
    adjusted_for: str = ""
    outcome: str = ""
    subgroup: str = ""
    model: str = ""
    n: int | None = None
    """Where the table gives one for this result."""
    printed: str = ""
    check: str = ""
    """Why the row may be wrong."""
    page: int | None = None
    """Counted from 1. Only a PDF has pages and boxes."""
    box: Box | None = None

    def doubted(self, *reasons: str) -> "DraftedRow":
        return replace(self, check=" ".join(dict.fromkeys(filter(None, (self.check, *reasons)))))


@dataclass(frozen=True)
class DraftedTable:
    label: str
    caption: str
    page: int | None
    rows: tuple[DraftedRow, ...]
    why_empty: str = ""
    printed: PrintedTable | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class Citation:
    study: str = ""
    year: int | None = None
    doi: str = ""
    n: int | None = None


@dataclass(frozen=True)
class Article:
    """`file` is its name without the folder. `study` is that name too, where the first author is not plain."""

    file: str
    sha256: str = ""
    study: str = ""
    year: int | None = None
    doi: str = ""
    n: int | None = None
    tables: tuple[DraftedTable, ...] = ()
    why_empty: str = ""


def sheet_rows(article: Article, table: DraftedTable) -> list[dict[str, object]]:
    """A table's rows as a draft has them."""
    return [
        {"study": article.study, "year": article.year, "n": row.n or article.n}
        | {name: value for name, value in vars(row).items() if name not in ("n", "printed", "check", "page", "box")}
        | {"doi": article.doi, "file": article.file, "page": row.page, "table": table.label}
        | {"printed": row.printed, "check": row.check}
        for row in table.rows
    ]
