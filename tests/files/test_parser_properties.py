"""Seeded round trips, whose expected values are the numbers that were printed, and bounded fuzzing."""

import random
from contextlib import suppress
from math import inf

import pytest

from synthbn.files import cells
from synthbn.files.cells import CellError
from synthbn.files.sheet.reader import read_findings
from synthbn.model.problems import InputError, Log
from synthbn.model.ranges import parse_ranges
from synthbn.model.wording import parse_comparison, polarity

PIECES = [
    *"0123456789.,-–()[]<>=≥; %e²·/+*\n",
    " to ",
    " vs ",
    "per ",
    "HR",
    "95% CI",
    "p",
    "cm",
    "inf",
    "9" * 400,
    "٣",
]
NUMBERS = [cells.parse_estimate, cells.parse_interval, cells.parse_p, cells.parse_count, cells.parse_positive]
WORDS = [cells.parse_year, cells.parse_verdict, cells.parse_direction, cells.parse_measure, cells.parse_list]


def test_printed_ranges_read_back():
    rng = random.Random(1)
    for _ in range(2000):
        low, high = (x / 100 for x in sorted(rng.sample(range(1, 9999), 2)))
        if rng.random() < 0.3:
            low, high = low / 1000, high / 1000
        low, high = round(low, 5), round(high, 5)
        form, want = rng.choice(
            [
                ("{0}-{1}", (low, high, True, True)),
                ("{0} – {1}", (low, high, True, True)),
                ("{0} to <{1}", (low, high, True, False)),
                (">{0} to ≤{1}", (low, high, False, True)),
                ("({0}; {1}]", (low, high, False, True)),
                ("≥ {0}", (low, inf, True, False)),
                ("{0}+", (low, inf, True, False)),
                ("<{1}", (-inf, high, False, False)),
            ]
        )
        mark, unit = rng.choice(".,·" if "(" not in form else ".·"), rng.choice(["", "cm", " years", " mg/dl", "%"])
        text = form.format(*(f"{x:.5f}".rstrip("0").rstrip(".").replace(".", mark) for x in (low, high))) + unit
        [got] = parse_ranges(text)
        assert (got.low, got.high, got.has_low, got.has_high, got.unit) == (*want, unit.strip()), text


def test_printed_comparisons_read_back():
    rng = random.Random(2)
    for _ in range(500):
        cut, versus = rng.randint(1, 99), rng.choice([" vs ", " VS. ", "  versus ", " v ", " compared with "])
        assert polarity(parse_comparison(f"≥{cut}{versus}<{cut}")) == ((), 1)
        assert polarity(parse_comparison(f"<{cut}{versus}{cut}-{cut + 9}")) == ((), -1)
        step = rng.choice(["per {} years", "Per {}-years increase", "each {}years"]).format(cut)
        assert (parse_comparison(step).amount, parse_comparison(step).unit) == (cut, "years")


def test_printed_counts_and_p_values_read_back():
    rng = random.Random(3)
    for _ in range(1000):
        n, p = rng.randint(1, 10 ** rng.randint(1, 7)), rng.randint(1, 9999) / 10000
        typed = rng.choice(["{}", "n={}", "N = {}", "{} patients", "{}†"]).format(f"{n:,}")
        assert cells.parse_count(typed.replace(",", rng.choice([",", " ", "\u202f", "'", ""])), ".") == n
        digits = rng.choice([f"{p:.4f}", f"{p:.4f}"[1:], f"{p:.3e}", f"{p:.4f}".replace(".", rng.choice(",·"))])
        relation = rng.choice("=<>")
        got = cells.parse_p(rng.choice(["{}{}", "P {} {}", "p{}{}*"]).format(relation, digits))
        assert (got.value, got.relation) == (p, relation)


@pytest.mark.parametrize(
    ("text", "kind", "amount"),
    [
        ("per 1,000 cells", "per", 1000),
        ("per 0.125", "per", 0.125),
        ("per 2,5 cm", "per", 2.5),
        ("per 10-20", "rising", 1),
        ("per " + "9" * 100, "rising", 1),
        ("per 10 lower", "per", -10),
        ("per year younger", "per", -1),
    ],
)
def test_a_step_is_read_whole_and_a_step_down_is_never_a_step_up(text, kind, amount):
    assert (parse_comparison(text).kind, parse_comparison(text).amount) == (kind, amount)


def test_stage_five_is_not_versus_and_a_footnote_mark_is_no_digit():
    assert parse_comparison("Stage V vs I").exposed == "Stage V"
    assert parse_ranges("≥65¹") == ()


def read_every_way(text):
    for parser in (*NUMBERS, *WORDS):
        with suppress(CellError):
            parser(text)
    assert all(r.low <= r.high and r.low < inf for r in parse_ranges(text))
    assert 0 < abs(parse_comparison(text).amount) < inf
    assert polarity(parse_comparison(text))[1] in (1, -1)


def test_junk_is_refused_or_read_within_bounds():
    rng = random.Random(4)
    for _ in range(2000):
        read_every_way("".join(rng.choices(PIECES, k=rng.randint(1, 7))))


@pytest.mark.parametrize("piece", ["1", " ", "1,", "(", "1 ", "a", ",000", "-", "²", "1.", "; ", "p"])
def test_the_longest_cell_that_excel_holds_is_survived(piece):
    for start, end in (("", "!"), ("per ", ""), ("1 (", "x")):
        read_every_way(start + piece * (32_000 // len(piece)) + end)


def test_a_sheet_of_junk_is_read_or_refused_with_a_fix(tmp_path):
    rng = random.Random(5)
    headers = ["n", "age", "age HR", "age p", "sex", "tested", "significant", "Reviewer", "variable", "HR", "p", ""]
    values = [
        "",
        "yes",
        "NS",
        "+",
        "-",
        "0.03",
        "1",
        "2 (1-4)",
        "HR 2 (2-2)",
        "Consensus",
        "age",
        "#REF!",
        "p",
        "1e-300",
    ]
    for _ in range(80):
        width = rng.randint(1, 5)
        rows = [["study", *rng.sample(headers, width)], *([s, *rng.choices(values, k=width)] for s in "AAB")]
        (path := tmp_path / "s.csv").write_text("\n".join(map(",".join, rows)))
        try:
            assert all(f.study and f.variable for f in read_findings(path, Log()))
        except InputError as error:
            assert all(p.fix for p in error.problems if p.level == "error")
