"""Which rows of a printed table are the levels of one variable, and which stand alone."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile

from synthbn.files.articles import headers, labels
from synthbn.files.articles.labels import are_opposites, is_level, opposite, split_level, split_reference
from synthbn.model.ranges import parse_ranges
from synthbn.model.text import fold

_SECTION = re.compile(
    r"(.* )?(characteristics|variables|factors|parameters|predictors|covariates|(socio-?)?demographics?|data|findings"
    r"|features|signs|laboratory( \w+)?|tests|(bio)?markers|measures|measurements"
    r"|scores|indices|indicators|(pre|intra|post)-?operative)"
)
_NO_LEVEL = re.compile(r"missing|unknown|n|total|mean|median|")
"""Rows that often have no ratio, though they are not the reference."""
_UNRECORDED = re.compile(
    r"missing( data)?|unknown|unspecified|don.t know|not (relevant|applicable|known|available|reported|stated|done)\b.*"
)
"""A level that any variable may have."""
_BESIDE = 1000
"""The indent of a level that has a column of its own."""


@dataclass(frozen=True)
class Label:
    """The start of the row at `index`. It `is_blank` if nothing at all stands where its results would."""

    index: int
    text: str
    level: str = ""
    indent: int = 0
    has_number: bool = False
    is_reference: bool = False
    is_null: bool = False
    """Whether its ratio is a bare 1, or a dash."""
    is_blank: bool = False
    is_repeated: bool = False


@dataclass(frozen=True)
class Term:
    """What the row at `index` is about. With no `level`, `variable` is its whole label.

    A level whose variable has no name in the table has the `variable` "".
    """

    index: int
    variable: str
    level: str = ""
    reference: str = ""
    sections: tuple[str, ...] = ()
    """The headings over it that name no variable."""
    is_assumed: bool = False
    """Whether only its place, with no indent, makes it a level."""

    @property
    def label(self) -> str:
        return self.level or self.variable


def arrange(rows: Sequence[Label]) -> list[Term]:
    """In the table's order. A heading over other rows is no term, unless it has numbers of its own."""
    tidied = [replace(row, text=labels.tidy(row.text), level=labels.tidy(row.level)) for row in rows]
    counts = Counter(row.text for row in tidied)
    tidied = [replace(row, is_repeated=not row.level and counts[row.text] > 1) for row in tidied]
    is_indented = any(above.is_blank and row.indent > above.indent for above, row in pairwise(tidied))
    return list(_terms(list(map(_marked, _in_one_column(tidied))), (), is_indented))


def _in_one_column(rows: list[Label]) -> Iterator[Label]:
    """A level beside its variable is as one indented under it."""
    heading = ""
    for row in rows:
        if row.level and row.text and fold(row.text) != heading:
            yield Label(row.index, row.text, indent=row.indent, is_blank=True)
        heading = fold(row.text) or heading
        yield replace(row, text=row.level, indent=_BESIDE) if row.level else row


def _marked(row: Label) -> Label:
    text, mark = split_reference(row.text)
    return replace(row, text=text, is_reference=True, is_blank=False) if mark == "" and not row.has_number else row


def _terms(rows: list[Label], sections: tuple[str, ...], is_indented: bool) -> Iterator[Term]:
    """Each turn takes a row, and those `under` it. `is_indented` says that the table indents its levels."""
    at, within = 0, sections
    while at < len(rows):
        head, rest = rows[at], rows[at + 1 :]
        under = _indented(head, rest)
        if under and _is_factor_over_factors(head, under):
            yield _single(head, within)
            yield from _terms(under, within, is_indented)
        elif under:
            yield from _group(head, under, within, is_indented)
        elif _heads_states(head, rest) or _heads_levels(head, rest, is_indented):
            under = _run(rest)
            yield from _group(head, under, within, is_indented, is_flat=True)
        elif head.is_blank and head.text:
            if is_indented or is_context(head.text) or (rest and rest[0].is_blank) or _heads_repeats(head, rest):
                kept = [name for name in within[len(sections) :] if is_context(name) and not is_context(head.text)]
                within = (*sections, *kept, head.text)
            yield Term(head.index, head.text)
        elif head.has_number and (under := _bare_states(rest)):
            yield _single(head, within)
        elif rest and (head.is_reference or (head.is_null and is_level(split_level(head.text)[1]))):
            under = _run(rows[at:])[1:]
            yield from _nameless([head, *under], within)
        elif under := _ending_in_reference(head, rest):
            yield from _nameless([under[-1], head, *under[:-1]], within)
        else:
            yield _single(head, within)
        at += 1 + len(under)


