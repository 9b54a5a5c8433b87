"""Reads a model file by the keys of its method."""

from dataclasses import replace
from pathlib import Path

from synthbn.files.model_file import TomlFile, read_toml, shared_keys
from synthbn.files.review import Review, review_of
from synthbn.methods import METHODS
from synthbn.methods.protocol import FileMethod, method_named
from synthbn.model.problems import InputError, Log, suggest
from synthbn.model.spec import Model, ModelSpec
from synthbn.model.spec_checks import check_shared_keys


def read_review(path: Path, log: Log, *, with_univariable: bool = False) -> Review:
    model = checked_model(read_toml(path), log)
    method = method_named(model.spec.outcome.method)
    assert isinstance(method, FileMethod)
    return review_of(path, model, log, with_univariable=with_univariable or method.fits_estimates)


def checked_model(file: TomlFile, log: Log) -> Model:
    method = _method(file, log)
    model = Model(_without_strays(file, method, log).checked(method.keys, log), file.at)
    check_shared_keys(model, log)
    method.check(model, log)
    log.stop_on_errors()
    return model


def file_methods() -> dict[str, FileMethod]:
    return {name: method for name in METHODS if isinstance(method := method_named(name), FileMethod)}


def _method(file: TomlFile, log: Log) -> FileMethod:
    outcome = file.content.get("outcome")
    if not isinstance(outcome, dict):
        log.error("bad-key", '"outcome" is missing.', file.at("outcome"), "add the section [outcome].")
    else:
        typed = str(outcome.get("method", ""))
        name = typed.strip().lower()
        if name in METHODS and isinstance(method := method_named(name), FileMethod):
            return method
        message = f'"{typed}" is not a method.' if typed else '"method" is missing.'
        log.error("bad-key", message, file.at("outcome", "method"), suggest(typed, file_methods()))
    # The user still gets every problem that does not hang on the method.
    own_keys = {key for method in file_methods().values() for key in method.keys.model_fields}
    shared_keys(file, file.content.keys() - (own_keys - ModelSpec.model_fields.keys()), log)
    raise InputError(log.problems)


def _without_strays(file: TomlFile, method: FileMethod, log: Log) -> TomlFile:
    """Without the sections of other methods. An empty one says nothing, so it is no error."""
    content = dict(file.content)
    for key in file.content.keys() - method.keys.model_fields.keys():
        owners = [name for name, other in file_methods().items() if key in other.keys.model_fields]
        if owners and content.pop(key):
            message = f"Only a {' or '.join(owners)} model has {key}."
            log.error("stray-key", message, file.at(key), "remove the section.")
    return replace(file, content=content)
