"""Below cli/, an option is known by its keyword alone."""

import ast
import inspect
import re
from dataclasses import fields

import pytest
from support import ROOT

import synthbn
from synthbn.cli import main
from synthbn.files.cohort.options import VALIDATION_ONLY, CohortOptions

COMMANDS = [name for name in main.commands if name != "open"]  # the workbench is a front end, not a function
FLAGS = {flag for command in main.commands.values() for parameter in command.params for flag in parameter.opts}
NODES = [
    (f"{path.relative_to(ROOT)}:{node.lineno}", node)
    for path in sorted((ROOT / "synthbn").rglob("*.py"))
    if path.parent.name != "cli"
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
    if isinstance(node, ast.Constant | ast.Call)
]


def keywords(command):
    """Those that both the function and the command take."""
    typed = {parameter.name for parameter in main.commands[command].params}
    taken = set(inspect.signature(getattr(synthbn, command)).parameters)
    of_cohort = {field.name for field in fields(CohortOptions)}
    taken |= {"validate": of_cohort, "update": of_cohort - set(VALIDATION_ONLY)}.get(command, set())
    return typed & taken


def literal_arguments(call, names):
    arguments = dict(zip(names, call.args, strict=False)) | {keyword.arg: keyword.value for keyword in call.keywords}
    return {name: value.value for name, value in arguments.items() if isinstance(value, ast.Constant)}


def test_no_flag_is_named_outside_the_command_line():
    texts = [(spot, node.value) for spot, node in NODES if isinstance(getattr(node, "value", None), str)]
    named = [(spot, word) for spot, text in texts for word in re.findall(r"(?<![\w-])--?[a-z][a-z-]*", text)]
    assert [(spot, word) for spot, word in named if word in FLAGS] == []


def test_each_option_that_a_problem_names_exists():
    named = []
    for spot, node in NODES:
        called = getattr(node.func, "id", "") if isinstance(node, ast.Call) else ""
        if called == "Option":
            arguments = literal_arguments(node, ("name", "value", "meaning", "command"))
            named.append((spot, arguments.get("name"), arguments.get("command")))
        elif called == "Place":
            named.append((spot, literal_arguments(node, ()).get("option"), None))
    anywhere = set().union(*map(keywords, COMMANDS), {"port"})
    named = [(spot, name, keywords(command) if command else anywhere) for spot, name, command in named if name]
    assert len(named) > 30
    assert [(spot, name) for spot, name, known in named if name not in known] == []


@pytest.mark.parametrize("command", COMMANDS)
def test_each_option_of_a_command_is_a_keyword_of_its_function(command):
    assert {parameter.name for parameter in main.commands[command].params} - keywords(command) <= {"style"}


@pytest.mark.parametrize(("command", "keyword"), [("validate", "folow_up"), ("update", "id"), ("update", "threshold")])
def test_an_unknown_keyword_is_refused(command, keyword):
    with pytest.raises(TypeError, match=keyword):
        getattr(synthbn, command)("model.toml", "cohort.csv", outcome="died", **{keyword: 1})
