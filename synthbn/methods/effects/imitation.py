"""All that was printed of one cohort, as the full model would have it: values, derivatives and sampling errors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import inf

import numpy as np

from synthbn.methods.effects.analyses import Analysis
from synthbn.methods.effects.projection import Projection, Truth, added_terms, discriminant, error_growth, project
from synthbn.model.arrays import Floats
from synthbn.model.finding import Z95

_CORRELATION = 0.9  # a study's patients are not ours, so its estimates are taken as a little less correlated
_MOST_INFLATION = 0.4  # a verdict's SE may grow by this share of what it is with no effects


@dataclass(frozen=True, eq=False)
class Imitated:
    """Some rows' expected log ratios, and the interval from `low` to `high` in which each was found."""

    value: Floats
    jacobian: Floats
    low: Floats
    high: Floats
    sampling: Floats
    """Their covariance."""
    growth: Floats
    """The part of the Jacobian that a verdict loses, because its SE grows with its effect."""


@dataclass(frozen=True, eq=False)
class _Estimates:
    """Those of one analysis. `unit` is their SE for one patient."""

    truth: Truth
    value: Floats
    influence: Floats
    fitted: Floats
    unit: Floats
    regression: Projection | None


class Cohort:
    """Analyses of the same patients, whose errors are therefore correlated. `rows` are their places among all rows."""

    def __init__(self, analyses: Sequence[Analysis], rows: Sequence[int]) -> None:
        self.analyses, self.rows = analyses, np.array(rows)
        self.observations = [o for analysis in analyses for o in analysis.observations]
        self._starts: list[Floats | None] = [None] * len(analyses)
        self._null_errors: Floats | None = None
        self._sizes = np.concatenate([analysis.sizes for analysis in analyses])
        self._is_verdict = np.array([o.estimate is None for o in self.observations])
        # Of two analyses, the smaller is taken to have some of the larger one's patients.
        largest = max(o.finding.n or 1 for o in self.observations)
        sizes = [max(o.finding.n or largest for o in one.observations) for one in analyses for _ in one.observations]
        self._shared = _CORRELATION * np.sqrt(np.minimum.outer(sizes, sizes) / np.maximum.outer(sizes, sizes))

    def imitate(self, truth_of: Callable[[Analysis], Truth], unprinted: Floats) -> tuple[Imitated, Imitated | None]:
        """Its rows, and then a result that is not significant for each column of `unprinted`."""
        parts = [self._estimates(k, truth_of(analysis)) for k, analysis in enumerate(self.analyses)]
        value, unit = np.concatenate([part.value for part in parts]), np.concatenate([part.unit for part in parts])
        if self._null_errors is None:
            self._null_errors = unit
        implied, follows = _bounded(unit, self._null_errors)
        se, low, high = self._limits(implied / np.sqrt(self._sizes))
        correlation = self._shared * _correlation(parts)
        np.fill_diagonal(correlation, 1.0)
        shapes = parts[0].truth.shapes
        jacobian = np.vstack([part.truth.leverage(part.influence) for part in parts]) @ shapes
        growth = np.zeros_like(jacobian)
        if self._is_verdict.any():
            growth[self._is_verdict] = self._growth(parts) @ shapes
            growth *= (value * follows)[:, None]
            undone = (growth * jacobian).sum(axis=1) / (jacobian**2).sum(axis=1).clip(1e-12)
            growth /= np.maximum(1, 2 * undone)[:, None]  # never more than half of the slope
        printed = Imitated(value, jacobian, low, high, correlation * np.outer(se, se), growth)
        if not unprinted.size:
            return printed, None
        return printed, self._unprinted(parts, unprinted, patients=float(np.median(implied / se)) ** 2)

    def _estimates(self, k: int, truth: Truth) -> _Estimates:
        analysis = self.analyses[k]
        design, contrasts = np.column_stack(analysis.columns), analysis.contrasts
        if analysis.observations[0].finding.means:
            per_sd, own, line = discriminant(truth, design[:, 1])
            influence = np.outer(own, contrasts[:, 1])
            return _Estimates(truth, per_sd * contrasts[:, 1], influence, line, _sandwich(truth, influence, line), None)
        regression = project(truth, design, analysis.link, self._starts[k])
        self._starts[k] = regression.coefficients
        influence = regression.influence(contrasts)
        if analysis.link == "logit":
            unit = np.sqrt((contrasts @ regression.inverse * contrasts).sum(axis=1))
        else:
            unit = _sandwich(truth, influence, regression.fitted)
        return _Estimates(truth, contrasts @ regression.coefficients, influence, regression.fitted, unit, regression)

    def _growth(self, parts: Sequence[_Estimates]) -> Floats:
        """Verdicts by patients."""
        leverages = []
        for analysis, part in zip(self.analyses, parts, strict=True):
            verdicts = [o.estimate is None for o in analysis.observations]
            if part.regression and any(verdicts):
                leverages.append(part.truth.leverage(error_growth(part.regression, part.influence[:, verdicts])))
        return np.vstack(leverages)

    def _unprinted(self, parts: Sequence[_Estimates], columns: Floats, patients: float) -> Imitated:
        """Each is tested in the largest adjusted regression, or else alone."""
        pairs = zip(self.analyses, parts, strict=True)
        adjusted = [part.regression for analysis, part in pairs if part.regression and not analysis.is_crude]
        if adjusted:
            host = max(adjusted, key=lambda regression: regression.design.shape[1])
        else:
            host = project(parts[0].truth, np.ones((len(columns), 1)), "logit", None)
        value, influence = added_terms(host, columns)
        se = _sandwich(host.truth, influence, host.fitted) / np.sqrt(patients)
        jacobian = host.truth.leverage(influence) @ host.truth.shapes
        return Imitated(value, jacobian, -Z95 * se, Z95 * se, np.diag(se**2), np.zeros_like(jacobian))

    def _limits(self, implied: Floats) -> Floats:
        """Each row's standard error, and the interval that its log ratio lies in (Hedges and Olkin 1980)."""
        limits = []
        for o, se in zip(self.observations, implied.tolist(), strict=True):
            low, high = o.z
            if o.estimate is None:
                ends = (-high * se, high * se) if low == 0 else sorted((o.sign or 1) * z * se for z in (low, high))
            else:
                # With no interval, the study's size gives the SE, as far as its verdict allows.
                size = abs(o.estimate)
                se = o.finding.standard_error or min(max(se or inf, size / high), size / low if low and size else inf)
                ends = (o.estimate, o.estimate)
            limits.append((se, *ends))
        return np.array(limits).T