def _is_factor_over_factors(head: Label, under: list[Label]) -> bool:
    """As `Any infection` has a ratio of its own, and `Pneumonia` is indented under it."""
    has_levels = split_reference(head.text)[1] or any(row.is_reference or labels.is_state(row.text) for row in under)
    return head.has_number and not has_levels


def _bare_states(rest: list[Label]) -> list[Label]:
    """Where a ratio stands beside its variable's name, the levels after it have nothing, and head nothing."""
    states = list(takewhile(lambda row: row.is_blank and labels.is_state(row.text), rest))
    return states if len(states) > 1 else []


def _ending_in_reference(head: Label, rest: list[Label]) -> list[Label]:
    """With no heading, `Male` may stand before its reference `Female`, and a trial's arms before `Control`."""
    if rest and rest[0].is_reference and are_opposites(head.text, rest[0].text):
        return rest[:1]
    is_trial = head.index == 0 and 0 < len(rest) < 5 and fold(rest[-1].text) in ("control", "placebo", "usual care")
    return rest if is_trial and rest[-1].is_reference and all(row.has_number for row in (head, *rest[:-1])) else []


def _indented(head: Label, rest: list[Label]) -> list[Label]:
    return list(takewhile(lambda row: row.indent > head.indent, rest))


def is_context(heading: str) -> bool:
    """Whether a heading names a model, a measure, an outcome or a group of patients."""
    is_measure = headers.names_ratio(heading) and not headers.own_words(heading)
    return is_measure or headers.names_model(heading) or headers.names_group(heading) or _is_outcome(heading)


def _is_outcome(heading: str) -> bool:
    return 3 * len(headers.outcome_named(heading)) > 2 * len(heading)


def _heads_states(head: Label, rest: list[Label]) -> bool:
    """Whether a row with a p value or counts, but no ratio, is the heading of the plain levels after it."""
    if head.is_blank or head.has_number or head.is_reference or labels.is_state(head.text) or len(rest) < 2:
        return False
    first, second = rest[:2]
    if first.is_reference or (first.is_null and second.has_number and not head.is_null):
        return True
    has_partner = labels.is_state(second.text) or second.is_reference or labels.shared_words([first.text, second.text])
    is_bare = is_level(first.text) or fold(first.text) in ("yes", "no")  # unlike `Female` or `Current smoker`
    return labels.is_state(first.text) and bool(has_partner or is_bare)


def _heads_repeats(head: Label, rest: list[Label]) -> bool:
    """Whether the rows after a heading are the same factors as elsewhere, for another outcome or group."""
    rows = list(takewhile(lambda row: not row.is_blank, rest))
    has_reference = split_reference(head.text)[1] or any(row.is_reference or row.is_null for row in rows)
    if head.is_repeated or has_reference or any(headers.names_model(row.text) for row in rows):
        return False
    return sum(row.is_repeated and not labels.is_state(row.text) for row in rows) > max(1, len(rows) / 2)


def _heads_levels(head: Label, rest: list[Label], is_indented: bool) -> bool:
    """Whether the rows after a heading are its levels, though they are not indented."""
    if not (head.is_blank and head.text and rest):
        return False
    if rest[0].indent < head.indent or (rest[0].is_blank and not labels.is_state(rest[0].text)):
        return False
    if _heads_repeats(head, rest):
        return False
    if rest[0].is_reference or rest[0].is_null or labels.is_state(rest[0].text):
        return not (headers.adjustments(head.text) and not any(row.is_reference for row in rest[:2]))
    return not (is_indented or _is_section(head.text))


