from dataclasses import replace

from learned_networks import LAYERS, VARIABLES, literature_network, simulated_fit

from synthbn.methods.learned.literature import match_literature
from synthbn.model.learned import SeenArc
from synthbn.model.problems import Log
from synthbn.report.graph import draw
from synthbn.report.page import make_report
from synthbn.report.parts.manuscript import draft
from synthbn.report.subject import Subject


def test_each_node_lies_in_its_layers_band_and_each_arrow_has_its_frequency():
    drawing = draw(simulated_fit().network)
    for band, layer in zip(drawing.bands, LAYERS, strict=True):
        inside = {it.node.name for it in drawing.boxes if band.y < it.y < it.y + it.label.height < band.y + band.height}
        assert (band.name, inside) == (layer.name, set(layer.variables))
    assert {it.parent: it.frequency for it in drawing.arrows if it.child == "Stroke"} == {"Smoker": 0.4, "<b>Marker": 0}


def test_the_part_has_every_analysis_and_users_text_stays_text():
    fit = simulated_fit(adjust_for=["Age"])
    literature = match_literature(literature_network(), [it.name for it in VARIABLES], "Stroke", 40, Log())
    learned = replace(fit.network.learned, analyses=fit.analysed(literature))
    report = make_report(Subject((replace(fit.network, learned=learned),)), parts=["calculator", "learning"])
    assert set(report.figures) == {"sweep", "predictive_index"}
    assert {"against_literature", "layer_gains", "effect_modification", "odds_ratios"} <= set(report.tables)
    rows = [it for it in report.tables["outcome_tables"] if (it["outcome"], it["state"]) == ("Stroke", "Yes")]
    assert (sum(it["patients"] for it in rows), sum(it["fully_recorded"] for it in rows)) == (400, 370)
    assert "an identifier" in report.html
    assert "<b>Marker" not in report.html
    assert "<i>Tests" not in report.html


def test_the_other_arcs_include_those_that_the_network_has_the_other_way_round():
    network = simulated_fit().network
    arcs = (SeenArc("Stroke", "Smoker", 0.3), SeenArc("Smoker", "Stroke", 0.4), SeenArc("Stroke", "Age", 0.2))
    report = make_report(Subject((replace(network, learned=replace(network.learned, arcs=arcs)),)), ["learning"])
    assert "2 other arcs" in report.html
    assert "Stroke → Smoker<small>the network has it the other way round" in report.html


def methods_of(network):
    text = draft(Subject((network,)), [])
    return " ".join(sentence.text for passage in text.methods for sentence in passage.sentences), text.references


def test_the_methods_paragraph_names_and_cites_only_the_method_that_was_run():
    network = simulated_fit().network
    layered, cited = methods_of(network)
    assert "3 layers" in layered
    assert [it.split()[0] for it in cited] == ["Cooper", "Collins"]
    em, cited = methods_of(replace(network, learned=replace(network.learned, method="em", score="bic")))
    assert "imputed once" in layered
    assert "imputed once" not in em
    assert [it.split()[0] for it in cited] == ["Friedman", "Schwarz", "Collins"]
