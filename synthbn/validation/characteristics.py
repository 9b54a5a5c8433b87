"""Patients counted by state and outcome, with no small count shown or left to be worked out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from synthbn.model.arrays import Codes, Flags
from synthbn.model.disclosure import FEWEST_PATIENTS, too_few
from synthbn.model.variable import UNKNOWN

_RARER_OR_UNKNOWN = "rarer or unknown values"


@dataclass(frozen=True, eq=False)
class Grouping:
    """`codes` gives each patient's place in `labels`, or UNKNOWN."""

    name: str
    labels: tuple[str, ...]
    codes: Codes


@dataclass(frozen=True)
class Characteristic:
    """One state's patients by outcome. None stands for a count that is withheld."""

    variable: str
    state: str
    code: int
    counts: dict[str, int | None]

    @property
    def patients(self) -> int | None:
        shown = [count for count in self.counts.values() if count is not None]
        return sum(shown) if len(shown) == len(self.counts) else None


def withheld(rows: Sequence[Sequence[int]]) -> set[int]:
    """The rows with a small count, and enough others to hide them in when the columns' totals are known.

    Whole rows go, since a row's total may be known too: the cohort may have given the network's prevalences. The
    others are taken in order, not by size, which would tell something of them. They are enough once a column's withheld
    counts could all have been large: two that add up to 8 would both be known to hold 4.
    """
    hidden = {i for i, row in enumerate(rows) if min(row) < FEWEST_PATIENTS}
    for i in range(len(rows)):
        columns = zip(*(rows[k] for k in hidden), strict=True)
        if any(sum(column) < FEWEST_PATIENTS * len(hidden) for column in columns):
            hidden.add(i)
    return hidden


def without_rare_states(grouping: Grouping) -> Grouping:
    """Rare states, and a few unknown values, are pooled. A pool that is still rare joins the commonest state."""
    codes, place, sizes = np.unique(grouping.codes, return_inverse=True, return_counts=True)
    is_rare = too_few(sizes)
    if not is_rare.any():
        return grouping
    labels, pool = [*grouping.labels, f"({_RARER_OR_UNKNOWN})"], len(grouping.labels)
    if too_few(int(sizes[is_rare].sum())) and not is_rare.all():
        commonest = int(np.where(is_rare, 0, np.where(codes == UNKNOWN, 1, sizes)).argmax())
        is_rare[commonest] = True
        if codes[commonest] != UNKNOWN:
            pool = int(codes[commonest])
            labels[pool] += f", with {_RARER_OR_UNKNOWN}"
    return replace(grouping, labels=tuple(labels), codes=np.where(is_rare[place], pool, grouping.codes))


def shown_groups(grouping: Grouping, rows: Sequence[Characteristic]) -> Codes:
    """Each patient's row. The withheld rows are one group, since the totals give their sum."""
    hidden = [row.code for row in rows if row.patients is None]
    return np.where(np.isin(grouping.codes, hidden), len(grouping.labels), grouping.codes)


def characteristics(grouping: Grouping, outcomes: Mapping[str, Flags], *, for_sharing: bool) -> list[Characteristic]:
    """A row for each state that anyone has, and last for the unknown."""
    labels, codes = (*grouping.labels, "(unknown)"), (*range(len(grouping.labels)), UNKNOWN)
    place = np.where(grouping.codes == UNKNOWN, len(grouping.labels), grouping.codes)
    counts = np.array([np.bincount(place[who], minlength=len(labels)) for who in outcomes.values()])
    held = np.flatnonzero(counts.sum(axis=0)).tolist()
    rows = counts.T[held].tolist()
    # On the user's own screen the row of unknown values is always shown, and hides no other.
    hidden = withheld([row for k, row in zip(held, rows, strict=True) if for_sharing or codes[k] != UNKNOWN])
    return [
        Characteristic(
            grouping.name,
            labels[k],
            codes[k],
            {key: None if i in hidden else n for key, n in zip(outcomes, row, strict=True)},
        )
        for i, (k, row) in enumerate(zip(held, rows, strict=True))
    ]
