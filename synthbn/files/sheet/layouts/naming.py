"""Columns whose header alone does not settle their field. Their cells and their neighbours do, or the user is asked."""

import re
from dataclasses import replace

import numpy as np

from synthbn.evidence.columns import MEANS
from synthbn.files.cells import MARKS, YES_NO, is_date, is_missing, log_measure, parse_adjusted, parse_direction, shown
from synthbn.files.field_names import FIELD_NAMES
from synthbn.files.header_words import header_words, hint_in
from synthbn.files.headers import COUNTS, letters, measure_in
from synthbn.files.sheet.layouts import contents
from synthbn.files.sheet.layouts.asking import Asker
from synthbn.files.sheet.layouts.reshaping import (
    column_for,
    field_in,
    filled,
    filled_down,
    renamed,
    spare_columns,
    with_column,
)
from synthbn.files.sheet.layouts.wide_cells import kind_of
from synthbn.files.sheet.options import NO_COLUMN
from synthbn.files.sheet.row import RESULTS
from synthbn.files.table.reader import Table
from synthbn.model.problems import quoted
from synthbn.model.text import fold
from synthbn.model.wording import parse_comparison

_SIGNED_OFF = re.compile(
    r"(?:ok(?:ay)?|done|(?:double[ -])?checked|verified|correct|agreed|complete|[✓✔x]|yes|no"
    r"|(?!ci|hr|or|rr|se|sd)(?-i:[A-Z]{2,3}))"  # a reviewer's initials
    r"(?: by \w+| ?[(,] ?\w+\)?)?[.!]?",
    re.IGNORECASE,
)
_LOG_CELL = re.compile(r"[-−–+]?\d*[.,]?\d")
_NO_OUTCOME = re.compile(r"positive|negative|\d+ ?(?:/ ?\d+|\(?[\d.]* ?%\)?)")
_NO_OUTCOME_NAMES = {"binary", "dichotomous", "continuous", "time-to-event", "time to event", "primary", "secondary"}
_COMPUTED = ("estimate", "se", "lower", "upper")
_RATIOS = ("HR", "OR", "RR")


def _hinted(table: Table, hint: str) -> list[str]:
    return [column for column in spare_columns(table) if hint_in(column) == hint and column not in table.carried]


def with_labels(table: Table, fields: tuple[str, ...], ask: Asker) -> Table:
    """Each field that the table lacks is copied from a column such as `endpoint`, which stays for filters to use."""
    for field in (field for field in fields if ask.is_open(table, field)):
        columns = _fitting(table, field)
        # Columns that split the rows alike, such as a name and its code, say the same.
        splits = {
            tuple(np.unique(table.cells(column), return_inverse=True)[1].argsort(kind="stable")) for column in columns
        }
        if len(splits) > 1 or len({len(filled(table, column)) for column in columns}) > 1:
            message = f'{quoted(columns)} could each be the column "{field}".'
            answers = [ask.answer({field: c}, f"with cells such as {shown(filled(table, c)[0])}") for c in columns]
            ask.log.error("which-column", message, table.place(column=columns[0]), "say which.", *answers)
        elif columns:
            ask.log.note("column-read", f'"{columns[0]}" was read as the column "{field}".', table.place())
        if columns:
            table.claim(columns[0], ask.log)
            table = with_column(table, field, table.cells(columns[0]), columns[0])
    return table


def _fitting(table: Table, field: str) -> list[str]:
    columns = [column for column in _hinted(table, field) if filled(table, column)]
    if field == "measure":
        estimate = column_for(table, "estimate") or ""
        is_named = measure_in(estimate) or log_measure(estimate)
        return [] if is_named else [c for c in spare_columns(table) if contents.holds_measures(table, c)][:1]
    if field == "comparison":
        return columns or [c for c in _hinted(table, "variable") if contents.holds_comparisons(table, c)]
    if field == "variable":
        return [c for c in columns if contents.holds_names(table, c) and not contents.holds_comparisons(table, c)]
    if field in ("n", "year"):
        return [column for column in columns if contents.holds_numbers(table, column)]
    if field == "study":
        return [column for column in columns if contents.holds_names(table, column)] or _hinted(table, field)[:1]
    return [column for column in columns if not _is_misfit(table, column, field)]


