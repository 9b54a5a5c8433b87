"""Corrections in a model file give the result of the same cells typed in the sheet."""

import pytest
from support import write

import synthbn
from synthbn.evidence.corrections import correction, where_is

HEADER = "study,n,variable,comparison,measure,estimate,lower,upper"
ROWS = [
    "Example A,500,smoking,no vs yes,OR,2,1.4,2.86",
    "Example B,500,smoking,yes vs no,OR,3,2,4.5",
    "Example C,500,smoking,yes vs no,OR,9,6,13.5",
]
MODEL = """evidence = "s.csv"
[variables.smoker]
states = ["No", "Yes"]
aliases = ["smoking"]
[outcome]
name = "death"
method = "effects"
risk = 0.1
"""


def project(folder, rows):
    write(folder / "s.csv", "\n".join([HEADER, *rows]))
    return write(folder / "m.toml", MODEL)


def test_pasted_corrections_find_their_rows_in_any_order_and_show_in_the_report(tmp_path):
    model = project(tmp_path / "a", ROWS)
    first, _, third = synthbn.ingest(model).value
    answers = [correction(where_is(first), {"comparison": "yes vs no"}, ""), correction(where_is(third), None, "")]
    project(tmp_path / "a", ROWS[::-1]).write_text("\n".join([MODEL, *map(str, answers)]))
    typed = project(tmp_path / "b", [ROWS[0].replace("no vs yes", "yes vs no"), ROWS[1]])
    network = synthbn.build(model, tmp_path / "out").value
    assert network.outcome.table == pytest.approx(synthbn.load(typed).outcome.table)
    assert [(row.study, row.code) for row in network.evidence.left_out] == [("Example C", "corrected")]
    assert "Corrections to the sheet" in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert "no vs yes,yes vs no" in (tmp_path / "out" / "tables" / "corrections.csv").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("where", "read_as", "code"),
    [
        ({"study": "Example D"}, {"sd": 2}, "stale-correction"),
        ({"study": "Example A"}, {"sd": "wide"}, "bad-cell"),
        ({"study": "Example A"}, {"comparsion": "per 1"}, "not-a-field"),
    ],
)
def test_a_correction_that_cannot_be_made_is_refused(tmp_path, where, read_as, code):
    model = project(tmp_path, ROWS)
    synthbn.answer(model, correction(where, read_as, ""))
    with pytest.raises(synthbn.InputError) as caught:
        synthbn.load(model)
    assert [problem.code for problem in caught.value.problems if problem.level == "error"] == [code]
