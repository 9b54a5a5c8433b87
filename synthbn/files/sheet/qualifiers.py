"""Further columns that change what a row's numbers mean. Each is read, or leaves a doubt to ask about."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from synthbn.files.cells import YES_NO, as_number, is_missing
from synthbn.files.sheet.adjustment import adjustment_codes
from synthbn.files.table.reader import Table
from synthbn.model import units
from synthbn.model.finding import Doubt, Finding
from synthbn.model.text import fold
from synthbn.model.wording import parse_comparison

_GROUP = r"(?: (?:group|level|category|cat|value|class))?"
_FROM = r"(?: (?:row|study|(?:in|from) (?:the )?(?:meta ?analysis|analysis|model|ma|pooling)))?"
_HEADERS = {
    "level": r"(?:ci|conf|confidence)(?: interval)? ?(?:level|percent|pct|coverage)|level of confidence|confidence",
    "reference": rf"(?:ref|reference|referent|comparator|versus|vs|compared (?:to|with)|unexposed){_GROUP}"
    r"|(?:baseline|base|control|comparison) (?:group|level|category)",
    "exposed": rf"level|category|(?:exposed|index){_GROUP}|(?:exposure|factor|risk) (?:group|level|category)",
    "increment": r"(?:unit )?(?:increments?|increase|step)(?: size)?|per(?: units?)?|units? of (?:increase|change)",
    "unit": r"(?:(?:measurement|exposure|variable|predictor) )?units?(?: of measure(?:ment)?)?",
    "exclude": rf"(?:is |to )?(?:excluded?|exclusion|omit(?:ted)?|drop(?:ped)?|ignored?|do not use){_FROM}",
    "include": rf"(?:is |to )?(?:included?|inclusion|used?|keep|eligible){_FROM}|in meta ?analysis",
    "status": r"(?:(?:inclusion|screening) )?(?:status|decision)|eligibility|included? (?:or )?excluded?",
    "inverted": r"(?:is |needs |to )?(?:invert(?:ed)?|inver(?:se|sion)|reversed?|flip(?:ped)?|reciprocal)"
    r"(?: (?:hr|or|rr|ratio|estimate|effect|direction|coding))?",
    "log": r"(?:is |on )?(?:log|ln|logged)(?: (?:scale|transformed))?",
    "scale": r"(?:(?:effect|estimate) )?scale",
}
_OF_DECISION = ("exclude", "include", "status")
_TICKS = YES_NO | dict.fromkeys(("x", "✓", "✔"), True)
_DECISIONS = {"include": True, "included": True, "exclude": False, "excluded": False}
_CITATION = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d|\s?[a-z/]{2})|et al|doi|http|pmid|^\[\d+\]$")
_UNSIZED = re.compile(r"|continuous|linear|per (?:1 |one )?unit(?: increase)?|per increment|per increase")


@dataclass(frozen=True)
class Qualifiers:
    """`columns` has the column of each role in `_HEADERS`, and `codes` what the cells say in each column of codes."""

    columns: dict[str, str]
    codes: dict[str, dict[str, bool | None]]

    @property
    def decisions(self) -> dict[str, str]:
        return {role: column for role, column in self.columns.items() if role in _OF_DECISION}


def find_qualifiers(table: Table, fields: Mapping[str, str], filtered_on: Sequence[str]) -> Qualifiers:
    """A column that a model filters on is the filter's to judge."""
    spare = [column for column in table.headers if column not in fields.values()]
    columns: dict[str, str] = {}
    for column in spare:
        role = next((role for role, names in _HEADERS.items() if re.fullmatch(names, _words(column))), "")
        is_filtered = role in _OF_DECISION and _words(column) in map(_words, filtered_on)
        if role and not is_filtered and _fits(role, table, column, fields):
            columns.setdefault(role, column)
    coded = [*spare, *(fields[field] for field in ("model", "adjusted") if field in fields)]
    codes = {column: adjustment_codes(column, map(str.strip, table.cells(column))) for column in coded}
    return Qualifiers(columns, {column: says for column, says in codes.items() if says})


def _words(header: str) -> str:
    spaced = fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header[:200]))
    return re.sub(r" (?:y n|yes no)$", "", " ".join(re.findall(r"[a-z]+", spaced)))


def _fits(role: str, table: Table, column: str, fields: Mapping[str, str]) -> bool:
    """Whether the cells bear out the header, as `Excluded` may count patients and `Reference` cite a paper."""
    texts = {fold(text) for text in table.cells(column) if not is_missing(text)}
    if role == "level":
        return any(text[:1].isdigit() for text in texts)
    if role in ("exclude", "include"):
        return bool(texts) and not any(text[:1].isdigit() and text not in YES_NO for text in texts)
    if role == "reference" and _words(column) in ("ref", "reference"):
        studies = set(table.cells(fields["study"])) - {""}
        is_numbering = all(map(str.isdigit, texts)) and len(texts) == len(studies) > 1
        return not is_numbering and not any(_CITATION.search(text) or text in map(fold, studies) for text in texts)
    return bool(texts)


def is_ticked(text: str) -> bool | None:
    """None for a cell that says neither yes nor no."""
    return False if is_missing(text) else _TICKS.get(fold(text))


def with_doubt(finding: Finding, code: str, column: str = "", cell: str = "") -> Finding:
    return replace(finding, doubts=(*finding.doubts, Doubt(code, column, cell)))


