from math import e

import numpy as np
import pytest
from learned_networks import GRAPH, VARIABLES, as_patients, columns_of, literature_network, simulated_codes
from scipy.special import expit

from synthbn.methods.learned.analyses.odds import against_literature
from synthbn.methods.learned.literature import match_literature
from synthbn.methods.learned.structure.graph import Rules
from synthbn.methods.learned.structure.tables import Prior, family_counts
from synthbn.model.problems import Log

COLUMNS = [it.name for it in VARIABLES]
COUNTS = family_counts(simulated_codes(100), [len(it.states) for it in VARIABLES], GRAPH)
TABLE_COLUMNS = columns_of(simulated_codes(100), simulated_codes(100))


def matched(outcome="Stroke", **options):
    return match_literature(literature_network(**options), COLUMNS, outcome, 40, Log())


def rows(literature, size, seed=0):
    return against_literature(literature, as_patients(simulated_codes(size, seed)), VARIABLES[3]).rows


def test_the_literatures_arcs_start_the_search_within_the_rules():
    assert matched().unmatched == ("Gene",)
    assert matched().start(VARIABLES, Rules.from_layers([0] * 5))[3] == (1, 2)
    assert matched().start(VARIABLES, Rules.from_layers([0] * 5, max_parents=1))[3] == (2,)  # the stronger
    assert matched().start(VARIABLES, Rules.from_layers([0] * 5, forbidden=[(2, 3)]))[3] == (1,)


def test_the_outcomes_table_counts_the_literature_as_so_many_patients():
    tables, seen = matched().tables(VARIABLES, GRAPH, TABLE_COLUMNS, Prior()), COUNTS[3][1, 0]
    assert tables[3][1, 0, 1] == pytest.approx((seen[1] + 10 * expit(-1)) / (seen.sum() + 10))  # 40 over 4 rows
    assert tables[1] == pytest.approx(Prior().table(COUNTS[1]))


def test_the_literature_leaves_the_chance_of_dropping_out_alone():
    table = matched("Decline").tables(VARIABLES, GRAPH, TABLE_COLUMNS, Prior())[4]
    assert table[:, 1] == pytest.approx(Prior().table(COUNTS[4])[:, 1])
    assert table.sum(axis=1) == pytest.approx(1)


def test_a_score_lends_no_probabilities_and_says_so():
    log = Log()
    literature = match_literature(literature_network(calibrated=False), COLUMNS, "Stroke", 40, log)
    assert literature.tables(VARIABLES, GRAPH, TABLE_COLUMNS, Prior())[3] == pytest.approx(Prior().table(COUNTS[3]))
    assert "not a probability" in log.problems[-1].message
    assert [(it.published, it.verdict) for it in rows(literature, 2000)] == [(None, "agrees")] * 2


def test_a_literature_with_no_variable_in_the_cohort_is_an_error():
    log = Log()
    match_literature(literature_network(), ["Age", "Stroke"], "Stroke", 40, log)
    assert [it.level for it in log.problems] == ["error"]


@pytest.mark.parametrize(
    ("claimed", "verdict"), [(1, "agrees"), (0.2, "stronger here"), (2, "weaker here"), (-1, "opposite here")]
)
def test_the_verdict_follows_the_truth_in_a_large_cohort(claimed, verdict):
    smoker = rows(matched(smoker=claimed), 3000)[0]
    assert (smoker.published, smoker.verdict) == (pytest.approx(e**claimed), verdict)


def test_small_cohorts_seldom_contradict_a_true_literature_or_confirm_it():
    literature = matched()
    verdicts = np.array([rows(literature, 40, seed)[0].verdict for seed in range(100)])
    assert np.char.endswith(verdicts, "here").mean() <= 0.05
    assert (verdicts == "too few to tell").mean() > 0.6


def test_with_few_events_each_variable_is_compared_alone():
    codes = simulated_codes(19)
    check = against_literature(matched(), as_patients(codes), VARIABLES[3])
    (a, b), (c, d) = np.histogram2d(codes[1], codes[3], 2)[0] + 0.5  # Firth's estimate, for a two-by-two table
    assert not check.adjusted
    assert check.rows[0].local.value == pytest.approx(a * d / (b * c))
