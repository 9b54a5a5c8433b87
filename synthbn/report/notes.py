"""A network's notes, for a command that is about patients."""

from dataclasses import replace

from synthbn.model.network import Network
from synthbn.model.problems import NOWHERE, Log, Place
from synthbn.model.text import plural


def pass_on_briefly(network: Network, log: Log, whose: Place = NOWHERE) -> None:
    """Remarks on how the sheet was read would bury the result, so they are only counted.

    `whose` is given to the notes that have no place of their own.
    """
    on_tables = [note for note in network.notes if not note.place.key]
    on_rows = [note for note in on_tables if note.place.row]
    on_sheet = [note for note in on_tables if network.evidence and note.level == "note" and note.place.file]
    counted = {*on_rows, *on_sheet}
    kept = (note for note in network.notes if note not in counted)
    log.extend(replace(note, place=whose) if note.place == NOWHERE else note for note in kept)
    log = log.private  # the counts are for the screen: a network or report has the remarks themselves
    if on_sheet:
        message = f"synthbn build lists {plural(len(on_sheet), 'note')} on how {on_sheet[0].place.file} was read."
        log.note("sheet-notes", message)
    if warnings := [note for note in on_rows if note.level == "warning"]:
        message = f"{warnings[0].place.file} has {plural(len(warnings), 'doubtful cell')}."
        log.warn("doubtful-cells", message, fix="synthbn build lists each one.")
