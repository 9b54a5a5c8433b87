"""From the rows of a paper's table to a model file's variables and terms."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from math import log as ln
from typing import Any

from synthbn.files.articles import labels
from synthbn.files.articles.labels import BY_HAND, Measurement
from synthbn.files.articles.levels import arrange
from synthbn.files.cells import CellError, shown
from synthbn.methods.cox.printed.table import PrintedRow
from synthbn.model.answers import FILL_IN, Option
from synthbn.model.problems import Log, Place, quoted
from synthbn.model.text import fold
from synthbn.model.toml_text import toml_key, toml_value

_PRODUCT = re.compile(r" ?[×*] ?| x ")
_SQUARE = re.compile(r"(.+?)(?:(?<!m)²| ?\^ ?2|[ ,-]+squared)", re.IGNORECASE)
_SWITCH = re.compile(r"(.+?)[ ,(]+(?:if )?(un|not )?treated\)?", re.IGNORECASE)
_BASELINE = re.compile(
    r"(s0|baseline (survival|hazard)|cent(re|er) ?\(|mean (sum|linear predictor))(?!\w).*|cent(re|er)"
)
_NO_YES = ("No", "Yes")
_BANDS = 'Bands that cover the range in which the equation holds, such as ["30 to <50", "50 to <75"].'
_ASSUMED = (
    'Read as yes/no. If the paper gives this effect per unit of a number, add "per 1" to its row and draft again.'
)
# A yes/no factor seldom has so small an effect, or is known so exactly. Both are on the scale of ln HR.
_SMALL, _NARROW = 0.11, 0.25


@dataclass(frozen=True)
class DraftVariable:
    """With no `states`, the user is to give them."""

    states: tuple[str, ...] | None
    unit: str = ""
    remark: str = ""

    @property
    def section_keys(self) -> dict[str, object]:
        return {"states": self.states or FILL_IN} | ({"unit": self.unit} if self.unit else {})


@dataclass
class Draft:
    """`tables` are those of the outcome."""

    variables: dict[str, DraftVariable] = field(default_factory=dict)
    tables: dict[str, dict[str, Any]] = field(default_factory=dict)
    rows: list[dict[str, Any]] = field(default_factory=list)
    """How each row was understood."""
    measured: dict[str, Measurement] = field(default_factory=dict)
    """The terms in a number, by folded term."""
    indicators: dict[str, Place] = field(default_factory=dict)
    competing: bool = False
    """Whether the ratios are of subdistribution hazards."""

    def declare(self, name: str, variable: DraftVariable) -> str:
        """The name as first spelt. Only a number may have several rows."""
        first = next((known for known in self.variables if fold(known) == fold(name)), name)
        if first in self.variables and (self.variables[first].states or variable.states):
            fix = "keep the rows of one model, and put a variable's levels together under one reference."
            raise CellError(f"{shown(name)} is in the table twice.", fix)
        self.variables.setdefault(first, variable)
        return first

    def add(self, term: str, state: str, row: PrintedRow, meaning: str) -> None:
        if any(fold(known["term"]) == fold(term) and known["state"] == state for known in self.rows):
            raise CellError(f"{shown(row.label)} is in the table twice.", "keep the rows of one model.")
        heading, value = _kept(row)
        table = self.tables.setdefault(heading, {})
        table[term] = {**table.get(term, {}), state: value} if state else value
        understood = {"row": row.place.row, "term": term, "state": state, "meaning": meaning}
        self.rows.append(understood | {"coefficient": row.coefficient, "hazard_ratio": row.ratio})

    def leave_open(self, term: str, row: PrintedRow, meaning: str) -> None:
        self.add(term, "", row, meaning)
        self.tables[_kept(row)[0]][term] = FILL_IN


def _kept(row: PrintedRow) -> tuple[str, float | None]:
    """A coefficient has more digits that matter than a ratio, so it is the one that is kept."""
    return ("hazard_ratios", row.ratio) if row.coefficient is None else ("coefficients", row.coefficient)


@dataclass
class Group:
    """A variable with its levels, each in its row's `label`."""

    name: str
    reference: str
    place: Place
    rows: list[PrintedRow] = field(default_factory=list)


