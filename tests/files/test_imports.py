"""One small network, typed by hand in each format. Expected values are its own numbers, or arithmetic on them."""

import numpy as np
import pytest
from support import write

import synthbn
from synthbn.files.exchange import reading
from synthbn.model.problems import InputError

BIF = """network "Made up" { property author = nobody ; }
variable ill { type discrete [ 2 ] { yes, no }; property position = (1, 2) ; }
variable a { type discrete[2] { <5, 5+ }; } /* a comment; } */
variable b { type discrete [ 3 ] { u, v, w// the last
}; }
probability ( ill | b, a ) { // in no order
  (w, 5+) 0.6, 0.4; (u, <5) 0.123456789012345, 0.876543210987655; (v, 5+) 0.4, 0.6;
  (u, 5+) 0.2, 0.8; (w, <5) 0.5, 0.5; (v, <5) 0.3, 0.7;
}
probability ( a ) { table 0.25, 0.75; }
probability ( b ) { table 0.2, 0.3, 0.5; }
"""
NUMBERS = "0.123456789012345 0.876543210987655 0.2 0.8 0.3 0.7 0.4 0.6 0.5 0.5 0.6 0.4"
NET = """net { node_size = (80 40); } % a comment
node ill { label = "Is 100% \\"ill\\""; states = ("yes" "no"); }
discrete node a { states = ("<5" "5+"); }
node b { states = ("u" "v" "w"); }
potential (ill | b a) { data = (((0.123456789012345 0.876543210987655) % u, <5
  (0.2 0.8)) ((0.3 0.7) (0.4 0.6)) ((0.5 0.5) (0.6 0.4))); }
potential (a |) { data = (0.25 0.75); }
potential (b) { data = (0.2 0.3 0.5); }
"""
XDSL = f"""<smile id="x"><nodes>
<cpt id="a"><state id="&lt;5"/><state id="5+"/><probabilities>0.25 0.75</probabilities></cpt>
<cpt id="b"><state id="u"/><state id="v"/><state id="w"/><probabilities>0.2 0.3 0.5</probabilities></cpt>
<cpt id="ill"><state id="yes"/><state id="no"/><parents>b a</parents><probabilities>{NUMBERS}</probabilities></cpt>
</nodes></smile>"""
RISKS = [[0.123456789012345, 0.2], [0.3, 0.4], [0.5, 0.6]]
ROWS = BIF[BIF.index("(w, 5+)") : BIF.index("}\nprobability ( a )")]
WHOLE = "table 0.123456789012345 .2 .3 .4 .5 .6 0.876543210987655 .8 .7 .6 .5 .4;"


@pytest.fixture
def load(tmp_path):
    return lambda text, extension="bif", target="ill": synthbn.load(write(tmp_path / f"n.{extension}", text), target)


@pytest.mark.parametrize(
    ("text", "extension"),
    [
        (BIF, "bif"),
        ("\ufeff" + BIF.replace("\n", "\r\n"), "BIF"),
        (BIF.replace(ROWS, WHOLE), "bif"),
        (BIF.replace("(v, 5+)", "default"), "bif"),
        (NET, "net"),
        (XDSL, "xdsl"),
    ],
    ids=["rows in any order", "windows", "whole table", "default row", "net", "xdsl"],
)
def test_tables_are_read_by_label_in_double_precision_with_yes_as_the_event(load, text, extension):
    outcome = load(text, extension).outcome
    assert (outcome.parents, outcome.states) == (("b", "a"), ("no", "yes"))
    assert outcome.table[..., -1].tolist() == RISKS


def test_the_named_event_comes_last_in_its_childrens_tables_too(load):
    network = load(BIF, target="B=u")
    assert network.outcome.states == ("v", "w", "u")
    # Bayes' rule
    risk = synthbn.scenario(network, given={"ill": "yes", "a": "7"}).value[0].risk
    assert risk == pytest.approx(0.2 * 0.2 / (0.2 * 0.2 + 0.3 * 0.4 + 0.5 * 0.6))


def test_an_event_that_is_not_plain_is_asked_for(load):
    with pytest.raises(InputError, match="target='b=w'"):
        load(BIF, target="b")


def test_a_bif_whose_first_accent_comes_after_300_kb_is_read(load):
    network = load("// a plain line\n" * 25_000 + BIF.replace("5+", "größer"))
    assert network["a"].states == ("<5", "größer")


def test_a_node_can_be_named_by_its_caption(load):
    assert load(NET, "net", 'Is 100% "ill"=no').outcome.states == ("yes", "no")


