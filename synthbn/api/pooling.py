"""pool: a meta-analysis of each contrast."""

from dataclasses import asdict, replace
from typing import Any, get_args

from synthbn.api.evidence import read_studies
from synthbn.api.loading import ModelSource
from synthbn.api.result import Result, Rows
from synthbn.evidence.pooling import pool_findings
from synthbn.model.pooled import Member, Method, Pooled, Pooling
from synthbn.model.problems import Log, Place
from synthbn.model.text import plural
from synthbn.report.tables import left_out_rows

_METHODS = {"reml": "random effects (REML)", "dl": "random effects (DerSimonian-Laird)", "fixed": "a fixed effect"}


def pool(
    source: ModelSource,
    *,
    method: Method = "reml",
    hartung_knapp: bool = False,
    mix_measures: bool = False,
    leave_one_out: bool = False,
    sheet: str | None = None,
) -> Result[Pooling]:
    """Pool each contrast of a sheet, or of a model's sheet.

    With `leave_one_out`, the rows are each pooled value without each of its studies in turn.
    """
    if method not in get_args(Method) or (hartung_knapp and method == "fixed"):
        raise ValueError('method must be "reml", "dl" or "fixed", and hartung_knapp needs random effects')
    log = Log()
    found = read_studies(source, sheet, log)
    pooling = pool_findings(
        found.findings, found.variables, log, method=method, hartung_knapp=hartung_knapp, mix_measures=mix_measures
    )
    if not pooling.contrasts:
        fix = 'give rows a comparison ("A vs B" or "per 10") and an estimate with its interval. For votes, use rank.'
        log.error("nothing-to-pool", "No row can be pooled.", Place(found.findings[0].place.file), fix)
        log.stop_on_errors()
    dropped = sorted((*found.left_out, *pooling.left_out), key=lambda row: row.place.row or 0)
    pooling = replace(pooling, left_out=tuple(dropped))
    _explain(pooling, log)
    rows = _leave_one_out_rows(pooling) if leave_one_out else pooled_rows(pooling)
    if not rows:
        log.note("one-study", "No contrast has a second study, so none can be left out.")
    return Result(pooling, rows, log.problems, details={"Left out": left_out_rows(dropped)})


def _explain(pooling: Pooling, log: Log) -> None:
    contrasts = pooling.contrasts
    interval = "Hartung-Knapp" if pooling.hartung_knapp else "Wald"
    message = f"Pooled with {_METHODS[pooling.method]} and 95% {interval} intervals. I2 is in percent."
    log.note("pooling-method", message)
    members = [member for one in contrasts for member in one.members]
    for done, rows in (
        ("Inverted to the commonest direction", [m.place.row for m in members if m.inverted]),
        ("Rescaled to the commonest step", [m.place.row for m in members if m.rescaled]),
    ):
        if rows:
            log.note("converted", f"{done}: {'row' if len(rows) == 1 else 'rows'} {', '.join(map(str, rows))}.")
    if single := sum(len(one.members) == 1 for one in contrasts):
        log.note("one-study", f"For {plural(single, 'contrast')} there is one study: the result is that study's own.")
    if any(one.egger and len(one.members) < 10 for one in contrasts):
        message = "egger_p is Egger's classical regression test, which says little with fewer than 10 studies."
        log.note("few-for-egger", message)


def _name(one: Pooled) -> dict[str, Any]:
    return {"variable": one.variable, "comparison": one.comparison, "measure": one.measure or None}


def pooled_rows(pooling: Pooling) -> Rows:
    return [
        _name(one) | {"studies": len(one.members)} | asdict(one.summary) | {"egger_p": one.egger and one.egger.p}
        for one in pooling.contrasts
    ]


def _without(one: Pooled) -> Rows:
    return [
        {"without": member.study, "studies": len(one.members) - 1} | asdict(member.without)
        for member in one.members
        if member.without
    ]


def _leave_one_out_rows(pooling: Pooling) -> Rows:
    return [_name(one) | row for one in pooling.contrasts for row in _without(one)]


def _member(member: Member) -> dict[str, Any]:
    return {"row": member.place.row} | {k: v for k, v in vars(member).items() if k not in ("place", "without")}


def pooled_json(pooling: Pooling) -> Rows:
    """Each contrast's row, with its small-study test, its studies and its leave-one-out results."""
    return [
        row
        | {
            "method": pooling.method,
            "hartung_knapp": pooling.hartung_knapp,
            "egger": one.egger and asdict(one.egger),
            "members": [_member(member) for member in one.members],
            "leave_one_out": _without(one),
        }
        for row, one in zip(pooled_rows(pooling), pooling.contrasts, strict=True)
    ]
