"""A page's phrases, lines and rules. Places are in points, with x along the text and y down from line to line."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from synthbn.files.articles.printed import LOWERED, RAISED, Box

Bounds = tuple[float, float, float, float]
_CELL_GAP = 0.62
"""In ems. A space between words is about half of this."""
_LABEL_GAP = 1.5
"""In a justified caption, the space in `Table 2` may be as wide as that between cells."""
_BAND = 5
"""In points. A word looks for its phrase in its own band of the page, and in those beside it."""
_NEXT_CELL = re.compile(r"(?:\d[)\]]|CI[)\]]?)[*†‡]* (?:[<>]|\d|[pP]\b)|\d\.\d+ (?:[<>]|\d+\.\d)")


@dataclass(frozen=True, slots=True)
class Text:
    """A letter, a word or a phrase. `y` is its baseline."""

    text: str
    left: float
    right: float
    y: float
    size: float

    def overlaps(self, left: float, right: float) -> bool:
        return self.left < right and self.right > left


@dataclass(frozen=True, slots=True)
class Rule:
    left: float
    right: float
    y: float


Line = list[Text]


@dataclass(frozen=True)
class Page:
    """`bounds` are the PDF's own, and `rotation` is the quarter turns, clockwise, with which it is displayed."""

    number: int
    phrases: list[Text]
    rules: list[Rule]
    turn: int
    bounds: Bounds
    rotation: int

    def box(self, texts: list[Text]) -> Box:
        left, right = min(text.left for text in texts), max(text.right for text in texts)
        top, bottom = min(text.y - text.size for text in texts), max(text.y + text.size / 3 for text in texts)
        x0, y0, x1, y1 = turned(self.bounds, self.turn)
        box = (left - x0) / (x1 - x0), (top - y0) / (y1 - y0), (right - x0) / (x1 - x0), (bottom - y0) / (y1 - y0)
        for _ in range((self.rotation - self.turn) % 4):
            box = 1 - box[3], box[0], 1 - box[1], box[2]
        left, top, right, bottom = (round(min(max(edge, 0), 1), 4) for edge in box)
        return left, top, right, bottom


def turned(bounds: Bounds, turn: int) -> Bounds:
    """A PDF's left, bottom, right and top, as the left, top, right and bottom of one who reads text of this turn."""
    x0, y0, x1, y1 = bounds
    return ((x0, -y1, x1, -y0), (y0, x0, y1, x1), (-x1, y0, -x0, y1), (-y1, -x1, -y0, -x0))[turn]


def joined_rules(rules: list[Rule]) -> list[Rule]:
    """A table's rule is often drawn cell by cell."""
    joined: list[Rule] = []
    for rule in sorted(rules, key=lambda rule: (round(rule.y), rule.left)):
        if joined and round(joined[-1].y) == round(rule.y) and rule.left < joined[-1].right + 1.5:
            joined[-1] = replace(joined[-1], right=max(joined[-1].right, rule.right))
        else:
            joined.append(rule)
    return joined


def phrases_of(letters: list[Text]) -> list[Text]:
    """Letters that follow each other in the file make words, and words that stand close on a line make phrases."""
    runs: list[list[Text]] = []
    for letter in letters:
        last = runs[-1][-1] if runs else None
        is_next = last and last.left - 0.1 <= letter.left < last.right + 0.12 * letter.size and letter.text[0] != " "
        if last and is_next and abs(letter.y - last.y) < 0.1 * letter.size:
            runs[-1].append(letter)
        else:
            runs.append([letter])
    words = [replace(run[0], text="".join(each.text for each in run).strip(), right=run[-1].right) for run in runs]
    bands: dict[int, list[Text]] = defaultdict(list)
    for word in sorted(words, key=lambda word: word.left):
        band = round(word.y / _BAND)
        near = (bands[each] for each in (band, band + 1, band - 1))
        ends = ((phrases, at) for phrases in near for at in range(len(phrases))[:-4:-1])
        if end := next(((phrases, at) for phrases, at in ends if _adjoins(phrases[at], word)), None):
            word = _extended(end[0].pop(end[1]), word)
        bands[round(word.y / _BAND)].append(word)
    return [phrase for phrases in bands.values() for phrase in phrases]


def _adjoins(phrase: Text, word: Text) -> bool:
    size = max(phrase.size, word.size)
    widest = _LABEL_GAP if phrase.text in ("Table", "TABLE") else _CELL_GAP
    if abs(phrase.y - word.y) > 0.55 * size or not -0.5 * size < word.left - phrase.right < widest * size:
        return False
    is_short = phrase.right - phrase.left < 12 * size  # so that prose stays whole
    is_cut = _NEXT_CELL.search(f"{phrase.text[-7:]} {word.text[:5]}") and word.left - phrase.right > 0.3 * size
    return not (is_short and is_cut)


def _extended(phrase: Text, word: Text) -> Text:
    gap = " " * (word.left - phrase.right > 0.12 * max(phrase.size, word.size))
    if word.size < 0.9 * phrase.size and word.y < phrase.y - 0.15 * phrase.size:
        return replace(phrase, text=f"{phrase.text}{gap}{RAISED}{word.text}{LOWERED}", right=word.right)
    if phrase.size < 0.9 * word.size and phrase.y < word.y - 0.15 * word.size:
        return replace(word, text=f"{RAISED}{phrase.text}{LOWERED}{gap}{word.text}", left=phrase.left)
    return replace(phrase, text=phrase.text + gap + word.text, right=max(phrase.right, word.right))


def lines_of(phrases: Iterable[Text]) -> list[Line]:
    lines: list[Line] = []
    for phrase in sorted(phrases, key=lambda phrase: phrase.y):
        if lines and phrase.y - lines[-1][0].y < 0.4 * phrase.size:
            lines[-1].append(phrase)
        else:
            lines.append([phrase])
    return [sorted(line, key=lambda phrase: phrase.left) for line in lines]
