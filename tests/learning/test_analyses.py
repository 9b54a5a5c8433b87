import json
from math import exp, log, sqrt

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from learned_networks import VARIABLES, as_patients, network_of, simulated_codes, simulated_fit
from support import DATA

from synthbn.methods.learned.analyses.information import blanket, indices, modifiers
from synthbn.methods.learned.analyses.odds import ALIKE, SEPARATED, odds_ratios
from synthbn.model.problems import InputError
from synthbn.model.variable import Variable

X, Y, Z = (Variable(name, ("No", "Yes")) for name in "XYZ")


def test_the_predictive_index_equals_rs():
    rossi = pd.read_csv(DATA / "rossi.csv")
    counts = pd.crosstab(pd.cut(rossi.age, [0, 20, 25, 99]), rossi.wexp).to_numpy()
    tables = [counts.sum(axis=1) / counts.sum(), counts / counts.sum(axis=1, keepdims=True)]
    (index,) = indices(network_of(tables, (VARIABLES[0], Y), ((), (0,)), ["Y"]))
    assert index.value == pytest.approx(json.loads((DATA / "learning.json").read_text())["index_of_age_for_wexp"])


def test_a_blanket_holds_a_childs_other_parent():
    assert blanket(simulated_fit().network, "<b>Marker") == ["Age", "Smoker", "Stroke"]


def test_effect_modification_equals_hand_arithmetic():
    # Z is independent of the rest, so the divergences are those of Y: (0.5, 0.5) against (0.1, 0.9), and back.
    tables = [np.array([0.3, 0.7]), np.array([[0.5, 0.5], [0.1, 0.9]]), np.array([0.2, 0.8])]
    there, back = 0.5 * log(5) + 0.5 * log(5 / 9), 0.1 * log(0.2) + 0.9 * log(1.8)
    (found,) = modifiers(network_of(tables, (X, Y, Z), ((), (0,), ()), ["Y", "Z"]), ["Y", "Z"])
    assert found.median == pytest.approx(1 - exp(-(there + back) / 2))


def test_each_layers_information_equals_that_of_the_enumerated_joint():
    fit = simulated_fit(bootstraps=0)
    whole = np.einsum("a,s,am,smy->asmy", *(node.table for node in fit.network.nodes[:4]))

    def mutual(table):
        table = table.reshape(-1, 2)
        return (table * np.log2(table / np.outer(table.sum(axis=1), table.sum(axis=0)))).sum()

    first, second = (it for it in fit.analysed().gains if it.outcome == "Stroke")
    assert (first.gain, second.bits) == pytest.approx((mutual(whole.sum(axis=2)), mutual(whole)))
    assert second.gain == pytest.approx(second.bits - first.bits)


def test_counts_and_intervals_follow_from_the_patients_in_a_row():
    fit = simulated_fit(1000, 200, patients={"A": {"Smoker": True, "<b>Marker": "high"}})
    found, (_, smoker, marker, stroke, _) = fit.analysed(), fit.completed
    row = (smoker == 1) & (marker == 1)
    assert found.counts[0].used[-1] == row.sum()
    assert found.counts[0].recorded is None  # since under five of the 30 imputed patients are in one of the rows
    chance, p = found.profiles[0].chances[1], (stroke[row].sum() + 1) / (row.sum() + 2)
    reach = 1.96 * sqrt(p * (1 - p) / row.sum())  # the binomial's Normal approximation
    assert chance.probability == pytest.approx(p)
    assert (chance.lower, chance.upper) == pytest.approx((p - reach, p + reach), abs=0.015)


def test_a_sweep_keeps_the_given_values_and_few_bootstraps_give_no_interval():
    fit = simulated_fit(bootstraps=5, sweep={"variable": "Smoker", "given": {"<b>Marker": "Low", "Age": 72}})
    sweep = fit.analysed().sweep
    assert sweep.given["Age"] == ">70"
    assert [step.chances[1].probability for step in sweep.steps] == pytest.approx(fit.network["Stroke"].table[:, 0, 1])
    assert sweep.steps[0].chances[1].lower is None


def test_every_wrong_name_or_value_in_the_plan_is_reported_at_once():
    plan = {"patients": {"A": {"Smoker": "often", "Stroke": "Yes"}}, "adjust_for": ["Agee"]}
    with pytest.raises(InputError) as raised:
        simulated_fit(**plan).analysed()
    assert {it.place.key for it in raised.value.problems} == {"patients.A.Smoker", "patients.A.Stroke", "adjust_for"}


def test_odds_ratios_equal_statsmodels_on_complete_cases_without_the_drop_outs():
    fit = simulated_fit()
    (found,) = odds_ratios(fit.patients, VARIABLES[4], VARIABLES[2:3], ["Age"])
    age, _, marker, _, decline = fit.observed[:, (fit.observed[2] >= 0) & (fit.observed[4] != 1)]
    for ratio, columns in ((found.unadjusted, [marker]), (found.adjusted, [marker, age == 1, age == 2])):
        peer = sm.Logit(decline == 2, sm.add_constant(np.column_stack(columns).astype(float))).fit(disp=0)
        assert (ratio.value, ratio.lower, ratio.upper) == pytest.approx(np.exp([peer.params[1], *peer.conf_int()[1]]))
        assert ratio.patients == len(age)


def test_a_state_without_events_gets_a_reason_and_spares_the_others():
    codes = simulated_codes(400)
    codes[3, codes[0] == 1] = 0
    middle, old = odds_ratios(as_patients(codes), VARIABLES[3], VARIABLES[:1], [])
    odds = [codes[3, codes[0] == age].sum() / (1 - codes[3, codes[0] == age]).sum() for age in (0, 2)]
    assert (middle.unadjusted.value, middle.unadjusted.reason) == (None, 'no patient with "50-70" had the event')
    assert old.unadjusted.value == pytest.approx(odds[1] / odds[0])


@pytest.mark.parametrize(
    ("z", "y", "reason"),
    [
        ([0, 1, 1, 0, 0, 1], [0, 0, 1, 0, 1, 1], SEPARATED),  # only the two together separate
        ([0, 0, 0, 1, 1, 1], [0, 0, 1, 0, 1, 1], ALIKE),
    ],
)
def test_a_regression_with_no_maximum_gives_a_reason_and_no_number(z, y, reason):
    patients = as_patients(np.tile(np.array([[0, 0, 0, 1, 1, 1], y, z], dtype=np.int16), 10), (X, Y, Z))
    (found,) = odds_ratios(patients, Y, [X], ["Z"])
    assert (found.adjusted.value, found.adjusted.reason) == (None, reason)
