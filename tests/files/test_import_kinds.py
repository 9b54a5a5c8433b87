"""Other programs' labels, percentages and counts. The expected risks are by arithmetic."""

import numpy as np
import pytest
from support import shared, write

import synthbn

BIF = """network x {{}}
variable A {{ property label = "{label}"; type discrete [2] {{ young, old }}; }}
variable Y {{ property label = "Relapse"; type discrete [2] {{ yes, no }}; }}
probability (A) {{ table {a}; }}
probability (Y | A) {{ (young) {young}; (old) {old}; }}"""
NET = """node A {{ label = "{label}"; states = ("young" "old"); }}
node Y {{ label = "Relapse"; states = ("yes" "no"); }}
potential (A) {{ data = ({a}); }} potential (Y | A) {{ data = (({young}) ({old})); }}"""
XDSL = """<smile><nodes><cpt id="A"><state id="young"/><state id="old"/><probabilities>{a}</probabilities></cpt>
<cpt id="Y"><state id="yes"/><state id="no"/><parents>A</parents><probabilities>{young} {old}</probabilities></cpt>
</nodes><extensions><genie><node id="A"><name>{label}</name></node><node id="Y"><name>Relapse</name></node></genie>
</extensions></smile>"""
XMLBIF = """<BIF><NETWORK>
<VARIABLE><NAME>A</NAME><OUTCOME>young</OUTCOME><OUTCOME>old</OUTCOME><PROPERTY>label = "{label}"</PROPERTY></VARIABLE>
<VARIABLE><NAME>Y</NAME><OUTCOME>yes</OUTCOME><OUTCOME>no</OUTCOME><PROPERTY>label = Relapse</PROPERTY></VARIABLE>
<DEFINITION><FOR>A</FOR><TABLE>{a}</TABLE></DEFINITION>
<DEFINITION><FOR>Y</FOR><GIVEN>A</GIVEN><TABLE>{young} {old}</TABLE></DEFINITION></NETWORK></BIF>"""
FORMATS = {"bif": BIF, "net": NET, "xdsl": XDSL, "xmlbif": XMLBIF}


@pytest.fixture(params=FORMATS)
def saved(request, tmp_path):
    def saved(a="0.3 0.7", young="0.1 0.9", old="0.5 0.5", label="Age band"):
        text = FORMATS[request.param].format(a=a, young=young, old=old, label=label)
        return write(tmp_path / f"n.{request.param}", text)

    return saved


def risk(path, target, given):
    return synthbn.scenario(path, target=target, given=given).value[0].risk


@pytest.mark.parametrize(("factor", "target"), [("A", "Y=yes"), ("Age band", "Relapse=yes")])
def test_a_node_answers_to_its_identifier_and_its_label(saved, tmp_path, factor, target):
    assert risk(saved(), target, {factor: "young"}) == pytest.approx(0.1)
    cohort = write(tmp_path / "c.csv", f"{factor}\nyoung\nold\n")
    assert synthbn.predict(saved(), cohort, target=target).value.risk.tolist() == pytest.approx([0.1, 0.5])


@pytest.mark.parametrize("label", ["Y", "Relapse"])
def test_a_label_that_could_mean_another_node_gives_way(saved, label):
    assert risk(saved(label=label), "Y", {"A": "young"}) == pytest.approx(0.1)


@pytest.mark.parametrize(
    "tables", [("30 70", "10 90", "50 50"), ("0.3 0.7", "10.0 90.0", "50.0 50.0"), ("3 7", "2 18", "1 1")]
)
def test_percentages_and_counts_are_scaled(saved, tables):
    assert risk(saved(*tables), "Y", {}) == pytest.approx(0.3 * 0.1 + 0.7 * 0.5)


@pytest.mark.parametrize(
    "tables",
    [
        ("30 70", "10 90", "50 5"),
        ("30 60", "10 90", "50 50"),
        ("0.3 0.7", "10 90", "0.5 0.5"),
        ("0.3 0.7", "0 1", "1 1"),
        ("0.3 7", "0.1 0.9", "0.5 0.5"),
        ("0.3 0.6", "0.1 0.9", "0.5 0.5"),
        ("3 7", "0 0", "1 1"),
        ("3 7", "-2 18", "1 1"),
    ],
)
def test_a_damaged_table_is_not_taken_for_counts(saved, tables):
    with pytest.raises(synthbn.InputError, match="The probabilities of"):
        synthbn.load(saved(*tables), "Y")


def test_counts_beside_probabilities_pass_only_in_hugins_format(saved):
    path = saved(a="3 7")
    if path.suffix == ".net":
        assert risk(path, "Y", {}) == pytest.approx(0.38)
    else:
        with pytest.raises(synthbn.InputError, match="are 3, 7"):
            synthbn.load(path, "Y")


def test_agrums_own_files():
    public = shared("cases/public")
    assert np.allclose(synthbn.load(public / "test1.net", "C3=State 2")["C4"].table, [0.1, 0.9])
    by_name = risk(public / "Water.bif", "C_NI_12_15=6", {"C_NI_12_00": "5"})
    assert by_name == risk(public / "Water.bif", "C/NI-12.15=6", {"C/NI-12.00": "5"}) > 0
