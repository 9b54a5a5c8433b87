"""From a systematic review's spreadsheet to a validated Bayesian network.

Each command is a function of the same name, which returns a `Result` or raises `InputError`.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from synthbn.model.version import __version__

if TYPE_CHECKING:
    from synthbn.api.building import build as build
    from synthbn.api.building import export as export
    from synthbn.api.comparing import compare as compare
    from synthbn.api.cox import cox as cox
    from synthbn.api.evidence import ingest as ingest
    from synthbn.api.evidence import rank as rank
    from synthbn.api.explaining import explain as explain
    from synthbn.api.extracting import extract as extract
    from synthbn.api.learning import learn as learn
    from synthbn.api.loading import load as load
    from synthbn.api.pooling import pool as pool
    from synthbn.api.predicting import predict as predict
    from synthbn.api.result import Result as Result
    from synthbn.api.scenarios import scenario as scenario
    from synthbn.api.starting import answer as answer
    from synthbn.api.starting import demo as demo
    from synthbn.api.starting import init as init
    from synthbn.api.validating import update as update
    from synthbn.api.validating import validate as validate
    from synthbn.inference.agrum import to_pyagrum as to_pyagrum
    from synthbn.model.network import Network as Network
    from synthbn.model.problems import InputError as InputError

# Loaded on first use, so that each command pays only for the libraries that it needs.
_HOMES = {
    "InputError": "model.problems",
    "Network": "model.network",
    "Result": "api.result",
    "answer": "api.starting",
    "build": "api.building",
    "compare": "api.comparing",
    "cox": "api.cox",
    "demo": "api.starting",
    "explain": "api.explaining",
    "export": "api.building",
    "extract": "api.extracting",
    "ingest": "api.evidence",
    "init": "api.starting",
    "learn": "api.learning",
    "load": "api.loading",
    "pool": "api.pooling",
    "predict": "api.predicting",
    "rank": "api.evidence",
    "scenario": "api.scenarios",
    "to_pyagrum": "inference.agrum",
    "update": "api.validating",
    "validate": "api.validating",
}

__all__ = ["__version__", *_HOMES]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'synthbn' has no attribute {name!r}")
    return getattr(import_module(f"synthbn.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
