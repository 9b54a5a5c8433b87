"""Which rows of a printed table are headers."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from operator import itemgetter

from synthbn.files.articles import headers
from synthbn.files.articles.numbers import Numbers, is_one, is_value, numbers_in, p_in, says_reference
from synthbn.files.articles.printed import Cell, Row
from synthbn.files.cells import is_missing

_MOST_HEADERS = 8
_INTERVAL_LABEL = re.compile(r"(?i)[(\[]?(95 ?% ?)?(c\.?i\.?|confidence interval)[)\]]?")


@dataclass(frozen=True)
class Part:
    """Rows under one set of headers."""

    head: Sequence[Row]
    body: Sequence[Row]
    beside: str = ""
    """The name of their outcome or model, where that has a column of its own."""
    before: "Part | None" = None
    """The same headers' rows on the page before, if its columns did not come out alike."""

    @property
    def width(self) -> int:
        return max((cell.columns.start + 1 for row in self.body for cell in row.cells), default=0)

    @property
    def title(self) -> str:
        """A line across the table, above the headers."""
        return self.head[0].at(0) if self.head and len(self.head[0].cells) == 1 else ""

    def above(self, column: int) -> list[Cell]:
        return [cell for row in self.head[bool(self.title) :] for cell in row.cells if column in cell.columns]

    def header(self, column: int) -> str:
        return " ".join(cell.text for cell in self.above(column))

    def texts(self, column: int) -> list[str]:
        return [text for row in self.body if (text := row.at(column)) and not is_missing(text)]

    def numbers(self, column: int) -> list[Numbers]:
        return [numbers for text in self.texts(column) if (numbers := numbers_in(text))]

    def under_each(self, column: int) -> Iterator["Part"]:
        """The rows of each name in a column, without that column."""
        for name, named_rows in groupby(self._with_names(column), key=itemgetter(0)):
            yield Part(self.head, [row for _, row in named_rows], name)

    def _with_names(self, column: int) -> Iterator[tuple[str, Row]]:
        name = ""
        for row in self.body:
            name = row.at(column) or name
            if cells := tuple(cell for cell in row.cells if cell.columns.start != column):
                yield name, replace(row, cells=cells, indent=0)


def parts_of(rows: Sequence[Row]) -> list[Part]:
    """Headers may come again further down: for another outcome, or only because the page has ended."""
    parts: list[Part] = []
    for part in _under_each_header(rows):
        last = parts[-1] if parts and parts[-1].head else None
        if not (last and part.head and part.head[0].page != last.head[0].page):
            parts.append(part)
        elif [row.cells for row in part.head] == [row.cells for row in last.head]:
            parts[-1] = replace(last, head=part.head, body=_continued(last.body, part.body))
        else:
            parts.append(replace(part, before=last) if _words(part.head) == _words(last.head) else part)
    return parts


def _continued(above: Sequence[Row], below: Sequence[Row]) -> list[Row]:
    """Indents are measured on each page alone, so they mean nothing if neither page has two depths."""
    is_flat = all(len({row.indent for row in rows}) < 2 for rows in (above, below))
    return [replace(row, indent=0) if is_flat else row for row in (*above, *below)]


def _words(rows: Sequence[Row]) -> set[str]:
    return {word for row in rows for cell in row.cells for word in cell.text.split()}


def _under_each_header(rows: Sequence[Row]) -> Iterator[Part]:
    head: list[Row] = []
    body: list[Row] = []
    for row in (row for row in rows if row.cells):
        if body and _is_header(row) and any(names_numbers(cell.text) for cell in row.cells if cell.columns.start):
            start = len(body)
            while start and (_is_header(body[start - 1]) or len(body[start - 1].cells) == 1):
                start -= 1
            yield _part(head, body[:start])
            head, body = [*body[start:], row], []
        elif body and _renames_columns(head, row):
            yield _part(head, body)
            head, body = [row, *head[1:]], []
        elif body and _starts_ratios(head, row):
            yield _part(head, body)
            body = [row]
        elif not body and _goes_on(head, row):
            head.append(row)
        else:
            body.append(row)
    yield _part(head, body)


def _renames_columns(head: list[Row], row: Row) -> bool:
    """Whether a row among the results takes the place of the top header, with further outcomes."""
    if len(head) < 2 or row.at(0) or _words([row]) <= _words(head[:1]) or not _is_header(row):
        return False
    is_like_top = len(row.cells) == sum(bool(cell.columns.start) for cell in head[0].cells) > 1
    return is_like_top and any(headers.outcome_named(cell.text) for cell in row.cells)


