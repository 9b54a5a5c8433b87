"""A table's rows and columns, from the places of its phrases."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from itertools import pairwise
from statistics import fmean

from synthbn.files.articles.numbers import is_one, is_value, numbers_in, p_in
from synthbn.files.articles.page import Line, Page, Text
from synthbn.files.articles.printed import Row, cell, indent_of, plain

Span = tuple[float, float]
Placed = list[tuple[Text, range]]
"""A line's phrases, each with its columns."""
_UNFINISHED = re.compile(r"\S ?[,/(\[–-]$|\b(of|and|or|in|to|for|with|at|the|per|vs\.?|versus)$|\([^)]*$")
_CONTINUES = re.compile(r"[(\[]|[a-z]{2}(?![A-Z])")
_HALF_LINE = 0.85
"""In ems. Lines that are closer than this are of cells that are centred on each other."""
_TIGHT = 0.88
"""Of the usual step from row to row. The lines within a cell are often closer."""


def rows_of(page: Page, lines: list[Line]) -> tuple[Row, ...]:
    lines = [line for line in lines if any(plain(phrase.text) for phrase in line)]  # without stray footnote marks
    lines = list(_with_centred_cells_joined(lines))
    data = [line for line in lines if _has_values(line)]
    if not data:
        return ()
    columns = _columns(data)
    placed = [[(phrase, _place(page, phrase, line, columns)) for phrase in line] for line in lines]
    groups = _unwrapped(page, placed, columns[0][1])
    indents = _indents([group[0][0][0] for group in groups if group[0][0][1].start == 0])
    rows = (_row(page, group, indents) for group in groups)
    return tuple(row for row in rows if row.cells)


def may_end_row(above: Line, line: Line) -> bool:
    """Whether a line may be the end of the wrapped cells above it."""
    step = (line[0].y - above[0].y) / line[0].size
    is_short = sum(len(phrase.text.split()) for phrase in line) < 6
    runs_on = _is_value(line[0]) or re.match(r"[a-z(][^.:]*$", line[0].text) or _UNFINISHED.search(above[0].text)
    return step < _HALF_LINE or (step < 1.5 and is_short and bool(runs_on))


def _is_value(phrase: Text) -> bool:
    return is_value(plain(phrase.text))


def _has_values(line: Line) -> bool:
    return any(map(_is_value, line[1:]))


def _run_on(above: str, below: str) -> str:
    if re.search(r"[a-z]-$", above) and below[0].islower():
        return (above if re.search(r"(?i)\b(non|ex|\w)-$", above) else above[:-1]) + below
    return f"{above} {below}"


def _with_centred_cells_joined(lines: list[Line]) -> Iterator[Line]:
    bands: list[list[Line]] = []
    for line in lines:
        if bands and line[0].y - bands[-1][-1][0].y < _HALF_LINE * line[0].size:
            bands[-1].append(line)
        else:
            bands.append([line])
    for band in bands:
        stacks: list[list[Text]] = []
        for phrase in sorted((phrase for line in band for phrase in line), key=lambda phrase: phrase.left):
            if stacks and phrase.left < max(each.right for each in stacks[-1]):
                stacks[-1].append(phrase)
            else:
                stacks.append([phrase])
        line = list(map(_stacked, stacks))
        is_one_row = len(band) < 8 and sum(_has_values(each) and each[0] in stacks[0] for each in band) < 2
        yield from [line] if is_one_row and _has_values(line) else band


def _stacked(stack: list[Text]) -> Text:
    text = reduce(_run_on, (each.text for each in sorted(stack, key=lambda each: each.y)))
    return replace(stack[0], text=text, right=max(each.right for each in stack), y=fmean(each.y for each in stack))


def _columns(data: list[Line]) -> list[Span]:
    """The fullest lines set the columns. A phrase across two of them is a wide cell, if lines fill both."""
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
    left, right, is_number = phrase.left, phrase.right, _is_value(phrase)
    for rule in () if is_number else page.rules:
        is_under = 0 < rule.y - phrase.y < 1.3 * phrase.size and rule.left > columns[0][1]
        if is_under and [other for other in line if other.overlaps(rule.left, rule.right)] == [phrase]:
            left, right = min(left, rule.left + 2), max(right, rule.right - 2)
    met = [k for k, (start, stop) in enumerate(columns) if start < right and stop > left]
    nearest = min(range(len(columns)), key=lambda k: max(columns[k][0] - right, left - columns[k][1]))
    return range(met[0], met[-1] + 1) if met and not (is_number and met[0]) else range(nearest, nearest + 1)


