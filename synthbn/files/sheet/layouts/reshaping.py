"""What the layouts share: finding columns, renaming them, and building the long table."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from synthbn.files.cells import is_missing
from synthbn.files.headers import field_name, field_of, letters
from synthbn.files.table.reader import Table
from synthbn.model.problems import Log, Place
from synthbn.model.text import fold

DITTO = ('"', "''", "〃", "ditto")
Entry = tuple[int, dict[str, tuple[str, Place]]]
"""A finding: its study's position in the table, and the text and address of each field."""


def field_in(table: Table, column: str) -> str:
    """The field that a column stands for in this table, or ""."""
    return "" if column in table.carried else field_name(column)


def spare_columns(table: Table) -> list[str]:
    return [column for column in table.headers if not field_in(table, column)]


def filled(table: Table, column: str) -> list[str]:
    """The cells that say something, each once."""
    texts = dict.fromkeys(map(str.strip, table.cells(column)))
    return [text for text in texts if not is_missing(text) and fold(text) not in DITTO]


def with_column(table: Table, name: str, texts: Iterable[str], source: str = "") -> Table:
    """The table with this column put in. Its cells have the addresses of `source`."""
    cells = {column: table.cells(column).tolist() for column in table.headers} | {name: list(texts)}
    origins = {**table.origins, **({name: table.origins[source]} if source in table.origins else {})}
    wider = table.reshaped(cells, range(len(table)), origins)
    letters = wider.letters | ({name: table.letters[source]} if source in table.letters else {})
    return replace(wider, letters=letters, carried=table.carried - {name})


def column_for(table: Table, field: str) -> str | None:
    """Of several, the one whose name is the surest."""
    columns = [column for column in table.headers if field_in(table, column) == field]
    return min(columns, key=lambda column: (field_of(column), column), default=None)


def column_called(table: Table, names: Iterable[str]) -> str | None:
    columns = {letters(column): column for column in reversed(table.headers)}
    return next((columns[letters(name)] for name in names if letters(name) in columns), None)


def filled_down(table: Table, column: str) -> list[str]:
    texts, above = [], ""
    for text in table.cells(column):
        above = text.strip() if text.strip() and fold(text) not in DITTO else above
        texts.append(above)
    return texts


def renamed(table: Table, names: Mapping[str, str]) -> Table:
    """The table with other names for some columns, which keep their addresses."""
    new = {column: names.get(column, column) for column in table.headers}
    return replace(
        table,
        frame=table.frame.rename(columns=new),
        headers={name: names.get(column, table.headers[column]) for column, name in new.items()},
        letters={new[column]: letter for column, letter in table.letters.items()},
        uncomputed={new[column]: at for column, at in table.uncomputed.items()},
        origins={new[column]: places for column, places in table.origins.items()},
    )


def lengthened(table: Table, used: Collection[str], entries: Sequence[Entry], log: Log) -> Table:
    """A row for each entry, with its study's other cells. An entry's own cell wins over its study's."""
    rows = [i for i, _ in entries]
    kept = [column for column in table.headers if column not in used]
    cells = {column: table.cells(column)[rows].tolist() for column in kept}
    origins = {column: [table.origins[column][i] for i in rows] for column in kept if column in table.origins}
    for field in dict.fromkeys(["variable", "significant", *(field for _, own in entries for field in own)]):
        shared = column if (column := column_for(table, field)) in kept else None
        texts = cells.pop(shared) if shared else [""] * len(rows)
        cells[field] = [own[field][0] if field in own else text for (_, own), text in zip(entries, texts, strict=True)]
        origins[field] = [
            own[field][1] if field in own else table.place(i, shared) if shared else own["variable"][1]
            for i, own in entries
        ]
    for i in sorted(set(range(len(table))) - set(rows)):
        message = "This row has no result for any variable, so it is not counted."
        log.warn("no-findings", message, table.place(i), "fill it in.")
    long = table.reshaped(cells, rows, origins)
    return replace(long, carried=table.carried - set(used) - {field for _, own in entries for field in own})