def _entries(rows: list[PrintedRow], log: Log) -> list[Group | PrintedRow]:
    entries: dict[object, Group | PrintedRow] = {}
    for term in arrange([row.start for row in rows]):
        row = replace(rows[term.index], label=term.label)
        if term.level and term.variable:
            key = fold(term.variable), fold(term.reference)
            group = entries.setdefault(key, Group(term.variable, term.reference, row.place))
            assert isinstance(group, Group)
            group.rows.append(row)
        elif row.start.is_blank and row.label and not term.level:
            log.note("heading-row", f"{shown(row.label)} has no number, so it was read as a heading.", row.place)
        else:
            entries[term] = row
        if term.is_assumed:
            message = f"With no indents to go by, {shown(term.level)} was read as a level of {shown(term.variable)}."
            log.warn("assumed-level", message, row.place, 'if it is not, put the levels in a column "Level".')
    return list(entries.values())


def draft_terms(rows: list[PrintedRow], place: Place, log: Log) -> Draft:
    draft, entries = Draft(), _entries(rows, log)
    # Products and squares come last, as they refer to the other rows.
    for entry in sorted(entries, key=lambda entry: isinstance(entry, PrintedRow) and _is_compound(entry.label)):
        try:
            if isinstance(entry, Group):
                _add_levels(draft, entry)
            else:
                _add_single(draft, entry, log)
        except CellError as error:
            log.error("bad-cell", error.message, entry.place, error.fix)
    log.stop_on_errors()
    if not draft.rows:
        fix = "paste the model's rows under the column names."
        log.error("no-numbers", "The table has no row with a number.", place, fix)
    for table in draft.tables.values():
        for term in (term for term, value in table.items() if term.endswith(" * treated") and len(value) < 2):
            log.error("missing-row", f'"{term}" needs a row for the treated and one for the untreated.', place, BY_HAND)
    _warn_of_exclusive(draft.indicators, log)
    if assumed := [name for name in draft.indicators if not labels.is_condition(name)]:
        message = (
            f"The table does not say whether these are yes/no or per unit: {quoted(assumed, len(assumed))}. "
            "Each was read as yes/no."
        )
        fix = 'check the paper, and add "per 1" to the row of a number. "(yes/no)" confirms a factor.'
        log.warn("assumed-kind", message, draft.indicators[assumed[0]], fix)
    log.stop_on_errors()
    draft.competing = any(row.is_subdistribution for row in rows)
    draft.rows.sort(key=lambda row: row["row"])
    return draft


def _is_compound(label: str) -> bool:
    return bool(_PRODUCT.search(re.sub(r"[×*x] ?10", "", label)) or _SQUARE.fullmatch(label))


def _add_levels(draft: Draft, group: Group) -> None:
    rows, reference = group.rows, _reference(group)
    others = [row for row in rows if fold(row.label) != fold(reference)]
    if lacking := [row.label for row in others if not row.has_number]:
        raise CellError(f"{quoted(lacking)} of {shown(group.name)} has no number.", "add it, or delete the row.")
    if not others or any(row.has_number and not row.start.is_null for row in rows if row not in others):
        message = f"The reference of {shown(group.name)} must have no effect, and another level must have one."
        raise CellError(message, "check which row is the reference.")
    number = None if _is_compound(group.name) else labels.measurement(group.name)
    if _is_compound(group.name) or (number and number.is_logged):
        raise CellError(f"{shown(group.name)} is an interaction with levels.", BY_HAND)
    named_as = number or Measurement(group.name)
    name = draft.declare(named_as.name, DraftVariable((reference, *(row.label for row in others)), named_as.unit))
    for row in others:
        draft.add(name, row.label, row, f"vs {reference}")


def _reference(group: Group) -> str:
    rows = group.rows
    if reference := group.reference or (labels.opposite(rows[0].label) if len(rows) == 1 else None):
        return reference
    raise CellError(
        f"It is not clear what {quoted(row.label for row in rows)} of {shown(group.name)} are compared with.",
        'give the variable one row with "Ref" as its number. If these are separate yes/no factors, delete the heading.',
    )


