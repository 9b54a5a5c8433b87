"""The Studies step: each choice is an edit to the model file, and the commands then read the sheet as the page does.

Every study here is made up. Expected values are the cells as typed, or counts of them.
"""

import html
import io
import re
import tomllib

import pytest
from openpyxl import Workbook
from support import write

import synthbn
from synthbn.api.project.version import open_review
from synthbn.model.problems import InputError, Log

PAGE = "/model/model/studies"
HEADER = "study,year,n,variable,comparison,HR,lower,upper,outcome\n"
ROWS = """Example A,2001,100,age,per year,2,1,4,death
Example A,2001,100,<b>sex</b>,male vs female,3,1.5,6,death
Example B,2010,200,age,per year,4,2,8,death
Example C,2020,300,age,per year,0.5,0.25,1,death
"""
SHEET = HEADER + ROWS
OUTCOMES = SHEET + "Example D,2021,50,age,per year,2,1,4,remission\nExample E,2021,60,age,per year,2,1,4,toxicity\n"


@pytest.fixture
def start(client, folder):
    def start(content=SHEET, name="made-up.csv"):
        client.post("/start/drop", file=(content.encode() if isinstance(content, str) else content, name))
        return folder / "model.toml"

    return start


def keys(model):
    return tomllib.loads(model.read_text(encoding="utf-8"))


def findings(model):
    """As every command reads them."""
    review = open_review(model, log := Log())
    log.stop_on_errors()
    return review.findings


def row_keys(client, query=""):
    return re.findall(r'<tbody id="row-(\w+)"', client.get(f"{PAGE}?tab=rows{query}"))


def correct(client, position, status=303, **cells):
    return client.post(f"{PAGE}/row", status, row=row_keys(client)[position], **cells)


def answer(client, label):
    """Presses a card's button."""
    sent = re.search(rf'name="answer" value="([^"]*)">\s*<input[^>]*value="{label}"', client.get(PAGE))[1]
    client.post("/model/model/answer", answer=html.unescape(sent), label=label)


def read_as(client):
    selects = re.findall(r'aria-label="([^"]*) is read as"(.*?)</select>', client.get(f"{PAGE}?tab=columns"), re.S)
    return {header: "".join(re.findall(r'value="(\w*)" selected', options)) for header, options in selects}


def match(client, header, field, file="made-up.csv", status=303):
    client.post(f"{PAGE}/column", status, file=file, header=header, field=field)


def test_columns_are_matched_while_the_sheet_cannot_be_read(client, start):
    model = start("c1,year,c3,c4,c5,c6,c7,c8,outcome\n" + ROWS)
    assert 'id="tab-columns"' in client.get(PAGE)
    assert read_as(client)["year"] == "year"
    fields = {"c1": "study", "c3": "n", "c4": "variable", "c5": "comparison", "c6": "OR", "c7": "lower", "c8": "upper"}
    for header, field in fields.items():
        match(client, header, field)
    match(client, "c6", "HR")
    assert read_as(client) == fields | {"c6": "HR", "year": "year", "outcome": "outcome"}
    assert [(f.measure, f.estimate, f.n) for f in findings(model)][1:3] == [("HR", 3, 100), ("HR", 4, 200)]
    match(client, "year", "")
    assert {f.year for f in findings(model)} == {None}


def test_a_worksheet_is_chosen_where_two_fit_and_an_answer_on_hidden_rows_is_taken_back(client, start):
    book = Workbook()
    for sheet, count in ((book.active, 3), (book.create_sheet("later"), 5)):
        for line in SHEET.splitlines()[:count]:
            sheet.append(line.split(","))
    book["later"].row_dimensions[5].hidden = True
    book.save(file := io.BytesIO())
    model = start(file.getvalue(), "made-up.xlsx")
    assert 'data-code="which-sheet"' in client.get(PAGE)
    client.post(f"{PAGE}/worksheet", name="later")
    assert len(findings(model)) == len(row_keys(client)) == 4
    answer(client, "Leave them out")
    assert "Example C" not in [f.study for f in findings(model)]
    client.post(f"{PAGE}/ask-again", key="skip_rows")
    assert 'data-code="set-aside"' in client.get(PAGE)


