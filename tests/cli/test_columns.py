"""Which column is which. The studies are made up."""

from math import log

import pytest

import synthbn
from synthbn.files.headers import field_name
from synthbn.model.problems import InputError
from tests.support import shared, write

# Two ratios of 1.5 (1 to 2.25), whose log has an SE of ln(1.5)/1.96. Pooled, that SE is divided by the root of 2.
Y, SE = log(1.5), log(1.5) / 1.959964
OUTCOME = '[outcome]\nname = "death"\nmethod = "ranked"\n'
POOLED = pytest.approx((1.5, 1.126, 1.998), abs=1e-3)


@pytest.fixture
def sheet(tmp_path):
    return lambda text, name="s.csv": write(tmp_path / name, text)


def twice(header, cells):
    return f"{header}\nExample A,{cells}\nExample B,{cells}\n"


def pooled(source, **options):
    return [(row["estimate"], row["lower"], row["upper"]) for row in synthbn.pool(source, **options).rows]


def findings(source, **options):
    return synthbn.ingest(source, **options).value


def question(command, source, **options):
    with pytest.raises(InputError) as caught:
        command(source, **options)
    return next(problem for problem in caught.value.problems if problem.level == "error")


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Author,Effect estimate,Lower limit CI,Upper limit CI,Effect type", "1.5,1,2.25,HR"),
        ("study,HR,HR.025,HR.975", "1.5,1,2.25"),
        ("Study name,hazard_ratio,Low.CI,High.CI", "1.5,1,2.25"),
        ("Trial,Hazard ratio (HR),LowerCI95,UpperCI95,HR pooled", "1.5,1,2.25,1.7"),
        ("studlab,TE,seTE,sm", f"{Y},{SE},HR"),
        ("slab,yi,vi,measure", f"{Y},{SE**2},HR"),
        ("study,yi,ci.lb,ci.ub,measure", f"{Y},0,{2 * Y},HR"),
        ("study,logHR,selogHR", f"{Y},{SE}"),
        ("study,ln(HR),var_lnHR", f"{Y},{SE**2}"),
        ("study,logHR,logHR_lower,logHR_upper", f"{Y},0,{2 * Y}"),
        ("study,HR,logHR,sei", f",{Y},{SE}"),
        ("study,Univariate HR (95% CI),Multivariate HR (95% CI)", "3 (2-4.5),1.5 (1-2.25)"),
    ],
)
def test_a_review_of_one_factor_is_pooled(sheet, header, cells):
    path = sheet(twice(header, cells))
    assert pooled(path) == [POOLED]
    assert {(f.variable, f.measure) for f in findings(path)} == {("factor", "HR")}


@pytest.mark.parametrize("header", ["Low HR", "HR max", "Lower limb", "PM 2.5", "High risk", "Follow up", "Exposure"])
def test_names_of_variables_are_no_fields(header):
    assert field_name(header) == ""


def test_labels_under_other_names(sheet):
    header = "study,predictor_cat,outcome_cat,Sub-group name,univariate_multivariate,HR (95% CI)\n"
    rows = findings(
        sheet(header + "Example A,age,OS,men,univariate,3 (2-4.5)\nExample B,sex,PFS,,multivariate,3 (2-4.5)")
    )
    assert [(f.variable, f.outcome, f.subgroup, f.adjusted) for f in rows] == [
        ("age", "OS", "men", False),
        ("sex", "PFS", "", True),
    ]


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("studlab,event.e,n.e,event.c,n.c", "20,100,10,100"),
        ("study,ai,n1i,ci,n2i", "20,100,10,100"),
        ("study,ai,bi,ci,di,yi,vi", "20,80,10,90,0.81,0.17"),
    ],
)
def test_tables_of_counts(sheet, header, cells):
    path = sheet(twice(header, cells))
    assert pooled(path)[0][0] == pytest.approx(20 * 90 / (80 * 10))
    assert findings(path)[0].n == 200


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (twice("studlab,TE,seTE", f"{Y},{SE}"), "which-scale"),
        (twice("Author,Study,HR,lower,upper", "Example review,1.5,1,2.25"), "which-column"),
        (twice("study,HR,lower,uper", "1.5,1,2.25"), "likely-column"),
        (twice("Who,HR,lower,upper", "1.5,1,2.25"), "no-column"),
        (twice("study,HR,von,bis", "1.5,1,2.25"), "likely-column"),
        (twice("study,variable,p,Result", "age,0.05,1.5 (1-2.25)"), "likely-column"),
        (twice("study,Cut,HR,lower,upper", "high vs low,1.5,1,2.25"), "likely-column"),
    ],
)
def test_the_first_answer_settles_a_bare_sheet_and_a_model(sheet, text, code):
    asked = question(synthbn.pool, sheet(text))
    assert asked.code == code
    assert pooled(sheet(text), columns=asked.answers[0].value) == [POOLED]
    toml = 'evidence = "s.csv"\n[variables.age]\nstates = ["low", "high"]\n' + OUTCOME
    model = sheet(toml, "m.toml")
    synthbn.answer(model, question(synthbn.ingest, model).answers[0])
    assert [(f.variable, f.estimate) for f in findings(model)] == [("age", pytest.approx(1.5))] * 2