def _run(rows: list[Label]) -> list[Label]:
    """With no indents, a variable's levels end where the next row cannot be one of them."""
    others = list(takewhile(lambda row: not (row.is_reference or row.is_blank or _stands_alone(row)), rows))
    after = rows[len(others) :]
    ends_in_reference = after and after[0].is_reference and not any(row.has_number for row in after[1:2])
    for count in range(len(others) + 1 if ends_in_reference else 1, len(rows)):
        row, following = rows[count], rows[count + 1 : count + 2]
        has_own = any(each.indent > row.indent or (row.is_blank and each.is_reference) for each in following)
        if has_own or row.indent < rows[0].indent or not _continues(rows[:count], row):
            return rows[:count]
    return rows


def _continues(levels: list[Label], row: Label) -> bool:
    """Whether a row can be one more of these levels."""
    states = [level.text for level in levels]
    is_state = labels.is_state(row.text) or any(labels.stem(row.text) == labels.stem(state) for state in states)
    is_second_reference = row.is_reference and any(each.is_reference for each in levels)
    if (row.is_blank and not is_state) or is_second_reference or _stands_alone(row):
        return False
    if _UNRECORDED.fullmatch(fold(row.text)):
        return True
    if len(states) == 2 and are_opposites(*states):
        return False
    if len(states) == 1 and opposite(states[0]) and not parse_ranges(states[0]):
        return bool(opposite(row.text)) or row.is_reference or not levels[0].has_number
    if len(states) == 1 and (not levels[0].has_number or row.is_null or row.is_reference):
        return True
    if all(is_level(split_level(state)[1]) for state in states):
        return is_state and (is_level(row.text) or not labels.measures_number(row.text) or not is_level(states[0]))
    if len(states) > 2 and (shared := labels.shared_words(states)):
        return is_state or shared == labels.shared_words([*states, row.text])
    return is_state or row.is_reference or not (labels.measures_number(row.text) or all(map(labels.is_state, states)))


def _stands_alone(row: Label) -> bool:
    """Whether a label names a variable of its own."""
    if is_level(row.text):
        return False
    if parts := _contrast(row) or labels.unordered_pair(row.text):
        return bool(parts[0])
    name, step = labels.split_step(row.text)
    return bool(name and (step or (labels.split_unit(name)[1] and not split_level(labels.split_unit(name)[0])[0])))


def _contrast(row: Label) -> tuple[str, str, str] | None:
    """As `versus`, and also `ER (ref = negative)` or `Stage III (ref: I)`, where the other state is certain."""
    name, reference = split_reference(row.text)
    if not reference or not row.has_number:
        return labels.versus(row.text)
    other = opposite(reference)
    if (all(split_level(name)) and is_level(split_level(reference)[1])) or are_opposites(reference, name):
        return labels.versus(f"{name} vs {reference}")
    return (name, other, reference) if other else labels.versus(row.text)


def _single(row: Label, sections: tuple[str, ...]) -> Term:
    if not (parts := _contrast(row)):
        return Term(row.index, row.text, sections=sections)
    name, level, reference = parts
    return Term(row.index, name or ("Sex" if labels.is_sex(level) else row.text), level, reference, sections)


def _nameless(rows: list[Label], sections: tuple[str, ...]) -> Iterator[Term]:
    """Levels after a reference row with no heading. They may name their variable themselves: `Age <65`, `Age ≥65`."""
    split = [split_level(row.text) for row in rows]
    name = split[0][0] if all(fold(each) in (fold(split[0][0]), "") for each, _ in split) else ""
    levels = [level if name else row.text for row, (_, level) in zip(rows, split, strict=True)]
    name = name or labels.shared_words(levels)
    for count, (row, level) in enumerate(zip(rows, levels, strict=True)):
        is_assumed = not name and _is_assumed(rows, count)
        yield Term(row.index, name or "Sex" * labels.is_sex(level), level, levels[0], sections, is_assumed)


