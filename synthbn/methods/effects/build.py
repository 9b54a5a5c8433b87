"""From findings to a risk equation."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from synthbn.evidence.row_numbers import rows_of
from synthbn.evidence.selection import left_out
from synthbn.evidence.speakers.choice import Speakers, has_estimate
from synthbn.evidence.speakers.subgroups import parts_of
from synthbn.methods.effects.analyses import by_regression, independent, main_measure, set_up, without_idle_crude
from synthbn.methods.effects.chords import chords
from synthbn.methods.effects.direction import agreed_way
from synthbn.methods.effects.fit import FullModel
from synthbn.methods.effects.keys import EffectsOutcome
from synthbn.methods.effects.knots import axis_of, has_curve
from synthbn.methods.effects.monotone import is_monotone, rises
from synthbn.methods.effects.observations import Observation, observe
from synthbn.methods.effects.ordering import drawing_order
from synthbn.methods.effects.overlap import Overlap
from synthbn.methods.effects.population import Population, is_enough, make_population
from synthbn.methods.effects.questions import ask_about_precision, ask_about_terms, ask_about_units
from synthbn.methods.effects.related import own_outcome_first
from synthbn.methods.effects.scoring import scoring_equations
from synthbn.methods.effects.shapes import shapes, simplified
from synthbn.methods.effects.silence import reports_of, trend_columns
from synthbn.methods.effects.spread import Spread, spread_of
from synthbn.methods.effects.summary import summarise
from synthbn.methods.effects.tails import reach_of
from synthbn.methods.shared.dependencies import dependent_factors
from synthbn.methods.shared.factors import independent_factors
from synthbn.model.comparison import Side
from synthbn.model.effects import JointFit
from synthbn.model.equation import Equation, Link
from synthbn.model.evidence import LeftOut
from synthbn.model.finding import Finding
from synthbn.model.network import Node
from synthbn.model.patients import Patients
from synthbn.model.problems import Log, quoted
from synthbn.model.spec import Model
from synthbn.model.text import plural

_WORK = 12_000_000
"""Patients x studies x variables: the population is as large as this allows, from 800 to 8,000."""


@dataclass(frozen=True, eq=False)
class Fitted:
    equation: Equation
    fit: JointFit
    left_out: list[LeftOut]


def fit_effects(
    model: Model,
    outcome: EffectsOutcome,
    factors: Sequence[Node],
    findings: Sequence[Finding],
    reference: Patients | None,
    log: Log,
    *,
    link: Link,
    risk: float,
) -> Fitted:
    """The equation has `link`, and its mean risk over the factors' distribution is `risk`."""
    variables = {name: model.variables[name] for name in sorted(node.name for node in factors)}
    findings = [replace(f, adjusted=False) if f.adjusted and f.is_crude else f for f in findings]
    dropped = [left_out(f, "other-variable") for f in findings if f.variable not in variables]
    speakers = Speakers(findings, model.variables, log)
    cohorts = speakers.cohorts
    listed_rows, overlapping = own_outcome_first([f for f in findings if f.variable in variables], cohorts)
    speaking = _speaking(listed_rows, speakers, dropped)
    dropped += overlapping
    alone = independent_factors(model, list(variables), reference, Log())
    spreads = {node.name: spread_of(node, findings, reference) for node in alone}
    observations = _usable(model, speaking, spreads, dropped, log)
    population = _population(model, alone, spreads, reference, observations, log)
    observations, repeated = independent(observations, cohorts, population)
    regressions = by_regression(observations, speakers, variables, outcome.assume_adjusted)
    regressions, idle = without_idle_crude(regressions, cohorts)
    dropped += idle
    analyses = []
    for is_related in (False, True):
        own = [one for one in regressions if one.observations[0].finding.is_related == is_related]
        rows = [f for f in (*findings, *speaking) if f.is_related == is_related]
        analyses += set_up(own, rows, cohorts, variables, population, risk)
    # Whichever ratio most studies print is the one taken to hold at any rate of events.
    scale: Link = "cloglog" if main_measure(observations) in ("HR", "SHR") else "logit"
    rows_on = {name: [o for o in observations if o.variable == name] for name in variables}
    steps = {name: [o.step for o in own if o.step] for name, own in rows_on.items()}
    axes = {name: axis_of(one.variable, population, reference) for name, one in spreads.items() if has_curve(one)}
    knots = {name: axis.knots for name, axis in axes.items()}
    curves = {name: shapes(variables[name], steps[name], population, knots.get(name, ())) for name in population.names}
    steady = [name for name, v in variables.items() if is_monotone(v, analyses, population)]
    curves |= simplified({name: curves[name] for name in steady if variables[name].is_continuous}, population.weights)
    monotone = {}
    for name, variable in variables.items():
        way = agreed_way(variable, rows_on[name], population)
        is_two_states = len(variable.states) == 2 and not variable.is_continuous and variable.shape != "free"
        if name in steady or (is_two_states and way):
            monotone[name] = rises(variable, curves[name], population, way)
    overlap = None
    if any(analysis.is_crude for analysis in analyses):
        patients = reference.size if reference and is_enough(reference) else None
        overlap = Overlap(
            [variables[name] for name in curves], list(curves.values()), analyses, population.weights, patients
        )
    reports = reports_of([*findings, *speaking], cohorts, outcome.assume_adjusted)
    full = FullModel(scale, curves, monotone, analyses, overlap, reports, trend_columns(variables, population))
    if not full.fit():
        fix = "look for impossible rows, such as a risk ratio too large for its events, or a state that nobody has."
        log.error("no-fit", "The joint fit does not settle on one answer.", model.at("evidence"), fix)
        log.stop_on_errors()
    listed = {name: variable for name, variable in model.variables.items() if name in variables}
    sampled = reference.size if reference else None
    reaches = {name: reach_of(variables[name], axis, rows_on[name], population) for name, axis in axes.items()}
    average, equation = scoring_equations(full, listed, axes, reaches, factors, population, link, risk, sampled)
    who = (
        f"{reference.size:,} reference patients"
        if reference and is_enough(reference)
        else "independent factors at their prevalences"
    )
    adjustments = {one.name: one.terms for one in regressions if one.terms}
    fit = summarise(full, average, equation, list(listed.values()), adjustments, who, log)
    if hidden := round(full.posterior.hidden.sum()):
        log.note(
            "silences",
            f"Reports that print only significant results, or seem to, omit a factor {plural(fit.silences, 'time')}. "
            f"The fit takes about {hidden:,} of those to be results that were not significant.",
            fix='if a report prints every result, type "all" for it in the column "reported".',
        )
    fit = replace(fit, chords=tuple(chords(full.observations, axes, population)))
    if repeated:
        message = f"{plural(len(repeated), 'row')} repeated another's evidence on the same patients, and counted once."
        log.note("repeated-row", message)
    return Fitted(equation, fit, [*dropped, *repeated])


