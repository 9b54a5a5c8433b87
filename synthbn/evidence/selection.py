"""Which findings speak to a model, and which reports are about the same patients."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from synthbn.evidence.corrections import correction
from synthbn.model.answers import Edit
from synthbn.model.evidence import LeftOut, Ranking
from synthbn.model.finding import Finding
from synthbn.model.problems import Log, Place, nearest, quoted
from synthbn.model.spec import Model
from synthbn.model.text import fold, plural


def named_as_in(model: Model, findings: Sequence[Finding], log: Log) -> tuple[Finding, ...]:
    """The findings, with each variable under the model's name for it."""
    names = model.names
    renamed = tuple(
        replace(
            f,
            variable=names.get(fold(f.variable), f.variable),
            adjusted_for=tuple(names.get(fold(name), name) for name in f.adjusted_for),
        )
        for f in findings
    )
    in_sheet = {f.variable for f in renamed}
    unlisted = sorted(in_sheet - model.variables.keys(), key=fold)
    for name in model.variables:
        if name not in in_sheet and (guess := nearest(name, unlisted, cutoff=0.8)):
            alias = Edit(("variables", name), {"aliases": [*model.variables[name].aliases, guess]})
            message = f'The sheet has no row for "{name}", but has "{guess}".'
            log.error("similar-names", message, model.at("variables", name), "if they are one, say so.", alias)
        elif name in in_sheet:
            _ask_of_plurals(model, name, unlisted, renamed, log)
    if unlisted:
        count = plural(len(unlisted), "variable")
        sheet = Place(findings[0].place.file)
        message = f"The sheet has {count} that the model does not list: {quoted(unlisted, most=40)}."
        log.note("unlisted-variables", message, sheet)
    return renamed


def _ask_of_plurals(model: Model, name: str, unlisted: Sequence[str], findings: Sequence[Finding], log: Log) -> None:
    """The rows on `Statins` would be lost to a model of `Statin`."""
    twins = [other for other in unlisted if _stem(other) == _stem(name)]
    excluded = {fold(str(value)) for values in model.spec.exclude.values() for value in values}
    for other in twins:
        if fold(other) not in excluded and any(f.variable == other and not f.is_left_out for f in findings):
            alias = Edit(("variables", name), {"aliases": [*model.variables[name].aliases, other]}, "if they are one")
            apart = correction({"variable": other}, None, "if they are not")
            message = f'The sheet has rows for "{other}" as well as "{name}", and they would not be used.'
            log.error("similar-names", message, model.at("variables", name), "say whether they are one.", alias, apart)


def _stem(name: str) -> str:
    return re.sub(r"(?<=[a-z]{3})s$|[ _.]|-(?=[a-z])", "", fold(name))


def best_ranked(model: Model, weights: Mapping[str, float], log: Log) -> list[str]:
    """The model's variables that `top` keeps, in the model file's order. Of equal weights, the earlier wins."""
    top = model.spec.top
    if top is None or top >= len(model.variables):
        return list(model.variables)
    if unranked := [name for name in model.variables if name not in weights]:
        message = f"top cannot place {quoted(unranked)}, with no weight of their own in the outcome."
        log.error("cannot-place", message, model.at("top"), "remove top, and list only the variables to keep.")
        log.stop_on_errors()
    best = sorted((name for name in weights if name in model.variables), key=lambda name: -round(weights[name], 12))[
        :top
    ]
    dropped = [name for name in model.variables if name not in best]
    log.note("top", f"top = {top} keeps {quoted(best)}, and leaves out {quoted(dropped)}.")
    return [name for name in model.variables if name in best]


def earned_weights(model: Model, ranking: Ranking | None) -> dict[str, float]:
    """The two-stage weights, best first. A variable that no study tested has 0."""
    earned = {w.variable: w.weight for w in ranking.weights} if ranking else {}
    return earned | {name: 0.0 for name in model.variables if ranking and name not in earned}


def left_out(finding: Finding, code: str, kept: Finding | None = None) -> LeftOut:
    """`kept` is the row whose evidence this one repeats."""
    row = LeftOut(finding.place, finding.study, finding.variable, code)
    return replace(row, kept_row=kept.place.row, kept_study=kept.study) if kept else row


def adjusted_only(findings: Iterable[Finding], log: Log) -> tuple[list[Finding], list[LeftOut]]:
    kept, dropped = [], []
    for finding in findings:
        if finding.adjusted:
            kept.append(finding)
        else:
            dropped.append(left_out(finding, "univariable"))
    if dropped:
        message = f"Left out: {plural(len(dropped), 'univariable result')} (adjusted = no)."
        log.note("univariable", message, Place(dropped[0].place.file))
    return kept, dropped
