"""Which rows of a printed table are headers, and which columns hold each model's results."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import log

from synthbn.files.articles import headers
from synthbn.files.articles.numbers import Numbers, is_value, numbers_in, says_reference, value_of
from synthbn.files.articles.printed import Cell, Row
from synthbn.files.cells import is_missing
from synthbn.model.text import fold

_COUNTS = re.compile(r"\b(?:n|no|number|total|events?|cases|deaths?|patients|score|points|se|df|wald)\b|%|=")


@dataclass(frozen=True)
class Block:
    """The columns of one model's results. `interval` is one column or two, or none if the estimate's cell has it."""

    estimate: int | None
    interval: tuple[int, ...] = ()
    p: int | None = None
    header: tuple[Cell, ...] = ()

    @property
    def columns(self) -> list[int]:
        return sorted(column for column in (self.estimate, *self.interval, self.p) if column is not None)

    @property
    def title(self) -> str:
        return " ".join(cell.text for cell in self.header)


@dataclass(frozen=True)
class Part:
    """Rows under one set of headers."""

    head: Sequence[Row]
    body: Sequence[Row]

    @property
    def width(self) -> int:
        return max((cell.columns.start + 1 for row in self.body for cell in row.cells), default=0)

    def above(self, column: int) -> list[Cell]:
        return [cell for row in self.head for cell in row.cells if column in cell.columns]

    def header(self, column: int) -> str:
        return " ".join(cell.text for cell in self.above(column))

    def texts(self, column: int) -> list[str]:
        return [text for row in self.body if (text := row.at(column)) and not is_missing(text)]

    def numbers(self, column: int) -> list[Numbers]:
        return [numbers for text in self.texts(column) if (numbers := numbers_in(text))]

    def shape(self, column: int) -> str:
        """What its cells hold: "whole" results, an "interval", a "number", or "" for anything else."""
        numbers = self.numbers(column)
        others = sum(is_value(text) and not says_reference(text) for text in self.texts(column)) - len(numbers)
        whole = sum(bool(each.estimate and each.lower) for each in numbers)
        intervals = sum(not each.estimate for each in numbers)
        if whole and 4 * whole >= others:
            return "whole"
        return "" if len(numbers) <= others else "interval" if 3 * intervals >= len(numbers) else "number"


def parts_of(rows: Sequence[Row]) -> Iterator[Part]:
    """Headers may come again further down, for another outcome or on another page."""
    head: list[Row] = []
    body: list[Row] = []
    for row in (row for row in rows if row.cells):
        if body and _is_header(row) and any(_names_numbers(cell.text) for cell in row.cells if cell.columns.start):
            start = len(body)
            while start and _is_header(body[start - 1]):
                start -= 1
            yield Part(head, _completed(body[:start]))
            head, body = [*body[start:], row], []
        elif not body and ((_is_header(row) and not _is_model_heading(head, row)) or not _is_complete(head, row)):
            head.append(row)
        else:
            body.append(row)
    while head and not _is_header(head[-1]):
        body.insert(0, head.pop())
    yield Part(head, _completed(body))


def _names_numbers(text: str) -> bool:
    return len(text) < 60 and (headers.names_ratio(text) or headers.names_interval(text) or "AUC" in text)


def _is_header(row: Row) -> bool:
    texts = [cell.text for cell in row.cells if cell.columns.start and not is_missing(cell.text)]
    return bool(texts) and not any(map(is_value, texts))


def _is_model_heading(head: list[Row], row: Row) -> bool:
    is_labelled = len(row.cells) == 2 and not row.cells[0].columns.start and any(each.at(0) or len(each.cells) > 2 for each in head)
    return is_labelled and headers.names_model(row.cells[1].text) and not _names_numbers(row.cells[1].text)


def _is_complete(head: list[Row], row: Row) -> bool:
    """Whether the headers are over. Before any has named a result, only results end them."""
    if any(_names_numbers(cell.text) or headers.names_p(cell.text) for each in head for cell in each.cells):
        return not (len(row.cells) == 1 and row.cells[0].text[0].islower())
    has_result = any(re.search(r"\d[.,·]\d", cell.text) and numbers_in(cell.text) for cell in row.cells[1:])
    return has_result or (bool(head) and len(row.cells) == 1 and _is_header(head[-1])) or len(head) > 5


def _completed(body: list[Row]) -> list[Row]:
    """With each interval that has a row of its own put beside its estimate."""
    rows: list[Row] = []
    for row in body:
        values = [cell for cell in row.cells if cell.columns.start]
        pairs = [(rows[-1].at(cell.columns.start), cell.text) for cell in values] if rows else []
        fits = [
            bool((below := numbers_in(text)) and below.lower and (above := numbers_in(over)) and not above.lower)
            for over, text in pairs
        ]
        label = row.at(0)
        if any(fits) and (not label or label[0].islower() or (label[0] in "(9" and headers.names_interval(label))):
            if all(is_fit or not over for is_fit, (over, _) in zip(fits, pairs, strict=True)):
                cells = sorted((*rows[-1].cells, *row.cells), key=lambda cell: cell.columns.start)
                rows[-1] = replace(rows[-1], cells=tuple(cells))
                continue
        rows.append(row)
    return rows


def blocks_of(part: Part, *, is_of_ratios: bool) -> list[Block]:
    """`is_of_ratios` if the caption or notes speak of them, as the headers then need not."""
    shapes = [part.shape(column) if column else "" for column in range(part.width)]
    blocks: list[Block] = []
    for column, shape in enumerate(shapes):
        taken = {each for block in blocks for each in block.columns}
        header = part.header(column)
        if shape not in ("whole", "number") or column in taken or (shape == "number" and _is_p(part, column)):
            continue
        block = Block(column, () if shape == "whole" else _interval_of(part, column, shapes, taken))
        own = part.above(column)[-1].text if header else ""
        is_other = headers.names_other_number(own if headers.names_ratio(header) else header)
        if headers.names_ratio(header) and (headers.names_ratio(own) or not is_other):
            is_alone = shape == "number" and not block.interval
            is_lone_ratio = headers.names_ratio(own) and not headers.names_interval(own) and not is_other
            is_ratio = not re.search(r"\b(log|ln)\b", fold(own)) and (not is_alone or is_lone_ratio)
        else:
            is_ratio = not is_other and (is_of_ratios or _interval_names_ratio(part, block)) and _are_ratios(part, block)
        if is_ratio:
            blocks.append(block)
    if any(headers.names_ratio(part.header(block.estimate or 0)) for block in blocks):
        blocks = [block for block in blocks if any(_names_numbers(part.header(column)) for column in block.columns) or not part.header(block.estimate or 0)]
    return _titled(part, _with_p(part, blocks)) if blocks else []


def _interval_names_ratio(part: Part, block: Block) -> bool:
    return any(headers.names_ratio(part.header(column)) for column in block.interval)


def _is_p(part: Part, column: int) -> bool:
    own = part.above(column)[-2:]
    is_named = any(headers.names_p(cell.text) and (len(cell.columns) == 1 or cell is own[-1]) for cell in own)
    is_within = all((value_of(each.estimate) or 0) <= 1 and not each.lower for each in part.numbers(column))
    return is_named and (is_within or not headers.names_ratio(part.header(column)))


def result_in(row: Row, block: Block) -> Numbers | None:
    text = row.at(block.estimate)
    if block.interval and (ends := " ".join(row.at(column).strip("()[],;–- ") for column in block.interval).strip()):
        text += "" if is_missing(ends) else f" ({ends})"
    return numbers_in(text)


def _results(part: Part, block: Block) -> list[tuple[float, float, float]]:
    results = (each for row in part.body if (each := result_in(row, block)))
    values = ((value_of(each.estimate), value_of(each.lower), value_of(each.upper)) for each in results)
    return [(a, b, c) for a, b, c in values if a is not None and b is not None and c is not None]


def _interval_of(part: Part, column: int, shapes: list[str], taken: set[int]) -> tuple[int, ...]:
    """The nearest column, or pair of columns, between whose numbers most of this column's lie."""
    for offsets in ((1,), (1, 2), (1, 3), (2,), (2, 3), (3,), (3, 4), (4,), (4, 5), (-1,), (-2, -1), (-1, 1)):
        columns = tuple(column + offset for offset in offsets)
        wanted = "interval" if len(columns) == 1 else "number"
        if any(not 0 < each < len(shapes) or each in taken or shapes[each] != wanted for each in columns):
            continue
        between = range(column + 1, columns[0])
        if any(headers.names_ratio(part.header(each)) and not _is_p(part, each) for each in between):
            continue
        if len(columns) == 2 and not any(headers.names_interval(part.header(each)) for each in columns):
            continue
        results = _results(part, Block(column, columns))
        is_plain = offsets == (1,) and headers.names_ratio(part.header(column))
        if is_plain or 2 * sum(lower <= estimate <= upper for estimate, lower, upper in results) > len(results):
            return columns
    return ()


