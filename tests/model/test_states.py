"""Expected values follow the rules for range labels in docs/model-file.md."""

import numpy as np
import pytest

from synthbn.model.comparison import orientation, step
from synthbn.model.variable import Variable
from synthbn.model.wording import parse_comparison


def state(states, value, **more):
    variable = Variable("x", tuple(states), **more)
    assert not list(variable.faults())
    code = variable.match(value)
    return None if code is None else variable.states[code]


@pytest.mark.parametrize(
    ("states", "value", "expected"),
    [
        (["<60", "60-70", ">70"], "60", "60-70"),
        (["<60", "60-70", ">70"], "70", "60-70"),
        (["<60", "60-70", ">70"], "70.01", ">70"),
        (["<60 years", "60-70year", ">70 years"], "65", "60-70year"),
        (["<=10", "10-20", "20-50"], "10", "<=10"),
        (["<=10", "10-20", "20-50"], "20", "10-20"),
        (["<10", "10-20", "20-50", ">=50"], "20", "20-50"),
        (["<10", "10-20", "20-50", ">=50"], "50", ">=50"),
        (["10-20", "20-50"], "20", "20-50"),
        (["10-20", "20-50", ">50"], "20", "10-20"),
        (["0", "0-0.25", ">0.25"], "0", "0"),
        (["18 to <28", "28-30", ">30/<18"], "17", ">30/<18"),
        (["18 to <28", "28-30", ">30/<18"], ">30", ">30/<18"),
        (["18 to <28", "28-30", ">30/<18"], "28", "28-30"),
        (["No", "Ex/Current"], " current ", "Ex/Current"),
        (["1", "2", "3"], "1.0", "1"),
        (["1a", "1b"], "1B", "1b"),
        (["0", "1+", "2+", "3+"], "2+", "2+"),
        (["(0,3]", "(3,5]"], "3", "(0,3]"),
        (["<3cm", "3cm-5cm", ">5cm"], "40 mm", "3cm-5cm"),
        (["<3", "3-5", ">5"], "3 – 5", "3-5"),
        (["<3", "3-5", ">5"], "2-4", None),
        (["1-3", "4-9"], "3.5", None),
        (["<3cm", ">3cm"], "3", None),
        (["None", "LGD"], "none", "None"),
        (["No", "Yes"], "1", None),
    ],
)
def test_a_value_finds_its_state(states, value, expected):
    assert state(states, value) == expected


def test_a_clinics_codes_and_ranges_find_their_states():
    assert state(["None", "LGD"], "1.0", values={"LGD": ("1", "low grade")}) == "LGD"
    assert state(["Positive", "Negative"], "7", values={"Negative": ("<10",), "Positive": (">=10",)}) == "Negative"


@pytest.mark.parametrize("states", [(">18/<28", "28-30", ">30/<18"), ("<60", "50-70"), ("1", "1.0"), ("<3", "< 3")])
def test_states_that_overlap_are_a_fault(states):
    assert list(Variable("x", states).faults())


def test_bands_from_random_cuts_place_numbers_as_numpy_does():
    rng = np.random.default_rng(1)
    for _ in range(100):
        cuts = np.unique(rng.integers(-20, 200, rng.integers(1, 6))).tolist()
        right = bool(rng.integers(2))
        middle = [f"{a} to {b}" for a, b in zip(cuts, cuts[1:], strict=False)]  # noqa: RUF007
        ends = (f"<={cuts[0]}", f">{cuts[-1]}") if right else (f"<{cuts[0]}", f">={cuts[-1]}")
        variable, numbers = Variable("x", (ends[0], *middle, ends[1])), np.arange(-25, 205, 0.5)
        assert (variable.locate(numbers) == np.digitize(numbers, cuts, right=right)).all()


@pytest.mark.parametrize(
    ("states", "comparison", "expected"),
    [
        (["Female", "Male"], "male vs female", 1),
        (["Female", "Male"], "F vs. M", -1),
        (["Yes", "No"], "use vs no use", -1),
        (["<60", "60-70", ">70"], ">=65 vs <65", 1),
        (["<60", "60-70", ">70"], "<35 vs 35-40", -1),
        ([">=40", "<40"], "per 10 years", -1),
        (["1", "2", "3"], "3 vs 1-2", 1),
        (["I", "II", "III"], "I vs II-III", -1),
        (["I", "II", "III"], "II vs I/III", 0),
        (["18 to <28", "28-30", ">30/<18"], "per 5", 0),
        (["<60", ">=60"], ">75 years (reference not stated)", 1),
        (["<3", ">=3"], "3-8 cm (reference not stated)", 0),
    ],
)
def test_a_comparison_is_oriented_only_where_that_is_certain(states, comparison, expected):
    assert orientation(parse_comparison(comparison), Variable("x", tuple(states))) == expected


@pytest.mark.parametrize(
    ("comparison", "expected"), [("per cm", 10), ("per 5 mm", 5), ("per 2", 2), ("per SD", None), ("per year", None)]
)
def test_a_step_is_in_the_variables_unit(comparison, expected):
    assert step(parse_comparison(comparison), Variable("size", ("<=20", ">20"), unit="mm")) == expected
