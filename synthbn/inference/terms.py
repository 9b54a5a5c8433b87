"""The values of an equation's terms, and which factors they tie together."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from synthbn.model.arrays import Codes, Floats
from synthbn.model.equation import Link, Part, Stretch, Term, to_risk
from synthbn.model.patients import Patients
from synthbn.model.variable import UNKNOWN, Variable


def design(terms: Sequence[Term], variables: Mapping[str, Variable], patients: Patients) -> Floats:
    """Complete patients by terms. A number part takes the patient's own number, or else its state's value."""
    columns = np.ones((len(terms), patients.size))
    curves: dict[str, dict[int, Stretch]] = defaultdict(dict)
    for place, term in enumerate(terms):
        for part in term:
            if part.stretch:
                curves[part.variable][place] = part.stretch
            else:
                columns[place] *= _values(part, variables[part.variable], patients)
    for name, stretches in curves.items():
        columns[list(stretches)] = _along(list(stretches.values()), name, patients)
    return columns.T


def _values(part: Part, variable: Variable, patients: Patients) -> Floats:
    codes = patients.codes_of(part.variable)
    if part.state is not None:
        if UNKNOWN in codes:
            raise ValueError(f'"{variable.name}" is unknown for some patients')
        return np.asarray(codes == part.state, dtype=np.float64)
    numbers: Floats = np.array([*(variable.typical or [np.nan] * len(variable.states)), np.nan])[codes]
    if (own := patients.numbers.get(part.variable)) is not None:
        numbers = np.where(np.isnan(own), numbers, own)
    if not np.isfinite(numbers).all():
        raise ValueError(f'"{variable.name}" is unknown for some patients, or has no typical numbers')
    if part.log and (numbers <= 0).any():
        raise ValueError(f'the equation takes the logarithm of "{variable.name}", which must be above 0')
    return ((np.log(numbers) if part.log else numbers) - part.centre) / part.scale


def _along(stretches: Sequence[Stretch], name: str, patients: Patients) -> Floats:
    """Stretches by patients. A whole curve at once is much quicker than each stretch in turn."""
    numbers = patients.numbers.get(name)
    if numbers is None:
        return _averages(stretches, name, patients.codes_of(name))
    lows, highs = np.array([(stretch.low, stretch.high) for stretch in stretches]).T[..., None]
    values: Floats = numbers - lows
    values /= highs - lows
    values.clip(0, 1, out=values)
    if (unmeasured := np.isnan(numbers)).any():
        values[:, unmeasured] = _averages(stretches, name, patients.codes_of(name)[unmeasured])
    return values


def _averages(stretches: Sequence[Stretch], name: str, codes: Codes) -> Floats:
    if UNKNOWN in codes:
        raise ValueError(f'"{name}" is unknown for some patients')
    return np.array([stretch.by_state for stretch in stretches]).take(codes, axis=1)


def capped_risk(link: Link, predictor: Floats) -> tuple[Floats, Floats]:
    """`to_risk` as a probability: a log link stops at 1."""
    risk, slope = to_risk(link, predictor)
    return (np.minimum(risk, 1), slope * (risk < 1)) if link == "log" else (risk, slope)


def variables_of(term: Term) -> tuple[str, ...]:
    return tuple(dict.fromkeys(part.variable for part in term))


def modifiers(terms: Iterable[Term]) -> list[str]:
    """A few factors, such as sex and age, given which the others' effects add up. The most involved comes first."""
    groups = list(dict.fromkeys(variables_of(term) for term in terms))
    chosen: list[str] = []
    while groups := [group for group in groups if len(group) > 1]:
        chosen.append(Counter(name for group in groups for name in group).most_common(1)[0][0])
        groups = [tuple(name for name in group if name != chosen[-1]) for group in groups]
    return chosen


def every_profile(variables: Sequence[Variable]) -> Patients:
    """One patient for each combination of states, the last variable changing fastest."""
    grid = np.indices([1, *(len(variable.states) for variable in variables)], dtype=np.int16)
    codes = {variable.name: column.ravel() for variable, column in zip(variables, grid[1:], strict=True)}
    return Patients(grid[0].size, codes)


def term_name(term: Term, variables: Mapping[str, Variable]) -> str:
    """As a model file spells it."""
    names = []
    for part, count in Counter(term).items():
        name = f"ln({part.variable})" if part.log else part.variable
        if part.state is not None:
            name = f"{name}[{variables[name].states[part.state]}]"
        if part.stretch:
            name = f"{name} from {part.stretch.low:g} to {part.stretch.high:g}"
        if part.centre:
            name = f"({name} {'-' if part.centre > 0 else '+'} {abs(part.centre):g})"
        if part.scale != 1:
            name = f"({name}/{part.scale:g})" if count > 1 else f"{name}/{part.scale:g}"
        names.append(f"{name}^{count}" if count > 1 else name)
    return " * ".join(names) or "intercept"
