"""How long each patient was followed, and how it ended. Problems are logged, and the caller decides when to stop."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from synthbn.files.cells import CellError, as_number, is_missing, shown
from synthbn.files.cohort.codes import says_no_outcome
from synthbn.files.cohort.column import Column
from synthbn.files.cohort.dates import Order, read_dates
from synthbn.files.cohort.events import names_an_event, says_death, says_relapse
from synthbn.files.cohort.reader import read_outcome
from synthbn.files.headers import key, unit_splits
from synthbn.files.table.reader import Table
from synthbn.model.answers import Option
from synthbn.model.arrays import Flags, Floats
from synthbn.model.problems import NOWHERE, Log, Place, quoted, refusal, suggest
from synthbn.model.text import fold, plural
from synthbn.model.units import TIME_UNITS, time_unit
from synthbn.validation.rank_test import are_lower
from synthbn.validation.ties import tied_times

Competing = Literal["censor", "compete", "event"]

_CENSORED = re.compile(r"0([.,]0+)?|-|no?|false|cens\w*|alive|living|no event|event.free|lt?fu|lost\b.*|withdr[ae]w\w*")
_THOUSANDS = re.compile(r"[1-9]\d?[.,]\d{3}")
_UNIT = Place(option="follow_up_unit")
_MOST_ROWS = 20
_FEWEST_UNTIMED = 5
_MOSTLY = 0.7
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

    def __post_init__(self) -> None:
        if self.follow_up and (self.start or self.end):
            message = "Follow-up comes from a column of times or from two of dates, not from both."
            raise refusal("wrong-call", message, Place(option="follow_up"), "leave out one or the other.")
        missing = [Option(name) for name, column in (("start", self.start), ("end", self.end)) if not column]
        if missing and (self.start or self.end or self.dates):
            raise refusal("wrong-call", "Follow-up from dates needs both its start and its end.", NOWHERE, "", *missing)
        if self.dates not in (None, "dmy", "mdy"):
            raise refusal("wrong-call", f'"{self.dates}" is no order.', Place(option="dates"), "use dmy or mdy.")


def read_follow_up(table: Table, columns: TimeColumns, unit: str | None, log: Log) -> tuple[Floats, str]:
    """The times, NaN where unknown, and their unit if it is known."""
    log = log.private
    if columns.follow_up:
        return _read_times(table, columns.follow_up, unit, log)
    if unit:
        log.error("needless-option", "Follow-up from dates needs no unit.", _UNIT, "leave the option out.")
    start, end = (table.require(name, log) for name in columns.names)
    if start and start == end:
        message = f'The start and the end of follow-up are both the column "{start}".'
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


def check_both_are_timed(table: Table, columns: TimeColumns, times: Floats, observed: Floats, log: Log) -> None:
    """A column such as "months to relapse" is often filled for one outcome only, and the rest would be left out."""
    for code, who, what in ((0, "without", "last contact"), (1, "with", "the event")):
        own, others = np.isnan(times[observed == code]), np.isnan(times[observed == 1 - code])
        if own.sum() >= _FEWEST_UNTIMED and own.mean() > 0.5 and others.size and others.mean() < own.mean() / 2:
            message = (
                f"{own.sum():,} of the {own.size:,} patients {who} the event have no follow-up. "
                "Leaving them out would distort every risk."
            )
            place = table.place(column=table.find(columns.names[-1]) or "")
            log.private.error("one-sided-follow-up", message, place, f"fill in the time or date of {what} for them.")


def check_event_ends_follow_up(table: Table, name: str, times: Floats, observed: Floats, log: Log) -> None:
    """For an event that nobody named. A censoring flag, under any header, marks those who were followed longest."""
    marked, others = (times[(observed == code) & ~np.isnan(times)] for code in (1, 0))
    if (column := table.find(name)) and not names_an_event(column) and are_lower(others, marked, _MOSTLY):
        message = f'Those with 1 or Yes in "{column}" were followed longest, as patients with no event usually are.'
        answers = Option("positive", "0", "if 1 or Yes means no event"), Option("positive", "1", "if it is the event")
        fix = "say which value is the event."
        log.private.error("which-event", message, table.place(column=column), fix, *answers)


def _header_unit(header: str) -> str:
    """As in `time (months)`, `fu_days`, `Days to relapse` or `OSMonths`. One letter counts only at the end."""
    words = re.findall(r"[a-z]{2,}", fold(re.sub(r"(?<=.)(?=[A-Z][a-z])", " ", header)))
    last = [unit for _, unit, _ in unit_splits(header)]
    # "5 year follow-up" does not say what the column is in.
    plurals = [word for word in words if word.endswith("s") or len(words) == 1]
    return next(filter(None, map(time_unit, (*last, *plurals))), "")


def _read_times(table: Table, name: str, unit: str | None, log: Log) -> tuple[Floats, str]:
    """The times, NaN where unknown, and the unit that `unit` or the header gives, if either does."""
    given = time_unit(unit or "")
    if unit and not given:
        log.error("not-a-unit", f'"{unit}" is not a unit of time.', _UNIT, suggest(unit, TIME_UNITS))
    with_unit = [
        column
        for column, header in table.headers.items()
        if any(key(stem) == key(name) and time_unit(end) for stem, end, _ in unit_splits(header))
    ]
    if len(with_unit) == 1 and not table.find(name):
        name = with_unit[0]
    if (column := table.require(name, log)) is None:
        return np.full(len(table), np.nan), given
    stated = _header_unit(table.headers[column])
    if given and stated and given != stated:
        message = f'The column "{column}" is in {stated} by its header, not in {given}.'
        log.error("unit-conflict", message, _UNIT, "leave the option out, or correct the header.")
    cells = Column(table, column)
    times = cells.numbers()
    usual = times[~np.isin(times, _CODES) & (times > 0)].max(initial=0)
    for k in np.flatnonzero((times < 0) | (np.isin(times, _CODES) & (times > 3 * usual))).tolist():
        cells.faults[k] = _no_time
    _check_thousands(cells, times)
    cells.report(log)
    return tied_times(times)[cells.index], given or stated


def _check_thousands(cells: Column, times: Floats) -> None:
    """Among whole numbers in the hundreds, 1.838 may be 1838."""
    marked = [k for k, text in enumerate(cells.texts) if _THOUSANDS.fullmatch(text.strip()) and times[k] < 100]
    others = np.delete(times, marked)
    others = others[~np.isnan(others)]
    if marked and (others % 1 == 0).all() and others.max(initial=0) >= 100:
        cells.faults[marked[0]] = CellError(
            f"{shown(cells.texts[marked[0]])} is ambiguous: its mark may set off thousands or decimals.",
            "save this column with no thousands separator. If they are decimals, show four of them.",
        )


def _no_time(text: str) -> CellError:
    is_negative = text.strip()[:1] in "-−"
    why = "cannot be below 0" if is_negative else "so far past the others looks like a code for a missing one"
    return CellError(f"{shown(text)} is no follow-up time: a time {why}.", "correct it, or leave the cell blank.")


def read_endings(
    table: Table,
    name: str,
    positive: str | None,
    competing: Competing | None,
    censored: Collection[str],
    log: Log,
    *,
    compete: bool = True,
) -> tuple[Floats, Flags]:
    """1 for the event, 0 for none and NaN where unknown; and who had another event that is to compete with it.

    `compete` is whether the analysis can let another event compete, which a Cox fit cannot.
    """
    log = log.private
    if (column := table.find(name)) is None:
        return read_outcome(table, name, positive, log), np.zeros(len(table), dtype=np.bool_)
    cells, named = Column(table, column), set(map(_label, censored))
    labels = [_label(text) for text in cells.texts]
    is_censored = np.array([label in named or _says_censored(label) for label in labels], dtype=np.bool_)
    if codes := table.codes.get(column):
        is_censored |= np.array([codes.get(text) in (named or {"0"}) for text in cells.texts], dtype=np.bool_)
    # Without follow-up, "lost" is no outcome at all; with it, it is a censoring like any other.
    lost = (is_censored & np.array([says_no_outcome(label) for label in labels], dtype=np.bool_))[cells.index]
    frame = table.frame.assign(**{column: np.where(lost, "", table.cells(column))})
    read = Log()
    observed = np.where(lost, 0.0, read_outcome(replace(table, frame=frame), name, positive, read, censored=censored))
    is_named = np.array([label in named for label in labels], dtype=np.bool_)[cells.index]
    if not read.problems and (both := np.flatnonzero(is_named & (observed == 1))).size:
        message = f'{shown(table.cells(column)[both[0]])} in "{column}" would be both the event and censoring.'
        read.error("which-event", message, table.place(column=column), "name the event's value.", Option("positive"))
    blanks = int(np.isnan(observed).sum())
    if not read.problems and blanks >= _FEWEST_UNTIMED and (observed == 1).any() and not (observed == 0).any():
        message = f'"{column}" holds only the event, and is blank or unknown for {blanks:,} patients.'
        fix = "type 0 or No for those who had no event. Leaving them out would make every risk too high."
        read.error("one-sided-outcome", message, table.place(column=column), fix)
    log.extend(read.problems)
    other = (observed == 0) & ~is_censored[cells.index]
    values = {labels[k]: cells.texts[k].strip() for k in np.unique(cells.index[other])}
    held, place = quoted(sorted(values.values())), table.place(column=column)
    if not values or any(problem.level == "error" for problem in read.problems):
        return observed, np.zeros_like(other)
    is_an_event = any(says_relapse(label) or any(map(says_death, label.split())) for label in values)
    if not named and not (other != (observed == 0)).any() and not (is_an_event and len(values) == 1):
        if len(values) == 1 and not competing:
            message = f'{held} in "{column}" was read as censored: follow-up ended without any event.'
            log.note("read-as-censored", message, place)
        else:
            message = f'Besides the event, "{column}" holds {held}, and it is not clear what means censored.'
            log.error("which-censored", message, place, "name the value for no event so far.", Option("censored"))
        return observed, np.zeros_like(other)
    who = f"{held} ({plural(int(other.sum()), 'patient')})"
    if competing is None:
        message = f'"{column}" holds {who}, which is neither the event nor censoring.'
        answers = [
            Option("competing", "censor", "it counts as censoring: the risk if it could not happen"),
            Option("competing", "event", "it counts as the event"),
            Option("censored", meaning="it only means that follow-up ended"),
        ]
        if compete:
            rules_out = "it rules the event out, as death does: the real chance of the event"
            answers.insert(0, Option("competing", "compete", rules_out))
        log.error("which-competing", message, place, "choose how this competing event should count.", *answers)
    else:
        meaning = {"censor": "censored", "compete": "a competing event", "event": "the event"}[competing]
        log.note("competing", f'{who} in "{column}" counts as {meaning}.', place)
    return observed + (other & (competing == "event")), other & (competing == "compete")


def _says_censored(label: str) -> bool:
    return bool(_CENSORED.fullmatch(label)) and not is_missing(label)


def _label(text: str) -> str:
    number = as_number(text.strip(), "," if "," in text else ".")
    return fold(text) if number is None else f"{number:g}"
