"""A review of one factor, whose sheet has no column to name it."""

from collections import defaultdict

from synthbn.files.cells import shown
from synthbn.files.header_words import header_words
from synthbn.files.sheet.layouts.asking import Asker
from synthbn.files.sheet.layouts.contents import holds_comparisons, holds_names
from synthbn.files.sheet.layouts.reshaping import column_for, filled, filled_down, spare_columns, with_column
from synthbn.files.sheet.layouts.wide_cells import ABOUT_PATIENT, ABOUT_STUDY
from synthbn.files.sheet.options import NO_COLUMN
from synthbn.files.table.reader import Table
from synthbn.model.problems import nearest, quoted
from synthbn.model.text import fold

DEFAULT_NAME = "factor"
_OF_ANALYSIS = ("study", "year", "cohort", "outcome", "subgroup", "model", "adjusted")
_OF_VARIABLES = {"variable", "variables", "factor", "factors", "predictor", "predictors", "parameter", "term"}


def only_name(ask: Asker, otherwise: str = DEFAULT_NAME) -> str:
    """The name of a sheet's one variable."""
    return next(iter(ask.model.variables)) if ask.model and len(ask.model.variables) == 1 else otherwise


def with_one_variable(table: Table, ask: Asker) -> Table:
    name = only_name(ask)
    likely = [] if "variable" in ask.settled else _likely_variables(table, ask)
    answers = [ask.answer({"variable": c}, f"with cells such as {shown(filled(table, c)[0])}") for c in likely[:3]]
    if likely:
        message = f'There is no column "variable". It may be {quoted(likely[:3])}.'
        of_one = ask.answer({"variable": NO_COLUMN}, "if the whole sheet is about one factor")
        ask.log.error("no-column", message, table.place(), "say which column names the factor.", *answers, of_one)
        ask.log.stop_on_errors()
    if ask.model and ask.model.variables and fold(name) not in ask.model.names:
        message = 'There is no column "variable", and the model has several variables.'
        fix = f'add that column, or give the one that this sheet is about aliases = ["{name}"].'
        ask.log.error("no-column", message, table.place(), fix)
    message = f'Layout: one factor. No column names a variable, so every row is about "{name}".'
    ask.log.note("layout", message, table.place())
    return with_column(table, "variable", [name] * len(table))


def _likely_variables(table: Table, ask: Asker) -> list[str]:
    """The columns of names that say so by their header, that name known factors, or that tell a study's rows apart."""
    keys = [filled_down(table, column) for field in _OF_ANALYSIS if (column := column_for(table, field))]
    analyses: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for i, analysis in enumerate(zip(*keys, strict=True) if column_for(table, "study") else ()):
        analyses[analysis].append(i)
    signs: dict[str, tuple[bool, bool, bool]] = {}
    for column in spare_columns(table):
        words, cells = header_words(column), table.cells(column)
        if not holds_names(table, column) or holds_comparisons(table, column):
            continue
        is_named = bool(nearest(column, _OF_VARIABLES, cutoff=0.75) or _OF_VARIABLES & set(words.split()))
        if (is_named and "adj" not in words) or (not ABOUT_STUDY.search(words) and "adj" not in words):
            names = [fold(text) for text in filled(table, column)]
            known = any(ABOUT_PATIENT.fullmatch(name) or (ask.model and name in ask.model.names) for name in names)
            splits = any(len(set(cells[rows]) - {""}) > 1 for rows in analyses.values())
            signs[column] = (is_named, known, splits) if len(names) > 1 else (is_named, False, False)
    return sorted((column for column in signs if any(signs[column])), key=signs.__getitem__, reverse=True)
