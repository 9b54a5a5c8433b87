"""A paper's table of coefficients or hazard ratios: which column is which, and each row's numbers."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from math import exp
from math import log as ln

from synthbn.files.articles.columns import holds_levels
from synthbn.files.articles.headers import ANALYSIS, adjustments, measure_alone
from synthbn.files.articles.levels import Label
from synthbn.files.articles.parts import Part
from synthbn.files.articles.printed import Row, indent_of, row_of
from synthbn.files.cells import CellError, DecimalMark, as_number, is_missing, is_reference, parse_estimate, shown
from synthbn.files.cells import parse_measure as measure_of
from synthbn.files.table.reader import Table
from synthbn.methods.cox.options import DraftOptions
from synthbn.model.answers import Option
from synthbn.model.problems import Log, Place, quoted
from synthbn.model.rounding import ratio_fits_coefficient
from synthbn.model.text import fold

HEADERS = (
    *("variable", "factor", "risk factor", "predictor", "term", "covariate", "characteristic", "level"),
    *("beta", "β", "coefficient", "coef", "HR", "hazard ratio", "HR (95% CI)", "hazard ratio (95% CI)"),
    *("SHR", "SHR (95% CI)", "subdistribution HR", "subdistribution HR (95% CI)"),
)
"""These help the table reader to find the header."""

_KINDS = {
    "variable": r"((risk|prognostic) )?(variable|factor|predictor|term|covariate|characteristic|parameter)s?( name)?",
    "level": r"(level|comparison|contrast|state|group|subgroup|unit|increment)s?|categor(y|ies)",
    "study": r"study( id| name)?|(first )?authors?( year)?|paper|publication|source|citation",
    "coefficients": r"((cox|regression|beta|β|b) )*(beta|β|ß|ss|b|coef|coeff|coefficient|parameter estimate)s?"
    r"( beta| β| b| estimate)?|(log|ln) ?(hr|hazard ratio|hazard)",
    "hazard_ratios": r"exp (coef|b|β|beta)",
    "other ratio": r"log (odds( ratio)?|or|rr)",
    "unclear": r"estimate|effect( size| estimate)?|value|weight|ratio|result",
    "measure": r"(effect )?measure",
}
"""Beside the names of ratios, which `measure_alone` knows."""
_RATIOS = {"HR": "hazard_ratios", "OR": "other ratio", "RR": "other ratio"}
_SUBDISTRIBUTION = r"\b(sub ?distribution(al)?|fine (and )?gray( s)?|sub ?(?=h(r|az))|a?sd?(?=hrs?\b))"
_EXTRAS = r"\b((with |and )?(95 )?(ci|confidence intervals?)( 95)?|analysis|model)\b|(?<=. )(se|standard error)$"
_MARKS = re.compile(r"[*†‡§¶#ᵃᵇᶜᵈᵉᶠ⁰¹²³⁴-⁹]+|(?<=[\d)]) ?[a-f]$")
_COEFFICIENT = re.compile(r"([-+]?) ?([\d.,]*\d(?:e[-+]?\d+)?)(?: ?[(\[±].*)?")
_CHECK = "check both against the original paper; a later paper may have copied them wrongly."


@dataclass(frozen=True)
class PrintedRow:
    """`start` is its label as printed, and `label` the variable or level that this turns out to name."""

    place: Place
    start: Label
    label: str
    coefficient: float | None
    ratio: float | None
    interval: tuple[float, float] | None
    is_subdistribution: bool

    @property
    def has_number(self) -> bool:
        return self.coefficient is not None or self.ratio is not None


def read_printed(table: Table, options: DraftOptions, log: Log) -> list[PrintedRow]:
    named = {"coefficients": options.coefficients, "hazard_ratios": options.hazard_ratios}
    kinds = {column: _kind(header) for column, header in table.headers.items()}
    _check_one_model(table, kinds, log)
    numbers = _named_columns(table, named, log) if any(named.values()) else _number_columns(table, kinds, log)
    label, level = _label_columns(table, kinds, list(numbers.values()), log)
    log.stop_on_errors()
    competing = _is_fine_gray(table, kinds, numbers, log)
    return [_row(table, i, label, level, numbers, competing, log) for i in range(len(table))]


def _is_fine_gray(table: Table, kinds: dict[str, str], numbers: dict[str, str], log: Log) -> bool:
    used, ratios = list(numbers.values()), _of_kind(kinds, "hazard_ratios")
    if "hazard_ratios" not in numbers and len(ratios) == 1:
        used += ratios  # The coefficients are the logarithms of these.
    for column in used + _of_kind(kinds, "measure"):
        for text in (table.headers[column], *table.cells(column)):
            if re.search(_SUBDISTRIBUTION, _words(text)):
                message = (
                    f"{shown(text)} was read as subdistribution hazard ratios (Fine and Gray), so the draft has "
                    "competing = true. Its survival must be 1 minus the baseline cumulative incidence."
                )
                log.note("subdistribution", message, table.place(column=column))
                return True
    return False


def _words(header: str) -> str:
    return " ".join(re.sub(r"[\W_]+", " ", fold(_MARKS.sub("", header))).split())


def _kind(header: str) -> str:
    words = re.sub(_SUBDISTRIBUTION, "", _words(header))
    words = " ".join(re.sub(_EXTRAS, "", ANALYSIS.sub("", words)).split())
    own_kind = next((kind for kind, pattern in _KINDS.items() if re.fullmatch(pattern, words)), "")
    return own_kind or _RATIOS.get(measure_alone(words), "")


def _of_kind(kinds: dict[str, str], kind: str) -> list[str]:
    return [column for column in kinds if kinds[column] == kind]


def _named_columns(table: Table, named: dict[str, str | None], log: Log) -> dict[str, str]:
    columns = {}
    for kind, name in named.items():
        if name and (column := table.require(name, log)):
            columns[kind] = column
            if _kind(table.headers[column]) == "other ratio":
                _refuse_other_ratio(table, column, log)
    return columns


def _number_columns(table: Table, kinds: dict[str, str], log: Log) -> dict[str, str]:
    columns = {}
    for kind in ("coefficients", "hazard_ratios"):
        crude = [column for column in _of_kind(kinds, kind) if "no" in adjustments(_words(table.headers[column]))]
        joint = [column for column in _of_kind(kinds, kind) if column not in crude]
        if len(joint) == 1:
            columns[kind] = joint[0]
            for column in crude:
                message = f'The univariable column "{column}" was not used.'
                log.note("unused-columns", message, table.place(column=column))
        elif joint:
            message = f"The columns {quoted(joint)} may be of different models."
            fix = "name the one of the final model, or delete the others."
            log.error("which-column", message, table.place(), fix, *(Option(kind, column) for column in joint))
    if not columns:
        log.stop_on_errors()
        _explain_no_column(table, kinds, log)
    elif "hazard_ratios" not in columns and (other := _of_kind(kinds, "other ratio")):
        _refuse_other_ratio(table, other[0], log)  # The coefficients are the logarithms of these.
    return columns


def _explain_no_column(table: Table, kinds: dict[str, str], log: Log) -> None:
    name_it = 'head it "beta" or "HR", or say which it is.'
    if crude := _of_kind(kinds, "coefficients") + _of_kind(kinds, "hazard_ratios"):
        message = f'"{crude[0]}" holds separate estimates, not one model: related factors would count twice.'
        log.error("univariable", message, table.place(column=crude[0]), "paste the paper's multivariable model.")
    elif other := _of_kind(kinds, "other ratio"):
        _refuse_other_ratio(table, other[0], log)
    elif unclear := _of_kind(kinds, "unclear"):
        message = f'It is not clear whether "{unclear[0]}" holds coefficients or hazard ratios.'
        answers = Option("coefficients", unclear[0]), Option("hazard_ratios", unclear[0])
        log.error("which-measure", message, table.place(column=unclear[0]), name_it, *answers)
    elif len(table.headers) == 1:
        fix = "paste it into a spreadsheet, with the names in one column and the numbers in another."
        log.error("no-column", "The table has only one column.", table.place(), fix)
    else:
        message = f"None of the columns {quoted(table.headers)} is headed as coefficients or hazard ratios."
        to_fit = Option("follow_up", meaning="with the outcome, to fit a model on patients")
        log.error("no-column", message, table.place(), name_it, Option("coefficients"), Option("hazard_ratios"), to_fit)


def _refuse_other_ratio(table: Table, column: str, log: Log) -> None:
    message = f'"{column}" holds odds or risk ratios, which are not hazard ratios.'
    fix = 'if the paper did fit a Cox model, head the column "HR".'
    log.error("wrong-measure", message, table.place(column=column), fix)


def _label_columns(table: Table, kinds: dict[str, str], numbers: list[str], log: Log) -> tuple[str, str | None]:
    columns = [column for column in table.headers if column not in numbers]
    named = _of_kind(kinds, "variable")
    label = next(iter(named or [column for column in columns if kinds[column] != "study"]), "")
    if not label:
        log.error("no-column", "No column names the variables.", table.place(), 'add one headed "Variable".')
        return "", None
    levels = _of_kind(kinds, "level") + _levels_beside(table, kinds, label, numbers)
    return label, next((column for column in levels if column != label), None)


def _levels_beside(table: Table, kinds: dict[str, str], label: str, numbers: list[str]) -> list[str]:
    """The next column, if it holds levels. One with a header of its own and a name in every row describes them."""
    order, part = list(table.headers), _as_printed_part(table)
    at = order.index(label)
    if at + 1 >= max(map(order.index, numbers), default=0) or (column := order[at + 1]) in numbers:
        return []
    is_unheaded = not table.headers[column].strip() or kinds[column] in ("variable", "unclear")
    has_bare_levels = any(row.at(at + 1) and not row.at(at) for row in part.body)
    return [column] if (is_unheaded or has_bare_levels) and holds_levels(part, at, at + 1) else []


def _as_printed_part(table: Table) -> Part:
    def row(texts: Iterable[str]) -> Row:
        return row_of([(text, range(column, column + 1)) for column, text in enumerate(texts)])

    return Part([row(table.headers.values())], list(map(row, zip(*map(table.cells, table.headers), strict=True))))


def _check_one_model(table: Table, kinds: dict[str, str], log: Log) -> None:
    named = _of_kind(kinds, "variable")
    if len({_words(table.headers[column]) for column in named}) < len(named):
        message = "The table is in two halves, side by side."
        log.error("two-halves", message, table.place(column=named[-1]), "move the right half under the left.")
    for column in _of_kind(kinds, "study"):
        if len(studies := {fold(cell): cell.strip() for cell in table.cells(column) if not is_missing(cell)}) > 1:
            message = (
                f"The rows come from several studies ({quoted(studies.values(), 3)}), so they are not one model: "
                "related factors would count twice, and no baseline would fit."
            )
            fix = 'keep the rows of one study, or use them all as the evidence of method = "effects".'
            log.error("several-studies", message, table.place(column=column), fix)
    for column in _of_kind(kinds, "measure"):
        for i, cell in enumerate(table.cells(column)):
            if _kind(cell) == "other ratio":
                message = f"{shown(cell)} is not a hazard ratio."
                log.error("bad-cell", message, table.place(i, column), "use a Cox model's table.")


def _row(
    table: Table, i: int, label: str, level: str | None, numbers: dict[str, str], competing: bool, log: Log
) -> PrintedRow:
    cells = {kind: _MARKS.sub("", table.cells(column)[i].strip()) for kind, column in numbers.items()}
    printed: dict[str, str] = {}
    is_ref, interval = False, None
    for kind, text in cells.items():
        try:
            if _marks_reference(text, kind):
                is_ref = True
            elif is_missing(text):
                continue
            elif kind == "coefficients":
                printed[kind] = _coefficient(text, table.decimal_in(numbers[kind]))
            else:
                printed[kind], interval = _ratio(text, table.decimal_in(numbers[kind]))
        except CellError as error:
            log.error("bad-cell", error.message, table.place(i, numbers[kind]), error.fix)
    name, place = table.cells(label)[i], table.place(i)
    state = table.cells(level)[i].strip() if level else ""
    beta, ratio = (float(printed[kind]) if kind in printed else None for kind in ("coefficients", "hazard_ratios"))
    if beta is not None and ratio is not None:
        _check_agreement(shown(f"{name} {state}"), printed["coefficients"], printed["hazard_ratios"], place, log)
    (indent, name), has_number = indent_of(name), bool(printed)
    is_null = any(cells.values()) and beta in (None, 0) and ratio in (None, 1)
    start = Label(i, name.strip(), state, indent, has_number, is_ref, is_null, is_blank=not any(cells.values()))
    return PrintedRow(place, start, start.text, beta, ratio, interval, competing)


def _marks_reference(text: str, kind: str) -> bool:
    if kind == "coefficients" and is_reference(text) and text.startswith("1"):
        message = f"{shown(text)} is the reference of a hazard ratio, in a column of coefficients."
        raise CellError(message, 'if the column holds hazard ratios, head it "HR".')
    return is_reference(re.sub(r"^0([.,]0+)?", "", text) if kind == "coefficients" else text)


def _coefficient(text: str, decimal: DecimalMark) -> str:
    """The number with the digits that were printed, which say how it was rounded."""
    parts = _COEFFICIENT.fullmatch(fold(text))
    if not parts or (number := as_number(parts[1] + parts[2], "," if "," in parts[2] else decimal)) is None:
        raise CellError(f"{shown(text)} cannot be read as a coefficient.", "type it as -0.39 or -0.39 (0.12).")
    return _as_printed(number, parts[2])


def _ratio(text: str, decimal: DecimalMark) -> tuple[str, tuple[float, float] | None]:
    estimate = parse_estimate(text, decimal)
    assert estimate
    if measure_of(estimate.measure) in ("OR", "RR", "SHR"):
        raise CellError(f"{shown(text)} is not a hazard ratio.", "use a Cox model's table.")
    if estimate.interval and not estimate.interval[0] <= estimate.value <= estimate.interval[1]:
        raise CellError(f"In {shown(text)}, the hazard ratio is outside its own interval.", "check the paper.")
    return _as_printed(estimate.value, fold(text)), estimate.interval


def _as_printed(number: float, text: str) -> str:
    # A spreadsheet turns 2.00 into 2, but no paper rounds a ratio to a whole number.
    digits = re.search(r"\d*[.,](\d+)|\d", text)
    fixed = f"{number:.{len(digits[1]) if digits and digits[1] else 1}f}"
    return fixed if float(fixed) == number else repr(number)


def _check_agreement(name: str, beta: str, ratio: str, place: Place, log: Log) -> None:
    if not ratio_fits_coefficient(ratio, beta):
        message = (
            f"{name} contradicts itself: a coefficient of {beta} is a hazard ratio of {exp(min(float(beta), 99)):.3g}, "
            f"and a hazard ratio of {ratio} is a coefficient of {ln(float(ratio)):.3g}."
        )
        log.error("contradiction", message, place, _CHECK)
