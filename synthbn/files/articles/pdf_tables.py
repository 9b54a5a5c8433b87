"""Where on a page a table is. The search starts from its results, as neither rules nor a caption can be relied on."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from synthbn.files.articles.headers import names_ratio
from synthbn.files.articles.numbers import is_value, numbers_in
from synthbn.files.articles.page import Line, Page, Text, lines_of
from synthbn.files.articles.pdf_rows import rows_of
from synthbn.files.articles.printed import TABLE_LABEL, PrintedTable, plain, split_caption

_CONTINUED = re.compile(r"\W*cont(inued|\.|’d|'d)?\W*$|.*\(cont(inued|\.)?\)\W*$", re.IGNORECASE)
_WIDEST_GAP = 4.2
"""Between two lines of one table, in ems."""


def tables_in(pages: Sequence[Page]) -> list[PrintedTable]:
    tables: list[PrintedTable] = []
    for table in (table for page in pages for table in _on_page(page)):
        earlier = next((each for each in reversed(tables) if each.label == table.label or not table.label), None)
        follows = earlier and (table.rows[0].page or 0) - (earlier.rows[-1].page or 0) in (0, 1)
        if earlier and follows and table.label:
            caption = table.caption if _CONTINUED.match(earlier.caption) else earlier.caption
            whole = PrintedTable(table.label, caption, earlier.rows + table.rows, f"{earlier.notes}\n{table.notes}")
            tables[tables.index(earlier)] = whole
        elif earlier and follows and not table.caption and _goes_on(earlier, table):
            tables[tables.index(earlier)] = replace(earlier, rows=earlier.rows + table.rows, notes=table.notes)
        else:
            tables.append(table)
    return tables


def _goes_on(earlier: PrintedTable, table: PrintedTable) -> bool:
    """Whether a table with no caption is the rest of one from the page before."""
    widths = {max(cell.columns.stop for row in each.rows for cell in row.cells) for each in (earlier, table)}
    return len(widths) == 1 and earlier.rows[-1].page != table.rows[0].page


def _on_page(page: Page) -> Iterator[PrintedTable]:
    free = set(page.phrases)
    for seed in sorted(filter(_is_seed, page.phrases), key=lambda phrase: (phrase.y, phrase.left)):
        if seed not in free:
            continue
        left, right = _ruled_width(page, seed) or _clear_width(page, seed)
        lines = lines_of(phrase for phrase in free if left - 3 < (phrase.left + phrase.right) / 2 < right + 3)
        at = next((k for k, line in enumerate(lines) if seed in line), 0)
        start, stop = _reach(lines, at, -1), _reach(lines, at, 1) + 1
        if not any(map(_is_data, lines[start:stop])):
            continue
        above = _caption_above(page, lines, start)
        start = above.stop if above else _top(lines, start)
        caption = [phrase for k in above for phrase in lines[k]] or _caption_elsewhere(page, lines[start:], stop - start)
        stop += stop < len(lines) and bool(re.fullmatch(r"[a-z(][^.:]{0,30}", _words(lines[stop])))
        free -= {phrase for line in lines[start:stop] for phrase in line} | set(caption)
        notes = " ".join(map(_words, _paragraph(lines[stop - 1 :], 2.6)[1:]))
        if rows := rows_of(page, lines[start:stop]):
            yield PrintedTable(*split_caption(re.sub(r"(?<=[a-z])- (?=[a-z])|(?<=\d-) ", "", _words(caption))), rows, notes)


def _words(line: Line) -> str:
    return " ".join(phrase.text for phrase in line)


def _is_seed(phrase: Text) -> bool:
    text = plain(phrase.text)
    numbers = numbers_in(text)
    return bool(numbers and "." in numbers.lower + numbers.upper) or (len(text) < 25 and names_ratio(text))


def _is_prose(phrase: Text) -> bool:
    return len(re.findall(r"[^\W\d]{2,}", phrase.text)) >= 7


def _is_caption(phrase: Text) -> bool:
    label = TABLE_LABEL.match(phrase.text)
    return bool(label and not re.match(r"\)|,|;|\.$| (?!cont)[a-z]", phrase.text[label.end() :]) or label and len(phrase.text) < 10 and ")" not in phrase.text)


def _is_data(line: Line) -> bool:
    texts = [plain(phrase.text) for phrase in line]
    if len(texts) == 1:
        return bool((numbers := numbers_in(texts[0])) and numbers.lower)
    return any(map(is_value, texts[1:])) and not _is_caption(line[0]) and not re.search(r"doi|©| et al", _words(line))


def _ruled_width(page: Page, seed: Text) -> tuple[float, float] | None:
    """That of the narrowest pair of rules, above and below, which takes in the labels and no other column's prose."""
    across = [rule for rule in page.rules if rule.left - 3 < seed.left and seed.right < rule.right + 6]
    near = [phrase for phrase in page.phrases if abs(phrase.y - seed.y) < 8 * seed.size]
    widths = {
        (upper.left, upper.right)
        for upper in across
        for lower in across
        if upper.y < seed.y < lower.y and abs(upper.left - lower.left) + abs(upper.right - lower.right) < 6
    }
    for left, right in sorted(widths, key=lambda ends: ends[1] - ends[0]):
        lines = filter(_is_data, lines_of(phrase for phrase in near if phrase.overlaps(left, right)))
        if any(re.search(r"[^\W\d]{3}", line[0].text) and not is_value(plain(line[0].text)) for line in lines):
            clear = _clear_width(page, seed)
            return max(left, clear[0]), min(right, clear[1])
    return None


