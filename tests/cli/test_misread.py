"""Where a guess about a cohort would change the answer, there is a question whose answers lead to the right one."""

import shlex
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook
from openpyxl.styles import Font
from support import DATA, ROOT, write

import synthbn
from synthbn.files.cohort.column import Column
from synthbn.files.cohort.events import may_mark_no_event
from synthbn.files.cohort.time_columns import behaves_as_follow_up, is_headed_as_follow_up
from synthbn.files.table.reader import read_table, table_from_frame
from synthbn.model.problems import Log
from synthbn.validation.ties import tied_times

CASES = DATA / "cases"
GBSG = pd.read_csv(ROOT / "literature/breast/gbsg.csv")
FIT = ("--follow-up", "months", "--time-unit", "months", "--factor", "smoker", "-o", "m.toml")
IN_DAYS = {"outcome": "status", "follow_up": "rfstime", "follow_up_unit": "days"}
RANKED = '[outcome]\nname = "relapse"\nmethod = "ranked"\nweights = { size = 1 }\n'
SIZE = '[variables.size]\nstates = ["<=20", ">20"]\nunit = "mm"\n'


@pytest.fixture(scope="module")
def breast():
    return synthbn.load(ROOT / "literature/breast/effects.toml")


def questions(call, *arguments, **options):
    with pytest.raises(synthbn.InputError) as caught:
        call(*arguments, **options)
    return [problem for problem in caught.value.problems if problem.level == "error"]


def offered(result, flag):
    lines = (line for line in result.stderr.splitlines() if line.strip().startswith(flag))
    return [shlex.split(line, comments=True) for line in lines]


def learned(cohort, **options):
    return synthbn.learn(cohort, bootstrap=1, **options).value


def test_a_censoring_flag_is_not_taken_for_the_event(run):
    call = ("cox", CASES / "censoring_flag.csv", "--outcome", "CNSR", *FIT)
    answers = offered(run(*call, code=1), "--positive")
    assert answers == [["--positive", "0"], ["--positive", "1"]]
    assert "3.08" in run(*call, *answers[0]).stdout  # the hazard ratio that is stated with the case
    run("validate", "m.toml", call[1], "--outcome", "CNSR", "--follow-up", "months", "--horizon", 8, code=1)


@pytest.mark.parametrize(
    "header", ["Censored", "is_alive", "event-free", "RFS_CNSR", "survived", "No recurrence", "OSCENS", "pfscnsr"]
)
def test_these_headers_may_mark_no_event(header):
    assert may_mark_no_event(header)


@pytest.mark.parametrize("header", ["status", "died", "census", "Disease-free survival event", "survival status"])
def test_these_headers_mark_the_event(header):
    assert not may_mark_no_event(header)


def test_one_value_is_not_both_the_event_and_censoring(breast):
    assert questions(synthbn.validate, breast, GBSG, **IN_DAYS, censored="1")[0].code == "which-event"


def test_death_is_not_taken_for_censoring(breast):
    cohort = GBSG.assign(status=GBSG.status.map({0: "died", 1: "relapse"}))
    assert questions(synthbn.validate, breast, cohort, **IN_DAYS, positive="relapse")[0].code == "which-competing"


@pytest.mark.parametrize(("event", "other"), [("rec", "nmrec"), ("nmrec", "rec"), ("cancer death", "cardiac death")])
def test_a_label_that_is_only_like_the_event_is_another_value(run, event, other):
    cohort = pd.read_csv(CASES / "similar_labels.csv")
    fit = {"outcome": "status", "follow_up": "months", "time_unit": "months", "factors": ["smoker"]}
    plain = synthbn.cox(cohort.assign(status=(cohort.status == "rec") * 1), **fit)
    cohort = cohort.replace({"rec": event, "nmrec": other})
    assert synthbn.cox(cohort, **fit, positive=event, censored=["censor"], competing="censor").rows == plain.rows


