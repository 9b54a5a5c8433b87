"""Checks a parsed file's graph and tables, whatever its format."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from graphlib import CycleError, TopologicalSorter

import numpy as np

from synthbn.files.exchange.parsed import MEND, Declared, Parsed, Stated
from synthbn.files.exchange.scale import as_shares, sums_to
from synthbn.model.arrays import Floats
from synthbn.model.network import MAX_TABLE_CELLS
from synthbn.model.problems import InputError, Log, Place, quoted, refusal, suggest
from synthbn.model.text import plural

MAX_NODES = 5_000
MAX_STATES = 10_000
MAX_PARENTS = 30
MAX_CELLS = 4 * MAX_TABLE_CELLS

Checked = tuple[Declared, tuple[str, ...], Floats]
"""A node, its parents and its table."""


def checked_nodes(parsed: Parsed, place: Place, log: Log) -> list[Checked]:
    """Parents first, and otherwise in the file's order."""
    _check_names(parsed, place, log)
    nodes, tables = {node.name: node for node in parsed.nodes}, {table.child: table for table in parsed.tables}
    _check_size(nodes, parsed.tables, place)
    families = {name: [nodes[member] for member in (*tables[name].parents, name)] for name in nodes}
    typed: dict[str, Floats] = {}
    for name in _ordered({name: tables[name].parents for name in nodes}, place):
        with _logged(log):
            typed[name] = _rows(tables[name], families[name])
    checked = []
    for name, rows in as_shares(typed, log, takes_weights=parsed.takes_weights).items():
        with _logged(log):
            checked.append((nodes[name], tables[name].parents, _normalised(rows, tables[name], families[name], log)))
    log.stop_on_errors()
    return checked


@contextmanager
def _logged(log: Log) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        log.extend(error.problems)


def _check_names(parsed: Parsed, place: Place, log: Log) -> None:
    if not 0 < len(parsed.nodes) <= MAX_NODES:
        message = f"The file has {plural(len(parsed.nodes), 'node')}, and a network may have 1 to {MAX_NODES:,}."
        raise refusal("past-limit", message, place, "check that this is the file you meant.")
    names, tables = Counter(node.name for node in parsed.nodes), Counter(table.child for table in parsed.tables)
    for node in parsed.nodes:
        if names[node.name] > 1 or not node.name:
            message = f'The name "{node.name}" does not tell this node from the others.'
            log.error("name-taken", message, node.place, MEND)
        elif tables[node.name] != 1:
            message = f'"{node.name}" has {plural(tables[node.name], "table")}, and needs one.'
            log.error("damaged", message, node.place, MEND)
        if not 0 < len(node.states) <= MAX_STATES:
            message = f'"{node.name}" has {len(node.states):,} states, not 1 to {MAX_STATES:,}.'
            log.error("past-limit", message, node.place, MEND)
        elif len(set(node.states) - {""}) < len(node.states):
            message = f'Each state of "{node.name}" needs its own name: {quoted(node.states)}.'
            log.error("name-taken", message, node.place, MEND)
    for table in parsed.tables:
        if unknown := [name for name in (table.child, *table.parents) if name not in names]:
            log.error("damaged", f"A table names {quoted(unknown)}, and the file has no such node.", table.place, MEND)
        if len(set(table.parents)) < len(table.parents):
            log.error("damaged", f'"{table.child}" lists a parent twice.', table.place, MEND)
    log.stop_on_errors()


def _check_size(nodes: Mapping[str, Declared], tables: Sequence[Stated], place: Place) -> None:
    total, fix = 0, "use a network with fewer arcs or states."
    for table in tables:
        cells = math.prod(len(nodes[name].states) for name in (*table.parents, table.child))
        if cells > MAX_TABLE_CELLS or len(table.parents) > MAX_PARENTS:
            message = f'"{table.child}" is past the limit of {MAX_TABLE_CELLS:,} numbers or {MAX_PARENTS} parents.'
            raise refusal("past-limit", message, table.place, fix)
        total += cells
    if total > MAX_CELLS:
        raise refusal("past-limit", f"The tables hold {total:,} numbers, and the limit is {MAX_CELLS:,}.", place, fix)


