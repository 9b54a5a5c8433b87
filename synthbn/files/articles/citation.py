"""An article's first author, year, DOI and number of patients, where they are plain."""

import re
from collections import Counter
from collections.abc import Sequence

from synthbn.files.articles.drafted import Citation

_PEOPLE = r"(?:[a-z-]+ ){0,3}?(?:patients|participants|subjects|women|men|children|adults|infants|individuals)"
_COUNT = r"(?<![\d.,])(\d{1,3}(?:[, ]\d{3})+|\d{2,7})"
_SIZE = re.compile(
    rf"(?:total of|included|enrolled|analy[sz]ed|studied) {_COUNT} {_PEOPLE}"
    rf"|{_COUNT} {_PEOPLE}[^.;,\d]{{0,60}} were (?:finally )?(?:included|enrolled|analy[sz]ed|studied)",
    re.IGNORECASE,
)
_DOI = re.compile(r"\b10\.\d{4,9}/[^\s,;]*[^\s,;.)]")
_SURNAME = r"((?:(?:[Vv][ao]n|[Dd]e[rnl]?|[Dd]a) )*[A-ZÀ-Ž](?:[^\W\d]|['’‑-])+)"
_RUNNING_HEAD = re.compile(rf"{_SURNAME}(?: [A-Z]{{1,3}})?,? et\.? al\b")
_HOW_TO_CITE = r"(?:Citation|To cite|[Cc]ite this article(?: as)?)"
_CITE_AS = re.compile(rf"{_HOW_TO_CITE}:? {_SURNAME},? [A-Z]{{1,3}}\b")
_GIVEN_NAMES = r"(?:[A-ZÀ-Ž][\w'’‑-]*\.? ?){1,3}?"
_AFFILIATIONS = r"(?:(?:, (?:MD|PhD|MSc?|MPH))+|,? ?[\d*†‡#])[\d,*†‡#☯\s]*"
_MARKED_NAME = re.compile(rf"{_GIVEN_NAMES} {_SURNAME}{_AFFILIATIONS}(?:[;·|] |and |& )?(?<=\s)[A-ZÀ-Ž]\w+\.? \w")
"""An author with the marks of their affiliations or their degrees, before another author."""
_OTHER_SIZE = re.compile(rf"{_COUNT} {_PEOPLE}(?! \(| died| had| developed)")
_YEAR = r"((?:19|20)\d\d)\b"
_PUBLISHED = (
    rf"{_HOW_TO_CITE}:.{{0,400}}?[ (]{_YEAR}[);]",
    rf"[ (]{_YEAR}(?:\) |[;,] ?)\d+ ?(?:\(\d+\))?:",
    rf"[Pp]ublished(?: online)?:?[\w ,]{{0,16}}? {_YEAR}",
    rf"(?:©|Copyright)[^\d]{{0,25}}{_YEAR}",
)


def size_in(abstract: str) -> int | None:
    """The number of patients, if an abstract gives only one, and leaves none of them out."""
    text = " ".join(abstract.split())
    sizes = {int(re.sub(r"\D", "", first or second)) for first, second in _SIZE.findall(text)}
    counts = {int(re.sub(r"\D", "", count)) for count in _OTHER_SIZE.findall(text)}
    is_narrowed = re.search(r"\b(excluded|excluding|screened|eligible)\b", text) or counts - sizes
    return sizes.pop() if len(sizes) == 1 and not is_narrowed else None


def cited(surname: str, year: int | None, doi: str, abstract: str) -> Citation:
    return Citation(f"{surname} {year or ''}".strip() if surname else "", year, doi, size_in(abstract))


def citation_in(pages: Sequence[str], authors: str) -> Citation:
    """From the text of a PDF's pages, and the authors that its properties list."""
    first = " ".join(pages[0].split())
    years = (int(year[1]) for pattern in _PUBLISHED if (year := re.search(pattern, first)))
    doi = _DOI.search(first)
    return cited(_first_author(pages, authors, first), next(years, None), doi[0] if doi else "", first)


def _first_author(pages: Sequence[str], authors: str, first_page: str) -> str:
    """The name at the head of most pages. A PDF's properties may name its typesetter, so the first page must agree."""
    heads = Counter(name for page in pages for name in set(_RUNNING_HEAD.findall(f"{page[:200]}\n{page[-300:]}")))
    names = [name for name, count in heads.most_common(1) if count >= max(2, len(pages) / 3)]
    names += _CITE_AS.findall(first_page)
    listed = re.sub(r"( (?:[A-Z]+|Ph\.?D|MSc|Dr)\.?)+$", "", re.split(r"[,;]| and ", authors)[0]).split()
    names += listed[-1:] if len(listed) > 1 and " ".join(listed) in first_page[:3000] and "Assoc" not in authors else []
    names += _leading_author(pages[0][:3000])
    return next((name for name in names if name in first_page), "")


def _leading_author(top: str) -> list[str]:
    """The first marked name, if it starts a line and the line above is no list of names. `ID` is the ORCID logo."""
    name = _MARKED_NAME.search(top)
    before = top[: name.start()] if name else ""
    is_first = before.endswith("\n") and not re.search(r",.*,|[,;\d*]$", before.rstrip().rpartition("\n")[2])
    return [name[1].removesuffix("ID")] if name and is_first else []