def qualified(finding: Finding, cells: Mapping[str, str], qualifiers: Qualifiers, has_flag: bool) -> Finding:
    """`cells` are the row's, by column. With `has_flag`, the row's own `adjusted` is filled in, and decides."""
    columns = qualifiers.columns
    said = {role: " ".join(cells[column].split()) for role, column in columns.items() if not is_missing(cells[column])}
    if not has_flag:
        finding = _with_adjustment(finding, cells, qualifiers.codes)
    finding = _with_step(_with_reference(finding, said, columns), said, columns)
    if "inverted" in said and is_ticked(said["inverted"]) is not False and (finding.log_ratio or finding.direction):
        finding = with_doubt(finding, "maybe-inverted", columns["inverted"], said["inverted"])
    if is_marked_excluded(cells, qualifiers):
        return replace(finding, is_left_out=True, left_out_as="marked-excluded")
    for role, column in qualifiers.decisions.items():
        if _counts(role, cells[column]) is None:
            finding = with_doubt(finding, "maybe-excluded", column, cells[column])
    return finding


def _with_adjustment(f: Finding, cells: Mapping[str, str], codes: Mapping[str, Mapping[str, bool | None]]) -> Finding:
    answers = {column: says[cells[column]] for column, says in codes.items() if cells[column] in says}
    known = set(answers.values()) - {None}
    if len(known) == 1:
        is_unclear = all(fold(cells[column]) == "unclear" for column in answers)
        return replace(f, adjusted=True in known, is_adjustment_unclear=is_unclear)
    for column in list(answers)[:1]:
        f = with_doubt(f, "which-analysis", column, cells[column])
    return f


def is_marked_excluded(cells: Mapping[str, str], qualifiers: Qualifiers) -> bool:
    return any(_counts(role, cells[column]) is False for role, column in qualifiers.decisions.items())


def _counts(role: str, cell: str) -> bool | None:
    """Whether a cell lets its row count, or None if it does not say."""
    if fold(cell) in _DECISIONS or role == "status":
        return _DECISIONS.get(fold(cell), True)
    ticked = is_ticked(cell)
    if ticked is None or (role == "include" and is_missing(cell)):
        return None
    return ticked == (role == "include")


def _with_reference(f: Finding, said: Mapping[str, str], columns: Mapping[str, str]) -> Finding:
    if "reference" not in said:
        return f
    reference, contrast = said["reference"], parse_comparison(f.comparison or said.get("exposed", ""))
    if contrast.kind in ("levels", "quantiles"):
        is_backwards = fold(contrast.exposed) == fold(reference)
        f = replace(f, comparison=f.comparison or said["exposed"])
        return with_doubt(f, "reference-conflict", columns["reference"], reference) if is_backwards else f
    if contrast.kind == "blank" and f.log_ratio and "increment" not in said:
        return with_doubt(f, "no-level", columns["reference"], reference)
    is_level = contrast.kind == "text" or (contrast.kind == "rising" and not _UNSIZED.fullmatch(fold(f.comparison)))
    if is_level and not fold(f.comparison).startswith("per "):
        return replace(f, comparison=f"{contrast.exposed} vs {reference}")
    return f


def _with_step(f: Finding, said: Mapping[str, str], columns: Mapping[str, str]) -> Finding:
    """The comparison, completed by the increment and unit beside it."""
    role = "increment" if "increment" in said else "unit"
    step, unit = said.get("increment", ""), said.get("unit", "")
    # "10 years" and "per SD" are increments, but "10^9/L" is a unit.
    if not step and re.match(r"(?i)per |sd$|[\d.]+(?: [^\dx×]|$)", unit):
        step, unit = unit, ""
    if step:
        worded = step if fold(step).startswith("per ") else f"per {step}"
        own, beside = parse_comparison(f.comparison), parse_comparison(worded)
        if _UNSIZED.fullmatch(fold(f.comparison)) or (own.kind == "rising" and own.amount > 0):
            f = replace(f, comparison=worded)
        elif own.kind == "rising":
            f = replace(f, comparison=f"{worded} decrease" if beside.amount > 0 else worded)
        elif own.kind == "per" and (beside.kind, abs(beside.amount)) != ("per", abs(own.amount)):
            return with_doubt(f, "step-conflict", columns[role], worded)
        unit = unit or (beside.unit if beside.kind == "per" else "")
    return _with_unit(f, unit, columns.get("unit", columns.get(role, ""))) if unit else f


def _with_unit(f: Finding, unit: str, column: str) -> Finding:
    contrast = parse_comparison(f.comparison)
    if contrast.kind == "per":
        in_unit = str(replace(contrast, unit=unit))
        if not contrast.unit:
            return replace(f, comparison=in_unit) if parse_comparison(in_unit).kind == "per" else f
        is_same = units.spelling(contrast.unit).removesuffix("s") == units.spelling(unit).removesuffix("s")
        is_other = not is_same and units.is_unit(unit) and units.is_unit(contrast.unit)
        return with_doubt(f, "step-conflict", column, in_unit) if is_other else f
    sides = (contrast.exposed, contrast.reference)
    are_bare = all(as_number(re.split(r"[-<>= ]", fold(side))[-1]) is not None for side in sides)
    if contrast.kind == "levels" and are_bare and units.is_unit(unit):
        return replace(f, comparison=" vs ".join(f"{side} {unit}" for side in sides))
    return f
