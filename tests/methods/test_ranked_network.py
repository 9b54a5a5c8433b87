import numpy as np
import pytest
from support import write

import synthbn

SHEET = """study,n,variable,comparison,significant,direction,measure,estimate
A,100,age,,yes,+,,
A,100,Gender,male vs female,yes,,HR,2
A,100,statin,use vs no use,no,,,
B,300,age,,yes,+,,
B,300,gender,,no,,,
"""
VARIABLES = """
[variables.age]
states = ["<60", "60-70", ">70"]
prevalence = [0.5, 0.3, 0.2]
[variables.sex]
states = ["Female", "Male"]
aliases = ["gender"]
[variables.statin]
states = ["Yes", "No"]
"""


@pytest.fixture
def build(tmp_path):
    def build(top="", outcome="", variables=VARIABLES, sheet=SHEET):
        write(tmp_path / "s.csv", sheet)
        text = f'evidence = "s.csv"\n{top}\n{variables}\n[outcome]\nname = "y"\nmethod = "ranked"\n{outcome}'
        return synthbn.build(write(tmp_path / "m.toml", text))

    return build


def test_the_outcome_is_weighted_by_the_evidence_and_a_weight_of_zero_is_reported(build):
    result = build()
    assert result.value.outcome.rule.weights == (1.0, 0.5, 0.0)  # 2/2, 1/2 and 0/1, of 400, 400 and 100 in 400
    assert any("Weight 0" in note.message and "statin" in note.message for note in result.notes)


def test_a_groups_weight_is_the_sum_of_its_members(build):
    network = build(variables=VARIABLES + '[groups.person]\nparents = ["age", "sex"]').value
    assert dict(zip(network.outcome.parents, network.outcome.rule.weights, strict=True)) == {"statin": 0, "person": 1.5}
    assert network["person"].rule.weights == (1.0, 0.5)


def test_top_keeps_the_best_ranked_and_drops_a_group_left_empty(build):
    network = build(top="top = 1", variables=VARIABLES + '[groups.rest]\nparents = ["sex", "statin"]').value
    assert [node.name for node in network.nodes] == ["age", "y"]


def test_typed_weights_replace_the_evidence(build):
    network = build(outcome='function = "max"\nweights = { age = 1, sex = 4, statin = 2 }').value
    assert (network.outcome.rule.function, network.outcome.rule.weights) == ("max", (1, 4, 2))


def test_a_parent_with_no_typed_weight_is_an_error(build):
    with pytest.raises(synthbn.InputError, match='No weight is typed for "statin"'):
        build(outcome="weights = { age = 1, sex = 4 }")


def test_prevalence_is_typed_else_counted_else_uniform(build, tmp_path):
    write(tmp_path / "r.csv", "age,sex,statin\n" + "50,Male,\n80,Male,\n80,Male,\n80,Female,\n80,,\n" * 5)
    result = build(top='reference = "r.csv"')
    tables = [result.value[name].table.tolist() for name in ("age", "sex", "statin")]
    assert tables == [[0.5, 0.3, 0.2], [0.25, 0.75], [0.5, 0.5]]
    assert any("uniform" in note.message and '"statin"' in note.message for note in result.notes)


def test_an_unknown_factor_is_averaged_over_its_prevalence(build):
    network = build().value
    risks = [synthbn.scenario(network, given={"sex": "M", "age": age}).value[0].risk for age in (50, 65, 80, None)]
    assert risks[3] == pytest.approx(np.dot([0.5, 0.3, 0.2], risks[:3]), abs=1e-12)


def test_states_listed_against_the_evidence_stop_the_build(build):
    sheet = SHEET.replace("B,300,gender,,no,,,", "B,300,gender,female vs male,yes,,HR,0.3")
    with pytest.raises(synthbn.InputError, match=r'states = \["Female", "Male"\]'):
        build(variables=VARIABLES.replace('"Female", "Male"', '"Male", "Female"'), sheet=sheet)


def test_plus_names_the_end_that_the_direction_column_means(build):
    with pytest.raises(synthbn.InputError, match='worse towards "<60"'):
        build(variables=VARIABLES.replace("prevalence", 'plus = "<60"\nprevalence'))


def test_a_variable_that_misspells_the_sheets_is_an_error(build):
    with pytest.raises(synthbn.InputError, match='no row for "statins", but has "statin"'):
        build(variables=VARIABLES.replace("statin", "statins"))


def test_the_answer_to_states_listed_backwards_mends_the_model_file(tmp_path):
    rows = [f"Example {study},200,statin,yes vs no,OR,0.5,0.35,0.71" for study in "AB"]
    write(tmp_path / "s.csv", "\n".join(["study,n,variable,comparison,measure,estimate,lower,upper", *rows]))
    text = 'evidence = "s.csv"\n[variables.statin]  # any dose\nstates = ["No", "Yes"]\nprevalence = [0.7, 0.3]\n'
    model = write(tmp_path / "m.toml", text + '[outcome]\nname = "death"\nmethod = "ranked"\n')
    with pytest.raises(synthbn.InputError) as caught:
        synthbn.load(model)
    (question,) = (problem for problem in caught.value.problems if problem.code == "state-order")
    synthbn.answer(model, *question.answers)
    statin = synthbn.load(model)["statin"]
    assert dict(zip(statin.states, statin.table, strict=True)) == pytest.approx({"Yes": 0.3, "No": 0.7})
    assert statin.states == ("Yes", "No")
    assert "# any dose" in model.read_text()
