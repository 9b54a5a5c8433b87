import base64
import re
from dataclasses import replace
from html import unescape
from itertools import combinations
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd
import pytest

from synthbn.files.cohort.origin import cohort_input
from synthbn.files.table.reader import table_from_frame
from synthbn.model.evidence import Evidence, LeftOut, Ranking, Vote, Weight
from synthbn.model.network import Network, Node
from synthbn.model.problems import Log, Place, Problem
from synthbn.model.provenance import Described, Input
from synthbn.model.scenario import Scenario
from synthbn.model.variable import Variable
from synthbn.report.figures import png, svg
from synthbn.report.graph import draw, shown_parents
from synthbn.report.page import make_report
from synthbn.report.subject import Subject, Validated
from synthbn.report.validation_plots import validation_figures
from synthbn.report.wording import share
from synthbn.validation.summary import Prediction, assess

MARKUP = '_</style><script>"$x^$ --> {{ 7 }}'


def node(name, role, parents=(), states=("No", "Yes")):
    table = np.full((2,) * (len(parents) + 1), 0.5)
    return Node(Variable(name, states), role, parents, Described(f"Source of {name}."), table)


def network(text="age"):
    votes = (
        Vote("Study A", text, 1200, True, "older did worse", (Place(row=7), Place(row=9))),
        Vote(text, text, None, False, "", (Place(row=11),)),
    )
    weights = (Weight(1, text, 4, 3, 1200, 0.75, 0.6, True, votes), Weight(2, "diet", 1, 0, 300, 0, 0, False, ()))
    nodes = (
        node(text, "factor", states=(text, "other")),
        node("sex", "factor"),
        node("partial sum", "helper", (text, "sex")),
        node("habits", "group", ("sex",)),
        node("event", "outcome", ("partial sum", "habits"), ("Low", "High")),
    )
    evidence = Evidence((), Ranking(weights, 5, 1500), (LeftOut(Place(row=12), "Study B", text, "univariable"),))
    notes = (Problem("warning", "odd", text, Place(text), text),)
    return Network(
        text, "ranked", False, nodes, text, evidence=evidence, notes=notes, inputs=(Input("model", text, "ab" * 32),)
    )


def assessment(names=("A",), size=40):
    rng = np.random.default_rng(1)
    observed = np.append(np.nan, np.arange(size) % 2)
    noisy = [(np.nan_to_num(observed) + 3 * rng.random(size + 1)) / 4 for _ in names]
    models = [Prediction(name, risk, False, 0.5, risk > 0.9) for name, risk in zip(names, noisy, strict=True)]
    return assess(models, observed, np.arange(size + 1) + 98765, Log(), threshold=None)


def validation(names=("A",), cohort="clinic.csv", notes=(), size=40):
    networks = (network(),) * len(names)
    return make_report(
        Subject(
            networks,
            validated=Validated(
                assessment(names, size),
                networks,
                cohort_input("cohort", table_from_frame(pd.DataFrame(), cohort), ()),
                "y",
                tuple(notes),
            ),
        )
    ).html


def model_report(network, scenarios):
    return make_report(Subject((network,), tuple(scenarios))).html


def words(page):
    return " ".join(unescape(re.sub(r"<(style|script)\b.*?</\1>|<[^>]*>", " ", page, flags=re.DOTALL)).split())


def plot_in(page):
    return base64.b64decode(re.search(r'base64,([^"]+)', page)[1]).decode()


def test_the_model_report_traces_each_weight_and_calls_risk_a_score():
    text = words(model_report(network(), [Scenario("Worst", 0.8, {"Low": 0.2, "High": 0.8}, {"sex": "Yes"})]))
    for expected in (
        "not the probability that the event will happen",
        "how much evidence there is, not how large the effect is",
        "1 age in model ± disagree 0.600 0.750 3 / 4 1,200 2 diet 0.000",
        "Significant older did worse 1,200 7, 9",
        "Not counted: no n – 11",
        "Worst 0.800 risk score Low 0.200 High 0.800 age unknown sex Yes",
        "Study B age 12",
        "Source of habits.",
        "ab" * 32,
    ):
        assert expected in text
    assert "partial sum" not in text


def test_a_network_without_evidence_has_no_empty_sections():
    page = model_report(replace(network(), evidence=None, notes=()), [])
    assert not {"ranking", "votes", "left-out", "notes"} & set(re.findall(r'<section id="(.*?)"', page))


def test_the_graph_joins_nodes_through_helpers_and_no_boxes_overlap():
    assert shown_parents(network())["event"] == ("age", "sex", "habits")
    drawing = draw(network())
    assert (len(drawing.boxes), len(drawing.arrows)) == (4, 4)
    for a, b in combinations(drawing.boxes, 2):
        assert abs(a.x - b.x) > a.width or a.y + a.label.height < b.y or b.y + b.label.height < a.y


def test_users_text_stays_text_and_a_page_refers_to_nothing_outside_it():
    scenario = Scenario(MARKUP, 0.5, {MARKUP: 0.5}, {MARKUP: MARKUP})
    pages = (
        model_report(network(MARKUP), [scenario]),
        validation((MARKUP, "模型"), notes=[Problem("note", "odd", MARKUP)]),
    )
    for page in pages:
        assert "</style><script>" not in page
        assert MARKUP in words(page)
        assert all(link.startswith(("#", "data:")) for link in re.findall(r'(?:href|src)="(.*?)"', page))
        assert set(re.findall(r'href="#(.*?)"', page)) <= set(re.findall(r' id="(.*?)"', page))
    assert not ElementTree.fromstring(plot_in(pages[1])).findall(".//{*}script")


@pytest.mark.parametrize(("cohort", "marked"), [("Simulated-cohort.csv", True), ("simulated/clinic.csv", False)])
def test_page_and_plot_say_when_the_cohort_is_simulated(cohort, marked):
    page = validation(cohort=cohort)
    assert ["nothing about real patients" in text for text in (words(page), plot_in(page))] == [marked] * 2


def test_the_validation_report_counts_patients_and_shows_none_of_them():
    text = words(validation(notes=[Problem("warning", "odd", 'The age "117" is odd.', Place("clinic.csv", row=5))]))
    assert "In the cohort withheld Excluded: the outcome is unknown fewer than 5 Analysed 40 With the event 20" in text
    assert "Not shown: 1 message" in text
    assert '"117"' not in text
    assert "98765" not in text


def test_a_large_cohort_gives_a_report_of_ordinary_size():
    assert len(validation(size=200_000)) < 200_000


def test_figures_have_the_same_bytes_whatever_the_users_settings():
    figure = validation_figures(assessment())["roc"]
    first = svg(figure), png(figure)
    with matplotlib.rc_context({"font.size": 30, "savefig.bbox": "tight"}):
        figure = validation_figures(assessment())["roc"]
        assert (png(figure), svg(figure)) == first[::-1]


def test_a_share_is_never_rounded_to_a_certainty():
    assert [share(x) for x in (0, 1e-9, 0.25, 0.9999, 1, None)] == ["0.000", "<0.001", "0.250", ">0.999", "1.000", "–"]
