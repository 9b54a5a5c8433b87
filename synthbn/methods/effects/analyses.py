"""Each study's own regression, set up on the population."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import exp, inf
from statistics import median

import numpy as np

from synthbn.evidence.selection import left_out
from synthbn.evidence.speakers.choice import Speakers
from synthbn.evidence.speakers.cohorts import Cohorts, Sample, with_speakers
from synthbn.methods.effects.observations import Observation
from synthbn.methods.effects.population import RARE, Population
from synthbn.model.arrays import Flags, Floats
from synthbn.model.equation import Link
from synthbn.model.evidence import LeftOut
from synthbn.model.finding import Finding
from synthbn.model.text import fold
from synthbn.model.variable import Variable

LINKS: dict[str, Link] = {"OR": "logit", "HR": "cloglog", "RR": "log", "SHR": "cloglog"}
_OUTSIDE_SHARE, _TESTED_SHARE = 0.25, 0.05


@dataclass(frozen=True, eq=False)
class Analysis:
    """`contrasts` turns the coefficients of `columns` into a value for each observation.

    `sizes` is the number of patients behind each, and `rate` the share who had the event.
    """

    observations: list[Observation]
    columns: list[Floats]
    contrasts: Floats
    weights: Floats
    link: Link
    rate: float
    sizes: Floats
    patients: Sample
    terms: frozenset[str]
    """The model's variables in it."""

    @property
    def is_crude(self) -> bool:
        return not self.observations[0].finding.adjusted

    @property
    def is_related(self) -> bool:
        return self.observations[0].finding.is_related


@dataclass(frozen=True)
class StudyRegression:
    """The rows of one of a paper's regressions, and those of the model's variables that it had as `terms`.

    A paper's univariable rows are listed as one, with no terms.
    """

    name: str
    observations: list[Observation]
    terms: tuple[str, ...]


def independent(
    observations: Sequence[Observation], cohorts: Cohorts, population: Population
) -> tuple[list[Observation], list[LeftOut]]:
    """Without the rows that say again, of the same patients, what another row says. A crude row says something else."""
    groups: dict[tuple[str, bool], dict[Sample, list[Observation]]] = defaultdict(lambda: defaultdict(list))
    for observation in observations:
        groups[observation.variable, observation.finding.adjusted][cohorts.of(observation.finding)].append(observation)
    kept, dropped = [], []
    for _, samples in sorted(groups.items()):
        in_order = [_in_order_of_use(samples[sample], population) for sample in sorted(samples, key=sorted)]
        in_order.sort(key=lambda group: (group[0].estimate is None, -len(cohorts.of(group[0].finding))))
        for group, speaker in with_speakers(in_order, lambda group: cohorts.of(group[0].finding)):
            chosen: list[Observation] = []
            for observation in group:
                if speaker is group and (not chosen or _adds_to(observation, chosen, population)):
                    chosen.append(observation)
                else:
                    dropped.append(left_out(observation.finding, "same-patients", speaker[0].finding))
            kept += chosen
    return kept, dropped


def by_regression(
    observations: Sequence[Observation], speakers: Speakers, variables: Iterable[str], assumed: Sequence[str]
) -> list[StudyRegression]:
    """Each is named for its study, with what tells it from that study's others."""
    analyses: dict[Hashable, list[Observation]] = defaultdict(list)
    for observation in observations:
        analyses[speakers.analysis(observation.finding)].append(observation)
    counts = Counter(speakers.name(rows[0].finding) for rows in analyses.values() if rows[0].finding.adjusted)
    regressions = []
    for rows in analyses.values():
        first = rows[0].finding
        name, terms = speakers.name(first), speakers.regression(first).terms
        if counts[name] > 1:
            name = ", ".join(filter(None, [name, first.subgroup, first.outcome, first.model or first.variable]))
        own = tuple(v for v in variables if fold(v) in terms or v in assumed) if first.adjusted else ()
        regressions.append(StudyRegression(name, rows, own))
    return sorted(regressions, key=lambda regression: (regression.name, regression.terms))


