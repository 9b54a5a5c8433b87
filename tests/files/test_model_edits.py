"""Edits to a model file. The expected values are what the standard library's own TOML reader finds."""

import copy
import random
import re
import tomllib

import pytest
from support import ROOT

from synthbn.files.model_text import edited
from synthbn.model.answers import Edit

TYPED = """# Ours
title = "Example"  # a draft
columns.study = "Author"
filter = { year = ">=2010" }

[variables.age]  # in years
states = ["<60", ">=60"]  # as in the protocol

[outcome]
name = "relapse"
# still to settle

[variables."tumour size"]
states = [
  "small",  # under 2 cm
  "large",
]"""
FILES = [TYPED, *(path.read_text(encoding="utf-8") for path in sorted((ROOT / "literature").glob("**/*.toml")))]
SECTIONS = [(), ("outcome",), ("variables", "age"), ("variables", "new one"), ("filter",), ("columns",), ("a", "b")]
VALUES = ['say "no"', ["a", "é"], 0.5, True, {"per log": 2, "x": ["y"]}]


def expected(content, edits):
    content = copy.deepcopy(content)
    for edit in edits:
        section = content
        for name in edit.section:
            section = section.setdefault(name, {})
        section |= edit.keys
    return content


@pytest.mark.parametrize("text", FILES, ids=range(len(FILES)))
def test_edits_change_their_keys_alone_and_keep_every_comment(text):
    draw = random.Random(1)
    for _ in range(6):
        keys = ["title", "name", "plus", "two words"]
        edits = [Edit(draw.choice(SECTIONS), {draw.choice(keys): draw.choice(VALUES)}) for _ in range(4)]
        after = edited(text, edits)
        assert tomllib.loads(after) == expected(tomllib.loads(text), edits)
        assert sorted(re.findall("# .*", after)) == sorted(re.findall("# .*", text))


def test_none_removes_a_key_and_windows_line_ends_stay():
    after = edited(TYPED.replace("\n", "\r\n"), [Edit((), {"filter": None, "top": 3})])
    assert "filter" not in tomllib.loads(after)
    assert tomllib.loads(after)["top"] == 3
    assert after.count("\n") == after.count("\r\n")
