from itertools import product

import numpy as np
import pytest

from synthbn.methods.shared.factors import shown_counts
from synthbn.model.problems import Log
from synthbn.model.timeline import Duration
from synthbn.validation.characteristics import Grouping
from synthbn.validation.cut_points import cut_points
from synthbn.validation.follow_up import FollowUp
from synthbn.validation.summary import Prediction, assess


def judged(risk, event, threshold=0.3, log=None, **options):
    model = Prediction("A", risk, True, threshold, risk > 1)
    return assess([model], 1.0 * event, np.arange(len(risk)), log or Log(), threshold=None, **options)


@pytest.mark.parametrize("seed", range(20))
def test_cuts_are_five_patients_apart_and_hold_the_threshold(seed):
    rng = np.random.default_rng(seed)
    risk = rng.random(rng.integers(12, 900)).round(rng.integers(1, 9)) * rng.choice([1, 0.1, 0.001])
    threshold = round(float(np.median(risk)), 12)
    cuts = cut_points(risk, threshold)
    assert threshold in cuts
    assert -np.diff([*((risk.round(12) >= cut).sum() for cut in cuts), 0]).max() >= 5


def test_a_cut_does_not_give_back_the_state_that_a_table_merged():
    codes = np.repeat([0, 1, 2], [60, 2, 40])
    risk, event = np.array([0.1, 0.2, 0.5])[codes], np.arange(102) % 2 == 0
    assessment = judged(risk, event, factors=[Grouping("stage", ("I", "II", "III"), codes)])
    assert [row.patients for row in assessment.characteristics] == [62, 40]
    assert [int((risk >= cut).sum()) for cut in assessment.models[0].cuts] == [102, 40]


def test_a_few_patients_beyond_the_threshold_are_no_group_and_draw_a_private_warning():
    risk, log = np.repeat([0.1, 0.9], [60, 2]), Log()
    (model,) = judged(risk, np.arange(62) % 2 == 0, log=log).models
    assert [group.patients for group in model.calibration.groups] == [62]
    assert {note.code for note in set(log.problems) - set(log.shareable)} == {"few-beyond-threshold"}


def test_a_few_censored_patients_follow_from_no_count():
    rng = np.random.default_rng(0)
    risk, event = rng.random(200), np.arange(200) < 80
    time = np.where(np.arange(200) < 82, rng.uniform(0, 5, 200), 6.0)
    follow_up = FollowUp(time, event, time < 0, Duration(5))
    assessment = judged(risk, event, follow_up=follow_up)
    assert assessment.flow.outcomes == {"event": 80, "no_event_seen": 120}
    assert {curve.at_risk[-1] for curve in assessment.models[0].curves} == {None}
    assert assessment.to_json()["censored_before_horizon"] == 2


def test_shown_counts_keep_their_total_and_are_never_small():
    for *counts, unknown in product([0, 1, 4, 5, 7, 40], repeat=4):
        shown = shown_counts(np.array(counts), unknown)
        if shown is None:
            assert sum(counts) < 15
            continue
        assert shown.sum() == sum(counts) + (unknown if unknown < 5 else 0)
        assert all(after >= 5 if before else after == 0 for before, after in zip(counts, shown, strict=True))
        assert unknown or {1, 4} & set(counts) or shown.tolist() == counts
