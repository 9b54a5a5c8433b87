"""The tornado plot, and the AUC against the number of variables."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from synthbn.inference.explain import Driver
from synthbn.model.network import Network
from synthbn.report.figures import COLOURS, house_style
from synthbn.validation.risk_curves import round_step
from synthbn.validation.top_variables import TopVariables

_MOST_BARS = 15
_MOST_LETTERS = 44


@dataclass(frozen=True)
class RiskAxis:
    """From 0 to a round `end`, for bars drawn in a table's rows."""

    end: float

    def span(self, start: float, stop: float) -> str:
        return f"left:{100 * min(start, stop) / self.end:.2f}%;width:{100 * abs(stop - start) / self.end:.2f}%"


def risk_axis(highest: float) -> RiskAxis:
    step = round_step(highest or 1)
    return RiskAxis(min(1.0, step * ceil((highest or 1) / step)))


@house_style()
def tornado_figure(network: Network, by_swing: Sequence[Driver], overall: float) -> Figure:
    shown = by_swing[:_MOST_BARS]
    figure = Figure(figsize=(7, 1.3 + 0.42 * len(shown)), layout="constrained")
    axes = figure.add_subplot()
    places = range(len(shown))
    axes.barh(places, [factor.lowest_risk - overall for factor in shown], 0.6, overall, color=COLOURS[0])
    axes.barh(places, [factor.highest_risk - overall for factor in shown], 0.6, overall, color=COLOURS[1])
    axes.axvline(overall, color="black", linewidth=1)
    labels = [f"{_short(bar.factor)}\n{_short(f'{bar.lowest_state} → {bar.highest_state}')}" for bar in shown]
    axes.set_yticks(places, labels, fontsize=9)
    axes.set(ylim=(len(shown) - 0.4, -0.6), axisbelow=True)
    axes.grid(axis="y", visible=False)
    risk = f"Risk over {_short(network.period)}" if network.period else "Risk"
    axes.set_xlabel(f"{risk if network.calibrated else 'Score (not a probability)'}, with one factor known")
    if len(shown) < len(by_swing):
        axes.set_title(f"The {len(shown)} widest of {len(by_swing)} factors", fontsize=10)
    return figure


@house_style()
def top_variables_figure(top: TopVariables, simulated: str) -> Figure:
    figure = Figure(figsize=(5.2, 3.8), layout="constrained")
    axes = figure.add_subplot()
    reach = [
        (step.auc - step.lower, step.upper - step.auc) if step.lower is not None and step.upper else (0, 0)
        for step in top.steps
    ]
    counts, areas = [step.variables for step in top.steps], [step.auc for step in top.steps]
    axes.errorbar(counts, areas, list(zip(*reach, strict=True)), color=COLOURS[0], marker="o", elinewidth=1, capsize=3)
    axes.axhline(0.5, color="#56616d", linewidth=0.8, linestyle="--")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel=f"Variables known, in order of {top.order}", ylabel="AUC (95% interval)")
    axes.set_title(simulated, fontsize=9, color=COLOURS[1])
    return figure


def _short(text: str) -> str:
    return text if len(text) <= _MOST_LETTERS else text[: _MOST_LETTERS - 1] + "…"
