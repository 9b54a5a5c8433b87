"""How the cells of a variable's column find their states."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import compress

import numpy as np

from synthbn.files.cells import CellError, DecimalMark, as_number, is_date, is_excel_error, is_missing, shown
from synthbn.files.cohort.codes import is_usual_code, missing_codes, spread
from synthbn.files.cohort.column import Column, Tally
from synthbn.files.cohort.column_states import MOST_STATES
from synthbn.files.cohort.merged_values import is_common, mistyped, not_rare, say_merged
from synthbn.files.cohort.open_bands import Expected, OpenBands
from synthbn.files.cohort.widening import UNDECIDED, is_off_the_bands, vouched_for, widened, with_values
from synthbn.model import units
from synthbn.model.answers import FILL_IN, Edit
from synthbn.model.arrays import Codes, Floats
from synthbn.model.problems import Log, Place, nearest, quoted
from synthbn.model.ranges import parse_ranges
from synthbn.model.text import fold
from synthbn.model.variable import UNKNOWN, Variable

_MOST_LISTED = 100
_FOOTNOTE = re.compile(r"(?<=\d)[⁰¹²³⁴-⁹]+(?= ?[^\W\d]| ?%)")  # folding would make it one more digit
_WITH_UNIT = re.compile(r"([-+]?[\d.,]+) ?([^\d\s.,].*)")
_NUMBER = re.compile(r"[-+]?[\d.,]+")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


class StateReader:
    """Reads a variable's column in each part of a table, then reports on all of them."""

    def __init__(self, variable: Variable, scale: float, advice: str = "", expected: Expected | None = None) -> None:
        """`scale` turns bare numbers into the variable's unit. `advice` mends states that no model file gave."""
        self._advice = advice
        self._open_bands = OpenBands(variable, expected) if expected and variable.bands else None
        self._outside: dict[str, float] = {}
        self._reach = np.inf, -np.inf
        self._variable, self._scale, self._tally = variable, scale, Tally()
        self._strays: dict[str, None] = {}
        self._place = Place()
        self._unnamed: dict[str, Counter[str]] = {}
        self._patients = 0
        self._spread = np.empty(0)
        self._codes: dict[str, float] = {}
        self._doubted: set[str] = set()

    def read(self, column: Column, log: Log) -> tuple[Codes, Floats | None]:
        variable, scale = self._variable, self._scale
        _choose_codes(column, variable, log.private)
        typed = column.parse(as_number)
        is_code = np.isin(typed, list(variable.number_codes))
        numbers = np.where(is_code, np.nan, typed if scale == 1 else np.round(typed * scale, 9))
        codes = _bands_of(numbers, variable)
        codes[is_code] = variable.locate(typed[is_code])
        others = np.flatnonzero(codes == UNKNOWN)
        for k, text in zip(others.tolist(), column.texts_at(others), strict=True):
            code = variable.named(text) if scale == 1 or np.isnan(typed[k]) else None
            # "3/5/2024" would otherwise be read as "3 or 5 or 2024".
            if k not in column.faults and np.isnan(typed[k]) and (code is not None or not is_date(text)):
                try:
                    code, numbers[k] = _read_text(text, variable, scale, column.table.decimal_in(column.name))
                except CellError as error:
                    code, column.faults[k] = None, error.with_traceback(None)
            if code is not None:
                codes[k] = code
                column.faults.pop(k, None)
            elif is_missing(text):
                column.missing.append(k)
            elif k not in column.faults and (code := _merged_state(text, variable)) is not None:
                codes[k] = code
                self._take_unnamed(column, k, text, variable.states[code])
            elif k not in column.faults and is_off_the_bands(numbers[k], variable):
                column.faults[k] = self._explain_outside
                self._note_outside(text, float(numbers[k]))
            elif k not in column.faults:
                column.faults[k] = self._explain_stray
                if len(self._strays) < _MOST_LISTED:
                    self._strays[text] = None
        if variable.bands:
            self._watch_codes(column, np.where(is_code, np.nan, typed), codes)
        if self._open_bands:
            self._open_bands.add(np.where(is_code, np.nan, typed)[column.index], column.table.place(column=column.name))
        self._tally.add(column)
        self._place = column.table.place(column=column.name)
        self._patients += len(column.index)
        numbers[codes == UNKNOWN] = np.nan
        return codes[column.index], numbers[column.index] if variable.bands else None

    def _take_unnamed(self, column: Column, k: int, text: str, state: str) -> None:
        """Whether a value is too common to be a rare one depends on the whole column."""
        if fault := mistyped(text, self._variable, state):
            column.faults[k] = fault
            return
        self._unnamed.setdefault(state, Counter())[text] += int((column.index == k).sum())
        self._tally.doubt(column, k, text, not_rare(text, self._variable, state))

    def _watch_codes(self, column: Column, typed: Floats, codes: Codes) -> None:
        """Whether 999 stands for a missing value depends on all the column's other numbers."""
        variable = self._variable
        self._spread = np.union1d(self._spread, spread(typed))
        usual = np.flatnonzero(is_usual_code(typed))
        for k, text in zip(usual.tolist(), column.texts_at(usual), strict=True):
            self._codes[text] = typed[k]
            if codes[k] != UNKNOWN and (self._scale != 1 or variable.named(text) is None):
                self._doubted.add(text)
                fault = _missing_code(text, typed[k] * self._scale, variable, variable.states[codes[k]], self._advice)
                self._tally.doubt(column, k, text, fault)

    def _note_outside(self, text: str, number: float) -> None:
        """The first few, and each that is further out than any before."""
        if len(self._outside) < _MOST_LISTED or not self._reach[0] <= number <= self._reach[1]:
            self._outside[text] = number
            self._reach = min(number, self._reach[0]), max(number, self._reach[1])

    def _explain_outside(self, text: str) -> CellError:
        """The first such number carries the lines that cover them all."""
        variable, is_first = self._variable, text == next(iter(self._outside))
        message = f'{shown(text)} is in no state of "{variable.name}", whose bands are {quoted(variable.states)}.'
        advice = self._advice or f"extend a band with the lines {'below' if is_first else 'given above'}."
        fix = f"correct it, or leave the cell blank if it is unknown. If it is true and the model holds there, {advice}"
        edits = [widened(variable, self._outside.values())] if is_first and not self._advice else []
        return CellError(message, fix, *edits)

    def _explain_stray(self, text: str) -> CellError:
        """The first value that could be a state's spelling carries the line that covers them all."""
        spellings = [stray for stray in self._strays if not is_date(stray) and not is_excel_error(stray)]
        edit = values_edit(spellings, self._variable) if [text] == spellings[:1] else None
        return _no_state(text, self._variable, edit, self._advice)

    @property
    def has_failed(self) -> bool:
        return self._tally.has_failed

    @property
    def _lacks_ranges(self) -> bool:
        """Whether named states have met a measurement: too many numbers to give each its state."""
        numbers = [stray for stray in self._strays if _NUMBER.fullmatch(stray.strip())]
        return len(numbers) > MOST_STATES and not self._variable.bands and not self._advice

    def report(self, log: Log) -> None:
        if self._lacks_ranges:
            _ask_for_ranges(self._variable, self._place, log)
            return
        if self._doubted:
            are_codes = missing_codes(np.array(list(self._codes.values())), self._variable, self._scale, self._spread)
            self._tally.confirm(self._doubted.intersection(compress(self._codes, are_codes)))
        for state, texts in self._unnamed.items():
            if self._variable.merged[state] == ("", ""):  # a value with an order has its place, however common
                self._tally.confirm(text for text, count in texts.items() if is_common(count, self._patients))
        self._tally.report(log)
        if self._open_bands:
            self._open_bands.report(log)
        for state, texts in self._unnamed.items():
            if not self.has_failed:
                say_merged(self._variable, map(str.strip, texts), state, log)


