"""Which rows of a paper's table are the levels of one variable, and which stand alone."""

from dataclasses import dataclass, field, replace
from itertools import pairwise

from synthbn.files.cells import CellError, shown
from synthbn.methods.cox.printed.labels import (
    is_level,
    measurement,
    opposite,
    split_level,
    split_reference,
    tidy,
    unordered_pair,
    versus,
    with_per,
)
from synthbn.methods.cox.printed.table import PrintedRow
from synthbn.model.problems import Log, Place, quoted
from synthbn.model.ranges import parse_ranges
from synthbn.model.text import fold


@dataclass
class Group:
    """A variable with its levels, each in its row's `label`. `reference` is given where a label names it."""

    name: str
    place: Place
    rows: list[PrintedRow] = field(default_factory=list)
    reference: str | None = None


def arrange(rows: list[PrintedRow], log: Log) -> list[Group | PrintedRow]:
    """In the table's order."""
    rows = [replace(row, label=tidy(row.label), level=tidy(row.level)) for row in rows]
    entries = _beside(rows) if any(row.level for row in rows) else _under(rows, log)
    arranged: list[Group | PrintedRow] = []
    groups: dict[tuple[str, str], Group] = {}
    for entry in (part for whole in entries for part in _resolved(whole, log)):
        if isinstance(entry, PrintedRow) and (parts := _contrast(entry)):
            name = parts[0] or ("Sex" if fold(parts[1]) in ("male", "female", "men", "women") else entry.label)
            entry = Group(name, entry.place, [replace(entry, label=parts[1])], parts[2])
        if isinstance(entry, Group) and entry.reference:
            first = groups.setdefault((fold(entry.name), fold(entry.reference)), entry)
            if first is not entry:
                first.rows += entry.rows
                continue
        arranged.append(entry)
    return arranged


def _contrast(row: PrintedRow) -> tuple[str, str, str] | None:
    """As `versus`, and also `ER (ref = negative)` or `Stage III (ref: I)`, where the other state is certain."""
    name, reference = split_reference(row.label)
    if not reference or not row.has_number:
        return versus(row.label)
    other = opposite(reference)
    if (all(split_level(name)) and is_level(split_level(reference)[1])) or fold(name) == fold(other or ""):
        return versus(f"{name} vs {reference}")
    return (name, other, reference) if other else versus(row.label)


def _heading(row: PrintedRow) -> Group:
    name, reference = split_reference(row.label)
    return Group(name, row.place, reference=reference or None)


def _beside(rows: list[PrintedRow]) -> list[Group | PrintedRow]:
    entries: list[Group | PrintedRow] = []
    for row in rows:
        last = entries[-1] if entries else None
        if row.level and isinstance(last, Group) and fold(_heading(row).name) in ("", fold(last.name)):
            last.rows.append(replace(row, label=row.level))
        elif row.level and row.label:
            entries.append(replace(_heading(row), rows=[replace(row, label=row.level)]))
        else:
            entries.append(_heading(row) if row.is_blank and row.label else row)
    return entries


def _under(rows: list[PrintedRow], log: Log) -> list[Group | PrintedRow]:
    is_indented = any(above.is_blank and row.indent > above.indent for above, row in pairwise(rows))
    entries: list[Group | PrintedRow] = []
    group, depth = None, 0
    for i, row in enumerate(rows):
        if group and not (row.indent > depth if is_indented else _continues(group, row)):
            group = None
        has_deeper = i + 1 < len(rows) and rows[i + 1].indent > row.indent
        is_level_of = group is not None and not has_deeper
        if row.is_blank and row.label and not is_level_of:
            group, depth = _heading(row), row.indent
            entries.append(group)
        elif group:
            group.rows.append(row)
        else:
            entries.append(row)
    for entry in () if is_indented else entries:
        if isinstance(entry, Group) and len(entry.rows) > 2 and not all(is_level(row.label) for row in entry.rows):
            message = f"With no indents to go by, {quoted(row.label for row in entry.rows)} were read as the levels of"
            fix = 'if they are not, put the levels in a column "Level".'
            log.warn("assumed-level", f'{message} "{entry.name}".', entry.place, fix)
    return entries


def _continues(group: Group, row: PrintedRow) -> bool:
    """With no indents, a variable's levels end where the next row cannot be one of them."""
    label, marked = split_reference(row.label)
    if row.is_blank and marked != "":
        return False
    if not group.rows:
        return True
    if _stands_alone(row):
        return False
    states = [split_reference(level.label)[0] for level in group.rows]
    if len(states) == 2 and fold(opposite(states[0]) or "") == fold(states[1]):
        return False
    if len(states) == 1 and opposite(states[0]) and not parse_ranges(states[0]):
        return bool(opposite(label)) or row.is_reference or not group.rows[0].has_number
    if len(states) > 1 and all(map(is_level, states)):
        return is_level(label) or fold(label) in ("unknown", "missing", "other", "none")
    return True


def _stands_alone(row: PrintedRow) -> bool:
    """Whether a label names a variable of its own."""
    try:
        number = None if is_level(row.label) else measurement(row.label)
    except CellError:
        return True
    parts = _contrast(row) or unordered_pair(row.label)
    return bool(parts[0] if parts else number and number.name)


def _resolved(entry: Group | PrintedRow, log: Log) -> list[Group | PrintedRow]:
    """A heading may be only that of a section, or the name of a single term."""
    if isinstance(entry, PrintedRow):
        return [entry]
    if not entry.rows:
        log.note("heading-row", f"{shown(entry.name)} has no number, so it was read as a heading.", entry.place)
        return []
    if len(entry.rows) == 1 and fold(with_per(entry.rows[0].label)).startswith(("per ", "continuous", "for e")):
        return [replace(entry.rows[0], label=f"{entry.name}, {entry.rows[0].label}")]
    contrasts = [versus(row.label) for row in entry.rows]
    if len({fold(parts[2]) if parts else None for parts in contrasts}) == 1 and contrasts[0]:
        is_own = entry.rows[0].level or len(entry.rows) > 1 or not contrasts[0][0]
        if is_own and len({parts[0] for parts in contrasts if parts}) == 1:
            rows = [replace(row, label=parts[1]) for row, parts in zip(entry.rows, contrasts, strict=True) if parts]
            return [Group(entry.name, entry.place, rows, contrasts[0][2])]
    if any(contrasts) or any(map(_stands_alone, entry.rows)):
        return list(entry.rows)
    return [entry]
