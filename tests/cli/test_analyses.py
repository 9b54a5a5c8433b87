"""Which row speaks for a paper, and pooling by a column. Studies named Example are made up."""

import json
import random
from math import exp, sqrt

import pytest
from support import DATA

import synthbn
from synthbn.evidence.speakers.subgroups import is_apart
from synthbn.model.problems import InputError

BCG = json.loads((DATA / "moderators.json").read_text())
COLUMNS = ("study", "n", "cohort", "subgroup", "model", "adjusted_for", "preferred", "adjusted", "outcome", "variable")
COLUMNS += ("comparison", "measure", "estimate", "lower", "upper", "significant", "design")
USUAL = {"study": "Example A", "n": 500, "variable": "smoking", "comparison": "yes vs no", "measure": "HR"}


def row(estimate="", lower="", upper="", **cells):
    return USUAL | {"estimate": estimate, "lower": lower, "upper": upper} | cells


ITALY, DENMARK = row(2.0, 1.6, 2.5, n=2970, cohort="Italy"), row(4.0, 2.8, 5.7, n=722, cohort="Denmark")
WOMEN, MEN = row(1.0, 0.8, 1.25, n=600, subgroup="women"), row(3.0, 2.2, 4.1, n=400, subgroup="men")
LESS, MORE = row(2.5, 2.0, 3.1), row(1.2, 0.9, 1.6)


@pytest.fixture
def sheet(tmp_path):
    def sheet(*rows):
        lines = [COLUMNS, *([str(cells.get(name, "")) for name in COLUMNS] for cells in rows)]
        (tmp_path / "studies.csv").write_text("".join(",".join(line) + "\n" for line in lines))
        return tmp_path / "studies.csv"

    return sheet


@pytest.fixture
def model(sheet, tmp_path):
    def model(*rows, method="effects", more=""):
        sheet(*rows)
        variables = (
            f'[variables.{name}]\nstates = ["no", "yes"]\nprevalence = [0.5, 0.5]\n' for name in ("smoking", "gout")
        )
        outcome = f'[outcome]\nname = "death"\nmethod = "{method}"\n' + "risk = 0.2\n" * (method == "effects")
        (tmp_path / "model.toml").write_text(f'evidence = "studies.csv"\n{"".join(variables)}{outcome}{more}')
        return tmp_path / "model.toml"

    return model


def pooled(source, **options):
    (one,) = synthbn.pool(source, **options).rows
    return one["studies"], round(one["estimate"], 2)


def reasons(source):
    return {left.place.row: left.code for left in synthbn.pool(source).value.left_out}


def question(call, source):
    with pytest.raises(InputError) as raised:
        call(source)
    (asked,) = [problem for problem in raised.value.problems if problem.level == "error"]
    return asked


def votes(source):
    weight = synthbn.rank(source).value[0]
    return weight.tested, weight.significant, weight.patients


def test_each_cohort_of_a_paper_is_a_study(sheet):
    result = synthbn.pool(sheet(ITALY, DENMARK))
    assert [result.rows[0][key] for key in ("estimate", "lower", "upper")] == pytest.approx(
        [2.79, 1.41, 5.50], abs=0.005
    )  # metafor
    assert [member.study for member in result.value.contrasts[0].members] == [
        "Example A (Italy)",
        "Example A (Denmark)",
    ]
    assert all(note.level == "note" for note in result.notes)
    assert votes(sheet(ITALY, DENMARK)) == (2, 2, 3692)


@pytest.mark.parametrize("label", ["", "both", "Combined cohort", "Italy + Denmark", "Italy and Denmark"])
def test_a_row_on_both_cohorts_counts_only_where_one_has_no_row(sheet, label):
    both = row(2.4, 2.0, 2.88, n=3692, cohort=label)
    assert pooled(sheet(both, ITALY, DENMARK)) == (2, 2.79)
    assert votes(sheet(both, ITALY, DENMARK)) == (2, 2, 3692)
    source = sheet(both, ITALY, DENMARK | {"variable": "gout"})
    assert reasons(source) == {3: "cohorts-together"}
    assert {w.variable: round(w.weight * 3692) for w in synthbn.rank(source).value} == {"smoking": 3692, "gout": 722}


