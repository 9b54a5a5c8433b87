"""Fits the full model to the analyses, relinearising as it goes."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from synthbn.evidence.speakers.cohorts import Sample
from synthbn.methods.effects.analyses import Analysis
from synthbn.methods.effects.imitation import Cohort, Imitated
from synthbn.methods.effects.monotone import Rises
from synthbn.methods.effects.overlap import Overlap
from synthbn.methods.effects.projection import Projection, Truth, intercept_for, project
from synthbn.methods.effects.propagation import Block, Indices, Posterior, Rows, Scales
from synthbn.methods.effects.silence import Report, Silence, chance_not_significant, conditioned, survival
from synthbn.model.arrays import Flags, Floats
from synthbn.model.equation import Link, to_risk
from synthbn.model.finding import Z95

# Priors of the scales: a guess at the SD, its degrees of freedom, and those that tie each variable to the rest.
_EFFECT = (0.8, 4.0, 4.0)
_BETWEEN = (0.15, 2.0, 8.0)
_DIFFERENCE = (0.4, 3.0, 3.0)  # of a related outcome: half as large as an effect, until the sheet shows otherwise
_MOST_PASSES, _ROUNDS, _SETTLED = 30, 12, 0.003
_FREE_PASSES = 7
_MANY = 50  # with more variables than this, a whole update of the scales overshoots
_LEAST_STRIDE = 0.125  # a swing that outlasts this comes from the scales, and a shorter stride would only stall
_QUORUM = 3  # it takes this many cohorts before one of them can be outvoted
_MINORITY = 0.36  # if more of a variable's rows than this look wild, the studies simply differ


class FullModel:
    """The linear predictor is `shapes` x coefficients, on the scale of `link`.

    A related outcome adds a difference to each coefficient. The unknowns of `overlap` come last.
    The fit's rows are the observations, and then the silences. `trends` has the column that tests each variable.
    """

    def __init__(
        self,
        link: Link,
        shapes: Mapping[str, Floats],
        monotone: Mapping[str, Rises],
        analyses: Sequence[Analysis],
        overlap: Overlap | None,
        reports: Mapping[Sample, Report],
        trends: Mapping[str, Floats],
    ) -> None:
        self.link, self.names, self._overlap = link, list(shapes), overlap
        self.monotone: dict[str, Rises] = {}
        self.shapes = np.column_stack(list(shapes.values()))
        self.owner = np.repeat(np.arange(len(shapes)), [columns.shape[1] for columns in shapes.values()])
        self.observations = [o for analysis in analyses for o in analysis.observations]
        self._cohorts = _by_cohort(analyses)
        self._silence = Silence([reports[c.analyses[0].patients] for c in self._cohorts], self.names, trends)
        self._trends = np.column_stack([trends.get(name, np.zeros(len(self.shapes))) for name in self.names])
        silent_cohort, silent_variable = np.nonzero(self._silence.omitted)
        self._silences = [
            len(self.observations) + np.flatnonzero(silent_cohort == k) for k in range(len(self._cohorts))
        ]
        self._variable = np.r_[[self.names.index(o.variable) for o in self.observations], silent_variable]
        are_related = np.array([cohort.analyses[0].is_related for cohort in self._cohorts])
        self._is_related = np.r_[[o.finding.is_related for o in self.observations], are_related[silent_cohort]]
        scales = Scales.start(*_EFFECT, len(shapes)), Scales.start(*_BETWEEN, len(shapes))
        difference = Scales.start(*_DIFFERENCE, len(shapes)) if self._is_related.any() else None
        self._effects = len(self.owner) * (2 if difference else 1)
        nuisance = overlap.prior if overlap else np.empty(0)
        for number, name in enumerate(self.names):
            if name in monotone:
                among_all = np.flatnonzero(self.owner == number)[:, None] == np.arange(self._effects + len(nuisance))
                own = monotone[name]
                self.monotone[name] = Rises(own.slope @ among_all, own.steps @ among_all, own.way)
        counts = len(self.observations), len(silent_cohort)
        self.posterior = Posterior(self.owner, *counts, *scales, list(self.monotone.values()), difference, nuisance)
        self._point = self.posterior.mean

    def fit(self) -> bool:
        """Whether the fit settled."""
        try:
            return self._iterate()
        except np.linalg.LinAlgError:
            return False

    def _iterate(self) -> bool:
        count = len(self.observations)
        # Studies of a related outcome cannot outvote one of ours.
        panel, panels = (self._variable + len(self.names) * self._is_related)[:count], 2 * len(self.names)
        voices = {
            (k, panel[row])
            for k, cohort in enumerate(self._cohorts)
            for row, o in zip(cohort.rows, cohort.observations, strict=True)
            if not o.is_unsigned
        }
        quorate = np.bincount([k for _, k in voices] or [0], minlength=panels) >= _QUORUM
        rows, stride, last = np.bincount(panel, minlength=panels), 1.0, np.zeros(len(self._point))
        for number in range(_MOST_PASSES):
            # The scales and the rows' trust can chase each other for ever, so in time they are brought to rest.
            self.posterior.pace = 0.5 ** max(number - _FREE_PASSES, len(self.names) > _MANY)
            self.posterior.refine(self._linearise(quorate[panel]), _ROUNDS, robust=number > 0)
            split = np.bincount(panel, 1 - self.posterior.trust, len(rows)) > _MINORITY * rows
            quorate &= ~split
            move = self.posterior.mean - self._point
            largest = np.abs(move[: self._effects]).max()
            if number > 2 and not split.any() and largest < _SETTLED:
                break
            if move @ last < -0.25 * (last @ last):  # it overshot
                stride = max(stride / 2, _LEAST_STRIDE)
            elif move @ last > 0.6 * (last @ last):  # it creeps
                stride = min(1.5 * stride, 1.0)
            self._point, last = self._point + stride * move, move
        self._point = self.posterior.monotone_mean()
        return bool(largest < 20 * _SETTLED)

    def project(
        self, design: Floats, weights: Floats, link: Link, rate: float, start: Floats | None = None
    ) -> Projection:
        return project(self._truth(self._predictor(is_related=False), weights, rate), design, link, start)

    def _predictor(self, *, is_related: bool) -> Floats:
        ours, difference = np.split(self._point[: self._effects], [len(self.owner)])
        return np.asarray(self.shapes @ (ours + difference if is_related else ours))

    def _truth(self, predictor: Floats, weights: Floats, rate: float) -> Truth:
        risk, slope = to_risk(self.link, predictor + intercept_for(self.link, predictor, weights, rate))
        return Truth(risk, slope, self.shapes, weights)

    def _imitate(self) -> list[tuple[Indices, Imitated]]:
        """Sets of rows whose errors are correlated."""
        predictors = {related: self._predictor(is_related=related) for related in set(self._is_related.tolist())}
        truths: dict[tuple[int, float], Truth] = {}

        def truth_of(analysis: Analysis) -> Truth:
            if (key := (id(analysis.weights), analysis.rate)) not in truths:
                truths[key] = self._truth(predictors[analysis.is_related], analysis.weights, analysis.rate)
            return truths[key]

        imitated = []
        for cohort, silences in zip(self._cohorts, self._silences, strict=True):
            truths.clear()
            printed, unprinted = cohort.imitate(truth_of, self._trends[:, self._variable[silences]])
            imitated.append((cohort.rows, printed))
            if unprinted:
                imitated.append((silences, unprinted))
        return imitated

    def _linearise(self, can_be_wild: Flags) -> Rows:
        count, printed = len(self._variable), slice(len(self.observations))
        jacobian, (value, low, high, se, variation) = np.empty((count, len(self.owner))), np.empty((5, count))
        by_size: dict[int, list[tuple[Indices, Floats, Floats]]] = defaultdict(list)
        between = np.sqrt(self.posterior.between.own)
        for rows, one in self._imitate():
            value[rows], jacobian[rows], low[rows], high[rows] = one.value, one.jacobian - one.growth, one.low, one.high
            # A row varies between studies as its own effect does, and as those do that it borrows.
            own = one.jacobian * between[self.owner] / between[self._variable[rows], None]
            se[rows], variation[rows] = np.sqrt(one.sampling.diagonal()), (own**2).sum(axis=1)
            by_size[len(rows)].append((rows, one.sampling, own @ own.T))
        by_overlap = np.zeros((count, len(self._point) - self._effects))
        if self._overlap:
            point = self._point[: len(self.owner)], self._point[self._effects :]
            shifted = self._overlap.shift(value[printed], jacobian[printed], *point)
            value[printed], jacobian[printed], by_overlap[printed] = shifted
        by_difference = [jacobian * self._is_related[:, None]] if self.posterior.difference else []
        jacobian = np.hstack([jacobian, *by_difference, by_overlap])
        silent = np.zeros(count - len(self.observations), dtype=bool)
        linearised = Rows(
            offset=value - jacobian @ self._point,
            jacobian=jacobian,
            blocks=[Block(*map(np.array, zip(*same, strict=True))) for same in by_size.values()],
            low=low,
            high=high,
            unsigned=np.r_[[o.is_unsigned for o in self.observations], silent],
            variable=self._variable,
            can_be_wild=np.r_[can_be_wild, silent],
            spread=np.sqrt(se**2 + 4 * variation),
            chance=np.ones(count),
        )
        if not (silent.size or self._silence.is_marked.any()):
            return linearised
        sd = np.sqrt(se**2 + between[self._variable] ** 2 * variation)
        return self._as_selected(linearised, value, se, sd)

    def _as_selected(self, rows: Rows, value: Floats, se: Floats, sd: Floats) -> Rows:
        """With the weight of each silence, and with marked reports conditioned on their being in the sheet."""
        count = len(self.observations)
        not_significant = chance_not_significant(value, se, sd)
        chance = np.r_[np.ones(count), self._silence.chances(not_significant[count:])]
        measured, survives = self._silence.measured[self._variable], np.ones(len(value))
        for cohort, silences, is_marked in zip(self._cohorts, self._silences, self._silence.is_marked, strict=True):
            if is_marked and all(o.finding.verdict is not False for o in cohort.observations):
                own = np.r_[cohort.rows, silences]
                survives[own] = survival(1 - measured[own] * (1 - not_significant[own]), measured[own])
        survives[count:] = 1
        # A bare "significant" says less, and at the extreme only which way the effect runs.
        is_open = np.isinf(rows.low) | np.isinf(rows.high)
        give = is_open * (1 - survives) * Z95 * se
        mean, growth = conditioned(value, se, sd, np.where(is_open, 1, survives))
        jacobian, root = rows.jacobian * growth[:, None], np.sqrt(growth)
        blocks = []
        for block in rows.blocks:
            scale = root[block.rows][:, :, None] * root[block.rows][:, None, :]
            blocks.append(Block(block.rows, block.sampling * scale, block.variation * scale))
        offset, low, high = mean - jacobian @ self._point, rows.low - give, rows.high + give
        return replace(rows, offset=offset, jacobian=jacobian, blocks=blocks, low=low, high=high, chance=chance)


def _by_cohort(analyses: Sequence[Analysis]) -> list[Cohort]:
    groups: dict[tuple[Sample, bool], tuple[list[Analysis], list[int]]] = defaultdict(lambda: ([], []))
    end = 0
    for analysis in analyses:
        members, rows = groups[analysis.patients, analysis.is_related]
        members.append(analysis)
        rows += range(end, end := end + len(analysis.observations))
    return [Cohort(members, rows) for members, rows in groups.values()]
