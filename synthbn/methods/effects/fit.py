"""Fits the full model to the analyses, relinearising as it goes."""

from collections.abc import Mapping, Sequence
from math import inf

import numpy as np

from synthbn.evidence.speakers.cohorts import Cohorts
from synthbn.methods.effects.analyses import Analysis
from synthbn.methods.effects.monotone import Rises
from synthbn.methods.effects.projection import Projection, error_growth, intercept_for, project
from synthbn.methods.effects.propagation import Block, Indices, Posterior, Rows, Scales
from synthbn.model.arrays import Flags, Floats
from synthbn.model.equation import Link, to_risk

# Priors of the scales: a guess at the SD, its degrees of freedom, and those that tie each variable to the rest.
_EFFECT = (0.8, 4.0, 4.0)
_BETWEEN = (0.15, 2.0, 8.0)
_DIFFERENCE = (0.4, 3.0, 3.0)  # of a related outcome: half as large as an effect, until the sheet shows otherwise
_CORRELATION = 0.9  # a study's patients are not ours, so its estimates are taken as a little less correlated
_MOST_PASSES, _ROUNDS, _SETTLED = 30, 12, 0.003
_MOST_INFLATION = 0.4  # a verdict's SE may grow by this share of what it is with no effects
_QUORUM = 3  # it takes this many cohorts before one of them can be outvoted
_MINORITY = 0.36  # if more of a variable's rows than this look wild, the studies simply differ


