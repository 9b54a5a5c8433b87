"""One article's file, from its bytes to its drafted tables."""

import re
from hashlib import sha256
from pathlib import Path

from synthbn.files import limits
from synthbn.files.articles.drafted import Article, DraftedTable
from synthbn.files.articles.jats import read_jats
from synthbn.files.articles.pdf import read_pdf
from synthbn.files.articles.printed import TABLE_LABEL
from synthbn.files.articles.reader import draft_table
from synthbn.files.source import Dropped, read_source, unless_damaged
from synthbn.model.problems import Place

SUFFIXES = (".pdf", ".xml", ".nxml")


def read_article(source: Path | Dropped) -> Article:
    """Raises InputError if the file cannot be read at all."""
    path = Path(source.name) if isinstance(source, Dropped) else source
    content, place = read_source(source, limits.ARTICLE_BYTES), Place(str(path))
    if b"%PDF-" in content[:1024]:
        with unless_damaged("The PDF's text could not be read.", place, "get the article as XML, or type its rows."):
            pdf = read_pdf(content, place)
        citation, tables = pdf.citation, [table for table in map(draft_table, pdf.tables) if table.rows or table.label]
        tables += _unfound(pdf.texts, {table.label for table in tables})
        tables.sort(key=lambda table: (table.page or 0, table.label))
    else:
        citation, printed = read_jats(content, place)
        tables = list(map(draft_table, printed))
    why = "No table of odds, hazard or risk ratios was found in it." if tables else "No table was found in it."
    return Article(
        file=path.name,
        sha256=sha256(content).hexdigest(),
        study=citation.study or path.stem,
        year=citation.year,
        doi=citation.doi,
        n=citation.n,
        tables=tuple(tables),
        why_empty="" if any(table.rows for table in tables) else why,
    )


def _unfound(pages: list[str], found: set[str]) -> list[DraftedTable]:
    """The tables of a PDF that show only by their captions."""
    tables: dict[str, DraftedTable] = {}
    for number, page in enumerate(pages, 1):
        for caption in re.finditer(rf"(?m)^{TABLE_LABEL.pattern}[.:|\s]+([A-Z].*)", page):
            label, why = f"Table {caption[1]}", "No ratios were found in it. It has none, or it is a picture."
            tables.setdefault(label, DraftedTable(label, caption[2].strip(), number, (), why))
    return [table for label, table in tables.items() if label not in found]
