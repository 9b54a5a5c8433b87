"""From a sheet's findings to a meta-analysis of each contrast."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import isclose

import numpy as np

from synthbn.evidence.breakdown import Breakdown, Group, against_number, compared
from synthbn.evidence.meta_analysis import egger, ratio, summarise
from synthbn.evidence.outcomes import outcomes_of
from synthbn.evidence.row_numbers import rows_of
from synthbn.evidence.selection import adjusted_only, left_out
from synthbn.evidence.speakers.choice import Speakers
from synthbn.evidence.speakers.cohorts import is_everybody, with_speakers
from synthbn.evidence.speakers.subgroups import parts_of
from synthbn.evidence.spelling import Reading, Spellings
from synthbn.model import units
from synthbn.model.answers import Edit, Option
from synthbn.model.arrays import Floats
from synthbn.model.evidence import LEFT_OUT_REASONS, LeftOut
from synthbn.model.finding import Z95, Finding
from synthbn.model.outcome_names import outcome_key
from synthbn.model.pooled import Derivation, Member, Method, Pooled, Pooling
from synthbn.model.problems import NOWHERE, Log, quoted
from synthbn.model.text import fold, plural
from synthbn.model.variable import Variable
from synthbn.model.wording import polarity


@dataclass(frozen=True)
class _Effect:
    finding: Finding
    reading: Reading
    log_ratio: float
    se: float
    study: str
    """With its cohort, where the paper has several."""

    @property
    def precedence(self) -> tuple[bool, float, int, int, str, float]:
        """The most precise row speaks for its cohort; of two as precise, the larger, then the later."""
        f, size = self.finding, self.reading.size
        error, strength = round(self.se / abs(size), 12), abs(self.log_ratio / size)
        return not f.preferred, error, -(f.n or 0), -(f.year or 0), fold(f.study), strength


def pool_findings(
    findings: Sequence[Finding],
    variables: Mapping[str, Variable],
    log: Log,
    *,
    method: Method = "reml",
    hartung_knapp: bool = False,
    mix_measures: bool = False,
    mix_outcomes: bool = False,
    leave_one_out: bool = True,
    unadjusted: bool = False,
    by: Breakdown | None = None,
) -> Pooling:
    """Pool each contrast for each outcome. Every finding ends as a member or as left out.

    `variables` lends spellings and units.
    """
    column = by.column if by else ""
    wanted, unwanted = (findings, []) if column == "adjusted" else _of_one_kind(findings, unadjusted, log)
    speakers = Speakers(findings, variables, log)
    labels = {outcome_key(outcome.label): outcome.label for outcome in outcomes_of(findings)}
    unusable: list[LeftOut] = []
    repeats: list[LeftOut] = []

    def pool_group(members: Sequence[_Effect], form: Reading) -> Group:
        rows = [member.finding for member in members]
        if not all(member.reading.assumed_unit for member in members):
            _ask_of_missing_units(members, rows[0].variable in variables, log)
        one = _pool(members, form, method, hartung_knapp, leave_one_out and len(members) > 1, log)
        outcomes = {labels[outcome_key(f.outcome)] for f in rows}
        one = replace(one, outcome=" + ".join(sorted(outcomes - {""})), adjusted=rows[0].adjusted)
        _, y, se = _in_form(members, form)
        return Group(one, y, se**2, [speakers.cohorts.of(f) for f in rows], [by.value(f) if by else "" for f in rows])

    contrasts: list[list[Pooled]] = []
    for effects in _contrasts(wanted, variables, speakers, mix_outcomes or column == "outcome", unusable):
        form = _commonest_form(effects)
        for alike in [effects] if column == "measure" else _by_measure(effects, form, mix_measures, log):
            groups = [pool_group(members, form) for members in _in_groups(alike, by, speakers, repeats)]
            if by is None:
                contrasts.append([groups[0].pooled])
            elif by.is_number:
                contrasts.append([against_number(groups[0], column, method, hartung_knapp, log)])
            else:
                contrasts.append(compared(groups, by, method, hartung_knapp, log))
    for code, count in Counter(row.code for row in unusable).items():
        log.note("rows-left-out", f"Left out: {plural(count, 'row')} with {LEFT_OUT_REASONS[code]}.")
    if repeats := [*repeats, *speakers.left_out]:
        message = (
            f"Left out: {plural(len(repeats), 'row')} on the same contrast and patients as a row that speaks for them."
        )
        log.note("repeated-row", message)
    pooled = [one for groups in sorted(contrasts, key=_place_in_table) for one in groups]
    dropped = sorted([*unwanted, *unusable, *repeats], key=lambda row: row.place.row or 0)
    return Pooling(tuple(pooled), tuple(dropped), method, hartung_knapp, column)


def _place_in_table(groups: Sequence[Pooled]) -> tuple[str, int, str, str, str]:
    first, studies = groups[0], sum(len(one.members) for one in groups)
    return fold(first.variable), -studies, fold(first.comparison), first.outcome, first.measure


def _of_one_kind(findings: Sequence[Finding], unadjusted: bool, log: Log) -> tuple[list[Finding], list[LeftOut]]:
    if not unadjusted:
        return adjusted_only(findings, log)
    log.note("univariable", "These are the univariable results (adjusted = no). The adjusted ones are left out.")
    return [f for f in findings if not f.adjusted], [left_out(f, "multivariable") for f in findings if f.adjusted]


def _in_groups(
    effects: Sequence[_Effect], by: Breakdown | None, speakers: Speakers, repeats: list[LeftOut]
) -> list[list[_Effect]]:
    """The members of each pooled value."""
    if by is None or by.is_number:
        return [_independent(effects, speakers, repeats)]
    groups: dict[str, list[_Effect]] = defaultdict(list)
    for effect in effects if by.parts_studies else _independent(effects, speakers, repeats):
        groups[by.value(effect.finding)].append(effect)
    if by.parts_studies:
        return [_independent(own, speakers, repeats, by.column != "subgroup") for own in groups.values()]
    return list(groups.values())


def _contrasts(
    findings: Sequence[Finding],
    variables: Mapping[str, Variable],
    speakers: Speakers,
    mix_outcomes: bool,
    unusable: list[LeftOut],
) -> Iterator[list[_Effect]]:
    by_variable: dict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        by_variable[finding.variable].append(finding)
    for name, rows in by_variable.items():
        spellings = Spellings([f.contrast for f in rows], variables.get(name))
        contrasts: dict[Hashable, list[_Effect]] = defaultdict(list)
        for f in rows:
            if f.is_related:
                unusable.append(left_out(f, "related-outcome"))
            elif f.is_inexact_inverse:
                unusable.append(left_out(f, "inexact-inverse"))
            elif f.log_ratio is None:
                unusable.append(left_out(f, "no-estimate"))
            elif not f.standard_error:
                unusable.append(left_out(f, "no-precision"))
            elif (reading := spellings.read(f.contrast)) is None:
                unusable.append(left_out(f, "uncertain-comparison"))
            else:
                outcome = "" if mix_outcomes else outcome_key(f.outcome)
                contrasts[reading.key, outcome].append(
                    _Effect(f, reading, f.log_ratio, f.standard_error, speakers.name(f))
                )
        yield from contrasts.values()


def _commonest_form(effects: Sequence[_Effect]) -> Reading:
    """The direction or step that most studies typed, in its commonest spelling. A tie looks up the scale."""
    studies = Counter(size for size, _ in {(round(e.reading.size, 9), e.study) for e in effects})
    labels = Counter(e.reading.label for e in effects)

    def commonness(effect: _Effect) -> tuple[int, bool, float, int]:
        size = round(effect.reading.size, 9)
        return studies[size], polarity(effect.finding.contrast) != ((), -1), -abs(size), labels[effect.reading.label]

    return max(effects, key=commonness).reading


def _by_measure(effects: list[_Effect], form: Reading, mix: bool, log: Log) -> list[list[_Effect]]:
    groups: dict[str, list[_Effect]] = defaultdict(list)
    for effect in effects:
        groups[effect.finding.ratio_measure].append(effect)
    if len(groups) > 1:
        name = f'"{effects[0].finding.variable}", {form.label},'
        measures = ", ".join(measure or "unstated" for measure in sorted(groups))
        if mix:
            log.warn("mixed-measures", f"{name} mixes measures ({measures}), which agree only when the event is rare.")
            return [effects]
        message = f"{name} is split by measure ({measures})."
        fix = "if the event is rare, they may be pooled as one."
        log.note("split-measures", message, NOWHERE, fix, Option("mix_measures", True, command="pool"))
    return list(groups.values())


def _independent(
    effects: Sequence[_Effect], speakers: Speakers, repeats: list[LeftOut], names_subgroups: bool = True
) -> list[_Effect]:
    """One result for each paper's cohort, and of those on the same patients, one."""
    readings = {effect.finding.contrast: effect.reading for effect in effects}
    chosen = []
    for f in speakers.choose([effect.finding for effect in effects], names_subgroups=names_subgroups):
        assert f.log_ratio is not None and f.standard_error
        chosen.append(_Effect(f, readings[f.contrast], f.log_ratio, f.standard_error, speakers.name(f)))
    best_first = sorted(chosen, key=lambda effect: effect.precedence)
    kept = set()
    for effect, speaker in with_speakers(best_first, lambda effect: speakers.cohorts.of(effect.finding)):
        if speaker is effect:
            kept.add(id(effect))
        else:
            code = "same-study" if speaker.finding.study == effect.finding.study else "same-cohort"
            code = "not-preferred" if speaker.finding.preferred > effect.finding.preferred else code
            repeats += [left_out(part, code, speaker.finding) for part in parts_of(effect.finding)]
    return [effect for effect in chosen if id(effect) in kept]


