"""manuscript.docx, read back with python-docx, and what the report says of real reviews."""

import csv
import io
import json
import re
import time
from dataclasses import replace
from html import unescape

import docx
import numpy as np
import pandas as pd
import pytest
from networks import random_network
from support import ROOT, built, write

import synthbn
from synthbn.api import reporting
from synthbn.model.problems import Log
from synthbn.model.provenance import Input
from synthbn.report.figures import png
from synthbn.report.page import make_report
from synthbn.report.parts.manuscript import draft
from synthbn.report.subject import Subject, Validated
from synthbn.report.word.manuscript import manuscript_docx
from synthbn.validation.summary import Prediction, assess

BARRETTS = ROOT / "literature" / "barretts"
RANKED = """evidence = "made_up.csv"
{more}
variables.smoking.states = ["No", "Yes"]
[outcome]
name = "relapse"
method = "ranked"
"""


def as_word(subject, report):
    return manuscript_docx(subject, report, dict.fromkeys(report.figures, b"picture"))


def words(html):
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", html)).split())


def cells(table):
    return [[cell.text for cell in row.cells] for row in table.rows]


def ranked(folder, sheet, more=""):
    write(folder / "made_up.csv", sheet)
    return Subject((synthbn.load(write(folder / "model.toml", RANKED.format(more=more))),))


@pytest.fixture(scope="module")
def barretts():
    subject = Subject((built("barretts/version1"),))
    report = make_report(subject, ["evidence", "manuscript", "appendix"])
    return subject, report, docx.Document(io.BytesIO(as_word(subject, report)))


def test_it_has_a_manuscripts_parts_and_cites_each_table_figure_and_reference_in_order(barretts):
    document = barretts[2]
    by_style = {}
    for paragraph in document.paragraphs:
        by_style.setdefault(paragraph.style.name, []).append("".join(paragraph._p.xpath(".//w:t/text()")))
    parts = "Abstract Introduction Methods Results Discussion Declarations References Tables Figures"
    assert by_style["Heading 1"] == [*parts.split(), "Supplement: TRIPOD+AI checklist"]
    text = " ".join(by_style["Body Text"])
    for kind, count in (("Table", len(document.tables) - 1), ("Figure", len(document.inline_shapes))):
        numbered = [f"{kind} {number}" for number in range(1, count + 1)]
        assert len(numbered) > 1
        assert [caption.split(".")[0] for caption in by_style["Caption"] if caption.startswith(kind)] == numbered
        assert list(dict.fromkeys(re.findall(rf"{kind} \d+", text))) == numbered
    cited = list(dict.fromkeys(map(int, re.findall(r"\[(\d+)\]", text))))
    assert cited == list(range(1, len(by_style["Bibliography"]) + 1))
    assert len(document.tables[-1].rows) == 1 + 52  # the entries of table 2 in Collins et al.


def test_each_table_repeats_its_header_and_fits_its_page(barretts):
    for table in barretts[2].tables:
        assert table._tbl.xpath("w:tr[1]/w:trPr/w:tblHeader")
        assert {len(row.cells) for row in table.rows} == {len(table.columns)}
        page = table._tbl.xpath("following::w:sectPr")[0]
        assert sum(column.width for column in table.columns) <= page.page_width - page.left_margin - page.right_margin


def test_the_summary_of_findings_has_each_grade_domains_facts_beside_a_blank_judgement(barretts):
    _, report, document = barretts
    header, *rows = next(cells(table) for table in document.tables if table.cell(0, 2).text == "Risk of bias")
    row = dict(zip(header, next(row for row in rows if row[0] == "sex"), strict=True))
    (pooled,) = (it for it in report.tables["pooled"] if it["variable"] == "sex" and it["studies"] > 2)
    assert row["Risk of bias"].startswith("Not appraised.")
    assert f"I²\xa0{pooled['i2']:.0f}%" in row["Inconsistency"]
    assert "“HGD/EAC”" in row["Indirectness"]
    assert "excludes 1" in row["Imprecision"]
    assert "not tested" in row["Publication bias"]
    assert row["Certainty (GRADE)"] == "[GRADE: not yet rated]"


def test_barretts_methods_say_what_was_counted_and_how(barretts):
    """The votes are counted again, from the sheet's own column."""
    _, report, _ = barretts
    with (BARRETTS / "studies.csv").open(encoding="utf-8") as sheet:
        unclear = {number for number, row in enumerate(csv.DictReader(sheet), 2) if row["adjusted"] == "unclear"}
    votes = [vote for it in barretts[0].network.evidence.ranking.weights for vote in it.votes if vote.is_counted]
    doubtful = sum(any(place.row in unclear for place in vote.rows) for vote in votes)
    text = words(report.sections["methods"])
    assert f"For {doubtful} of the {len(votes)} votes it was unclear whether the analysis was adjusted" in text
    assert (doubtful, len(votes)) == (34, 84)
    assert "in adjusted analysis" not in text
    for said in ("“HGD/EAC” (40)", "by a filter", "the largest to test a variable", "restricted maximum likelihood"):
        assert said in text


