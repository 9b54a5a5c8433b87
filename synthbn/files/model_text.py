"""The text of a new model file."""

import textwrap
from collections.abc import Mapping
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from synthbn.files.bundled import TEMPLATES
from synthbn.model.answers import Option
from synthbn.model.problems import Place, refusal
from synthbn.model.toml_text import WIDTH, toml_heading, toml_key, toml_value

FILL_IN = "FILL IN"
"""Stands where a draft lacks a value. A model file that still has one is refused, with the line."""


def comment(text: str) -> str:
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return "\n".join(f"# {line}" for line in textwrap.wrap(printable, WIDTH))


def section(path: tuple[str, ...], keys: Mapping[str, object], remark: str = "") -> str:
    """A section such as `[variables.age]`, with a remark under its heading."""
    lines = [toml_heading(path), comment(remark)]
    lines += [f"{toml_key(key)} = {toml_value(value)}" for key, value in keys.items()]
    return "\n".join(filter(None, lines))


def render(template: str, **values: object) -> str:
    """A template of templates/drafts, which has the filters `toml` and `comment` and the function `section`."""
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES / "drafts"),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(toml=toml_value, comment=comment)
    return environment.get_template(template).render(section=section, FILL_IN=FILL_IN, **values)


def check_new_model_file(path: Path) -> None:
    """A model file is edited by hand, so one that exists may hold work that is nowhere else."""
    if path.suffix.lower() != ".toml":
        message = "A model file's name ends in .toml."
        raise refusal("wrong-extension", message, Place(str(path)), "give it such a name.", Option("out"))
    if path.exists():
        message = "This file exists, and a model file is never written over."
        raise refusal(
            "would-replace", message, Place(str(path)), "choose another name, or delete it first.", Option("out")
        )
