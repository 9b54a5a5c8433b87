"""Columns and marks that change what a row means. The studies are made up, and expected values are arithmetic."""

import random
from math import exp, log
from pathlib import Path
from statistics import NormalDist

import pytest
import xlsxwriter

import synthbn
from synthbn.model.problems import InputError

Z = NormalDist().inv_cdf
START = "study,n,variable,comparison,"
MARKER = "200,marker,high vs low,"


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return name


def sheet(header, *rows):
    lines = [f"Example {letter},{MARKER}{row}" for letter, row in zip("ABCDEF", rows, strict=False)]
    return write("s.csv", "\n".join([START + header, *lines]) + "\n")


def model(more="", evidence="s.csv"):
    variable = '[variables.marker]\nstates = ["low", "high"]\nprevalence = [0.5, 0.5]\n'
    outcome = '[outcome]\nname = "death"\nmethod = "effects"\nrisk = 0.2\n'
    return write("m.toml", f'evidence = "{evidence}"\n{variable}{outcome}{more}\n')


def questions(call, *arguments):
    with pytest.raises(InputError) as raised:
        call(*arguments)
    return [problem for problem in raised.value.problems if problem.level == "error"]


def pooled(source, **options):
    [row] = synthbn.pool(source, **options).rows
    return [row["estimate"], row["lower"], row["upper"]]


def finding(path):
    [one] = synthbn.ingest(path).value
    return one


@pytest.mark.parametrize(
    ("header", "adjusted", "crude"),
    [
        ("Adjustment", "M", "U"),
        ("Adjustment", "1", "0"),
        ("Adjustment", "A", "C"),
        ("Adjustment", '"age, sex"', "none"),
        ("adjusted", "M", "U"),
        ("Analysis type", "MV", "UV"),
        ("Analysis", "adj", "crude"),
        ("univariate_multivariate", "multi", "uni"),
        ("U/M", "m", "u"),
        ("Survival analysis", "M", "U"),
        ("HR source", "MV", "UV"),
        ("Univariate", "no", "yes"),
        ("Model", "Multivariate Cox", "Univariate Cox"),
    ],
)
def test_a_code_marks_a_univariable_row(header, adjusted, crude):
    path = sheet(f"HR,lower,upper,{header}", *[f"1.5,1.0,2.25,{adjusted}"] * 2, f"3.0,2.0,4.5,{crude}")
    assert pooled(path) == pytest.approx([1.5, 1.126, 1.998], abs=1e-3)


@pytest.mark.parametrize(
    ("header", "cells"),
    [("Analysis", "Cox ITT"), ("Model", "1 2"), ("Excluded", "12 0"), ("Reference", "[1] [2]"), ("Status", "ok new")],
)
def test_a_column_that_changes_nothing_asks_nothing(header, cells):
    path = sheet(f"HR,lower,upper,{header}", *(f"1.5,1.0,2.25,{cell}" for cell in cells.split()))
    assert pooled(path) == pytest.approx([1.5, 1.126, 1.998], abs=1e-3)


@pytest.mark.parametrize(
    ("header", "row", "code", "estimates"),
    [
        ("HR,lower,upper,Adjustment", "3,2,4.5,X", "which-analysis", [3, None]),
        ("HR,lower,upper,check", "3,2,4.5,seen only in a figure", "check", [3, None]),
        ("HR,lower,upper,Exclude", "3,2,4.5,duplicate?", "maybe-excluded", [None, 3]),
        ("HR,lower,upper,Inverted", "3,2,4.5,yes", "maybe-inverted", [3, 1 / 3]),
        ("HR,lower,upper,Log scale", "0.5,0.2,0.8,yes", "maybe-log", [exp(0.5), 0.5]),
        ("HR,lower,upper,Reference group", "3,2,4.5,high", "reference-conflict", [1 / 3, 3]),
        ("HR,SE,p", "3,0.6,<0.001", "se-of-ratio", [3, 3]),
        ("HR,SE,p", "3,0.2,0.4", "se-against-p", [3, 3, None]),
    ],
)
def test_each_answer_settles_its_question(header, row, code, estimates):
    sheet(header, row)
    [question] = [problem for problem in questions(synthbn.pool, model()) if problem.code != "nothing-to-pool"]
    assert question.code == code
    for answer, estimate in zip(question.answers, estimates, strict=True):
        path = model(str(answer))
        if estimate is None:
            assert {problem.code for problem in questions(synthbn.pool, path)} <= {"nothing-to-pool", "no-sheet"}
        else:
            [row] = synthbn.pool(path).rows
            assert row["estimate"] ** (1 if row["comparison"] == "high vs low" else -1) == pytest.approx(estimate)


