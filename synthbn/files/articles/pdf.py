"""A PDF's text and ruled lines with their places, and its pages as pictures."""

import ctypes
import io
import re
import struct
import threading
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from math import atan2, hypot, pi
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from synthbn.files import limits
from synthbn.files.articles.citation import citation_in
from synthbn.files.articles.drafted import Citation
from synthbn.files.articles.page import Page, Rule, Text, joined_rules, phrases_of, turned
from synthbn.files.articles.pdf_tables import tables_in
from synthbn.files.articles.printed import PrintedTable
from synthbn.model.problems import Place, refusal

_PDFIUM = threading.Lock()
"""The library is not safe in two threads at once."""
_DECIMAL = re.compile(r"(?:^|[ (\[])\d*[.,·]\d+(?![\d/])")
_FEWEST_LETTERS = 100
_LETTERS = str.maketrans({"\x02": "-", "\ufffe": "-", "\xad": "-", "ﬁ": "fi", "ﬂ": "fl", "ﬀ": "ff", "¼": "="})
"""Hyphens, ligatures, and the equals sign of some publishers' fonts."""


@dataclass(frozen=True)
class Pdf:
    citation: Citation
    tables: list[PrintedTable]
    texts: list[str]
    """Of each page."""


@contextmanager
def _opened(content: bytes, place: Place) -> Iterator[Any]:
    try:
        with _PDFIUM, closing(pdfium.PdfDocument(content)) as document:
            limits.check(len(document), limits.ARTICLE_PAGES, "pages", place, "give the article alone.")
            yield document
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise refusal("encrypted", "The PDF is encrypted.", place, "save a copy without a password.") from None
        raise refusal("damaged", "The PDF is damaged.", place, "download the article again.") from None


def read_pdf(content: bytes, place: Place) -> Pdf:
    texts: list[str] = []
    pages: list[Page] = []
    with _opened(content, place) as document:
        for number in range(len(document)):
            with closing(document[number]) as page, closing(page.get_textpage()) as letters:
                limits.check(letters.count_chars(), limits.PAGE_LETTERS, "letters on a page", place, "paste its table.")
                texts.append(letters.get_text_range().translate(_LETTERS))
                if _may_hold_table(texts[-1]):
                    pages += _views(page, letters, number + 1)
        authors = document.get_metadata_value("Author")
    if sum(len(text.strip()) for text in texts) < _FEWEST_LETTERS * max(len(texts) - 1, 0.2):
        fix = "get the publisher's own PDF, or type its rows."
        raise refusal("scanned", "The PDF has next to no text, so it is probably a scan.", place, fix)
    return Pdf(citation_in(texts, authors), tables_in(pages), texts)


def _may_hold_table(text: str) -> bool:
    """To find each letter's place is slow, so pages of prose and references are passed over."""
    lines = (line for line in text.splitlines() if _DECIMAL.search(line))
    return any(len(re.findall(r"[^\W\d]{2,}", line)) < 8 for line in lines)


def page_png(content: bytes, number: int, pixels: int, place: Place) -> bytes:
    """`pixels` is the length of its longer side."""
    with _opened(content, place) as document:
        if not 1 <= number <= len(document):
            raise refusal("no-page", f"The PDF has no page {number}.", place, f"choose from 1 to {len(document)}.")
        page, file = document[number - 1], io.BytesIO()
        with closing(page.render(scale=pixels / max(page.get_size()))) as picture:
            picture.to_pil().save(file, "PNG")
    return file.getvalue()


def _views(page: Any, letters: Any, number: int) -> Iterator[Page]:
    """The page once for each way in which its text runs, as a wide table is often printed sideways."""
    shapes = list(_shapes(page))
    for turn, texts in _letters(letters).items():
        rules = [
            Rule(left, right, y)
            for left, top, right, bottom in (turned(shape, turn) for shape in shapes)
            for y in ((top, bottom) if bottom - top > 3 else (top,))
            if right - left > 3
        ]
        yield Page(number, phrases_of(texts), joined_rules(rules), turn, page.get_bbox(), page.get_rotation() // 90)


def _shapes(page: Any) -> Iterator[tuple[float, float, float, float]]:
    for shape in page.get_objects([raw.FPDF_PAGEOBJ_PATH], max_depth=3):
        bounds, form = shape.get_bounds(), shape.container
        while form:
            bounds, form = form.get_matrix().on_rect(*bounds), form.container
        yield bounds


def _letter(handle: Any, index: int) -> str:
    """The italic P of `P value` may be a mathematical letter, which comes in two halves. The second half gives ""."""
    code = raw.FPDFText_GetUnicode(handle, index)
    if 0xDC00 <= code < 0xE000:
        return ""
    if 0xD800 <= code < 0xDC00:
        halves = struct.pack("<2H", code, raw.FPDFText_GetUnicode(handle, index + 1) & 0xFFFF)
        return unicodedata.normalize("NFKC", halves.decode("utf-16-le", "replace")[0])
    return chr(min(code, 0x10FFFF)).translate(_LETTERS)


def _letters(letters: Any) -> dict[int, list[Text]]:
    """By the quarter turns, anticlockwise, of the line that they are on."""
    by_turn: dict[int, list[Text]] = defaultdict(list)
    handle, box, matrix = letters.raw, raw.FS_RECTF(), raw.FS_MATRIX()
    x, y = ctypes.c_double(), ctypes.c_double()
    for index in range(letters.count_chars()):
        letter = _letter(handle, index)
        if not letter.strip():
            continue
        raw.FPDFText_GetLooseCharBox(handle, index, box)
        raw.FPDFText_GetMatrix(handle, index, matrix)
        raw.FPDFText_GetCharOrigin(handle, index, x, y)
        turn = round(atan2(matrix.b, matrix.a) / (pi / 2)) % 4
        size = abs(raw.FPDFText_GetFontSize(handle, index)) * hypot(matrix.c, matrix.d)
        _, _, right, _ = turned((box.left, box.bottom, box.right, box.top), turn)
        left, baseline, _, _ = turned((x.value, y.value, x.value, y.value), turn)
        after_space = index > 0 and chr(min(raw.FPDFText_GetUnicode(handle, index - 1), 0xFFFF)).isspace()
        shown = letter if letter.isprintable() else "\ufffd"
        by_turn[turn].append(Text(" " * after_space + shown, left, max(left, right), baseline, size or 1.0))
    return by_turn
