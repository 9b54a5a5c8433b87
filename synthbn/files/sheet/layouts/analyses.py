"""Univariable results, told from adjusted ones as papers do it: in columns side by side, or by a column of words."""

import re
from dataclasses import dataclass

from synthbn.files.cells import is_measure, is_missing
from synthbn.files.headers import field_name, field_of, level_in_header, measure_in
from synthbn.files.sheet.layouts.reshaping import column_for
from synthbn.files.table.reader import Table
from synthbn.model.problems import Log, quoted
from synthbn.model.text import fold

_CRUDE = re.compile(r"\b(?:uni-?varia(?:te|ble)|un-?adjusted|not adjusted|crude|uva?)\b")
_ADJUSTED = re.compile(r"\b(?:multi-?varia(?:te|ble)|(?<!not )(?<!un-)adjusted|mva?)\b")
_EITHER = re.compile(rf"[(\[]?(?:{_CRUDE.pattern}|{_ADJUSTED.pattern})(?: analys[ie]s| model)?[)\]]?")
_OF_ANALYSIS = re.compile(r"analysis|model|method|regression|adjustment|varia(?:te|ble)")
_IS_MULTIVARIABLE = re.compile(r"multi-?varia(?:te|ble) (?:analysis|model)\W*(?:y/n|yes/no)?\W*")
_QUALIFIED = re.compile(
    r"(.{0,200}?\S)[ ,_(\[]+((?:uni|multi)-?varia(?:te|ble)|(?:un)?adjusted|crude)[)\]]?", re.IGNORECASE
)
_AFTER_ESTIMATE = ("interval", "lower", "upper", "se", "p", "significant")
_RESULTS = ("estimate", *_AFTER_ESTIMATE)


@dataclass(frozen=True)
class _Column:
    name: str
    plain: str
    """Its header without the word for the analysis."""


def _is_crude(text: str) -> bool:
    return bool(_CRUDE.search(fold(text))) and not _ADJUSTED.search(fold(text))


def plain_name(header: str) -> str:
    """A header without the word for its analysis."""
    text = fold(header).replace("_", " ")
    return " ".join(_EITHER.sub("", text).split()).strip(",:-") if _EITHER.search(text) else fold(header)


def _by_analysis(table: Table, log: Log) -> tuple[dict[str, _Column], dict[str, _Column]]:
    """The univariable columns and the other results, by field."""
    crude: dict[str, _Column] = {}
    others: list[tuple[int, str, _Column]] = []
    heading, follows_crude = "", False
    for name, header in table.headers.items():
        heading = table.above.get(table.letters.get(name, "")) or heading
        text = fold(header).replace("_", " ")
        plain = plain_name(header)
        field, rank = field_of(plain) or ("", 0)
        if field not in _RESULTS or name in table.carried:
            follows_crude = False
            continue
        if _EITHER.search(text):
            is_crude = _is_crude(text)
        elif _EITHER.fullmatch(fold(heading)):
            is_crude = _is_crude(heading)
        else:
            is_crude = follows_crude and field in _AFTER_ESTIMATE and field not in crude
        follows_crude = is_crude and "estimate" in (field, *crude)
        if not is_crude:
            others.append((rank, field, _Column(name, plain)))
        elif (first := crude.setdefault(field, _Column(name, plain))).name != name:
            _clash(table, first.name, name, log)
    adjusted: dict[str, _Column] = {}
    is_qualified = any(column.plain != fold(table.headers[column.name]) for *_, column in others)
    for _, field, column in sorted(others, key=lambda other: other[0]):
        if (first := adjusted.setdefault(field, column)) is not column and (crude or is_qualified):
            _clash(table, first.name, column.name, log)
    return crude, adjusted


def _clash(table: Table, first: str, second: str, log: Log) -> None:
    message = f'Both "{first}" and "{second}" look like the same part of a result.'
    fix = 'start each name with "Univariable" or "Multivariable".'
    log.error("which-column", message, table.place(column=second), fix)


