"""The figures of a validation."""

import textwrap
from collections.abc import Callable
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from synthbn.model.text import plural
from synthbn.report.figures import COLOURS, DASHES, GUIDE, MARKERS, house_style
from synthbn.report.wording import SIMULATED, decimal, interval, noun, risk_text, share
from synthbn.validation.risk_curves import axis_times
from synthbn.validation.summary import NOT_FOR_SHARING, Assessment, Validation
from synthbn.validation.thresholds import net_benefit

Series = list[tuple[Validation, dict[str, Any]]]
"""Each model, with the look of its line."""
Keys = list[tuple[str, dict[str, Any]]]
"""A legend's labels, each with the look of its line."""


@house_style()
def validation_figures(assessment: Assessment, *, simulated: bool = False) -> dict[str, Figure]:
    """Each figure that applies, by the name of its file."""
    looks = zip(assessment.models, cycle(COLOURS), cycle(DASHES), cycle(MARKERS))
    series = [(model, {"color": c, "linestyle": d, "marker": m, "linewidth": 1.8}) for model, c, d, m in looks]
    plots: dict[str, Callable[[Axes, Series], Keys]] = {"roc": _roc}
    if any(model.calibrated for model in assessment.models):
        plots |= {"calibration": _calibration, "decision_curve": _decision}
    alerts = [SIMULATED] * simulated + [NOT_FOR_SHARING] * assessment.exact_curves
    figures = {name: _figure(plot, series, alerts) for name, plot in plots.items()}
    for number, one in enumerate(series, 1):
        if one[0].over_time:
            figures["kaplan_meier" + f"_{number}" * (len(series) > 1)] = _figure(_curves, [one], alerts)
    return figures


def _figure(plot: Callable[[Axes, Series], Keys], series: Series, alerts: list[str]) -> Figure:
    figure = Figure(layout="constrained")
    axes = figure.add_subplot(box_aspect=1)
    keys = plot(axes, series)
    figure.set_size_inches(5.2, 5.7 + 0.18 * sum(label.count("\n") + 1.4 for label, _ in keys))
    first = series[0][0]
    timed = first.over_time
    events = f"{timed.events_by_horizon:,} events by {timed.horizon}" if timed else f"{first.events:,} with the event"
    whose = f"Risk groups of {_name(first)}\n" if plot is _curves else ""
    axes.set_title(f"{whose}{plural(first.n, 'patient')}, {events}", loc="left", fontsize=11)
    if alerts:
        figure.suptitle(
            "\n".join(textwrap.fill(alert, 56) for alert in alerts), color="#9a3b00", fontsize=10.5, fontweight="bold"
        )
    # The labels are set afterwards because a legend drops any that starts with an underscore.
    lines = [Line2D([], [], **look) for _, look in keys]
    legend = figure.legend(lines, ["model"] * len(keys), loc="outside lower center", handlelength=4)
    for text, (label, _) in zip(legend.get_texts(), keys, strict=True):
        text.set_text(label)
    return figure


def _with(look: dict[str, Any], **changes: Any) -> dict[str, Any]:
    return look | changes


def _in_percent(*scales: Axis) -> None:
    for scale in scales:
        scale.set_major_formatter(lambda value, _: f"{100 * value:z.4g}%")


def _name(model: Validation) -> str:
    return textwrap.fill(model.name, 48)


def _roc(axes: Axes, series: Series) -> Keys:
    axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), xlabel="1 − specificity", ylabel="Sensitivity")
    axes.plot([0, 1], [0, 1], **GUIDE)
    for model, look in series:
        curve = model.shown_roc
        axes.plot(1 - curve.specificity, curve.sensitivity, **_with(look, marker=""))
        table = model.table
        at_threshold = table.fp / (table.fp + table.tn), table.tp / (table.tp + table.fn)
        axes.plot(*at_threshold, **look, markersize=8, markeredgecolor="white", zorder=3)
    return [(f"{_name(m)}\nAUC {share(m.auc.estimate)} ({interval(m.auc)})", look) for m, look in series]


