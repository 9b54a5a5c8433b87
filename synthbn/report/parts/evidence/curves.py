"""Each number's curve, with its interval and the studies' own contrasts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil, floor, log, log10

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from synthbn.model.effects import Chord, JointFit
from synthbn.model.equation import Equation
from synthbn.model.network import Network
from synthbn.model.variable import Variable
from synthbn.report.figures import COLOURS, GUIDE, house_style
from synthbn.report.forest import Forest, forest
from synthbn.report.section import Section
from synthbn.report.wording import cut_short

_MOST_PLOTS, _MOST_CHORDS = 30, 60
_MOST_PANELS, _PANELS_ACROSS = 12, 3
_POINTS_IN_A_STRETCH = 4
_MARGIN = 0.07
_SKEWED = 0.2
"""If the middle knot lies within this share of the way along, the numbers are drawn on a log scale."""


@dataclass(frozen=True)
class Point:
    """The ratio at a number, against the curve's reference."""

    number: float
    estimate: float
    lower: float
    upper: float


@dataclass(frozen=True)
class Plot:
    """Each chord comes with the curve's height at its start. `shift` is added before the logarithm, on a log scale."""

    variable: Variable
    knots: Sequence[float]
    points: list[Point]
    chords: list[tuple[Chord, float]]
    ratios: Forest
    shift: float | None

    def across(self, number: float) -> float:
        """From 0 at the left to 1 at the right, with a margin in which the curve is level."""
        numbers = np.array([self.knots[0], number, self.knots[-1]])
        first, at, last = numbers if self.shift is None else np.log(numbers + self.shift)
        return float(_MARGIN + (1 - 2 * _MARGIN) * (at - first) / (last - first))

    def up(self, ratio: float) -> float:
        bottom, top = self.ratios.ticks[0], self.ratios.ticks[-1]
        return log(self.ratios.clip(ratio) / bottom) / log(top / bottom)

    @property
    def reference(self) -> float:
        return _middle(self.knots)

    @property
    def ticks(self) -> list[float]:
        first, last = self.knots[0], self.knots[-1]
        if self.shift is None:
            ticks = [float(tick) for tick in MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(first, last)]
        else:
            least = self.shift or first
            powers = range(floor(log10(least)), floor(log10(last)) + 1)
            digits = (1, 2, 5) if last / least < 100 else (1,)
            ticks = [0.0, *(digit * 10.0**power for power in powers for digit in digits if digit * 10**power >= least)]
        return [tick for tick in ticks if first <= tick <= last]


def sections(network: Network, fit: JointFit, measure: str) -> Iterator[Section]:
    equation = network.equation
    if not equation or not (knots := equation.knots):
        return
    shown = list(knots)[:_MOST_PLOTS]
    plots = [_plot(equation, network[name].variable, knots[name], fit.chords) for name in shown]
    rows = [
        {"variable": name, "reference": _middle(numbers), "measure": measure} | vars(point)
        for name, numbers in knots.items()
        for point in _points(equation, name, numbers, _middle(numbers))
    ]
    values = {"curves": plots, "total": len(knots), "measure": measure, "most_chords": _MOST_CHORDS}
    behind = {"curves": rows, "curve_contrasts": [dict(vars(chord)) for chord in fit.chords]}
    yield Section("number-curves", "Curves", values, {"curves": _figure(plots, measure)}, behind)


@house_style()
def _figure(plots: Sequence[Plot], measure: str) -> Figure:
    """For a manuscript: the curves and their bands alone. Fixed margins are quicker than a fitted layout."""
    shown = plots[:_MOST_PANELS]
    columns, rows = min(len(shown), _PANELS_ACROSS), ceil(len(shown) / _PANELS_ACROSS)
    figure = Figure(figsize=(2.2 * columns, 2.1 * rows + 0.2))
    if len(shown) < len(plots):
        figure.suptitle(f"The first {len(shown)} curves", y=0.995, size=8)
    for place, plot in enumerate(shown):
        row, column = divmod(place, columns)
        height = 2.1 / figure.get_figheight()
        axes = figure.add_axes(((column + 0.29) / columns, (rows - row - 0.72) * height, 0.68 / columns, 0.68 * height))
        points = [plot.points[0], *plot.points, plot.points[-1]]
        across = [0, *(plot.across(point.number) for point in plot.points), 1]
        lower, upper = [plot.up(point.lower) for point in points], [plot.up(point.upper) for point in points]
        axes.fill_between(across, lower, upper, color=COLOURS[0], alpha=0.2, lw=0)
        axes.plot(across, [plot.up(point.estimate) for point in points], color=COLOURS[0])
        axes.axhline(plot.up(1), **GUIDE)
        axes.set_xticks([plot.across(tick) for tick in plot.ticks], [f"{tick:g}" for tick in plot.ticks], size=7)
        axes.set_yticks([*map(plot.up, plot.ratios.ticks)], map(plot.ratios.label, plot.ratios.ticks), size=7)
        against = f"against {plot.reference:g} {plot.variable.band_unit}".strip()
        scale = "; log scale" * (plot.shift is not None)
        axes.set_xlabel(f"{cut_short(plot.variable.name, 34)}\n{against}{scale}", size=8)
        axes.set_ylabel(measure, size=8)
        axes.set(xlim=(0, 1), ylim=(0, 1))
        axes.grid(False)
    return figure


def _middle(knots: Sequence[float]) -> float:
    return knots[(len(knots) - 1) // 2]


def _points(equation: Equation, name: str, numbers: Sequence[float], reference: float) -> list[Point]:
    start = equation.at_number(name, reference)
    return [Point(number, *equation.ratio(equation.at_number(name, number) - start)) for number in numbers]


def _plot(equation: Equation, variable: Variable, knots: Sequence[float], chords: Sequence[Chord]) -> Plot:
    name, reference = variable.name, _middle(knots)
    places = np.linspace(0, len(knots) - 1, _POINTS_IN_A_STRETCH * (len(knots) - 1) + 1)
    points = _points(equation, name, np.interp(places, range(len(knots)), knots).tolist(), reference)
    own = sorted((chord for chord in chords if chord.variable == name), key=lambda chord: not chord.is_direct)
    own = own[:_MOST_CHORDS][::-1]  # the direct ones are drawn on top
    heights = [point.estimate for point in _points(equation, name, [chord.start for chord in own], reference)]
    tips = [Point(chord.end, *[height * chord.ratio] * 3) for chord, height in zip(own, heights, strict=True)]
    is_skewed = knots[0] >= 0 and 0 < reference - knots[0] < _SKEWED * (knots[-1] - knots[0])
    shift = (knots[1] if knots[0] == 0 else 0.0) if is_skewed else None
    return Plot(variable, knots, points, list(zip(own, heights, strict=True)), forest([*points, *tips]), shift)