def test_a_bad_cell_is_marked_corrected_and_taken_back_with_the_sheet_untouched(client, folder, start):
    typed = SHEET.replace("per year,4,", "per year,4..0,")
    model = start(typed)
    page = client.get(f"{PAGE}?tab=rows&only=problems")
    assert re.findall(r'<td class="result error">\s*(\S+)', page) == ["4..0"]
    assert "Example A" not in page
    correct(client, 2, 422, estimate="4..0", lower="2", upper="8")
    correct(client, 2, 422, estimate="4", lower="2", upper="")
    correct(client, 2, estimate="4", lower="2", upper="8", n="200")
    correct(client, 2, estimate="4", lower="2", upper="8", n="250")
    assert [(f.estimate, f.n) for f in findings(model)] == [(2, 100), (3, 100), (4, 250), (0.5, 300)]
    (name,) = keys(model)["corrections"]
    client.post(f"{PAGE}/row/take-back", name=name)
    with pytest.raises(InputError, match=r"4\.\.0"):
        findings(model)
    correct(client, 2, leave_out="yes")
    assert [f.estimate for f in findings(model)] == [2, 3, 0.5]
    assert (folder / "made-up.csv").read_text() == typed


def test_a_bad_cell_stays_an_error_while_the_rows_below_rest_on_it(client, start):
    model = start(SHEET.replace("2001,100,age", "2001,lots,age").replace("Example A,2001,100,", ",,,"))
    correct(client, 0, leave_out="yes")
    with pytest.raises(InputError, match="lots"):
        findings(model)


def test_a_correction_is_of_one_row_among_its_like_and_does_not_outlive_a_change_in_the_sheet(client, folder, start):
    twins = "study,n,variable,p\nExample A,100,age,0.01\nExample A,100,age,0.2\n"
    model = start(twins)
    correct(client, 1, n="90")
    assert [f.n for f in findings(model)] == [100, 90]
    write(folder / "made-up.csv", twins.replace("100,age,0.2", "95,age,0.2"))
    answer(client, "Delete it")
    assert [f.n for f in findings(model)] == [100, 95]


def test_a_row_on_the_log_of_a_factor_is_found_by_the_factors_name(start):
    model = start(SHEET.replace("200,age,per year", "200,log age,per 1"))
    correction = '[corrections.b]\nwhere = { study = "Example B", variable = "age" }\nleave_out = true\n'
    write(model, f'{model.read_text()}\n[variables.age]\nstates = ["<60", ">=60"]\n{correction}')
    assert [f.n for f in findings(model)] == [100, 100, 300]


def test_in_a_wide_sheet_a_bad_result_is_marked_as_one(client, start):
    start("study,n,age,sex\nExample A,90,HR 2 (4-1),HR 2 (1-4x)\nExample B,80,HR 2 (1-4),HR 2 (1-4)\nC,70,NS,NS\n")
    page = client.get(PAGE)
    assert page.count('<td class="result error">') == 2
    assert page.count("Do this in Excel.") == 1


def test_a_doubt_is_a_card_and_marks_each_of_its_rows(client, start):
    model = start("study,n,variable,p,check\nExample A,9,age,0.01,see text\nExample A,9,sex,0.2,see text\nB,9,a,1,\n")
    assert len(row_keys(client, "&only=problems")) == 2
    answer(client, "Leave out")
    assert [f.study for f in findings(model)] == ["B"]
    assert "Take back, with 1 other row" in client.get(PAGE)


def test_outcomes_are_asked_for_with_none_preselected(client, start):
    model = start(OUTCOMES)
    page = client.get(PAGE)
    assert 'id="tab-outcomes"' in page
    assert " checked" not in page
    assert 'value="related"' not in page
    client.post(f"{PAGE}/outcome", group="0")
    assert keys(model)["outcome"]["studied_as"] == ["death"]
    client.post(f"{PAGE}/outcome", label="remission", role="opposite")
    assert [(f.outcome, f.estimate) for f in findings(model)][3:] == [("death", 0.5), ("remission", 0.5)]
    assert "5 of 6 findings kept" in client.get(PAGE)
    client.post(f"{PAGE}/outcome", group="0")
    assert "opposite" not in keys(model)["outcome"]
    client.post(f"{PAGE}/outcome", 422, label="death", role="left_out")


def test_an_effects_model_takes_related_outcomes(client, start):
    model = start(OUTCOMES)
    write(model, model.read_text().replace("ranked", "effects"))
    client.post(f"{PAGE}/outcome", label="death", role="studied_as")
    client.post(f"{PAGE}/outcome", label="toxicity", role="related")
    assert [f.outcome for f in findings(model) if f.is_related] == ["toxicity"]


