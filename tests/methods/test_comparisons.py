"""A printed comparison is used as its paper meant it, or the user is asked. All studies here are made up."""

import csv
import random
from dataclasses import replace
from math import e

import pytest
from support import write

import synthbn
from synthbn.model.answers import FILL_IN
from synthbn.model.comparison import Comparison
from synthbn.model.problems import InputError
from synthbn.model.wording import parse_comparison

BANDS = 'states = ["<3", "3 to <4", ">=4"]\nunit = "g/dL"\ntypical = [2.6, 3.5, 4.3]\nprevalence = [0.2, 0.5, 0.3]'
YES_NO = 'states = ["No", "Yes"]\nprevalence = [0.7, 0.3]'


def sheet(folder, rows):
    """Each row is a variable, a comparison and an odds ratio, whose interval runs from 0.8 to 1.25 times it."""
    folder.mkdir(exist_ok=True)
    with (folder / "s.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["study", "n", "variable", "comparison", "measure", "estimate", "lower", "upper"])
        for number, (variable, comparison, ratio) in enumerate(rows):
            writer.writerow([f"Example {number}", 900, variable, comparison, "OR", ratio, ratio * 0.8, ratio * 1.25])
    return folder / "s.csv"


def model(folder, rows, method="effects", top="", **variables):
    sheet(folder, rows)
    sections = "".join(f"[variables.{name}]\n{keys}\n" for name, keys in variables.items())
    outcome = f'[outcome]\nname = "death"\nmethod = "{method}"\n' + "risk = 0.1\n" * (method == "effects")
    return write(folder / "m.toml", f'evidence = "s.csv"\n{top}\n{sections}{outcome}')


def questions(path):
    with pytest.raises(InputError) as refused:
        synthbn.load(path)
    return [problem for problem in refused.value.problems if problem.level == "error"]


def risks(path, name):
    network = synthbn.load(path)
    return {state: synthbn.scenario(network, given={name: state}).value[0].risk for state in network[name].states}


@pytest.mark.parametrize(
    ("spellings", "meant"),
    [
        ("per SD|per 1-SD increase|per 1 s.d.|per z-score|per one standard deviation|1 SD higher", Comparison("sd")),
        ("per SD (12 years)|per 1 SD (SD = 12 years)", Comparison("sd", size=12, unit="years")),
        ("per IQR (10-30)|per IQR (=20)", Comparison("iqr", size=20)),
        ("per SD decrease|per 1 SD lower albumin", Comparison("sd", amount=-1)),
        ("per SD of log|per 1-SD increase in ln(CRP)|per log SD", Comparison("sd", of_log=True)),
        ("per IQR|per interquartile range increase|75th vs 25th percentile", Comparison("iqr")),
        ("per doubling|per 2-fold increase|per twofold|per log2|log2|per doubling of CRP", Comparison("log", base=2)),
        ("per halving|per 2-fold decrease", Comparison("log", amount=-1, base=2)),
        ("per 10-fold|per 1 log10|per log₁₀ copies/mL|per log (base 10)|per 1-log10 rise", Comparison("log", base=10)),
        ("per ln|per 1 ln(xULN)|per natural log unit|per unit increase in ln CRP", Comparison("log", base=e)),
        ("per log unit|per 1 log|log-transformed", Comparison("log")),
        ("per 5 decrease|per 5 drop|per -5|per 5 units lower|5-unit decrease", Comparison("per", amount=-5)),
        ("per 1 g/L decrease|for each g/L fall in albumin", Comparison("per", amount=-1, unit="g/l")),
        ("per decade|per 10-year increase in age|per 10 years of age|age (per 10 years)|/10 years", None),
        ("per 10 above 60|per 10 units over 60|per 10 >60", Comparison("per", amount=10, above=60)),
        ("per 10 below 60|per 10 decrease below 60", Comparison("per", amount=-10, below=60)),
        ("per 50 x10^9/L|per 50 x10⁹/L", Comparison("per", amount=50, unit="x10^9/l")),
        ("per 10%|per 10 % increase", Comparison("per", amount=10, unit="%")),
        ("per quartile|per quartile increase|per increasing quartile", Comparison("per-quantile", groups=4)),
        ("per stage|per 1 stage increase", Comparison("per-state", unit="stage")),
    ],
)
def test_each_spelling_of_a_step_is_read_alike(spellings, meant):
    for text in spellings.split("|"):
        read = parse_comparison(text)
        assert read == meant if meant else (read.kind, read.amount, read.unit[:4]) == ("per", 10, "year"), text


@pytest.mark.parametrize(
    ("spellings", "meant"),
    [
        ("Q4 vs Q1|highest vs lowest quartile|4th vs 1st quartile|Quartile 4 vs quartile 1", (4, (4,), (1,))),
        ("top vs bottom tertile|tertile 3 vs 1|T3 vs T1 (tertiles)", (3, (3,), (1,))),
        ("above vs below median|>median vs <=median|above the median vs below the median", (2, (2,), (1,))),
        ("Q1 vs Q2-Q4|lowest quartile vs rest|lowest vs upper three quartiles", (4, (1,), (2, 3, 4))),
        ("T3 vs T1|Q3 vs Q1|top tertile vs never", (0, (), ())),
    ],
)
def test_quantile_groups_are_read_only_where_their_number_is_certain(spellings, meant):
    for text in spellings.split("|"):
        read = parse_comparison(text)
        assert (read.groups, read.exposed_groups, read.reference_groups) == meant, text


@pytest.mark.parametrize(
    "same",
    [
        {"per doubling": 2, "per ln": e, "per 10-fold": 10, "per halving": 0.5},
        {"per 1 g/dL": 2, "per 10 g/L decrease": 0.5, "per SD (0.5 g/dL)": 2**0.5},
        {"per SD": 2, "per 2 SD decrease": 0.25},
        {"Q4 vs Q1": 2, "lowest vs highest quartile": 0.5},
        {"present vs absent": 2, "unexposed vs exposed": 0.5, "yes vs no": 2},
    ],
)
def test_pool_brings_like_steps_to_one_scale(tmp_path, same):
    (pooled,) = synthbn.pool(sheet(tmp_path, [("x", *row) for row in same.items()])).value.contrasts
    estimates = [member.estimate for member in pooled.members]
    assert estimates == pytest.approx(estimates[:1] * len(same))


@pytest.mark.parametrize(("top", "groups"), [(3, 0), (4, 4), (5, 5)])
def test_a_studys_highest_q_says_how_many_groups_it_has(tmp_path, top, groups):
    rows = "".join(f"Example,900,x,Q{q} vs Q1,OR,2,1.6,2.5\n" for q in range(2, top + 1))
    path = write(tmp_path / "s.csv", f"study,n,variable,comparison,measure,estimate,lower,upper\n{rows}")
    assert {finding.contrast.groups for finding in synthbn.ingest(path).value} == {groups}


def test_pool_keeps_unlike_steps_apart(tmp_path):
    unlike = ["per 1", "per 1 above 60", "per SD", "per IQR", "per log", "per ln", "per quartile", "per tertile"]
    unlike += ["Q4 vs Q1", "Q5 vs Q1", "ever vs never", "yes vs no"]
    assert len(synthbn.pool(sheet(tmp_path, [("x", text, 2) for text in unlike])).value.contrasts) == len(unlike)


@pytest.mark.parametrize(
    "pair", ["ever vs never", "exposed vs unexposed", "smokers vs non-smokers", "1 vs 0", "with vs without", "ever"]
)
def test_an_everyday_pair_needs_no_question(tmp_path, pair):
    """An odds ratio of 2, with 30% exposed and 10% overall, gives risks of 0.080 and 0.147."""
    path = model(tmp_path, [("smoking", pair, 2)] * 5, smoking=YES_NO)
    assert risks(path, "smoking") == pytest.approx({"No": 0.080, "Yes": 0.147}, abs=0.003)


@pytest.mark.parametrize(
    ("name", "pair"),
    [("smoking", "current vs never"), ("current_smoker", "ever vs never"), ("non_smoker", "ever vs never")],
)
def test_levels_that_may_mean_something_else_ask_and_each_answer_settles_it(tmp_path, name, pair):
    rows = [(name, pair, 2), (name, pair, 2), (name, "yes vs no", 2)]
    (question,) = questions(model(tmp_path, rows, **{name: YES_NO}))
    assert "values" in question.answers[0].keys and question.answers[-1].section == ("exclude",)
    for answer in (question.answers[0], question.answers[-1]):
        synthbn.answer(path := model(tmp_path, rows, **{name: YES_NO}), answer)
        assert risks(path, name) == pytest.approx({"No": 0.080, "Yes": 0.147}, abs=0.004)


def test_a_ranked_model_asks_rather_than_score_the_protected_as_worse(tmp_path):
    for pair, count in (("ever vs never", 1), ("daily vs rarely", 2)):
        path = model(tmp_path, [("statin", pair, 0.5)], "ranked", statin=YES_NO)
        for _ in range(count):
            (question,) = questions(path)
            synthbn.answer(path, question.answers[0])
        assert risks(path, "statin")["Yes"] < risks(path, "statin")["No"]


@pytest.mark.parametrize("states", ['[">=3.5", "<3.5"]', '["Yes", "No"]', '["High", "Low"]'])
def test_direction_on_states_that_run_downwards_asks(tmp_path, states):
    path = model(tmp_path, [], x=f"states = {states}")
    write(tmp_path / "s.csv", "study,n,variable,significant,direction\nExample A,700,x,yes,-\nExample B,400,x,yes,-\n")
    (question,) = questions(path)
    synthbn.answer(path, question.answers[0])
    more, less = risks(path, "x").values()
    assert more < less


def test_a_model_listed_by_risk_throughout_is_not_asked_what_plus_means(tmp_path):
    down = 'states = [">=20", "<20"]'
    path = model(tmp_path, [], size='states = ["<2", ">=2"]', er=down, pgr=down)
    rows = "study,n,variable,significant,direction\nExample,700,size,yes,+\nExample,700,er,yes,{}\n"
    write(tmp_path / "s.csv", rows.format("+"))
    assert risks(path, "er")["<20"] > risks(path, "er")[">=20"]
    write(tmp_path / "s.csv", rows.format("-"))
    assert [question.code for question in questions(path)] == ["which-plus"]


@pytest.mark.parametrize(
    ("typed", "unit", "factor", "same"),
    [
        ("per 1 xLLN", "xLLN", 3.5, "per 3.5 g/dL"),
        ("per 100 µmol/L", "µmol/L", 0.00665, "per 0.665 g/dL"),
        (">=1 vs <1 x LLN", "x LLN", 3.5, ">=3.5 vs <3.5"),
    ],
)
def test_an_unknown_unit_asks_and_is_then_converted(tmp_path, typed, unit, factor, same):
    path = model(tmp_path / "a", [("albumin", typed, 0.5)], albumin=BANDS)
    (question,) = questions(path)
    assert question.answers[0].keys == {"convert": {unit: FILL_IN}}
    synthbn.answer(path, replace(question.answers[0], keys={"convert": {unit: factor}}))
    plain = model(tmp_path / "b", [("albumin", same, 0.5)], albumin=BANDS)
    assert risks(path, "albumin") == pytest.approx(risks(plain, "albumin"), abs=1e-4)


@pytest.mark.parametrize(
    ("name", "typed"), [("albumin", "per log unit"), ("log albumin", "per 1"), ("logAlbumin", "per 1")]
)
def test_a_bare_log_asks_for_its_base(tmp_path, name, typed):
    path = model(tmp_path / "a", [(name, typed, 0.2)], albumin=BANDS)
    (question,) = questions(path)
    synthbn.answer(path, next(answer for answer in question.answers if answer.keys == {"log_base": 2}))
    plain = model(tmp_path / "b", [("albumin", "per doubling", 0.2)], albumin=BANDS)
    assert risks(path, "albumin") == pytest.approx(risks(plain, "albumin"))


def test_an_answer_that_is_still_to_be_filled_in_is_refused(tmp_path):
    path = model(tmp_path, [("albumin", "elevated", 2)], albumin=BANDS)
    synthbn.answer(path, questions(path)[0].answers[0])
    assert [problem.code for problem in questions(path)] == ["missing-key"]


def test_all_questions_come_at_once_and_their_answers_go_together(tmp_path):
    rows = [("a", "per log", 2), ("a", "elevated", 2), ("a", "per 1 xULN", 2), ("a", ">4", 2), ("b", "per log", 2)]
    rows += [("c", "daily vs rarely", 2), ("c", "weekly vs rarely", 2), ("c", "oral vs topical", 2), ("d", "", 2)]
    path = model(tmp_path, rows, a=BANDS, b=BANDS, c=YES_NO, d=YES_NO)
    asked = questions(path)
    kinds = ["which-log", "unknown-unit", "which-way", *["lone-level", "unmatched-levels"] * 2]
    assert sorted(question.code for question in asked) == sorted(kinds)
    synthbn.answer(path, *(next(a for a in question.answers if FILL_IN not in str(a)) for question in asked))
    for name in "abcd":
        lowest, *_, highest = risks(path, name).values()
        assert lowest < highest


UP = "per 1|per 5 g/L|per SD|per IQR|per doubling|per ln|per log|Q4 vs Q1|per tertile|above vs below median|increasing"
UP += "|p for trend|>=3.5 vs <3.5|high vs low|elevated|per 1 above 3|per 1 xULN|per stage|3.5 or more vs less than 3.5|"
DOWN = "per 1 decrease|per SD decrease|per halving|Q1 vs Q4|decreasing|<3 vs >=4|low vs normal|low|per 1 below 4|per -1"
SCALES = [
    (["<3", "3 to <4", ">=4"], 'unit = "g/dL"', UP, DOWN),
    (["<3.5", ">=3.5"], 'unit = "g/dL"', UP, DOWN),
    (["Low", "High"], "", UP, DOWN),
    (["I", "II", "III"], "", "per stage|3 vs 1|stage III vs I-II|III|increasing|late vs early|", "I vs III|1-2 vs 3"),
    (["No", "Yes"], "", "ever vs never|1 vs 0|x vs no x|current vs never|present|per 10|", "never vs ever|absent"),
]


@pytest.mark.parametrize("seed", range(30))
def test_clear_estimates_give_a_risk_that_runs_their_way_or_a_question(tmp_path, seed):
    rng = random.Random(seed)
    states, unit, up, down = rng.choice(SCALES)
    ways = dict.fromkeys(up.split("|"), 1) | dict.fromkeys(down.split("|"), -1)
    ratio, wordings = rng.choice([0.5, 2]), rng.sample(sorted(ways), rng.choice([1, 1, 2]))
    rows = [("x", text, ratio ** ways[text]) for text in wordings * 3]
    keys = f"states = {states[:: rng.choice([1, -1])]}\n{unit}"
    path = model(tmp_path, rows, rng.choice(["ranked", "effects"]), x=keys)
    for _ in range(2):  # the order of states can be judged only once the levels have their places
        try:
            synthbn.load(path)
        except InputError as refused:
            asked = [problem for problem in refused.problems if problem.level == "error"]
            answers = [next(a for a in question.answers if FILL_IN not in str(a)) for question in asked]
            if any("leave_out" in answer.keys or answer.section == ("exclude",) for answer in answers):
                return  # only a number from the user would keep these rows
            synthbn.answer(path, *answers)
    risk = risks(path, "x")
    assert (risk[states[-1]] / risk[states[0]]) ** (1 if ratio > 1 else -1) > 1.15, (rows, keys)


@pytest.mark.parametrize("typed", ["Yes vs No (ref)", "No (ref.) vs Yes", "No [Reference] versus Yes"])
def test_a_marked_reference_overrules_the_order(typed):
    assert parse_comparison(typed) == Comparison("levels", "Yes", "No")


@pytest.mark.parametrize(("typed", "meant"), [("1 g/dL", "per 1 g/dL"), ("T3 vs T1", "highest vs lowest tertile")])
def test_the_first_answer_is_the_likely_reading(tmp_path, typed, meant):
    path = model(tmp_path / "typed", [("x", typed, 2)], x=BANDS)
    (question,) = questions(path)
    synthbn.answer(path, question.answers[0])
    assert risks(path, "x") == pytest.approx(risks(model(tmp_path / "meant", [("x", meant, 2)], x=BANDS), "x"))
