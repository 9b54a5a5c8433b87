"""Expected values are metafor's (tests/data/meta.R), unless a test says otherwise."""

import json

import numpy as np
import pytest
from support import DATA

from synthbn.evidence.meta_analysis import egger, summarise

SETS = json.loads((DATA / "meta.json").read_text())["sets"]


def effects(name):
    return tuple(np.array([row[key] for row in SETS[name]["rows"]]) for key in ("yi", "vi"))


@pytest.mark.parametrize("name", SETS)
@pytest.mark.parametrize("fit", ["fe", "dl", "reml", "dl_knha", "reml_knha"])
def test_each_fit_matches_metafor(name, fit):
    want, method = SETS[name][fit], fit.split("_")[0].replace("fe", "fixed")
    got = summarise(*effects(name), method, fit.endswith("knha"))
    close = {"abs": 1e-4 if method == "reml" else 1e-8}
    assert np.log([got.estimate, got.lower, got.upper]) == pytest.approx([want["estimate"], *want["ci95"]], **close)
    assert [got.se, got.p, got.tau2, got.i2] == pytest.approx(
        [want[k] for k in ("se", "p", "tau2", "i2_percent")], **close
    )
    assert [got.q, got.q_p] == pytest.approx([SETS[name]["q"], SETS[name]["q_p"]], abs=1e-8)
    if method == "fixed":
        assert got.prediction_lower is None
    else:
        assert np.log([got.prediction_lower, got.prediction_upper]) == pytest.approx(want["prediction95"], **close)


@pytest.mark.parametrize("name", SETS)
def test_the_small_study_test_is_eggers_classical_one(name):
    assert vars(egger(*effects(name))) == pytest.approx(SETS[name]["egger_classical"], abs=1e-8)


def test_reml_finds_the_highest_peak_of_a_brute_force_search():
    rng = np.random.default_rng(1)
    for _ in range(100):
        v = np.exp(rng.uniform(-9, 2, rng.integers(2, 8)))
        y = rng.normal(0, np.sqrt(v + rng.choice([0, 0.01, 1])))
        total = np.append(summarise(y, v).tau2, np.geomspace(1e-8, 100, 2000))[:, None] + v
        mean = (y / total).sum(1, keepdims=True) / (1 / total).sum(1, keepdims=True)
        deviance = (np.log(total) + (y - mean) ** 2 / total).sum(1) + np.log((1 / total).sum(1))
        assert deviance[0] <= deviance.min() + 1e-9


def test_identical_studies_keep_an_interval_and_have_no_small_study_test():
    y, v = np.full(3, 0.5), np.full(3, 0.03)
    assert summarise(y, v, hartung_knapp=True).se == pytest.approx(0.1)  # sqrt(0.03 / 3)
    assert egger(y, v) is None
    assert egger(y, np.array([0.1, 0.2, 0.3])) is None
