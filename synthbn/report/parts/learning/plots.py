"""The sweep over one variable, and the predictive indices."""

import textwrap
from collections.abc import Sequence
from itertools import cycle

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from synthbn.model.learned import Index, Sweep
from synthbn.model.network import Network
from synthbn.report.figures import COLOURS, MARKERS, house_style

_MOST_BARS = 12


@house_style()
def sweep_figure(network: Network, sweep: Sweep) -> Figure:
    """The last state of each outcome. The points of several outcomes stand side by side."""
    figure = Figure(figsize=(6, 3.8), layout="constrained")
    axes, outcomes, places = figure.add_subplot(), network.outcomes, np.arange(len(sweep.steps))
    shifts = (np.arange(len(outcomes)) - (len(outcomes) - 1) / 2) * 0.3 / len(outcomes)
    points = []
    for node, shift, colour, marker in zip(outcomes, shifts, cycle(COLOURS), cycle(MARKERS)):
        chances = [[chance for chance in step.chances if chance.outcome == node.name][-1] for step in sweep.steps]
        points += axes.plot(places + shift, [chance.probability for chance in chances], marker, color=colour)
        for place, chance in zip(places + shift, chances, strict=True):
            if chance.lower is not None and chance.upper is not None:
                axes.vlines(place, chance.lower, chance.upper, color=colour)
    labels = [_wrapped(step.name, max(8, 50 // len(places))) for step in sweep.steps]
    axes.set_xticks(places, labels, fontsize=9, rotation=90 * (len(places) > 7))
    axes.set(xlabel=_wrapped(sweep.variable, 60), ylabel="Probability", xlim=(-0.5, len(places) - 0.5), ylim=(0, None))
    axes.grid(axis="x", visible=False)
    names = [_wrapped(f"{node.name} = {node.states[-1]}", 28) for node in outcomes]
    figure.legend(points, names, loc="outside upper center", ncols=2)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return figure


@house_style()
def index_figure(indices: Sequence[Index]) -> Figure:
    """The variables with the highest index for any outcome, with a bar for each outcome."""
    values = {(index.outcome, index.variable): index.value for index in indices}
    outcomes = list(dict.fromkeys(index.outcome for index in indices))
    ranked = (index.variable for index in sorted(indices, key=lambda index: -index.value) if index.value)
    names = list(dict.fromkeys(ranked))[:_MOST_BARS]
    figure = Figure(figsize=(6, 1.4 + len(names) * (0.2 + 0.08 * len(outcomes))), layout="constrained")
    axes, places, thickness = figure.add_subplot(), np.arange(len(names)), 0.75 / len(outcomes)
    bars = []
    for number, (outcome, colour) in enumerate(zip(outcomes, cycle(COLOURS))):
        lengths, at = [values.get((outcome, name), 0) for name in names], places - 0.375 + number * thickness
        hatch = ("", "///", "...")[number % 3]
        bars.append(axes.barh(at, lengths, thickness, align="edge", color=colour, edgecolor="white", hatch=hatch)[0])
    axes.set_yticks(places, [_wrapped(name, 28) for name in names], fontsize=9)
    axes.set(xlabel="Predictive index", ylim=(len(names) - 0.4, -0.6), axisbelow=True)
    axes.grid(axis="y", visible=False)
    figure.legend(bars, [_wrapped(name, 28) for name in outcomes], loc="outside upper center", ncols=2)
    return figure


def _wrapped(text: str, letters: int) -> str:
    return textwrap.fill(text, letters, max_lines=2, placeholder="…")
