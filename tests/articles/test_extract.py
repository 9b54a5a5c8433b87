"""The command, on made-up articles. Each expected value is what the made-up table prints."""

import csv
import io
import pickle
from hashlib import sha256
from pathlib import Path

import pypdfium2
import pytest
from made_up_articles import TABLE, article_pdf, article_xml
from PIL import Image
from support import shared, write

import synthbn
from synthbn.api.extracting import extract_pasted, page_image
from synthbn.files import limits

PRINTED = [
    ("Age", "per 10 years", "no", "HR", 1.5, 1.2, 1.88, "<0.001"),
    ("Sex", "Male vs Female", "no", "HR", 1.2, 0.8, 1.8, "0.38"),
    ("Diabetes", "yes vs no", "no", "HR", 2.0, 1.25, 3.2, "0.004"),
    ("Age", "per 10 years", "yes", "HR", 1.4, 1.1, 1.78, "0.006"),
    ("Sex", "Male vs Female", "yes", "HR", 1.1, 0.7, 1.73, "0.68"),
    ("Diabetes", "yes vs no", "yes", "HR", None, None, None, "NS"),
]
ADJUSTED = "Variable|aHR (95% CI)\nDiabetes (yes vs no)|{}"


def results(table):
    return [(r.variable, r.comparison, r.adjusted, r.measure, r.estimate, r.lower, r.upper, r.p) for r in table.rows]


def saved(folder, name, content):
    (folder / name).write_bytes(content)
    return folder / name


def edited(content, edit):
    document, file = pypdfium2.PdfDocument(content), io.BytesIO()
    edit(document)
    document.save(file)
    document.close()
    return file.getvalue()


@pytest.fixture(scope="module")
def pdf():
    return article_pdf()


def test_a_pdf_its_xml_and_its_pasted_text_give_the_same_rows(tmp_path, pdf):
    for name, content in (("a.pdf", pdf), ("a.xml", article_xml())):
        (article,) = pickle.loads(pickle.dumps(synthbn.extract(saved(tmp_path, name, content)).value))
        (table,) = article.tables
        assert (article.study, article.year, article.sha256) == ("Madeup 2020", 2020, sha256(content).hexdigest())
        assert (table.label, results(table)) == ("Table 2", PRINTED)
        assert {(row.outcome, row.n, row.check) for row in table.rows} == {("death", 400, "")}
    assert results(extract_pasted(TABLE.replace("|", "\t"))) == PRINTED


@pytest.mark.parametrize(
    ("layout", "rotation"),
    [
        ({"ruled": False, "beside_prose": True}, 0),
        ({"caption_below": True}, 180),
        ({"sideways": True}, 90),
    ],
)
def test_each_layout_is_read_and_a_rows_box_is_where_its_ink_is(tmp_path, layout, rotation):
    content = edited(article_pdf(**layout), lambda document: document[1].set_rotation(rotation))
    path = saved(tmp_path, "a.pdf", content)
    (table,) = synthbn.extract(path).value[0].tables
    assert (table.label, table.page, results(table)) == ("Table 2", 2, PRINTED)
    with Image.open(io.BytesIO(page_image(path, 2, pixels=842))) as page:
        for row in table.rows:
            box = [edge * size for edge, size in zip(row.box, page.size * 2, strict=True)]
            inside = page.crop(box).convert("L").point(lambda shade: shade < 200)
            left, top, right, bottom = inside.getbbox()
            assert max(left, top, inside.width - right, inside.height - bottom) <= 3


def test_bad_files_are_named_and_stop_no_other(run, pdf, monkeypatch):
    def scan(document):
        document.new_page(100, 100)
        document.del_page(0)
        document.del_page(0)

    folder = Path("articles")
    folder.mkdir()
    lock = b"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <" + b"ab" * 32 + b"> /U <" + b"cd" * 32 + b"> >> /Root"
    bad = {
        "cut.pdf": (pdf[:300], "damaged"),
        "scan.pdf": (edited(pdf, scan), "probably a scan"),
        "locked.pdf": (pdf.replace(b"/Root", lock), "encrypted"),
        "long.pdf": (edited(pdf, lambda document: document.new_page(100, 100)), "the limit is 2"),
        "page.xml": (b"<html/>", "not an article"),
        "empty.xml": (b"", "neither a PDF nor"),
        "plain.xml": (article_xml("Variable|Mean\nAge|61.2", "Table 1. Patients"), "No table of odds"),
        "twin.pdf": (pdf, "same article"),
    }
    for name, (content, _) in {**bad, "good.pdf": (pdf, "")}.items():
        saved(folder, name, content)
    monkeypatch.setattr(limits, "ARTICLE_PAGES", 2)
    said = run("extract", folder, "-o", "draft.csv").stderr.splitlines()
    for name, (_, why) in bad.items():
        assert any(name in line and why in line for line in said), name
    assert Path("draft.csv").read_text(encoding="utf-8").count("good.pdf") == len(PRINTED)
    run("extract", folder / "scan.pdf", "-o", "none.csv", code=1)
    assert not Path("none.csv").exists()


