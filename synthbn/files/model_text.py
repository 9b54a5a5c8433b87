"""Writes a model file's text: a new one, or edits to the user's own."""

import textwrap
from collections.abc import Iterable, Mapping
from itertools import dropwhile, takewhile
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
    plain, above = _without_introductions(text.replace("\r\n", "\n").removesuffix("\n") + "\n")
    document = tomlkit.parse(plain)
    for edit in edits:
        section = _section_of(document, edit.section)
        for key, value in edit.keys.items():
            if value is None:
                section.pop(key, None)
            else:
                section[key] = tomlkit.value(toml_value(value))
        if edit.renamed:
            old, new = f"[{getattr(section, 'display_name', '')}]", toml_heading((*edit.section[:-1], edit.renamed))
            above = {new if heading == old else heading: comments for heading, comments in above.items()}
            document = _with_name(document, edit.section, edit.renamed)
    return _with_introductions(tomlkit.dumps(document), above).replace("\n", "\r\n" if "\r\n" in text else "\n")


def _without_introductions(text: str) -> tuple[str, dict[str, str]]:
    """And the comments above each heading. tomlkit counts them in the section before, and would move or drop them."""
    above: dict[str, str] = {}
    kept: list[str] = []
    for line in text.removesuffix("\n").split("\n"):
        if line.startswith("[") and line not in above:
            closing = list(takewhile(lambda earlier: earlier.strip()[:1] in ("", "#"), reversed(kept)))
            comments = list(dropwhile(lambda earlier: not earlier.strip(), reversed(closing)))
            del kept[len(kept) - len(comments) :]
            above[line] = "".join(f"{each}\n" for each in comments)
        kept.append(line)
    return "\n".join([*kept, ""]), above


def _with_introductions(text: str, above: dict[str, str]) -> str:
    """The comments of a heading that has gone join those of the next."""
    lines, placed, waiting = text.split("\n"), {}, ""
    for heading, comments in above.items():
        waiting += comments
        if heading in lines:
            placed[heading], waiting = waiting, ""
    return "\n".join(placed.pop(line, "") + line for line in lines) + waiting


def _section_of(document: tomlkit.TOMLDocument, path: tuple[str, ...]) -> Any:
    section: Any = document
    for name in path:
        if name not in section:
            section[name] = tomlkit.inline_table() if isinstance(section, InlineTable) else tomlkit.table()
        section = section[name]
    return section


def _with_name(document: tomlkit.TOMLDocument, path: tuple[str, ...], name: str) -> tomlkit.TOMLDocument:
    parent = _section_of(document, path[:-1])
    section = parent[path[-1]]
    if isinstance(section, Table) and section.display_name and not any(isinstance(x, Table) for x in section.values()):
        section.display_name = toml_heading((*path[:-1], name))[1:-1]  # it has one heading, and keeps its place
    else:
        parent[name] = parent.pop(path[-1])
    return tomlkit.parse(tomlkit.dumps(document))
