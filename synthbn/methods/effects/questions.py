"""What the joint fit must be told before it can use a printed estimate as its paper meant it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from synthbn.evidence.corrections import cell_of, correction
from synthbn.evidence.row_numbers import rows_of
from synthbn.methods.effects.terms import Lacks
from synthbn.model import units
from synthbn.model.answers import FILL_IN, Edit
from synthbn.model.comparison import upwards
from synthbn.model.finding import Finding
from synthbn.model.problems import Log, quoted
from synthbn.model.ranges import Range, parse_ranges
from synthbn.model.spec import Model
from synthbn.model.variable import Variable

_CAUSES = {
    Lacks.NUMBERS: ("no-numbers", "its states are not ranges of numbers"),
    Lacks.SCALE: ("unknown-spread", "nothing says how widely its numbers spread"),
    Lacks.SIZE: ("unknown-spread", "nothing gives its SD or IQR"),
    Lacks.PREVALENCE: ("unknown-quantiles", "nothing says how common each of its states is"),
    Lacks.DISTINCT_QUANTILES: ("tied-quantiles", "too many patients have the same number to make such groups"),
    Lacks.POSITIVE_NUMBERS: ("no-logarithm", "its numbers go below 0"),
    Lacks.STEPS: ("unknown-steps", "it is not certain that its states are those steps, or which way they run"),
    Lacks.STATES: ("outside-states", "none of its states holds those values"),
}


def ask_about_terms(model: Model, lacking: Mapping[tuple[str, Lacks], Sequence[Finding]], log: Log) -> None:
    """One question for each variable and cause."""
    for (name, lacks), rows in lacking.items():
        code, cause = _CAUSES[lacks]
        where = {"variable": name, "comparison": list(dict.fromkeys(f.comparison for f in rows))}
        message = f'{quoted(where["comparison"], most=5)} cannot be used for "{name}": {cause} ({rows_of(rows)}).'
        answers = [*_for_the_model(model, model.variables[name], lacks), *_for_the_rows(model, rows, lacks)]
        way_out = correction(where, None, "leave these rows out")
        log.error(code, message, rows[0].place, "choose one of these.", *answers, way_out)


def _for_the_model(model: Model, variable: Variable, lacks: Lacks) -> list[Edit]:
    section, blanks = ("variables", variable.name), [FILL_IN] * len(variable.states)
    patients = Edit((), {"reference": FILL_IN}, f'a table of patients, with their numbers for "{variable.name}"')
    spec = model.spec.variables[variable.name]
    if lacks in (Lacks.SCALE, Lacks.SIZE):
        keys = {key: blanks for key in ("typical", "prevalence") if not getattr(spec, key)}
        meaning = "the mean of the patients in each state, and their share"
        return [patients, Edit(section, keys, meaning)] if keys else [patients]
    if lacks is Lacks.PREVALENCE:
        return [patients, Edit(section, {"prevalence": blanks}, "the share of patients in each state")]
    if lacks is Lacks.NUMBERS:
        values = {state: [*variable.values.get(state, ()), FILL_IN] for state in variable.states}
        return [Edit(section, {"values": values}, 'the range of numbers in each state, such as "<10" and ">=10"')]
    if lacks is Lacks.STATES:
        return [Edit(section, {"states": [*variable.states, FILL_IN]}, "a state for those values, put in its place")]
    return []


def _for_the_rows(model: Model, rows: Sequence[Finding], lacks: Lacks) -> list[Edit]:
    """Corrections of the first row's comparison, and of every row that has the same."""
    first, variable = rows[0], model.variables[rows[0].variable]
    where = {"variable": first.variable, "comparison": first.comparison}
    way, amount = first.contrast.way, abs(first.contrast.amount)
    answers = []
    if lacks in (Lacks.SCALE, Lacks.SIZE) and first.contrast.kind in ("per", "sd", "iqr") and not first.contrast.of_log:
        width = "IQR" if first.contrast.kind == "iqr" else "SD"
        answers.append(correction(where | {"study": first.study}, {"sd": FILL_IN}, f"the {width} in {first.study}"))
    readings: dict[str, str] = {}
    is_ordered = variable.ordered or len(variable.states) == 2
    if is_ordered and (
        lacks is Lacks.STEPS or (lacks is Lacks.NUMBERS and first.contrast.kind == "per" and amount == 1)
    ):
        is_backwards = upwards(variable) < 0 if upwards(variable) else variable.plus == variable.states[0]
        ends = variable.states[0], variable.states[-1]
        bottom, top = ends[::-1] if is_backwards else ends
        steps = {f"per {amount:g} state": top, f"per {amount:g} state decrease": bottom}
        ordered = list(steps.items())[::way]
        readings |= {text: f'a step is one of the model\'s states, towards "{end}"' for text, end in ordered}
    if lacks in (Lacks.DISTINCT_QUANTILES, Lacks.PREVALENCE, Lacks.STEPS):
        readings[FILL_IN] = "the paper's own groups, as A vs B"
    if way and upwards(variable):
        readings["increasing" if way > 0 else "decreasing"] = "use only its direction and significance"
    return answers + [correction(where, {"comparison": text}, meaning) for text, meaning in readings.items()]


def ask_about_precision(weightless: Sequence[Finding], log: Log) -> None:
    studies: dict[str, list[Finding]] = defaultdict(list)
    for f in weightless:
        studies[f.study].append(f)
    for study, rows in studies.items():
        message = f'"{study}" has no n, and no interval or exact p value, so its weight is unknown ({rows_of(rows)}).'
        size = correction({"study": study}, {"n": FILL_IN}, "the number of patients")
        where = {column: [cell_of(f, column) for f in rows] for column in ("variable", "estimate")} | {"study": [study]}
        way_out = correction(where, None, "leave these rows out")
        log.error("no-precision", message, rows[0].place, "give the study's size.", size, way_out)


def ask_about_units(model: Model, findings: Sequence[Finding], log: Log) -> None:
    """States with no unit are in the sheet's, if it has just one and that leaves no real doubt."""
    for name, variable in model.variables.items():
        if not variable.is_numeric or variable.band_unit:
            continue
        rows = [f for f in findings if f.variable == name]
        spans = [span for f in rows for span in _spans(f)]
        named = (*(f.contrast.unit for f in rows), *(span.unit for span in spans))
        if not (typed := sorted(set(filter(units.is_unit, named)))):
            continue
        edges = {end for band, _ in variable.bands for end in (band.low, band.high)}
        shares_a_cut = any(span.unit and {span.low, span.high} <= edges for span in spans)
        is_one = all(units.factor(unit, typed[0]) == 1 for unit in typed)
        if is_one and (shares_a_cut or units.is_unrivalled(typed[0])):
            continue
        section = ("variables", name)
        answers = [Edit(section, {"unit": unit}, f"the states are in {unit}") for unit in typed]
        message = f'The sheet gives "{name}" in {quoted(typed)}, and its states have no unit.'
        other = Edit(section, {"unit": FILL_IN}, "they are in another unit")
        log.error("no-unit", message, model.at(*section), "say what unit the states are in.", *answers, other)


def _spans(finding: Finding) -> tuple[Range, ...]:
    contrast = finding.contrast
    return (*parse_ranges(contrast.exposed), *parse_ranges(contrast.reference)) if contrast.kind == "levels" else ()
