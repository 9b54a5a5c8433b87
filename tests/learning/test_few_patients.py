"""Nothing that `learn` writes rests on under five patients. Expected values are hand arithmetic on made-up patients."""

import re

import numpy as np
import pandas as pd
import pytest
from support import DATA, ROOT, write

import synthbn
from synthbn.files.network_file import network_text
from synthbn.methods.learned.sample import quantile_cuts
from synthbn.methods.learned.structure.borrowing import family_columns
from synthbn.methods.learned.structure.tables import cell_counts
from synthbn.methods.shared.rare_states import merged
from synthbn.model.variable import Variable
from synthbn.report.parts.learning import rows

RARE = DATA / "cases" / "simulated_rare_patient.csv"
METHODS = pytest.mark.parametrize("method", ["layered", "em"])


def learned(tmp_path, cohort, plan="", **options):
    return synthbn.learn(cohort, plan=write(tmp_path / "plan.toml", "bootstrap = 2\nstarts = 2\n" + plan), **options)


def columns(codes, sizes, outcomes=()):
    family = list(range(len(sizes)))
    return family_columns(cell_counts(codes, sizes, family), codes, family, outcomes)


def codes_of(patients):
    """From the number of patients with each tuple of states."""
    return np.repeat(np.array(list(patients), dtype=np.int16), list(patients.values()), axis=0).T


def test_a_thin_or_empty_combination_takes_the_coarser_column_and_a_neighbour_takes_its_patients():
    patients = {(0, 0, 0): 18, (0, 0, 1): 2, (0, 1, 1): 1, (1, 0, 0): 2, (1, 0, 1): 8, (1, 1, 1): 6, (1, 1, 0): 4}
    table = columns(codes_of(patients | {(2, 0, 0): 1, (2, 0, 1): 9}), (3, 2, 2))
    assert table.counts[~table.is_borrowed].tolist() == [[18, 3], [2, 8], [4, 6], [1, 9]]
    # The second parent's second state has 4 and 6 where 3 and 7 are expected, and one is added to each.
    for first, coarser in ((0, np.array([18, 3])), (2, np.array([1, 9]))):
        tilted = coarser * [5 / 4, 7 / 8]
        assert table.counts[first, 1] == pytest.approx(tilted * coarser.sum() / tilted.sum())
    assert table.is_borrowed.tolist() == [[False, True], [False, False], [False, True]]


@pytest.mark.parametrize("seed", range(20))
def test_no_sum_or_difference_of_columns_is_about_under_five_patients(seed):
    """Patients who count in just the same columns cannot be told apart, so each such set must have five."""
    rng, sizes = np.random.default_rng(seed), (3, 2, 4, 2)
    codes = np.array([rng.choice(size, 60, p=rng.dirichlet(np.ones(size))) for size in sizes], dtype=np.int16)
    counts = cell_counts(codes, sizes, [0, 1, 2, 3])
    before, alike = family_columns(counts, codes, range(4)), {}
    for patient in codes.T:
        nudged = counts.copy()
        nudged[tuple(patient)] += 1e-11
        is_moved = (family_columns(nudged, codes, range(4)).counts - before.counts).sum(axis=-1) > 5e-12
        alike.setdefault(is_moved.tobytes(), []).append(patient)
    assert min(map(len, alike.values())) >= 5
    assert before.counts.sum(axis=-1).min() >= 5 - 1e-9


def test_the_table_of_an_outcomes_child_does_not_show_how_a_thin_combination_fared():
    """The variables are a factor, the outcome and its child. One patient has the child's second state at factor 0."""
    others = {(0, 0, 0): 30, (0, 1, 0): 9, (1, 0, 0): 5, (1, 0, 1): 5, (1, 1, 0): 20, (1, 1, 1): 20}
    table = columns(codes_of(others | {(0, 1, 1): 1}), (2, 2, 2), outcomes=[1])
    swapped = others | {(0, 0, 1): 1, (0, 0, 0): 29, (0, 1, 0): 10}
    assert table.counts == pytest.approx(columns(codes_of(swapped), (2, 2, 2), outcomes=[1]).counts)
    assert table.counts[0, :, 1] == pytest.approx([30 / 40, 10 / 40])


@pytest.mark.parametrize(
    ("patients", "states", "later"),
    [
        ({"I": 9, "II": 9, "III": 9, "IV": 1}, ["I", "II", ">=III"], {"IV": 2, "V": 2, "III": 2, "x": None}),
        ({"T1": 1, "T2": 9, "T3": 2, "T4": 9}, ["<T4", "T4"], {"T1": 0, "T2": 0, "T3": 0}),
        ({"mild": 9, "moderate": 3, "none": 9, "severe": 3}, ["mild", ">mild", "none"], {"severe": 1}),
        ({"0": 50, "1": 3, "2": 3, "7": 1}, ["0", ">0"], {"7": 1, "1": 1}),
        ({"1": 9, "2": 1, "3": 9}, ["1 to <3", "3"], {"1": 0, "2": 0, "4": None}),
        ({"<=20": 9, "20-50": 9, ">50": 2}, ["<=20", ">20"], {"20": 0, "20-50": 1, "51": 1, ">50": 1}),
        ({"<20": 9, "20-50": 2, "50+": 9}, ["<50", "50+"], {"20-50": 0, "50": 1, "40-60": None}),
        ({"Asian": 9, "Roma": 1, "White": 20}, ["Asian", "White or other"], {"Roma": 1, "white": 1}),
        ({"Asian": 9, "Roma": 3, "Sami": 2}, ["Asian", "Other"], {"Sami": 1}),
        ({"Asian": 9, "Other": 6, "Roma": 1}, ["Asian", "Other"], {"Roma": 1}),
    ],
)
def test_rare_states_are_merged_and_their_values_still_find_a_state(patients, states, later):
    codes = np.repeat(np.arange(len(patients), dtype=np.int16), list(patients.values()))
    variable, new = merged(Variable("x", tuple(patients)), codes)
    assert list(variable.states) == states
    assert np.bincount(new).min() >= 5
    assert not list(variable.faults())
    for text, code in later.items():
        assert (variable.merged_into(text) if variable.match(text) is None else variable.match(text)) == code