def _ask_for_ranges(variable: Variable, place: Place, log: Log) -> None:
    message = f'This column has measurements, but the states of "{variable.name}" are {quoted(variable.states)}.'
    fix = "check that this is the right column. If it is, say which numbers belong to each state:"
    ranges = {state: [FILL_IN] for state in variable.states}
    edit = with_values(variable, ranges, "give each state a range, such as >=10 or <10")
    log.error("no-ranges", message, place, fix, edit)


def _merged_state(text: str, variable: Variable) -> int | None:
    return variable.merged_into(text) if variable.merged and not is_date(text) and not is_excel_error(text) else None


def _choose_codes(column: Column, variable: Variable, log: Log) -> None:
    """A value label comes first. Its code serves where the label finds no state, and cannot be taken for a measure."""
    if not (codes := column.table.codes.get(column.name)):
        return
    is_measured = any(text and text not in codes and parse_ranges(text) for text in column.texts)

    def is_better(label: str, code: str) -> bool:
        listed = next((i for i, state in enumerate(variable.states) if code in variable.values.get(state, ())), None)
        if (own := variable.match(label)) is not None:
            if listed not in (None, own):
                message = (
                    f"The code {code} is labelled {shown(label)}, but the model's values give it to another state."
                )
                fix = f'correct the values of "{variable.name}" in the model file.'
                log.error("code-conflict", message, column.first_place(column.texts.index(label)), fix)
            return False
        if listed is not None:
            return True
        digits = re.findall(r"\d+", label)  # "Grade 2" may have the code 1
        fits = variable.match(code) if is_measured else variable.named(code)
        return fits is not None and not is_missing(label) and (not digits or code in digits)

    column.use_codes(is_better)


