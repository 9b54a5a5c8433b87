"""Where on a page a table is. The search starts from its results, as neither rules nor a caption can be relied on."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from synthbn.files.articles.numbers import is_value, numbers_in
from synthbn.files.articles.page import Line, Page, Text, lines_of
from synthbn.files.articles.parts import names_numbers
from synthbn.files.articles.pdf_rows import may_end_row, rows_of
from synthbn.files.articles.printed import TABLE_LABEL, PrintedTable, plain, split_caption

_WIDEST_GAP = 4.2
"""Between two lines of one table, in ems."""
_PARAGRAPH_GAP = 1.7
_MOST_HEADERS = 16
"""Lines between a caption's start and the first result."""


def tables_in(pages: Sequence[Page]) -> list[PrintedTable]:
    tables: list[PrintedTable] = []
    for table in (table for page in pages for table in _on_page(page)):
        at = next((k for k in reversed(range(len(tables))) if _goes_on(tables[k], table)), None)
        if at is None:
            tables.append(table)
        else:
            first = tables[at]
            label, caption = first.label or table.label, first.caption or table.caption
            tables[at] = replace(first, label=label, caption=caption, rows=first.rows + table.rows, notes=table.notes)
    return tables


def _goes_on(earlier: PrintedTable, table: PrintedTable) -> bool:
    """Whether a table is the rest of an earlier one. Only one of the two parts may have a caption."""
    pages = (table.rows[0].page or 0) - (earlier.rows[-1].page or 0)
    if earlier.label and table.label:
        return earlier.label == table.label and pages in (0, 1)
    if pages != 1:
        return False
    if sorted(str(earlier.rows[0]).split()) == sorted(str(table.rows[0]).split()) and not table.label:
        return True
    widths = {max(cell.columns.stop for row in each.rows for cell in row.cells) for each in (earlier, table)}
    is_cut = max(earlier.rows[-1].box or (0,)) > 0.8 and min((table.rows[0].box or (1,))[:2]) < 0.2
    return is_cut and len(widths) == 1 and (not table.label or str(earlier.rows[0]) == str(table.rows[0]))


def _on_page(page: Page) -> Iterator[PrintedTable]:
    free = {phrase for phrase in page.phrases if not re.fullmatch(r"[._ ]{8,}", phrase.text)}
    for seed in sorted(filter(_is_seed, page.phrases), key=lambda phrase: (phrase.y, phrase.left)):
        if seed not in free:
            continue
        left, right = _width(page, seed)
        lines = lines_of(phrase for phrase in free if left - 3 < (phrase.left + phrase.right) / 2 < right + 3)
        at = next((k for k, line in enumerate(lines) if seed in line), None)
        if at is None or any(map(_is_prose, lines[at][1:])):
            continue
        start, stop = _reach(lines, at, -1, seed), _reach(lines, at, 1, seed) + 1
        if not any(_is_data(line, seed) for line in lines[start:stop]):
            continue
        while stop < len(lines) and may_end_row(lines[stop - 1], lines[stop]):
            stop += 1
        above = _caption_above(page, lines, start)
        start = above.stop if above else _top(lines, start)
        caption = [phrase for k in above for phrase in lines[k]]
        caption = caption or _caption_elsewhere(page, lines[start:], stop - start)
        free -= {*caption, *(phrase for line in lines[start:stop] for phrase in line)}
        end = max([stop - 1, *(k for k in range(stop, len(lines)) if lines[k][0] in caption)])
        notes = " ".join(map(_words, _paragraph(lines[end:], 2.8)[1:]))
        if rows := rows_of(page, lines[start:stop]):
            yield PrintedTable(*split_caption(_unbroken(_words(caption))), rows, _unbroken(notes))


def _words(line: Line) -> str:
    return " ".join(phrase.text for phrase in line)


def _unbroken(text: str) -> str:
    return re.sub(r"(?<=[a-z])- (?!and |or )(?=[a-z])|(?<=\d-) (?!and |or )", "", text)


def _is_seed(phrase: Text) -> bool:
    text = plain(phrase.text)
    if numbers := numbers_in(text):
        return "." in numbers.lower + numbers.upper
    return len(text) < 25 and names_numbers(text)


def _is_prose(phrase: Text) -> bool:
    return len(re.findall(r"[^\W\d]{2,}", phrase.text)) >= 7


def _is_caption(phrase: Text) -> bool:
    """In a sentence, `Table 2` goes on with a small letter or a stop."""
    label = TABLE_LABEL.match(phrase.text)
    return label is not None and not re.match(r"[),;]| (?!cont)[a-z]", phrase.text[label.end() :])


def _is_data(line: Line, seed: Text) -> bool:
    texts = [plain(phrase.text) for phrase in line]
    if abs(line[-1].size - seed.size) > 0.15 * seed.size or _is_caption(line[0]):
        return False
    if len(texts) == 1:
        return bool((numbers := numbers_in(texts[0])) and (numbers.lower or "." in numbers.estimate))
    values = sum(map(is_value, texts[1:]))
    return values > 0 and 3 * values >= len(texts) - 1 and not re.search(r"doi|©| et al", _words(line))


