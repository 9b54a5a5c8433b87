"""What an update does for patients whom it has not seen."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from synthbn.methods.updating.learner import Learner, log_loss
from synthbn.model.arrays import Flags, Floats
from synthbn.model.patients import Patients
from synthbn.validation.estimate import UNDEFINED, Estimate, weighted_mean
from synthbn.validation.roc import area_under, tally

FOLDS = 5
_MOST_REPEATS = 4
_ENOUGH_PREDICTIONS = 1000

Loss = Callable[[Floats, Flags], Floats]
_LOSSES: dict[str, Loss] = {"brier": lambda risk, event: (risk - event) ** 2, "log_loss": log_loss}


@dataclass(frozen=True)
class Change:
    """One measure. `rate_only` is its value if everyone were given the event rate of the other folds."""

    measure: str
    before: float | None
    after: float | None
    change: Estimate
    rate_only: float | None


@dataclass(frozen=True)
class CrossValidation:
    patients: int
    events: int
    repeats: int
    seed: int
    changes: tuple[Change, ...]
    folds: int = FOLDS
    horizon: str = ""
    """Where the outcomes were judged from follow-up times."""


def cross_validate(
    learner: Learner, patients: Patients, event: Flags, weight: Floats, before: Floats, *, calibrated: bool, seed: int
) -> CrossValidation:
    """`before` are the risks without the update, which are probabilities only if `calibrated`."""
    repeats = min(_MOST_REPEATS, -(-_ENOUGH_PREDICTIONS // len(event)))
    rng = np.random.default_rng(seed)

    def held_out(strata: Flags) -> Iterator[tuple[Flags, Floats]]:
        for _ in range(repeats):
            folds = np.lexsort((rng.random(len(event)), strata)).argsort() % FOLDS
            for test in (folds == fold for fold in range(FOLDS)):
                belief = learner.fit(patients.take(~test), event[~test], weight[~test])
                yield test, learner.risk(belief.mean, patients.take(test))[0]

    # Folds stratified by outcome all have the cohort's own event rate, so that a fitted intercept would look
    # perfect in them. They serve the AUC, which is blind to the intercept, and plain folds serve the losses.
    plain = list(held_out(np.zeros_like(event)))
    changes = [_loss(name, plain, event, weight, before if calibrated else None) for name in _LOSSES]
    changes.append(_auc(held_out(event), event, weight, before))
    return CrossValidation(len(event), int(event.sum()), repeats, seed, tuple(changes))


def _loss(name: str, folds: list[tuple[Flags, Floats]], event: Flags, weight: Floats, before: Floats | None) -> Change:
    loss, repeats = _LOSSES[name], len(folds) // FOLDS
    after, rate_only = np.zeros((2, len(event)))
    for test, risk in folds:
        rate = (weight[~test & event].sum() + 0.5) / (weight[~test].sum() + 1)  # Jeffreys's prior: never 0 or 1
        after[test] += loss(risk, event[test]) / repeats
        rate_only[test] += loss(np.full(len(risk), rate), event[test]) / repeats
    now, plain = (float(np.average(losses, weights=weight)) for losses in (after, rate_only))
    if before is None:
        return Change(name, None, now, UNDEFINED, plain)
    first = loss(before, event)
    return Change(name, float(np.average(first, weights=weight)), now, weighted_mean(after - first, weight), plain)


def _auc(folds: Iterator[tuple[Flags, Floats]], event: Flags, weight: Floats, before: Floats) -> Change:
    """The whole cohort's AUC before, moved by the mean change within a fold.

    Risks from different folds are never compared, which would bias it downwards (Airola et al., Comput Stat Data Anal
    2011;55:1828).
    """
    if event.all() or not event.any():
        return Change("auc", None, None, UNDEFINED, None)
    gains, pairs = [], []
    for test, risk in folds:
        if count := int(event[test].sum()) * int((~event[test]).sum()):
            new, old = (area_under(tally(each, event[test], weight[test])) for each in (risk, before[test]))
            gains.append(new - old)
            pairs.append(count)
    first = area_under(tally(before, event, weight))
    after = float(np.clip(first + np.average(gains, weights=pairs), 0, 1))
    return Change("auc", first, after, Estimate(after - first, None, None), 0.5)
