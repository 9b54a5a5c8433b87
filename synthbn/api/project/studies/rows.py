"""How each row was read, and the corrections that have one read otherwise."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256

from synthbn.evidence.columns import CORE, TRUTH
from synthbn.evidence.corrections import cell_of, correction, is_about, where_is
from synthbn.evidence.doubts import doubts_of, said_of
from synthbn.files.headers import field_name
from synthbn.files.sheet.correcting import RATIO, Read, parsed_cells
from synthbn.files.sheet.row import Row
from synthbn.model.answers import Edit
from synthbn.model.evidence import FailedCondition
from synthbn.model.finding import Finding
from synthbn.model.outcome_names import outcome_key
from synthbn.model.problems import NOWHERE, Level, Log, Place, Problem, refusal
from synthbn.model.spec import Correction, Model, ModelSpec
from synthbn.model.text import fold

CORRECTABLE = (
    *("study", "year", "n", "events", "cohort", "variable", "comparison", "outcome", "subgroup", "adjusted"),
    *("adjusted_for", "measure", *RATIO, "se", "p", "significant", "direction"),
)
_FIELD_IN_DOUBT = {
    "which-analysis": "adjusted",
    **dict.fromkeys(("maybe-inverted", "maybe-log", "se-of-ratio", "se-against-p"), "estimate"),
    **dict.fromkeys(("no-measure", "partial-counts"), "estimate"),
    **dict.fromkeys(("reference-conflict", "step-conflict", "no-level"), "comparison"),
    **dict.fromkeys(("study-years", "similar-studies"), "study"),
}


@dataclass(frozen=True)
class Mark:
    """A problem on a cell, or with no `field`, on the whole row."""

    level: Level
    field: str
    message: str
    problem: Problem | None = None
    """None for a doubt, which is asked once for all like rows."""


@dataclass(frozen=True)
class ReadRow:
    key: str
    finding: Finding
    """As corrected, but with the sheet's own names, and not yet turned round for an opposite outcome."""
    typed: dict[str, str]
    left_out: str
    """A key of `LEFT_OUT_REASONS`, or empty."""
    failed: tuple[FailedCondition, ...]
    marks: tuple[Mark, ...]
    corrected_by: tuple[str, ...]

    def is_unread(self, field: str) -> bool:
        problems = (mark.problem for mark in self.marks if mark.field == field)
        return field in self.typed and any(problem and problem.code == "bad-cell" for problem in problems)

    def needs_excel(self, mark: Mark) -> bool:
        """Whether it is on a cell that cannot be read, and that no correction can replace."""
        is_correctable = mark.field in self.typed and mark.field in (*CORRECTABLE, "interval")
        return bool(mark.problem and mark.problem.code == "bad-cell") and not is_correctable

    def cell(self, field: str) -> str:
        """What a form starts from: the cell as it was read, or as it was typed if it could not be."""
        source = "interval" if field == "lower" and self.is_unread("interval") else field
        if self.is_unread(source):
            return self.typed[source]
        value = getattr(self.finding, field)
        if field == "significant":  # only a verdict that was stated
            return "" if value is None else TRUTH[value][0]
        return f"{value:.6g}" if isinstance(value, float) else cell_of(self.finding, field)


def read_rows(
    read: Read,
    failed: Mapping[int, Sequence[FailedCondition]],
    kept_outcomes: Collection[str],
    chosen: Collection[Place],
    problems: Sequence[Problem],
) -> list[ReadRow]:
    on_cells: dict[Place, list[Problem]] = defaultdict(list)
    levels: dict[str, Level] = {}
    for problem in problems:
        if problem.level != "note":
            levels[problem.code] = min(problem.level, levels.get(problem.code, "warning"))
            if problem.place.row and not problem.place.key and not problem.answers:
                on_cells[problem.place].append(problem)
    rows, seen = [], Counter[object]()
    for i, (row, finding) in enumerate(read):
        left_out = finding.left_out_as if finding.is_left_out else "filtered" if i in failed else ""
        left_out = left_out or ("" if outcome_key(finding.outcome) in kept_outcomes else "other-outcome")
        marks = _marks_on(row, on_cells) if on_cells else []
        for doubt in doubts_of(finding) if not left_out and finding.place in chosen else ():
            if level := levels.get(doubt.code):
                marks.append(Mark(level, _FIELD_IN_DOUBT.get(doubt.code, ""), said_of(doubt, finding)))
        identity = finding.place, finding.study, finding.variable
        seen[identity] += 1
        key = sha256(ascii((identity, seen[identity])).encode()).hexdigest()[:12]
        typed = {field: text for field, text in row.texts.items() if text}
        rows.append(ReadRow(key, finding, typed, left_out, tuple(failed.get(i, ())), tuple(marks), row.corrected_by))
    return rows


