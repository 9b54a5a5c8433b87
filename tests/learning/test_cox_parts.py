import numpy as np
import pytest

from synthbn.methods.cox.fitting.factors import closed_bands
from synthbn.methods.cox.fitting.model import MOST_STEPS, thinned
from synthbn.model.variable import Variable


@pytest.mark.parametrize("seed", range(40))
def test_bands_hold_every_number_and_their_own_typical_values(seed):
    random = np.random.default_rng(seed)
    numbers = random.lognormal(size=random.integers(7, 400)) - random.choice([0, 2, -1000])
    numbers = numbers.round(random.integers(1, 4)) * 10.0 ** random.integers(-4, 7)
    states, typical = closed_bands(numbers)
    variable = Variable("x", states)
    assert len(states) > 1
    assert not list(variable.faults())
    assert set(variable.locate(numbers)) == set(range(len(states)))
    assert variable.locate(np.array(typical)).tolist() == list(range(len(typical)))


def test_a_thinned_baseline_keeps_its_bound_and_its_last_time():
    times = np.arange(1.0, 100_001)
    hazard = np.cumsum(1 / times[::-1])
    kept, steps = thinned(times, hazard)
    assert len(kept) <= MOST_STEPS + 2
    assert kept[-1] == times[-1]
    assert (hazard - steps[np.searchsorted(kept, times, side="right") - 1]).max() <= hazard[-1] / MOST_STEPS
