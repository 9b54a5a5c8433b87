"""A row for each study, and a column or a group of columns for each variable."""

import re
from collections import Counter
from dataclasses import dataclass
from math import prod
from statistics import median

from synthbn.files.cells import CellError, is_missing, parse_estimate, parse_verdict, refuse_excel_error, shown
from synthbn.files.headers import COUNTS, field_name, field_of, key, measure_in
from synthbn.files.sheet.layouts.reshaping import Entry, column_for, lengthened
from synthbn.files.sheet.layouts.wide_cells import ABOUT_PATIENT, ABOUT_STUDY, Kind, kind_of, words
from synthbn.files.table.reader import Table
from synthbn.model.problems import Log, Place, quoted, suggest
from synthbn.model.spec import Model
from synthbn.model.text import fold

_RESULTS = {"significant", "p", "estimate", "lower", *COUNTS}
_SURE: set[Kind] = {"plus", "verdict", "p", "ratio"}
_MINUS = {
    "better": {"significant": "yes", "direction": "-"},
    "not significant": {"significant": "no"},
    "not reported": {},
}
_RESULT_WORDS = re.compile(r"(not |non-?)?significant|(yes|no|ns|sig) ?[(,;]|[↑↓✓✔]|.{0,40}\b(p ?[=<]|[ohr]r[ =:]+\d)")
_LIST_THEM = "in the model file, list the columns that are variables: [columns] variables = [...]"
Kinds = dict[str, Counter[Kind]]


def part_of(header: str) -> str:
    """The field that this would be, after a variable's name."""
    field = field_name(header)
    return "" if field in ("study", "year", "cohort", "variable") else field


def _kinds(table: Table, column: str) -> Counter[Kind]:
    decimal = table.decimal_in(column)
    return Counter(kind_of(text, decimal) for text in table.cells(column))


def _looks_like_results(kinds: Counter[Kind]) -> bool:
    others = kinds["text"] + kinds["number"]
    return (
        bool(kinds.keys() & _SURE)
        or kinds.total() - kinds["blank"] - kinds["minus"] > 2 * others
        or set(kinds) - {"blank"} == {"minus"}
    )


def has_results(table: Table) -> bool:
    return any(_looks_like_results(_kinds(table, column)) for column in table.headers if not field_of(column))


def _groups(table: Table, spare: list[str], log: Log) -> dict[str, dict[str, tuple[str, str]]]:
    """By variable and field, the column and the end of its name: `Age HR` is age's estimate."""
    groups: dict[str, dict[str, tuple[str, str]]] = {}
    names: dict[str, str] = {}
    for column in spare:
        header = table.headers[column].strip()[:200]
        ends = ((header[: gap.start()], header[gap.end() :]) for gap in re.finditer(r"(?<=\S)[\s_:,.(-]+", header))
        for name, end in ends:
            end = end.removesuffix(")") if end.count(")") > end.count("(") else end
            if field := part_of(end.replace("_", " ")):
                group = groups.setdefault(names.setdefault(key(name), name), {})
                if group.setdefault(field, (column, end))[0] != column:
                    message = f'Both "{group[field][0]}" and "{column}" look like the {field} of "{name}".'
                    fix = "keep one, or give each result a row."
                    log.error("which-column", message, table.place(column=column), fix)
                break
    return {name: group for name, group in groups.items() if _is_group(table, group)}


def _is_group(table: Table, group: dict[str, tuple[str, str]]) -> bool:
    """A lone "Resting HR" with yes and no under it is a variable's whole name."""
    (first, _), *others = group.values()
    beyond_verdicts = _kinds(table, first).keys() - {"word", "verdict", "plus", "minus", "blank"}
    return bool(group.keys() & _RESULTS and (others or "significant" in group or beyond_verdicts))


