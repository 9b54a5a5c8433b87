"""Sheets whose right answer is known: by arithmetic, or because statsmodels fitted each study to simulated patients."""

import random
from math import exp, log, sqrt

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit
from support import BARRETTS, ROOT, write

import synthbn
from synthbn.methods.effects.projection import Truth, project

COLUMNS = "study,n,events,cohort,variable,comparison,significant,direction,measure,estimate,lower,upper"
SEX = '[variables.sex]\nstates = ["Female", "Male"]\nprevalence = [0.5, 0.5]\n'


def printed(study, ratio, se=0.1, variable="sex", comparison="Male vs Female", measure="OR", n=2000, cohort=""):
    ends = f"{ratio * exp(-1.96 * se)},{ratio * exp(1.96 * se)}"
    return f"{study},{n},,{cohort},{variable},{comparison},,,{measure},{ratio},{ends}"


def agreeing(ratio, count=8, **more):
    return [printed(f"Study {i}", ratio, **more) for i in range(count)]


@pytest.fixture
def fit(tmp_path):
    def fit(rows, variables=SEX, top="", outcome="risk = 0.2"):
        write(tmp_path / "s.csv", "\n".join([COLUMNS, *rows]))
        text = f'evidence = "s.csv"\n{top}\n{variables}\n[outcome]\nname = "y"\nmethod = "effects"\n{outcome}'
        return synthbn.load(write(tmp_path / "m.toml", text))

    return fit


def effects(network):
    return {(e.variable, e.state): e for e in network.evidence.fit.effects}


def male(network):
    return effects(network)["sex", "Male"]


def risk(network, **given):
    return synthbn.scenario(network, given=given).value[0].risk


def test_agreeing_studies_give_their_ratio_and_the_stated_overall_risk(fit):
    network = fit(agreeing(2))
    assert male(network).estimate == pytest.approx(2, rel=0.01)
    assert risk(network) == pytest.approx(0.2, abs=1e-9)


@pytest.mark.parametrize("measure", ["HR", "RR"])
def test_hazard_and_risk_ratios_are_not_read_as_odds_ratios_when_the_event_is_common(fit, measure):
    network = fit(agreeing(2, se=0.02, measure=measure), outcome="risk = 0.45")
    women, men = risk(network, sex="Female"), risk(network, sex="Male")
    assert (men / women if measure == "RR" else log(1 - men) / log(1 - women)) == pytest.approx(2, rel=0.01)


def test_a_reversed_reference_and_the_order_of_states_change_nothing(fit):
    expected = risk(fit(agreeing(2)), sex="Male")
    assert risk(fit(agreeing(0.5, comparison="female vs male")), sex="Male") == pytest.approx(expected, abs=1e-6)
    flipped = SEX.replace('"Female", "Male"', '"Male", "Female"')
    assert risk(fit(agreeing(2), flipped), sex="Male") == pytest.approx(expected, abs=1e-4)


def test_reports_on_the_same_patients_count_once_by_the_most_precise(fit):
    alone = fit([printed("A", 2, cohort="X"), printed("C", 1.5)])
    again = fit([printed("A", 2, cohort="X"), printed("B", 9, se=0.3, cohort="X", n=5000), printed("C", 1.5)])
    assert male(again).estimate == pytest.approx(male(alone).estimate, abs=1e-6)
    assert [row.study for row in again.evidence.left_out] == ["B"]


def test_an_inverted_row_is_listed_and_does_not_drag_the_fit(fit):
    network = fit([*agreeing(3), printed("Slip", 1 / 3)])
    assert male(network).estimate == pytest.approx(3, rel=0.02)
    assert [row.study for row in network.evidence.fit.findings if row.disagrees] == ["Slip"]


def test_a_registry_does_not_outvote_the_others(fit):
    network = fit([*agreeing(2, count=5, se=0.15), printed("Registry", 1.2, se=0.005, n=140_000)])
    assert male(network).estimate > sqrt(2 * 1.2)  # a fixed-effect pool would give 1.2


def test_studies_that_differ_widen_the_interval(fit):
    calm, noisy = fit(agreeing(2)), fit([printed(f"S{i}", 2 * exp(0.25 * (i - 3.5))) for i in range(8)])
    assert male(noisy).between_study_sd == pytest.approx(0.25 * np.std(range(8), ddof=1), rel=0.35)
    assert log(male(noisy).upper / male(noisy).lower) > 2 * log(male(calm).upper / male(calm).lower)


