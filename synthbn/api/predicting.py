"""predict: each patient's risk."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from synthbn.api.loading import ModelSource, for_risks, open_model
from synthbn.api.result import File, Result
from synthbn.api.writing import check_results, write_results
from synthbn.files.claim import Claim
from synthbn.files.cohort.matching import Matching
from synthbn.files.cohort.open_bands import expected_by
from synthbn.files.cohort.origin import CohortSource, named_factors, open_parts, paths_of, warn_if_simulated
from synthbn.files.cohort.reader import PatientReader
from synthbn.files.cohort.scoring import Scoring
from synthbn.files.table.writing import table_writer
from synthbn.inference.horizon import for_scoring
from synthbn.model.problems import Log
from synthbn.model.progress import Progress
from synthbn.model.text import listed, plural
from synthbn.model.timeline import Horizon

_QUICK_BYTES = 2_000_000


def predict(
    model: ModelSource,
    cohort: CohortSource,
    out: File | None = None,
    *,
    horizon: Horizon = None,
    columns: Mapping[str, str] | None = None,
    values: Mapping[str, Mapping[str, str]] | None = None,
    units: Mapping[str, str] | None = None,
    unknown: Collection[str] = (),
    as_typed: Collection[str] = (),
    ids: Sequence[str] = (),
    sheet: str | None = None,
    progress: Progress | None = None,
    target: str | None = None,
    force: bool = False,
) -> Result[Any]:
    """The cohort's rows as typed, plus `risk` and, where known, its 95% interval `risk_lower` to `risk_upper`.

    `columns`, `values` and `units` say, by factor, how this cohort differs from the model: see `Matching`.
    The factors named in `unknown` are averaged over for everyone. The value is a data frame, or None if a file is
    scored to `out`: that is done part by part. `progress` is told of the bytes read, then the patients scored.
    """
    log = Log()
    tell = progress or (lambda *_: None)
    loaded = open_model(model, log, target)
    for_risks(loaded.network)
    network = for_scoring(loaded.network, horizon, log)
    claim = Claim("predict", force)
    if out is not None and any(map(_is_long_work, paths_of(cohort))):
        check_results([Path(out)], claim, [loaded], paths_of(cohort))
    matching = Matching(columns or {}, values or {}, units or {})
    matching.check([network], log)
    parts, paths = open_parts(cohort, network, log, sheet, partial(tell, "Reading"), matching.columns.values())
    skipped = named_factors(listed(unknown), [network], "unknown", log)
    expected = expected_by(network, named_factors(listed(as_typed), [network], "as_typed", log))
    # A partition of a larger frame may well be empty.
    may_be_empty = isinstance(cohort, pd.DataFrame)
    reader = PatientReader(
        network.factors, unknown=skipped, may_be_empty=may_be_empty, expected=expected, matching=matching
    )
    scoring = Scoring(network, parts, reader, ids, log, partial(tell, "Scoring"))
    frame = None
    if isinstance(cohort, pd.DataFrame):
        frame = scoring.added_to(cohort)
    elif out is None:
        frame = pd.concat(scoring.frames(), ignore_index=True)
    files = {}
    if out is not None:
        path = Path(out)
        files[path] = scoring.writer(path) if frame is None else table_writer(frame, path, like=parts.like)
    written = write_results(files, claim, [loaded], paths)
    if incomplete := scoring.incomplete:
        message = f"An unknown factor was averaged over for {incomplete:,} of {plural(parts.size, 'patient')}."
        log.note("averaged-over", message)
    warn_if_simulated(parts.like, "its risks say", log)
    log.note("risk-meaning", network.risk_meaning)
    return Result(frame, [{"patients": parts.size, "incomplete": incomplete}], log.problems, written)


def _is_long_work(cohort: Path) -> bool:
    """A small cohort is scored first, since a file that already holds the very same risks need not be refused."""
    return cohort.is_file() and cohort.stat().st_size > _QUICK_BYTES
