"""Reports that print only their significant results.

A factor that such a report omits was not measured, or was not significant. Counting those silences is what undoes the
overestimate in the printed ones. A report with nothing significant is not in the sheet at all, so the others are also
conditioned on having something to print (Hedges, J Educ Stat 1984;9:61).
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, ndtr

from synthbn.evidence.speakers.cohorts import Cohorts, Sample
from synthbn.methods.effects.population import Population
from synthbn.methods.effects.propagation import truncated
from synthbn.model.arrays import Flags, Floats
from synthbn.model.finding import Z95, Finding
from synthbn.model.text import fold
from synthbn.model.variable import Variable

_SELECTIVE, _SELECTIVE_WORTH = 0.2, 5
"""Beforehand, this share of unmarked reports is thought selective, as firmly as if so many reports had shown it."""
_MEASURED_WORTH = 4
"""A factor's chance of being measured is drawn towards that of all factors, by this many reports' worth."""
_ROUNDS = 100


@dataclass(frozen=True)
class Report:
    """What the papers on some patients say that they measured, and how they print."""

    named: frozenset[str]
    is_marked: bool
    """As printing significant results only."""
    is_suspect: bool
    """Whether it is unmarked, and has several factors, all significant."""
    is_witness: bool
    """Whether it is unmarked, and shows that it prints more than that."""


def reports_of(findings: Sequence[Finding], cohorts: Cohorts, assumed: Collection[str]) -> dict[Sample, Report]:
    """A factor that a report was adjusted for is no silence: abstracts seldom print their covariates."""
    rows: dict[Sample, list[Finding]] = defaultdict(list)
    by_cohort: dict[str, set[str]] = defaultdict(set)
    for f in findings:
        rows[cohorts.of(f)].append(f)
        for cohort in cohorts.of(f):
            by_cohort[cohort].update(map(fold, (f.variable, *f.adjusted_for, *f.left_out_beside)))
    reports = {}
    for sample, own in rows.items():
        named = {name for cohort in sample for name in by_cohort[cohort]}
        named |= set(map(fold, assumed)) if any(f.adjusted for f in own) else set()
        is_marked = any(f.is_significant_only for f in own)
        prints_more = any(f.is_significant_only is False or f.verdict is False for f in own)
        # A paper on one factor, or a table of counts or means, was not chosen from among its own results.
        has_choice = len({f.variable for f in own}) > 1 and not any(f.counts or f.means for f in own)
        is_unjudged = any(f.log_ratio is not None and f.verdict is None for f in own)
        is_suspect = has_choice and not is_unjudged and not prints_more and not is_marked
        reports[sample] = Report(frozenset(named), is_marked, is_suspect, prints_more and not is_marked)
    return reports


def trend_columns(variables: Mapping[str, Variable], population: Population) -> dict[str, Floats]:
    """An omitted factor is taken to have had a test of trend, as a bare verdict is. States with no order have none."""
    testable = [name for name, variable in variables.items() if variable.ordered or len(variable.states) == 2]
    return {name: population.patients.codes[name].astype(np.float64) for name in testable}


class Silence:
    """`omitted` has a row for each report and a column for each variable. It marks the silences that may be results."""

    def __init__(self, reports: Sequence[Report], names: Sequence[str], testable: Collection[str]) -> None:
        self.is_marked = np.array([report.is_marked for report in reports])
        self._is_suspect = np.array([report.is_suspect for report in reports])
        self._witnesses = sum(report.is_witness for report in reports)
        self._named = np.array([[fold(name) in report.named for name in names] for report in reports])
        can_be_tested = np.array([name in testable for name in names])
        self.omitted: Flags = ~self._named & can_be_tested & (self.is_marked | self._is_suspect)[:, None]
        self.measured = np.full(len(names), 0.5)
        """Each variable's chance of being measured."""
        self._selective = _SELECTIVE

    def chances(self, not_significant: Floats) -> Floats:
        """For each silence, the chance that a result lies behind it, before its own size is considered.

        `not_significant` is the chance that it would not be. The rates are estimated from all reports, by EM.
        """
        would_hide = np.zeros(self.omitted.shape)
        would_hide[self.omitted] = not_significant
        for _ in range(_ROUNDS):
            hidden = self.measured * would_hide / (1 - self.measured)  # odds against not being measured
            evidence = np.log1p(hidden)
            prior_odds = np.log(self._selective / (1 - self._selective))
            log_odds = prior_odds + evidence.sum(axis=1, keepdims=True)
            selective = np.where(self.is_marked[:, None], 1.0, expit(log_odds))
            counts = (self._named + selective * hidden / (1 + hidden)).sum(axis=0)
            overall = (counts.sum() + 1) / (self.omitted.size + 2)
            self.measured = (counts + _MEASURED_WORTH * overall) / (len(self.omitted) + _MEASURED_WORTH)
            unmarked = self._is_suspect.sum() + self._witnesses
            believed = selective[self._is_suspect].sum() + _SELECTIVE * _SELECTIVE_WORTH
            self._selective = believed / (unmarked + _SELECTIVE_WORTH)
        by_the_rest = np.where(self.is_marked[:, None], 1.0, expit(log_odds - evidence))
        hiding = by_the_rest * self.measured
        return np.asarray((hiding / (hiding + 1 - self.measured))[self.omitted])


def chance_not_significant(value: Floats, se: Floats, sd: Floats) -> Floats:
    """`sd` adds the spread between studies to `se`."""
    return np.asarray(ndtr((Z95 * se - value) / sd) - ndtr((-Z95 * se - value) / sd))


def survival(unprinted: Floats, measured: Floats) -> Floats:
    """For each row of one report, the chance of the report's being in the sheet were that row not significant.

    It is relative to the chance if it were. `unprinted` is each row's chance of being unmeasured or not significant.
    """
    nothing_else = np.exp(np.log(unprinted).sum() - np.log(unprinted)).clip(max=1)
    return np.asarray((1 - nothing_else) / (1 - nothing_else + nothing_else * measured))


def conditioned(value: Floats, se: Floats, sd: Floats, survives: Floats) -> tuple[Floats, Floats]:
    """An estimate's mean among the reports that are in the sheet, and its variance as a multiple of what it was.

    That multiple is also the mean's derivative by `value`.
    """
    log_mass, mean, gain = truncated(
        (-Z95 * se - value) / sd, (Z95 * se - value) / sd, np.zeros(len(value), dtype=bool)
    )
    lost = np.minimum((1 - survives) * np.exp(log_mass), 0.999)
    first = -lost * mean / (1 - lost)
    second = (1 - lost * (1 - gain + mean**2)) / (1 - lost)
    return value + sd * first, np.maximum(second - first**2, 0.05)