def without_misfits(table: Table, ask: Asker) -> Table:
    """A column such as `Check` with "ok" in it has a field's name and another meaning, and is only carried along."""
    for field in ("outcome", "subgroup", "model", "preferred", "sd", "check"):
        column = column_for(table, field)
        if column and field not in ask.settled and _is_misfit(table, column, field):
            table = replace(table, carried=table.carried | {column})
            if field == "sd":
                _ask_of_sd(table, column, ask)
    # TE is also transient elastography, and beta a cytokine.
    not_logs = {c for c in table.headers if log_measure(c) == "" and not any(map(_LOG_CELL.match, filled(table, c)))}
    table = replace(table, carried=table.carried | not_logs)
    return table


def _is_misfit(table: Table, column: str, field: str) -> bool:
    texts = [fold(text) for text in filled(table, column)]
    kinds = {kind_of(text, table.decimal_in(column)) for text in texts}
    if not texts:
        return False
    if field == "sd":
        return not kinds <= {"number", "fraction", "word"} or _is_of_whole_study(table, column)
    if field == "preferred":
        return not any(is_missing(text) or fold(text) in (*YES_NO, *MARKS) for text in table.cells(column))
    if field == "check":
        return "text" not in kinds or all(_SIGNED_OFF.fullmatch(t) or is_date(t) for t in filled(table, column))
    if field == "outcome" and all(_NO_OUTCOME.fullmatch(text) or text in _NO_OUTCOME_NAMES for text in texts):
        return True
    # Results under such a name make it a variable of a wide sheet. 0 and 1 may be codes.
    return not kinds & {"text", "number"} and not all(map(str.isdigit, texts))


def _is_of_whole_study(table: Table, column: str) -> bool:
    """An SD beside the mean age, or one that a study gives for several variables, is not each variable's own."""
    headers, study, variable = list(table.headers), column_for(table, "study"), column_for(table, "variable")
    if "age" in header_words(headers[max(headers.index(column) - 1, 0)]).split():
        return True
    if not study or not variable:
        return False
    rows = zip(filled_down(table, study), table.cells(column), table.cells(variable), strict=True)
    given = {(name, sd, fold(of)) for name, sd, of in rows if not is_missing(sd)}
    pairs = {(name, sd) for name, sd, _ in given}
    return len(pairs) < len(given) and len(pairs) == len({name for name, _ in pairs})


def _ask_of_sd(table: Table, column: str, ask: Asker) -> None:
    comparison = column_for(table, "comparison")
    if comparison and any(parse_comparison(text).kind == "sd" for text in filled(table, comparison)):
        example = shown(filled(table, column)[0])
        message = f'"{column}", with cells such as {example}, may not be the SD of each row\'s own variable.'
        own = ask.answer({"sd": column}, "if it is, as a plain number")
        other = ask.answer({"sd": NO_COLUMN}, "if it describes the study")
        ask.log.error("which-column", message, table.place(column=column), "say which.", other, own)


def with_counts(table: Table) -> Table:
    """A whole 2x2 table under other names, such as `event.e` or `ai`. Beside estimates it only describes the study."""
    hinted = {hint_in(column): column for column in table.headers if filled(table, column)}
    estimate = column_for(table, "estimate")
    if (estimate and hint_in(estimate) != "log estimate") or not {
        "exposed_events",
        "reference_events",
    } <= hinted.keys():
        return table
    sides = ("exposed", "reference")
    if not all(hinted.keys() & {f"{side}_n", f"{side}_others"} for side in sides):
        return table
    for side in (side for side in sides if f"{side}_n" not in hinted):
        events, others = hinted[f"{side}_events"], hinted[f"{side}_others"]
        table = with_column(table, f"{side}_n", _sums(table, events, others), others)
    # What R computed from the counts adds nothing to them.
    computed = {column for column in table.headers if estimate and field_in(table, column) in _COMPUTED}
    names = {hinted[field]: field for field in COUNTS if field in hinted}
    return replace(renamed(table, names), carried=table.carried | (computed - names.keys()))


