"""Which spellings are one study. A study that is taken for two would be counted twice."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from synthbn.files.sheet.qualifiers import with_doubt
from synthbn.files.sheet.row import Row
from synthbn.model.finding import Finding
from synthbn.model.problems import Log
from synthbn.model.text import fold

_AND_OTHERS = re.compile(r"(?<![a-z])et[ ._]*al(?![a-z])|\b(?:and|&) (?:colleagues|others|co-?workers)\b")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?:[a-z](?![a-z]))?(?!\d)")
_MARKS = re.compile(r"[ ,;:_'()\[\]]|[.-](?!\d)|(?<!\d)[.-]|[\u0300-\u036f]")
_UNCOMBINED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})


@lru_cache(maxsize=4096)
def author_and_year(name: str) -> tuple[str, str]:
    """A name without case, accents, punctuation and `et al.`, and the year in it, with any letter."""
    text = _AND_OTHERS.sub("", unicodedata.normalize("NFD", fold(name))).translate(_UNCOMBINED)
    years = _YEAR.findall(text)
    if len({year[:4] for year in years}) != 1:
        return _MARKS.sub("", text.replace(" and ", "&")), ""
    return _MARKS.sub("", _YEAR.sub("", text).replace(" and ", "&")), years[-1]


def one_name_each(read: Sequence[tuple[Row, Finding]], log: Log) -> list[Finding]:
    """Each study under its first spelling, with one author's reports told apart by their years."""
    years: dict[str, set[str]] = defaultdict(set)
    spelt_years: dict[str, set[str]] = defaultdict(set)
    for _, f in read:
        author, in_name = author_and_year(f.study)
        years[author].update([in_name or str(f.year)] if in_name or f.year else [])
        spelt_years[author].update([str(f.year)] if f.year and not in_name else [])
    names: dict[tuple[str, str], str] = {}
    first_years: dict[str, int] = {}
    findings = []
    for row, f in read:
        author, in_name = author_and_year(f.study)
        # A row with no year is of the author's only report, or of the only one whose name lacks a year.
        only = next((str(*known) for known in (spelt_years[author], years[author]) if len(known) == 1), "")
        year = in_name or str(f.year or only)
        is_one_of_several = not in_name and len(spelt_years[author] or years[author]) > 1
        study = names.setdefault((author, year), _with_year(f, row, log) if is_one_of_several else f.study)
        if f.year and first_years.setdefault(study, f.year) != f.year:
            f = with_doubt(f, "study-years", row.columns["year"], str(f.year))
        findings.append(f if f.study == study else replace(f, study=study))
    return _with_twins(findings)


def _with_year(finding: Finding, row: Row, log: Log) -> str:
    if finding.year is None:
        message = f'"{finding.study}" has several years, and this row has none.'
        log.error("which-year", message, row.place("year"), "type its year.")
    elif "author" in fold(row.columns["study"]):
        log.note("study-years", "The author and the year together identify a study.", row.table.place())
    else:
        message = f'"{finding.study}" has several years, and each was read as a study of its own.'
        log.warn("study-years", message, row.table.place(), "if they are one study, give all its rows the same year.")
    return f"{finding.study} ({finding.year})"


def _with_twins(findings: Sequence[Finding]) -> list[Finding]:
    """`Smith J 2010` may be `Smith 2010`, and `Mueller` be `Müller`, if they have as many patients."""
    first: dict[tuple[str, str, int], Finding] = {}
    twins: dict[str, str] = {}
    for f in {f.study: f for f in reversed(findings) if f.n}.values():
        year = author_and_year(f.study)[1] or str(f.year or "")
        without_initials = re.sub(r"(?<=[a-z]{2}),? (?:[A-Z]\.?){1,2}(?![\w])", "", f.study)
        surname = re.sub(r"(?<=[aou])e", "", author_and_year(without_initials)[0])
        other = first.setdefault((surname, year, f.n or 0), f)
        have_initials = without_initials != f.study and re.search(r" [A-Z]{1,2}\b", other.study)
        if year and other is not f and not have_initials and not (f.cohort or other.cohort):
            twins[other.study] = f.study
    return [with_doubt(f, "similar-studies", "study", twins[f.study]) if f.study in twins else f for f in findings]
