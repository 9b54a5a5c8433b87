"""Units that convert by a fixed factor, whatever is being measured."""

import re
from collections.abc import Mapping

from synthbn.model.text import fold

_SIZES = {
    "length": {
        "mm millimetre millimetres millimeter millimeters": 1.0,
        "cm centimetre centimetres centimeter centimeters": 10.0,
        "m metre metres meter meters": 1000.0,
        "in inch inches": 25.4,
    },
    "mass": {"g gram grams": 1.0, "kg kilogram kilograms": 1000.0, "lb lbs pounds": 453.59237},
    "time": {
        "hour hours": 1 / 24,
        "d day days": 1.0,
        "wk wks week weeks": 7.0,
        "mo mos mths month months": 365.25 / 12,
        "y yr yrs year years": 365.25,
        "decade decades": 3652.5,
    },
    "mass concentration": {"g/l mg/ml": 1.0, "g/dl": 10.0, "mg/dl": 1e-2, "mg/l": 1e-3, "μg/l ug/l ng/ml": 1e-6},
    "molar concentration": {"mmol/l": 1.0, "μmol/l umol/l": 1e-3, "nmol/l": 1e-6},
    "cell count": {"109/l 103/μl 103/ul 103/mm3 /nl": 1.0, "/μl /ul /mm3 106/l": 1e-3, "104/μl 104/ul 104/mm3": 10.0},
    "enzyme activity": {"u/l iu/l": 1.0, "μkat/l ukat/l": 60.0},
    "upper limits": {"uln": 1.0},
    "lower limits": {"lln": 1.0},
    "pressure": {"mmhg": 1.0, "kpa": 7.50062},
    "share": {"% percent": 1.0},
    "body mass index": {"kg/m2": 1.0},
}
_UNITS = {
    name: (kind, size) for kind, sizes in _SIZES.items() for names, size in sizes.items() for name in names.split()
}
SPELLINGS = tuple(_UNITS)
_TIMES = re.compile(r"^(?:[x×*]|times(?:the)?)(?=10|[ul]ln)|^cells(?=/)")
_MEASURE = re.compile(
    r"[/%°\d]|^[kdcmμunpf]?(?:g|l|mol|eq|iu|u|s|sec|gy|hz|cal|j|v)$|^(?:stones?|oz|ft|feet|minutes?)$"
)
TIME_UNITS = ("days", "weeks", "months", "years")


def spelling(unit: str) -> str:
    """A unit without differences of case or spacing: `mmol_L` is `mmol/l`."""
    compact = fold(unit).replace(" ", "").replace("^", "").replace("_", "/")
    return _TIMES.sub("", compact).replace("10e", "10").replace("10*", "10")


def is_unit(text: str) -> bool:
    return spelling(text) in _UNITS


def measures(text: str) -> bool:
    """Whether a word is a unit of measurement, known or not, rather than a thing counted, such as `node`."""
    return is_unit(text) or bool(_MEASURE.search(spelling(text)))


def is_multiple(text: str) -> bool:
    """Whether it is a multiple of a limit of normal, which is no variable's unit unless that says so."""
    return spelling(text) in ("uln", "lln")


def time_unit(text: str) -> str:
    """The usual name of a unit of time, or "" if the text is none."""
    return next((unit for unit in TIME_UNITS if text and factor(text, unit) == 1), "")


def as_printed(unit: str) -> str:
    """A unit that was read from a comparison, as a label would have it: `years`, `xULN`."""
    return f"x{spelling(unit).upper()}" if is_multiple(unit) else time_unit(unit) or unit


def factor(source: str, target: str, convert: Mapping[str, float] | None = None) -> float | None:
    """What turns a number in `source` into one in `target`: 1 if either is unstated, None if nothing does.

    `convert` holds what one of some other units is in `target`, for the substance at hand.
    """
    source, target = spelling(source), spelling(target)
    if not source or source == target:
        return 1.0
    for unit, size in sorted((convert or {}).items(), key=lambda item: spelling(item[0]) != source):
        if step := factor(source, unit):
            return step * size
    if not target:
        return None if is_multiple(source) else 1.0
    if source in _UNITS and target in _UNITS and _UNITS[source][0] == _UNITS[target][0]:
        return _UNITS[source][1] / _UNITS[target][1]
    return None


def rivals(unit: str) -> list[str]:
    """One name for each other unit that the same thing may be measured in."""
    own = _UNITS.get(spelling(unit), ("", 0))[0]
    kinds = [kind for kind in _SIZES if own and kind.split()[-1] == own.split()[-1] and not kind.endswith("limits")]
    spellings = [names.split() for kind in kinds for names in _SIZES[kind]]
    names = [each[-1] if own == "time" else each[0].replace("109/", "10^9/") for each in spellings]
    return [name for name in names if factor(name, unit) != 1]


def is_unrivalled(unit: str) -> bool:
    """What papers give in one of these units, hardly anyone gives in another. Of a lab value there is no telling."""
    return any(factor(unit, usual) == 1 for usual in ("years", "%", "kg/m2", "mmHg"))