def with_size(table: Table) -> Table:
    """A 2x2 table gives the study's n."""
    exposed, reference = column_for(table, "exposed_n"), column_for(table, "reference_n")
    if column_for(table, "n") or not exposed or not reference:
        return table
    return with_column(table, "n", _sums(table, exposed, reference), exposed)


def _sums(table: Table, first: str, second: str) -> list[str]:
    totals = contents.numbers_in(table, first) + contents.numbers_in(table, second)
    return [f"{total:.0f}" if np.isfinite(total) else "" for total in totals]


def _as_cell(number: float, table: Table) -> str:
    return f"{number:.10g}".replace(".", table.decimal or ".")


def with_log_ratios(table: Table, ask: Asker) -> Table:
    """What goes with a log ratio, such as metafor's `vi`. Beside a column of ratios, the logs fill its gaps."""
    logs = [
        c
        for c in table.headers
        if log_measure(c) is not None and field_in(table, c) and contents.holds_numbers(table, c)
    ]
    if not logs or not (estimate := column_for(table, "estimate")):
        return table
    if estimate not in logs:
        pairs = zip(table.cells(estimate), contents.numbers_in(table, logs[0]), strict=True)
        ratios = [_as_cell(np.exp(y), table) if is_missing(text) and abs(y) < 50 else text for text, y in pairs]
        table = with_column(table, estimate, ratios, estimate)
    else:
        ends = [end for end in ("lower", "upper") if ask.is_open(table, end)]
        table = renamed(table, {column: end for end in ends for column in _hinted(table, f"log {end}")[:1]})
    if hint_in(estimate) == "log estimate":
        _ask_of_log_scale(table, estimate, ask)
    variances = [column for column in _hinted(table, "variance") if contents.holds_numbers(table, column)]
    if variances and ask.is_open(table, "se"):
        pairs = zip(table.cells(variances[0]), contents.numbers_in(table, variances[0]), strict=True)
        table = with_column(
            table, "se", [_as_cell(v**0.5, table) if v > 0 else text for text, v in pairs], variances[0]
        )
    return table


def _ask_of_log_scale(table: Table, column: str, ask: Asker) -> None:
    values, has_measure = contents.numbers_in(table, column), bool(column_for(table, "measure"))
    may_be_ratios = np.nanmin(values) > 0 and header_words(column) in ("te", "yi")
    lower, upper = column_for(table, "lower"), column_for(table, "upper")
    if lower and upper:
        may_be_ratios &= contents.is_centred(values, *(contents.numbers_in(table, end) for end in (lower, upper)))
    elif has_measure:
        may_be_ratios &= np.nanmax(values) > 1  # as a log, that would be a ratio above 2.7
    if has_measure and not may_be_ratios:
        return
    example = shown(filled(table, column)[0])
    if has_measure:
        message = f'"{column}" is a name for log ratios, but cells such as {example} could be the ratios themselves.'
        readings = {"coefficient": "if they are logarithms", "point estimate": "if they are not"}
    else:
        message = f'"{column}", with cells such as {example}, does not say which effect it holds.'
        readings = {f"log{ratio}": f"if each is the natural log of an {ratio}" for ratio in _RATIOS}
        readings |= {ratio: f"if each is the {ratio} itself" for ratio in _RATIOS if may_be_ratios}
    answers = [ask.answer({name: column}, meaning) for name, meaning in readings.items()]
    fix = "say which. A difference or a correlation cannot be used."
    ask.log.error("which-scale", message, table.place(column=column), fix, *answers)


def ask_for_study(table: Table, ask: Asker) -> None:
    likely = [column for column in contents.likely_studies(table) if filled(table, column)]
    answers = [ask.answer({"study": c}, f"with cells such as {shown(filled(table, c)[0])}") for c in likely]
    fix = f"add it, or say which column names the study. The columns are {quoted(table.headers)}."
    guess = f' It may be "{likely[0]}".' if likely else ""
    ask.log.error("no-column", f'There is no column "study".{guess}', table.place(), fix, *answers)


