"""One row of an extraction sheet, from its cells to a Finding."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import exp
from math import log as ln
from typing import Any, TypeVar

from synthbn.evidence.columns import MEANS
from synthbn.files import cells
from synthbn.files.cells import CellError, DecimalMark, Estimate, shown
from synthbn.files.headers import COUNTS, level_in_header, measure_in
from synthbn.files.table.reader import Table
from synthbn.model.finding import Counts, Finding, Means, Measure
from synthbn.model.problems import Log, Place
from synthbn.model.text import fold
from synthbn.model.wording import parse_comparison

RESULTS = ("significant", "p", "estimate", "interval", "lower", "upper", *COUNTS, *MEANS)
T = TypeVar("T")
Ends = tuple[float, float]
_LARGEST_LOG = 50
_SIGNIFICANT_ONLY = re.compile(r"(only )?(statistically )?sig(nif(icant)?)?\.?( results?| ones)?(?(1)|[ -]?only)")
_ALL_RESULTS = ("all", "all results", "full", "complete")


@dataclass(eq=False, slots=True)
class Row:
    """`columns` gives the column of each field, and `texts` its cell. All the rows of a sheet share `parsed`."""

    table: Table
    i: int
    columns: dict[str, str]
    texts: dict[str, str]
    log: Log
    parsed: dict[tuple[str, str, bool], Any]
    is_reference: bool = False
    is_logged: bool = False
    """Whether its estimate is the logarithm of a ratio."""
    level: float = 95
    """The confidence level at which its interval was typed."""
    corrected_by: tuple[str, ...] = ()
    """The names of the model file's corrections that are about it."""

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
        value: T | None = self.parsed.get((field, text, self.is_logged))
        if value is not None:
            return value
        try:
            cells.refuse_excel_error(text)
            value = parser(text, self.table.decimal_in(self.columns[field])) if is_number else parser(text)
            self.parsed[field, text, self.is_logged] = value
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


def log_flag(row: Row) -> str:
    """The field, if any, in which the row says that something is on the log scale."""
    if fold(row.text("log")) in ("x", *(word for word, says_yes in cells.YES_NO.items() if says_yes)):
        return "log"
    return "scale" if re.match(r"(?:natural )?(?:log|ln)", fold(row.text("scale"))) else ""


def _is_logged(row: Row) -> bool:
    """A flag may be about the variable, so it decides only beside a number that no ratio can be."""
    if any(cells.log_measure(name) is not None for name in (row.text("measure"), row.columns.get("estimate", ""))):
        return True
    numbers = (fold(row.text(field)) for field in ("estimate", "lower", "interval"))
    return bool(log_flag(row)) and any(re.search(r"(?:^|[(\[])-[\d.]", text) for text in numbers)


def _is_reference(row: Row) -> bool:
    """Whether the row says `Ref`, or has an estimate of exactly 1 for a lone level and no other result."""
    if any((text := row.text(field)) and cells.is_reference(text) for field in ("estimate", "interval", "lower")):
        return True
    if not re.fullmatch(r"0([.,]0+)?" if row.is_logged else r"1([.,]0+)?", row.text("estimate")):
        return False
    others = (row.text(field) for field in (*RESULTS, "se") if field != "estimate")
    return parse_comparison(row.text("comparison")).kind == "text" and all(map(cells.is_missing, others))


def read_finding(row: Row, place: Place, extra: dict[str, str]) -> Finding:
    """What the row itself says. A cell that cannot be read is logged, and left out."""
    row.is_logged = _is_logged(row)
    row.is_reference = _is_reference(row)
    cohort, comparison = row.name("cohort"), row.read("comparison", _comparison) or ""
    finding = Finding(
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
        is_adjustment_unclear=fold(row.text("adjusted")) == "unclear",
        adjusted_for=row.read("adjusted_for", cells.parse_list) or (),
        extra=extra,
        outcome=row.label("outcome"),
        subgroup=row.label("subgroup"),
        model=row.label("model"),
        preferred=row.read("preferred", cells.parse_mark) or False,
        sd=row.number("sd", cells.parse_positive),
        check=row.label("check"),
        is_significant_only=_is_significant_only(row, extra.get("reported", "")),
        **({} if row.is_reference else _result(row)),
    )
    return _with_means(row, finding) if any(row.text(field) for field in MEANS) else finding


