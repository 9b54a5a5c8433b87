"""Expected weights are worked by arithmetic, in the comments, from the formulas in docs/ranked.md."""

import random

import pytest
from support import BARRETTS, write

import synthbn

HEADER = "study,n,cohort,variable,comparison,significant,p,measure,estimate,lower,upper,adjusted"
WORKED = [
    "A,100,,age,per 1,yes,0.03,,,,,",
    "A,100,,sex,male vs female,no,,,,,,",
    "B,300,,age,60-70 vs <60,no,,,,,,",
    "B,280,,age,>70 vs <60,,0.001,,,,,",  # one vote for B, which is significant, with n 300
    "B,300,,smoking,yes vs no,yes,,,,,,no",  # univariable
    "C,400,X,age,per 1,,,HR,1.01,0.99,1.03,",  # its interval holds 1
    "C,400,X,BMI,,,,,,,,",  # adjusted for, and nothing printed
    "D,200,X,age,per 1,yes,,,,,,",  # C speaks for cohort X
    "D,200,X,sex,male vs female,yes,,,,,,",  # but C did not test sex
    "E,,,sex,male vs female,yes,,,,,,",  # no n
    "F,900,,BMI,,,,,,,,",  # no vote at all, so not in the total of 100 + 300 + 400
]


def rank(tmp_path, rows, **options):
    return synthbn.rank(write(tmp_path / "studies.csv", "\n".join([HEADER, *rows])), **options)


def figures(result):
    return [(w.variable, w.tested, w.significant, w.patients, w.original_weight, w.weight) for w in result.value]


def test_weights_equal_a_worked_example(tmp_path):
    assert figures(rank(tmp_path, WORKED)) == [
        ("age", 3, 2, 800, pytest.approx(2 / 3), pytest.approx(2 / 3 * 800 / 800)),
        ("sex", 2, 1, 300, 0.5, pytest.approx(1 / 2 * 300 / 800)),
    ]


def test_each_vote_is_traceable_to_its_rows(tmp_path):
    votes = {(row["variable"], row["study"]): row for row in rank(tmp_path, WORKED, votes=True).rows}
    assert votes["age", "B"]["rows"] == "4; 5"
    assert votes["age", "D"]["counted"] == "no: same cohort as C"
    assert votes["sex", "E"]["counted"] == "no: no n"


def test_alpha_lets_p_decide_and_counts_the_rows_that_it_cannot(tmp_path):
    result = rank(tmp_path, WORKED, alpha=0.005)
    assert figures(result)[0][:3] == ("age", 3, 1)  # A's 0.03 no longer counts
    assert any("5 rows kept the study's own verdict" in note.message for note in result.notes)


def test_a_bound_decides_only_where_it_can(tmp_path):
    rows = ["A,100,,a,,yes,<0.01,,,,,", "A,100,,b,,no,<0.001,,,,,", "A,100,,c,,yes,,OR,2,1.1,3.64,"]
    assert {w.variable: w.significant for w in rank(tmp_path, rows, alpha=0.005).value} == {"a": 1, "b": 1, "c": 0}


def test_ties_rank_by_patients_then_by_name(tmp_path):
    rows = [f"{s},100,,{v},,{verdict},,,,,," for s, v, verdict in ["Aby", "Aay", "Acy", "Bcn"]]
    assert [w.variable for w in rank(tmp_path, rows).value] == ["c", "a", "b"]  # each weighs 1/2


def test_a_reversed_reference_is_no_disagreement_but_an_opposite_effect_is(tmp_path):
    rows = [
        "A,100,,sex,male vs female,yes,,HR,2,,,",
        "B,100,,sex,female vs male,yes,,HR,0.4,,,",
        "A,100,,age,<60 vs >=60,yes,,HR,0.5,,,",
        "B,100,,age,per year,yes,,HR,1.1,,,",
        "A,100,,PPI,use vs no use,yes,,HR,0.5,,,",
        "B,100,,PPI,use vs no use,yes,,HR,3,,,",
    ]
    assert [w.variable for w in rank(tmp_path, rows).value if w.disagree] == ["PPI"]


def test_the_order_of_rows_never_matters(tmp_path):
    header, *rows = (BARRETTS / "studies.csv").read_text(encoding="utf-8").splitlines()
    expected = figures(synthbn.rank(BARRETTS / "studies.csv"))
    for seed in range(5):
        random.Random(seed).shuffle(rows)
        assert figures(synthbn.rank(write(tmp_path / "shuffled.csv", "\n".join([header, *rows])))) == expected


def test_dysplasia_on_the_real_sheet_counts_seven_cohorts():
    dysplasia = next(w for w in synthbn.rank(BARRETTS / "studies.csv").value if w.variable == "dysplasia")
    assert (dysplasia.tested, dysplasia.significant) == (7, 7)
    assert dysplasia.patients == 713 + 16365 + 2697 + 324 + 985 + 619 + 460  # the sheet's seven rows


def test_a_judgement_typed_once_for_a_study_excludes_all_its_rows(tmp_path):
    write(
        tmp_path / "s.csv",
        "study,n,variable,significant,quality\nA,100,age,yes,poor\n,,sex,yes,\nB,100,sex,no,good\n,,age,yes,\n",
    )
    model = 'evidence = "s.csv"\nexclude = { quality = "poor" }\nvariables.age.states = ["<60", ">=60"]\n'
    found = synthbn.rank(write(tmp_path / "m.toml", model + 'outcome = { name = "y", method = "ranked" }')).value
    assert [(w.variable, w.tested, w.significant) for w in found] == [("age", 1, 1), ("sex", 1, 0)]