def _ask_of_missing_units(effects: Sequence[_Effect], has_model: bool, log: Log) -> None:
    """A step with no unit beside steps that have one. A cut point with no unit joins only the very same cut point."""
    bare = [e for e in effects if e.reading.assumed_unit and e.finding.contrast.kind != "levels"]
    if not bare:
        return
    f, unit = bare[0].finding, bare[0].reading.assumed_unit
    is_age = bool(re.search(r"\bage\b", fold(f.variable)))
    is_plain = is_age if units.factor(unit, "years") == 1 else units.is_unrivalled(unit)
    if is_plain or not units.is_unit(unit):
        return
    typed, rows = quoted(dict.fromkeys(e.finding.comparison for e in bare)), rows_of([e.finding for e in bare])
    message = f'{typed} of "{f.variable}" has no unit ({rows}). Other rows are in "{unit}".'
    answer = Edit(("variables", f.variable), {"unit": unit}, f"if these rows, and the states, are in {unit} too")
    log.error("which-unit", message, f.place, "type the unit in the comparison.", *([answer] if has_model else []))


def _in_form(effects: Sequence[_Effect], form: Reading) -> tuple[Floats, Floats, Floats]:
    """What each log ratio is multiplied by, the result, and its SE."""
    scale = np.array([form.size / e.reading.size for e in effects])
    return scale, scale * [e.log_ratio for e in effects], np.abs(scale) * [e.se for e in effects]