def test_a_folder_tells_of_its_progress(tmp_path):
    for author in ("One", "Two"):
        saved(tmp_path, f"{author}.xml", article_xml(author=author))
    told = []
    synthbn.extract(tmp_path, progress=lambda _, done, count: told.append((done, count)))
    assert told == [(1, 2), (2, 2)]


def test_no_entity_is_expanded(tmp_path):
    write(tmp_path / "own.txt", "outside")
    entities = f'<!DOCTYPE article [<!ENTITY a "inside"><!ENTITY b SYSTEM "{(tmp_path / "own.txt").as_uri()}">]>'
    content = entities.encode() + article_xml().replace(b"Diabetes", b"Diabetes &a; &b;")
    assert synthbn.extract(saved(tmp_path, "a.xml", content)).rows[2]["variable"] == "Diabetes &a; &b;"


def test_an_edited_draft_is_kept(run):
    saved(Path(), "a.xml", article_xml())
    run("extract", "a.xml", "-o", "draft.csv")
    write(Path("draft.csv"), "edited")
    assert "has been changed" in run("extract", "a.xml", "-o", "draft.csv", code=1).stderr


def test_a_draft_is_pooled_compared_and_named_in_the_report(run, run_json):
    for author in ("One", "Two"):
        saved(Path(), f"{author}.xml", article_xml(ADJUSTED.format("2.00 (1.00-4.00)"), author=author))
    run("extract", ".", "-o", "draft.xlsx")
    (pooled,) = synthbn.pool("draft.xlsx").rows
    assert (pooled["studies"], pooled["estimate"]) == (2, pytest.approx(2))
    assert pooled["upper"] == pytest.approx(2 * 2 ** (0.5**0.5))  # two equal studies halve the variance

    own = "study,n,outcome,variable,comparison,measure,estimate,lower,upper\n"
    write(Path("own.csv"), own + "One 2020,400,death,Diabetes,yes vs no,HR,2.1,1,4\n")
    differences = run_json("compare", "own.csv", "draft.xlsx")["disagreements"]
    assert any({"2.1", "2"} <= set(map(str, row.values())) for row in differences)

    model = 'evidence = "draft.xlsx"\n[outcome]\nmethod = "effects"\nname = "death"\nrisk = 0.1\n'
    write(Path("m.toml"), model + '[variables.Diabetes]\nstates = ["No", "Yes"]\nprevalence = [0.8, 0.2]\n')
    run("build", "m.toml", "-o", "built")
    report = Path("built/report.html").read_text(encoding="utf-8")
    assert "drafted from One.xml, Table 2" in report
    assert "drafted 2 findings from the tables of 2 studies" in report


@pytest.mark.parametrize("misprint", ["5.00 (1.00-4.00)", "2.00 (4.00-1.00)", "0.50 (0.00-4.00)"])
def test_a_misprint_is_kept_and_is_never_pooled(run, misprint):
    saved(Path(), "a.xml", article_xml(ADJUSTED.format(misprint) + "\nStroke (yes vs no)|2.00 (1.00-4.00)"))
    run("extract", "a.xml", "-o", "draft.csv")
    with Path("draft.csv").open(encoding="utf-8") as file:
        row = next(csv.DictReader(file))
    assert row["check"]
    assert misprint in row["printed"]
    run("ingest", "draft.csv")
    try:
        assert [row["variable"] for row in synthbn.pool("draft.csv").rows] == ["Stroke"]
    except synthbn.InputError as error:
        assert "marked to be checked" in str(error)


def test_real_articles_give_the_ratios_of_their_key():
    folder, names = shared("articles"), ("Li_2020.pdf", "PMC5610004.xml")
    with (folder / "key.csv").open(encoding="utf-8") as file:
        key = [row for row in csv.DictReader(file) if row["file"] in names]
    rows = synthbn.extract([folder / name for name in names]).rows

    def ratios(rows):
        return sorted([float(row[name]) for name in ("estimate", "lower", "upper")] for row in rows if row["lower"])

    assert ratios(rows) == ratios(key)
