"""Reads a model file, and says where in it each problem is."""

import json
import re
import tomllib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from types import NoneType
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from synthbn.files.source import read_source
from synthbn.model.answers import FILL_IN
from synthbn.model.problems import InputError, Log, Place, refusal, suggest
from synthbn.model.spec import Model, ModelSpec, VariableSpec
from synthbn.model.spec_checks import check_names, check_shared_keys

MAX_BYTES = 2_000_000

Spec = TypeVar("Spec", bound=BaseModel)

_KEY = r"""(?:"[^"]*"|'[^']*'|[\w-]+)"""
_LINE = re.compile(rf"\s*(\[*)\s*({_KEY}(?:\s*\.\s*{_KEY})*)\s*[\]=]")
_EXPECTED = {
    "string_type": "text in straight double quotes",
    "float_type": "a number with no quotes, such as 0.25",
    "int_type": "a whole number with no quotes",
    "bool_type": "true or false",
    "tuple_type": 'a list in square brackets, such as ["No", "Yes"]',
    "dict_type": "a table, such as { age = 2, sex = 1 }",
    "model_type": "a section with a [heading] of its own",
}


@dataclass(frozen=True, eq=False)
class TomlFile:
    """A model file or a plan. `at("outcome", "weights")` is the place of a key in it."""

    text: str
    content: dict[str, Any]
    at: Callable[..., Place]

    def checked(self, kind: type[Spec], log: Log) -> Spec:
        try:
            return kind.model_validate(self.content)
        except ValidationError as error:
            for detail in _causes(error.errors()):
                message, fix = _explain(detail, kind)
                is_open = detail["type"] == "missing" or detail["input"] in (FILL_IN, {})
                log.error("missing-key" if is_open else "bad-key", message, self.at(*detail["loc"]), fix)
            raise InputError(log.problems) from error


def read_toml(path: Path) -> TomlFile:
    try:
        text = read_source(path, MAX_BYTES).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        fix = "save it with the encoding UTF-8."
        raise refusal("encoding", "The file is not UTF-8 text.", Place(path.name), fix) from error
    return parse_toml(text, path)


def parse_toml(text: str, path: Path) -> TomlFile:
    try:
        content = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise _syntax_error(error, path, text) from error
    return TomlFile(text, content, partial(_place, path.name, _key_lines(text)))


def shared_keys(file: TomlFile, keys: Iterable[str], log: Log) -> Model:
    """A model of these keys alone, whatever its outcome says."""
    content = {key: file.content[key] for key in keys if key in file.content}
    content["outcome"] = {"name": "outcome", "method": ""}
    return Model(replace(file, content=content).checked(ModelSpec, log), file.at)


def read_variables(path: Path, log: Log) -> dict[str, VariableSpec]:
    """The `[variables]` sections of a model file, which needs no others."""
    model = shared_keys(read_toml(path), ["variables"], log)
    check_shared_keys(model, log)
    check_names(model, log)
    log.stop_on_errors()
    return model.spec.variables


def beside(path: Path, name: str) -> Path:
    """A file that the model file at `path` names. Windows' separator is understood everywhere."""
    return path.parent / name.replace("\\", "/")


def _syntax_error(error: Exception, path: Path, text: str) -> InputError:
    lines = text.rstrip().split("\n")
    line = re.search(r"line (\d+)", str(error))
    row = min(int(line[1]), len(lines)) if line else len(lines)
    reason = re.sub(r" \(at .*\)", "", str(error))
    fix = 'put text and names with spaces in straight "quotes", close each bracket, and use / in paths. '
    fix += "Write a number as 0.12, not as 0,12 or 12%."
    message = f"This line cannot be read ({reason}): {lines[row - 1].strip()[:100]}"
    return refusal("syntax", message, Place(path.name, key=f"line {row}"), fix)


def _key_lines(text: str) -> dict[tuple[str, ...], int]:
    lines: dict[tuple[str, ...], int] = {}
    section: tuple[str, ...] = ()
    for number, line in enumerate(text.split("\n"), 1):
        if keyed := _LINE.match(line):
            key = tuple(part.strip("\"'") for part in re.findall(_KEY, keyed[2]))
            if keyed[1]:
                section, key = key, ()
            lines.setdefault(section + key, number)
    return lines


def _place(file: str, lines: dict[tuple[str, ...], int], *key: str | int) -> Place:
    names = tuple(part for part in key if isinstance(part, str) and part != "[key]")
    row = next((lines[names[:end]] for end in range(len(names), 0, -1) if names[:end] in lines), None)
    return Place(file, row=row, key=".".join(name if re.fullmatch(r"[\w-]+", name) else f'"{name}"' for name in names))


def _causes(details: list[ErrorDetails]) -> list[ErrorDetails]:
    """Without the complaint that a list is too short, where that is only because its items were refused."""
    inner = {detail["loc"][:end] for detail in details for end in range(len(detail["loc"]))}
    return [detail for detail in details if detail["type"] != "too_short" or detail["loc"] not in inner]


def _explain(detail: ErrorDetails, root: type[BaseModel]) -> tuple[str, str]:
    kind, key, context = detail["type"], str(detail["loc"][-1]), detail.get("ctx", {})
    if kind == "extra_forbidden":
        if key in root.model_fields:
            return f'"{key}" does not belong in this section.', "move the line to the top, above the first [section]."
        return f'"{key}" is not a key of this section.', suggest(key, _keys(root, detail["loc"][:-1]))
    if kind == "missing" and key == "variables":
        fix = 'add a section for each, such as [variables.sex] with states = ["Female", "Male"].'
        return "The model lists no variables.", fix
    if kind == "missing":
        return f'"{key}" is missing.', f"add {'the section' if len(detail['loc']) == 1 else 'a line for'} {key}."
    if detail["input"] == FILL_IN:
        fix = "put the value in its place, as the comment there says."
        return "This line of the draft is still to be filled in.", fix
    value = json.dumps(detail["input"], ensure_ascii=False, default=str)[:80]
    if kind == "literal_error":
        choices = re.findall("'(.*?)'", context["expected"])
        return f"{value} is not a choice here.", suggest(str(detail["input"]), choices)
    if kind in ("too_short", "too_long"):
        bound = f"at least {context['min_length']}" if kind == "too_short" else f"at most {context['max_length']}"
        return f"{value} has the wrong length.", f"list {bound}."
    return f"{value} cannot be used here.", f"give {_EXPECTED[kind]}." if kind in _EXPECTED else _as_fix(detail["msg"])


def _as_fix(message: str) -> str:
    return re.sub(r"^(Input|String) should", "it should", message.removeprefix("Value error, ")) + "."


def _keys(kind: Any, loc: Sequence[str | int]) -> list[str]:
    """The keys allowed at `loc` below a section of this kind."""
    if not (isinstance(kind, type) and issubclass(kind, BaseModel)):
        below = loc if NoneType in get_args(kind) else loc[1:]
        inner = [keys for arg in get_args(kind) if (keys := _keys(arg, below))]
        return inner[0] if inner else []
    return _keys(kind.model_fields[str(loc[0])].annotation, loc[1:]) if loc else list(kind.model_fields)
