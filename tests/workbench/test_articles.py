"""The Articles tab, on made-up articles. Each expected value is what a made-up table prints, or arithmetic on that."""

import html
import io
import re
import tomllib
from math import exp, log

import pytest
from browsing import Client, press, settled
from made_up_articles import article_pdf, article_xml
from openpyxl import Workbook, load_workbook
from PIL import Image
from playwright.sync_api import expect

import synthbn
from synthbn.api.project.articles.drafts import read_drafts
from synthbn.api.project.articles.picture import picture, view_of
from synthbn.api.project.version import open_review
from synthbn.model.finding import DraftedFrom
from synthbn.model.problems import Log

HOME, SHEET = "/model/model/studies/articles", "confirmed rows.xlsx"
ONE_ROW = "Variable|aHR (95% CI)\nDiabetes (yes vs no)|{}"


def drop(client, name="a.xml", table=None, author="Madeup", content=None):
    content = content or article_xml(*[table] if table else [], author=author)
    return client.post(
        f"{HOME}/drop" if (client.bench.folder / "model.toml").exists() else "/start/articles", file=(content, name)
    )


def do(client, action, name="a.xml", status=303, **fields):
    return html.unescape(client.post(f"{HOME}/{name}/0/{action}", status, **fields))


def evidence(folder):
    return tomllib.loads((folder / "model.toml").read_text()).get("evidence")


def rows_of(path):
    header, *rows = load_workbook(path).active.values
    return [dict(zip(header, row, strict=True)) for row in rows]


def findings(folder):
    return [(f.study, f.variable, f.estimate, f.n) for f in open_review(folder / "model.toml", Log()).findings]


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_marked_row_stays_behind_until_it_is_right_and_checked(client, folder, workers):
    drop(
        client,
        table="Variable|aHR (95% CI)\nAge (per 10 years)|1.40 (1.10-1.78)\nDiabetes (yes vs no)|20.0 (1.25-3.20)",
    )
    assert evidence(folder) is None
    do(client, "add")
    assert [row["variable"] for row in rows_of(folder / SHEET)] == ["Age"]
    assert "outside its interval" in do(client, "settle", status=422, row=1)
    assert '"two"' in do(client, "row", status=422, row=1, estimate="two")
    do(client, "row", row=1, estimate="2,0")
    assert "No row is ready" in do(client, "add", status=422)

    restarted = Client(folder, workers)
    do(restarted, "settle", row=1)
    before = files(folder)
    do(restarted, "add")
    _, row = rows_of(folder / SHEET)
    assert (row["study"], row["n"], row["estimate"], row["check"]) == ("Madeup 2020", 400, 2, None)
    assert (row["file"], row["table"], row["printed"]) == (
        "a.xml",
        "Table 2",
        "Diabetes (yes vs no) | 20.0 (1.25-3.20)",
    )
    restarted.post("/undo")
    assert files(folder) == before
    do(restarted, "take-back")
    assert evidence(folder) is None and not (folder / SHEET).exists()


def test_the_results_on_one_line_share_its_label_but_not_their_numbers(client, folder):
    drop(client)
    do(client, "row", row=0, comparison="per 5 years", estimate="1.51")
    ages = [(row.comparison, row.estimate) for row in read_drafts(folder)[0].rows if row.variable == "Age"]
    assert ages == [("per 5 years", "1.51"), ("per 5 years", "1.40")]


def test_both_ways_round_are_offered_where_the_label_names_no_reference(client):
    drop(client, table="Variable|aHR (95% CI)\nSex (male/female)|1.50 (1.20-1.88)")
    offered = re.findall(r'type="hidden" name="comparison" value="(.*?)"', client.get(f"{HOME}/a.xml/0"))
    assert offered == ["male vs female", "female vs male"]


