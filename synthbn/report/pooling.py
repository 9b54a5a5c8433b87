"""A meta-analysis as flat rows, and the notes that go with them."""

from dataclasses import asdict
from typing import Any

from synthbn.evidence.row_numbers import has_several_files, numbered
from synthbn.model.pooled import Member, Pooled, Pooling
from synthbn.model.problems import Log
from synthbn.model.text import plural
from synthbn.report.tables import Rows

_METHODS = {"reml": "random effects (REML)", "dl": "random effects (DerSimonian-Laird)", "fixed": "a fixed effect"}


def note_method(pooling: Pooling, log: Log) -> None:
    contrasts = pooling.contrasts
    interval = "Hartung-Knapp" if pooling.hartung_knapp else "Wald"
    message = f"Pooled with {_METHODS[pooling.method]} and 95% {interval} intervals. I2 is in percent."
    log.note("pooling-method", message)
    if any(one.difference for one in contrasts):
        log.note("by", f'p_between tests whether the groups of "{pooling.by}" differ. Each has its own tau2.')
    if any(one.slope for one in contrasts):
        log.note("by", f'slope is the change in the log ratio for each unit of "{pooling.by}". p_between tests it.')
    members = [member for one in contrasts for member in one.members]
    with_files = has_several_files(member.place for member in members)
    for done, rows in (
        ("Inverted to the commonest direction", [m.place for m in members if m.inverted]),
        ("Rescaled to the commonest step", [m.place for m in members if m.rescaled]),
    ):
        if rows:
            log.note("converted", f"{done}: {numbered(rows, with_files=with_files)}.")
    if single := sum(len(one.members) == 1 for one in contrasts):
        log.note("one-study", f"For {plural(single, 'contrast')} there is one study: the result is that study's own.")
    if any(one.egger and len(one.members) < 10 for one in contrasts):
        message = "egger_p is Egger's classical regression test, which says little with fewer than 10 studies."
        log.note("few-for-egger", message)


def name_cells(one: Pooled) -> dict[str, Any]:
    return {
        "variable": one.variable,
        "comparison": one.comparison,
        "outcome": one.outcome or None,
        "measure": one.measure or None,
    } | ({"group": one.group} if one.group else {})


def summary_row(one: Pooled) -> dict[str, Any]:
    return name_cells(one) | {"studies": len(one.members)} | asdict(one.summary)


def pooled_rows(pooling: Pooling) -> Rows:
    return [
        summary_row(one) | {"egger_p": one.egger and one.egger.p} | (_by_cells(one) if pooling.by else {})
        for one in pooling.contrasts
    ]


def _by_cells(one: Pooled) -> dict[str, Any]:
    slope = one.slope
    test = slope.test if slope else one.difference
    cells = {"q_between": test and test.q, "df_between": test and test.df, "p_between": test and test.p}
    if one.group:
        return cells
    return {
        "slope": slope and slope.slope,
        "slope_lower": slope and slope.lower,
        "slope_upper": slope and slope.upper,
    } | cells


def _without(one: Pooled) -> Rows:
    return [
        {"without": member.study, "studies": len(one.members) - 1} | asdict(member.without)
        for member in one.members
        if member.without
    ]


def leave_one_out_rows(pooling: Pooling) -> Rows:
    return [name_cells(one) | row for one in pooling.contrasts for row in _without(one)]


def _member(member: Member) -> dict[str, Any]:
    return {"row": member.place.row} | {k: v for k, v in vars(member).items() if k not in ("place", "without")}


def pooled_json(pooling: Pooling) -> Rows:
    """Each contrast's row, with its small-study test, its studies and its leave-one-out results."""
    return [
        row
        | {
            "method": pooling.method,
            "hartung_knapp": pooling.hartung_knapp,
            "adjusted": one.adjusted,
            "by": pooling.by or None,
            "meta_regression": one.slope and asdict(one.slope),
            "common_tau2_test": one.common_difference and asdict(one.common_difference),
            "egger": one.egger and asdict(one.egger),
            "members": [_member(member) for member in one.members],
            "leave_one_out": _without(one),
        }
        for row, one in zip(pooled_rows(pooling), pooling.contrasts, strict=True)
    ]
