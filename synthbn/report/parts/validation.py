"""How well the model did on patients."""

from collections.abc import Iterator
from itertools import groupby

from synthbn.report import tables
from synthbn.report.section import Section
from synthbn.report.subject import Subject
from synthbn.report.validation_plots import validation_figures
from synthbn.report.wording import share
from synthbn.validation.characteristics import SMALLEST_CELL
from synthbn.validation.roc import SE_NAMES
from synthbn.validation.summary import Assessment, Validation
from synthbn.validation.thresholds import threshold_grid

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
        "timed": first.over_time,
        "judged": list(zip(assessment.models, validated.networks, strict=True)),
        "smallest": SMALLEST_CELL,
        "se_name": SE_NAMES[first.auc.method],
    }

    def plotted(name: str, heading: str, stem: str, rows: tables.Rows) -> Section:
        return Section(
            name, heading, values, {key: f for key, f in figures.items() if key.startswith(stem)}, {stem: rows}
        )

    yield Section("cohort", "", values)
    yield Section("patients", "Patient flow", values, tables={"patient_flow": _flow_rows(first)})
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
        yield Section("pairs", "Models side by side", values, tables={"comparisons": list(map(vars, assessment.pairs))})
    yield Section("two-by-two", "At the threshold", values)
    yield _thresholds(assessment)
    if first.subgroups:
        rows = zip(*(model.subgroups for model in assessment.models), strict=True)
        groups = [(name, list(same)) for name, same in groupby(rows, key=lambda row: row[0].variable)]
        behind = {"subgroups": assessment.subgroup_rows()}
        yield Section("subgroups", "Subgroups", values | {"groups": groups}, tables=behind)


def _flow_rows(model: Validation) -> tables.Rows:
    steps = {"in the cohort": model.n + model.excluded}
    steps |= {f"excluded: {lost.reason}": lost.count for lost in model.exclusions} | {"analysed": model.n}
    if timed := model.over_time:
        steps |= {
            f"event by {timed.horizon}": timed.events_by_horizon,
            "competing event by then": timed.competing_by_horizon,
            "followed that long with no event": timed.followed_to_horizon,
            "censored before then": timed.censored_before_horizon,
        }
    else:
        steps |= {"with the event": model.events, "without the event": model.n - model.events}
    return [{"step": step, "patients": count} for step, count in steps.items()]


def _characteristics(assessment: Assessment) -> Section:
    first, described = assessment.models[0], assessment.characteristics
    timed = first.over_time
    events, censored = (timed.events_by_horizon, timed.censored_before_horizon) if timed else (first.events, 0)
    totals = {"all": first.n, "event": events, "no_event": first.n - events - censored, "censored": censored}
    counts = [{"all": row.patients} | row.counts for row in described]
    rows: tables.Rows = [
        {"variable": row.variable, "state": row.state} | {key: "withheld" if n is None else n for key, n in its.items()}
        for row, its in zip(described, counts, strict=True)
    ]
    values = {
        "groups": [(name, list(same)) for name, same in groupby(rows, key=lambda row: row["variable"])],
        "totals": {key: totals[key] for key in counts[0]},
        "timed": timed,
        "smallest": SMALLEST_CELL,
    }
    return Section("characteristics", "Characteristics", values, tables={"characteristics": rows})


def _thresholds(assessment: Assessment) -> Section:
    sliders, rows = [], []
    for model in assessment.models:
        grid = threshold_grid(model.roc, model.rate)
        shown = [[f"{point.threshold:g}", *map(share, list(vars(point).values())[1:])] for point in grid]
        start = min((abs(point.threshold - model.threshold), k) for k, point in enumerate(grid))[1]
        step = max(1, len(grid) // _ROWS_IN_PRINT + 1)
        sliders.append({"model": model, "grid": shown, "start": start, "printed": shown[step - 1 :: step]})
        rows += [{"model": model.name} | vars(point) for point in grid]
    return Section(
        "thresholds",
        "Other thresholds",
        {"sliders": sliders},
        tables={"thresholds": rows},
        scripts=("validation/thresholds.js",),
    )
