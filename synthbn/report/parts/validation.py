"""How well the model did on patients."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from synthbn.model.disclosure import FEW, FEWEST_PATIENTS
from synthbn.model.variable import UNKNOWN
from synthbn.report import tables
from synthbn.report.section import Section
from synthbn.report.subject import Subject
from synthbn.report.validation_plots import validation_figures
from synthbn.report.wording import cut_point, share, thousands
from synthbn.validation.patient_flow import count_beside
from synthbn.validation.roc import SE_NAMES
from synthbn.validation.summary import NOT_FOR_SHARING, Assessment, Validation
from synthbn.validation.thresholds import AtThreshold, TwoByTwo, threshold_grid
from synthbn.validation.ties import settled

_ROWS_IN_PRINT = 10


def sections(subject: Subject) -> Iterator[Section]:
    if performance := subject.update:
        behind = {"cross_validation": tables.change_rows(performance)}
        yield Section("update", "Before and after the update", {"performance": performance}, tables=behind)
    if not (validated := subject.validated):
        return
    assessment = validated.assessment
    figures, first = validation_figures(assessment, simulated=validated.cohort.simulated), assessment.models[0]
    values = {
        "cohort": validated.cohort.name,
        "outcome": validated.outcome,
        "simulated": validated.simulated,
        "models": assessment.models,
        "pairs": assessment.pairs,
        "c_index_pairs": assessment.c_index_pairs,
        "timed": first.over_time,
        "judged": list(zip(assessment.models, validated.networks, strict=True)),
        "smallest": FEWEST_PATIENTS,
        "exact": assessment.exact_curves,
        "se_name": SE_NAMES[first.auc.method],
    }

    def plotted(name: str, heading: str, stem: str, rows: tables.Rows) -> Section:
        its_figures = {key: figure for key, figure in figures.items() if key.startswith(stem)}
        return Section(name, heading, values, its_figures, {stem: _marked(rows, assessment)})

    yield Section("cohort", "", values)
    yield _flow(assessment)
    if assessment.characteristics:
        yield _characteristics(assessment)
    yield Section("performance", "Performance", values, tables={"metrics": assessment.summary_rows()})
    yield plotted("roc", "ROC curve", "roc", assessment.roc_rows())
    if first.over_time:
        yield plotted("curves", "Risk groups over time", "kaplan_meier", assessment.curve_rows())
    yield plotted("calibration", "Calibration", "calibration", assessment.calibration_rows())
    if "decision_curve" in figures:
        yield plotted("decision", "Decision curve", "decision_curve", assessment.decision_rows())
    if assessment.pairs:
        tests = {"comparisons": assessment.pairs, "c_index_comparisons": assessment.c_index_pairs}
        tabled = {name: list(map(vars, pairs)) for name, pairs in tests.items() if pairs}
        yield Section("pairs", "Models side by side", values, tables=tabled)
    yield Section("two-by-two", "At the threshold", values)
    yield _thresholds(assessment)
    if first.shared_subgroups:
        rows = zip(*(model.shared_subgroups for model in assessment.models), strict=True)
        groups = [(name, list(same)) for name, same in groupby(rows, key=lambda row: row[0].variable)]
        behind = {"subgroups": assessment.subgroup_rows(for_sharing=True)}
        yield Section("subgroups", "Subgroups", values | {"groups": groups}, tables=behind)


def _marked(rows: tables.Rows, assessment: Assessment) -> tables.Rows:
    return [row | {"warning": NOT_FOR_SHARING} for row in rows] if assessment.exact_curves else rows


def incomplete_patients(model: Validation, assessment: Assessment) -> str:
    """How many had an unknown factor, in words that give no small count beside the table of characteristics."""
    unknown = [row.patients or 0 for row in assessment.characteristics if row.code == UNKNOWN]
    return f"{count_beside(model.incomplete, [model.n, sum(unknown), *unknown])} patients"


def _flow(assessment: Assessment) -> Section:
    flow, first = assessment.flow, assessment.models[0]
    outcomes = flow.outcomes
    if not (timed := first.over_time):
        endings = {"with the event": outcomes["event"], "without the event": outcomes["no_event"]}
    elif "no_event_seen" in outcomes:
        endings = {f"event by {timed.horizon}": outcomes["event"], "no event seen by then": outcomes["no_event_seen"]}
    else:
        endings = {
            f"event by {timed.horizon}": outcomes["event"],
            "competing event by then": flow.competing or 0,
            "followed that long with no event": outcomes["no_event"] - (flow.competing or 0),
            "censored before then": outcomes.get("censored", 0),
        }
    excluded = {f"excluded: {', or '.join(lost.reasons)}": lost.count or FEW for lost in flow.excluded}
    steps = {"in the cohort": flow.in_cohort or "withheld", **excluded, "analysed": first.n, **endings}
    if timed and not timed.competing:
        endings.pop("competing event by then", None)
    values = {
        "flow": flow,
        "timed": timed,
        "steps": steps,
        "excluded": excluded,
        "endings": endings,
        "several": len(assessment.models) > 1,
        "incomplete": {m.name: incomplete_patients(m, assessment) for m in assessment.models if m.incomplete},
    }
    rows: tables.Rows = [{"step": step, "patients": count} for step, count in steps.items()]
    return Section("patients", "Patient flow", values, tables={"patient_flow": rows})


def _characteristics(assessment: Assessment) -> Section:
    first, described = assessment.models[0], assessment.characteristics
    counts = [{"all": row.patients} | row.counts for row in described]
    rows: tables.Rows = [
        {"variable": row.variable, "state": row.state} | {key: "withheld" if n is None else n for key, n in its.items()}
        for row, its in zip(described, counts, strict=True)
    ]
    values = {
        "groups": [(name, list(same)) for name, same in groupby(rows, key=lambda row: row["variable"])],
        "totals": {"all": first.n} | assessment.flow.outcomes,
        "timed": first.over_time,
        "smallest": FEWEST_PATIENTS,
    }
    return Section("characteristics", "Characteristics", values, tables={"characteristics": rows})


def _cells(used: TwoByTwo, point: AtThreshold) -> dict[str, int]:
    """The 2x2 table at another threshold, row by row. Its columns have the totals of the one that was `used`."""
    events, others = used.tp + used.fn, used.fp + used.tn
    tp, tn = events * point.sensitivity, others * point.specificity
    return {"tp": round(tp), "fp": round(others - tn), "fn": round(events - tp), "tn": round(tn)}


def _thresholds(assessment: Assessment) -> Section:
    sliders, rows = [], []
    for model in assessment.models:
        grid = threshold_grid(model.roc, model.rate, np.union1d(model.cuts, settled(model.threshold)))
        counts = [_cells(model.table, point) for point in grid]
        shown = [
            [
                cut_point(point.threshold, model.calibrated, 6),
                *map(share, list(vars(point).values())[1:]),
                *map(thousands, cells.values()),
            ]
            for point, cells in zip(grid, counts, strict=True)
        ]
        start = min((abs(point.threshold - model.threshold), k) for k, point in enumerate(grid))[1]
        step = max(1, len(grid) // _ROWS_IN_PRINT + 1)
        sliders.append({"model": model, "grid": shown, "start": start, "printed": shown[step - 1 :: step]})
        rows += [{"model": model.name} | vars(point) | cells for point, cells in zip(grid, counts, strict=True)]
    return Section(
        "thresholds",
        "Other thresholds",
        {
            "sliders": sliders,
            "exact": assessment.exact_curves,
            "smallest": FEWEST_PATIENTS,
            "timed": assessment.models[0].over_time,
        },
        tables={"thresholds": _marked(rows, assessment)},
        scripts=("validation/thresholds.js",),
    )
