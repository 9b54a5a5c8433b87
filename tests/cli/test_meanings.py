"""Sheets in which several kinds of row meet. Studies named Example are made up, and values are by arithmetic."""

import tomllib
from math import sqrt

import pytest

import synthbn
from synthbn.evidence.speakers.subgroups import is_apart
from synthbn.model.problems import InputError

HEADER = "study,n,variable,comparison,measure,estimate,lower,upper"
TWO, ONE, HALF = "2,1,4", "1,0.5,2", "0.5,0.25,1"
A, B = "Example A,400,x,yes vs no", "Example B,400,x,yes vs no"
MODEL = """evidence = {}
[variables.x]
states = ["No", "Yes"]
prevalence = [0.5, 0.5]
[outcome]
name = "death"
method = "effects"
risk = 0.2
"""


@pytest.fixture
def sheet(tmp_path):
    def sheet(more, *rows, header=HEADER, name="studies.csv"):
        (tmp_path / name).write_text("\n".join([",".join(filter(None, (header, more))), *rows]) + "\n")
        return tmp_path / name

    return sheet


@pytest.fixture
def model(tmp_path):
    def model(more="", evidence='"studies.csv"'):
        (tmp_path / "model.toml").write_text(MODEL.format(evidence) + more)
        return tmp_path / "model.toml"

    return model


def question(call, *arguments, **options):
    with pytest.raises(InputError) as raised:
        call(*arguments, **options)
    (only,) = (problem for problem in raised.value.problems if problem.level == "error")
    return only


def pooled(source, **options):
    return [(row["studies"], round(row["estimate"], 3)) for row in synthbn.pool(source, **options).rows]


@pytest.mark.parametrize(
    ("header", "first", "second", "expected"),
    [
        ("Population", "men", "women", [(1, round(sqrt(2), 3))]),
        ("Who", "diabetic", "non-diabetic", [(1, round(sqrt(2), 3))]),
        ("Dataset", "TCGA", "GEO", [(2, round(sqrt(2), 3))]),
        ("Survival type", "DFS", "OS", [(1, 2), (1, 1)]),
        ("Event", "bleeding", "stroke", [(1, 2), (1, 1)]),
    ],
)
@pytest.mark.parametrize("empty", ["", ",outcome,cohort,subgroup"])
def test_an_unknown_column_that_tells_results_apart(sheet, header, first, second, expected, empty):
    blanks = "," * empty.count(",")
    path = sheet(header + empty, f"{A},HR,{TWO},{first}{blanks}", f"{A},HR,{ONE},{second}{blanks}")
    likeliest, *_, declined = question(synthbn.pool, path).answers
    assert pooled(path, columns=likeliest.value) == expected
    assert len(pooled(path, columns=declined.value)) == 1


def test_a_column_that_only_describes_raises_no_question(sheet):
    assert pooled(sheet("Population", f"{A},HR,{TWO},men", f"{B},HR,{TWO},women")) == [(2, 2)]
    assert pooled(sheet("Source", f"{A},HR,2,1.6,2.5,Table 2", f"{A},HR,{ONE},Table 3")) == [(1, 2)]


def test_stages_that_share_an_end_overlap():
    assert is_apart("stage I-II", "stage II-III") is False
    assert is_apart("grade 1-2", "grade 2-3") is False
    assert is_apart("stage I-II", "stage III-IV")
    assert is_apart("age 50-60", "age 60-70")


@pytest.mark.parametrize(("second_n", "patients"), [(400, 400), (300, 700)])
def test_a_studys_n_typed_on_each_subgroup_counts_once(sheet, second_n, patients):
    path = sheet("subgroup", f"{A},HR,{TWO},men", f"Example A,{second_n},x,yes vs no,HR,{TWO},women")
    assert synthbn.rank(path).rows[0]["patients"] == patients


@pytest.mark.parametrize("names", [("1", "2"), ("Model 1 (basic factors)", "Model 2")])
def test_a_model_that_adds_to_another(sheet, names):
    rows = f"{A},HR,2,1.6,2.5,{names[0]},age; sex; stage", f"{A},HR,{ONE},{names[1]},Model 1 + BMI"
    assert pooled(sheet("model,adjusted_for", *rows)) == [(1, 1)]


def test_a_cross_marks_the_preferred_row(sheet):
    assert pooled(sheet("model,preferred", f"{A},HR,{TWO},basic,x", f"{A},HR,{ONE},full,")) == [(1, 2)]


@pytest.mark.parametrize("crude", ["cOR", "Crude OR", "unadjusted odds ratio"])
def test_a_crude_measure_is_univariable(sheet, crude):
    path = sheet("", f"{A},{crude},{TWO}", f"{B},aOR,{ONE}")
    assert (pooled(path), pooled(path, unadjusted=True)) == ([(1, 1)], [(1, 2)])


