from pathlib import Path

import pytest
from support import write

from synthbn.methods.reading import read_review
from synthbn.model.problems import Log

SHEET = """study,Publication year,n,variable,comparison,measure,estimate,se,Risk of bias,blinded,follow-up
Study A,2005,100,sex,male vs female,HR,2,0.1,Low,Y,18 months
Study B,2010,"1,200",sex,male vs female,OR,3,0.1,High,no,3 years
Study C,2015,300,gender,male vs female,HR,8,0.1,moderate,yes,NR
Study D,,400,sex,male vs female,HR,5,0.1,,no,5 years
"""
MODEL = """evidence = "s.csv"
[variables.sex]
states = ["female", "male"]
aliases = ["gender"]
[outcome]
name = "y"
method = "ranked"
"""


def model(conditions, sheet=SHEET):
    write(Path("s.csv"), sheet)
    return write(Path("m.toml"), MODEL + conditions)


@pytest.mark.parametrize(
    ("conditions", "kept"),
    [
        ('[filter]\nyear = ">=2010"', "BC"),
        ('[exclude]\n"publication year" = "<2010"', "BCD"),
        ("[filter]\nyear = [2005, 2015]", "AC"),
        ('[filter]\nn = "300-1200"\nmeasure = "hr"', "CD"),
        ('[filter]\nrisk_of_bias = ["LOW", "Moderate"]\n[exclude]\nstudy = "study c"', "A"),
        ('[exclude]\n"Risk of bias" = ["high", ""]', "AC"),
        ("[filter]\nblinded = true", "AC"),
        ('[filter]\nfollow-up = ">=2 years"', "BD"),
        ('[filter]\nestimate = "<=3"\nvariable = "gender"', "AB"),
    ],
)
def test_conditions_keep_the_rows_that_they_name(run, conditions, kept):
    review = read_review(model(conditions), Log())
    assert "".join(f.study[-1] for f in review.findings) == kept
    assert [row.study[-1] for row in review.left_out] == sorted(set("ABCD") - set(kept))


def test_rank_pool_and_build_use_the_filter(run, run_json):
    path = model('[filter]\nyear = "<2020"\n[exclude]\n"risk of bias" = "high"')
    assert run_json("rank", path)[0]["patients"] == 100 + 300
    assert run_json("pool", path)[0]["estimate"] == pytest.approx(4)  # sqrt(2 x 8)
    assert 'risk of bias is "High" ([exclude])' in run("pool", path).stdout
    assert '[filter] year = "<2020" leaves out 1 row, 1 of them blank.' in run("build", path, "-o", "out").stderr


@pytest.mark.parametrize(
    ("conditions", "said"),
    [
        ('[filter]\n"risk of bais" = "low"', 'did you mean "risk of bias"?'),
        ('[exclude]\n"risk of bias" = "moderat"', 'did you mean "moderate"?'),
        ('[filter]\nyear = ">2020"', "No row of the sheet is left"),
        ("[filter]\nyear = []", "list at least 1"),
    ],
)
def test_a_mistaken_condition_is_an_error(run, conditions, said):
    assert said in run("rank", model(conditions), code=1).stderr


def test_a_cohort_outlives_the_row_that_it_was_typed_on(run_json):
    sheet = "study,cohort,n,variable,significant\nA,K,10,age,yes\nA,,10,sex,yes\nB,K,20,sex,yes\n"
    assert run_json("rank", model('[exclude]\nvariable = "age"', sheet))[0]["tested"] == 1