class FullModel:
    """The linear predictor is `shapes` x coefficients, on the scale of `link`.

    A related outcome adds a difference to each coefficient.
    """

    def __init__(
        self, link: Link, shapes: Mapping[str, Floats], monotone: Mapping[str, Rises], analyses: Sequence[Analysis]
    ) -> None:
        self.link, self.analyses, self.names = link, analyses, list(shapes)
        self.monotone = set(monotone)
        self.shapes = np.column_stack(list(shapes.values()))
        self.owner = np.repeat(np.arange(len(shapes)), [columns.shape[1] for columns in shapes.values()])
        self.observations = [o for analysis in analyses for o in analysis.observations]
        scales = Scales.start(*_EFFECT, len(shapes)), Scales.start(*_BETWEEN, len(shapes))
        self._is_related = np.array([o.finding.is_related for o in self.observations])
        difference = Scales.start(*_DIFFERENCE, len(shapes)) if self._is_related.any() else None
        unknowns = len(self.owner) * (2 if difference else 1)
        curves = []
        for number, name in enumerate(self.names):
            if name in monotone:
                among_all = np.eye(len(self.owner), unknowns)[self.owner == number]
                curves.append(Rises(monotone[name].slope @ among_all, monotone[name].steps @ among_all))
        self.posterior = Posterior(self.owner, len(self.observations), *scales, curves, difference)
        self._starts: list[Floats | None] = [None] * len(analyses)
        self._null_errors: dict[int, Floats] = {}
        self._point = self.posterior.mean

    def fit(self, cohorts: Cohorts) -> bool:
        """Whether the fit settled."""
        variable = np.array([self.names.index(o.variable) for o in self.observations])
        # Studies of a related outcome cannot outvote one of ours.
        panel, panels = variable + len(self.names) * self._is_related, 2 * len(self.names)
        voices = {
            (cohorts.of(o.finding), k) for o, k in zip(self.observations, panel, strict=True) if not o.is_unsigned
        }
        quorate = np.bincount([k for _, k in voices] or [0], minlength=panels) >= _QUORUM
        rows, stride, last = np.bincount(panel, minlength=panels), 1.0, np.zeros(len(self._point))
        for number in range(_MOST_PASSES):
            self.posterior.refine(self._linearise(variable, quorate[panel]), _ROUNDS, robust=number > 0)
            split = np.bincount(panel, 1 - self.posterior.trust, len(rows)) > _MINORITY * rows
            quorate &= ~split
            move = self.posterior.mean - self._point
            if number > 2 and not split.any() and np.abs(move).max() < _SETTLED:
                break
            if move @ last < -0.25 * (last @ last):  # it overshot
                stride /= 2
            self._point, last = self._point + stride * move, move
        self._point = self.posterior.monotone_mean()
        return bool(np.abs(move).max() < 20 * _SETTLED)

    def project(
        self,
        design: Floats,
        weights: Floats,
        link: Link,
        rate: float,
        start: Floats | None = None,
        *,
        is_related: bool = False,
    ) -> Projection:
        ours, difference = np.split(self._point, [len(self.owner)])
        predictor = self.shapes @ (ours + difference if is_related else ours)
        risk, slope = to_risk(self.link, predictor + intercept_for(self.link, predictor, weights, rate))
        return project(risk, slope, self.shapes, design, weights, link, start)

    def _linearise(self, variable: Indices, can_be_wild: Flags) -> Rows:
        count = len(self.observations)
        jacobian, (value, low, high, spread) = np.empty((count, len(self.owner))), np.empty((4, count))
        blocks: dict[int, list[tuple[object, Floats, Floats]]] = {}
        end = 0
        for k, analysis in enumerate(self.analyses):
            rows = np.arange(end, end := end + len(analysis.observations))
            design = np.column_stack(analysis.columns)
            is_related = bool(self._is_related[rows[0]])
            found = self.project(
                design, analysis.weights, analysis.link, analysis.rate, self._starts[k], is_related=is_related
            )
            self._starts[k] = found.coefficients
            value[rows], jacobian[rows] = analysis.contrasts @ found.coefficients, analysis.contrasts @ found.jacobian
            covariance = analysis.contrasts @ found.covariance @ analysis.contrasts.T
            unit = np.sqrt(covariance.diagonal())
            implied, follows = _bounded(unit, self._null_errors.setdefault(k, unit))
            se, low[rows], high[rows] = _limits(analysis, implied / np.sqrt(analysis.sizes))
            correlation = _CORRELATION * covariance / np.outer(unit, unit) + (1 - _CORRELATION) * np.eye(len(rows))
            own = jacobian[rows] * (self.owner == variable[rows, None])
            variation = own @ own.T
            if any(verdicts := [o.estimate is None for o in analysis.observations]):
                growth = error_growth(found, design, analysis.weights, analysis.link, analysis.contrasts)
                growth *= (value[rows] * follows * verdicts)[:, None]
                undone = (growth * jacobian[rows]).sum(axis=1) / (jacobian[rows] ** 2).sum(axis=1).clip(1e-12)
                jacobian[rows] -= growth / np.maximum(1, 2 * undone)[:, None]  # never more than half of the slope
            spread[rows] = np.sqrt(se**2 + 4 * variation.diagonal())
            blocks.setdefault(len(rows), []).append((rows, correlation * np.outer(se, se), variation))
        stacked = [Block(*map(np.array, zip(*same, strict=True))) for same in blocks.values()]
        unsigned = np.array([o.is_unsigned for o in self.observations])
        if self.posterior.difference:
            jacobian = np.hstack([jacobian, jacobian * self._is_related[:, None]])
        offset = value - jacobian @ self._point
        return Rows(offset, jacobian, stacked, low, high, unsigned, variable, can_be_wild, spread)


def _bounded(error: Floats, null: Floats) -> tuple[Floats, Floats]:
    """A verdict's SE, and how closely its logarithm follows that of Wald's.

    Wald's z falls again as an effect grows huge. Studies then use another test, so the SE is made to level off.
    """
    excess = np.maximum(error / null - 1, 0) / _MOST_INFLATION
    bounded = np.minimum(error, null * (1 + _MOST_INFLATION * np.tanh(excess)))
    return bounded, (1 - np.tanh(excess) ** 2) * error / bounded


def _limits(analysis: Analysis, implied: Floats) -> Floats:
    """Each observation's standard error, and the interval that its log ratio lies in (Hedges and Olkin 1980)."""
    found = []
    for o, se in zip(analysis.observations, implied.tolist(), strict=True):
        low, high = o.z
        if o.estimate is None:
            ends = (-high * se, high * se) if low == 0 else sorted((o.sign or 1) * z * se for z in (low, high))
        else:
            # With no interval, the study's size gives the SE, as far as its verdict allows.
            size = abs(o.estimate)
            se = o.finding.standard_error or min(max(se or inf, size / high), size / low if low and size else inf)
            ends = (o.estimate, o.estimate)
        found.append((se, *ends))
    return np.array(found).T