def test_an_id_on_the_first_row_only_gets_a_question(run, run_json):
    call = ("validate", CASES / "id_on_first_row.toml", CASES / "id_on_first_row.csv", "--outcome", "outcome")
    (answer,) = offered(run(*call, code=1), "--id")
    assert run_json(*call, *answer)["n"] == 9


@pytest.mark.parametrize("sizes", [[10, 11], [-0.5, 10.25, 12.5, 3]])
def test_the_advice_for_a_number_beyond_the_bands_keeps_the_number(run, sizes):
    model, cohort = (CASES / "beyond_the_bands.toml").read_text(), pd.DataFrame({"size": [*sizes, None]})
    before = synthbn.predict(write(Path("m.toml"), model), cohort.tail(1)).value["risk"].item()
    (edit,) = [answer for problem in questions(synthbn.predict, "m.toml", cohort) for answer in problem.answers]
    write(Path("m.toml"), model.replace("[outcome]\n", f"{edit}\n[outcome]\n"))
    by_hand = 1 - 0.95 ** np.exp(0.25 * np.array(sizes))
    assert synthbn.predict("m.toml", cohort).value["risk"].tolist() == pytest.approx([*by_hand, before])
    assert synthbn.load("m.toml")["size"].states == ("0 to <4", "4 to <8", "8 to 10")


def test_the_advice_for_a_true_999_keeps_the_number(run):
    model = (CASES / "beyond_the_bands.toml").read_text().replace('"8 to 10"]', '">=8"]\ntypical=[2,6,9]')
    model, cohort = model.replace("0.25", "0.002"), pd.DataFrame({"size": [3, 999]})
    (edit,) = questions(synthbn.predict, write(Path("m.toml"), model), cohort)[0].answers
    write(Path("m.toml"), model.replace("[outcome]\n", f"{edit}\n[outcome]\n"))
    assert synthbn.predict("m.toml", cohort).value["risk"][1] == pytest.approx(1 - 0.95 ** np.exp(0.002 * 999))


@pytest.mark.parametrize("call", [synthbn.validate, synthbn.update])
@pytest.mark.parametrize("header", ["rfstime", "Length of follow-up", "x"])
def test_a_model_with_a_period_does_not_ignore_follow_up(breast, call, header):
    (question,) = questions(call, breast, GBSG.rename(columns={"rfstime": header}), outcome="status")
    assert [answer.value for answer in question.answers] == [header, "none"]


def test_the_user_may_say_that_there_is_no_follow_up(breast):
    without = synthbn.validate(breast, GBSG.drop(columns="rfstime"), outcome="status")
    assert synthbn.validate(breast, GBSG, outcome="status", follow_up="none").rows == without.rows


def test_follow_up_in_dates_is_not_ignored(run, breast):
    start = pd.Timestamp("2001-01-01")
    cohort = GBSG.assign(surgery=start, last_seen=start + pd.to_timedelta(GBSG.rfstime, "D")).drop(columns="rfstime")
    ((dates, _),) = [question.answers for question in questions(synthbn.validate, breast, cohort, outcome="status")]
    assert str(dates) == "start='surgery', end='last_seen'"
    from_dates = synthbn.validate(breast, cohort, outcome="status", start="surgery", end="last_seen")
    assert from_dates.rows == synthbn.validate(breast, GBSG, **IN_DAYS).rows


def test_a_factor_is_not_taken_for_unused_follow_up(run):
    model = (CASES / "beyond_the_bands.toml").read_text()
    write(Path("m.toml"), model.replace("[outcome]\n", 'column = "time since diagnosis"\n[outcome]\n'))
    cohort = pd.DataFrame({"time since diagnosis": [1, 2, 5, 9], "relapse": [0, 1, 0, 1]})
    assert synthbn.validate("m.toml", cohort, outcome="relapse").value.to_json()["auc"]["estimate"] == 0.75


@pytest.mark.parametrize("longest", [6, 8, 12, 33, 87])
def test_follow_up_of_unstated_unit_gets_a_question(breast, longest):
    cohort = GBSG.assign(rfstime=GBSG.rfstime / GBSG.rfstime.max() * longest)
    (question,) = questions(synthbn.update, breast, cohort, outcome="status", follow_up="rfstime")
    assert question.code == "follow-up-unit" and "months" in [answer.value for answer in question.answers]