def test_a_second_drop_adds_nothing_and_what_gave_nothing_is_named(client, folder):
    drop(client)
    before = files(folder)
    for content in (article_xml(), article_xml(ONE_ROW.format("2.00 (1.25-3.20)"))):  # the same bytes; the same DOI
        page = client.get(drop(client, "again.xml", content=content))
        assert "<b>again.xml</b> added nothing: it is the same article as a.xml" in page
    assert files(folder) == before
    assert "The PDF is damaged." in client.get(drop(client, "a.pdf", content=b"%PDF-1.7 cut short"))
    assert "No column of odds" in client.get(drop(client, "b.xml", "Variable|Patients\nMen|20", "Other"))
    drop(client, content=article_xml().replace(b"made-up.Madeup", b"another"))
    assert {draft.file: draft.title for draft in read_drafts(folder) if draft.rows} == {
        "a.xml": "Madeup 2020",
        "a (2).xml": "Madeup 2020b",
    }


def test_articles_that_were_put_in_the_folder_are_read_where_they_are(client, folder):
    client.post("/start/articles")
    (folder / "articles").mkdir()
    for name in ("a.xml", "copy.xml"):
        (folder / "articles" / name).write_bytes(article_xml())
    assert "2 files not yet read" in client.get(HOME)
    assert "not yet read" not in client.get(client.post(f"{HOME}/unread"))
    assert [len(draft.rows) for draft in read_drafts(folder)] == [6, 0]
    client.post("/undo")
    assert sorted(path.name for path in files(folder)) == ["a.xml", "copy.xml", "model.toml"]


@pytest.mark.parametrize("is_saved", [True, False])
def test_a_sheet_that_is_saved_or_open_in_excel_is_never_written_again(client, folder, is_saved):
    drop(client, table=ONE_ROW.format("2.00 (1.25-3.20)"))
    drop(client, "b.xml", ONE_ROW.format("3.00 (1.50-6.00)"), "Other")
    do(client, "add")
    if is_saved:
        book = load_workbook(folder / SHEET)
        book.active["C2"] = 399
        book.save(folder / SHEET)
    else:
        (folder / f"~${SHEET}").write_bytes(b"lock")
    edited = (folder / SHEET).read_bytes()
    do(client, "add", "b.xml")
    assert "left as it is" in do(client, "take-back", status=409)
    assert (folder / SHEET).read_bytes() == edited
    assert evidence(folder) == [SHEET, "confirmed rows (2).xlsx"]
    assert [n for *_, n in findings(folder)] == [399 if is_saved else 400, 400]


def test_what_was_said_of_the_users_own_sheet_does_not_bear_on_the_confirmed_rows(client, folder):
    book = Workbook()
    book.active.title = "Made up"
    book.active.append(["file", "n", "model", "comparison", "p", "lower", "upper", "measure", "outcome"])
    book.active.append(["Own 2019", 7, "Diabetes", "yes vs no", 3, 1.5, 6, "HR", "death"])
    book.save(folder / "own.xlsx")
    (folder / "model.toml").write_text(
        'evidence = "own.xlsx"\nsheet = "Made up"\n[outcome]\nname = "death"\nmethod = "ranked"\n'
        '[columns]\nstudy = "file"\nvariable = "model"\nestimate = "p"\nn = "none"\n'
    )
    drop(client, table=ONE_ROW.format("2.00 (1.25-3.20)"))
    do(client, "add")
    assert findings(folder) == [("Own 2019", "Diabetes", 3, None), ("Madeup 2020", "Diabetes", 2, 400)]
    client.post("/model/model/studies/sheet/remove", name="own.xlsx")
    assert findings(folder) == [("Madeup 2020", "Diabetes", 2, 400)]