def _add_single(draft: Draft, row: PrintedRow, log: Log) -> None:
    label = row.label
    if not label:
        if row.has_number:
            raise CellError("This row names no variable.", "add its name.")
    elif labels.is_intercept(label):
        message = f"A Cox model has no {shown(label)}, so this is another kind of model, such as a logistic one."
        raise CellError(message, "use a Cox model's table.")
    elif _BASELINE.fullmatch(fold(label)):
        message = f"{shown(label)} is not a factor, and was not used."
        log.warn("unused-row", message, row.place, "give it as an option.", Option("survival"), Option("centre"))
    elif row.start.is_reference or labels.split_reference(row.start.text)[1] == "":
        message = f"{shown(label)} is a reference, but of which variable is not clear."
        raise CellError(message, "put the variable's name in a row above its levels, or in a column beside them.")
    elif not row.has_number:
        message = f"{shown(label)} has no number, so it is not in the model."
        log.warn("unused-row", message, row.place, "check the paper.")
    elif _is_compound(label):
        _add_compound(draft, row, log)
    elif (switch := _SWITCH.fullmatch(label)) and (number := _number(switch[1], row.place, log)):
        if "treated" not in draft.variables or draft.variables["treated"].states != _NO_YES:
            draft.declare("treated", DraftVariable(_NO_YES))
        _add_number(draft, number, row, "No" if switch[2] else "Yes")
    elif number := _number(label, row.place, log):
        _add_number(draft, number, row)
    else:
        _add_bare(draft, row, log)


def _add_bare(draft: Draft, row: PrintedRow, log: Log) -> None:
    """A row that gives neither a step nor a whole comparison."""
    label = row.label
    if pair := labels.unordered_pair(label):
        _add_pair(draft, pair, row, log)
    elif labels.split_reference(label)[1]:
        message = f"{shown(label)} names its reference, but not the level that is compared with it."
        raise CellError(message, 'write it as in "Smoking: current vs never".')
    elif fold(label) in ("sex", "gender", "race", "ethnicity", "stage", "grade"):
        message = f"{shown(label)} does not say which level is compared with which."
        raise CellError(message, 'write it as in "Sex: Male vs Female" or "Stage per 1".')
    elif not labels.is_condition(label) and (labels.hints_at_number(label) or _is_like_a_slope(row)):
        _add_undecided(draft, row, log)
    else:
        name = draft.declare(label, DraftVariable(_NO_YES, remark="" if labels.is_condition(label) else _ASSUMED))
        draft.indicators[name] = row.place
        draft.add(name, "Yes", row, "vs No")


def _number(label: str, place: Place, log: Log) -> Measurement | None:
    if (number := labels.measurement(label)) is None and labels.is_usually_measured(label):
        message = f"{shown(label)} was read as a number, with its effect per 1 unit."
        fix = f'if the paper means otherwise, write "{label} per 10" or "{label} >= 65".'
        log.warn("assumed-kind", message, place, fix)
        return Measurement(label)
    if number and not number.name:
        raise CellError(f"{shown(label)} names no variable.", 'write it as in "Age per 10 years".')
    return number


def _add_number(draft: Draft, number: Measurement, row: PrintedRow, treated: str = "") -> None:
    number = replace(number, name=draft.declare(number.name, DraftVariable(None, number.unit, _BANDS)))
    meaning = "per 1 of the logarithm" if number.is_logged else f"per {abs(number.step):g} {number.unit}".strip()
    if number.step < 0:
        beta, ratio = row.coefficient, row.ratio
        row = replace(row, coefficient=None if beta is None else -beta, ratio=None if ratio is None else 1 / ratio)
        meaning += ", inverted from a decrease"
    if draft.measured.setdefault(fold(replace(number, step=1).term), number).step != number.step:
        raise CellError(f"{shown(number.name)} is in the table twice, with different steps.", "keep one row.")
    draft.add(number.term + " * treated" * bool(treated), treated, row, meaning)


