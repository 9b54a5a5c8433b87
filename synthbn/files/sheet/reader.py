"""The extraction sheet, with one row for each finding."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PurePath

from synthbn.evidence.doubts import ask_of_set_aside
from synthbn.evidence.outcome_choice import is_of_other_outcome
from synthbn.evidence.outcomes import with_outcomes_filled
from synthbn.files.cells import is_missing
from synthbn.files.sheet.checks import check_finding, check_names
from synthbn.files.sheet.columns import find_columns
from synthbn.files.sheet.correcting import Read, corrected, unmended
from synthbn.files.sheet.doubting import with_doubts
from synthbn.files.sheet.layouts.recognise import read_long
from synthbn.files.sheet.layouts.reshaping import DITTO
from synthbn.files.sheet.options import AS_IT_IS, SheetOptions
from synthbn.files.sheet.qualifiers import find_qualifiers, is_marked_excluded, qualified
from synthbn.files.sheet.row import RESULTS, Row, read_finding
from synthbn.files.sheet.set_aside import as_answered, how_set_aside, is_skipped
from synthbn.files.sheet.slips import check_together
from synthbn.files.sheet.studies import author_and_year, one_name_each
from synthbn.files.table.reader import Table
from synthbn.model.evidence import LEFT_OUT_REASONS
from synthbn.model.finding import Finding
from synthbn.model.problems import NOWHERE, Log, Place, quoted
from synthbn.model.quantiles import highest_q
from synthbn.model.spec import Model, SkipRows
from synthbn.model.text import fold, plural

_LETTERED_YEAR = re.compile(r"\d{4}[a-z]")


def read_findings(
    paths: Path | Sequence[Path], log: Log, options: SheetOptions = AS_IT_IS, model: Model | None = None
) -> tuple[Finding, ...]:
    """Read and check a sheet in any layout, or several as one. Raises InputError with every problem in them."""
    paths = [paths] if isinstance(paths, Path) else paths
    return findings_in(read_long(paths, log, options, model), log, model, options.skip_rows)


def findings_in(
    tables: Sequence[Table], log: Log, model: Model | None = None, skip_rows: SkipRows | None = None
) -> tuple[Finding, ...]:
    """The findings of tables in the long layout. Only a model is given the rows that are left out."""
    read = rows_in(tables, log, model, skip_rows)
    log.stop_on_errors()
    return tuple(finding for _, finding in read)


def rows_in(tables: Sequence[Table], log: Log, model: Model | None, skip_rows: SkipRows | None) -> Read:
    """Each finding with its row, as far as it could be read. The errors are left in `log`."""
    of_cells = Log()
    read = [
        pair
        for table in tables
        for pair in _read_rows(table, find_columns(table, log, model), of_cells, model, skip_rows)
    ]
    read = _one_spelling(read, log)
    whole = tables[0].place() if len(tables) == 1 else NOWHERE
    read = list(zip((row for row, _ in read), with_doubts(read, log), strict=True))
    read = list(zip((row for row, _ in read), with_outcomes_filled([finding for _, finding in read]), strict=True))
    read = _drop_repeats(_apply_references(read, log), log)
    read = _with_top_q(corrected(read, model, log) if model else read)
    log.extend(unmended(of_cells.problems, read))
    used = [(row, finding) for row, finding in read if not finding.is_left_out]
    used = [(row, finding) for row, finding in used if not (model and is_of_other_outcome(finding, model))]
    for row, finding in used:
        own = Log() if finding.check else log
        check_finding(row, finding, own)
        if finding.check:
            _only_warn(own, log)
    check_names(used, log)
    check_together(used, model, log)
    by_sheet = [f.left_out_as for _, f in read if f.is_left_out and f.left_out_as != "corrected"]
    for code, count in Counter(by_sheet).items():
        log.note("rows-left-out", f"Left out: {plural(count, 'row')} {LEFT_OUT_REASONS[code]}.", whole)
    if any(problem.level == "error" for problem in log.problems):
        ask_of_set_aside([finding for _, finding in used], log, has_model=model is not None)
    elif not (read if model else used):
        fix = "add a row for each finding under the column names."
        log.error("no-findings", "The sheet has no findings.", whole, fix)
    return read if model else used


def _only_warn(own: Log, log: Log) -> bool:
    """Whether a row that is marked to be checked has errors. As it is never used, they do not stop the others."""
    log.extend(replace(each, level="warning") if each.level == "error" else each for each in own.problems)
    return any(each.level == "error" for each in own.problems)


def _typed(table: Table, column: str, has_dittos: bool) -> Iterator[str]:
    """A column's cells, in which a ditto mark may stand for the cell above."""
    above = ""
    for text in map(str.strip, table.cells(column)):
        if not (has_dittos and above and text.lower() in DITTO):
            above = text
        yield above


