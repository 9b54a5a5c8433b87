"""Makes edits in a model file's text. The user's comments, order and spacing stay."""

from collections.abc import Iterable
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

from synthbn.model.answers import Edit
from synthbn.model.toml_text import toml_value


def edited(text: str, edits: Iterable[Edit]) -> str:
    document = tomlkit.parse(text.replace("\r\n", "\n").removesuffix("\n") + "\n")
    for edit in edits:
        section: Any = document
        for name in edit.section:
            if name not in section:
                section[name] = tomlkit.inline_table() if isinstance(section, InlineTable) else tomlkit.table()
            section = section[name]
        for key, value in edit.keys.items():
            if value is None:
                section.pop(key, None)
            else:
                section[key] = tomlkit.value(toml_value(value))
    return tomlkit.dumps(document).replace("\n", "\r\n" if "\r\n" in text else "\n")