@pytest.mark.parametrize(
    ("factor", "numbers"),
    [("size", GBSG["size"] / 10), ("age", GBSG.age * 12), ("er", (GBSG.er >= 10) * 1)],
    ids=["cm", "months", "codes"],
)
def test_numbers_that_all_fall_in_one_open_band_get_a_question(breast, factor, numbers):
    for cohort in (GBSG.assign(**{factor: numbers}), GBSG.assign(**{factor: numbers}).sample(25, random_state=0)):
        (question,) = questions(synthbn.predict, breast, cohort)
        assert (question.code, question.answers[0].value) == ("one-band", factor)
        assert len(synthbn.predict(breast, cohort, as_typed=[factor]).value) == len(cohort)
    assert questions(synthbn.validate, breast, cohort, **IN_DAYS)[0].code == "one-band"


def test_a_unit_in_the_header_settles_it_and_an_older_cohort_needs_no_answer(breast):
    right = synthbn.predict(breast, GBSG).value["risk"]
    in_cm = GBSG.assign(**{"size (cm)": GBSG["size"] / 10}).drop(columns="size")
    assert synthbn.predict(breast, in_cm).value["risk"].tolist() == pytest.approx(right.tolist())
    older = GBSG.age > 55
    assert synthbn.predict(breast, GBSG[older]).value["risk"].tolist() == pytest.approx(right[older].tolist())


def test_reference_patients_get_the_same_questions(run):
    model = write(Path("m.toml"), f'reference = "patients.csv"\n{RANKED}{SIZE}')
    GBSG.assign(size=GBSG["size"] / 10).to_csv("patients.csv", index=False)
    (edit,) = questions(synthbn.load, model)[0].answers
    assert synthbn.load(write(model, f"{edit}\n{model.read_text()}"))["size"].table[0] > 0.99
    GBSG.assign(pid=GBSG.pid.where(GBSG.index % 2 == 0)).to_csv("patients.csv", index=False)
    assert questions(synthbn.load, model)[0].code == "blank-id"


@pytest.mark.parametrize("header", ["Length of follow-up", "Overall survival", "Person-years", "Months of disease"])
def test_learn_leaves_out_follow_up(header):
    cohort = GBSG[["grade", "nodes", "rfstime", "status"]].rename(columns={"rfstime": header})
    assert {factor.name for factor in learned(cohort, outcomes="status").factors} == {"grade", "nodes"}


def test_learn_asks_about_a_column_that_only_behaves_as_follow_up():
    cohort = GBSG[["grade", "rfstime", "status"]].rename(columns={"rfstime": "Dauer"})
    (question,) = questions(learned, cohort, outcomes="status")
    factors = [len(learned(cohort, outcomes="status", follow_up=answer.value).factors) for answer in question.answers]
    assert factors == [1, 2]


@pytest.mark.parametrize(
    ("path", "outcome", "times"),
    [
        ("literature/breast/gbsg.csv", "status", {"rfstime"}),
        ("tests/data/rossi.csv", "arrest", {"week"}),
        ("tests/data/pbc.csv", "status", {"time"}),
    ],
)
def test_in_real_cohorts_only_the_times_behave_as_follow_up(path, outcome, times):
    cohort = pd.read_csv(ROOT / path)
    observed = (cohort[outcome] == cohort[outcome].max()).to_numpy(float)
    unnamed = {name: table_from_frame(pd.DataFrame({"x": cohort[name]}), "") for name in cohort if "id" not in name}
    assert {name for name, table in unnamed.items() if behaves_as_follow_up(Column(table, "x"), observed)} == times


@pytest.mark.parametrize("header", ["Age (years)", "pack years", "Duration of diabetes (years)", "5-FU dose"])
def test_these_headers_are_not_follow_up(header):
    assert not is_headed_as_follow_up(Column(table_from_frame(pd.DataFrame({header: range(20)}), ""), header))


