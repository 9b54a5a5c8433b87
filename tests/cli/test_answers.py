"""A problem reads as a flag on the command line and as a keyword in Python, and its answers settle it."""

import shlex
import tomllib
from pathlib import Path

import pandas as pd
import pytest
from support import BARRETTS, write

import synthbn

MODEL = BARRETTS / "version2.toml"
COHORT = pd.read_csv(BARRETTS / "simulated_cohort.csv", dtype=str, keep_default_na=False)


def answers(call, *arguments, **options):
    with pytest.raises(synthbn.InputError) as caught:
        call(*arguments, **options)
    assert "--" not in str(caught.value)
    return [answer for problem in caught.value.problems if problem.level == "error" for answer in problem.answers]


def test_an_option_is_named_as_its_user_types_it(run):
    assert 'Error: --set: "agee" is not' in run("scenario", MODEL, "--set", "agee=3", code=1).stderr
    with pytest.raises(synthbn.InputError, match=r'^given: "agee" is not'):
        synthbn.scenario(MODEL, given={"agee": 3})


def test_a_factor_to_leave_unknown_must_be_one():
    with pytest.raises(synthbn.InputError, match=r'^unknown: "agee" is not a factor.* did you mean "age"'):
        synthbn.predict(MODEL, COHORT, unknown=["agee"])


def test_an_option_that_is_offered_can_be_pasted(run):
    COHORT.drop(columns="segment length").to_csv("simulated.csv", index=False)
    call = ("predict", MODEL, "simulated.csv", "-o", "risks.csv")
    offered = run(*call, code=1).stderr.splitlines()[-1]
    run(*call, *shlex.split(offered, comments=True))
    (option,) = answers(synthbn.predict, MODEL, "simulated.csv")
    risks = synthbn.predict(MODEL, "simulated.csv", **{option.name: option.value}).value["risk"]
    assert risks.tolist() == pytest.approx(pd.read_csv("risks.csv")["risk"].tolist())


@pytest.mark.parametrize(
    ("header", "cell"), [("sizes", "25"), ("size (mm)", "25"), ("size", "999")], ids=["column", "unit", "values"]
)
def test_an_edit_that_is_offered_can_be_pasted(run, header, cell):
    outcome = '[outcome]\nname = "relapse"\nmethod = "ranked"\nweights = { size = 1 }\n'
    variable = '[variables.size]\nstates = ["<=20", ">20"]\n'
    cohort = pd.DataFrame({header: ["10", cell]})
    edit = answers(synthbn.predict, write(Path("model.toml"), outcome + variable), cohort)[0]
    assert edit.section == ("variables", "size") and tomllib.loads(str(edit)) == edit.keys
    low, high = synthbn.predict(write(Path("model.toml"), f"{outcome}{variable}{edit}\n"), cohort).value["risk"]
    assert low < high
