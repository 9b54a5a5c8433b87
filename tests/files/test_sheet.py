import math

import pytest
from support import shared, write

from synthbn.files.sheet.reader import read_findings
from synthbn.model.problems import InputError, Log, Place


def read(tmp_path, text):
    log = Log()
    return read_findings(write(tmp_path / "s.csv", text), log), [str(problem) for problem in log.problems]


@pytest.mark.parametrize("name", ["barretts", "breast"])
def test_the_real_sheets_give_a_finding_for_every_row(name):
    path = shared(f"literature/{name}.csv")
    assert len(read_findings(path, Log())) == len(path.read_text(encoding="utf-8").splitlines()) - 1


def test_a_blank_study_continues_with_its_year_n_and_cohort_only(tmp_path):
    text = "study,year,n,events,cohort,variable,p,Risk of Bias\nStudy A,2011,100,9,North,age,0.01,low\n,,,,,sex,NS,\n"
    (first, second), _ = read(tmp_path, text)
    assert (second.study, second.year, second.n, second.cohort, second.events) == ("Study A", 2011, 100, "North", None)
    assert (first.extra, second.place, second.verdict) == ({"risk of bias": "low"}, Place("s.csv", row=3), False)


def test_common_headers_and_a_combined_estimate_are_understood(tmp_path):
    (row,), _ = read(tmp_path, "Author;Sample size;Risk factor;aHR (95% CI);p-value\nA;1 200;age;2,0 (1,0-4,0);0,05\n")
    assert (row.n, row.measure, row.estimate, row.lower, row.upper, row.p.value) == (1200, "HR", 2, 1, 4, 0.05)


def test_case_and_spaces_are_merged_but_a_plural_is_only_pointed_out(tmp_path):
    findings, said = read(tmp_path, "study,variable,p\nA,Statin,.1\nB,statin ,.1\nb,STATIN,.2\nC,Statins,.1\n")
    assert [f"{f.study} {f.variable}" for f in findings] == ["A Statin", "B Statin", "B Statin", "C Statins"]
    assert 'cell B5: "Statins" is nearly "Statin"' in said[0]


def test_one_authors_reports_of_different_years_are_different_studies(tmp_path):
    findings, _ = read(tmp_path, "author,year,variable,p\nA,2010,age,.1\nA,2015,age,.1\n")
    assert [finding.study for finding in findings] == ["A (2010)", "A (2015)"]


def test_a_row_pasted_twice_counts_once(tmp_path):
    findings, said = read(tmp_path, "study,variable,p\nA,age,0.1\nA,age,0.10\n")
    assert len(findings) == 1 and "repeats row 2" in said[0]


@pytest.mark.parametrize("reference", ["Ref", "1 (ref)", "1.00"])
def test_a_reference_row_completes_the_comparisons_beside_it(tmp_path, reference):
    text = f"study,variable,comparison,OR\nA,grade,low,{reference}\nA,grade,high,2.5\n"
    assert [(f.comparison, f.estimate) for f in read(tmp_path, text)[0]] == [("high vs low", 2.5)]


def test_counts_p_and_se_each_give_an_effect(tmp_path):
    # (20/80)/(10/90) = 2.25; |ln 0.47| / z(0.985) = 0.348.
    header = "study,variable,measure,estimate,p,se,exposed_events,exposed_n,reference_events,reference_n\n"
    (a, b, c), said = read(tmp_path, header + "A,x,,,,,20,100,10,100\nB,x,IRR,0.47,.030,,,,,\nC,x,OR,2,,0.2,,,,\n")
    assert math.exp(a.log_ratio) == pytest.approx(2.25)
    assert (b.measure, b.standard_error, c.se) == ("HR", pytest.approx(0.348, abs=5e-4), 0.2)
    assert "hazard ratio" in said[0]


def test_an_off_centre_interval_is_a_warning(tmp_path):
    _, said = read(tmp_path, "study,variable,estimate\nA,x,HR 0.46 (0.34-1.10)\nB,x,2.0 (1.0-4.0)\n")
    assert len(said) == 1 and "off-centre" in said[0]


def test_every_impossible_value_is_reported_at_once_by_cell(tmp_path):
    rows = ["A,10,11,x,,", "B,,,x,5 (1-2),", "C,,,x,0,", "D,,,x,,1.2", "E,#REF!,,x,,", "F,,,,2,", "G,,,x,2 (4-1),"]
    with pytest.raises(InputError) as raised:
        read(tmp_path, "study,n,events,variable,HR,p\n" + "\n".join(rows))
    errors = {f"{p.place.column}{p.place.row}" for p in raised.value.problems if p.level == "error" and p.fix}
    assert errors == {"C2", "E3", "E4", "F5", "B6", "D7", "E8"}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("study,varible,p\nA,x,.1\n", 'It may be "varible"'),
        ("study,variable,p,adjustd\nA,x,.1,no\n", 'nearly "adjusted"'),
        ("study,variable\nA,x\n", "No column holds a result"),
        ("study,variable,p\n", "no findings"),
        ("study,variable,p\n,x,.1\n", "none above"),
        ("study,variable,HR,OR\nA,x,2,\nB,x,,3\n", 'Both "HR" and "OR"'),
    ],
)
def test_a_sheet_that_lacks_something_says_what(tmp_path, text, words):
    with pytest.raises(InputError, match=words):
        read(tmp_path, text)


def test_a_stop_does_not_make_two_cohorts_and_a_total_is_no_finding(tmp_path):
    findings, said = read(tmp_path, "study,n,cohort,variable,p\nA,1,North,x,.1\nB,2,North.,x,.1\nTotal,3,,,\n")
    assert [finding.cohort for finding in findings] == ["North", "North"] and '"Total 3"' in said[0]


@pytest.mark.parametrize("delimiter", ",;")
def test_other_cells_show_that_a_comma_is_decimal(tmp_path, delimiter):
    text = 'study|variable|HR\nA|x|"2,0 (1,0-4,0)"\nB|x|"1,234"\n'.replace("|", delimiter)
    assert [finding.estimate for finding in read(tmp_path, text)[0]] == [2, 1.234]


def test_each_column_may_have_its_own_decimal_mark(tmp_path):
    findings, _ = read(tmp_path, "study;variable;HR;p\nA;x;2,5;0.03\nB;x;1,234;0.2\n")
    assert [(finding.estimate, finding.p.value) for finding in findings] == [(2.5, 0.03), (1.234, 0.2)]
