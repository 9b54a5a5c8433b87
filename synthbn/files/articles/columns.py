"""Which columns of a printed table hold each model's results, and which the labels."""

import re
from dataclasses import dataclass, replace
from itertools import takewhile
from math import log
from typing import Literal

from synthbn.files.articles import headers
from synthbn.files.articles.numbers import Numbers, is_value, numbers_in, says_reference, tidied, value_of
from synthbn.files.articles.parts import Part, names_numbers
from synthbn.files.articles.printed import Cell, Row
from synthbn.files.cells import is_missing
from synthbn.model.text import fold

Shape = Literal["whole", "interval", "number", "other"]
"""What a column's cells hold. A whole result is an estimate with its interval."""
_COUNTS = re.compile(r"\b(?:n|no|number|total|events?|cases|deaths?|patients|score|points|se|df|wald)\b|%|=")
_LEVELS = re.compile(r"\b(?:categor(?:y|ies)|levels?|comparisons?|contrasts?|units?|increments?)\b")
_ASIDE = re.compile(r" ?\((?:[pP] ?=? ?)?[<\d. ]+\)$")
"""An SE or p value after an estimate."""
_INTERVAL_AT = ((1,), (1, 2), (1, 3), (2,), (2, 3), (3,), (3, 4), (4,), (4, 5), (-1,), (-2, -1), (-1, 1))
"""Counted from the estimate's column, the likeliest first."""
_LARGEST_LOWER = 5
"""In a column of ratios, some interval starts below this."""


@dataclass(frozen=True)
class Block:
    """The columns of one model's results. `interval` is one column or two, or none if the estimate's cell has it."""

    estimate: int | None
    interval: tuple[int, ...] = ()
    p: int | None = None
    header: tuple[Cell, ...] = ()
    has_intervals: bool = True

    @property
    def columns(self) -> list[int]:
        return sorted(column for column in (self.estimate, *self.interval, self.p) if column is not None)

    @property
    def title(self) -> str:
        return " ".join(cell.text for cell in self.header)

    def numbers(self, row: Row) -> Numbers | None:
        cells = (row.at(column).strip("()[],;–- ") for column in self.interval)
        ends = " to ".join(tidied(text) for text in cells if not is_missing(text))
        estimate = row.at(self.estimate)
        return numbers_in(f"{tidied(_ASIDE.sub('', estimate))} ({ends})" if ends else estimate)


def blocks_of(part: Part, caption: str) -> list[Block]:
    """The `caption`, with the notes, may name the measure where the headers do not."""
    shapes = [_shape(part, column) if column else "other" for column in range(part.width)]
    named: list[Block] = []
    likely: list[Block] = []
    for column, shape in enumerate(shapes):
        taken = {each for block in named + likely for each in block.columns}
        if shape == "whole" or (shape == "number" and column not in taken and not _is_p(part, column)):
            block = Block(column, () if shape == "whole" else _interval_of(part, column, shapes, taken))
            block = replace(block, has_intervals=shape == "whole" or bool(block.interval))
            if _is_named_ratio(part, block):
                named.append(block)
            elif _is_likely_ratio(part, block, caption):
                likely.append(block)
    likely = [block for block in likely if not named or _is_headed_as_result(part, block)]
    blocks = sorted(named + likely, key=lambda block: block.columns)
    return _titled(part, _with_p(part, blocks)) if blocks else []


def _shape(part: Part, column: int) -> Shape:
    numbers = part.numbers(column)
    values = [text for text in part.texts(column) if is_value(text) and re.search(r"\d", text)]
    others = sum(not says_reference(text) for text in values) - len(numbers)  # such as counts, or means with an SD
    whole = sum(bool(each.estimate and each.lower) for each in numbers)
    if whole and 4 * whole >= others:
        return "whole"
    if headers.names_ratio(part.header(column)) and any(map(_ASIDE.search, part.texts(column))):
        return "number"
    if len(numbers) <= max(others, 0):
        return "other"
    return "interval" if 3 * sum(not each.estimate for each in numbers) >= len(numbers) else "number"


def _is_named_ratio(part: Part, block: Block) -> bool:
    column = block.estimate or 0
    header, own = part.header(column), " ".join(cell.text for cell in part.above(column)[-2:] if len(cell.columns) == 1)
    if not block.has_intervals:
        return headers.names_ratio(own) and not headers.names_interval(own) and not headers.names_other_number(own)
    if not headers.names_ratio(header):
        return 2 * sum(map(headers.names_ratio, part.texts(column))) > len(part.texts(column))
    return headers.names_ratio(own) or not headers.names_other_number(own)