def _width(page: Page, seed: Text) -> tuple[float, float]:
    """That of the narrowest pair of rules, above and below, which takes in the labels. Prose beside it is left out."""
    across = [rule for rule in page.rules if rule.left - 3 < seed.left and seed.right < rule.right + 6]
    above = {(round(rule.left), round(rule.right)) for rule in across if rule.y < seed.y}
    below = {(round(rule.left), round(rule.right)) for rule in across if rule.y > seed.y}
    pairs = [ends for ends in above if any(abs(ends[0] - left) + abs(ends[1] - right) < 6 for left, right in below)]
    near = [phrase for phrase in page.phrases if abs(phrase.y - seed.y) < 12 * seed.size]
    least, most = _clear_of_prose(near, seed)
    for left, right in sorted(pairs, key=lambda ends: ends[1] - ends[0]):
        lines = lines_of(phrase for phrase in near if phrase.overlaps(left, right))
        firsts = [plain(line[0].text) for line in lines if _is_data(line, seed)]
        if any(re.search(r"[^\W\d]{2}", first) and not is_value(first) for first in firsts):
            return max(left, least), min(right, most)
    return least, most


def _clear_of_prose(near: list[Text], seed: Text) -> tuple[float, float]:
    """As far as the columns of prose on either side, which show by their even lines."""
    prose = list(filter(_is_prose, near))
    beside = [
        phrase
        for phrase in prose
        if abs(phrase.y - seed.y) < 3 * seed.size
        and sum(abs(other.left - phrase.left) + abs(other.right - phrase.right) < 4 for other in prose) >= 3
    ]
    left = max((phrase.right for phrase in beside if phrase.right < seed.left), default=-1e6)
    return left, min((phrase.left - 4 for phrase in beside if phrase.left > seed.right), default=1e6)


def _reach(lines: list[Line], at: int, step: int, seed: Text) -> int:
    """The last line of data, going up or down, before a caption, a wide gap or a paragraph."""
    last, prose = at, 0
    for k in range(at + step, len(lines) if step > 0 else -1, step):
        line = lines[k]
        is_apart = abs(line[0].y - lines[k - step][0].y) > _WIDEST_GAP * line[0].size
        if is_apart or any(map(_is_caption, line)) or re.match(r"(?i)fig(ure|\.)", line[0].text):
            break
        if _is_data(line, seed):
            last, prose = k, 0
            continue
        prose += any(_is_prose(phrase) and phrase.right > seed.left for phrase in line)
        if prose > 1 + (step < 0) or abs(k - last) > 10:
            break
    return last


def _caption_above(page: Page, lines: list[Line], start: int) -> range:
    """Its lines, if only headers stand between it and the first result."""
    first = next((k for k in range(start - 1, max(start - _MOST_HEADERS, -1), -1) if _is_caption(lines[k][0])), None)
    if first is None:
        return range(0)
    stop = first + 1
    while stop < start and _continues_caption(page, lines[stop - 1], lines[stop]):
        stop += 1
    gaps = [(below[0].y - above[0].y) / above[0].size for above, below in pairwise(lines[stop - 1 : start + 1])]
    prose = sum(len(line) == 1 and _is_prose(line[0]) for line in lines[stop:start])
    return range(0) if max(gaps) > 1.5 * _WIDEST_GAP or prose > 2 else range(first, stop)


def _continues_caption(page: Page, above: Line, line: Line) -> bool:
    """A rule, a change of type or a line with several cells ends a caption."""
    last, first = above[-1], line[0]
    if any(after.left - before.right > 1.5 * last.size for before, after in pairwise(line)):
        return False
    if _is_caption(above[0]) and not split_caption(_words(above))[1]:
        return True
    is_ruled = any(last.y < rule.y < first.y and first.overlaps(rule.left, rule.right) for rule in page.rules)
    return not is_ruled and abs(first.size - last.size) <= 0.3 and first.y - last.y <= 2.1 * last.size


def _top(lines: list[Line], start: int) -> int:
    """Where the headers begin, in a table with no caption above it."""
    for k in range(start - 1, max(start - _MOST_HEADERS // 2, -1), -1):
        is_apart = lines[k + 1][0].y - lines[k][0].y > 3 * lines[k + 1][0].size
        if is_apart or (len(lines[k]) == 1 and _is_prose(lines[k][0])):
            break
        start = k
    return start


def _caption_elsewhere(page: Page, lines: list[Line], length: int) -> Line:
    """In the margin beside the table's top, or just under the table."""
    top, left = lines[0][0], min(line[0].left for line in lines[:length])
    for label in filter(_is_caption, page.phrases):
        if label.right < left and abs(label.y - top.y) < 3 * top.size:
            margin = (each for each in page.phrases if each.y > label.y - 2 and each.overlaps(label.left, left - 4))
            return [phrase for line in _paragraph(lines_of(margin), _PARAGRAPH_GAP) for phrase in line]
    for k in range(length, min(length + 3, len(lines))):
        if _is_caption(lines[k][0]) and lines[k][0].y - lines[k - 1][0].y < 1.5 * _WIDEST_GAP * top.size:
            return [phrase for line in _paragraph(lines[k:], _PARAGRAPH_GAP) for phrase in line]
    return []


def _paragraph(lines: list[Line], gap: float) -> list[Line]:
    """The first lines, up to a caption, larger type, or a gap of so many ems."""
    for k, line in enumerate(lines[1:], 1):
        size = lines[0][-1].size
        if _is_caption(line[0]) or line[0].size > size + 0.6 or line[0].y - lines[k - 1][0].y > gap * size:
            return lines[:k]
    return lines