def without_idle_crude(
    regressions: Sequence[StudyRegression], cohorts: Cohorts
) -> tuple[list[StudyRegression], list[LeftOut]]:
    """A crude row stays beside an adjusted one only if their patients are the same, and the model can tell them apart.

    Otherwise it would count those patients twice, or only bring back the confounding that the paper took out.
    """
    adjusted: dict[tuple[str, str], tuple[Finding, int]] = {}
    for regression in regressions:
        for f in (o.finding for o in regression.observations if o.finding.adjusted):
            adjusted |= {(cohort, f.variable): (f, len(regression.terms)) for cohort in cohorts.of(f)}
    kept, dropped = [], []
    for regression in regressions:
        rows = []
        for o in regression.observations:
            sample = cohorts.of(o.finding)
            twins = [adjusted[key] for cohort in sorted(sample) if (key := (cohort, o.variable)) in adjusted]
            rivals = [f for f, terms in twins if terms < 2 or cohorts.of(f) != sample]
            if rivals and not o.finding.adjusted:
                dropped.append(left_out(o.finding, "less-adjusted", rivals[0]))
            else:
                rows.append(o)
        if rows:
            kept.append(replace(regression, observations=rows))
    return kept, dropped


def _split(observation: Observation, population: Population) -> list[Flags]:
    return [population.members(observation.variable, side) for side in observation.sides or ()]


def _in_order_of_use(group: Sequence[Observation], population: Population) -> list[Observation]:
    """Printed estimates first, then larger reports; but the most precise report of a contrast before the others."""
    if len(group) == 1:
        return list(group)

    def precision(o: Observation) -> float:
        se = o.finding.standard_error if o.estimate is not None else None
        width = float(o.step.column(o.variable, population).std()) if o.step else 1.0
        return float(f"{se * width:.9g}") if se else inf

    def contrast(o: Observation) -> tuple[bool, frozenset[bytes]]:
        return o.is_trend, frozenset(members.tobytes() for members in _split(o, population))

    best: dict[object, float] = defaultdict(lambda: inf)
    for o in group:
        best[contrast(o)] = min(best[contrast(o)], precision(o))
    return sorted(
        group,
        key=lambda o: (
            not o.finding.preferred,
            o.estimate is None,
            precision(o) > best[contrast(o)],
            o.is_unsigned,
            -(o.finding.n or 0),
            o.is_trend,
            o.sides is None,
            precision(o),
            o.z,  # of equals, the more modest
            abs(o.estimate or 0),
            fold(o.finding.study),
            fold(o.finding.comparison),
        ),
    )


def _adds_to(observation: Observation, chosen: Sequence[Observation], population: Population) -> bool:
    """Whether it compares groups that the chosen rows neither cut across nor already connect."""
    if observation.step and chosen[0].step:  # only the hinges of one study's line add to each other
        rows = (*chosen, observation)
        lines = [o.step.column(o.variable, population) for o in rows if o.step and o.step.scale == "number"]
        is_one_line = len(lines) == len(rows) and len({(o.finding.study, o.finding.model) for o in rows}) == 1
        return is_one_line and np.linalg.matrix_rank([line - line.mean() for line in lines], rtol=1e-8) == len(rows)
    if observation.sides is None or chosen[0].sides is None:
        return False
    pairs = [_split(o, population) for o in (*chosen, observation)]
    groups = {members.tobytes(): members for pair in pairs for members in pair}
    if np.sum(list(groups.values()), axis=0).max() > 1:
        return False
    links = [[int(key == a.tobytes()) - int(key == b.tobytes()) for key in groups] for a, b in pairs]
    return bool(np.linalg.matrix_rank(links) == len(pairs))


def main_measure(observations: Sequence[Observation]) -> str:
    counts: Counter[str] = Counter(o.finding.measure for o in observations if o.finding.measure and not o.finding.means)
    return max(LINKS, key=lambda measure: counts[measure]) if counts else ""


