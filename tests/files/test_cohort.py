import numpy as np
import pandas as pd
import pytest
from support import shared, write

from synthbn.files.cohort.reader import read_numbers, read_outcome, read_patients
from synthbn.files.cohort.scenarios import read_scenarios
from synthbn.files.table.reader import read_table, table_from_frame
from synthbn.model.answers import FILL_IN
from synthbn.model.problems import Log
from synthbn.model.variable import Variable

DYSPLASIA = Variable("dysplasia", ("None", "LGD", "HGD"))
LENGTH = Variable("length", ("<3", "3-5", ">5"), unit="cm")
AGE = Variable("age", ("<60", ">=60"))
LDL = Variable("ldl", ("<130", ">=130"), unit="mg/dL", convert={"mmol/L": 38.67})
NAN = np.nan


def column(tmp_path, name, values, delimiter=","):
    rows = [f'{i}{delimiter}"{value}"' for i, value in enumerate(values)]
    return read_table(write(tmp_path / "c.csv", "\n".join([f"id{delimiter}{name}", *rows])), Log())


def said(log, level="error"):
    return "\n".join(str(problem) for problem in log.problems if problem.level == level)


def test_none_is_a_state_and_other_gaps_are_counted(tmp_path):
    table = column(tmp_path, "Dysplasia ", ["None", " lgd", "", "NA", "."])
    assert read_patients(table, [DYSPLASIA], log := Log()).codes["dysplasia"].tolist() == [0, 1, -1, -1, -1]
    assert "2 cells" in said(log, "note") and not said(log)


def test_a_number_names_the_state_with_that_label(tmp_path):
    patients = read_patients(column(tmp_path, "g", ["1", "1.0", "3"]), [Variable("g", ("1", "2", "3"))], Log())
    assert patients.codes["g"].tolist() == [0, 0, 2]


def test_measurements_are_kept_but_labels_and_codes_are_not_measurements(tmp_path):
    length = Variable("length", LENGTH.states, {"<3": ("77",)}, unit="cm")
    patients = read_patients(column(tmp_path, "length", ["2,5", "3-5", "60 mm", "77", "1,234"], ";"), [length], Log())
    assert patients.codes["length"].tolist() == [0, 1, 2, 0, 0]
    np.testing.assert_array_equal(patients.numbers["length"], [2.5, NAN, 6, NAN, 1.234])


@pytest.mark.parametrize(
    ("variable", "values", "words"),
    [
        (DYSPLASIA, ["LGDD", "None", "LGDD"], ["cell B2", "also in row 4", 'did you mean "LGD"', 'LGD = ["LGDD"]']),
        (LENGTH, ["2024-03-05"], ["is a date", '"3-5" again']),
        (LENGTH, ["05-Mar"], ['"3-5" again']),
        (LENGTH, ["10/12/2024"], ["is a date"]),
        (LENGTH, ["1,234", "4"], ["ambiguous", "1234 or 1.234"]),
        (LENGTH, ["inf", "#REF!"], ['"inf"', "mend the formula"]),
        (DYSPLASIA, [f"x{number}" for number in range(100)], ["80 more values"]),
    ],
)
def test_a_value_in_no_state_is_an_error_with_its_fix(tmp_path, variable, values, words):
    read_patients(column(tmp_path, variable.name, values), [variable], log := Log())
    assert [word for word in words if word not in said(log)] == []


def test_named_states_ask_once_for_their_ranges_of_a_measurement(tmp_path):
    table, states = column(tmp_path, "pgr", range(100)), ("Positive", "Negative")
    read_patients(table, [Variable("pgr", states)], log := Log())
    (question,) = log.problems
    assert question.answers[0].keys == {"values": {"Positive": [FILL_IN], "Negative": [FILL_IN]}}
    answered = Variable("pgr", states, {"Positive": (">=10",), "Negative": ("<10",)})
    assert read_patients(table, [answered], Log()).codes["pgr"].tolist() == [1] * 10 + [0] * 90