def _read_rows(
    table: Table, columns: dict[str, str], log: Log, model: Model | None, skip_rows: SkipRows | None
) -> Iterator[tuple[Row, Finding]]:
    file, parsed = PurePath(table.name).name, dict[tuple[str, str, bool], object]()
    spare = [column for column in table.headers if column not in columns.values()]
    qualifiers = find_qualifiers(table, columns, [*model.spec.filter, *model.spec.exclude] if model else [])
    of_numbers = {role: column for role, column in qualifiers.columns.items() if role in ("level", "log", "scale")}
    fields = columns | of_numbers
    # Where a row holds several findings, only the cell tells them apart.
    spots = table.origins.get(columns["variable"])
    above: Finding | None = None
    # A ditto in the study's column is kept, as it also continues the year, n and cohort.
    typed = [_typed(table, column, column != columns["study"]) for column in table.headers]
    extras = {column: fold(column) for column in spare}
    for i, values in enumerate(zip(*typed, strict=True)):
        cells = dict(zip(table.headers, values, strict=True))
        row = Row(table, i, fields, {field: cells[column] for field, column in fields.items()}, log, parsed)
        says = qualifiers.codes.get(columns.get("adjusted", ""), {})
        if row.text("adjusted") in says and fold(row.text("adjusted")) != "unclear":
            row.texts["adjusted"] = {True: "yes", False: "no", None: row.text("adjusted")}[says[row.text("adjusted")]]
        ways = how_set_aside(row)
        if is_skipped(ways, skip_rows) or is_marked_excluded(cells, qualifiers):
            row.log = Log()  # what is wrong in a row that is left out harms nothing
        elif not is_missing(row.text("check")):
            row.log = Log()
        place = Place(file, table.sheet, int(table.rows[i]), spot.column if spots and (spot := spots[i]) else "")
        finding = read_finding(row, place, {name: cells[column] for column, name in extras.items()})
        # Once used, these cells no longer describe the numbers, and the tidy table must not apply them again.
        applied = [column for role, column in of_numbers.items() if role == "level" or row.is_logged]
        finding.extra.update(dict.fromkeys(map(fold, applied), ""))
        finding = qualified(finding, cells, qualifiers, has_flag=not is_missing(row.text("adjusted")))
        finding = as_answered(finding, ways, skip_rows)
        if finding.check and not finding.is_left_out and _only_warn(row.log, log):
            finding = replace(finding, is_left_out=True, left_out_as="unreadable")
        if finding.study and fold(finding.study) not in DITTO:
            # 2011a and 2011b are two reports by one author.
            if _LETTERED_YEAR.fullmatch(year_typed := row.text("year")) and year_typed not in finding.study:
                finding = replace(finding, study=f"{finding.study} {year_typed}")
            above = finding
        elif above:
            n = finding.n if row.text("n") else above.n
            year, cohort = finding.year or above.year, finding.cohort or above.cohort
            finding = replace(finding, study=above.study, year=year, n=n, cohort=cohort)
        else:
            message = "The study is blank, and there is none above to continue."
            log.error("no-study", message, row.place("study"), "name the study.")
        if not is_missing(finding.variable):
            yield row, finding
        elif any(row.text(field) for field in (*RESULTS, "comparison")):
            message = "This finding names no variable."
            row.log.error("no-variable", message, row.place("variable"), "type the variable in every row.")
        else:
            log.note("unused-row", "This row has no variable and no result, so it is not a finding.", row.place())


