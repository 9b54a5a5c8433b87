"""The network's tables, and every note."""

from collections.abc import Iterator
from pathlib import PurePath

from synthbn.report import tables
from synthbn.report.graph import shown_parents
from synthbn.report.network_figure import network_figure
from synthbn.report.section import Section
from synthbn.report.subject import Subject


def sections(subject: Subject) -> Iterator[Section]:
    network, cohort = subject.network, subject.validated.cohort.name if subject.validated else None
    probabilities = {"probabilities": tables.probability_rows(network)}
    figures = {"network": figure} if (figure := network_figure(network)) else {}
    yield Section("tables", "Where each table came from", {"parents": shown_parents(network)}, figures, probabilities)
    # A message about one row of the cohort quotes that patient's value.
    shown = [note for note in subject.notes if not (note.place.row and PurePath(note.place.file).name == cohort)]
    if subject.notes:
        yield Section("notes", "Notes", {"notes": shown, "withheld": len(subject.notes) - len(shown)})
