"""Writes a model file's text: a new one, or edits to the user's own."""

import textwrap
from collections.abc import Iterable, Mapping
from itertools import takewhile
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import InlineTable, Table

from synthbn.files.bundled import templates
from synthbn.model.answers import FILL_IN, Edit, Option
from synthbn.model.problems import Place, refusal
from synthbn.model.toml_text import WIDTH, toml_heading, toml_key, toml_value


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
    environment = templates("drafts")
    environment.filters.update(toml=toml_value, comment=comment)
    return environment.get_template(template).render(section=section, FILL_IN=FILL_IN, **values)


def check_model_name(path: Path) -> None:
    if path.suffix.lower() != ".toml":
        message = "A model file's name ends in .toml."
        raise refusal("wrong-extension", message, Place(str(path)), "give it such a name.", Option("out"))


def edited(text: str, edits: Iterable[Edit]) -> str:
    """The user's comments, order and spacing stay."""
    document = tomlkit.parse(text.replace("\r\n", "\n").removesuffix("\n") + "\n")
    for edit in edits:
        section = _section_of(document, edit.section)
        for key, value in edit.keys.items():
            if value is not None:
                section[key] = tomlkit.value(toml_value(value))
            elif isinstance(section.get(key), Table):
                document = _without_section(document, section, key)
                section = _section_of(document, edit.section) if len(edit.keys) > 1 else section
            else:
                section.pop(key, None)
    return tomlkit.dumps(document).replace("\n", "\r\n" if "\r\n" in text else "\n")


def _section_of(document: tomlkit.TOMLDocument, path: tuple[str, ...]) -> Any:
    section: Any = document
    for name in path:
        if name not in section:
            section[name] = tomlkit.inline_table() if isinstance(section, InlineTable) else tomlkit.table()
        section = section[name]
    return section


def _without_section(document: tomlkit.TOMLDocument, parent: Any, key: str) -> tomlkit.TOMLDocument:
    """tomlkit counts the comments above a heading as the end of the section before, and would remove them with it."""
    before = tomlkit.dumps(document).splitlines(keepends=True)
    lines = parent.pop(key).as_string().splitlines(keepends=True)
    closing = list(takewhile(lambda line: line.strip()[:1] in ("", "#"), reversed(lines)))[::-1]
    if not "".join(closing).strip():
        return document
    after = tomlkit.dumps(document).splitlines(keepends=True)
    gap = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(before, after, strict=False))))
    return tomlkit.parse("".join([*after[:gap], *closing, *after[gap:]]))
