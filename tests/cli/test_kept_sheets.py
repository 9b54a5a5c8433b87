"""Sheets as review teams keep them. Each expected value is the one that the sheet was typed with."""

from pathlib import Path

import pytest
from odfdo import Cell, Document, Table
from openpyxl import Workbook, load_workbook
from support import write

from synthbn.files.table.reader import read_table
from synthbn.model.problems import InputError, Log

FINDINGS = [["study", "n", "variable", "p"], ["Study A", 100, "age", 0.01]]


def book(**sheets):
    made = Workbook()
    made.remove(made.active)
    for name, rows in sheets.items():
        sheet = made.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return made


def picked(rows, *keys):
    return [tuple(row[key] for key in keys) for row in rows]


@pytest.mark.parametrize(
    "header",
    [
        "Study,N,Factor,Unadjusted HR (95% CI),p,Adjusted HR (95% CI),p",
        "Study,N,Factor,Univariate HR,Univariate p,Multivariate HR,Multivariate p",
        "Study,N,Factor,HR (univariable),p (univariable),HR (multivariable),p (multivariable)",
        "Study,N,Factor,crude_hr,crude_p,aHR,p",
        ",,,Univariate analysis,,Multivariate analysis,\nStudy,N,Factor,HR (95% CI),p,HR (95% CI),p",
    ],
)
def test_side_by_side_the_adjusted_result_counts_and_a_lone_crude_one_is_marked(run_json, header):
    write(Path("s.csv"), f"{header}\nA,100,age,3 (2-4.5),0.001,1.2 (0.8-1.8),0.38\nA,100,sex,2 (1-4),0.05,-,\n")
    rows = picked(run_json("ingest", "s.csv"), "measure", "estimate", "p", "adjusted")
    assert [tuple(map(str, row)) for row in rows] == [("HR", "1.2", "0.38", "yes"), ("HR", "2.0", "0.05", "no")]


def test_a_crude_p_is_not_lent_to_the_adjusted_estimate(run, run_json):
    text = "Study,N,Factor,Crude OR,p,aHR (95% CI)\nA,100,age,3,0.001,1.2 (0.8-1.8)\nA,100,sex,2,0.01,\n"
    write(Path("s.csv"), text)
    rows = picked(run_json("ingest", "s.csv"), "measure", "significant", "adjusted")
    assert rows == [("HR", "no", "yes"), ("OR", "yes", "no")]
    write(Path("s.csv"), text.replace("0.01,", "7,"))
    assert "cell E3" in run("ingest", "s.csv", code=1).stderr


@pytest.mark.parametrize(
    ("header", "crude", "adjusted", "flag"),
    [
        ("Analysis", "Univariate", "Multivariate", "no"),
        ("Statistical model", "univariable Cox", "Cox", "no"),
        ("Kind", "crude", "adjusted", "no"),
        ("Multivariate analysis?", "No", "Yes", "no"),
        ("Adjusted for", "unadjusted", "sex", "no"),
        ("Exposure", "UV", "UV", "yes"),
        ("Notes", "the univariate HR was 2", "", "yes"),
    ],
)
def test_a_column_that_names_the_analysis_marks_univariable_rows(run_json, header, crude, adjusted, flag):
    write(Path("s.csv"), f"study,n,variable,p,{header}\nA,10,age,0.01,{crude}\nB,10,age,0.2,{adjusted}\n")
    assert picked(run_json("ingest", "s.csv"), "adjusted") == [(flag,), ("yes",)]


def test_a_verdict_beside_a_crude_estimate_is_crude_too(run_json):
    write(Path("s.csv"), "study,variable,Crude OR,Significant\nA,age,3,yes\n")
    assert picked(run_json("ingest", "s.csv"), "significant", "adjusted") == [("yes", "no")]


def test_wide_sheets_and_lists_mark_univariable_results_too(run_json):
    write(Path("s.csv"), "study,n,Age univariate HR,Age adjusted HR,Ca adjusted HR\nA,9,3 (2-4.5),2 (1-4),2 (1-4)\n")
    rows = picked(run_json("ingest", "s.csv"), "variable", "adjusted")
    assert rows == [("Age", "no"), ("Age", "yes"), ("Ca", "yes")]
    write(Path("s.csv"), "study,variable,p\nA,Calcium (adjusted),0.1\n")
    assert picked(run_json("ingest", "s.csv"), "variable") == [("Calcium (adjusted)",)]
    write(Path("s.csv"), "study,n,Analysis,Variables tested,Significant variables\nA,9,univariate,a,a\nB,9,Cox,a,a\n")
    assert picked(run_json("ingest", "s.csv"), "adjusted") == [("no",), ("yes",)]


