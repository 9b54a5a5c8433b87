"""What a matched cohort gives: a validation, an updated model, and each patient's risk."""

import json
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from synthbn.api.loading import Loaded, open_model, open_models
from synthbn.api.predicting import predict
from synthbn.api.project.cohorts import Choices
from synthbn.api.project.matching import Source, built_versions
from synthbn.api.project.sharing import results_folder
from synthbn.api.validating import update, validate
from synthbn.files.cohort.observed import read_cohort
from synthbn.files.cohort.options import CohortOptions
from synthbn.files.cohort.origin import open_cohort
from synthbn.files.network_file import network_text
from synthbn.files.output import write_files
from synthbn.files.record import NETWORK
from synthbn.files.source import Dropped, fingerprint
from synthbn.files.table.writing import csv_bytes
from synthbn.inference.horizon import at_horizon
from synthbn.methods.updating.cross_validation import CrossValidation
from synthbn.model.network import Network
from synthbn.model.problems import Log, Problem
from synthbn.model.timeline import Duration, parse_horizon
from synthbn.validation.summary import Assessment, Validation

_REPORT = "report.html"
_MADE_FROM = ".synthbn-made-from"


@dataclass(frozen=True)
class Written:
    """`names` are the files in `folder`, if they are of the model, the cohort and the choices as they are now."""

    folder: Path
    names: tuple[str, ...]
    is_out_of_date: bool


@dataclass(frozen=True, eq=False)
class Validated:
    assessment: Assessment
    judged: tuple[tuple[Validation, Network], ...]
    """Each model's performance, and its network at the horizon."""
    plots: dict[str, str]
    """Each figure, as an address that holds it."""
    is_reference: bool
    """Whether the cohort's file also gave the model its mix of patients."""
    made_from: str


@dataclass(frozen=True, eq=False)
class Updated:
    performance: CrossValidation
    network_sha256: str


def validation_folder(model: Path) -> Path:
    return results_folder(model) / "validation"


def update_folder(model: Path) -> Path:
    return results_folder(model) / "updated"


def _sha256(source: Source) -> str:
    return source.sha256 if isinstance(source, Dropped) else fingerprint(source)


def _made_from(loaded: Sequence[Loaded], source: Source, keywords: Choices) -> str:
    inputs = [[network_text(each.network) for each in loaded], source.name, _sha256(source), keywords]
    return sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()


def _of_the_cohort(remarks: Sequence[Problem], loaded: Sequence[Loaded]) -> list[Problem]:
    """What is said of the models themselves belongs to other steps, unless it is that they are simulated."""
    of_models = Log()
    open_models(loaded, of_models)
    return [remark for remark in remarks if remark not in of_models.problems or remark.code == "simulated"]


def validated(models: Sequence[Path], source: Source, keywords: Choices, is_simulated: bool, log: Log) -> Validated:
    from synthbn.report.figures import svg
    from synthbn.report.validation_plots import validation_figures

    loaded = built_versions(models, log)
    result = validate(loaded, source, **keywords)
    log.extend(_of_the_cohort(result.notes, loaded))
    timed = result.value.models[0].over_time
    horizon = Duration.parse(timed.horizon) if timed else parse_horizon(keywords.get("horizon"))
    networks = [at_horizon(each.network, horizon, Log()) for each in loaded]
    figures = validation_figures(result.value, simulated=is_simulated)
    drawn = {name: svg(figure) for name, figure in figures.items() if name in ("roc", "calibration")}
    plots = {name: f"data:image/svg+xml;base64,{b64encode(text.encode()).decode()}" for name, text in drawn.items()}
    is_reference = _sha256(source) in (each.sha256 for each in loaded[0].network.inputs)
    return Validated(
        result.value,
        tuple(zip(result.value.models, networks, strict=True)),
        plots,
        is_reference,
        _made_from(loaded, source, keywords),
    )


def write_validation(models: Sequence[Path], source: Source, keywords: Choices, force: bool, log: Log) -> None:
    """A report takes too long to make just to see if it is current, so a fingerprint of its inputs lies beside it."""
    loaded, out = built_versions(models, log), validation_folder(models[0])
    made_from = _made_from(loaded, source, keywords)
    validate(loaded, source, out=out, force=force, **keywords)
    write_files({out / _MADE_FROM: _seal(out, made_from)}, inputs=())


def _seal(out: Path, made_from: str) -> bytes:
    return f"{made_from} {fingerprint(out / _REPORT)}\n".encode()


def validation_written(model: Path, shown: Validated) -> Written:
    out = validation_folder(model)
    is_sealed = (out / _REPORT).is_file() and (out / _MADE_FROM).is_file()
    return _written(out, is_sealed and (out / _MADE_FROM).read_bytes() == _seal(out, shown.made_from))


def _written(out: Path, is_current: bool) -> Written:
    names = tuple(path.name for path in out.iterdir()) if is_current else ()
    return Written(out, names, not is_current and (out / _REPORT).is_file())


def updated(models: Sequence[Path], source: Source, keywords: Choices, log: Log) -> Updated:
    """As `update`, but nothing is written."""
    from synthbn.methods.updating.update import update_on

    said = Log()
    loaded = open_model(built_versions(models, log)[0], said)
    cohort = read_cohort(source, [loaded.network], CohortOptions.from_keywords(keywords), said)
    result = update_on(loaded.network, cohort, 0, said)
    log.extend(_of_the_cohort(said.problems, [loaded]))
    return Updated(result.performance, sha256(network_text(result.network).encode(errors="replace")).hexdigest())


def write_update(models: Sequence[Path], source: Source, keywords: Choices, force: bool, log: Log) -> None:
    update(built_versions(models, log)[0], source, update_folder(models[0]), force=force, **keywords)


def update_written(model: Path, shown: Updated) -> Written:
    stored = update_folder(model) / NETWORK
    return _written(stored.parent, stored.is_file() and fingerprint(stored) == shown.network_sha256)


def risk_summary(models: Sequence[Path], source: Source, keywords: Choices, log: Log) -> dict[str, float]:
    loaded = built_versions(models, log)[0]
    result = predict(loaded, source, **keywords)
    log.extend(_of_the_cohort(result.notes, [loaded]))
    risks = result.value["risk"]
    spread = {"lowest": risks.min(), "median": risks.median(), "highest": risks.max()}
    return result.rows[0] | spread | {"calibrated": loaded.network.calibrated}


def scored_rows(models: Sequence[Path], source: Source, keywords: Choices, log: Log) -> bytes:
    """What `predict` would write to a .csv file."""
    loaded = built_versions(models, log)[0]
    like, _ = open_cohort(source, [loaded.network], log, keywords.get("sheet"), keywords.get("columns", {}).values())
    return csv_bytes(predict(loaded, source, **keywords).value, like)
