"""An option's keyword as the flag that the user types."""

import re
import shlex
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import click

from synthbn.model.answers import Answer, Option, explained
from synthbn.model.problems import Place


def _parameter(keyword: str, command: str = "") -> click.Parameter | None:
    """In the command that was run, or else in any."""
    root = click.get_current_context().find_root()
    assert isinstance(root.command, click.Group)
    commands = root.command.commands
    likeliest = commands[command or root.invoked_subcommand or ""]
    parameters = (parameter for each in (likeliest, *commands.values()) for parameter in each.params)
    return next((parameter for parameter in parameters if parameter.name == keyword), None)


def place(typed: Place) -> Place:
    parameter = _parameter(typed.option) if typed.option else None
    return replace(typed, option=parameter.opts[0]) if parameter else typed


def _word(text: str) -> str:
    """In double quotes, which Windows knows too, unless a shell would act on something inside them."""
    if re.fullmatch(r"[\w./=-]+", text):
        return text
    return shlex.quote(text) if re.search(r'["$`!]', text) else f'"{text}"'


def _typed(option: Option) -> str:
    parameter = _parameter(option.name, option.command)
    assert parameter, option
    is_elsewhere = option.command not in ("", click.get_current_context().find_root().invoked_subcommand)
    words = ["synthbn", option.command, "..."] if is_elsewhere else []
    if isinstance(option.value, Mapping):
        return " ".join([*words, *(f"{parameter.opts[0]} {_word(setting)}" for setting in _values(option.value))])
    words.append(parameter.opts[0])
    if option.value is None:
        words.append(parameter.make_metavar(click.get_current_context()))
    elif option.value is not True:
        words += map(_word, _values(option.value))
    if option.along_with:
        words.append(_typed(option.along_with))
    return " ".join(words)


def command_line(root: click.Command, name: str, keywords: Mapping[str, Any]) -> str:
    """A call of the API, as the user would type it."""
    assert isinstance(root, click.Group)
    parameters = {parameter.name: parameter for parameter in root.commands[name].params}
    words = ["synthbn", name]
    for keyword, value in keywords.items():
        parameter = parameters[keyword]
        flag = [] if isinstance(parameter, click.Argument) else parameter.opts[:1]
        if parameter.nargs > 1:
            triples = ((name, *pair) for name, pairs in value.items() for pair in pairs.items())
            words += [word for triple in triples for word in (*flag, *map(_word, triple))]
            continue
        words += flag if value is True else [word for each in _values(value) for word in (*flag, _word(each))]
    return " ".join(words)


def _values(value: object) -> list[str]:
    if isinstance(value, Mapping):
        return [f"{name}={each}" for name, values in value.items() for each in _values(values)]
    if isinstance(value, list | tuple):
        return [each for item in value for each in _values(item)]
    if value is None or value is False:
        return []
    return [f"{value:.15g}" if isinstance(value, float) else str(value)]


def lines(answer: Answer) -> list[str]:
    return [explained(_typed(answer), answer.meaning)] if isinstance(answer, Option) else str(answer).split("\n")
