"""One version of the model, as far as it has got: its review, its network, and where these stand."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import ConfigDict

from synthbn.api.loading import Loaded, open_model
from synthbn.api.project.folder import read_version, stamp
from synthbn.evidence.doubts import is_unsettled
from synthbn.evidence.weights import can_weigh, weigh
from synthbn.files.review import Review, review_of
from synthbn.inference.cases import standard_scenarios
from synthbn.methods.effects.keys import EffectsOutcome
from synthbn.methods.reading import file_methods
from synthbn.model.answers import FILL_IN, Edit
from synthbn.model.evidence import Weight
from synthbn.model.problems import InputError, Log, Problem
from synthbn.model.spec import Label, Model, ModelSpec, VariableSpec
from synthbn.model.spec_checks import check_shared_keys

_OUTCOME_KEYS = ("name", "method", "studied_as", "opposite", "opposite_plus", "related")
_KEPT_NETWORKS = 8


class _Unfinished(ModelSpec):
    """The keys that say how the sheet is read, whatever else the file still lacks."""

    model_config = ConfigDict(extra="ignore")
    variables: dict[Label, VariableSpec] = {}
    outcome: EffectsOutcome


def unfinished_model(model: Path, log: Log) -> Model:
    """It may have no variables yet, and its method's own keys are not read."""
    file = read_version(model)
    content = without_blanks(file.content)
    outcome = {key: value for key, value in content.get("outcome", {}).items() if key in _OUTCOME_KEYS}
    content["outcome"] = {"name": "outcome", "method": ""} | outcome
    unfinished = Model(replace(file, content=content).checked(_Unfinished, log), file.at)
    check_shared_keys(unfinished, log)
    log.stop_on_errors()
    return unfinished


def without_blanks(keys: Mapping[str, Any]) -> dict[str, Any]:
    filled = {key: value for key, value in keys.items() if value != FILL_IN}
    return {key: without_blanks(value) if isinstance(value, dict) else value for key, value in filled.items()}


def _blanks(keys: Mapping[str, Any], section: tuple[str, ...] = ()) -> Iterator[Edit]:
    for key, value in keys.items():
        if isinstance(value, dict):
            yield from _blanks(value, (*section, key))
        elif value == FILL_IN:
            yield Edit(section, {key: FILL_IN})


def open_review(model: Path, log: Log) -> Review:
    """The sheet as an unfinished model reads it. Questions that need not stop the reading are left in `log`."""
    unfinished = unfinished_model(model, log)
    return review_of(model, unfinished, log, with_univariable=fits_estimates(unfinished))


def fits_estimates(model: Model) -> bool:
    method = file_methods().get(model.spec.outcome.method)
    return bool(method and method.fits_estimates)


def ranking_of(review: Review) -> tuple[Weight, ...]:
    """Of every variable in the sheet, without the rows that are still in doubt."""
    settled = [finding for finding in review.findings if not is_unsettled(finding)]
    if not can_weigh(settled):
        return ()
    ranking = weigh(settled, review.model.variables, review.model.spec.alpha, Log(), needed=()).ranking
    return ranking.weights if ranking else ()


def built(model: Path, log: Log) -> Loaded:
    """The network that `build` gives. It is built again only when one of its files has changed."""
    loaded, problems = _build(model, stamp(model))
    log.extend(problems)
    log.stop_on_errors()
    assert loaded
    return loaded


@lru_cache(_KEPT_NETWORKS)
def _build(model: Path, _stamp: str) -> tuple[Loaded | None, tuple[Problem, ...]]:
    log = Log()
    try:
        file = read_version(model)
        if not file.content.get("variables"):
            log.error("no-factors", "The model has no factors yet.", fix="choose some.")
        for blank in _blanks(file.content):
            log.error("missing-key", "This is still to be filled in.", file.at(*blank.section, *blank.keys), "", blank)
        log.stop_on_errors()
        return open_model(model, log, every_note=True), log.problems
    except InputError as error:
        return None, error.problems


@dataclass(frozen=True)
class Standing:
    """What a change can move."""

    ranks: dict[str, int]
    risks: dict[str, float | tuple[float, float] | None]
    """Of the best, middle and worst case: a risk, or else its range. Empty while the network cannot be built."""
    calibrated: bool
    questions: tuple[Problem, ...]


def standing(model: Path, _log: Log) -> Standing:
    weights: tuple[Weight, ...] = ()
    try:
        network = built(model, Log()).network
        risks = {case.name: case.risk_range or case.risk for case in standard_scenarios(network)}
    except InputError as error:
        with suppress(InputError):
            weights = ranking_of(open_review(model, Log()))
        questions = tuple(problem for problem in error.problems if problem.level == "error")
        return Standing(_ranks(weights), {}, False, questions)
    if network.evidence and network.evidence.ranking:
        weights = network.evidence.ranking.weights
    return Standing(_ranks(weights), risks, network.calibrated, ())


def _ranks(weights: tuple[Weight, ...]) -> dict[str, int]:
    return {weight.variable: weight.rank for weight in weights if weight.significant}


def moved_in_rank(before: Standing, after: Standing) -> list[tuple[str, int | None, int | None]]:
    """Each variable whose rank changed, with the old and the new, from the top of the ranking down."""
    if not before.ranks or not after.ranks:
        return []
    ranks = [(name, before.ranks.get(name), after.ranks.get(name)) for name in after.ranks | before.ranks]
    moved = [(name, old, new) for name, old, new in ranks if old != new]
    return sorted(moved, key=lambda move: min(filter(None, move[1:])))