def _clear_width(page: Page, seed: Text) -> tuple[float, float]:
    """As far as the columns of prose on either side, which show by their even lines."""
    prose = [phrase for phrase in page.phrases if abs(phrase.y - seed.y) < 12 * seed.size and _is_prose(phrase)]
    beside = [
        phrase
        for phrase in prose
        if abs(phrase.y - seed.y) < 5 * seed.size
        and sum(abs(other.left - phrase.left) + abs(other.right - phrase.right) < 4 for other in prose) >= 3
    ]
    left = max((phrase.right for phrase in beside if phrase.right < seed.left), default=-1e6)
    return left, min((phrase.left - 4 for phrase in beside if phrase.left > seed.right), default=1e6)


def _reach(lines: list[Line], at: int, step: int) -> int:
    """The last line of data, going up or down, before a caption, a wide gap or a paragraph."""
    last, prose = at, 0
    for k in range(at + step, len(lines) if step > 0 else -1, step):
        line = lines[k]
        is_apart = abs(line[0].y - lines[k - step][0].y) > _WIDEST_GAP * line[0].size
        if is_apart or any(map(_is_caption, line)) or re.match(r"Fig(ure|\.)", line[0].text, re.IGNORECASE):
            break
        if _is_data(line) and not (prose and sum(len(phrase.text.split()) for phrase in line[1:]) > 4 * len(line)):
            last, prose = k, 0
        elif (prose := prose + any(map(_is_prose, line))) > 2 or abs(k - last) > 10:
            break
    return last


def _caption_above(page: Page, lines: list[Line], start: int) -> range:
    """Its lines. A rule, a change of type or a line with several cells ends it."""
    first = next((k for k in range(start - 1, max(start - 16, -1), -1) if _is_caption(lines[k][0])), None)
    if first is None:
        return range(0)
    stop = first + 1
    while stop < start:
        line, above = lines[stop], lines[stop - 1][-1]
        gaps = [after.left - before.right for before, after in zip(line, line[1:], strict=False)]
        is_label_alone = stop == first + 1 and not split_caption(_words(lines[first]))[1]
        is_ruled = any(above.y < rule.y < line[0].y and line[0].overlaps(rule.left, rule.right) for rule in page.rules)
        is_other = is_ruled or abs(line[0].size - above.size) > 0.3 or line[0].y - above.y > 2.1 * above.size
        if max(gaps, default=0) > 1.5 * above.size or (is_other and not is_label_alone):
            break
        stop += 1
    between = lines[stop:start]
    is_far = any(b[0].y - a[0].y > 1.5 * _WIDEST_GAP * a[0].size for a, b in zip(lines[stop - 1 :], lines[stop : start + 1], strict=False))
    return range(0) if is_far or sum(len(line) == 1 and _is_prose(line[0]) for line in between) > 2 else range(first, stop)


def _top(lines: list[Line], start: int) -> int:
    """Where the headers begin, in a table with no caption above it."""
    for k in range(start - 1, max(start - 9, -1), -1):
        is_apart = lines[k + 1][0].y - lines[k][0].y > 3 * lines[k][0].size
        if is_apart or (len(lines[k]) == 1 and _is_prose(lines[k][0])):
            break
        start = k
    return start


def _caption_elsewhere(page: Page, lines: list[Line], length: int) -> Line:
    """In the margin beside the table's top, or just under the table."""
    top, left = lines[0][0], min(line[0].left for line in lines[:length])
    for label in filter(_is_caption, page.phrases):
        if label.right < left and abs(label.y - top.y) < 3 * top.size:
            margin = lines_of(p for p in page.phrases if p.y > label.y - 2 and label.left - 2 < p.left and p.right < left)
            return [phrase for line in _paragraph(margin, 1.6) for phrase in line]
    below = lines[length : length + 1]
    if below and _is_caption(below[0][0]) and below[0][0].y - lines[length - 1][0].y < _WIDEST_GAP * top.size:
        return [phrase for line in _paragraph(lines[length:], 1.6) for phrase in line]
    return []


def _paragraph(lines: list[Line], gap: float) -> list[Line]:
    """The first lines, up to a caption, larger type, or a gap of so many ems."""
    for k, line in enumerate(lines[1:], 1):
        size = lines[0][-1].size
        if _is_caption(line[0]) or line[0].size > size + 0.6 or line[0].y - lines[k - 1][0].y > gap * size:
            return lines[:k]
    return lines