def _is_doubtful(table: Table, column: str, candidates: Kinds) -> bool:
    """Whether a column with no sure result in it could as well describe the study."""
    kinds, everywhere = candidates[column], set[Kind]().union(*candidates.values())
    if kinds.keys() & _SURE:
        return False
    if kinds["interval"]:  # A median with its range is written as a ratio is, but is seldom centred on the log scale.
        decimal = table.decimal_in(column)
        texts = [text for text in table.cells(column) if kind_of(text, decimal) == "interval"]
        ratios = [ratio for text in texts if (ratio := parse_estimate(text, decimal))]
        skews = [abs(prod(ratio.interval) / ratio.value**2 - 1) for ratio in ratios if ratio.interval]
        return not skews or median(skews) > 0.15 or median(ratio.value for ratio in ratios) > 15
    if kinds["fraction"] and "p" not in everywhere and "verdict" not in everywhere:
        return True
    if ABOUT_PATIENT.search(words(column)):
        return False
    # Every study has a design, but few variables are tested by all.
    is_full = not kinds["blank"] and not kinds["minus"]
    alike = sum(bool(other["word"]) for other in candidates.values())
    return (is_full and everywhere != {"word"}) or (bool(kinds["word"]) and alike * 2 <= len(candidates))


def _choose(table: Table, kinds: Kinds, grouped: list[str], model: Model | None, log: Log) -> list[str]:
    """The variables, of the groups and the bare columns."""
    if model and (listed := model.spec.columns.get("variables")):
        names = {key(name): name for name in (*kinds, *grouped)}
        for name in (name for name in listed if key(name) not in names):
            message = f'The sheet has no column "{name}".'
            log.error("no-column", message, model.at("columns", "variables"), suggest(name, names.values()))
        log.stop_on_errors()
        return [name for k, name in names.items() if k in map(key, listed)]
    known = {key(name) for v in model.variables.values() for name in (v.name, *v.aliases)} if model else set()
    candidates = {column: held for column, held in kinds.items() if _looks_like_results(held)}
    described = [c for c in candidates if ABOUT_STUDY.search(words(c)) and key(c) not in known]
    doubtful = [column for column in described if _holds_only_results(candidates[column])]
    candidates = {column: held for column, held in candidates.items() if column not in described}
    for column, held in candidates.items():
        is_mostly_text = held["text"] * 2 > held.total() - held["blank"]
        is_odd = is_mostly_text or (len(grouped) >= len(candidates) and not held.keys() & _SURE)
        if (key(column) not in known or held["interval"]) and (is_odd or _is_doubtful(table, column, candidates)):
            doubtful.append(column)
    # Results in words that cannot be read must not pass for a description either.
    unread = [c for c in kinds if c not in candidates and kinds[c]["text"] and not ABOUT_STUDY.search(words(c))]
    doubtful += [c for c in unread if any(_RESULT_WORDS.match(fold(text)) for text in table.cells(c))]
    for column in doubtful:
        example = next(text for text in table.cells(column) if text.strip())
        message = f'"{column}", with cells such as {shown(example)}, could be a variable or could describe the study.'
        fix = (
            f'{_LIST_THEM}. Or rename it: "{column} significant", "{column} p" or "{column} HR" '
            f'for a variable, "study {column}" if not.'
        )
        log.error("which-variables", message, table.place(column=column), fix)
    return [*grouped, *(column for column in candidates if column not in doubtful)]


def _holds_only_results(kinds: Counter[Kind]) -> bool:
    """Beside a study's own features, such as numbers, NS may be "not stated"."""
    return bool(kinds.keys() & {"verdict", "p", "ratio"}) and not kinds.keys() & {"text", "number", "interval"}


@dataclass(frozen=True)
class _Style:
    """How the sheet as a whole uses the marks that have several meanings."""

    minus: str
    has_ratios: bool
    has_fractions: bool


def _style(table: Table, kinds: Kinds, model: Model | None, log: Log) -> _Style:
    seen = set[Kind]().union(*kinds.values())
    minus = fold(model.spec.columns.get("minus", ("",))[0]) if model else ""
    if model and minus and minus not in _MINUS:
        message = f'"{minus}" is no meaning of "-".'
        log.error("not-a-choice", message, model.at("columns", "minus"), suggest(minus, _MINUS))
        log.stop_on_errors()
    if not minus and {"plus", "minus"} <= seen:
        minus = "better"
        if not any(
            kind_of(t, "") in ("word", "verdict") and not parse_verdict(t) for c in kinds for t in table.cells(c)
        ):
            column = next(column for column in kinds if kinds[column]["minus"])
            log.error(
                "minus-meaning",
                '"-" could mean a significantly better outcome, no significant result, or not reported.',
                table.place([kind_of(text, "") for text in table.cells(column)].index("minus"), column),
                f"type NS for no significant result, or set minus under [columns] to one of {quoted(_MINUS)}.",
            )
    if "minus" in seen:
        meaning = "significant, with a better outcome" if minus == "better" else minus or "not reported"
        log.note("minus-meaning", f'"-" was read as {meaning}.', table.place())
    return _Style(minus, bool(seen & {"ratio", "interval", "number"}), "fraction" in seen)