def test_a_build_asks_only_about_rows_that_it_uses():
    rows = ["1.5,1.0,2.25,", "1.5,1.0,2.25,", "9,6,13.5,too large"]
    path = sheet("HR,lower,upper,check", *rows)
    assert "too large" in synthbn.ingest(path).rows[2]["understood"]
    for command, source in ((synthbn.pool, path), (synthbn.rank, path), (synthbn.load, model())):
        assert [problem.code for problem in questions(command, source)] == ["check"]
    assert len(synthbn.load(model('[exclude]\nstudy = "Example C"')).evidence.findings) == 2
    sheet("HR,lower,upper,check", *rows[:2])
    with Path(path).open("a", encoding="utf-8") as file:
        file.write(f"Example C,200,other,high vs low,{rows[2]}\n")
    assert [row.code for row in synthbn.load(model()).evidence.left_out] == ["unsettled"]


def test_a_fit_asks_for_a_missing_measure_and_for_a_missing_count():
    counts = "exposed_events,exposed_n,reference_events,reference_n"
    sheet(f"estimate,lower,upper,{counts}", "3,2,4.5,,,,", "3,2,4.5,,,,", ",,,10,100,5,")
    asked = questions(synthbn.load, model())
    assert [question.code for question in asked] == ["no-measure", "partial-counts"]
    synthbn.answer("m.toml", *(question.answers[1] for question in asked))
    assert [one.measure for one in synthbn.load("m.toml").evidence.findings] == ["OR", "OR"]


def test_an_unadjusted_pool_asks_about_univariable_rows():
    path = sheet("HR,adjusted,check", "3 (2-4.5),yes,", "2 (1-4),no,unsure")
    assert pooled(path)[0] == pytest.approx(3)
    assert [problem.code for problem in questions(lambda: synthbn.pool(path, unadjusted=True))] == ["check"]


def test_an_interval_alone_takes_its_measure_from_the_header():
    assert finding(sheet("HR,lower,upper", ",2,4.5")).measure == "HR"


@pytest.mark.parametrize("ends", [("HR.05", "HR.95"), ("from (90%)", "to (90%)")])
def test_a_mapped_column_keeps_its_level(ends):
    path = sheet(f"HR,{','.join(ends)}", "3,2,4.5")
    [one] = synthbn.ingest(path, columns=dict(zip(("lower", "upper"), ends, strict=True))).value
    assert one.standard_error == pytest.approx(log(1.5) / Z(0.95))


def test_the_interval_wins_over_an_se():
    assert pooled(sheet("HR,SE,lower,upper", "3.00,0.60,2.03,4.44")) == pytest.approx([3, 2.03, 4.44], abs=0.01)


def test_an_se_of_the_ratio_is_divided_by_it():
    sheet("HR,SE,lower,upper", "3.00,0.60,2.03,4.44", "3.00,0.60,,")
    [question] = questions(synthbn.pool, model())
    findings = synthbn.ingest(model(str(question.answers[0]))).value
    assert findings[1].standard_error == pytest.approx(0.2)


