"""A row for each study, and a column or a group of columns for each variable."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import prod
from statistics import median

from synthbn.files.cells import (
    CellError,
    is_missing,
    log_measure,
    parse_estimate,
    parse_verdict,
    refuse_excel_error,
    shown,
)
from synthbn.files.header_words import header_words, hint_in
from synthbn.files.headers import COUNTS, field_name, field_of, key, measure_in
from synthbn.files.sheet.layouts.analyses import plain_name
from synthbn.files.sheet.layouts.asking import Asker
from synthbn.files.sheet.layouts.contents import likely_counts, likely_estimate
from synthbn.files.sheet.layouts.reshaping import Entry, column_for, filled, lengthened, spare_columns
from synthbn.files.sheet.layouts.wide_cells import ABOUT_PATIENT, ABOUT_STUDY, Kind, kind_of, words
from synthbn.files.table.reader import Table
from synthbn.model.outcome_names import outcome_key
from synthbn.model.problems import Log, Place, quoted, suggest
from synthbn.model.text import fold, listed

_RESULTS = {"significant", "p", "estimate", "lower", *COUNTS}
_SURE: set[Kind] = {"plus", "verdict", "p", "ratio"}
_MINUS = {
    "better": {"significant": "yes", "direction": "-"},
    "not significant": {"significant": "no"},
    "not reported": {},
}
_RESULT_WORDS = re.compile(r"(not |non-?)?significant|(yes|no|ns|sig) ?[(,;]|[↑↓✓✔]|.{0,40}\b(p ?[=<]|[ohr]r[ =:]+\d)")
_SLOT = re.compile(r"(?:(?:risk |prognostic )?(?:factor|variable|predictor|exposure|covariate|marker) )?(?:no )?\d+")
_OF_NAME = {"name", "of", "risk", "prognostic", "factor", "variable", "predictor", "exposure", "covariate", "marker"}
_LEADING = {"estimate", "interval", "lower", "upper", "se", "p", "significant", "comparison"}
"""The parts that may stand before a variable's name. `N stage` is no number of patients."""
Group = dict[str, tuple[str, str]]
"""By field, the column and the words of its header that name the field."""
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


def _splits(header: str) -> Iterator[tuple[str, str, bool]]:
    """Each way to read a header as a name and a part, and whether the part leads: `Age HR`, then `HR (95% CI) Age`."""
    gaps = list(re.finditer(r"(?<=\S)[\s_:,.(-]+|(?<=[a-zA-Z])(?=\d+$)", header))
    for gap in gaps:
        end = header[gap.end() :]
        yield header[: gap.start()], end.removesuffix(")") if end.count(")") > end.count("(") else end, False
    for gap in reversed(gaps):
        name = header[gap.end() :].removeprefix("for ")
        yield name.removesuffix(")") if name.count(")") > name.count("(") else name, header[: gap.start()], True


def _groups(table: Table, spare: list[str], log: Log) -> dict[str, Group]:
    """By variable, its columns."""
    groups: dict[str, Group] = {}
    names: dict[str, str] = {}
    led: dict[str, str] = {}
    for column in spare:
        for name, part, leads in _splits(table.headers[column].strip()[:200]):
            field = part_of(part.replace("_", " "))
            if field and name and (not leads or field in _LEADING or _SLOT.fullmatch(header_words(name))):
                group = groups.setdefault(names.setdefault(key(name), name), {})
                if group.setdefault(field, (column, part))[0] != column:
                    message = f'Both "{group[field][0]}" and "{column}" look like the {field} of "{name}".'
                    fix = "keep one, or give each result a row."
                    log.error("which-column", message, table.place(column=column), fix)
                led |= {column: part} if leads else {}
                break

    def is_whole_name(group: Group) -> bool:
        """A lone `HR status` or `p53` is a variable, unless other columns begin in the same way."""
        (column, part), *others = group.values()
        if not others and ("lower" in group or log_measure(part) == ""):
            return True  # "Weight lb", "TGF beta"
        is_alone = column in led and not others and "ci" not in header_words(part).split()
        return is_alone and (list(led.values()).count(part) < 2 or (part.isalpha() and len(part) == 1))

    return {name: group for name, group in groups.items() if _is_group(table, group) and not is_whole_name(group)}