def set_up(
    regressions: Sequence[StudyRegression],
    findings: Sequence[Finding],
    cohorts: Cohorts,
    variables: Mapping[str, Variable],
    population: Population,
    risk: float,
) -> list[Analysis]:
    """One analysis for each regression and measure. A study with no n or events is taken to be like the others."""
    sizes, rates = {}, {}
    for f in sorted(findings, key=lambda f: (f.n or 0, f.events or 0)):
        if f.n:
            sizes[f.study, cohorts.of(f)] = f.n
            if f.events:
                rates[f.study, cohorts.of(f)] = min(f.events / f.n, 0.9)
    usual_size, usual_rate = median(sizes.values() or [inf]), median([*rates.values(), risk])
    states = {name: indicators(variable, population) for name, variable in variables.items()}
    analyses = []
    for regression in regressions:
        rows = regression.observations
        study = rows[0].finding.study, cohorts.of(rows[0].finding)
        parts: dict[tuple[str, str], list[Observation]] = defaultdict(list)
        usual = main_measure(rows) or "OR"
        for o in rows:
            f = o.finding
            is_table = f.counts is not None and f.estimate is None
            measure: str = ("RR" if f.measure == "RR" else "OR") if is_table else f.measure or usual
            parts[measure, "" if f.adjusted else o.variable].append(o)
        for (measure, _), part in sorted(parts.items()):
            with_rows = {o.variable for o in part}
            others = {name: states[name] for name in regression.terms if name not in with_rows}
            size = np.array([o.finding.n or sizes.get(study, usual_size) for o in part], dtype=np.float64)
            rate = rates.get(study, min(usual_rate, _highest_rate(part) if measure == "RR" else 1))
            analyses.append(_analysis(part, others, population, LINKS[measure], rate, size, study[1]))
    return analyses


def _highest_rate(rows: Sequence[Observation]) -> float:
    """The event rate at which the largest of these risk ratios, on an even split, gives a risk of 3/4."""
    return 0.375 * (1 + exp(-max(abs(o.estimate or 0) for o in rows)))


def indicators(variable: Variable, population: Population) -> Floats:
    """A column for each state but the first."""
    return np.eye(len(variable.states))[population.patients.codes[variable.name], 1:]


def _analysis(
    rows: list[Observation],
    others: Mapping[str, Floats],
    population: Population,
    link: Link,
    rate: float,
    sizes: Floats,
    patients: Sample,
) -> Analysis:
    weights = population.weights
    for o in rows:
        codes = population.patients.codes[o.variable]
        unusual = [codes != np.bincount(codes, population.weights).argmax()] if o.is_trend else []
        for members in (*unusual, *_split(o, population)):
            # The study had enough such patients to test them, however few we have.
            share = population.weights @ members
            wanted = _OUTSIDE_SHARE if share < RARE else _TESTED_SHARE if o.estimate is None else 0
            if wanted > share:
                weights = np.where(members, np.maximum(weights, population.weights * wanted / share), weights)
    if weights is not population.weights:
        weights = weights / weights.sum()
    columns = [np.broadcast_to(1.0, (len(weights), 1))]
    blocks = []
    for name in dict.fromkeys(o.variable for o in rows):
        own = [i for i, o in enumerate(rows) if o.variable == name]
        block, contrasts, covered = _terms([rows[i] for i in own], population, weights)
        blocks.append((own, sum(column.shape[1] for column in columns), contrasts))
        columns.append(block)
        sizes[own] /= covered
    columns += others.values()
    matrix = np.zeros((len(rows), sum(column.shape[1] for column in columns)))
    for own, start, contrasts in blocks:
        matrix[own, start : start + contrasts.shape[1]] = contrasts
    return Analysis(
        rows, columns, matrix, weights, link, rate, sizes, patients, frozenset({*others, *(o.variable for o in rows)})
    )


def _terms(rows: Sequence[Observation], population: Population, weights: Floats) -> tuple[Floats, Floats, float]:
    """One variable's columns as the study coded it, each row's contrast of them, and the share of patients compared."""
    first, patients = rows[0], population.patients
    if first.sides is None:
        codes = patients.codes[first.variable].astype(np.float64)
        values = np.column_stack([o.step.column(o.variable, population) if o.step else codes for o in rows])
        centred = values - weights @ values
        spread = np.sqrt(weights @ centred**2)
        spread[spread == 0] = 1.0
        return centred / spread, np.diag(1 / spread), 1.0
    pairs = [_split(o, population) for o in rows]
    groups = {members.tobytes(): members for pair in pairs for members in pair}
    rest = ~np.any(list(groups.values()), axis=0)
    if rest.any():
        groups[b""] = rest
    keys = sorted(groups, key=lambda key: -weights @ groups[key])[1:]
    contrasts = [[float(key == a.tobytes()) - float(key == b.tobytes()) for key in keys] for a, b in pairs]
    return np.array([groups[key] for key in keys], dtype=np.float64).T, np.array(contrasts), float(1 - weights @ rest)