def test_a_true_se_is_never_questioned():
    draw = random.Random(1)
    for _ in range(8):
        drawn = [(draw.gauss(0, 0.7), draw.uniform(0.05, 0.6)) for _ in range(6)]
        rows = [f"{exp(b):.2f},{se:.2f},{2 * NormalDist().cdf(-abs(b) / se):.3f}" for b, se in drawn]
        assert synthbn.pool(sheet("HR,SE,p", *rows)).rows[0]["studies"] == 6


@pytest.mark.parametrize(
    ("header", "row", "level"),
    [
        ("HR,90% CI", "3,2-4.5", 90),
        ("HR (99% CI)", "3 (2-4.5)", 99),
        ("HR", "3 (90% CI 2-4.5)", 90),
        ("HR (99% CI)", "3 (90% CI 2-4.5)", 90),
        ("HR,Lower 90% CI,Upper 90% CI", "3,2,4.5", 90),
        ("HR,lower,upper,CI level", "3,2,4.5,97.5%", 97.5),
        ("HR,lower,upper,conf.level", "3,2,4.5,0.9", 90),
        ("HR,lower,upper,Confidence level (%)", "3,2,4.5,95", 95),
    ],
)
def test_another_confidence_level_is_converted_once(header, row, level):
    synthbn.ingest(sheet(header, row), "tidy.csv")
    for path in ("s.csv", "tidy.csv"):
        assert finding(path).standard_error == pytest.approx(log(1.5) / Z(0.5 + level / 200), rel=1e-4)


@pytest.mark.parametrize(
    ("header", "row", "measure"),
    [
        ("logHR,SE", "-0.5,0.102", "HR"),
        ("ln(OR),lower,upper", "-0.5,-0.7,-0.3", "OR"),
        ("log HR (95% CI)", "-0.5 (-0.7 to -0.3)", "HR"),
        ("beta,95% CI,measure", "−0.5,-0.7--0.3,HR", "HR"),
        ("beta,lower,upper,measure", "-0.5,0.4966,0.7408,HR", "HR"),
        ("measure,estimate,se", "log RR,-0.5,0.102", "RR"),
        ("measure,estimate,se,scale", "OR,-0.5,0.102,log", "OR"),
    ],
)
def test_a_log_ratio_is_read_as_one(header, row, measure):
    one = finding(sheet(header, row))
    assert (one.log_ratio, one.standard_error) == pytest.approx((-0.5, 0.102), abs=1e-3)
    assert one.measure == measure


@pytest.mark.parametrize(
    ("header", "cells", "comparison"),
    [
        ("comparison,Reference", "current,never", "current vs never"),
        ("Level,Reference category", "III,I", "III vs I"),
        ("comparison,Reference", "current,Example et al. 2010", "current"),
        ("comparison,Increment,Unit", "continuous,10,years", "per 10 years"),
        ("comparison,Unit", ",per 5 mg/dL", "per 5 mg/dL"),
        ("comparison,Unit", "per 5,mg/dL", "per 5 mg/dL"),
        ("comparison,Units", ">2 vs <=2,cm", ">2 cm vs <=2 cm"),
        ("comparison,Unit", "high vs low,cm", "high vs low"),
    ],
)
def test_columns_beside_the_comparison_complete_it(header, cells, comparison):
    path = write("s.csv", f"study,variable,HR,{header}\nExample A,marker,2 (1-4),{cells}\n")
    assert finding(path).comparison == comparison


@pytest.mark.parametrize(("header", "kept", "dropped"), [("Exclude", "", "x"), ("Include?", "yes", "no")])
def test_a_row_marked_as_excluded_is_left_out_and_counted(header, kept, dropped):
    result = synthbn.pool(sheet(f"HR,lower,upper,{header}", f"3,2,4.5,{kept}", f"9,wrong,1,{dropped}"))
    assert result.rows[0]["estimate"] == pytest.approx(3)
    assert any("1 row marked as excluded" in note.message for note in result.notes)