def test_univariable_results_beside_adjusted_ones_are_pooled(sheet, model):
    header = "study,n,variable,comparison,Crude OR (95% CI),Adjusted OR (95% CI)"
    path = sheet("", f"{A},4 (2-8),2 (1-4)", f"{B},1 (0.5-2),", header=header)
    assert pooled(path, unadjusted=True) == pooled(model(), unadjusted=True) == [(2, 2)]
    assert pooled(path) == [(1, 2)]


@pytest.mark.parametrize(
    ("variable", "unit", "asks"), [("CRP", "mg/dL", True), ("duration", "year", True), ("age", "year", False)]
)
def test_a_step_with_no_unit(sheet, variable, unit, asks):
    path = sheet("", f"Example A,400,{variable},per 1 {unit},HR,{TWO}", f"Example B,400,{variable},per 1,HR,{TWO}")
    if asks:
        assert question(synthbn.pool, path).code == "which-unit"
    else:
        assert pooled(path) == [(2, 2)]


def test_a_variable_and_its_logarithm_are_one(sheet, tmp_path):
    path = sheet("", "Example A,400,CRP,per doubling,HR,2,1.6,2.5", "Example B,400,log2 CRP,per 1,HR,2,1.6,2.5")
    assert pooled(path) == [(2, 2)]
    assert len({row["understood"] for row in synthbn.ingest(path).rows}) == 1
    synthbn.init(tmp_path / "draft", source=path)
    assert list(tomllib.loads((tmp_path / "draft/model.toml").read_text())["variables"]) == ["CRP"]


def test_odds_of_survival_are_not_odds_of_death(sheet, model):
    sheet("outcome", f"{A},OR,{HALF},30-day survival", f"{B},OR,{TWO},mortality")
    path = model()
    synthbn.answer(path, question(synthbn.pool, path).answers[-1])
    assert pooled(path) == [(2, 2)]
    sheet("outcome", f"{A},OR,{HALF},survival")
    assert question(synthbn.pool, model()).code == "opposite-outcome"
    sheet("outcome", f"{A},HR,{TWO},survival")
    assert pooled(model()) == [(1, 2)]


@pytest.mark.parametrize(("outcome", "warns"), [("death", True), ("remission", False)])
def test_only_rows_on_one_outcome_can_be_reversed(sheet, outcome, warns):
    rows = f"{A},OR,2,1.6,2.5,death", f"{B},OR,2,1.6,2.5,death", f"Example C,9,x,yes vs no,OR,0.5,0.4,0.625,{outcome}"
    assert any(note.code == "maybe-reversed" for note in synthbn.ingest(sheet("outcome", *rows)).notes) is warns


@pytest.mark.parametrize("check", ["sign unclear", "odd", "CI"])
def test_a_draft_does_not_rank_a_row_that_is_to_be_checked(sheet, tmp_path, check):
    path = sheet("check", f"{A},OR,2,1.6,2.5,", f"Example B,9000,y,yes vs no,OR,2,1.6,2.5,{check}")
    synthbn.init(tmp_path / "draft", source=path)
    assert list(tomllib.loads((tmp_path / "draft/model.toml").read_text())["variables"]) == ["x", "y"]
    assert question(synthbn.build, tmp_path / "draft/model.toml").code == "check"


def test_the_tidy_table_keeps_2x2_tables(sheet, tmp_path):
    header = "study,variable,comparison,event.e,n.e,event.c,n.c,subgroup"
    rows = (f"Example A,x,yes vs no,20,100,10,100,{who}" for who in ("men", "women"))
    synthbn.ingest(sheet("", *rows, header=header), tmp_path / "tidy.csv")
    (again,) = synthbn.pool(tmp_path / "tidy.csv").rows
    assert (again["measure"], again["estimate"]) == ("OR", pytest.approx(20 * 90 / (80 * 10)))
    assert synthbn.rank(tmp_path / "tidy.csv").rows[0]["patients"] == 400


def test_a_report_traces_each_finding_to_what_was_typed(sheet, model, tmp_path):
    sheet("outcome,subgroup", f"{A},OR,{TWO},death,men", f"{A},OR,{TWO},death,women")
    sheet("outcome", f"{B},OR,{HALF},remission", name="more.csv")
    synthbn.build(
        model('studied_as = ["death"]\nopposite = ["remission"]\n', '["studies.csv", "more.csv"]'), tmp_path / "out"
    )
    page = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    for words in ("OR 2 (inverted from remission)", "OR 2 (the fixed effect of men + women)", "more.csv: 2"):
        assert words in page