def _one_spelling(read: list[tuple[Row, Finding]], log: Log) -> list[tuple[Row, Finding]]:
    """Give names that differ only in how they were typed their first spelling."""
    findings = one_name_each(read, log)
    # A cohort may be named after its first report, in any of that report's spellings.
    cohorts = {author_and_year(f.study): f.study for f in findings}
    variables: dict[str, str] = {}
    respelt = []
    for (row, _), finding in zip(read, findings, strict=True):
        cohort = finding.cohort and cohorts.setdefault(author_and_year(finding.cohort), finding.cohort)
        variable = variables.setdefault(fold(finding.variable).replace(" ", "").rstrip("."), finding.variable)
        if (cohort, variable) != (finding.cohort, finding.variable):
            finding = replace(finding, cohort=cohort, variable=variable)
        respelt.append((row, finding))
    return respelt


def _with_top_q(read: list[tuple[Row, Finding]]) -> list[tuple[Row, Finding]]:
    """`Q2 vs Q1` is of quartiles beside `Q4 vs Q1`, and both are of quintiles beside `Q5 vs Q1`."""
    tops: dict[tuple[str, str], int] = {}
    for _, f in read:
        tops[f.study, f.variable] = max(tops.get((f.study, f.variable), 0), highest_q(f.contrast))
    return [(row, replace(f, top_q=tops[f.study, f.variable]) if highest_q(f.contrast) else f) for row, f in read]


def _apply_references(read: list[tuple[Row, Finding]], log: Log) -> list[tuple[Row, Finding]]:
    """A reference row is no finding: it completes the comparisons of the levels listed with it."""
    levels: dict[tuple[str, str], dict[str, str]] = {}
    for row, finding in read:
        if row.is_reference:
            message = "Reference rows give the other levels their comparison, and are not findings."
            log.note("reference-rows", message, row.table.place())
            if finding.comparison and finding.contrast.kind != "levels":
                levels.setdefault((finding.study, finding.variable), {})[fold(finding.comparison)] = finding.comparison
    kept = []
    for row, finding in read:
        if row.is_reference:
            continue
        references = list(levels.get((finding.study, finding.variable), {}).values())
        is_level = bool(references) and finding.contrast.kind in ("text", "rising")
        if is_level and len(references) > 1:
            message = f'"{finding.comparison}" has more than one reference row: {quoted(references)}.'
            fix = f'type it in full, as "{finding.comparison} vs ...".'
            log.error("which-reference", message, row.place("comparison"), fix)
        elif is_level and finding.contrast.kind == "text":
            finding = replace(finding, comparison=f"{finding.comparison} vs {references[0]}")
        kept.append((row, finding))
    return kept


def _drop_repeats(read: list[tuple[Row, Finding]], log: Log) -> list[tuple[Row, Finding]]:
    first: dict[object, tuple[Row, Finding]] = {}
    for row, finding in read:
        same = vars(finding) | {
            "place": None,
            "comparison": fold(finding.comparison),
            "extra": tuple(map(fold, finding.extra.values())),
        }
        earlier = first.setdefault(tuple(same.values()), (row, finding))[1]
        if earlier is not finding:
            where = f"row {earlier.place.row}" if earlier.place.file == finding.place.file else earlier.place
            log.note("repeated-row", f"This row repeats {where}, and was counted once.", row.place())
    return list(first.values())
