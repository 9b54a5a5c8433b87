"""A model file's terms, such as `ln(age)^2` or `(age - 60)/5 * smoker`, joined into one equation and its baselines."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from math import exp, inf
from math import log as ln

import numpy as np

from synthbn.files.cells import CellError
from synthbn.methods.cox.keys import CoxEquation, CoxOutcome
from synthbn.model.arrays import Floats
from synthbn.model.equation import Equation, Part, Term
from synthbn.model.problems import Log, Place, nearest, quoted, suggest
from synthbn.model.rounding import before_rounding, ratio_fits_coefficient
from synthbn.model.spec import Model
from synthbn.model.text import fold
from synthbn.model.variable import Variable

_NUMBER = r"(\d+(?:\.\d+)?)"
_FORMS = 'write it as "age", "age per 10", "(age - 60)/5", "ln(age)", "ln(age)^2" or "sex[Male]", joined by *.'
_LOOSE = 1.1
"""A rounded ratio gets a warning if, over a variable's range, it leaves the hazard unsure by more than this factor."""


def cox_equation(model: Model, outcome: CoxOutcome, log: Log) -> tuple[Equation, tuple[str, ...], Floats]:
    """The centred log hazard ratio, the factors that have baselines of their own, and survival by those and time.

    A recalibrated model is still of Cox form: k2 x beta, on the baseline exp(-exp(k1) x (-ln S0)^k2).
    """
    shared = _coefficients(model, outcome, ("outcome",), log)
    by = model.variables[outcome.by].states if outcome.by else ("",)
    total: dict[Term, float] = defaultdict(float, {(): 0.0})
    baselines, regions = [], set()
    for code, state in enumerate(by):
        own = outcome.equations[state] if state else outcome
        centre = own.centre if own.centre is not None else outcome.centre
        coefficients = shared | _coefficients(model, own, ("outcome", "equations", state), log) if state else shared
        terms = [*coefficients.items(), ((), -(centre or 0.0))]
        hazard = -np.log(own.survival or outcome.survival)
        within = (Part(outcome.by, code),) if state else ()
        pairs: list[tuple[Term, float, float]] = [(within, 0.0, 1.0)]
        for region, table in (own.recalibration or outcome.recalibration).items():
            regions.add(region)
            pairs = [
                ((*within, Part(region, i)), *table[name]) for i, name in enumerate(model.variables[region].states)
            ]
        for prefix, k1, k2 in pairs:
            baselines.append(np.exp(-np.exp(k1) * hazard**k2))
            for term, coefficient in terms:
                total[(*prefix, *term)] += k2 * outcome.shrinkage * coefficient
    log.stop_on_errors()
    strata = (*filter(None, [outcome.by]), *regions)
    _check_use(model, total, strata, log)
    survival = np.reshape(baselines, [*(len(model.variables[name].states) for name in strata), -1])
    kept = {term: coefficient for term, coefficient in total.items() if coefficient or not term}
    return Equation("cloglog", tuple(kept), np.array(list(kept.values()))), strata, survival


def _check_use(model: Model, terms: dict[Term, float], strata: tuple[str, ...], log: Log) -> None:
    used = {part.variable for term in terms for part in term} | set(strata)
    if not used:
        fix = "add [outcome.coefficients] or hazard_ratios."
        log.error("missing-key", "The model has no coefficient.", model.at("outcome"), fix)
        log.stop_on_errors()
    if idle := [name for name in model.variables if name not in used]:
        message = f"No term uses {quoted(idle)}, so it does not move the risk."
        log.warn("idle-factor", message, model.at("variables", idle[0]))


@dataclass(frozen=True)
class _Typed:
    value: float
    name: str
    place: Place