def test_two_papers_share_only_the_cohort_that_both_name(sheet):
    again = row(2.0, 1.0, 4.0, study="Example B", n=300, cohort="Italy")
    assert pooled(sheet(ITALY, DENMARK, again)) == (2, 2.79)
    roles = [row(2, 1, 4, study=f"Example {s}", cohort=c) for s in "AB" for c in ("training", "validation cohort")]
    assert pooled(sheet(*roles)) == (4, 2)


def test_a_blank_among_cohorts_asks_unless_its_n_tells(model):
    assert votes(model(ITALY, DENMARK, row(2, 1.5, 2.67, n=722, variable="gout"))) == (2, 2, 3692)
    source = model(ITALY, DENMARK, row(2.4, 2.0, 2.88, n=""))
    synthbn.answer(source, question(synthbn.pool, source).answers[0])
    assert pooled(source) == (2, 2.79)


def test_a_filter_on_the_paper_finds_all_its_cohorts(model):
    source = model(ITALY, DENMARK, LESS | {"study": "Example B"}, more='[filter]\nstudy = "Example A"\n')
    assert pooled(source) == (2, 2.79)


def test_disjoint_subgroups_are_one_study(sheet):
    turned = row(1 / 3, 1 / 4.1, 1 / 2.2, n=400, subgroup="men", comparison="no vs yes")
    for men in (MEN, turned):
        (one,) = synthbn.pool(sheet(WOMEN, men)).value.contrasts
        (member,) = one.members
        assert [member.estimate, member.lower, member.upper] == pytest.approx([1.45, 1.21, 1.74], abs=0.005)  # metafor
        assert (member.subgroup, member.rows) == ("women + men", (2, 3))
        assert votes(sheet(WOMEN, men)) == (1, 1, 1000)


@pytest.mark.parametrize("label", ["", "all", "Overall", "whole cohort", "All patients", "total"])
def test_the_whole_cohort_speaks_for_its_subgroups(sheet, label):
    source = sheet(WOMEN, MEN, row(1.3, 0.65, 2.6, n=1000, subgroup=label))
    assert (pooled(source), reasons(source), votes(source)) == ((1, 1.3), {2: "subgroup", 3: "subgroup"}, (1, 0, 1000))


def test_a_lone_subgroup_is_shown_as_such(sheet):
    assert synthbn.pool(sheet(MEN)).value.contrasts[0].members[0].subgroup == "men"
    assert synthbn.rank(sheet(MEN), votes=True).rows[0]["subgroup"] == "men"


@pytest.mark.parametrize(
    "pair",
    [
        "Males|female patients",
        "M|F",
        "age <65|age ≥65",
        "aged under 65 years|65 years or older",
        "50-60|60-70",
        "diabetes|no diabetes",
        "smokers|non-smokers",
        "with cirrhosis|without cirrhosis",
        "ER+|ER-",
        "HER2-positive|HER2-negative",
        "stage I-II|stage III-IV",
        "T1|T2",
        "premenopausal|post-menopausal",
        "low risk|high risk",
        "never smokers|ever smokers",
        "sex: male|sex: female",
        "men <65|men >=65",
        "cirrhotic|noncirrhotic",
    ],
)
def test_names_that_show_subgroups_to_be_disjoint(pair):
    assert is_apart(*pair.split("|"))


@pytest.mark.parametrize(
    "pair",
    [
        "men|diabetes",
        ">60|>70",
        "age <65|BMI >=70",
        "ER+|PR-",
        "stage I-III|stage II-IV",
        "T1|N0",
        "ever smokers|current smokers",
        "men|older men",
        "stage I|grade 3",
        "diabetes|no cirrhosis",
        "age <65|age <=70",
    ],
)
def test_names_that_do_not(pair):
    assert not is_apart(*pair.split("|"))


def test_subgroups_that_may_overlap_ask_and_each_answer_settles_it(model):
    ages = row(2, 1, 4, subgroup="<65"), row(2, 1, 4, subgroup=">=65")
    for number, expected in enumerate([1.45, 2]):
        source = model(WOMEN, MEN, *ages)
        synthbn.answer(source, question(synthbn.build, source).answers[number])
        assert pooled(source) == (1, expected)
    regions = WOMEN | {"subgroup": "north"}, MEN | {"subgroup": "south"}
    source = model(*regions)
    synthbn.answer(source, question(synthbn.rank, source).answers[0])
    assert pooled(source) == (1, 1.45)
    assert votes(model(*regions, row(n=1000, variable="gout", significant="no"))) == (1, 1, 1000)  # their n's add up


