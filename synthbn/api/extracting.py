"""extract: findings drafted from the tables of articles."""

from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path

import pandas as pd

from synthbn.api.result import File, Result, Rows
from synthbn.api.writing import write_results
from synthbn.files import limits
from synthbn.files.articles.article import SUFFIXES, read_article
from synthbn.files.articles.drafted import Article, DraftedTable, sheet_rows
from synthbn.files.articles.pdf import page_png
from synthbn.files.articles.printed import pasted
from synthbn.files.articles.reader import draft_table
from synthbn.files.claim import Claim
from synthbn.files.output import check_files
from synthbn.files.source import read_source
from synthbn.files.table.writing import table_writer
from synthbn.model.problems import InputError, Log, Place, refusal
from synthbn.model.progress import Progress
from synthbn.model.text import plural

__all__ = ["extract", "extract_pasted", "page_image", "sheet_rows"]


def extract(
    files: File | Iterable[File], out: File | None = None, *, progress: Progress | None = None, force: bool = False
) -> Result[tuple[Article, ...]]:
    """Draft findings from PDFs, JATS files and folders of them. The rows are the draft, which `out` gets.

    A file that cannot be read is an article with its `why_empty`. With `out`, a draft of no rows is refused.
    """
    log, claim = Log(), Claim("extract", force)
    paths = list(dict.fromkeys(_listed([files] if isinstance(files, str | PathLike) else files)))
    if out is not None:
        table_writer(pd.DataFrame(), Path(out))  # refuses a wrong extension before the long work
        check_files([Path(out)], claim, inputs=paths)
    articles: list[Article] = []
    for done, path in enumerate(paths, 1):
        articles.append(_article(path, articles, log))
        if progress:
            progress("Articles read", done, len(paths))
    rows: Rows = [row for article in articles for table in article.tables for row in sheet_rows(article, table)]
    if rows:
        doubted = sum(bool(row["check"]) for row in rows)
        message = f'{plural(len(rows), "row")} drafted, {doubted:,} with something under "check".'
        log.note("drafted", f"{message} Read every row against its article before you use it.")
    elif out is not None:
        log.error("no-findings", "No row could be drafted, so nothing was written.", fix="type the rows yourself.")
    log.stop_on_errors()
    writers = {} if out is None else {Path(out): table_writer(pd.DataFrame(rows, dtype=object), Path(out))}
    written = write_results(writers, claim, [], paths)
    return Result(tuple(articles), rows, log.problems, written, {"Tables": list(_summary(articles))})


def extract_pasted(text: str) -> DraftedTable:
    """Draft findings from one table with tabs between its cells, perhaps with its caption above and notes below."""
    if len(text) > limits.PASTED_LETTERS:
        message = f"The text has over {limits.PASTED_LETTERS:,} letters."
        raise refusal("past-limit", message, fix="paste one table at a time.")
    if "\t" not in text:
        return DraftedTable("", "", None, (), "It has no tabs between its cells. Copy it from a web page or Word.")
    return draft_table(pasted(text))


def page_image(file: File, page: int, *, pixels: int = 1600) -> bytes:
    """A PNG of a PDF's page, counted from 1, with so many `pixels` on its longer side."""
    return page_png(read_source(Path(file), limits.ARTICLE_BYTES), page, min(max(pixels, 50), 4000), Place(str(file)))


def _listed(files: Iterable[File]) -> Iterator[Path]:
    for path in map(Path, files):
        if not path.is_dir():
            yield path
        elif inside := [each for each in path.rglob("[!.]*") if each.suffix.lower() in SUFFIXES and each.is_file()]:
            yield from sorted(inside)
        else:
            raise refusal("no-file", "The folder holds no PDF or XML file.", Place(str(path)), "check its name.")


def _article(path: Path, earlier: list[Article], log: Log) -> Article:
    place = Place(str(path))
    try:
        article = read_article(path)
    except InputError as error:
        problem = error.problems[0]
        (log.error if problem.code == "no-file" else log.warn)(problem.code, problem.message, place, problem.fix)
        return Article(path.name, why_empty=problem.message)
    for other in earlier:
        if other.sha256 == article.sha256 or _is_other_format(article, other):
            message = f'It is the same article as "{other.file}", and was drafted once.'
            log.warn("same-article", message, place)
            return Article(path.name, article.sha256, why_empty=message)
    if article.why_empty:
        log.warn("nothing-drafted", article.why_empty, place, "look for its results in the text and figures.")
    return article


def _is_other_format(article: Article, other: Article) -> bool:
    """Whether one is the PDF and the other the XML. Two PDFs with one DOI may be an article and its supplement."""
    pdfs = {each.file.lower().endswith(".pdf") for each in (article, other)}
    return bool(article.doi) and article.doi == other.doi and len(pdfs) == 2 and not other.why_empty


def _summary(articles: list[Article]) -> Iterator[dict[str, object]]:
    for article in articles:
        for table in article.tables:
            doubted = sum(bool(row.check) for row in table.rows)
            where = {"file": article.file, "table": table.label, "page": table.page}
            yield where | {"rows": len(table.rows), "to check": doubted or None, "why none": table.why_empty}
