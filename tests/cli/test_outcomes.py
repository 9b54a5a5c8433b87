"""A sheet with several outcomes. The studies are made up."""

import random

import pytest

import synthbn
from synthbn.model.outcome_names import is_good_event, outcome_key
from synthbn.model.problems import InputError

HEADER = "study,n,variable,comparison,outcome,measure,estimate,lower,upper,significant,direction\n"
TWO = [
    ("A", "OS", 1.5, 1.0, 2.25),
    ("B", "overall survival", 1.5, 1.0, 2.25),
    ("B", "PFS", 3, 2.25, 4),
    ("C", "PFS", 3, 2, 4.5),
]


def sheet(folder, rows, measure="HR", name="studies.csv", more=""):
    lines = [f"Example {s},200,marker,positive vs negative,{o},{measure},{e},{lo},{hi},,\n" for s, o, e, lo, hi in rows]
    (folder / name).write_text(HEADER + "".join(lines) + more)
    return folder / name


def model(folder, keys="", name="death", method="effects"):
    risk = "risk = 0.2" if method == "effects" else ""
    (folder / "model.toml").write_text(
        'evidence = "studies.csv"\n[variables.marker]\nstates = ["negative", "positive"]\nprevalence = [0.5, 0.5]\n'
        f'[outcome]\nname = "{name}"\nmethod = "{method}"\n{risk}\n{keys}\n'
    )
    return folder / "model.toml"


def questions(call, *arguments, **options):
    with pytest.raises(InputError) as raised:
        call(*arguments, **options)
    return [problem for problem in raised.value.problems if problem.level == "error"]


def effect(path):
    return synthbn.load(path).evidence.fit.effects[0]


def five(outcome, ratio):
    return [(f"{outcome} {study}", outcome, ratio, ratio / 1.25, ratio * 1.25) for study in "ABCDE"]


def test_pool_keeps_outcomes_apart(tmp_path, run_json):
    """By hand: the inverse-variance mean of two equal ratios."""
    path = sheet(tmp_path, TWO)
    got = {row["outcome"]: [row["estimate"], row["lower"], row["upper"]] for row in run_json("pool", path)}
    assert got["OS"] == pytest.approx([1.5, 1.126, 1.998], abs=1e-3)
    assert got["PFS"] == pytest.approx([3, 2.373, 3.793], abs=1e-3)
    [mixed] = run_json("pool", path, "--mix-outcomes")
    assert (mixed["outcome"], mixed["studies"]) == ("OS + PFS", 3)
    assert [row["studies"] for row in run_json("pool", model(tmp_path, 'studied_as = ["os", "PFS"]'))] == [3]


@pytest.mark.parametrize(
    "labels",
    [
        ("OS", "Overall  Survival", "overall survival (OS)", "O.S."),
        ("RFS", "relapse-free survival", "Recurrence free survival"),
        ("death or LT", "LT or death", "death/liver transplantation"),
        ("re-admission", "Readmissions"),
    ],
)
def test_spellings_of_one_outcome(labels):
    assert len(set(map(outcome_key, labels))) == 1


def test_near_labels_are_not_one():
    labels = ["death", "liver death", "death or LT", "OS", "OS (first 5 years)", "30-day death", "90-day death", "DFS"]
    assert len(set(map(outcome_key, labels))) == len(labels)


def test_good_events():
    assert all(map(is_good_event, ["UDCA response", "Remission", "pCR", "responders"]))
    assert not any(map(is_good_event, ["non-response", "nonresponse", "loss of response", "OS", "poor outcome"]))


@pytest.mark.parametrize("method", ["effects", "ranked"])
def test_a_model_asks_once_and_each_answer_settles_it(tmp_path, method):
    sheet(tmp_path, [("A", "OS", 2, 1.25, 3.2), *TWO[1:], ("D", "liver death", 2, 1, 4)])
    [question] = questions(synthbn.load, model(tmp_path, method=method))
    assert '"OS" (2 rows), "liver death" (1 row); "PFS" (2 rows)' in question.message
    used = []
    for answer in question.answers:
        synthbn.answer(path := model(tmp_path, method=method), answer)
        used.append(len(synthbn.load(path).evidence.findings))
    assert used == [3, 2, 2, 5]


@pytest.mark.parametrize("keys", ['studied_as = "OS"', '[filter]\noutcome = "OS"', '[exclude]\noutcome = "PFS"'])
def test_ways_to_choose(tmp_path, keys):
    sheet(tmp_path, TWO)
    evidence = synthbn.load(model(tmp_path, keys)).evidence
    assert ([f.estimate for f in evidence.findings], len(evidence.left_out)) == ([1.5, 1.5], 2)


def test_other_rows_raise_no_question(tmp_path):
    sheet(tmp_path, TWO[:2], more="Example C,200,stage,high vs low,PFS,HR,2,1,4,,\n")
    assert len(synthbn.load(model(tmp_path)).evidence.findings) == 2


def test_a_label_that_the_sheet_lacks(tmp_path):
    sheet(tmp_path, five("relapse", 2))
    [error] = questions(synthbn.load, model(tmp_path, 'studied_as = "relaps"'))
    assert 'did you mean "relapse"' in error.fix