def _ordered(parents: Mapping[str, tuple[str, ...]], place: Place) -> list[str]:
    try:
        TopologicalSorter(parents).prepare()
    except CycleError as error:
        circle = " -> ".join(error.args[1])
        message = f"The arcs form a cycle: {circle}."
        raise refusal("cycle", message, place, "remove or turn one of these arcs.") from error
    order: dict[str, None] = {}
    waiting = list(parents)[::-1]
    while waiting:
        if before := [name for name in parents[waiting[-1]] if name not in order]:
            waiting += reversed(before)
        else:
            order[waiting.pop()] = None
    return list(order)


def _rows(stated: Stated, family: Sequence[Declared]) -> Floats:
    """One row for each combination of the parents' states."""
    states, count = family[-1].states, math.prod(len(node.states) for node in family[:-1])
    if stated.results is not None:
        _check_count(len(stated.results), count, stated)
        codes = {state: code for code, state in enumerate(states)}
        rows = np.zeros((count, len(states)))
        rows[np.arange(count), [_code(codes, state, stated.child, stated) for state in stated.results]] = 1
        return rows
    if stated.numbers is None:
        return _rows_by_label(stated, family, count)
    _check_count(len(stated.numbers), count * len(states), stated)
    return stated.numbers.reshape(-1, count).T if stated.child_first else stated.numbers.reshape(count, -1)


def _rows_by_label(stated: Stated, family: Sequence[Declared], count: int) -> Floats:
    *parents, child = family
    codes = [{state: code for code, state in enumerate(parent.states)} for parent in parents]
    rows, given = np.zeros((count, len(child.states))), np.zeros(count, dtype=bool)
    for labels, values in stated.rows:
        if len(labels) != len(parents) or len(values) != len(child.states):
            message = (
                f'The row ({", ".join(labels)}) of "{child.name}" should name {plural(len(parents), "state")} and '
                f"hold {len(child.states)} numbers. It holds {len(values)}."
            )
            raise refusal("damaged", message, stated.place, MEND)
        row = 0
        for parent, known, label in zip(parents, codes, labels, strict=True):
            row = row * len(known) + _code(known, label, parent.name, stated)
        if given[row]:
            message = f'"{child.name}" has two rows{_for(row, parents)}.'
            raise refusal("damaged", message, stated.place, "keep the right one.")
        rows[row], given[row] = values, True
    if stated.default is not None:
        _check_count(len(stated.default), len(child.states), stated)
        rows[~given] = stated.default
    elif not given.all():
        message = f'"{child.name}" has no row{_for(int(given.argmin()), parents)}.'
        raise refusal("damaged", message, stated.place, "add it.")
    return rows


def _code(codes: Mapping[str, int], state: str, name: str, stated: Stated) -> int:
    if state not in codes:
        raise refusal("not-a-state", f'"{state}" is not a state of "{name}".', stated.place, suggest(state, codes))
    return codes[state]


def _check_count(given: int, wanted: int, stated: Stated) -> None:
    if given != wanted:
        message = f'The table of "{stated.child}" has {plural(given, "value")} where it needs {wanted:,}.'
        raise refusal("damaged", message, stated.place, MEND)


def _for(row: int, parents: Sequence[Declared]) -> str:
    codes = np.unravel_index(row, [len(parent.states) for parent in parents])
    given = ", ".join(f"{parent.name} = {parent.states[code]}" for parent, code in zip(parents, codes, strict=True))
    return given and f" for {given}"


def _normalised(rows: Floats, stated: Stated, family: Sequence[Declared], log: Log) -> Floats:
    # In a table that is mostly percentages, the rows to show are the others.
    wrong = min(~sums_to(1, rows), ~sums_to(100, rows), key=np.count_nonzero)
    if wrong.any():
        row = int(wrong.argmax())
        shown = ", ".join(f"{value:g}" for value in rows[row, :10]) + ", ..." * (rows.shape[1] > 10)
        more = f" {plural(int(wrong.sum()), 'row')} in all are at fault." if wrong.sum() > 1 else ""
        message = f'The probabilities of "{stated.child}"{_for(row, family[:-1])} are {shown}.{more}'
        raise refusal("bad-sum", message, stated.place, "make every row of the table sum to 1, or every row to 100.")
    gaps = np.abs(rows.sum(axis=1) - 1)
    if gaps.max() > 1e-5:
        log.note("rescaled", "Some rows of the tables miss 1 through rounding, and were scaled to sum to 1.")
    rows = np.where(gaps[:, None] > 1e-12, rows / rows.sum(axis=1, keepdims=True), rows)
    return np.ascontiguousarray(rows).reshape([len(node.states) for node in family])