def _marks_on(row: Row, on_cells: Mapping[Place, Sequence[Problem]]) -> list[Mark]:
    filled_last = sorted(row.columns, key=lambda field: bool(row.text(field)))  # one cell may give several fields
    fields = {row.place(field): field for field in filled_last} | {row.place(): ""}
    return [
        Mark(problem.level, _field_at_fault(row, field, problem), problem.message, problem)
        for place, field in fields.items()
        for problem in on_cells.get(place, ())
    ]


def _field_at_fault(row: Row, field: str, problem: Problem) -> str:
    """In a wide sheet, a variable has the address of its result."""
    is_of_result = row.columns["variable"] in row.table.origins and problem.code != "similar-names"
    return "estimate" if field == "variable" and is_of_result else field


def rows_about(rows: Sequence[ReadRow], words: str, only: str) -> list[ReadRow]:
    """Those whose study and factor hold all the words; `only` may be "problems", "changed" or "left-out"."""
    wanted = fold(words).split()
    if only:
        rows = [row for row in rows if {"problems": row.marks, "changed": row.corrected_by}.get(only, row.left_out)]
    names = ((row, fold(f"{row.finding.study} {row.finding.variable}")) for row in rows)
    return [row for row, name in names if all(word in name for word in wanted)]


def leaving_out(spec: ModelSpec, rows: Sequence[ReadRow], row: ReadRow) -> Edit:
    return _new_correction(spec, rows, row, None)


def correcting(spec: ModelSpec, rows: Sequence[ReadRow], row: ReadRow, typed: Mapping[str, str]) -> list[Edit]:
    """`typed` is the whole form. Only the cells that differ are kept."""
    cells = {field: typed[field].strip() for field in CORRECTABLE if field in typed}
    changed = {field for field, text in cells.items() if text != row.cell(field) or row.is_unread(field)}
    if any(mark.level == "error" and mark.problem and mark.field in (*RATIO, "interval") for mark in row.marks):
        changed |= cells.keys() & set(RATIO)
    read_as = {field: text for field, text in cells.items() if field in changed}
    parsed_cells(read_as, NOWHERE, log := Log())
    if any(read_as.get(field) == "" for field in ("study", "variable")):
        log.error("bad-cell", "A row needs its study and its factor.", fix="type them, or leave the row out.")
    if changed & {"lower", "upper"} and bool(cells.get("lower")) != bool(cells.get("upper")):
        log.error("bad-interval", "The interval has only one limit.", fix="give both, or neither.")
    log.stop_on_errors()
    if not read_as:
        return []
    # A second correction of one row joins the first, so that they are taken back together.
    last = row.corrected_by[-1] if row.corrected_by else ""
    if last and sum(last in other.corrected_by for other in rows) == 1 and not spec.corrections[last].leave_out:
        earlier = {change.column for change in row.finding.corrections}
        held = {field: cell_of(row.finding, field) for field in read_as if field not in earlier}
        held.pop("significant", None)  # the first correction may have moved it
        return [Edit(("corrections", last, "where"), held), Edit(("corrections", last, "read_as"), read_as)]
    return [_new_correction(spec, rows, row, read_as)]


def _new_correction(spec: ModelSpec, rows: Sequence[ReadRow], row: ReadRow, read_as: Mapping[str, str] | None) -> Edit:
    """It names what the corrected cells held, so that it does not outlive a later change to them in the sheet."""
    where = where_is(row.finding)
    (name,) = correction(dict(list(where.items())[:3]), read_as, "").section[1:]
    where |= {field: cell_of(row.finding, field) for field in read_as or ()}
    model = Model(spec, lambda *_: NOWHERE)
    found_by = Correction.model_validate({"where": where})
    for other in (each.finding for each in rows if each is not row and is_about(found_by, each.finding, model)):
        columns = (*CORE, *(name for name in row.finding.extra if not field_name(name)))
        differing = (c for c in columns if fold(cell_of(other, c)) != fold(cell_of(row.finding, c)))
        if not (column := next((c for c in differing if c not in where), None)):
            if not is_about(Correction.model_validate({"where": where}), other, model):
                continue
            message = f"This row cannot be told from row {other.place.row} by its cells."
            raise refusal("repeated-row", message, fix="change it in Excel.")
        where[column] = cell_of(row.finding, column)
    names = (name, *(f"{name} ({number})" for number in range(2, len(spec.corrections) + 3)))
    free = next(each for each in names if each not in spec.corrections)
    return Edit(("corrections", free), correction(where, read_as, "").keys)
