"""Format 1 of network.json, as format 2. It held facts as sentences, and only this module reads them."""

import re
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from synthbn.model import provenance
from synthbn.model.provenance import Input, InputRole, Source, named_simulated

Stored = dict[str, Any]

_COUNT = r"(\d[\d,]*)"
_WHO = rf"{_COUNT} patients? of (.*?), {_COUNT} with the event(?: by (.*?))?"
_FIXED: dict[str, Source] = {
    "Prevalence typed in the model file.": provenance.Prevalence("typed"),
    "No prevalence was given: the states are equally likely.": provenance.Prevalence("uniform"),
    "S0(t)^gamma, with hazard ratios from the joint fit to the sheet.": provenance.Coefficients("joint fit"),
    "S0(t)^gamma, from the coefficients and baseline survival typed in the model file.": provenance.Coefficients(
        "typed"
    ),
}
_FAILED = re.compile(
    r'(?P<column>.*?) is (?:"(?P<cell>.*?)"|blank) \(\[(?P<section>filter|exclude)\]\)(?:; |$)', re.DOTALL
)
_REASONS = {
    "univariable": "a univariable result",
    "no-n": "the study has no n",
    "no-vote": "no verdict, and .*",
    "no-precision-or-n": "no interval, and .*",
    "no-result": "adjusted for, .*",
    "empty-margin": "a 2x2 table .*",
    "uncertain-and-no-verdict": "its comparison is not certain.*",
    "other-variable": "its variable is not in the model",
    "outside-states": "it compares values outside .*",
    "unordered-states": "a verdict that names no states.*",
    "same-patients": r"the same patients and variable as row (?P<kept_row>\d+) \((?P<kept_study>.*)\)",
    "same-verdict": r"one verdict with row (?P<kept_row>\d+)",
}
_SCAFFOLDS = {"helper": provenance.Scaffold("partial sum"), "time": provenance.Scaffold("time")}


def from_format_1(stored: Stored) -> Stored:
    """Raises KeyError, TypeError, AttributeError or ValueError if the file does not have the shape of format 1."""
    nodes = stored["nodes"]
    sources = [_source(node["source"], node) for node in nodes]
    _migrate_evidence(stored.get("evidence") or {})
    is_cox = stored["method"] == "cox"
    return stored | {
        "averages_evenly": is_cox and provenance.Prevalence("uniform") in sources,
        "nodes": [node | {"source": asdict(source)} for node, source in zip(nodes, sources, strict=True)],
        "inputs": [asdict(each) for each in _inputs(stored)],
        "notes": [{"code": _code(note["message"])} | note for note in stored.get("notes", [])],
    }


def _source(text: str, node: Stored) -> Source:
    read = partial(re.fullmatch, string=text, flags=re.DOTALL)
    if text in _FIXED:
        return _FIXED[text]
    if match := read(rf"Prevalence among {_COUNT} reference patients\."):
        return provenance.Prevalence("reference", _number(match[1]))
    if match := read(rf'(.*?) How it goes with "(.*)" is from {_COUNT} reference patients, smoothed\.'):
        alone = _source(match[1], node)
        if isinstance(alone, provenance.Prevalence):
            return replace(alone, dependence=provenance.Dependence(match[2], _number(match[3])))
    if (rule := node.get("rule")) and read("Ranked node: .*"):
        from_sheet = read(r"Ranked node: [^(]* with two-stage weights from the sheet \(.*")
        return provenance.Ranked("sheet" if from_sheet else "typed", node["parents"], **rule)
    if match := read(r"Logistic equation from the joint fit to the sheet, with an overall risk of ([\d.e-]+)\."):
        return provenance.Coefficients("joint fit", float(match[1]))
    if node["role"] in _SCAFFOLDS and read("(A partial sum of the equation|The time at which the outcome is asked).*"):
        return _SCAFFOLDS[node["role"]]
    if match := read(rf"learned from {_COUNT} patients?(, with the literature as prior)?"):
        return provenance.Counted(_number(match[1]), bool(match[2]))
    if match := read(r"Read from (.*)\."):
        return provenance.Imported(match[1])
    if match := read(rf"Bayesian update on {_WHO}\. The prior was the network before it: (.*)"):
        patients, cohort, events, horizon, prior = match.groups("")
        return provenance.Updated(cohort, _number(patients), _number(events), horizon, prior=_source(prior, node))
    if match := read(rf"The ranked score P\((.*?)\), mapped by a rising curve to the risk in {_WHO}\."):
        state, patients, cohort, events, horizon = match.groups("")
        return provenance.Updated(cohort, _number(patients), _number(events), horizon, state)
    return provenance.Described(text)


def _code(message: str) -> str:
    return "simulated" if message.endswith(" it says nothing about real patients.") else "stored"


def _number(text: str) -> int:
    return int(text.replace(",", ""))


def _inputs(stored: Stored) -> list[Input]:
    """Format 1 had a SHA-256 for each name, and for an update the keys "update 1, NAME" and the same with a tail."""
    hashes: dict[str, str] = stored.get("inputs", {})
    files, updates = dict(hashes), []
    for key, rows_sha256 in hashes.items():
        if match := re.fullmatch(r"(update \d+, (.*)): its rows, in any order", key, re.DOTALL):
            del files[key]
            sha256 = files.pop(match[1], "")
            updates.append(Input("update", match[2], sha256, rows_sha256, named_simulated(match[2])))
    roles = _roles(stored, list(files))
    built = [Input(role, name, files[name], "", named_simulated(name)) for role, name in zip(roles, files, strict=True)]
    return [*built, *updates]


def _roles(stored: Stored, names: list[str]) -> list[InputRole]:
    """Only their order told the files apart."""
    roles: list[InputRole]
    if stored["method"] == "imported":
        roles = ["imported"] * len(names)
    elif stored["method"] == "learned":
        has_cohort_file = (stored.get("learned") or {}).get("cohort") in names[:1]
        roles = ["cohort", "plan"] if has_cohort_file else ["plan"]
        roles += ["literature"] * len(names)
    else:
        roles = ["model", "sheet", "reference"] if stored.get("evidence") else ["model", "reference"]
        roles += ["reference"] * len(names)
    return roles[: len(names)]


def _migrate_evidence(evidence: Stored) -> None:
    for row in evidence.get("left_out", []):
        row.update(_reason(row.pop("reason")))
    for ranking in filter(None, [evidence.get("ranking"), (evidence.get("low_risk") or {}).get("ranking")]):
        for vote in (vote for weight in ranking["weights"] for vote in weight["votes"]):
            vote["same_cohort_as"] = vote.pop("not_counted", "").partition("same cohort as ")[2]


def _reason(text: str) -> Stored:
    if failed := list(_FAILED.finditer(text)):
        return {"code": "filtered", "failed": [match.groupdict("") for match in failed]}
    for code, pattern in _REASONS.items():
        if match := re.fullmatch(pattern, text, re.DOTALL):
            return {"code": code} | match.groupdict()
    raise ValueError(text)