@pytest.mark.parametrize(
    ("header", "states"), [("status", ("Remission", "Relapse")), ("status", (1, 2)), ("alive", ("Yes", "No"))]
)
def test_learn_asks_for_an_unclear_event(header, states):
    cohort = GBSG[["grade"]].assign(**{header: GBSG.status.map(dict(enumerate(states)))})
    (question,) = questions(learned, cohort, outcomes=header)
    assert {answer.value for answer in question.answers} == {f"{header}={state}" for state in states}
    assert learned(cohort, outcomes=f"{header}={states[1]}").outcome.states[-1] == str(states[1])


def test_a_network_whose_event_is_0_is_not_judged_against_1():
    cohort = GBSG[["nodes"]].assign(status=1 - GBSG.status)
    network = learned(cohort, outcomes="status=0")
    assert questions(synthbn.validate, network, cohort, outcome="status")[0].answers[0].value == "0"


@pytest.mark.parametrize(("name", "states"), [("alive", "yes, no"), ("status", "Relapse, Remission")])
def test_an_imported_network_with_an_unclear_event_gets_a_question(tmp_path, name, states):
    variable = f"variable {name} {{ type discrete [ 2 ] {{ {states} }}; }}"
    path = write(tmp_path / "n.bif", f"network n {{ }}\n{variable}\nprobability ( {name} ) {{ table 0.7, 0.3; }}\n")
    (question,) = questions(synthbn.load, path, target=name)
    assert [synthbn.load(path, target=answer.value).outcome.table[-1] for answer in question.answers] == [0.7, 0.3]


def test_times_that_differ_by_rounding_noise_are_ties():
    # By the rule of aeqSurv: a gap of at most 1.5e-8, as it is or as a share of the mean time.
    times = tied_times(np.array([0.1 + 0.2, 0.3, np.nan, 300.000001, 300, 300.001]))
    np.testing.assert_array_equal(times, [0.3, 0.3, np.nan, 300, 300, 300.001])
    cohort = pd.read_csv(DATA / "rossi.csv")
    noisy = cohort.assign(week=cohort.week + np.random.default_rng(0).normal(0, 1e-10, len(cohort)))
    fit = {"outcome": "arrest", "follow_up": "week", "time_unit": "weeks", "factors": ["fin"]}
    assert synthbn.cox(noisy, **fit).rows[0] == pytest.approx(synthbn.cox(cohort, **fit).rows[0])


def test_days_with_a_point_for_thousands_are_not_read_as_decimals(breast):
    cohort = GBSG.assign(rfstime=[f"{days:,}".replace(",", ".") for days in GBSG.rfstime])
    assert "thousands" in questions(synthbn.validate, breast, cohort, **IN_DAYS)[0].message


def test_a_row_that_lost_a_cell_is_not_read_under_the_wrong_names(run):
    model, rows = write(Path("m.toml"), RANKED + SIZE), "age,size,weight\n" + "50,10,70\n60,30,80\n" * 10
    assert questions(synthbn.predict, model, write(Path("c.csv"), rows + "10,70\n"))[0].code == "odd-row"
    risk = synthbn.predict(model, write(Path("c.csv"), rows + ",10,70\n")).value["risk"]
    assert risk[20] == risk[0] < risk[1]


def test_hidden_and_struck_patients_get_a_question(run, run_json):
    book = Workbook()
    for row in [("size", "relapse"), *[(10, 0), (30, 1), (30, 0), (10, 1)] * 3]:
        book.active.append(row)
    book.active.row_dimensions[3].hidden = book.active.row_dimensions[4].hidden = True
    book.active["A6"].font = Font(strike=True)
    book.save("clinic.xlsx")
    call = ("validate", write(Path("m.toml"), RANKED + SIZE), "clinic.xlsx", "--outcome", "relapse")
    counts = {answer[1]: run_json(*call, *answer)["n"] for answer in offered(run(*call, code=1), "--skip-rows")}
    assert counts == {"both": 9, "none": 12, "struck": 11, "hidden": 10}


