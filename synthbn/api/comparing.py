"""compare: two reviewers' sheets, side by side."""

from pathlib import Path

import pandas as pd

from synthbn.api.result import File, Result
from synthbn.api.writing import write_results
from synthbn.evidence.agreement import Agreement, match, warn_of_similar_names
from synthbn.files.claim import Claim
from synthbn.files.sheet.extraction import read_both
from synthbn.files.sheet.options import Columns, SheetOptions
from synthbn.files.table.writing import table_writer
from synthbn.model.answers import Option
from synthbn.model.problems import NOWHERE, Log
from synthbn.model.spec import SkipRows
from synthbn.model.text import plural
from synthbn.report.disagreements import HEADERS, disagreement_rows, rate_tables


def compare(
    first: File,
    second: File,
    out: File | None = None,
    *,
    sheets: tuple[str | None, str | None] = (None, None),
    columns: Columns | None = None,
    skip_rows: SkipRows | None = None,
    force: bool = False,
) -> Result[Agreement]:
    """Match two reviewers' findings. The rows are their disagreements, which `out` gets; `details` has the rates."""
    log = Log()
    ours, theirs = read_both((first, second), [SheetOptions(sheet, columns or {}, skip_rows) for sheet in sheets], log)
    if ours.path.samefile(theirs.path) and sheets[0] == sheets[1]:
        fix = "give each reviewer's own file, or name each one's worksheet."
        log.warn("same-sheet", "A sheet was compared with itself.", NOWHERE, fix, Option("sheets"))
    agreement = match(ours.findings, theirs.findings)
    rows = disagreement_rows(agreement, ours, theirs)
    warn_of_similar_names(agreement, ours.findings, theirs.findings, log)
    message = f"{plural(len(rows), 'disagreement')}. The rates and kappa cover only the findings that both sheets have."
    log.note("disagreements", message)
    files: tuple[Path, ...] = ()
    if out:
        writer = table_writer(pd.DataFrame(rows, columns=HEADERS, dtype=object), Path(out))
        files = write_results({Path(out): writer}, Claim("compare", force), [], [ours.path, theirs.path])
    return Result(agreement, rows, log.problems, files, rate_tables(agreement))
