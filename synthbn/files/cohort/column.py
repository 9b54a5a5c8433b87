"""A column by its distinct values, so that each is read, and reported, once however many patients have it."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from synthbn.files.cells import CellError, DecimalMark, parse_number
from synthbn.files.table.reader import Table, as_text
from synthbn.model.arrays import Floats
from synthbn.model.problems import Log, Place, quoted
from synthbn.model.text import fold, plural

Fault = CellError | Callable[[str], CellError]
"""A function explains a value only if it is to be shown, as a suggestion takes time."""

_MOST_VALUES = 20
_MOST_ROWS = 5
_BARE = {mark: re.compile(rf"-?[0-9]{{1,99}}(?:[{mark}][0-9]+)?") for mark in ".,"}


class Column:
    """`texts[index]` is the column. `faults` and `missing` are positions in `texts`."""

    def __init__(self, table: Table, name: str) -> None:
        self.table, self.name = table, name
        numbers = table.numbers(name)
        if numbers is None:
            self._numbers = None
            self.index, distinct = pd.factorize(table.cells(name))
            self.texts = distinct.tolist()
        else:
            self.index, kept = pd.factorize(numbers, use_na_sentinel=False)
            self._numbers = pd.Series(kept)
        self.faults: dict[int, Fault] = {}
        self.missing: list[int] = []

    @cached_property
    def texts(self) -> list[str]:
        return self.texts_at(slice(None))

    def texts_at(self, at: NDArray[np.intp] | slice) -> list[str]:
        """Some of `texts`. Of a column of numbers, only these are turned into text."""
        cells = np.array(self.texts, dtype=object)[at] if self._numbers is None else as_text(self._numbers.iloc[at])
        return list(cells)

    def read_as(self, values: Mapping[str, str]) -> None:
        """Each of these values is read as the text that it is given."""
        if values:
            folded = {fold(str(value)): str(text) for value, text in values.items()}
            self.texts = [folded.get(fold(text), text) for text in self.texts]
            self._numbers = None

    def use_codes(self, is_better: Callable[[str, str], bool]) -> None:
        """In a file with value labels, read a code in place of its label where `is_better(label, code)`."""
        if codes := self.table.codes.get(self.name):
            self.texts = [
                codes[text] if text in codes and is_better(text, codes[text]) else text for text in self.texts
            ]

    def parse(self, parser: Callable[[str, DecimalMark], float | None]) -> Floats:
        """Each distinct value as a number, or NaN. Bare numbers are read in bulk, and `parser` gets the others."""
        decimal = self.table.decimal_in(self.name)
        if self._numbers is None:
            is_bare = list(map(bool, map(_BARE[decimal or "."].fullmatch, self.texts)))
            bare: Iterable[str] = compress(self.texts, is_bare)
            numbers = np.full(len(is_bare), np.nan)
            numbers[is_bare] = list(map(float, (text.replace(",", ".") for text in bare) if decimal == "," else bare))
        else:
            numbers = self._numbers.to_numpy(np.float64, na_value=np.nan, copy=True)
        others = np.flatnonzero(~np.isfinite(numbers))
        numbers[others] = np.nan
        for k, text in zip(others.tolist(), self.texts_at(others), strict=True):
            try:
                numbers[k] = parser(text, decimal)
            except CellError as error:
                self.faults[k] = error.with_traceback(None)
        return numbers

    def numbers(self) -> Floats:
        """Each distinct value of a column that may hold only numbers, with NaN for a missing or faulty one."""
        numbers = self.parse(parse_number)
        self.missing = [k for k in np.flatnonzero(np.isnan(numbers)).tolist() if k not in self.faults]
        return numbers

    def first_place(self, k: int) -> Place:
        return self.table.place(int(np.argmax(self.index == k)), self.name)

    def report(self, log: Log) -> None:
        tally = Tally()
        tally.add(self)
        tally.report(log)


@dataclass
class _Value:
    """Where a wrong value is: its first cell, its first rows, and how many there are."""

    fault: Fault
    place: Place
    rows: list[int] = field(default_factory=list)
    count: int = 0

    def also(self) -> str:
        if self.count < 2:
            return ""
        more = f" and {self.count - 1 - _MOST_ROWS:,} more" if self.count - 1 > _MOST_ROWS else ""
        return f" It is also in row{'s' * (self.count > 2)} {', '.join(map(str, self.rows[1:]))}{more}."


class Tally:
    """What there is to say of a column, over all the parts of its table."""

    def __init__(self) -> None:
        self._place, self._name = Place(), ""
        self._wrong: dict[str, _Value] = {}
        self._doubted: dict[str, _Value] = {}
        self._hashes = np.empty(0, dtype=np.int64)
        self._unknown: Counter[str] = Counter()

    def add(self, column: Column) -> None:
        self._place, self._name = column.table.place(column=column.name), column.name
        # Formulas with no value were reported when the column was claimed.
        for i in column.table.uncomputed.get(column.name, ()):
            column.faults.pop(int(column.index[i]), None)
        if column.faults:
            wrong = np.array(sorted(column.faults))
            texts = column.texts_at(wrong)
            self._hashes = np.union1d(self._hashes, list(map(hash, texts)))
            for k, text in zip(wrong.tolist(), texts, strict=True):
                if text in self._wrong or len(self._wrong) < _MOST_VALUES:
                    self._locate(self._wrong, column, k, text, column.faults[k])
        missing = np.array(column.missing, dtype=np.intp)
        for k, text in zip(missing.tolist(), column.texts_at(missing), strict=True):
            if text.strip():
                self._unknown[text.strip()] += int(np.count_nonzero(column.index == k))

    @property
    def has_failed(self) -> bool:
        return bool(self._wrong)

    def doubt(self, column: Column, k: int, text: str, fault: Fault) -> None:
        """A value that only the whole column can show to be wrong: see `confirm`."""
        self._locate(self._doubted, column, k, text, fault)

    def confirm(self, texts: Iterable[str]) -> None:
        wrong = {text: self._doubted[text] for text in texts}
        self._wrong |= wrong
        self._hashes = np.union1d(self._hashes, np.array(list(map(hash, wrong)), dtype=np.int64))

    @staticmethod
    def _locate(values: dict[str, _Value], column: Column, k: int, text: str, fault: Fault) -> None:
        at = np.flatnonzero(column.index == k)
        value = values.setdefault(text, _Value(fault, column.table.place(int(at[0]), column.name)))
        value.rows += column.table.rows[at[: _MOST_ROWS + 1 - len(value.rows)]].tolist()
        value.count += len(at)

    def report(self, log: Log) -> None:
        log = log.private
        listed = sorted(self._wrong.items(), key=lambda item: item[1].rows[0])[:_MOST_VALUES]
        for text, value in listed:
            fault = value.fault if isinstance(value.fault, CellError) else value.fault(text)
            log.error("bad-cell", fault.message + value.also(), value.place, fault.fix, *fault.answers)
        if more := len(self._hashes) - len(listed):
            message = f'"{self._name}" has {plural(more, "more value")} that cannot be read.'
            log.error("bad-cell", message, self._place, "check that this is the right column.")
        if self._unknown:
            cells = plural(self._unknown.total(), "cell")
            message = f'{quoted(self._unknown)} in "{self._name}" was read as unknown ({cells}).'
            log.note("read-as-unknown", message, self._place)