def test_a_ranked_model_says_that_no_study_had_hgd(barretts):
    """The sheet's rows on dysplasia compare only LGD with none."""
    assert "No study gives the effect of dysplasia = HGD." in [it.text for it in barretts[2].paragraphs]


def test_an_effects_model_has_its_curves_and_a_caution_beside_its_widest_range():
    subject = Subject((built("breast/effects"),))
    report = make_report(subject, ["evidence", "firmness", "manuscript"])
    text = " ".join(it.text for it in docx.Document(io.BytesIO(as_word(subject, report))).paragraphs)
    assert "The effect of each measurement, along its range." in text
    assert len(report.figures["curves"][0].axes) == 5  # nodes, size, age, pgr and er
    assert "No reference patient had nodes = 0" in text.partition("Introduction")[0]  # GBSG is node-positive


def test_a_fitted_cox_model_is_known_on_its_own_patients_in_any_order(tmp_path, monkeypatch):
    patients, model = pd.read_csv(ROOT / "literature/rossi/rossi.csv"), tmp_path / "fit.toml"
    columns = {"outcome": "arrest", "follow_up": "week"}
    synthbn.cox(patients, model, time_unit="weeks", factors=["fin"], **columns)
    assert "same patients" not in str(synthbn.validate(model, patients[:300], horizon=52, **columns).notes)
    assert "same patients" in str(synthbn.validate(built("rossi/model"), patients, horizon=52, **columns).notes)
    monkeypatch.setattr(reporting, "make_report", lambda subject: make_report(subject, ["manuscript", "appendix"]))
    monkeypatch.setattr(reporting, "png", png)
    synthbn.validate(model, patients[::-1], horizon=52, out=tmp_path / "out", **columns)
    text = " ".join(it.text for it in docx.Document(tmp_path / "out/manuscript.docx").paragraphs)
    assert "trained on these same patients" in text.partition("Introduction")[0]
    assert "No validation on other patients" in text and "taken as given" not in text
    assert (tmp_path / "out/figures/network.png").read_bytes().startswith(b"\x89PNG")


def test_the_methods_name_a_filter_and_no_pooling_that_was_not_run(tmp_path):
    sheet = "study,n,variable,significant,design\nA,100,smoking,yes,cohort\nB,90,smoking,no,case series"
    subject = ranked(tmp_path, sheet, 'filter.design = ["cohort"]')
    text = words(make_report(subject, ["evidence", "manuscript"]).sections["methods"])
    assert "We left out 1 finding whose design was “case series”." in text
    assert not re.search("pooled|unclear|largest", text)


def test_a_forest_plot_has_the_typed_interval(barretts):
    """Solanky's row of the sheet."""
    assert "2.57 (1.13 to 6.57)" in words(barretts[1].sections["forests"])
    (row,) = (it for it in barretts[1].tables["pooled_studies"] if it["row"] == 64)
    assert (row["lower"], row["upper"], row["derived"]) == (pytest.approx(1.13), pytest.approx(6.57), None)


def test_a_forest_plot_marks_what_was_converted_or_derived(tmp_path):
    sheet = """study,n,variable,comparison,measure,estimate,lower,upper,se,p,ci level
        A,100,smoking,Yes vs No,HR,2,1.1,4.4,,,
        B,100,smoking,Yes vs No,HR,2,,,0.3,,
        C,100,smoking,Yes vs No,HR,2,,,,0.02,
        D,100,smoking,No vs Yes,HR,0.5,0.2,0.8,,,
        E,100,smoking,Yes vs No,HR,2,1.2,3.3,,,90"""
    report = make_report(ranked(tmp_path, sheet), ["evidence"])
    rows = {row["study"]: row for row in report.tables["pooled_studies"]}
    marks = [
        "interval from the SE",
        "interval from the p value",
        "converted from No vs Yes",
        "interval converted to 95%",
    ]
    assert [rows[study]["derived"] for study in "ABCDE"] == [None, *marks]
    assert (rows["D"]["lower"], rows["D"]["upper"]) == pytest.approx((1 / 0.8, 1 / 0.2))
    assert all(mark in report.sections["forests"] for mark in marks)
    assert sum(text.get_text().endswith("†") for text in report.figures["forest"][0].axes[0].texts) == 4


def test_users_text_stays_text_and_the_bytes_do_not_depend_on_the_clock(tmp_path, monkeypatch):
    study = "</w:t><b>&amp; {{ 7 }} 模型"
    subject = ranked(tmp_path, f"study,n,variable,significant\n{study},100,smoking,yes")
    subject = Subject((replace(subject.network, title=f"{study}\x07"),))
    report = make_report(subject, ["evidence", "manuscript"])
    first = as_word(subject, report)
    document = docx.Document(io.BytesIO(first))
    assert (document.paragraphs[0].text, document.tables[0].cell(1, 0).text) == (f"{study}\ufffd", study)
    monkeypatch.setattr(time, "time", lambda: 2e9)
    assert as_word(subject, report) == first