def test_an_interval_is_used_or_refused_but_never_passed_over(run, run_json):
    write(Path("s.csv"), "study,variable,HR,LCI,UCI,Reference\nA,age,3,2,4.5,[12]\n")
    assert picked(run_json("ingest", "s.csv"), "lower", "upper") == [(2, 4.5)]
    write(Path("s.csv"), "study,variable,HR,Bootstrap CI\nA,age,3,2-4.5\n")
    assert '"Bootstrap CI" looks like an interval' in run("ingest", "s.csv", code=1).stderr


def test_a_ditto_mark_is_the_cell_above_in_any_column(run_json):
    write(Path("s.csv"), "study,n,cohort,variable,p\nA,10,North,age,0.01\nB,〃,ditto,〃,0.2\n")
    assert picked(run_json("ingest", "s.csv"), "study", "n", "cohort", "variable")[1] == ("B", 10, "North", "age")


def test_one_column_may_have_decimal_commas(tmp_path):
    table = read_table(write(tmp_path / "c.csv", "age\n59,5\n70\n"), Log())
    assert (list(table.cells("age")), table.decimal) == (["59,5", "70"], ",")


def test_only_sheets_with_a_header_are_said_to_be_unread(run):
    run("init", "new")
    assert "instructions" not in run("ingest", "new/studies.xlsx", code=1).stderr
    book(findings=FINDINGS, old=[row[:3] for row in FINDINGS], key=[["n", "patients analysed"]]).save("s.xlsx")
    assert 'and not "old".' in run("ingest", "s.xlsx").stderr


@pytest.mark.parametrize("is_linked", [False, True])
def test_two_sheets_of_findings_are_not_chosen_between(run, is_linked):
    rows = [[row[0], *row[2:]] for row in FINDINGS] if is_linked else FINDINGS
    studies = {"studies": [row[:2] for row in FINDINGS]} if is_linked else {}
    book(first=rows, second=rows, **studies).save("s.xlsx")
    assert "--sheet second" in run("ingest", "s.xlsx", code=1).stderr
    assert "Study A" in run("ingest", "s.xlsx", "--sheet", "second").stdout


def test_two_sheets_of_patients_are_not_chosen_between(run):
    run("init", "example", "--example", "barretts")
    rows = [["age", "smoking", "gender"], [70, "Yes", "Male"]]
    book(north=rows, south=rows).save("c.xlsx")
    model = min(Path("example").glob("*1*.toml"))
    assert "fit equally well" in run("predict", str(model), "c.xlsx", "-o", "risks.csv", code=1).stderr
    assert not Path("risks.csv").exists()


def test_an_oversized_sheet_is_refused_only_if_it_is_wanted(run):
    made = book(scratch=[["x"]], findings=FINDINGS)
    made["scratch"]["XFD9"] = 1
    made.save("s.xlsx")
    assert '"scratch", which is past the size limit' in run("ingest", "s.xlsx").stderr
    assert "the limit is" in run("ingest", "s.xlsx", "--sheet", "scratch", code=1).stderr
    made["findings"].delete_rows(1)
    made.save("s.xlsx")
    assert "the limit is" in run("ingest", "s.xlsx", code=1).stderr


def test_an_oversized_ods_sheet_leaves_the_others_readable(tmp_path):
    made = Document("spreadsheet")
    made.body.clear()
    for name, width in (("vast", 9000), ("small", 1)):
        made.body.append(table := Table(name))
        table.set_cell("A1", Cell("age", repeated=width))
    made.save(path := tmp_path / "s.ods")
    assert read_table(path, Log(), expect=["age"]).sheet == "small"
    with pytest.raises(InputError):
        read_table(path, Log(), sheet="vast")


def test_linked_sheets_are_each_marked_and_the_mended_copy_is_read(run, run_json):
    studies = [["Study ID", "Author", "N"], [1, "Study A", "many"]]
    book(Studies=studies, Results=[["Study ID", "Factor", "p"], [1, "age", 7], [None, "sex", 0.2]]).save("s.xlsx")
    run("ingest", "s.xlsx", "--mark", "m.xlsx", code=1)
    copy = load_workbook("m.xlsx")
    marked = [(sheet.title, cell.coordinate) for sheet in copy for row in sheet for cell in row if cell.comment]
    assert marked == [("Studies", "C2"), ("Results", "C2")]
    copy["Studies"]["C2"], copy["Results"]["C2"] = 120, 0.01
    copy.save("m.xlsx")
    assert picked(run_json("ingest", "m.xlsx"), "variable", "n") == [("age", 120), ("sex", 120)]
