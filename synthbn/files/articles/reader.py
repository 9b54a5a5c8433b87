"""From a printed table to the rows of an extraction sheet."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from synthbn.files import limits
from synthbn.files.articles import doubts, headers, naming
from synthbn.files.articles.columns import Block, blocks_of, label_columns
from synthbn.files.articles.context import Context, joined
from synthbn.files.articles.drafted import DraftedRow, DraftedTable
from synthbn.files.articles.labels import is_intercept
from synthbn.files.articles.levels import Label, Term, arrange, is_context
from synthbn.files.articles.numbers import Numbers, is_one, numbers_in, p_in, says_reference, value_of
from synthbn.files.articles.parts import Part, parts_of
from synthbn.files.articles.printed import PrintedTable, Row, plain
from synthbn.files.cells import is_missing, is_not_significant
from synthbn.model.text import fold

Headed = tuple[DraftedRow, str]
"""A row, and the first heading over it."""
_SUMMARY = re.compile(
    r"(?i)[ ,]*(?:[(\[] ?)?\b(?:(?:n|no\.?) ?[(\[/,] ?%[)\]]?|(?:mean|median)\b[ (\[±,/]*(?:sd|iqr|range)[)\]]?"
    r"|(?:n|df) ?= ?[\d,]+)[)\]]?"
)
"""What a label says of the counts or means beside it."""
_STATISTIC = re.compile(
    r"p\b.*(trend|value|interaction).*|.*\btrend|(auc|c[- ]index|c[- ]statistic|hosmer|nagelkerke|r2)\b.*"
)
_ANALYSIS = re.compile(r"(outcome|dependent variable|end ?-?point|model|analys[ie]|cohort)s?")
_SECOND_COLUMN = 500
"""The indent of a variable that stands between its heading's column and that of its levels."""
_FASTEST_RATIO = 5
"""In a row headed HR or RR, numbers above this are heart or breathing rates."""


def draft_table(table: PrintedTable) -> DraftedTable:
    rows: tuple[DraftedRow, ...] = ()
    if not table.rows:
        why = "It has no rows of text, and may be a picture."
    elif len(table.rows) > limits.PRINTED_ROWS:
        why = f"It has over {limits.PRINTED_ROWS:,} rows."
    else:
        rows = _told_apart([headed for part in parts_of(table.rows) for headed in _read_part(table, part)])
        why = "" if rows else "No column of odds, hazard or risk ratios was found in it."
    return DraftedTable(table.label, table.caption, table.rows[0].page if table.rows else None, rows, why, table)


def _told_apart(rows: list[Headed]) -> tuple[DraftedRow, ...]:
    """Where a factor comes again, the heading over each row names its model."""

    def key(row: DraftedRow) -> tuple[str, ...]:
        return row.variable, row.comparison, row.unit, row.measure, row.adjusted, row.outcome, row.subgroup, row.model

    counts = Counter(key(row) for row, _ in rows)
    twice = {heading for row, heading in rows if counts[key(row)] > 1}
    named = [replace(row, model=joined(heading, row.model)) if heading in twice else row for row, heading in rows]
    counts = Counter(map(key, named))
    return tuple(row.doubted(doubts.REPEATED) if counts[key(row)] > 1 and not row.check else row for row in named)


def _columns(table: PrintedTable, part: Part) -> tuple[tuple[Block, ...], list[int]]:
    """Those of the results, and those of the labels."""
    headings = [row.at(0) for row in part.body if len(row.cells) == 1]
    around = "" if any(map(_is_transposed, part.body)) else " ".join((table.caption, plain(table.notes), *headings))
    blocks = blocks_of(part, around)
    return tuple(blocks), label_columns(part, blocks) if blocks else []


def _read_part(table: PrintedTable, part: Part) -> Iterator[Headed]:
    transposed = [row for row in part.body if _is_transposed(row)]
    blocks, columns = _columns(table, part)
    if not columns or len(transposed) > len(part.body) / 5:
        yield from ((drafted, "") for row in transposed for drafted in _across(table, part, row))
    elif len(columns) > 1 and _is_of_analyses(part, *columns[:2]):
        for each in part.under_each(columns[0]):
            yield from _down(table, each, blocks, columns[1:])
    else:
        yield from _down(table, part, blocks, columns)


def _is_of_analyses(part: Part, first: int, second: int) -> bool:
    """Whether the first column names each outcome or model, and only the second the factors."""
    is_named = _ANALYSIS.fullmatch(fold(part.header(first)))
    return bool(is_named and part.header(second)) and naming.is_general(part.header(second))


def _down(table: PrintedTable, part: Part, blocks: tuple[Block, ...], columns: list[int]) -> Iterator[Headed]:
    """The results of a table whose rows are factors. `columns` are those of the labels."""
    stub = part.header(columns[0])
    starts = _labels(part, blocks, columns)
    terms = [term for term in arrange([*_on_page_before(table, part), *starts]) if term.index >= 0]
    of_table = doubts.of_table(table.caption, part, columns, [term for term in terms if starts[term.index].has_number])
    has_intercept = any(is_intercept(term.label) for term in terms)
    for block, term in product(blocks, filter(_is_factor, terms)):
        row = part.body[term.index]
        drafted = _result(row, block)
        if not drafted or (term.level and term.level == term.reference and drafted.lower is None):
            continue
        footnotes = [table.footnote(mark) for mark in row.cells[0].marks]
        drafted = naming.named(drafted, naming.completed(term, block.title, footnotes), stub, terms)
        headings = [heading for heading in (part.beside, part.title, *term.sections) if heading]
        analyses = tuple(heading for heading in headings if heading == part.beside or is_context(heading))
        drafted = Context(table, blocks, block, analyses, has_intercept).describing(drafted)
        of_row = doubts.of_row(drafted, block.title, term, terms, is_labelled=bool(table.label))
        yield drafted.doubted(of_table, *of_row), next(iter(headings), "" if naming.is_general(stub) else stub)