def _coefficients(model: Model, equation: CoxEquation, key: tuple[str, ...], log: Log) -> dict[Term, float]:
    """Each term's log hazard ratio. Where both are typed they must agree, and the coefficient is used."""
    betas = _read(model, equation.coefficients, (*key, "coefficients"), log)
    ratios = _read(model, equation.hazard_ratios, (*key, "hazard_ratios"), log)
    coefficients = {term: typed.value for term, typed in betas.items()}
    for term, ratio in ratios.items():
        if ratio.value <= 0:
            message = f"A hazard ratio cannot be {ratio.value:g}."
            log.error("bad-ratio", message, ratio.place, "list coefficients under coefficients.")
        elif term not in betas:
            coefficients[term] = ln(ratio.value)
            _check_rounding(term, ratio, model.variables, log)
        elif not ratio_fits_coefficient(ratio.value, beta := betas[term].value):
            message = f"The coefficient of {ratio.name} is {beta:g}, a hazard ratio of {exp(min(beta, 99)):.3g}"
            fix = "check both against the original paper."
            log.error("contradiction", f"{message}, not {ratio.value:g}.", ratio.place, fix)
    _check_references(coefficients, model, key, log)
    return coefficients


def _read(
    model: Model, table: Mapping[str, float | dict[str, float]], key: tuple[str, ...], log: Log
) -> dict[Term, _Typed]:
    typed: dict[Term, _Typed] = {}
    for text, value in table.items():
        place = model.at(*key, text)
        try:
            for term, number, state in _terms(text, value, model.variables):
                if term in typed:
                    raise CellError(f"This is the same term as {typed[term].name}.", "keep one of them.")
                typed[term] = _Typed(number, f'"{text}"' + (f' for "{state}"' if state else ""), place)
        except CellError as error:
            log.error("bad-term", error.message, place, error.fix)
    return typed


def _terms(
    text: str, value: float | dict[str, float], variables: Mapping[str, Variable]
) -> Iterator[tuple[Term, float, str]]:
    named = {fold(name): variable for variable in variables.values() for name in (*variable.aliases, variable.name)}
    folded = fold(text.replace("²", "^2").replace("**", "^"))
    pieces = [folded] if folded in named else [piece.strip() for piece in re.split(r"[*×](?![^\[]*\])", folded)]
    if not isinstance(value, dict):
        yield _in_order(part for piece in pieces for part in _parts(piece, named, len(pieces) == 1)), value, ""
        return
    last = next((piece for piece in reversed(pieces) if piece in named), None)
    if last is None:
        raise CellError(f'"{text}" names no variable whose states these could be.', suggest(text, variables))
    pieces.remove(last)
    others = [part for piece in pieces for part in _parts(piece, named, False)]
    for state, number in value.items():
        yield _in_order([*others, _in_state(named[last], state)]), number, state


def _in_order(parts: Iterable[Part]) -> Term:
    return tuple(sorted(parts, key=lambda part: (part.state is None, repr(part))))


def _in_state(variable: Variable, state: str) -> Part:
    labels = {fold(label).replace(" ", ""): code for code, label in enumerate(variable.states)}
    code = labels.get(fold(state).replace(" ", ""), variable.named(state))
    if code is None:
        raise CellError(f'"{state}" is not a state of "{variable.name}".', suggest(state, variable.states))
    return Part(variable.name, code)


def _parts(piece: str, named: Mapping[str, Variable], is_alone: bool) -> list[Part]:
    """One factor of a product. A square is two parts."""
    name = "(" + "|".join(map(re.escape, sorted(named, key=len, reverse=True))) + ")"
    if match := re.fullmatch(rf"{name} ?\[(.+)\]", piece):
        return [_in_state(named[match[1]], match[2])]
    if piece in named and not named[piece].is_numeric and (yes := named[piece].named("yes")) is not None:
        return [Part(named[piece].name, yes)]
    if match := re.fullmatch(rf"({name}|ln\({name}\)|\(.+\)) ?\^ ?2", piece):
        inner = match[1]
        return [_number(inner, name, named, False) or _needed(inner[1:-1], name, named, True)] * 2
    return [_needed(piece, name, named, is_alone)]