def test_a_missing_column_is_an_error_unless_it_is_declared_unknown(tmp_path):
    table = column(tmp_path, "length_of_segment", [4])
    read_patients(table, [LENGTH], log := Log())
    assert '"length_of_segment"' in said(log) and "unknown='length'" in said(log)
    assert read_patients(table, [LENGTH], log := Log(), unknown=["length"]).codes == {} and not log.problems


def test_a_named_column_is_never_swapped_for_another(tmp_path):
    named = Variable("length", LENGTH.states, column="length_cm")
    assert read_patients(column(tmp_path, "length", [40]), [named], log := Log()).codes == {}
    assert 'no column "length_cm"' in said(log)


def test_the_outcome_is_never_evidence(tmp_path):
    assert read_patients(column(tmp_path, "length", [4]), [LENGTH], log := Log(), reserved=["LENGTH"]).codes == {}
    assert "being predicted" in said(log)


def test_random_numbers_fall_in_the_bands_that_arithmetic_gives():
    numbers = np.random.default_rng(1).uniform(0, 8, 2000).round(1)
    patients = read_patients(table_from_frame(pd.DataFrame({"length": numbers}), "cohort"), [LENGTH], Log())
    np.testing.assert_array_equal(patients.codes["length"], (numbers >= 3).astype(int) + (numbers > 5))


@pytest.mark.parametrize(
    ("values", "positive", "expected"),
    [
        (["0", "1.0", ""], None, [0, 1, NAN]),
        (["No", "YES", "NA"], None, [0, 1, NAN]),
        (["false", "True"], None, [0, 1]),
        (["0", "1", "2"], "2", [0, 0, 1]),
        (["Good", "poor "], "Poor", [0, 1]),
        (["Yes", "Y", "no"], "yes", [1, 1, 0]),
        (["+", "-"], "+", [1, 0]),
        (["progressor", "non-progressor"], "progressor", [1, 0]),
        (["Good", "Fair", "Poor", "unknown"], "Poor", [0, 0, 1, NAN]),
        (["0", "1", "2"], "1", [0, 1, 0]),
        (["-1", "1"], "1", [0, 1]),
        (["kept", "lost"], "lost", [0, 1]),
    ],
)
def test_outcomes_are_read(tmp_path, values, positive, expected):
    np.testing.assert_array_equal(read_outcome(column(tmp_path, "y", values), "Y", positive, log := Log()), expected)
    assert not said(log)


@pytest.mark.parametrize(
    ("values", "positive", "words"),
    [
        (["1", "2"], None, "positive="),
        (["0", "1", "2"], None, "positive="),
        (["Good", "Poor"], "Bad", 'No patient has the value "Bad"'),
        (["Good", "Poor", "Porr"], "Poor", 'cell B4: "Porr"'),
        (["No", "Yes", "yse"], "Yes", 'cell B4: "yse"'),
        (["No", "Yes", "lost"], "Yes", 'cell B4: "lost"'),
        (["No", "Yes", "moribund"], "Yes", 'cell B4: "moribund"'),
        (["Good", "Poor", "Lost to follow-up"], "Poor", "cell B4"),
        (["Dead", "withdrawn"], "Dead", "cell B3"),
        (["0", "1", "9"], "1", 'cell B4: "9"'),
        (["0", "1", "-1"], "1", 'cell B4: "-1"'),
        (["0", "1", "2", "99"], "2", 'cell B5: "99"'),
        (["0", "1", "#REF!"], "1", "#REF!"),
    ],
)
def test_an_outcome_is_never_guessed(tmp_path, values, positive, words):
    read_outcome(column(tmp_path, "y", values), "y", positive, log := Log())
    assert words in said(log)


def test_numbers_are_read_and_words_are_errors(tmp_path):
    numbers = read_numbers(column(tmp_path, "t", ["1.5", "", "NA", "soon"]), "t", log := Log())
    np.testing.assert_array_equal(numbers, [1.5, NAN, NAN, NAN])
    assert 'cell B5: "soon"' in said(log)


def test_a_cohort_of_nobody_is_an_error(tmp_path):
    read_patients(column(tmp_path, "length", []), [LENGTH], log := Log())
    assert "no patients" in said(log)