def _speaking(findings: Sequence[Finding], speakers: Speakers, dropped: list[LeftOut]) -> list[Finding]:
    """A row with no result has no rival. It goes on, to be left out for that reason."""
    silent = [f for f in findings if not has_estimate(f) and f.verdict is None]
    results = [f for f in findings if has_estimate(f) or f.verdict is not None]
    chosen = speakers.choose([f for f in results if f.adjusted]) + speakers.choose(
        [f for f in results if not f.adjusted]
    )
    dropped += speakers.left_out
    dropped += [left_out(part, "joined", f) for f in chosen for part in parts_of(f)[1:]]
    return [*chosen, *silent]


def _usable(
    model: Model, findings: Sequence[Finding], spreads: Mapping[str, Spread], dropped: list[LeftOut], log: Log
) -> list[Observation]:
    observations, unusable, lacking = observe(findings, spreads)
    dropped += unusable
    ask_about_units(model, findings, log)
    ask_about_terms(model, lacking, log)
    observations = _with_precision(observations, {f.study for f in findings if f.n}, dropped, log)
    log.stop_on_errors()
    if not observations:
        fix = "give rows of the model's variables an estimate with its interval, or a verdict with n and direction."
        log.error("no-findings", "No row of the sheet can be used for this model.", model.at("evidence"), fix)
        for row in unusable[:20]:
            log.warn("unused-row", f"Not used: {row.reason}.", row.place)
    log.stop_on_errors()
    vague = [o.finding for o in observations if o.estimate is None and o.finding.log_ratio is not None]
    if vague:
        log.note(
            "only-a-verdict",
            f"{plural(len(vague), 'estimate')} counted only as a verdict, since the sheet does not say "
            f"what was compared ({rows_of(vague)}).",
            fix="if the paper says what it compared, write that as A vs B or per N.",
        )
    return observations


def _with_precision(
    observations: Sequence[Observation], sized: Collection[str], dropped: list[LeftOut], log: Log
) -> list[Observation]:
    """Settles what a row weighs where it has no standard error, and its study is not among the `sized`."""
    kept, weightless, verdicts = [], [], []
    for o in observations:
        f = o.finding
        if f.study in sized or (o.estimate is not None and f.standard_error):
            kept.append(o)
        elif o.estimate and o.z[0]:  # the largest SE at which it would be significant (Cochrane Handbook, 6.5.2.3)
            kept.append(replace(o, finding=replace(f, se=abs(o.estimate) / o.z[0])))
        elif o.estimate is not None:
            weightless.append(f)
        elif sized:
            verdicts.append(o)
        else:
            dropped.append(left_out(f, "no-precision-or-n"))
    ask_about_precision(weightless, log)
    if verdicts:
        studies = quoted(dict.fromkeys(o.finding.study for o in verdicts))
        log.note("assumed-size", f"With no n, the verdicts of {studies} counted as of the sheet's median size.")
    return kept + verdicts


def _population(
    model: Model,
    factors: Sequence[Node],
    spreads: Mapping[str, Spread],
    reference: Patients | None,
    observations: Sequence[Observation],
    log: Log,
) -> Population:
    """`factors` have no parents."""
    sides: dict[str, dict[Side, None]] = {}
    for o in observations:
        needed = o.step.stretch(model.variables[o.variable]) if o.step else o.sides or ()
        sides.setdefault(o.variable, {}).update(dict.fromkeys(needed))
    if not is_enough(reference):
        message = (
            f"With {'too few' if reference else 'no'} reference patients, the factors are taken to be independent."
        )
        log.note("independent", message, fix='name a table of local patients\' factors, as reference = "clinic.csv".')
    by_number = {
        o.variable
        for o in observations
        if (o.step and o.step.scale != "state") or any(side.ranges for side in o.sides or ())
    }
    if unmeasured := sorted(name for name in by_number if not spreads[name].is_measured):
        log.note(
            "spread-numbers",
            f"No patient's number is known for {quoted(unmeasured)}, so numbers were spread over each state's range.",
        )
    size = int(np.clip(_WORK / (len({o.finding.study for o in observations}) * len(factors)), 800, 8000))
    typed = [node.name for node in factors if model.spec.variables[node.name].prevalence]
    orders = drawing_order(factors, observations)
    forest = dependent_factors(model, list(orders), reference, Log())  # the same forest, from other roots
    forest = [replace(node, variable=spreads[node.name].variable) for node in forest]
    return make_population(forest, orders, typed, reference, size, {name: list(found) for name, found in sides.items()})