def test_a_pasted_table_is_asked_for_what_it_lacks_and_names_are_only_suggested(client, folder):
    client.post("/start/blank")
    drop(client, table="Variable|aHR (95% CI)\nAlbumin (per 1 g/L)|0.90 (0.85-0.95)")
    do(client, "add")
    labels = ("Low albumin", "Age >65 years", "<i>x</i>")
    text = "Variable\taHR (95% CI)" + "".join(f"\n{label}\t1.50 (1.20-1.88)" for label in labels)
    page, name = client.get(client.post(f"{HOME}/paste", pasted=text) + "?row=0"), "Pasted table.txt"
    assert re.search(r'<tr aria-current="true"[^>]*>\s*<td[^>]*>Low albumin', page)
    assert "Is it Albumin?" in page and "<i>x</i>" not in page
    assert "&gt;65 years vs ≤65 years" in client.get(f"{HOME}/{name}/0?row=1")
    assert "name the study and say what the outcome is" in do(client, "add", name, 422).lower()

    for field, old, new in [
        ("study", "", "=Other 2021"),
        ("outcome", "", "death"),
        ("variable", "Low albumin", "Albumin"),
    ]:
        do(client, "all", name, field=field, old=old, new=new)
    do(client, "leave-out", name, row=2)
    do(client, "add", name)
    # Without "low", the ratio for albumin would point the wrong way, so that row waits.
    assert [(row["study"], row["variable"]) for row in rows_of(folder / SHEET)][1:] == [("=Other 2021", "Age")]
    assert "2 of 2 findings kept" in client.get("/model/model/studies")


@pytest.mark.parametrize("sideways", [False, True])
def test_the_highlight_lies_on_its_row_in_an_upright_picture(client, folder, sideways):
    drop(client, "a.pdf", content=article_pdf(sideways=sideways))
    (table,) = read_drafts(folder)[0].tables
    view = view_of(table, 2, False)
    ink = (
        Image.open(io.BytesIO(picture(folder / "articles" / "a.pdf", view, None))).convert("L").point(lambda v: v < 128)
    )
    ends = []
    for line in table.lines[2:4]:
        _, top, _, bottom = view.place_of(line.box)
        ends.append(ink.crop((0, top * ink.height, ink.width, bottom * ink.height)).getbbox()[2] / ink.width)
    assert ends[0] > 0.8 and ends[1] < 0.2  # the row of age is full, and that of sex has only its name


def test_from_dropped_pdfs_to_a_pooled_result_by_keyboard(workbench, folder):
    page, tables = workbench, {"First": "2.00 (1.00-4.00)", "Second": "3.00 (1.50-6.00)"}
    pdfs = {
        name: article_pdf(ONE_ROW.format(result) + "\nCough|1.10 (0.70-1.73)", author=name)
        for name, result in tables.items()
    }
    dropped = [{"name": f"{name}.pdf", "mimeType": "application/pdf", "buffer": pdf} for name, pdf in pdfs.items()]
    page.get_by_label("Drop PDFs or JATS XML").set_input_files(dropped)
    press(settled(page), "Review 2 tables", "link")
    page.get_by_alt_text("Page 2 of First.pdf").evaluate("image => image.decode()")
    first_mark = page.locator("#mark").bounding_box()
    page.keyboard.press("ArrowDown")
    assert settled(page).locator("#mark").bounding_box()["y"] > first_mark["y"]
    for key in ("x", "a", "ArrowDown", "x", "a"):  # with no pause, as each key waits for its page
        page.keyboard.press(key)
    expect(page.get_by_text("2 rows confirmed")).to_be_visible(timeout=30_000)
    press(settled(page), "Factors", "link")
    press(page, "Diabetes", "link")

    # The two have the same standard error, and differ by less than chance: so equal weights, and no heterogeneity.
    centre, half_width = log(6) / 2, log(2) / 2**0.5
    expected = [exp(centre), exp(centre - half_width), exp(centre + half_width)]
    (pooled,) = synthbn.pool(folder / SHEET).rows
    assert [pooled[name] for name in ("estimate", "lower", "upper")] == pytest.approx(expected, rel=1e-4)
    (finding, _) = open_review(folder / "model.toml", Log()).findings
    assert finding.drafted_from == DraftedFrom("First.pdf", "Table 2", "2", "Diabetes (yes vs no) | 2.00 (1.00-4.00)")
    expect(page.locator("#evidence")).to_contain_text(re.compile(r"2\.45\D+1\.50\D+4\.00"))
