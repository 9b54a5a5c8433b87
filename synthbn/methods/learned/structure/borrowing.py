"""A table in which no column rests on only a few patients: a thin combination of parents backs off to a coarser one.

The patients are split by one parent after another, as in a probability tree, and a split stops at a state that has too
few (Katz's back-off, IEEE Trans Acoust 1987;35:400). Every column is then a sum over whole groups of at least
`FEWEST_PATIENTS`, so no difference between columns, or between them and the cohort's totals, is about fewer.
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
    """The `counts` that each column of a table rests on. One that `is_borrowed` has those of a coarser combination."""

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
    columns = Columns(np.empty(counts.shape), np.zeros(counts.shape[:-1], dtype=np.bool_))
    in_order = Columns(columns.counts.transpose(*order, -1), columns.is_borrowed.transpose(order))
    _split(counts.transpose(*order, -1), recorded, in_order, ())
    return columns


def _most_telling_first(counts: Floats) -> list[int]:
    """The parents' axes, by their mutual information with the child. The last is the first that a column gives up."""
    axes = range(counts.ndim - 1)

    def uncertainty_left(axis: int) -> float:
        pairs = counts.sum(axis=tuple(other for other in axes if other != axis)) / max(counts.sum(), 1)
        return round(float(entropy(pairs.ravel()) - entropy(pairs.sum(axis=1))), 9)

    return sorted(axes, key=uncertainty_left) if len(axes) > 1 else list(axes)


def _split(counts: Floats, recorded: Floats, columns: Columns, given: tuple[int, ...]) -> None:
    """Fills the `columns` that start with the states `given`. The two arrays hold only the patients with those."""
    if counts.ndim == 1:
        columns.counts[given] = counts
        return
    patients = recorded.reshape(len(recorded), -1).sum(axis=1)[:-1]
    counted = counts.reshape(len(counts), -1).sum(axis=1)
    is_thin = (patients < FEWEST_PATIENTS) | (counted == 0)
    thin, thick = np.flatnonzero(is_thin), np.flatnonzero(~is_thin)
    for state in thin.tolist():
        columns.counts[(*given, state)] = counts.reshape(-1, counts.shape[-1]).sum(axis=0)
        columns.is_borrowed[(*given, state)] = True
    if len(thick) and counted[thin].any() and patients[thin].sum() < FEWEST_PATIENTS:
        # Or else the coarser column, less the thick ones, would be these few patients.
        neighbour = thick[np.abs(thick - thin[counted[thin].argmax()]).argmin()]
        counts = counts.copy()
        counts[neighbour] += counts[thin].sum(axis=0)
    for state in thick.tolist():
        _split(counts[state], recorded[state], columns, (*given, state))