@METHODS
def test_the_rare_patient_is_named_nowhere_and_is_still_scored(run, tmp_path, method):
    plan = f'method = "{method}"\nadjust_for = ["age"]\nrequired = ["stage -> died", "ethnicity -> died"]'
    network = learned(tmp_path, RARE, plan, outcomes="died", out=tmp_path / "out").value
    for path in (tmp_path / "out").rglob("*"):
        if path.suffix in (".json", ".csv", ".html", ".bif"):
            text = re.sub(r"base64,[\w+/=]+", "", path.read_text(encoding="utf-8"))
            assert not re.search(r"\b(Roma|IV)\b", text), path.name
    assert network.learned.left_out["hiv"] == "the same for everyone, or nearly"
    scored = run("predict", "out/network.json", RARE, "-o", "risks.csv")
    assert '"Roma"' in scored.stderr
    (alike,) = synthbn.scenario(network, given={"age": 97, "sex": "M", "ethnicity": "Asian", "stage": "III"}).rows
    (own,) = synthbn.scenario(network, given={"age": 97, "sex": "M", "ethnicity": "Roma", "stage": "IV"}).rows
    assert pd.read_csv("risks.csv").risk[7] == pytest.approx(alike["risk"], abs=1e-4)
    assert own["risk"] == alike["risk"]
    run("validate", "out/network.json", RARE, "--outcome", "died")


@METHODS
def test_swapping_a_lone_patients_outcome_with_a_neighbours_changes_no_table(tmp_path, method):
    patients = {(0, 0, 0): 30, (0, 0, 1): 6, (1, 0, 0): 8, (1, 0, 1): 20, (1, 1, 0): 2, (1, 1, 1): 9}
    plan = f'method = "{method}"\nrequired = ["a -> died", "b -> died", "a -> b"]'
    tables = []
    for swapped in ({(0, 1, 1): 1}, {(0, 1, 0): 1, (0, 0, 0): 29, (0, 0, 1): 7}):
        cohort = pd.DataFrame(codes_of(patients | swapped).T, columns=["a", "b", "died"])
        network = learned(tmp_path, cohort, plan, outcomes="died").value
        lines = rows.table_lines(network, network.learned.analyses.counts[0])
        tables.append(([node.table.tolist() for node in network.nodes], lines))
    assert tables[0] == tables[1]
    assert [line.used for line in lines] == [37, None, 28, 11]


def test_the_bundled_example_shows_no_small_count(tmp_path):
    pbc = ROOT / "literature" / "pbc"
    network = learned(tmp_path, pbc / "pbc.csv", (pbc / "layered.toml").read_text()).value
    analyses = network.learned.analyses
    assert min(line.used or 5 for line in rows.table_lines(network, analyses.counts[0])) >= 5
    assert (network.learned.missing["prothrombin time"], network.learned.missing["biopsy stage"]) == (
        None,
        6,
    )  # 2 and 6 are blank
    assert {row.unadjusted.patients for row in analyses.odds_ratios if row.variable == "prothrombin time"} == {None}
    assert "imputed" not in {note.code for note in network.notes}


def test_a_few_drop_outs_are_told_to_the_user_alone(tmp_path):
    cohort = pd.DataFrame({"x": ["a", "b"] * 15, "y": ["1"] * 12 + ["0"] * 15 + [""] * 3})
    for plan in ("", 'outcomes.y.dropout = "Left"'):
        result = learned(tmp_path, cohort, 'method = "layered"\n' + plan, outcomes="y")
        assert "3 patients" in "".join(map(str, result.notes))
        assert not re.search(r"\b3 patients|Left", network_text(result.value))


def test_under_five_events_are_refused(tmp_path):
    with pytest.raises(synthbn.InputError, match="for 4 patients"):
        learned(tmp_path, pd.DataFrame({"x": ["a", "b"] * 15, "died": [1] * 4 + [0] * 26}))


@pytest.mark.parametrize("seed", range(10))
def test_no_band_is_thin_and_no_edge_is_a_patients_own_value(seed):
    rng = np.random.default_rng(seed)
    numbers = np.append(rng.lognormal(3, 1, 41).round(4), np.zeros(seed % 2 * 60))
    cuts = quantile_cuts(numbers, 4 + seed)
    assert np.bincount(np.digitize(numbers, cuts)).min() >= 5
    assert not set(cuts) & set(numbers)


def test_a_rare_state_of_the_literatures_is_kept_without_its_count():
    for rare in (0, 1, 4):
        codes = codes_of({(0,): 50 - rare, (1,): 20, (2,): rare})
        table = family_columns(cell_counts(codes, (3,), [0]), codes, [0], fixed=True)
        assert table.counts == pytest.approx([47.5, 20, 2.5])