def _is_headed_as_result(part: Part, block: Block) -> bool:
    """Whether its headers name an interval or a model, or nothing at all."""
    texts = [part.header(column) for column in block.columns]
    return any(map(names_numbers, texts)) or headers.names_model(part.header(block.estimate or 0)) or not any(texts)


def _is_likely_ratio(part: Part, block: Block, caption: str) -> bool:
    """Whether unnamed numbers look like ratios: above 0, near 1, and central in their intervals on the log scale."""
    header, head = part.header(block.estimate or 0), " ".join(map(str, part.head))
    is_modelled = headers.measure_implied(caption) or headers.adjustments(f"{caption} {header}")
    is_named = headers.names_ratio(f"{caption} {head}")
    is_of_model = is_modelled and _is_headed_as_result(part, block)
    results = _results(part, block)
    if not results or not (is_named or is_of_model) or headers.names_other_number(header):
        return False
    if min(map(min, results)) < 0 or min(lower for _, lower, _ in results) > _LARGEST_LOWER:
        return False
    if re.search(r"\b(au(ro)?cs?|area under|linear regression)\b", fold(f"{caption} {head}")) and not is_named:
        return False
    ratios = [(estimate, lower, upper) for estimate, lower, upper in results if min(estimate, lower, upper) > 0]
    return 3 * sum(_is_central(*ratio) for ratio in ratios) >= 2 * len(results)


def _is_central(estimate: float, lower: float, upper: float) -> bool:
    """On the log scale. Numbers with one decimal may each be out by 0.05."""
    numbers = (lower, estimate, estimate, upper)
    is_coarse = all(number == round(number, 1) for number in numbers) and not all(map(float.is_integer, numbers))
    rounding = sum(0.05 / number for number in numbers) if is_coarse else 0.02
    return abs(log(lower * upper / estimate**2)) <= 0.1 * log(upper / lower) + rounding


def _results(part: Part, block: Block) -> list[tuple[float, float, float]]:
    printed = (each for row in part.body if (each := block.numbers(row)))
    values = ((value_of(each.estimate), value_of(each.lower), value_of(each.upper)) for each in printed)
    return [(mid, low, high) for mid, low, high in values if mid is not None and low is not None and high is not None]


def _is_p(part: Part, column: int) -> bool:
    own = part.above(column)[-2:]
    is_named = any(headers.names_p(cell.text) and (len(cell.columns) == 1 or cell is own[-1]) for cell in own)
    is_within = all((value_of(each.estimate) or 0) <= 1 and not each.lower for each in part.numbers(column))
    is_within = is_within and not any(map(_ASIDE.search, part.texts(column)))
    return is_named and (is_within or not headers.names_ratio(part.header(column)))


def _interval_of(part: Part, column: int, shapes: list[Shape], taken: set[int]) -> tuple[int, ...]:
    """The nearest column, or pair of columns, between whose numbers most of this column's lie."""
    for offsets in _INTERVAL_AT:
        columns = tuple(column + offset for offset in offsets)
        wanted = "interval" if len(columns) == 1 else "number"
        if any(not 0 < each < len(shapes) or each in taken or shapes[each] != wanted for each in columns):
            continue
        if _is_p(part, columns[0]) and not headers.names_interval(part.header(columns[0])):
            continue
        passed = [each for each in range(column + 1, columns[0]) if not _is_p(part, each)]
        if any(headers.names_ratio(part.header(each)) for each in passed):
            continue
        if len(columns) == 2 and not any(headers.names_interval(part.header(each)) for each in columns):
            continue
        results = _results(part, Block(column, columns))
        is_plain = offsets == (1,) and headers.names_ratio(part.header(column))
        if is_plain or 2 * sum(lower <= estimate <= upper for estimate, lower, upper in results) > len(results):
            return columns
    return ()


