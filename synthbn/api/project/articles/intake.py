"""From dropped articles and pasted tables to drafts in the project. No article comes in twice."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from string import ascii_lowercase

from synthbn.api.extracting import extract_pasted, sheet_rows
from synthbn.api.project.articles.drafts import Cells, Draft, Line, Row, Table, articles_folder, read_drafts, saved
from synthbn.api.project.articles.reviewing import doubt_faulty, number_text
from synthbn.api.project.folder import files_in, free_path
from synthbn.files.articles.article import SUFFIXES, read_article
from synthbn.files.articles.drafted import Article, DraftedTable
from synthbn.files.articles.printed import PrintedTable, plain
from synthbn.files.source import Dropped, fingerprint
from synthbn.model.problems import InputError, Log, refusal
from synthbn.model.progress import Progress
from synthbn.model.text import capitalised

PASTED = "Pasted table.txt"


@dataclass
class Intake:
    contents: dict[Path, bytes | None] = field(default_factory=dict)
    new: list[Draft] = field(default_factory=list)
    repeats: list[tuple[str, str]] = field(default_factory=list)
    """The name of each file that adds nothing, and that of the article which it is."""


def drafts_of(sources: Sequence[Dropped | Path], progress: Progress, _log: Log) -> list[Draft]:
    drafts = []
    for done, source in enumerate(sources):
        progress("Articles read", done, len(sources))
        try:
            drafts.append(_draft(read_article(source)))
        except InputError as error:
            problem = error.problems[0]
            sha256 = source.sha256 if isinstance(source, Dropped) else fingerprint(source)
            why = f"{problem.message} {capitalised(problem.fix)}"
            drafts.append(Draft(sha256=sha256, why_empty=why.strip()))
    return drafts


def draft_of_pasted(text: Dropped, _log: Log) -> Draft:
    table = extract_pasted(text.content.decode())
    if not table.rows:
        raise refusal("nothing-drafted", f"The table gave no rows. {table.why_empty}")
    return _draft(Article(text.name, text.sha256, tables=(table,)))


def unread_articles(folder: Path, drafts: Sequence[Draft]) -> list[Path]:
    """Those that the user put in the articles' folder."""
    names = {draft.file for draft in drafts}
    return [path for path in files_in(articles_folder(folder), *SUFFIXES) if path.name not in names]


def taken_in(folder: Path, sources: Sequence[Dropped | Path], drafts: Sequence[Draft]) -> Intake:
    intake, earlier, home = Intake(), read_drafts(folder), articles_folder(folder)
    for source, as_read in zip(sources, drafts, strict=True):
        draft, known = as_read.model_copy(deep=True), [*earlier, *intake.new]
        if twin := next((other for other in known if _is_same(draft, other)), None):
            intake.repeats.append((source.name, twin.file))
            if isinstance(source, Dropped):
                continue
            draft = Draft(why_empty=f'It is the same article as "{twin.file}".')  # or it would stay unread for ever
        draft.file = source.name
        _tell_apart(draft, known)
        if isinstance(source, Dropped):
            path = free_path(home, source.name, source.content, [home / other.file for other in known])
            draft.file = path.name
            if draft.tables:
                intake.contents[path] = source.content
        intake.contents |= saved(folder, draft)
        intake.new.append(draft)
    return intake


def _is_same(draft: Draft, other: Draft) -> bool:
    """An article that gave nothing may be tried again in another format."""
    has_same_doi = bool(draft.doi) and draft.doi.casefold() == other.doi.casefold()
    return draft.sha256 == other.sha256 or (has_same_doi and bool(other.rows))


def _tell_apart(draft: Draft, known: list[Draft]) -> None:
    """Two articles by one author in one year would be read as one study, so the second becomes 2020b."""
    taken = {row.study for other in known if other.doi for row in other.rows}
    if draft.doi and draft.title in taken:
        lettered = (f"{draft.title}{letter}" for letter in ascii_lowercase[1:])
        study = next((name for name in lettered if name not in taken), draft.file)
        for row in draft.rows:
            row.study = study


def _draft(article: Article) -> Draft:
    tables = [_table(article, table) for table in article.tables]
    return Draft(sha256=article.sha256, doi=article.doi, why_empty=article.why_empty, tables=tables)


def _table(article: Article, drafted: DraftedTable) -> Table:
    table = Table(label=drafted.label, caption=drafted.caption, page=drafted.page, why_empty=drafted.why_empty)
    if not (drafted.rows and drafted.printed):
        return table
    table.notes, table.lines = plain(drafted.printed.notes), _lines(drafted.printed)
    texts, line = [str(row) for row in drafted.printed.rows], None
    for source, values in zip(drafted.rows, sheet_rows(article, drafted), strict=True):
        line = _line_of(source.printed, texts, after=-1 if line is None else line)
        cells = {name: _text(values.get(name), source.printed) for name in Cells.model_fields}
        origin = {"printed": source.printed, "page": source.page, "box": source.box, "line": line}
        row = Row.model_validate(cells | origin | {"printed_name": source.variable, "check": source.check})
        table.rows.append(row)
    doubt_faulty(table.rows)
    analyses = list(dict.fromkeys(row.analysis for row in table.rows))
    table.rows.sort(key=lambda row: analyses.index(row.analysis))
    return table


def _text(value: object, printed: str) -> str:
    """A ratio keeps its printed digits, such as 1.50, so that the eye can match it."""
    if isinstance(value, float):
        return next((text for text in re.findall(r"\d+\.\d+", printed) if float(text) == value), number_text(value))
    return "" if value is None else str(value)


def _lines(printed: PrintedTable) -> list[Line]:
    margin = min(row.indent for row in printed.rows)
    return [
        Line(
            cells=[(" ".join((cell.text, *cell.marks)), cell.columns.start, len(cell.columns)) for cell in row.cells],
            is_indented=row.indent > margin,
            page=row.page,
            box=row.box,
        )
        for row in printed.rows
    ]


def _line_of(printed: str, texts: list[str], after: int) -> int | None:
    """Of lines with the same text, the next is meant. A row may be only one half of its line."""
    order = [*range(after + 1, len(texts)), *range(after + 1)]
    whole = [line for line in order if texts[line] == printed]
    return next(iter(whole or [line for line in order if printed in texts[line]]), None)
