"""The Factors step. Its sheet and patients are made up."""

import re
import tomllib

import pytest
from support import write

import synthbn
from synthbn.api.project.factors import choosing, states
from synthbn.files.model_text import edited, section
from synthbn.model.spec import VariableSpec

PAGE = "/model/model/factors"
MARKUP = "<i>x</i> & y/z"
SHEET = f"""study,n,variable,comparison,measure,estimate,lower,upper,adjusted
Made-up A,400,age,>=60 vs <60 years,OR,2,1.3,3.1,yes
Made-up B,300,age,>=60 vs <60 years,OR,3,1.5,6,yes
Made-up C,100,age,>=70 vs <70 years,OR,2,1.1,3.7,yes
Made-up A,400,smoking,yes vs no,OR,2,1.3,3.1,yes
Made-up B,300,smoker,current vs no,OR,2,1.2,3.3,yes
Made-up B,300,albumin,per 1 g/dL,OR,0.5,0.3,0.8,yes
Made-up C,100,{MARKUP},yes vs no,OR,2,1.1,3.7,yes
Made-up C,100,cough,yes vs no,OR,1.2,0.6,2.4,no
"""
PATIENTS = "simulated,age,smoking,alb\n" + "".join(f"1,{40 + i},{int(i < 10)},{2 + i / 20}\n" for i in range(40))


@pytest.fixture
def model(client, folder):
    client.post("/start/drop", file=(SHEET.encode(), "simulated.csv"))
    return folder / "model.toml"


def variables(model):
    return tomllib.loads(model.read_text()).get("variables", {})


def test_the_ticked_proposals_are_the_drafts_and_a_placeholder_waits(client, model, tmp_path):
    page = client.get(PAGE)
    ticked = re.findall(r'name="name" value="([^"]*)" aria-label="[^"]*" checked', page)
    assert "albumin" not in ticked
    client.post(f"{PAGE}/add", 422, name="albumin")
    client.post(f"{PAGE}/add", name=["age", "smoking", MARKUP])
    synthbn.init(tmp_path / "draft", source=model.parent / "simulated.csv")
    drafted = variables(tmp_path / "draft" / "model.toml")
    assert variables(model) == {name: drafted[name] for name in ("age", "smoking", MARKUP)}
    page = client.get(PAGE)
    assert all(f"{weight.weight:.3f}" in page for weight in synthbn.rank(model).value)
    assert "<i>x" not in page + client.get(f"{PAGE}/one?name=%3Ci%3Ex%3C/i%3E+%26+y/z")
    assert f"{synthbn.pool(model).value.contrasts[0].summary.estimate:.2f}" in client.get(f"{PAGE}/one?name=age")


def test_a_column_of_a_similar_name_is_not_ticked_for_the_user(client, model):
    patients = PATIENTS.replace(",alb\n", ",alb (g/dL)\n")
    client.post(f"{PAGE}/patients/drop", file=(patients.encode(), "simulated patients.csv"), agreed="on")
    boxes = dict(re.findall(r'name="name" value="([^"]*)" aria-label="[^"]*"( checked|)>', client.get(PAGE)))
    assert (boxes["age"], boxes["albumin"]) == (" checked", "")


def test_own_states_a_univariable_factor_and_a_merged_name(client, model):
    client.post(f"{PAGE}/cuts", 422, name="albumin", cuts="3,5", rises="no")
    client.post(f"{PAGE}/cuts", name="albumin", cuts="3.5, 3", unit="g/dL", rises="no")
    client.post(f"{PAGE}/convert", name="albumin", unit="xLLN", size="3.5")
    client.post(f"{PAGE}/add", name=["cough", "smoking", "smoker"])
    assert "The same as “smoker”?" in client.get(PAGE)
    client.post(f"{PAGE}/merge", name="smoking", other="smoker")
    client.post(f"{PAGE}/level", name="smoking", level="current", state="Yes")
    client.post(f"{PAGE}/prevalence", 422, name="smoking", percent=["0.8", "0.2"])
    client.post(f"{PAGE}/prevalence", name="smoking", percent=["80", "20%"])
    assert variables(model) == {
        "albumin": {"states": [">=3.5", "3 to <3.5", "<3"], "unit": "g/dL", "convert": {"xLLN": 3.5}},
        "cough": {"states": ["No", "Yes"]},
        "smoking": {
            "states": ["No", "Yes"],
            "aliases": ["smoker"],
            "values": {"Yes": ["current"]},
            "prevalence": [0.8, 0.2],
        },
    }


