"""Expected values are the numbers that a reader sees in each cell."""

import random
import subprocess
import sys
from contextlib import suppress

import pytest

from synthbn.files import cells
from synthbn.files.cells import CellError, Estimate
from synthbn.model.finding import PValue


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3.2 (0.8–12.6)", Estimate(3.2, (0.8, 12.6))),
        ("2.36 (1.73 to 2.97)‡", Estimate(2.36, (1.73, 2.97))),
        ("OR = 1.21 (0.52-2.83 )", Estimate(1.21, (0.52, 2.83), "or")),
        ("2.01; 1.68 to 2.60", Estimate(2.01, (1.68, 2.6))),
        ("HR = 3.54, 95% CI = 2.09 to 6.00", Estimate(3.54, (2.09, 6.0), "hr")),
        ("1·17", Estimate(1.17)),
        ("1.5²", Estimate(1.5)),
        ("2,01 (1,68-2,60)", Estimate(2.01, (1.68, 2.6))),
        ("aHR 2 [1,4]", Estimate(2, (1, 4), "ahr")),
        ("2.0 (95% CI, 1.0-4.0; P = .04)", Estimate(2, (1, 4), "", PValue(0.04))),
        ("2.0 (1.0-4.0), p<0.05", Estimate(2, (1, 4), "", PValue(0.05, "<"))),
    ],
)
def test_an_estimate_is_read_as_printed(text, expected):
    assert cells.parse_estimate(text) == expected


@pytest.mark.parametrize(
    "text", ["0", "-1.2", "0.3 (-0.2 to 0.8)", "1.2-3.4", "1.2 (0.4)", "1,234", "2024-03-05", "#REF!"]
)
def test_what_is_not_surely_a_ratio_is_refused(text):
    with pytest.raises(CellError):
        cells.parse_estimate(text)


@pytest.mark.parametrize(
    ("parser", "text", "expected"),
    [
        (cells.parse_interval, "1.03- 1.29", (1.03, 1.29)),
        (cells.parse_interval, "0.9926,1.0035", (0.9926, 1.0035)),
        (cells.parse_interval, "1,1.0071", (1, 1.0071)),
        (cells.parse_p, "P = .030", PValue(0.03)),
        (cells.parse_p, "<  0.001", PValue(0.001, "<")),
        (cells.parse_p, "<0·0001", PValue(0.0001, "<")),
        (cells.parse_p, "0.000", PValue(0.0005, "<")),
        (cells.parse_p, "NS", PValue(0.05, ">")),
        (cells.parse_p, "2.5×10⁻¹²", PValue(2.5e-12)),
        (cells.parse_count, "42 207", 42207),
        (cells.parse_count, "11,823", 11823),
        (cells.parse_count, "n=15 134", 15134),
        (cells.parse_count, "713.0", 713),
        (cells.parse_measure, "aOR", "OR"),
        (cells.parse_measure, "IDR", "HR"),
        (cells.parse_direction, "-", -1),
        (cells.parse_year, "2011a", 2011),
        *[(cells.is_reference, text, True) for text in ("Ref", "1 (ref)", "1.00 (Reference)")],
        *[(cells.parse_estimate, text, None) for text in ("NR", "n/a", "-", "—", "..")],
        *[(cells.parse_verdict, text, True) for text in ("yes", "Y", "1", "TRUE", "sig", "significant")],
        *[(cells.parse_verdict, text, False) for text in ("no", "N", "0", "NS")],
    ],
)
def test_other_cells_are_read_as_printed(parser, text, expected):
    assert parser(text) == expected


def test_two_numbers_are_no_count():
    with pytest.raises(CellError, match="more than one number"):
        cells.parse_count("BE: 382 EAC: 114")


def test_a_comma_before_three_digits_follows_the_file_or_is_refused():
    assert cells.parse_number("1,234", ",") == 1.234
    assert cells.parse_number("1,234", ".") == 1234
    assert cells.parse_number("1.234,5") == 1234.5
    for text, decimal in (("1,234", ""), ("1.234", ",")):
        with pytest.raises(CellError, match="ambiguous"):
            cells.parse_number(text, decimal)


def test_any_printed_estimate_reads_back():
    rng = random.Random(1)
    for _ in range(500):
        low, value, high = (f"{x:.{rng.randint(1, 3)}f}" for x in sorted(rng.uniform(0.1, 30) for _ in range(3)))
        form = rng.choice(["{} ({}-{})", "{} [{}; {}]", "HR {}, 95% CI {} to {}", "{} ({}, {})*", "{}; {}–{}"])
        mark = rng.choice(".,·")
        read = cells.parse_estimate(form.format(value, low, high).replace(".", mark), "," if mark == "," else ".")
        assert (read.value, read.interval) == (float(value), (float(low), float(high)))


def test_noise_is_refused_or_read_within_bounds():
    rng = random.Random(2)
    pieces = [*"0123456789.,-–()[]<>=; %e²·", " to ", "HR", "95% CI", "p", "e999", "n="]
    for _ in range(3000):
        text, decimal = "".join(rng.choices(pieces, k=rng.randint(1, 8))), rng.choice([".", ",", ""])
        with suppress(CellError):
            assert (read := cells.parse_estimate(text, decimal)) is None or read.value > 0
        with suppress(CellError):
            assert (read := cells.parse_interval(text, decimal)) is None or min(read) > 0
        with suppress(CellError):
            assert (read := cells.parse_p(text, decimal)) is None or 0 < read.value <= 1
        with suppress(CellError):
            assert (cells.parse_count(text, decimal) or 0) >= 0


def test_cells_and_output_load_no_heavy_library():
    code = "import sys, synthbn.files.cells, synthbn.files.output; print({'pandas', 'openpyxl'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_number_with_both_marks_shows_which_is_decimal():
    assert cells.decimal_mark(["1.200,5", "2.500"]) == ","
    assert cells.decimal_mark(["1,200.5", "2,500"]) == "."