def _slot_names(table: Table, groups: dict[str, Group], log: Log) -> dict[str, str]:
    """For each numbered slot, such as `Factor 1`, the column in which a study says what it holds."""
    columns = {}
    for slot in (name for name in groups if _SLOT.fullmatch(header_words(name))):
        number = header_words(slot).split()[-1]
        naming = [c for c in spare_columns(table) if set(header_words(c).split()) - _OF_NAME == {number}]
        if naming:
            columns[slot] = max(naming, key=lambda column: "name" in header_words(column))
        elif slot.isdigit() or number == "1":
            message = f'No column says which variable "{next(iter(groups[slot].values()))[0]}" is about.'
            log.error("no-column", message, table.place(), f'add a column "Name {slot}".')
    return columns


def _is_group(table: Table, group: Group) -> bool:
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
    if not kinds["blank"] and all(map(str.isdigit, filled(table, column))):
        return True  # 0 and 1 for every study is how its design is coded
    # Every study has a design, but few variables are tested by all.
    is_full = not kinds["blank"] and not kinds["minus"]
    alike = sum(bool(other["word"]) for other in candidates.values())
    return (is_full and everywhere != {"word"}) or (bool(kinds["word"]) and alike * 2 <= len(candidates))


def _choose(table: Table, kinds: Kinds, grouped: list[str], ask: Asker) -> list[str]:
    """The variables, of the groups and the bare columns."""
    model, log = ask.model, ask.log
    if given := listed(ask.given.get("variables", ())):
        names = {key(name): name for name in (*kinds, *grouped)}
        for name in (name for name in given if key(name) not in names):
            message = f'The sheet has no column "{name}".'
            log.error("no-column", message, ask.place("variables"), suggest(name, names.values()))
        log.stop_on_errors()
        return [name for k, name in names.items() if k in map(key, given)]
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
    sure = [*grouped, *(column for column in candidates if column not in doubtful)]
    for column in doubtful:
        example = next(text for text in table.cells(column) if text.strip())
        message = f'"{column}", with cells such as {shown(example)}, could be a variable or could describe the study.'
        fix = (
            f'list the variables. Or rename it: "{column} significant", "{column} p" or "{column} HR" '
            f'for a variable, "study {column}" if not.'
        )
        answers = [ask.answer({"variables": sure}, "if only these are variables")] if sure else []
        answers.append(ask.answer({"variables": [*sure, *doubtful]}, "if all these are"))
        log.error(
            "which-variables", message, table.place(column=column), fix, *(answers if column == doubtful[-1] else ())
        )
    return sure


def _holds_only_results(kinds: Counter[Kind]) -> bool:
    """Beside a study's own features, such as numbers, NS may be "not stated"."""
    return bool(kinds.keys() & {"verdict", "p", "ratio"}) and not kinds.keys() & {"text", "number", "interval"}


@dataclass(frozen=True)
class _Style:
    """How the sheet as a whole uses the marks that have several meanings."""

    minus: str
    has_ratios: bool
    has_fractions: bool