def test_patients_are_kept_only_by_agreement_and_then_shape_the_proposals(client, model, folder):
    client.post(f"{PAGE}/add", name="smoking")
    file = (PATIENTS.encode(), "simulated patients.csv")
    client.post(f"{PAGE}/patients/drop", 422, file=file)
    client.post(f"{PAGE}/patients/drop", 422, file=(b"age,smoking\n", file[1]), agreed="on")
    assert not (folder / file[1]).exists()
    client.post(f"{PAGE}/patients/drop", file=file, agreed="on")
    assert "propose again for 1 factor" in client.get(PAGE)
    client.post(f"{PAGE}/add", name="smoking")
    assert 'placeholder="25"' in client.get(f"{PAGE}/one?name=smoking")  # 10 of 40
    client.post(f"{PAGE}/add", 422, name="albumin")
    client.post(f"{PAGE}/add", name="albumin", unit="g/dL")
    assert variables(model)["albumin"]["column"] == "alb"
    assert "FILL IN" not in model.read_text()
    client.post(f"{PAGE}/cuts", name="albumin", cuts="300")
    client.get("/model/model/standing")
    assert "may be in another unit" in client.get(f"{PAGE}/one?name=albumin")
    client.post(f"{PAGE}/patients/use", 404, file="../elsewhere.csv")
    (folder / file[1]).unlink()
    assert "Stop using them" in client.get(PAGE)
    client.post(f"{PAGE}/patients/use", file="")
    assert "reference" not in model.read_text()


def test_a_sheet_with_no_n_and_a_broken_file_still_give_a_page(client, model, folder):
    write(folder / "simulated.csv", re.sub(r",\d00,", ",,", SHEET))
    client.post(f"{PAGE}/add", name="age")
    write(model, model.read_text().replace('"<60"', '"<90"'))
    assert "Open age" in client.get(PAGE)
    assert "overlap" in client.get(f"{PAGE}/one?name=age")
    client.post(f"{PAGE}/cuts", name="age", cuts="65", rises="yes")
    assert variables(model)["age"]["states"] == ["<65", ">=65"]
    write(model, "[outcome")
    assert "to settle" in client.get(PAGE)


def test_a_cox_models_prevalence_is_typed(client, folder):
    client.post("/start/example", name="framingham")
    assert "Remove" not in client.get(PAGE) + client.get(f"{PAGE}/one?name=sex")
    client.post(f"{PAGE}/prevalence", name="sex", percent=["53", "47"])
    assert variables(folder / "model.toml")["sex"]["prevalence"] == [0.53, 0.47]


def test_a_factor_goes_from_wherever_it_is_named_and_the_next_ones_comment_stays(tmp_path):
    text = """as_typed = ["a"]
[variables.a]
states = ["No", "Yes"]

# why b is here
[variables.b]
states = ["No", "Yes"]
[groups.inner]
parents = "a"
[groups.outer]
parents = ["inner", "b"]
weights = { inner = 1, b = 2 }
[outcome]
assume_adjusted = ["a", "b"]
[[examples]]
given = { a = "Yes" }
[[examples]]
given = { b = "Yes" }
"""
    after = edited(text, choosing.removal(write(tmp_path / "model.toml", text), "a"))
    assert "# why b is here" in after
    assert tomllib.loads(after) == {
        "variables": {"b": {"states": ["No", "Yes"]}},
        "groups": {"outer": {"parents": ["b"], "weights": {"b": 2}}},
        "outcome": {"assume_adjusted": ["b"]},
        "examples": [{"given": {"b": "Yes"}}],
    }


AGE = {
    "states": ["30 to <60", "60-90"],
    "prevalence": [0.7, 0.3],
    "typical": [45, 70],
    "values": {"30 to <60": ["young"]},
}
SEX = {"states": ["F", "M"], "prevalence": [0.6, 0.4], "plus": "F"}
AS_BEFORE = {"edges": None, "rises": None, "has_directions": True}


@pytest.mark.parametrize(
    ("keys", "change", "expected"),
    [
        (
            AGE,
            lambda spec: states.reordered("v", spec, [1, 0], has_directions=True),
            AGE | {"states": ["60-90", "30 to <60"], "prevalence": [0.3, 0.7], "typical": [70, 45], "plus": "60-90"},
        ),
        (
            AGE,
            lambda spec: states.cut_at("v", spec, [75, 60], **AS_BEFORE),
            {"states": ["30 to <60", "60 to <75", "75-90"], "values": AGE["values"]},
        ),
        (
            {"states": [">3.5", "<=3.5"], "plus": ">3.5"},
            lambda spec: states.cut_at("v", spec, [3, 4], **AS_BEFORE),
            {"states": [">4", ">3 to 4", "<=3"], "plus": ">4"},
        ),
        (
            SEX,
            lambda spec: states.renamed("v", spec, 0, "Woman"),
            SEX | {"states": ["Woman", "M"], "plus": "Woman", "values": {"Woman": ["F"]}},
        ),
        (SEX, lambda spec: states.extended("v", spec, "X"), {"states": ["F", "M", "X"], "plus": "F"}),
        (
            {"states": ["<3", ">=3"], "unit": "mg/dL", "convert": {"xULN": 1.2}},
            lambda spec: states.in_unit("v", spec, "umol/L"),
            {"states": ["<3", ">=3"], "unit": "umol/L"},
        ),
    ],
)
def test_what_is_given_by_state_follows_its_state_or_goes(keys, change, expected):
    after = edited(section(("variables", "v"), keys), [change(VariableSpec(**keys))])
    assert tomllib.loads(after)["variables"]["v"] == expected
