"""Which analysis a result is of: by its column's headers, else the headings over it, else the caption and notes."""

import re
from dataclasses import dataclass, replace

from synthbn.files.articles import headers
from synthbn.files.articles.columns import Block
from synthbn.files.articles.drafted import DraftedRow
from synthbn.files.articles.printed import PrintedTable, plain


def joined(*names: str) -> str:
    return ", ".join(dict.fromkeys(filter(None, names)))


@dataclass(frozen=True)
class Context:
    """That of one of a table's `blocks`, under some `headings`. A table that `has_intercept` prints whole models."""

    table: PrintedTable
    blocks: tuple[Block, ...]
    block: Block
    headings: tuple[str, ...]
    has_intercept: bool

    def describing(self, row: DraftedRow) -> DraftedRow:
        caption, notes, adjusted = self.table.caption, plain(self.table.notes), self._adjusted()
        outcome = self._outcome()
        names = [headers.own_words(text.replace(outcome, "")) for text in (*self.headings, self.block.title)]
        groups = [name for name in names if headers.names_group(name)]
        measure = headers.measure_named(self.block.title) or row.measure
        measure = measure or next(filter(None, map(headers.measure_implied, (*self.headings, caption, notes))), "")
        is_only_model = sum("no" not in headers.adjustments(block.title) for block in self.blocks) == 1
        lists = map(headers.covariates, [*self._nearest, self._footnotes(), *[caption, notes] * is_only_model])
        return replace(
            row,
            measure=measure,
            adjusted=adjusted,
            adjusted_for=next(filter(None, lists), "") if adjusted == "yes" else "",
            outcome=outcome,
            subgroup=joined(*groups),
            model=joined(*(name for name in names if name not in groups)),
            n=next(filter(None, map(headers.size_named, (*self._nearest, caption))), None),
        )

    @property
    def _nearest(self) -> tuple[str, ...]:
        return self.block.title, *reversed(self.headings)

    def _footnotes(self) -> str:
        """Those that the headers point to, and what the notes say of a numbered model."""
        marked = [self.table.footnote(mark) for cell in self.block.header for mark in cell.marks]
        for number in re.findall(r"(?i)\bmodel ?(\w{1,3})\b", " ".join(self._nearest))[:1]:
            marked += re.findall(rf"(?is)\bmodel ?{number}\b(.+?)(?=\bmodel ?\w{{1,3}}\b|$)", self.table.notes)[:1]
        return plain(" ".join(dict.fromkeys(text.strip(" :") for text in marked)))

    def _outcome(self) -> str:
        own = headers.own_words(self.block.title)
        if named := next(filter(None, map(headers.outcome_named, self._nearest)), ""):
            return named
        is_listed = headers.is_among_outcomes(own, self.table.caption)
        return own if is_listed else headers.outcome_in_caption(self.table.caption)

    def _adjusted(self) -> str:
        own, said = headers.own_words(self.block.title), headers.adjustments(self.table.caption)
        beside = {verdict for block in self.blocks for verdict in headers.adjustments(block.title)}
        if beside == {"yes"} and not own and not headers.adjustments(self.block.title):
            return "no"  # as `OR` beside `adjusted OR`
        for text in (*self._nearest, self._footnotes()):
            if len(nearest := headers.adjustments(text)) == 1:
                return min(nearest)
        if beside == {"no"} and headers.names_model(own):
            return "yes"
        if not said and not beside and not headers.names_model(own):
            is_noted = headers.adjustments(plain(self.table.notes)) == {"yes"}
            said = frozenset(["yes"] if is_noted or self.has_intercept else [])
        said = said - beside if len(said) > 1 else said
        return min(said) if len(said) == 1 else "unclear"
