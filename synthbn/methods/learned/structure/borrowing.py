"""A table in which no column rests on only a few patients: a thin combination of parents backs off to a coarser one.

The patients are split by one parent after another, as in a probability tree, and a split stops at a state that has too
few (Katz's back-off, IEEE Trans Acoust 1987;35:400). Every column is then made from the totals of groups of
at least `FEWEST_PATIENTS`, so no difference between columns, or with the cohort's totals, is about fewer.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from synthbn.inference.explain import entropy
from synthbn.methods.learned.structure.tables import cell_counts
from synthbn.model.arrays import Codes, Flags, Floats
from synthbn.model.disclosure import FEWEST_PATIENTS
from synthbn.model.variable import UNKNOWN


@dataclass(frozen=True, eq=False)
class Columns:
    """The `counts` behind each column of a table. One that `is_borrowed` has a coarser combination's, adjusted."""

    counts: Floats
    is_borrowed: Flags


def family_columns(
    counts: Floats, observed: Codes, family: Sequence[int], outcomes: Collection[int] = (), *, fixed: bool = False
) -> Columns:
    """`counts` has an axis for each of the `family`, the child last. They may be imputed, or a bootstrap's.

    Whether a combination is thin goes by the patients `observed` in it. A child whose states are `fixed` may have rare
    ones.
    """
    codes = observed[list(family)]
    for axis, parent in enumerate(family[:-1]):
        if parent in outcomes:
            counts = _outcome_shared_out(counts, codes, axis)
    if fixed:
        counts = _rare_states_evened(counts, codes[-1])
    return _backed_off(counts, codes)


def _outcome_shared_out(counts: Floats, codes: Codes, axis: int) -> Floats:
    """The table of an outcome's child can be read backwards, so thin combinations borrow their outcomes here too."""
    outcome_last = [*(other for other in range(counts.ndim) if other != axis), axis]
    turned = counts.transpose(outcome_last)
    columns = _backed_off(turned, codes[outcome_last]).counts
    shares = columns / columns.sum(axis=-1, keepdims=True).clip(1e-12)
    return np.asarray(np.moveaxis(turned.sum(axis=-1, keepdims=True) * shares, -1, axis))


def _rare_states_evened(counts: Floats, child: Codes) -> Floats:
    """Each rare state is pooled with the commonest, and takes the same share of the pool whatever its own count."""
    patients = np.bincount(child[child != UNKNOWN], minlength=counts.shape[-1])
    commonest = int(patients.argmax())
    rare = [state for state in np.flatnonzero(patients < FEWEST_PATIENTS).tolist() if state != commonest]
    pool = counts[..., [commonest, *rare]].sum(axis=-1, keepdims=True)
    share = min(FEWEST_PATIENTS / 2 / max(float(pool.sum()), 1), 1 / (len(rare) + 1))
    evened = counts.copy()
    evened[..., rare] = pool * share
    evened[..., [commonest]] = pool * (1 - share * len(rare))
    return evened


def _backed_off(counts: Floats, codes: Codes) -> Columns:
    order = _most_telling_first(counts)
    # Each parent has one more state here, last, for the patients who lack its value.
    sizes = [size + 1 for size in counts.shape[:-1]]
    parents = codes[:-1, codes[-1] != UNKNOWN] % np.array(sizes, dtype=np.int16)[:, None]
    recorded = cell_counts(parents, sizes, order) if order else np.zeros(())
    tree = _Tree(counts.transpose(*order, -1), recorded)
    back = np.argsort(order).tolist()
    return Columns(tree.adjusted().transpose(*back, -1), tree.is_borrowed.transpose(back))


def _most_telling_first(counts: Floats) -> list[int]:
    """The parents' axes, by their mutual information with the child. The last is the first that a column gives up."""
    axes = range(counts.ndim - 1)

    def uncertainty_left(axis: int) -> float:
        pairs = counts.sum(axis=tuple(other for other in axes if other != axis)) / max(counts.sum(), 1)
        return round(float(entropy(pairs.ravel()) - entropy(pairs.sum(axis=1))), 9)

    return sorted(axes, key=uncertainty_left) if len(axes) > 1 else list(axes)


class _Tree:
    """Splits the patients by each axis of `counts` in turn."""

    def __init__(self, counts: Floats, recorded: Floats) -> None:
        self._columns = np.empty(counts.shape)
        self._parents_kept = np.empty(counts.shape[:-1], dtype=np.intp)
        self._observed = [np.zeros((size, counts.shape[-1])) for size in counts.shape[:-1]]
        self._expected = [np.zeros((size, counts.shape[-1])) for size in counts.shape[:-1]]
        self._split(counts, recorded, ())

    @property
    def is_borrowed(self) -> Flags:
        return np.asarray(self._parents_kept < self._parents_kept.ndim)

    def _split(self, counts: Floats, recorded: Floats, given: tuple[int, ...]) -> None:
        """Fills the columns that start with the states `given`. The two arrays hold only the patients with those."""
        depth, coarser = len(given), counts.reshape(-1, counts.shape[-1]).sum(axis=0)
        self._columns[given], self._parents_kept[given] = coarser, depth
        if counts.ndim == 1:
            return
        patients = recorded.reshape(len(recorded), -1).sum(axis=1)[:-1]
        counted = counts.reshape(len(counts), -1).sum(axis=1)
        is_thin = (patients < FEWEST_PATIENTS) | (counted == 0)
        thin, thick = np.flatnonzero(is_thin), np.flatnonzero(~is_thin)
        if len(thick) and counted[thin].any() and patients[thin].sum() < FEWEST_PATIENTS:
            # Or else the coarser column, less the thick ones, would be these few patients.
            neighbour = thick[np.abs(thick - thin[counted[thin].argmax()]).argmin()]
            counts = counts.copy()
            counts[neighbour] += counts[thin].sum(axis=0)
        for state in thick.tolist():
            observed = counts[state].reshape(-1, counts.shape[-1]).sum(axis=0)
            self._observed[depth][state] += observed
            self._expected[depth][state] += coarser * observed.sum() / coarser.sum()
            self._split(counts[state], recorded[state], (*given, state))

    def adjusted(self) -> Floats:
        """A borrowed column is tilted by what each parent that it gave up does where there are enough patients.

        That is the ratio of observed to expected counts, as in indirect standardisation, with one added to each.
        """
        tilted = self._columns.copy()
        for depth, (observed, expected) in enumerate(zip(self._observed, self._expected, strict=True)):
            ratios = (observed + 1) / (expected + 1)
            other_parents = tuple(axis for axis in range(len(self._observed)) if axis != depth)
            tilted *= np.where((self._parents_kept <= depth)[..., None], np.expand_dims(ratios, other_parents), 1)
        scale = self._columns.sum(axis=-1, keepdims=True) / tilted.sum(axis=-1, keepdims=True).clip(1e-12)
        return np.asarray(tilted * scale)
