"""compare: two reviewers' sheets, side by side."""

from dataclasses import astuple, replace
from pathlib import Path

from synthbn.api.result import File, Result, Rows
from synthbn.api.writing import write_results
from synthbn.evidence.agreement import COLUMNS, Agreement, match
from synthbn.files.headers import COUNTS, field_of
from synthbn.files.sheet.layouts.recognise import read_long
from synthbn.files.sheet.reader import findings_in
from synthbn.files.table.writing import table_writer
from synthbn.model.finding import Finding
from synthbn.model.problems import InputError, Log, nearest
from synthbn.model.text import plural

_HEADERS = ("study", "variable", "comparison", "column", "first_cell", "first", "second_cell", "second")
_HELD_IN = {
    "lower": ("lower", "interval", "estimate"),
    "upper": ("upper", "interval", "estimate"),
    "significant": ("significant", "p", "lower", "interval", "estimate"),
    "p": ("p", "estimate"),
    "measure": ("measure", "estimate"),
    "counts": COUNTS,
}
"""The columns that an item may have come from, the likeliest first."""
_MOST_NAMES = 200


class _Sheet:
    """One reviewer's findings, and the cells that they came from."""

    def __init__(self, path: Path, sheet: str | None, log: Log) -> None:
        self.path, self.table = path, read_long(path, log, sheet, None)
        self.findings = findings_in(self.table, log)
        ranked = sorted(((found, name) for name in self.table.headers if (found := field_of(name))), reverse=True)
        self._columns = {field: name for (field, _), name in ranked}
        # Where a row holds several findings, only the variable's cell tells them apart.
        spots = self.table.origins.get(self._columns["variable"]) or [None] * len(self.table)
        self._positions = {
            (int(row), spot.column if spot else ""): i
            for i, (row, spot) in enumerate(zip(self.table.rows, spots, strict=True))
        }

    def cell(self, finding: Finding, item: str) -> str:
        """The item's own cell where it has one, else the finding's cell or row."""
        place, table = finding.place, self.table
        names = [self._columns[field] for field in _HELD_IN.get(item, (item,)) if field in self._columns]
        if names:
            i = self._positions[place.row or 0, place.column]
            name = next((name for name in names if table.cells(name)[i].strip()), names[0])
            if item in ("n", "year", "cohort"):
                i = self._typed_at(i, name)
            place = own if (own := table.place(i, name)).column else place
        return str(replace(place, file="", sheet="" if place.sheet == table.sheet else place.sheet))

    def _typed_at(self, i: int, column: str) -> int:
        """The row that a study's cell was filled down from."""
        studies = self.table.cells(self._columns["study"])
        while i and not self.table.cells(column)[i].strip() and not studies[i].strip():
            i -= 1
        return i


def _read(paths: tuple[File, File], sheets: tuple[str | None, str | None], log: Log) -> list[_Sheet]:
    """Both sheets, or the problems of both."""
    read = []
    for path, sheet in zip(paths, sheets, strict=True):
        own = Log()
        try:
            read.append(_Sheet(Path(path), sheet, own))
        except InputError as error:
            own.extend(error.problems)
        log.extend(own.problems)
    log.stop_on_errors()
    return read


def compare(
    first: File, second: File, out: File | None = None, *, sheets: tuple[str | None, str | None] = (None, None)
) -> Result[Agreement]:
    """Match two reviewers' findings. The rows are their disagreements, which `out` gets; `details` has the rates."""
    log = Log()
    ours, theirs = _read((first, second), sheets, log)
    if ours.path.samefile(theirs.path) and sheets[0] == sheets[1]:
        fix = "give each reviewer's own file, or --sheet twice."
        log.warn("same-sheet", "A sheet was compared with itself.", fix=fix)
    agreement = match(ours.findings, theirs.findings)
    rows = _disagreements(agreement, ours, theirs)
    _suggest_names(agreement, ours.findings, theirs.findings, log)
    message = f"{plural(len(rows), 'disagreement')}. The rates and kappa cover only the findings that both sheets have."
    log.note("disagreements", message)
    files: tuple[Path, ...] = ()
    if out:
        import pandas as pd

        writer = table_writer(pd.DataFrame(rows, columns=_HEADERS, dtype=object), Path(out))
        files = write_results({Path(out): writer}, [], [ours.path, theirs.path])
    overall = {
        "matched": len(agreement.pairs),
        "only_first": len(agreement.only_first),
        "only_second": len(agreement.only_second),
        **_rate(agreement, ""),
        "kappa": agreement.kappa,
    }
    by_column = [{"column": name, **rate} for name in COLUMNS if (rate := _rate(agreement, name))["compared"]]
    return Result(agreement, rows, log.problems, files, {"By column": by_column, "Agreement": [overall]})


def _rate(agreement: Agreement, column: str) -> dict[str, float | None]:
    agreed, compared = agreement.tally(column)
    return {"compared": compared, "agreed": agreed, "agreement": agreed / compared if compared else None}


def _disagreements(agreement: Agreement, ours: _Sheet, theirs: _Sheet) -> Rows:
    rows = []
    for pair in agreement.pairs:
        a, b = pair.first, pair.second
        for check in pair.checks:
            if not check.agrees:
                value = _shown(b, check.other_column)
                if check.column in ("estimate", "lower", "upper") and a.comparison != b.comparison:
                    value += f" ({b.comparison or 'no comparison'})"
                cells = ours.cell(a, check.column), _shown(a, check.column), theirs.cell(b, check.other_column), value
                rows.append(_row(a, check.column, *cells))
    rows += [_row(f, "finding", ours.cell(f, ""), "present", "", "absent") for f in agreement.only_first]
    rows += [_row(f, "finding", "", "absent", theirs.cell(f, ""), "present") for f in agreement.only_second]
    return rows


def _row(finding: Finding, *rest: str) -> dict[str, str]:
    return dict(zip(_HEADERS, (finding.study, finding.variable, finding.comparison, *rest), strict=True))


def _shown(finding: Finding, item: str) -> str:
    value = finding.verdict if item == "significant" else getattr(finding, item)
    if isinstance(value, bool):
        return "yes" if value else "no"
    if item == "direction" and value:
        return "+" if value > 0 else "-"
    if item == "counts" and value:
        return "{}/{} vs {}/{}".format(*astuple(value))
    if isinstance(value, float):
        return f"{value:.15g}"
    if item == "events" and value == 0:
        return "0"
    return ("; ".join(value) if isinstance(value, tuple) else str(value)) if value else "blank"


def _suggest_names(agreement: Agreement, ours: tuple[Finding, ...], theirs: tuple[Finding, ...], log: Log) -> None:
    """Names that are only alike are never matched unasked: hypertension is nearly hypotension."""
    for field in ("study", "variable"):
        matched = {getattr(f, field) for pair in agreement.pairs for f in (pair.first, pair.second)}
        first, second = ({getattr(f, field) for f in findings} - matched for findings in (ours, theirs))
        others = sorted(second - first)[:_MOST_NAMES]
        for name in sorted(first - second)[:_MOST_NAMES]:
            if twin := nearest(name, others, cutoff=0.8):
                message = f'The {field} "{name}" is only in the first sheet, and "{twin}" only in the second.'
                log.warn("similar-names", message, fix="if they are one, spell them alike and compare again.")
