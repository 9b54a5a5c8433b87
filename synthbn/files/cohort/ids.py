"""Patients who are in a cohort more than once."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from synthbn.files.cells import is_missing, shown
from synthbn.files.headers import letters
from synthbn.files.table.reader import Table
from synthbn.model.answers import Option
from synthbn.model.problems import Log, Place, suggest
from synthbn.model.text import fold, listed, plural

_PERSON = "patient|pat|pt|subject|subj|participant|person|case|record|study"
_ID = re.compile(
    rf"id|p?id(no|number)|pid|mrn|usubjid|patient|subject|participant|({_PERSON})(id|identifier|code)"
    r"|(patient|pat|pt|subject|participant|case|record|nhs)(no|nr|num|number)|hospitalnumber"
)
_MOST_SHOWN = 10
_AS_ABOVE = ("", '"', "〃")

Hashes = NDArray[np.uint64]


class _Entry(NamedTuple):
    who: str
    row: int
    place: Place


def is_id_header(header: str) -> bool:
    return bool(_ID.fullmatch(letters(header)))


def check_ids(table: Table, given: str | Sequence[str], log: Log) -> None:
    """The `given` columns together name a patient; with none, each id-like column does."""
    check = IdCheck(table, len(table), given, log)
    check.add(table)
    check.report(lambda: [table], counted=True)
    for columns in _id_columns(table, listed(given), Log()):
        for column in columns:
            _check_gaps(table, column, log.private)


def _check_gaps(table: Table, column: str, log: Log) -> None:
    """People type an id once, and leave it blank on the rows of that patient's later visits."""
    is_blank = np.array([text.strip() in _AS_ABOVE for text in table.cells(column)], dtype=np.bool_)
    gaps = np.flatnonzero(is_blank & np.logical_or.accumulate(~is_blank))
    if len(gaps):
        message = (
            f'"{column}" has no id in {plural(len(gaps), "row")}. If such a row belongs to the patient above it, '
            "that patient would count more than once."
        )
        fix = "keep one row for each patient, and give each an id."
        answer = Option("ids", "none", "if every row is a different patient")
        log.error("blank-id", message, table.place(int(gaps[0]), column), fix, answer)


class IdCheck:
    """`check_ids` for a table of `size` rows in parts. Only a 64-bit hash of each id is kept."""

    def __init__(self, like: Table, size: int, given: str | Sequence[str], log: Log) -> None:
        self._log, self._done = log.private, 0
        self._given = listed(given)
        self._hashes = {columns: np.zeros(size, dtype=np.uint64) for columns in _id_columns(like, self._given, log)}

    def add(self, table: Table) -> None:
        for columns, hashes in self._hashes.items():
            for name in self._given:
                table.claim(name, self._log)
            room = hashes[self._done : self._done + len(table)]
            room[:] = _hashes(table, columns)[: len(room)]  # a file that grew meanwhile is refused at its end
        self._done += len(table)

    def report(self, tables: Callable[[], Iterable[Table]], *, counted: bool) -> None:
        """`tables` gives the parts again, which are read only as far as the repeats that will be shown.

        A repeat is an error where patients are `counted`, and else a warning.
        """
        for columns, hashes in self._hashes.items():
            ordered = np.sort(hashes)
            repeated = np.unique(ordered[1:][(ordered[1:] == ordered[:-1]) & (ordered[1:] != 0)])
            del ordered
            if len(repeated):
                _report(_first_repeats(hashes, repeated), len(repeated), tables(), columns, self._log, counted)


def _id_columns(table: Table, names: Sequence[str], log: Log) -> list[tuple[str, ...]]:
    if [fold(name) for name in names] == ["none"] and not table.find("none"):
        return []
    for name in names:
        if not table.find(name):
            log.error("no-column", f'There is no column "{name}".', table.place(), suggest(name, table.headers))
            return []
    if names:
        return [tuple(table.find(name) or name for name in names)]
    return [(column,) for column, header in table.headers.items() if is_id_header(header)]


def _hashes(table: Table, columns: Sequence[str]) -> Hashes:
    """0 on the rows that have no id."""
    mixed, has_id = np.zeros(len(table), dtype=np.uint64), np.ones(len(table), dtype=np.bool_)
    for column in columns:
        if (numbers := table.numbers(column)) is not None:
            hashed = pd.util.hash_pandas_object(numbers, index=False) | 1
            own: Hashes = np.asarray(np.where(numbers.isna(), np.uint64(0), hashed), dtype=np.uint64)
        else:
            own = _text_hashes(table.cells(column).tolist())
        mixed, has_id = pd.util.hash_array(mixed) ^ own, has_id & (own != 0)
    return mixed * has_id


def _text_hashes(cells: list[str]) -> Hashes:
    """All the cells are folded at once, as one text."""
    text = "\0".join(["", *cells, ""])
    if text.count("\0") > len(cells) + 1:
        return _text_hashes([cell.replace("\0", " ") for cell in cells])
    text = fold(text).replace(" \0", "\0").replace("\0 ", "\0")
    hashes = np.fromiter(map(hash, text.split("\0")[1:-1]), np.int64, len(cells))
    # No word for "missing" has a digit, and nearly every id has.
    missing = [hash(word) for word in set(re.findall(r"\0([^\0\d]*+)(?=\0)", text)) if is_missing(word)]
    hashes[np.isin(hashes, missing)] = 0
    return hashes.view(np.uint64)


def _first_repeats(hashes: Hashes, repeated: Hashes) -> list[list[int]]:
    """The first positions of each patient who is to be shown."""
    first: dict[int, None] = {}
    for piece in np.array_split(hashes, len(hashes) // 100_000 + 1):
        if len(first) < _MOST_SHOWN:
            is_repeated = repeated.take(np.searchsorted(repeated, piece), mode="clip") == piece
            first |= dict.fromkeys(piece[is_repeated].tolist())
    return [np.flatnonzero(hashes == own)[: _MOST_SHOWN + 1].tolist() for own in list(first)[:_MOST_SHOWN]]


def _report(
    repeats: list[list[int]], count: int, tables: Iterable[Table], columns: Sequence[str], log: Log, counted: bool
) -> None:
    wanted, done = {at for positions in repeats for at in positions}, 0
    located: dict[int, _Entry] = {}
    for table in tables:
        if here := [at - done for at in wanted if 0 <= at - done < len(table)]:
            cells = [table.cells(column) for column in columns]
            for i in here:
                who = " ".join(column[i].strip() for column in cells)
                located[done + i] = _Entry(who, int(table.rows[i]), table.place(i, columns[-1]))
        done += len(table)
        if len(located) == len(wanted):
            break
    say = log.error if counted else log.warn
    fix = "keep one row for each patient. If these are different patients, name the columns that tell them apart."
    answers = [Option("ids", meaning="for each of those columns"), Option("ids", "none", "if no column does")]
    for positions in repeats:
        first, second = located[positions[0]], located[positions[1]]
        rows = ", ".join(str(located[at].row) for at in positions[:_MOST_SHOWN])
        message = f"The patient {shown(first.who)} is in rows {rows}"
        message += " and more" if len(positions) > _MOST_SHOWN else ""
        message += ", and would count more than once." if counted else "."
        say("repeated-patient", message, second.place, fix, *answers)
        answers = []  # once is enough
    if (more := count - _MOST_SHOWN) > 0:
        message = f"The same holds for {plural(more, 'more patient')}."
        say("repeated-patient", message, table.place(column=columns[-1]), fix)
