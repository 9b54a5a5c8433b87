"""States for a variable from the reference patients' values, where the sheet gives too few."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from synthbn.evidence.drafting.cut_points import MOST_CUTS, Bands, Cut, band_labels
from synthbn.evidence.drafting.reason import Reason
from synthbn.model import units
from synthbn.model.answers import FILL_IN
from synthbn.model.arrays import Floats
from synthbn.model.finding import Finding
from synthbn.model.problems import quoted
from synthbn.model.text import fold
from synthbn.model.variable import Variable

_SMALLEST_SHARE = 0.1
"""Of the patients, in a band that a quartile makes."""
_FEWEST_PATIENTS = 5
_BEYOND_A_CUT = 0.02
"""With less than this share on one side of each of the studies' cut points, the patients may be in another unit."""
_YES_NO = Variable("", ("No", "Yes"))


@dataclass(frozen=True, eq=False)
class PatientColumn:
    """A variable's column. It has the patients' `numbers` if it is a measurement, and otherwise its `labels`."""

    header: str
    is_named_alike: bool
    """If not, the header only looks like a short form of the variable's name."""
    unit: str = ""
    numbers: Floats | None = None
    labels: tuple[str, ...] = ()


def measured(name: str, column: PatientColumn, bands: Bands | None, rows: Sequence[Finding]) -> tuple[Variable, Reason]:
    """The studies' cut points that divide the patients, with quartiles if there are not two."""
    assert column.numbers is not None
    numbers = column.numbers
    scale = units.factor(bands.unit, column.unit) if bands and column.unit else 1.0
    typed = [(round(number * scale, 9), goes_up) for number, goes_up in bands.cuts] if bands and scale else []
    cuts = [cut for cut in typed if _BEYOND_A_CUT <= np.mean(numbers < cut[0]) <= 1 - _BEYOND_A_CUT]
    unit = column.unit or (bands.unit if bands and cuts else "")
    if bands and len(cuts) == len(typed) > 1:
        return Variable(name, bands.states, unit=bands.unit), Reason(bands.reason)
    source = "the studies' cut points, and the patients' quartiles" if cuts else "the patients' quartiles"
    variable = Variable(name, band_labels(_with_quartiles(cuts, numbers)), unit=unit)
    typed_units = sorted({units.as_printed(f.contrast.unit) for f in rows if units.measures(f.contrast.unit)})
    if bands and bands.unit and bands.unit not in typed_units:
        typed_units.append(bands.unit)
    if unit or not typed_units:
        return variable, Reason(f"States: {source}, rounded.")
    if fold(name) == "age" and 18 < np.median(numbers) < 100:
        return replace(variable, unit="years"), Reason(f"States: {source}, rounded.")
    advice = f"the states are {source}. Give the unit of the patients' numbers. The sheet has {quoted(typed_units)}."
    return replace(variable, unit=FILL_IN), Reason(advice, "PLACEHOLDER")


def _with_quartiles(cuts: Sequence[Cut], numbers: Floats) -> list[Cut]:
    """Those furthest from any cut come first, while each band keeps enough patients. Two figures give nobody away."""
    chosen = list(cuts)
    fewest = max(_SMALLEST_SHARE * len(numbers), _FEWEST_PATIENTS)
    goes_up = all(up for _, up in cuts)
    quartiles = [float(f"{quartile:.2g}") for quartile in np.quantile(numbers, [0.25, 0.5, 0.75])]

    def room(quartile: float) -> int:
        edges = [-np.inf, *(number for number, _ in chosen), np.inf]
        return min(int(np.count_nonzero((numbers < quartile) != (numbers < edge))) for edge in edges)

    while len(chosen) < MOST_CUTS and room(best := max(quartiles, key=room)) >= fewest:
        chosen.append((best, goes_up))
    # If most patients have the lowest value, they are one band and the rest another.
    return sorted(chosen) or [(quartiles[1], False)]


def labelled(name: str, column: PatientColumn, from_sheet: Variable | None) -> Variable | None:
    """The patients' own labels as states, unless the sheet names the levels otherwise. None leaves it to the sheet."""
    own = Variable(name, column.labels)
    if column.labels == ("0", "1") and (not from_sheet or from_sheet.states == _YES_NO.states):
        values = from_sheet.values if from_sheet else {}
        coded = {state: (*values.get(state, ()), code) for state, code in zip(_YES_NO.states, "01", strict=True)}
        return replace(_YES_NO, name=name, values=coded)
    has_every_level = not from_sheet or all(own.named(state) is not None for state in from_sheet.states)
    adds_a_level = not from_sheet or len(own.states) > len(from_sheet.states)
    return own if len(own.states) > 1 and has_every_level and adds_a_level and not any(own.faults()) else None