def _bands_of(numbers: Floats, variable: Variable) -> Codes:
    """The state of each measurement. Unlike a bare number, it is never one of the codes in `values`."""
    codes = np.full(numbers.shape, UNKNOWN, dtype=np.int16)
    for band, code in variable.bands:
        codes[band.holds(numbers)] = code
    return codes


def _read_text(text: str, variable: Variable, scale: float, decimal: DecimalMark) -> tuple[int | None, float]:
    """The state of a cell that is no bare number, and its measurement if it has one, as `35 mm` does."""
    named, own = variable.named(text), variable.band_unit
    with_unit = _WITH_UNIT.fullmatch(fold(_FOOTNOTE.sub("", text)))
    if with_unit and own and (factor := units.factor(with_unit[2], own, variable.convert)):
        number = as_number(with_unit[1], decimal)
        if number is not None:
            number = round(number * factor, 9)
            code = int(_bands_of(np.array([number]), variable)[0])
            return (code if named is None and code != UNKNOWN else named), number
    spans = parse_ranges(text)
    if not spans or all(units.factor(span.unit, own) if span.unit else scale == 1 for span in spans):
        return variable.match(text), variable.measurement(text)
    scaled = [span.in_unit(own, variable.convert) if span.unit else span.times(scale) for span in spans]
    around = {next((code for band, code in variable.bands if span and band.covers(span)), None) for span in scaled}
    state = around.pop() if len(around) == 1 else None
    if named is not None and state != named:
        message = f"{shown(text)} names a state in {own}, but the column's header gives another unit."
        raise CellError(message, "type the measurement itself, or correct the header.")
    return state, np.nan


def _missing_code(text: str, number: float, variable: Variable, state: str, advice: str) -> CellError:
    with_unit = "type its unit after it, or " if variable.band_unit else ""
    return CellError(
        f'{shown(text)} looks like a code for a missing value, not a measurement of "{variable.name}".',
        f"leave the cell blank if it is unknown. If it is true, {with_unit}{advice or 'set the values line.'}",
        *([] if advice else [vouched_for(variable, state, number)]),
    )


def _no_state(text: str, variable: Variable, edit: Edit | None, advice: str) -> CellError:
    if is_date(text):
        label = _label_behind(text, variable)
        return CellError(
            f'{shown(text)} is a date: Excel has probably changed a value of "{variable.name}".',
            "format the column as text, and type " + (f'"{label}" again.' if label else "the value again."),
        )
    message = f'{shown(text)} is in no state of "{variable.name}".'
    if is_excel_error(text):
        return CellError(message, "mend the formula, or leave the cell blank.")
    guess = likely_state(text, variable)
    fix = f'did you mean "{guess}"? ' if guess else ""
    fix += f"Use one of {quoted(variable.states)}, leave the cell blank if it is unknown, or "
    if advice or not edit:
        return CellError(message, fix + (advice or "set the values line given above."))
    return CellError(message, fix + "set the values line below.", edit)


def _label_behind(date: str, variable: Variable) -> str | None:
    """The state such as `3-5` whose two numbers are both in the date."""
    parts = [int(part) for part in re.findall(r"\d+", date)]
    parts += [part % 100 for part in parts if part > 1900]
    parts += [month for month, name in enumerate(_MONTHS, 1) if name in fold(date)]
    ends = {state: [int(end) for end in re.findall(r"\d+", state)] for state in variable.states}
    return next((state for state, pair in ends.items() if len(pair) == 2 and set(pair) <= set(parts)), None)


def likely_state(text: str, variable: Variable) -> str | None:
    if text.strip() in ("0", "1"):
        code = variable.named("yes" if text.strip() == "1" else "no")
        return None if code is None else variable.states[code]
    return None if parse_ranges(text) else nearest(text, variable.states)


def values_edit(strays: Sequence[str], variable: Variable) -> Edit:
    """The one `values` line that would give every stray value of a column a state."""
    values: dict[str, list[str]] = {}
    distinct = {fold(text): text.strip()[:80] for text in reversed(strays)}
    # Beside a 2, a 1 need not mean yes.
    is_binary = all(text in ("0", "1") for text in distinct if text.isdigit())
    for text in reversed(distinct.values()):
        guess = likely_state(text, variable) if is_binary or not text.isdigit() else None
        values.setdefault(guess or UNDECIDED, []).append(text)
    meaning = f"move each value from {UNDECIDED} to its state" if UNDECIDED in values else ""
    return with_values(variable, values, meaning)
