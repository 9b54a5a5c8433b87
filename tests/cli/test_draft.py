"""What `init --from` drafts of the outcome, and takes from reference patients. The patients here are simulated."""

import tomllib

import numpy as np
import pytest
from support import DATA, shared, write

import synthbn
from synthbn.model.answers import FILL_IN, Edit

HEADER = "study,n,outcome,adjusted,variable,comparison,measure,estimate,lower,upper"


def drafted(tmp_path, rows, patients=None, **options):
    sheet = write(tmp_path / "s.csv", "\n".join([HEADER, *rows]))
    if patients:
        lines = [",".join(map(str, row)) for row in zip(*patients.values(), strict=True)]
        options["reference"] = write(tmp_path / "simulated.csv", "\n".join([",".join(patients), *lines]))
    synthbn.init(tmp_path, source=sheet, **options)
    return tomllib.loads((tmp_path / "model.toml").read_text(encoding="utf-8"))


def test_the_commonest_outcome_is_drafted_and_the_draft_builds_without_the_others(tmp_path):
    rows = [f"Example {study},200,death,yes,smoker,yes vs no,HR,2,1.4,2.86" for study in "AB"]
    draft = drafted(tmp_path, [*rows, "Example C,900,readmission,yes,statin,yes vs no,HR,2,1.4,2.86"])
    assert (draft["outcome"]["name"], draft["outcome"]["studied_as"]) == ("death", ["death"])
    assert [factor.name for factor in synthbn.load(tmp_path / "model.toml").factors] == ["smoker"]


def test_a_univariable_row_lends_its_cut_point_and_unit(tmp_path):
    rows = [
        "Example A,200,death,yes,bilirubin,per 1 ln(xULN),HR,2,1.4,2.86",
        "Example B,200,death,no,bilirubin,>=2 mg/dl vs <2 mg/dl,HR,2,1.4,2.86",
    ]
    assert drafted(tmp_path, rows)["variables"]["bilirubin"] == {"states": ["<2", ">=2"], "unit": "mg/dl"}


def test_patients_lend_quartiles_codes_and_a_short_header(tmp_path):
    rows = [
        "Example A,200,death,yes,platelets,per 10,HR,2,1.4,2.86",
        "Example A,200,death,yes,ascites,yes vs no,HR,2,1.4,2.86",
        "Example A,200,death,yes,copper,per 10,HR,2,1.4,2.86",
    ]
    variables = drafted(tmp_path, rows, {"plat": range(100, 501), "Ascites": np.arange(401) % 2})["variables"]
    assert variables == {  # 100 to 500 has the quartiles 200, 300 and 400
        "platelets": {"states": ["<200", "200 to <300", "300 to <400", ">=400"], "column": "plat"},
        "ascites": {"states": ["No", "Yes"], "values": {"No": ["0"], "Yes": ["1"]}},
    }


@pytest.mark.parametrize(("header", "unit"), [("albumin", FILL_IN), ("albumin (g/L)", "g/l")])
def test_the_sheets_unit_is_never_given_to_patients_whom_its_cut_points_do_not_divide(tmp_path, header, unit):
    rows = ["Example A,200,death,yes,albumin,<3.5 g/dl vs >=3.5 g/dl,HR,2,1.4,2.86"]
    albumin = drafted(tmp_path, rows, {header: np.linspace(20, 50, 301).round(1)})["variables"]["albumin"]
    assert albumin["unit"] == unit
    if unit == FILL_IN:
        with pytest.raises(synthbn.InputError, match="still to be filled in"):
            synthbn.load(tmp_path / "model.toml")


def test_a_sheet_with_no_n_gets_an_effects_draft(tmp_path):
    draft = drafted(tmp_path, ["Example A,,death,yes,smoker,yes vs no,HR,1.2,0.8,1.8"])
    assert (draft["outcome"]["method"], list(draft["variables"])) == ("effects", ["smoker"])


def test_a_real_review_goes_from_draft_to_validation_by_answers_alone(tmp_path):
    """The limits of normal are usual ones."""
    cohort, model = DATA / "pbc.csv", tmp_path / "model.toml"
    synthbn.init(tmp_path, source=shared("literature/pbc.csv"), reference=cohort, method="effects")
    synthbn.answer(model, Edit(("outcome",), {"risk": 0.3}), Edit(("variables", "ALP"), {"unit": "U/L"}))
    with pytest.raises(synthbn.InputError) as asked:
        synthbn.load(model)
    questions = [problem for problem in asked.value.problems if problem.level == "error"]
    limits = {"albumin": 3.5, "ALP": 280}
    for question in questions:
        if question.code == "unknown-unit":
            (edit,) = (answer for answer in question.answers if "convert" in answer.keys)
            synthbn.answer(
                model, Edit(edit.section, {"convert": dict.fromkeys(edit.keys["convert"], limits[edit.section[1]])})
            )
        else:
            synthbn.answer(model, question.answers[1])  # an "elevated" bilirubin gives only its direction
    assert len(questions) == 3
    follow_up = {"follow_up": "time", "follow_up_unit": "days", "horizon": "5 years"}
    checked = synthbn.validate(model, cohort, outcome="status", positive="2", competing="event", **follow_up)
    assert checked.value.models[0].auc.lower > 0.7