@pytest.mark.parametrize(
    ("variable", "header", "values", "numbers", "codes"),
    [
        (LENGTH, "Length (mm)", [20, 30, "6 cm", "10-20"], [2, 3, 6, NAN], [0, 1, 2, 0]),
        (LENGTH, "length_mm", [40], [4], [1]),
        (LENGTH, "length in millimetres", [40], [4], [1]),
        (LENGTH, "length [cm]", [40], [40], [2]),
        (Variable("x", LENGTH.states, {">5": ("2",)}, column="seg_mm", unit="cm"), "seg_mm", [20, 2], [2, NAN], [0, 2]),
        (AGE, "Age (years)", [70, 99], [70, 99], [1, 1]),
        (LDL, "ldl_mmol_l", [2, 4], [77.34, 154.68], [0, 1]),
        (LDL, "ldl", ["4 mmol/L", ">4 mmol/L", 100], [154.68, NAN, 100], [1, 1, 0]),
        (Variable("vitamin D", ("<50", ">=50"), unit="nmol/L"), "vitamin D", [60], [60], [1]),
        (Variable("z", ("<-1", ">=-1")), "z", [-1, -2], [-1, -2], [1, 0]),
        (Variable("z", ("<1", ">=1")), "z", [-1, -0.4], [-1, -0.4], [0, 0]),
        (LENGTH, "length", [2, "999 cm"], [2, 999], [0, 2]),
        (Variable("age", AGE.states, {">=60": ("999",)}), "age", [50, 999], [50, NAN], [0, 1]),
    ],
)
def test_measurements_come_in_the_variables_unit(tmp_path, variable, header, values, numbers, codes):
    patients = read_patients(column(tmp_path, header, values), [variable], log := Log())
    assert not said(log) and patients.codes[variable.name].tolist() == codes
    np.testing.assert_allclose(patients.numbers[variable.name], numbers)


@pytest.mark.parametrize(
    ("variable", "header", "values", "words"),
    [
        (LENGTH, "length (kg)", [4], "does not convert"),
        (LDL, "ldl (U/L)", [4], "convert = {"),
        (Variable("length", LENGTH.states), "length (mm)", [40], 'unit = "mm"'),
        (LENGTH, "length (mm)", ["3-5"], "another unit"),
        (AGE, "age", [50, 100, 999], 'cell B4: "999" looks like a code'),
        (AGE, "age", [999], 'cell B2: "999" looks like a code'),
        (AGE, "age", [50, -99], 'cell B3: "-99" looks like a code'),
        (LENGTH, "length", [2, -1], 'cell B3: "-1" looks like a code'),
        (LENGTH, "length_mm", [20, 999], 'cell B3: "999" looks like a code'),
        (Variable("z", ("<0", ">=0")), "z", [-1.5, -99], 'cell B3: "-99" looks like a code'),
    ],
)
def test_a_doubtful_measurement_is_an_error(tmp_path, variable, header, values, words):
    read_patients(column(tmp_path, header, values), [variable], log := Log())
    assert words in said(log)


def test_two_columns_in_different_units_are_not_chosen_between(tmp_path):
    table = read_table(write(tmp_path / "c.csv", "length_mm,length_cm\n20,4"), Log())
    read_patients(table, [LENGTH], log := Log())
    assert "could each be" in said(log)


def test_a_real_999_in_the_rotterdam_cohort_is_kept():
    table = read_table(shared("cohorts/rotterdam.csv"), log := Log())
    patients = read_patients(table, [Variable("pgr", ("<20", ">=20")), AGE], log)
    assert 999 in patients.numbers["pgr"] and not said(log)


@pytest.mark.parametrize("line", ["-,-", ",-", "---,---", ",===", ",NA"])
def test_a_row_with_no_name_and_nothing_known_is_no_scenario(tmp_path, line):
    path = write(tmp_path / "s.csv", f"name,length (mm)\nA,40\n{line}\nB,-\n,60")
    names, patients = read_scenarios(path, [LENGTH], log := Log())
    assert names == ["A", "B", "row 5"] and patients.codes["length"].tolist() == [1, -1, 2]
    assert "Skipped 1 row" in said(log, "note") and not said(log)
