"""A Covidence export: "Covidence #", "Study ID", "Title", "Reviewer Name", then the team's own columns."""

from collections import defaultdict

import numpy as np

from synthbn.files.cells import shown
from synthbn.files.headers import key
from synthbn.files.sheet.layouts.reshaping import column_called, column_for, filled_down
from synthbn.files.table.reader import Table
from synthbn.model.problems import Log, quoted
from synthbn.model.text import fold

REVIEWER = ("reviewer name", "reviewer")


def consensus_only(table: Table, log: Log) -> Table:
    """Each study once. Any other table is returned as it is."""
    reviewer, study = column_called(table, REVIEWER), column_for(table, "study")
    number = column_called(table, ["covidence", "covidence id", "covidence number"])
    if number and study:
        _check_numbers(table, number, study, reviewer, log)
    if not reviewer or not study or not (number or "consensus" in map(fold, table.cells(reviewer))):
        return table
    message = "Layout: a Covidence export. Where a study has a Consensus row, only that counts."
    log.note("layout", message, table.place())
    names, year = filled_down(table, study), column_for(table, "year")
    years = filled_down(table, year) if year else [""] * len(table)
    ids = _numbers(table, number) if number else [key(a + b) for a, b in zip(names, years, strict=True)]
    studies: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for i, who in enumerate(filled_down(table, reviewer)):
        studies[ids[i]][fold(who)].append(i)
    cells = {column: table.cells(column).tolist() for column in table.headers}
    kept = [i for by in studies.values() for i in by.get("consensus") or _unsettled(table, by, reviewer, names, log)]
    # Covidence names a study by its author and year, so two papers can share a name.
    papers: dict[str, set[str]] = defaultdict(set)
    for name, paper in zip(names, ids, strict=True):
        papers[key(name)].add(paper)
    cells[study] = [
        f"{name} (#{paper})" if number and len(papers[key(name)]) > 1 else name
        for name, paper in zip(names, ids, strict=True)
    ]
    return table.reshaped(cells, range(len(table)), table.origins).without(np.delete(np.arange(len(table)), kept))


def _numbers(table: Table, column: str) -> list[str]:
    return [key(text).lstrip("#").removesuffix(".0") for text in filled_down(table, column)]


def _check_numbers(table: Table, number: str, study: str, reviewer: str | None, log: Log) -> None:
    """Without its number or its reviewer, a row would count beside the consensus."""
    owners: dict[str, tuple[int, str]] = {}
    reviewers = filled_down(table, reviewer) if reviewer else [""] * len(table)
    is_long = column_for(table, "variable") is not None
    for i, (paper, name) in enumerate(zip(_numbers(table, number), filled_down(table, study), strict=True)):
        first, owner = owners.setdefault(paper, (i, key(name)))
        if reviewer and (not paper.isdigit() or owner != key(name)):
            message = f'{shown(table.cells(number)[i])} is not a Covidence number of "{name}" alone.'
            log.error("study-number", message, table.place(i, number), "type the study's number in each of its rows.")
        elif first != i and paper and not is_long and not (reviewers[i] and reviewers[first]):
            message = f'"{name}" is also in row {table.rows[first]}, and no reviewer\'s name shows which row counts.'
            fix = 'export again with "Reviewer Name", or keep one row.'
            log.error("given-twice", message, table.place(i, number), fix)


def _unsettled(table: Table, by: dict[str, list[int]], reviewer: str, names: list[str], log: Log) -> list[int]:
    """The rows that stand for a study with no consensus."""
    first, *others = by.values()
    name, place = names[first[0]], table.place(first[0], reviewer)
    differing = [
        column
        for column in table.headers
        if column != reviewer and len({tuple(map(fold, table.cells(column)[rows])) for rows in by.values()}) > 1
    ]
    if differing:
        message = f'"{name}" has no Consensus row, and its reviewers differ on {quoted(differing)}.'
        fix = "complete the consensus and export again, or keep one reviewer's row."
        log.error("no-consensus", message, place, fix)
    else:
        why = "Its reviewers agree, and it was counted once" if others else "Its only reviewer's row was used"
        message = f'"{name}" has no Consensus row. {why}.'
        log.warn("no-consensus", message, place, "complete the consensus, if one is due.")
    return first