def _starts_ratios(head: list[Row], row: Row) -> bool:
    """Whether a heading says that columns which held other numbers hold ratios from here on."""
    is_named = len(row.cells) == 1 and headers.names_ratio(row.at(0)) and headers.names_interval(row.at(0))
    return is_named and not any(names_numbers(cell.text) for each in head for cell in each.cells)


def _part(head: list[Row], body: list[Row]) -> Part:
    while head and not _is_header(head[-1]) and not _is_wrapped(head[-1]):
        body.insert(0, head.pop())
    return Part(head, _unwrapped(body))


def names_numbers(text: str) -> bool:
    return len(text) < 80 and (headers.names_ratio(text) or headers.names_interval(text) or "AUC" in text)


def _is_header(row: Row) -> bool:
    texts = [cell.text for cell in row.cells if cell.columns.start and not is_missing(cell.text)]
    if any(map(names_numbers, texts)):
        texts = [text for text in texts if not says_reference(text)]
    return bool(texts) and not any(map(is_value, texts))


def _is_wrapped(row: Row) -> bool:
    return len(row.cells) == 1 and bool(re.match(r"[a-z]+\b", row.cells[0].text))


def _goes_on(head: list[Row], row: Row) -> bool:
    """Whether the row is one more of the headers. Until one of them names a result, only results end them."""
    if any(names_numbers(cell.text) or headers.names_p(cell.text) for each in head for cell in each.cells):
        texts = [cell.text for cell in row.cells if cell.columns.start]
        is_heading = row.at(0) and len(texts) == 1 and not names_numbers(texts[0]) and headers.names_model(texts[0])
        is_level = row.at(0) and len(texts) == 1 and row.cells[1].columns == range(1, 2) and not names_numbers(texts[0])
        return (_is_header(row) and not is_heading and not is_level) or _is_wrapped(row)
    has_result = any(re.search(r"\d[.,·]\d", cell.text) and numbers_in(cell.text) for cell in row.cells[1:])
    return not has_result and len(head) < _MOST_HEADERS


def _unwrapped(body: list[Row]) -> list[Row]:
    rows: list[Row] = []
    for row in body:
        if rows and _is_rest_of(rows[-1], row):
            row = replace(row, cells=row.cells[bool(_INTERVAL_LABEL.fullmatch(row.at(0))) :])
            risen = list(row.cells)
        else:
            risen = [cell for cell in row.cells if rows and _is_interval_under(rows[-1], cell, row.at(0))]
        if risen:
            cells = sorted((*rows[-1].cells, *risen), key=lambda cell: cell.columns.start)
            rows[-1] = replace(rows[-1], cells=tuple(cells))
        if left := tuple(cell for cell in row.cells if cell not in risen):
            rows.append(replace(row, cells=left))
    return rows


def _is_interval_under(above: Row, cell: Cell, label: str) -> bool:
    """Whether a cell is only the interval of the estimate over it, whatever else its own row holds."""
    estimate, interval = numbers_in(above.at(cell.columns.start)), numbers_in(cell.text)
    if not (cell.columns.start and estimate and interval) or estimate.lower or interval.estimate or label[:1].isupper():
        return False
    return "." in estimate.estimate and not is_one(estimate.estimate) and cell.text[0] in "(["


def _is_rest_of(above: Row, row: Row) -> bool:
    """Whether a row is only the rest of the one above, with an interval or a p value under each result."""
    label = row.at(0)
    has_estimate = any(numbers.estimate for cell in row.cells[1:] if (numbers := numbers_in(cell.text)))
    is_aside = re.search(r"^\(| (vs\.?|versus) ", label) and not has_estimate
    if label and not (label[0].islower() or is_aside or _INTERVAL_LABEL.fullmatch(label)):
        return False
    under = [cell for cell in row.cells if cell.columns.start and above.at(cell.columns.start)]
    pairs = [(numbers_in(above.at(cell.columns.start)), numbers_in(cell.text)) for cell in under]
    if not label and pairs[:1] == [(None, None)] and len(pairs) > 1:  # the rest of a label in the second column
        return all(over and not over.lower and below and not below.estimate for over, below in pairs[1:])
    if not label and all(over and over.lower for over, _ in pairs) and len(under) == len(row.cells):
        return all(p_in(cell.text) and not is_one(cell.text) for cell in under)
    return bool(pairs) and all(over and not over.lower and below and below.lower for over, below in pairs)