def _sandwich(truth: Truth, influence: Floats, fitted: Floats) -> Floats:
    """Each estimate's SE for one patient."""
    noise = truth.risk * (1 - truth.risk) + (truth.risk - fitted) ** 2
    return np.asarray(np.sqrt((truth.weights * noise) @ influence**2))


def _correlation(parts: Sequence[_Estimates]) -> Floats:
    """The sandwich of the stacked estimating equations (Stefanski and Boos, Am Stat 2002;56:29).

    A residual is the outcome's own chance, which all regressions share, plus what each of them misses of the risk.
    """
    chance = np.vstack([p.influence.T * np.sqrt(p.truth.weights * p.truth.risk * (1 - p.truth.risk)) for p in parts])
    missed = np.vstack([p.influence.T * (np.sqrt(p.truth.weights) * (p.truth.risk - p.fitted)) for p in parts])
    covariance = chance @ chance.T + missed @ missed.T
    sd = np.sqrt(covariance.diagonal())
    return np.asarray(covariance / np.outer(sd, sd))


def _bounded(error: Floats, null: Floats) -> tuple[Floats, Floats]:
    """A verdict's SE, and how closely its logarithm follows that of Wald's.

    Wald's z falls again as an effect grows huge. Studies then use another test, so the SE is made to level off.
    """
    excess = np.maximum(error / null - 1, 0) / _MOST_INFLATION
    bounded = np.minimum(error, null * (1 + _MOST_INFLATION * np.tanh(excess)))
    return bounded, (1 - np.tanh(excess) ** 2) * error / bounded
