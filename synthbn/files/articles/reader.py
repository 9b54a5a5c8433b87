"""From a printed table to the rows of an extraction sheet."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from synthbn.files import limits
from synthbn.files.articles import doubts, headers, labels
from synthbn.files.articles.columns import Block, Part, blocks_of, label_columns, parts_of, result_in
from synthbn.files.articles.drafted import DraftedRow, DraftedTable
from synthbn.files.articles.levels import Label, Term, arrange, is_context
from synthbn.files.articles.numbers import Numbers, is_one, numbers_in, says_reference, tidied, value_of
from synthbn.files.articles.printed import PrintedTable, Row, plain
from synthbn.files.cells import is_missing, is_not_significant, level_in
from synthbn.model.ranges import parse_ranges
from synthbn.model.text import fold

_GENERAL = re.compile(r"(.* )?(variable|factor|predictor|characteristic|parameter|covariate|item|term|model)s?\b.*|")
_LIST = re.compile(r"comorbid|co-morbid|history|medications|symptoms|complications|conditions|diseases|underlying|failure")
_SUMMARY = re.compile(
    r"[ ,]*[(\[]?(?:\b(?:n|no\.?) ?[(\[/,] ?%[)\]]?|\b(?:mean|median)\b ?[(\[±,]? ?(?:sd|iqr|range)[)\]]?|\bn ?= ?[\d,]+)[)\]]?",
    re.IGNORECASE,
)
_NO_FACTOR = re.compile(r"\(?(constant|intercept|_cons)\)?|p\b.*(trend|value|interaction).*|auc\b.*|c[- ](index|statistic).*")
_NOTED_REFERENCE = re.compile(r"ref(?:erence)?(?: category| group)?(?: is| was|:| =) ([^.;,]+)|([^.;,]+?) (?:as|is|was) (?:the )?reference", re.I)


def draft_table(table: PrintedTable) -> DraftedTable:
    page = table.rows[0].page if table.rows else None
    if not table.rows or len(table.rows) > limits.PRINTED_ROWS:
        why = f"It has over {limits.PRINTED_ROWS:,} rows." if table.rows else "It has no rows of text: it may be a picture."
        return DraftedTable(table.label, table.caption, page, (), why)
    rows = _told_apart([pair for part in parts_of(table.rows) for pair in _read_part(table, part)])
    why = "" if rows else "No column of odds, hazard or risk ratios was found in it."
    return DraftedTable(table.label, table.caption, page, rows, why)


def _told_apart(rows: list[tuple[DraftedRow, str]]) -> tuple[DraftedRow, ...]:
    """Where a factor comes again, the heading over each row names its model."""

    def key(row: DraftedRow) -> tuple[str, ...]:
        return row.variable, row.comparison, row.unit, row.measure, row.adjusted, row.outcome, row.subgroup, row.model

    counts = Counter(key(row) for row, _ in rows)
    twice = {section for row, section in rows if counts[key(row)] > 1}
    named = [replace(row, model=_joined(section, row.model)) if section in twice else row for row, section in rows]
    counts = Counter(map(key, named))
    return tuple(_doubted(row, doubts.REPEATED) if counts[key(row)] > 1 and not row.check else row for row in named)


def _joined(*names: str) -> str:
    return ", ".join(dict.fromkeys(filter(None, names)))


def _doubted(row: DraftedRow, *reasons: str) -> DraftedRow:
    return replace(row, check=" ".join(dict.fromkeys(filter(None, (row.check, *reasons)))))


def _read_part(table: PrintedTable, part: Part) -> Iterator[tuple[DraftedRow, str]]:
    """Each row, with the first heading over it."""
    in_rows = [row for row in part.body if _is_transposed(row)]
    is_of_ratios = bool(headers.measure_implied(f"{table.caption} {plain(table.notes)}") or headers.adjustments(table.caption))
    is_of_ratios = is_of_ratios or any(headers.names_ratio(str(row)) for row in part.head)
    blocks = blocks_of(part, is_of_ratios=is_of_ratios and not in_rows)
    if not blocks or not (columns := label_columns(part, blocks)):
        yield from ((drafted, "") for row in in_rows for drafted in _transposed(table, part, row))
        return
    stub = part.header(columns[0])
    doubt = doubts.of_table(table.caption, " ".join(map(str, part.head)), stub)
    terms = arrange([_label(index, row, columns, blocks) for index, row in enumerate(part.body)])
    for block in blocks:
        for term in terms:
            row = part.body[term.index]
            if _NO_FACTOR.fullmatch(fold(term.level or term.variable)) or not (result := _result(row, block)):
                continue
            if term.level and term.level == term.reference and result.lower is None:
                continue
            drafted = _named(result, _with_level_above(_with_noted_reference(table, row, term), block), stub)
            drafted = _in_context(drafted, table, block, blocks, term)
            is_across = any(_is_reference_column(part, column) for column in range(columns[-1] + 1, part.width))
            is_backwards = re.search(r"\b(vs|versus)\b", fold(str(row))) and doubts.may_be_backwards(term.level, term.reference)
            is_model = not term.level and headers.names_model(term.variable) and len(term.variable) < 25
            reasons = (doubt, doubts.TRANSPOSED * (is_across or is_model), doubts.BACKWARDS * bool(is_backwards))
            yield _doubted(drafted, *reasons), next(iter(term.sections), "")


def _is_reference_column(part: Part, column: int) -> bool:
    """Whether the levels run across the table, with this one as their reference."""
    texts = part.texts(column)
    count = sum(says_reference(text) or is_one(text) for text in texts)
    return count > 0 and 2 * count > len(texts) and not re.search(r"\b(df|p|ci)\b", fold(part.header(column))) and not any(numbers.lower for numbers in part.numbers(column))


def _label(index: int, row: Row, columns: list[int], blocks: list[Block]) -> Label:
    texts = [text for block in blocks for column in (block.estimate, *block.interval) if (text := row.at(column))]
    results = [result for block in blocks if (result := result_in(row, block))]
    has_number = any(result.lower or not is_one(result.estimate) for result in results)
    has_number = has_number or any(map(is_not_significant, texts))
    is_reference = not has_number and any(says_reference(cell.text) for cell in row.cells if cell.columns.start > columns[-1])
    is_null = not has_number and any(is_one(text) or is_missing(text) for text in texts)
    text, level = (_SUMMARY.sub("", row.at(column)) for column in (*columns, None)[:2])
    others = [cell.text for cell in row.cells if cell.columns.start not in columns]
    if len(others) == 1 and headers.names_model(others[0]) and not numbers_in(others[0]):
        text, others = others[0], []  # a model's name, over its own columns
    is_heading = not others and not level
    return Label(index, text, "" if is_missing(level) and not level.isalpha() else level, row.indent, has_number, is_reference, is_null, is_heading)


def _result(row: Row, block: Block) -> DraftedRow | None:
    """The numbers of one block of a row. A result may be only a p value, or NS."""
    text, numbers = row.at(block.estimate), result_in(row, block)
    if says_reference(text) or (is_one(text) and not (numbers and numbers.lower) and not re.search(r"\d", row.at(block.p))):
        return None
    p = re.sub(r"^p ?=? ?| ", "", tidied(row.at(block.p))) or (numbers.p if numbers else "")
    p = "NS" if is_not_significant(p) or is_not_significant(text) else p if re.fullmatch(r"[<>]?=?[01]?\.?\d+(e-\d+)?", p) else ""
    drafted = DraftedRow("", p=p, printed=str(row), page=row.page, box=row.box)
    if numbers and numbers.estimate:
        return _with_numbers(drafted, replace(numbers, p=p))
    if re.search(r"\d[.,]\d", text):
        return _doubted(drafted, doubts.UNREADABLE)
    return drafted if p else None


def _with_numbers(row: DraftedRow, numbers: Numbers) -> DraftedRow:
    estimate, lower, upper = map(value_of, (numbers.estimate, numbers.lower, numbers.upper))
    return _doubted(replace(row, estimate=estimate, lower=lower, upper=upper), *doubts.of_numbers(numbers))


def _with_noted_reference(table: PrintedTable, row: Row, term: Term) -> Term:
    """A footnote may name the reference."""
    notes = (_NOTED_REFERENCE.search(table.footnote(mark)) for mark in row.cells[0].marks)
    noted = next((note[1] or note[2] for note in notes if note), "").strip()
    name, level = (term.variable, term.level) if term.level else labels.split_state(term.variable)
    return replace(term, variable=name, level=level, reference=noted) if noted and level and not term.reference else term


def _with_level_above(term: Term, block: Block) -> Term:
    """A header may say how its model took a variable: `Lactate > 2 mmol/L`."""
    name, level = labels.split_state(headers.own_words(block.title))
    return replace(term, level=level) if not term.level and fold(name) == fold(term.variable) else term


def _named(row: DraftedRow, term: Term, stub: str) -> DraftedRow:
    """With its variable, comparison and unit."""
    name, level, reasons = term.variable, term.level, [doubts.UNINDENTED * term.is_assumed]
    if not name:
        is_general = _GENERAL.fullmatch(fold(stub))
        name = (level or "(not named)") if is_general else stub
        reasons.append(doubts.NAMELESS * bool(is_general or not level))
    elif level and not term.reference and _LIST.search(fold(name)) and not labels.is_state(level):
        name, level = f"{name}: {level}", ""
    elif not level and (pair := labels.unordered_pair(name)):
        name = pair[0]
        reasons.append(doubts.UNORDERED)
    elif not level:
        name, level = labels.split_step(name)
        name, level = (name or term.variable, level) if level else labels.split_state(name)
    name, unit = labels.split_unit(name)
    comparison = f"{level} vs {term.reference}" if term.reference else level
    if unit and (ranges := parse_ranges(term.reference or level)) and not any(each.unit for each in ranges) and not ranges[0].is_point:
        comparison += f" {unit}"
    reasons.append(doubts.UNKNOWN_SIGN * ("\ufffd" in name + comparison))
    return _doubted(replace(row, variable=name, comparison=comparison, unit=unit), *reasons)


def _in_context(row: DraftedRow, table: PrintedTable, block: Block, blocks: list[Block], term: Term) -> DraftedRow:
    """With what its column's headers say, else the headings over it, else the caption and the notes."""
    sections = [section for section in term.sections if is_context(section)]
    footnotes = plain(" ".join(table.footnote(mark) for cell in block.header for mark in cell.marks))
    caption, notes = table.caption, plain(table.notes)
    own = headers.own_words(block.title)
    sources = [block.title, *reversed(sections), footnotes]
    said = next((verdicts for text in sources if len(verdicts := headers.adjustments(text)) == 1), None)
    others = {verdict for other in blocks for verdict in headers.adjustments(other.title)}
    if said is None and others == {True} and not own:
        said = {False}  # as `OR` beside `adjusted OR`
    elif said is None and others == {False}:
        said = {True} if headers.names_model(own) else headers.adjustments(caption) - others
    elif said is None:
        said = headers.adjustments(caption) or (headers.adjustments(notes) & {True} if len(blocks) == 1 and False not in headers.adjustments(notes) else set())
    adjusted = {(True,): "yes", (False,): "no"}.get(tuple(said), "unclear")
    lists = [*sources, *([caption, notes] if sum(False not in headers.adjustments(each.title) for each in blocks) == 1 else [])]
    outcome = next(filter(None, map(headers.outcome_named, sources[:-1])), "")
    outcome = outcome or (own if headers.is_among_outcomes(own, caption) else headers.outcome_in_caption(caption))
    names = [name for text in (*sections, block.title) if (name := headers.own_words(text.replace(outcome, "")))]
    groups = [name for name in names if headers.names_group(name)]
    measure = headers.measure_named(block.title) or headers.measure_implied(caption) or headers.measure_implied(notes)
    level = level_in(block.title)
    return _doubted(
        replace(
            row,
            measure=measure if row.estimate is not None else "",
            adjusted=adjusted,
            adjusted_for=next(filter(None, map(headers.covariates, lists)), "") if adjusted == "yes" else "",
            outcome=outcome,
            subgroup=_joined(*groups),
            model=_joined(*(name for name in names if name not in groups)),
            n=next(filter(None, map(headers.size_named, (*sources[:-1], caption))), None),
        ),
        f"The interval is at {level:g}%, not 95%." if level and level != 95 else "",
        doubts.NO_MEASURE if row.estimate is not None and not measure else "",
    )


