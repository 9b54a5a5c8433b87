"""Which rows of the sheet a message is about."""

from collections.abc import Iterable

from synthbn.model.finding import Finding
from synthbn.model.problems import Place
from synthbn.model.text import plural

_MOST_ROWS = 20


def has_several_files(places: Iterable[Place]) -> bool:
    return len({place.file for place in places}) > 1


def numbered(places: Iterable[Place], *, with_files: bool) -> str:
    names = list(dict.fromkeys(f"{place.row} of {place.file}" if with_files else str(place.row) for place in places))
    more = f" and {plural(len(names) - _MOST_ROWS, 'other')}" if len(names) > _MOST_ROWS else ""
    return f"row{'s' * (len(names) > 1)} {', '.join(names[:_MOST_ROWS])}{more}"


def rows_of(findings: Iterable[Finding]) -> str:
    places = [finding.place for finding in findings]
    return numbered(places, with_files=has_several_files(places))
