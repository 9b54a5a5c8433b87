"""How firm the model is."""

from collections.abc import Iterator
from dataclasses import asdict

from synthbn.evidence.stability import RESAMPLES, SEED
from synthbn.inference.explain import drivers, example_patient
from synthbn.inference.score import ImpossibleEvidence
from synthbn.model.problems import InputError
from synthbn.report.explanation import Explanation, explanation
from synthbn.report.firmness_plots import risk_axis, top_variables_figure, tornado_figure
from synthbn.report.section import Section
from synthbn.report.subject import Subject


def sections(subject: Subject) -> Iterator[Section]:
    network = subject.scored
    if not network.factors:
        return
    try:
        factors = drivers(network)
        explained = explanation(network, example_patient(network, factors), factors)
    except (InputError, ImpossibleEvidence):
        yield Section("not-explained", "")
        return
    rows, overall = explained.tables(), explained.breakdown.overall_risk
    by_swing = sorted(factors, key=lambda factor: -factor.swing)
    highest = max(factor.highest_risk for factor in (*factors, *explained.measure_next))
    values = {
        "scored": network,
        "noun": "risk" if network.calibrated else "score",
        "found": explained,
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
        by_alpha = {"ranking": ranking, "by_alpha": _by_alpha(explained)}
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


def _by_alpha(explained: Explanation) -> list[dict[str, object]]:
    return [{weight.variable: weight for weight in at.weights} for at in explained.alphas]