def ask_of_authors(table: Table, ask: Asker) -> None:
    """Beside `Author`, a column `Study` may name a cohort, or the review that a row came from."""
    study, year = column_for(table, "study"), column_for(table, "year")
    authors = [c for c in table.headers if c != study and field_in(table, c) == "study" and "author" in fold(c)]
    if not study or not authors or "author" in fold(study) or "study" in ask.settled:
        return
    years = filled_down(table, year) if year else [""] * len(table)
    first_author: dict[tuple[str, str], str] = {}
    for name, when, author in zip(filled_down(table, study), years, table.cells(authors[0]), strict=True):
        if not is_missing(author) and letters(first := first_author.setdefault((name, when), author)) != letters(
            author
        ):
            message = f'{shown(name)} under "{study}" has several authors, such as {shown(first)} and {shown(author)}.'
            apart = ask.answer({"study": authors[0]}, "if each author's rows are a study of their own")
            together = ask.answer({"study": study}, "if they are on the same patients")
            fix = "say which column names the study."
            ask.log.error("which-column", message, table.place(column=study), fix, apart, together)
            return


def ask_of_unread(table: Table, ask: Asker) -> None:
    """Without its estimate, limits or comparison, a row of the long layout would be only a vote."""
    has_counts = any(column_for(table, field) for field in (*COUNTS, *MEANS))
    estimate = column_for(table, "estimate")
    likely: dict[str, str] = {}
    if not estimate and not has_counts:
        likely = contents.likely_ratio(table) or contents.likely_estimate(table) or contents.likely_counts(table)
    elif estimate and not column_for(table, "interval") and not column_for(table, "se"):
        likely = contents.likely_ratio(table)
    if not likely and not any(column_for(table, field) for field in RESULTS):
        likely = contents.likely_verdict(table)
    ask_if_likely(table, likely, ask)
    is_unnamed = estimate and log_measure(estimate) is None and not measure_in(estimate)
    if (
        estimate
        and is_unnamed
        and not column_for(table, "measure")
        and (contents.numbers_in(table, estimate) < 0).any()
    ):
        _ask_of_log_scale(table, estimate, ask)
    if ask.is_open(table, "comparison"):
        compared = [column for column in spare_columns(table) if contents.holds_comparisons(table, column)]
        ask_if_likely(table, {"comparison": compared[0]} if compared else {}, ask)
    for field in ("events", "direction", "adjusted"):
        fitting = [column for column in _hinted(table, field) if _would_count_as(table, column, field)]
        if fitting and ask.is_open(table, field):
            ask_if_likely(table, {field: fitting[0]}, ask)


def _would_count_as(table: Table, column: str, field: str) -> bool:
    """Only the user knows for sure: "Deaths" may not be the outcome's events, and "Sign" may be significance."""
    texts = {fold(text) for text in table.cells(column)} - {""}
    if field == "events":
        return contents.holds_numbers(table, column)
    if field == "direction":
        return contents.all_read(table, column, parse_direction) and any(map(parse_direction, texts - YES_NO.keys()))
    return any(YES_NO.get(text) is False for text in texts) and contents.all_read(table, column, parse_adjusted)


def ask_if_likely(table: Table, likely: dict[str, str], ask: Asker) -> None:
    if not likely or likely.keys() & ask.settled:
        return
    field, column = next(iter(likely.items()))
    names = quoted(FIELD_NAMES[each] for each in likely)
    message = f"By their cells, {quoted(likely.values())} may be {names}."
    if len(likely) == 1:
        example = [*filled(table, column), *filter(None, table.cells(column))][0]  # a direction may be a bare minus
        message = f'"{column}" has cells such as {shown(example)}. Should it be read as {names}?'
    answers = ask.answer(likely, "if so"), ask.answer({field: NO_COLUMN}, "if not")
    ask.log.error("likely-column", message, table.place(column=column), "say whether that is right.", *answers)
