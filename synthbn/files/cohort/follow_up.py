"""How long each patient was followed, and how it ended. Problems are logged, and the caller decides when to stop."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from synthbn.files.cells import CellError, as_number, is_missing, parse_number, shown
from synthbn.files.cohort.codes import says_no_outcome
from synthbn.files.cohort.column import Column
from synthbn.files.cohort.dates import Order, read_dates
from synthbn.files.cohort.reader import read_outcome
from synthbn.files.headers import key, unit_splits
from synthbn.files.table.reader import Table
from synthbn.model import units
from synthbn.model.arrays import Flags, Floats
from synthbn.model.problems import Log, Place, quoted, suggest
from synthbn.model.text import fold, plural

Competing = Literal["censor", "compete", "event"]
TIME_UNITS = ("days", "weeks", "months", "years")

_CENSORED = re.compile(r"0([.,]0+)?|-|no?|false|cens\w*|alive|living|no event|event.free|lt?fu|lost\b.*|withdr[ae]w\w*")
_MOST_ROWS = 20
_CODES = (999, 9999, 99999, 999999)


@dataclass(frozen=True)
class TimeColumns:
    """Where the follow-up is: in one column of times, or between two columns of dates."""

    follow_up: str | None = None
    start: str | None = None
    end: str | None = None
    dates: Order | None = None

    @property
    def names(self) -> list[str]:
        return [name for name in (self.follow_up, self.start, self.end) if name]

    @property
    def fault(self) -> str | None:
        """What is wrong with the options, whatever the file holds."""
        if self.follow_up and (self.start or self.end):
            return "Give either --follow-up, or --start and --end."
        if bool(self.start) != bool(self.end) or (self.dates and not self.start):
            return "Follow-up from dates needs both --start COLUMN and --end COLUMN."
        return None if self.dates in (None, "dmy", "mdy") else f'--dates is dmy or mdy, not "{self.dates}".'


def read_follow_up(table: Table, columns: TimeColumns, unit: str | None, log: Log) -> tuple[Floats, str]:
    """The times, NaN where unknown, and their unit if it is known."""
    if columns.follow_up:
        return _read_times(table, columns.follow_up, unit, log)
    if unit:
        message = "Follow-up from dates needs no unit."
        log.error("wrong-call", message, Place(key="--follow-up-unit"), "leave the option out.")
    start, end = (table.require(name, log) for name in columns.names)
    if start and start == end:
        message = f'--start and --end are both the column "{start}".'
        log.error("given-twice", message, table.place(), "name two columns.")
    if not start or not end:
        return np.full(len(table), np.nan), "days"
    first, last = (read_dates(Column(table, column), columns.dates, log) for column in (start, end))
    backwards = np.flatnonzero(last < first)
    for i in backwards[:_MOST_ROWS].tolist():
        message = (
            f"Follow-up ends on {shown(table.cells(end)[i])}, before it starts on {shown(table.cells(start)[i])} "
            f"({plural(len(backwards), 'row')} of this kind)."
        )
        log.error("negative-time", message, table.place(i, end), "correct the date that is wrong, or leave it blank.")
    return last - first, "days"


def time_unit(text: str) -> str:
    """The usual name of a unit of time, or "" if the text is none."""
    return next((unit for unit in TIME_UNITS if text and units.factor(text, unit) == 1), "")


def _header_unit(header: str) -> str:
    """As in `time (months)`, `fu_days`, `Days to relapse` or `OSMonths`. One letter counts only at the end."""
    words = re.findall(r"[a-z]{2,}", fold(re.sub(r"(?<=.)(?=[A-Z][a-z])", " ", header)))
    last = [unit for _, unit, _ in unit_splits(header)]
    # "5 year follow-up" does not say what the column is in.
    plurals = [word for word in words if word.endswith("s") or len(words) == 1]
    return next(filter(None, map(time_unit, (*last, *plurals))), "")


def _read_times(table: Table, name: str, unit: str | None, log: Log) -> tuple[Floats, str]:
    """The times, NaN where unknown, and the unit that `unit` or the header gives, if either does."""
    option, given = Place(key="--follow-up-unit"), time_unit(unit or "")
    if unit and not given:
        log.error("not-a-unit", f'"{unit}" is not a unit of time.', option, suggest(unit, TIME_UNITS))
    with_unit = [
        column
        for column, header in table.headers.items()
        if any(key(stem) == key(name) and time_unit(end) for stem, end, _ in unit_splits(header))
    ]
    if (column := table.require(with_unit[0] if len(with_unit) == 1 and not table.find(name) else name, log)) is None:
        return np.full(len(table), np.nan), given
    stated = _header_unit(table.headers[column])
    if given and stated and given != stated:
        message = f'The column "{column}" is in {stated} by its header, not in {given}.'
        log.error("unit-conflict", message, option, "leave the option out, or correct the header.")
    cells = Column(table, column)
    times = cells.parse(parse_number)
    cells.missing = [k for k in np.flatnonzero(np.isnan(times)).tolist() if k not in cells.faults]
    usual = times[~np.isin(times, _CODES) & (times > 0)].max(initial=0)
    for k in np.flatnonzero((times < 0) | (np.isin(times, _CODES) & (times > 3 * usual))).tolist():
        cells.refuse(k, _no_time)
    cells.report(log)
    return times[cells.index], given or stated


def _no_time(text: str) -> CellError:
    why = (
        "cannot be below 0"
        if text.strip()[:1] in "-−"
        else "so far past the others looks like a code for a missing one"
    )
    return CellError(f"{shown(text)} is no follow-up time: a time {why}.", "correct it, or leave the cell blank.")


def read_endings(
    table: Table, name: str, positive: str | None, competing: Competing | None, censored: Collection[str], log: Log
) -> tuple[Floats, Flags]:
    """1 for the event, 0 for none and NaN where unknown; and who had another event that is to compete with it."""
    if (column := table.find(name)) is None:
        return read_outcome(table, name, positive, log), np.zeros(len(table), dtype=np.bool_)
    cells, named = Column(table, column), set(map(_label, censored))
    labels = [_label(text) for text in cells.texts]
    is_censored = np.array(
        [it in named or (bool(_CENSORED.fullmatch(it)) and not is_missing(it)) for it in labels], dtype=np.bool_
    )
    if codes := table.codes.get(column):
        is_censored |= np.array([codes.get(text) in (named or {"0"}) for text in cells.texts], dtype=np.bool_)
    # Without follow-up, "lost" is no outcome at all; with it, it is a censoring like any other.
    lost = (is_censored & np.array([says_no_outcome(it) for it in labels], dtype=np.bool_))[cells.index]
    frame, read = table.frame.assign(**{column: np.where(lost, "", table.cells(column))}), Log()
    observed = np.where(lost, 0.0, read_outcome(replace(table, frame=frame), name, positive, read))
    log.extend(problem for problem in read.problems if problem.level != "warning")  # a third value is settled below
    other = (observed == 0) & ~is_censored[cells.index]
    values = {labels[k]: cells.texts[k].strip() for k in np.unique(cells.index[other])}
    held, place = quoted(sorted(values.values())), table.place(column=column)
    if not values or any(problem.level == "error" for problem in read.problems):
        return observed, np.zeros_like(other)
    if not named and not (other != (observed == 0)).any():
        if len(values) == 1 and not competing:
            message = f'{held} in "{column}" was read as censored: follow-up ended without any event.'
            log.note("read-as-censored", message, place)
        else:
            message = f'Besides the event, "{column}" holds {held}, and it is not clear what means censored.'
            log.error("which-censored", message, place, "name the value for no event so far with --censored VALUE.")
        return observed, np.zeros_like(other)
    who = f"{held} ({plural(int(other.sum()), 'patient')})"
    if competing is None:
        log.error(
            "which-competing",
            f'"{column}" holds {who}, which is neither the event nor censoring. How should this competing event count?',
            place,
            "add --competing compete if it rules the event out, as death does, for the real chance of the event; "
            "--competing censor for the risk if it could not happen; or --competing event to count it as the event. "
            "If it only means that follow-up ended, add --censored VALUE.",
        )
    else:
        meaning = {"censor": "censored", "compete": "a competing event", "event": "the event"}[competing]
        log.note("competing", f'{who} in "{column}" counts as {meaning}.', place)
    return observed + (other & (competing == "event")), other & (competing == "compete")


def _label(text: str) -> str:
    number = as_number(text.strip(), "," if "," in text else ".")
    return fold(text) if number is None else f"{number:g}"