def test_an_outcome_typed_once_and_a_blank_one(tmp_path):
    path = sheet(tmp_path, TWO[:1], more=",,stage,high vs low,,HR,2,1,4,,\nExample B,90,marker,,PFS,,,,,no,\n")
    assert [f.outcome for f in synthbn.ingest(path).value] == ["OS", "OS", "PFS"]
    sheet(tmp_path, [*TWO, ("D", "", 2, 1, 4)])
    assert [question.code for question in questions(synthbn.pool, path)] == ["blank-outcome"]
    [question] = questions(synthbn.load, model(tmp_path, 'studied_as = "OS"'))
    for answer, rows in zip(question.answers, (3, 2), strict=True):
        synthbn.answer(path := model(tmp_path, 'studied_as = "OS"'), answer)
        assert len(synthbn.load(path).evidence.findings) == rows


def test_rank_shows_its_outcomes_and_takes_some(tmp_path, run_json):
    path = sheet(tmp_path, TWO)
    assert [(row["tested"], row["outcomes"]) for row in run_json("rank", path)] == [(3, "OS; PFS")]
    assert [row["tested"] for row in run_json("rank", path, "--outcome", "progression-free survival")] == [2]
    assert [error.code for error in questions(synthbn.rank, path, outcome="DFS")] == ["unknown-outcome"]


@pytest.mark.parametrize("seed", range(3))
def test_an_odds_ratio_for_the_opposite_is_the_inverse(tmp_path, seed):
    ratio = random.Random(seed).uniform(0.3, 3)
    sheet(tmp_path, five("death", 1 / ratio), "OR")
    expected = effect(model(tmp_path)).estimate
    sheet(tmp_path, five("remission", ratio), "OR")
    [question] = questions(synthbn.load, path := model(tmp_path))
    synthbn.answer(path, question.answers[0])
    assert effect(path).estimate == pytest.approx(expected, rel=1e-6)


def test_a_risk_ratio_for_the_opposite_asks(tmp_path):
    sheet(tmp_path, five("remission", 2), "RR")
    [question] = questions(synthbn.load, path := model(tmp_path, 'opposite = "remission"'))
    synthbn.answer(path, question.answers[0])
    assert effect(path).estimate == pytest.approx(0.5, rel=0.05)


def test_a_bare_direction_for_the_opposite_asks(tmp_path):
    sheet(tmp_path, [], more="".join(f"Example {study},200,marker,,remission,,,,,yes,+\n" for study in "ABC"))
    [question] = questions(synthbn.load, model(tmp_path, 'opposite = "remission"'))
    for answer, is_worse in zip(question.answers, (True, False), strict=True):
        synthbn.answer(path := model(tmp_path, 'opposite = "remission"'), answer)
        assert (effect(path).estimate > 1) == is_worse


def test_compare_never_pairs_two_outcomes(tmp_path):
    first = sheet(tmp_path, [TWO[0], TWO[2], TWO[3]], name="first.csv")
    second = sheet(tmp_path, [("A", "Overall survival", 1.5, 1.0, 2.25), TWO[1], ("C", "OS", 3, 2, 4.5)])
    result = synthbn.compare(first, second)
    assert len(result.value.pairs) == 1
    assert [(row["column"], row["first"], row["second"]) for row in result.rows] == [
        ("outcome", "PFS", "OS"),
        ("finding", "present (PFS)", "absent"),
        ("finding", "absent", "present (overall survival)"),
    ]


def test_a_related_outcome_alone_is_indirect_and_wide(tmp_path):
    sheet(tmp_path, five("DFS", 2.5), "OR")
    direct, indirect = (effect(model(tmp_path, f'{key} = "DFS"')) for key in ("studied_as", "related"))
    assert (direct.basis, indirect.basis) == ("estimates", "indirect")
    assert 1 < indirect.estimate < direct.estimate
    assert indirect.lower < direct.lower / 2 and indirect.upper > direct.upper


def test_many_related_studies_do_not_outvote_two_of_our_own(tmp_path):
    sheet(tmp_path, [*five("relapse", 1.0)[:2], *five("OS", 2.5), *five("os ", 2.5)], "OR")
    network = synthbn.load(model(tmp_path, 'studied_as = "relapse"\nrelated = "OS"', name="relapse"))
    assert network.evidence.fit.effects[0].estimate == pytest.approx(1, abs=0.1)
    assert not any(finding.disagrees for finding in network.evidence.fit.findings)


def test_only_an_effects_model_takes_related(tmp_path):
    sheet(tmp_path, TWO)
    [error] = questions(synthbn.load, model(tmp_path, 'related = "PFS"', method="ranked"))
    assert "related" in str(error)


def test_a_good_event_is_never_mixed_with_a_bad_one(tmp_path):
    path = sheet(tmp_path, [*five("death", 2), *five("response", 0.5)], "OR")
    assert [error.code for error in questions(synthbn.pool, path, mix_outcomes=True)] == ["opposite-outcome"]
    [question] = questions(synthbn.load, path := model(tmp_path, name="outcome"))
    synthbn.answer(path, question.answers[-1])
    assert [row["estimate"] for row in synthbn.pool(path).rows] == pytest.approx([2])


def test_what_is_typed_once_outlives_a_row_of_another_outcome(tmp_path):
    (tmp_path / "studies.csv").write_text(
        "study,n,risk of bias,variable,outcome,significant\n"
        "Example A,200,low,marker,PFS,no\nExample A,,,marker,OS,yes\n"
    )
    [finding] = synthbn.load(model(tmp_path, 'studied_as = "OS"', method="ranked")).evidence.findings
    assert (finding.n, finding.extra["risk of bias"]) == (200, "low")