@pytest.mark.parametrize(
    ("less", "more"),
    [
        (
            {"model": "Model 1", "adjusted_for": "age"},
            {"model": "Model 3 (fully adjusted)", "adjusted_for": "age; sex"},
        ),
        ({"adjusted_for": "age"}, {"adjusted_for": "age; sex; stage"}),
        ({"model": "age-adjusted"}, {"model": "multivariable"}),
        ({"model": "Model 1"}, {"model": "final"}),
        ({"model": "Model 2", "adjusted_for": "age"}, {"model": "Model 1", "adjusted_for": "age; sex"}),
        ({"model": "Model 1", "adjusted_for": "age; sex"}, {"model": "Model 2", "adjusted_for": "Model 1 + stage"}),
        ({"model": "full"}, {"model": "basic", "preferred": "yes"}),
    ],
)
def test_the_most_adjusted_model_speaks_unless_another_is_preferred(sheet, less, more):
    source = sheet(LESS | less, MORE | more)
    assert (pooled(source), votes(source)) == ((1, 1.2), (1, 0, 500))
    assert reasons(source) == {2: "not-preferred" if "preferred" in more else "less-adjusted"}


def test_of_equals_the_most_precise_speaks(sheet):
    assert pooled(sheet(LESS | {"adjusted_for": "age"}, MORE | {"adjusted_for": "sex"})) == (1, 2.5)


def test_models_that_cannot_be_told_apart_ask_only_where_it_matters(model, sheet):
    source = model(LESS | {"model": "Model 1"}, MORE | {"model": "Model 2"}, method="ranked")
    synthbn.answer(source, question(synthbn.build, source).answers[0])
    assert pooled(source) == (1, 1.2)
    agreeing = sheet(LESS | {"model": "A"}, row(2, 1.5, 2.67, model="B"))
    assert votes(agreeing) == (1, 1, 500)
    assert not question(synthbn.pool, agreeing).answers  # there is no model file to paste into


def test_a_model_named_only_on_its_first_row_asks(sheet):
    gout = {"variable": "gout"}
    source = sheet(LESS | {"model": "basic"}, LESS | gout, MORE | {"model": "full"}, MORE | gout)
    assert question(synthbn.pool, source).code == "blank-model"


@pytest.mark.usefixtures("no_drawings")
def test_a_report_does_not_guess_between_models_that_vote_alike(model, tmp_path):
    others = (MORE | {"study": f"Example {letter}"} for letter in "BC")
    synthbn.build(
        model(LESS | {"model": "A"}, row(2, 1.5, 2.67, model="B"), *others, method="ranked"), tmp_path / "out"
    )
    assert "Not pooled, as the sheet does not show" in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")


def test_an_estimate_beats_a_bare_verdict_in_votes(sheet):
    assert votes(sheet(row(significant="yes"), MORE)) == (1, 0, 500)
    larger = row(significant="yes", study="Example B", n=900, cohort="Italy")
    assert votes(sheet(larger, MORE | {"cohort": "Italy"})) == (1, 0, 500)


def test_each_model_is_its_own_regression_in_the_fit(model):
    rows = (
        LESS | {"model": "1", "adjusted_for": "age"},
        MORE | {"model": "3", "variable": "gout", "adjusted_for": "smoking"},
    )
    fit = synthbn.build(model(*rows)).value.evidence.fit
    assert fit.adjustments == {"Example A, 1": ("smoking",), "Example A, 3": ("gout", "smoking")}


def test_the_fit_treats_cohorts_as_studies_and_subgroups_as_their_fixed_effect(model):
    def effect(*rows):
        smoking = synthbn.build(model(*rows)).value.evidence.fit.effects[0]
        return smoking.studies, pytest.approx(smoking.estimate, abs=0.005)

    assert effect(ITALY, DENMARK) == effect(ITALY, DENMARK | {"study": "Example B"})
    assert effect(WOMEN, MEN) == effect(row(1.452, 1.211, 1.741, n=1000))


