"""The Network step edits the model file, and draws the numbers that `scenario` gives for it."""

import html
import json
import random
import re
import tomllib
from itertools import combinations

import pytest
from support import write

import synthbn
from synthbn.api.project import structure as shaping
from synthbn.files.model_text import edited
from synthbn.workbench.steps.network.layout import lay_out

PAGE = "/model/version2/network"
TYPED = """\
[variables]
a = { states = ["No", "Yes"] }
b = { states = ["No", "Yes"] }
c = { states = ["No", "Yes"] }
d = { states = ["No", "Yes"] }

[groups.first]
parents = ["a", "b"]  # as in the paper

# The outcome is made up.
[outcome]
name = "event"
method = "ranked"
weights = { a = 1, b = 3, c = 2, d = 4 }
"""
MADE_UP_TABLE = "Variable\tEstimate\nAge per 10 years\t1.2\n<i>Sex: Male vs Female\t1.5\nFrailty score\t1.04\n"


@pytest.fixture
def model(client, folder):
    client.post("/start/example", name="barretts")
    return folder / "version2.toml"


@pytest.fixture
def typed(folder):
    return write(folder / "version2.toml", TYPED)


def keys(model):
    return tomllib.loads(model.read_text())


def figure(page):
    return re.search(r'id="net-figure">(.*?)<', page)[1]


def weights(model):
    nodes = synthbn.load(model).nodes
    return {node.name: dict(zip(node.parents, node.rule.weights, strict=True)) for node in nodes if node.rule}


def test_a_state_in_the_address_gives_the_commands_score(client, model):
    page = client.get(f"{PAGE}?is.dysplasia=HGD&is.age=%3E70&is.sex=no+such+state")
    (patient,) = synthbn.scenario(model, given={"dysplasia": "HGD", "age": ">70"}).value
    assert figure(page) == f"{patient.risk:.2f}"
    assert "2 factors known" in page
    assert "dysplasia=HGD" in re.search(r"<pre>(.*?)</pre>", page)[1]


def test_groups_are_made_nested_renamed_and_undone(client, model):
    original, before = model.read_text(), weights(model)["progression"]
    page = client.get(client.post(f"{PAGE}/group", name="<b>who", member=["sex", "age"]))
    assert "&lt;b&gt;who" in page and "<b>who" not in page
    assert weights(model)["progression"]["<b>who"] == pytest.approx(before["sex"] + before["age"])
    client.post(f"{PAGE}/group", name="all", member=["<b>who", "dysplasia"])
    client.post(f"{PAGE}/rename-group", node="<b>who", name="the patient")
    client.post(f"{PAGE}/move", node="the patient", member=["dysplasia"])
    assert keys(model)["groups"] == {
        "the patient": {"parents": ["sex", "age", "dysplasia"]},
        "all": {"parents": ["the patient"]},
    }
    assert "into itself" in client.post(f"{PAGE}/move", 422, node="the patient", member=["all"])
    assert "already has a node" in client.post(f"{PAGE}/group", 422, name="Sex", member=["age"])
    client.post(f"{PAGE}/weights", node="", parent=["segment length", "all"], weight=["1", "2"])
    assert weights(model)["the patient"] == {name: before[name] for name in ("sex", "age", "dysplasia")}
    for _ in range(5):
        client.post("/undo")
    assert model.read_text() == original


def test_typed_weights_and_comments_outlast_regrouping(client, typed):
    client.post(f"{PAGE}/group", name="second", member=["c", "d"])
    client.post(f"{PAGE}/rename-group", node="first", name="the first")
    client.post(f"{PAGE}/weights", node="", parent=["the first", "second"], weight=["8", "6"])
    assert weights(typed) == {
        "the first": {"a": 1, "b": 3},
        "second": {"c": 2, "d": 4},
        "event": {"the first": 8, "second": 6},
    }
    assert "# as in the paper" in typed.read_text()
    for name in ("second", "the first"):
        client.post(f"{PAGE}/ungroup", node=name)
    assert weights(typed) == {"event": {"a": 2, "b": 6, "c": 2, "d": 4}}  # 8 is shared as 1 to 3
    assert "# The outcome is made up." in typed.read_text()


def test_a_moved_factors_weight_is_asked_for(client, typed):
    page = client.get(client.post(f"{PAGE}/move", node="first", member=["c"]))
    assert 'No weight is typed for "c"' in html.unescape(page)
    assert "Open first" in page and 'aria-label="Weight of c"' in page


