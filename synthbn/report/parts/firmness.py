"""How firm the model is."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from math import ceil

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from synthbn.evidence.stability import RESAMPLES, SEED
from synthbn.inference.explain import Driver, drivers, example_patient
from synthbn.inference.score import ImpossibleEvidence
from synthbn.model.network import Network
from synthbn.model.problems import InputError
from synthbn.report.explanation import explanation
from synthbn.report.figures import COLOURS, house_style
from synthbn.report.section import Section
from synthbn.report.subject import Subject
from synthbn.report.wording import cut_short
from synthbn.validation.risk_curves import round_step
from synthbn.validation.top_variables import TopVariables

_MOST_BARS = 15
_MOST_LETTERS = 44


def sections(subject: Subject) -> Iterator[Section]:
    network = subject.scored
    if not network.factors:
        return
    if network.must_be_entered:
        yield Section("no-prevalence", "")
        return
    try:
        factors = drivers(network)
        explained = explanation(network, example_patient(network, factors), factors)
    except (InputError, ImpossibleEvidence):
        yield Section("not-explained", "")
        return
    rows, overall = explained.tables(), explained.breakdown.start_risk
    by_swing = sorted(factors, key=lambda driver: -driver.swing)
    highest = max(driver.highest_risk for driver in (*factors, *explained.measure_next))
    values = {
        "scored": network,
        "noun": "risk" if network.calibrated else "score",
        "explained": explained,
        "overall": overall,
        "axis": risk_axis(highest),
    }
    yield Section(
        "tornado",
        "What drives the outcome",
        values | {"by_swing": by_swing},
        {"tornado": tornado_figure(network, by_swing, overall)},
        {"information": rows["factors"]},
    )
    of_patient = {"example_contributions": rows["contributions"]}
    yield Section("breakdown", "One patient, factor by factor", values, tables=of_patient)
    if explained.measure_next:
        yield Section("measure-next", "What to measure next", values, tables={"example_next": rows["measure_next"]})
    if explained.stability:
        resampling = {"resamples": RESAMPLES, "seed": SEED}
        yield Section("stability", "With other studies", values | resampling, tables={"rank_stability": rows["ranks"]})
    if explained.alphas and network.evidence and (ranking := network.evidence.ranking):
        weights = [{weight.variable: weight for weight in at.weights} for at in explained.alphas]
        by_alpha = {"ranking": ranking, "by_alpha": weights}
        yield Section("alpha", "With another alpha", values | by_alpha, tables={"alpha_sensitivity": rows["alpha"]})
    if explained.variances:
        yield Section("variance", "With another variance", values, tables={"variance_sensitivity": rows["variance"]})
    if subject.validated and (top := subject.validated.top_variables):
        yield Section(
            "top-variables",
            "With fewer variables",
            values | {"top": top},
            {"top_variables": top_variables_figure(top, subject.validated.simulated)},
            {"top_variables": [asdict(step) for step in top.steps]},
        )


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
    axes.barh(places, [bar.lowest_risk - overall for bar in shown], 0.6, overall, color=COLOURS[0])
    axes.barh(places, [bar.highest_risk - overall for bar in shown], 0.6, overall, color=COLOURS[1])
    axes.axvline(overall, color="black", linewidth=1)
    labels = [f"{_short(bar.factor)}\n{_short(f'{bar.lowest_state} → {bar.highest_state}')}" for bar in shown]
    axes.set_yticks(places, labels, fontsize=9)
    axes.set(ylim=(len(shown) - 0.4, -0.6), axisbelow=True)
    axes.grid(axis="y", visible=False)
    if network.calibrated:
        axes.xaxis.set_major_formatter(PercentFormatter(1))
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
        (at.auc - at.lower, at.upper - at.auc) if at.lower is not None and at.upper else (0, 0) for at in top.steps
    ]
    counts, areas = [at.variables for at in top.steps], [at.auc for at in top.steps]
    axes.errorbar(counts, areas, list(zip(*reach, strict=True)), color=COLOURS[0], marker="o", elinewidth=1, capsize=3)
    axes.axhline(0.5, color="#56616d", linewidth=0.8, linestyle="--")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel=f"Variables known, in order of {top.order}", ylabel="AUC (95% interval)")
    axes.set_title(simulated, fontsize=9, color=COLOURS[1])
    return figure


def _short(text: str) -> str:
    return cut_short(text, _MOST_LETTERS)
