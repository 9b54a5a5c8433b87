from collections import defaultdict
from itertools import product

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from synthbn.model.problems import Log
from synthbn.model.timeline import Duration
from synthbn.model.variable import UNKNOWN
from synthbn.validation.characteristics import Grouping, withheld
from synthbn.validation.follow_up import FollowUp
from synthbn.validation.summary import Prediction, assess
from synthbn.validation.thresholds import even_thresholds, threshold_grid


def cohort(size=300):
    rng = np.random.default_rng(3)
    risk = rng.integers(1, 90, size) / 100
    return risk, rng.random(size) < risk, rng.integers(2, size=size)


def judged(risk, event, codes, follow_up=None):
    model = Prediction("A", risk, True, 0.5, risk > 1)
    factors = [Grouping("site", ("a", "b", "c"), codes)]
    return assess(
        [model], 1.0 * event, np.arange(len(risk)), Log(), threshold=None, follow_up=follow_up, factors=factors
    )


@pytest.mark.parametrize(("size", "most"), [(2, 30), (3, 24)])
def test_no_small_count_follows_from_what_is_shown_and_the_total(size, most):
    """By enumeration: every column that could have been published in the same way."""
    alike = defaultdict(list)
    for counts in product(range(most + 1), repeat=size):
        if 0 < sum(counts) <= most:
            hidden = withheld([[count, 50] for count in counts])
            alike[sum(counts), *(None if i in hidden else count for i, count in enumerate(counts))].append(counts)
    for (_, *shown), columns in alike.items():
        assert all(count is None or count >= 5 for count in shown)
        for possible in map(set, zip(*columns, strict=True)):
            assert len(possible) > 1 or min(possible) >= 5, columns


def test_no_small_count_follows_even_if_each_states_total_is_known():
    alike = defaultdict(set)
    for a, b, c, d in product(range(13), repeat=4):
        margins = a + b, c + d, a + c, b + d
        if all(margins) and max(margins) <= 12 and withheld([[a, b], [c, d]]):
            alike[margins].add(a)
    assert len(alike) > 500
    assert all(len(possible) > 1 for possible in alike.values())


def test_only_as_many_rows_are_withheld_as_are_needed():
    assert withheld([[5, 6], [9, 80]]) == set()
    assert withheld([[40, 7], [9, 9], [19, 4]]) == {0, 2}


def test_a_subgroup_has_scikit_learns_auc_and_its_own_counts():
    risk, event, codes = cohort()
    groups = judged(risk, event, codes).models[0].subgroups
    assert [it.group for it in groups] == ["a", "b"]
    for code, it in enumerate(groups):
        who = codes == code
        assert (it.n, it.events) == (who.sum(), event[who].sum())
        assert it.auc.estimate == pytest.approx(roc_auc_score(event[who], risk[who]))
        assert it.observed_expected.estimate == pytest.approx(event[who].sum() / risk[who].sum())


def test_a_tiny_group_and_the_one_that_hides_it_give_away_no_count():
    risk, event, codes = cohort()
    codes[:] = 0
    codes[:3], codes[3:5] = 1, UNKNOWN
    a, b, unknown = judged(risk, event, codes).models[0].subgroups
    assert (b.n, b.events, b.auc.estimate) == (None, None, None)
    assert (a.n, a.events, a.observed_expected.estimate) == (None, None, None)
    assert a.auc.estimate == round(roc_auc_score(event[codes == 0], risk[codes == 0]), 2)
    assert unknown.n == 2


def test_a_censored_subgroup_is_judged_as_its_own_cohort_if_it_reaches_the_horizon():
    risk, event, codes = cohort()
    time = np.random.default_rng(4).random(300) * np.where(codes, 4, 10)
    follow_up, who = FollowUp(time, event, time < 0, Duration(5)), codes == 0
    a, b = judged(risk, event, codes, follow_up).models[0].subgroups
    alone = judged(risk[who], event[who], codes[who], follow_up.take(who)).models[0]
    assert a.auc.estimate == pytest.approx(alone.auc.estimate, abs=0.005)
    assert b.auc.estimate is None


def test_each_threshold_of_the_grid_equals_a_plain_count_even_at_a_tie():
    risk, event, codes = cohort()
    model = judged(risk, event, codes).models[0]
    *grid, last = threshold_grid(model.roc, model.rate, even_thresholds(model.rate))
    assert (last.threshold, last.positive, last.ppv) == (pytest.approx(risk.max() + 0.01), 0, None)
    for it in grid:
        called = risk >= it.threshold
        expected = called.mean(), called[event].mean(), (~called)[~event].mean(), event[called].mean()
        assert (it.positive, it.sensitivity, it.specificity, it.ppv) == pytest.approx(expected)
        assert it.npv == (pytest.approx((~event)[~called].mean()) if not called.all() else None)
