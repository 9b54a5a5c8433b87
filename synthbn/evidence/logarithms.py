"""Rows about a logarithm: those that name it as their variable, and those that give no base."""

from collections.abc import Sequence
from dataclasses import replace
from math import e

from synthbn.model.finding import Finding
from synthbn.model.spec import Model
from synthbn.model.text import fold
from synthbn.model.wording import unlogged


def with_logarithms(model: Model, findings: Sequence[Finding]) -> tuple[Finding, ...]:
    """The findings with the model's `log_base`. A row of `log bilirubin` becomes one of the model's `bilirubin`."""
    base = {"e": e, "2": 2.0, "10": 10.0, None: None}[model.spec.log_base]
    return tuple(_of_its_variable(replace(f, log_base=base) if base else f, model) for f in findings)


def with_plain_names(findings: Sequence[Finding]) -> tuple[Finding, ...]:
    """With no model to go by: a row of `log bilirubin` becomes one of `bilirubin`, if the sheet has that too."""
    names = {fold(f.variable): f.variable for f in findings}
    plain = {typed: names[unlogged(typed)] for typed in names.values() if unlogged(typed) in names}
    return tuple(
        replace(f, variable=plain[f.variable], logged_as=f.variable)
        if f.variable in plain and f.contrast.kind != "levels"  # a cut point of the logarithm is not the variable's
        else f
        for f in findings
    )


def _of_its_variable(finding: Finding, model: Model) -> Finding:
    if not (plain := unlogged(finding.variable)):
        return finding
    name = model.names.get(fold(finding.variable)) or model.names.get(plain)
    if name is None or unlogged(name):
        return finding
    return replace(finding, variable=name, logged_as=finding.variable)
