"""Columns that hold follow-up, though nobody named them: by their headers, and by what they hold."""

import re
from collections.abc import Iterable

import numpy as np

from synthbn.files.cells import as_number, is_date, is_missing
from synthbn.files.cohort.column import Column
from synthbn.files.cohort.column_states import is_measured
from synthbn.files.cohort.header import header_words, unit_in_header
from synthbn.files.table.reader import Table
from synthbn.model.arrays import Floats
from synthbn.model.units import time_unit
from synthbn.validation.rank_test import are_lower

NO_FOLLOW_UP = "none"
"""In place of a column's name, the user's word that the cohort has no follow-up."""

_SPAN = "(days?|weeks?|months?|years?|yrs?)"
ENDPOINT = "(os|pfs|dfs|rfs|efs|fu|surv|survival|follow ?up)"
_FOLLOW_UP = re.compile(
    rf"(.* )?({ENDPOINT}|[a-z]|event|obs|cens|death)?time( .*)?|(.* )?{ENDPOINT} ?{_SPAN}|follow ?up|tte|ttp"
    rf"|{_SPAN} (to|until|(of )?{ENDPOINT}|followed|survived|alive)( .*)?|days?|weeks?|months?|years"
)
_TIME_WORD = rf"({_SPAN}|mos?|mths?|wks?|times?|duration|dur|period)"
# These may also head a yes or no, so they need a column of many numbers.
_IF_MEASURED = re.compile(
    rf"(.* )?({ENDPOINT}|f u|fup|followed|survived|dss|css|mfs|dmfs|dfi|ttf|ttr|tte|ttp|aval|pyrs?|pyears)\d*( .*)?"
    rf"|(.* )?((person|patient) ?{_TIME_WORD}|\w+ free {_TIME_WORD}|\w+ free interval)( .*)?"
    rf"|(?=.*\b({_TIME_WORD}|length)\b).*\b(observ\w+|obs|at risk|(in|on) (the )?(study|trial)|surveillance)\b.*"
    rf"|age at (last|death|exit|end|event|cens).*|survt|lenfol|lifetime|{_TIME_WORD} .*last (contact|seen|visit)"
    rf"|last (contact|seen|visit) {_TIME_WORD}"
    rf"|(total )?(duration|t|stop|t ?stop|exit)( in)?( {_TIME_WORD})?"
)
_OF_TIME = re.compile(rf"\b{_TIME_WORD}\b|time")
_MEASUREMENT = re.compile(
    r"prothrombin|thromboplastin|clotting|bleeding|operat|ischa?emi|refill|reaction|walk|doubling"
    r"|\b(dose|score|5 ?fu)\b|\bage\b(?! at (last|death|exit|end|event|cens))"
)
_KNOWN_AT_THE_START = re.compile(
    r"\b(baseline|prior|previous|before|pack|smok\w+|education|school\w*|symptoms?|onset|count|level|distance"
    r"|index|rate|ratio|fraction|income|cd4|e?gfr|(lv)?ef|fev1?|fvc|dlco|6 ?mw[dt]|platelets?|lymphocytes?|vitamin"
    r"|karno\w*|kps|barthel|mmse|er|pg?r)\b"
)
_AFTER_SURGERY = re.compile(r"\b(from|since|after) (the )?(surgery|operation)|post ?operative")
_LAST_DATE = re.compile(
    rf"\b({ENDPOINT}|last|end|exit|stop|cens\w*|event|death|died|dod|relapse|recurrence|progression|outcome)\b"
)
_BIRTH = re.compile(r"\b(dob|birth\w*|born)\b")
_FEWEST = 10


def is_follow_up(header: str) -> bool:
    words = header_words(header)
    return bool(_FOLLOW_UP.fullmatch(words)) and not _is_measurement(words)


def _is_measurement(words: str) -> bool:
    words = _AFTER_SURGERY.sub("", words)
    return bool(_MEASUREMENT.search(words)) or "surgery" in words


def _typed(column: Column) -> Floats:
    return column.parse(lambda text, decimal: np.nan if (number := as_number(text, decimal)) is None else number)


def is_headed_as_follow_up(column: Column) -> bool:
    header = column.table.headers[column.name]
    words = header_words(header)
    if is_follow_up(header):
        return True
    return bool(_IF_MEASURED.fullmatch(words)) and not _is_measurement(words) and is_measured(_typed(column))


def speaks_of_time(header: str) -> bool:
    return bool(_OF_TIME.search(header_words(header)))


def behaves_as_follow_up(column: Column, observed: Floats) -> bool:
    """Whether the event seems to cut the column's numbers short. `observed` is 1, 0 or NaN for each patient."""
    header = column.table.headers[column.name]
    words, unit = header_words(header), unit_in_header(header)
    if _is_measurement(words) or _KNOWN_AT_THE_START.search(words) or (unit and not time_unit(unit)):
        return False
    typed = _typed(column)
    if not is_measured(typed) or np.nanmin(typed) < 0:
        return False
    times = typed[column.index]
    ended, others = (np.sort(times[(observed == code) & ~np.isnan(times)]) for code in (1, 0))
    if min(len(ended), len(others)) < _FEWEST:
        return False
    last = max(ended[-1], others[-1])
    if np.mean(others == last) > 0.5 and np.mean(ended == last) < 0.1:
        return True  # the study closed at one time for everyone
    # Times start near 0, though few are 0, and the study's end leaves them no long tail.
    middle = np.median(others)
    has_the_shape = ended[0] < 0.15 * middle and np.mean(times == 0) < 0.05 and np.quantile(others, 0.95) < 3.5 * middle
    return bool(has_the_shape) and are_lower(ended, others, least=0.55 if speaks_of_time(header) else 0.62)


def follow_up_dates(table: Table, columns: Iterable[str]) -> list[tuple[str, str]]:
    """The pairs of columns that may hold the first date of follow-up and the last."""
    dated = [name for name in columns if not _BIRTH.search(header_words(name)) and _holds_dates(table, name)]
    ends = [name for name in dated if _LAST_DATE.search(header_words(name))]
    return [(start, end) for start in dated if start not in ends for end in ends]


def _holds_dates(table: Table, name: str) -> bool:
    filled = [text for text in table.cells(name)[:200] if not is_missing(text)]
    is_headed_so = "date" in header_words(name).split()
    return bool(filled) and (is_headed_so or sum(map(is_date, filled)) > len(filled) / 2)