def _calibration(axes: Axes, series: Series) -> Keys:
    keys, top = [], 0.0
    for model, look in series:
        if fit := model.calibration:
            points = [(g.predicted, g.observed.estimate, g.observed.lower, g.observed.upper) for g in fit.groups]
            predicted, observed, lower, upper = np.array(points, dtype=np.float64).T
            axes.vlines(predicted, lower, upper, color=look["color"], linewidth=1, alpha=0.6)
            axes.plot(predicted, observed, **look, markeredgecolor="white", markersize=7)
            top = max(top, predicted.max(), np.nanmax(upper))
            slope, ratio = (decimal(each.estimate, 2) for each in (fit.calibration_slope, fit.observed_expected))
            keys.append((f"{_name(model)}\nslope {slope}, observed/expected {ratio}", look))
    limits = (-0.02 * top, 1.04 * top)
    axes.plot([0, 1], [0, 1], **GUIDE)
    axes.set(xlim=limits, ylim=limits, xlabel="Predicted risk", ylabel="Share with the event")
    _in_percent(axes.xaxis, axes.yaxis)
    return keys


def _decision(axes: Axes, series: Series) -> Keys:
    curves = [(model, model.decision, _with(look, markersize=3)) for model, look in series if model.decision]
    rate = curves[0][0].rate
    for model, curve, look in curves:
        # Straight lines between far points would cut across the curve of acting on everyone.
        between = np.union1d(curve.thresholds, np.linspace(curve.thresholds[0], curve.thresholds[-1], 100))
        points = model.roc.points_at(curve.thresholds)
        sensitivity = np.interp(between, curve.thresholds, model.roc.sensitivity[points])
        specificity = np.interp(between, curve.thresholds, model.roc.specificity[points])
        benefit = net_benefit(sensitivity, specificity, rate, between)
        axes.plot(between, benefit, **look, markevery=np.isin(between, curve.thresholds).tolist(), zorder=3)
    everyone, nobody = _with(GUIDE, linewidth=1.8), _with(GUIDE, color="#1b2530")
    thresholds = np.linspace(0, 0.99, 100)
    axes.plot(thresholds, net_benefit(1.0, 0.0, rate, thresholds), **everyone)
    axes.axhline(0, **nobody)
    reach = min(1.0, 1.1 * max(2 * rate, *(model.shown_roc.thresholds[1] for model, _, _ in curves)))
    axes.set(xlim=(0, reach), ylim=(-0.25 * rate, 1.08 * rate), xlabel="Threshold risk", ylabel="Net benefit")
    _in_percent(axes.xaxis)
    return [*((_name(m), look) for m, _, look in curves), ("Act on everyone", everyone), ("Act on nobody", nobody)]


def _curves(axes: Axes, series: Series) -> Keys:
    """One model's risk groups, with the numbers at risk beneath."""
    model, keys = series[0][0], []
    timed = model.over_time
    assert timed
    times = axis_times(float(model.curves[0].times[-1]))

    def beneath(text: str, x: float, line: int, **look: Any) -> None:
        where = axes.get_xaxis_transform()
        axes.annotate(
            text, (x, 0), (0, -52 - 13 * line), where, "offset points", fontsize=9, annotation_clip=False, **look
        )

    beneath("Number at risk", 0, 0, fontweight="bold")
    for number, (curve, colour, dashes) in enumerate(zip(model.curves, COLOURS, DASHES, strict=False), 1):
        values = np.array([(point.estimate, point.lower, point.upper) for point in curve.observed], dtype=np.float64).T
        middle, lower, upper = values if timed.competing else 1 - values
        look: dict[str, Any] = {"color": colour, "linestyle": dashes, "linewidth": 1.8}
        axes.plot(curve.times, middle, **look, marker="o", markersize=3)
        axes.fill_between(curve.times, lower, upper, color=colour, alpha=0.1, linewidth=0)
        beneath(f"{number}", -0.13 * times[-1], number, color=colour, fontweight="bold")
        at_risk = dict(zip(curve.times.tolist(), curve.at_risk, strict=True))
        for time in times.tolist():
            count = at_risk.get(time)
            beneath("*" if count is None else f"{count:,}", time, number, color=colour, ha="center")
        keys.append(
            (f"Group {number}: mean {noun(model.calibrated)} {risk_text(curve.predicted, model.calibrated)}", look)
        )
    axes.set_box_aspect(None)
    axes.set_xticks(times, [f"{time:.5g}" if time < 1000 else f"{time:.0f}" for time in times])
    axes.set(xlim=(0, times[-1]), xlabel=f"Time ({timed.unit})" if timed.unit else "Time")
    axes.set_ylabel("Cumulative incidence" if timed.competing else "Free of the event")
    _in_percent(axes.yaxis)
    return keys