def test_a_wide_table_of_studies_prints_within_the_page(tmp_path, browser):
    details = ("country", "design", "setting", "population", "outcome", "follow-up", "source")
    long = ",".join(["Multicentre retrospective gastroenterological"] * 4 + ["relapse", "5 years", "doi" * 40])
    rows = (f"{'Featherstonehaugh' * 3} {k},100,smoking,yes,{long}" for k in range(2))
    subject = ranked(tmp_path, "\n".join([f"study,n,variable,significant,{','.join(details)}", *rows]))
    page = browser.new_page(viewport={"width": 658, "height": 900})  # A4, less its margins
    page.set_content(make_report(subject, ["evidence"]).html)
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth") == 658
    page.close()


@pytest.fixture(scope="module")
def compared():
    """Of 40 events and 40 others, the risk is 0.4 for every event, 0.1 for 30 others and 0.5 for 10."""
    risk = np.tile([0.4, 0.4, 0.4, 0.4, 0.1, 0.1, 0.1, 0.5], 10)
    models = [Prediction("A", risk, True, 0.333, risk > 1), Prediction("B", risk + 0.2, False, 0.5, risk > 1)]
    assessment = assess(models, np.tile([1.0, 1, 1, 1, 0, 0, 0, 0], 10), np.arange(80), Log(), threshold=None)
    networks = (random_network(1),) * 2
    subject = Subject(networks, validated=Validated(assessment, networks, Input("cohort", "clinic.csv"), "y", ()))
    return subject, make_report(subject, ["validation", "manuscript"])


def test_the_results_have_their_numbers_and_each_model_its_own_threshold(compared):
    document = docx.Document(io.BytesIO(as_word(*compared)))
    text = " ".join(paragraph.text for paragraph in document.paragraphs)
    for said in ("80 patients, of whom 40 had", "AUC was 0.750", "sensitivity was 1.000", "expected events 1.667"):
        assert said in text
    assert "“A” were taken at a threshold of 33.3%" in text
    assert "“B” were taken at a score of 0.5" in text
    assert ["Called positive at a risk or score of", "≥ 33.3%", "≥ 0.5"] in cells(document.tables[0])
    assert "33.3% for “A” and 0.5 for “B”" in dict(row[::2] for row in cells(document.tables[-1]))["15"]


def test_the_slider_starts_at_the_threshold_used_and_moves_the_2x2_table(compared, browser):
    page = browser.new_page()
    page.set_content(compared[1].html)
    slider = page.locator(".threshold-slider").first
    assert slider.locator("output").first.inner_text() == "33.3%"
    assert slider.locator(".cells b").all_inner_texts() == ["40", "10", "0", "30"]
    slider.locator("input").press("End")
    assert slider.locator(".cells b").all_inner_texts() == ["0", "10", "40", "30"]
    page.set_viewport_size({"width": 658, "height": 900})
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth") == 658
    assert [row[0] for row in json.loads(slider.get_attribute("data-grid"))] == ["0%", "33.3%", "50%"]
    page.close()


def test_a_note_on_one_of_several_models_bears_its_name_once(tmp_path, monkeypatch):
    subjects = []
    monkeypatch.setattr(reporting, "report_files", lambda subject, _: subjects.append(subject) or {})
    ranked(tmp_path, "study,n,variable,significant\nA,100,smoking,yes")
    models = [write(tmp_path / f"{name}.toml", RANKED.format(more="")) for name in ("north", "south")]
    cohort = write(tmp_path / "made_up_patients.csv", "smoking,y\n" + "Yes,1\nNo,0\nYes,0\n" * 10)
    synthbn.validate(models, cohort, outcome="y", out=tmp_path / "out")
    assert [str(note.place) for note in subjects[0].notes if "No prevalence" in note.message] == ["north", "south"]


@pytest.mark.parametrize("group", ["", 'groups.habits.parents = ["smoking"]'])
def test_an_updated_ranked_model_keeps_its_outcomes_name(tmp_path, group):
    subject = ranked(tmp_path, "study,n,variable,significant\nA,100,smoking,yes", group)
    cohort = write(tmp_path / "made_up_patients.csv", "smoking,y\n" + "Yes,1\nNo,0\nYes,0\n" * 10)
    updated = synthbn.update(subject.network, cohort, outcome="y").value
    assert updated.risk_meaning == 'Risk is the probability of "relapse".'
    text = " ".join(it.text for passage in draft(Subject((updated,)), []).methods for it in passage.sentences)
    assert "network for “relapse”" in text
    assert ("straight line" in text, "logistic curve" in text) == (bool(group), not group)
