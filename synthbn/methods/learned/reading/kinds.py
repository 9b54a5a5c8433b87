"""What a cohort's column is, by its header and its values, where no plan says."""

import re

import numpy as np

from synthbn.files.cells import as_number, is_date, is_missing
from synthbn.files.cohort.column import Column
from synthbn.files.cohort.header import ENDPOINT, header_words, is_follow_up
from synthbn.files.cohort.ids import is_id_header
from synthbn.methods.shared.column_states import LONGEST_LABEL, MOST_STATES, is_measured
from synthbn.model.text import fold

_PERSONAL = re.compile(
    r"(.* )?(id|identifier|mrn|uuid|surname|initials|e ?mail|phone|telephone|address|post ?code|zip( code)?)"
    r"|((patient|first|last|full|family|given) ?)?name|id .*|row ?(names?|number)?|index|unnamed \d+"
)
_DATED = re.compile(r"(.* )?(date|dob)( .*)?")
_OUTCOME = re.compile(
    r"(.* )?(outcome|endpoint|event|death|dead|died|deceased|mortality|relapsed?|recur|recurred|recurrence|progressed"
    rf"|progression|survived|alive|censored|mace)( .*)?|((vital|{ENDPOINT}) ?)?status|{ENDPOINT}|target|cens|censor"
)
_EARLIER = re.compile(r"\b(prior|previous|past|history|family|baseline)\b")


def is_outcome_header(header: str) -> bool:
    return bool(_OUTCOME.fullmatch(words := header_words(header))) and not _EARLIER.search(words)


def unwanted(column: Column) -> str | None:
    """Why a column is better left out, unless a plan asks for it."""
    header, typed = column.table.headers[column.name], column.parse(as_number)
    numbers = typed[column.index]
    counts_rows = len(np.unique(numbers)) == len(numbers) and (numbers % 1 == 0).all()
    if not header.strip():
        return "a column with no header"
    if header != column.name and header in column.table.headers:
        return f'a second column called "{header}"'
    if is_id_header(header) or _PERSONAL.fullmatch(header_words(header)):
        return "an identifier"
    if counts_rows and (np.ptp(numbers) < 1.2 * len(numbers) or (np.diff(numbers) > 0).all()):
        return "an identifier"
    if _DATED.fullmatch(header_words(header)):
        return "a date"
    return "a follow-up time, which is not known in advance" if is_follow_up(header) else None


def unusable(column: Column) -> str | None:
    """Why a column's values cannot be states as they are."""
    typed = column.parse(as_number)
    words = {fold(text) for text, number in zip(column.texts, typed, strict=True) if np.isnan(number)}
    words = {text for text in words if not is_missing(text)}
    count = len(words) + len(np.unique(typed[~np.isnan(typed)]))
    filled = int(np.array([not is_missing(text) for text in column.texts])[column.index].sum())
    if count < 2:
        return "the same for everyone" if count else "empty"
    if sum(map(is_date, words)) > count / 2:
        return "a date"
    if is_measured(typed) and len(words) < count / 2:
        return None
    is_free = count > min(MOST_STATES, filled / 2) or any(len(text) > LONGEST_LABEL for text in words)
    return "free text, or too many values to be states" if words and is_free else None