def test_a_strict_workbook_is_read_as_it_shows(tmp_path):
    book = Workbook()
    for row in [("id", "share"), (1, 0.35)]:
        book.active.append(row)
    book.active["B2"].number_format = "0%"
    book.save(tmp_path / "usual.xlsx")
    with ZipFile(tmp_path / "usual.xlsx") as usual, ZipFile(tmp_path / "strict.xlsx", "w") as strict:
        for name in usual.namelist():
            part = usual.read(name)
            for kind in (b"spreadsheetml", b"officeDocument"):
                part = part.replace(b"schemas.openxmlformats.org/%s/2006" % kind, b"purl.oclc.org/ooxml/" + kind)
            strict.writestr(name, part)
    assert read_table(tmp_path / "strict.xlsx", Log()).cells("share").tolist() == ["35%"]


def test_many_short_rows_are_read_only_if_no_value_can_have_shifted(run):
    model = write(Path("m.toml"), RANKED + SIZE)
    shifted = write(Path("c.csv"), "age,size,weight\n" + "50,10,70\n10,70\n" * 10)
    assert questions(synthbn.predict, model, shifted)[0].code == "shifted-row"
    assert questions(synthbn.scenario, model, shifted)[0].code == "shifted-row"
    trimmed = write(Path("c.csv"), "age,size,remark\n" + "50,10,seen twice\n60,30\n" * 10)
    risk = synthbn.predict(model, trimmed).value["risk"]
    assert risk[0] < risk[1]


def test_an_update_with_no_event_is_refused_where_the_blanks_may_be_the_events(breast):
    none = GBSG.drop(columns="rfstime").assign(status=GBSG.status.where(GBSG.status == 0))
    assert questions(synthbn.update, breast, none, outcome="status")[0].code == "no-events"


def test_a_network_learned_with_no_outcome_gives_no_risk_until_it_is_confirmed(run):
    cohort = pd.DataFrame({"sex": ["F"] * 40 + ["M"] * 40, "result": ["Ill"] * 35 + ["Well"] * 40 + ["Ill"] * 5})
    network = learned(cohort)
    for target in (None, "result"):
        (question,) = questions(synthbn.predict, network, cohort, target=target)
        assert [answer.value for answer in question.answers] == ["result=Ill", "result=Well"]
    synthbn.export(network, "n.bif")
    assert [questions(synthbn.scenario, each)[0].code for each in (network, "n.bif")] == ["which-outcome"] * 2
    assert questions(synthbn.validate, network, cohort, outcome="result", positive="Ill")[0].code == "which-outcome"
    assert synthbn.predict(network, cohort, target="result=Ill").value["risk"][0] == pytest.approx(35 / 40, abs=0.03)


def test_other_takes_rare_values_but_no_slip_code_or_common_value():
    groups = ["White"] * 40 + ["South Asian"] * 30 + ["Roma", "Inuit", "Maori"] * 2
    cohort = pd.DataFrame({"group": groups, "died": [0, 1] * 38})
    network = learned(cohort, outcomes=["died"])
    assert len(synthbn.predict(network, cohort).value) == 76
    for values in (["Whtie"], ["Whit"], ["W"], ["south-asian"], ["South Asain"], ["2"], ["Caucasian"] * 5):
        assert questions(synthbn.predict, network, pd.DataFrame({"group": values}))[0].code == "bad-cell"
    assert questions(synthbn.scenario, network, given={"group": "Whtie"})[0].code == "not-a-state"


@pytest.mark.parametrize("timed", [0, 1])
def test_follow_up_that_is_filled_for_one_outcome_only_is_refused(breast, timed):
    cohort = GBSG.assign(rfstime=GBSG.rfstime.where(GBSG.status == timed))
    assert questions(synthbn.validate, breast, cohort, **IN_DAYS)[0].code == "one-sided-follow-up"
    fit = {"outcome": "status", "follow_up": "rfstime", "time_unit": "days", "factors": ["age"]}
    assert questions(synthbn.cox, cohort, **fit)[0].code == "one-sided-follow-up"


