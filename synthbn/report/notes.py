"""A network's notes, for a command that is about patients."""

from collections.abc import Sequence

from synthbn.model.problems import Log, Problem
from synthbn.model.text import plural


def pass_on_briefly(notes: Sequence[Problem], has_sheet: bool, log: Log) -> None:
    """Remarks on how the sheet was read would bury the result, so they are only counted."""
    on_tables = [note for note in notes if not note.place.key]
    on_rows = [note for note in on_tables if note.place.row]
    on_sheet = [note for note in on_tables if has_sheet and note.level == "note" and note.place.file]
    counted = {*on_rows, *on_sheet}
    log.extend(note for note in notes if note not in counted)
    log = log.private  # the counts are for the screen: a network or report has the remarks themselves
    if on_sheet:
        message = f"synthbn build lists {plural(len(on_sheet), 'note')} on how {on_sheet[0].place.file} was read."
        log.note("sheet-notes", message)
    if warnings := [note for note in on_rows if note.level == "warning"]:
        message = f"{warnings[0].place.file} has {plural(len(warnings), 'doubtful cell')}."
        log.warn("doubtful-cells", message, fix="synthbn build lists each one.")
