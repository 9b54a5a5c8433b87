"""cox: a Cox model's file, drafted from a paper's table or fitted on a cohort."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from math import isfinite
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from synthbn.api.cox_fitting import Endpoint, fitted
from synthbn.api.result import File, Result
from synthbn.api.writing import write_results
from synthbn.files.cohort.dates import Order
from synthbn.files.cohort.follow_up import TimeColumns
from synthbn.files.cohort.opening import CohortSource, open_cohort
from synthbn.files.model_text import FILL_IN, check_new_model_file, render
from synthbn.files.table.reader import Table
from synthbn.methods.cox.printed.draft import draft_terms
from synthbn.methods.cox.printed.table import HEADERS, read_printed
from synthbn.model.problems import Log, Place, quoted, refusal
from synthbn.model.text import fold

_FOR_FIT = ("factors", "per_unit", "variables", "positive", "competing", "censored", "ids")
_FOR_DRAFT = ("times", "survival", "baseline", "centre", "coefficients", "hazard_ratios")


def cox(
    table: CohortSource,
    out: File | None = None,
    *,
    outcome: str | None = None,
    time_unit: str | None = None,
    sheet: str | None = None,
    times: Sequence[float] = (),
    survival: Sequence[float] = (),
    baseline: Literal["reference", "centre", "overall"] | None = None,
    centre: float | None = None,
    coefficients: str | None = None,
    hazard_ratios: str | None = None,
    follow_up: str | None = None,
    start: str | None = None,
    end: str | None = None,
    dates: Order | None = None,
    ids: Sequence[str] = (),
    positive: str | None = None,
    competing: Literal["censor", "event"] | None = None,
    censored: Sequence[str] = (),
    factors: Sequence[str] = (),
    per_unit: Sequence[str] = (),
    variables: File | None = None,
) -> Result[str]:
    """Given follow-up, fit a model on the cohort `table`; else draft one from it. The value is the file's text."""
    if message := wrong_call(locals()):
        raise refusal("wrong-call", message)
    if out is not None:
        check_new_model_file(Path(out))
    log = Log()
    if (follow_up or start) and outcome and time_unit:
        endpoint = Endpoint(
            TimeColumns(follow_up, start, end, dates), time_unit, outcome, positive, competing, censored, ids
        )
        result = fitted(table, log, endpoint, factors, per_unit, variables, sheet)
    else:
        curve = {"time_unit": time_unit, "times": list(map(float, times)), "survival": list(map(float, survival))}
        anchor = {"baseline": baseline or (None if centre is None else "centre"), "centre": centre}
        columns = {"coefficients": coefficients, "hazard_ratios": hazard_ratios}
        result = _drafted(open_cohort(table, [], log, sheet, HEADERS)[0], columns, outcome, curve | anchor, log)
    inputs = [Path(path) for path in (table, variables) if path is not None and not isinstance(path, pd.DataFrame)]
    written = write_results({} if out is None else {Path(out): result.value}, [], inputs)
    return Result(result.value, result.rows, log.problems, written, result.details)


def wrong_call(choices: Mapping[str, Any]) -> str | None:
    """What is wrong with the options, whatever the files hold."""
    given = {name for name in (*_FOR_FIT, *_FOR_DRAFT) if choices[name] or choices[name] == 0}
    columns = TimeColumns(choices["follow_up"], choices["start"], choices["end"], choices["dates"])
    if not columns.names:
        if stray := given & set(_FOR_FIT):
            return f"{_option(min(stray))} is for a fit on a cohort, which needs --follow-up too."
        return _wrong_baseline(choices["times"], choices["survival"], choices["baseline"], choices["centre"])
    if stray := given & set(_FOR_DRAFT):
        return f"{_option(min(stray))} is for a paper's table. A fit on a cohort finds its own numbers."
    if lacking := [_option(name) for name in ("outcome", "time_unit") if not choices[name]]:
        return f"A fit on a cohort needs {' and '.join(lacking)}."
    if not given & {"factors", "per_unit", "variables"}:
        return "A fit on a cohort needs its factors: give --factor COLUMN for each, or --variables FILE."
    return None


def _option(name: str) -> str:
    return f"--{name[:-1]}" if name in ("factors", "ids") else f"--{name.replace('_', '-')}"


def _wrong_baseline(
    times: Sequence[float], survival: Sequence[float], baseline: str | None, centre: float | None
) -> str | None:
    if not all(isfinite(time) for time in times) or any(b <= a for a, b in pairwise([0, *times])):
        return "--times must be above 0, and rise."
    if not all(0 < value <= 1 for value in survival) or any(b > a for a, b in pairwise(survival)):
        return "--survival must be fractions that never rise, such as 0.97,0.88: the chance of no event by each time."
    if times and survival and len(times) != len(survival):
        return f"--times has {len(times)} and --survival has {len(survival)}: give one survival for each time."
    if centre is not None and (baseline not in (None, "centre") or not isfinite(centre)):
        return "--centre takes a number, and goes only with --baseline centre."
    return None


def _drafted(
    table: Table, columns: dict[str, str | None], outcome: str | None, baseline: dict[str, Any], log: Log
) -> Result[str]:
    draft = draft_terms(read_printed(table, columns, log), table.place(), log)
    name = outcome or "event"
    if fold(name) in map(fold, draft.variables):
        message = f'"{name}" names both the outcome and a factor.'
        raise refusal("name-taken", message, table.place(), "give another --outcome NAME.")
    needed = ["time_unit", "times", "survival", "baseline", *["centre"] * (baseline["baseline"] == "centre")]
    lacking = [key for key in needed if baseline[key] in (None, "", [])]
    if bands := [variable for variable, (keys, _) in draft.variables.items() if keys["states"] == FILL_IN]:
        lacking.append(f"the bands of {quoted(bands)}")
    if lacking:
        message = f"The draft still lacks {', '.join(lacking)}."
        log.warn("unfinished-draft", message, Place(), f'replace each "{FILL_IN}" in it.')
    text = render(
        "cox_table.toml.j2",
        source=Path(table.name).name,
        name=name,
        variables=[(variable, *section) for variable, section in draft.variables.items()],
        tables=draft.tables,
        competing=draft.competing,
        **baseline,
    )
    return Result(text, draft.rows)