def _with_p(part: Part, blocks: list[Block]) -> list[Block]:
    """Each takes the p value on its right, or each that on its left. One left over may be an analysis of its own."""
    used = {column for block in blocks for column in block.columns}
    free = [column for column in range(1, part.width) if column not in used and _is_p(part, column)]
    starts = [block.estimate or 0 for block in blocks]
    is_before = not any(column > starts[-1] for column in free)
    paired = []
    for block, before, start, after in zip(blocks, [0, *starts], starts, [*starts[1:], part.width], strict=False):
        said = headers.adjustments(part.header(start))
        side = range(start, before, -1) if is_before else range(start, after)
        fitting = (column for column in side if len(said | headers.adjustments(part.header(column))) < 2)
        paired.append(replace(block, p=next((column for column in fitting if column in free), None)))
    spare = [column for column in free if all(block.p != column for block in paired)]
    alone = [Block(None, p=column, has_intervals=False) for column in spare if headers.adjustments(part.header(column))]
    return sorted(paired + alone, key=lambda block: block.columns)


def _titled(part: Part, blocks: list[Block]) -> list[Block]:
    head = part.head[bool(part.title) :]
    by_row = [_over_each(row, blocks, is_top=row is head[0] and len(head) > 1) for row in head]
    titles = (tuple(cell for cells in by_row for cell in cells[k]) for k in range(len(blocks)))
    return [replace(block, header=title) for block, title in zip(blocks, titles, strict=True)]


def _over_each(row: Row, blocks: list[Block], *, is_top: bool) -> list[list[Cell]]:
    """A header row's cells for each block. One that does not show its span may stand a little to the block's left."""
    cells = [cell for cell in row.cells if cell.columns.start and not headers.names_p(cell.text)]
    over = [
        [cell for cell in row.cells if (block.estimate or block.p) in cell.columns]
        or [cell for cell in cells if cell.columns.start <= block.columns[-1] and cell.columns.stop > block.columns[0]]
        for block in blocks
    ]
    spare = [cell for cell in cells if not any(cell in each for each in over)]
    for k, block in enumerate(blocks):
        after = blocks[k - 1].columns[-1] if k else 0
        beside = [cell for cell in spare if after < cell.columns.start < block.columns[0]]
        over[k] = over[k] or [cell for cell in beside if headers.names_model(cell.text)][-1:]
    groups = [cell for cell in cells if cell.columns.stop > blocks[0].columns[0] or headers.outcome_named(cell.text)]
    is_even = groups and len(blocks) % len(groups) == 0 and not any(names_numbers(cell.text) for cell in groups)
    if not all(over) and is_even and (len(groups) > 1 or (is_top and not headers.names_model(groups[0].text))):
        return [[groups[k * len(groups) // len(blocks)]] for k in range(len(blocks))]
    outcomes = [cell for cell in spare if headers.outcome_named(cell.text) and not _COUNTS.search(fold(cell.text))]
    return [[*outcomes, *each] for each in over] if is_top and len(outcomes) == 1 else over


def label_columns(part: Part, blocks: list[Block]) -> list[int]:
    """The variables' column, and those of their levels if they have any."""
    filled = [column for column in range(blocks[0].columns[0]) if part.texts(column)]
    if len(filled) > 1 and _shape(part, filled[1]) == "other":
        serial = [text.rstrip(".") for text in part.texts(filled[0])]
        filled = filled[1:] if serial == [str(number + 1) for number in range(len(serial))] else filled
    return filled[:1] + list(takewhile(lambda column: holds_levels(part, filled[0], column), filled[1:3]))


def holds_levels(part: Part, names: int, column: int) -> bool:
    texts, header = part.texts(column), fold(part.header(column))
    if 2 * sum(bool(re.match(r"[\d.,/ ]+[(±\[%]", text)) for text in texts) > len(texts):
        return False  # They are counts or means.
    is_of_numbers = _COUNTS.search(header) or headers.names_p(header) or headers.names_other_number(header)
    unnamed = [row for row in part.body if row.at(column) and not row.at(names)]
    is_plain = header and all(re.fullmatch(r"[\d.,]+", text) for text in texts)
    if _LEVELS.search(header) and not _COUNTS.search(header):
        return True
    if not is_of_numbers and not is_plain and 3 * len(unnamed) > len(texts):
        return True
    has_reference = any(says_reference(cell.text) for row in part.body for cell in row.cells)
    if has_reference and len(set(part.texts(names))) == len(part.body):
        return False  # The rows themselves are the levels.
    worded = sum(bool(re.match(r"[^\W\d]|[<>≤≥]", text)) and not says_reference(text) for text in texts)
    return (2 * worded > len(texts) and not headers.names_p(header)) or (worded > 0 and not header)
