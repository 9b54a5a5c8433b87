"""Keys and values as a model file spells them. Users' words are quoted, so that they stay text."""

import json
import re
import textwrap
from collections.abc import Mapping

WIDTH = 110


def toml_key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]*", name) else toml_value(name)


def toml_value(value: object) -> str:
    """Text, a flag, a number at full precision, or a list or table of these."""
    if isinstance(value, Mapping):
        return "{ " + ", ".join(f"{toml_key(key)} = {toml_value(item)}" for key, item in value.items()) + " }"
    if isinstance(value, list | tuple):
        line = ", ".join(map(toml_value, value))
        if len(line) > WIDTH and all(isinstance(item, float) for item in value):
            lines = textwrap.wrap(line, WIDTH, break_on_hyphens=False)
            return "[\n" + "".join(f"  {part}\n" for part in lines) + "]"
        return f"[{line}]"
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0")
    # JSON's escapes are TOML's too, but it leaves DEL bare.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def toml_heading(path: tuple[str, ...]) -> str:
    return f"[{'.'.join(map(toml_key, path))}]"
