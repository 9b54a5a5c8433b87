"""The posterior of the full model, by expectation propagation (Minka, UAI 2001), once the studies are linearised.

A study's estimates are Normal about offset + jacobian x coefficients, with their sampling covariance plus a
between-study one. Each is printed, or known to lie in an interval, or wild. In turn each row is replaced by the Normal
observation that has the same pull, given what all the other rows say.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.linalg.blas import dtrmm
from scipy.linalg.lapack import dtrtri
from scipy.special import expit, log_ndtr, logit, ndtr

from synthbn.methods.effects.monotone import Rises, nearest_monotone
from synthbn.model.arrays import Flags, Floats

Indices = NDArray[np.intp]

_DAMPING = 0.6
_LEAST_GAIN = 1e-4
_SETTLED, _ROUGHLY = 3e-4, 0.05
_WILD = 0.03
_WILD_ROWS = 30
"""Beforehand, this share of rows is thought wild, as firmly as if so many rows had shown it."""


@dataclass(frozen=True, eq=False)
class Block:
    """Analyses with the same number of rows: their rows' indices, and each one's two covariance matrices.

    `variation` is that between studies, for a between-study SD of 1 in each row's variable.
    """

    rows: Indices
    sampling: Floats
    variation: Floats


@dataclass(frozen=True, eq=False)
class Rows:
    """Every observation, linearised. A printed one has `low` equal to `high`; an unsigned one may also be mirrored."""

    offset: Floats
    jacobian: Floats
    blocks: list[Block]
    low: Floats
    high: Floats
    unsigned: Flags
    variable: Indices
    can_be_wild: Flags
    spread: Floats
    """The SD of a wild estimate."""
    chance: Floats
    """That the row is a result at all. It is below 1 only for a silence."""


@dataclass
class Scales:
    """A variance for each variable about a common one. Each has a scaled inverse chi-squared prior."""

    guess: float
    guess_dof: float
    dof: float
    common: float
    own: Floats

    @classmethod
    def start(cls, sd: float, guess_dof: float, dof: float, count: int) -> "Scales":
        return cls(sd**2, guess_dof, dof, sd**2, np.full(count, sd**2))

    def learn(self, variable: Indices, squares: Floats, dof: Floats, pace: float) -> None:
        """MacKay's update (Neural Comput 1992;4:415), from each item's fitted square and effective count."""
        squares, dof = (np.bincount(variable, each, len(self.own)).clip(0.0) for each in (squares, dof))
        pooled = (squares / self.own).sum() * self.common
        self.common += pace * float((pooled + self.guess_dof * self.guess) / (dof.sum() + self.guess_dof) - self.common)
        self.own = self.own + pace * ((squares + self.dof * self.common) / (dof + self.dof) - self.own)


class Posterior:
    """The coefficients' mean and covariance, with the scales, and each row's trust and expected value.

    With `difference`, each coefficient's difference for the related outcomes follows the coefficients. Unknowns with
    the fixed prior variances of `nuisance` come last. The rows are `count` observations, and then the `silences`.
    """

    def __init__(
        self,
        owner: Indices,
        count: int,
        silences: int,
        effect: Scales,
        between: Scales,
        curves: list[Rises],
        difference: Scales | None,
        nuisance: Floats,
    ) -> None:
        self.owner, self.effect, self.between, self.curves = owner, effect, between, curves
        self.difference, self._nuisance, self._count = difference, nuisance, count
        self._priors = [effect, difference] if difference else [effect]
        self.mean, self.covariance = np.zeros(len(self._prior())), np.diag(self._prior())
        self.trust, self.expected, self.expected_if_free = np.ones(count), np.zeros(count), np.zeros(count)
        self.pace = 1.0
        """The share of each update that the scales and the trust take."""
        self.hidden = np.zeros(silences)
        """The probability that each silence is a result."""
        self._gain, self._pull = np.full(count + silences, _LEAST_GAIN), np.zeros(count + silences)
        self._cavity, self._noise = np.ones(count + silences), np.ones(count + silences)

    def _prior(self) -> Floats:
        return np.concatenate([*(scales.own[self.owner] for scales in self._priors), self._nuisance])

    def refine(self, rows: Rows, rounds: int, *, robust: bool) -> None:
        start = self.mean
        for number in range(rounds):
            before = self.mean
            self._match(rows, *self._solve(rows), robust)
            # While the mean is far from where the rows were linearised, there is no use in being exact.
            enough = max(_SETTLED, _ROUGHLY * np.abs(self.mean - start).max())
            if number > 0 and 0 < np.abs(self.mean - before).max() < enough:
                break
        self._solve(rows)
        for variable in np.unique(rows.variable[rows.unsigned]):
            self._add_unsigned(rows, np.flatnonzero(rows.unsigned & (rows.variable == variable)))
        self.expected = (rows.offset + rows.jacobian @ self.monotone_mean())[: self._count]
        self.expected_if_free = (rows.offset + rows.jacobian @ self.mean)[: self._count]

    def monotone_mean(self) -> Floats:
        """`mean` and `covariance` leave the curves free to bend, so that no interval is narrowed by this."""
        return nearest_monotone(self.mean, self.covariance, self.curves)

    def _solve(self, rows: Rows) -> tuple[Floats, Floats]:
        """Update the coefficients and scales. Returns each row's mean and variance given all the other rows."""
        value, variance = self._pull / self._gain, self._cavity * (1 / self._gain - 1)
        between = np.sqrt(self.between.own)[rows.variable]
        variations = [b.variation * between[b.rows][:, :, None] * between[b.rows][:, None, :] for b in rows.blocks]
        whitened, target, whiteners = np.empty_like(rows.jacobian), np.empty(len(value)), []
        for block, variation in zip(rows.blocks, variations, strict=True):
            i, noise = block.rows, block.sampling + variation
            self._noise[i] = noise.diagonal(axis1=1, axis2=2)
            whiteners.append(np.linalg.inv(np.linalg.cholesky(noise + variance[i][:, :, None] * np.eye(i.shape[1]))))
            whitened[i] = whiteners[-1] @ rows.jacobian[i]
            target[i] = _times(whiteners[-1], (value - rows.offset)[i])
        prior = self._prior()
        # Triangular and symmetric products take half the time of plain ones, and these are most of a large fit.
        root, _ = dtrtri(np.linalg.cholesky(np.diag(1 / prior) + whitened.T @ whitened), lower=1)
        self.covariance = root.T @ root
        self.mean = self.covariance @ (whitened.T @ target)
        residual = target - whitened @ self.mean
        # What only a bend would explain is a difference between studies.
        unexplained = target - whitened @ self.monotone_mean()
        reach = dtrmm(1.0, root, whitened.T, lower=1, overwrite_b=1).T
        score, precision, squares, dof = np.empty((4, len(value)))
        for block, variation, whitener in zip(rows.blocks, variations, whiteners, strict=True):
            i, back, own = block.rows, whitener.transpose(0, 2, 1), reach[block.rows]
            left = back @ (np.eye(i.shape[1]) - own @ own.transpose(0, 2, 1)) @ whitener
            score[i], precision[i] = _times(back, residual[i]), left.diagonal(axis1=1, axis2=2)
            misfit = _times(back, unexplained[i])
            squares[i] = misfit * _times(variation, misfit) * between[i] ** 2
            dof[i] = (left * variation).sum(axis=2)
        self.between.learn(rows.variable, squares, dof, self.pace)
        means, learnt = (
            each[: len(prior) - len(self._nuisance)].reshape(len(self._priors), -1)
            for each in (self.mean, 1 - self.covariance.diagonal() / prior)
        )
        for scales, mean, share in zip(self._priors, means, learnt, strict=True):
            scales.learn(self.owner, mean**2, share, self.pace)
        return value - score / precision, np.maximum(1 / precision - variance, 1e-12)

    def _match(self, rows: Rows, mean: Floats, variance: Floats, robust: bool) -> None:
        """`gain` is the share of a row's variance that its observation removes; `shift` is how far its mean moves."""
        sd, printed = np.sqrt(variance), rows.low == rows.high
        fit, shift, gain = truncated((rows.low - mean) / sd, (rows.high - mean) / sd, printed)
        if robust:
            # A wild row is as likely to be upside down as to be anything at all.
            inverted = truncated((rows.low + mean) / sd, (rows.high + mean) / sd, printed)[0]
            anything = np.where(
                printed,
                _log_density(rows.low / rows.spread) + np.log(sd / rows.spread),
                np.where(rows.low * rows.high > 0, np.log(0.25), np.log(0.5)),
            )
            judged = rows.can_be_wild & ~rows.unsigned
            wild = ((1 - self.trust[judged[: self._count]]).sum() + _WILD * _WILD_ROWS) / (judged.sum() + _WILD_ROWS)
            odds = fit - np.logaddexp(inverted, anything) + np.log(2 * (1 - wild) / wild)
            moved = self.trust + self.pace * (expit(odds[: self._count]) - self.trust)
            self.trust = np.where(judged[: self._count], moved, 1.0)
        silences = slice(self._count, None)
        self.hidden = expit(logit(rows.chance[silences]) + fit[silences])
        weight = np.r_[self.trust, self.hidden] * ~rows.unsigned
        gain = weight * gain
        gain[silences] -= self.hidden * (1 - self.hidden) * shift[silences] ** 2  # the doubt adds variance
        gain = np.maximum(gain, _LEAST_GAIN)
        self._gain += _DAMPING * (gain - self._gain)
        self._pull += _DAMPING * (gain * mean + weight * shift * sd - self._pull)
        self._cavity = variance

    def _add_unsigned(self, rows: Rows, chosen: Indices) -> None:
        """Fold in one variable's significant rows that have no direction, exactly, along the line that they share.

        Taken one by one they would talk each other into a sign, even where no study gave one.
        """
        jacobian = rows.jacobian[chosen]
        shared = jacobian @ self.covariance @ jacobian.T
        sizes, axes = np.linalg.eigh(shared / np.sqrt(np.outer(self._noise[chosen], self._noise[chosen])))
        line = self.covariance @ jacobian.T @ (axes[:, -1] / np.sqrt(self._noise[chosen] * sizes[-1]))
        slope, grid = jacobian @ line, np.linspace(-8, 8, 641)[:, None]
        centre = rows.offset[chosen] + jacobian @ self.mean + grid * slope
        sd = np.sqrt(self._noise[chosen] + np.maximum(shared.diagonal() - slope**2, 0))
        low, high = rows.low[chosen], rows.high[chosen]
        chance = sum(ndtr((high - way * centre) / sd) - ndtr((low - way * centre) / sd) for way in (1, -1))
        log_weight = np.log((1 - _WILD) * chance + _WILD / 2).sum(axis=1) + _log_density(grid[:, 0])
        weight = np.exp(log_weight - log_weight.max())
        mean = np.average(grid[:, 0], weights=weight)
        self.mean = self.mean + mean * line
        self.covariance = self.covariance + (np.average((grid[:, 0] - mean) ** 2, weights=weight) - 1) * np.outer(
            line, line
        )


