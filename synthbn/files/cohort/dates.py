"""Dates as people type them. The order of day and month is proved by the column, or given; never guessed."""

import re
from datetime import date
from typing import Literal

import numpy as np

from synthbn.files.cells import CellError, is_missing, shown
from synthbn.files.cohort.column import Column
from synthbn.model.answers import Option
from synthbn.model.arrays import Floats
from synthbn.model.problems import Log
from synthbn.model.text import fold

Order = Literal["dmy", "mdy"]

_MONTHS = "january february march april may june july august september october november december"
_CLOCK = re.compile(r"(?:t|,? )\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]\.?m\.?)? ?(?:z|utc|[-+]\d\d:?\d\d)?$")
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,]* ")
_YEAR_FIRST = re.compile(r"(\d{4})([-/. ]?)(\d\d|(?<=\D)\d)\2(\d\d|(?<=\D)\d)")
_NUMBERS = re.compile(r"(\d\d?)([-/.]| ) ?(\d\d?)\2 ?(\d{4}|\d\d)\.?")
_NAMED = tuple(
    re.compile(pattern.replace("_", "[-/., ]").replace("D", r"(?P<d>\d\d?)(?:st|nd|rd|th)?"))
    for pattern in (
        r"D_*(?P<m>[a-z]{3,9})_*'?(?P<y>\d{4}|\d\d)",
        r"(?P<m>[a-z]{3,9})_*D_+'?(?P<y>\d{4}|\d\d)",
        r"(?P<y>\d{4})_*(?P<m>[a-z]{3,9})_*D",
    )
)
_SERIAL = re.compile(r"([1-7]\d{4})(?:[.,]\d+)?")
_EXCEL_ZERO = date(1899, 12, 30).toordinal()
_YEARS_AHEAD = 10
_ENOUGH = 5  # dates, for a pattern among them not to be chance
_RETYPE = "type it as year-month-day, such as 2021-03-25, or leave the cell blank."


def read_dates(cells: Column, order: Order | None, log: Log) -> Floats:
    """Each row's date as a count of days, NaN where it is unknown. A time of day is dropped."""
    log = log.private
    texts = [_CLOCK.sub("", _WEEKDAY.sub("", fold(text[:100]))) for text in cells.texts]
    numeric = {k: parts for k, text in enumerate(texts) if (parts := _NUMBERS.fullmatch(text))}
    order = order or _proved_order(cells, numeric, log)
    days = np.full(len(texts), np.nan)
    for k, text in enumerate(texts):
        if is_missing(cells.texts[k]):
            cells.missing.append(k)
        elif order or k not in numeric:
            try:
                days[k] = _day(text, order)
            except ValueError:
                read_as = f" when read {'day' if order == 'dmy' else 'month'} first" * (k in numeric)
                cells.faults[k] = CellError(f"{shown(cells.texts[k])} is not a whole, real date{read_as}.", _RETYPE)
    _check_half_converted(cells, texts, numeric, days, log)
    if any(len(parts[4]) == 2 for parts in numeric.values()):
        last = date.today().year + _YEARS_AHEAD
        message = f"Two-digit years were read as {last - 99} to {last}."
        log.note("short-years", message, cells.table.place(column=cells.name))
    tomorrow = date.today().toordinal() + 1  # it is already that in some time zone
    for k in np.flatnonzero(days > tomorrow).tolist():
        fix = "correct it, or leave it blank. If dates were shifted on purpose, give follow-up as a column of days."
        cells.faults[k] = CellError(f"{shown(cells.texts[k])} is in the future.", fix)
    cells.report(log)
    return days[cells.index]


def _proved_order(cells: Column, numeric: dict[int, re.Match[str]], log: Log) -> Order | None:
    """None, with an error, if the column does not settle it."""
    day_first = [k for k, parts in numeric.items() if 12 < int(parts[1]) <= 31 and int(parts[3]) <= 12]
    month_first = [k for k, parts in numeric.items() if 12 < int(parts[3]) <= 31 and int(parts[1]) <= 12]
    if day_first and month_first:
        one, other = (shown(cells.texts[spots[0]]) for spots in (day_first, month_first))
        message = f'"{cells.name}" has dates with the day first, as {one}, and with the month first, as {other}.'
        fix = "type them all in one order."
        log.error("mixed-dates", message, cells.first_place(min(day_first, month_first, key=len)[0]), fix)
        return None
    if month_first:
        return "mdy"
    if numeric and all(map(_may_start_with_year, numeric.values())):
        unclear, doubt = list(numeric), "which of its numbers is the year, or the day"
    else:
        unclear = [] if day_first else [k for k, parts in numeric.items() if int(parts[1]) != int(parts[3])]
        doubt = "whether the day or the month comes first"
    if not unclear:
        return "dmy"
    message = f'{shown(cells.texts[unclear[0]])} is ambiguous: no date in "{cells.name}" shows {doubt}.'
    fix = "give the order, or type dates as 2021-03-25."
    answers = Option("dates", "dmy", "day, month, year"), Option("dates", "mdy", "month, day, year")
    log.error("date-order", message, cells.first_place(unclear[0]), fix, *answers)
    return None


def _may_start_with_year(parts: re.Match[str]) -> bool:
    """As 21-03-25 may."""
    return parts[2] == "-" and len(parts[4]) == 2 and 0 < int(parts[4]) <= 31


def _check_half_converted(
    cells: Column, texts: list[str], numeric: dict[int, re.Match[str]], days: Floats, log: Log
) -> None:
    """Excel in another locale swaps day and month wherever it can, and leaves the other dates as text."""
    real = [k for k, text in enumerate(texts) if _YEAR_FIRST.fullmatch(text) or _SERIAL.fullmatch(text)]
    real = [k for k in real if not np.isnan(days[k])]
    if (
        numeric
        and len(real) + len(numeric) >= _ENOUGH
        and len(real) > 1
        and all(max(int(parts[1]), int(parts[3])) > 12 for parts in numeric.values())
        and all(date.fromordinal(int(days[k])).day <= 12 for k in real)
    ):
        message = (
            f'In "{cells.name}", only the dates with a day up to 12 are real dates, such as '
            f"{shown(cells.texts[real[0]])}, and the others are text. Excel has probably swapped their day and month."
        )
        fix = "check them against the source, and type the whole column in one way."
        log.error("swapped-dates", message, cells.first_place(real[0]), fix)


def _day(text: str, order: Order | None) -> int:
    if parts := _SERIAL.fullmatch(text):
        return _EXCEL_ZERO + int(parts[1])
    if parts := _YEAR_FIRST.fullmatch(text):
        return _ordinal(parts[1], int(parts[3]), int(parts[4]))
    if parts := _NUMBERS.fullmatch(text):
        day, month = (parts[1], parts[3]) if order == "dmy" else (parts[3], parts[1])
        return _ordinal(parts[4], int(month), int(day))
    if parts := next(filter(None, (pattern.fullmatch(text) for pattern in _NAMED)), None):
        (number,) = [i for i, name in enumerate(_MONTHS.split(), 1) if name.startswith(parts["m"])]
        return _ordinal(parts["y"], number, int(parts["d"]))
    raise ValueError(text)


def _ordinal(digits: str, month: int, day: int) -> int:
    last = date.today().year + _YEARS_AHEAD
    year = int(digits) if len(digits) == 4 else last - (last - int(digits)) % 100
    if not 1900 < year < 2100:  # 1900-01-01 and 9999-12-31 are what databases hold for "none"
        raise ValueError(digits)
    return date(year, month, day).toordinal()