def _is_significant_only(row: Row, cell: str) -> bool | None:
    """The column `reported` is carried along like any other, as a sheet may have its own use for that name."""
    if cells.is_missing(cell):
        return None
    text = fold(cell).replace("_", " ")
    if _SIGNIFICANT_ONLY.fullmatch(text) or text in _ALL_RESULTS:
        return text not in _ALL_RESULTS
    message = f'{shown(cell)} under "reported" is neither "significant only" nor "all".'
    if re.search(r"\bsig", text):
        row.log.error("bad-cell", message, row.place(), "type one of those, or leave it blank.")
    else:
        message = 'Cells under "reported" that are neither "significant only" nor "all" count as blank.'
        row.log.note("unread-reported", message, row.table.place())
    return None


def _with_means(row: Row, finding: Finding) -> Finding:
    """Means by outcome stand in for a univariable odds ratio per SD."""
    blank = [field for field in MEANS if cells.is_missing(row.text(field))]
    if len(blank) == len(MEANS) or not row.columns.keys() >= set(MEANS):
        return finding
    if finding.log_ratio is not None:
        message = (
            "Means beside an estimate or a 2x2 table are not used. To use both, give the means a row of their own."
        )
        row.log.note("unused-means", message, row.table.place())
        return finding
    if blank:
        message = f'The means by outcome lack "{blank[0]}".'
        row.log.error("partial-means", message, row.place(blank[0]), "give both means and both SDs, or none.")
    if row.read("adjusted", cells.parse_adjusted):
        message = "Means by outcome are a univariable result, but the row is marked as adjusted."
        row.log.error("contradiction", message, row.place("adjusted"), "give the means a row of their own.")
    if finding.contrast.kind not in ("blank", "sd", "per", "rising") or finding.contrast.of_log:
        message = f"Means by outcome compare no groups and no logarithms, but the row has {shown(finding.comparison)}."
        row.log.error("contradiction", message, row.place("comparison"), "leave the comparison blank.")
    numbers = [row.number(field, _spread if field.endswith("sd") else cells.parse_number) for field in MEANS]
    given = [number for number in numbers if number is not None]
    if len(given) < len(MEANS):
        return finding
    return replace(finding, means=Means(*given), comparison="per SD", measure="OR", adjusted=False, se=None, sd=None)


def _spread(text: str, decimal: DecimalMark) -> float | None:
    if (number := cells.parse_number(text, decimal)) is not None and number <= 0:
        raise CellError(f"{shown(text)} cannot be a standard deviation.", "check the paper.")
    return number


def _comparison(text: str) -> str:
    if cells.is_date(text):
        fix = "format the column as text, and type the comparison again (such as 3-5 vs <3)."
        raise CellError(f"{shown(text)} is a date: Excel has probably changed a range.", fix)
    return "" if cells.is_missing(text) else " ".join(text.split())


def _result(row: Row) -> dict[str, Any]:
    significant = row.read("significant", cells.parse_verdict)
    estimate = None
    if cells.is_not_significant(row.text("estimate")):
        significant = significant or False
    elif row.is_logged:
        estimate = row.number("estimate", _log_estimate)
    else:
        estimate = row.number("estimate", cells.parse_estimate)
    lower, upper = _interval(row, estimate)
    return {
        "significant": significant,
        "p": row.number("p", cells.parse_p) or (estimate.p if estimate else None),
        "measure": _measure(row, estimate, has_interval=lower is not None),
        "estimate": estimate.value if estimate else None,
        "lower": lower,
        "upper": upper,
        "typed_level": row.level,
        "is_typed_as_log": row.is_logged,
        "se": row.number("se", cells.parse_positive),
        "counts": _counts(row),
    }


def _ratios(logs: Sequence[float], text: str) -> list[float]:
    if any(abs(number) > _LARGEST_LOG for number in logs):
        raise CellError(f"{shown(text)} is too large to be a log ratio.", "check the paper, and the column's name.")
    return [exp(number) for number in logs]


def _log_estimate(text: str, decimal: DecimalMark) -> Estimate | None:
    if not (logs := cells.signed_numbers(text, decimal)):
        return None
    if len(logs) == 2:
        raise CellError(f"{shown(text)} holds two numbers.", 'keep the log ratio here, and any SE in a column "se".')
    value, *ends = _ratios(logs, text)
    return Estimate(value, cells.at_95((ends[0], ends[1]), cells.level_in(text)) if ends else None)