def test_any_regrouping_is_written_as_it_was_meant(typed):
    rng = random.Random(1)
    for step in range(60):
        before = shaping.read_structure(typed)
        members = rng.sample([*before.factors, *before.groups], rng.randint(1, 2))
        places = [name for name in before.junctions if not any(name in before.within(each) for each in members)]
        if step % 3 == 0:
            target, edits = f"group {step}", shaping.grouped(before, f"group {step}", members)
        elif step % 3 == 1 or not before.groups:
            target = rng.choice(places)
            edits = shaping.moved(before, members, target)
        else:
            gone = rng.choice(before.groups)
            members, target, edits = before.junctions[gone].parents, before.home(gone), shaping.ungrouped(before, gone)
        typed.write_text(edited(typed.read_text(), edits))
        after = shaping.read_structure(typed)
        assert {after.home(name) for name in members if name in after.within("")} == {target}
        assert {name: tuple(group["parents"]) for name, group in keys(typed).get("groups", {}).items()} == {
            name: after.junctions[name].parents for name in after.groups
        }
        assert "# The outcome is made up." in typed.read_text()


def test_function_and_variance(client, model):
    client.post(f"{PAGE}/function", node="", function="mix")
    assert "Type the weights" in client.get(PAGE)
    client.post(f"{PAGE}/numbers", node="", min_weight="1", max_weight="3")
    assert synthbn.load(model).outcome.rule.weights == (1, 3)
    client.post(f"{PAGE}/function", node="", function="max")
    assert "Type the weights" in client.get(PAGE)
    client.post(f"{PAGE}/weights", node="", parent=list(keys(model)["variables"]), weight=["5", "2", "2", "2"])
    assert synthbn.load(model).outcome.rule.function == "max"
    client.post(f"{PAGE}/function", node="", function="mean")
    client.post(f"{PAGE}/weights", node="")
    client.post(f"{PAGE}/numbers", node="", variance="0.1")
    client.post(f"{PAGE}/numbers", 422, node="", variance="0")
    outcome = synthbn.load(model).outcome
    assert (outcome.rule.variance, outcome.source.origin) == (0.1, "sheet")


def test_another_method_drops_only_what_it_cannot_use(client, model):
    client.post(f"{PAGE}/group", name="who", member=["sex", "age"])
    grouped = model.read_text()
    assert "This drops: groups" in client.get(f"{PAGE}/method")
    client.post(f"{PAGE}/choose-method", 422, method="effects", risk="120", period="5 years")
    client.post(f"{PAGE}/choose-method", method="effects", risk="5.7", period="5 years", as_copy="yes")
    assert model.read_text() == grouped
    client.post(f"{PAGE}/choose-method", method="effects", risk="5.7", period="5 years")
    assert model.read_text() == model.with_stem("version2 effects").read_text()
    client.post(f"{PAGE}/adjusted", factor=["age"])
    assert keys(model)["outcome"].keys() == {"name", "studied_as", "method", "risk", "period", "assume_adjusted"}
    page = client.get(PAGE)
    assert figure(page) == "5.7%"
    for effect in synthbn.load(model).current_effects:
        assert f"<b>{effect.estimate:.2f}</b> ({effect.lower:.2f} to {effect.upper:.2f})" in page
    client.post(f"{PAGE}/choose-method", method="ranked")
    assert keys(model)["outcome"].keys() == {"name", "studied_as", "method"}


def test_versions_are_copied_renamed_deleted_and_restored(client, folder, typed):
    assert client.post(f"{PAGE}/copy", name="v 1.5") == "/model/v%201.5/network"
    for name in ("V 1.5", "../out", ""):
        client.post(f"{PAGE}/rename", 422, version="version2", name=name)
    client.post(f"{PAGE}/rename", version="v 1.5", name="kept")
    assert client.post(f"{PAGE}/delete", version="version2") == "/model/kept/network/versions"
    assert [(path.name, path.read_text()) for path in folder.glob("*.*")] == [("kept.toml", TYPED)]
    for _ in range(3):
        client.post("/undo")
    assert list(folder.rglob("*.*")) == [typed]


def test_two_versions_score_the_same_patients(client, folder, model):
    page = client.get(f"{PAGE}/versions?with=version1&patients=three_patients.csv")
    scores = [
        synthbn.scenario(path, folder / "scenarios" / "three_patients.csv").value[0].risk
        for path in (model, model.with_stem("version1"))
    ]
    assert re.findall(r"<b>(0\.\d\d)</b>", page)[:2] == [f"{score:.2f}" for score in scores]
    assert page.count("not in it") == 6