def one_analysis(table: Table, log: Log, with_univariable: bool) -> Table:
    """The table with one set of results, where it had univariable and adjusted ones side by side.

    A row with both gives its adjusted result, and `with_univariable` a second row for the other.
    """
    crude, adjusted = _by_analysis(table, log)
    if not crude and all(column.plain == fold(table.headers[column.name]) for column in adjusted.values()):
        return table

    def is_filled(columns: dict[str, _Column], i: int) -> bool:
        return any(not is_missing(table.cells(column.name)[i]) for column in columns.values())

    if crude and adjusted and _level_of(crude) != _level_of(adjusted):
        message = "The univariable and adjusted intervals are at different confidence levels."
        fix = 'take the level out of the headers, and type it in each cell, as in "90% CI 2 to 4.5".'
        log.error("which-level", message, table.place(), fix)
    rows, is_crude = [], []
    for i in range(len(table)):
        has_crude, has_adjusted = is_filled(crude, i), is_filled(adjusted, i)
        kinds = [False, True] if with_univariable and has_crude and has_adjusted else [has_crude and not has_adjusted]
        rows += [i] * len(kinds)
        is_crude += kinds
    used = {column.name for column in (*crude.values(), *adjusted.values())}
    cells = {name: table.cells(name)[rows].tolist() for name in table.headers if name not in used}
    origins = {name: [places[i] for i in rows] for name, places in table.origins.items() if name not in used}
    for field, named in (crude | adjusted).items():
        sources = [(i, (crude if only else adjusted).get(field)) for i, only in zip(rows, is_crude, strict=True)]
        cells[named.plain] = [_text(table, i, source, named) for i, source in sources]
        origins[named.plain] = [table.place(i, source.name) if source else None for i, source in sources]
    if crude:
        flag = column_for(table, "adjusted") or "adjusted"
        typed = cells.get(flag, [""] * len(rows))
        cells[flag] = ["no" if only else text for only, text in zip(is_crude, typed, strict=True)]
        names = quoted([column.name for column in crude.values()])
        message = f"The results in {names} are univariable."
        message += "" if with_univariable else " A row with no other result is marked as not adjusted."
        log.note("univariable", message, table.place())
    return table.reshaped(cells, rows, origins)


def _level_of(columns: dict[str, _Column]) -> float:
    return next(filter(None, (level_in_header(column.name) for column in columns.values())), 95)


def _text(table: Table, i: int, source: _Column | None, named: _Column) -> str:
    """A cell on its way to the column `named`, whose header may give another measure."""
    if source is None:
        return ""
    text: str = table.cells(source.name)[i].strip()
    measure = measure_in(source.plain)
    return f"{measure} {text}" if text[:1].isdigit() and measure not in ("", measure_in(named.plain)) else text


def mark_univariable(table: Table, log: Log) -> Table:
    """The long table with `adjusted` filled in where another column, or the variable's name, says univariable."""
    flag, variable = column_for(table, "adjusted") or "adjusted", column_for(table, "variable")
    words = {name: saying for name in table.headers if (saying := _crude_words(table, name))}
    names: dict[str, str] = {}
    if variable:
        names, crude = _unqualified(set(table.cells(variable)))
        words |= {variable: crude} if crude else {}
    measure = column_for(table, "measure") or ""
    measures = _crude_measures(set(table.cells(measure))) if measure else {}
    words |= {measure: set(measures)} if measures else {}
    if not words and not names:
        return table
    cells = {name: table.cells(name).tolist() for name in table.headers}
    flags = cells.setdefault(flag, [""] * len(table))
    for name, saying in words.items():
        for i, word in enumerate(cells[name]):
            if word in saying and is_missing(flags[i]):
                flags[i] = "no"
        message = f"Rows with {quoted(sorted(saying))} are univariable, and marked as not adjusted."
        log.note("univariable", message, table.place())
    if variable:
        cells[variable] = [names.get(text, text) for text in cells[variable]]
    if measures:
        cells[measure] = [measures.get(text, text) for text in cells[measure]]
    return table.reshaped(cells, range(len(table)), table.origins)


def _crude_measures(texts: set[str]) -> dict[str, str]:
    """The measure within each one such as `crude OR` or `cOR`. `cHR` may be cause-specific, and is not read."""
    plain = {text: plain_name(text) for text in texts if _is_crude(text)}
    plain |= {text: fold(text)[1:] for text in texts if fold(text) in ("cor", "crr", "uor", "urr", "uhr")}
    return {text: name for text, name in plain.items() if is_measure(name)}


def _crude_words(table: Table, column: str) -> set[str]:
    """The cells of a column that say that their row is univariable. A remark that mentions the word does not."""
    field, header = field_name(column), fold(column)
    field = "" if field == "model" else field
    if field not in ("", "adjusted_for"):
        return set()
    texts = set(table.cells(column))
    if _IS_MULTIVARIABLE.fullmatch(header):
        return {text for text in texts if fold(text) in ("no", "n")}
    if _OF_ANALYSIS.search(header) and not field:
        return set(filter(_is_crude, texts))
    # Elsewhere "UV" may be an exposure.
    said = {text for text in texts if len(text) > 3 and _EITHER.fullmatch(fold(text))}
    return set(filter(_is_crude, said)) if field or all(map(is_missing, texts - said)) else set()


def _unqualified(variables: set[str]) -> tuple[dict[str, str], set[str]]:
    """The name within each one such as `Age (univariate)`, and which of them are univariable."""
    parts = {text: split for text in variables if (split := _QUALIFIED.fullmatch(text.strip()))}
    crude = {text for text, split in parts.items() if _is_crude(split[2])}
    paired = {fold(parts[text][1]) for text in crude}
    # "Calcium (adjusted)" is a variable of its own, unless a crude calcium stands beside it.
    names = {
        text: split[1] for text, split in parts.items() if fold(split[2]) != "adjusted" or fold(split[1]) in paired
    }
    return names, crude