def _log_interval(effect: _Effect) -> Floats:
    f = effect.finding
    if f.lower and f.upper and f.upper > f.lower:
        return np.log([f.lower, f.upper])
    return np.array([effect.log_ratio - Z95 * effect.se, effect.log_ratio + Z95 * effect.se])


def _derivation(f: Finding) -> tuple[Derivation, ...]:
    """In the order of `Finding.standard_error`."""
    if len(parts_of(f)) > 1:
        return ("joined",)
    has_interval = bool(f.lower and f.upper and f.upper > f.lower)
    is_worked_out = f.estimate is None or not (has_interval or f.se)
    has_counts = bool(f.counts and f.counts.is_informative)
    applies: dict[Derivation, bool] = {
        "counts": has_counts and is_worked_out,
        "means": bool(f.means),
        "se": not has_interval and f.se is not None,
        "p": not has_interval and f.se is None and not has_counts and not f.means,
        "midpoint": f.estimate is None and not has_counts and not f.means,
        "log": f.is_typed_as_log,
        "level": f.typed_level != 95,
        "opposite": f.is_inverted,
        "corrected": any(cell.column in ("estimate", "lower", "upper", "se") for cell in f.corrections),
    }
    return tuple(how for how, does in applies.items() if does)


def _pool(
    effects: Sequence[_Effect], form: Reading, method: Method, hartung_knapp: bool, refit: bool, log: Log
) -> Pooled:
    scale, y, se = _in_form(effects, form)
    v = se**2
    summary = summarise(y, v, method, hartung_knapp)
    if hartung_knapp and summary.upper < summarise(y, v, method).upper:
        name = f'"{effects[0].finding.variable}", {form.label},'
        message = f"For {name} the studies agree so closely that the Hartung-Knapp interval is narrower than Wald's."
        log.warn(
            "narrow-interval",
            message,
            fix="report the wider interval, which is that without the Hartung-Knapp adjustment.",
        )
    weights = 1 / (v + (summary.tau2 or 0.0))
    ends = scale[:, None] * np.array([_log_interval(effect) for effect in effects])
    members = tuple(
        Member(
            study=effect.study,
            place=effect.finding.place,
            typed=effect.finding.comparison,
            measure=effect.finding.ratio_measure,
            estimate=ratio(y[i]),
            lower=ratio(ends[i].min()),
            upper=ratio(ends[i].max()),
            weight=float(100 * weights[i] / weights.sum()),
            inverted=bool(scale[i] < 0),
            rescaled=not isclose(abs(scale[i]), 1),
            without=summarise(np.delete(y, i), np.delete(v, i), method, hartung_knapp) if refit else None,
            subgroup="" if is_everybody(effect.finding.subgroup) else effect.finding.subgroup,
            rows=tuple(part.place.row for part in parts_of(effect.finding)),
            derived=_derivation(effect.finding),
        )
        for i, effect in enumerate(effects)
    )
    measures = sorted({e.finding.ratio_measure for e in effects})
    measure = "+".join(name or "unstated" for name in measures) if len(measures) > 1 else measures[0]
    return Pooled(effects[0].finding.variable, form.label, measure, summary, egger(y, v), members)