def _are_ratios(part: Part, block: Block) -> bool:
    """Whether the numbers look like ratios: above 0, near 1, and central in their intervals on the log scale."""
    results = _results(part, block)
    if not results or min(map(min, results)) < 0 or min(lower for _, lower, _ in results) > 5:
        return False
    central = (abs(log(b * c / a**2)) <= 0.1 * log(c / b) + 0.02 for a, b, c in results if min(a, b, c) > 0)
    return 3 * sum(central) >= 2 * len(results)


def _with_p(part: Part, blocks: list[Block]) -> list[Block]:
    """Each takes the p value on its right, or each that on its left. One left over may be an analysis of its own."""
    used = {column for block in blocks for column in block.columns}
    free = [column for column in range(1, part.width) if column not in used and _is_p(part, column)]
    starts = [block.estimate or 0 for block in blocks]
    is_before = not any(column > starts[-1] for column in free)
    paired = []
    for block, before, start, after in zip(blocks, [0, *starts], starts, [*starts[1:], part.width], strict=False):
        side = [c for c in reversed(free) if before < c < start] if is_before else [c for c in free if start < c < after]
        said = headers.adjustments(part.header(start))
        p = next((c for c in side if len(said | headers.adjustments(part.header(c))) < 2), None)
        paired.append(replace(block, p=p))
    spare = [c for c in free if all(block.p != c for block in paired) and headers.adjustments(part.header(c))]
    return sorted([*paired, *(Block(None, p=column) for column in spare)], key=lambda block: block.columns)


