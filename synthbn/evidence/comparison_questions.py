"""What a model must be told before each printed comparison can be used as its paper meant it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from synthbn.evidence.comparison_answers import as_multiples, leaving_out, readings, state_mappings
from synthbn.evidence.direction import along_states, needs_plus, sign_of
from synthbn.evidence.row_numbers import rows_of
from synthbn.model.answers import FILL_IN, Edit
from synthbn.model.comparison import STEPS, foreign_units, orientation, sides
from synthbn.model.finding import Finding
from synthbn.model.problems import Log, quoted
from synthbn.model.spec import Model
from synthbn.model.text import fold
from synthbn.model.variable import Variable


@dataclass(frozen=True)
class _Unsettled:
    """Rows that one answer settles, and the `values` lines that would."""

    rows: list[Finding]
    mappings: list[Edit]


def ask_about_comparisons(
    model: Model, names: Collection[str], findings: Sequence[Finding], log: Log, *, uses_sizes: bool
) -> None:
    """About the variables `names`. A model that uses only the direction of an estimate has less to ask.

    Only one that uses sizes has a use for univariable rows.
    """
    used = [f for f in findings if f.variable in names and (f.adjusted or uses_sizes)]
    _ask_log_base(used, log)
    unsettled: list[_Unsettled] = []
    for name in names:
        variable, rows = model.variables[name], [f for f in used if f.variable == name]
        has_asked = _ask_plus(model, variable, used, log)
        estimates = [f for f in rows if f.log_ratio is not None]
        foreign = _ask_units(model, variable, estimates, log) if uses_sizes else []
        unmatched = [f for f in estimates if uses_sizes and _is_unmatched(f, variable)]
        aimless = [] if has_asked else _without_direction(rows, variable, uses_sizes)
        unsettled += _grouped([f for f in estimates if f in unmatched + aimless and f not in foreign], variable)
    for group in unsettled:
        # Two lines for one key of [exclude] could not both be pasted.
        way_out = leaving_out(model, group.rows, findings, may_exclude=len(unsettled) == 1)
        _ask_meaning(model, group, way_out, log)


def _ask_log_base(rows: Sequence[Finding], log: Log) -> None:
    bare = [f for f in rows if f.log_ratio is not None and f.contrast.kind == "log" and f.contrast.base is None]
    if not bare:
        return
    typed = dict.fromkeys(f"{f.logged_as or f.variable}, {f.comparison}" for f in bare)
    message = f"The base of the logarithm is not given in {quoted(typed, most=5)} ({rows_of(bare)})."
    fix = "say which it is. If the papers differ, type per ln, per log10 or per log2 in each row."
    bases = {"e": "natural logarithms", 10: "a step of 1 is ten times as much", 2: "a step of 1 is a doubling"}
    answers = [Edit((), {"log_base": base}, meaning) for base, meaning in bases.items()]
    log.error("which-log", message, bare[0].place, fix, *answers)


def _ask_plus(model: Model, variable: Variable, rows: Sequence[Finding], log: Log) -> bool:
    """Returns whether it had to ask."""
    if not (signed := needs_plus(rows, model.variables, variable.name)):
        return False
    most, least, key = variable.states[0], variable.states[-1], ("variables", variable.name)
    message = (
        f'The states of "{variable.name}" run downwards, from "{most}" to "{least}", '
        f"so its direction in the sheet could be read either way ({rows_of(signed)})."
    )
    answers = [Edit(key, {"plus": state}, f'+ means that "{state}" did worse') for state in (most, least)]
    log.error("which-plus", message, model.at(*key, "states"), "say what + means.", *answers)
    return True


def _ask_units(model: Model, variable: Variable, estimates: Sequence[Finding], log: Log) -> list[Finding]:
    """Returns the rows that it asks about."""
    rows = [f for f in estimates if variable.bands and foreign_units(f.contrast, variable)]
    if not rows:
        return []
    typed = {unit: _as_typed(unit, f.comparison) for f in rows for unit in foreign_units(f.contrast, variable)}
    own = variable.band_unit or "the unit of its states"
    message = (
        f'The sheet gives "{variable.name}" in {quoted(typed.values())}, which does not convert to {own}: '
        f"{quoted(_comparisons(rows), most=5)} ({rows_of(rows)})."
    )
    convert = variable.convert | dict.fromkeys(typed.values(), FILL_IN)
    answer = Edit(("variables", variable.name), {"convert": convert}, f"what 1 of each is in {own}")
    fix = "say how it converts. For a multiple of a limit of normal, give that limit."
    way_out = leaving_out(model, rows, (), may_exclude=False)
    log.error("unknown-unit", message, rows[0].place, fix, *as_multiples(rows), answer, way_out)
    return rows


def _as_typed(unit: str, comparison: str) -> str:
    start = fold(comparison).find(unit)
    typed = comparison[start : start + len(unit)]
    return typed if fold(typed) == unit else unit


def _is_unmatched(finding: Finding, variable: Variable) -> bool:
    """Whether it names levels that are not the variable's. A paper that gives no reference has given a verdict."""
    contrast = finding.contrast
    if contrast.kind not in ("levels", "text") or contrast.lacks_reference:
        return False
    both = sides(contrast, variable)
    return both is None or (not variable.is_numeric and any(side.ranges for side in both))