def _beside_label(line: Placed) -> dict[int, str]:
    return {columns.start: plain(phrase.text) for phrase, columns in line if columns.start}


def _unwrapped(page: Page, lines: list[Placed], margin: float) -> list[list[Placed]]:
    """The lines of each row. Those of a header stay apart. `margin` is the right edge of the labels."""

    def is_ruled(above: Placed, line: Placed) -> bool:
        last = line[-1][0]
        return any(above[0][0].y < rule.y < last.y and last.overlaps(rule.left, rule.right) for rule in page.rules)

    is_full = [line[0][1].start == 0 and any(map(is_value, _beside_label(line).values())) for line in lines]
    full = [line for line, is_so in zip(lines, is_full, strict=True) if is_so]
    has_grid = len(full) > 2 and all(is_ruled(*pair) for pair in pairwise(full))
    steps = [below[0][0].y - above[0][0].y for above, below in pairwise(lines)]
    pitches = sorted(step for step, pair in zip(steps, pairwise(is_full), strict=True) if all(pair))
    tight = _TIGHT * pitches[len(pitches) // 4] if pitches else 0
    groups = [lines[:1]]
    for (above, line), step in zip(pairwise(lines), steps, strict=True):
        is_near = step < 2 * line[0][0].size and not is_ruled(above, line)
        if is_near and _is_rest(groups[-1], line, has_grid or step < tight, margin):
            groups[-1].append(line)
        else:
            groups.append([line])
    return groups


def _is_rest(row: list[Placed], line: Placed, is_tight: bool, margin: float) -> bool:
    """Whether a line is the rest of the row above it."""
    above = {column: text for earlier in row for column, text in _beside_label(earlier).items()}
    beside, (label, columns) = _beside_label(line), line[0]
    if above and not any(map(is_value, above.values())):
        return False
    if shared := above.keys() & beside.keys():
        is_new = columns.start == 0 and not is_tight and not _CONTINUES.match(label.text)
        pairs = [(above[column], beside[column]) for column in shared]
        return all(_completes(*pair) for pair in pairs) and (not is_new or any(is_value(text) for text, _ in pairs))
    labels = [phrase for earlier in row for phrase, at in earlier if at.start == 0]
    if columns.start or not labels:
        return is_tight or (bool(labels) and not above and all(map(is_value, beside.values())))
    if beside and not any(map(is_value, beside.values())):
        return False
    first_word = (label.right - label.left) * (len(label.text.split()[0]) + 1) / len(label.text)
    had_no_room = labels[-1].right + first_word > margin - label.size
    is_level = bool(beside) and label.left > labels[0].left + 0.3 * label.size and " " not in label.text
    runs_on = _CONTINUES.match(label.text) and had_no_room and not is_level
    return bool((is_tight and (had_no_room or not beside)) or _UNFINISHED.search(plain(labels[-1].text)) or runs_on)


def _completes(above: str, below: str) -> bool:
    """As an interval does an estimate, a p value a result, or words do words."""
    if _UNFINISHED.search(above) or (below.startswith(("(", "[")) and not above.endswith((")", "]"))):
        return True
    first, second = numbers_in(above), numbers_in(below)
    if first and second and first.estimate:
        return bool(p_in(below)) and not is_one(below) if first.lower else not second.estimate and not is_one(above)
    return not is_value(above) and not is_value(below)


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
        texts[columns.start] = _run_on(texts.get(columns.start, ""), phrase.text).strip()
        spans.setdefault(columns.start, columns)
    bullet, texts[0] = indent_of(texts.get(0, ""))
    cells = (cell(texts[start], spans[start]) for start in sorted(spans))
    box = page.box([phrase for line in lines for phrase, _ in line])
    return Row(tuple(each for each in cells if each.text), indents.get(lines[0][0][0], 0) + bullet, page.number, box)