def test_a_deterministic_node_becomes_a_table(load):
    node = '<deterministic id="d"><state id="p"/><state id="q"/><parents>b</parents>'
    node += "<resultingstates>q q p</resultingstates></deterministic></nodes>"
    assert load(XDSL.replace("</nodes>", node), "xdsl")["d"].table.tolist() == [[0, 1], [0, 1], [1, 0]]


def test_rounded_rows_are_scaled_with_a_note(load):
    network = load(BIF.replace("0.2, 0.3, 0.5", "0.33, 0.33, 0.33"))
    np.testing.assert_allclose(network["b"].table, 1 / 3)
    assert "rounding" in network.notes[0].message


@pytest.mark.parametrize(
    ("extension", "old", "new", "message"),
    [
        ("bif", "0.6, 0.4", "0.6, 0.39", "for b = w, a = 5. are 0.6, 0.39"),
        ("bif", "0.6, 0.4", "1.2, -0.2", "are 1.2, -0.2"),
        ("bif", "0.6, 0.4", "nan, 0.4", '"nan" stands where'),
        ("bif", "0.6, 0.4", "0,6, 0,4", "It holds 4"),
        ("bif", "(w, 5+) 0.6, 0.4;", "", "no row for b = w, a = 5"),
        ("bif", "(w, 5+)", "(w, <5)", "two rows for b = w"),
        ("bif", "(w, 5+)", "(x, 5+)", '"x" is not a state of "b"'),
        ("bif", "( a ) { table", "( a | ill ) { default", "cycle: "),
        ("bif", "| b, a", "| b, c", '"c", and the file has no such node'),
        ("bif", "discrete[2]", "continuous", 'line 3, a: "a" is of the type "continuous"'),
        ("bif", "[ 3 ]", "[ 4 ]", "4 states, and lists 3"),
        ("bif", "0.3, 0.5; }", "0.3,", "ends in the middle"),
        ("bif", "yes, no", "yes, Yes", "differ only in letter case"),
        ("net", "discrete node a", "decision a", 'type "decision"'),
        ("net", "data = (0.25 0.75);", "model_data = (1);", "no table of numbers"),
        ("net", "0.25 0.75", "1", "1 value where it needs 2"),
        ("xdsl", "</nodes>", '<noisymax id="n"/></nodes>', 'type "noisymax"'),
        ("xdsl", "</nodes>", "</nodes><dynamic/>", "dynamic network"),
        ("xdsl", "<smile", '<!DOCTYPE smile [<!ENTITY e "text">]><smile', 'entity "e"'),
        ("xdsl", "</nodes>", '</nodes><extensions><genie app="aGrUM 3.3.1"/></extensions>', "pyAgrum wrote"),
        ("xdsl", "</smile>", "", "not a whole XML file"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(load, extension, old, new, message):
    with pytest.raises(InputError, match=message):
        load({"bif": BIF, "net": NET, "xdsl": XDSL}[extension].replace(old, new), extension)


@pytest.mark.parametrize(
    ("target", "message"), [(None, "target=..."), ("il", 'did you mean "ill"'), ("ill=maybe", "not a state")]
)
def test_a_missing_or_wrong_target_is_refused(load, target, message):
    with pytest.raises(InputError, match=message):
        load(BIF, target=target)


def test_oversized_files_and_tables_are_refused(load, monkeypatch):
    names = [f"x{place}" for place in range(25)]
    text = "".join(f"variable {name} {{ type discrete [2] {{ p, q }}; }}" for name in ["ill", *names])
    text += "".join(f"probability ({name}) {{ table 1, 0; }}" for name in names)
    with pytest.raises(InputError, match="past the limit"):
        load(f"{text} probability (ill | {', '.join(names)}) {{ default 1, 0; }}")
    monkeypatch.setattr(reading, "MAX_BYTES", 100)
    with pytest.raises(InputError, match="larger than the limit"):
        load(BIF)


@pytest.mark.parametrize(("text", "extension"), [(BIF, "bif"), (NET, "net"), (XDSL, "xdsl")], ids=["bif", "net", "xml"])
def test_a_file_with_a_piece_cut_out_is_read_or_refused_and_never_crashes(load, text, extension):
    rng, refused = np.random.default_rng(0), 0
    for start, length in zip(rng.integers(len(text), size=80), rng.integers(1, 12, size=80), strict=True):
        try:
            load(text[:start] + text[start + length :], extension)
        except InputError:
            refused += 1
    assert refused > 40
