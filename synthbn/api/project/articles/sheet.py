"""The sheet that confirmed rows go to. It is written again only while it is exactly as it was last written.

Once the user has saved it, or while it is open in Excel, it is theirs, and further rows go to a new one beside it.
"""

import io
from pathlib import Path

from synthbn.api.project.articles.drafts import Draft, Table, saved
from synthbn.api.project.articles.reviewing import NUMBERS
from synthbn.api.project.changes import Contents
from synthbn.api.project.folder import files_in, free_path, named_files, versions
from synthbn.api.project.studies.sheets import with_evidence
from synthbn.files.model_file import read_toml
from synthbn.files.new_workbook import new_workbook, write_row
from synthbn.files.sheet.layouts.asking import DRAFT_COLUMNS
from synthbn.files.source import lock_file
from synthbn.model.problems import InputError, Place, refusal

_NAME = "confirmed rows.xlsx"
_WIDE = ("study", "variable", "comparison", "adjusted_for", "outcome", "file", "printed")
NEEDED = {"study": "name the study", "outcome": "say what the outcome is"}
"""In a sheet, a blank in one of these would be filled from the row above."""


def sheets_in_use(folder: Path, drafts: list[Draft]) -> list[str]:
    names = {row.sheet for draft in drafts for row in draft.rows}
    return [path.name for path in files_in(folder, ".xlsx") if path.name in names]


def unlisted_sheets(model: Path, drafts: list[Draft]) -> list[str]:
    return [name for name in sheets_in_use(model.parent, drafts) if name not in _evidence(model)]


def listing(model: Path, names: list[str]) -> Contents:
    listed = _evidence(model)
    return with_evidence(model, list(dict.fromkeys([*listed, *names]))) if set(names) - set(listed) else {}


def lacking(table: Table) -> list[str]:
    return [field for field in NEEDED if any(not getattr(row, field) for row in table.ready)]


def adding(model: Path, drafts: list[Draft], draft: Draft, table: Table) -> Contents:
    """The table's rows that have nothing to check. Each version that reads the earlier rows reads these too."""
    if not table.ready:
        raise refusal("no-findings", "No row is ready.", fix="settle the rows that are marked, or skip the table.")
    if blanks := lacking(table):
        fix = f"{' and '.join(NEEDED[field] for field in blanks)}, above the rows."
        raise refusal("blank-cell", "The article does not settle everything.", fix=fix)
    folder = model.parent
    earlier = sheets_in_use(folder, drafts)
    named = [folder / row.sheet for each in drafts for row in each.rows if row.sheet]
    untouched = (name for name in earlier if _is_untouched(folder / name, drafts))
    name = next(untouched, None) or free_path(folder, _NAME, planned=set(named)).name
    for row in table.ready:
        row.sheet = name
    contents = {folder / name: _workbook(name, drafts), **saved(folder, draft)}
    for version in versions(folder).values():
        if version == model or set(earlier) & set(_evidence(version)):
            contents |= listing(version, [name])
    return contents


def taking_back(folder: Path, drafts: list[Draft], draft: Draft, table: Table) -> Contents:
    """The table's rows leave their sheet, to be reviewed again. A sheet that is left empty goes too."""
    names = [name for name in sheets_in_use(folder, drafts) if any(row.sheet == name for row in table.rows)]
    for name in names:
        if not _is_untouched(folder / name, drafts):
            message = "This sheet is open in Excel, or has been saved there, so it is left as it is."
            raise refusal("changed-elsewhere", message, Place(name), "change these rows in Excel, or under Rows.")
    for row in table.rows:
        row.sheet = ""
    emptied = set(names) - set(sheets_in_use(folder, drafts))
    contents = {folder / name: None if name in emptied else _workbook(name, drafts) for name in names}
    for version in versions(folder).values():
        if emptied & set(listed := _evidence(version)):
            contents |= with_evidence(version, [name for name in listed if name not in emptied])
    return {**contents, **saved(folder, draft)}


def _evidence(model: Path) -> list[str]:
    try:
        return named_files(read_toml(model), "evidence")
    except InputError:
        return []  # its own pages say what is wrong with it


def _is_untouched(path: Path, drafts: list[Draft]) -> bool:
    return not lock_file(path) and path.read_bytes() == _workbook(path.name, drafts)


def _workbook(name: str, drafts: list[Draft]) -> bytes:
    rows = [
        row.cells
        | {field: kind(text) for field, kind in NUMBERS.items() if (text := getattr(row, field))}
        | {"doi": draft.doi, "file": draft.file, "page": row.page, "table": table.label, "printed": row.printed}
        for draft in drafts
        for table in draft.tables
        for row in table.rows
        if row.sheet == name
    ]
    file = io.BytesIO()
    with new_workbook(file, in_memory=True) as book:
        sheet = book.add_worksheet("findings")
        sheet.freeze_panes("B2")
        as_text = book.add_format({"num_format": "@"})  # or Excel would make a date of 3-5
        for column, header in enumerate(DRAFT_COLUMNS):
            is_number = header in (*NUMBERS, "page")
            sheet.set_column(column, column, 26 if header in _WIDE else 10, None if is_number else as_text)
        write_row(sheet, 0, DRAFT_COLUMNS, book.add_format({"bold": True}))
        for number, values in enumerate(rows, 1):
            write_row(sheet, number, map(values.get, DRAFT_COLUMNS))
    return file.getvalue()