def _is_like_a_slope(row: PrintedRow) -> bool:
    size = abs(ln(row.ratio) if row.ratio else row.coefficient or 0)
    if row.interval and row.interval[0] > 0:
        return size < 2 * _SMALL and ln(row.interval[1] / row.interval[0]) < _NARROW
    return size < _SMALL


def _add_undecided(draft: Draft, row: PrintedRow, log: Log) -> None:
    heading, value = _kept(row)
    remark = (
        f'Choose, here and under [outcome.{heading}]. Per 1 unit of a number: states are bands, such as ["0 to <50", '
        f'"50 to 100"], and its term is {toml_value(value)}. Yes/no: states are ["No", "Yes"], and its term is '
        f"{toml_value({'Yes': value})}."
    )
    name = draft.declare(row.label, DraftVariable(None, remark=remark))
    draft.leave_open(name, row, "choose: per unit or yes/no")
    message = (
        f"{shown(name)} may be per unit of a number, or a yes/no factor. The draft does not build until you choose."
    )
    fix = f'choose in the draft, or write "{name} per 1" (with the paper\'s step) or "{name} (yes/no)" in the table.'
    log.warn("which-kind", message, row.place, fix)


def _add_pair(draft: Draft, pair: tuple[str, str, str], row: PrintedRow, log: Log) -> None:
    (name, first, second), (heading, value) = pair, _kept(row)
    readings = (f"{toml_value({a: value})} for {a} vs {b}" for a, b in ((first, second), (second, first)))
    remark = f"Choose the term of {toml_key(name)} under [outcome.{heading}]: {', or '.join(readings)}."
    declared = draft.declare(name, DraftVariable((first, second), remark=remark))
    draft.leave_open(declared, row, "choose the reference")
    message = f"{shown(row.label)} does not say which is the reference. The draft does not build until you choose."
    fix = f'choose in the draft, or write "{name}: {first} vs {second}" or the reverse in the table.'
    log.warn("which-reference", message, row.place, fix)


def _add_compound(draft: Draft, row: PrintedRow, log: Log) -> None:
    if square := _SQUARE.fullmatch(row.label):
        base = square[1]
        if base.startswith("(") and base.endswith(")"):
            base = base[1:-1]
        elif re.match(r"ln\b(?!\(.*\)$)", fold(base)):
            raise CellError(f"In {shown(row.label)}, it is not clear what is squared.", 'write "(ln age)^2".')
        is_number = labels.measurement(base) or labels.is_usually_measured(base) or fold(base) in draft.measured
        if row.label.endswith("²") and not is_number and not _is_compound(base):
            _add_single(draft, replace(row, label=base), log)  # The 2 marks a footnote.
        elif (term := _part(draft, base, row)).endswith("]"):
            raise CellError(f"{shown(base)} was read as yes/no, which has no square.", f'write "{base} per 1".')
        else:
            draft.add(f"{term}^2", "", row, "square")
    else:
        parts = [_part(draft, part, row) for part in _PRODUCT.split(row.label)]
        draft.add(" * ".join(parts), "", row, "interaction")


def _part(draft: Draft, label: str, row: PrintedRow) -> str:
    """One side of a product, which must be a row of its own. With a step other than 1, its scale is unknown."""
    number = labels.measurement(label) or Measurement(label)
    if (main := draft.measured.get(fold(number.term))) and main.step == 1:
        return main.term
    if name := next((name for name in draft.indicators if fold(name) == fold(label)), None):
        return f"{name}[Yes]"
    fix = f'give it a row of its own that says "per 1", or {BY_HAND}'
    raise CellError(f"It is not clear what {shown(label)} stands for in {shown(row.label)}.", fix)


def _warn_of_exclusive(indicators: dict[str, Place], log: Log) -> None:
    stems = defaultdict(list)
    for name in indicators:
        stems["sex" if labels.is_sex(name) else labels.stem(name)].append(name)
    for names in (names for names in stems.values() if len(names) > 1):
        message = (
            f"{quoted(names)} look like levels of one variable. As separate factors, a patient could have several."
        )
        fix = 'put them under one heading, with a "Ref" row for the level that they are compared with.'
        log.warn("split-levels", message, indicators[names[0]], fix)
