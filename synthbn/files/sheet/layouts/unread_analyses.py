"""Columns of unknown name that tell outcomes, cohorts or subgroups apart. Unread, their rows would be merged."""

import re
from collections import defaultdict

from synthbn.evidence.speakers.subgroups import are_disjoint
from synthbn.files.cells import is_missing
from synthbn.files.header_words import header_words
from synthbn.files.headers import key
from synthbn.files.sheet.layouts.asking import Asker
from synthbn.files.sheet.layouts.contents import holds_names
from synthbn.files.sheet.layouts.reshaping import column_for, filled, filled_down, spare_columns
from synthbn.files.sheet.options import NO_COLUMN
from synthbn.files.table.reader import Table
from synthbn.model.outcome_names import is_usual_outcome, outcome_key
from synthbn.model.problems import quoted
from synthbn.model.text import fold

_HEADERS = {
    "cohort": re.compile(r"\b(data ?(set|base)|registry|sample|set|series|country|site|cent(re|er)|hospital)\b"),
    "subgroup": re.compile(r"\b(population|group|subset|stratum|arm|sex|gender|ethnicity|race|subtype|histology)\b"),
    "model": re.compile(r"\b(time ?point|time ?frame|horizon|follow ?up)\b"),
}
_MEANINGS = {
    "outcome": "if these are outcomes",
    "cohort": "if each is a study of its own, with other patients",
    "subgroup": "if they are parts of one study's patients",
    "model": "if they are analyses of the same patients, of which one is to count",
}
_OF_RESULT = ("year", "variable", "comparison", "outcome", "cohort", "subgroup", "model", "adjusted", "adjusted_for")
_LONGEST_NAME = 50


def ask_of_unread_analyses(table: Table, ask: Asker) -> None:
    filtered = {key(column) for column in (*ask.model.spec.filter, *ask.model.spec.exclude)} if ask.model else set()
    spare = [column for column in spare_columns(table) if key(column) not in filtered]
    outcomes = [column for column in spare if _is_open(table, "outcome", ask) and _holds_outcomes(table, column)]
    if outcomes:
        _ask(table, outcomes[0], filled(table, outcomes[0]), ["outcome"], ask)
        return
    open_fields = [field for field in _HEADERS if _is_open(table, field, ask)]
    for rows in _repeated_results(table):
        for column in spare:
            labels = list({fold(text): text for text in table.cells(column)[rows] if not is_missing(text)}.values())
            if len(labels) > 1 and (field := _likely_field(table, column, labels)) in open_fields:
                _ask(table, column, labels, sorted(open_fields, key=lambda other: other != field), ask)
                return


def _is_open(table: Table, field: str, ask: Asker) -> bool:
    """The blank workbook has a column for each field, which may have been left empty."""
    column = column_for(table, field)
    return field not in ask.settled and not (column and filled(table, column))


def _holds_outcomes(table: Table, column: str) -> bool:
    texts = filled(table, column)
    is_brief = all(len(text) <= _LONGEST_NAME for text in texts)
    if not is_brief or len(set(map(outcome_key, texts))) < 2 or not holds_names(table, column):
        return False
    return header_words(column) in ("event", "event type") or all(map(is_usual_outcome, texts))


def _repeated_results(table: Table) -> list[list[int]]:
    """The sets of rows in which one study gives one comparison several times, with none of them preferred."""
    study, preferred = column_for(table, "study"), column_for(table, "preferred")
    if not study:
        return []
    cells = [table.cells(column) for field in _OF_RESULT if (column := column_for(table, field))]
    alike: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for i, texts in enumerate(zip(filled_down(table, study), *cells, strict=True)):
        alike[texts].append(i)
    repeated = [rows for rows in alike.values() if len(rows) > 1]
    return [rows for rows in repeated if not (preferred and any(table.cells(preferred)[rows]))]


def _likely_field(table: Table, column: str, labels: list[str]) -> str:
    if header_words(column).startswith(("ref", "compar", "control")):  # "Reference group" is part of the comparison
        return ""
    if field := next((field for field, words in _HEADERS.items() if words.search(header_words(column))), ""):
        return field
    has_numbers = any(character.isdigit() for label in labels for character in label)  # as "Table 2" and "Table 3"
    return "subgroup" if not has_numbers and are_disjoint(labels) and holds_names(table, column) else ""


def _ask(table: Table, column: str, labels: list[str], fields: list[str], ask: Asker) -> None:
    message = f'"{column}" tells results apart ({quoted(labels, most=4)}). Unread, they would be taken as alike.'
    answers = [ask.answer({field: column}, _MEANINGS[field]) for field in fields]
    answers.append(ask.answer({fields[0]: NO_COLUMN}, "if it makes no difference"))
    ask.log.error("likely-column", message, table.place(column=column), "say what it holds.", *answers)