def test_results_printed_as_not_significant_pull_the_effect_down(fit):
    silent = [f"N{i},400,80,,sex,,no,,,,," for i in range(6)]
    alone, among = (male(fit([printed("A", 2.5, se=0.3), *rows])).estimate for rows in ([], silent))
    assert 1 < among < exp(1.96 * 0.25) < alone  # each silent study's SE is 2 / sqrt(400 x 0.2 x 0.8)


def test_votes_alone_give_the_effect_at_which_half_would_be_significant(fit):
    rows = [f"S{i},400,80,,sex,,{'yes,+' if i % 2 else 'no,'},,,," for i in range(60)]
    assert log(male(fit(rows)).estimate) == pytest.approx(1.96 * 0.256, abs=0.03)


def test_significant_with_no_direction_says_only_that_the_effect_is_not_small(fit):
    unsigned = [f"S{i},400,80,,sex,,yes,,,,," for i in range(6)]
    effect = male(fit(unsigned))
    assert effect.estimate == pytest.approx(1, abs=0.01)
    assert effect.upper > 4
    signed = [printed("A", 1.8, se=0.25)]
    assert male(fit(signed + unsigned)).estimate > male(fit(signed)).estimate


def test_a_variable_with_no_evidence_is_shown_as_such_with_no_effect_and_a_wide_interval(fit):
    effect = effects(fit(agreeing(2), SEX + '[variables.other]\nstates = ["a", "b"]'))["other", "b"]
    assert (effect.basis, effect.estimate) == ("no evidence", pytest.approx(1, abs=0.01))
    assert effect.upper > 3


def test_a_state_that_no_reference_patient_has_still_gets_its_effect(fit, tmp_path):
    write(tmp_path / "r.csv", "nodes\n" + "\n".join(str(1 + i % 8) for i in range(200)))
    rows = agreeing(2, se=0.05, variable="nodes", comparison="1-3 vs 0")
    network = fit(rows, '[variables.nodes]\nstates = ["0", "1-3", ">=4"]', top='reference = "r.csv"')
    assert effects(network)["nodes", "1-3"].estimate == pytest.approx(2, rel=0.05)


def test_own_cuts_per_unit_terms_and_omitted_confounders_recover_the_model_of_the_patients(fit, tmp_path):
    rng = np.random.default_rng(3)
    age = rng.normal(60, 10, 60_000).round()
    sex = rng.random(len(age)) < expit((age - 60) / 6)
    event = rng.random(len(age)) < expit(-1.8 + 0.06 * (age - 60) + 0.5 * sex)
    codings = [
        {("sex", "Male vs Female"): sex},  # confounded by age, so far above exp(0.5)
        {("age", "per 10"): age / 10},
        {("age", "<52 vs >=52"): age < 52, ("sex", "Female vs Male"): ~sex},
        {("age", ">=66 vs <66"): age >= 66},
    ]

    def regress(columns, rows):
        return sm.Logit(event[rows], sm.add_constant(np.column_stack(columns).astype(float)[rows])).fit(disp=0)

    rows = []
    for study in range(12):
        coding = codings[study % 4]
        found = regress(list(coding.values()), slice(study, None, 12))
        rows += [
            printed(f"S{study}", exp(b), se, *term)
            for term, b, se in zip(coding, found.params[1:], found.bse[1:], strict=True)
        ]
    pd.DataFrame({"age": age, "sex": np.where(sex, "Male", "Female")})[:3000].to_csv(tmp_path / "r.csv", index=False)
    variables = '[variables.age]\nstates = ["<55", "55 to <65", ">=65"]\n[variables.sex]\nstates = ["Female", "Male"]'
    network = fit(rows, variables, top='reference = "r.csv"', outcome=f"risk = {event.mean()}")
    for years in (45, 52, 60, 68, 75):
        for male in (0, 1):
            truth = -1.8 + 0.06 * (years - 60) + 0.5 * male
            assert logit(risk(network, age=years, sex=["Female", "Male"][male])) == pytest.approx(truth, abs=0.15)
    for state, band in {"<55": age < 55, "55 to <65": (age >= 55) & (age < 65), ">=65": age >= 65}.items():
        assert risk(network, age=state, sex="Male") == pytest.approx(event[band & sex].mean(), abs=0.02)
    assert risk(network, age=90, sex="Male") == risk(network, age=110, sex="Male")
    assert risk(network) == pytest.approx(event.mean(), abs=1e-9)
    assert risk(network, sex="Male") > risk(network, sex="Male", age=60)  # men are older here, and age is inferred