def _style(table: Table, kinds: Kinds, ask: Asker) -> _Style:
    seen, log = set[Kind]().union(*kinds.values()), ask.log
    minus = ask.choice("minus", tuple(_MINUS))
    if not minus and "minus" in seen:
        minus = "better" if "plus" in seen else ""
        verdicts = [
            text for column in kinds for text in table.cells(column) if kind_of(text, "") in ("word", "verdict")
        ]
        # A sheet that has no other way to say "not significant" may say it with a dash.
        if all(map(parse_verdict, verdicts)) and (minus or verdicts):
            column = next(column for column in kinds if kinds[column]["minus"])
            log.error(
                "minus-meaning",
                '"-" could mean a significantly better outcome, no significant result, or not reported.',
                table.place([kind_of(text, "") for text in table.cells(column)].index("minus"), column),
                "type NS for no significant result, or say which.",
                *(ask.answer({"minus": meaning}, "") for meaning in _MINUS),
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


def _group_entries(table: Table, name: str, group: Group, names: str = "") -> list[Entry]:
    """In a numbered slot, the column `names` has each row's variable."""
    entries = []
    cells = {field: table.cells(column) for field, (column, _) in group.items()}
    measure = measure_in(group["estimate"][1].replace("_", " ")) if "estimate" in group else ""
    for i in range(len(table)):
        own: dict[str, tuple[str, Place]] = {
            field: (texts[i], table.place(i, group[field][0])) for field, texts in cells.items() if texts[i].strip()
        }
        if places := [place for text, place in own.values() if not is_missing(text)]:
            if measure and "estimate" in own:
                own.setdefault("measure", (measure, own["estimate"][1]))
            entries.append((i, own | {"variable": (table.cells(names)[i] if names else name, places[0])}))
        elif names and not is_missing(table.cells(names)[i]):
            entries.append((i, {"variable": (table.cells(names)[i], table.place(i, names))}))
    return entries


def by_outcome(table: Table, log: Log) -> Table:
    """Columns such as `OS HR` and `PFS HR` are outcomes and not variables. Each gets a row."""
    groups = _groups(table, spare_columns(table), Log())
    are_outcomes = all(outcome_key(name).endswith("survival") or outcome_key(name) == "death" for name in groups)
    if not groups or not are_outcomes or any(column_for(table, field) for field in _RESULTS):
        return table
    groups = _groups(table, spare_columns(table), log)
    log.note("layout", f"Layout: columns for each outcome. The outcomes are {quoted(groups)}.", table.place())
    variable = column_for(table, "variable") or ""
    entries = [
        (i, own | {"outcome": (name, own["variable"][1])})
        for name, group in groups.items()
        for i, own in _group_entries(table, "", group, variable)
        if len(own) > 1
    ]
    used = [column for group in groups.values() for column, _ in group.values()]
    long = lengthened(table, used, sorted(entries, key=lambda entry: entry[0]), log)
    return long if variable else replace(long, carried=long.carried | {"variable"})


def _is_own_result(table: Table, column: str) -> bool:
    """Whether a column holds a result of the row as a whole, as in the long layout."""
    return column not in table.carried and field_name(plain_name(column)) in _RESULTS


def from_wide(table: Table, ask: Asker) -> Table | None:
    """The long table, or None if no column is a variable's."""
    log = ask.log
    spare = [column for column in spare_columns(table) if not field_of(plain_name(column)) or column in table.carried]
    groups = _groups(table, spare, log)
    slots = _slot_names(table, groups, log)
    taken = {column for group in groups.values() for column, _ in group.values()} | set(slots.values())
    kinds = {column: _kinds(table, column) for column in spare if column not in taken}
    own = {field_name(plain_name(column)) for column in table.headers if _is_own_result(table, column)}
    sure = [column for column, held in kinds.items() if held.keys() & _SURE or held["interval"]]
    # `HR pooled` may stand beside a row's own `HR`, and a wide sheet may have one `p` for its whole model.
    is_long = bool(own - {"p", "significant"}) or (bool(own) and not groups and len(sure) < 2)
    # One column of ratios beside one such as `exposure` is an estimate under an unknown name.
    is_single = not groups and sum(map(_looks_like_results, kinds.values())) == 1 and "estimate" not in ask.settled
    is_long |= is_single and bool(likely_estimate(table)) and any(hint_in(column) == "variable" for column in kinds)
    is_long |= "variable" in ask.settled or (not groups and not sure and bool(likely_counts(table)))
    if is_long and "variables" not in ask.given:
        return None
    chosen = _choose(table, kinds, list(groups), ask)
    if not chosen:
        log.stop_on_errors()
        return None
    bare = {name: kinds[name] for name in chosen if name in kinds}
    groups = {name: groups[name] for name in chosen if name in groups}
    used = [*bare, *(column for group in groups.values() for column, _ in group.values()), *slots.values()]
    rest = [column for column in spare if column not in used]
    others = f" Not read as variables: {quoted(rest, most=200)}." if rest else ""
    message = f"Layout: wide, with a row for each study. The variables are {quoted(chosen, most=200)}.{others}"
    log.note("layout", message, table.place(), "if that is wrong, list the variables among the names of columns.")
    for column in used:
        table.claim(column, log)
    style = _style(table, bare, ask)
    entries = [entry for column in bare for entry in _bare_entries(table, column, style, log)]
    entries += [
        entry for name, group in groups.items() for entry in _group_entries(table, name, group, slots.get(name, ""))
    ]
    return lengthened(table, used, sorted(entries, key=lambda entry: entry[0]), log)
