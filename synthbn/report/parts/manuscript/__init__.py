"""What a manuscript needs."""

from collections.abc import Iterable, Iterator
from importlib.metadata import version
from itertools import count
from platform import python_version

from synthbn.evidence import stability
from synthbn.inference import explain
from synthbn.methods.account import Citations
from synthbn.model.provenance import Input
from synthbn.model.version import __version__
from synthbn.report.draft import Draft
from synthbn.report.parts.manuscript.methods import methods
from synthbn.report.parts.manuscript.results import results
from synthbn.report.parts.manuscript.tripod import tripod_rows
from synthbn.report.section import Section
from synthbn.report.subject import Subject
from synthbn.validation import top_variables

_LIBRARIES = ("numpy", "scipy", "pandas", "matplotlib")


def sections(subject: Subject) -> Iterator[Section]:
    yield Section("methods", "Methods")
    yield Section("results", "Results")
    items = tripod_rows(subject)
    yield Section("tripod", "TRIPOD+AI", {"items": items}, tables={"tripod_ai": items})
    yield Section("files", "Figures and tables")
    record = _record(subject)
    rows = [{"kind": kind, "name": name, "value": text} for kind, each in record.items() for name, text in each.items()]
    yield Section("inputs", "Versions, options and inputs", {"record": record}, tables={"run": rows})


def draft(subject: Subject, made: Iterable[Section]) -> Draft:
    """It speaks only of the sections that were `made`."""
    by_name, cite = {section.name: section for section in made}, Citations()
    return Draft(methods(subject, by_name, cite), results(subject, by_name), cite.references)


def _record(subject: Subject) -> dict[str, dict[str, str]]:
    software = {"synthbn": __version__, "Python": python_version()} | {name: version(name) for name in _LIBRARIES}
    if subject.bif_check:
        software["pyAgrum"] = subject.bif_check.version
    record = {"Software that wrote this report": software, "Seeds": _seeds(subject)}
    names = [network.title for network in subject.networks]
    if validated := subject.validated:
        record |= {
            "Options of the validation": validated.options.given(),
            "The cohort": input_hashes([validated.cohort]),
        }
        names = [model.name for model in validated.assessment.models]
    for name, network in zip(names, subject.networks, strict=True):
        record[f"Inputs of {name}"] = input_hashes(network.inputs)
    return record


def input_hashes(inputs: Iterable[Input]) -> dict[str, str]:
    hashes, update_numbers = {}, count(1)
    for each in inputs:
        label = f"update {next(update_numbers)}, {each.name}" if each.role == "update" else each.name
        if each.sha256:
            hashes[label] = each.sha256
        if each.rows_sha256:
            hashes[f"{label}: its rows, in any order"] = each.rows_sha256
    return hashes


def _seeds(subject: Subject) -> dict[str, str]:
    evidence, validated = subject.network.evidence, subject.validated
    seeds = {
        "the learning": subject.network.learned.seed if subject.network.learned else None,
        "the update’s cross-validation": subject.update.seed if subject.update else None,
        "resampling the studies": stability.SEED if evidence and evidence.ranking else None,
        "the top variables": top_variables.SEED if validated and validated.top_variables else None,
        "a risk’s breakdown, if sampled": explain.SEED,
        "the build": "fixed in each version of synthbn",
    }
    return {name: str(seed) for name, seed in seeds.items() if seed is not None}