def _labels(part: Part, blocks: tuple[Block, ...], columns: list[int]) -> list[Label]:
    return [_label(index, row, part, columns, blocks) for index, row in enumerate(part.body)]


def _on_page_before(table: PrintedTable, part: Part) -> list[Label]:
    """Labels with the index -1, as a variable's name and reference may stand on one page and its levels on the next."""
    if not part.before:
        return []
    blocks, columns = _columns(table, part.before)
    return [replace(label, index=-1) for label in _labels(part.before, blocks, columns or [0])]


def _is_factor(term: Term) -> bool:
    return not is_intercept(term.label) and not _STATISTIC.fullmatch(fold(term.label))


def _label(index: int, row: Row, part: Part, columns: list[int], blocks: tuple[Block, ...]) -> Label:
    others = [cell.text for cell in row.cells if cell.columns.start not in columns]
    if len(others) == 1 and headers.names_model(others[0]) and not numbers_in(others[0]):
        return Label(index, others[0], indent=row.indent, is_blank=True)  # a model's name, over its own columns
    estimates = [estimate for block in blocks if (estimate := row.at(block.estimate))]
    results = [result for block in blocks if (result := block.numbers(row))]
    has_number = any(each.lower or not is_one(each.estimate) for each in results)
    has_number = has_number or any(map(is_not_significant, estimates))
    lacks_interval = any(map(is_one, estimates)) and any(block.has_intervals for block in blocks)
    label = _words(Label(index, "", indent=row.indent), row, part, columns)
    return replace(
        label,
        has_number=has_number,
        is_reference=not has_number and (lacks_interval or any(map(says_reference, others))),
        is_null=not has_number and any(is_one(estimate) or is_missing(estimate) for estimate in estimates),
        is_blank=not others and not label.level,
    )


def _words(label: Label, row: Row, part: Part, columns: list[int]) -> Label:
    """The last column may be of references, and the first of three of headings."""
    texts = [_SUMMARY.sub("", row.at(column)) for column in columns]
    if len(texts) == 2 and fold(part.header(columns[1])) == "model" and 0 < len(texts[1]) < 4:
        texts[1] = f"Model {texts[1]}"
    elif len(texts) == 3 and _is_of_references(part, columns[2]):
        texts[1:] = [" vs ".join(filter(None, texts[1:]))]
    elif len(texts) == 2 and texts[1] and _is_of_references(part, columns[1]):
        texts = [f"{texts[0]} (ref: {texts[1]})" if len(row.cells) == 2 else " vs ".join(texts)]
    elif len(texts) == 3 and not texts[0] and texts[1]:
        label, texts = replace(label, indent=_SECOND_COLUMN), texts[1:]
    return replace(label, text=texts[0], level=" ".join(filter(None, texts[1:])))


def _is_of_references(part: Part, column: int) -> bool:
    return bool(re.search(r"\b(reference|comparator)\b", fold(part.header(column))))


def _result(row: Row, block: Block) -> DraftedRow | None:
    """The numbers of one block of a row. A result may be only a p value, or NS."""
    text, numbers = row.at(block.estimate), block.numbers(row) or Numbers()
    p = "NS" if is_not_significant(text) else p_in(row.at(block.p) or numbers.p)
    if says_reference(text) or (is_one(text) and not numbers.lower and not p):
        return None
    drafted = DraftedRow("", measure=headers.measure_named(text), p=p, printed=str(row), page=row.page, box=row.box)
    if numbers.estimate:
        return _with_numbers(drafted, replace(numbers, p=p))
    if re.search(r"\d[.,]\d", text):
        return drafted.doubted(doubts.UNREADABLE)
    return drafted if p else None


def _with_numbers(row: DraftedRow, numbers: Numbers) -> DraftedRow:
    estimate, lower, upper = map(value_of, (numbers.estimate, numbers.lower, numbers.upper))
    return replace(row, estimate=estimate, lower=lower, upper=upper).doubted(*doubts.of_numbers(numbers))


def _is_transposed(row: Row) -> bool:
    """Whether its label names the measure, as in `HR (95% CI)`, and its cells hold results."""
    label = " ".join(cell.text for cell in row.cells[:2] if not numbers_in(cell.text))
    ends = [value_of(numbers.lower) for cell in row.cells[1:] if (numbers := numbers_in(cell.text))]
    is_named = headers.names_interval(label) or headers.names_model(label) or "ratio" in fold(label)
    is_named = is_named or not headers.own_words(label)
    return headers.names_ratio(label) and is_named and any(end and end < _FASTEST_RATIO for end in ends)


def _across(table: PrintedTable, part: Part, row: Row) -> Iterator[DraftedRow]:
    headings = [each.at(0) for each in part.body[: part.body.index(row)] if len(each.cells) == 1]
    for cell in row.cells[1:]:
        if (numbers := numbers_in(cell.text)) and numbers.estimate and numbers.lower:
            drafted = DraftedRow(
                variable=part.header(cell.columns.start) or naming.UNNAMED,
                measure=headers.measure_named(str(row)),
                adjusted=min(said) if len(said := headers.adjustments(row.cells[0].text)) == 1 else "unclear",
                outcome=headers.outcome_in_caption(table.caption),
                model=joined(*headings[-1:], headers.own_words(row.cells[0].text)),
                printed=str(row),
                check=doubts.TRANSPOSED,
                page=row.page,
                box=row.box,
            )
            yield _with_numbers(drafted, numbers)