def _times(matrices: Floats, vectors: Floats) -> Floats:
    return np.asarray(np.einsum("sij,sj->si", matrices, vectors))


def _log_density(z: Floats) -> Floats:
    return np.asarray(-(z**2) / 2 - np.log(2 * np.pi) / 2)


def truncated(low: Floats, high: Floats, point: Flags) -> tuple[Floats, Floats, Floats]:
    """A standard Normal held to [low, high], or to a point: its log mass or density, its mean, and 1 - its variance."""
    way = np.where(np.clip(low, -1e3, 1e3) + np.clip(high, -1e3, 1e3) > 0, -1.0, 1.0)  # the left tail keeps its digits
    a, b = np.sort(np.clip([way * low, way * high], -1e3, 1e3), axis=0)
    a = np.where(point, b - 1, np.minimum(a, b - 1e-3))
    mass = log_ndtr(b) + np.log1p(-np.exp(log_ndtr(a) - log_ndtr(b)))
    at_a, at_b = np.exp(_log_density(a) - mass), np.exp(_log_density(b) - mass)
    mean = at_a - at_b
    gain = np.clip(mean**2 + b * at_b - a * at_a, 0, 1)
    return np.where(point, _log_density(low), mass), np.where(point, low, way * mean), np.where(point, 1.0, gain)