def test_te_that_may_be_the_ratio_itself(sheet):
    path = sheet(twice("study,TE,lower,upper,measure", "1.5,1,2.25,HR"))
    assert pooled(path, columns=question(synthbn.pool, path).answers[1].value) == [POOLED]


def test_several_factors_are_not_taken_for_one(sheet, run):
    path = sheet("study,n,Item,HR (95% CI)\nExample A,90,LDH,1.5 (1-2.25)\nExample A,90,CRP,3 (2-4.5)\n")
    assert "--column variable=Item" in run("pool", path, code=1).output
    assert "--one-contrast" in run("pool", path, "--column", "variable=Item", code=1).output
    assert "3.000" in run("pool", path, "--column", "variable=Item", "--one-contrast").output
    run("compare", path, path, "--column", "variable=Item")
    run("init", "new", "--from", path, "--column", "variable=Item")
    assert [f.variable for f in findings("new/model.toml")] == ["LDH", "CRP"]


@pytest.mark.parametrize(
    "text",
    [
        "study,HR (95% CI) Age,HR (95% CI) Sex\nExample A,1.5 (1-2.25),3 (2-4.5)",
        "study,HR_Age,p_Age,HR_Sex,p_Sex\nExample A,1.5,0.05,3,0.01",
        "study,Name Factor 1,HR (95% CI) Factor 1,Name Factor 2,HR (95% CI) Factor 2,Factor 3,HR Factor 3\n"
        "Example A,Age,1.5 (1-2.25),Sex,3 (2-4.5),,",
        "study,Factor 1,Factor 1 HR,Factor 2,Factor 2 HR\nExample A,Age,1.5 (1-2.25),Sex,3 (2-4.5)",
        "study,Variable1,HR1,p1,Variable2,HR2,p2\nExample A,Age,1.5,0.05,Sex,3,0.01",
    ],
)
def test_the_measure_first_and_numbered_slots(sheet, text):
    assert [(f.variable, f.measure, f.estimate) for f in findings(sheet(text))] == [
        ("Age", "HR", 1.5),
        ("Sex", "HR", 3),
    ]


def test_columns_for_each_outcome(sheet):
    path = sheet(twice("study,OS HR (95% CI),PFS HR (95% CI)", "1.5 (1-2.25),3 (2-4.5)"))
    rows = synthbn.pool(path).rows
    assert [(row["outcome"], row["estimate"]) for row in rows] == [
        ("OS", pytest.approx(1.5)),
        ("PFS", pytest.approx(3)),
    ]


def test_a_fields_name_with_another_meaning(sheet):
    header = "study,variable,comparison,HR (95% CI),SD,Check,Model,Outcome"
    assert pooled(sheet(twice(header, "age,per year,1.5 (1-2.25),12.1 years,ok,Cox,12/100"))) == [POOLED]
    path = sheet(twice(header, "CRP,per SD,1.5 (1-2.25),12.1 years,done,Cox,OS"))
    answer = question(synthbn.ingest, path).answers[0]
    assert [(f.sd, f.check, f.outcome) for f in findings(path, columns=answer.value)] == [(None, "", "OS")] * 2
    wide = findings(sheet("study,Outcome,Age,TE,TGF beta\nExample A,death,NS,p=0.01,HR 3 (2-4.5)"))
    assert [(f.variable, f.outcome, f.estimate) for f in wide] == [
        ("Age", "death", None),
        ("TE", "death", None),
        ("TGF beta", "death", 3),
    ]


def test_negative_estimates_and_verdicts_under_other_names(sheet):
    path = sheet(twice("study,Effect size,SE", f"{-Y},{SE}"))
    assert pooled(path, columns=question(synthbn.pool, path).answers[0].value)[0][0] == pytest.approx(1 / 1.5)
    path = sheet(twice("study,variable,Finding", "age,NS"))
    assert question(synthbn.ingest, path).answers[0].value == {"significant": "Finding"}
    wide = findings(sheet("study,Exposure,Age,Sex\nExample A,statins,NS,yes\nExample B,aspirin,yes,"))
    assert [f.variable for f in wide] == ["Age", "Sex", "Age"]


