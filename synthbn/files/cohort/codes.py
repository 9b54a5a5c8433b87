"""Values that stand for "not known" while looking like a measurement or an outcome."""

import re
from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from synthbn.model.arrays import Floats
from synthbn.model.variable import Variable

_HIGH = (99, 99.9, 777, 888, 997, 998, 999, 999.9, 999.99, 7777, 8888, 9997, 9998, 9999, 99999, 999999)
_CODES = (*_HIGH, *(-code for code in (*range(1, 10), 77, 88, 97, 98, *_HIGH)))
_LEVEL_CODES = (7, 8, 9, 66, 77, 88, 97, 98, *_HIGH)
_NO_OUTCOME = re.compile(
    r"\b(lost|loss (to|of) f\w*|lt?fu?p?|withdr[ae]w\w*|drop(ped)? ?outs?|unknown|unk|unclear|uncertain|unsure|missing"
    r"|pending|awaited|tb[cd]|indeterminate|undetermined|inconclusive|equivocal|une?valu\w+|unavailable|unassess\w+"
    r"|excluded|refused|declined|moved|emigrated|transferred|untrace\w+|maybe|n [ak]|nk|dk|(don t|do not) know"
    r"|no (data|info\w*|record|follow ?up|fu)"
    r"|no[nt] ?(yet )?(known|assess\w+|evalu\w+|done|followed|determined|tested|seen|sure|available|recorded))\b"
)


def is_usual_code(numbers: Floats) -> NDArray[np.bool_]:
    return np.isin(numbers, _CODES)


def spread(numbers: Floats) -> Floats:
    """The distinct numbers that are no usual code, to five digits or so: few, however many patients there are."""
    others = numbers[~is_usual_code(numbers) & ~np.isnan(numbers)]
    return np.unique((others.view(np.int64) >> 36 << 36).view(np.float64))


def missing_codes(numbers: Floats, variable: Variable, scale: float, others: Floats | None = None) -> NDArray[np.bool_]:
    """Which of a column's distinct numbers, as typed, are usual codes and far from both the others and the bands.

    `others` is the column's `spread`, if `numbers` are only its codes.
    """
    is_code = is_usual_code(numbers)
    others = spread(numbers) if others is None else others
    edges = np.array([edge for band, _ in variable.bands for edge in (band.low, band.high)]) / scale
    sizes = np.abs(np.concatenate([others, edges[np.isfinite(edges)]]))
    sizes = sizes[sizes > 0] if sizes.any() else np.ones(1)
    # A long-tailed measure, such as a receptor level, may truly lie well beyond its other values.
    few = np.where(np.abs(numbers) < 100, 10, 3)
    reach = np.clip(sizes.max() / np.median(sizes), 2, 10) if len(others) >= 10 else few
    is_far = np.abs(numbers) > reach * sizes.max()
    has_negative_band = any(band.high <= 0 > band.low for band, _ in variable.bands)
    is_signed = has_negative_band or (others < 0).any() or np.isin((-1, -2, -3), numbers).all()
    is_odd = (is_far & (np.abs(numbers) > 9)) | ((numbers < 0) & (not is_signed))
    return np.asarray(is_code & is_odd)


def says_no_outcome(label: str) -> bool:
    """Whether a folded label is a word such as `lost` or `withdrawn`."""
    return bool(_NO_OUTCOME.search(re.sub(r"[\W_]+", " ", label)))


def stray_levels(labels: Collection[str], event: str) -> set[str]:
    """The labels that do not belong on the scale of an outcome whose event is a number."""
    levels = {label: float(label.replace(",", ".")) for label in labels if re.fullmatch(r"-?\d+([.,]\d+)?", label)}
    if event not in levels or set(labels) == {"-1", "1"}:
        return set()
    strays = set(labels) - set(levels) if len(levels) > 1 else set()
    is_binary = levels[event] in (0, 1) and {0, 1} <= set(levels.values())
    top = levels[event]
    for label, level in sorted(levels.items(), key=lambda item: item[1]):
        is_off_binary = is_binary and (level > top + 1 or level % 1 != 0)
        if level < 0 <= levels[event] or is_off_binary or (level in _LEVEL_CODES and level > top + 2):
            strays.add(label)
        else:
            top = max(top, level)
    return strays
