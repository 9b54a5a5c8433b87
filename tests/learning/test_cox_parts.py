import numpy as np
import pytest

from synthbn.methods.cox.fitting.baseline import ExactBaseline, shared_baseline
from synthbn.methods.cox.fitting.factors import closed_bands
from synthbn.model.timeline import Timeline
from synthbn.model.variable import Variable


@pytest.mark.parametrize("seed", range(40))
def test_bands_hold_every_number_and_their_own_typical_values(seed):
    random = np.random.default_rng(seed)
    numbers = random.lognormal(size=random.integers(14, 400)) - random.choice([0, 2, -1000])
    numbers = numbers.round(random.integers(1, 4)) * 10.0 ** random.integers(-4, 7)
    states, typical = closed_bands(numbers)
    variable = Variable("x", states)
    assert len(states) > 1
    assert not list(variable.faults())
    assert set(variable.locate(numbers)) == set(range(len(states)))
    assert variable.locate(np.array(typical)).tolist() == list(range(len(typical)))


def test_one_extreme_patient_shows_in_no_edge():
    numbers = np.arange(40.0, 80.0)
    outer_bands = {closed_bands(np.append(numbers, extreme))[0][-1] for extreme in (170, 230, 301, 390)}
    assert outer_bands == {"75 to 400"}


@pytest.mark.parametrize(("size", "decimals"), [(12, 3), (60, 0), (200, 3), (3000, 0), (3000, 4)])
def test_a_baseline_has_five_events_to_a_step_and_the_error_that_it_states(size, decimals):
    """Against Nelson and Aalen's estimator, for patients who are all alike."""
    time = np.sort(np.random.default_rng(size).exponential(8, size).round(decimals))
    event_times = time[time < 10]
    hazard = np.cumsum(1 / (size - np.arange(len(event_times))))
    baseline = shared_baseline(ExactBaseline(event_times, hazard, np.ones(1)), np.minimum(time, 10))
    events = np.diff(np.searchsorted(event_times, baseline.times, side="right"), prepend=0)
    assert all(events[:-1] >= 5)
    assert events[-1] >= 5 or baseline.hazard[-1] == baseline.hazard[-2]
    timeline = Timeline("years", baseline.times, np.exp(-baseline.hazard), (), baseline.between)
    for horizon in range(1, 10):
        exact = np.exp(-np.append(0, hazard)[np.sum(event_times <= horizon)])
        assert abs(np.exp(-timeline.hazard(horizon)) - exact) <= baseline.error + 1e-9
    assert size < 200 or baseline.error <= 0.01