def _beside_log(row: Row, fields: Sequence[str], estimate: Estimate | None) -> Ends | None:
    """Programs print either interval beside a coefficient: its own, or the ratio's. The estimate is central in one."""
    ends = [end for field in fields for end in row.number(field, cells.signed_numbers) or ()]
    if len(ends) == 2 and estimate and min(ends) > 0:
        centre = ln(estimate.value)
        if abs(ln(ends[0] * ends[1]) / 2 - centre) < abs(sum(ends) / 2 - centre):
            return ends[0], ends[1]
    if len(ends) == 2 and max(map(abs, ends)) <= _LARGEST_LOG:
        return exp(ends[0]), exp(ends[1])
    if ends and fields == ["interval"]:
        message = f"{shown(row.text('interval'))} cannot be read as the interval of a log ratio."
        row.log.error("bad-cell", message, row.place("interval"), "type it as -0.7 to -0.12.")
    return None


def _level(row: Row, *fields: str) -> float | None:
    """The confidence level that the row's own column gives, else the header of one of these fields."""
    if level := row.read("level", cells.parse_level):
        return level
    headers = (row.columns[field] for field in (*fields, "estimate") if field in row.columns)
    return next(filter(None, map(level_in_header, headers)), None)


def _interval(row: Row, estimate: Estimate | None) -> tuple[float | None, float | None]:
    """At 95%, whatever level it was printed at."""
    if cells.is_missing(row.text("lower")) != cells.is_missing(row.text("upper")):
        message = f"The interval has only one end, {shown(row.text('lower') + ' ' + row.text('upper'))}."
        row.log.error("bad-interval", message, row.place("lower", "upper"), "give both lower and upper, or neither.")
    if row.is_logged:
        apart, joined = _beside_log(row, ["lower", "upper"], estimate), _beside_log(row, ["interval"], estimate)
        joined = cells.at_95(joined, cells.level_in(row.text("interval"))) if joined else None
    else:
        lower, upper = row.number("lower", cells.parse_positive), row.number("upper", cells.parse_positive)
        apart, joined = (lower, upper) if lower and upper else None, row.number("interval", cells.parse_interval)
    given = {"estimate": estimate.interval if estimate else None, "interval": joined, "lower": apart}
    intervals = list(dict.fromkeys(_at_95(row, field, ends) for field, ends in given.items() if ends))
    if len(intervals) > 1:
        listed = " and ".join(f"{lower:g} to {upper:g}" for lower, upper in intervals)
        message = f"The row gives different intervals: {listed}."
        row.log.error("bad-interval", message, row.place("interval", "lower"), "keep one.")
    return intervals[0] if intervals else (None, None)


def _at_95(row: Row, field: str, ends: Ends) -> Ends:
    """A cell that names its own level was converted as it was parsed."""
    own = cells.level_in(row.text(field)) if "%" in row.text(field) else None
    level = own or _level(row, field, *(["upper"] if field == "lower" else []))
    if level and level != 95:
        row.level = level
        row.log.note("interval-level", f"Intervals at {level:g}% were converted to 95%.", row.table.place())
    return ends if own else cells.at_95(ends, level)


def _measure(row: Row, estimate: Estimate | None, *, has_interval: bool) -> Measure:
    stated, inside = row.read("measure", _measure_or_its_log), estimate.measure if estimate else ""
    if stated and inside and stated != cells.parse_measure(inside):
        message = f"The measure is {shown(row.text('measure'))}, but the estimate is {shown(row.text('estimate'))}."
        row.log.error("contradiction", message, row.place("measure"), "make them agree.")
    header = row.columns.get("estimate", "") if estimate or has_interval else ""
    typed = row.text("measure") if stated else inside or cells.log_measure(header) or measure_in(header)
    if cells.is_rate_ratio(typed):
        row.log.note("rate-ratio", f'The rate ratio "{typed.upper()}" was read as a hazard ratio.', row.table.place())
    return stated or cells.parse_measure(typed) or ""


def _measure_or_its_log(text: str) -> Measure | None:
    logged = cells.log_measure(text)
    return cells.parse_measure(text if logged is None else logged)


def _counts(row: Row) -> Counts | None:
    if COUNTS[0] not in row.columns:
        return None
    counts = [count for field in COUNTS if (count := row.number(field, cells.parse_count)) is not None]
    if len(counts) < len(COUNTS):
        return None
    for field, events, n in zip(COUNTS[::2], counts[::2], counts[1::2], strict=True):
        if events > n or n == 0:
            message = f"{events:,} events among {n:,} patients is impossible."
            row.log.error("bad-count", message, row.place(field), "check the paper.")
    return Counts(*counts)