@pytest.mark.parametrize("seed", range(8))
def test_every_row_speaks_or_is_listed_whatever_the_order(sheet, seed):
    rng = random.Random(seed)
    rows = [
        row(ratio := rng.uniform(1, 3), ratio / (width := rng.uniform(1.2, 2)), ratio * width)
        | {"study": f"Example {study}", "cohort": cohort, "subgroup": subgroup, "model": name}
        for study in "AB"
        for cohort in ("Italy", "Denmark", "all")
        for subgroup in ("men", "women", "all")
        for name in ("basic", "full")
        if rng.random() < 0.4
    ]
    first = synthbn.pool(sheet(*rows)).value
    spoken = [number for member in first.contrasts[0].members for number in member.rows]
    assert sorted([*spoken, *(left.place.row for left in first.left_out)]) == list(range(2, len(rows) + 2))
    assert pooled(sheet(*rng.sample(rows, len(rows))))[1] == round(first.contrasts[0].summary.estimate, 2)


@pytest.mark.parametrize("fit", BCG["fits"])
def test_groups_and_slopes_match_metafor(run_json, tmp_path, fit):
    lines = [
        f"Trial {r['trial']},{r['year']},{r['ablat']},{r['alloc']},BCG,yes vs no,RR,{exp(r['yi'])},{sqrt(r['vi'])}\n"
        for r in BCG["rows"]
    ]
    (tmp_path / "bcg.csv").write_text(
        "study,year,Ablat,Alloc,variable,comparison,measure,estimate,se\n" + "".join(lines)
    )
    want, command = BCG["fits"][fit], ["pool", "bcg.csv", "--method", fit.split("_")[0]]
    command += ["--hartung-knapp"] * fit.endswith("knha")
    groups = run_json(*command, "--by", "alloc")
    assert {group["group"] for group in groups} == set(want["groups"])
    for group in groups:
        got = [group[key] for key in ("estimate", "lower", "upper", "q_between", "p_between")]
        assert got == pytest.approx([*want["groups"][group["group"]], want["q_between"], want["p_between"]], rel=1e-6)
        assert group["common_tau2_test"]["p"] == pytest.approx(want["common_tau2_p"], rel=1e-6)
    for column in ("ablat", "year"):
        (one,) = run_json(*command, "--by", column)
        got = one["meta_regression"] | {"p": one["p_between"]}
        assert {key: got[key] for key in want[column]} == pytest.approx(want[column], rel=1e-6)


def test_by_subgroup_pools_each_across_studies_and_tests_each_split(sheet):
    other = [WOMEN | {"study": "Example B", "subgroup": "Female"}, row(2, 1, 4, subgroup="diabetes"), MORE]
    rows = synthbn.pool(sheet(WOMEN, MEN, *other), by="subgroup").rows
    assert [(r["group"], r["studies"], r["df_between"]) for r in rows] == [
        ("women", 2, 1),
        ("men", 1, 1),
        ("diabetes", 1, None),
        ("all patients", 1, None),
    ]


def test_outcomes_of_the_same_patients_get_no_test(sheet):
    death, relapse = LESS | {"outcome": "death"}, MORE | {"outcome": "relapse"}
    assert [r["p_between"] for r in synthbn.pool(sheet(death, relapse), by="outcome").rows] == [None, None]
    apart = synthbn.pool(sheet(death, relapse | {"study": "Example B"}), by="outcome").rows
    assert apart[0]["q_between"] == pytest.approx(15.82, abs=0.01)  # ln(2.5/1.2)^2 / (0.1118^2 + 0.1468^2)


def test_by_an_unknown_column_names_the_likely_one(run, sheet):
    assert 'did you mean "design"' in run("pool", sheet(LESS | {"design": "trial"}), "--by", "desing", code=1).stderr


def test_univariable_results_are_pooled_apart(run_json, sheet):
    source = sheet(LESS | {"adjusted": "no"}, MORE)
    (crude,) = run_json("pool", source, "--unadjusted")
    assert (crude["estimate"], crude["adjusted"], pooled(source)) == (pytest.approx(2.5), False, (1, 1.2))
    assert [r["group"] for r in synthbn.pool(source, by="adjusted").rows] == ["no", "yes"]