@pytest.mark.parametrize(
    ("text", "verdicts"),
    [
        (
            "study,Variables tested,Significant variables\nExample A,age; sex,",
            {"not significant": [False, False], "not reported": [None, None]},
        ),
        (
            "study,Age,Sex\nExample A,yes,-",
            {"better": [True, True], "not significant": [True, False], "not reported": [True]},
        ),
    ],
)
def test_a_blank_list_and_a_dash_are_asked_about(sheet, text, verdicts):
    path = sheet(text)
    answers = [answer.value for answer in question(synthbn.ingest, path).answers]
    read = {
        meaning: [f.verdict for f in findings(path, columns=given)] for given in answers for meaning in given.values()
    }
    assert read == verdicts


@pytest.mark.parametrize("cell", ["(0.12)", "0.12-"])
def test_a_log_ratio_never_loses_its_minus(sheet, cell):
    assert question(synthbn.ingest, sheet(twice("study,logHR,se", f"{cell},0.3"))).code == "bad-cell"


def test_a_list_of_sheets(sheet):
    sheet("study,n,variable,comparison,HR (95% CI)\nExample A,90,age,old vs young,1.5 (1-2.25)", "a.csv")
    rows = "example a,90,age,old vs young,1.5 (1-2.25)\nExample B,90,age,old vs young,1.5 (1-2.25)"
    sheet(f"Who,n,variable,comparison,HR (95% CI)\n{rows}", "b.csv")
    toml = 'evidence = ["a.csv", "b.csv"]\ncolumns.study = "Who"\nvariables.age.states = ["young", "old"]\n'
    model = sheet(toml + OUTCOME, "m.toml")
    assert [(f.study, f.place.file) for f in findings(model)] == [("Example A", "a.csv"), ("Example B", "b.csv")]
    assert pooled(model) == [POOLED]
    sheet("study,n,variable,comparison,HR (95% CI)\nExample C,90,age,old vs young,3 (2-4.5)", "a.csv")
    synthbn.build(model, model.parent / "out")


def test_codes_of_a_studys_design_are_not_votes(sheet):
    assert question(synthbn.ingest, sheet(twice("study,n,conceal,itt", "90,1,0"))).code == "which-variables"
    path = shared("cases/public/dat.damico2009.csv")
    first = findings(path, columns=question(synthbn.ingest, path).answers[0].value)[0]
    assert first.log_ratio == pytest.approx(log(13 * 7 / (45 * 23)))


def test_revman():
    (row,) = synthbn.pool(shared("cases/public/Fleiss1993_CR.csv"), method="fixed").rows
    assert (row["studies"], row["comparison"]) == (7, "Aspirin vs Control")
    assert row["outcome"] == "Aspirin for Preventing Death after Myocardial Infarction"
    assert row["estimate"] == pytest.approx(0.8969, abs=2e-4)  # RevMan's own total


def test_revman_subgroups_and_ratios(sheet):
    text = """Comparison Number,Outcome Number,Subgroup Number,Name,Data Type,\
Effect Measure,Effect Estimate,CI Start,CI End
1,0,0,Anaemia,,,,,
1,1,0,Death,IV,Hazard Ratio,1.5,1.13,2
1,1,1,Men,,,1.5,1,2.25
1,1,1,Example A,,,1.5,1,2.25
1,1,2,Women,,,1.5,1,2.25
1,1,2,Example B,,,1.5,1,2.25
"""
    assert [(f.variable, f.subgroup) for f in findings(sheet(text))] == [("Anaemia", "Men"), ("Anaemia", "Women")]
    assert pooled(sheet(text)) == [POOLED]


@pytest.mark.parametrize(("name", "count"), [("measure_first.csv", 4), ("long_notes.csv", 30)])
def test_the_shared_cases(name, count):
    assert len(findings(shared(f"cases/studies/{name}"))) == count


@pytest.mark.parametrize(
    ("header", "cell", "field", "value"),
    [("Deaths", "30", "events", 30), ("Dir", "-", "direction", -1), ("Multivariable", "no", "adjusted", False)],
)
def test_a_column_that_would_change_a_result_is_not_passed_over(sheet, header, cell, field, value):
    path = sheet(twice(f"study,variable,n,significant,{header}", f"age,100,yes,{cell}"))
    asked = question(synthbn.rank, path)
    assert [answer.value for answer in asked.answers] == [{field: header}, {field: "none"}]
    assert getattr(findings(path, columns={field: header})[0], field) == value