def _without_direction(rows: Sequence[Finding], variable: Variable, uses_sizes: bool) -> list[Finding]:
    """The estimates of a variable whose rows would not show which of its states does worse."""
    if not variable.ordered and len(variable.states) > 2:
        return []
    placed = [f for f in rows if along_states(f, variable) or sides(f.contrast, variable)]
    if uses_sizes:  # the fit places a step, or asks for what it lacks
        placed += [f for f in rows if f.contrast.kind in STEPS or f.contrast.kind == "quantiles"]
    placed_ids = set(map(id, placed))
    aimless = [f for f in rows if sign_of(f) and id(f) not in placed_ids and not orientation(f.contrast, variable)]
    is_settled = any(f.verdict for f in placed) or (placed and not any(f.verdict for f in aimless))
    # Once the clear rows with levels are placed, those that say nothing can be the verdicts that they are.
    named = [f for f in aimless if f.contrast.kind == "levels"]
    return [] if is_settled else named if any(f.verdict for f in named) else aimless


def _grouped(rows: Sequence[Finding], variable: Variable) -> list[_Unsettled]:
    """By comparison. A variable has one `values` line, which goes to its largest set of rows that share levels."""
    alike: dict[str, list[Finding]] = defaultdict(list)
    for f in rows:
        alike[fold(f.comparison)].append(f)
    families: list[list[Finding]] = []
    for group in alike.values():
        if state_mappings(variable, group):
            related = [family for family in families if _levels(family) & _levels(group)]
            families = [family for family in families if family not in related]
            families.append([f for family in (*related, group) for f in family])
    largest = max(families, key=len, default=[])
    if not (mappings := state_mappings(variable, largest)):
        return [_Unsettled(group, []) for group in alike.values()]
    return [
        _Unsettled(largest, mappings),
        *(_Unsettled(group, []) for group in alike.values() if group[0] not in largest),
    ]


def _levels(rows: Iterable[Finding]) -> set[str]:
    return {fold(level) for f in rows for level in (f.contrast.exposed, f.contrast.reference) if level}


def _ask_meaning(model: Model, unsettled: _Unsettled, way_out: Edit, log: Log) -> None:
    rows = unsettled.rows
    variable, contrast = model.variables[rows[0].variable], rows[0].contrast
    typed, states = quoted(_comparisons(rows), most=8), f'"{variable.name}" ({quoted(variable.states, most=8)})'
    if contrast.kind == "levels":
        code, cause = "unmatched-levels", f"{typed} cannot be matched to the states of {states}"
    elif contrast.kind == "text":
        code, cause = "lone-level", f"{typed} does not say which groups of {states} were compared"
    else:
        said = typed if rows[0].comparison else "no comparison"
        code, cause = "which-way", f"With {said}, it is not certain which state of {states} did worse"
    answers = unsettled.mappings or readings(variable, rows)
    log.error(code, f"{cause} ({rows_of(rows)}).", rows[0].place, "say what the paper compared.", *answers, way_out)


def _comparisons(rows: Iterable[Finding]) -> list[str]:
    return list({fold(f.comparison): f.comparison for f in rows}.values())