@pytest.mark.parametrize("header", ["Hosp No", "study_no", "case", "Pt #", "Name"])
def test_an_id_on_first_rows_only_is_known_under_other_headers(breast, header):
    cohort = GBSG.drop(columns="pid").assign(**{header: [f"P{i}" if i % 3 == 0 else "" for i in GBSG.index]})
    assert questions(synthbn.validate, breast, cohort, **IN_DAYS)[0].code == "blank-id"


def test_remission_is_not_taken_for_relapse(breast):
    cohort, options = GBSG.assign(remission=1 - GBSG.status), IN_DAYS | {"outcome": "remission"}
    (question,) = questions(synthbn.validate, breast, cohort, **options)
    answered = synthbn.validate(breast, cohort, **options, positive=question.answers[0].value)
    assert answered.rows == synthbn.validate(breast, GBSG, **IN_DAYS).rows


def test_a_count_that_is_only_ever_0_or_1_gets_a_question(breast):
    assert questions(synthbn.predict, breast, GBSG.assign(nodes=(GBSG.nodes > 3) * 1))[0].code == "one-band"


@pytest.mark.parametrize("header", ["LTFU", "Ongoing", "Relapse (1=no)", "s (0 = relapse, 1 = none)", "x [0: dead]"])
def test_a_header_or_its_legend_may_say_that_1_is_no_event(header):
    assert may_mark_no_event(header)


@pytest.mark.parametrize("header", ["Status (0=alive, 1=dead)", "event (1=event, 0=censored)", "relapse (1=yes)"])
def test_a_legend_that_names_the_event_needs_no_question(header):
    assert not may_mark_no_event(header)


def test_a_censoring_flag_is_known_by_its_times_under_any_header(breast):
    flagged = GBSG.assign(status=1 - GBSG.status)
    (question,) = questions(synthbn.validate, breast, flagged, **IN_DAYS)
    fit = {"outcome": "status", "follow_up": "rfstime", "time_unit": "days", "factors": ["age"]}
    assert questions(synthbn.cox, flagged, **fit)[0].code == question.code == "which-event"
    answered = synthbn.cox(flagged, **fit, positive=question.answers[0].value)
    assert answered.rows == synthbn.cox(GBSG, **fit).rows


def test_an_update_asks_before_it_learns_the_opposite_of_the_model(breast):
    flagged = GBSG.drop(columns="rfstime").assign(status=1 - GBSG.status)
    assert questions(synthbn.update, breast, flagged, outcome="status")[0].code == "which-event"


def test_an_outcome_that_is_typed_only_for_the_events_is_refused(breast):
    cohort = GBSG.assign(status=GBSG.status.where(GBSG.status == 1))
    assert questions(synthbn.validate, breast, cohort, **IN_DAYS)[0].code == "one-sided-outcome"


def test_another_word_for_relapse_is_not_taken_for_no_event(breast):
    words = np.where(GBSG.status, np.where(GBSG.index % 2, "Relapse", "Recurrence"), "Well")
    cohort = GBSG.drop(columns="rfstime").assign(status=words)
    assert questions(synthbn.validate, breast, cohort, outcome="status", positive="Relapse")[0].code == "bad-cell"
    cohort = GBSG.assign(status=np.where(GBSG.status, "Relapse", "Metastasis"))
    assert questions(synthbn.validate, breast, cohort, **IN_DAYS, positive="Relapse")[0].code == "which-competing"


@pytest.mark.parametrize("first", [0, 1])
def test_the_numbers_of_bands_are_not_taken_for_counts(breast, first):
    cohort = GBSG.assign(nodes=np.digitize(GBSG.nodes, [1, 4, 10]) + first)
    assert questions(synthbn.predict, breast, cohort)[0].code == "one-band"
    assert len(synthbn.predict(breast, cohort, as_typed=["nodes"]).value) == len(GBSG)
