"""What a column's cells show of it, whatever its header."""

import re
from collections.abc import Callable
from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from synthbn.files.cells import CellError, as_number, is_measure, is_missing, parse_estimate
from synthbn.files.headers import COUNTS
from synthbn.files.sheet.layouts.reshaping import column_for, filled, spare_columns
from synthbn.files.sheet.layouts.wide_cells import kind_of
from synthbn.files.table.reader import Table
from synthbn.model.problems import nearest
from synthbn.model.text import fold

Numbers = NDArray[np.float64]
_CITATION = re.compile(r"[^\W\d]{2}.*(?:(?:19|20)\d\d|et al)")
_COMPARED = re.compile(r"\S (?:vs?\.?|versus) \S|^per \S")
_SAMPLE = 200
_MOST_COLUMNS = 30
_LARGEST_USUAL_RATIO = 15


def numbers_in(table: Table, column: str) -> Numbers:
    """NaN stands for a cell that is no plain number."""

    def number(text: str) -> float | None:
        try:
            return as_number(text, table.decimal_in(column))
        except CellError:
            return None

    return np.array([number(text) for text in table.cells(column)], dtype=float)


def holds_numbers(table: Table, column: str) -> bool:
    """Most of its filled cells are numbers."""
    given = sum(not is_missing(text) for text in table.cells(column))
    return bool(2 * np.isfinite(numbers_in(table, column)).sum() > given)


def holds_names(table: Table, column: str) -> bool:
    texts = filled(table, column)[:_SAMPLE]
    return 2 * sum(kind_of(text, table.decimal_in(column)) == "text" for text in texts) > len(texts)


def holds_comparisons(table: Table, column: str) -> bool:
    texts = filled(table, column)[:_SAMPLE]
    return 2 * sum(len(text) < 80 and bool(_COMPARED.search(fold(text))) for text in texts) > len(texts)


def holds_measures(table: Table, column: str) -> bool:
    texts = filled(table, column)
    return bool(texts) and all(map(is_measure, texts))


def all_read(table: Table, column: str, read: Callable[[str], object]) -> bool:
    try:
        for text in set(table.cells(column)):
            read(text)
    except CellError:
        return False
    return True


def likely_studies(table: Table) -> list[str]:
    """The columns that may name the studies, the likeliest first."""
    spare = spare_columns(table)
    by_name = nearest("study", spare)

    def likelihood(column: str) -> tuple[bool, bool, bool]:
        texts = filled(table, column)[:_SAMPLE]
        has_citations = 2 * sum(bool(_CITATION.search(text[:200])) for text in texts) > len(texts)
        return column == by_name, has_citations, fold(column) in ("id", "ref", "reference", "source", "name")

    named = [column for column in spare if holds_names(table, column) or any(likelihood(column))]
    return sorted(named, key=likelihood, reverse=True)[:2]


def _number_columns(table: Table) -> dict[str, Numbers]:
    head = table.without(np.arange(_SAMPLE, len(table)))
    columns = [column for column in spare_columns(head) if holds_numbers(head, column)]
    return {column: numbers_in(head, column) for column in columns[:_MOST_COLUMNS]}


def likely_counts(table: Table) -> dict[str, str]:
    """Four columns side by side that run as events, patients, events, patients."""
    whole = {c: n for c, n in _number_columns(table).items() if (n >= 0).all() and (n == n.round()).all()}
    headers = list(table.headers)
    for four in zip(headers, headers[1:], headers[2:], headers[3:], strict=False):
        if all(column in whole and whole[column].max() > 1 for column in four):
            events, patients, reference_events, reference_patients = (whole[column] for column in four)
            if (events <= patients).all() and (reference_events <= reference_patients).all():
                return dict(zip(COUNTS, four, strict=True))
    return {}


def is_centred(estimate: Numbers, lower: Numbers, upper: Numbers) -> bool:
    """Whether these run as ratios do, in the middle of their intervals on the log scale."""
    is_whole = np.isfinite(estimate + lower + upper)
    estimate, lower, upper = estimate[is_whole], lower[is_whole], upper[is_whole]
    if not is_whole.any() or not ((lower > 0) & (lower <= estimate) & (estimate <= upper) & (lower < upper)).all():
        return False
    off_centre = np.abs(np.log(lower * upper / estimate**2)) / np.log(upper / lower)
    return bool(np.median(off_centre) < 0.05 and np.median(estimate) < _LARGEST_USUAL_RATIO)


def likely_ratio(table: Table) -> dict[str, str]:
    """The spare columns that would complete a ratio with its two limits."""
    spare, parts = _number_columns(table), ("estimate", "lower", "upper")
    named = {part: column for part in parts if (column := column_for(table, part))}
    known = {part: numbers_in(table, column)[:_SAMPLE] for part, column in named.items()}
    lacking = [part for part in parts if part not in named]
    for columns in permutations(spare, len(lacking)):
        guess = dict(zip(lacking, columns, strict=True))
        if is_centred(**known, **{part: spare[column] for part, column in guess.items()}):
            return guess
    return {}


def likely_estimate(table: Table) -> dict[str, str]:
    """A spare column whose cells each hold a ratio with its interval."""
    for column in spare_columns(table):
        texts, decimal = filled(table, column)[:_SAMPLE], table.decimal_in(column)
        ratios = [parse_estimate(text, decimal) for text in texts if kind_of(text, decimal) in ("interval", "ratio")]
        triples = [(ratio.value, *ratio.interval) for ratio in ratios if ratio and ratio.interval]
        if 2 * len(triples) > len(texts) and is_centred(*np.array(triples).T):
            return {"estimate": column}
    return {}


def likely_verdict(table: Table) -> dict[str, str]:
    """A spare column of verdicts, p values or bare ratios, in a sheet that has no other result."""
    fits = {"significant": {"word", "verdict"}, "p": {"p", "fraction", "verdict"}, "estimate": {"number", "fraction"}}
    for field, kinds in fits.items():
        for column in spare_columns(table):
            texts = filled(table, column)[:_SAMPLE]
            if (
                not all(map(str.isdigit, texts))
                and {kind_of(text, table.decimal_in(column)) for text in texts} <= kinds
            ):
                return {field: column}
    return {}
