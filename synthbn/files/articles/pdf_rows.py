"""A table's rows and columns, from the places of its phrases."""

import re
from itertools import pairwise
from statistics import median

from synthbn.files.articles.numbers import is_value, numbers_in
from synthbn.files.articles.page import Line, Page, Text
from synthbn.files.articles.printed import Row, cell, indent_of, plain

Span = tuple[float, float]
Placed = list[tuple[Text, range]]
_UNFINISHED = re.compile(r"([,/(\[–-]|\b(of|and|or|in|to|for|with|at|the|per|vs\.?|versus))$|\([^)]*$")
_CONTINUES = re.compile(r"[(\[]|[a-z]{2}(?![A-Z])")


def rows_of(page: Page, lines: list[Line]) -> tuple[Row, ...]:
    data = [line for line in lines if any(map(_is_value, line[1:]))]
    if not data:
        return ()
    columns = _columns(data)
    placed = [[(phrase, _place(page, phrase, line, columns)) for phrase in line] for line in lines]
    groups = _unwrapped(page, placed, columns)
    indents = _indents([group[0][0][0] for group in groups if group[0][0][1].start == 0])
    rows = (_row(page, group, indents) for group in groups)
    return tuple(row for row in rows if row.cells)


def _is_value(phrase: Text) -> bool:
    return is_value(plain(phrase.text))


def _columns(data: list[Line]) -> list[Span]:
    """The fullest lines set the columns. A phrase across two of them is a wide cell, if any line fills both."""
    columns: list[Span] = []
    for phrase in (phrase for line in sorted(data, key=len, reverse=True) for phrase in line):
        met = [span for span in columns if phrase.overlaps(*span)]
        if len(met) < 2:
            ends = [phrase.left, phrase.right, *(met[0] if met else ())]
            columns = sorted([*(span for span in columns if span not in met), (min(ends), max(ends))])
    merged = columns[:1]
    for after in columns[1:]:
        before = merged[-1]
        sides = [[(phrase.overlaps(*before), phrase.overlaps(*after)) for phrase in line] for line in data]
        both = sum((True, False) in line and (False, True) in line for line in sides)
        across = sum((True, True) in line for line in sides)
        is_staggered = not both and len(merged) > 1 and after[0] - before[1] < data[0][0].size
        if across > 2 * both or is_staggered:
            merged[-1] = before[0], after[1]
        else:
            merged.append(after)
    return merged


def _place(page: Page, phrase: Text, line: Line, columns: list[Span]) -> range:
    """A header with a short rule of its own under it spans that rule."""
    left, right = phrase.left, phrase.right
    for rule in () if _is_value(phrase) else page.rules:
        is_under = 0 < rule.y - phrase.y < 1.3 * phrase.size and rule.left > columns[0][1]
        if is_under and [other for other in line if other.overlaps(rule.left, rule.right)] == [phrase]:
            left, right = min(left, rule.left + 2), max(right, rule.right - 2)
    met = [k for k, (start, stop) in enumerate(columns) if start < right and stop > left]
    nearest = min(range(len(columns)), key=lambda k: max(columns[k][0] - right, left - columns[k][1]))
    return range(met[0], met[-1] + 1) if met and not (_is_value(phrase) and met[0]) else range(nearest, nearest + 1)


def _values(line: Placed) -> dict[int, str]:
    return {columns.start: plain(phrase.text) for phrase, columns in line if columns.start}


def _unwrapped(page: Page, lines: list[Placed], columns: list[Span]) -> list[list[Placed]]:
    """The lines of each row. Those of a header stay apart."""
    is_full = [len(line) > 1 and line[0][1].start == 0 and any(map(is_value, _values(line).values())) for line in lines]
    steps = [b[0][0].y - a[0][0].y for a, b in pairwise(lines)]
    pitches = [step for step, pair in zip(steps, pairwise(is_full), strict=True) if all(pair)]
    pitch = min(median(pitches), sorted(pitches)[len(pitches) // 4]) if pitches else 0
    groups = [lines[:1]]
    for line, step in zip(lines[1:], steps, strict=True):
        first = line[0][0]
        is_ruled = any(
            first.y - step < rule.y < first.y and first.overlaps(rule.left, rule.right) for rule in page.rules
        )
        if not is_ruled and step < 2 * first.size and _is_rest(groups[-1], line, step < 0.88 * pitch, columns[0][1]):
            groups[-1].append(line)
        else:
            groups.append([line])
    return groups


def _is_rest(row: list[Placed], line: Placed, is_tight: bool, margin: float) -> bool:
    """Whether a line is the rest of the row above it."""
    above = {column: text for earlier in row for column, text in _values(earlier).items()}
    values = _values(line)
    if any(texts and not any(map(is_value, texts.values())) for texts in (above,)):
        return False
    if shared := above.keys() & values.keys():
        return all(_completes(above[column], values[column]) for column in shared)
    labels = [phrase for earlier in row for phrase, columns in earlier if columns.start == 0]
    label = line[0][0]
    if line[0][1].start or not labels:
        return is_tight or (bool(labels) and not above and all(map(is_value, values.values())))
    if values and not any(map(is_value, values.values())):
        return False
    first_word = (label.right - label.left) * (len(label.text.split()[0]) + 1) / len(label.text)
    had_no_room = labels[-1].right + first_word > margin - label.size
    is_set_in = bool(values) and label.left > labels[0].left + 0.3 * label.size
    runs_on = _CONTINUES.match(label.text) and had_no_room and not (is_set_in and len(label.text.split()) == 1)
    return bool((is_tight and (had_no_room or not values)) or _UNFINISHED.search(plain(labels[-1].text)) or runs_on)


def _completes(above: str, below: str) -> bool:
    """As an interval does an estimate."""
    if below.startswith(("(", "[")) or (_UNFINISHED.search(above) and len(above) > 1):
        return True
    first, second = numbers_in(above), numbers_in(below)
    return bool(
        first and second and not first.lower and not second.estimate and not re.fullmatch(r"1(\.0+)?", above)
    ) or (not is_value(above) and not is_value(below))


def _indents(labels: list[Text]) -> dict[Text, int]:
    """Labels that are centred, or set to the right, have none."""

    def alike(places: list[float]) -> int:
        return max((sum(abs(place - other) < 1 for other in places) for place in places), default=0)

    centres, rights = [(label.left + label.right) / 2 for label in labels], [label.right for label in labels]
    if max(alike(centres), alike(rights)) > alike([label.left for label in labels]):
        return {}
    indents, depth, edge = {}, 0, min((label.left for label in labels), default=0)
    for label in sorted(labels, key=lambda label: label.left):
        if label.left > edge + 0.22 * label.size:
            depth, edge = depth + 10, label.left
        indents[label] = depth
    return indents


def _row(page: Page, lines: list[Placed], indents: dict[Text, int]) -> Row:
    texts: dict[int, str] = {}
    spans: dict[int, range] = {}
    for phrase, columns in (each for line in lines for each in line):
        before = texts.get(columns.start, "")
        is_broken = re.search(r"[a-z]-$", before) and phrase.text[0].islower()
        texts[columns.start] = before[:-1] + phrase.text if is_broken else f"{before} {phrase.text}".strip()
        spans.setdefault(columns.start, columns)
    bullet, texts[0] = indent_of(texts.get(0, ""))
    cells = (cell(texts[start], spans[start]) for start in sorted(spans))
    box = page.box([phrase for line in lines for phrase, _ in line])
    return Row(tuple(each for each in cells if each.text), indents.get(lines[0][0][0], 0) + bullet, page.number, box)