def _reference(rows: list[Label]) -> str:
    """The one row that is marked so, else the one with a ratio of 1, else the one with none, if it can be a level."""
    rows = [row for row in rows if row.has_number or row.is_reference or not _NO_LEVEL.fullmatch(fold(row.text))]
    is_first = rows and not rows[0].has_number and not (rows[0].is_blank and _is_section(rows[0].text))
    texts = [row.text for row in rows]
    is_pair = len(rows) == 2 and (labels.shared_words(texts) or rows[0].indent == _BESIDE)
    are_levels = is_pair or all(map(labels.is_state, texts))
    for candidates in (
        [row for row in rows if row.is_reference],
        [row for row in rows if row.is_null],
        [row for row in rows if not row.has_number] if is_first or are_levels else [],
    ):
        if len(candidates) == 1 and len(rows) > 1:
            return candidates[0].text
    return ""


def _is_section(heading: str) -> bool:
    return is_context(heading) or bool(_SECTION.fullmatch(fold(heading)) or re.search(r" vs\.? [^()]*$", heading))


def _holds_variables(head: Label, rows: list[Label], reference: str) -> bool:
    """Whether the rows under a heading are variables, perhaps with levels of their own."""
    for above, row in pairwise(rows):
        if row.indent > above.indent and (not above.has_number or (not reference and labels.is_state(row.text))):
            return True
    headings = [row for row in rows if row.is_blank and not labels.is_state(row.text) and row.text != reference]
    has_headings = headings and not head.has_number and (not reference or headings[0] is rows[0])
    if has_headings or sum(row.is_reference for row in rows) > 1:
        return True
    again = [row for row in rows if row.is_repeated and not labels.is_state(row.text)]
    is_of_models = any(headers.names_model(row.text) for row in rows)
    if len(again) > max(1, len(rows) / 2) and not (reference or head.is_repeated or is_of_models):
        return True  # the same factors, for another outcome or group
    if _is_outcome(head.text) and not any(fold(row.text) in ("yes", "no") for row in rows):
        return True
    is_marked = split_reference(head.text)[1] or any(row.is_reference or row.is_null for row in (rows[0], rows[-1]))
    return _is_section(head.text) and not is_marked and not labels.is_state(rows[0].text)


def _is_assumed(rows: list[Label], at: int) -> bool:
    """Whether a row that is not indented may lie past the end of its variable's levels."""
    if at < 2 or labels.shared_words([row.text for row in rows[: at + 1]]):
        return False
    return not any(row.is_reference or row.is_null or _is_plain_level(row.text) for row in rows[at:])


def _is_plain_level(label: str) -> bool:
    return labels.is_state(label) or bool(_UNRECORDED.fullmatch(fold(label)) or re.match(r"\d+\b(?!-[a-z])", label))


def _group(
    head: Label, rows: list[Label], sections: tuple[str, ...], is_indented: bool, *, is_flat: bool = False
) -> Iterator[Term]:
    name, named_reference = split_reference(head.text)
    if head.has_number:
        yield Term(head.index, name, sections=sections)
    reference = named_reference or _reference(rows)
    if _holds_variables(head, rows, reference):
        yield from _terms(rows, (*sections, name), is_indented)
        return
    references = {fold(contrast[2]) for row in rows if (contrast := _contrast(row))}
    has_variables = not reference and any(_stands_alone(row) or labels.is_usually_measured(row.text) for row in rows)
    for count, row in enumerate(rows):
        contrast = _contrast(row)
        is_only_step = len(rows) == 1 and row.indent == _BESIDE and labels.split_step(row.text)[1]
        if labels.is_bare_step(row.text) or is_only_step:
            yield Term(row.index, f"{name}, {row.text}", sections=sections)
        elif contrast and len(references) > 2 and not labels.is_state(contrast[1]):
            yield _single(row, (*sections, name))
        elif contrast and (not contrast[0] or row.indent == _BESIDE or labels.stem(contrast[0]) in fold(name)):
            yield Term(row.index, name, contrast[1], contrast[2], sections)
        elif contrast or (has_variables and not labels.is_state(row.text)):
            yield _single(row, (*sections, name))
        elif not reference and headers.names_model(row.text):
            yield Term(row.index, name, sections=(*sections, row.text))
        else:
            yield Term(row.index, name, row.text, reference, sections, is_flat and _is_assumed(rows, count))
