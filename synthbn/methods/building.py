"""Builds a model file's network, by its method."""

from dataclasses import replace
from pathlib import Path

from synthbn.evidence.weights import warn_of_disputes
from synthbn.files.bundled import STARTER_MODEL
from synthbn.files.review import Review
from synthbn.methods.protocol import FileMethod, method_named
from synthbn.methods.reading import read_review
from synthbn.methods.shared.examples import check_examples
from synthbn.model.answers import Option
from synthbn.model.network import Network
from synthbn.model.patients import Patients
from synthbn.model.problems import Log, PatientRemark, Place, Problem
from synthbn.model.spec import Model


def build_file(path: Path, log: Log) -> tuple[Network, tuple[Path, ...]]:
    """A model file's network, and the files that it was built from.

    What is said of the model and its sheet stays in the network's notes. Only the rest goes to `log`.
    """
    building = Log()
    review = read_review(path, building)
    method = method_named(review.model.spec.outcome.method)
    assert isinstance(method, FileMethod)
    review = review.settled("fitting" if method.fits_estimates else "votes", building)
    if path.read_bytes() == STARTER_MODEL.read_bytes():
        message = "This model file holds only the two example variables."
        draft = Option("source", "studies.xlsx", command="init")
        log.warn("starter-model", message, Place(path.name), "to have yours drafted, run in its folder:", draft)
    reference, reference_inputs = review.reference(log.private)
    network = _built(review, reference, building)
    log.extend(problem for problem in building.problems if isinstance(problem, PatientRemark))
    notes = tuple(map(_without_folder, building.shareable))
    return replace(network, notes=notes, inputs=(*review.inputs(), *reference_inputs, *network.inputs)), review.paths


def _without_folder(note: Problem) -> Problem:
    """So that the network is the same wherever it is built."""
    return replace(note, place=replace(note.place, file=Path(note.place.file).name))


def _built(review: Review, reference: Patients | None, log: Log) -> Network:
    model, findings, spec = review.model, review.findings, review.model.spec
    method = method_named(spec.outcome.method)
    assert isinstance(method, FileMethod)
    network = method.build(model, findings, reference, log)
    log.stop_on_errors()
    check_examples(model, network, log)
    if evidence := network.evidence:
        weights = evidence.ranking.weights if evidence.ranking else ()
        factors = {variable.name for variable in network.factors}
        warn_of_disputes([weight for weight in weights if weight.variable in factors], log)
        left_out = tuple(sorted((*review.left_out, *evidence.left_out), key=lambda row: row.place.row or 0))
        evidence = replace(evidence, left_out=left_out, prisma=spec.prisma)
        _check_included(model, len({finding.study for finding in findings}), log)
        if evidence.low_risk and evidence.low_risk.not_run:
            log.note("no-low-risk", f"The analysis was not rerun by risk of bias. {evidence.low_risk.not_run}")
    return replace(network, title=spec.title or spec.outcome.name, description=spec.description, evidence=evidence)


def _check_included(model: Model, studies: int, log: Log) -> None:
    prisma = model.spec.prisma
    if prisma and studies > (most := max(prisma.studies, prisma.included_reports)):
        message = f"The sheet gives the model {studies:,} studies, but the PRISMA diagram includes only {most:,}."
        fix = "correct the counts, or look for a study spelt in two ways."
        log.warn("prisma-studies", message, model.at("prisma", "studies"), fix)