def test_a_lone_outcome_offers_its_name(client, start):
    model = start()
    assert "Call it “death”" in client.get(f"{PAGE}?tab=outcomes")
    client.post(f"{PAGE}/outcome/name", name="death")
    assert keys(model)["outcome"]["name"] == "death"


def test_each_line_of_a_filter_counts_its_rows_as_the_command_does(client, start):
    model = start()
    write(model, model.read_text() + '\n[variables.age]\nstates = ["<60", ">=60"]\n')
    client.post(f"{PAGE}/filter", section="filter", column="year", low="2010", high="2020")
    client.post(f"{PAGE}/filter", section="exclude", column="study", value=["Example C"])
    assert re.findall(r"leaves out (\d)", client.get(f"{PAGE}?tab=filter")) == ["2", "1"]
    said = [note.message for note in synthbn.rank(model).notes]
    assert re.findall(r"leaves out (\d)", " ".join(said)) == ["2", "1"]
    client.post(f"{PAGE}/filter", 422, section="filter", column="n", low="9", high="1")
    client.post(f"{PAGE}/filter", section="filter", column="year", low="2030")
    assert "Remove the filter on year" in client.get(PAGE)
    client.post(f"{PAGE}/filter", section="filter", column="year", remove="yes")
    assert len(findings(model)) == 3


def test_rows_are_paged_and_found(client, start):
    start(HEADER + "".join(f"Example {i},2001,100,f{i % 2},per year,2,1,4,death\n" for i in range(60)))
    assert [len(row_keys(client, query)) for query in ("", "&page=2", "&find=F1", "&find=59 exam")] == [50, 10, 30, 1]


def test_a_newer_copy_goes_beside_the_old_and_a_second_sheet_keeps_its_own_matches(client, folder, start):
    model = start(SHEET.replace(",n,", ",c3,"))
    match(client, "c3", "n")
    newer = SHEET.replace(",n,", ",c3,").replace("300", "333").encode()
    client.post(f"{PAGE}/sheet", file=(newer, "made-up.csv"), in_place_of="made-up.csv")
    client.post(f"{PAGE}/sheet", 422, file=(newer, "made-up.csv"))
    client.post(f"{PAGE}/sheet", file=(b"study,c2,variable,p,outcome\nExample Z,77,age,0.01,death\n", "more.csv"))
    match(client, "c2", "n", "more.csv")
    assert keys(model)["evidence"] == ["made-up (2).csv", "more.csv"]
    assert [f.n for f in findings(model)] == [100, 100, 200, 333, 77]
    assert "300" in (folder / "made-up.csv").read_text()
    client.post(f"{PAGE}/sheet/remove", name="more.csv")
    assert [f.n for f in findings(model)] == [100, 100, 200, 333]
    client.post(f"{PAGE}/sheet", file=(SHEET.encode(), "renamed.csv"), in_place_of="made-up (2).csv")
    answer(client, "Do without it")
    assert [f.n for f in findings(model)] == [100, 100, 200, 300]


def test_a_sheet_outside_the_folder_is_not_shown_and_a_dropped_copy_mends_the_model(client, folder, start):
    model = start()
    write(folder.parent / "outside.csv", SHEET)
    write(model, model.read_text().replace('"made-up.csv"', '"../outside.csv"'))
    page = client.get(PAGE)
    assert 'data-code="outside-folder"' in page
    assert "Example A" not in page
    client.post(f"{PAGE}/sheet", file=(SHEET.encode(), "outside.csv"), in_place_of="../outside.csv")
    assert len(row_keys(client)) == 4


def test_a_blank_workbook_a_broken_file_and_a_model_with_no_sheet_each_have_a_page(client, folder):
    client.post("/start/blank")
    page = client.get(PAGE)
    assert "ready for its first study" in page
    assert "to settle" not in page
    write(folder / "model.toml", "[outcome")
    assert "1 thing to settle" in client.get(PAGE)
    write(folder / "model.toml", '[outcome]\nname = "death"\nmethod = "cox"\n')
    assert "needs no sheet" in client.get(PAGE)
    client.get("/model/gone/studies", 404)


def test_markup_in_a_sheet_stays_text(client, start):
    start(SHEET.replace("death", "<b>sex</b>").replace("year,", "<b>sex</b>,", 1))
    for query in ("columns", "outcomes", "filter&column=variable", f"rows&row={row_keys(client)[1]}"):
        page = client.get(f"{PAGE}?tab={query}")
        assert "&lt;b&gt;sex" in page
        assert "<b>sex" not in page