def _bare_cell(text: str, kind: Kind, style: _Style) -> dict[str, str]:
    refuse_excel_error(text)
    if kind in ("blank", "minus"):
        return _MINUS.get(style.minus, {}) if kind == "minus" else {}
    if kind == "plus":
        return {"significant": "yes", "direction": "" if style.minus == "not significant" else "+"}
    if kind == "word" and text[0].isdigit() and (style.has_fractions or style.has_ratios):
        raise CellError(f"{shown(text)} could be a verdict, a p value or a ratio.", "type yes, no, p=1 or HR 1.")
    if kind in ("word", "verdict"):
        return {"significant": text}
    if kind == "number" or (kind == "fraction" and style.has_ratios):
        raise CellError(f"{shown(text)} does not say what it is.", f"type p={text} or HR {text}, or add an interval.")
    if kind == "text":
        raise CellError(f"{shown(text)} cannot be read as a result.", "type yes, NS, p=0.03 or HR 2.0 (1.0-4.0).")
    return {"p" if kind in ("p", "fraction") else "estimate": text}


def _bare_entries(table: Table, column: str, style: _Style, log: Log) -> list[Entry]:
    entries = []
    for i, text in enumerate(table.cells(column)):
        try:
            own = _bare_cell(text.strip(), kind_of(text, table.decimal_in(column)), style)
        except CellError as error:
            log.error("bad-cell", error.message, table.place(i, column), error.fix)
            own = {"significant": ""}
        if own:
            place = table.place(i, column)
            entries.append((i, {field: (value, place) for field, value in (own | {"variable": column}).items()}))
    return entries


def _group_entries(table: Table, name: str, group: dict[str, tuple[str, str]]) -> list[Entry]:
    entries = []
    cells = {field: table.cells(column) for field, (column, _) in group.items()}
    measure = measure_in(group["estimate"][1].replace("_", " ")) if "estimate" in group else ""
    for i in range(len(table)):
        own: dict[str, tuple[str, Place]] = {
            field: (texts[i], table.place(i, group[field][0])) for field, texts in cells.items() if texts[i].strip()
        }
        if filled := [place for text, place in own.values() if not is_missing(text)]:
            if measure and "estimate" in own:
                own.setdefault("measure", (measure, own["estimate"][1]))
            entries.append((i, own | {"variable": (name, filled[0])}))
    return entries


def from_wide(table: Table, model: Model | None, log: Log) -> Table:
    """The long table, or the table as it is if it has no column for any variable."""
    spare = [column for column in table.headers if not field_of(column)]
    groups = _groups(table, spare, log)
    taken = {column for group in groups.values() for column, _ in group.values()}
    kinds = {column: _kinds(table, column) for column in spare if column not in taken}
    if any(column_for(table, field) for field in _RESULTS) and not groups:
        return table  # A long sheet that lacks its column of variables.
    chosen = _choose(table, kinds, list(groups), model, log)
    if not chosen:
        log.stop_on_errors()
        return table
    bare = {name: kinds[name] for name in chosen if name in kinds}
    groups = {name: groups[name] for name in chosen if name in groups}
    used = [*bare, *(column for group in groups.values() for column, _ in group.values())]
    rest = [column for column in spare if column not in used]
    others = f" Not read as variables: {quoted(rest, most=200)}." if rest else ""
    message = f"Layout: wide, with a row for each study. The variables are {quoted(chosen, most=200)}.{others}"
    log.note("layout", message, table.place(), f"if that is wrong, {_LIST_THEM}.")
    for column in used:
        table.claim(column, log)
    style = _style(table, bare, model, log)
    entries = [entry for column in bare for entry in _bare_entries(table, column, style, log)]
    entries += [entry for name, group in groups.items() for entry in _group_entries(table, name, group)]
    return lengthened(table, used, sorted(entries, key=lambda entry: entry[0]), log)