def _needed(piece: str, name: str, named: Mapping[str, Variable], is_alone: bool) -> Part:
    if part := _number(piece, name, named, is_alone):
        return part
    if re.match(r"log\b", piece):
        raise CellError(f'"{piece}" does not say which logarithm it is.', 'write "ln" for the natural one.')
    guess = None if re.search(rf"\b{name}\b", piece) else nearest(re.sub(r"\bln\b|[^\w ]|\d", "", piece), named)
    raise CellError(
        f'"{piece}" is not a term of this model\'s variables.', f'did you mean "{guess}"?' if guess else _FORMS
    )


def _number(piece: str, name: str, named: Mapping[str, Variable], is_alone: bool) -> Part | None:
    core = rf"(?:ln\({name}(?: ?/ ?{_NUMBER})?\)|ln {name}|{name})"
    match = re.fullmatch(rf"(\()?{core}(?: ?([-+]) ?{_NUMBER})?(?(1)\))(?: ?(?:/|per) ?{_NUMBER})?", piece)
    if not match:
        return None
    bracket, logged, divisor, also_logged, plain, sign, centre, scale = match.groups()
    # Without brackets, "age - 60/5" and "age - 60 * smoker" mean something else.
    if (centre and not bracket and (scale or not is_alone)) or not float(scale or 1) * float(divisor or 1):
        return None
    variable = named[logged or also_logged or plain]
    _check_numeric(variable, is_logged=not plain)
    shift = float(centre or 0) * (-1 if sign == "+" else 1) + ln(float(divisor or 1))
    return Part(variable.name, None, not plain, shift, float(scale or 1))


def _check_numeric(variable: Variable, *, is_logged: bool) -> None:
    by_state = f'give a value for each state, as in {{ "{variable.states[-1]}" = 0.5 }}'
    if not variable.is_numeric:
        raise CellError(f'The states of "{variable.name}" are not ranges of numbers.', f"{by_state}.")
    if not variable.typical:
        fix = f'end each band ("30 to <45", not "<45"), or add typical = [...] with a number for each; or {by_state}.'
        raise CellError(f'An open band of "{variable.name}" has no midpoint to stand for it.', fix)
    lowest = variable.bands[0][0]
    if is_logged and (lowest.low < 0 or (lowest.low == 0 and lowest.has_low)):
        fix = f'start its lowest band above 0, as in ">0 to <{lowest.high:g}".'
        raise CellError(f'"{variable.name}" may be 0 or less, which has no logarithm.', fix)


def _check_rounding(term: Term, ratio: _Typed, variables: Mapping[str, Variable], log: Log) -> None:
    if len(term) == 1 and term[0].state is None and not term[0].log:
        edges = [
            end for band, _ in variables[term[0].variable].bands for end in (band.low, band.high) if abs(end) < inf
        ]
        low, high = before_rounding(ratio.value)
        doubt = exp(min(50, ln(high / low) * (max(edges) - min(edges)) / term[0].scale))
        if doubt > _LOOSE:
            message = f"Over this range, rounding to {ratio.value:g} leaves the hazard unsure by {doubt - 1:.0%}."
            log.warn("rounded-ratio", message, ratio.place, "give the coefficient, or a ratio with more digits.")


def _check_references(coefficients: Mapping[Term, float], model: Model, key: tuple[str, ...], log: Log) -> None:
    for name, variable in model.variables.items():
        terms = [(Part(name, code),) for code in range(len(variable.states))]
        given = {code: coefficients[term] for code, term in enumerate(terms) if term in coefficients}
        rest = [state for code, state in enumerate(variable.states) if code not in given]
        if given and len(rest) > 1:
            message = f'The states {quoted(rest)} of "{name}" have no value, so together they are its reference.'
            log.note("joint-reference", message)
        if not rest and all(given.values()):
            message = f'Every state of "{name}" has a value, so none is the reference.'
            fix = "leave out the state that the paper compares the others with."
            log.warn("no-reference", message, model.at(*key), fix)