def _titled(part: Part, blocks: list[Block]) -> list[Block]:
    by_row = [_over_each(row, blocks, is_top=row is part.head[0] and len(part.head) > 1) for row in part.head]
    titles = (tuple(cell for cells in by_row for cell in cells[k]) for k in range(len(blocks)))
    return [replace(block, header=title) for block, title in zip(blocks, titles, strict=True)]


def _over_each(row: Row, blocks: list[Block], *, is_top: bool) -> list[list[Cell]]:
    """A header row's cells for each block. One that does not show its span may stand a little to the block's left."""
    cells = [cell for cell in row.cells if cell.columns.start and not headers.names_p(cell.text)]
    over = [
        [cell for cell in row.cells if block.estimate in cell.columns]
        or [cell for cell in cells if cell.columns.start <= block.columns[-1] and cell.columns.stop > block.columns[0]]
        for block in blocks
    ]
    spare = [cell for cell in cells if not any(cell in each for each in over)]
    for k, block in enumerate(blocks):
        after = blocks[k - 1].columns[-1] if k else 0
        beside = [cell for cell in spare if after < cell.columns.start < block.columns[0]]
        over[k] = over[k] or [cell for cell in beside if headers.names_model(cell.text)][-1:]
    groups = [cell for cell in cells if cell.columns.stop > blocks[0].columns[0] or headers.outcome_named(cell.text)]
    is_shared = groups and len(blocks) % len(groups) == 0 and not any(_names_numbers(cell.text) for cell in groups)
    if not all(over) and is_shared and (len(groups) > 1 or (is_top and not headers.names_model(groups[0].text))):
        return [[groups[k * len(groups) // len(blocks)]] for k in range(len(blocks))]
    outcomes = [cell for cell in spare if headers.outcome_named(cell.text) and not _COUNTS.search(fold(cell.text))]
    return [[*outcomes, *each] for each in over] if is_top and len(outcomes) == 1 else over


def label_columns(part: Part, blocks: list[Block]) -> list[int]:
    """The variables' column, and that of their levels if they have one."""
    first = min(block.columns[0] for block in blocks)
    filled = [column for column in range(first) if part.texts(column)]
    if len(filled) > 1 and all(re.fullmatch(r"\d+\.?", text) for text in part.texts(filled[0])) and not part.shape(filled[1]):
        filled = filled[1:] if len(set(part.texts(filled[0]))) > 4 else filled  # the rows' numbers
    return filled[:1] + [column for column in filled[1:2] if _holds_levels(part, column)]


def _holds_levels(part: Part, column: int) -> bool:
    texts, header = part.texts(column), fold(part.header(column))
    if re.search(r"\b(categor|level|comparison|contrast|reference|unit|increment)", header):
        return True
    names = part.texts(0)
    if len(set(names)) == len(part.body) and any(says_reference(cell.text) for row in part.body for cell in row.cells):
        return False  # The rows themselves are the levels.
    worded = sum(bool(re.search(r"^[^\W\d]|^[<>≤≥]", text)) and not says_reference(text) for text in texts)
    is_numbers = _COUNTS.search(header) or headers.names_p(header) or headers.names_other_number(header)
    return 2 * worded > len(texts) or (worded > 0 and not is_numbers and not header)
