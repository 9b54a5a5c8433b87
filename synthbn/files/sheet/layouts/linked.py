"""Studies on one sheet and their findings on another, linked by a key."""

from collections.abc import Sequence

from synthbn.files.headers import LISTS, field_name, key, letters
from synthbn.files.sheet.layouts.reshaping import column_called, column_for, filled_down
from synthbn.files.sheet.layouts.wide import has_results
from synthbn.files.table.reader import Table
from synthbn.files.table.workbook import CHOOSE_SHEET, sheet_options
from synthbn.model.answers import Option
from synthbn.model.problems import Log, nearest, quoted

_IDS = ("id", "study id", "study no", "study number", "study key", "ref id", "ref", "record id", "key", "pmid", "doi")
Link = list[tuple[str, str]]
"""The key's columns, in the findings and in the studies."""


def join_sheets(tables: Sequence[Table], is_chosen: bool, log: Log) -> tuple[Table, list[str]] | None:
    """The joined table and its two sheets, if there are such. With `is_chosen`, the first holds the findings."""
    if len(tables) < 2:
        return None
    candidates = tables[:1] if is_chosen else tables
    holders = [t for t in candidates if _names_variables(t)]
    holders = holders or [t for t in candidates if not column_for(t, "n") and has_results(t)]
    if not holders:
        return None
    findings = holders[0]
    links = {t: link for t in tables if t is not findings and not _names_variables(t) and (link := _link(findings, t))}
    shares = {t: _share_matched(findings, t, link) for t, link in links.items()}
    lacking = [field for field in ("study", "n", "cohort", "year") if not column_for(findings, field)]
    scores = {t: (share, [bool(column_for(t, field)) for field in lacking]) for t, share in shares.items()}
    # A list of excluded studies has the same columns, but not the same studies.
    fitting = [t for t, (share, adds) in scores.items() if any(adds) and share > (0 if "n" in lacking else 0.5)]
    if not fitting:
        return None
    studies = max(fitting, key=scores.__getitem__)
    if len(rivals := [t.sheet for t in fitting if scores[t] == scores[studies]]) > 1:
        message = f"The sheets {quoted(rivals)} could each be the studies."
        log.error("which-sheet", message, findings.place(), "hide all but one.")
    if len(alike := [t.sheet for t in holders if set(t.frame.columns) == set(findings.frame.columns)]) > 1:
        message = f"The sheets {quoted(alike)} could each be the findings."
        log.error("which-sheet", message, findings.place(), CHOOSE_SHEET, *sheet_options(alike))
    elif others := [t.sheet for t in holders[1:]]:
        message = f'Findings were read from "{findings.sheet}", and not from {quoted(others)}.'
        if any(column_for(t, "study") and (column_for(t, "estimate") or column_for(t, "p")) for t in holders[1:]):
            message = f"The sheets {quoted([findings.sheet, *others])} each hold findings."
            log.error("which-sheet", message, findings.place(), CHOOSE_SHEET, *sheet_options([findings.sheet, *others]))
        else:
            log.warn("unread-sheets", message, findings.place(), "to read another, name it.", Option("sheet"))
    by = " and ".join(f'"{column}"' for column, _ in links[studies])
    message = f'Layout: two sheets. Each finding has its study from "{studies.sheet}", by {by}.'
    log.note("layout", message, findings.place())
    return _join(findings, studies, links[studies], log), [findings.sheet, studies.sheet]


def _names_variables(table: Table) -> bool:
    return bool(column_for(table, "variable") or column_called(table, LISTS["tested"]))


def _link(findings: Table, studies: Table) -> Link:
    pairs = [(column_called(findings, [name]), column_called(studies, [name])) for name in _IDS]
    named = column_for(findings, "study"), column_for(studies, "study")
    pairs.insert(_IDS.index("ref"), named)
    pairs.append((column_called(findings, _IDS) or named[0], column_called(studies, _IDS) or named[1]))
    links = [[(a, b)] for a, b in pairs if a and b]
    # "ID" may number the rows of each sheet, so a key that names a study comes first.
    links.sort(key=lambda link: letters(link[0][0]) == "id" and all(named))
    link = next((link for link in links if _share_matched(findings, studies, link)), [])
    years = column_for(findings, "year"), column_for(studies, "year")
    return [*link, (years[0], years[1])] if link == [named] and years[0] and years[1] else link


def _keys(table: Table, columns: Sequence[str]) -> list[str]:
    return [" ".join(parts) for parts in zip(*(filled_down(table, column) for column in columns), strict=True)]


def _share_matched(findings: Table, studies: Table, link: Link) -> float:
    wanted = set(map(key, _keys(findings, [a for a, _ in link])))
    return len(wanted & set(map(key, _keys(studies, [b for _, b in link])))) / max(len(wanted), 1)


def _match(findings: Table, studies: Table, link: Link, log: Log) -> list[int | None]:
    """The position of each finding's study."""
    (here, there), names = link[0], _keys(studies, [b for _, b in link])
    positions: dict[str, int] = {}
    for i, name in enumerate(names):
        if not studies.cells(there)[i].strip():
            fix = "give each study a key of its own."
            log.error("no-study", f'This study has no "{there}".', studies.place(i, there), fix)
        elif (first := positions.setdefault(key(name), i)) != i:
            message = f'"{name}" is also the key of row {studies.rows[first]}.'
            log.error("given-twice", message, studies.place(i, there), "give each study one row, and a key of its own.")
    wanted = _keys(findings, [a for a, _ in link])
    matched = [positions.get(key(name)) for name in wanted]
    unused = sorted(set(positions.values()) - set(matched))
    spare, told = [names[i] for i in unused[:20]], set()
    for i, name in enumerate(wanted):
        if matched[i] is None and name not in told:
            told.add(name)
            fix = f'did you mean "{guess}"?' if (guess := nearest(name, spare)) else "add the study there."
            log.error("no-study", f'"{name}" is not on the sheet "{studies.sheet}".', findings.place(i, here), fix)
    for i in unused:
        message = f'"{names[i]}" has no findings, so it is not counted.'
        log.warn("no-findings", message, studies.place(i, there), "add its findings.")
    return matched


def _join(findings: Table, studies: Table, link: Link, log: Log) -> Table:
    matched = _match(findings, studies, link, log)
    cells = {column: findings.cells(column).tolist() for column in findings.headers}
    origins = {}
    for here, _ in link:
        cells[here] = filled_down(findings, here)
    for column in studies.headers:
        field = field_name(column)
        is_field = field and column == column_for(studies, field)
        name = (is_field and column_for(findings, field)) or findings.find(column) or column
        if any(name == here for here, _ in link):
            continue
        theirs, own = studies.cells(column), cells.get(name, [""] * len(findings))
        # A finding's own cell, such as the n of its analysis, wins over its study's.
        source = [None if text.strip() else at for text, at in zip(own, matched, strict=True)]
        places = [studies.place(at, column) for at in range(len(studies))]
        cells[name] = [text if at is None else theirs[at] for text, at in zip(own, source, strict=True)]
        mine = name if name in findings.headers else ""
        origins[name] = [findings.place(i, mine) if at is None else places[at] for i, at in enumerate(source)]
    return findings.reshaped(cells, range(len(findings)), origins)
