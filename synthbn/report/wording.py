"""How a report spells numbers and names."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from synthbn.model.pooled import Derivation, Member
from synthbn.model.problems import Place
from synthbn.model.text import percentage
from synthbn.validation.estimate import Estimate

UNDEFINED = "–"
SIMULATED = "Simulated data: this proves nothing about real patients."
_DERIVED: dict[Derivation, str] = {
    "joined": "subgroups joined",
    "counts": "from a 2x2 table",
    "means": "from means",
    "se": "interval from the SE",
    "p": "interval from the p value",
    "midpoint": "estimate from the interval",
    "log": "from a log ratio",
    "level": "interval converted to 95%",
    "opposite": "inverted from the opposite outcome",
    "corrected": "corrected in the model file",
}


def noun(calibrated: bool) -> str:
    return "risk" if calibrated else "score"


def decimal(value: float | None, digits: int = 3) -> str:
    return UNDEFINED if value is None else f"{value:z.{digits}f}".replace("-", "−")


def share(value: float | None, digits: int = 3) -> str:
    """A number from 0 to 1, which is never rounded to either end: "1.000" would claim a certainty."""
    step = 10.0**-digits
    if value is not None and 0 < value < step / 2:
        return f"<{step:.{digits}f}"
    if value is not None and 1 - step / 2 <= value < 1:
        return f">{1 - step:.{digits}f}"
    return decimal(value, digits)


def percent(value: float) -> str:
    """One decimal, and never rounded to either end."""
    if 0 < value < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 <= value < 1 else f"{value:.1%}"


def risk_text(value: float, calibrated: bool) -> str:
    """The one form of a risk on a page. A score is never a percentage."""
    return percent(value) if calibrated else share(value)


def cut_point(value: float, calibrated: bool, figures: int = 4) -> str:
    """A threshold, in the form of the risks that it divides, but with the digits that it needs."""
    return percentage(value, figures) if calibrated else f"{value:.{figures}g}"


def cut_short(text: str, letters: int) -> str:
    return text if len(text) <= letters else text[: letters - 1] + "…"


def some_of(names: Sequence[str]) -> str:
    """The first few, and how many more."""
    shown = [*names[:3], f"{len(names) - 3} more"] if len(names) > 4 else list(names)
    return in_a_list(shown)


def ratio(value: float) -> str:
    """Two decimals, or two figures where that would print 0.00."""
    return f"{value:,.2f}" if value >= 0.1 else f"{value:#.2g}"


def in_a_list(items: Iterable[str], last: str = "and") -> str:
    """Such as "a, b and c"."""
    names = list(items)
    return f" {last} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def p_value(p: float | None) -> str:
    return "<0.001" if p is not None and p < 0.001 else decimal(p)


def thousands(value: int | None) -> str:
    return UNDEFINED if value is None else f"{value:,}"


def interval(measure: Estimate) -> str:
    return "no interval" if measure.lower is None else f"{share(measure.lower)} to {share(measure.upper)}"


def derivation(member: Member) -> str:
    """How a study's numbers came from its row of the sheet. Empty if they are as typed."""
    converted = [f"converted from {member.typed}"] * (member.inverted or member.rescaled)
    return "; ".join([*converted, *(_DERIVED[how] for how in member.derived)])


def sheet_rows(places: Iterable[Place], with_files: bool) -> str:
    """Row numbers, after the name of their file where a model has several, or else of their worksheet."""
    return "; ".join(
        (f"{sheet}: " if sheet else "") + ", ".join(str(place.row or UNDEFINED) for place in same)
        for sheet, same in groupby(places, key=lambda place: place.file if with_files else place.sheet)
    )
