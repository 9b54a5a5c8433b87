"""The part of a PDF's page that a table stands on, turned upright, and where each row is in it."""

import io
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from synthbn.api.extracting import page_image
from synthbn.api.project.articles.drafts import Draft, Table, articles_folder
from synthbn.api.project.folder import is_within
from synthbn.files.articles.printed import Box
from synthbn.files.source import fingerprint
from synthbn.model.problems import Log

_SIDE_MARGIN = 0.015
_END_MARGIN = 0.12
"""Room for the caption and the footnotes."""
_PIXELS = 2000


@dataclass(frozen=True)
class View:
    page: int
    turns: int
    """Quarter turns, clockwise."""
    crop: Box
    """Of the page once it is turned."""

    def place_of(self, box: Box) -> Box:
        """As fractions of the picture."""
        left, top, right, bottom = _turned(box, self.turns)
        x, y, width, height = self.crop[0], self.crop[1], self.crop[2] - self.crop[0], self.crop[3] - self.crop[1]
        return (left - x) / width, (top - y) / height, (right - x) / width, (bottom - y) / height


def article_file(folder: Path, draft: Draft) -> Path | None:
    """None if it is gone, or is no longer the file that was read."""
    path = articles_folder(folder) / draft.file
    return path if path.is_file() and is_within(folder, path) and fingerprint(path) == draft.sha256 else None


def view_of(table: Table, page: int | None, is_whole: bool) -> View | None:
    boxes = [line.box for line in table.lines if line.page == page and line.box]
    if page is None or not boxes:
        return None
    turns = 0
    if sum(bottom - top for _, top, _, bottom in boxes) > sum(right - left for left, _, right, _ in boxes):
        turns = 1 if boxes[0][0] <= boxes[-1][0] else 3  # the table is printed sideways
    lefts, tops, rights, bottoms = zip(*(_turned(box, turns) for box in boxes), strict=True)
    left, right = max(min(lefts) - _SIDE_MARGIN, 0), min(max(rights) + _SIDE_MARGIN, 1)
    top, bottom = max(min(tops) - _END_MARGIN, 0), min(max(bottoms) + _END_MARGIN, 1)
    return View(page, turns, (0, 0, 1, 1) if is_whole else (left, top, right, bottom))


def _turned(box: Box, turns: int) -> Box:
    left, top, right, bottom = box
    return _turned((1 - bottom, left, 1 - top, right), turns - 1) if turns else box


def picture(article: Path, view: View, _log: Log) -> bytes:
    page = Image.open(io.BytesIO(page_image(article, view.page, pixels=_PIXELS))).rotate(-90 * view.turns, expand=True)
    left, top, right, bottom = view.crop
    file = io.BytesIO()
    part = page.crop((left * page.width, top * page.height, right * page.width, bottom * page.height))
    part.save(file, "PNG", compress_level=1)
    return file.getvalue()