@pytest.mark.parametrize("name", ["SHR", "sHR", "SDHR", "aSHR", "Fine-Gray", "subhazard ratio", "sub-distribution HR"])
def test_a_subdistribution_hazard_ratio_is_pooled_apart(name):
    rows = synthbn.pool(sheet("measure,estimate,lower,upper", "HR,3,2,4.5", f"{name},2,1,4")).rows
    assert {row["measure"]: round(row["estimate"], 6) for row in rows} == {"HR": 3, "SHR": 2}


def studies(*names):
    rows = [f'"{name}",{year},{MARKER}2 (1-4)\n' for name, _, year in (name.partition("|") for name in names)]
    return write("s.csv", "study,year,n,variable,comparison,HR\n" + "".join(rows))


@pytest.mark.parametrize(
    ("names", "count"),
    [
        (["Example 2010", "Example et al. 2010", "Example et al, 2010", "Example (2010)", "Exámple_2010"], 1),
        (["Example 2010", "Example|2010", "Example et al.|2010", "Example and colleagues"], 1),
        (["Example 2010a", "Example 2010b", "Example et al. (2010b)", "Example|2010a"], 2),
        (["Example J 2010", "Example K 2010", "Example 2011", "Examples 2011"], 4),
        (["Example 1.1", "Example 11", "Example|2010", "Example|2012"], 4),
    ],
)
def test_spellings_of_one_study(names, count):
    assert synthbn.pool(studies(*names)).rows[0]["studies"] == count


@pytest.mark.parametrize("names", [("Example 2010", "Example J 2010"), ("Example 2010|2010", "Example 2010|2014")])
def test_what_may_be_one_study_asks(names):
    studies(*names)
    [question] = questions(synthbn.pool, model())
    assert [synthbn.pool(model(str(answer))).rows[0]["studies"] for answer in question.answers] == [1, 2]


def test_a_model_asks_about_the_plural_of_its_variable():
    write("s.csv", f"{START}HR\nExample A,{MARKER}2 (1-4)\nExample B,200,Markers,high vs low,2 (1-4)\n")
    [question] = questions(synthbn.pool, model())
    for answer, count in zip(question.answers, (2, 1), strict=True):
        synthbn.answer(model(), answer)
        assert synthbn.pool("m.toml").rows[0]["studies"] == count


def workbook(header, cells):
    """Example C is hidden, and Example D struck through."""
    with xlsxwriter.Workbook("s.xlsx") as book:
        page = book.add_worksheet()
        page.write_row(0, 0, ["study", "n", *header])
        for i, letter in enumerate("ABCD", 1):
            struck = book.add_format({"font_strikeout": letter == "D"})
            page.write_row(i, 0, [f"Example {letter}", 200, *cells], struck)
        page.set_row(3, options={"hidden": True})
    return "s.xlsx"


@pytest.mark.parametrize(
    "layout",
    [
        (["variable", "comparison", "HR"], ["marker", "high vs low", "3 (2-4.5)"]),
        (["marker HR", "marker comparison"], ["3 (2-4.5)", "high vs low"]),
    ],
)
def test_hidden_and_struck_rows_ask(layout, run):
    path = workbook(*layout)
    for command in (["ingest"], ["rank"], ["pool"], ["compare", path], ["init", "draft", "--from"]):
        assert "--skip-rows both" in run(*command, path, code=1).stderr
        run(*command, path, "--skip-rows", "both")
    assert len(synthbn.ingest("draft/model.toml").value) == 2
    [question] = questions(synthbn.pool, model(evidence=path))
    for answer, count in zip(question.answers, (2, 4, 3, 3), strict=True):
        synthbn.answer(model(evidence=path), answer)
        pooling = synthbn.pool("m.toml").value
        assert (len(pooling.contrasts[0].members), len(pooling.left_out)) == (count, 4 - count)
