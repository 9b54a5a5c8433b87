"""One row of an extraction sheet, from its cells to a Finding."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from synthbn.files import cells
from synthbn.files.cells import CellError, DecimalMark, Estimate, shown
from synthbn.files.headers import COUNTS, measure_in
from synthbn.files.table.reader import Table
from synthbn.model.finding import Counts, Finding, Measure
from synthbn.model.problems import Log, Place
from synthbn.model.text import fold
from synthbn.model.wording import parse_comparison

RESULTS = ("significant", "p", "estimate", "interval", "lower", "upper", *COUNTS)
T = TypeVar("T")


@dataclass(eq=False, slots=True)
class Row:
    """`columns` gives the column of each field, and `texts` its cell. All the rows of a sheet share `parsed`."""

    table: Table
    i: int
    columns: dict[str, str]
    texts: dict[str, str]
    log: Log
    parsed: dict[tuple[str, str], Any]
    is_reference: bool = False

    def text(self, field: str) -> str:
        return self.texts.get(field, "")

    def place(self, *fields: str) -> Place:
        """The first of these cells that is filled, else the first that the sheet has, else the row."""
        present = [field for field in fields if field in self.columns]
        field = next((field for field in present if self.text(field)), present[0] if present else "")
        return self.table.place(self.i, self.columns.get(field, ""))

    def read(self, field: str, parser: Callable[[str], T | None]) -> T | None:
        return self._parse(field, parser, False) if self.texts.get(field) else None

    def number(self, field: str, parser: Callable[[str, DecimalMark], T]) -> T | None:
        return self._parse(field, parser, True) if self.texts.get(field) else None

    def _parse(self, field: str, parser: Callable[..., T | None], is_number: bool) -> T | None:
        text = self.texts[field]
        value: T | None = self.parsed.get((field, text))
        if value is not None:
            return value
        try:
            cells.refuse_excel_error(text)
            value = parser(text, self.table.decimal_in(self.columns[field])) if is_number else parser(text)
            self.parsed[field, text] = value
            return value
        except CellError as error:
            # A formula with no value was reported when its column was claimed.
            if self.i not in self.table.uncomputed.get(self.columns[field], ()):
                self.log.error("bad-cell", error.message, self.place(field), error.fix)
            return None

    def name(self, field: str) -> str:
        return self.read(field, lambda text: " ".join(text.split())) or self.text(field)

    def label(self, field: str) -> str:
        """A name that may be left unreported."""
        return "" if cells.is_missing(name := self.name(field)) else name


def _is_reference(row: Row) -> bool:
    """Whether the row says `Ref`, or has an estimate of exactly 1 for a lone level and no other result."""
    if any((text := row.text(field)) and cells.is_reference(text) for field in ("estimate", "interval", "lower")):
        return True
    if row.text("estimate").replace(",", ".") not in ("1", "1.0", "1.00", "1.000"):
        return False
    others = (row.text(field) for field in (*RESULTS, "se") if field != "estimate")
    return parse_comparison(row.text("comparison")).kind == "text" and all(map(cells.is_missing, others))


def read_finding(row: Row, place: Place, extra: dict[str, str]) -> Finding:
    """What the row itself says. A cell that cannot be read is logged, and left out."""
    row.is_reference = _is_reference(row)
    cohort, comparison = row.name("cohort"), row.read("comparison", _comparison) or ""
    return Finding(
        study=row.name("study"),
        variable=row.name("variable"),
        place=place,
        year=row.read("year", cells.parse_year),
        n=row.number("n", cells.parse_count),
        events=row.number("events", cells.parse_count),
        # Studies that all say "NR" or "none" do not share their patients.
        cohort="" if cells.is_missing(cohort) or fold(cohort) in ("none", "no", "unclear") else cohort,
        comparison=comparison,
        direction=row.read("direction", cells.parse_direction) or 0,
        adjusted=row.read("adjusted", cells.parse_adjusted) is not False,
        adjusted_for=row.read("adjusted_for", cells.parse_list) or (),
        extra=extra,
        outcome=row.label("outcome"),
        subgroup=row.label("subgroup"),
        model=row.label("model"),
        preferred=row.read("preferred", cells.parse_yes_no) or False,
        sd=row.number("sd", cells.parse_positive),
        check=row.label("check"),
        **({} if row.is_reference else _result(row)),
    )


def _comparison(text: str) -> str:
    if cells.is_date(text):
        fix = "format the column as text, and type the comparison again (such as 3-5 vs <3)."
        raise CellError(f"{shown(text)} is a date: Excel has probably changed a range.", fix)
    return "" if cells.is_missing(text) else " ".join(text.split())


def _result(row: Row) -> dict[str, Any]:
    significant = row.read("significant", cells.parse_verdict)
    if cells.is_not_significant(row.text("estimate")):
        estimate, significant = None, significant or False
    else:
        estimate = row.number("estimate", cells.parse_estimate)
    lower, upper = _interval(row, estimate)
    return {
        "significant": significant,
        "p": row.number("p", cells.parse_p) or (estimate.p if estimate else None),
        "measure": _measure(row, estimate),
        "estimate": estimate.value if estimate else None,
        "lower": lower,
        "upper": upper,
        "se": row.number("se", cells.parse_positive),
        "counts": _counts(row),
    }


def _interval(row: Row, estimate: Estimate | None) -> tuple[float | None, float | None]:
    ends = (row.number("lower", cells.parse_positive), row.number("upper", cells.parse_positive))
    if cells.is_missing(row.text("lower")) != cells.is_missing(row.text("upper")):
        message = f"The interval has only one end, {shown(row.text('lower') + ' ' + row.text('upper'))}."
        row.log.error("bad-interval", message, row.place("lower", "upper"), "give both lower and upper, or neither.")
    given = [estimate.interval if estimate else None, row.number("interval", cells.parse_interval)]
    intervals = list(dict.fromkeys(pair for pair in (*given, ends) if pair and None not in pair))
    if len(intervals) > 1:
        listed = " and ".join(f"{lower:g} to {upper:g}" for lower, upper in intervals)
        message = f"The row gives different intervals: {listed}."
        row.log.error("bad-interval", message, row.place("interval", "lower"), "keep one.")
    return intervals[0] if intervals else (None, None)


def _measure(row: Row, estimate: Estimate | None) -> Measure:
    stated, inside = row.read("measure", cells.parse_measure), estimate.measure if estimate else ""
    if stated and inside and stated != cells.parse_measure(inside):
        message = f"The measure is {shown(row.text('measure'))}, but the estimate is {shown(row.text('estimate'))}."
        row.log.error("contradiction", message, row.place("measure"), "make them agree.")
    typed = row.text("measure") if stated else inside or (estimate and measure_in(row.columns["estimate"])) or ""
    if cells.is_rate_ratio(typed):
        row.log.note("rate-ratio", f'The rate ratio "{typed.upper()}" was read as a hazard ratio.', row.table.place())
    return stated or cells.parse_measure(typed) or ""


def _counts(row: Row) -> Counts | None:
    if COUNTS[0] not in row.columns:
        return None
    blank = [field for field in COUNTS if cells.is_missing(row.text(field))]
    if 0 < len(blank) < len(COUNTS):
        message = f'The 2x2 table lacks "{blank[0]}", so it was not used.'
        row.log.warn("partial-counts", message, row.place(blank[0]), "give all four.")
    counts = [count for field in COUNTS if (count := row.number(field, cells.parse_count)) is not None]
    if len(counts) < len(COUNTS):
        return None
    for field, events, n in zip(COUNTS[::2], counts[::2], counts[1::2], strict=True):
        if events > n or n == 0:
            message = f"{events:,} events among {n:,} patients is impossible."
            row.log.error("bad-count", message, row.place(field), "check the paper.")
    return Counts(*counts)