def test_shares_are_of_the_whole_and_a_patient_who_does_not_fit_is_not_scored(client, folder, typed):
    write(folder / "other.toml", TYPED.replace('d = { states = ["No", "Yes"] }', 'd = { states = ["Mild", "Grave"] }'))
    page = client.get(f"{PAGE}/versions?with=other")
    assert re.findall(r"<b>([\d.]+)%</b>", page)[::2] == ["10.0", "30.0", "20.0", "40.0"]
    assert page.count("do not fit this patient") == 2


def test_a_pasted_cox_table_becomes_a_version(client, folder):
    assert "/cox" in client.get("/")
    assert "coefficients or hazard ratios" in client.get(client.post("/cox/table", pasted=MADE_UP_TABLE))
    answer = json.dumps({"options": {"hazard_ratios": "Estimate"}})
    page = client.get(client.post("/cox/answer", answer=answer))
    assert "<i>Sex" not in page
    form = {"table": client.bench.cox_table.sha256, "edges-0": "40 60 80", "edges-1": "", "kind-1": "yes/no"}
    form |= {"unit": "years", "time": ["5", "1", ""], "baseline": "reference", "outcome": "death", "name": "Cox"}
    client.post("/cox/make?hazard_ratios=Estimate", 422, survival=["99", "99.9", ""], **form)
    assert not list(folder.iterdir())
    address = client.post("/cox/make?hazard_ratios=Estimate", survival=["99%", "0.999", ""], **form)
    patient = "is.Age=40+to+%3C60&is.%3Ci%3ESex=Male&is.Frailty+score=Yes"
    assert figure(client.get(f"{address}?{patient}")) == f"{1 - 0.99 ** (1.2**5 * 1.5 * 1.04):.1%}"
    assert figure(client.get(f"{address}?{patient}&time=1")) == f"{1 - 0.999 ** (1.2**5 * 1.5 * 1.04):.1%}"
    assert "FILL IN" not in (folder / "Cox.toml").read_text()


def test_a_table_copied_from_a_pdf_is_put_in_columns(client):
    made_up = "Variable HR (95% CI) P value\nAge, per 10 years 1.35 (1.20–1.52) <0.001\n"
    made_up += "Grade\n1 Ref\n2 1.8 (1.2 to 2.7)\n"
    page = client.get(client.post("/cox/table", pasted=made_up))
    assert re.search(r"per 10 years</td>.*>1\.35<", page) and re.search(r"2 vs 1</td>.*>1\.8<", page)
    assert "row 6" in client.post("/cox/table", 422, pasted=f"{made_up}Diabetes 1.4")


@pytest.mark.parametrize(
    ("old", "new", "way_out"),
    [
        ('"ranked"\nweights', '"effects"\n#', "Set the overall risk"),
        ('["a", "b"]', '["a", "gone"]', "Open first"),
        ('name = "event"', 'name = "event"\ncolour = 1', "Remove it"),
        ("d = { states", "d = { ordered = false, states", "Open d"),
        ("[outcome]", "[outcome", "cannot be read"),
    ],
)
def test_a_fault_has_a_way_out(client, typed, old, new, way_out):
    typed.write_text(TYPED.replace(old, new))
    assert way_out in client.get(PAGE)
    for tab in ("method", "versions"):
        client.get(f"{PAGE}/{tab}")


def test_no_two_nodes_overlap():
    rng = random.Random(1)
    for size in range(1, 40):
        loose, parents = [f"factor {i}" for i in range(size)], {}
        for number in range(rng.randrange(6)):
            parents[f"group {number}"] = members = rng.sample(loose, rng.randint(1, min(4, len(loose))))
            loose = [name for name in loose if name not in members] + [f"group {number}"]
        parents[""] = loose
        states = {name: rng.randint(2, 5) for name in ["", *(name for names in parents.values() for name in names)]}
        layout = lay_out(parents, states, "", ())
        assert layout.boxes.keys() == states.keys() and len(layout.arrows) == len(states) - 1
        for a, b in combinations(layout.boxes.values(), 2):
            is_beside = abs(a.centre - b.centre) > (a.width + b.width) / 2
            assert is_beside or a.top > b.edge(1) or b.top > a.edge(1)
