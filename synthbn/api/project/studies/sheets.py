"""Which files a version's studies are read from. No sheet is ever written over or deleted."""

from pathlib import Path

from synthbn.api.project.changes import Contents, with_edits
from synthbn.api.project.folder import named_files
from synthbn.api.project.starting import kept
from synthbn.api.project.studies.reading import Reading
from synthbn.files.headers import key
from synthbn.files.model_file import read_toml
from synthbn.files.sheet.layouts.asking import Asker
from synthbn.files.sheet.options import NO_COLUMN
from synthbn.files.source import Dropped
from synthbn.model.answers import Edit
from synthbn.model.problems import Log, Place, refusal


def with_sheet(model: Path, dropped: Dropped, in_place_of: str = "") -> Contents:
    """The dropped file goes beside the others, and is read as well as them, or in place of one."""
    names = named_files(read_toml(model), "evidence")
    path, copy = kept(model.parent, dropped)
    if path.name in names and path.is_file():
        raise refusal("given-twice", "The model already reads this very file.", Place(path.name))
    names = [path.name if name == in_place_of else name for name in names]
    return {**copy, **with_evidence(model, names if path.name in names else [*names, path.name])}


def without_sheet(model: Path, reading: Reading, name: str) -> Contents:
    """The matches of its own columns go with it."""
    others = [other for other in reading.files if other != name]
    if not others:
        raise refusal("no-sheet", "This is the model's only sheet.", fix="drop another in its place.")
    if not (reading.spec and reading.previews):
        return with_evidence(model, others)
    staying = (preview for preview in reading.previews if preview.file != Path(name).name)
    columns = [column for preview in staying for column in preview.columns]
    known = {key(column.header) for column in columns if not column.is_fixed}
    are_all_drafts = {column.is_fixed for column in columns} == {True}
    if not are_all_drafts:
        known.add(NO_COLUMN)
    matches = Asker(reading.spec.columns, None, Log()).headers
    left = {field: [header for header in headers if key(header) in known] for field, headers in matches.items()}
    changed = {field: headers or None for field, headers in left.items() if len(headers) < len(matches[field])}
    edits = [Edit(("columns",), changed)] if changed else []
    return with_evidence(model, others, *edits, *([Edit((), {"sheet": None})] if are_all_drafts else []))


def with_evidence(model: Path, names: list[str], *edits: Edit) -> Contents:
    return with_edits(model, [Edit((), {"evidence": names[0] if len(names) == 1 else names or None}), *edits])