def _is_transposed(row: Row) -> bool:
    """Whether its label names the measure, as in `HR (95% CI)`, and its cells hold results."""
    label = " ".join(cell.text for cell in row.cells[:2] if not numbers_in(cell.text))
    ends = [value_of(numbers.lower) for cell in row.cells[1:] if (numbers := numbers_in(cell.text))]
    is_named = headers.names_interval(label) or not headers.own_words(label) or "ratio" in fold(label)
    return headers.names_ratio(label) and is_named and any(end and end < 5 for end in ends)  # HR is heart rate too


def _transposed(table: PrintedTable, part: Part, row: Row) -> Iterator[DraftedRow]:
    above = [each.at(0) for each in part.body[: part.body.index(row)] if len(each.cells) == 1][-1:]
    for cell in row.cells[1:]:
        if (numbers := numbers_in(cell.text)) and numbers.estimate and numbers.lower:
            drafted = DraftedRow(
                variable=part.header(cell.columns.start) or "(not named)",
                measure=headers.measure_named(str(row)),
                outcome=headers.outcome_in_caption(table.caption),
                model=_joined(*above, headers.own_words(row.cells[0].text)),
                printed=str(row),
                check=doubts.TRANSPOSED,
                page=row.page,
                box=row.box,
            )
            yield _with_numbers(drafted, numbers)