def test_the_order_of_a_real_sheets_rows_never_matters(tmp_path):
    synthbn.init(tmp_path, example="barretts")
    expected = synthbn.load(tmp_path / "effects.toml").equation.coefficients
    for name in ("studies.csv", "simulated_cohort.csv"):
        header, *rows = (tmp_path / name).read_text(encoding="utf-8").splitlines()
        random.Random(1).shuffle(rows)
        write(tmp_path / name, "\n".join([header, *rows]))
    assert synthbn.load(tmp_path / "effects.toml").equation.coefficients == pytest.approx(expected, abs=1e-6)


def test_barretts_effects_point_as_the_published_meta_analyses_do():
    network = synthbn.load(BARRETTS / "effects.toml")
    found = effects(network)
    assert 1.84 * 0.9 < found["sex", "Male"].estimate < 2.53 * 1.1  # published_pooled.csv, as are the next
    assert 1.09 < found["smoking", "Ex/Current"].estimate < 1.98
    assert 0.31 < 1 / found["statin", "No"].estimate < 0.73
    assert found["dysplasia", "HGD"].basis == "no evidence"
    evidence = network.evidence
    accounted = [row.place.row for row in (*evidence.fit.findings, *evidence.left_out)]
    assert sorted(accounted) == list(range(2, 96))  # each row is used, or listed with a reason


def test_the_breast_review_gives_the_known_order_of_risk():
    found = effects(synthbn.load(ROOT / "literature" / "breast" / "effects.toml"))
    assert 1 < found["nodes", "1-3"].lower < found["nodes", "4-9"].estimate < found["nodes", ">=10"].estimate
    assert all(found[key].lower > 1 for key in [("size", ">50"), ("grade", "3"), ("pgr", "Negative"), ("age", "<35")])


def test_more_unanimous_votes_mean_a_larger_effect(fit):
    found = [male(fit([f"S{i},200,20,,sex,,yes,+,,,," for i in range(count)])).estimate for count in (3, 10, 30)]
    assert exp(1.96 * 0.47) < found[0] < found[1] < found[2] < 100  # each study's SE is 2 / sqrt(200 x 0.1 x 0.9)


def test_two_studies_against_two_give_a_wide_interval_and_no_side_wins(fit):
    effect = male(fit([printed(f"S{i}", ratio, se=0.15) for i, ratio in enumerate([3, 3, 0.33, 0.34])]))
    assert effect.lower < 0.7 < 1.4 < effect.upper


@pytest.mark.parametrize("size", [5, 300])
def test_factors_that_always_go_together_in_the_reference_keep_their_own_effects(fit, tmp_path, size):
    write(tmp_path / "r.csv", "sex,y2\n" + "".join(["Male,Yes\n", "Female,No\n"][i % 2] for i in range(size)))
    rows = agreeing(1, count=4) + agreeing(4, count=4, variable="y2", comparison="Yes vs No")
    found = effects(fit(rows, SEX + '[variables.y2]\nstates = ["No", "Yes"]', top='reference = "r.csv"'))
    assert (found["sex", "Male"].estimate, found["y2", "Yes"].estimate) == pytest.approx((1, 4), rel=0.05)


def test_two_units_for_states_that_have_none_are_refused(fit):
    rows = [printed(unit, 1.3, variable="size", comparison=f"per {unit}") for unit in ("1 cm", "10 mm")]
    with pytest.raises(synthbn.InputError, match='gives "size" in "cm", "mm"'):
        fit(rows, '[variables.size]\nstates = ["<2", "2 to <5", ">=5"]')


def test_a_risk_ratio_is_not_imitated_at_an_event_rate_that_rules_it_out(fit):
    assert 2 < male(fit(agreeing(2, measure="RR"), outcome="risk = 0.9")).estimate < 6  # 3/4 against 3/8 is OR 5


def test_a_result_just_short_of_significance_keeps_its_direction(fit, tmp_path):
    fit(agreeing(2))
    write(
        tmp_path / "s.csv",
        "study,n,events,variable,p,direction\n" + "".join(f"S{i},400,80,sex,0.06,+\n" for i in range(10)),
    )
    assert log(male(synthbn.load(tmp_path / "m.toml")).estimate) == pytest.approx(1.88 * 0.256, abs=0.03)


def test_a_projection_does_not_respond_to_a_shift_that_the_intercept_undoes():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(500, 2))
    risks = expit(x.sum(axis=1))
    truth = Truth(risks, risks * (1 - risks), np.ones((500, 1)), np.full(500, 1 / 500))
    found = project(truth, np.c_[np.ones(500), x[:, 0]], "logit", None)
    assert found.jacobian == pytest.approx(0, abs=1e-9)  # else a large review's fit drifts without end
